/*
 * RECV and SEND regions, and the exchanges that serve them. No call says when a program's work runs, so a RECV region
 * counts as read by the first call that can only come after the work which it was set for.
 */
#include "model/step/api/api.h"

void api_end_step(const ApiRank *rank)
{
    api_announce(rank, (Event){.kind = EVENT_WORK_END});
}

static void announce_need(const ApiRank *rank, const ApiArray *array, const Box *boxes, guint count)
{
    api_announce(rank, (Event){EVENT_NEED, .region = {.array = array->id, .boxes = boxes, .count = count}});
    api_end_step(rank);
}

static void announce_read(const ApiRank *rank, ApiRecv *recv)
{
    const Region *region = region_table_at(recv->table, rank->rank);
    if (!recv->is_announced)
        announce_need(rank, recv->array, region->boxes, region->count);
    recv->is_announced = true;
}

static ApiRecv *recv_at(const ApiRank *rank, guint i)
{
    const GArray *recvs = api_construct(rank, api_depth(rank))->recvs;
    return i < recvs->len ? &g_array_index(recvs, ApiRecv, i) : NULL;
}

static ApiRecv *recv_of(const ApiRank *rank, const ApiArray *array)
{
    guint i = 0;
    while (recv_at(rank, i) != NULL && recv_at(rank, i)->array != array)
        i++;
    return recv_at(rank, i);
}

void api_announce_reads(const ApiRank *rank, bool only_fetched)
{
    for (guint i = 0; recv_at(rank, i) != NULL; i++)
        if (recv_at(rank, i)->is_fetched || !only_fetched)
            announce_read(rank, recv_at(rank, i));
}

static ApiArray *find_for_regions(const ApiRank *rank, const void *base)
{
    ApiArray *array = api_find(rank, base);
    if (array == NULL)
        api_warn(
            rank,
            "this array is empty or was not given to STEP_INIT_ARRAYREGIONS, so it is neither exchanged nor checked");
    return array;
}

void api_set_recv(ApiRank *rank, void *base, STEP_ARG chunks, const STEP_ARG *table)
{
    ApiArray *array = find_for_regions(rank, base);
    if (array == NULL)
        return;
    const ApiRecv recv = {.array = array,
                          .table = api_table(rank, array, chunks, table),
                          .number = ++rank->declarations,
                          .is_fetched = false,
                          .is_announced = false};
    ApiRecv *earlier = recv_of(rank, array);
    if (earlier == NULL) {
        g_array_append_val(api_construct(rank, api_depth(rank))->recvs, recv);
        return;
    }
    region_table_unref(earlier->table);
    *earlier = recv;
}

static void start_writes(const ApiRank *rank, const ApiArray *array, const RegionTable *may, const RegionTable *must)
{
    step_declare_writes(rank->step, array->handle, may, must);
    step_start_work(rank->step);
    api_end_step(rank);
}

/* Once an inner construct has begun, what rank 0 lacks is that construct's to write, or was written by all. */
static void start_replicated_writes(const ApiRank *rank, ApiArray *array)
{
    g_autoptr(RegionTable) send = g_steal_pointer(&array->replicated_send);
    g_autoptr(RegionTable) written = array->send_depth == api_depth(rank) + 1
                                         ? region_table_ref(send)
                                         : step_held_by_master(rank->step, array->handle, send);
    start_writes(rank, array, written, written);
}

void api_commit(ApiRank *rank, ApiArray *array)
{
    if (array->send_depth == 0)
        return;
    for (guint i = 0; array->send_depth == api_depth(rank) + 1 && recv_at(rank, i) != NULL; i++)
        if (recv_at(rank, i)->number < array->send_number)
            announce_read(rank, recv_at(rank, i));
    if (array->replicated_send != NULL)
        start_replicated_writes(rank, array);
    step_commit_writes(rank->step, array->handle);
    array->send_depth = 0;
    api_announce(rank, (Event){EVENT_COMMIT, .region = {.array = array->id}});
    api_end_step(rank);
}

