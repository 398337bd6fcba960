/* OpenMP's variables belong to threads, a scenario's to iterations. The two agree unless a thread carries a value. */
#include "sim/input/import/dependence.h"
#include "sim/input/import/flow.h"
#include "sim/input/import/passes.h"

/* Scratch space: every loop that uses it begins by writing it, and nothing else uses it. */
static bool is_scratch(const Block *block, const Symbol *array)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        const Node *first = node_find(node, node_mentions, array);
        if (first != NULL && (node_is_construct(node, NULL) ? node_reads(first, array)
                                                            : first == node || !is_scratch(node->body, array) ||
                                                                  !is_scratch(node->otherwise, array)))
            return false;
    }
    return true;
}

static bool is_set_by_all(const Block *block, const Symbol *symbol)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        if (!node_is_construct(node, NULL) &&
            (node_writes(node, symbol) || is_set_by_all(node->body, symbol) || is_set_by_all(node->otherwise, symbol)))
            return true;
    }
    return false;
}

static void check_not_carried(Draft *draft, const Node *region, Node *share, const Symbol *symbol)
{
    /* A value that was given on purpose may be meant for when an inner loop has no trips. */
    const Emptiness loops = is_set_by_all(region->body, symbol) ? LOOPS_MAY_BE_EMPTY : LOOPS_RUN;
    const bool is_carried =
        symbol->dims > 0 ? !is_scratch(region->body, symbol) ||
                               (share->is_parallel && iteration_reads_unwritten(draft, share, symbol))
                         : (share->is_parallel && flow_is_exposed(innermost_collapsed(share)->body, symbol, loops)) ||
                               flow_is_live_after(draft, share, symbol, LOOPS_RUN);
    draft->at = node_find(share, node_writes, symbol)->origin;
    if (is_carried)
        draft_object(draft,
                     "each thread may keep its own '%s' from one iteration or construct to the next, so that the "
                     "result depends on the threads; if it doesn't, declare it where it is used",
                     symbol->name);
}

/* `share` is a loop or a master in the region. */
static void settle_variables(Draft *draft, const Node *region, Node *share)
{
    for (guint i = 0, count = draft->symbols->len; i < count; i++) {
        const Symbol *symbol = draft->symbols->pdata[i];
        if (!symbol_is_local_to(symbol, region) || symbol_is_local_to(symbol, share) ||
            node_find(share, node_writes, symbol) == NULL)
            continue;
        check_not_carried(draft, region, share, symbol);
        if (share->is_parallel)
            privatise_symbol(draft, share, symbol);
    }
}

static void check_privates_are_set(Draft *draft, const Node *region)
{
    for (guint i = 0; i < draft->symbols->len; i++) {
        const Symbol *symbol = draft->symbols->pdata[i];
        const Node *read =
            symbol->scope == region && symbol->table == NULL ? node_find(region, node_reads, symbol) : NULL;
        if (read == NULL || node_find(region, node_writes, symbol) != NULL)
            continue;
        draft->at = read->origin;
        draft_object(draft, "each thread has its own '%s', which nothing sets; was firstprivate meant?", symbol->name);
    }
}

static void pass_on_reductions(Draft *draft, const Node *region, Node *node)
{
    for (guint i = 0; i < region->reductions->len; i++) {
        const ReducedSymbol *reduced = region->reductions->pdata[i];
        draft->at = node->origin;
        if (node->is_parallel && find_reduction(node, reduced->symbol) == NULL &&
            node_find(node, node_mentions, reduced->symbol) != NULL)
            add_reduction(draft, node, reduced->symbol, reduced->op);
        else if (!node->is_parallel &&
                 (node->kind == NODE_MASTER ? node_find(node, node_mentions, reduced->symbol) != NULL
                                            : node_mentions(node, reduced->symbol)))
            draft_object(draft,
                         "the reduction variable '%s' is used outside 'omp for', so the result depends on the "
                         "threads",
                         reduced->symbol->name);
    }
}

static void settle_shares(Draft *draft, const Node *region, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        pass_on_reductions(draft, region, node);
        if (!node_is_construct(node, NULL)) {
            settle_shares(draft, region, node->body);
            settle_shares(draft, region, node->otherwise);
            continue;
        }
        draft->at = node->origin;
        if (node->kind == NODE_REGION) {
            draft_object(draft, "every thread would start a team of its own here, which can't be translated");
            continue;
        }
        settle_variables(draft, region, node);
        for (guint r = 0; r < node->reductions->len; r++)
            spell_updates(draft, node->body, node->reductions->pdata[r]);
    }
}

static bool is_swap(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    return node->kind == NODE_SWAP;
}

/* A swap moves nothing, so every rank makes it, between what comes before and after it in the master. */
static Block *split_at_swaps(Draft *draft, const Node *master, const Block *block)
{
    Block *pieces = draft_list(draft);
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        const bool leads_to_swap = node->kind == NODE_IF && node_find(node, is_swap, NULL) != NULL;
        const bool is_shared = node->kind == NODE_SWAP || leads_to_swap ||
                               (node->target != NULL && node->target->symbol->is_bookkeeping && i > 0 &&
                                block_last(pieces)->kind == NODE_SWAP);
        if (leads_to_swap) {
            node->body = split_at_swaps(draft, master, node->body);
            node->otherwise = split_at_swaps(draft, master, node->otherwise);
        }
        draft->at = master->origin;
        if (!is_shared && (pieces->len == 0 || block_last(pieces)->kind != NODE_MASTER))
            g_ptr_array_add(pieces, node_new(draft, NODE_MASTER, master->outer));
        g_ptr_array_add(is_shared ? pieces : block_last(pieces)->body, node);
    }
    return pieces;
}

static void dissolve_in(Draft *draft, Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        if (node->kind == NODE_REGION && !node->has_gap) {
            check_privates_are_set(draft, node);
            settle_shares(draft, node, node->body);
            check_concurrency(draft, node);
        }
        dissolve_in(draft, node->body);
        dissolve_in(draft, node->otherwise);
        if (node->kind == NODE_REGION || node->kind == NODE_MASTER) {
            Block *inner = node->kind == NODE_REGION ? node->body : split_at_swaps(draft, node, node->body);
            block_splice(draft, block, i, inner);
            i += inner->len - 1;
        }
    }
}

void dissolve_regions(Draft *draft)
{
    dissolve_in(draft, draft->body);
}
