/*
 * Follows an access back through the effects that may come before it. A demand is the elements that still lack what
 * the access needs of them, as a set for each variable, since a swap moves it from one to another. An effect takes out
 * what it surely supplies, and fails what it may spoil. A demand may grow too large, but never too small.
 *
 * A loop in which elements are only written is passed in one step: it supplies what some trip surely does. Through any
 * other loop, the demand at the head of one trip is that at the end of the trip before, and so on until nothing new
 * comes. What has survived two trips forgets which trip it is in, so that this comes to an end.
 */
#include "verify/proof/effects.h"

enum { EXACT_TRIPS = 2, MAX_TRIPS = 10 };

typedef enum {
    NEED_WRITTEN, /* something has written the element */
    NEED_CURRENT, /* the rank has the latest value of a ghost cell */
    NEED_QUIET    /* no exchange of a ghost cell is under way */
} Need;

/* A set for each variable id, or NULL. */
typedef GPtrArray Demand;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Demand, g_ptr_array_unref)

typedef struct {
    Prover *prover;
    Need need;
    isl_set *failures;
    Doubt doubt;
    const Demand *at_break; /* where the innermost loop ends; NULL if nothing is asked there */
} SourceWalk;

static void pass_children(SourceWalk *search, const Effect *parent, guint count, Demand *demand);

static void free_set(gpointer set)
{
    isl_set_free(set);
}

static Demand *demand_new(const SourceWalk *search)
{
    Demand *demand = g_ptr_array_new_with_free_func(free_set);
    g_ptr_array_set_size(demand, (int)search->prover->scenario->variables->len);
    return demand;
}

static void demand_set(Demand *demand, guint id, __isl_take isl_set *elements)
{
    isl_set_free(demand->pdata[id]);
    demand->pdata[id] = isl_set_is_empty(elements) == isl_bool_true ? isl_set_free(elements) : set_coalesced(elements);
}

static bool demand_is_met(const Demand *demand)
{
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL)
            return false;
    return true;
}

/* Adds the part of `more` where the condition holds, or all of it if that is NULL. */
static void demand_add(Demand *demand, const Demand *more, __isl_keep isl_set *condition)
{
    for (guint id = 0; more != NULL && id < demand->len; id++) {
        if (more->pdata[id] == NULL)
            continue;
        isl_set *added = isl_set_copy(more->pdata[id]);
        added = condition != NULL ? isl_set_intersect(added, isl_set_copy(condition)) : added;
        demand_set(demand, id,
                   demand->pdata[id] != NULL ? isl_set_union(isl_set_copy(demand->pdata[id]), added) : added);
    }
}

static Demand *demand_where(const SourceWalk *search, const Demand *demand, __isl_keep isl_set *condition)
{
    Demand *part = demand_new(search);
    demand_add(part, demand, condition);
    return part;
}

static void demand_replace(Demand *demand, const Demand *other)
{
    for (guint id = 0; id < demand->len; id++)
        demand->pdata[id] = isl_set_free(demand->pdata[id]);
    demand_add(demand, other, NULL);
}

/* Forgets the symbols made within the loop, but for the first `kept` of its indices. */
static void demand_forget(Demand *demand, const Effect *loop, int kept)
{
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL)
            demand->pdata[id] = forget_symbols_but(demand->pdata[id], loop->mark, loop->index, kept);
}

/* Puts `value` in the place of `symbol`, which it must not mention. */
static void demand_substitute(Demand *demand, __isl_keep isl_pw_aff *symbol, __isl_take isl_pw_aff *value)
{
    g_autoptr(isl_set) equal = isl_pw_aff_eq_set(isl_pw_aff_copy(symbol), value);
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL)
            demand->pdata[id] = forget_symbol(isl_set_intersect(demand->pdata[id], isl_set_copy(equal)), symbol);
}

/* Leaves what `known` doesn't hold already, variable by variable. */
static void demand_drop_known(Demand *demand, const Demand *known)
{
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL && known->pdata[id] != NULL &&
            isl_set_is_subset(demand->pdata[id], known->pdata[id]) == isl_bool_true)
            demand->pdata[id] = isl_set_free(demand->pdata[id]);
}

