#include "sim/wiring/recorders.h"

#include "sim/record/paje.h"
#include "sim/record/pictures.h"
#include "sim/record/profile.h"
#include "sim/report/explanation.h"

#include <errno.h>

/* Any but the profile may be NULL. */
struct Recorders {
    const Execution *execution;
    const Frame *initial;
    Profile *profile;
    Samples *samples;
    Pictures *pictures;
    Paje *paje;
};

static gpointer listening(Events *events, EventListener listener, gpointer recorder)
{
    events_listen(events, listener, recorder);
    return recorder;
}

Recorders *recorders_new(const RunOptions *options, const Listing *listing, Events *events, double (*clock)(void))
{
    Recorders *recorders = g_new(Recorders, 1);
    *recorders = (Recorders){.profile = listening(events, profile_listen, profile_new(listing, clock))};
    if (options->html != NULL)
        recorders->pictures = listening(events, pictures_listen, pictures_new(listing, clock));
    if (options->trace_file != NULL)
        recorders->paje = listening(events, paje_listen, paje_new(listing, clock, options->trace_file));
    return recorders;
}

void recorders_explain(Recorders *recorders, const GArray *ranks, const Execution *execution, const Frame *initial)
{
    recorders->execution = execution;
    recorders->initial = initial;
    recorders->samples = listening(execution->events, samples_listen, samples_new(execution->instance, ranks));
}

void recorders_free(Recorders *recorders)
{
    profile_free(recorders->profile);
    g_clear_pointer(&recorders->samples, samples_free);
    g_clear_pointer(&recorders->pictures, pictures_free);
    g_clear_pointer(&recorders->paje, paje_free);
    g_free(recorders);
}

static json_t *explain(const Recorders *recorders)
{
    const Execution *execution = recorders->execution;
    g_autoptr(CommProgram) lowered =
        comm_program_new(execution->instance, execution->evaluator, recorders->initial,
                         (CommOptions){.on_demand = execution->commopt->options.on_demand});
    return explanation_new(recorders->samples, lowered, execution->commopt);
}

bool recorders_finish(const Recorders *recorders, const int64_t *minimum_bytes, const GPtrArray *violations,
                      json_t *report, GError **error)
{
    profile_describe(recorders->profile, minimum_bytes, report);
    if (recorders->samples != NULL)
        json_object_set_new(report, "explanation", explain(recorders));
    if (recorders->pictures != NULL)
        json_object_set_new(report, "pictures", pictures_describe(recorders->pictures, violations));
    if (recorders->paje == NULL || paje_finish(recorders->paje))
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT, "the trace could not be written: %s", g_strerror(errno));
    return false;
}
