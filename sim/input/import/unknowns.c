/* Programs time themselves and print the number of threads. That may go, as long as nothing else depends on it. */
#include "sim/input/import/passes.h"
#include "sim/input/import/taint.h"

typedef struct {
    Draft *draft;
    GHashTable *by_node;
    const Taint *taint; /* at the statement in hand */
} Unknowns;

static bool is_unknown(const CTerm *term, gconstpointer unknowns)
{
    return term_is_tainted(term, ((const Unknowns *)unknowns)->taint);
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

typedef struct {
    const Unknowns *unknowns;
    const Node *dropped;
    Block *reads;
} Salvage;

static bool keep_read(const CTerm *term, gconstpointer data)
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

static bool is_shared_unknown(const CTerm *term, gconstpointer data)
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

/* A size is no statement, so it would take the value that the variable had before the dropped assignment. */
static bool withhold_from_sizes(const Node *node, gconstpointer data)
{
    Draft *draft = (Draft *)data;
    for (guint i = 0; node->target != NULL && node->target->count == 0 && i < draft->symbols->len; i++) {
        Symbol *array = draft->symbols->pdata[i];
        for (int d = 0; d < array->dims; d++)
            if (term_mentions(array->extent[d], node->target->symbol))
                array->extent[d] = term_substituted(draft, array->extent[d], node->target->symbol,
                                                    term_worded(draft, TERM_UNKNOWN, node->target->type, "a size"));
    }
    return false;
}

/* What sets a timer to 0 can go with the rest of the timing. */
static bool mark_as_bookkeeping(const Node *node, G_GNUC_UNUSED gconstpointer data)
{
    if (node->target != NULL && node->target->count == 0)
        node->target->symbol->is_bookkeeping = true;
    return false;
}

static void remove_from(const Unknowns *around, Block *block)
{
    Draft *draft = around->draft;
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        Unknowns here = *around;
        const Unknowns *unknowns = &here;
        if (g_hash_table_contains(here.by_node, node))
            here.taint = g_hash_table_lookup(here.by_node, node);
        const bool stores = node->target != NULL && is_unknown(node->target, unknowns);
        const CTerm *read = node_find_read(node, is_unknown, unknowns);
        if (read == NULL && !stores) {
            remove_from(unknowns, node->body);
            remove_from(unknowns, node->otherwise);
            continue;
        }
        const char *cause = taint_cause(here.taint, read != NULL ? read : node->target);
        draft->at = node->origin;
        if (node_is_error_check(node)) {
            draft_note(draft, draft_text(draft, "%s is taken not to end the program here", cause));
            block_splice(draft, block, i--, node->otherwise);
            continue;
        }
        const Salvage salvage = {unknowns, node, draft_list(draft)};
        if (!can_drop(&salvage)) {
            draft_object(draft, "this depends on %s, which has no value in a scenario", cause);
            node_mark_gap(draft, node->outer);
            remove_from(unknowns, node->body);
            remove_from(unknowns, node->otherwise);
            continue;
        }
        draft_note(draft, draft_text(draft, "left out what depends on %s", cause));
        node_find(node, withhold_from_sizes, draft);
        node_find(node, mark_as_bookkeeping, NULL);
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
    remove_from(&(Unknowns){.draft = draft, .by_node = taint_by_node(draft)}, draft->body);
}
