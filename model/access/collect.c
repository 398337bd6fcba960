/*
 * Walks a phase's statements in order, following the integer scalars that they assign, and records each access. The
 * walk carries the set of instances that may reach the statement: a loop adds a counter to it, and a branch intersects
 * it with where its condition may hold. An access is its subscripts, as functions of the counters, on that set. A
 * scalar that a loop assigns is forgotten as the loop is entered, so one pass needs no fixed point.
 */
#include "model/access/walker.h"
#include "model/scenario/steering.h"

#include <isl/space.h>

static void value_free(gpointer value)
{
    value_clear(value);
    g_free(value);
}

GHashTable *assigned_values_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, value_free);
}

static void assign(GHashTable *assigned, gconstpointer variable, Value value)
{
    g_hash_table_insert(assigned, (gpointer)variable, g_memdup2(&value, sizeof value));
}

/* Returns the reach to go back to. */
static Reachability narrow(Walker *walker, __isl_keep isl_set *instances, bool exact)
{
    const Reachability outer = walker->reach;
    walker->reach.instances = isl_set_intersect(isl_set_copy(outer.instances), isl_set_copy(instances));
    walker->reach.exact &= exact;
    return outer;
}

static void widen(Walker *walker, Reachability outer)
{
    isl_set_free(walker->reach.instances);
    walker->reach = outer;
}

/* A forall's bound is read by every rank that comes to its range, whichever part of that it has. */
static __isl_give isl_set *reached_instances(const Walker *walker)
{
    isl_set *instances = isl_set_copy(walker->reach.instances);
    for (int d = level_depth(walker->reach.level); d < isl_set_dim(walker->universe, isl_dim_set); d++) {
        const int64_t widest = d < walker->relations->iteration_dims ? BOX_MAX_COORDINATE : 0;
        isl_ctx *isl = isl_set_get_ctx(walker->universe);
        instances = isl_set_lower_bound_val(instances, isl_dim_set, (unsigned)d, isl_val_int_from_si(isl, -widest));
        instances = isl_set_upper_bound_val(instances, isl_dim_set, (unsigned)d, isl_val_int_from_si(isl, widest));
    }
    return instances;
}

static __isl_give isl_map *any_between(const Walker *walker, int64_t lo, int64_t hi)
{
    const Share interval = {1, {{lo, hi, 1, 1}}};
    return isl_map_from_domain_and_range(isl_set_copy(walker->universe),
                                         set_from_share(isl_set_get_ctx(walker->universe), &interval));
}

/* Whether an access at that level could be stale, or race. */
static bool can_go_wrong_between_iterations(const Variable *variable, const LoopLevel *level)
{
    for (; variable->role == ROLE_PRIVATE && level != NULL; level = level->outer)
        if (level->loop->kind == STMT_PARALLEL && parallel_shares(level->loop, variable))
            return true;
    return variable->is_tracked;
}

static bool is_worth_recording(const Walker *walker, const Variable *variable, bool is_write)
{
    const ParallelLoop *loop = phase_loop(walker->relations->phase);
    if (!is_write && loop != NULL && parallel_find_reduction(loop, variable) != NULL)
        return false;
    return variable->dims > 0 || variable->starts_unset ||
           can_go_wrong_between_iterations(variable, walker->reach.level);
}

static void record(Walker *walker, const Expr *reference, bool is_write)
{
    const Variable *variable = reference->variable;
    if (!is_worth_recording(walker, variable, is_write) || isl_set_is_empty(walker->reach.instances) == isl_bool_true)
        return;
    const Box *bounds = &walker->instance->layout[variable->id].bounds;
    isl_set *instances = reached_instances(walker);
    Access *access = g_new0(Access, 1);
    *access = (Access){.reference = reference,
                       .is_write = is_write,
                       .exact = walker->reach.exact,
                       .level = walker->reach.level,
                       .order = walker->order++,
                       .enumeration = walker->context == NULL && walker->symbols == NULL
                                          ? enumeration_new(isl_set_copy(instances))
                                          : NULL};
    access->touched = isl_map_from_domain(instances);
    for (int d = 0; d < variable->dims; d++) {
        const Range *extent = &bounds->range[d];
        Value subscript = reference->count > 0 ? affine_value(walker, reference->operand[d])
                                               : (Value){NULL, extent->lo, extent->hi, false};
        access->exact &= subscript.exact != NULL || reference->count == 0;
        const int64_t lo = (int64_t)CLAMP(subscript.lo, extent->lo, BOX_MAX_COORDINATE);
        const int64_t hi = (int64_t)CLAMP(subscript.hi, -BOX_MAX_COORDINATE, extent->hi);
        if (access->enumeration != NULL)
            enumeration_add_subscript(access->enumeration, isl_pw_aff_copy(subscript.exact), lo, hi);
        access->touched =
            isl_map_flat_range_product(access->touched, subscript.exact != NULL ? isl_map_from_pw_aff(subscript.exact)
                                                                                : any_between(walker, lo, hi));
    }
    g_ptr_array_add(walker->relations->accesses, access);
}

