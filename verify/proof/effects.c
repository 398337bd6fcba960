#include "verify/proof/effects.h"

static void effect_free(gpointer data)
{
    Effect *effect = data;
    g_ptr_array_unref(effect->children);
    isl_set *const sets[] = {effect->set, effect->reached, effect->on_rank, effect->may_run, effect->must_run};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        isl_set_free(sets[i]);
    for (int d = 0; d < effect->dims; d++)
        isl_pw_aff_free(effect->index[d]);
    isl_pw_aff_free(effect->first);
    isl_pw_aff_free(effect->last);
    isl_pw_aff_free(effect->step);
    g_free(effect);
}

static void stretch_free(gpointer stretch)
{
    isl_pw_aff_free(((BlockStretch *)stretch)->first);
    isl_pw_aff_free(((BlockStretch *)stretch)->last);
    g_free(stretch);
}

static Effect *effect_new(EffectKind kind, const Stmt *stmt, Effect *parent)
{
    Effect *effect = g_new(Effect, 1);
    *effect = (Effect){.kind = kind,
                       .stmt = stmt,
                       .parent = parent,
                       .children = g_ptr_array_new_with_free_func(effect_free),
                       .construct = parent != NULL ? parent->construct : NULL};
    if (parent != NULL)
        g_ptr_array_add(parent->children, effect);
    return effect;
}

/* A swap may hand an unset array's elements to any other that is swapped. */
static bool survey(const Stmt *stmt, gpointer data)
{
    Effects *effects = data;
    effects->has_async |= stmt->is_async;
    if (stmt->kind == STMT_SWAP &&
        (effects->may_be_unset[stmt->target->variable->id] != effects->may_be_unset[stmt->value->variable->id])) {
        effects->may_be_unset[stmt->target->variable->id] = effects->may_be_unset[stmt->value->variable->id] = true;
        return true;
    }
    return false;
}

Effects *effects_new(Prover *prover)
{
    const Scenario *scenario = prover->scenario;
    g_autofree bool *may_be_unset = g_new(bool, scenario->variables->len);
    bool is_wanted = false;
    for (guint id = 0; id < scenario->variables->len; id++) {
        may_be_unset[id] = scenario_variable(scenario, id)->starts_unset;
        is_wanted |= may_be_unset[id] || scenario_variable(scenario, id)->shadow != NULL;
    }
    if (!is_wanted)
        return NULL;
    Effects *effects = g_new(Effects, 1);
    *effects = (Effects){.root = effect_new(EFFECT_BRANCH, scenario->program, NULL),
                         .stretches = g_ptr_array_new_with_free_func(stretch_free),
                         .blocks = prover_universe(prover),
                         .may_be_unset = g_steal_pointer(&may_be_unset)};
    effects->open = effects->root;
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        effects->element[d] = prover_new_lasting_symbol(prover);
    while (stmt_visit(scenario->program, survey, effects)) {
    }
    return effects;
}

void effects_free(Effects *effects)
{
    effect_free(effects->root);
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        isl_pw_aff_free(effects->element[d]);
    g_ptr_array_unref(effects->stretches);
    isl_set_free(effects->blocks);
    g_free(effects->may_be_unset);
    g_free(effects);
}

static bool is_recording(const Prover *prover)
{
    return prover->effects != NULL && prover->silent == 0;
}

Effect *effects_open(Prover *prover, EffectKind kind, const Stmt *stmt, __isl_keep isl_set *condition)
{
    if (!is_recording(prover))
        return NULL;
    Effect *effect = prover->effects->open = effect_new(kind, stmt, prover->effects->open);
    effect->set = condition != NULL ? isl_set_copy(condition) : prover_universe(prover);
    effect->mark = prover->symbols;
    effect->skips_none = stmt->kind != STMT_WHILE && !loop_has_break(stmt);
    if (kind == EFFECT_LOOP && stmt->parallel != NULL && effect->construct == NULL)
        effect->construct = effect;
    return effect;
}

void effects_close(const Prover *prover)
{
    if (is_recording(prover))
        prover->effects->open = prover->effects->open->parent;
}

static void replace(isl_pw_aff **number, const SymbolicValue *value)
{
    isl_pw_aff_free(*number);
    *number = symbolic_number(value);
}

