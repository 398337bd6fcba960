#include "sim/cli/run_outputs.h"

#include "sim/cli/cli.h"
#include "sim/files/output_file.h"
#include "sim/report/run_page.h"
#include "sim/run/run_inputs.h"

#include <errno.h>
#include <string.h>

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

static json_t *run_with_files(Runner run, gconstpointer subject, RunOptions options, GError **error)
{
    const char *html = options.html;
    const char *trace = options.trace;
    run_note_inputs(&options, NULL);
    if (!output_check("--html", html, error) || !output_check("--trace", trace, error) || !outputs_spare_inputs(error))
        return NULL;
    options.trace_file = trace != NULL ? tmpfile() : NULL;
    if (trace != NULL && options.trace_file == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "--trace: cannot make a temporary file: %s",
                    g_strerror(errno));
        return NULL;
    }
    g_autoptr(json_t) report = run(subject, &options, error);
    const bool written = report != NULL && (html == NULL || write_page(html, report, error)) &&
                         (trace == NULL || write_trace(trace, options.trace_file, report, error));
    if (options.trace_file != NULL)
        (void)fclose(options.trace_file);
    return written ? g_steal_pointer(&report) : NULL;
}

int run_and_report(Runner run, gconstpointer subject, const RunOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) report = run_with_files(run, subject, *options, &error);
    return report != NULL ? cli_print_report(report, options->as_json) : cli_fail(error);
}