static void collect_reads(Walker *walker, const Expr *expr);

static bool any_reference(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer walker)
{
    return is_worth_recording(walker, reference->variable, false);
}

/* An idle choice reads again only what its condition did. But a forall's references may each have their own buffer. */
static void collect_choice_reads(Walker *walker, const Expr *choice)
{
    collect_reads(walker, choice->operand[0]);
    if ((walker->relations->phase->kind != PHASE_FORALL && choice_is_idle(choice)) ||
        (!expr_visit_references(choice->operand[1], any_reference, walker) &&
         !expr_visit_references(choice->operand[2], any_reference, walker)))
        return;
    g_auto(Condition) condition = affine_condition(walker, choice->operand[0]);
    for (int branch = 1; branch <= 2; branch++) {
        const Reachability outer = narrow(walker, branch == 1 ? condition.holds : condition.fails, condition.exact);
        collect_reads(walker, choice->operand[branch]);
        widen(walker, outer);
    }
}

static void collect_reads(Walker *walker, const Expr *expr)
{
    if (expr->kind == EXPR_CHOICE) {
        collect_choice_reads(walker, expr);
        return;
    }
    for (int i = 0; i < expr->count; i++)
        collect_reads(walker, expr->operand[i]);
    if (expr->kind == EXPR_REFERENCE)
        record(walker, expr, false);
}

static void follow_assignment(const Walker *walker, const Stmt *stmt)
{
    const Variable *variable = stmt->target->variable;
    if (variable->dims > 0 || !element_is_integer(variable->type))
        return;
    if (!element_is_integer(stmt->value->type)) {
        g_hash_table_remove(walker->assigned, variable);
        return;
    }
    Value value = affine_value(walker, stmt->value);
    if (stmt->op != OP_NONE) {
        const Value old = value_wrap(walker, affine_value(walker, stmt->target), stmt->value->type);
        value = value_operate(walker, stmt->op, stmt->value->type, old, value);
    }
    assign(walker->assigned, variable, value_wrap(walker, value, variable->type));
}

static void collect_assignment(Walker *walker, const Stmt *stmt)
{
    collect_reads(walker, stmt->value);
    for (int d = 0; d < stmt->target->count; d++)
        collect_reads(walker, stmt->target->operand[d]);
    if (stmt->op != OP_NONE)
        record(walker, stmt->target, false);
    record(walker, stmt->target, true);
    follow_assignment(walker, stmt);
}

static void copy_assigned(gpointer variable, gpointer value, gpointer copy)
{
    assign(copy, variable, value_copy(value));
}

/* Returns what is known after the branch. */
static GHashTable *collect_branch(Walker *walker, const Stmt *branch, __isl_keep isl_set *taken, bool exact)
{
    GHashTable *before = walker->assigned;
    GHashTable *after = assigned_values_new();
    g_hash_table_foreach(before, copy_assigned, after);
    walker->assigned = after;
    const Reachability outer = narrow(walker, taken, exact);
    if (branch != NULL)
        collect_accesses(walker, branch);
    widen(walker, outer);
    walker->assigned = before;
    return after;
}

static void collect_if(Walker *walker, const Stmt *stmt)
{
    collect_reads(walker, stmt->value);
    g_auto(Condition) condition = affine_condition(walker, stmt->value);
    g_autoptr(GHashTable) then = collect_branch(walker, stmt->body, condition.holds, condition.exact);
    g_autoptr(GHashTable) otherwise = collect_branch(walker, stmt->otherwise, condition.fails, condition.exact);

    const GPtrArray *variables = walker->instance->scenario->variables;
    for (guint id = 0; id < variables->len; id++) {
        const Value *a = g_hash_table_lookup(then, variables->pdata[id]);
        const Value *b = g_hash_table_lookup(otherwise, variables->pdata[id]);
        if (a == NULL || b == NULL)
            g_hash_table_remove(walker->assigned, variables->pdata[id]);
        else if (stmt_writes(stmt, variables->pdata[id]))
            assign(walker->assigned, variables->pdata[id], value_choose(&condition, value_copy(a), value_copy(b)));
    }
}

static gboolean is_written_by(gpointer variable, G_GNUC_UNUSED gpointer value, gpointer loop)
{
    return stmt_writes(loop, variable);
}

static void forget_assigned_in(const Walker *walker, const Stmt *loop)
{
    g_hash_table_foreach_remove(walker->assigned, is_written_by, (gpointer)loop);
}

static void enter_ranges(Walker *walker, const Stmt *stmt)
{
    const int dims = stmt_range_count(stmt);
    for (int d = 0; d < dims; d++) {
        const LoopRange *range = stmt->parallel != NULL ? &stmt->parallel->range[d] : &stmt->range;
        collect_reads(walker, range->first);
        collect_reads(walker, range->last);
        collect_reads(walker, range->step);
        assign(walker->assigned, range->index, enter_range(walker, stmt, range));
    }
}

