/* What one rank announced in one step. */
#pragma once

#include "model/eval/fault.h"
#include "model/events/events.h"
#include "model/listing/listing.h"
#include "verify/ledger/tile_log.h"
#include "verify/ledger/trace.h"
#include "verify/sets/element_set.h"

/* What an event said about one array. */
typedef struct {
    EventKind kind;
    const ListedArray *array; /* NULL if it is about a buffer alone */
    ElementSet *set;          /* of a send: NULL, or what it passes on without having received it */
    guint buffer;             /* the one at this end */
    guint local_source;       /* of a local copy: the one at the other */
    bool must_be_declared;    /* of a touch, like the next two */
    TouchRole role;
    const Site *seen_at;
    bool is_sparse; /* of a reduction */
    ArrayUse use;
    int peer;        /* where a copy was taken from, the base of a merge, or the receiver of a send */
    guint64 digest;  /* of the message that a copy came in, or of a message as a whole */
    GArray *changes; /* of a merge: ranks */
    GArray *boxes;   /* with `values`, packed */
    void *values;
} Note;

typedef struct {
    EventKind closed_by;
    const Site *site;   /* NULL once the program is over, like the next */
    const Phase *phase; /* of a scenario */
    GArray *notes;      /* NULL if there are none, like the pointers below */
    guint64 inputs;
    Portion portion;
    GArray *ran;  /* Share: of an exchange, those that ran before it ended */
    GArray *uses; /* BufferUse */
    guint fused;
    Fault *fault;
    Trace *trace;
    TileLog *tiles;    /* of a pipeline */
    Portion redundant; /* what it ran besides under `expand`, with the trace of that */
    Trace *redundant_trace;
    GPtrArray *printed;
} Entry;

void entry_free(gpointer entry);

/* Takes the note. Returns its place, which holds until the next is added. */
Note *entry_append_note(Entry *entry, Note note);

static inline guint entry_note_count(const Entry *entry)
{
    return entry->notes != NULL ? entry->notes->len : 0;
}

static inline const Note *entry_note(const Entry *entry, guint i)
{
    return &g_array_index(entry->notes, Note, i);
}

guint entry_buffer_of(const Entry *entry, const Expr *reference);

/* The union of the sets that it noted of that kind. */
ElementSet *entry_noted_set(const Entry *entry, EventKind kind, const ListedArray *array);
