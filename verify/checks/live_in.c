#include "verify/checks/live_in.h"

#include "model/access/family.h"
#include "verify/sets/set_image.h"

#include <isl/flow.h>
#include <isl/space.h>

typedef struct {
    bool is_asked;
    isl_map *by_instance, *by_iteration;
    GPtrArray *involved; /* Access: this one, and then the writes that may come before it in an iteration */
} Flow;

struct LiveIn {
    Relations *relations;
    isl_map **of_family; /* by access: iteration -> element, if it was asked for and the family has it */
    Flow flows[];        /* by access, within an iteration; then likewise across all */
};

LiveIn *live_in_new(const Relations *relations)
{
    LiveIn *live_in = g_malloc0(sizeof(LiveIn) + 2 * sizeof(Flow) * relations->accesses->len);
    live_in->relations = relations_ref(relations);
    live_in->of_family = g_new0(isl_map *, relations->accesses->len);
    return live_in;
}

void live_in_free(LiveIn *live_in)
{
    for (guint i = 0; i < live_in->relations->accesses->len; i++)
        isl_map_free(live_in->of_family[i]);
    for (guint i = 0; i < 2 * live_in->relations->accesses->len; i++) {
        isl_map_free(live_in->flows[i].by_instance);
        isl_map_free(live_in->flows[i].by_iteration);
        g_clear_pointer(&live_in->flows[i].involved, g_ptr_array_unref);
    }
    relations_unref(live_in->relations);
    g_free(live_in->of_family);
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

/* Instance -> (first `dims` counters, element): each value of those gets a copy of the array, so that nothing flows
 * between two. They are the iteration's, or none. */
static __isl_give isl_map *on_private_copy(int dims, const Access *access)
{
    isl_map *touched = isl_map_insert_dims(isl_map_copy(access->touched), isl_dim_out, 0, (unsigned)dims);
    for (int d = 0; d < dims; d++)
        touched = isl_map_equate(touched, isl_dim_in, d, isl_dim_out, d);
    return touched;
}

/* Most writes follow the read in its only instance. */
static GPtrArray *involved_in(const Relations *relations, const Access *access, int dims)
{
    GPtrArray *involved = g_ptr_array_new();
    g_ptr_array_add(involved, (gpointer)access);
    for (guint i = 0; !access->is_write && i < relations->accesses->len; i++) {
        const Access *write = relations_access(relations, i);
        if (!write->is_write || !write->exact || write->reference->variable != access->reference->variable)
            continue;
        const int position = nesting_and_order((void *)write, (void *)access);
        if (position % 2 == 1 || position / 2 > dims)
            g_ptr_array_add(involved, (gpointer)write);
    }
    return involved;
}

/* The flow analysis is dear, and most of the other writes never meet the read. */
static bool may_feed(int dims, const Access *write, const Access *read)
{
    const int position = nesting_and_order((void *)write, (void *)read);
    isl_map *meeting = isl_map_apply_range(on_private_copy(dims, write), isl_map_reverse(on_private_copy(dims, read)));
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
static __isl_give isl_map *reads_without_source(const Relations *relations, const GPtrArray *involved, int dims)
{
    const Access *read = involved->pdata[0];
    isl_access_info *question = NULL;
    for (guint i = 1; i < involved->len; i++) {
        const Access *write = involved->pdata[i];
        if (!may_feed(dims, write, read))
            continue;
        if (question == NULL)
            question = isl_access_info_alloc(on_private_copy(dims, read), (void *)read, nesting_and_order,
                                             (int)relations->accesses->len);
        question = isl_access_info_add_source(question, on_private_copy(dims, write), true, (void *)write);
    }
    if (question == NULL)
        return isl_map_copy(read->touched);
    isl_flow *flow = isl_access_info_compute_flow(question);
    isl_map *unfed = isl_flow_get_no_source(flow, true);
    isl_flow_free(flow);
    return isl_map_project_out(unfed, isl_dim_out, 0, (unsigned)dims);
}

static __isl_give isl_map *by_iteration(const Relations *relations, __isl_take isl_map *by_instance)
{
    const unsigned outer = (unsigned)relations->iteration_dims;
    const unsigned inner = (unsigned)isl_map_dim(by_instance, isl_dim_in) - outer;
    return isl_map_remove_redundancies(isl_map_project_out(by_instance, isl_dim_in, outer, inner));
}

static __isl_give isl_map *derive_live_in(const Relations *relations, guint number)
{
    g_autoptr(GPtrArray) involved =
        involved_in(relations, relations_access(relations, number), relations->iteration_dims);
    return by_iteration(relations, reads_without_source(relations, involved, relations->iteration_dims));
}

/* Going through the instances needs no more than this. */
static const GPtrArray *involved_within_iteration(LiveIn *live_in, guint number)
{
    const Relations *relations = live_in->relations;
    Flow *flow = &live_in->flows[number];
    if (flow->involved == NULL)
        flow->involved = involved_in(relations, relations_access(relations, number), relations->iteration_dims);
    return flow->involved;
}

/* Within the scope of the first `dims` counters. */
static const Flow *work_out(Flow *flow, const Relations *relations, guint number, int dims)
{
    if (flow->is_asked)
        return flow;
    const Access *access = relations_access(relations, number);
    *flow = (Flow){.is_asked = true, .involved = flow->involved ?: involved_in(relations, access, dims)};
    const Allowance allowance =
        allowance_open_on(access->touched, dims < relations->iteration_dims ? INFINITY : accesses_cost(flow->involved));
    flow->by_instance = reads_without_source(relations, flow->involved, dims);
    flow->by_iteration = by_iteration(relations, isl_map_copy(flow->by_instance));
    if (!allowance_close(allowance)) {
        flow->by_instance = isl_map_free(flow->by_instance);
        flow->by_iteration = isl_map_free(flow->by_iteration);
    }
    return flow;
}

static const Flow *flow_of(LiveIn *live_in, guint number)
{
    return work_out(&live_in->flows[number], live_in->relations, number, live_in->relations->iteration_dims);
}

isl_map *live_in_by_instance(LiveIn *live_in, guint number)
{
    return flow_of(live_in, number)->by_instance;
}

bool live_in_is_plainly_empty(LiveIn *live_in, guint number)
{
    isl_map *touched = live_in_by_instance(live_in, number);
    if (touched == NULL)
        return false;
    const Allowance allowance = allowance_open_on(touched, 0);
    const bool is_empty = isl_map_is_empty(touched) == isl_bool_true;
    return allowance_close(allowance) && is_empty;
}

isl_map *live_in_by_iteration(LiveIn *live_in, guint number)
{
    if (live_in->of_family[number] == NULL)
        live_in->of_family[number] = family_derive(live_in->relations, derive_live_in, number);
    return live_in->of_family[number] != NULL ? live_in->of_family[number] : flow_of(live_in, number)->by_iteration;
}

/* INFINITY if some access that is involved can't be gone through. */
static double cost_of_share(gpointer live_in, guint number, const Share *share)
{
    const GPtrArray *involved = involved_within_iteration(live_in, number);
    double cost = 0;
    for (guint i = 0; i < involved->len; i++) {
        Enumeration *enumeration = ((const Access *)involved->pdata[i])->enumeration;
        cost += enumeration != NULL && enumeration_is_pointwise(enumeration) ? enumeration_cost(enumeration, share)
                                                                             : INFINITY;
    }
    return cost;
}

typedef struct {
    const GPtrArray *involved;
    GPtrArray *stores; /* an InstanceTable for each of the writes */
    int iteration_dims;
    InstanceVisitor visit;
    gpointer data;
} SourceSearch;

/* Only a write's first store to the element in this iteration matters. */
static void visit_without_source(const int64_t *counters, const Box *touched, gpointer data)
{
    const SourceSearch *search = data;
    for (guint i = 0; i < search->stores->len; i++) {
        const int64_t *store =
            instance_table_next(search->stores->pdata[i], touched, counters, search->iteration_dims, true);
        const int position = nesting_and_order(search->involved->pdata[i + 1], search->involved->pdata[0]);
        if (store != NULL && counters_compare(store, counters, position / 2) < position % 2)
            return;
    }
    search->visit(counters, touched, search->data);
}

static void enumerate(gpointer data, guint number, const Share *share, InstanceVisitor visit, gpointer visitor_data)
{
    LiveIn *live_in = data;
    const GPtrArray *involved = involved_within_iteration(live_in, number);
    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)instance_table_free);
    for (guint i = 1; i < involved->len; i++)
        g_ptr_array_add(stores, instance_table_new(((const Access *)involved->pdata[i])->enumeration, share));
    SourceSearch search = {.involved = involved,
                           .stores = stores,
                           .iteration_dims = live_in->relations->iteration_dims,
                           .visit = visit,
                           .data = visitor_data};
    enumeration_visit(relations_access(live_in->relations, number)->enumeration, share, visit_without_source, &search);
}

