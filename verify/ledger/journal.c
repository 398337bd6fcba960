#include "verify/ledger/journal.h"

#include "model/support/digest.h"
#include "verify/ledger/custody.h"

typedef struct {
    const Site *site;
    const Phase *phase;
    Entry *open;
    guint64 steps; /* that it has closed */
    gpointer last_shares;
    Trace *tracing;
    GPtrArray *traces;   /* of work that has not ended; or NULL */
    GArray *ran;         /* Share: since the last step */
    GHashTable *custody; /* in this exchange; or NULL */
} RankJournal;

/* The entries of one step so far. */
typedef struct {
    int closed;
    int leaving;  /* how many more ranks are absent from it than from the step before */
    Entry *blank; /* or NULL */
    GArray *own;  /* RankEntry; NULL if there are none */
} OpenStep;

typedef struct {
    int rank;
    Entry *entry;
} RankEntry;

struct Journal {
    const Listing *listing;
    const GPtrArray *spaces;
    int ranks;
    GArray *steps;      /* OpenStep */
    guint64 first_step; /* the number of the first in that list */
    guint taken;        /* how many at its start are gone */
    int absent;         /* from the last of those */
    RankJournal rank[];
};

static void note_clear(gpointer data)
{
    Note *note = data;
    set_unref(note->set);
    g_clear_pointer(&note->changes, g_array_unref);
    g_clear_pointer(&note->boxes, g_array_unref);
    g_free(note->values);
}

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->notes, g_array_unref);
    g_clear_pointer(&entry->trace, trace_free);
    g_clear_pointer(&entry->tiles, tile_log_free);
    g_clear_pointer(&entry->printed, g_ptr_array_unref);
    g_clear_pointer(&entry->ran, g_array_unref);
    g_clear_pointer(&entry->uses, g_array_unref);
    if (entry->portion.shares != NULL)
        g_rc_box_release((Share *)entry->portion.shares);
    g_free((Share *)entry->redundant.shares);
    g_clear_pointer(&entry->redundant_trace, trace_free);
    g_free(entry->fault);
    g_free(entry);
}

Journal *journal_new(const Listing *listing, int ranks, const GPtrArray *spaces)
{
    Journal *journal = g_malloc0(sizeof(Journal) + (size_t)ranks * sizeof(RankJournal));
    journal->listing = listing;
    journal->spaces = spaces;
    journal->ranks = ranks;
    journal->steps = g_array_new(FALSE, TRUE, sizeof(OpenStep));
    return journal;
}

void journal_free(Journal *journal)
{
    for (int rank = 0; rank < journal->ranks; rank++) {
        g_clear_pointer(&journal->rank[rank].open, entry_free);
        g_clear_pointer(&journal->rank[rank].last_shares, g_rc_box_release);
        g_clear_pointer(&journal->rank[rank].traces, g_ptr_array_unref);
        g_clear_pointer(&journal->rank[rank].ran, g_array_unref);
        g_clear_pointer(&journal->rank[rank].custody, g_hash_table_unref);
    }
    for (guint i = journal->taken; i < journal->steps->len; i++) {
        OpenStep *step = &g_array_index(journal->steps, OpenStep, i);
        for (guint k = 0; step->own != NULL && k < step->own->len; k++)
            entry_free(g_array_index(step->own, RankEntry, k).entry);
        g_clear_pointer(&step->own, g_array_unref);
        g_clear_pointer(&step->blank, entry_free);
    }
    g_array_unref(journal->steps);
    g_free(journal);
}

static Note *append_note(Entry *entry, Note note)
{
    if (entry->notes == NULL) {
        entry->notes = g_array_sized_new(FALSE, FALSE, sizeof(Note), note.kind == EVENT_SEND ? 4 : 1);
        g_array_set_clear_func(entry->notes, note_clear);
    }
    g_array_append_val(entry->notes, note);
    return &g_array_index(entry->notes, Note, entry->notes->len - 1);
}

static Note *add_note(const Journal *journal, Entry *entry, EventKind kind, guint array, const Box *boxes, guint count)
{
    return append_note(entry, (Note){.kind = kind,
                                     .array = listing_array(journal->listing, array),
                                     .set = set_of_boxes(journal->spaces->pdata[array], boxes, count)});
}

