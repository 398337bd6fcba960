/* Walks a phase's statements in order, following the integer scalars that they assign, and records each access. */
#include "model/access/walker.h"

#include <isl/local_space.h>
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
static Reach narrow(Walker *walker, isl_set *instances, bool exact)
{
    const Reach outer = walker->reach;
    walker->reach.instances = isl_set_intersect(isl_set_copy(outer.instances), isl_set_copy(instances));
    walker->reach.exact &= exact;
    return outer;
}

static void widen(Walker *walker, Reach outer)
{
    isl_set_free(walker->reach.instances);
    walker->reach = outer;
}

static isl_set *reached_instances(const Walker *walker)
{
    isl_set *instances = isl_set_copy(walker->reach.instances);
    const int depth = walker->reach.level != NULL ? walker->reach.level->depth : 0;
    for (int d = depth; d < isl_set_dim(walker->universe, isl_dim_set); d++)
        instances = isl_set_fix_si(instances, isl_dim_set, (unsigned)d, 0);
    return instances;
}

static isl_map *any_between(const Walker *walker, __int128 lo, __int128 hi)
{
    const Share interval = {1, {{(int64_t)MIN(lo, BOX_MAX_COORDINATE), (int64_t)MAX(hi, -BOX_MAX_COORDINATE), 1, 1}}};
    return isl_map_from_domain_and_range(isl_set_copy(walker->universe),
                                         set_from_share(isl_set_get_ctx(walker->universe), &interval));
}

static bool is_worth_recording(const Walker *walker, const Variable *variable, bool is_write)
{
    const ParallelLoop *loop = phase_loop(walker->relations->phase);
    if (!is_write && loop != NULL && parallel_find_reduction(loop, variable) != NULL)
        return false;
    return variable->dims > 0 || can_go_wrong_between_iterations(variable, walker->reach.level);
}

static void record(Walker *walker, const Expr *reference, bool is_write)
{
    const Variable *variable = reference->variable;
    if (!is_worth_recording(walker, variable, is_write) || isl_set_is_empty(walker->reach.instances) == isl_bool_true)
        return;
    const Box *bounds = &walker->instance->layout[variable->id].bounds;
    Access *access = g_new0(Access, 1);
    *access = (Access){reference,           is_write,        walker->reach.exact,
                       walker->reach.level, walker->order++, .touched = isl_map_from_domain(reached_instances(walker))};
    for (int d = 0; d < variable->dims; d++) {
        const Range *extent = &bounds->range[d];
        Value subscript = reference->count > 0 ? affine_value(walker, reference->operand[d])
                                               : (Value){NULL, extent->lo, extent->hi, false};
        access->exact &= subscript.exact != NULL || reference->count == 0;
        access->touched = isl_map_flat_range_product(
            access->touched, subscript.exact != NULL
                                 ? isl_map_from_pw_aff(subscript.exact)
                                 : any_between(walker, MAX(subscript.lo, extent->lo), MIN(subscript.hi, extent->hi)));
    }
    g_ptr_array_add(walker->relations->accesses, access);
}

static void collect_reads(Walker *walker, const Expr *expr);

static bool any_reference(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer walker)
{
    return is_worth_recording(walker, reference->variable, false);
}

