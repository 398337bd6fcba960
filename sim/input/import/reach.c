/* A program that needs arguments prints its usage and ends. Its scenario would verify, without running a loop. So the
 * draft is followed at its parameters' defaults, as far as numbers that are known decide its branches. */
#include "model/eval/kernels.h"
#include "sim/input/import/passes.h"

typedef struct {
    Draft *draft;
    GHashTable *known; /* Symbol to its number */
    bool met_parallel_loop;
} DefaultRun;

/* Terms fold only integers by themselves. */
static const CTerm *evaluated(Draft *draft, const CTerm *term, gconstpointer known)
{
    const CTerm *number = g_hash_table_lookup((GHashTable *)known, term->symbol);
    if (number != NULL)
        return number;
    const CTerm *left = term->operand[0], *right = term->operand[1];
    if (term->count == 0 || left->kind != TERM_NUMBER || element_is_integer(left->type))
        return term;
    if (term->kind == TERM_CAST && !element_is_integer(term->type))
        return term_number(draft, term->type, element_convert(term->type, left->type, &left->number));
    if (term->count != 2 || right->kind != TERM_NUMBER || right->type != left->type ||
        operator_info(term->op)->result != RESULT_TRUTH || term->op == OP_AND || term->op == OP_OR)
        return term;
    Scalar truth = {0};
    kernel_for(term->op, left->type)(&truth, &left->number, &right->number, 1, KERNEL_LANEWISE);
    return term_integer(draft, TYPE_INT32, truth.int64);
}

static const CTerm *value_of(const DefaultRun *reach, const CTerm *term)
{
    return term_rewritten(reach->draft, term_at_defaults(reach->draft, term), evaluated, reach->known);
}

static void follow(DefaultRun *reach, const Block *block);

static void follow_decided(DefaultRun *reach, const Node *choice, bool holds)
{
    Draft *draft = reach->draft;
    const Block *taken = holds ? choice->body : choice->otherwise, *skipped = holds ? choice->otherwise : choice->body;
    if (block_find(skipped, 0, node_is_parallel, NULL) != NULL && block_find(taken, 0, node_is_loop, NULL) == NULL) {
        draft->at = draft->detour = choice->origin;
        if (choice->is_guard && holds)
            draft_object(draft, ENDS_WITHOUT_ARGUMENTS);
    }
    follow(reach, taken);
}

static void follow(DefaultRun *reach, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        Node *node = block->pdata[i];
        const CTerm *value = value_of(reach, node->value);
        if (node->kind == NODE_IF && term_is_integer(value)) {
            follow_decided(reach, node, !term_is(value, 0));
            continue;
        }
        if (node->is_guard)
            follow(reach, node->otherwise);
        reach->met_parallel_loop |= node_find(node, node_is_parallel, NULL) != NULL;
        node_forget_written(node, reach->known);
        if (node->kind == NODE_ASSIGN && node->target->count == 0 && value->kind == TERM_NUMBER)
            g_hash_table_insert(reach->known, node->target->symbol, (gpointer)value);
    }
}

void check_loops_are_reached(Draft *draft, bool more_may_become_parallel)
{
    const guint refusals = refusals_count(draft->refusals);
    DefaultRun reach = {.draft = draft, .known = draft_table(draft)};
    /* Globals start at 0 without an assignment. */
    for (guint i = 0; i < draft->symbols->len; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        if (symbol->kind == SYMBOL_VARIABLE && symbol->dims == 0)
            g_hash_table_insert(reach.known, symbol, (gpointer)term_integer(draft, symbol->type, 0));
    }
    follow(&reach, draft->body);
    if (reach.met_parallel_loop || more_may_become_parallel || draft->detour.file == NULL ||
        refusals_count(draft->refusals) > refusals)
        return;
    draft->at = draft->detour;
    draft_object(draft, "without arguments this branch leads past every parallel loop; give them defaults, or use "
                        "--function");
}