static void keep_values(Note *note, const Box *boxes, guint count, const void *values)
{
    size_t elements = 0;
    for (guint i = 0; i < count; i++)
        elements += (size_t)box_volume(&boxes[i]);
    note->boxes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Box)), boxes, count);
    note->values = g_memdup2(values, elements * element_info(note->array->type)->size);
}

static int origin_of(const MessageEvent *message, guint i, int sender)
{
    return message->passages != NULL ? message->passages[i].origin : sender;
}

/* Sender and receiver get the same digest only if they agree on what the message holds. */
static guint64 message_digest(const MessageEvent *message, int source, int destination)
{
    const int64_t route[] = {source, destination};
    guint64 digest = digest_bytes(0, route, sizeof route);
    for (guint i = 0; i < message->count; i++) {
        const Piece *piece = &message->pieces[i];
        const int64_t head[] = {piece->array, piece->role, origin_of(message, i, source)};
        digest = digest_bytes(digest, head, sizeof head);
        digest = piece->offsets != NULL
                     ? digest_bytes(digest, piece->offsets->data, piece->offsets->len * sizeof(int64_t))
                     : digest_bytes(digest, piece->box.range, (size_t)piece->box.dims * sizeof(Range));
    }
    return digest;
}

/* One note for each array and origin, with its plain copies. Merges speak for themselves once they are applied. */
static void note_arrival(const Journal *journal, Entry *entry, const Event *event)
{
    const MessageEvent *message = &event->message;
    const guint64 digest = message_digest(message, message->peer, event->rank);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(Box));
    g_autoptr(ElementSet) listed = NULL;
    for (guint i = 0; i < message->count; i++) {
        const Piece *piece = &message->pieces[i];
        if (piece->offsets != NULL) {
            g_autoptr(ElementSet) more = set_of_offsets(journal->spaces->pdata[piece->array],
                                                        (const int64_t *)piece->offsets->data, piece->offsets->len);
            set_grow(&listed, more);
        } else if (piece->role == PIECE_COPY && (message->passages == NULL || !message->passages[i].is_passing)) {
            g_array_append_vals(copies, &piece->box, 1);
        }
        const int origin = origin_of(message, i, message->peer);
        const bool is_last = i + 1 == message->count;
        const bool has_any = copies->len > 0 || listed != NULL;
        if (!is_last &&
            (!has_any || (piece[1].array == piece->array && origin_of(message, i + 1, message->peer) == origin)))
            continue;
        Note *note = add_note(journal, entry, event->kind, piece->array, (const Box *)copies->data, copies->len);
        set_grow(&note->set, listed);
        note->peer = origin;
        note->digest = digest;
        note->buffer = message->to;
        note->local_source = message->from;
        g_array_set_size(copies, 0);
        g_clear_pointer(&listed, set_unref);
    }
}

static void note_send(const Journal *journal, const RankJournal *own, const MessageEvent *message, int rank)
{
    const guint breach = custody_find_breach(own->custody, message, rank);
    const Piece *piece = &message->pieces[breach < message->count ? breach : 0];
    Note *note = add_note(journal, own->open, EVENT_SEND, piece->array, &piece->box, breach < message->count);
    note->peer = message->peer;
    note->digest = message_digest(message, rank, message->peer);
    note->buffer = message->from;
}

static void note_merge(const Journal *journal, Entry *entry, const MergeEvent *merge)
{
    Note *note = add_note(journal, entry, EVENT_MERGE, merge->array, merge->box, 1);
    note->peer = merge->base;
    note->changes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)), merge->changes, merge->count);
    if (merge->values != NULL)
        keep_values(note, merge->box, 1, merge->values);
}

static void note_region(const Journal *journal, Entry *entry, EventKind kind, const RegionEvent *region)
{
    if (kind == EVENT_MAY_WRITE && region->count == 0 && entry->phase != NULL)
        return;
    Note *note = add_note(journal, entry, kind, region->array, region->boxes, region->count);
    note->buffer = region->buffer;
    note->is_sparse = region->is_sparse;
    if (region->values != NULL)
        keep_values(note, region->boxes, region->count, region->values);
}

static void note_touch(const Journal *journal, Entry *entry, const TouchEvent *touch)
{
    GArray *runs = runs_new();
    for (size_t i = 0; i < touch->runs; i++)
        runs_add(runs, touch->ends[2 * i], touch->ends[2 * i + 1]);
    Note *note = add_note(journal, entry, EVENT_TOUCH, touch->array, NULL, 0);
    note->set = set_of_runs(journal->spaces->pdata[touch->array], runs);
    note->must_be_declared = touch->must_be_declared;
    note->role = touch->role;
    note->seen_at = entry->site;
}

