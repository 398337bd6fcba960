/* Reductions of scalars and of arrays. An array's region may be set before or after its reduction starts. */
#include "model/step/api/api.h"

static void start(const ApiRank *rank, ApiArray *array, const RegionTable *region)
{
    api_announce_use(rank, array, ARRAY_REDUCTION, region);
    step_declare_reduction(rank->step, array->handle, array->op, region);
    step_start_work(rank->step);
    api_end_step(rank);
}

void api_init_reduction(ApiRank *rank, Language language, void *base, STEP_ARG op, STEP_ARG type)
{
    static const ReduceOp operators[] = {[STEP_PROD_REDUCE] = REDUCE_PRODUCT,
                                         [STEP_MAX_REDUCE] = REDUCE_MAX,
                                         [STEP_MIN_REDUCE] = REDUCE_MIN,
                                         [STEP_SUM_REDUCE] = REDUCE_SUM};
    if (op < 0 || op >= (STEP_ARG)G_N_ELEMENTS(operators))
        api_refuse(rank->call, "%d is an unknown operator; give one such as STEP_SUM_REDUCE", op);
    api_agree(rank, "operators", &op, sizeof op);
    ApiArray *array = api_reduced_variable(rank, language, base, type);
    if (array->is_opaque)
        api_refuse(rank->call, "Fortran's REAL*16 can be exchanged, but not reduced");
    if (reduce_info(operators[op])->combine[array->type] == NULL)
        api_refuse(rank->call, "complex numbers have no maximum or minimum");
    if (array->reduction_depth != 0)
        api_refuse(rank->call, "this variable is already being reduced");
    api_commit(rank, array);
    array->op = operators[op];
    array->reduction_depth = api_depth(rank) + 1;
    g_autoptr(RegionTable) region = g_steal_pointer(&array->reduction_region);
    if (region == NULL) {
        g_autoptr(Region) whole = region_new(&array->layout.bounds, 1);
        region = region_table_uniform(rank->planner->tables, whole);
        step_flush(rank->step);
        array->before_reduction = g_memdup2(array->base, layout_bytes(&array->layout));
    }
    start(rank, array, region);
}

void api_set_reduction_region(ApiRank *rank, void *base, STEP_ARG chunks, const STEP_ARG *table)
{
    ApiArray *array = api_find(rank, base);
    if (array == NULL)
        return;
    g_autoptr(RegionTable) by_chunk = api_table(rank, array, chunks, table);
    g_autoptr(RegionTable) region = planner_united(rank->planner, by_chunk);
    if (array->reduction_depth == 0) {
        g_clear_pointer(&array->reduction_region, region_table_unref);
        array->reduction_region = g_steal_pointer(&region);
        return;
    }
    g_autofree char *before = g_steal_pointer(&array->before_reduction);
    if (before == NULL)
        api_refuse(rank->call, "this reduction already has its regions");
    step_end_reduction(rank->step, array->handle, false);
    memcpy(array->base, before, layout_bytes(&array->layout));
    start(rank, array, region);
}

void api_reduce(ApiRank *rank, void *base)
{
    ApiArray *array = g_hash_table_lookup(rank->scalars, base);
    if (array == NULL || array->reduction_depth == 0)
        array = g_hash_table_lookup(rank->by_base, base);
    if (array == NULL || array->reduction_depth == 0)
        api_refuse(rank->call, "STEP_INITREDUCTION has not been called for this variable");
    api_agree(rank, "variables", &array->id, sizeof array->id);
    api_announce_reads(rank, true);
    step_end_reduction(rank->step, array->handle, true);
    array->reduction_depth = 0;
    g_clear_pointer(&array->before_reduction, g_free);
    api_announce(rank, (Event){EVENT_COMMIT, .region = {.array = array->id}});
    api_end_step(rank);
}
