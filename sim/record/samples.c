#include "sim/record/samples.h"

#include "model/eval/evaluator.h"
#include "model/polyhedra/polyhedra.h"

#include <inttypes.h>

enum { RANKS_BY_DEFAULT = 8, RUNS_KEPT = 4, PIECES_LISTED = 6 };

typedef struct {
    int64_t runs, messages, bytes;
} Totals;

typedef struct {
    int64_t run; /* from 0 */
    bool ended;
    json_t *kept[RUNS_KEPT];
} PhaseWatch;

struct Samples {
    const Instance *instance;
    GArray *ranks;
    const Phase **phases; /* by rank: the one that it is in */
    Totals *totals;       /* by phase */
    PhaseWatch **watches; /* by rank, then by phase; NULL for a rank that isn't watched */
};

Samples *samples_new(const Instance *instance, const GArray *ranks)
{
    const guint phases = instance->scenario->phases->len;
    Samples *samples = g_new(Samples, 1);
    *samples =
        (Samples){instance, g_array_new(FALSE, FALSE, sizeof(int)), g_new0(const Phase *, (size_t)instance->ranks),
                  g_new0(Totals, phases), g_new0(PhaseWatch *, (size_t)instance->ranks)};
    for (guint i = 0; i < (ranks->len > 0 ? ranks->len : RANKS_BY_DEFAULT); i++) {
        const int rank = ranks->len > 0 ? (int)g_array_index(ranks, int64_t, i) : (int)i;
        if (rank < instance->ranks && samples->watches[rank] == NULL) {
            samples->watches[rank] = g_new0(PhaseWatch, phases + 1);
            g_array_append_val(samples->ranks, rank);
        }
    }
    return samples;
}

void samples_free(Samples *samples)
{
    for (guint i = 0; i < samples->ranks->len; i++) {
        PhaseWatch *watches = samples->watches[g_array_index(samples->ranks, int, i)];
        for (guint k = 0; k < samples->instance->scenario->phases->len * RUNS_KEPT; k++)
            json_decref(watches[k / RUNS_KEPT].kept[k % RUNS_KEPT]);
        g_free(watches);
    }
    g_array_unref(samples->ranks);
    g_free(samples->phases);
    g_free(samples->totals);
    g_free(samples->watches);
    g_free(samples);
}

static void list_once(json_t *list, char *taken)
{
    g_autofree char *text = taken;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_str_equal(json_string_value(json_array_get(list, i)), text))
            return;
    json_array_append_new(list, json_string(text));
}

static const char *name_of(const Samples *samples, guint array)
{
    return scenario_variable(samples->instance->scenario, array)->name;
}

static void list_region(const Samples *samples, json_t *list, const RegionEvent *region)
{
    const char *name = name_of(samples, region->array);
    for (guint i = 0; i < MIN(region->count, PIECES_LISTED); i++)
        list_once(list, box_describe(name, &region->boxes[i]));
    if (region->count > PIECES_LISTED)
        list_once(list, g_strdup_printf("%u more of %s", region->count - PIECES_LISTED, name));
}

static char *describe_piece(const Samples *samples, const Piece *piece)
{
    const char *name = name_of(samples, piece->array);
    if (piece->offsets != NULL)
        return g_strdup_printf("%u listed element%s of %s", piece->offsets->len, piece->offsets->len == 1 ? "" : "s",
                               name);
    g_autofree char *box = box_describe(name, &piece->box);
    return g_strconcat(box, piece->role == PIECE_COPY ? "" : " to merge", NULL);
}

static json_t *message_value(const Samples *samples, const MessageEvent *message)
{
    json_t *pieces = json_array();
    for (guint i = 0; i < MIN(message->count, PIECES_LISTED); i++)
        list_once(pieces, describe_piece(samples, &message->pieces[i]));
    if (message->count > PIECES_LISTED)
        list_once(pieces, g_strdup_printf("%u more", message->count - PIECES_LISTED));
    return json_pack("{si sI so}", "from", message->peer, "bytes", (json_int_t)message->bytes, "pieces", pieces);
}

static void append_slice(GString *text, const Slice *slice, const Trips *trips)
{
    const bool strided = slice->length == 1 && slice->period > 1;
    const int64_t step = trips->step * (strided ? slice->period : 1);
    g_string_append_printf(text, "%" PRId64, trips_index(trips, slice->first));
    if (slice->last == slice->first)
        return;
    g_string_append_printf(text, "..%" PRId64, trips_index(trips, slice->last));
    if (step != 1)
        g_string_append_printf(text, " step %" PRId64, step);
    if (!strided && slice->length < slice->period && slice->last - slice->first >= slice->length)
        g_string_append_printf(text, " (%" PRId64 " of every %" PRId64 ")", slice->length, slice->period);
}

