#include "sim/wiring/recorders.h"

#include "sim/advice/advice.h"
#include "sim/record/critical_path.h"
#include "sim/record/paje.h"
#include "sim/record/pictures.h"
#include "sim/record/profile.h"
#include "sim/report/explanation.h"
#include "sim/wiring/window_sites.h"
#include "sim/wiring/window_totals.h"

#include <errno.h>

struct Recorders {
    RecordedRun run;
    Window *window;
    /* These hear the window. */
    WindowTotals *totals;
    CriticalPath *path;
    Profile *profile;
    Traits *traits;
    Pictures *pictures; /* or NULL, like the rest */
    /* These hear the whole run. */
    Samples *samples;
    Paje *paje;
};

static void record(const Moment *moment, gpointer data)
{
    const Recorders *recorders = data;
    window_totals_record(recorders->totals, moment);
    double causes[CAUSE_COUNT] = {0};
    critical_path_record(recorders->path, moment, causes);
    profile_record(recorders->profile, moment, causes);
    traits_record(recorders->traits, moment);
    if (recorders->pictures != NULL)
        pictures_record(recorders->pictures, moment);
}

static void confirm(gpointer data)
{
    const Recorders *recorders = data;
    window_totals_confirm(recorders->totals);
    critical_path_confirm(recorders->path);
    profile_confirm(recorders->profile);
    if (recorders->pictures != NULL)
        pictures_confirm(recorders->pictures);
}

static void mark_start(gpointer recorders)
{
    window_totals_mark_start(((const Recorders *)recorders)->totals);
}

static void mark_end(gpointer recorders)
{
    window_totals_mark_end(((const Recorders *)recorders)->totals);
}

static bool has_window(const RunOptions *options)
{
    return options->from != NULL || options->to != NULL;
}

static gpointer listening(Events *events, EventListener listener, gpointer recorder)
{
    events_listen(events, listener, recorder);
    return recorder;
}

Recorders *recorders_new(const RecordedRun *run, GError **error)
{
    const RunOptions *options = run->options;
    const Listing *listing = run->listing;
    NamedLine from;
    NamedLine to;
    if (!named_line_read("--from", options->from, true, &from, error) ||
        !named_line_read("--to", options->to, false, &to, error))
        return NULL;
    g_autoptr(Recorders) recorders = g_new(Recorders, 1);
    const WindowListener listener = {
        .record = record, .confirm = confirm, .opened = mark_start, .all_ended = mark_end, .data = recorders};
    *recorders = (Recorders){.run = *run,
                             .window = window_new(listing, from, to, run->time, listener),
                             .totals = window_totals_new(listing, run->verifier),
                             .path = critical_path_new(listing, run->time, options->html != NULL),
                             .profile = profile_new(listing),
                             .traits = traits_new(listing),
                             .pictures = options->html != NULL ? pictures_new(listing) : NULL};
    if (run->execution != NULL && !window_mark_scenario(recorders->window, run->execution, &from, &to, error))
        return NULL;
    events_listen_in_detail(run->events, window_listen, recorders->window);
    if (options->trace_file != NULL)
        recorders->paje = listening(run->events, paje_listen, paje_new(listing, run->time.clock, options->trace_file));
    if (run->execution != NULL && options->explained_ranks != NULL)
        recorders->samples =
            listening(run->events, samples_listen, samples_new(run->execution->instance, options->explained_ranks));
    return g_steal_pointer(&recorders);
}

void recorders_free(Recorders *recorders)
{
    window_free(recorders->window);
    window_totals_free(recorders->totals);
    critical_path_free(recorders->path);
    traits_free(recorders->traits);
    profile_free(recorders->profile);
    g_clear_pointer(&recorders->samples, samples_free);
    g_clear_pointer(&recorders->pictures, pictures_free);
    g_clear_pointer(&recorders->paje, paje_free);
    g_free(recorders);
}

const Window *recorders_window(const Recorders *recorders)
{
    return recorders->window;
}

static json_t *explain(const Recorders *recorders)
{
    const Execution *execution = recorders->run.execution;
    g_autoptr(CommProgram) lowered =
        comm_program_new(execution->instance, execution->evaluator, recorders->run.initial,
                         (CommOptions){.on_demand = execution->commopt->options.on_demand});
    return explanation_new(recorders->samples, lowered, execution->commopt);
}

static json_t *report_of_window(const Recorders *recorders, Findings findings, const int64_t *minimum_bytes)
{
    Tally within = *recorders->totals->tallies[SUMS_KEPT];
    within.output = findings.tally->output;
    within.simulated_time = window_seconds(recorders->window);
    findings.tally = &within;
    findings.minimum_bytes = minimum_bytes != NULL ? 0 : -1;
    for (guint id = 0; minimum_bytes != NULL && id < findings.listing->arrays->len; id++)
        findings.minimum_bytes += minimum_bytes[id];
    json_t *report = report_new(&findings);
    json_object_set_new(json_object_get(report, "window"), "start", json_real(window_start(recorders->window)));
    return report;
}

static json_t *advise(const Recorders *recorders, const json_t *report, const int64_t *minimum_bytes)
{
    const RecordedRun *run = &recorders->run;
    if (report_exit_status(report) != 0)
        return json_array();
    return advice_new(&(AdvisedRun){.report = report,
                                    .listing = run->listing,
                                    .scenario = run->execution != NULL ? run->execution->instance->scenario : NULL,
                                    .options = run->options,
                                    .traits = recorders->traits,
                                    .minimum_bytes = minimum_bytes,
                                    .message_time = run->time.usual_message_time});
}

json_t *recorders_report(const Recorders *recorders, Findings findings, GError **error)
{
    const RunOptions *options = recorders->run.options;
    if (options->to == NULL)
        window_totals_mark_end(recorders->totals);
    g_autofree int64_t *minimum_bytes =
        findings.minimum_bytes >= 0 ? window_totals_minimum_bytes(recorders->totals) : NULL;
    g_autoptr(json_t) report =
        has_window(options) ? report_of_window(recorders, findings, minimum_bytes) : report_new(&findings);
    profile_describe(recorders->profile, minimum_bytes, report);
    json_object_set_new(report, "critical_path", critical_path_describe(recorders->path));
    json_object_set_new(report, "advice", advise(recorders, report, minimum_bytes));
    if (recorders->samples != NULL)
        json_object_set_new(report, "explanation", explain(recorders));
    if (recorders->pictures != NULL) {
        json_t *pictures = pictures_describe(recorders->pictures, findings.violations);
        json_object_set_new(pictures, "path", critical_path_draw(recorders->path));
        json_object_set_new(report, "pictures", pictures);
    }
    if (recorders->paje == NULL || paje_finish(recorders->paje))
        return g_steal_pointer(&report);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "the trace could not be written: %s", g_strerror(errno));
    return NULL;
}
