/* No two iterations of a parallel loop, nested or not, touch one element if either writes it. Of a
 * forall, no two write one. */
#include "model/access/family.h"
#include "verify/checker.h"

#include <isl/space.h>

static char *describe_iteration(const Judgement *judgement, const Stmt *loop, const Witness *witness)
{
    Witness own = *witness;
    int first = 0;
    while (first < own.count && own.index[first] != loop->parallel->range[0].index)
        first++;
    own.count = MIN(own.count, first + loop->parallel->dims);
    g_autofree char *indices = witness_describe(judgement, &own, first);
    return g_strdup_printf(loop->parallel->dims > 1 ? "(%s)" : "%s", indices);
}

static void note_side(const Judgement *judgement, Violation *violation, const Witness *side)
{
    g_autofree char *indices = witness_describe(judgement, side, -1);
    const Source *source = judgement->verifier->listing->source;
    const Span span = side->reference->span;
    violation_note(violation, "at %s, rank %d %s it as %.*s at line %d", indices, side->rank,
                   side->is_write ? "writes" : "reads",
                   (int)MIN(span.end - span.start, strcspn(source->text + span.start, "\n")), source->text + span.start,
                   source_line(source, span));
}

Violation *report_race(const Judgement *judgement, const Stmt *loop, const Point *element, const Witness *first,
                       const Witness *second)
{
    const Witness *writer = second->is_write ? second : first;
    const Variable *variable = writer->reference->variable;
    Violation *violation =
        judgement_violation(judgement, VIOLATION_RACE, listed(judgement->verifier, variable), writer->rank);
    if (violation == NULL)
        return NULL;
    g_autofree char *name = violation_name_element(violation, element);
    g_autofree char *one = describe_iteration(judgement, loop, first);
    g_autofree char *other = describe_iteration(judgement, loop, second);
    violation_say(violation, writer->reference->span, "iterations %s and %s race on %s", one, other, name);
    note_side(judgement, violation, first);
    note_side(judgement, violation, second);
    return violation;
}

static void report(const Judgement *judgement, const Stmt *loop, const Point *element, const Witness *first,
                   const Witness *second)
{
    Violation *violation = report_race(judgement, loop, element, first, second);
    if (violation != NULL)
        violation->hint =
            suggest_against_race(judgement, loop, first->reference->variable, first->is_write && second->is_write);
}

static bool is_within(const Access *access, const LoopLevel *level)
{
    const LoopLevel *around = access->level;
    while (around != NULL && around != level)
        around = around->outer;
    return around != NULL;
}

/* Looks for an instance of `early` and one of `late`, in a later iteration of the same run of the loop. */
typedef struct {
    const LoopLevel *level;
    const Access *early, *late;
    int dims;           /* of an instance */
    GHashTable *tables; /* Access -> InstanceTable, once it has been gone through */
    const InstanceTable *later;
    double shortfall;
    bool is_found;
    int64_t counters[MAX_PAIR_COORDINATES]; /* of the least such pair */
    Point element;
} RaceSearch;

static int outer_counters(const RaceSearch *search)
{
    return search->level->depth - search->level->loop->parallel->dims;
}

/*
 * One relation composed with the other's inverse gives the pairs of instances that touch one element. Of those it keeps
 * the pairs that agree on the counters outside the loop and are in order on the loop's own.
 */
static __isl_give isl_set *racing_pairs(const RaceSearch *search)
{
    isl_map *pairs =
        isl_map_apply_range(isl_map_copy(search->early->touched), isl_map_reverse(isl_map_copy(search->late->touched)));
    for (int d = 0; d < outer_counters(search); d++)
        pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
    isl_map *ordered = isl_map_lex_lt_first(isl_map_get_space(pairs), (unsigned)search->level->depth);
    return isl_map_wrap(isl_map_intersect(pairs, ordered));
}

static void search_with_isl(RaceSearch *search)
{
    g_autoptr(isl_set) racing = racing_pairs(search);
    search->is_found = set_least_point(racing, search->counters);
    if (!search->is_found)
        return;
    g_autoptr(isl_set) elements = isl_set_intersect(access_elements_at(search->early, search->counters),
                                                    access_elements_at(search->late, search->counters + search->dims));
    set_least_point(elements, search->element.at);
}

/* If the next iteration to touch the element is in another run of the loop, so are all that follow. */
static void search_after(const int64_t *counters, const Box *touched, gpointer data)
{
    RaceSearch *search = data;
    if (search->is_found && counters_compare(counters, search->counters, search->dims) >= 0)
        return;
    const int64_t *later = instance_table_next(search->later, touched, counters, search->level->depth, false);
    if (later == NULL || counters_compare(later, counters, outer_counters(search)) != 0)
        return;
    search->is_found = true;
    memcpy(search->counters, counters, (size_t)search->dims * sizeof *counters);
    memcpy(search->counters + search->dims, later, (size_t)search->dims * sizeof *counters);
    search->element = box_first_point(touched);
}

static const InstanceTable *table_of(const RaceSearch *search, const Access *access)
{
    if (!g_hash_table_contains(search->tables, access))
        g_hash_table_insert(search->tables, (gpointer)access, instance_table_new(access->enumeration, NULL));
    return g_hash_table_lookup(search->tables, access);
}

