/* Symbols, and questions about the present path. All sets here have parameters only. */
#include "verify/proof/prover.h"

#include <isl/id.h>
#include <isl/space.h>
#include <string.h>

/* A symbol's user pointer is its number. The name tells those that a loop or a branch may forget. */
#define PASSING "#"
#define LASTING "="

void symbolic_clear(SymbolicValue *term)
{
    term->number = isl_pw_aff_free(term->number);
}

SymbolicValue symbolic_copy(const SymbolicValue *term)
{
    return (SymbolicValue){.number = symbolic_number(term), .doubt = term->doubt};
}

__isl_give isl_set *prover_universe(const Prover *prover)
{
    return isl_set_universe(isl_space_set_alloc(prover->proof->isl, 0, 0));
}

__isl_give isl_pw_aff *prover_constant(const Prover *prover, __int128 number)
{
    return isl_pw_aff_val_on_domain(prover_universe(prover), val_from_wide(prover->proof->isl, number));
}

__isl_give isl_set *lies_between(__isl_take isl_pw_aff *lo, __isl_take isl_pw_aff *number, __isl_take isl_pw_aff *hi)
{
    isl_set *above = isl_pw_aff_le_set(lo, isl_pw_aff_copy(number));
    return isl_set_intersect(above, isl_pw_aff_le_set(number, hi));
}

__isl_give isl_set *fits_type(const Prover *prover, __isl_take isl_pw_aff *number, ElementType type)
{
    return lies_between(prover_constant(prover, element_info(type)->least), number,
                        prover_constant(prover, element_info(type)->greatest));
}

__isl_give isl_pw_aff *prover_new_symbol(Prover *prover)
{
    isl_id *id = isl_id_alloc(prover->proof->isl, prover->makes_constants ? LASTING : PASSING,
                              GUINT_TO_POINTER(++prover->symbols));
    return isl_pw_aff_param_on_domain_id(prover_universe(prover), id);
}

__isl_give isl_pw_aff *prover_new_unknown(Prover *prover, ElementType type)
{
    isl_pw_aff *symbol = prover_new_symbol(prover);
    prover_assume(prover, fits_type(prover, isl_pw_aff_copy(symbol), type));
    return symbol;
}

void prover_assume(Prover *prover, __isl_take isl_set *fact)
{
    prover->path.known = isl_set_intersect(prover->path.known, fact);
}

__isl_give isl_set *prover_reached(const Prover *prover)
{
    isl_set *reached = isl_set_intersect(isl_set_copy(prover->path.known), isl_set_copy(prover->guard));
    return isl_set_intersect(reached, isl_set_copy(prover->context));
}

bool prover_may_hold(const Prover *prover, __isl_take isl_set *condition)
{
    g_autoptr(isl_set) cases = isl_set_intersect(prover_reached(prover), condition);
    return isl_set_is_empty(cases) != isl_bool_true;
}

__isl_give isl_set *tuples_extend(__isl_take isl_set *tuples, __isl_take isl_pw_aff *number)
{
    return isl_set_flat_product(tuples, isl_map_range(isl_map_from_pw_aff(number)));
}

static bool is_among(__isl_keep isl_id *id, isl_pw_aff *const *symbols, int count)
{
    for (int i = 0; i < count; i++)
        if (isl_pw_aff_involves_param_id(symbols[i], id) == isl_bool_true)
            return true;
    return false;
}

__isl_give isl_set *forget_symbols_but(__isl_take isl_set *set, guint mark, isl_pw_aff *const *kept, int count)
{
    for (int i = isl_set_dim(set, isl_dim_param) - 1; i >= 0 && set != NULL; i--) {
        isl_id *id = isl_set_get_dim_id(set, isl_dim_param, (unsigned)i);
        if (g_strcmp0(isl_id_get_name(id), PASSING) == 0 && GPOINTER_TO_UINT(isl_id_get_user(id)) > mark &&
            !is_among(id, kept, count))
            set = isl_set_project_out(set, isl_dim_param, (unsigned)i, 1);
        isl_id_free(id);
    }
    return set_coalesced(set);
}

__isl_give isl_set *forget_symbols_after(__isl_take isl_set *set, guint mark)
{
    return forget_symbols_but(set, mark, NULL, 0);
}

__isl_give isl_pw_aff *prover_new_lasting_symbol(Prover *prover)
{
    isl_id *id = isl_id_alloc(prover->proof->isl, LASTING, GUINT_TO_POINTER(++prover->symbols));
    return isl_pw_aff_param_on_domain_id(prover_universe(prover), id);
}

__isl_give isl_set *forget_symbol(__isl_take isl_set *set, __isl_keep isl_pw_aff *symbol)
{
    return isl_set_project_out_param_id(set, isl_pw_aff_get_dim_id(symbol, isl_dim_param, 0));
}

void prover_note_run_error(Prover *prover, __isl_take isl_set *condition, Doubt doubt)
{
    if (doubt.why != NULL || isl_set_plain_is_empty(condition) == isl_bool_true) {
        isl_set_free(condition);
        return;
    }
    isl_set *cases = forget_symbols_after(isl_set_intersect(prover_reached(prover), condition), 0);
    prover->refused = set_coalesced(isl_set_union(prover->refused, cases));
}
