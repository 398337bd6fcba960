/* The options that say where a run's report goes. */
#pragma once

#include "sim/run/run.h"

typedef struct {
    gboolean as_json, in_gdb;
    char *html, *trace, *tool;
} ReportOptions;

void report_options_clear(ReportOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportOptions, report_options_clear)

void report_options_add(ReportOptions *options, GOptionContext *context);

typedef json_t *(*Runner)(gconstpointer subject, const RunRequest *request, GError **error);

/* Runs, writes the files and prints the report. Returns the exit status. */
int run_and_report(const ReportOptions *options, Runner run, gconstpointer subject, const RunRequest *request);
