/* Finds the loops whose iterations are independent, once scalars are private and sums are reductions. */
#include "sim/input/import/dependence.h"
#include "sim/input/import/flow.h"
#include "sim/input/import/passes.h"

typedef enum { SHARED_SAFELY, PRIVATE, LAST_PRIVATE, REDUCED, DEPENDENT } LoopSharing;

static bool is_written_outside_scope(const Node *loop, const Symbol *symbol)
{
    return !symbol_is_local_to(symbol, loop) && block_find(loop->body, 0, node_writes, symbol) != NULL;
}

static bool has_more_dimensions(const CTerm *term, gconstpointer symbol)
{
    return term->count > ((const Symbol *)symbol)->dims && term->kind == TERM_REFERENCE;
}

static bool reads_larger_array(const Node *node, gconstpointer symbol)
{
    return node_find_read(node, has_more_dimensions, symbol) != NULL;
}

static bool is_counted(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    return node->kind == NODE_FOR;
}

/* Each rank sends its whole partial array, so sharing an inner loop is better unless the array is the small one. */
static bool is_worth_reducing(const Node *loop, const Symbol *array)
{
    return block_find(loop->body, 0, is_counted, NULL) == NULL ||
           block_find(loop->body, 0, reads_larger_array, array) != NULL;
}

static LoopSharing sharing_of(Draft *draft, const Node *loop, const Symbol *symbol, Sizes sizes)
{
    if (!is_written_outside_scope(loop, symbol))
        return SHARED_SAFELY;
    if (node_reads(loop, symbol))
        return DEPENDENT;
    if (symbol->dims > 0 && !iterations_may_conflict(draft, loop, symbol, sizes))
        return SHARED_SAFELY;
    if (symbol->dims == 0 && !flow_is_exposed(loop->body, symbol, LOOPS_MAY_BE_EMPTY))
        return !flow_is_live_after(draft, loop, symbol, LOOPS_MAY_BE_EMPTY) ? PRIVATE
               : flow_always_writes(loop->body, symbol)                     ? LAST_PRIVATE
                                                                            : DEPENDENT;
    return reduction_operator(draft, loop->body, symbol) != NULL &&
                   (symbol->dims == 0 || is_worth_reducing(loop, symbol))
               ? REDUCED
               : DEPENDENT;
}

/* The name of a variable that keeps the loop serial; or NULL. */
static const char *find_dependence(Draft *draft, const Node *loop)
{
    for (guint i = 0; i < draft->symbols->len; i++) {
        const Symbol *symbol = draft->symbols->pdata[i];
        const char *name = symbol->name;
        if (sharing_of(draft, loop, symbol, SIZES_DEFAULT) == DEPENDENT)
            return name;
    }
    return NULL;
}

/* Nothing but a clause makes a sum safe here. */
static bool check_simd_loop(const Node *loop, gconstpointer data)
{
    Draft *draft = (Draft *)data;
    if (!loop->is_simd || loop->has_gap)
        return false;
    draft->at = loop->origin;
    for (guint i = 0; i < draft->symbols->len; i++) {
        const Symbol *symbol = draft->symbols->pdata[i];
        const char *name = symbol->name;
        const LoopSharing sharing = sharing_of(draft, loop, symbol, SIZES_ANY);
        const bool is_reduced =
            find_reduction(loop, symbol) != NULL && reduction_operator(draft, loop->body, symbol) != NULL;
        if ((sharing == DEPENDENT || sharing == REDUCED) && !is_reduced)
            draft_object(draft, "the lanes of this 'simd' loop may race on '%s', which a scenario would hide", name);
    }
    g_ptr_array_set_size(loop->reductions, 0);
    return false;
}

void check_simd_loops(Draft *draft)
{
    block_find(draft->body, 0, check_simd_loop, draft);
}

static bool needs_all_ranks(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    switch (node->kind) {
    case NODE_PRINT:
    case NODE_SWAP:
    case NODE_BARRIER:
        return true;
    case NODE_ASSIGN:
    case NODE_IF:
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_BREAK:
    case NODE_JUMP:
    case NODE_REGION:
    case NODE_MASTER:
    case NODE_NOTE:
        break;
    }
    return node_is_construct(node, NULL);
}

static void make_parallel(Draft *draft, Node *loop)
{
    for (guint i = 0, count = draft->symbols->len; i < count; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        const LoopSharing sharing = sharing_of(draft, loop, symbol, SIZES_DEFAULT);
        if (sharing == PRIVATE)
            privatise_symbol(draft, loop, symbol);
        if (sharing == LAST_PRIVATE)
            assign_in_last_iteration(draft, loop, symbol, term_variable(draft, privatise_symbol(draft, loop, symbol)));
        if (sharing == REDUCED) {
            add_reduction(draft, loop, symbol, reduction_operator(draft, loop->body, symbol));
            spell_updates(draft, loop->body, find_reduction(loop, symbol));
        }
    }
    loop->is_parallel = true;
}

static void parallelize_in(Draft *draft, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        if (node->kind == NODE_FOR && !block_breaks(node->body) && node_find(node, needs_all_ranks, NULL) == NULL) {
            const char *carried = find_dependence(draft, node);
            if (carried == NULL)
                make_parallel(draft, node);
            else
                node->comment = draft_text(draft, "serial because of %s", carried);
        }
        if (!node_is_construct(node, NULL)) {
            parallelize_in(draft, node->body);
            parallelize_in(draft, node->otherwise);
        }
    }
}

void parallelize_loops(Draft *draft)
{
    parallelize_in(draft, draft->body);
}
