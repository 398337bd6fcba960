/* Turns a point of a relation, a traced access or a fault into loop indices that a reader knows. */
#include "verify/checker.h"

#include <inttypes.h>
#include <isl/point.h>
#include <isl/space.h>

static void add_levels(Witness *witness, const LoopLevel *level, isl_point *instance)
{
    if (level == NULL)
        return;
    add_levels(witness, level->outer, instance);
    g_autoptr(isl_val) value = isl_pw_aff_eval(isl_pw_aff_copy(level->index_value), isl_point_copy(instance));
    witness->index[witness->count] = level->index;
    witness->value[witness->count++] = isl_val_get_num_si(value);
}

Witness witness_of_instance(const Judgement *judgement, const Access *access, const int64_t *counters)
{
    Witness witness = {
        .reference = access->reference, .is_write = access->is_write, .rank = rank_of_iteration(judgement, counters)};
    g_autoptr(isl_point) instance = isl_point_zero(isl_space_domain(isl_map_get_space(access->touched)));
    for (int d = 0; d < isl_map_dim(access->touched, isl_dim_in); d++)
        instance = isl_point_set_coordinate_val(instance, isl_dim_set, d,
                                                isl_val_int_from_si(isl_point_get_ctx(instance), counters[d]));
    add_levels(&witness, access->level, instance);
    return witness;
}

Witness witness_of_traced(const Stmt *loop, const TracedAccess *access)
{
    Witness witness = {.reference = access->reference, .is_write = access->is_write, .rank = access->rank};
    for (; loop != NULL && witness.count < loop->parallel->dims; witness.count++) {
        witness.index[witness.count] = loop->parallel->range[witness.count].index;
        witness.value[witness.count] = access->indices[witness.count];
    }
    return witness;
}

static bool is_around(const Phase *phase, const Variable *index)
{
    return phase == NULL || index->span.start < phase->stmt->span.start;
}

Witness witness_of_fault(const Fault *fault, const Phase *phase, int rank)
{
    Witness witness = {.reference = fault->reference, .is_write = fault->is_write, .rank = rank};
    const Variable *index = fault->reference->inner_index;
    for (; index != NULL && !is_around(phase, index); index = index->outer_index)
        witness.count++;
    index = fault->reference->inner_index;
    for (int depth = 0; depth < witness.count && index != NULL; depth++, index = index->outer_index) {
        witness.index[witness.count - 1 - depth] = index;
        witness.value[witness.count - 1 - depth] = fault->indices[depth];
    }
    return witness;
}

Witness witness_of_element(const Judgement *judgement, const Variable *variable, const Expr *only, int rank,
                           const Point *element, bool is_write)
{
    const Entry *entry = judgement->entries[rank];
    TracedAccess traced;
    if (trace_find(entry->trace, variable, only,
                   layout_offset(&judgement->verifier->scenario->instance->layout[variable->id], element), is_write,
                   &traced)) {
        traced.rank = rank; /* rank 0's trace of a serial statement may stand for all */
        return witness_of_traced(trace_loop(entry->trace), &traced);
    }
    for (guint i = 0; i < judgement->relations->accesses->len; i++) {
        const Access *access = relations_access(judgement->relations, i);
        if (access->reference->variable != variable || access->is_write != is_write ||
            (only != NULL && access->reference != only))
            continue;
        int64_t counters[SCENARIO_MAX_LOOP_DEPTH];
        for (guint k = 0; k < entry->portion.count; k++) {
            if (live_in_find_instance(judgement->live_in, i, &entry->portion.shares[k], element, counters)) {
                Witness witness = witness_of_instance(judgement, access, counters);
                witness.rank = rank;
                return witness;
            }
        }
    }
    return (Witness){.is_write = is_write, .rank = rank};
}

__isl_give isl_set *access_elements_at(const Access *access, const int64_t *counters)
{
    isl_map *touched = isl_map_copy(access->touched);
    for (int d = 0; d < isl_map_dim(access->touched, isl_dim_in); d++)
        touched = isl_map_fix_val(touched, isl_dim_in, (unsigned)d,
                                  isl_val_int_from_si(isl_map_get_ctx(access->touched), counters[d]));
    return isl_map_range(touched);
}

Span witness_span(const Judgement *judgement, const Witness *witness)
{
    return witness->reference != NULL ? witness->reference->span : judgement->phase->stmt->span;
}

static void append_index(GString *text, const Variable *index, int64_t value)
{
    g_string_append_printf(text, "%s%s = %" PRId64, text->len > 0 ? ", " : "", index->name, value);
}

static void append_indices_around(GString *text, const Judgement *judgement, const Variable *index)
{
    if (index == NULL)
        return;
    append_indices_around(text, judgement, index->outer_index);
    if (is_around(judgement->phase, index))
        append_index(text, index, *frame_control(reference_frame(judgement->verifier->scenario->reference), index));
}

char *witness_describe(const Judgement *judgement, const Witness *witness, int first)
{
    GString *text = g_string_new(NULL);
    if (first < 0 && witness->reference != NULL)
        append_indices_around(text, judgement, witness->reference->inner_index);
    for (int i = MAX(first, 0); i < witness->count; i++)
        append_index(text, witness->index[i], witness->value[i]);
    return g_string_free(text, FALSE);
}

void note_witness(const Judgement *judgement, Violation *violation, const Witness *witness, const char *more)
{
    g_autofree char *indices = witness_describe(judgement, witness, -1);
    if (*indices != '\0')
        violation_note(violation, "at %s%s%s", indices, more != NULL ? "; " : "", more != NULL ? more : "");
    else if (more != NULL)
        violation_note(violation, "%s", more);
}

static bool note_boxes(Violation *violation, const char *has, const ElementSet *had, const char *uses,
                       const ElementSet *used)
{
    if (had == NULL || !had->is_box || !used->is_box)
        return false;
    g_autofree char *had_text = set_describe(had, violation->array->name);
    g_autofree char *used_text = set_describe(used, violation->array->name);
    violation_note(violation, "rank %d %s %s and %s %s", violation->rank, has, had_text, uses, used_text);
    return true;
}

static void note_elements(Violation *violation, const char *verb, const ElementSet *set)
{
    g_autofree char *text = set_describe(set, violation->array->name);
    violation_note(violation, "rank %d %s %s", violation->rank, verb, text);
}

void note_lacking(Violation *violation, const ElementSet *read, const ElementSet *stale)
{
    g_autoptr(ElementSet) held = set_subtract(read, stale);
    if (!note_boxes(violation, "holds", held, "reads", read))
        note_elements(violation, "lacks", stale);
}

void note_undeclared(Violation *violation, const ElementSet *declared, const char *verb, const ElementSet *written,
                     const ElementSet *outside)
{
    if (!note_boxes(violation, "declares", declared, verb, written))
        note_elements(violation, "does not declare", outside);
}

char *describe_last_write(const Verifier *verifier, guint array, const Point *element)
{
    Account *account = verifier_account(verifier, array);
    const Version *version = account != NULL ? account_version_of(account, element) : NULL;
    return version != NULL ? version_describe(version) : NULL;
}
