/*
 * Each piece of the draft is walked for the sets of one array's elements that it reads and that it writes. Every index
 * and every scalar that stays the same is an isl parameter, so the sets still say which iteration touches what; an
 * inner loop's index is projected out as the walk leaves that loop. Two pieces may conflict if what one writes meets
 * what the other touches. What isn't affine is left unconstrained, so the sets are only ever too large, and an empty
 * intersection is a proof.
 */
#include "sim/input/import/dependence.h"

#include "model/polyhedra/polyhedra.h"

#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <string.h>

enum { MAX_ISL_OPERATIONS = 2000000 };

typedef struct {
    isl_ctx *ctx;
    Draft *draft;      /* for the defaults, if they are used */
    const Node *frame; /* what this writes doesn't stay the same */
    const Symbol *array;
    bool met_non_affine;
    GHashTable *values; /* Symbol to isl_pw_aff, for indices and temporaries */
    GPtrArray *opaque;  /* CTerm: not affine, but the same throughout */
    isl_set *domain;    /* of parameters: when the walk's statement runs */
    isl_set *read, *written;
} DependenceWalk;

static __isl_give isl_set *anywhere(const DependenceWalk *walk)
{
    return isl_set_universe(isl_space_params_alloc(walk->ctx, 0));
}

static __isl_give isl_pw_aff *named(const DependenceWalk *walk, const char *name, gconstpointer identity)
{
    return isl_pw_aff_param_on_domain_id(anywhere(walk), isl_id_alloc(walk->ctx, name, (gpointer)identity));
}

static __isl_give isl_pw_aff *affine(const DependenceWalk *walk, const CTerm *term);

/* Unsigned arithmetic is followed as if it didn't wrap. That is safe for a subscript, but not for a comparison. */
static bool may_wrap(const CTerm *term, G_GNUC_UNUSED gconstpointer data)
{
    return term->type == TYPE_UINT32 || term->type == TYPE_UINT64;
}

/* Where it holds, exactly; or NULL. */
static __isl_give isl_set *truth(const DependenceWalk *walk, const CTerm *term)
{
    static isl_set *(*const compare[OP_COUNT])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LT] = isl_pw_aff_lt_set, [OP_LE] = isl_pw_aff_le_set, [OP_GT] = isl_pw_aff_gt_set,
        [OP_GE] = isl_pw_aff_ge_set, [OP_EQ] = isl_pw_aff_eq_set, [OP_NE] = isl_pw_aff_ne_set};
    if (term->op == OP_AND || term->op == OP_OR)
        return (term->op == OP_AND ? isl_set_intersect : isl_set_union)(truth(walk, term->operand[0]),
                                                                        truth(walk, term->operand[1]));
    if (term->op == OP_NOT)
        return isl_set_complement(truth(walk, term->operand[0]));
    if (term_find(term, may_wrap, NULL) != NULL)
        return NULL;
    return compare[term->op] != NULL ? compare[term->op](affine(walk, term->operand[0]), affine(walk, term->operand[1]))
                                     : isl_pw_aff_non_zero_set(affine(walk, term));
}

static __isl_give isl_pw_aff *affine_variable(const DependenceWalk *walk, const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_PARAMETER && walk->draft != NULL)
        return affine(walk, term_at_defaults(walk->draft, symbol->value));
    if (g_hash_table_contains(walk->values, symbol))
        return isl_pw_aff_copy(g_hash_table_lookup(walk->values, symbol));
    return symbol->dims == 0 && node_find(walk->frame, node_writes, symbol) == NULL ? named(walk, symbol->name, symbol)
                                                                                    : NULL;
}

