#include "model/access/family.h"

#include "model/access/walker.h"
#include "model/polyhedra/integer_relation.h"

#include <isl/id.h>
#include <isl/space.h>

/* What isl may spend on one question about a family: as much as a few plain trips take. */
enum { FAMILY_EFFORT = 200 * 1000 };

typedef struct {
    Derivation derive;
    guint access;
    isl_map *result; /* with the parameters as its first inputs; NULL if it was too hard */
} Derived;

typedef struct {
    Hazard hazard;
    IntegerRelation *values; /* NULL if it was too hard */
} KnownHazard;

struct Family {
    Relations *relations;
    isl_space *parameters;
    bool has_divisions;
    GArray *derived, *hazards;
    /* Most of a trip's questions put in the same numbers. */
    int64_t last_arguments[FAMILY_MAX_SYMBOLS];
    isl_multi_aff *substitutions[SCENARIO_MAX_LOOP_DEPTH + 1]; /* of those, by how many counters there are; or NULL */
    /* With the parameters as their first inputs. */
    GPtrArray *touched, *index_values; /* by access; by level */
    isl_pw_aff *home[BOX_MAX_DIMS];
    isl_set *iterations;
};

static unsigned parameter_count(const Family *family)
{
    return (unsigned)isl_space_dim(family->parameters, isl_dim_param);
}

/* isl substitutes for inputs far faster than it projects parameters out. */
static __isl_give isl_map *with_parameters_as_inputs(const Family *family, __isl_take isl_map *map)
{
    map = isl_map_align_params(map, isl_space_copy(family->parameters));
    return isl_map_move_dims(map, isl_dim_in, 0, isl_dim_param, 0, parameter_count(family));
}

/* counters -> (arguments, counters) */
static __isl_give isl_multi_aff *substitution_new(const Family *family, const int64_t *arguments, unsigned counters)
{
    isl_ctx *isl = isl_space_get_ctx(family->parameters);
    const unsigned count = parameter_count(family);
    isl_multi_aff *all = isl_multi_aff_zero(isl_space_alloc(isl, 0, counters, count + counters));
    for (unsigned k = 0; k < count + counters; k++) {
        isl_aff *value = isl_multi_aff_get_at(all, (int)k);
        value = k < count ? isl_aff_set_constant_val(value, isl_val_int_from_si(isl, arguments[k]))
                          : isl_aff_set_coefficient_si(value, isl_dim_in, (int)(k - count), 1);
        all = isl_multi_aff_set_at(all, (int)k, value);
    }
    return all;
}

static void forget_substitutions(Family *family)
{
    for (size_t i = 0; i < G_N_ELEMENTS(family->substitutions); i++)
        family->substitutions[i] = isl_multi_aff_free(family->substitutions[i]);
}

static __isl_give isl_multi_aff *substitution(Family *family, const int64_t *arguments, unsigned counters)
{
    const size_t bytes = parameter_count(family) * sizeof *arguments;
    if (memcmp(family->last_arguments, arguments, bytes) != 0)
        forget_substitutions(family);
    memcpy(family->last_arguments, arguments, bytes);
    if (family->substitutions[counters] == NULL)
        family->substitutions[counters] = substitution_new(family, arguments, counters);
    return isl_multi_aff_copy(family->substitutions[counters]);
}

static __isl_give isl_map *specialised(const Relations *member, __isl_keep isl_map *with_inputs)
{
    const unsigned counters = (unsigned)isl_map_dim(with_inputs, isl_dim_in) - parameter_count(member->family);
    return isl_map_preimage_domain_multi_aff(isl_map_copy(with_inputs),
                                             substitution(member->family, member->arguments, counters));
}

__isl_give isl_map *family_derive(const Relations *relations, Derivation derive, guint access)
{
    const Family *family = relations->family;
    isl_ctx *isl = family != NULL ? isl_space_get_ctx(family->parameters) : NULL;
    if (isl == NULL || isl_ctx_last_error(isl) != isl_error_none)
        return NULL;
    for (guint i = 0; i < family->derived->len; i++) {
        const Derived *known = &g_array_index(family->derived, Derived, i);
        if (known->derive == derive && known->access == access)
            return known->result != NULL ? specialised(relations, known->result) : NULL;
    }
    const Allowance allowance = allowance_open(isl, FAMILY_EFFORT);
    g_autoptr(isl_map) result = with_parameters_as_inputs(family, derive(family->relations, access));
    const Derived derived = {derive, access, allowance_close(allowance) ? g_steal_pointer(&result) : NULL};
    g_array_append_val(family->derived, derived);
    return derived.result != NULL ? specialised(relations, derived.result) : NULL;
}

