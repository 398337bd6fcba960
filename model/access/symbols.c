/* Inputs as isl parameters, for what must hold whatever their values. */
#include "model/access/walker.h"

#include <isl/id.h>

static const InputSymbol *listed_symbol(const Walker *walker, const Variable *input)
{
    for (guint i = 0; walker->symbols != NULL && i < walker->symbols->len; i++)
        if (g_array_index(walker->symbols, InputSymbol, i).input == input)
            return &g_array_index(walker->symbols, InputSymbol, i);
    return NULL;
}

bool input_is_symbol(const Walker *walker, const Variable *input)
{
    return walker->context != NULL ? input->is_written || input->role == ROLE_CONTROL
                                   : listed_symbol(walker, input) != NULL;
}

/* For an expression that stands outside the phase, where any scalar may be read. */
static Value outer_value(const Walker *walker, const Expr *expr)
{
    Walker outside = *walker;
    outside.inputs = NULL;
    outside.reach.instances = walker->universe;
    return affine_value(&outside, expr);
}

static Value interval_of_index(const Walker *walker, const LoopRange *range)
{
    g_auto(Value) first = outer_value(walker, range->first);
    g_auto(Value) last = outer_value(walker, range->last);
    g_auto(Value) step = outer_value(walker, range->step);
    return index_interval(&first, &last, &step);
}

__isl_give isl_id *symbol_id(isl_ctx *isl, const Variable *input)
{
    return isl_id_alloc(isl, input->name, (void *)input);
}

static __isl_give isl_pw_aff *parameter_of(const Walker *walker, const Variable *input)
{
    isl_id *id = symbol_id(isl_set_get_ctx(walker->universe), input);
    return isl_pw_aff_param_on_domain_id(isl_set_copy(walker->universe), id);
}

Value symbol_value(const Walker *walker, const Variable *input)
{
    const InputSymbol *listed = listed_symbol(walker, input);
    if (listed != NULL)
        return (Value){parameter_of(walker, input), listed->lo, listed->hi, false};
    Value value = input->definition != NULL ? outer_value(walker, input->definition)
                  : input->range != NULL    ? interval_of_index(walker, input->range)
                                            : value_unknown(input->type);
    if (value.exact != NULL)
        return value;
    value.exact = parameter_of(walker, input);
    isl_set *above = isl_pw_aff_ge_set(isl_pw_aff_copy(value.exact), value_constant(walker, value.lo).exact);
    isl_set *below = isl_pw_aff_le_set(isl_pw_aff_copy(value.exact), value_constant(walker, value.hi).exact);
    *walker->context = isl_set_intersect(*walker->context, isl_set_params(isl_set_intersect(above, below)));
    return value;
}
