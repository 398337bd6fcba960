#include "sim/input/import/passes.h"

const ReducedSymbol *find_reduction(const Node *loop, const Symbol *symbol)
{
    for (guint i = 0; i < loop->reductions->len; i++)
        if (((const ReducedSymbol *)loop->reductions->pdata[i])->symbol == symbol)
            return loop->reductions->pdata[i];
    return NULL;
}

void add_reduction(Draft *draft, Node *loop, Symbol *symbol, const char *op)
{
    ReducedSymbol *reduced = DRAFT_NEW(draft, ReducedSymbol);
    *reduced = (ReducedSymbol){symbol, op};
    g_ptr_array_add(loop->reductions, reduced);
}

static bool same_but_for_casts(const CTerm *a, const CTerm *b)
{
    return term_equal(term_without_implicit_casts(a), term_without_implicit_casts(b));
}

/* "test ? then : otherwise" as a min or max of the target and something else; NULL if it isn't one. */
static const CTerm *as_extremum(Draft *draft, const CTerm *target, const CTerm *test, const CTerm *then,
                                const CTerm *otherwise)
{
    const bool is_less = test->op == OP_LT || test->op == OP_LE;
    if (!is_less && test->op != OP_GT && test->op != OP_GE)
        return NULL;
    const int chosen = same_but_for_casts(test->operand[0], then) ? 0 : 1;
    const int own = same_but_for_casts(test->operand[0], target) ? 0 : 1;
    if (!same_but_for_casts(test->operand[chosen], then) || !same_but_for_casts(test->operand[1 - chosen], otherwise) ||
        !same_but_for_casts(test->operand[own], target))
        return NULL;
    const CTerm *extremum = term_operation(draft, is_less == (chosen == 0) ? OP_MIN : OP_MAX, test->operand[0]->type,
                                           test->operand[own], test->operand[1 - own]);
    return term_converted(draft, extremum, target->type);
}

/* The node itself if it is no such thing. */
static Node *with_extremum(Draft *draft, Node *node, const Symbol *symbol)
{
    const bool is_guarded = node->kind == NODE_IF && node->body->len == 1 && node->otherwise->len == 0;
    const Node *assignment = is_guarded ? node->body->pdata[0] : node;
    if (assignment->kind != NODE_ASSIGN || assignment->target->symbol != symbol)
        return node;
    const CTerm *target = assignment->target, *value = term_without_implicit_casts(assignment->value);
    const CTerm *extremum = is_guarded ? as_extremum(draft, target, node->value, value, target)
                            : value->kind == TERM_CHOICE
                                ? as_extremum(draft, target, value->operand[0], value->operand[1], value->operand[2])
                                : NULL;
    draft->at = node->origin;
    return extremum != NULL ? node_assignment(draft, node->outer, target, extremum) : node;
}

void spell_updates(Draft *draft, Block *block, const ReducedSymbol *reduced)
{
    const Operator op = operator_find(FORM_INFIX, reduced->op);
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i] = with_extremum(draft, block->pdata[i], reduced->symbol);
        if ((op == OP_OR || op == OP_AND) && node->kind == NODE_ASSIGN && node_writes(node, reduced->symbol) &&
            term_is(node->value, op == OP_OR))
            node->value = term_converted(draft, term_operation(draft, op, TYPE_INT32, node->target, node->value),
                                         node->target->type);
        spell_updates(draft, node->body, reduced);
        spell_updates(draft, node->otherwise, reduced);
    }
}

static Operator family_of(Operator op)
{
    return op == OP_SUB ? OP_ADD : op;
}

/* Whether it is a chain of `op` that has the target once, and not subtracted. */
static bool accumulates(const CTerm *chain, const CTerm *target, Operator op)
{
    chain = term_without_implicit_casts(chain);
    if (term_equal(chain, target))
        return true;
    if (family_of(chain->op) != op || element_is_integer(chain->type) != element_is_integer(target->type))
        return false;
    const int side = term_mentions(chain->operand[0], target->symbol) ? 0 : 1;
    return !term_mentions(chain->operand[1 - side], target->symbol) && (side == 0 || chain->op != OP_SUB) &&
           accumulates(chain->operand[side], target, op);
}

static bool is_update(const Node *node, Operator op)
{
    static const bool reduces[OP_COUNT] = {[OP_ADD] = true,    [OP_MUL] = true,     [OP_MIN] = true,    [OP_MAX] = true,
                                           [OP_BIT_OR] = true, [OP_BIT_AND] = true, [OP_BIT_XOR] = true};
    const bool narrows = node->value->kind == TERM_CAST && (op == OP_MIN || op == OP_MAX);
    for (int d = 0; d < node->target->count; d++)
        if (term_mentions(node->target->operand[d], node->target->symbol))
            return false;
    return reduces[op] && !narrows && accumulates(node->value, node->target, op);
}

static bool only_updates(Draft *draft, const Block *block, const Symbol *symbol, Operator *op)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = with_extremum(draft, block->pdata[i], symbol);
        const bool stores = node->kind == NODE_ASSIGN && node->target->symbol == symbol;
        if (stores && *op == OP_NONE)
            *op = family_of(term_without_implicit_casts(node->value)->op);
        if ((stores ? !is_update(node, *op) : node_mentions(node, symbol)) ||
            !only_updates(draft, node->body, symbol, op) || !only_updates(draft, node->otherwise, symbol, op))
            return false;
    }
    return true;
}

const char *reduction_operator(Draft *draft, const Block *block, const Symbol *symbol)
{
    Operator op = OP_NONE;
    return only_updates(draft, block, symbol, &op) && op != OP_NONE ? operator_info(op)->spelling : NULL;
}