static const IntegerRelation *hazardous_values(const Family *family, Hazard hazard, gconstpointer data)
{
    for (guint i = 0; i < family->hazards->len; i++)
        if (g_array_index(family->hazards, KnownHazard, i).hazard == hazard)
            return g_array_index(family->hazards, KnownHazard, i).values;
    isl_ctx *isl = isl_space_get_ctx(family->parameters);
    const Allowance allowance = allowance_open(isl, FAMILY_EFFORT);
    isl_set *values = isl_set_align_params(hazard(family->relations, data), isl_space_copy(family->parameters));
    g_autoptr(isl_map) as_map = isl_map_from_range(isl_set_from_params(values));
    g_autoptr(IntegerRelation) in_integers = integer_relation_new(as_map);
    const KnownHazard known = {hazard, allowance_close(allowance) ? g_steal_pointer(&in_integers) : NULL};
    g_array_append_val(family->hazards, known);
    return known.values;
}

bool family_rules_out(const Relations *relations, Hazard hazard, gconstpointer data)
{
    const Family *family = relations->family;
    if (family == NULL || isl_ctx_last_error(isl_space_get_ctx(family->parameters)) != isl_error_none)
        return false;
    const IntegerRelation *values = hazardous_values(family, hazard, data);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Box));
    return values != NULL && integer_relation_image(values, relations->arguments, &(Share){0}, &(Box){0}, found) &&
           found->len == 0;
}

/*
 * A member must be as good as an analysis of its own would be. That leaves out an access that nothing reaches, which
 * matters for a scalar in a forall's inner bounds: it counts as read by every rank.
 */
static bool is_exact(const Relations *relations)
{
    const ParallelLoop *loop = phase_loop(relations->phase);
    bool exact = relations->exact && (loop == NULL || relations->iterations != NULL);
    for (int d = 0; loop != NULL && loop->home != NULL && d < loop->home->count; d++)
        exact &= relations->home[d] != NULL || loop->home->variable->distribution->format[d] == FORMAT_WHOLE;
    for (guint i = 0; i < relations->accesses->len; i++) {
        const Access *access = relations_access(relations, i);
        exact &=
            access->level == NULL || access->level->depth >= relations->iteration_dims || access->reference->count > 0;
    }
    return exact;
}

static int count_parts(const Relations *relations)
{
    int parts = 0;
    for (guint i = 0; i < relations->accesses->len; i++)
        parts += isl_map_n_basic_map(relations_access(relations, i)->touched);
    return parts;
}

/* A remainder of a parameter is written as cases, of which a trip has one. Each would be gone through in each trip. */
static bool has_many_cases(Analyzer *analyzer, const Relations *relations, const Frame *frame)
{
    enum { PARTS_FOR_ONE = 4 };
    if (count_parts(relations) <= PARTS_FOR_ONE * (int)relations->accesses->len)
        return false;
    g_autoptr(Relations) of_trip = analyzer_relations_with_symbols(analyzer, relations->phase, frame, NULL);
    return count_parts(relations) > PARTS_FOR_ONE * MAX(count_parts(of_trip), (int)relations->accesses->len);
}

static void derived_clear(gpointer derived)
{
    isl_map_free(((Derived *)derived)->result);
}

static void hazard_clear(gpointer known)
{
    g_clear_pointer(&((KnownHazard *)known)->values, integer_relation_free);
}

static __isl_give isl_pw_aff *function_of_parameters(const Family *family, __isl_keep isl_pw_aff *function)
{
    if (function == NULL)
        return NULL;
    isl_pw_aff *aligned = isl_pw_aff_align_params(isl_pw_aff_copy(function), isl_space_copy(family->parameters));
    return isl_pw_aff_move_dims(aligned, isl_dim_in, 0, isl_dim_param, 0, parameter_count(family));
}

static void map_free(gpointer map)
{
    isl_map_free(map);
}

static void function_free(gpointer function)
{
    isl_pw_aff_free(function);
}

static void prepare_to_fill(Family *family)
{
    const Relations *general = family->relations;
    isl_ctx_reset_operations(isl_space_get_ctx(family->parameters));
    for (guint i = 0; i < general->accesses->len; i++)
        g_ptr_array_add(family->touched,
                        with_parameters_as_inputs(family, isl_map_copy(relations_access(general, i)->touched)));
    for (guint i = 0; i < general->levels->len; i++)
        g_ptr_array_add(family->index_values,
                        function_of_parameters(family, ((const LoopLevel *)general->levels->pdata[i])->index_value));
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        family->home[d] = function_of_parameters(family, general->home[d]);
    if (general->iterations != NULL)
        family->iterations =
            isl_map_domain(with_parameters_as_inputs(family, isl_map_from_domain(isl_set_copy(general->iterations))));
}