static void search_pair(RaceSearch *search)
{
    g_autoptr(GPtrArray) pair = g_ptr_array_new();
    g_ptr_array_add(pair, (gpointer)search->early);
    g_ptr_array_add(pair, (gpointer)search->late);
    const double cost = accesses_cost(pair);
    if (!allowance_is_futile(cost, search->shortfall)) {
        const Allowance allowance =
            allowance_open_on((map_is_tangled(search->early->touched) ? search->early : search->late)->touched, cost);
        search_with_isl(search);
        if (allowance_close(allowance))
            return;
        search->shortfall = cost;
    }
    search->is_found = false;
    search->later = table_of(search, search->late);
    instance_table_visit(table_of(search, search->early), search_after, search);
}

static bool find_race(const Judgement *judgement, RaceSearch *search, const Access *early, const Access *late)
{
    search->early = early;
    search->late = late;
    search->dims = isl_map_dim(early->touched, isl_dim_in);
    search_pair(search);
    if (!search->is_found)
        return false;
    const Witness first = witness_of_instance(judgement, early, search->counters);
    const Witness second = witness_of_instance(judgement, late, search->counters + search->dims);
    report(judgement, search->level->loop, &search->element, &first, &second);
    return true;
}

static void check_variable(const Judgement *judgement, const LoopLevel *level, const Variable *variable)
{
    g_autoptr(GPtrArray) accesses = g_ptr_array_new();
    for (guint i = 0; i < judgement->relations->accesses->len; i++) {
        const Access *access = relations_access(judgement->relations, i);
        if (access->reference->variable == variable && access->exact && is_within(access, level) &&
            (access->is_write || level->loop->kind != STMT_FORALL))
            g_ptr_array_add(accesses, (gpointer)access);
    }
    g_autoptr(GHashTable) tables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)instance_table_free);
    RaceSearch search = {.level = level, .tables = tables};
    /* Writes go first: two iterations that both write say most about what is wrong. */
    for (int reads = 0; reads <= 1; reads++) {
        for (guint pair = 0; pair < accesses->len * accesses->len; pair++) {
            const Access *early = accesses->pdata[pair / accesses->len];
            const Access *late = accesses->pdata[pair % accesses->len];
            if (!early->is_write + !late->is_write == reads && find_race(judgement, &search, early, late))
                return;
        }
    }
}

static bool ends_parallel_loop(const LoopLevel *level)
{
    const ParallelLoop *loop = level->loop->parallel;
    return loop != NULL && level->index == loop->range[loop->dims - 1].index;
}

static bool may_race(const LoopLevel *level, const Access *a, const Access *b)
{
    const Variable *variable = a->reference->variable;
    return ends_parallel_loop(level) && variable == b->reference->variable && is_within(b, level) &&
           parallel_shares(level->loop, variable) &&
           (level->loop->kind == STMT_FORALL ? a->is_write && b->is_write : a->is_write || b->is_write);
}

static __isl_give isl_set *trips_with_races(const Relations *family, gconstpointer isl)
{
    isl_set *racing = isl_set_empty(isl_space_params_alloc((isl_ctx *)isl, 0));
    const guint count = family->accesses->len;
    for (guint pair = 0; pair < count * count; pair++) {
        RaceSearch search = {.early = relations_access(family, pair / count),
                             .late = relations_access(family, pair % count)};
        for (search.level = search.early->level; search.level != NULL; search.level = search.level->outer)
            if (may_race(search.level, search.early, search.late))
                racing = isl_set_union(racing, isl_set_params(racing_pairs(&search)));
    }
    return racing;
}

void check_affine_races(const Judgement *judgement)
{
    if (family_rules_out(judgement->relations, trips_with_races, analyzer_isl(judgement->verifier->scenario->analyzer)))
        return;
    const GPtrArray *levels = judgement->relations->levels;
    for (guint i = 0; i < levels->len; i++) {
        const LoopLevel *level = levels->pdata[i];
        if (!ends_parallel_loop(level) || level->loop->parallel->is_pipeline)
            continue;
        for (guint k = 0; k < judgement->phase->uses->len; k++) {
            const VariableUse *use = phase_use(judgement->phase, k);
            if (use->written && parallel_shares(level->loop, use->variable))
                check_variable(judgement, level, use->variable);
        }
    }
}

void check_traced_races(const Judgement *judgement, const Variable *variable)
{
    if (!relations_trace(judgement->relations, variable) || phase_loop(judgement->phase) == NULL ||
        !stmt_writes(judgement->phase->stmt, variable) ||
        violations_include(judgement->verifier->violations, VIOLATION_RACE, listed(judgement->verifier, variable)))
        return;
    g_autofree const Trace **traces = g_new(const Trace *, (size_t)judgement->ranks);
    for (int rank = 0; rank < judgement->ranks; rank++)
        traces[rank] = judgement->entries[rank]->trace;
    TracedRace race;
    if (!traces_find_race(traces, phase_is_replicated(judgement->phase) ? 1 : judgement->ranks, variable, &race))
        return;
    const Point element = layout_point(&judgement->verifier->scenario->instance->layout[variable->id], race.offset);
    const Witness first = witness_of_traced(race.loop, &race.first);
    const Witness second = witness_of_traced(race.loop, &race.second);
    report(judgement, race.loop, &element, &first, &second);
}