static void fail(SourceWalk *search, __isl_take isl_set *counterexamples, Doubt doubt)
{
    if (isl_set_is_empty(counterexamples) != isl_bool_true)
        search->doubt = either_doubt(search->doubt, doubt);
    search->failures = isl_set_union(search->failures, counterexamples);
}

static void fail_all(SourceWalk *search, const Demand *demand, Doubt doubt)
{
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL)
            fail(search, isl_set_copy(demand->pdata[id]), doubt);
}

typedef enum { BEARS_NOT, BEARS_BY_WRITES, BEARS_OTHERWISE } Bearing;

static Bearing bearing_of_children(const SourceWalk *search, const Effect *parent, const Demand *demand);

/* How it may change the demand: not at all, only by writes that supply elements, or in some other way. */
static Bearing bearing_of(const SourceWalk *search, const Effect *effect, const Demand *demand)
{
    const bool is_asked = effect->variable != NULL && demand->pdata[effect->variable->id] != NULL;
    switch (effect->kind) {
    case EFFECT_READ:
        return BEARS_NOT;
    case EFFECT_WRITE:
        return is_asked && search->need != NEED_QUIET ? BEARS_BY_WRITES : BEARS_NOT;
    case EFFECT_DECLARE:
        return is_asked ? BEARS_BY_WRITES : BEARS_NOT;
    case EFFECT_EXCHANGE:
    case EFFECT_WAIT:
        return is_asked && search->need != NEED_WRITTEN ? BEARS_OTHERWISE : BEARS_NOT;
    case EFFECT_SWAP:
        return is_asked || demand->pdata[effect->stmt->value->variable->id] != NULL ? BEARS_OTHERWISE : BEARS_NOT;
    case EFFECT_BREAK:
        return BEARS_BY_WRITES;
    case EFFECT_CHOICE:
    case EFFECT_BRANCH:
    case EFFECT_MASTER:
    case EFFECT_LOOP:
        break;
    }
    const Bearing bearing = bearing_of_children(search, effect, demand);
    const bool may_spoil =
        search->need == NEED_CURRENT && (effect->kind == EFFECT_MASTER || effect->construct == effect);
    return may_spoil && bearing != BEARS_NOT ? BEARS_OTHERWISE : bearing;
}

static Bearing bearing_of_children(const SourceWalk *search, const Effect *parent, const Demand *demand)
{
    Bearing all = BEARS_NOT;
    for (guint i = 0; i < parent->children->len && all != BEARS_OTHERWISE; i++) {
        const Bearing bearing = bearing_of(search, parent->children->pdata[i], demand);
        all = bearing != BEARS_NOT ? bearing : all;
    }
    return all;
}

/* Takes out what one of those trips surely writes: what survives it for no choice of its unknowns. */
static void supply_by_trips(SourceWalk *search, const Effect *loop, __isl_take isl_set *taken, Demand *demand)
{
    g_autoptr(isl_set) trips = taken;
    g_autoptr(isl_set) possible = forget_symbols_but(isl_set_copy(trips), loop->mark, loop->index, loop->dims);
    if (!loop->skips_none || isl_set_is_subset(possible, trips) != isl_bool_true)
        return;
    g_autoptr(Demand) supplied = demand_where(search, demand, possible);
    g_autoptr(Demand) survivors = demand_where(search, supplied, NULL);
    pass_children(search, loop, loop->children->len, survivors);
    demand_forget(survivors, loop, loop->dims);
    for (guint id = 0; id < demand->len; id++) {
        if (supplied->pdata[id] == NULL)
            continue;
        isl_set *written = isl_set_copy(supplied->pdata[id]);
        if (survivors->pdata[id] != NULL)
            written = isl_set_subtract(written, isl_set_copy(survivors->pdata[id]));
        demand_set(demand, id,
                   isl_set_subtract(isl_set_copy(demand->pdata[id]), forget_symbols_after(written, loop->mark)));
    }
}

