/* Values against the sequential reference: merges, reductions, printed lines and the final result. */
#include "verify/checker.h"

#include <inttypes.h>
#include <string.h>

static const Layout *layout_of(const Verifier *verifier, const Variable *variable)
{
    return &verifier->scenario->instance->layout[variable->id];
}

/* `what` completes "A[3] is 1 ..., but 2". */
static void describe_difference(const Verifier *verifier, Violation *violation, Span span, const char *what,
                                int64_t offset, const void *value)
{
    const Variable *variable = variable_of(verifier, violation->array);
    const Point element = layout_point(layout_of(verifier, variable), offset);
    g_autofree char *name = violation_name_element(violation, &element);
    g_autofree char *got = element_to_string(variable->type, value);
    g_autofree char *wanted =
        element_to_string(variable->type, reference_element(verifier->scenario->reference, variable, offset));
    violation_say(violation, span, "%s is %s %s, but %s when run sequentially", name, got, what, wanted);
    g_autofree char *last_write = describe_last_write(verifier, variable->id, &element);
    if (last_write != NULL)
        violation_note(violation, "%s", last_write);
}

/* Visits a note's values, with their offsets in the array; stops at the first for which `accept` is false. */
typedef bool (*ValueTest)(const Judgement *judgement, const Variable *variable, int64_t offset, const void *value);

static const void *find_rejected(const Judgement *judgement, const Note *note, ValueTest accept, int64_t *offset)
{
    const Layout *layout = &note->array->layout;
    const char *value = note->values;
    for (guint i = 0; note->boxes != NULL && i < note->boxes->len; i++) {
        const Box *box = &g_array_index(note->boxes, Box, i);
        Point point = box_first_point(box);
        do {
            *offset = layout_offset(layout, &point);
            if (!accept(judgement, variable_of(judgement->verifier, note->array), *offset, value))
                return value;
            value += layout->element_size;
        } while (layout_next_point(layout, box, 0, &point));
    }
    return NULL;
}

typedef struct {
    const Judgement *judgement;
    const Variable *variable;
    ValueTest accept;
    const Note *note;   /* where the values are; or NULL, and then */
    const char *values; /* the whole array */
} Values;

/* NULL if the note doesn't have it. */
static const void *noted_value(const Note *note, const Layout *layout, int64_t offset)
{
    const Point element = layout_point(layout, offset);
    const char *values = note->values;
    for (guint i = 0; i < note->boxes->len; i++) {
        const Box *box = &g_array_index(note->boxes, Box, i);
        int64_t position = 0;
        bool is_inside = true;
        for (int level = box->dims - 1; is_inside && level >= 0; level--) {
            const int d = layout_dimension(layout, level);
            const Range *range = &box->range[d];
            is_inside = element.at[d] >= range->lo && element.at[d] <= range->hi &&
                        (element.at[d] - range->lo) % range->step == 0;
            position = position * range_count(range) + (element.at[d] - range->lo) / range->step;
        }
        if (is_inside)
            return values + (size_t)position * layout->element_size;
        values += (size_t)box_volume(box) * layout->element_size;
    }
    return NULL;
}

static bool is_rejected(int64_t offset, gconstpointer data)
{
    const Values *values = data;
    const Layout *layout = layout_of(values->judgement->verifier, values->variable);
    const void *value = values->note != NULL ? noted_value(values->note, layout, offset)
                                             : values->values + (size_t)offset * layout->element_size;
    return value != NULL && !values->accept(values->judgement, values->variable, offset, value);
}

static void draw(Violation *violation, Values values)
{
    values.variable = variable_of(values.judgement->verifier, violation->array);
    draw_wrong_values(violation, layout_of(values.judgement->verifier, values.variable), is_rejected, &values);
}

static bool equals_reference(const Judgement *judgement, const Variable *variable, int64_t offset, const void *value)
{
    return element_same_value(variable->type, value,
                              reference_element(judgement->verifier->scenario->reference, variable, offset));
}

/* After any violation the reference and the ranks differ anyway, through no fault of the merge. */
void check_merged_values(const Judgement *judgement, const Note *merge, int rank)
{
    int64_t offset = 0;
    const void *wrong =
        judgement->verifier->violations->len == 0 ? find_rejected(judgement, merge, equals_reference, &offset) : NULL;
    Violation *violation =
        wrong != NULL ? judgement_violation(judgement, VIOLATION_BAD_MERGE, merge->array, rank) : NULL;
    if (violation == NULL)
        return;
    g_autofree char *what = g_strdup_printf("after the merge on rank %d", rank);
    describe_difference(judgement->verifier, violation, judgement_span(judgement, merge->array), what, offset, wrong);
    draw(violation, (Values){.judgement = judgement, .accept = equals_reference, .note = merge});
}

static bool adopt(const Judgement *judgement, const Variable *variable, int64_t offset, const void *value)
{
    Verifier *verifier = judgement->verifier;
    const Reduction *reduction = parallel_find_reduction(phase_loop(judgement->phase), variable);
    const ReductionVerdict verdict = reference_adopt(verifier->scenario->reference, reduction, offset, value);
    if (verdict == REDUCTION_UNDECIDED)
        verifier_give_up(verifier, reduction->span,
                         "this reduction overflows or underflows in some orders, so its result can't be checked");
    return verdict == REDUCTION_RIGHT;
}

