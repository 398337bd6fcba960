/* An array whose size the source doesn't give is made as large as its subscripts can get. */
#include "sim/input/import/passes.h"
#include "sim/input/import/sizes.h"

typedef struct {
    Draft *draft;
    Symbol *array;
    int dimension;
    GPtrArray *greatest; /* CTerm: candidates for the last subscript */
} ExtentInference;

static const CTerm *limit(Draft *draft, const CTerm *term, bool is_upper);

static const CTerm *limit_of_symbol(Draft *draft, const Symbol *symbol, bool is_upper)
{
    const Node *node = block_find(draft->body, 0, node_writes, symbol);
    if (node == NULL || symbol->dims > 0 || block_count(draft->body, 0, node_writes, symbol) > 1)
        return NULL;
    if (node->kind == NODE_ASSIGN)
        return block_find(draft->body, 0, node_mentions, symbol) == node && !node_reads(node, symbol)
                   ? limit(draft, node->value, is_upper)
                   : NULL;
    const bool rises = step_rises(node->step);
    return limit(draft, rises == is_upper ? node->last : node->first, is_upper);
}

static const CTerm *limit_of_choice(Draft *draft, const CTerm *a, const CTerm *b, Operator pick, bool is_upper)
{
    const CTerm *left = limit(draft, a, is_upper), *right = limit(draft, b, is_upper);
    if (left != NULL && right != NULL)
        return term_operation(draft, pick, TYPE_INT64, left, right);
    return (pick == OP_MIN) != is_upper ? NULL : left != NULL ? left : right;
}

/* A bound in terms of parameters, or NULL. Factors and divisors are taken not to be negative. */
static const CTerm *limit(Draft *draft, const CTerm *term, bool is_upper)
{
    if (!element_is_integer(term->type))
        return NULL;
    if (term_has_only_parameters(term))
        return size_from(draft, term);
    if (term->kind == TERM_CAST || term->kind == TERM_REFERENCE)
        return term->kind == TERM_CAST ? limit(draft, term->operand[0], is_upper)
                                       : limit_of_symbol(draft, term->symbol, is_upper);
    if (term->kind == TERM_CHOICE)
        return limit_of_choice(draft, term->operand[1], term->operand[2], is_upper ? OP_MAX : OP_MIN, is_upper);
    if (term->op == OP_MIN || term->op == OP_MAX)
        return limit_of_choice(draft, term->operand[0], term->operand[1], term->op, is_upper);
    const bool reverses = term->op == OP_SUB || term->op == OP_DIV;
    const CTerm *right = term->count == 2 ? limit(draft, term->operand[1], is_upper != reverses) : NULL;
    if (right != NULL && (term->op == OP_REM || term->op == OP_BIT_AND))
        return is_upper ? size_plus(draft, right, -(term->op == OP_REM)) : size_number(draft, 0);
    const CTerm *left = limit(draft, term->operand[0], is_upper);
    if (left == NULL || right == NULL)
        return NULL;
    return term->op == OP_ADD   ? size_sum(draft, left, right)
           : term->op == OP_SUB ? size_difference(draft, left, right)
           : term->op == OP_MUL ? size_product(draft, left, right)
           : term->op == OP_DIV ? size_quotient(draft, left, right)
                                : NULL;
}

/* Of candidates that differ by a constant, only the greatest stays. */
static void add_candidate(const ExtentInference *inference, const CTerm *candidate)
{
    int64_t amount = 0, other = 0;
    const CTerm *base = size_split(inference->draft, candidate, &amount);
    for (guint i = 0; i < inference->greatest->len; i++) {
        if (term_equal(base, size_split(inference->draft, inference->greatest->pdata[i], &other))) {
            inference->greatest->pdata[i] = (gpointer)size_plus(inference->draft, base, MAX(amount, other));
            return;
        }
    }
    g_ptr_array_add(inference->greatest, (gpointer)candidate);
}

static bool has_no_limit(const CTerm *term, gconstpointer data)
{
    const ExtentInference *inference = data;
    if (term->symbol != inference->array || term->count == 0)
        return false;
    const CTerm *greatest = limit(inference->draft, term->operand[inference->dimension], true);
    if (greatest != NULL)
        add_candidate(inference, greatest);
    return greatest == NULL;
}

static bool defeats_inference(const Node *node, gconstpointer inference)
{
    return node_find_read(node, has_no_limit, inference) != NULL ||
           (node->target != NULL && has_no_limit(node->target, inference));
}

