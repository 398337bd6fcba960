/* Variables of one iteration, for OpenMP's clauses and for --parallelize alike. */
#include "model/import/passes.h"
#include "model/import/sizes.h"

Node *innermost_collapsed(Node *loop)
{
    while (loop->is_collapsed)
        loop = block_last(loop->body);
    return loop;
}

Symbol *privatise(Draft *draft, Node *loop, const Symbol *symbol)
{
    const Node *innermost = innermost_collapsed(loop);
    Symbol *own = symbol_copy(draft, symbol, innermost);
    block_rewrite(draft, innermost->body, 0, substitute, &(Substitution){symbol, term_variable(draft, own)});
    return own;
}

static const Term *is_last_trip(Draft *draft, const Node *loop)
{
    const Term *index = size_from(draft, term_variable(draft, loop->index));
    if (term_is(loop->step, 1) || term_is(loop->step, -1))
        return term_operation(draft, OP_EQ, TYPE_INT32, index, loop->last);
    const bool rises = step_rises(loop->step);
    return term_operation(draft, rises ? OP_GT : OP_LT, TYPE_INT32, size_sum(draft, index, loop->step), loop->last);
}

void assign_in_last_iteration(Draft *draft, Node *loop, Symbol *target, const Term *value)
{
    const Term *is_last = is_last_trip(draft, loop);
    while (loop->is_collapsed) {
        loop = block_last(loop->body);
        is_last = term_operation(draft, OP_AND, TYPE_INT32, is_last, is_last_trip(draft, loop));
    }
    g_ptr_array_add(loop->body,
                    node_if(draft, loop, is_last, node_assignment(draft, loop, term_variable(draft, target), value)));
}
