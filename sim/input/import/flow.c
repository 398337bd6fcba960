#include "sim/input/import/flow.h"

typedef struct {
    const Symbol *symbol;
    Emptiness trips;
    const Node *asked; /* may be NULL */
    bool answer;
} FlowQuestion;

static bool is_node(const Node *node, gconstpointer other)
{
    return node == other;
}

static bool live_before_block(FlowQuestion *flow, const Block *block, bool after, bool at_break);

static bool live_before_loop(FlowQuestion *flow, const Node *loop, bool after)
{
    const bool reads = node_reads(loop, flow->symbol);
    const bool is_fresh = symbol_is_local_to(flow->symbol, loop);
    const bool in_body = live_before_block(flow, loop->body, false, after) && !is_fresh;
    const bool between_trips = after || in_body || (reads && loop->kind == NODE_WHILE);
    if (between_trips && flow->asked != NULL && block_find(loop->body, 0, is_node, flow->asked) != NULL)
        live_before_block(flow, loop->body, true, after);
    const bool is_overwritten = flow->trips == LOOPS_RUN && loop->kind == NODE_FOR && !loop->is_parallel &&
                                term_has_only_parameters(loop->first) && term_has_only_parameters(loop->last) &&
                                flow_always_writes(loop->body, flow->symbol);
    return reads || in_body || (after && !is_overwritten);
}

static bool live_before(FlowQuestion *flow, const Node *node, bool after, bool at_break)
{
    flow->answer |= node == flow->asked && after;
    if (node_is_loop(node, NULL))
        return live_before_loop(flow, node, after);
    if (node->kind == NODE_BREAK)
        return at_break;
    const bool in_body = live_before_block(flow, node->body, after, at_break);
    const bool otherwise = node->kind != NODE_REGION && live_before_block(flow, node->otherwise, after, at_break);
    return node_reads(node, flow->symbol) || ((in_body || otherwise) && !node_writes(node, flow->symbol));
}

static bool live_before_block(FlowQuestion *flow, const Block *block, bool after, bool at_break)
{
    for (guint i = block->len; i > 0; i--)
        after = live_before(flow, block->pdata[i - 1], after, at_break);
    return after;
}

bool flow_is_exposed(const Block *block, const Symbol *symbol, Emptiness trips)
{
    return live_before_block(&(FlowQuestion){symbol, trips, NULL, false}, block, false, false);
}

bool flow_always_writes(const Block *block, const Symbol *symbol)
{
    return !live_before_block(&(FlowQuestion){symbol, LOOPS_MAY_BE_EMPTY, NULL, false}, block, true, true);
}

bool flow_is_live_after(const Draft *draft, const Node *node, const Symbol *symbol, Emptiness trips)
{
    FlowQuestion flow = {symbol, trips, node, false};
    live_before_block(&flow, draft->body, symbol->is_result || (symbol->is_global && !symbol->is_bookkeeping), false);
    return flow.answer;
}