Family *family_new(Analyzer *analyzer, const Phase *phase, const Frame *frame, const GArray *symbols)
{
    isl_ctx *isl = analyzer_isl(analyzer);
    const Allowance allowance = allowance_open(isl, FAMILY_EFFORT);
    g_autoptr(Relations) relations = analyzer_relations_with_symbols(analyzer, phase, frame, symbols);
    if (!allowance_close(allowance) || !is_exact(relations) || has_many_cases(analyzer, relations, frame))
        return NULL;
    Family *family = g_rc_box_new(Family);
    *family = (Family){.relations = g_steal_pointer(&relations),
                       .parameters = isl_space_params_alloc(isl, 0),
                       .derived = g_array_new(FALSE, FALSE, sizeof(Derived)),
                       .hazards = g_array_new(FALSE, FALSE, sizeof(KnownHazard)),
                       .touched = g_ptr_array_new_with_free_func(map_free),
                       .index_values = g_ptr_array_new_with_free_func(function_free)};
    g_array_set_clear_func(family->derived, derived_clear);
    g_array_set_clear_func(family->hazards, hazard_clear);
    for (guint i = 0; i < family->relations->accesses->len; i++) {
        g_autoptr(isl_set) pairs = isl_map_wrap(isl_map_copy(relations_access(family->relations, i)->touched));
        family->has_divisions |= isl_set_involves_locals(pairs) != isl_bool_false;
    }
    for (guint i = 0; i < symbols->len; i++)
        family->parameters =
            isl_space_add_param_id(family->parameters, symbol_id(isl, g_array_index(symbols, InputSymbol, i).input));
    if (family_can_fill(family))
        prepare_to_fill(family);
    return family;
}

static void family_clear(gpointer data)
{
    Family *family = data;
    relations_unref(family->relations);
    isl_space_free(family->parameters);
    g_array_unref(family->derived);
    g_array_unref(family->hazards);
    forget_substitutions(family);
    g_ptr_array_unref(family->touched);
    g_ptr_array_unref(family->index_values);
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        isl_pw_aff_free(family->home[d]);
    isl_set_free(family->iterations);
}

void family_unref(Family *family)
{
    g_rc_box_release_full(family, family_clear);
}

static isl_stat keep_unless_empty(__isl_take isl_set *domain, __isl_take isl_aff *value, void *data)
{
    isl_pw_aff **kept = data;
    const bool is_empty = isl_set_is_empty(domain) == isl_bool_true;
    g_autoptr(isl_pw_aff) piece = isl_pw_aff_alloc(domain, value);
    if (!is_empty)
        *kept = isl_pw_aff_union_add(*kept, g_steal_pointer(&piece));
    return isl_stat_ok;
}

/* isl keeps the pieces that the numbers rule out, and the function would not be seen to be plain. */
static __isl_give isl_pw_aff *specialised_function(__isl_keep isl_multi_aff *substitute,
                                                   __isl_keep isl_pw_aff *function)
{
    if (function == NULL)
        return NULL;
    g_autoptr(isl_pw_aff) special =
        isl_pw_aff_pullback_multi_aff(isl_pw_aff_copy(function), isl_multi_aff_copy(substitute));
    if (isl_pw_aff_n_piece(special) <= 1)
        return g_steal_pointer(&special);
    isl_pw_aff *kept = isl_pw_aff_empty(isl_pw_aff_get_space(special));
    isl_pw_aff_foreach_piece(special, keep_unless_empty, &kept);
    return kept;
}

static const LoopLevel *own_level(const Relations *general, const Relations *member, const LoopLevel *of_family)
{
    guint position = 0;
    return g_ptr_array_find(general->levels, of_family, &position) ? member->levels->pdata[position] : NULL;
}

/* A trip's own analysis has no access that the family lacks, so the same number are the same accesses. */
void family_adopt(Family *family, const int64_t *arguments, Relations *member)
{
    if (!member->exact || member->accesses->len != family->relations->accesses->len)
        return;
    member->family = g_rc_box_acquire(family);
    member->arguments = g_memdup2(arguments, parameter_count(family) * sizeof *arguments);
}

bool family_can_fill(const Family *family)
{
    return !family->has_divisions;
}

void family_fill_member(Family *family, const int64_t *arguments, unsigned counters, Relations *member)
{
    const Relations *general = family->relations;
    isl_multi_aff *substitute = substitution(family, arguments, counters);
    for (guint i = 0; i < general->levels->len; i++) {
        LoopLevel *level = g_memdup2(general->levels->pdata[i], sizeof *level);
        level->outer = own_level(general, member, level->outer);
        level->index_value = specialised_function(substitute, family->index_values->pdata[i]);
        g_ptr_array_add(member->levels, level);
    }
    for (guint i = 0; i < general->accesses->len; i++) {
        const Access *shared = relations_access(general, i);
        Access *access = g_new(Access, 1);
        *access = (Access){.reference = shared->reference,
                           .is_write = shared->is_write,
                           .exact = true,
                           .level = own_level(general, member, shared->level),
                           .order = shared->order,
                           .touched = isl_map_preimage_domain_multi_aff(isl_map_copy(family->touched->pdata[i]),
                                                                        isl_multi_aff_copy(substitute))};
        g_ptr_array_add(member->accesses, access);
    }
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        member->home[d] = specialised_function(substitute, family->home[d]);
    if (general->iterations != NULL)
        member->iterations =
            isl_set_preimage_multi_aff(isl_set_copy(family->iterations), isl_multi_aff_copy(substitute));
    isl_multi_aff_free(substitute);
}
