#include "model/rank/bystanders.h"

#include "model/step/timetable.h"

/* About what the new entries of the directories take, for each rank that is concerned. */
enum { BYTES_A_CHANGE = 640 };

static void outline_clear(gpointer data)
{
    Outline *outline = data;
    relations_unref(outline->relations);
    partition_unref(outline->partition);
    g_ptr_array_unref(outline->states);
}

void outline_unref(Outline *outline)
{
    g_rc_box_release_full(outline, outline_clear);
}

static StepArray *array_used(const Rank *rank, const Phase *phase, guint use)
{
    return rank->arrays[phase_use(phase, use)->variable->id];
}

/* Borrowed until the next call. A construct does the same again if its inputs and its directories are the same. */
static GByteArray *key_of(const Rank *rank, const Phase *phase)
{
    GByteArray *key = analyzer_input_values(rank->execution->analyzer, phase, rank->frame);
    for (guint i = 0; i < phase->uses->len; i++)
        if (array_used(rank, phase, i) != NULL)
            g_byte_array_append(key, (const guint8 *)&step_state(array_used(rank, phase, i))->id, sizeof(guint64));
    return key;
}

static bool is_concerned(const Outline *outline, int rank)
{
    return outline->concerned[rank / 8] >> rank % 8 & 1;
}

/* Rank 0 answers for the memory of all, which takes the plan. */
Outline *outline_for_bystander(const Rank *rank, const Phase *phase)
{
    if (!rank->execution->has_outlines[phase->id] || step_rank(rank->step) == 0)
        return NULL;
    const GByteArray *key = key_of(rank, phase);
    Outline *outline = memo_find(rank->execution->outlines, key->data, key->len);
    return outline != NULL && !is_concerned(outline, step_rank(rank->step)) ? g_rc_box_acquire(outline) : NULL;
}

void outline_follow(const Outline *outline, const Rank *rank)
{
    const Phase *phase = outline->relations->phase;
    for (guint i = 0, taken = 0; i < phase->uses->len; i++)
        if (array_used(rank, phase, i) != NULL)
            step_adopt_state(array_used(rank, phase, i), outline->states->pdata[taken++]);
    for (guint i = 0; i < outline->exchanges; i++)
        rank_announce(rank, (Event){.kind = EVENT_EXCHANGE_END});
}

/* All ranks have a part in a reduction, and in what becomes of shadows. */
static bool has_region(const PhasePlan *plan, int rank)
{
    for (guint i = 0; i < plan->variables->len; i++) {
        const VariableRegions *regions = phase_plan_regions(plan, i);
        if (regions->reduction != NULL || regions->variable->shadow != NULL ||
            region_table_at(regions->needed, rank)->count > 0 ||
            (regions->may_write != NULL && region_table_at(regions->may_write, rank)->count > 0))
            return true;
    }
    return false;
}

/* Whoever looks into a rank, or breaks its runtime, finds it going through everything. */
static bool may_outline(const Execution *execution, const PhasePlan *plan)
{
    const RunOptions *options = &execution->options;
    const ParallelLoop *loop = phase_loop(plan->relations->phase);
    return execution->instance->ranks > 2 && plan->pipeline == NULL &&
           (execution->options.regions != REGIONS_INSPECT || plan->relations->exact) &&
           (loop == NULL || loop->expand == NULL) && plan->relations->phase->kind != PHASE_SERIAL &&
           options->protocol != PROTOCOL_STEP_FULL && options->injection == INJECT_NOTHING && options->tool == NULL &&
           !options->announces_needs;
}

GByteArray *outline_begin(const Rank *rank, const PhasePlan *plan)
{
    if (!may_outline(rank->execution, plan) || has_region(plan, step_rank(rank->step)))
        return NULL;
    const GByteArray *key = key_of(rank, plan->relations->phase);
    if (memo_find(rank->execution->outlines, key->data, key->len) != NULL)
        return NULL;
    step_keep_timetables(rank->step);
    return g_byte_array_append(g_byte_array_new(), key->data, key->len);
}

static bool has_messages(const GPtrArray *timetables, int rank)
{
    for (guint i = 0; i < timetables->len; i++) {
        const Timetable *timetable = timetables->pdata[i];
        if (timetable->is_broadcast || timetable->first_sent[rank] < timetable->first_sent[rank + 1] ||
            timetable->first_received[rank] < timetable->first_received[rank + 1])
            return true;
    }
    return false;
}

void outline_end(const Rank *rank, const PhasePlan *plan, const GByteArray *key)
{
    Execution *execution = rank->execution;
    const Phase *phase = plan->relations->phase;
    const int ranks = execution->instance->ranks;
    g_autoptr(GPtrArray) timetables = step_take_timetables(rank->step);
    if (rank_has_fault(rank) || memo_find(execution->outlines, key->data, key->len) != NULL)
        return;
    Outline *outline = g_rc_box_alloc0(sizeof(Outline) + (size_t)ranks / 8 + 1);
    outline->relations = relations_ref(plan->relations);
    outline->partition = g_rc_box_acquire(plan->partition);
    outline->exchanges = timetables->len;
    outline->states = g_ptr_array_new_with_free_func((GDestroyNotify)directory_unref);
    size_t bytes = relations_bytes(plan->relations) + plan->partition->bytes;
    for (guint i = 0; i < phase->uses->len; i++) {
        if (array_used(rank, phase, i) == NULL)
            continue;
        const Directory *state = step_state(array_used(rank, phase, i));
        g_ptr_array_add(outline->states, directory_ref(state));
        bytes += state->entries->len * sizeof(gpointer);
    }
    for (int other = 0; other < ranks; other++) {
        if (!has_region(plan, other) && !has_messages(timetables, other))
            continue;
        outline->concerned[other / 8] |= (guint8)(1 << other % 8);
        bytes += BYTES_A_CHANGE;
    }
    memo_store(execution->outlines, key->data, key->len, outline, (GDestroyNotify)outline_unref, bytes);
    execution->has_outlines[phase->id] = true;
}
