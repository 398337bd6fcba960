#include "model/rank/prologue.h"

#include "model/rank/memory_budget.h"
#include "model/rank/scalars.h"

enum { FEWEST_RANKS = 4, LEAST_SAVING = 32 << 20 };

typedef struct {
    Outcome outcome;
    guint next;
    Scalar *scalars; /* by variable id */
} Record;

struct Prologue {
    const Instance *instance;
    GArray *records;
    Image *image;
};

static void record_clear(gpointer record)
{
    g_free(((Record *)record)->scalars);
}

/* The shared image takes a whole frame, however little of it was written. */
static bool is_worth_sharing(const Instance *instance, size_t bytes_a_rank)
{
    return instance->ranks >= FEWEST_RANKS &&
           bytes_a_rank > (instance->frame_size + LEAST_SAVING) / (size_t)instance->ranks;
}

static bool needs_trace(Analyzer *analyzer, const Phase *phase, const Frame *frame)
{
    if (phase->is_local)
        return false;
    g_autoptr(Relations) relations = analyzer_relations(analyzer, phase, frame);
    return relations == NULL || relations->traced != NULL;
}

/* False on a fault, which is left for the ranks to meet. */
static bool record_phases(const Prologue *prologue, Cursor *cursor, Analyzer *analyzer, bool traces)
{
    while (cursor->next < cursor->scenario->phases->len) {
        const Phase *phase = scenario_phase(cursor->scenario, cursor->next++);
        if (phase->kind != PHASE_SERIAL || (traces && needs_trace(analyzer, phase, cursor->frame)))
            break;
        const Outcome outcome = cursor_evaluate(cursor, phase, NULL, NULL);
        if (outcome.fault.kind != FAULT_NONE)
            return false;
        const Record record = {
            .outcome = outcome, .next = cursor->next, .scalars = scalars_save(prologue->instance, cursor->frame)};
        g_array_append_val(prologue->records, record);
    }
    return true;
}

Prologue *prologue_new(const Instance *instance, const Image *initial, Evaluator *evaluator, Analyzer *analyzer,
                       bool traces)
{
    g_autoptr(Frame) frame = is_worth_sharing(instance, instance->frame_size) ? frame_new(initial, NULL) : NULL;
    if (frame == NULL)
        return NULL;
    g_autoptr(Prologue) prologue = g_new(Prologue, 1);
    *prologue = (Prologue){.instance = instance, .records = g_array_new(FALSE, FALSE, sizeof(Record))};
    g_array_set_clear_func(prologue->records, record_clear);
    g_autofree Scalar *first_scalars = scalars_save(instance, frame);
    const size_t before = memory_in_use();
    if (!record_phases(prologue, &(Cursor){instance->scenario, evaluator, frame, 0}, analyzer, traces) ||
        !is_worth_sharing(instance, memory_gained_since(before)))
        return NULL;
    scalars_restore(instance, frame, first_scalars, true);
    prologue->image = image_of_frame(instance, frame, NULL);
    return prologue->image != NULL ? g_steal_pointer(&prologue) : NULL;
}

void prologue_free(Prologue *prologue)
{
    g_clear_pointer(&prologue->image, image_free);
    g_array_unref(prologue->records);
    g_free(prologue);
}

const Image *prologue_image(const Prologue *prologue)
{
    return prologue->image;
}

guint prologue_length(const Prologue *prologue)
{
    return prologue->records->len;
}

Outcome prologue_replay(const Prologue *prologue, guint position, Cursor *cursor)
{
    const Record *record = &g_array_index(prologue->records, Record, position);
    scalars_restore(prologue->instance, cursor->frame, record->scalars, true);
    cursor->next = record->next;
    return record->outcome;
}