void collect_ranges(Walker *walker, const Stmt *loop)
{
    const Reachability outer = narrow(walker, walker->universe, true);
    enter_ranges(walker, loop);
    widen(walker, outer);
}

static void note_iterations(const Walker *walker, const ParallelLoop *loop)
{
    Relations *relations = walker->relations;
    relations->iterations = walker->reach.exact ? reached_instances(walker) : NULL;
    for (int d = 0; loop->home != NULL && d < loop->home->count; d++)
        if (loop->home->variable->distribution->format[d] != FORMAT_WHOLE)
            relations->home[d] = affine_value(walker, loop->home->operand[d]).exact;
}

static void collect_forall_body(Walker *walker, const Stmt *stmt)
{
    if (stmt->value == NULL) {
        walker->reach.exact &= stmt->mask_from == NULL;
        collect_accesses(walker, stmt->body);
        return;
    }
    collect_reads(walker, stmt->value);
    g_auto(Condition) mask = affine_condition(walker, stmt->value);
    g_hash_table_unref(collect_branch(walker, stmt->body, mask.holds, mask.exact));
}

static void collect_loop(Walker *walker, const Stmt *stmt)
{
    const Reachability outer = narrow(walker, walker->universe, stmt->kind != STMT_WHILE);
    enter_ranges(walker, stmt);
    walker->reach.loop = stmt;
    forget_assigned_in(walker, stmt);
    if (stmt->parallel != NULL && stmt == walker->relations->phase->stmt)
        note_iterations(walker, stmt->parallel);
    if (stmt->kind == STMT_WHILE)
        collect_reads(walker, stmt->value);
    if (stmt->kind == STMT_FORALL)
        collect_forall_body(walker, stmt);
    else
        collect_accesses(walker, stmt->body);
    forget_assigned_in(walker, stmt);
    widen(walker, outer);
}

static void collect_break(Walker *walker)
{
    Break leaving = {walker->reach, walker->order++};
    leaving.reach.instances = reached_instances(walker);
    g_array_append_val(walker->breaks, leaving);
}

static void collect_items(Walker *walker, const Stmt *stmt)
{
    for (guint i = 0; i < stmt->items->len; i++) {
        if (stmt->kind == STMT_BLOCK)
            collect_accesses(walker, stmt->items->pdata[i]);
        else
            collect_reads(walker, stmt->items->pdata[i]);
    }
    if (stmt->kind == STMT_FILL)
        record(walker, stmt->target, true);
}

void collect_accesses(Walker *walker, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_BLOCK:
    case STMT_FILL:
    case STMT_PRINT:
        collect_items(walker, stmt);
        break;
    case STMT_ASSIGN:
        collect_assignment(walker, stmt);
        break;
    case STMT_IF:
        collect_if(walker, stmt);
        break;
    case STMT_BREAK:
        collect_break(walker);
        break;
    case STMT_WORK:
        collect_reads(walker, stmt->value);
        break;
    case STMT_MASTER:
        collect_accesses(walker, stmt->body);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_PARALLEL:
    case STMT_FORALL:
        collect_loop(walker, stmt);
        break;
    case STMT_LOAD:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break; /* these are never part of a phase that is evaluated */
    }
}

static void settle_inexact(const Walker *walker, Access *access)
{
    Relations *relations = walker->relations;
    relations->exact = false;
    const Variable *variable = access->reference->variable;
    isl_set *inside = set_from_box(isl_set_get_ctx(walker->universe), &walker->instance->layout[variable->id].bounds);
    access->touched = isl_map_intersect_range(access->touched, inside);
    if (!can_go_wrong_between_iterations(variable, access->level))
        return;
    if (relations->traced == NULL)
        relations->traced = g_new0(bool, walker->instance->scenario->variables->len);
    relations->traced[variable->id] = true;
}

/* The order of a pipeline's accesses is a question for isl or for a trace, and isl would take minutes over this one. */
static void give_up_on_tangle(const Phase *phase, Access *access)
{
    if (!access->exact || !phase_carries(phase, access->reference->variable) || !map_tangles_in_pairs(access->touched))
        return;
    const unsigned subscripts = (unsigned)isl_map_dim(access->touched, isl_dim_out);
    access->touched =
        isl_map_remove_divs(isl_map_drop_constraints_involving_dims(access->touched, isl_dim_out, 0, subscripts));
    access->exact = false;
    g_clear_pointer(&access->enumeration, enumeration_free);
}

void settle_inexact_accesses(const Walker *walker)
{
    for (guint i = 0; i < walker->relations->accesses->len; i++) {
        Access *access = walker->relations->accesses->pdata[i];
        give_up_on_tangle(walker->relations->phase, access);
        if (!access->exact)
            settle_inexact(walker, access);
    }
}
