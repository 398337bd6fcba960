/* Programs time themselves and print the number of threads. That may go, as long as nothing else depends on it. */
#include "model/import/passes.h"

typedef struct {
    Draft *draft;
    GPtrArray *symbols, *causes; /* what holds an unknown value, and the name of its source */
} Unknowns;

static const char *cause_of(const Unknowns *unknowns, const Term *term)
{
    guint position = 0;
    if (term->kind == TERM_UNKNOWN)
        return term->text;
    return g_ptr_array_find(unknowns->symbols, term->symbol, &position) ? unknowns->causes->pdata[position] : NULL;
}

static bool is_unknown(const Term *term, gconstpointer unknowns)
{
    return cause_of(unknowns, term) != NULL;
}

static bool spreads(const Node *node, gconstpointer unknowns)
{
    return node->kind == NODE_ASSIGN && !is_unknown(node->target, unknowns) &&
           node_find_read(node, is_unknown, unknowns) != NULL;
}

static bool only_prints(const Node *node, const Unknowns *unknowns)
{
    const Block *const branches[] = {node->body, node->otherwise};
    for (size_t b = 0; b < G_N_ELEMENTS(branches); b++)
        for (guint i = 0; i < branches[b]->len; i++)
            if (!only_prints(branches[b]->pdata[i], unknowns))
                return false;
    return node->kind == NODE_IF || node->kind == NODE_PRINT || node->kind == NODE_NOTE ||
           (node->kind == NODE_ASSIGN && is_unknown(node->target, unknowns));
}

static void blank_items(const Unknowns *unknowns, Node *print)
{
    for (guint i = 0; i < print->items->len; i++)
        if (term_find(print->items->pdata[i], is_unknown, unknowns) != NULL)
            print->items->pdata[i] = (gpointer)term_worded(unknowns->draft, TERM_TEXT, TYPE_INT32, "?");
}

static void remove_from(const Unknowns *unknowns, Block *block)
{
    Draft *draft = unknowns->draft;
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        const bool stores = node->target != NULL && is_unknown(node->target, unknowns);
        const Term *read = node_find_read(node, is_unknown, unknowns);
        if (read == NULL && !stores) {
            remove_from(unknowns, node->body);
            remove_from(unknowns, node->otherwise);
            continue;
        }
        const char *cause = cause_of(unknowns, read != NULL ? read : node->target);
        draft->at = node->origin;
        const Node *construct = node_construct(node->outer);
        if ((construct != NULL && construct->kind != NODE_MASTER) || !only_prints(node, unknowns) ||
            (stores && node->target->symbol->is_result && node->target->symbol->dims > 0))
            draft_refuse(draft, "this depends on %s, which has no value in a scenario", cause);
        draft_note(draft, draft_text(draft, "left out what depends on %s", cause));
        if (node->kind == NODE_PRINT)
            blank_items(unknowns, node);
        else
            g_ptr_array_remove_index(block, i--);
    }
}

void remove_unknowns(Draft *draft)
{
    const Unknowns unknowns = {draft, draft_list(draft), draft_list(draft)};
    for (const Node *node = NULL; (node = block_find(draft->body, 0, spreads, &unknowns)) != NULL;) {
        g_ptr_array_add(unknowns.causes, (gpointer)cause_of(&unknowns, node_find_read(node, is_unknown, &unknowns)));
        g_ptr_array_add(unknowns.symbols, node->target->symbol);
    }
    remove_from(&unknowns, draft->body);
}
