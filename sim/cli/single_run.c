#include "sim/cli/single_run.h"

#include "sim/cli/cli.h"
#include "sim/cli/output_file.h"
#include "sim/report/explanation.h"
#include "sim/report/run_page.h"

#include <errno.h>
#include <string.h>

static int print_report(const json_t *report, bool as_json)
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
    g_autofree char *text = g_strconcat(first, second, NULL);
    return cli_print_result(text, status);
}

static bool write_page(const char *path, json_t *report, GError **error)
{
    g_autofree char *page = run_page(report, json_object_get(report, "pictures"));
    json_object_del(report, "pictures");
    return output_write("--html", path, page, strlen(page), error);
}

/* A simulation that died has left no trace worth keeping. */
static bool write_trace(const char *path, FILE *trace, const json_t *report, GError **error)
{
    if (json_object_get(report, "time") == NULL)
        return true;
    g_autoptr(GMappedFile) written = g_mapped_file_new_from_fd(fileno(trace), FALSE, error);
    return written != NULL &&
           output_write("--trace", path, g_mapped_file_get_contents(written), g_mapped_file_get_length(written), error);
}

static json_t *run_with_files(const Scenario *scenario, RunRequest request, const char *html, const char *trace,
                              GError **error)
{
    if (!output_check("--html", html, error) || !output_check("--trace", trace, error))
        return NULL;
    request.draws = html != NULL;
    request.trace = trace != NULL ? tmpfile() : NULL;
    if (trace != NULL && request.trace == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "--trace: cannot make a temporary file: %s",
                    g_strerror(errno));
        return NULL;
    }
    g_autoptr(json_t) report = run_scenario(scenario, &request, error);
    const bool written = report != NULL && (html == NULL || write_page(html, report, error)) &&
                         (trace == NULL || write_trace(trace, request.trace, report, error));
    if (request.trace != NULL)
        (void)fclose(request.trace);
    return written ? g_steal_pointer(&report) : NULL;
}

int single_run(const SingleRunCommand *command, char **given)
{
    g_auto(RunOptions) options = {0};
    g_auto(GStrv) files = NULL;
    g_autofree char *html = NULL;
    g_autofree char *trace = NULL;
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the report as one line of JSON", NULL},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &html, "Write the report with pictures", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &trace, "Write a Paje trace", "FILE"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *name = g_strconcat("regsim ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    if (command->entries != NULL)
        g_option_context_add_main_entries(context, command->entries, NULL);
    run_options_add(&options, context);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) error = NULL;
    RunRequest request;
    if (!run_options_parse(context, given, RUN_FLAGS "|overlap", &error) ||
        !cli_check_one_file(command->name, files, &error) || !run_options_to_request(&options, &request, &error) ||
        (command->adjust != NULL && !command->adjust(&request, command->data, &error)))
        return cli_fail(error);
    g_autoptr(Scenario) scenario = run_options_load(&options, files[0], &error);
    g_autoptr(json_t) report = scenario != NULL ? run_with_files(scenario, request, html, trace, &error) : NULL;
    return report != NULL ? print_report(report, as_json) : cli_fail(error);
}
