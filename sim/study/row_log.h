/* A file of finished rows, one line of JSON each, from which a sweep can go on. */
#pragma once

#include "sim/report/report.h"

typedef struct RowLog RowLog;

/* Makes the file if there is none. */
RowLog *row_log_open(const char *path, GError **error);
void row_log_free(RowLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowLog, row_log_free)

/* Borrowed. NULL if there is none, or if it reached no verdict for a reason that may pass. */
json_t *row_log_find(const RowLog *log, const char *key);

bool row_log_append(RowLog *log, const json_t *row, GError **error);
