#include "model/scenario/forall.h"

bool expr_uses_index(const Expr *expr, const ParallelLoop *loop)
{
    for (int d = 0; d < loop->dims; d++)
        if (expr_find_reference(expr, loop->range[d].index) != NULL)
            return true;
    return false;
}

static bool is_written_array(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return reference->variable->dims > 0 && reference->variable->is_written;
}

static bool is_low_bits(const Expr *expr)
{
    const uint64_t bits = expr->constant.uint64;
    return expr->kind == EXPR_CONSTANT && bits < INT64_MAX && (bits & (bits + 1)) == 0;
}

static bool is_affine_step(const Expr *expr, const ParallelLoop *loop)
{
    const Operator op = expr->kind == EXPR_OPERATION ? expr->op : OP_NONE;
    switch (op) {
    case OP_MUL:
        return !expr_uses_index(expr->operand[0], loop) || !expr_uses_index(expr->operand[1], loop);
    case OP_DIV:
    case OP_REM:
    case OP_MOD:
    case OP_SHL:
    case OP_SHR:
        return !expr_uses_index(expr->operand[1], loop);
    case OP_BIT_AND:
        return is_low_bits(expr->operand[0]) || is_low_bits(expr->operand[1]);
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return false;
    case OP_NONE:
    case OP_ADD:
    case OP_SUB:
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
    case OP_EQ:
    case OP_NE:
    case OP_AND:
    case OP_OR:
    case OP_NEG:
    case OP_BIT_NOT:
    case OP_NOT:
    case OP_TRUTH:
    case OP_MIN:
    case OP_MAX:
    case OP_ABS:
    case OP_COUNT:
    CASE_FLOATING_FUNCTIONS:
        break;
    }
    return expr->kind != EXPR_REFERENCE || expr->count == 0;
}

bool expr_is_regular(const Expr *expr, const ParallelLoop *loop)
{
    if (!expr_uses_index(expr, loop))
        return !expr_visit_references(expr, is_written_array, NULL);
    bool regular = element_is_integer(expr->type) && is_affine_step(expr, loop);
    for (int i = 0; regular && i < expr->count; i++)
        regular = expr_is_regular(expr->operand[i], loop);
    return regular;
}

bool has_regular_owner(const Expr *reference, const ParallelLoop *loop)
{
    const Distribution *distribution = reference->variable->distribution;
    bool regular = distribution != NULL;
    for (int d = 0; regular && d < reference->count; d++)
        regular = distribution->format[d] == FORMAT_WHOLE || expr_is_regular(reference->operand[d], loop);
    return regular;
}

bool is_spelt_as_home(const Stmt *loop, const Expr *reference)
{
    const Expr *home = loop->parallel->home;
    bool is_alike = parallel_shares(loop, reference->variable) && reference->count == home->count;
    for (int d = 0; is_alike && d < home->count; d++)
        is_alike = home->variable->distribution->format[d] == FORMAT_WHOLE ||
                   expr_equal(reference->operand[d], home->operand[d]);
    return is_alike;
}

/* For a scatter, an index element if one is distributed, and else an operand. */
const Expr *forall_choose_home(const Stmt *forall)
{
    const Expr *left = forall_left(forall);
    if (left->variable->distribution == NULL)
        return NULL;
    if (has_regular_owner(left, forall->parallel))
        return left;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    expr_list_references(left, candidates);
    expr_list_references(forall->body->value, candidates);
    expr_list_references(forall->value, candidates);
    for (guint i = 0; i < candidates->len; i++)
        if (has_regular_owner(candidates->pdata[i], forall->parallel) &&
            expr_uses_index(candidates->pdata[i], forall->parallel))
            return candidates->pdata[i];
    return NULL;
}

bool forall_scatters(const Stmt *forall)
{
    return forall->body != NULL && !forall->parallel->everywhere && forall->parallel->home != forall_left(forall);
}

static bool reads_elsewhere(const Expr *reference, bool is_write, gpointer left)
{
    return !is_write && reference->variable == ((const Expr *)left)->variable && !expr_equal(reference, left);
}

bool forall_reads_left_elsewhere(const Stmt *forall)
{
    return forall->body != NULL && stmt_visit_references(forall, reads_elsewhere, (gpointer)forall_left(forall));
}

GPtrArray *forall_range_references(const Stmt *forall)
{
    GPtrArray *references = g_ptr_array_new();
    for (int d = 0; d < forall->parallel->dims; d++) {
        const LoopRange *range = &forall->parallel->range[d];
        expr_list_references(range->first, references);
        expr_list_references(range->last, references);
        expr_list_references(range->step, references);
    }
    return references;
}

GPtrArray *forall_body_references(const Stmt *forall)
{
    GPtrArray *references = g_ptr_array_new();
    const Expr *left = forall_left(forall);
    expr_list_references(forall->value, references);
    if (left != NULL)
        expr_list_references(forall->body->value, references);
    for (int d = 0; left != NULL && d < left->count; d++)
        expr_list_references(left->operand[d], references);
    return references;
}

/* Leaves `guards` as it was unless the reference is in `expr`. */
static bool descend(const Expr *expr, const Expr *reference, GArray *guards)
{
    for (int i = 0; expr != NULL && i < expr->count; i++) {
        const guint before = guards->len;
        if (expr->kind == EXPR_CHOICE && i > 0)
            g_array_append_vals(guards, &(Guard){.condition = expr->operand[0], .holds = i == 1}, 1);
        if (descend(expr->operand[i], reference, guards))
            return true;
        g_array_set_size(guards, before);
    }
    return expr == reference;
}

GArray *forall_guards(const Stmt *forall, const Expr *reference)
{
    GArray *guards = g_array_new(FALSE, FALSE, sizeof(Guard));
    if (descend(forall->value, reference, guards) || forall->body == NULL)
        return guards;
    if (forall->value != NULL)
        g_array_append_vals(guards, &(Guard){.condition = forall->value, .holds = true}, 1);
    if (!descend(forall->body->target, reference, guards))
        descend(forall->body->value, reference, guards);
    return guards;
}
