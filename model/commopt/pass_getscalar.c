/* Drops the broadcast of an element that every rank still has. */
#include "model/commopt/passes.h"

/* For the values of the scalars that make the forall read it. NULL if that depends on data. */
static __isl_give isl_set *element_of(const CommProgram *program, const CommRef *ref)
{
    return ref->exact ? isl_map_range(in_context(program, isl_map_copy(ref->touched))) : NULL;
}

static const char *compare(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    if (expr_equal(earlier->ref->expr, later->ref->expr))
        return NULL;
    g_autoptr(isl_set) broadcast = element_of(program, earlier->ref);
    g_autoptr(isl_set) read = element_of(program, later->ref);
    return isl_set_is_subset(read, broadcast) == isl_bool_true ? NULL : "the elements may differ";
}

/* The comparison may have relied on the scalars of both ranges and masks. */
static char *objection(const CommProgram *program, const CommOp *earlier, const CommOp *later)
{
    g_auto(Inputs) inputs = inputs_of(later);
    const CommOp *both[] = {earlier, later};
    for (size_t i = 0; !expr_equal(earlier->ref->expr, later->ref->expr) && i < G_N_ELEMENTS(both); i++)
        g_ptr_array_extend(inputs.scalars,
                           (GPtrArray *)analyzer_inputs(program->analysis->analyzer, both[i]->forall->phase), NULL,
                           NULL);
    g_autofree bool *between = paths_between(program->analysis->paths, earlier->site, later->site);
    return find_change(program, &inputs, between);
}

static void serve(G_GNUC_UNUSED const CommProgram *program, CommOp *earlier, const CommOp *later)
{
    g_ptr_array_add(earlier->parts, (gpointer)later->ref);
}

void pass_getscalar(CommProgram *program)
{
    share_operations(program,
                     &(Sharing){PASS_GETSCALAR, COMM_GET_SCALAR, .same_array = true, compare, objection, serve});
}