void api_set_send(ApiRank *rank, void *base, STEP_ARG chunks, const STEP_ARG *table, bool is_interlaced)
{
    ApiArray *array = find_for_regions(rank, base);
    if (array == NULL)
        return;
    if (api_depth(rank) == 0)
        api_refuse(rank->call, "no construct has begun");
    if (array->reduction_depth != 0)
        api_refuse(rank->call, "this array is being reduced; use STEP_SET_REDUCTION_SENDREGIONS");
    g_autoptr(RegionTable) send = api_table(rank, array, chunks, table);
    if (array->replicated_send != NULL && array->send_depth <= api_depth(rank))
        g_clear_pointer(&array->replicated_send, region_table_unref);
    else
        api_commit(rank, array);
    array->send_depth = api_depth(rank) + 1;
    array->send_number = ++rank->declarations;
    if (api_construct(rank, api_depth(rank))->kind == STEP_PARALLEL && chunks == 1) {
        api_announce_use(rank, array, ARRAY_REPLICATED_SEND, send);
        const Region *own = region_table_at(send, rank->rank);
        api_announce(
            rank, (Event){EVENT_MAY_WRITE, .region = {.array = array->id, .boxes = own->boxes, .count = own->count}});
        api_end_step(rank);
        array->replicated_send = g_steal_pointer(&send);
        return;
    }
    api_announce_use(rank, array, is_interlaced ? ARRAY_INTERLACED_SEND : ARRAY_SEND, send);
    g_autoptr(GPtrArray) no_regions = region_list_new(rank->ranks);
    g_autoptr(RegionTable) nothing = region_table_new(rank->planner->tables, no_regions);
    start_writes(rank, array, send, nothing);
    /* A supervisor's checker finds this for itself. */
    if (!is_interlaced && !api_is_supervised() && step_writes_overlap(rank->step, array->handle))
        api_refuse(rank->call, "the regions of two ranks overlap; use STEP_SET_INTERLACED_SENDREGIONS [bad-merge]");
}

static void request_all(ApiRank *rank, ApiArray *array)
{
    api_commit(rank, array);
    api_announce_use(rank, array, ARRAY_ARRIVES, NULL);
    step_request_all(rank->step, array->handle);
}

static void refuse_if_reducing(const ApiRank *rank, const ApiArray *array)
{
    if (array->reduction_depth != 0)
        api_refuse(rank->call, "this array is being reduced; call STEP_REDUCTION first");
}

void api_exchange(ApiRank *rank, void *base, ExchangeKind kind)
{
    ApiArray *array = api_find(rank, base);
    if (array == NULL)
        return;
    ApiRecv *recv = recv_of(rank, array);
    if (kind == EXCHANGE_FULL) {
        refuse_if_reducing(rank, array);
        request_all(rank, array);
        step_flush(rank->step);
        announce_need(rank, array, &array->layout.bounds, 1);
        return;
    }
    api_commit(rank, array);
    /* Each rank accumulates from the identity, so it needs nothing. */
    if (recv != NULL && array->reduction_depth != 0)
        recv->is_announced = true;
    else if (recv != NULL)
        step_request(rank->step, array->handle, recv->table);
    if (recv != NULL)
        recv->is_fetched = true;
    if (kind == EXCHANGE_PARTIAL)
        step_flush(rank->step);
}

static bool is_exchanged(const ApiRank *rank, const ApiArray *array)
{
    return array->layout.bounds.dims > 0 && array->reduction_depth == 0 &&
           g_hash_table_lookup(rank->by_base, array->base) == array;
}

void api_exchange_all(ApiRank *rank)
{
    api_agree(rank, "", NULL, 0);
    const GPtrArray *arrays = api_construct(rank, api_depth(rank))->arrays;
    for (guint i = 0; i < arrays->len; i++)
        if (is_exchanged(rank, arrays->pdata[i]))
            api_commit(rank, arrays->pdata[i]);
    for (guint i = 0; i < arrays->len; i++)
        if (is_exchanged(rank, arrays->pdata[i]))
            request_all(rank, arrays->pdata[i]);
    step_flush(rank->step);
    for (guint i = 0; i < arrays->len; i++) {
        const ApiArray *array = arrays->pdata[i];
        if (is_exchanged(rank, array))
            announce_need(rank, array, &array->layout.bounds, 1);
    }
}

void api_flush(ApiRank *rank)
{
    api_agree(rank, "", NULL, 0);
    step_flush(rank->step);
}
