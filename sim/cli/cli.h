/* What the commands share. */
#pragma once

#include "model/support/error.h"
#include "sim/options/command_line.h"
#include "sim/report/report.h"

#include <stdbool.h>

/* Prints the error, and returns the exit status that goes with it. */
int cli_fail(const GError *error);

/* From now on that prints them on standard output, for the study that has started this process. */
void cli_give_errors_as_json(void);

/* "regsim: LABEL: message" on standard error. */
void cli_say(const char *label, const char *message);

/* Whether standard output is a terminal that wants colour. */
bool cli_wants_colour(void);

/* Returns `status`, unless the text could not be written. */
int cli_print_result(const char *text, int status);

/* With its warnings on standard error. Returns the exit status. */
int cli_print_report(const json_t *report, bool as_json);

bool cli_check_one_file(const char *command, char **files, GError **error);

/* Replaces this process. Returns an exit status if that fails. */
int cli_become(char *const *command);

/* Each command takes its arguments with its own name first. */
int command_run(char **arguments);
int command_explain(char **arguments);
int command_test(char **arguments);
int command_prove(char **arguments);
int command_sweep(char **arguments);
int command_tune(char **arguments);
int command_estimate(char **arguments); /* which only `tune` starts */
int command_exec(char **arguments);
int command_instrument(char **arguments);
int command_cc(char **arguments);
int command_fc(char **arguments);
int command_import(char **arguments);
