#include "sim/cli/cli.h"

#include "sim/files/scenario_file.h"
#include "sim/report/error_json.h"
#include "sim/report/explanation.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void cli_say(const char *label, const char *message)
{
    (void)fprintf(stderr, "regsim: %s: %s\n", label, message);
}

static bool errors_are_json;

void cli_give_errors_as_json(void)
{
    errors_are_json = true;
}

static bool names_its_place(const GError *error)
{
    switch (error->domain == REGSIM_ERROR ? (RegsimError)error->code : REGSIM_ERROR_USAGE) {
    case REGSIM_ERROR_IN_FILE:
    case REGSIM_ERROR_EXCLUDED:
    case REGSIM_ERROR_OUT_OF_BOUNDS:
        return true;
    case REGSIM_ERROR_USAGE:
    case REGSIM_ERROR_NO_VERDICT:
        break;
    }
    return false;
}

int cli_fail(const GError *error)
{
    g_autoptr(json_t) described = errors_are_json ? error_to_json(error) : NULL;
    if (described != NULL)
        json_dumpf(described, stdout, 0);
    else if (names_its_place(error))
        (void)fprintf(stderr, "%s\n", error->message);
    else
        cli_say("error", error->message);
    return g_error_matches(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT) ? EXIT_NO_VERDICT : EXIT_BAD_INPUT;
}

bool cli_wants_colour(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && (no_colour == NULL || *no_colour == '\0');
}

int cli_print_result(const char *text, int status)
{
    if (fputs(text, stdout) != EOF && fflush(stdout) == 0)
        return status;
    cli_say("error: cannot write to standard output", g_strerror(errno));
    return EXIT_NO_VERDICT;
}

bool cli_check_one_file(const char *command, char **files, GError **error)
{
    const guint count = files != NULL ? g_strv_length(files) : 0;
    if (count == 0)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "no scenario given; see 'regsim %s --help'", command);
    if (count > 1)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "'%s' takes one scenario, but '%s' follows '%s'%s",
                    command, files[1], files[0], looks_like_program(files[0]) ? "; 'regsim exec' runs a program" : "");
    return count == 1;
}

int cli_print_report(const json_t *report, bool as_json)
{
    size_t i = 0;
    const json_t *warning = NULL;
    json_array_foreach (json_object_get(report, "warnings"), i, warning)
        cli_say("warning", json_string_value(warning));
    const int status = report_exit_status(report);
    if (status == EXIT_NO_VERDICT)
        cli_say("no verdict", json_string_value(json_object_get(report, "unfinished")));

    g_autofree char *first = as_json ? report_to_json(report) : explanation_to_text(report);
    g_autofree char *second = as_json ? g_strdup("\n") : report_to_text(report, cli_wants_colour());
    /* A compiled program has printed its own output by now. */
    const char *gap = !as_json && json_object_get(report, "arguments") != NULL ? "\n" : "";
    g_autofree char *text = g_strconcat(gap, first, second, NULL);
    return cli_print_result(text, status);
}

int cli_become(char *const *command)
{
    execvp(command[0], command);
    g_autofree char *message = g_strdup_printf("cannot run %s: %s", command[0], g_strerror(errno));
    cli_say("error", message);
    return EXIT_BAD_INPUT;
}