static void collect_choice_reads(Walker *walker, const Expr *choice)
{
    collect_reads(walker, choice->operand[0]);
    if (!expr_visit_references(choice->operand[1], any_reference, walker) &&
        !expr_visit_references(choice->operand[2], any_reference, walker))
        return;
    g_auto(Condition) condition = affine_condition(walker, choice->operand[0]);
    for (int branch = 1; branch <= 2; branch++) {
        const Reach outer = narrow(walker, branch == 1 ? condition.holds : condition.fails, condition.exact);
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
static GHashTable *collect_branch(Walker *walker, const Stmt *branch, isl_set *taken, bool exact)
{
    GHashTable *before = walker->assigned;
    GHashTable *after = assigned_values_new();
    g_hash_table_foreach(before, copy_assigned, after);
    walker->assigned = after;
    const Reach outer = narrow(walker, taken, exact);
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

/* Narrows the reach to where "index op bound" may hold, or where the bound's interval allows. */
static void bound_index(Walker *walker, const Value *index, Operator op, const Value *bound)
{
    const __int128 loosest = op == OP_LE ? bound->hi : bound->lo;
    const Value limit = bound->exact != NULL ? value_copy(bound) : value_constant(walker, loosest);
    const Value unbounded = {isl_pw_aff_copy(index->exact), (__int128)INT64_MIN * 4, (__int128)INT64_MAX * 4, false};
    g_auto(Condition) within = value_compare(walker, op, unbounded, limit);
    walker->reach.instances = isl_set_intersect(walker->reach.instances, g_steal_pointer(&within.holds));
    walker->reach.exact &= bound->exact != NULL;
}

/* Adds a counter for the range. Where the index can't be worked out from one, the index itself stands in. */
static void enter_range(Walker *walker, const Stmt *loop, const LoopRange *range)
{
    g_auto(Value) first = affine_value(walker, range->first);
    g_auto(Value) last = affine_value(walker, range->last);
    g_auto(Value) step = affine_value(walker, range->step);
    const int depth = walker->reach.level != NULL ? walker->reach.level->depth : 0;
    isl_pw_aff *counter = isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(walker->universe)),
                                                   isl_dim_set, (unsigned)depth);
    Value index = {counter,
                   step.lo > 0   ? first.lo
                   : step.hi < 0 ? last.lo
                                 : MIN(first.lo, last.lo),
                   step.lo > 0   ? last.hi
                   : step.hi < 0 ? first.hi
                                 : MAX(first.hi, last.hi),
                   depth < walker->relations->iteration_dims || first.by_iteration};
    index.hi = MAX(index.lo, index.hi);

    const bool monotonic = step.lo > 0 || step.hi < 0;
    if (monotonic && first.exact != NULL && step.exact != NULL && isl_pw_aff_is_cst(step.exact) == isl_bool_true) {
        index.exact =
            isl_pw_aff_add(isl_pw_aff_copy(first.exact), isl_pw_aff_mul(counter, isl_pw_aff_copy(step.exact)));
        walker->reach.instances = isl_set_lower_bound_si(walker->reach.instances, isl_dim_set, (unsigned)depth, 0);
        bound_index(walker, &index, step.lo > 0 ? OP_LE : OP_GE, &last);
    } else {
        const Value interval = {NULL, index.lo, index.hi, false};
        bound_index(walker, &index, OP_GE, step.lo > 0 ? &first : step.hi < 0 ? &last : &interval);
        bound_index(walker, &index, OP_LE, step.lo > 0 ? &last : step.hi < 0 ? &first : &interval);
        walker->reach.exact = false;
    }
    LoopLevel *level = g_new(LoopLevel, 1);
    *level = (LoopLevel){walker->reach.level, depth + 1, loop, range->index, isl_pw_aff_copy(index.exact)};
    g_ptr_array_add(walker->relations->levels, level);
    walker->reach.level = level;
    assign(walker->assigned, range->index, index);
}

static void collect_loop(Walker *walker, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR) {
        collect_reads(walker, stmt->range.first);
        collect_reads(walker, stmt->range.last);
        collect_reads(walker, stmt->range.step);
    }
    const Reach outer = narrow(walker, walker->universe, stmt->kind != STMT_WHILE);
    if (stmt->kind == STMT_FOR)
        enter_range(walker, stmt, &stmt->range);
    for (int d = 0; stmt->kind == STMT_PARALLEL && d < stmt->parallel->dims; d++)
        enter_range(walker, stmt, &stmt->parallel->range[d]);
    walker->reach.loop = stmt;
    forget_assigned_in(walker, stmt);
    if (stmt->kind == STMT_WHILE)
        collect_reads(walker, stmt->value);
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
    if (stmt->items != NULL)
        collect_items(walker, stmt);
    else if (stmt->kind == STMT_ASSIGN)
        collect_assignment(walker, stmt);
    else if (stmt->kind == STMT_IF)
        collect_if(walker, stmt);
    else if (stmt->kind == STMT_BREAK)
        collect_break(walker);
    else if (stmt->kind == STMT_WORK)
        collect_reads(walker, stmt->value);
    else if (stmt->kind == STMT_MASTER)
        collect_accesses(walker, stmt->body);
    else if (stmt->body != NULL)
        collect_loop(walker, stmt);
}
