/* Reads an observed program's stream, as far as the foremost rank has come, and keeps each step until the last has. */
#pragma once

#include "sim/input/openmp/parts.h"
#include "sim/input/openmp/process.h"
#include "verify/verifier.h"

typedef struct {
    const ListedArray *array;
    PartRole role;
    Touched *touched;
} StepPart;

typedef struct {
    const Site *site;
    const Site *begun_region; /* NULL unless it is the first step of a parallel region */
    StepKind kind;
    StreamWork *work; /* by rank; if it is serial, one for all */
    GArray *parts;    /* StepPart, by role */
    int absent;       /* the ranks that have not finished it */
} ObservedStep;

/* What the stream has said beside its steps. */
typedef struct {
    GPtrArray *warnings;
    GPtrArray *notes;
    GPtrArray *blind_spots;
    char *failure; /* why the program could not go on; or NULL */
    bool has_started, has_parallel_steps, is_deadlocked, has_ended;
    int ending_rank;
} Testimony;

typedef struct Inbox Inbox;

/* Borrows them all. Sites and arrays go to the listing, and races to the verifier unless that is NULL. */
Inbox *inbox_new(const ObservedProcess *process, Listing *listing, RegionTables *tables, Verifier *verifier);
Testimony *inbox_testimony(Inbox *inbox);

/* Steps are numbered from 0. NULL after the last. */
const ObservedStep *inbox_step(Inbox *inbox, guint64 number);
void inbox_leave_step(Inbox *inbox, guint64 number);