/* Fails what it writes where `excused` doesn't hold, since then another rank may have the value. */
static void spoil(SourceWalk *search, const Effect *effect, __isl_keep isl_set *excused, const Demand *demand)
{
    for (guint i = 0; i < effect->children->len; i++)
        spoil(search, effect->children->pdata[i], excused, demand);
    if (effect->kind != EFFECT_WRITE || demand->pdata[effect->variable->id] == NULL)
        return;
    isl_set *asked = isl_set_copy(demand->pdata[effect->variable->id]);
    /* The runtime may take in more than a reduction updates, and its owners alone have the result. */
    if (effect->construct != NULL &&
        parallel_find_reduction(effect->construct->stmt->parallel, effect->variable) != NULL) {
        fail(search, asked, (Doubt){0});
        return;
    }
    isl_set *written = isl_set_intersect(asked, isl_set_copy(effect->reached));
    fail(search, excused != NULL ? isl_set_subtract(written, isl_set_copy(excused)) : written, effect->doubt);
}

/* Where going on from `index` by the loop's step doesn't stay within its last bound. */
static __isl_give isl_set *is_past_end(const Effect *loop, __isl_take isl_pw_aff *index)
{
    isl_set *up = isl_set_intersect(isl_pw_aff_pos_set(isl_pw_aff_copy(loop->step)),
                                    isl_pw_aff_gt_set(isl_pw_aff_copy(index), isl_pw_aff_copy(loop->last)));
    isl_set *down = isl_set_intersect(isl_pw_aff_pos_set(isl_pw_aff_neg(isl_pw_aff_copy(loop->step))),
                                      isl_pw_aff_lt_set(index, isl_pw_aff_copy(loop->last)));
    return isl_set_union(up, down);
}

static __isl_give isl_pw_aff *next_index(const Effect *loop)
{
    return isl_pw_aff_add(isl_pw_aff_copy(loop->index[0]), isl_pw_aff_copy(loop->step));
}

/* From the head of a trip to that of the one before. */
static void pass_earlier_trip(SourceWalk *search, const Effect *loop, Demand *demand)
{
    if (loop->dims > 0) {
        g_autoptr(isl_pw_aff) later = prover_new_lasting_symbol(search->prover);
        demand_substitute(demand, loop->index[0], isl_pw_aff_copy(later));
        demand_substitute(demand, later, next_index(loop));
    }
    g_autoptr(Demand) at_end = demand_where(search, demand, loop->set);
    demand_replace(demand, at_end);
    pass_children(search, loop, loop->children->len, demand);
    demand_forget(demand, loop, loop->dims);
}

/* From the head of any trip of a sequential loop to its entry. */
static void pass_earlier_trips(SourceWalk *search, const Effect *loop, Demand *demand)
{
    demand_forget(demand, loop, loop->dims);
    g_autoptr(Demand) all = demand_where(search, demand, NULL);
    for (int trip = 1; trip <= MAX_TRIPS && !demand_is_met(demand); trip++) {
        pass_earlier_trip(search, loop, demand);
        if (trip >= EXACT_TRIPS)
            demand_forget(demand, loop, 0);
        demand_drop_known(demand, all);
        demand_add(all, demand, NULL);
    }
    fail_all(search, demand, (Doubt){.span = loop->stmt->span, .why = "hands on other elements in each trip"});
    g_autoptr(isl_set) is_first =
        loop->dims > 0 ? isl_pw_aff_eq_set(isl_pw_aff_copy(loop->index[0]), isl_pw_aff_copy(loop->first)) : NULL;
    g_autoptr(Demand) at_entry = demand_where(search, all, is_first);
    demand_replace(demand, at_entry);
    demand_forget(demand, loop, 0);
}

static void pass_all_trips(SourceWalk *search, const Effect *loop, Demand *demand)
{
    g_autoptr(isl_set) has_no_trip = loop->dims > 0 ? is_past_end(loop, isl_pw_aff_copy(loop->first)) : NULL;
    g_autoptr(isl_set) is_last =
        loop->dims > 0 ? isl_set_intersect(is_past_end(loop, next_index(loop)), isl_set_copy(loop->set)) : NULL;
    g_autoptr(Demand) skipping = demand_where(search, demand, has_no_trip);
    g_autoptr(Demand) at_break = demand_where(search, demand, loop->set);
    g_autoptr(Demand) at_end = demand_where(search, demand, is_last);
    search->at_break = at_break;
    pass_children(search, loop, loop->children->len, at_end);
    search->at_break = NULL;
    pass_earlier_trips(search, loop, at_end);
    demand_replace(demand, at_end);
    demand_add(demand, skipping, NULL);
}

