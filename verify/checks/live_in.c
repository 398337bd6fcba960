#include "verify/checks/live_in.h"

#include <isl/flow.h>
#include <isl/space.h>

typedef struct {
    isl_map *by_instance, *by_iteration; /* NULL until asked for */
} Flow;

struct LiveIn {
    Relations *relations;
    Flow flows[]; /* by access */
};

LiveIn *live_in_new(const Relations *relations)
{
    LiveIn *live_in = g_malloc0(sizeof(LiveIn) + relations->accesses->len * sizeof(Flow));
    live_in->relations = relations_ref(relations);
    return live_in;
}

void live_in_free(LiveIn *live_in)
{
    for (guint i = 0; i < live_in->relations->accesses->len; i++) {
        isl_map_free(live_in->flows[i].by_instance);
        isl_map_free(live_in->flows[i].by_iteration);
    }
    relations_unref(live_in->relations);
    g_free(live_in);
}

/* isl's question about two accesses: twice the number of loops around both, plus 1 if the first stands first. */
static int nesting_and_order(void *first_access, void *second_access)
{
    const Access *first = first_access;
    const Access *second = second_access;
    for (const LoopLevel *a = first->level; a != NULL; a = a->outer)
        for (const LoopLevel *b = second->level; b != NULL; b = b->outer)
            if (a == b)
                return 2 * a->depth + (first->order < second->order);
    return first->order < second->order;
}

/* Instance -> (iteration, element): each iteration gets a copy of the array, so that no value flows between two. */
static __isl_give isl_map *on_private_copy(const Relations *relations, const Access *access)
{
    const unsigned dims = (unsigned)relations->iteration_dims;
    isl_map *touched = isl_map_insert_dims(isl_map_copy(access->touched), isl_dim_out, 0, dims);
    for (int d = 0; d < relations->iteration_dims; d++)
        touched = isl_map_equate(touched, isl_dim_in, d, isl_dim_out, d);
    return touched;
}

/* The flow analysis is dear, and most writes either follow the read in its only instance or never meet it. */
static bool may_feed(const Relations *relations, const Access *write, const Access *read)
{
    if (!write->is_write || !write->exact || write->reference->variable != read->reference->variable)
        return false;
    const int position = nesting_and_order((void *)write, (void *)read);
    if (position % 2 == 0 && position / 2 <= relations->iteration_dims)
        return false;
    isl_map *meeting =
        isl_map_apply_range(on_private_copy(relations, write), isl_map_reverse(on_private_copy(relations, read)));
    isl_space *pairs = isl_map_get_space(meeting);
    const unsigned common = (unsigned)position / 2;
    g_autoptr(isl_map) feeding = isl_map_intersect(meeting, position % 2 == 1 ? isl_map_lex_le_first(pairs, common)
                                                                              : isl_map_lex_lt_first(pairs, common));
    return isl_map_is_empty(feeding) != isl_bool_true;
}

/*
 * Feautrier's array dataflow analysis, as isl does it: for each instance of the read, find the last earlier instance of
 * a certain write that stored the same element. The instances left without such a source are those whose value comes
 * from outside the iteration. A write that only may happen is no source, so the answer errs towards more reads.
 */
static __isl_give isl_map *reads_without_source(const Relations *relations, const Access *read)
{
    isl_access_info *question = NULL;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *write = relations_access(relations, i);
        if (!may_feed(relations, write, read))
            continue;
        if (question == NULL)
            question = isl_access_info_alloc(on_private_copy(relations, read), (void *)read, nesting_and_order,
                                             (int)relations->accesses->len);
        question = isl_access_info_add_source(question, on_private_copy(relations, write), true, (void *)write);
    }
    if (question == NULL)
        return isl_map_copy(read->touched);
    isl_flow *flow = isl_access_info_compute_flow(question);
    isl_map *unfed = isl_flow_get_no_source(flow, true);
    isl_flow_free(flow);
    return isl_map_project_out(unfed, isl_dim_out, 0, (unsigned)relations->iteration_dims);
}

isl_map *live_in_by_instance(LiveIn *live_in, guint number)
{
    Flow *flow = &live_in->flows[number];
    const Access *access = relations_access(live_in->relations, number);
    if (flow->by_instance == NULL) {
        isl_ctx_reset_operations(isl_map_get_ctx(access->touched));
        flow->by_instance =
            access->is_write ? isl_map_copy(access->touched) : reads_without_source(live_in->relations, access);
    }
    return flow->by_instance;
}

isl_map *live_in_by_iteration(LiveIn *live_in, guint number)
{
    Flow *flow = &live_in->flows[number];
    if (flow->by_iteration == NULL) {
        isl_map *all = isl_map_copy(live_in_by_instance(live_in, number));
        const unsigned outer = (unsigned)live_in->relations->iteration_dims;
        const unsigned inner = (unsigned)isl_map_dim(all, isl_dim_in) - outer;
        flow->by_iteration = isl_map_remove_redundancies(isl_map_project_out(all, isl_dim_in, outer, inner));
    }
    return flow->by_iteration;
}
