/*
 * Nothing reads a variable that starts unset before something has written that element. That is a matter of the
 * sequential program, so it takes no account of who has what.
 */
#include "verify/checks/pipeline.h"

static ElementSet *whole_of(const Verifier *verifier, const Variable *variable)
{
    const SetSpace *space = verifier->spaces->pdata[variable->id];
    return set_of_boxes(space, &space->layout.bounds, 1);
}

GPtrArray *unset_sets_new(const Verifier *verifier)
{
    const Scenario *scenario = verifier->scenario->instance->scenario;
    GPtrArray *unset = set_list_new((int)scenario->variables->len);
    for (guint id = 0; id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->starts_unset && scenario_variable(scenario, id)->is_tracked)
            unset->pdata[id] = whole_of(verifier, scenario_variable(scenario, id));
    return unset;
}

/* NULL if it repeats an earlier one. */
static Violation *report(const Judgement *judgement, const Variable *variable, const Witness *witness,
                         const Point *element)
{
    const Verifier *verifier = judgement->verifier;
    Violation *violation =
        judgement_violation(judgement, VIOLATION_UNSET_READ, listed(verifier, variable), witness->rank);
    if (violation == NULL)
        return NULL;
    g_autofree char *name = violation_name_element(violation, element);
    violation_say(violation, witness_span(judgement, witness), "rank %d reads %s, which nothing has written",
                  witness->rank, name);
    note_witness(judgement, violation, witness, NULL);
    return violation;
}

/* A reduction's update is listed as a write, but it reads the old value. */
static bool is_reduced(const Judgement *judgement, const Variable *variable)
{
    return phase_loop(judgement->phase) != NULL &&
           parallel_find_reduction(phase_loop(judgement->phase), variable) != NULL;
}

static void check_rank(const Judgement *judgement, const Variable *variable, int rank, const ElementSet *read,
                       const ElementSet *unset)
{
    g_autoptr(ElementSet) bad = set_intersect(read, unset);
    if (bad == NULL)
        return;
    const Point element = set_first(bad);
    const Witness witness =
        witness_of_element(judgement, variable, NULL, rank, &element, is_reduced(judgement, variable));
    Violation *violation = report(judgement, variable, &witness, &element);
    if (violation == NULL || variable->dims == 0)
        return;
    g_autofree char *text = set_describe(unset, variable->name);
    violation_note(violation, "still unset: %s", text);
    g_autoptr(ElementSet) window = picture_window_set(violation, unset->space);
    g_autoptr(ElementSet) written = set_subtract(window, unset);
    draw_violation(violation, unset->space, written, read, bad);
}

static void report_ranks(const Judgement *judgement, const Variable *variable, const ElementSet *unset)
{
    for (int rank = 0; rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) read = all_touched(judgement, variable, rank, is_reduced(judgement, variable));
        check_rank(judgement, variable, rank, read, unset);
    }
}

void check_unset_carried(const Judgement *judgement, const Variable *variable, const TileSets *sets)
{
    gpointer *left = &judgement->verifier->scenario->unset->pdata[variable->id];
    g_autoptr(ElementSet) unset = g_steal_pointer(left);
    if (unset == NULL)
        return;
    for (int rank = 0; rank < judgement->ranks; rank++)
        check_rank(judgement, variable, rank, sets->inherited->pdata[rank], unset);
    g_autoptr(ElementSet) written = set_union_of((const ElementSet *const *)sets->written->pdata, sets->written->len);
    *left = set_subtract(unset, written);
}

/* Exact accesses are taken for the whole loop at once, at a cost that doesn't grow with the ranks. */
static ElementSet *touched_by_any(const Judgement *judgement, const Variable *variable, bool written)
{
    if (phase_is_replicated(judgement->phase) || judgement->phase->kind == PHASE_MASTER)
        return all_touched(judgement, variable, 0, written);
    if (!relations_trace(judgement->relations, variable)) {
        const Entry all = {.portion = {&judgement->extent, !share_is_empty(&judgement->extent)}};
        Judgement whole = *judgement;
        whole.entries = (const Entry *[]){&all};
        return all_touched(&whole, variable, 0, written);
    }
    g_autoptr(GPtrArray) touched = set_list_new(judgement->ranks);
    for (int rank = 0; rank < judgement->ranks; rank++)
        touched->pdata[rank] = all_touched(judgement, variable, rank, written);
    return set_union_of((const ElementSet *const *)touched->pdata, touched->len);
}

void check_unset_shared(const Judgement *judgement, const Variable *variable)
{
    const Verifier *verifier = judgement->verifier;
    const Stmt *stmt = judgement->phase->stmt;
    gpointer *left = &verifier->scenario->unset->pdata[variable->id];
    g_autoptr(ElementSet) unset = g_steal_pointer(left);
    if (stmt->declares && stmt->target->variable == variable) {
        *left = variable->starts_unset ? whole_of(verifier, variable) : NULL;
        return;
    }
    if (unset == NULL)
        return;
    g_autoptr(ElementSet) read = touched_by_any(judgement, variable, is_reduced(judgement, variable));
    g_autoptr(ElementSet) bad = set_intersect(read, unset);
    if (bad != NULL && !violations_include(verifier->violations, VIOLATION_RACE, listed(verifier, variable)))
        report_ranks(judgement, variable, unset);
    g_autoptr(ElementSet) written = touched_by_any(judgement, variable, true);
    *left = set_subtract(unset, written);
}