static __isl_give isl_pw_aff *affine_operation(const DependenceWalk *walk, const CTerm *term)
{
    static isl_pw_aff *(*const combine[OP_COUNT])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_ADD] = isl_pw_aff_add,    [OP_SUB] = isl_pw_aff_sub,    [OP_MUL] = isl_pw_aff_mul,
        [OP_DIV] = isl_pw_aff_tdiv_q, [OP_REM] = isl_pw_aff_tdiv_r, [OP_MIN] = isl_pw_aff_min,
        [OP_MAX] = isl_pw_aff_max};
    const bool is_modular = term->op == OP_ADD || term->op == OP_SUB || term->op == OP_MUL;
    if (term->op == OP_NEG)
        return isl_pw_aff_neg(affine(walk, term->operand[0]));
    if (combine[term->op] == NULL || (!is_modular && term_find(term, may_wrap, NULL) != NULL))
        return NULL;
    g_autoptr(isl_pw_aff) left = affine(walk, term->operand[0]);
    g_autoptr(isl_pw_aff) right = affine(walk, term->operand[1]);
    const bool divides = term->op == OP_DIV || term->op == OP_REM;
    g_autoptr(isl_set) positive = isl_pw_aff_pos_set(isl_pw_aff_copy(right));
    if (divides && (isl_pw_aff_is_cst(right) != isl_bool_true || isl_set_plain_is_universe(positive) != isl_bool_true))
        return NULL;
    return combine[term->op](g_steal_pointer(&left), g_steal_pointer(&right));
}

/* isl passes a NULL on, and fails by itself on a product of variables. */
static __isl_give isl_pw_aff *affine_by_parts(const DependenceWalk *walk, const CTerm *term)
{
    if (!element_is_integer(term->type) ||
        (term->kind == TERM_CAST && element_info(term->type)->size < sizeof(int32_t)))
        return NULL;
    switch (term->kind) {
    case TERM_NUMBER:
        return isl_pw_aff_val_on_domain(anywhere(walk), isl_val_int_from_si(walk->ctx, term->number.int64));
    case TERM_REFERENCE:
        return affine_variable(walk, term->symbol);
    case TERM_CAST:
        return affine(walk, term->operand[0]);
    case TERM_CHOICE:
        return isl_pw_aff_cond(isl_set_indicator_function(truth(walk, term->operand[0])),
                               affine(walk, term->operand[1]), affine(walk, term->operand[2]));
    case TERM_TEXT:
    case TERM_UNKNOWN:
    case TERM_OPERATION:
        break;
    }
    return affine_operation(walk, term);
}

static bool changes_in(const CTerm *term, gconstpointer frame)
{
    return term->symbol != NULL && node_find(frame, node_writes, term->symbol) != NULL;
}

/* NULL if it isn't. For a loop over j, the i * n of a[i * n + j] is one more parameter. */
static __isl_give isl_pw_aff *affine(const DependenceWalk *walk, const CTerm *term)
{
    isl_pw_aff *function = affine_by_parts(walk, term);
    if (function != NULL || !element_is_integer(term->type) || term_find(term, changes_in, walk->frame) != NULL)
        return function;
    guint position = walk->opaque->len;
    if (!g_ptr_array_find_with_equal_func(walk->opaque, term, terms_are_equal, &position))
        g_ptr_array_add(walk->opaque, (gpointer)term);
    return named(walk, "opaque", walk->opaque->pdata[position]);
}

static __isl_give isl_set *narrowed(__isl_take isl_set *set, __isl_take isl_set *constraint)
{
    return constraint != NULL ? isl_set_intersect(set, constraint) : set;
}

static __isl_give isl_set *elements(DependenceWalk *walk, const CTerm *reference)
{
    const unsigned dims = (unsigned)walk->array->dims;
    isl_set *set =
        isl_set_intersect_params(isl_set_universe(isl_space_set_alloc(walk->ctx, 0, dims)), isl_set_copy(walk->domain));
    for (unsigned d = 0; d < (unsigned)reference->count; d++) {
        isl_set *one = isl_set_from_pw_aff(affine(walk, reference->operand[d]));
        walk->met_non_affine |= one == NULL || walk->opaque->len > 0;
        set = narrowed(set, isl_set_add_dims(isl_set_insert_dims(one, isl_dim_set, 0, d), isl_dim_set, dims - d - 1));
    }
    return set;
}