void effect_add_index(Effect *loop, __isl_keep isl_pw_aff *index, __isl_keep isl_set *range, const SymbolicValue *first,
                      const SymbolicValue *last, const SymbolicValue *step)
{
    loop->index[loop->dims++] = isl_pw_aff_copy(index);
    loop->set = set_coalesced(isl_set_intersect(loop->set, isl_set_copy(range)));
    loop->skips_none &= isl_pw_aff_is_cst(step->number) == isl_bool_true;
    replace(&loop->first, first);
    replace(&loop->last, last);
    replace(&loop->step, step);
}

void effects_place_loop(Prover *prover, Effect *loop)
{
    if (loop != NULL && loop->construct == loop)
        find_runners(prover, loop);
}

static Effect *add_leaf(const Prover *prover, EffectKind kind, const Stmt *stmt, const Variable *variable)
{
    Effect *effect = effect_new(kind, stmt, prover->effects->open);
    effect->variable = variable;
    return effect;
}

/* A contribution or a redundant copy needs a ghost cell to go to. */
static void claim_room(Prover *prover, const Effect *write)
{
    const ParallelLoop *loop = write->construct != NULL ? write->construct->stmt->parallel : NULL;
    if (write->variable->shadow == NULL || loop == NULL ||
        (loop->expand == NULL && parallel_find_reduction(loop, write->variable) == NULL))
        return;
    isl_set *room = element_in_shadow(prover, write->variable);
    isl_set *written = isl_set_intersect(isl_set_copy(write->on_rank), isl_set_copy(prover->effects->blocks));
    claim_none(prover, CLAIM_SHADOW, write->reference, write->doubt, isl_set_subtract(written, room));
}

void effects_note_access(Prover *prover, const Expr *reference, const SymbolicValue *subscripts, bool is_write,
                         __isl_keep isl_set *reached, Doubt doubt)
{
    const Variable *variable = reference->variable;
    if (!is_recording(prover) || (variable->shadow == NULL && !prover->effects->may_be_unset[variable->id]))
        return;
    if (reference->span.start == variable->span.start) {
        add_leaf(prover, EFFECT_DECLARE, NULL, variable);
        return;
    }
    Effect *access = add_leaf(prover, is_write ? EFFECT_WRITE : EFFECT_READ, NULL, variable);
    access->reference = reference;
    access->doubt = doubt;
    access->set = prover_universe(prover);
    for (int d = 0; d < variable->dims; d++)
        access->set = isl_set_intersect(access->set, isl_pw_aff_eq_set(isl_pw_aff_copy(prover->effects->element[d]),
                                                                       symbolic_number(&subscripts[d])));
    access->reached = set_coalesced(isl_set_intersect(isl_set_copy(reached), isl_set_copy(access->set)));
    access->on_rank = isl_set_copy(access->reached);
    /* A forall's ranges are read before it is placed, and by any rank. */
    if (access->construct != NULL && access->construct->may_run != NULL)
        access->on_rank = set_coalesced(isl_set_intersect(access->on_rank, isl_set_copy(access->construct->may_run)));
    if (is_write)
        claim_room(prover, access);
}

static void note_exchange(Prover *prover, const Stmt *exchange)
{
    for (guint i = 0; i < exchange->items->len; i++) {
        const Variable *array = stmt_listed_array(exchange, i);
        assume_widths_fit(prover, exchange->ghosts, exchange->items->pdata[i]);
        if (is_recording(prover))
            add_leaf(prover, EFFECT_EXCHANGE, exchange, array)->set =
                element_near_block(prover, array, exchange->ghosts);
    }
}

void effects_note_statement(Prover *prover, const Stmt *stmt)
{
    if (stmt->kind == STMT_EXCHANGE)
        note_exchange(prover, stmt);
    if (!is_recording(prover))
        return;
    for (guint i = 0; stmt->kind == STMT_WAIT && i < stmt->items->len; i++)
        add_leaf(prover, EFFECT_WAIT, stmt, stmt_listed_array(stmt, i));
    if (stmt->kind == STMT_FILL || stmt->kind == STMT_SWAP)
        add_leaf(prover, stmt->kind == STMT_FILL ? EFFECT_DECLARE : EFFECT_SWAP, stmt, stmt->target->variable);
    if (stmt->kind == STMT_BREAK)
        add_leaf(prover, EFFECT_BREAK, stmt, NULL);
}
