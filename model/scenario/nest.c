#include "model/scenario/nest.h"

static bool is_computed(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return reference->variable->dims > 0 || reference->variable->role == ROLE_PRIVATE;
}

bool reference_is_indirect(const Expr *reference)
{
    for (int d = 0; d < reference->count; d++)
        if (expr_visit_references(reference->operand[d], is_computed, NULL))
            return true;
    return false;
}

typedef struct {
    const Stmt *parallel, *loop;
    const Expr *write;
    int dimension; /* of that, which the loop's index runs along */
} Splitting;

static bool is_other_trips(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const Splitting *splitting = data;
    if (reference->variable != splitting->write->variable)
        return false;
    const Expr *subscript = reference->operand[splitting->dimension];
    return reference->count == 0 || (expr_find_reference(subscript, splitting->loop->range.index) != NULL &&
                                     !expr_equal(subscript, splitting->write->operand[splitting->dimension]));
}

static bool joins_trips(const Expr *reference, bool is_write, gpointer data)
{
    Splitting splitting = *(const Splitting *)data;
    if (!is_write || reference->variable->role != ROLE_SHARED ||
        parallel_find_reduction(splitting.parallel->parallel, reference->variable) != NULL)
        return false;
    splitting.write = reference;
    while (splitting.dimension < reference->count &&
           expr_find_reference(reference->operand[splitting.dimension], splitting.loop->range.index) == NULL)
        splitting.dimension++;
    return splitting.dimension == reference->count || stmt_visit_references(splitting.loop, is_other_trips, &splitting);
}

static bool varies_in_nest(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    const Stmt *parallel = data;
    const Variable *variable = reference->variable;
    return (variable->role == ROLE_CONTROL && variable->span.start >= parallel->span.start) ||
           stmt_writes(parallel, variable);
}

static bool can_join(const Stmt *parallel, const Stmt *loop)
{
    const Expr *bounds[] = {loop->range.first, loop->range.last, loop->range.step};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        if (expr_visit_references(bounds[i], varies_in_nest, (gpointer)parallel))
            return false;
    return !loop_has_break(loop) &&
           !stmt_visit_references(loop, joins_trips, &(Splitting){.parallel = parallel, .loop = loop});
}

int nest_splittable_loops(const Stmt *parallel, const Stmt **inner)
{
    int count = 0;
    /* Declared regions and tiles speak of the ranges that the loop has. */
    if (parallel->parallel->regions->len > 0 || parallel->parallel->is_pipeline)
        return 0;
    for (const Stmt *outer = parallel; parallel->parallel->dims + count < BOX_MAX_DIMS; outer = inner[count++]) {
        const Stmt *only = outer->body->items->len == 1 ? outer->body->items->pdata[0] : NULL;
        if (only == NULL || only->kind != STMT_FOR || !can_join(parallel, only))
            break;
        inner[count] = only;
    }
    return count;
}