static bool note_read(const CTerm *term, gconstpointer data)
{
    DependenceWalk *walk = (DependenceWalk *)data;
    if (term->symbol == walk->array)
        walk->read = isl_set_union(walk->read, elements(walk, term));
    return false;
}

static void walk_node(DependenceWalk *walk, const Node *node);

static void walk_where(DependenceWalk *walk, const Block *block, __isl_take isl_set *condition)
{
    isl_set *outer = walk->domain;
    walk->domain = narrowed(isl_set_copy(outer), condition);
    for (guint i = 0; i < block->len; i++)
        walk_node(walk, block->pdata[i]);
    isl_set_free(walk->domain);
    walk->domain = outer;
}

static __isl_give isl_set *range_of(const DependenceWalk *walk, const Node *loop)
{
    g_autoptr(isl_pw_aff) index = named(walk, "index", loop);
    const bool rises = step_rises(loop->step);
    isl_set *range = narrowed(
        anywhere(walk), isl_pw_aff_ge_set(isl_pw_aff_copy(index), affine(walk, rises ? loop->first : loop->last)));
    range = narrowed(range, isl_pw_aff_le_set(isl_pw_aff_copy(index), affine(walk, rises ? loop->last : loop->first)));
    if (!term_is_integer(loop->step))
        return range;
    isl_pw_aff *travelled = isl_pw_aff_sub(isl_pw_aff_copy(index), affine(walk, loop->first));
    isl_val *stride = isl_val_abs(isl_val_int_from_si(walk->ctx, loop->step->number.int64));
    return narrowed(range, isl_pw_aff_zero_set(isl_pw_aff_mod_val(travelled, stride)));
}

static void walk_trips(DependenceWalk *walk, const Node *loop)
{
    isl_set *range = range_of(walk, loop);
    node_forget_written(loop, walk->values);
    g_hash_table_insert(walk->values, loop->index, named(walk, "index", loop));
    walk_where(walk, loop->body, range);
}

static __isl_give isl_set *for_any_trip(__isl_take isl_set *set, const Node *loop)
{
    return set != NULL ? isl_set_project_out_param_id(set, isl_id_alloc(isl_set_get_ctx(set), "index", (gpointer)loop))
                       : NULL;
}

static void walk_node(DependenceWalk *walk, const Node *node)
{
    if (node->kind == NODE_WHILE)
        node_forget_written(node, walk->values);
    node_find_read(node, note_read, walk);
    if (node->target != NULL && node_writes(node, walk->array))
        walk->written = isl_set_union(walk->written, elements(walk, node->target));
    isl_pw_aff *value = node->target != NULL && node->target->count == 0 && node->kind == NODE_ASSIGN
                            ? affine(walk, node->value)
                            : NULL;
    if (node->index != NULL) {
        walk_trips(walk, node);
        walk->read = for_any_trip(walk->read, node);
        walk->written = for_any_trip(walk->written, node);
    } else {
        isl_set *condition = node->kind == NODE_IF ? truth(walk, node->value) : NULL;
        walk_where(walk, node->body, isl_set_copy(condition));
        node_forget_written(node, walk->values);
        walk_where(walk, node->otherwise, isl_set_complement(condition));
    }
    node_forget_written(node, walk->values);
    if (value != NULL)
        g_hash_table_insert(walk->values, node->target->symbol, value);
}

static isl_ctx *context_new(void)
{
    isl_ctx *ctx = isl_ctx_alloc();
    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(ctx, MAX_ISL_OPERATIONS);
    return ctx;
}

static DependenceWalk walk_new(isl_ctx *ctx, const Node *frame, const Symbol *array)
{
    DependenceWalk walk = {.ctx = ctx, .frame = frame, .array = array};
    walk.values = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)(void (*)(void))isl_pw_aff_free);
    walk.opaque = g_ptr_array_new();
    walk.domain = anywhere(&walk);
    walk.read = isl_set_empty(isl_space_set_alloc(ctx, 0, (unsigned)array->dims));
    walk.written = isl_set_copy(walk.read);
    return walk;
}

