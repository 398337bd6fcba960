#include "verify/checks/reference.h"

#include <math.h>
#include <string.h>

/* What went into one element of a sum or a product, its old value included. */
typedef struct {
    long double size; /* of a sum: the terms' magnitudes, added; of a product: those of their logarithms */
    int64_t count;
} Terms;

struct Reference {
    const Instance *instance;
    Frame *frame;
    Cursor cursor;
    const Phase *phase;
    Watcher watcher;
    GHashTable *terms; /* Variable -> Terms by offset */
    GPtrArray *printed;
};

Reference *reference_new(const Instance *instance, Evaluator *evaluator, Frame *frame)
{
    Reference *reference = g_new(Reference, 1);
    *reference = (Reference){.instance = instance,
                             .frame = frame,
                             .cursor = {.scenario = instance->scenario, .evaluator = evaluator, .frame = frame},
                             .terms = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             .printed = g_ptr_array_new_with_free_func(g_free)};
    return reference;
}

void reference_free(Reference *reference)
{
    frame_free(reference->frame);
    g_hash_table_unref(reference->terms);
    g_ptr_array_unref(reference->printed);
    g_free(reference);
}

const Frame *reference_frame(const Reference *reference)
{
    return reference->frame;
}

const GPtrArray *reference_printed(const Reference *reference)
{
    return reference->printed;
}

const void *reference_element(const Reference *reference, const Variable *variable, int64_t offset)
{
    return (const char *)reference->frame->base[variable->id] + (size_t)offset * element_info(variable->type)->size;
}

static void add_term(Terms *terms, ReduceOp op, ElementType type, const void *value)
{
    const long double magnitude =
        type == TYPE_DOUBLE ? fabs(*(const double *)value) : cabsl(element_to_complex(type, value));
    /* A zero, a NaN or an infinity has the same effect in any order. */
    if (magnitude > 0 && isfinite(magnitude))
        terms->size += op == REDUCE_SUM ? magnitude : fabsl(log2l(magnitude));
    terms->count++;
}

static void on_terms(void *data, const Variable *variable, int64_t offset, ElementType type, const void *values,
                     size_t count)
{
    const Reference *reference = data;
    Terms *all = g_hash_table_lookup(reference->terms, variable);
    if (all == NULL) {
        all = g_new0(Terms, (size_t)box_volume(&reference->instance->layout[variable->id].bounds));
        g_hash_table_insert(reference->terms, (gpointer)variable, all);
    }
    const ReduceOp op = parallel_find_reduction(phase_loop(reference->phase), variable)->op;
    const size_t size = element_info(type)->size;
    if (all[offset].count == 0)
        add_term(&all[offset], op, variable->type, reference_element(reference, variable, offset));
    for (size_t i = 0; i < count; i++)
        add_term(&all[offset], op, type, (const char *)values + i * size);
}

static void on_print(void *data, const char *line)
{
    g_ptr_array_add(((Reference *)data)->printed, g_strdup(line));
}

static void on_accesses(void *data, const ElementAccess *accesses, size_t count)
{
    const Watcher *watcher = &((const Reference *)data)->watcher;
    for (size_t i = 0; i < count; i++)
        watcher->access(watcher->data, accesses[i].reference, accesses[i].offset, accesses[i].is_write);
}

static void on_iteration(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Stmt *loop, G_GNUC_UNUSED const int64_t *indices)
{
}

static bool computes_nothing(const Reference *reference, const Phase *phase)
{
    for (guint i = 0; i < phase->uses->len; i++) {
        const VariableUse *use = phase_use(phase, i);
        if (use->written && use->variable->role == ROLE_SHARED &&
            instance_has_values(reference->instance, use->variable))
            return false;
    }
    const bool saves_mask = phase->kind == PHASE_FORALL && phase->stmt->body == NULL;
    return phase_loop(phase) != NULL && !saves_mask && reference->instance->has_values != NULL;
}

