#include "sim/input/import/node.h"

Node *node_new(Draft *draft, NodeKind kind, const Node *outer)
{
    Node *node = DRAFT_NEW(draft, Node);
    *node = (Node){.kind = kind, .origin = draft->at, .outer = outer};
    node->body = draft_list(draft);
    node->otherwise = draft_list(draft);
    node->items = draft_list(draft);
    node->reductions = draft_list(draft);
    return node;
}

Node *node_assignment(Draft *draft, const Node *outer, const CTerm *target, const CTerm *value)
{
    Node *node = node_new(draft, NODE_ASSIGN, outer);
    node->target = target;
    node->value = term_converted(draft, value, target->type);
    return node;
}

Node *node_bare_read(Draft *draft, const Node *outer, const CTerm *value)
{
    return node_assignment(draft, outer, term_variable(draft, symbol_new(draft, "shown", value->type, outer)), value);
}

Node *node_if(Draft *draft, const Node *outer, const CTerm *condition, Node *then)
{
    Node *node = node_new(draft, NODE_IF, outer);
    node->value = condition;
    if (then != NULL)
        g_ptr_array_add(node->body, then);
    return node;
}

void node_mark_gap(Draft *draft, const Node *outer)
{
    draft->has_gap = true;
    for (; outer != NULL; outer = outer->outer)
        ((Node *)outer)->has_gap = true;
}

Block *block_cut(Draft *draft, Block *block, guint start)
{
    Block *rest = draft_list(draft);
    for (guint i = start; i < block->len; i++)
        g_ptr_array_add(rest, block->pdata[i]);
    g_ptr_array_set_size(block, (gint)start);
    return rest;
}

void block_splice(Draft *draft, Block *block, guint position, Block *inner)
{
    Block *rest = block_cut(draft, block, position + 1);
    g_ptr_array_remove_index(block, position);
    g_ptr_array_extend(block, inner, NULL, NULL);
    g_ptr_array_extend(block, rest, NULL, NULL);
}

Node *node_find(const Node *node, NodeTest matches, gconstpointer data)
{
    if (matches(node, data))
        return (Node *)node;
    Node *found = block_find(node->body, 0, matches, data);
    return found != NULL ? found : block_find(node->otherwise, 0, matches, data);
}

Node *block_find(const Block *block, guint start, NodeTest matches, gconstpointer data)
{
    Node *found = NULL;
    for (guint i = start; found == NULL && i < block->len; i++)
        found = node_find(block->pdata[i], matches, data);
    return found;
}

const CTerm *node_find_read(const Node *node, TermTest matches, gconstpointer data)
{
    const CTerm *const own[] = {node->value, node->first, node->last, node->step, node->chunk};
    const CTerm *found = NULL;
    for (size_t i = 0; found == NULL && i < G_N_ELEMENTS(own); i++)
        found = term_find(own[i], matches, data);
    for (int d = 0; found == NULL && node->target != NULL && d < node->target->count; d++)
        found = term_find(node->target->operand[d], matches, data);
    for (guint i = 0; found == NULL && i < node->items->len; i++)
        found = term_find(node->items->pdata[i], matches, data);
    return found;
}

bool node_reads(const Node *node, gconstpointer symbol)
{
    return node_find_read(node, term_refers_to, symbol) != NULL;
}

bool node_writes(const Node *node, gconstpointer symbol)
{
    return (node->target != NULL && node->target->symbol == symbol) || node->index == symbol ||
           (node->kind == NODE_SWAP && node->value->symbol == symbol);
}

bool node_mentions(const Node *node, gconstpointer symbol)
{
    return node_writes(node, symbol) || node_reads(node, symbol);
}

bool node_is_loop(const Node *node, G_GNUC_UNUSED gconstpointer unused)
{
    switch (node->kind) {
    case NODE_FOR:
    case NODE_WHILE:
        return true;
    case NODE_ASSIGN:
    case NODE_IF:
    case NODE_BREAK:
    case NODE_JUMP:
    case NODE_PRINT:
    case NODE_SWAP:
    case NODE_REGION:
    case NODE_MASTER:
    case NODE_BARRIER:
    case NODE_NOTE:
        break;
    }
    return false;
}

bool node_is_parallel(const Node *node, G_GNUC_UNUSED gconstpointer unused)
{
    return node->is_parallel;
}

bool node_is_construct(const Node *node, G_GNUC_UNUSED gconstpointer unused)
{
    switch (node->kind) {
    case NODE_REGION:
    case NODE_MASTER:
        return true;
    case NODE_ASSIGN:
    case NODE_IF:
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_BREAK:
    case NODE_JUMP:
    case NODE_PRINT:
    case NODE_SWAP:
    case NODE_BARRIER:
    case NODE_NOTE:
        break;
    }
    return node->is_parallel;
}

guint block_count(const Block *block, guint start, NodeTest matches, gconstpointer data)
{
    guint count = 0;
    for (guint i = start; i < block->len; i++) {
        const Node *node = block->pdata[i];
        count += matches(node, data) + block_count(node->body, 0, matches, data) +
                 block_count(node->otherwise, 0, matches, data);
    }
    return count;
}

bool block_changes(const Block *block, guint start, const CTerm *term)
{
    for (int i = 0; i < term->count; i++)
        if (block_changes(block, start, term->operand[i]))
            return true;
    return term->symbol != NULL && block_find(block, start, node_writes, term->symbol) != NULL;
}

static gboolean is_written_in(gpointer symbol, G_GNUC_UNUSED gpointer value, gpointer node)
{
    return node_find(node, node_writes, symbol) != NULL;
}

void node_forget_written(const Node *node, GHashTable *by_symbol)
{
    g_hash_table_foreach_remove(by_symbol, is_written_in, (gpointer)node);
}

bool block_breaks(const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        if (node->kind == NODE_BREAK ||
            (node->kind == NODE_IF && (block_breaks(node->body) || block_breaks(node->otherwise))))
            return true;
    }
    return false;
}

static void rewrite_list(Draft *draft, GPtrArray *terms, TermRule rule, gconstpointer data)
{
    for (guint i = 0; i < terms->len; i++)
        terms->pdata[i] = (gpointer)term_rewritten(draft, terms->pdata[i], rule, data);
}

void block_rewrite(Draft *draft, Block *block, guint start, TermRule rule, gconstpointer data)
{
    for (guint i = start; i < block->len; i++) {
        Node *node = block->pdata[i];
        const CTerm **const own[] = {&node->target, &node->value, &node->first, &node->last, &node->step, &node->chunk};
        for (size_t k = 0; k < G_N_ELEMENTS(own); k++)
            *own[k] = term_rewritten(draft, *own[k], rule, data);
        rewrite_list(draft, node->items, rule, data);
        block_rewrite(draft, node->body, 0, rule, data);
        block_rewrite(draft, node->otherwise, 0, rule, data);
    }
}

void draft_rewrite(Draft *draft, TermRule rule, gconstpointer data)
{
    block_rewrite(draft, draft->body, 0, rule, data);
    for (guint i = 0; i < draft->symbols->len; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        for (int d = 0; d < symbol->dims; d++)
            symbol->extent[d] = term_rewritten(draft, symbol->extent[d], rule, data);
    }
    for (guint i = 0; i < draft->agreements->len; i++) {
        Agreement *agreement = draft->agreements->pdata[i];
        agreement->stated = term_rewritten(draft, agreement->stated, rule, data);
        agreement->actual = term_rewritten(draft, agreement->actual, rule, data);
    }
}

const Node *node_construct(const Node *node)
{
    while (node != NULL && !node_is_construct(node, NULL))
        node = node->outer;
    return node;
}
