/* A loop reads outside its rank's block only what a supply has brought since the last write. */
#include "verify/shadows/shadows.h"

typedef struct {
    Supply *supply;
    ElementSet *lacking; /* of the part being read */
} Offer;

typedef struct {
    const Judgement *judgement;
    const Variable *array;
    Account *account;
    const ShadowHistory *history;
    int rank;
    bool is_program; /* else it only asks for a picture, and no supply gets the credit */
    GArray *offers;
    ElementSet *stale, *in_flight;
    const Phase *flight;
} GhostReading;

static void offer_clear(gpointer offer)
{
    set_unref(((Offer *)offer)->lacking);
}

static const Mapping *mapping_of(const GhostReading *reading)
{
    return &reading->judgement->verifier->scenario->instance->mapping[reading->array->id];
}

/* What is left of `part` without the offer at position `except`. */
static ElementSet *lacking_in_all(const GArray *offers, guint except, const ElementSet *part)
{
    ElementSet *lacking = set_ref(part);
    for (guint i = 0; i < offers->len; i++) {
        g_autoptr(ElementSet) so_far = lacking;
        lacking = i == except ? set_ref(so_far) : set_intersect(so_far, g_array_index(offers, Offer, i).lacking);
    }
    return lacking;
}

static void credit(const GhostReading *reading, guint position, const ElementSet *ghosts)
{
    const Offer *offer = &g_array_index(reading->offers, Offer, position);
    Supply *supply = offer->supply;
    if (supply->phase->kind != PHASE_EXCHANGE)
        return;
    g_autoptr(ElementSet) brought = set_subtract(ghosts, offer->lacking);
    supply->is_read = true;
    shape_cover(mapping_of(reading), reading->rank, brought, &supply->widest, &supply->read);
    g_autoptr(ElementSet) alone = supply->is_needed ? NULL : lacking_in_all(reading->offers, position, brought);
    supply->is_needed |= alone != NULL;
    if (reading->offers->len > 1)
        supply->twin = g_array_index(reading->offers, Offer, position == 0 ? 1 : 0).supply;
}

static void read_version(Version *version, const ElementSet *part, gpointer data)
{
    GhostReading *reading = data;
    g_autoptr(ElementSet) ghosts =
        set_subtract(part, block_of(reading->judgement->verifier, reading->array, reading->rank));
    if (ghosts == NULL)
        return;
    g_array_set_size(reading->offers, 0);
    for (guint i = 0; i < reading->history->supplies->len; i++) {
        Offer offer = {.supply = reading->history->supplies->pdata[i]};
        offer.lacking = version_lacking(version, ghosts, supply_holder(offer.supply, reading->rank));
        if (offer.lacking != ghosts && set_count(offer.lacking) < set_count(ghosts))
            g_array_append_val(reading->offers, offer);
        else
            offer_clear(&offer);
    }
    g_autoptr(ElementSet) lacking = lacking_in_all(reading->offers, G_MAXUINT, ghosts);
    set_grow(&reading->stale, lacking);
    for (guint i = 0; reading->is_program && i < reading->offers->len; i++)
        credit(reading, i, ghosts);
}

static void read_set(const ElementSet *set, G_GNUC_UNUSED const Expr *reference, gpointer data)
{
    GhostReading *reading = data;
    account_visit(reading->account, set, reading->rank, read_version, reading);
    g_autoptr(ElementSet) coming =
        ghosts_in_flight(reading->judgement->verifier, reading->account, reading->rank, set, &reading->flight);
    set_grow(&reading->in_flight, coming);
}

static bool was_written_since_exchange(const ShadowHistory *history, const ElementSet *set)
{
    return history->last_writer != NULL && hulls_may_meet(&history->written, &set->hull);
}

static bool lies_in_last_exchange(const GhostReading *reading, const ElementSet *set)
{
    const ShadowShape *exchanged = &reading->history->last_shape;
    ShadowShape needed = *exchanged;
    return shape_cover(mapping_of(reading), reading->rank, set, exchanged, &needed) &&
           memcmp(&needed, exchanged, sizeof needed) == 0;
}

static void note_last_exchange(Violation *violation, const GhostReading *reading, const Point *element)
{
    const Verifier *verifier = reading->judgement->verifier;
    const Supply *last = reading->history->last_exchange;
    if (reading->in_flight != NULL) {
        violation_note(violation, "the exchange at line %d has started, and has not been waited for",
                       verifier_line(verifier, reading->flight->stmt->span));
        return;
    }
    if (last == NULL) {
        violation_note(violation, "no exchange has refreshed this shadow of %s", reading->array->name);
        return;
    }
    Box box = {.dims = reading->array->dims};
    for (int d = 0; d < box.dims; d++)
        box.range[d] = (Range){element->at[d], element->at[d], 1};
    g_autoptr(ElementSet) set = set_of_boxes(reading->stale->space, &box, 1);
    g_autofree char *alias =
        last->array != reading->array ? g_strdup_printf(" (as %s, before a swap)", last->array->name) : g_strdup("");
    violation_note(violation, "%s was last exchanged at line %d%s, %s", reading->array->name,
                   verifier_line(verifier, last->phase->stmt->span), alias,
                   lies_in_last_exchange(reading, set) ? "before that write" : "which leaves this cell out");
}

