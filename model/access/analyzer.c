/* Builds a phase's relations once for each set of input values, and shares them among ranks and checkers. */
#include "model/access/walker.h"
#include "model/support/digest.h"
#include "model/support/memo.h"

#include <isl/options.h>
#include <isl/space.h>

enum { MEMO_BYTES = 64 << 20, BYTES_PER_ACCESS = 4096, ISL_EFFORT = 40 * 1000 * 1000 };

struct Analyzer {
    const Instance *instance;
    Evaluator *evaluator;
    isl_ctx *isl;
    GPtrArray *inputs; /* by phase, like the next */
    GPtrArray *lineages;
    Memo *relations;
    GByteArray *key;
    guint64 last_id;
    isl_set *context;
};

Analyzer *analyzer_new(const Instance *instance, Evaluator *evaluator)
{
    Analyzer *analyzer = g_new(Analyzer, 1);
    *analyzer = (Analyzer){.instance = instance,
                           .evaluator = evaluator,
                           .isl = isl_ctx_alloc(),
                           .inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                           .lineages = g_ptr_array_new_with_free_func((GDestroyNotify)lineage_free),
                           .relations = memo_new(MEMO_BYTES),
                           .key = g_byte_array_new(),
                           .last_id = 0,
                           .context = NULL};
    analyzer->context = isl_set_universe(isl_space_params_alloc(analyzer->isl, 0));
    isl_options_set_on_error(analyzer->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(analyzer->isl, ISL_EFFORT);
    for (guint id = 0; id < instance->scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(instance->scenario, id);
        g_ptr_array_add(analyzer->inputs, phase_is_evaluated(phase) ? find_inputs(instance, phase) : g_ptr_array_new());
        g_ptr_array_add(analyzer->lineages, lineage_new(analyzer->inputs->pdata[id]));
    }
    return analyzer;
}

void analyzer_free(Analyzer *analyzer)
{
    memo_free(analyzer->relations);
    g_ptr_array_unref(analyzer->lineages);
    g_ptr_array_unref(analyzer->inputs);
    g_byte_array_unref(analyzer->key);
    isl_set_free(analyzer->context);
    isl_ctx_free(analyzer->isl);
    g_free(analyzer);
}

isl_ctx *analyzer_isl(const Analyzer *analyzer)
{
    return analyzer->isl;
}

void analyzer_forgo_allowances(const Analyzer *analyzer)
{
    isl_ctx_set_max_operations(analyzer->isl, 0);
}

bool analyzer_failed(const Analyzer *analyzer)
{
    return isl_ctx_last_error(analyzer->isl) != isl_error_none;
}

const GPtrArray *analyzer_inputs(Analyzer *analyzer, const Phase *phase)
{
    return analyzer->inputs->pdata[phase->id];
}

static void access_free(gpointer data)
{
    Access *access = data;
    isl_map_free(access->touched);
    g_clear_pointer(&access->enumeration, enumeration_free);
    g_free(access);
}

static void level_free(gpointer data)
{
    LoopLevel *level = data;
    isl_pw_aff_free(level->index_value);
    g_free(level);
}

static void relations_clear(gpointer data)
{
    Relations *relations = data;
    g_ptr_array_unref(relations->accesses);
    g_ptr_array_unref(relations->levels);
    g_free(relations->traced);
    g_clear_pointer(&relations->family, family_unref);
    g_free(relations->arguments);
    isl_set_free(relations->iterations);
    for (int d = 0; d < BOX_MAX_DIMS; d++)
        isl_pw_aff_free(relations->home[d]);
}

Relations *relations_ref(const Relations *relations)
{
    return g_rc_box_acquire((Relations *)relations);
}

void relations_unref(Relations *relations)
{
    g_rc_box_release_full(relations, relations_clear);
}

size_t relations_bytes(const Relations *relations)
{
    return (size_t)(relations->accesses->len + 1) * BYTES_PER_ACCESS;
}

static bool is_plain(const Access *access)
{
    enum { FEW_PIECES = 4 };
    g_autoptr(isl_basic_map_list) parts = isl_map_get_basic_map_list(access->touched);
    bool plain = isl_basic_map_list_size(parts) <= FEW_PIECES;
    for (int i = 0; plain && i < isl_basic_map_list_size(parts); i++) {
        isl_basic_map *part = isl_basic_map_list_get_at(parts, i);
        plain = isl_basic_map_dim(part, isl_dim_div) == 0;
        isl_basic_map_free(part);
    }
    return plain;
}

double accesses_cost(const GPtrArray *accesses)
{
    guint plain = 0;
    while (plain < accesses->len && is_plain(accesses->pdata[plain]))
        plain++;
    double cost = plain < accesses->len ? 0 : INFINITY;
    for (guint i = 0; isfinite(cost) && i < accesses->len; i++) {
        Enumeration *enumeration = ((const Access *)accesses->pdata[i])->enumeration;
        cost += enumeration != NULL && enumeration_is_pointwise(enumeration) ? enumeration_cost(enumeration, NULL)
                                                                             : INFINITY;
    }
    return cost;
}

static unsigned counters_in(const Stmt *stmt)
{
    if (stmt == NULL)
        return 0;
    unsigned inner = counters_in(stmt->body);
    const unsigned otherwise = counters_in(stmt->otherwise);
    inner = MAX(inner, otherwise);
    for (guint i = 0; stmt->kind == STMT_BLOCK && i < stmt->items->len; i++) {
        const unsigned item = counters_in(stmt->items->pdata[i]);
        inner = MAX(inner, item);
    }
    return inner + (unsigned)stmt_range_count(stmt);
}

static void break_clear(gpointer leaving)
{
    isl_set_free(((Break *)leaving)->reach.instances);
}

static Relations *relations_new(Analyzer *analyzer, const Phase *phase)
{
    Relations *relations = g_rc_box_new(Relations);
    *relations = (Relations){.id = ++analyzer->last_id,
                             .phase = phase,
                             .exact = true,
                             .iteration_dims = phase_loop(phase) != NULL ? phase_loop(phase)->dims : 0,
                             .accesses = g_ptr_array_new_with_free_func(access_free),
                             .levels = g_ptr_array_new_with_free_func(level_free)};
    isl_ctx_reset_operations(analyzer->isl);
    return relations;
}

typedef struct {
    bool symbolic;         /* in all that the program changes */
    const GArray *symbols; /* or NULL */
    bool ranges_only;
} WalkMode;

static Relations *build_relations(Analyzer *analyzer, const Phase *phase, const Frame *frame, WalkMode mode)
{
    Relations *relations = relations_new(analyzer, phase);
    g_autoptr(isl_set) universe = isl_set_universe(isl_space_set_alloc(analyzer->isl, 0, counters_in(phase->stmt)));
    g_autoptr(GHashTable) assigned = assigned_values_new();
    g_autoptr(GArray) breaks = g_array_new(FALSE, FALSE, sizeof(Break));
    g_array_set_clear_func(breaks, break_clear);
    Walker walker = {.instance = analyzer->instance,
                     .evaluator = analyzer->evaluator,
                     .frame = frame,
                     .inputs = analyzer_inputs(analyzer, phase),
                     .relations = relations,
                     .universe = universe,
                     .reach = {.instances = universe, .exact = true},
                     .assigned = assigned,
                     .breaks = breaks,
                     .context = mode.symbolic ? &analyzer->context : NULL,
                     .symbols = mode.symbols};
    (mode.ranges_only ? collect_ranges : collect_accesses)(&walker, phase->stmt);
    apply_breaks(&walker);
    if (!mode.symbolic)
        settle_inexact_accesses(&walker);
    return relations;
}

Relations *analyzer_relations_with_symbols(Analyzer *analyzer, const Phase *phase, const Frame *frame,
                                           const GArray *symbols)
{
    return build_relations(analyzer, phase, frame, (WalkMode){.symbols = symbols});
}

/* A dependent range is dealt out between the bounds of its index, and the family's hold for all trips. */
static void narrow_dependent_ranges(Analyzer *analyzer, const Relations *member, const Frame *frame)
{
    bool any = false;
    for (int d = 0; d < member->iteration_dims; d++)
        any |= phase_loop(member->phase)->range[d].is_dependent;
    g_autoptr(Relations) own =
        any ? build_relations(analyzer, member->phase, frame, (WalkMode){.ranges_only = true}) : NULL;
    for (guint d = 0; own != NULL && d < own->levels->len; d++) {
        LoopLevel *level = member->levels->pdata[d];
        level->least = ((const LoopLevel *)own->levels->pdata[d])->least;
        level->greatest = ((const LoopLevel *)own->levels->pdata[d])->greatest;
    }
}

static Relations *analyse(Analyzer *analyzer, const Phase *phase, const Frame *frame)
{
    int64_t arguments[FAMILY_MAX_SYMBOLS];
    Family *family = lineage_find_family(analyzer->lineages->pdata[phase->id], analyzer, phase, frame, arguments);
    const bool is_filled = family != NULL && family_can_fill(family);
    Relations *relations =
        is_filled ? relations_new(analyzer, phase) : build_relations(analyzer, phase, frame, (WalkMode){0});
    if (is_filled) {
        family_fill_member(family, arguments, counters_in(phase->stmt), relations);
        narrow_dependent_ranges(analyzer, relations, frame);
    }
    if (family != NULL)
        family_adopt(family, arguments, relations);
    return relations;
}

/* The phase's id and its inputs' values, in a buffer that the next call reuses. */
static const GByteArray *input_values(Analyzer *analyzer, const Phase *phase, const Frame *frame)
{
    const GPtrArray *inputs = analyzer_inputs(analyzer, phase);
    GByteArray *key = g_byte_array_set_size(analyzer->key, 0);
    g_byte_array_append(key, (const guint8 *)&phase->id, sizeof phase->id);
    for (guint i = 0; i < inputs->len; i++) {
        const Variable *input = inputs->pdata[i];
        g_byte_array_append(key, frame->base[input->id], (guint)element_info(input->type)->value_size);
    }
    return key;
}

guint64 analyzer_digest_inputs(Analyzer *analyzer, const Phase *phase, const Frame *frame)
{
    const GByteArray *values = input_values(analyzer, phase, frame);
    return digest_bytes(0, values->data, values->len);
}

Relations *analyzer_relations(Analyzer *analyzer, const Phase *phase, const Frame *frame)
{
    const GByteArray *key = input_values(analyzer, phase, frame);
    Relations *relations = memo_find(analyzer->relations, key->data, key->len);
    if (relations == NULL) {
        relations = analyse(analyzer, phase, frame);
        memo_store(analyzer->relations, key->data, key->len, relations, (GDestroyNotify)relations_unref,
                   relations_bytes(relations));
    }
    return analyzer_failed(analyzer) ? NULL : relations_ref(relations);
}

Relations *analyzer_symbolic_relations(Analyzer *analyzer, const Phase *phase, const Frame *initial)
{
    isl_ctx_reset_error(analyzer->isl);
    const unsigned long for_questions = isl_ctx_get_max_operations(analyzer->isl);
    isl_ctx_set_max_operations(analyzer->isl, ISL_EFFORT);
    Relations *relations = build_relations(analyzer, phase, initial, (WalkMode){.symbolic = true});
    /* A failure can leave a subscript or a guard that looks unknown, which is safe, or one that looks empty. */
    for (guint i = 0; i < relations->accesses->len; i++) {
        Access *access = relations->accesses->pdata[i];
        if (analyzer_failed(analyzer) || map_is_tangled(access->touched))
            access->touched = isl_map_free(access->touched);
    }
    isl_ctx_set_max_operations(analyzer->isl, for_questions);
    isl_ctx_reset_operations(analyzer->isl);
    return relations;
}

bool analyzer_loop_always_runs(Analyzer *analyzer, const LoopRange *range, const Frame *initial)
{
    isl_ctx_reset_operations(analyzer->isl);
    g_autoptr(isl_set) universe = isl_set_universe(isl_space_set_alloc(analyzer->isl, 0, 0));
    g_autoptr(GHashTable) assigned = assigned_values_new();
    const Walker walker = {.instance = analyzer->instance,
                           .evaluator = analyzer->evaluator,
                           .frame = initial,
                           .universe = universe,
                           .reach = {.instances = universe, .exact = true},
                           .assigned = assigned,
                           .context = &analyzer->context};
    g_auto(Value) step = affine_value(&walker, range->step);
    g_auto(Condition) runs = value_compare(&walker, step.lo > 0 ? OP_LE : OP_GE, affine_value(&walker, range->first),
                                           affine_value(&walker, range->last));
    g_autoptr(isl_set) empty = isl_set_intersect_params(isl_set_copy(runs.fails), isl_set_copy(analyzer->context));
    return (step.lo > 0 || step.hi < 0) && isl_set_is_empty(empty) == isl_bool_true;
}

__isl_keep isl_set *analyzer_context(const Analyzer *analyzer)
{
    return analyzer->context;
}
