/* A cost that is off is estimated for the busiest rank, by the figures below, and set against the run's time. */
#include "model/cost/omissions.h"

#include "model/cost/model.h"

#include <math.h>

/* Of a current server, roughly. */
#define TYPICAL_OVERHEAD 0.25e-6
#define TYPICAL_PACK_BANDWIDTH 2e9
#define TYPICAL_MEMORY_BANDWIDTH 10e9
#define TYPICAL_HOST_MEMORY_BANDWIDTH 200e9
#define TYPICAL_HOST_CACHE 64e6

/* No one studies a run for less. */
#define LEAST_SECONDS_WORTH_A_WARNING 20e-6

/* A stencil has two or three operations for each flop, which a speed in flops allows for. */
#define MOST_OPERATIONS_A_FLOP 10

bool omissions_want_sample(int rank, const WorkRecord *work)
{
    return rank == 0 && work->operations >= 1e6;
}

void omissions_note_memory(CostModel *model, int rank, double bytes)
{
    const bool has_left_cache = (model->options->given.cache && cost_charges_memory(model)) ||
                                bytes * model->first_host_ranks > TYPICAL_HOST_CACHE;
    if (rank == 0 && has_left_cache)
        model->first_memory_bytes += bytes;
}

typedef struct {
    double operations, messages, copies;
} OmittedSeconds;

static OmittedSeconds estimate_for_busiest(const CostModel *model)
{
    OmittedSeconds most = {0};
    for (int rank = 0; rank < model->options->ranks; rank++) {
        const RankCosts *costs = &model->of_rank[rank];
        if (costs->has_finished && costs->operations > MOST_OPERATIONS_A_FLOP * costs->flops)
            most.operations = fmax(most.operations, costs->operations / costs->speed);
        most.messages = fmax(most.messages, costs->messages * TYPICAL_OVERHEAD);
        most.copies = fmax(most.copies, costs->copied_bytes / TYPICAL_PACK_BANDWIDTH);
    }
    return most;
}

void cost_warn_of_omissions(const CostModel *model, GPtrArray *warnings)
{
    const RunOptions *options = model->options;
    const OmittedSeconds busiest = estimate_for_busiest(model);
    const double shared_seconds = model->first_memory_bytes * model->first_host_ranks / TYPICAL_HOST_MEMORY_BANDWIDTH;
    const struct {
        bool is_off;
        double seconds;
        const char *warning;
    } omissions[] = {
        {options->counted == COUNT_FLOPS, busiest.operations,
         "conditions, subscripts, loads and stores far outnumber the flops, and take no time; see --count operations"},
        {options->overhead == 0 && !options->given.overhead, busiest.messages,
         "a rank has many small messages, which take it no processor time; see --overhead"},
        {options->pack_bandwidth == 0, busiest.copies,
         "packing, snapshots and merges copy many bytes, and take no time; see --pack-bandwidth"},
        {!cost_charges_memory(model), model->first_memory_bytes / TYPICAL_MEMORY_BANDWIDTH,
         "the work goes through more data than a cache holds, and memory takes no time; see --memory-bandwidth"},
        {options->host_memory_bandwidth == 0 && model->first_host_ranks > 1, shared_seconds,
         "the ranks of a host go through much data, and don't share its memory; see --host-memory-bandwidth"},
    };
    if (options->given.cache && !cost_charges_memory(model))
        g_ptr_array_add(warnings,
                        g_strdup("--cache does nothing without --memory-bandwidth or --host-memory-bandwidth"));
    double time = 0;
    for (int rank = 0; rank < options->ranks; rank++)
        time = fmax(time, model->of_rank[rank].end);
    for (size_t i = 0; i < G_N_ELEMENTS(omissions); i++)
        if (omissions[i].is_off && omissions[i].seconds > fmax(2 * time, LEAST_SECONDS_WORTH_A_WARNING))
            g_ptr_array_add(warnings, g_strconcat("the time may be far too low: ", omissions[i].warning, NULL));
}
