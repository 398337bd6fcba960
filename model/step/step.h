/*
 * The STEP runtime: every rank has whole arrays, and a directory says which regions are current where. All ranks
 * make the same calls with the same tables, in the same order.
 *
 * A construct goes: begin, requests and declarations, step_start_work, the rank's own work, end.
 */
#pragma once

#include "model/step/attendance.h"

typedef struct Step Step;
typedef struct StepArray StepArray;

/*
 * For the calling rank of MPI_COMM_WORLD. Borrows all three; ranks in one process may share them. `host` may be NULL if
 * all arrays have values and collectives are flat.
 */
Step *step_new(Planner *planner, const Events *events, const Host *host);
void step_free(Step *step);
int step_rank(const Step *step);

/* Keeps the runtime's messages apart from those that a program sends itself. Before any other call. */
void step_use_own_communicator(Step *step);

/* Rank 0's, on all ranks. No event tells of it. */
guint64 step_value_of_master(const Step *step, guint64 value);

/* The array starts out current everywhere. Events call it `id`. The handle lasts as long as `step`. If
 * `base` is NULL, the same messages are sent for it, without any values in them. */
StepArray *step_register(Step *step, guint id, void *base, const Layout *layout, ElementType type);

/* Its elements are of one of Fortran's types, which collective offload doesn't know. */
void step_mark_fortran(StepArray *array);

/* Each takes over the other's memory and state. They have one layout and type. */
void step_swap(StepArray *a, StepArray *b);

/* The id that its memory was registered under, before any swap. */
guint step_memory_id(const StepArray *array);

/* Borrowed. */
const Directory *step_state(const StepArray *array);

/* For a rank that has left out exchanges and writes that it had no part in: the state that they led to. */
void step_adopt_state(StepArray *array, const Directory *state);

/* From now on the runtime tells it whom its exchanges and collectives concern. Borrows it. */
void step_attend(Step *step, Attendee *attendee);

/* The array lies there from now on, in the same state. */
void step_move(StepArray *array, void *base);

/* The part of rank 0's region that is current there, for rank 0. A new reference. */
RegionTable *step_held_by_master(const Step *step, const StepArray *array, const RegionTable *table);

/* The values in this rank's region; NULL if there are none. The second function puts them back, and frees them. */
char *step_keep_values(const Step *step, const StepArray *array, const RegionTable *regions);
void step_restore_values(const Step *step, const StepArray *array, const RegionTable *regions, char *kept);

/* A partial exchange brings each rank what it lacks of its region. It stays pending until a flush. */
void step_request(Step *step, StepArray *array, const RegionTable *needed);

/* How many elements that would bring, over all ranks. */
double step_count_lacking(const Step *step, const StepArray *array, const RegionTable *needed);

/* A full exchange makes the whole array current everywhere. It stays pending until a flush. */
void step_request_all(Step *step, StepArray *array);

/* Makes the whole array current on rank 0. It stays pending until a flush. */
void step_request_on_master(Step *step, StepArray *array);

/* Runs the pending exchanges, in the rounds of a timetable, and waits for them. */
void step_flush(Step *step);

void step_construct_begin(Step *step, ConstructKind kind);

/* In the innermost construct, each rank writes at most `may_write`, and at least `must_write`. */
void step_declare_writes(Step *step, StepArray *array, const RegionTable *may_write, const RegionTable *must_write);

/* In the innermost construct, ranks accumulate in place into `region`, which is the same for all. */
void step_declare_reduction(Step *step, StepArray *array, ReduceOp op, const RegionTable *region);

/*
 * Likewise, but each rank has a region of its own, and `op` an identity. An element's partial results then go to one
 * rank, its home, which alone has the result.
 */
void step_declare_sparse_reduction(Step *step, StepArray *array, ReduceOp op, const RegionTable *regions);

/*
 * Posts the pending exchanges, and shows each piece that is on its way here. Until the next flush, the rank may do work
 * that touches none of those. False, on all ranks alike and doing nothing, if there is none or the work has to wait.
 */
typedef void (*PieceVisitor)(const Piece *piece, gpointer data);
bool step_start_early_work(Step *step, PieceVisitor incoming, gpointer data);

/* Flushes, takes the snapshots and sets the accumulators. Called again, it does so for what was declared since. */
void step_start_work(Step *step);

/* These three are for ending a declaration before its construct ends. */
bool step_writes_overlap(const Step *step, const StepArray *array);
void step_commit_writes(Step *step, const StepArray *array);
void step_end_reduction(Step *step, const StepArray *array, bool combines);

/* Commits the writes and combines the reductions. False, doing nothing, if the innermost is of another kind. */
bool step_construct_end(Step *step, ConstructKind kind);

/* Every rank has written the same values to `region`. */
void step_replicated_write(Step *step, StepArray *array, const RegionTable *region);

void step_barrier(Step *step);
