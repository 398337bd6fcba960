/* Every C loop starts as a `while`. Those that count become a `for`, whose bounds the analyses can use. */
#include "sim/input/import/flow.h"
#include "sim/input/import/passes.h"
#include "sim/input/import/sizes.h"

typedef struct {
    Symbol *counter;
    Operator test; /* with the counter on the left */
    const CTerm *bound, *step;
} Count;

static bool is_counter(const CTerm *term, const Symbol *counter)
{
    return term_without_implicit_casts(term)->symbol == counter;
}

static bool read_step(Draft *draft, const Node *last, Count *count)
{
    if (last == NULL || last->kind != NODE_ASSIGN || last->target->count > 0 || !element_is_integer(last->target->type))
        return false;
    count->counter = last->target->symbol;
    const CTerm *sum = term_without_implicit_casts(last->value);
    if ((sum->op != OP_ADD && sum->op != OP_SUB) || !element_is_integer(sum->type))
        return false;
    const int side = is_counter(sum->operand[0], count->counter) ? 0 : 1;
    count->step = size_from(draft, sum->operand[1 - side]);
    if (sum->op == OP_SUB)
        count->step = term_operation(draft, OP_NEG, TYPE_INT64, count->step, NULL);
    return is_counter(sum->operand[side], count->counter) && (side == 0 || sum->op == OP_ADD) &&
           !term_is(count->step, 0);
}

static bool read_test(Draft *draft, const Node *loop, Count *count, bool is_promised)
{
    const CTerm *condition = loop->value;
    static const Operator mirrored[OP_COUNT] = {
        [OP_LT] = OP_GT, [OP_LE] = OP_GE, [OP_GT] = OP_LT, [OP_GE] = OP_LE, [OP_NE] = OP_NE};
    if (mirrored[condition->op] == OP_NONE || !element_is_integer(condition->operand[0]->type))
        return false;
    const int side = is_counter(condition->operand[0], count->counter) ? 0 : 1;
    count->test = side == 0 ? condition->op : mirrored[condition->op];
    count->bound = size_from(draft, condition->operand[1 - side]);
    /* With a break, it may be meant to run away from its bound. */
    if ((count->test == OP_NE || !term_is_integer(count->step)) && block_breaks(loop->body))
        return false;
    if (count->test == OP_NE && (term_is(count->step, 1) || term_is(count->step, -1)))
        count->test = term_is(count->step, 1) ? OP_LT : OP_GT;
    const bool rises = count->test == OP_LT || count->test == OP_LE;
    if (is_promised && !rises && !term_is_integer(count->step) && step_rises(count->step))
        count->step = term_operation(draft, OP_NEG, TYPE_INT64,
                                     term_operation(draft, OP_NEG, TYPE_INT64, count->step, NULL), NULL);
    return is_counter(condition->operand[side], count->counter) && count->test != OP_NE &&
           rises == step_rises(count->step);
}

static bool may_be_negative(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->op == OP_SUB || term->op == OP_NEG || (term_is_integer(term) && term->number.int64 < 0) ||
           (term->symbol != NULL && term->symbol->kind == SYMBOL_VARIABLE && !type_is_unsigned(term->type));
}

/* A narrow or unsigned counter can wrap round, and a loop may rely on that. */
static bool may_wrap(const Count *count, const Node *loop, const CTerm *first)
{
    if (element_info(count->counter->type)->size < sizeof(int32_t))
        return true;
    if (!type_is_unsigned(loop->value->operand[0]->type))
        return false;
    if (count->test == OP_LT || count->test == OP_LE)
        return term_find(first, may_be_negative, NULL) != NULL ||
               (term_is_integer(count->bound) && count->bound->number.int64 < 0) ||
               (count->bound->op == OP_SUB && block_breaks(loop->body));
    const bool stops_above_zero = count->test == OP_GT || (term_is_integer(count->bound) && !term_is(count->bound, 0));
    return !term_is(count->step, -1) || !stops_above_zero;
}

Symbol *count_loop(Draft *draft, Block *block, guint position, bool is_promised)
{
    Node *loop = block->pdata[position];
    Count count = {0};
    if (loop->kind != NODE_WHILE || !read_step(draft, block_last(loop->body), &count) ||
        !read_test(draft, loop, &count, is_promised) || block_count(loop->body, 0, node_writes, count.counter) > 1 ||
        block_changes(loop->body, 0, count.bound) || block_changes(loop->body, 0, count.step))
        return NULL;
    Node *start = position > 0 ? block->pdata[position - 1] : NULL;
    const bool has_start = start != NULL && start->kind == NODE_ASSIGN && start->target->symbol == count.counter;
    const CTerm *first = size_from(draft, has_start ? start->value : term_variable(draft, count.counter));
    count.counter->is_bookkeeping = true;
    if (!is_promised &&
        (may_wrap(&count, loop, first) || flow_is_live_after(draft, loop, count.counter, LOOPS_MAY_BE_EMPTY)))
        return NULL;

    /* Threads that share the counter race on it, so that write has to stay. */
    const Node *construct = node_construct(loop->outer);
    const Node *region =
        construct == NULL || construct->kind == NODE_REGION ? construct : node_construct(construct->outer);
    const bool races = !is_promised && region != NULL && !symbol_is_local_to(count.counter, region);
    if (races && !has_start)
        return NULL;
    if (races)
        start->comment = draft_text(draft, "%s is shared", count.counter->name);
    else if (has_start)
        g_ptr_array_remove_index(block, position - 1);

    loop->kind = NODE_FOR;
    loop->value = NULL;
    loop->first = races && term_mentions(first, count.counter) ? size_from(draft, start->target) : first;
    loop->last = size_plus(draft, count.bound, count.test == OP_LT ? -1 : count.test == OP_GT ? 1 : 0);
    loop->step = count.step;
    loop->index = symbol_new(draft, count.counter->name, count.counter->type, loop);
    loop->index->kind = SYMBOL_INDEX;
    g_ptr_array_remove_index(loop->body, loop->body->len - 1);
    block_rewrite(draft, loop->body, 0, term_substitute,
                  &(Substitution){count.counter, term_variable(draft, loop->index)});
    return count.counter;
}

static void count_in(Draft *draft, Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        const guint length = block->len;
        draft->at = node->origin;
        count_loop(draft, block, i, false);
        i -= length - block->len;
        count_in(draft, node->body);
        count_in(draft, node->otherwise);
    }
}

void count_loops(Draft *draft)
{
    count_in(draft, draft->body);
}
