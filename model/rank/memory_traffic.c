#include "model/footprint/footprint.h"
#include "model/footprint/inspection.h"
#include "model/rank/work.h"

/* Adds each rank's region to its list in `touched`. */
static void add_regions(const Rank *rank, const Work *work, const Relations *relations, const Variable *variable,
                        GPtrArray *touched)
{
    const Execution *execution = rank->execution;
    g_autoptr(Footprint) footprint =
        footprint_new(relations, variable, NULL, &execution->instance->layout[variable->id].bounds, FOOTPRINT_TOUCHED);
    g_autoptr(Inspector) inspector = !footprint_is_exact(footprint) && phase_loop(relations->phase) != NULL
                                         ? inspector_new(execution->instance, execution->analyzer, relations->phase)
                                         : NULL;
    for (guint other = 0; other < touched->len; other++) {
        const Portion portion = partition_portion(work->partition, (int)other);
        g_autoptr(Region) region =
            inspector != NULL ? inspector_region(inspector, rank->frame, variable, portion, true) : NULL;
        if (region == NULL)
            region = footprint_region(footprint, portion, &(bool){false});
        g_autoptr(Region) so_far = touched->pdata[other];
        touched->pdata[other] = so_far != NULL ? region_union(so_far, region) : region_ref(region);
    }
}

static bool uses(const Relations *relations, const Variable *variable)
{
    for (guint i = 0; i < relations->phase->uses->len; i++)
        if (phase_use(relations->phase, i)->variable == variable)
            return true;
    return false;
}

static double *bytes_by_rank(const Rank *rank, const Work *work, int ranks)
{
    const Scenario *scenario = rank->execution->instance->scenario;
    double *bytes = g_new0(double, (size_t)ranks);
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (variable->dims == 0 || variable->role != ROLE_SHARED)
            continue;
        g_autoptr(GPtrArray) touched = region_list_new(ranks);
        for (guint i = 0; i < work->phase_count; i++)
            if (uses(work->relations[i], variable))
                add_regions(rank, work, work->relations[i], variable, touched);
        for (int other = 0; other < ranks && touched->pdata[other] != NULL; other++)
            bytes[other] += (double)region_volume(touched->pdata[other]) * (double)element_info(variable->type)->size;
    }
    return bytes;
}

double memory_traffic(const Rank *rank, const Work *work)
{
    g_autoptr(GArray) key = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint64)),
                                                (const guint64[]){PLAN_MEMORY_TRAFFIC, work->partition->id}, 2);
    for (guint i = 0; i < work->phase_count; i++)
        g_array_append_vals(key, &work->relations[i]->id, 1);
    const int ranks = work->partition->first != NULL ? rank->execution->instance->ranks : 1;
    double *bytes = memo_find(rank->execution->plans, key->data, key->len * sizeof(guint64));
    if (bytes == NULL) {
        bytes = bytes_by_rank(rank, work, ranks);
        memo_store(rank->execution->plans, key->data, key->len * sizeof(guint64), bytes, g_free,
                   (size_t)ranks * sizeof *bytes);
    }
    return bytes[step_rank(rank->step) % ranks];
}
