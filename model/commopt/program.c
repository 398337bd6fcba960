/* The order of the passes, and what they all need. */
#include "model/commopt/passes.h"

const char *const pass_names[] = {"fuse",  "bnd",   "alloc", "sect",      "copysection", "gatherx", "scatterx",
                                  "shift", "start", "hoist", "getscalar", "uselhs",      NULL};

static const struct {
    Pass pass;
    void (*run)(CommProgram *program);
} after_lowering[] = {
    {PASS_COPYSECTION, pass_copysection},
    {PASS_GATHERX, pass_gatherx},
    {PASS_SCATTERX, pass_scatterx},
    {PASS_SHIFT, pass_shift},
    {PASS_START, pass_start},
    {PASS_ALLOC, pass_alloc},
    {PASS_SECT, pass_sect},
    {PASS_BND, pass_bnd},
    {PASS_GETSCALAR, pass_getscalar},
    {PASS_HOIST, pass_hoist},
    {PASS_USELHS, pass_uselhs},
};

/* Where a subscript is a hash, isl could take minutes over a question. The passes take no answer for the worse one. */
static Relations *analyse(const CommAnalysis *analysis, const Phase *phase)
{
    enum { OPERATIONS_BESIDE_A_HASH = 20000 };
    Relations *relations = analyzer_symbolic_relations(analysis->analyzer, phase, analysis->initial);
    for (guint i = 0; phase->kind == PHASE_FORALL && i < relations->accesses->len; i++)
        if (map_is_hashed(relations_access(relations, i)->touched))
            isl_ctx_set_max_operations(analyzer_isl(analysis->analyzer), OPERATIONS_BESIDE_A_HASH);
    return relations;
}

const Relations *symbolic_relations(const CommProgram *program, const Phase *phase)
{
    const CommAnalysis *analysis = program->analysis;
    gpointer *relations = &analysis->relations->pdata[phase->id];
    if (*relations == NULL)
        *relations = analyse(analysis, phase);
    return *relations;
}

__isl_give isl_map *in_context(const CommProgram *program, __isl_take isl_map *map)
{
    const Analyzer *analyzer = program->analysis->analyzer;
    isl_ctx_reset_operations(analyzer_isl(analyzer));
    return isl_map_intersect_params(map, isl_set_copy(analyzer_context(analyzer)));
}

int line_of(const CommProgram *program, Span span)
{
    return source_line(program->instance->scenario->source, span);
}

int forall_line(const CommProgram *program, const CommForall *forall)
{
    return line_of(program, forall->phase->stmt->span);
}

void note_refusal(const CommProgram *program, const CommForall *forall, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const CommRefusal refusal = {forall, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(program->refusals, refusal);
}

static void refusal_clear(gpointer refusal)
{
    g_free(((CommRefusal *)refusal)->text);
}

static CommProgram *empty_program(const Instance *instance, Evaluator *evaluator, const Frame *initial,
                                  CommOptions options)
{
    const guint phases = instance->scenario->phases->len;
    CommAnalysis *analysis = g_new(CommAnalysis, 1);
    *analysis =
        (CommAnalysis){analyzer_new(instance, evaluator), initial, paths_new(instance->scenario), g_ptr_array_new()};
    g_ptr_array_set_size(analysis->relations, (int)phases);
    CommProgram *program = g_new(CommProgram, 1);
    *program = (CommProgram){.instance = instance,
                             .options = options,
                             .analysis = analysis,
                             .foralls = g_ptr_array_new(),
                             .operations = g_ptr_array_new_with_free_func((GDestroyNotify)operation_free),
                             .sites = g_new(CommSite, phases + 1),
                             .refusals = g_array_new(FALSE, FALSE, sizeof(CommRefusal))};
    g_array_set_clear_func(program->refusals, refusal_clear);
    for (guint id = 0; id <= phases; id++)
        program->sites[id] = (CommSite){g_ptr_array_new(), g_ptr_array_new()};
    return program;
}

CommProgram *comm_program_new(const Instance *instance, Evaluator *evaluator, const Frame *initial, CommOptions options)
{
    CommProgram *program = empty_program(instance, evaluator, initial, options);
    for (guint id = 0; id < instance->scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(instance->scenario, id);
        g_ptr_array_add(program->foralls, phase->kind == PHASE_FORALL ? forall_new(program, phase) : NULL);
    }
    if (pass_is_on(program, PASS_FUSE))
        pass_fuse(program);
    lower_foralls(program);
    for (size_t i = 0; i < G_N_ELEMENTS(after_lowering); i++) {
        if (!pass_is_on(program, after_lowering[i].pass))
            continue;
        after_lowering[i].run(program);
        remove_unused_operations(program);
    }
    place_frees(program);
    return program;
}

void comm_program_free(CommProgram *program)
{
    CommAnalysis *analysis = program->analysis;
    for (guint id = 0; id <= program->foralls->len; id++) {
        g_ptr_array_unref(program->sites[id].frees);
        g_ptr_array_unref(program->sites[id].operations);
    }
    for (guint id = 0; id < program->foralls->len; id++) {
        g_clear_pointer((CommForall **)&program->foralls->pdata[id], forall_free);
        g_clear_pointer((Relations **)&analysis->relations->pdata[id], relations_unref);
    }
    g_ptr_array_unref(program->foralls);
    g_ptr_array_unref(program->operations);
    g_array_unref(program->refusals);
    g_free(program->sites);
    g_ptr_array_unref(analysis->relations);
    paths_free(analysis->paths);
    analyzer_free(analysis->analyzer);
    g_free(analysis);
    g_free(program);
}
