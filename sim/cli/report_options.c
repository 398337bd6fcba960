#include "sim/cli/report_options.h"

#include "sim/cli/cli.h"
#include "sim/cli/output_file.h"
#include "sim/cli/run_inputs.h"
#include "sim/report/run_page.h"

#include <errno.h>
#include <string.h>

void report_options_clear(ReportOptions *options)
{
    g_free(options->html);
    g_free(options->trace);
    g_free(options->tool);
}

void report_options_add(ReportOptions *options, GOptionContext *context)
{
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->as_json, "Print the report as one line of JSON", NULL},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &options->html, "Write the report with pictures", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &options->trace, "Write a Paje trace", "FILE"},
        {"tool", 0, 0, G_OPTION_ARG_FILENAME, &options->tool, "Load a GASP tool", "LIB"},
        {"gdb", 0, 0, G_OPTION_ARG_NONE, &options->in_gdb, "Start in gdb, with regsim's commands", NULL},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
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

static json_t *run_with_files(Runner run, gconstpointer subject, RunRequest request, const ReportOptions *options,
                              GError **error)
{
    const char *html = options->html;
    const char *trace = options->trace;
    request.tool = options->tool;
    run_note_inputs(&request, NULL);
    if (!output_check("--html", html, error) || !output_check("--trace", trace, error) || !outputs_spare_inputs(error))
        return NULL;
    request.keeps_stdout = options->as_json;
    request.draws = html != NULL;
    request.trace = trace != NULL ? tmpfile() : NULL;
    if (trace != NULL && request.trace == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "--trace: cannot make a temporary file: %s",
                    g_strerror(errno));
        return NULL;
    }
    g_autoptr(json_t) report = run(subject, &request, error);
    const bool written = report != NULL && (html == NULL || write_page(html, report, error)) &&
                         (trace == NULL || write_trace(trace, request.trace, report, error));
    if (request.trace != NULL)
        (void)fclose(request.trace);
    return written ? g_steal_pointer(&report) : NULL;
}

int run_and_report(const ReportOptions *options, Runner run, gconstpointer subject, const RunRequest *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) report = run_with_files(run, subject, *request, options, &error);
    return report != NULL ? cli_print_report(report, options->as_json) : cli_fail(error);
}