static const Stmt *loop_of(const Phase *phase)
{
    return phase_loop(phase) != NULL ? phase->stmt : NULL;
}

/* A rank that runs ahead through a loop mostly has the portion that it had last time. */
static void keep_portion(RankJournal *own, Portion portion)
{
    const size_t bytes = portion.count * sizeof(Share);
    if (bytes == 0)
        return;
    if (own->last_shares == NULL || g_rc_box_get_size(own->last_shares) != bytes ||
        memcmp(own->last_shares, portion.shares, bytes) != 0) {
        g_clear_pointer(&own->last_shares, g_rc_box_release);
        own->last_shares = g_rc_box_dup(bytes, (Share *)portion.shares);
    }
    own->open->portion = (Portion){g_rc_box_acquire(own->last_shares), portion.count};
}

static void note_work(RankJournal *own, const WorkEvent *work)
{
    Entry *entry = own->open;
    entry->phase = work->phase != NULL || work->fault != NULL ? work->phase : own->phase;
    entry->inputs = work->inputs;
    keep_portion(own, work->portion);
    entry->fused = work->fused;
    entry->fault = g_memdup2(work->fault, sizeof(Fault));
    if (work->use_count > 0)
        entry->uses = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(BufferUse)), work->uses, work->use_count);
    for (guint i = 0; entry->trace == NULL && own->traces != NULL && i < own->traces->len; i++)
        if (work->phase != NULL && trace_loop(own->traces->pdata[i]) == loop_of(work->phase))
            entry->trace = g_ptr_array_steal_index(own->traces, i);
    own->tracing = NULL;
}

static Trace *open_trace(RankJournal *own, const Stmt *loop, int rank)
{
    if (own->traces == NULL)
        own->traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    for (guint i = 0; i < own->traces->len; i++)
        if (trace_loop(own->traces->pdata[i]) == loop)
            return own->traces->pdata[i];
    g_ptr_array_add(own->traces, trace_new(loop, rank));
    return own->traces->pdata[own->traces->len - 1];
}

/* `loop` has just begun an iteration; NULL for an access, which belongs to the last that did. */
static Trace *trace_of(RankJournal *own, const Stmt *loop, int rank)
{
    if (loop != NULL && loop->kind == STMT_FORALL)
        own->tracing = open_trace(own, loop, rank);
    else if (own->tracing == NULL)
        own->tracing = open_trace(own, loop_of(own->phase), rank);
    return own->tracing;
}

static void note_print(Entry *entry, const char *line)
{
    if (entry->printed == NULL)
        entry->printed = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(entry->printed, g_strdup(line));
}

static void note_shares(RankJournal *own, Portion portion)
{
    if (own->ran == NULL)
        own->ran = g_array_new(FALSE, FALSE, sizeof(Share));
    g_array_append_vals(own->ran, portion.shares, portion.count);
}

/* These iterations are other ranks' too, so their trace is kept out of the search for races. */
static void note_redundant(RankJournal *own, Portion portion)
{
    own->open->redundant = (Portion){g_memdup2(portion.shares, portion.count * sizeof(Share)), portion.count};
    guint position = 0;
    if (own->tracing != NULL && g_ptr_array_find(own->traces, own->tracing, &position))
        own->open->redundant_trace = g_ptr_array_steal_index(own->traces, position);
    own->tracing = NULL;
}

