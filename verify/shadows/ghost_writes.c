/* What writes do to an array with a shadow: they outdate ghost cells, and redundant ones refresh them. */
#include "verify/shadows/shadows.h"

ElementSet *writes_within_shadow(const Judgement *judgement, const Variable *array, int rank, const ElementSet *written,
                                 const char *what)
{
    const Verifier *verifier = judgement->verifier;
    const Mapping *mapping = &verifier->scenario->instance->mapping[array->id];
    const ShadowShape *shadow = &verifier->scenario->instance->shadow[array->id];
    g_autoptr(ElementSet) beyond = set_beyond_shape(mapping, rank, shadow, written);
    ElementSet *within = set_subtract(written, beyond);
    Violation *violation =
        beyond != NULL ? judgement_violation(judgement, VIOLATION_UNDECLARED_WRITE, listed(verifier, array), rank)
                       : NULL;
    if (violation == NULL)
        return within;
    const Point element = set_first(beyond);
    const Witness witness = witness_of_element(judgement, array, NULL, rank, &element, true);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, witness_span(judgement, &witness),
                  "rank %d writes %s, which is outside its block and its shadow", rank, name);
    g_autofree char *remark = g_strdup_printf("%s has no ghost cell to go to", what);
    note_witness(judgement, violation, &witness, remark);
    draw_violation(violation, written->space, within, written, beyond);

    ShadowShape needed = *shadow;
    bool is_in_reach = true;
    for (int other = 0; other < judgement->ranks; other++) {
        g_autoptr(ElementSet) all = all_touched(judgement, array, other, true);
        g_autoptr(ElementSet) outside = set_beyond_shape(mapping, other, shadow, all);
        is_in_reach &= outside == NULL || shape_cover(mapping, other, outside, shadow, &needed);
    }
    violation->hint =
        is_in_reach
            ? describe_wider_shadow(verifier, array, &needed)
            : g_strdup_printf("let 'on' run each iteration beside the elements of %s that it writes", array->name);
    return within;
}

static void note_written(ShadowHistory *history, const Phase *phase, const ElementSet *written)
{
    if (written == NULL)
        return;
    if (history->last_writer == NULL)
        history->written = written->hull;
    hull_enclose(&history->written, &written->hull);
    history->last_writer = phase;
}

bool check_shadowed_writes(const Judgement *judgement, const Variable *array)
{
    const Verifier *verifier = judgement->verifier;
    ShadowHistory *history = history_of(verifier, verifier_account(verifier, array->id));
    const int ranks = phase_is_replicated(judgement->phase) ? 1 : judgement->ranks;
    g_autoptr(GPtrArray) written = set_list_new(ranks);
    for (int rank = 0; rank < ranks; rank++) {
        written->pdata[rank] = all_touched(judgement, array, rank, true);
        note_written(history, judgement->phase, written->pdata[rank]);
    }
    check_writes_in_flight(judgement, array, written);

    const ParallelLoop *loop = phase_loop(judgement->phase);
    if (loop == NULL || parallel_find_reduction(loop, array) == NULL)
        return false;
    for (int rank = 0; rank < ranks; rank++) {
        g_autoptr(ElementSet) all = written->pdata[rank];
        written->pdata[rank] = writes_within_shadow(judgement, array, rank, all, "this contribution");
    }
    expect_contributions(judgement, array, g_steal_pointer(&written));
    return true;
}

/* The rank has these values without any message, so they add nothing to the least traffic. */
static void hold_copy(Version *version, const ElementSet *part, gpointer holder)
{
    const int rank = ((const Holder *)holder)->rank;
    version_deliver(version, part, *(const Holder *)holder);
    version_deliver(version, part, array_of(rank));
    version_note_read(version, part, rank);
}

void record_redundant_writes(const Judgement *expanded, const Variable *array)
{
    const Verifier *verifier = expanded->verifier;
    if (array->shadow == NULL || !stmt_writes(expanded->phase->stmt, array) ||
        parallel_find_reduction(phase_loop(expanded->phase), array) != NULL)
        return;
    Account *account = verifier_account(verifier, array->id);
    Supply *supply = supply_for(verifier, expanded->phase, array);
    history_add_supply(history_of(verifier, account), supply);
    for (int rank = 0; rank < expanded->ranks; rank++) {
        g_autoptr(ElementSet) written = all_touched(expanded, array, rank, true);
        set_unref(writes_within_shadow(expanded, array, rank, written, "this copy"));
        Holder holder = supply_holder(supply, rank);
        account_visit(account, written, rank, hold_copy, &holder);
    }
}
