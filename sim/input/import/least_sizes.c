/* A program that prints a[5] or a[n - 3] is not meant for smaller sizes. Saying so lets `prove` look for real faults.
 */
#include "sim/input/import/passes.h"
#include "sim/input/import/sizes.h"

typedef struct {
    Draft *draft;
    GPtrArray *bounds; /* CTerm: "size >= number" */
} Least;

/* That `size` is at least `least`, if that is news and holds as the program is written. */
static void require(const Least *sizes, const CTerm *size, int64_t least)
{
    Draft *draft = sizes->draft;
    int64_t amount = 0;
    const CTerm *base = size_split(draft, size, &amount);
    const CTerm *bound = term_operation(draft, OP_GE, TYPE_INT32, base, size_number(draft, least - amount));
    if (least - amount <= 1 || bound->kind == TERM_NUMBER || !term_is(term_at_defaults(draft, bound), 1))
        return;
    for (guint i = 0; i < sizes->bounds->len; i++) {
        const CTerm *known = sizes->bounds->pdata[i];
        if (!term_equal(known->operand[0], base))
            continue;
        if (known->operand[1]->number.int64 < least - amount)
            sizes->bounds->pdata[i] = (gpointer)bound;
        return;
    }
    g_ptr_array_add(sizes->bounds, (gpointer)bound);
}

static bool note_subscripts(const CTerm *term, gconstpointer data)
{
    const Least *sizes = data;
    for (int d = 0; term->kind == TERM_REFERENCE && d < term->count; d++) {
        const CTerm *subscript = term->operand[d];
        if (term_is_integer(subscript) && subscript->number.int64 < INT32_MAX)
            require(sizes, term->symbol->extent[d], subscript->number.int64 + 1);
        else if (term_has_only_parameters(subscript))
            require(sizes, subscript, 0);
    }
    return false;
}

static bool is_conditional(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->kind == TERM_CHOICE || term->op == OP_AND || term->op == OP_OR;
}

/* What stands under a condition may well be kept from small sizes by it. */
static void note_block(const Least *sizes, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        term_find(node->target, note_subscripts, sizes);
        if (node_find_read(node, is_conditional, NULL) == NULL)
            node_find_read(node, note_subscripts, sizes);
        if (node->kind != NODE_IF)
            note_block(sizes, node->body);
    }
}

void assume_least_sizes(Draft *draft)
{
    const Least sizes = {draft, draft_list(draft)};
    note_block(&sizes, draft->body);
    g_ptr_array_extend(draft->assumptions, sizes.bounds, NULL, NULL);
}