static void note_event(const Journal *journal, RankJournal *own, const Event *event)
{
    Entry *entry = own->open;
    switch (event->kind) {
    case EVENT_SEND:
        note_send(journal, own, &event->message, event->rank);
        break;
    case EVENT_RECEIVE:
        custody_take(&own->custody, &event->message);
        G_GNUC_FALLTHROUGH;
    case EVENT_LOCAL_COPY:
        note_arrival(journal, entry, event);
        break;
    case EVENT_BUFFER_RESET:
        append_note(entry, (Note){.kind = EVENT_BUFFER_RESET, .buffer = event->buffer.id});
        break;
    case EVENT_MERGE:
        note_merge(journal, entry, &event->merge);
        break;
    case EVENT_TOUCH:
        note_touch(journal, entry, &event->touch);
        break;
    case EVENT_ARRAY:
        if (event->array.use != ARRAY_NAMED && event->array.use != ARRAY_ARRIVES)
            add_note(journal, entry, EVENT_ARRAY, event->array.array, NULL, 0)->use = event->array.use;
        break;
    case EVENT_NEED:
    case EVENT_COMMIT:
    case EVENT_MAY_WRITE:
    case EVENT_LANDING:
    case EVENT_SNAPSHOT:
    case EVENT_REDUCTION_SEED:
    case EVENT_REDUCTION_END:
        note_region(journal, entry, event->kind, &event->region);
        break;
    case EVENT_ITERATION:
        trace_iteration(trace_of(own, event->iteration.loop, event->rank), event->iteration.loop,
                        event->iteration.indices);
        break;
    case EVENT_ACCESS:
        trace_note_access(trace_of(own, NULL, event->rank), event->access.reference, event->access.offset,
                          event->access.is_write);
        break;
    case EVENT_WORK:
        if (event->work.is_redundant)
            note_redundant(own, event->work.portion);
        else
            note_shares(own, event->work.portion);
        break;
    case EVENT_PRINT:
        note_print(entry, event->text);
        break;
    case EVENT_WORK_END:
        note_work(own, &event->work);
        break;
    case EVENT_EXCHANGE_END:
        g_clear_pointer(&own->custody, g_hash_table_unref);
        break;
    case EVENT_ABSENCE:
    case EVENT_PHASE_BEGIN:
    case EVENT_FINISH:
    case EVENT_WAIT:
    case EVENT_BARRIER:
    case EVENT_INSPECTION:
    case EVENT_RUNTIME:
    case EVENT_CONSTRUCT_BEGIN:
    case EVENT_CONSTRUCT_END:
    case EVENT_SHARE:
    case EVENT_POST:
        break;
    }
}

static OpenStep *step_numbered(const Journal *journal, guint64 number)
{
    if (number - journal->first_step >= journal->steps->len)
        g_array_set_size(journal->steps, (guint)(number - journal->first_step + 1));
    return &g_array_index(journal->steps, OpenStep, number - journal->first_step);
}

static bool says_the_same(const Entry *a, const Entry *b)
{
    return memcmp((const char *)a, (const char *)b, sizeof(Entry)) == 0;
}

/* `blank` is all zeros. */
static void copy_whereabouts(Entry *blank, const Entry *entry)
{
    blank->closed_by = entry->closed_by;
    blank->site = entry->site;
    blank->phase = entry->phase;
    blank->inputs = entry->inputs;
}

static bool is_blank(const Entry *entry)
{
    Entry blank;
    memset(&blank, 0, sizeof blank);
    copy_whereabouts(&blank, entry);
    return says_the_same(entry, &blank);
}

static void close_entry(const Journal *journal, RankJournal *own, int rank)
{
    OpenStep *step = step_numbered(journal, own->steps++);
    step->closed++;
    if (step->blank != NULL && says_the_same(own->open, step->blank))
        memset(own->open, 0, sizeof(Entry));
    else if (step->blank == NULL && is_blank(own->open))
        step->blank = g_steal_pointer(&own->open);
    else
        step->own = g_array_append_vals(step->own ?: g_array_new(FALSE, FALSE, sizeof(RankEntry)),
                                        &(RankEntry){rank, g_steal_pointer(&own->open)}, 1);
}

static void note_absence(const Journal *journal, RankJournal *own, guint64 steps)
{
    step_numbered(journal, own->steps)->leaving++;
    own->steps += steps;
    step_numbered(journal, own->steps)->leaving--;
}

void journal_record(Journal *journal, const Event *event)
{
    RankJournal *own = &journal->rank[event->rank];
    const EventKind kind = event->kind;
    if (kind == EVENT_ABSENCE) {
        note_absence(journal, own, event->steps);
        return;
    }
    if (kind == EVENT_PHASE_BEGIN || kind == EVENT_FINISH) {
        own->site = event->site;
        own->phase = kind == EVENT_FINISH ? NULL : event->work.phase;
    }
    if (own->open == NULL)
        own->open = g_new0(Entry, 1);
    own->open->site = own->site;
    own->open->phase = own->phase;
    note_event(journal, own, event);
    if (own->phase != NULL && phase_is_pipeline(own->phase))
        tile_log_record(&own->open->tiles, own->phase, event, entry_note_count(own->open));
    if (event_ends_step(kind) || kind == EVENT_FINISH) {
        own->open->closed_by = kind;
        if (kind == EVENT_EXCHANGE_END && own->ran != NULL && own->ran->len > 0)
            own->open->ran = g_steal_pointer(&own->ran);
        if (own->ran != NULL)
            g_array_set_size(own->ran, 0);
        close_entry(journal, own, event->rank);
    }
}

