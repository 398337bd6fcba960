/* A program's constructs, and the slices of their loops. */
#include "model/step/api/api.h"
#include "model/step/slicing.h"

static const struct {
    const char *name;
    ConstructKind kind;
} kinds[] = {{"STEP_PARALLEL", CONSTRUCT_PARALLEL},
             {"STEP_DO", CONSTRUCT_LOOP},
             {"STEP_PARALLEL_DO", CONSTRUCT_LOOP},
             {"STEP_MASTER", CONSTRUCT_MASTER}};

static void recv_clear(gpointer recv)
{
    region_table_unref(((ApiRecv *)recv)->table);
}

void api_construct_clear(gpointer data)
{
    const ApiConstruct *construct = data;
    g_array_unref(construct->recvs);
    g_ptr_array_unref(construct->arrays);
}

void api_push_construct(ApiRank *rank, STEP_ARG kind)
{
    const ApiConstruct construct = {
        .kind = kind, .recvs = g_array_new(FALSE, FALSE, sizeof(ApiRecv)), .arrays = g_ptr_array_new()};
    g_array_set_clear_func(construct.recvs, recv_clear);
    g_array_append_val(rank->constructs, construct);
    step_construct_begin(rank->step, kinds[kind - STEP_PARALLEL].kind);
}

static void check_kind(const ApiRank *rank, STEP_ARG kind)
{
    if (kind < STEP_PARALLEL || kind > STEP_MASTER)
        api_refuse(rank->call, "%d is no construct; give STEP_PARALLEL, STEP_DO, STEP_PARALLEL_DO or STEP_MASTER",
                   kind);
}

void api_begin(ApiRank *rank, STEP_ARG kind)
{
    check_kind(rank, kind);
    api_agree(rank, "constructs", &kind, sizeof kind);
    api_announce_reads(rank, true);
    api_push_construct(rank, kind);
    api_announce(rank, (Event){EVENT_CONSTRUCT_BEGIN, .construct = {.kind = kinds[kind - STEP_PARALLEL].kind}});
}

void api_close_construct(ApiRank *rank)
{
    const ApiConstruct *construct = api_construct(rank, api_depth(rank));
    api_announce_reads(rank, false);
    for (guint i = 0; i < construct->arrays->len; i++) {
        ApiArray *array = construct->arrays->pdata[i];
        if (array->reduction_depth == api_depth(rank) + 1)
            api_refuse(rank->call, "a STEP_INITREDUCTION still lacks its STEP_REDUCTION");
        if (array->send_depth == api_depth(rank) + 1)
            api_commit(rank, array);
        if (array->reduction_depth == 0)
            g_clear_pointer(&array->reduction_region, region_table_unref);
    }
    step_construct_end(rank->step, kinds[construct->kind - STEP_PARALLEL].kind);
    g_array_set_size(rank->constructs, api_depth(rank));
}

void api_end(ApiRank *rank, STEP_ARG kind)
{
    check_kind(rank, kind);
    const STEP_ARG open = api_construct(rank, api_depth(rank))->kind;
    if (api_depth(rank) == 0)
        api_refuse(rank->call, "no construct has begun");
    if (open != kind)
        api_refuse(rank->call, "this ends a %s, but the innermost construct is a %s", kinds[kind - STEP_PARALLEL].name,
                   kinds[open - STEP_PARALLEL].name);
    api_agree(rank, "constructs", &kind, sizeof kind);
    api_close_construct(rank);
    api_announce(rank, (Event){.kind = EVENT_CONSTRUCT_END});
}

void api_check_chunks(const ApiRank *rank, STEP_ARG chunks)
{
    if (chunks > STEP_MAX_NB_LOOPSLICES)
        api_refuse(rank->call, "%d chunks are more than the %d that a table holds (STEP_MAX_NB_LOOPSLICES)", chunks,
                   STEP_MAX_NB_LOOPSLICES);
    if (chunks < 1 || chunks > rank->ranks)
        api_refuse(rank->call, "chunk k runs on rank k, so there must be 1 to %d chunks, not %d", rank->ranks, chunks);
}

static Slice slice_of(const ApiConstruct *loop, int chunk)
{
    return chunk < loop->chunks ? slicing_slice(loop->trips, loop->chunks, chunk, 0) : (Slice){1, 0, 1, 1};
}

void api_compute_slices(ApiRank *rank, STEP_ARG first, STEP_ARG last, STEP_ARG increment, STEP_ARG chunks)
{
    api_check_chunks(rank, chunks);
    if (increment == 0)
        api_refuse(rank->call, "the increment can't be 0");
    const STEP_ARG arguments[] = {first, last, increment, chunks};
    api_agree(rank, "loops", arguments, sizeof arguments);
    ApiConstruct *construct = api_construct(rank, api_depth(rank));
    construct->first = first;
    construct->increment = increment;
    construct->chunks = chunks;
    construct->trips = MAX(((int64_t)last - first + increment) / increment, 0);
    const Share own = {1, {slice_of(construct, rank->rank)}};
    api_announce(rank, (Event){EVENT_SHARE, .work = {.portion = {&own, !share_is_empty(&own)},
                                                     .trips = &(Trips){first, increment, construct->trips}}});
}

void api_loop_bounds(ApiCall call, STEP_ARG chunk, STEP_ARG *first, STEP_ARG *last)
{
    const ApiRank *rank = api_rank(call);
    guint depth = api_depth(rank);
    while (depth > 0 && api_construct(rank, depth)->chunks == 0)
        depth--;
    const ApiConstruct *loop = api_construct(rank, depth);
    if (loop->chunks == 0)
        api_refuse(call, "STEP_COMPUTE_LOOPSLICES has not been called in this construct");
    if (chunk < 0 || chunk >= rank->ranks)
        api_refuse(call, "there is no chunk %d; they count from 0 to %d", chunk, rank->ranks - 1);
    const Slice slice = slice_of(loop, chunk);
    const bool is_idle = slice.last < slice.first;
    *first = is_idle ? loop->increment : (STEP_ARG)(loop->first + slice.first * loop->increment);
    *last = is_idle ? 0 : (STEP_ARG)(loop->first + slice.last * loop->increment);
}