static void walk_clear(DependenceWalk *walk)
{
    g_hash_table_unref(walk->values);
    g_ptr_array_unref(walk->opaque);
    isl_set_free(walk->domain);
    isl_set_free(walk->read);
    isl_set_free(walk->written);
}

static __isl_give isl_set *touched(const DependenceWalk *walk)
{
    return isl_set_union(isl_set_copy(walk->read), isl_set_copy(walk->written));
}

static bool may_meet(__isl_take isl_set *a, __isl_take isl_set *b)
{
    g_autoptr(isl_set) both = isl_set_intersect(a, b);
    return isl_set_is_empty(both) != isl_bool_true;
}

static bool iterations_meet(Draft *for_defaults, const Node *loop, const Symbol *symbol, bool *met_non_affine)
{
    isl_ctx *ctx = context_new();
    DependenceWalk walk = walk_new(ctx, loop, symbol);
    walk.draft = for_defaults;
    walk_trips(&walk, loop);
    isl_set *is_other = isl_pw_aff_ne_set(named(&walk, "index", loop), named(&walk, "other", loop));
    isl_set *is_same = isl_pw_aff_eq_set(named(&walk, "index", loop), named(&walk, "other", loop));
    isl_set *by_other = for_any_trip(isl_set_intersect_params(touched(&walk), is_same), loop);
    const bool conflicts = may_meet(isl_set_intersect_params(isl_set_copy(walk.written), is_other), by_other);
    *met_non_affine = walk.met_non_affine;
    walk_clear(&walk);
    isl_ctx_free(ctx);
    return conflicts;
}

bool iterations_may_conflict(Draft *draft, const Node *loop, const Symbol *symbol, Sizes sizes)
{
    bool met_non_affine = false;
    return iterations_meet(NULL, loop, symbol, &met_non_affine) &&
           (sizes == SIZES_ANY || !met_non_affine || iterations_meet(draft, loop, symbol, &met_non_affine));
}

bool iteration_reads_unwritten(Draft *draft, const Node *loop, const Symbol *array)
{
    isl_ctx *ctx = context_new();
    DependenceWalk walk = walk_new(ctx, loop, array);
    walk.draft = draft;
    walk_trips(&walk, loop);
    /* It must happen whatever the outer indices are, and not through bounds that are unknown. */
    isl_set *when =
        isl_set_params(for_any_trip(isl_set_subtract(isl_set_copy(walk.read), isl_set_copy(walk.written)), loop));
    const bool does = !walk.met_non_affine && isl_set_is_bounded(walk.read) == isl_bool_true &&
                      isl_set_is_subset(walk.domain, when) == isl_bool_true;
    isl_set_free(when);
    walk_clear(&walk);
    isl_ctx_free(ctx);
    return does;
}

bool pieces_may_conflict(const Node *region, const Node *a, const Node *b, const Symbol *symbol)
{
    if (node_find(a, node_mentions, symbol) == NULL || node_find(b, node_mentions, symbol) == NULL ||
        (node_find(a, node_writes, symbol) == NULL && node_find(b, node_writes, symbol) == NULL))
        return false;
    if (symbol->dims == 0)
        return true;
    isl_ctx *ctx = context_new();
    DependenceWalk first = walk_new(ctx, region, symbol), second = walk_new(ctx, region, symbol);
    walk_node(&first, a);
    walk_node(&second, b);
    const bool conflicts = may_meet(isl_set_copy(first.written), touched(&second)) ||
                           may_meet(isl_set_copy(second.written), touched(&first));
    walk_clear(&first);
    walk_clear(&second);
    isl_ctx_free(ctx);
    return conflicts;
}

