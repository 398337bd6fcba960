/* C programs often declare everything at the top. A temporary reads better, and runs faster, in the loop that uses it.
 */
#include "sim/input/import/flow.h"
#include "sim/input/import/passes.h"

static bool is_private_to(const Draft *draft, const Node *loop, const Symbol *symbol)
{
    const guint inside = block_count(loop->body, 0, node_mentions, symbol);
    return inside > 0 && inside == block_count(draft->body, 0, node_mentions, symbol) &&
           !flow_is_exposed(loop->body, symbol, LOOPS_MAY_BE_EMPTY);
}

/* Never into a parallel loop, where sharing it is the program's bug. */
static void narrow(const Draft *draft, const Block *block, Symbol *symbol)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        const bool is_loop = node_is_loop(node, NULL);
        if (is_loop && !symbol_is_local_to(symbol, node)) {
            if (node->is_parallel || !is_private_to(draft, node, symbol))
                continue;
            symbol->scope = node;
        }
        narrow(draft, node->body, symbol);
        narrow(draft, node->otherwise, symbol);
    }
}

void narrow_scopes(Draft *draft)
{
    for (guint i = 0; i < draft->symbols->len; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        if (symbol->kind == SYMBOL_VARIABLE && symbol->dims == 0 && !symbol->is_result && !symbol->is_global)
            narrow(draft, draft->body, symbol);
    }
}
