#include "sim/input/import/passes.h"

static bool costs(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->count > 0 && term->kind != TERM_CAST &&
           !(term->kind == TERM_OPERATION && element_is_integer(term->type));
}

/* Another thread might write it, and then it matters when it is read. */
static bool may_race(const CTerm *term, gconstpointer outer)
{
    for (const Node *construct = node_construct(outer); construct != NULL; construct = node_construct(construct->outer))
        if (term->symbol != NULL && construct->kind == NODE_REGION && !symbol_is_local_to(term->symbol, construct) &&
            node_find(construct, node_writes, term->symbol) != NULL)
            return true;
    return false;
}

/* `span` begins with the copy's assignment. */
static bool is_needless(const Draft *draft, const Block *span)
{
    const Node *node = span->pdata[0];
    const Symbol *copy = node->target->symbol;
    return node->value->size <= MAX_REPEATED_SIZE && term_find(node->value, costs, NULL) == NULL &&
           term_find(node->value, may_race, node->outer) == NULL && !block_changes(span, 1, node->value) &&
           !block_changes(span, 1, node->target) &&
           block_count(draft->body, 0, node_mentions, copy) == block_count(span, 0, node_mentions, copy);
}

/* Only what follows, up to the copy's last use, has to leave its value alone. */
static Block *until_last_use(Draft *draft, const Block *block, guint position)
{
    const Node *node = block->pdata[position];
    guint end = block->len;
    while (end > position + 1 && node_find(block->pdata[end - 1], node_mentions, node->target->symbol) == NULL)
        end--;
    Block *span = draft_list(draft);
    for (guint i = position; i < end; i++)
        g_ptr_array_add(span, block->pdata[i]);
    return span;
}

static void remove_from(Draft *draft, Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        remove_from(draft, node->body);
        remove_from(draft, node->otherwise);
        if (node->kind != NODE_ASSIGN || !node->target->symbol->is_copy ||
            !is_needless(draft, until_last_use(draft, block, i)))
            continue;
        g_ptr_array_remove_index(block, i--);
        draft_rewrite(draft, term_substitute, &(Substitution){node->target->symbol, node->value});
    }
}

void remove_copies(Draft *draft)
{
    remove_from(draft, draft->body);
}
