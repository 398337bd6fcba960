/* What a debugger reads: one table with a record for each rank, and functions to break on. */
#pragma once

#include "model/events/events.h"
#include "model/listing/listing.h"

enum { DEBUG_TABLE_VERSION = 1 };

/* OMPT's numbers, and our own from 512. */
typedef enum {
    STATE_SERIAL = 0x000,
    STATE_PARALLEL = 0x001,
    STATE_REDUCTION = 0x002,
    STATE_BARRIER = 0x014,
    STATE_FINISHED = 0x100,
    STATE_UNDEFINED = 0x102,
    STATE_RECEIVING = 512,
    STATE_SENDING,
    STATE_BROADCAST,
    STATE_INSPECTOR
} DebugState;

typedef struct {
    const char *file;
    int line, last_line;
} DebugPlace;

typedef struct {
    const char *kind;
    DebugPlace place;
    int team_size;
} DebugConstruct;

typedef struct {
    DebugState state;
    int level, team_size;
    DebugPlace place;
    GArray *constructs; /* DebugConstruct, outermost first */
    Box iterations;     /* around its indices in the current loop; without dimensions if it has none */
    int peer;           /* that it waits for, or -1 */
    const char *array;  /* that it waits for, or NULL */
    const struct Step *runtime;

    bool is_in_serial_statement;
} DebugRank;

typedef struct {
    int version;
    int rank_count; /* 0 until a run starts */
    DebugRank *ranks;
    int current; /* the rank that runs, or that a violation concerns */
    const GPtrArray *variables;

    int transfer_source, transfer_destination; /* at the transfer hooks */
    size_t transfer_bytes;
    const char *violation; /* at the violation hook */
} DebugRoot;

extern DebugRoot regsim_debug_root;

/* Borrows `listing`. */
void debug_table_start(const Listing *listing);

/* An EventListener, for the details too. */
void debug_table_listen(const Event *event, void *unused);

/* `rank` may be -1. */
void debug_table_note_violation(int rank, const char *message);