/* For a picture, which neither stops the run nor changes the reference. */
static bool may_be_right(const Judgement *judgement, const Variable *variable, int64_t offset, const void *value)
{
    Reference *reference = judgement->verifier->scenario->reference;
    void *own = (void *)reference_element(reference, variable, offset);
    Scalar before;
    memcpy(&before, own, element_info(variable->type)->size);
    const ReductionVerdict verdict =
        reference_adopt(reference, parallel_find_reduction(phase_loop(judgement->phase), variable), offset, value);
    memcpy(own, &before, element_info(variable->type)->size);
    return verdict != REDUCTION_WRONG;
}

static void record_common_result(const Judgement *judgement, const Note *first)
{
    const Verifier *verifier = judgement->verifier;
    g_autoptr(ElementSet) everywhere = set_ref(first->set);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) own = entry_noted_set(judgement->entries[rank], EVENT_REDUCTION_END, first->array);
        g_autoptr(ElementSet) so_far = everywhere;
        everywhere = set_intersect(so_far, own);
    }
    account_write_everywhere(verifier_account(verifier, first->array->id), everywhere,
                             verifier_line(verifier, judgement->phase->stmt->span));
}

/* The reference adopts each owner's result; or else rank 0's, and the other ranks must agree with that exactly. */
void check_reduction(const Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    const Note *first = entry_note(judgement->entries[0], entry_note_count(judgement->entries[0]) - 1);
    const Variable *variable = variable_of(verifier, first->array);
    if (verifier_account(verifier, variable->id) != NULL && first->is_sparse)
        record_owners_results(judgement, variable);
    else if (verifier_account(verifier, variable->id) != NULL)
        record_common_result(judgement, first);

    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Note *result = entry_note(judgement->entries[rank], entry_note_count(judgement->entries[rank]) - 1);
        const bool leads = rank == 0 || first->is_sparse;
        int64_t offset = 0;
        const void *wrong = find_rejected(judgement, result, leads ? adopt : equals_reference, &offset);
        if (wrong == NULL)
            continue;
        Violation *violation =
            verifier->stopped ? NULL : judgement_violation(judgement, VIOLATION_WRONG_VALUE, result->array, rank);
        g_autofree char *what = g_strdup_printf("after the reduction on rank %d", rank);
        if (violation == NULL)
            return;
        describe_difference(verifier, violation, parallel_find_reduction(phase_loop(judgement->phase), variable)->span,
                            what, offset, wrong);
        draw(violation,
             (Values){.judgement = judgement, .accept = leads ? may_be_right : equals_reference, .note = result});
        return;
    }
}

void check_printed(const Judgement *judgement)
{
    const GPtrArray *wanted = reference_printed(judgement->verifier->scenario->reference);
    const GPtrArray *printed = judgement->entries[0]->printed;
    const guint count = printed != NULL ? printed->len : 0;
    for (guint i = 0; i < MAX(count, wanted->len); i++) {
        if (i < count && i < wanted->len && strcmp(printed->pdata[i], wanted->pdata[i]) == 0)
            continue;
        Violation *violation = judgement_violation(judgement, VIOLATION_WRONG_VALUE, NULL, 0);
        if (violation != NULL)
            violation_say(violation, judgement->phase->stmt->span,
                          "rank 0 prints \"%s\", but sequential execution prints \"%s\"",
                          i < count ? (const char *)printed->pdata[i] : "",
                          i < wanted->len ? (const char *)wanted->pdata[i] : "");
        return;
    }
}

static void check_final_values(Verifier *verifier, const Variable *variable, const char *result)
{
    const Layout *layout = layout_of(verifier, variable);
    if (memcmp(result, reference_element(verifier->scenario->reference, variable, 0), layout_bytes(layout)) == 0)
        return;
    const Judgement judgement = {.verifier = verifier};
    const int64_t elements = box_volume(&layout->bounds);
    int64_t first = 0;
    int64_t wrong = 0;
    for (int64_t offset = elements - 1; offset >= 0; offset--) {
        if (!equals_reference(&judgement, variable, offset, result + (size_t)offset * layout->element_size)) {
            first = offset;
            wrong++;
        }
    }
    if (wrong == 0 || violations_include(verifier->violations, VIOLATION_WRONG_VALUE, listed(verifier, variable)))
        return;
    Violation *violation =
        violations_add(verifier->violations, VIOLATION_WRONG_VALUE, listed(verifier, variable), NULL, 0);
    describe_difference(verifier, violation, variable->span, "at the end", first,
                        result + (size_t)first * layout->element_size);
    draw(violation, (Values){.judgement = &judgement, .accept = equals_reference, .values = result});
    if (elements > 1)
        violation_note(violation, "%" PRId64 " of %" PRId64 " elements differ", wrong, elements);
}

void verifier_check_result(Verifier *verifier, const Frame *result)
{
    const Scenario *scenario = verifier->scenario->instance->scenario;
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (variable->role == ROLE_SHARED && variable->is_written &&
            instance_has_values(verifier->scenario->instance, variable))
            check_final_values(verifier, variable, result->base[id]);
    }
}
