/* A forward analysis. An assignment from an unknown value taints its target, and any other clears a scalar; branches
 * join by union, and a loop goes round until its head gains nothing. Threads keep no order among their statements, so a
 * region is treated as a loop in which nothing that they share is ever cleared. */
#include "sim/input/import/taint.h"

typedef struct {
    Draft *draft;
    GHashTable *by_node;
    const Taint *ever; /* regardless of order */
    const Taint *at_break;
} Analysis;

static const Taint *entry_of(const Taint *taint, const Symbol *symbol)
{
    while (taint != NULL && taint->symbol != symbol)
        taint = taint->next;
    return taint;
}

const char *taint_cause(const Taint *taint, const CTerm *term)
{
    const Taint *entry = entry_of(taint, term->symbol);
    return term->kind == TERM_UNKNOWN ? term->text : entry != NULL ? entry->cause : NULL;
}

bool term_is_tainted(const CTerm *term, gconstpointer taint)
{
    return taint_cause(taint, term) != NULL;
}

static const Taint *with(Draft *draft, const Taint *taint, const Symbol *symbol, const char *cause)
{
    if (entry_of(taint, symbol) != NULL)
        return taint;
    Taint *longer = DRAFT_NEW(draft, Taint);
    *longer = (Taint){.symbol = symbol, .cause = cause, .next = taint};
    return longer;
}

static const Taint *without(Draft *draft, const Taint *taint, const Symbol *symbol)
{
    const Taint *entry = entry_of(taint, symbol), *rest = entry != NULL ? entry->next : taint;
    for (; entry != NULL && taint != entry; taint = taint->next)
        rest = with(draft, rest, taint->symbol, taint->cause);
    return rest;
}

/* `taint` itself if the other adds nothing. */
static const Taint *joined(Draft *draft, const Taint *taint, const Taint *other)
{
    for (; other != NULL; other = other->next)
        taint = with(draft, taint, other->symbol, other->cause);
    return taint;
}

static bool spreads(const Node *node, gconstpointer taint)
{
    return node->kind == NODE_ASSIGN && !term_is_tainted(node->target, taint) &&
           node_find_read(node, term_is_tainted, taint) != NULL;
}

static const Taint *spread_in(Draft *draft, const Taint *taint, const Node *within)
{
    for (const Node *node = NULL; (node = node_find(within, spreads, taint)) != NULL;)
        taint =
            with(draft, taint, node->target->symbol, taint_cause(taint, node_find_read(node, term_is_tainted, taint)));
    return taint;
}

static bool is_only_output(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    return node->kind == NODE_PRINT || node->kind == NODE_NOTE;
}

bool node_is_error_check(const Node *node)
{
    return node->is_guard && block_count(node->body, 0, is_only_output, NULL) == node->body->len;
}

/* As in `if (time < best) best = time; else best = 0`. */
static const Taint *under_unknown_test(const Analysis *analysis, const Taint *taint, const Node *node)
{
    for (const Taint *entry = analysis->ever; entry != NULL; entry = entry->next)
        if (node_find(node, node_writes, entry->symbol) != NULL)
            taint = with(analysis->draft, taint, entry->symbol, entry->cause);
    return spread_in(analysis->draft, taint, node);
}

static const Taint *recorded(const Analysis *analysis, const Node *node, const Taint *taint)
{
    g_hash_table_insert(analysis->by_node, (gpointer)node, (gpointer)taint);
    return taint;
}

static const Taint *after_block(Analysis *analysis, const Taint *taint, const Block *block);

static const Taint *after_loop(Analysis *analysis, const Taint *head, const Node *loop)
{
    const Taint *outer_break = analysis->at_break, *known = NULL;
    analysis->at_break = NULL;
    /* Starting from what an outer loop's last round found keeps a deep nest from taking exponential time. */
    head = joined(analysis->draft, head, g_hash_table_lookup(analysis->by_node, loop));
    do {
        known = head;
        head = joined(analysis->draft, head, after_block(analysis, head, loop->body));
    } while (head != known);
    const Taint *after = joined(analysis->draft, recorded(analysis, loop, head), analysis->at_break);
    analysis->at_break = outer_break;
    return after;
}

static bool is_shared(const Symbol *symbol, const Node *outer)
{
    while (outer != NULL && outer->kind != NODE_REGION)
        outer = outer->outer;
    return outer != NULL && !symbol_is_local_to(symbol, outer);
}

static const Taint *after_assignment(const Analysis *analysis, const Taint *taint, const Node *node)
{
    const Symbol *target = node->target->symbol;
    const CTerm *read = node_find_read(node, term_is_tainted, taint);
    return read != NULL ? with(analysis->draft, taint, target, taint_cause(taint, read))
           : target->dims == 0 && !is_shared(target, node->outer) ? without(analysis->draft, taint, target)
                                                                  : taint;
}

static bool forget(const Node *node, gconstpointer by_node)
{
    g_hash_table_remove((GHashTable *)by_node, node);
    return false;
}

static const Taint *after_node(Analysis *analysis, const Taint *taint, const Node *node)
{
    Draft *draft = analysis->draft;
    switch (node->kind) {
    case NODE_ASSIGN:
        return recorded(analysis, node, after_assignment(analysis, taint, node));
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_REGION:
        return after_loop(analysis, taint, node);
    case NODE_IF:
        if (node_find_read(node, term_is_tainted, taint) == NULL || node_is_error_check(node))
            break;
        node_find(node, forget, analysis->by_node);
        return recorded(analysis, node, under_unknown_test(analysis, taint, node));
    case NODE_BREAK:
        analysis->at_break = joined(draft, analysis->at_break, taint);
        break;
    case NODE_JUMP:
    case NODE_PRINT:
    case NODE_SWAP:
    case NODE_MASTER:
    case NODE_BARRIER:
    case NODE_NOTE:
        break;
    }
    const Taint *then = after_block(analysis, recorded(analysis, node, taint), node->body);
    return joined(draft, then, after_block(analysis, taint, node->otherwise));
}

static const Taint *after_block(Analysis *analysis, const Taint *taint, const Block *block)
{
    for (guint i = 0; i < block->len; i++)
        taint = after_node(analysis, taint, block->pdata[i]);
    return taint;
}

GHashTable *taint_by_node(Draft *draft)
{
    Node *program = node_new(draft, NODE_NOTE, NULL);
    program->body = draft->body;
    Analysis analysis = {.draft = draft, .by_node = draft_table(draft), .ever = spread_in(draft, NULL, program)};
    after_block(&analysis, NULL, draft->body);
    return analysis.by_node;
}
