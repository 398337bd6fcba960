/*
 * Planning is a pure function of a directory state and regions, for all ranks at once. Simulated ranks share one
 * planner, whose cache then serves both the other ranks and later steps of a time loop.
 */
#pragma once

#include "model/events/events.h"
#include "model/options/options.h"
#include "model/step/directory.h"
#include "model/step/region_table.h"
#include "model/step/spare_memory.h"
#include "model/support/memo.h"
#include "regions/mapping.h"

typedef struct StepSeams StepSeams;

typedef struct {
    int ranks;
    RegionTables *tables;
    Directories *directories;
    Memo *results, *timetables;
    SpareMemory *spare;
    guint64 last_id;
    Directory *initial; /* kept, so that its id stays the same */
    const StepSeams *seams;
    RunOptions options;
} Planner;

/*
 * One box from one rank to another. An interlaced box takes a transfer from each of its writers: a base, unless the
 * destination is a writer and so has one, and the others' changes.
 */
typedef struct {
    int source, destination;
    PieceRole role;
    guint merge; /* transfers of one merge share this number */
    Box box;
} Transfer;

/*
 * One exchange of one array, for all ranks: the transfers that bring each what it needs and lacks, and the directory
 * after them.
 */
typedef struct {
    guint64 id;
    GArray *transfers; /* by destination, then source */
    Directory *next;
    bool is_broadcast; /* one rank sends the same to all others */
} FetchPlan;

/*
 * How the ranks' writes to one array lie against each other. The directory will name a rank as the writer of all that
 * it may write, so what it may leave unwritten there, a gap, has to be current beforehand. Where several may write,
 * all start from the same values, so that each can tell its own changes afterwards.
 */
typedef struct {
    guint64 id;
    RegionTable *may_write;
    RegionTable *interlaced; /* the part of that which another rank may write too */
    RegionTable *prefetched; /* must be current before the work: the interlaced part, and any gaps */
    GPtrArray *entries;      /* what the directory will say of it */
} WritePlan;

Planner *planner_new(int ranks);
void planner_free(Planner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Planner, planner_free)

/* All of these return a new reference. */

/* Everything is current everywhere. */
Directory *planner_initial(Planner *planner);

/* Brings each rank what it lacks of its region. */
FetchPlan *planner_fetch(Planner *planner, const Directory *state, const RegionTable *needed);

/* Takes what lies outside each rank's own part of its region to the owners. It leaves the directory to the caller. */
FetchPlan *planner_return(Planner *planner, const Directory *owners, const RegionTable *regions);

WritePlan *planner_writes(Planner *planner, const RegionTable *may_write, const RegionTable *must_write);
Directory *planner_commit(Planner *planner, const Directory *state, const WritePlan *writes);

/* After every rank has written the same values to rank 0's region. */
Directory *planner_replicate(Planner *planner, const Directory *state, const RegionTable *written);

/* Deals rank 0's region out among the ranks, each element to one that last wrote it. */
RegionTable *planner_last_writers(Planner *planner, const Directory *state, const RegionTable *wanted);

/* Rank 0's region for rank 0, and nothing for the others. */
RegionTable *planner_on_master(Planner *planner, const RegionTable *table);

/* Each rank's part. The mapping must outlive the planner. */
RegionTable *planner_owned(Planner *planner, const Mapping *mapping);

/* What any rank has, for every rank. */
RegionTable *planner_united(Planner *planner, const RegionTable *table);

/* Deals out what any rank has in `updated`: each element to one that last wrote it, or else to the first that has it.
 */
RegionTable *planner_homes(Planner *planner, const Directory *state, const RegionTable *updated);

/* Rank by rank. */
RegionTable *planner_intersect(Planner *planner, const RegionTable *a, const RegionTable *b);
RegionTable *planner_unite(Planner *planner, const RegionTable *a, const RegionTable *b);

/* The elements of each rank's own part that it or another rank needs. `owned` follows from `owners`. */
RegionTable *planner_supplied(Planner *planner, const Directory *owners, const RegionTable *owned,
                              const RegionTable *needed);

void fetch_plan_unref(FetchPlan *plan);
void write_plan_unref(WritePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FetchPlan, fetch_plan_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WritePlan, write_plan_unref)
