/* Tells from a set's constraints alone whether isl will be slow on it. A wrong guess costs time, and no exactness. */
#include "model/polyhedra/polyhedra.h"

#include <isl/mat.h>

enum { DIVISIONS_IN_A_TANGLE = 8, FACTORS_IN_A_HASH = 3, LEAST_HASH_FACTOR = 100 };

static guint64 size_at(__isl_keep isl_mat *rows, int row, int column)
{
    int64_t coefficient = BOX_MAX_COORDINATE;
    val_to_coordinate(isl_mat_get_element_val(rows, row, column), &coefficient);
    return (guint64)ABS(coefficient);
}

/* The columns are the divisions, the dimensions and the constant. Only rows with a division count. */
static void note_large_odd_parts(GHashTable *factors, __isl_take isl_mat *rows, int divisions, int first_column)
{
    for (int i = 0; i < isl_mat_rows(rows); i++) {
        bool divides = false;
        for (int k = 0; k < divisions; k++)
            divides |= size_at(rows, i, k) != 0;
        for (int k = first_column; divides && k + 1 < isl_mat_cols(rows); k++) {
            const guint64 size = size_at(rows, i, k);
            if (size != 0 && size >> __builtin_ctzll(size) >= LEAST_HASH_FACTOR)
                g_hash_table_add(factors, GSIZE_TO_POINTER(size >> __builtin_ctzll(size)));
        }
    }
    isl_mat_free(rows);
}

static guint count_large_factors(__isl_keep isl_basic_set *part, bool of_divisions_too)
{
    const int divisions = isl_basic_set_dim(part, isl_dim_div);
    if (divisions <= 0)
        return 0;
    const int first = of_divisions_too ? 0 : divisions;
    g_autoptr(GHashTable) factors = g_hash_table_new(NULL, NULL);
#define COLUMNS isl_dim_div, isl_dim_param, isl_dim_set, isl_dim_cst
    note_large_odd_parts(factors, isl_basic_set_equalities_matrix(part, COLUMNS), divisions, first);
    note_large_odd_parts(factors, isl_basic_set_inequalities_matrix(part, COLUMNS), divisions, first);
#undef COLUMNS
    return g_hash_table_size(factors);
}

static bool is_nested_hash(__isl_keep isl_basic_set *part)
{
    return isl_basic_set_dim(part, isl_dim_div) >= FACTORS_IN_A_HASH &&
           count_large_factors(part, true) >= FACTORS_IN_A_HASH;
}

bool map_is_hashed(__isl_keep isl_map *map)
{
    g_autoptr(isl_set) pairs = isl_map_wrap(isl_map_copy(map));
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(pairs);
    bool is_hashed = false;
    for (int i = 0; !is_hashed && i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        is_hashed = count_large_factors(part, false) > 0;
    }
    return is_hashed;
}

static bool has_tangle_of(__isl_keep isl_set *set, int divisions)
{
    g_autoptr(isl_basic_set_list) parts = isl_set_get_basic_set_list(set);
    /* A quotient with few values is written as cases, and each such doubles the parts. */
    const int as_cases = g_bit_nth_msf((gulong)MAX(isl_basic_set_list_size(parts), 1), -1);
    bool is_tangled = false;
    for (int i = 0; !is_tangled && i < isl_basic_set_list_size(parts); i++) {
        g_autoptr(isl_basic_set) part = isl_basic_set_list_get_at(parts, i);
        is_tangled = isl_basic_set_dim(part, isl_dim_div) >= divisions - MIN(as_cases, 2) || is_nested_hash(part);
    }
    return is_tangled;
}

bool set_is_tangled(__isl_keep isl_set *set)
{
    return has_tangle_of(set, DIVISIONS_IN_A_TANGLE);
}

bool map_tangles_in_pairs(__isl_keep isl_map *map)
{
    g_autoptr(isl_set) pairs = isl_map_wrap(isl_map_copy(map));
    return has_tangle_of(pairs, DIVISIONS_IN_A_TANGLE / 2 + 1) || map_is_hashed(map);
}

bool map_is_tangled(__isl_keep isl_map *map)
{
    g_autoptr(isl_set) pairs = isl_map_wrap(isl_map_copy(map));
    return set_is_tangled(pairs);
}
