/* A scenario synchronises after every construct and replicates serial code. That would hide a race between parts of a
 * region that no barrier separates, so those parts have to be independent. */
#include "sim/input/import/dependence.h"
#include "sim/input/import/passes.h"

typedef struct {
    Draft *draft;
    const Node *region;
    GPtrArray *running;  /* Node: what some thread may still be in */
    GPtrArray *at_break; /* Node: what some thread may still be in after the innermost loop */
} ConcurrencyWalk;

static const char *describe(const Node *node)
{
    return node->is_parallel           ? "loop"
           : node->is_single           ? "'single'"
           : node->kind == NODE_MASTER ? "'master'"
                                       : "statement";
}

/* What the threads do of a node before they enter its branches or its body. */
static Node piece_of(const ConcurrencyWalk *walk, const Node *node)
{
    Node piece = *node;
    if (!node_is_construct(node, NULL)) {
        piece.body = piece.otherwise = draft_list(walk->draft);
        piece.index = NULL;
    }
    return piece;
}

static void check_pair(const ConcurrencyWalk *walk, const Node *earlier, const Node *later)
{
    Draft *draft = walk->draft;
    const bool both_on_master =
        earlier->kind == NODE_MASTER && later->kind == NODE_MASTER && !earlier->is_single && !later->is_single;
    const Node first = piece_of(walk, earlier), second = piece_of(walk, later);
    for (guint i = 0; !both_on_master && i < draft->symbols->len; i++) {
        const Symbol *symbol = draft->symbols->pdata[i];
        if (symbol_is_local_to(symbol, walk->region) || find_reduction(walk->region, symbol) != NULL ||
            !pieces_may_conflict(walk->region, &first, &second, symbol))
            continue;
        if (find_reduction(earlier, symbol) == NULL && find_reduction(later, symbol) == NULL &&
            conflicts_stay_in_one_thread(walk->region, &first, &second, symbol))
            continue;
        draft->at = later->origin;
        draft_object(draft,
                     "no barrier%s separates this %s from the %s at line %d, and they may race on '%s'; a scenario "
                     "would hide that",
                     earlier->is_parallel || earlier->is_single ? " (see its nowait)" : "", describe(later),
                     describe(earlier), earlier->origin.line, symbol->name);
    }
}

static void add_all(GPtrArray *nodes, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        if (!g_ptr_array_find(nodes, more->pdata[i], NULL))
            g_ptr_array_add(nodes, more->pdata[i]);
}

static void start(const ConcurrencyWalk *walk, const Node *node)
{
    Draft *draft = walk->draft;
    draft->at = node->origin;
    if (node->target != NULL && !node->is_private && !symbol_is_local_to(node->target->symbol, walk->region)) {
        /* A reduction's variable has a refusal of its own. */
        if (find_reduction(walk->region, node->target->symbol) == NULL)
            draft_object(draft, "every thread writes the shared '%s' here, which is a race that a scenario would hide",
                         node->target->symbol->name);
        return;
    }
    for (guint i = 0; i < walk->running->len; i++)
        check_pair(walk, walk->running->pdata[i], node);
    if (node->has_barrier)
        g_ptr_array_set_size(walk->running, 0);
    else if (!node->is_private && !g_ptr_array_find(walk->running, node, NULL))
        g_ptr_array_add(walk->running, (gpointer)node);
}

static void walk_block(const ConcurrencyWalk *walk, const Block *block);

static ConcurrencyWalk forked(const ConcurrencyWalk *walk)
{
    ConcurrencyWalk fork = *walk;
    fork.running = draft_list(walk->draft);
    add_all(fork.running, walk->running);
    return fork;
}

/* Goes round until nothing new reaches the loop's head. */
static void walk_loop(const ConcurrencyWalk *walk, const Node *loop)
{
    GPtrArray *at_break = draft_list(walk->draft);
    for (guint known = 0; known < walk->running->len;) {
        known = walk->running->len;
        ConcurrencyWalk trip = forked(walk);
        trip.at_break = at_break;
        walk_block(&trip, loop->body);
        start(&trip, loop);
        add_all(walk->running, trip.running);
    }
    add_all(walk->running, at_break);
}

static void walk_block(const ConcurrencyWalk *walk, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        start(walk, node);
        switch (node->kind) {
        case NODE_BREAK:
            add_all(walk->at_break, walk->running);
            break;
        case NODE_IF: {
            const ConcurrencyWalk otherwise = forked(walk);
            walk_block(walk, node->body);
            walk_block(&otherwise, node->otherwise);
            add_all(walk->running, otherwise.running);
            break;
        }
        case NODE_WHILE:
        case NODE_FOR:
            if (!node->is_parallel)
                walk_loop(walk, node);
            break;
        case NODE_ASSIGN:
        case NODE_JUMP:
        case NODE_PRINT:
        case NODE_SWAP:
        case NODE_REGION:
        case NODE_MASTER:
        case NODE_BARRIER:
        case NODE_NOTE:
            break;
        }
    }
}

void check_concurrency(Draft *draft, const Node *region)
{
    walk_block(&(ConcurrencyWalk){draft, region, draft_list(draft), draft_list(draft)}, region->body);
}