static const CTerm *inferred_extent(Draft *draft, Symbol *array, int dimension)
{
    const ExtentInference inference = {draft, array, dimension, draft_list(draft)};
    const Node *obstacle = block_find(draft->body, 0, defeats_inference, &inference);
    if (obstacle != NULL) {
        draft->at = obstacle->origin;
        draft_refuse(draft, "the size of '%s' is not given, and can't be told from this subscript; declare it as %s[n]",
                     array->name, array->name);
    }
    const CTerm *extent = NULL;
    for (guint i = 0; i < inference.greatest->len; i++) {
        const CTerm *needed = size_plus(draft, inference.greatest->pdata[i], 1);
        extent = extent == NULL ? needed : term_operation(draft, OP_MAX, TYPE_INT64, extent, needed);
    }
    return extent != NULL ? extent : size_number(draft, 1);
}

/* Swapped arrays need one shape. */
static bool equalise_swapped(const Node *node, gconstpointer draft)
{
    for (int d = 0; node->kind == NODE_SWAP && d < node->target->symbol->dims; d++) {
        Symbol *a = node->target->symbol, *b = node->value->symbol;
        if (a->is_input && b->is_input && !term_equal(a->extent[d], b->extent[d]))
            a->extent[d] = b->extent[d] =
                term_operation((Draft *)draft, OP_MAX, TYPE_INT64, a->extent[d], b->extent[d]);
    }
    return false;
}

static const CTerm *without_first_subscript(Draft *draft, const CTerm *term, gconstpointer symbol)
{
    return term->symbol == symbol && term->count > 0
               ? term_element(draft, term->symbol, term->operand + 1, term->count - 1)
               : term;
}

static bool leaves_first_row(const CTerm *term, gconstpointer symbol)
{
    return term->symbol == symbol && (term->count == 0 || !term_is(term->operand[0], 0));
}

static bool needs_first_subscript(const Node *node, gconstpointer symbol)
{
    return node_find_read(node, leaves_first_row, symbol) != NULL ||
           term_find(node->target, leaves_first_row, symbol) != NULL;
}

/* `double (*A)[N][M]` points at one array, not at a list of them. */
static void drop_single_row(Draft *draft, Symbol *array)
{
    if (array->dims < 2 || array->table != NULL || !term_is(array->extent[0], 1) ||
        block_find(draft->body, 0, needs_first_subscript, array) != NULL)
        return;
    block_rewrite(draft, draft->body, 0, without_first_subscript, array);
    array->dims--;
    for (int d = 0; d < array->dims; d++)
        array->extent[d] = array->extent[d + 1];
}

static const CTerm *simplified(Draft *draft, const CTerm *size)
{
    return size->op == OP_DIV ? size_quotient(draft, size->operand[0], size->operand[1]) : size_from(draft, size);
}

static void check_agreement(Draft *draft, const Agreement *agreement)
{
    const CTerm *stated = simplified(draft, agreement->stated), *actual = simplified(draft, agreement->actual);
    const CTerm *equal = term_operation(draft, OP_EQ, TYPE_INT32, stated, actual);
    draft->at = agreement->origin;
    if (term_equal(stated, actual))
        return;
    if (!term_is(term_at_defaults(draft, equal), 1))
        draft_object(draft, "%s", agreement->complaint);
    g_ptr_array_add(draft->assumptions, (gpointer)equal);
}

typedef struct {
    Draft *draft;
    Symbol *array;
} Sizing;

static void settle_array(gpointer data)
{
    Draft *draft = ((const Sizing *)data)->draft;
    Symbol *array = ((const Sizing *)data)->array;
    draft->at = array->origin;
    for (int d = 0; d < array->dims; d++) {
        const CTerm *given = array->extent[d];
        array->extent[d] = given != NULL ? simplified(draft, given) : inferred_extent(draft, array, d);
        if (!term_has_only_parameters(array->extent[d]))
            draft_refuse(draft, "the size of '%s' must follow from constants, or from variables that are set once",
                         array->name);
    }
    drop_single_row(draft, array);
}

void settle_extents(Draft *draft)
{
    bool are_settled = true;
    for (guint i = 0; i < draft->symbols->len; i++) {
        Symbol *symbol = draft->symbols->pdata[i];
        if (symbol->dims > 0 &&
            (symbol->is_input || symbol->is_measured || block_find(draft->body, 0, node_mentions, symbol) != NULL))
            are_settled &= draft_attempt(draft, settle_array, &(Sizing){.draft = draft, .array = symbol});
    }
    if (!are_settled)
        return;
    block_find(draft->body, 0, equalise_swapped, draft);
    for (guint i = 0; i < draft->agreements->len; i++)
        check_agreement(draft, draft->agreements->pdata[i]);
}
