#include "verify/ledger/journal.h"

#include "model/support/digest.h"
#include "verify/ledger/custody.h"

typedef struct {
    const Site *site;
    const Phase *phase;
    Entry *open;
    gpointer last_shares;
    Trace *tracing;
    GPtrArray *traces;   /* of work that has not ended; or NULL */
    GArray *ran;         /* Share: since the last step */
    GHashTable *custody; /* in this exchange; or NULL */
} RankJournal;

struct Journal {
    const Listing *listing;
    const GPtrArray *spaces;
    int ranks;
    StepQueue *steps;
    RankJournal rank[];
};

Journal *journal_new(const Listing *listing, int ranks, const GPtrArray *spaces)
{
    Journal *journal = g_malloc0(sizeof(Journal) + (size_t)ranks * sizeof(RankJournal));
    journal->listing = listing;
    journal->spaces = spaces;
    journal->ranks = ranks;
    journal->steps = step_queue_new(ranks);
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
    step_queue_free(journal->steps);
    g_free(journal);
}

static Note *add_note(const Journal *journal, Entry *entry, EventKind kind, guint array, const Box *boxes, guint count)
{
    return entry_append_note(entry, (Note){.kind = kind,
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

/* Where rank 0 stands for all, the other entries stay blank, and so take no room while their ranks run ahead. */
static void note_work(RankJournal *own, const WorkEvent *work, int rank)
{
    Entry *entry = own->open;
    entry->phase = work->phase != NULL || work->fault != NULL ? work->phase : own->phase;
    entry->inputs = work->inputs;
    if (rank == 0 || entry->phase == NULL || !entry->phase->writes_no_data)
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
        entry_append_note(entry, (Note){.kind = EVENT_BUFFER_RESET, .buffer = event->buffer.id});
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
        trace_note_accesses(trace_of(own, NULL, event->rank), event->access.list, event->access.count);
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
        note_work(own, &event->work, event->rank);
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

void journal_record(Journal *journal, const Event *event)
{
    RankJournal *own = &journal->rank[event->rank];
    const EventKind kind = event->kind;
    if (kind == EVENT_ABSENCE) {
        step_queue_skip(journal->steps, event->rank, event->steps);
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
        step_queue_add(journal->steps, event->rank, &own->open);
    }
}

StepRecord *journal_take_step(Journal *journal)
{
    return step_queue_take(journal->steps);
}
