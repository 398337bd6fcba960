/* The cells that a sweep's tables have in common. Each is "-" if the row lacks the figure. */
#pragma once

#include <jansson.h>

char *row_time_words(const json_t *row);

/* A key of its "sweep", as a percentage. */
char *row_share_words(const json_t *row, const char *key);

/* A key of its "traffic". */
char *row_traffic_words(const json_t *row, const char *key);

/* Its bytes against their minimum. */
char *row_excess_words(const json_t *row);

/* With the reason, if it failed. */
char *row_verdict_words(const json_t *row);
