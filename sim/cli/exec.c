/* regsim exec */
#include "sim/cli/cli.h"
#include "sim/cli/debugger.h"
#include "sim/cli/output_file.h"
#include "sim/cli/report_options.h"
#include "sim/cli/run_options.h"
#include "sim/input/api/program.h"

#include <string.h>

#define FLAGS "json|gdb|no-verify|time-work|allow-dead-writes|help"

/* Where the program's path stands. What follows it is the program's, whatever it looks like. */
static guint find_program(char **arguments)
{
    guint at = 1;
    while (arguments[at] != NULL && arguments[at][0] == '-') {
        if (strcmp(arguments[at], "--") == 0)
            return at + 1;
        const bool takes_next =
            g_regex_match_simple("^(-[^-h]|--(?!(" FLAGS ")\\z)[^=]+)\\z", arguments[at], G_REGEX_RAW, 0);
        at += takes_next && arguments[at + 1] != NULL ? 2 : 1;
    }
    return at;
}

static json_t *run(gconstpointer program, const RunRequest *request, GError **error)
{
    return run_program(program, request, error);
}

int command_exec(char **arguments)
{
    static const char *const shared[] = {"ranks",  "platform",         "bandwidth", "latency",   "speed",
                                         "cores",  "hostfile",         "cfg",       "no-verify", "inject",
                                         "jitter", COLLECTIVE_OPTIONS, NULL};
    g_auto(RunOptions) options = {0};
    g_auto(ReportOptions) outputs = {0};
    gboolean times_work = FALSE;
    gboolean allows_dead_writes = FALSE;
    const GOptionEntry entries[] = {
        {"time-work", 0, 0, G_OPTION_ARG_NONE, &times_work, "Count the processor time that the program takes here",
         NULL},
        {"allow-dead-writes", 0, 0, G_OPTION_ARG_NONE, &allows_dead_writes,
         "Take writes outside SEND to be of values that nothing reads", NULL},
        {0},
    };
    g_set_prgname("regsim exec");
    g_autoptr(GOptionContext) context = g_option_context_new("PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(context,
                                 "Simulates and verifies a program that 'regsim cc' or 'regsim fc' has built.");
    run_options_add(&options, shared, context);
    g_option_context_add_main_entries(context, entries, NULL);
    report_options_add(&outputs, context);

    const guint program = find_program(arguments);
    g_autofree char **own = g_memdup2(arguments, (program + 1) * sizeof(char *));
    own[program] = NULL;
    g_autoptr(GError) error = NULL;
    RunRequest request;
    if (!cli_parse_options(context, own, FLAGS, &error) || !run_options_to_request(&options, &request, &error))
        return cli_fail(error);
    if (arguments[program] == NULL) {
        cli_say("error", "no program given; see 'regsim exec --help'");
        return EXIT_BAD_INPUT;
    }
    for (char **argument = arguments + program; *argument != NULL; argument++)
        output_note_input(*argument);
    if (outputs.in_gdb)
        return debugger_start(arguments);
    return run_and_report(&outputs, run, &(ProgramRun){arguments + program, times_work, allows_dead_writes}, &request);
}