bool reference_run(Reference *reference, const Phase *phase, Watcher watcher, Fault *fault)
{
    reference->phase = phase;
    reference->watcher = watcher;
    g_hash_table_remove_all(reference->terms);
    g_ptr_array_set_size(reference->printed, 0);
    fault->kind = FAULT_NONE;
    const Observer observer = {.traced = watcher.variables,
                               .accesses = on_accesses,
                               .iteration = on_iteration,
                               .terms = on_terms,
                               .print = on_print,
                               .data = reference,
                               .locates = watcher.variables != NULL};
    switch (phase->kind) {
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_FORALL:
    case PHASE_PARALLEL:
        if (watcher.variables != NULL || !computes_nothing(reference, phase))
            *fault = cursor_evaluate(&reference->cursor, phase, NULL, &observer).fault;
        break;
    case PHASE_SWAP:
        frame_swap(reference->frame, phase->stmt->target->variable, phase->stmt->value->variable);
        break;
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    return fault->kind == FAULT_NONE;
}

static bool is_tracked(const Expr *reference, G_GNUC_UNUSED bool is_write, G_GNUC_UNUSED gpointer data)
{
    return reference->variable->is_tracked;
}

/* Ranks announce nothing of a local phase. One that is wrongly called local is therefore missed when they move on. */
static bool needs_no_judging(const Phase *phase)
{
    return phase->is_local && !stmt_visit_references(phase->stmt, is_tracked, NULL);
}

const Phase *reference_advance(Reference *reference, Fault *fault)
{
    for (;;) {
        const Phase *phase = cursor_advance(&reference->cursor, fault);
        if (phase == NULL || !needs_no_judging(phase))
            return phase;
        if (!reference_run(reference, phase, (Watcher){0}, fault))
            return NULL;
    }
}

/*
 * In any order, a sum of n terms is off by at most n/2 epsilon times the sum of their magnitudes, and a product by a
 * factor of about 1 + n epsilon. Two orders differ by twice that, as long as no partial result leaves the type's range.
 */
static bool within_rounding(const Reduction *reduction, const Terms *terms, long double complex a,
                            long double complex b)
{
    const ElementInfo *info = element_info(reduction->variable->type);
    const long double relative = (long double)(terms->count + 1) * info->epsilon;
    const long double bound = reduction->op == REDUCE_SUM ? relative * (terms->size + info->smallest_normal)
                                                          : expm1l(4 * relative) * fmaxl(cabsl(a), cabsl(b));
    return isfinite(bound) && cabsl(a - b) <= bound;
}

static bool may_leave_range(const Reduction *reduction, const Terms *terms)
{
    const ElementInfo *info = element_info(reduction->variable->type);
    return reduction->op == REDUCE_SUM ? terms->size > info->largest / 2
                                       : terms->size > -log2l(info->smallest_normal) - 1;
}

/* One part of a complex sum can be infinite or NaN while the other is merely rounded. */
static long double complex without_shared_specials(long double complex value, long double complex other)
{
    const long double parts[2][2] = {{creall(value), creall(other)}, {cimagl(value), cimagl(other)}};
    long double kept[2];
    for (int i = 0; i < 2; i++)
        kept[i] =
            !isfinite(parts[i][0]) && element_same_value(TYPE_LDOUBLE, &parts[i][0], &parts[i][1]) ? 0 : parts[i][0];
    return __builtin_complex(kept[0], kept[1]);
}

ReductionVerdict reference_adopt(Reference *reference, const Reduction *reduction, int64_t offset, const void *result)
{
    const Variable *variable = reduction->variable;
    void *own = (void *)reference_element(reference, variable, offset);
    if (!element_same_value(variable->type, own, result)) {
        const Terms *all = g_hash_table_lookup(reference->terms, variable);
        if (all == NULL || all[offset].count == 0)
            return REDUCTION_WRONG;
        const long double complex a = element_to_complex(variable->type, own);
        const long double complex b = element_to_complex(variable->type, result);
        if (!within_rounding(reduction, &all[offset], without_shared_specials(a, b), without_shared_specials(b, a)))
            return may_leave_range(reduction, &all[offset]) ? REDUCTION_UNDECIDED : REDUCTION_WRONG;
    }
    memcpy(own, result, element_info(variable->type)->size);
    return REDUCTION_RIGHT;
}
