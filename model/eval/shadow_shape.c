#include "model/eval/shadow_shape.h"

#include "model/scenario/forall.h"

typedef struct {
    Evaluator *evaluator;
    const Frame *frame;
    Fault *fault;
} ShapeReader;

static bool read_width(const ShapeReader *reader, const Expr *expr, bool is_block, int64_t *width)
{
    Scalar value;
    if (!eval_expression(reader->evaluator, reader->frame, expr, &value, reader->fault))
        return false;
    *width = value.int64;
    if (*width < 0)
        return fault_set(reader->fault, FAULT_ERROR, expr->span, "a width can't be negative");
    return *width == 0 || is_block ||
           fault_set(reader->fault, FAULT_ERROR, expr->span,
                     "only a dimension that is distributed by 'block' has ghost cells, so this width must be 0");
}

static bool read_shape(const ShapeReader *reader, const ShadowClause *clause, const ShadowClause *widths,
                       const Variable *array, ShadowShape *shape)
{
    *shape = (ShadowShape){.corners = clause->corners};
    for (int d = 0; d < array->dims; d++) {
        const bool is_block = array->distribution->format[d] == FORMAT_BLOCK;
        Scalar flag = {.int64 = 0};
        if (!read_width(reader, widths->below[d], is_block, &shape->below[d]) ||
            !read_width(reader, widths->above[d], is_block, &shape->above[d]) ||
            (clause->periodic[d] != NULL &&
             !eval_expression(reader->evaluator, reader->frame, clause->periodic[d], &flag, reader->fault)))
            return false;
        shape->periodic[d] = flag.int64 != 0;
    }
    return true;
}

bool shadow_shape_declared(Evaluator *evaluator, const Variable *array, ShadowShape *shape, Fault *fault)
{
    if (!read_shape(&(ShapeReader){.evaluator = evaluator, .fault = fault}, array->shadow, array->shadow, array, shape))
        return false;
    shape->corners = true;
    for (int d = 0; d < array->dims; d++)
        shape->periodic[d] = shape->below[d] > 0 || shape->above[d] > 0;
    return true;
}

/* The first of the clause's widths that is greater than the shadow's; NULL if none is. */
static const Expr *find_excess(const ShadowClause *clause, const ShadowShape *shape, const ShadowShape *shadow)
{
    for (int d = 0; d < BOX_MAX_DIMS; d++) {
        if (shape->below[d] > shadow->below[d])
            return clause->below[d];
        if (shape->above[d] > shadow->above[d])
            return clause->above[d];
    }
    return NULL;
}

bool shadow_shape_exchanged(Evaluator *evaluator, const Instance *instance, const Frame *frame, const Stmt *exchange,
                            const Variable *array, ShadowShape *shape, Fault *fault)
{
    const ShadowClause *widths = exchange->ghosts->below[0] != NULL ? exchange->ghosts : array->shadow;
    if (!read_shape(&(ShapeReader){evaluator, frame, fault}, exchange->ghosts, widths, array, shape))
        return false;
    const Expr *excess = find_excess(widths, shape, &instance->shadow[array->id]);
    return excess == NULL ||
           fault_set(fault, FAULT_ERROR, excess->span, "this width is greater than that of the array's 'shadow'");
}

typedef struct {
    const Instance *instance;
    const Stmt *loop;
    const ShadowShape *shape;
    const Expr *excess;
} ExcessSearch;

/* Where any other write lands is for the checker to find. */
static bool writes_home_beyond_shadow(const Expr *reference, bool is_write, gpointer data)
{
    ExcessSearch *expansion = data;
    const ParallelLoop *loop = expansion->loop->parallel;
    const Variable *array = reference->variable;
    if (is_write && array->shadow != NULL && is_spelt_as_home(expansion->loop, reference))
        expansion->excess = find_excess(loop->expand, expansion->shape, &expansion->instance->shadow[array->id]);
    return expansion->excess != NULL;
}

bool shadow_shape_expanded(Evaluator *evaluator, const Instance *instance, const Frame *frame, const Stmt *loop,
                           ShadowShape *shape, Fault *fault)
{
    if (!read_shape(&(ShapeReader){evaluator, frame, fault}, loop->parallel->expand, loop->parallel->expand,
                    loop->parallel->home->variable, shape))
        return false;
    ExcessSearch expansion = {.instance = instance, .loop = loop, .shape = shape};
    return !stmt_visit_references(loop, writes_home_beyond_shadow, &expansion) ||
           fault_set(fault, FAULT_ERROR, expansion.excess->span,
                     "this width is greater than that of the 'shadow' which the loop writes into");
}