ElementSet *live_in_image(LiveIn *live_in, guint number, const SetSpace *space, Portion portion)
{
    const ImageSource source = {.owner = live_in->relations->id,
                                .number = number,
                                .reference = relations_access(live_in->relations, number)->reference,
                                .relation = live_in_by_iteration(live_in, number),
                                .cost = cost_of_share,
                                .enumerate = enumerate,
                                .data = live_in};
    return set_of_image(space, &source, portion);
}

/* Going through a share shows only what its own iterations write. */
static double cannot_enumerate(G_GNUC_UNUSED gpointer data, G_GNUC_UNUSED guint number,
                               G_GNUC_UNUSED const Share *share)
{
    return INFINITY;
}

ElementSet *live_in_of_nest(LiveIn *live_in, guint number, const SetSpace *space, Portion portion)
{
    const Relations *relations = live_in->relations;
    const guint position = relations->accesses->len + number;
    const ImageSource source = {.owner = relations->id,
                                .number = position,
                                .relation = work_out(&live_in->flows[position], relations, number, 0)->by_iteration,
                                .cost = cannot_enumerate};
    return set_of_image(space, &source, portion);
}

static bool find_with_isl(__isl_keep isl_map *touched, const Share *share, const Point *element, int64_t *counters)
{
    isl_ctx *isl = isl_map_get_ctx(touched);
    isl_map *reaching = isl_map_copy(touched);
    for (int d = 0; d < isl_map_dim(touched, isl_dim_out); d++)
        reaching = isl_map_fix_val(reaching, isl_dim_out, (unsigned)d, isl_val_int_from_si(isl, element->at[d]));
    const unsigned inner = (unsigned)(isl_map_dim(touched, isl_dim_in) - share->dims);
    g_autoptr(isl_set) instances =
        isl_set_intersect(isl_map_domain(reaching), isl_set_add_dims(set_from_share(isl, share), isl_dim_set, inner));
    return set_least_point(instances, counters);
}

