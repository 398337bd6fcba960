#include "verify/journal.h"

#include "model/support/digest.h"

typedef struct {
    const Phase *phase;
    Entry *open;
    GQueue closed;
} RankJournal;

struct Journal {
    const Scenario *scenario;
    const SetSpace *const *spaces;
    int ranks;
    int ranks_with_closed_entries;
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
    g_clear_pointer(&entry->printed, g_ptr_array_unref);
    g_free(entry->share);
    g_free(entry->fault);
    g_free(entry);
}

Journal *journal_new(const Scenario *scenario, int ranks, const SetSpace *const *spaces)
{
    Journal *journal = g_malloc0(sizeof(Journal) + (size_t)ranks * sizeof(RankJournal));
    journal->scenario = scenario;
    journal->spaces = spaces;
    journal->ranks = ranks;
    return journal;
}

void journal_free(Journal *journal)
{
    for (int rank = 0; rank < journal->ranks; rank++) {
        g_clear_pointer(&journal->rank[rank].open, entry_free);
        g_queue_clear_full(&journal->rank[rank].closed, entry_free);
    }
    g_free(journal);
}

static Note *add_note(const Journal *journal, Entry *entry, EventKind kind, guint array, const Box *boxes, guint count)
{
    if (entry->notes == NULL) {
        entry->notes = g_array_new(FALSE, FALSE, sizeof(Note));
        g_array_set_clear_func(entry->notes, note_clear);
    }
    const Note note = {.kind = kind,
                       .variable = scenario_variable(journal->scenario, array),
                       .set = set_of_boxes(journal->spaces[array], boxes, count)};
    g_array_append_val(entry->notes, note);
    return &g_array_index(entry->notes, Note, entry->notes->len - 1);
}

static void keep_values(Note *note, const Box *boxes, guint count, const void *values)
{
    size_t elements = 0;
    for (guint i = 0; i < count; i++)
        elements += (size_t)box_volume(&boxes[i]);
    note->boxes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Box)), boxes, count);
    note->values = g_memdup2(values, elements * element_info(note->variable->type)->size);
}

/* Sender and receiver get the same digest only if they agree on what the message holds. */
static guint64 message_digest(const MessageEvent *message, int source, int destination)
{
    const int64_t route[] = {source, destination};
    guint64 digest = digest_bytes(0, route, sizeof route);
    for (guint i = 0; i < message->count; i++) {
        const Piece *piece = &message->pieces[i];
        const int64_t head[] = {piece->array, piece->role};
        digest = digest_bytes(digest_bytes(digest, head, sizeof head), piece->box.range,
                              (size_t)piece->box.dims * sizeof(Range));
    }
    return digest;
}

/* One note for each array, with its plain copies. Merges speak for themselves once they are applied. */
static void note_receive(const Journal *journal, Entry *entry, const MessageEvent *message, int rank)
{
    const guint64 digest = message_digest(message, message->peer, rank);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(Box));
    for (guint i = 0; i < message->count; i++) {
        const Piece *piece = &message->pieces[i];
        if (piece->role == PIECE_COPY)
            g_array_append_vals(copies, &piece->box, 1);
        if (i + 1 < message->count && piece[1].array == piece->array)
            continue;
        Note *note = add_note(journal, entry, EVENT_RECEIVE, piece->array, (const Box *)copies->data, copies->len);
        note->peer = message->peer;
        note->digest = digest;
        g_array_set_size(copies, 0);
    }
}

static void note_merge(const Journal *journal, Entry *entry, const MergeEvent *merge)
{
    Note *note = add_note(journal, entry, EVENT_MERGE, merge->array, merge->box, 1);
    note->peer = merge->base;
    note->changes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)), merge->changes, merge->count);
    keep_values(note, merge->box, 1, merge->values);
}

static void note_region(const Journal *journal, Entry *entry, EventKind kind, const RegionEvent *region)
{
    Note *note = add_note(journal, entry, kind, region->array, region->boxes, region->count);
    if (region->values != NULL)
        keep_values(note, region->boxes, region->count, region->values);
}

static void note_work(Entry *entry, const WorkEvent *work)
{
    entry->phase = work->phase;
    entry->inputs = work->inputs;
    entry->share = work->share != NULL && !share_is_empty(work->share) ? g_memdup2(work->share, sizeof(Share)) : NULL;
    entry->fault = g_memdup2(work->fault, sizeof(Fault));
}

static Trace *trace_of(Entry *entry, int rank)
{
    if (entry->trace == NULL)
        entry->trace = trace_new(entry->phase, rank);
    return entry->trace;
}

static void note_print(Entry *entry, const char *line)
{
    if (entry->printed == NULL)
        entry->printed = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(entry->printed, g_strdup(line));
}

static void note_event(const Journal *journal, Entry *entry, const Event *event)
{
    switch (event->kind) {
    case EVENT_SEND:
        add_note(journal, entry, EVENT_SEND, event->message.pieces[0].array, NULL, 0)->digest =
            message_digest(&event->message, event->rank, event->message.peer);
        break;
    case EVENT_RECEIVE:
        note_receive(journal, entry, &event->message, event->rank);
        break;
    case EVENT_MERGE:
        note_merge(journal, entry, &event->merge);
        break;
    case EVENT_MAY_WRITE:
    case EVENT_SNAPSHOT:
    case EVENT_REDUCTION_SEED:
    case EVENT_REDUCTION_END:
        note_region(journal, entry, event->kind, &event->region);
        break;
    case EVENT_ITERATION:
        trace_iteration(trace_of(entry, event->rank), event->iteration.loop, event->iteration.indices);
        break;
    case EVENT_ACCESS:
        trace_note_access(trace_of(entry, event->rank), event->access.reference, event->access.offset,
                          event->access.is_write);
        break;
    case EVENT_PRINT:
        note_print(entry, event->text);
        break;
    case EVENT_WORK_END:
        note_work(entry, &event->work);
        break;
    default:
        break;
    }
}

void journal_record(Journal *journal, const Event *event)
{
    RankJournal *own = &journal->rank[event->rank];
    const EventKind kind = event->kind;
    if (kind == EVENT_PHASE_BEGIN || kind == EVENT_FINISH)
        own->phase = kind == EVENT_FINISH ? NULL : event->work.phase;
    if (own->open == NULL)
        own->open = g_new0(Entry, 1);
    own->open->phase = own->phase;
    note_event(journal, own->open, event);
    if (kind == EVENT_EXCHANGE_END || kind == EVENT_WORK_END || kind == EVENT_REDUCTION_END || kind == EVENT_FINISH) {
        own->open->closed_by = kind;
        journal->ranks_with_closed_entries += own->closed.length == 0;
        g_queue_push_tail(&own->closed, g_steal_pointer(&own->open));
    }
}

GPtrArray *journal_take_step(Journal *journal)
{
    if (journal->ranks_with_closed_entries < journal->ranks)
        return NULL;
    GPtrArray *entries = g_ptr_array_new_full((guint)journal->ranks, entry_free);
    for (int rank = 0; rank < journal->ranks; rank++) {
        g_ptr_array_add(entries, g_queue_pop_head(&journal->rank[rank].closed));
        journal->ranks_with_closed_entries -= journal->rank[rank].closed.length == 0;
    }
    return entries;
}

ElementSet *entry_noted_set(const Entry *entry, EventKind kind, const Variable *variable)
{
    ElementSet *set = NULL;
    for (guint i = 0; i < entry_note_count(entry); i++)
        if (entry_note(entry, i)->kind == kind && entry_note(entry, i)->variable == variable)
            set_grow(&set, entry_note(entry, i)->set);
    return set;
}