static void pass_loop(SourceWalk *search, const Effect *loop, Demand *demand)
{
    const Demand *outer = search->at_break;
    search->at_break = NULL;
    demand_forget(demand, loop, 0);
    if (search->need == NEED_CURRENT && loop->construct == loop) {
        spoil(search, loop, loop->must_run, demand);
        supply_by_trips(search, loop, isl_set_intersect(isl_set_copy(loop->set), isl_set_copy(loop->must_run)), demand);
    } else if (bearing_of_children(search, loop, demand) == BEARS_OTHERWISE) {
        pass_all_trips(search, loop, demand);
    } else {
        supply_by_trips(search, loop, isl_set_copy(loop->set), demand);
    }
    search->at_break = outer;
}

static void pass_choice(SourceWalk *search, const Effect *choice, Demand *demand)
{
    g_autoptr(Demand) all = demand_new(search);
    for (guint i = 0; i < choice->children->len; i++) {
        const Effect *branch = choice->children->pdata[i];
        g_autoptr(Demand) taken = demand_where(search, demand, NULL);
        pass_children(search, branch, branch->children->len, taken);
        demand_add(all, taken, branch->set);
    }
    demand_replace(demand, all);
}

static void pass_leaf(SourceWalk *search, const Effect *effect, Demand *demand)
{
    const guint id = effect->variable->id;
    isl_set *asked = demand->pdata[id];
    const bool supplies =
        effect->kind == EFFECT_WRITE || (effect->kind == EFFECT_EXCHANGE && search->need == NEED_CURRENT);
    if (supplies)
        demand_set(demand, id, isl_set_subtract(isl_set_copy(asked), isl_set_copy(effect->set)));
    else if (effect->kind == EFFECT_EXCHANGE && effect->stmt->is_async)
        fail(search, isl_set_intersect(isl_set_copy(asked), isl_set_copy(effect->set)), (Doubt){0});
    else if (effect->kind == EFFECT_DECLARE && effect->variable->starts_unset)
        fail(search, g_steal_pointer(&demand->pdata[id]), (Doubt){0});
    else if (effect->kind == EFFECT_DECLARE || (effect->kind == EFFECT_WAIT && search->need == NEED_QUIET))
        demand->pdata[id] = isl_set_free(asked);
}

/* From just after the effect to just before it. */
static void pass(SourceWalk *search, const Effect *effect, Demand *demand)
{
    switch (effect->kind) {
    case EFFECT_WRITE:
    case EFFECT_DECLARE:
    case EFFECT_EXCHANGE:
    case EFFECT_WAIT:
        pass_leaf(search, effect, demand);
        break;
    case EFFECT_SWAP: {
        gpointer *other = &demand->pdata[effect->stmt->value->variable->id];
        gpointer own = demand->pdata[effect->variable->id];
        demand->pdata[effect->variable->id] = *other;
        *other = own;
        break;
    }
    case EFFECT_BREAK:
        demand_replace(demand, search->at_break);
        break;
    case EFFECT_CHOICE:
        pass_choice(search, effect, demand);
        break;
    case EFFECT_MASTER:
        if (search->need == NEED_CURRENT)
            spoil(search, effect, NULL, demand);
        else
            pass_children(search, effect, effect->children->len, demand);
        break;
    case EFFECT_LOOP:
        pass_loop(search, effect, demand);
        break;
    case EFFECT_READ:
    case EFFECT_BRANCH:
        break;
    }
}

static void pass_children(SourceWalk *search, const Effect *parent, guint count, Demand *demand)
{
    while (count-- > 0)
        if (bearing_of(search, parent->children->pdata[count], demand) != BEARS_NOT)
            pass(search, parent->children->pdata[count], demand);
}

/* The trip that asks goes under another name, so that the loop's index can stand for the ones before it. */
static void supply_by_earlier_trips(SourceWalk *search, const Effect *loop, Demand *demand)
{
    g_autoptr(isl_pw_aff) later = prover_new_lasting_symbol(search->prover);
    demand_substitute(demand, loop->index[0], isl_pw_aff_copy(later));
    demand_forget(demand, loop, 0);
    isl_pw_aff *ahead = isl_pw_aff_sub(isl_pw_aff_copy(later), isl_pw_aff_copy(loop->index[0]));
    isl_set *earlier = isl_pw_aff_pos_set(isl_pw_aff_mul(ahead, isl_pw_aff_copy(loop->step)));
    supply_by_trips(search, loop, isl_set_intersect(earlier, isl_set_copy(loop->set)), demand);
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL)
            demand->pdata[id] = forget_symbol(demand->pdata[id], later);
}