typedef struct {
    const Point *element;
    int dims;
    int64_t *least;
    bool is_found;
} InstanceSearch;

static void keep_least_instance(const int64_t *counters, const Box *touched, gpointer data)
{
    InstanceSearch *search = data;
    const Point element = box_first_point(touched);
    if (counters_compare(element.at, search->element->at, touched->dims) != 0 ||
        (search->is_found && counters_compare(counters, search->least, search->dims) >= 0))
        return;
    memcpy(search->least, counters, (size_t)search->dims * sizeof *counters);
    search->is_found = true;
}

bool live_in_find_instance(LiveIn *live_in, guint number, const Share *share, const Point *element, int64_t *counters)
{
    isl_map *touched = live_in_by_instance(live_in, number);
    const double cost = cost_of_share(live_in, number, share);
    if (touched != NULL) {
        const Allowance allowance = allowance_open_on(touched, cost);
        const bool is_found = find_with_isl(touched, share, element, counters);
        if (allowance_close(allowance))
            return is_found;
    }
    InstanceSearch search = {.element = element,
                             .dims = isl_map_dim(relations_access(live_in->relations, number)->touched, isl_dim_in),
                             .least = counters};
    if (isfinite(cost))
        enumerate(live_in, number, share, keep_least_instance, &search);
    return search.is_found;
}

typedef struct {
    const Access *write;
    isl_set *instances;
} Feeding;

static isl_stat note_fed(__isl_take isl_map *dependence, G_GNUC_UNUSED int must, void *source, void *data)
{
    Feeding *feeding = data;
    if (source == feeding->write)
        feeding->instances = isl_set_union(feeding->instances, isl_map_range(isl_map_copy(dependence)));
    isl_map_free(dependence);
    return isl_stat_ok;
}

__isl_give isl_set *reads_of_write(const Relations *relations, const Access *write, const Access *read)
{
    isl_ctx_reset_operations(isl_map_get_ctx(read->touched));
    isl_access_info *question = isl_access_info_alloc(on_private_copy(relations->iteration_dims, read), (void *)read,
                                                      nesting_and_order, (int)relations->accesses->len);
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *source = relations_access(relations, i);
        if (source->is_write && source->reference->variable == read->reference->variable)
            question = isl_access_info_add_source(question, on_private_copy(relations->iteration_dims, source), true,
                                                  (void *)source);
    }
    isl_flow *flow = isl_access_info_compute_flow(question);
    Feeding feeding = {write, isl_set_empty(isl_space_domain(isl_map_get_space(read->touched)))};
    isl_flow_foreach(flow, note_fed, &feeding);
    isl_flow_free(flow);
    return feeding.instances;
}
