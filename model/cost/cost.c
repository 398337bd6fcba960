/* Work takes the longer of its counts' time on the core and its bytes' time in memory. */
#include "model/cost/fine_costs.h"
#include "model/cost/model.h"

#include <math.h>

/* SimGrid's precision: its clock would not move for less. */
#define LEAST_SECONDS 1e-9

static double or_unlimited(double bandwidth)
{
    return bandwidth > 0 ? bandwidth : INFINITY;
}

static double memory_bandwidth_alone(const RunOptions *options)
{
    return fmin(or_unlimited(options->memory_bandwidth), or_unlimited(options->host_memory_bandwidth));
}

CostModel *cost_model_new(const RunOptions *options, const int *host_of, Core core)
{
    CostModel *model = g_new(CostModel, 1);
    *model = (CostModel){.options = options,
                         .host_of = host_of,
                         .core = core,
                         .caches = g_new0(RankCache, (size_t)options->ranks),
                         .of_rank = g_new0(RankCosts, (size_t)options->ranks),
                         .buses = g_new(MemoryBus, (size_t)options->ranks)};
    for (int host = 0; host < options->ranks; host++)
        model->buses[host] =
            (MemoryBus){.bandwidth = options->host_memory_bandwidth, .most_for_one = memory_bandwidth_alone(options)};
    for (int rank = 0; rank < options->ranks; rank++)
        model->first_host_ranks += host_of[rank] == host_of[0];
    return model;
}

/* A block ends in a branch, and a load feeds about one operator. A stencil then counts as its scenario does. */
WorkRecord cost_of_compiled_code(double basic_blocks, double loads, double stores)
{
    const double operations = basic_blocks + 2 * loads + stores;
    return (WorkRecord){.flops = operations, .operations = operations};
}

bool cost_charges_memory(const CostModel *model)
{
    return model != NULL && isfinite(memory_bandwidth_alone(model->options));
}

bool cost_wants_touches(const CostModel *model, int rank, const WorkRecord *work)
{
    return cost_charges_memory(model) || (model != NULL && omissions_want_sample(rank, work));
}

double cost_memory_bytes(CostModel *model, int rank, Touches touches)
{
    if (model == NULL)
        return 0;
    double bytes = 0;
    for (guint i = 0; i < touches.count; i++)
        bytes += touches.arrays[i].bytes;
    if (model->options->given.cache && cost_charges_memory(model))
        bytes = rank_cache_touch(&model->caches[rank], model->options, touches);
    omissions_note_memory(model, rank, bytes);
    return cost_charges_memory(model) ? bytes : 0;
}

static double counted_of(const CostModel *model, const WorkRecord *work)
{
    return model->options->counted == COUNT_OPERATIONS ? work->operations : work->flops;
}

bool cost_takes_time(const CostModel *model, const WorkRecord *work)
{
    return model != NULL && counted_of(model, work) + work->seconds + work->memory_bytes > 0;
}

/* In flops, so that work without other costs takes exactly what SimGrid makes of its count. */
typedef struct {
    double longer;   /* of the core's time and the memory's */
    double unhidden; /* of the shorter */
} FlopsAlone;

static FlopsAlone flops_alone(const CostModel *model, const WorkRecord *work)
{
    const RunOptions *options = model->options;
    if (work->seconds == 0 && work->memory_bytes == 0)
        return (FlopsAlone){.longer = counted_of(model, work)};
    const double speed = model->core.speed();
    const double core = counted_of(model, work) + work->seconds * speed;
    const double memory = work->memory_bytes / memory_bandwidth_alone(options) * speed;
    return (FlopsAlone){fmax(core, memory),
                        options->fine_costs != NULL ? options->fine_costs->unhidden_share * fmin(core, memory) : 0};
}

double cost_seconds_alone(const CostModel *model, const WorkRecord *work)
{
    if (model == NULL)
        return 0;
    const FlopsAlone flops = flops_alone(model, work);
    return (flops.longer + flops.unhidden) / model->core.speed();
}

void await_memory(const Core *core, MemoryBus *bus, double end)
{
    for (double before = -1; core->now() > before;) {
        before = core->now();
        const double seconds = memory_bus_seconds_left(bus, before, end);
        if (seconds > LEAST_SECONDS)
            core->compute(seconds * core->speed());
    }
}

void cost_spend_work(CostModel *model, int rank, const WorkRecord *work)
{
    if (model == NULL)
        return;
    model->of_rank[rank].flops += work->flops;
    model->of_rank[rank].operations += work->operations;
    if (!cost_takes_time(model, work))
        return;
    const FlopsAlone flops = flops_alone(model, work);
    if (work->memory_bytes == 0 || model->options->host_memory_bandwidth == 0) {
        model->core.compute(flops.longer + flops.unhidden);
        return;
    }
    if (flops.unhidden > 0)
        model->core.compute(flops.unhidden);
    MemoryBus *bus = &model->buses[model->host_of[rank]];
    const double end = memory_bus_open(bus, model->core.now(), work->memory_bytes);
    model->core.compute(flops.longer);
    await_memory(&model->core, bus, end);
}