/* How many steps the loop has taken when its index is `index`. */
static __isl_give isl_pw_aff *steps_to(const DependenceWalk *walk, const Node *loop, __isl_take isl_pw_aff *index)
{
    isl_pw_aff *travelled = isl_pw_aff_sub(index, affine(walk, loop->first));
    if (loop->step->number.int64 < 0)
        travelled = isl_pw_aff_neg(travelled);
    isl_val *stride = isl_val_abs(isl_val_int_from_si(walk->ctx, loop->step->number.int64));
    return isl_pw_aff_floor(isl_pw_aff_scale_down_val(travelled, stride));
}

/* Where the two loops' indices, and those collapsed into them, have taken the same numbers of steps. NULL unless the
 * loops have the same numbers of trips at all sizes. */
static __isl_give isl_set *in_step(const DependenceWalk *walk, const Node *a, const Node *b)
{
    if (!term_is_integer(a->step) || !term_is_integer(b->step) || a->is_collapsed != b->is_collapsed)
        return NULL;
    g_autoptr(isl_set) unequal =
        isl_pw_aff_ne_set(steps_to(walk, a, affine(walk, a->last)), steps_to(walk, b, affine(walk, b->last)));
    if (isl_set_is_empty(unequal) != isl_bool_true)
        return NULL;
    isl_set *same =
        isl_pw_aff_eq_set(steps_to(walk, a, named(walk, "index", a)), steps_to(walk, b, named(walk, "other", b)));
    return a->is_collapsed ? isl_set_intersect(same, in_step(walk, block_last(a->body), block_last(b->body))) : same;
}

/* Leaves the indices of the loop, and of those collapsed into it, as parameters with that name. */
static void walk_iteration(DependenceWalk *walk, const Node *loop, const char *name)
{
    isl_set *is_named = isl_pw_aff_eq_set(named(walk, "index", loop), named(walk, name, loop));
    isl_set *range = isl_set_intersect(range_of(walk, loop), is_named);
    walk->domain = isl_set_intersect(walk->domain, strcmp(name, "index") != 0 ? for_any_trip(range, loop) : range);
    g_hash_table_insert(walk->values, loop->index, named(walk, name, loop));
    if (loop->is_collapsed)
        walk_iteration(walk, block_last(loop->body), name);
    else
        walk_where(walk, loop->body, NULL);
}

static bool have_one_schedule(const Node *region, const Node *a, const Node *b)
{
    if (!a->is_static || !b->is_static || a->chunk == NULL || b->chunk == NULL)
        return a->is_static && b->is_static && a->chunk == b->chunk;
    return term_equal(a->chunk, b->chunk) && term_find(a->chunk, changes_in, region) == NULL;
}

static bool reads_in_head(const Node *node, gconstpointer array)
{
    return node_reads(node, array) || (node->is_collapsed && reads_in_head(block_last(node->body), array));
}

/* Two loops of one region, both with schedule(static), the same chunk size or none, and the same number of iterations,
 * give the k-th iteration to the same thread. So it is enough that iterations out of step touch nothing in common. */
bool conflicts_stay_in_one_thread(const Node *region, const Node *a, const Node *b, const Symbol *array)
{
    if (array->dims == 0 || !have_one_schedule(region, a, b) || reads_in_head(a, array) || reads_in_head(b, array))
        return false;
    isl_ctx *ctx = context_new();
    DependenceWalk first = walk_new(ctx, region, array), second = walk_new(ctx, region, array);
    g_ptr_array_unref(second.opaque);
    second.opaque = g_ptr_array_ref(first.opaque);
    isl_set *apart = isl_set_complement(in_step(&first, a, b));
    walk_iteration(&first, a, "index");
    walk_iteration(&second, b, "other");
    const bool conflicts =
        may_meet(isl_set_intersect_params(isl_set_copy(first.written), isl_set_copy(apart)), touched(&second)) ||
        may_meet(isl_set_intersect_params(isl_set_copy(second.written), isl_set_copy(apart)), touched(&first));
    isl_set_free(apart);
    walk_clear(&first);
    walk_clear(&second);
    isl_ctx_free(ctx);
    return !conflicts;
}