static bool is_declaration(const Expr *reference)
{
    return reference->span.start == reference->variable->span.start;
}

static bool is_private_and_unset(const Variable *variable)
{
    return variable->role == ROLE_PRIVATE && variable->starts_unset;
}

static bool has_exact_accesses(const Relations *relations, const Variable *variable)
{
    for (guint i = 0; i < relations->accesses->len; i++)
        if (relations_access(relations, i)->reference->variable == variable && !relations_access(relations, i)->exact)
            return false;
    return true;
}

static void check_against_declaration(const Judgement *judgement, const Access *declaration, const Access *read)
{
    g_autoptr(isl_set) unfed = reads_of_write(judgement->relations, declaration, read);
    int64_t counters[SCENARIO_MAX_LOOP_DEPTH];
    if (!set_least_point(unfed, counters))
        return;
    g_autoptr(isl_set) elements = access_elements_at(read, counters);
    Point element = {{0}};
    set_least_point(elements, element.at);
    const Witness witness = witness_of_instance(judgement, read, counters);
    report(judgement, read->reference->variable, &witness, &element);
}

/* The declaration is a write like any other, so a read is wrong where that is the last write before it. */
void check_unset_private(const Judgement *judgement)
{
    const Relations *relations = judgement->relations;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *declaration = relations_access(relations, i);
        const Variable *variable = declaration->reference->variable;
        if (!is_private_and_unset(variable) || !is_declaration(declaration->reference) ||
            !has_exact_accesses(relations, variable))
            continue;
        for (guint k = i + 1; k < relations->accesses->len; k++)
            if (relations_access(relations, k)->reference->variable == variable &&
                !relations_access(relations, k)->is_write)
                check_against_declaration(judgement, declaration, relations_access(relations, k));
    }
}

struct UnsetWatch {
    const Judgement *judgement;
    bool *watched;    /* by variable id, like the next */
    guint8 **written; /* a flag for each element */
};

/* The sequential run is at the access, so its frame has the indices. */
static Witness witness_in_reference(const Judgement *judgement, const Expr *reference)
{
    const Frame *frame = reference_frame(judgement->verifier->scenario->reference);
    Fault place = {.reference = reference};
    int depth = 0;
    for (const Variable *index = reference->inner_index; index != NULL; index = index->outer_index)
        place.indices[depth++] = *frame_control(frame, index);
    const ParallelLoop *loop = phase_loop(judgement->phase);
    int64_t counters[BOX_MAX_DIMS] = {0};
    for (int d = 0; loop != NULL && d < loop->dims; d++)
        counters[d] =
            (*frame_control(frame, loop->range[d].index) - judgement->trips[d].first) / judgement->trips[d].step;
    return witness_of_fault(&place, judgement->phase, rank_of_iteration(judgement, counters));
}

static void on_access(void *data, const Expr *reference, int64_t offset, bool is_write)
{
    const UnsetWatch *watch = data;
    const Variable *variable = reference->variable;
    guint8 *written = &watch->written[variable->id][offset];
    if (!is_write && !*written) {
        const Witness witness = witness_in_reference(watch->judgement, reference);
        const Point element = layout_point(&listed(watch->judgement->verifier, variable)->layout, offset);
        report(watch->judgement, variable, &witness, &element);
    }
    *written = !is_write || !is_declaration(reference);
}

UnsetWatch *unset_watch_new(const Judgement *judgement)
{
    const Instance *instance = judgement->verifier->scenario->instance;
    const guint variables = instance->scenario->variables->len;
    UnsetWatch *watch = NULL;
    for (guint i = 0; i < judgement->phase->uses->len; i++) {
        const Variable *variable = phase_use(judgement->phase, i)->variable;
        if (!is_private_and_unset(variable) || has_exact_accesses(judgement->relations, variable))
            continue;
        if (watch == NULL) {
            watch = g_new(UnsetWatch, 1);
            *watch = (UnsetWatch){
                .judgement = judgement, .watched = g_new0(bool, variables), .written = g_new0(guint8 *, variables)};
        }
        watch->watched[variable->id] = true;
        watch->written[variable->id] = g_malloc0((gsize)box_volume(&instance->layout[variable->id].bounds));
    }
    return watch;
}

Watcher unset_watch_watcher(UnsetWatch *watch)
{
    return (Watcher){.variables = watch != NULL ? watch->watched : NULL, .access = on_access, .data = watch};
}

void unset_watch_free(UnsetWatch *watch)
{
    for (guint id = 0; id < watch->judgement->verifier->scenario->instance->scenario->variables->len; id++)
        g_free(watch->written[id]);
    g_free(watch->written);
    g_free(watch->watched);
    g_free(watch);
}
