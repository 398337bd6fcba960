/* Runs the regsim command as a user would, in a scratch folder. */
#pragma once

#include "sim/report/report.h"
#include "tests/support/test.h"

typedef struct {
    int status;
    char *out, *err;
    json_t *report; /* NULL unless the output is JSON */
} Command;

void command_clear(Command *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

/* The arguments are split as a shell would. */
Command command_line(const char *program, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define regsim(...) command_line(REGSIM_BINARY, __VA_ARGS__)

/* Saves the text as s.scn, and runs it with --json and the options. */
Command run_text(const char *scenario, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Gives the command a report that is the list of its lines, as a sweep prints them. */
Command with_rows(Command command);

void scratch_write(const char *name, const char *contents);
void scratch_write_bytes(const char *name, const void *contents, size_t size);

/* Each gives NULL if there is no such file. */
GBytes *scratch_read(const char *name);
char *scratch_read_text(const char *name);

const char *scratch_folder(void);

/* By a path such as "traffic.bytes" or "violations.0.kind". */
const json_t *report_at(const Command *command, const char *path);
const char *report_text(const Command *command, const char *path);
int64_t report_integer(const Command *command, const char *path);
double report_real(const Command *command, const char *path);

/* Fails unless it exited with 2, and said that. */
void assert_refused(const Command *command, const char *message);

/* Fails, showing all that it printed, unless the verdict is "ok". */
void assert_ok(const Command *command);

/* The lines that the scenario printed, joined by "|". */
void assert_printed(const Command *command, const char *expected);