/* From the head of a trip. The iterations of a parallel loop hand one another nothing. */
static void leave_loop(SourceWalk *search, const Effect *loop, Demand *demand)
{
    const Bearing bearing = loop->stmt->parallel != NULL ? BEARS_NOT : bearing_of_children(search, loop, demand);
    if (bearing == BEARS_OTHERWISE)
        pass_earlier_trips(search, loop, demand);
    else if (bearing == BEARS_BY_WRITES && loop->skips_none)
        supply_by_earlier_trips(search, loop, demand);
    demand_forget(demand, loop, 0);
}

static void claim_need(Prover *prover, const Effect *access, Need need, __isl_take isl_set *elements)
{
    SourceWalk search = {.prover = prover,
                         .need = need,
                         .failures = isl_set_complement(prover_universe(prover)),
                         .doubt = access->doubt};
    g_autoptr(Demand) demand = demand_new(&search);
    demand_set(demand, access->variable->id, elements);
    for (const Effect *effect = access; effect->parent != NULL && !demand_is_met(demand); effect = effect->parent) {
        guint position = 0;
        g_ptr_array_find(effect->parent->children, effect, &position);
        pass_children(&search, effect->parent, effect->parent->kind == EFFECT_CHOICE ? 0 : position, demand);
        if (effect->parent->kind == EFFECT_LOOP)
            leave_loop(&search, effect->parent, demand);
    }
    for (guint id = 0; id < demand->len; id++)
        if (demand->pdata[id] != NULL &&
            (need == NEED_CURRENT || (need == NEED_WRITTEN && scenario_variable(prover->scenario, id)->starts_unset)))
            fail(&search, isl_set_copy(demand->pdata[id]), (Doubt){0});
    const ClaimKind kind = need == NEED_WRITTEN           ? CLAIM_WRITTEN
                           : access->kind == EFFECT_WRITE ? CLAIM_NO_RACE
                                                          : CLAIM_SHADOW;
    claim_none(prover, kind, access->reference, search.doubt, search.failures);
}

static __isl_give isl_set *ghosts_among(Prover *prover, const Effect *access, __isl_keep isl_set *elements)
{
    return isl_set_intersect(isl_set_copy(elements), element_is_ghost(prover, access->variable));
}

static void claim_for(Prover *prover, const Effect *effect)
{
    const Effects *effects = prover->effects;
    for (guint i = 0; i < effect->children->len && prover->proof->gave_up == NULL; i++)
        claim_for(prover, effect->children->pdata[i]);
    if (effect->kind != EFFECT_READ && effect->kind != EFFECT_WRITE)
        return;
    const Variable *variable = effect->variable;
    const Stmt *place = effect->construct != NULL ? effect->construct->stmt : effect->parent->stmt;
    if (prover->settings.watch != NULL)
        prover->settings.watch(prover->proof, place, prover->settings.data);
    isl_ctx_reset_operations(prover->proof->isl);
    const bool reads_ghosts = effect->kind == EFFECT_READ && variable->shadow != NULL && effect->construct != NULL &&
                              parallel_find_reduction(place->parallel, variable) == NULL;
    if (effect->kind == EFFECT_READ && effects->may_be_unset[variable->id])
        claim_need(prover, effect, NEED_WRITTEN, isl_set_copy(effect->reached));
    if (reads_ghosts)
        claim_need(prover, effect, NEED_CURRENT, ghosts_among(prover, effect, effect->on_rank));
    if (effects->has_async && (reads_ghosts || (effect->kind == EFFECT_WRITE && variable->shadow != NULL)))
        claim_need(prover, effect, NEED_QUIET,
                   ghosts_among(prover, effect, reads_ghosts ? effect->on_rank : effect->reached));
    if (isl_ctx_last_error(prover->proof->isl) != isl_error_none)
        prover->proof->gave_up = place;
}

void claim_sources(Prover *prover)
{
    claim_for(prover, prover->effects->root);
}
