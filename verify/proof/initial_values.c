/* An integer array that nothing writes is as good as its formula or its table. */
#include "verify/proof/prover.h"

enum { MAX_TABLE = 64, MAX_DEPTH = 3 };

static SymbolicValue stored(Prover *prover, const Expr *value, const Expr *reference)
{
    const ElementType type = reference->variable->type;
    if (!element_is_integer(value->type))
        return (SymbolicValue){.number = prover_new_unknown(prover, type),
                               .doubt = {.span = reference->span, .why = "depends on data"}};
    return symbolic_settle(prover, symbolic_value(prover, value), type, value->span);
}

static SymbolicValue from_formula(Prover *prover, const Stmt *nest, const Expr *reference,
                                  const SymbolicValue *subscripts)
{
    while (nest->kind == STMT_FOR)
        nest = nest->body;
    for (int d = 0; d < reference->count; d++)
        prover_bind_scalar(prover, nest->target->operand[d]->variable, symbolic_copy(&subscripts[d]));
    return stored(prover, nest->value, reference);
}

/* NULL unless the sizes of the inner dimensions are constants. */
static __isl_give isl_pw_aff *row_major_position(const Prover *prover, const Expr *reference,
                                                 const SymbolicValue *subscripts)
{
    isl_pw_aff *position = prover_constant(prover, 0);
    for (int d = 0; d < reference->count; d++) {
        const SymbolicValue *bounds = prover->bounds[reference->variable->id][d];
        g_autoptr(isl_pw_aff) size = isl_pw_aff_add(
            isl_pw_aff_sub(symbolic_number(&bounds[1]), symbolic_number(&bounds[0])), prover_constant(prover, 1));
        if (d > 0 && isl_pw_aff_is_cst(size) != isl_bool_true)
            return isl_pw_aff_free(position);
        position = isl_pw_aff_add(isl_pw_aff_mul(position, isl_pw_aff_copy(size)),
                                  isl_pw_aff_sub(symbolic_number(&subscripts[d]), symbolic_number(&bounds[0])));
    }
    return position;
}

static SymbolicValue from_table(Prover *prover, const Stmt *fill, const Expr *reference,
                                const SymbolicValue *subscripts)
{
    const guint count = fill->items->len;
    g_autoptr(isl_pw_aff) position = count <= MAX_TABLE ? row_major_position(prover, reference, subscripts) : NULL;
    if (position == NULL)
        return (SymbolicValue){.number = NULL};
    isl_set *beyond = isl_pw_aff_ge_set(isl_pw_aff_copy(position), prover_constant(prover, count));
    SymbolicValue value = {.number = isl_pw_aff_intersect_domain(prover_constant(prover, 0), beyond)};
    for (guint i = 0; i < count; i++) {
        const SymbolicValue item = stored(prover, fill->items->pdata[i], reference);
        isl_set *chosen = isl_pw_aff_eq_set(isl_pw_aff_copy(position), prover_constant(prover, i));
        value = (SymbolicValue){
            .number = isl_pw_aff_union_add(value.number, isl_pw_aff_intersect_domain(item.number, chosen)),
            .doubt = either_doubt(value.doubt, item.doubt)};
    }
    return value;
}

bool prover_sees_initial_value(const Prover *prover, const Variable *variable)
{
    return !variable->is_written || prover->initial_depth > 0 || prover->initial == NULL;
}

bool symbolic_initial_value(Prover *prover, const Expr *reference, const SymbolicValue *subscripts,
                            SymbolicValue *value)
{
    const Variable *variable = reference->variable;
    const Stmt *initializer = prover->initializer[variable->id];
    if (variable->dims == 0 || !prover_sees_initial_value(prover, variable) || prover->initial_depth == MAX_DEPTH ||
        (initializer != NULL && initializer->kind == STMT_LOAD))
        return false;
    GHashTable *present = prover->path.values;
    prover->path.values = scalar_values_copy(prover->initial != NULL ? prover->initial : present);
    prover->initial_depth++;
    prover->silent++;
    *value = initializer == NULL              ? (SymbolicValue){.number = prover_constant(prover, 0)}
             : initializer->kind == STMT_FILL ? from_table(prover, initializer, reference, subscripts)
                                              : from_formula(prover, initializer, reference, subscripts);
    prover->silent--;
    prover->initial_depth--;
    g_hash_table_unref(prover->path.values);
    prover->path.values = present;
    for (int d = 0; d < reference->count; d++)
        value->doubt = either_doubt(subscripts[d].doubt, value->doubt);
    return value->number != NULL;
}