static void draw(Violation *violation, const GhostReading *reading, const ElementSet *read, const ElementSet *bad)
{
    g_autoptr(ElementSet) window = picture_window_set(violation, bad->space);
    GhostReading looking = *reading;
    looking.is_program = false;
    looking.stale = account_lacking(reading->account, window, reading->rank);
    looking.in_flight = NULL;
    read_set(window, NULL, &looking);
    g_autoptr(ElementSet) stale = looking.stale;
    g_autoptr(ElementSet) in_flight = looking.in_flight;
    g_autoptr(ElementSet) lacking = set_union(stale, in_flight);
    g_autoptr(ElementSet) current = set_subtract(window, lacking);
    draw_violation(violation, bad->space, current, read, bad);
}

/* NULL if it repeats an earlier one. */
static Violation *report(const GhostReading *reading)
{
    const Judgement *judgement = reading->judgement;
    const Variable *array = reading->array;
    const int rank = reading->rank;
    Violation *violation =
        judgement_violation(judgement, VIOLATION_STALE_READ, listed(judgement->verifier, array), rank);
    if (violation == NULL)
        return NULL;
    const Point element = set_first(reading->in_flight != NULL ? reading->in_flight : reading->stale);
    const Witness witness = witness_of_element(judgement, array, NULL, rank, &element, false);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, witness_span(judgement, &witness), "rank %d reads %s, which is %s", rank, name,
                  reading->in_flight != NULL ? "still on its way there" : "out of date there");
    g_autofree char *last_write = describe_last_write(judgement->verifier, array->id, &element);
    note_witness(judgement, violation, &witness, last_write);
    note_last_exchange(violation, reading, &element);
    g_autofree char *misalignment = reading->in_flight == NULL ? describe_misalignment(judgement, array) : NULL;
    if (misalignment != NULL)
        violation_note(violation, "%s", misalignment);

    g_autoptr(ElementSet) read = all_touched(judgement, array, rank, false);
    g_autoptr(ElementSet) bad = set_union(reading->stale, reading->in_flight);
    note_lacking(violation, read, bad);
    draw(violation, reading, read, bad);
    return violation;
}

/* Whether it only adds and subtracts indices and parameters. */
static bool is_plain_offset(const Expr *expr)
{
    if (expr->kind == EXPR_REFERENCE)
        return expr->variable->role == ROLE_PARAMETER || expr->variable->role == ROLE_CONTROL;
    bool is_plain = expr->kind == EXPR_CONSTANT || expr->kind == EXPR_CONVERT ||
                    (expr->kind == EXPR_OPERATION && (expr->op == OP_ADD || expr->op == OP_SUB));
    for (int i = 0; is_plain && i < expr->count; i++)
        is_plain = is_plain_offset(expr->operand[i]);
    return is_plain;
}

static bool follows_an_index(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return reference->variable->role == ROLE_CONTROL;
}

typedef struct {
    const Variable *array;
    int d;
} Dimension;

static bool may_wrap(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const Dimension *dimension = data;
    if (reference->variable != dimension->array || reference->count <= dimension->d)
        return false;
    const Expr *subscript = reference->operand[dimension->d];
    return !is_plain_offset(subscript) || !expr_visit_references(subscript, follows_an_index, NULL);
}

/* In a small array a neighbour may lie nearer round the end, but a subscript such as i + 2 doesn't mean that way. */
static ShadowShape ways_to_reach(const GhostReading *reading)
{
    ShadowShape ways = reading->judgement->verifier->scenario->instance->shadow[reading->array->id];
    for (int d = 0; d < reading->array->dims; d++) {
        if (stmt_visit_references(reading->judgement->phase->stmt, may_wrap, &(Dimension){reading->array, d}))
            continue;
        ways.below[d] = ways.above[d] = range_count(&mapping_of(reading)->bounds.range[d]);
        ways.periodic[d] = false;
    }
    return ways;
}

static void add_shortfall(const GhostReading *reading, Shortfall *shortfall)
{
    g_autoptr(ElementSet) lacking = set_subtract(reading->stale, reading->in_flight);
    shortfall->is_in_flight |= reading->in_flight != NULL;
    if (lacking == NULL)
        return;
    const ShadowShape ways = ways_to_reach(reading);
    const bool is_in_reach = shape_cover(mapping_of(reading), reading->rank, lacking, &ways, &shortfall->needed);
    shortfall->is_lacking |= is_in_reach;
    shortfall->is_out_of_reach |= !is_in_reach;
    shortfall->is_outdated |= was_written_since_exchange(reading->history, lacking);
}

void check_ghost_reads(const Judgement *judgement, const Variable *array)
{
    const Verifier *verifier = judgement->verifier;
    /* Once iterations race on an array, there is no one latest value to lack. */
    if (array->shadow == NULL || phase_loop(judgement->phase) == NULL ||
        violations_include(verifier->violations, VIOLATION_RACE, listed(verifier, array)))
        return;
    Account *account = verifier_account(verifier, array->id);
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    g_array_set_clear_func(offers, offer_clear);
    Violation *violation = NULL;
    Shortfall shortfall = {0};
    for (int rank = 0; rank < judgement->ranks; rank++) {
        GhostReading reading = {.judgement = judgement,
                                .array = array,
                                .account = account,
                                .history = history_of(verifier, account),
                                .rank = rank,
                                .is_program = true,
                                .offers = offers};
        visit_touched(judgement, array, rank, false, read_set, &reading);
        g_autoptr(ElementSet) stale = reading.stale;
        g_autoptr(ElementSet) in_flight = reading.in_flight;
        if (stale == NULL && in_flight == NULL)
            continue;
        Violation *own = report(&reading);
        violation = violation != NULL ? violation : own;
        add_shortfall(&reading, &shortfall);
    }
    if (shortfall.is_lacking || shortfall.is_in_flight || shortfall.is_out_of_reach)
        suggest_mend(judgement, array, violation, &shortfall);
}
