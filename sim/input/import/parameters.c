/* A variable that is set once, from constants, and that a size or a bound follows from, becomes a parameter. */
#include "sim/input/import/passes.h"

/* Its only assignment, if that comes before all its uses and no two threads make it. Else NULL. */
static Block *find_definition(const Draft *draft, Block *block, const Symbol *symbol, guint *position)
{
    guint i = 0;
    while (i < block->len && node_find(block->pdata[i], node_mentions, symbol) == NULL)
        i++;
    if (i == block->len)
        return NULL;
    const Node *node = block->pdata[i];
    if (!node_mentions(node, symbol)) {
        Block *found = find_definition(draft, node->body, symbol, position);
        return found != NULL ? found : find_definition(draft, node->otherwise, symbol, position);
    }
    const Node *construct = node_construct(node->outer);
    *position = i;
    return node->kind == NODE_ASSIGN && !node_reads(node, symbol) &&
                   (construct == NULL || symbol_is_local_to(symbol, construct)) &&
                   block_count(draft->body, 0, node_writes, symbol) == 1 &&
                   block_count(draft->body, 0, node_mentions, symbol) == block_count(block, i, node_mentions, symbol)
               ? block
               : NULL;
}

/* `seen` keeps a chain of definitions from being followed again for each use. */
static bool is_constant(Draft *draft, const CTerm *term, GHashTable *seen)
{
    for (int i = 0; i < term->count; i++)
        if (!is_constant(draft, term->operand[i], seen))
            return false;
    const Symbol *symbol = term->symbol;
    if (symbol == NULL || symbol->kind == SYMBOL_PARAMETER || !g_hash_table_add(seen, (gpointer)symbol))
        return true;
    if (symbol->kind != SYMBOL_VARIABLE || symbol->dims > 0 || symbol->is_result ||
        (!element_is_integer(symbol->type) && symbol->type != TYPE_DOUBLE))
        return false;
    guint position = 0;
    const Block *block = find_definition(draft, draft->body, symbol, &position);
    return block != NULL && is_constant(draft, ((const Node *)block->pdata[position])->value, seen);
}

static bool can_be_parameter(Draft *draft, Symbol *symbol)
{
    const CTerm *variable = term_variable(draft, symbol);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return is_constant(draft, variable, seen);
}

static void promote_all(Draft *draft, const CTerm *term);

static void promote(Draft *draft, Symbol *symbol)
{
    guint position = 0;
    if (symbol->kind != SYMBOL_VARIABLE || !can_be_parameter(draft, symbol))
        return;
    Block *block = find_definition(draft, draft->body, symbol, &position);
    const Node *definition = g_ptr_array_steal_index(block, position);
    promote_all(draft, definition->value);
    symbol->kind = SYMBOL_PARAMETER;
    symbol->value = definition->value;
    symbol->scope = NULL;
}

static void promote_all(Draft *draft, const CTerm *term)
{
    for (int i = 0; term != NULL && i < term->count; i++)
        promote_all(draft, term->operand[i]);
    if (term != NULL && term->symbol != NULL)
        promote(draft, term->symbol);
}

static void list_loops(const Block *block, GPtrArray *loops)
{
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        if (node_is_loop(node, NULL))
            g_ptr_array_add(loops, node);
        list_loops(node->body, loops);
        list_loops(node->otherwise, loops);
    }
}

void choose_parameters(Draft *draft)
{
    for (guint i = 0; i < draft->symbols->len; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        if (symbol->is_setting)
            promote(draft, symbol);
        for (int d = 0; d < symbol->dims; d++)
            promote_all(draft, symbol->extent[d]);
    }
    for (guint i = 0; i < draft->agreements->len; i++)
        promote_all(draft, ((const Agreement *)draft->agreements->pdata[i])->stated);
    GPtrArray *loops = draft_list(draft);
    list_loops(draft->body, loops);
    for (guint i = 0; i < loops->len; i++) {
        const Node *loop = loops->pdata[i];
        const CTerm *const bounds[] = {loop->value, loop->first, loop->last, loop->step, loop->chunk};
        for (size_t k = 0; k < G_N_ELEMENTS(bounds); k++)
            promote_all(draft, bounds[k]);
    }
}