static gint compare_ranks(gconstpointer a, gconstpointer b)
{
    return *(const int *)a - *(const int *)b;
}

/* An absent rank is taken to have done nothing. From a reduction or the end, or a step that nobody made, it is missing.
 */
static Entry *blank_with_absent(const OpenStep *step)
{
    Entry *entry = step->blank != NULL ? step->blank : g_new0(Entry, 1);
    if (step->blank == NULL && step->own != NULL)
        copy_whereabouts(entry, g_array_index(step->own, RankEntry, 0).entry);
    if (entry->closed_by != EVENT_EXCHANGE_END && entry->closed_by != EVENT_WORK_END)
        entry->closed_by = EVENT_ABSENCE;
    return entry;
}

/* Takes the step's entries. */
static StepRecord *record_of(const OpenStep *step, int ranks)
{
    g_autoptr(GArray) own = step->own;
    const guint count = own != NULL ? own->len : 0;
    StepRecord *record = g_rc_box_alloc(sizeof(StepRecord) + (size_t)ranks * sizeof(Entry *));
    *record = (StepRecord){.ranks = ranks, .busy = g_array_sized_new(FALSE, FALSE, sizeof(int), count), .blank = -1};
    const Entry *blank = step->closed == ranks ? step->blank : blank_with_absent(step);
    for (int rank = 0; rank < ranks; rank++)
        record->entries[rank] = blank;
    for (guint i = 0; i < count; i++)
        record->entries[g_array_index(own, RankEntry, i).rank] = g_array_index(own, RankEntry, i).entry;
    /* Where most are busy, a pass is quicker than a sort. */
    const bool is_dense = count > (guint)ranks / 32;
    for (int rank = 0; is_dense && rank < ranks; rank++)
        if (record->entries[rank] != blank)
            g_array_append_val(record->busy, rank);
    for (guint i = 0; !is_dense && i < count; i++)
        g_array_append_vals(record->busy, &g_array_index(own, RankEntry, i).rank, 1);
    if (!is_dense)
        g_array_sort(record->busy, compare_ranks);
    while (blank != NULL && record->entries[++record->blank] != blank)
        continue;
    return record;
}

static void step_record_clear(gpointer data)
{
    const StepRecord *record = data;
    for (guint i = 0; i < record->busy->len; i++)
        entry_free((Entry *)record->entries[g_array_index(record->busy, int, i)]);
    if (record->blank >= 0)
        entry_free((Entry *)record->entries[record->blank]);
    g_array_unref(record->busy);
}

void step_record_unref(StepRecord *record)
{
    g_rc_box_release_full(record, step_record_clear);
}

StepRecord *journal_take_step(Journal *journal)
{
    const OpenStep *step =
        journal->taken < journal->steps->len ? &g_array_index(journal->steps, OpenStep, journal->taken) : NULL;
    if (step == NULL || step->closed + journal->absent + step->leaving < journal->ranks)
        return NULL;
    journal->taken++;
    journal->absent += step->leaving;
    StepRecord *record = record_of(step, journal->ranks);
    if (2 * journal->taken >= journal->steps->len) {
        g_array_remove_range(journal->steps, 0, journal->taken);
        journal->first_step += journal->taken;
        journal->taken = 0;
    }
    return record;
}

guint entry_buffer_of(const Entry *entry, const Expr *reference)
{
    for (guint i = 0; entry->uses != NULL && i < entry->uses->len; i++)
        if (g_array_index(entry->uses, BufferUse, i).reference == reference)
            return g_array_index(entry->uses, BufferUse, i).buffer;
    return BUFFER_ARRAY;
}

ElementSet *entry_noted_set(const Entry *entry, EventKind kind, const ListedArray *array)
{
    ElementSet *set = NULL;
    for (guint i = 0; i < entry_note_count(entry); i++)
        if (entry_note(entry, i)->kind == kind && entry_note(entry, i)->array == array)
            set_grow(&set, entry_note(entry, i)->set);
    return set;
}
