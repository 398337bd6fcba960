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
           (node->target != NULL && node->kind != NODE_SWAP && is_unknown(node->target, unknowns));
}

static bool is_only_output(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    return node->kind == NODE_PRINT || node->kind == NODE_NOTE;
}

/* As in `if (fclose(file) != 0) exit(1)`. The rest of the program is its other branch. */
static bool is_error_check(const Node *node)
{
    return node->is_guard && block_count(node->body, 0, is_only_output, NULL) == node->body->len;
}

typedef struct {
    const Unknowns *unknowns;
    const Node *dropped;
    Block *reads;
} Salvage;

static bool keep_read(const Term *term, gconstpointer data)
{
    const Salvage *salvage = data;
    if (term->symbol != NULL && term->symbol->kind == SYMBOL_VARIABLE &&
        term_find(term, is_unknown, salvage->unknowns) == NULL)
        g_ptr_array_add(salvage->reads, node_bare_read(salvage->unknowns->draft, salvage->dropped->outer, term));
    return false;
}

static bool keep_reads(const Node *node, gconstpointer salvage)
{
    return node_find_read(node, keep_read, salvage) != NULL;
}

static bool is_shared_unknown(const Term *term, gconstpointer data)
{
    const Salvage *salvage = data;
    return term->symbol != NULL && is_unknown(term, salvage->unknowns) &&
           !symbol_is_local_to(term->symbol, node_construct(salvage->dropped->outer));
}

static bool shares_unknown(const Node *node, gconstpointer salvage)
{
    return node_find_read(node, is_shared_unknown, salvage) != NULL ||
           (node->target != NULL && is_shared_unknown(node->target, salvage));
}

/* Outside parallel loops, each thread may time itself. */
static bool can_drop(const Salvage *salvage)
{
    const Node *node = salvage->dropped, *construct = node_construct(node->outer);
    const bool stores_result =
        node->target != NULL && node->target->symbol->is_result && node->target->symbol->dims > 0;
    return only_prints(node, salvage->unknowns) && !stores_result &&
           (construct == NULL || construct->kind == NODE_MASTER ||
            (construct->kind == NODE_REGION && node_find(node, shares_unknown, salvage) == NULL));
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
        if (is_error_check(node)) {
            draft_note(draft, draft_text(draft, "%s is taken not to end the program here", cause));
            block_splice(draft, block, i--, node->otherwise);
            continue;
        }
        const Salvage salvage = {unknowns, node, draft_list(draft)};
        if (!can_drop(&salvage))
            draft_refuse(draft, "this depends on %s, which has no value in a scenario", cause);
        draft_note(draft, draft_text(draft, "left out what depends on %s", cause));
        /* What it reads can still race. */
        if (node_construct(node->outer) != NULL)
            node_find(node, keep_reads, &salvage);
        if (node->kind == NODE_PRINT) {
            blank_items(unknowns, node);
            g_ptr_array_add(salvage.reads, node);
        }
        block_splice(draft, block, i, salvage.reads);
        i += salvage.reads->len - 1;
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