static void list_iterations(json_t *list, const WorkEvent *work)
{
    const ParallelLoop *loop = phase_loop(work->phase);
    for (guint i = 0; loop != NULL && i < MIN(work->portion.count, PIECES_LISTED); i++) {
        GString *text = g_string_new(NULL);
        for (int d = 0; d < loop->dims; d++) {
            g_string_append_printf(text, "%s%s%s", d > 0 ? ", " : "", loop->range[d].index->name,
                                   loop->range[d].is_dependent ? " within " : " = ");
            append_slice(text, &work->portion.shares[i].slice[d], &work->trips[d]);
        }
        list_once(list, g_string_free(text, FALSE));
    }
    if (work->portion.count > PIECES_LISTED)
        list_once(list, g_strdup_printf("%u more", work->portion.count - PIECES_LISTED));
}

static json_t *iterations_value(const WorkEvent *work)
{
    json_t *list = json_array();
    list_iterations(list, work);
    return list;
}

static void watch(const Samples *samples, PhaseWatch *own, const Event *event)
{
    if (event->kind == EVENT_PHASE_BEGIN && own->ended)
        own->run++;
    if (event->kind == EVENT_PHASE_BEGIN || event->kind == EVENT_WORK_END)
        own->ended = event->kind == EVENT_WORK_END;
    if (own->run >= RUNS_KEPT)
        return;
    json_t **kept = &own->kept[own->run];
    if (*kept == NULL)
        *kept = json_pack("{si s[] s[] s[] s[]}", "rank", event->rank, "iterations", "needs", "writes", "receives");
    if (event->kind == EVENT_NEED || event->kind == EVENT_MAY_WRITE)
        list_region(samples, json_object_get(*kept, event->kind == EVENT_NEED ? "needs" : "writes"), &event->region);
    else if (event->kind == EVENT_RECEIVE)
        json_array_append_new(json_object_get(*kept, "receives"), message_value(samples, &event->message));
    else if (event->kind == EVENT_WORK && event->work.is_redundant)
        json_object_set_new(*kept, "repeats", iterations_value(&event->work));
    else if (event->kind == EVENT_WORK_END && event->work.phase != NULL)
        list_iterations(json_object_get(*kept, "iterations"), &event->work);
}

void samples_listen(const Event *event, void *data)
{
    const Samples *samples = data;
    const Phase **phase = &samples->phases[event->rank];
    if (event->kind == EVENT_PHASE_BEGIN || event->kind == EVENT_FINISH)
        *phase = event->kind == EVENT_PHASE_BEGIN ? event->work.phase : NULL;
    if (*phase == NULL)
        return;
    Totals *totals = &samples->totals[(*phase)->id];
    totals->runs += event->kind == EVENT_WORK_END && event->rank == 0;
    totals->messages += event->kind == EVENT_SEND;
    totals->bytes += event->kind == EVENT_SEND && !event->message.is_reduction ? (int64_t)event->message.bytes : 0;
    if (samples->watches[event->rank] != NULL)
        watch(samples, &samples->watches[event->rank][(*phase)->id], event);
}

static json_t *kept_by(const Samples *samples, guint watched, const Phase *phase, int run)
{
    return samples->watches[g_array_index(samples->ranks, int, watched)][phase->id].kept[run];
}

static bool has_other_messages(const Samples *samples, const Phase *phase, int run)
{
    for (guint i = 0; i < samples->ranks->len; i++)
        if (kept_by(samples, i, phase, run) != NULL &&
            !json_equal(json_object_get(kept_by(samples, i, phase, 0), "receives"),
                        json_object_get(kept_by(samples, i, phase, run), "receives")))
            return true;
    return false;
}

void samples_describe(const Samples *samples, const Phase *phase, json_t *entry)
{
    const Totals *totals = &samples->totals[phase->id];
    json_t *runs = json_array();
    for (int run = 0; run < MIN(totals->runs, RUNS_KEPT) && json_array_size(runs) < 2; run++) {
        if (run > 0 && !has_other_messages(samples, phase, run))
            continue;
        json_t *ranks = json_array();
        for (guint i = 0; i < samples->ranks->len; i++)
            if (kept_by(samples, i, phase, run) != NULL)
                json_array_append(ranks, kept_by(samples, i, phase, run));
        json_array_append_new(runs, json_pack("{si so}", "run", run + 1, "ranks", ranks));
    }
    json_object_update_new(entry, json_pack("{sI sI sI so}", "runs", (json_int_t)totals->runs, "messages",
                                            (json_int_t)totals->messages, "bytes", (json_int_t)totals->bytes, "samples",
                                            runs));
}
