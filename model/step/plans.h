/* The functions behind the planner's cache. Each returns a new object. */
#pragma once

#include "model/step/planner.h"

/* plan_fetch.c */
FetchPlan *plan_fetch(Planner *planner, const Directory *state, const RegionTable *needed);
FetchPlan *plan_reversed(Planner *planner, const FetchPlan *fetch, const Directory *next);
RegionTable *plan_last_writers(Planner *planner, const Directory *state, const RegionTable *wanted);

/* Whether every rank but one gets the same plain copies, all from that one. */
bool fetch_plan_is_uniform(const FetchPlan *plan, int ranks);

/* plan_owners.c */
RegionTable *plan_owned(Planner *planner, const Mapping *mapping);
RegionTable *plan_union(Planner *planner, const RegionTable *a, const RegionTable *b);
RegionTable *plan_intersection(Planner *planner, const RegionTable *a, const RegionTable *b);
RegionTable *plan_supplied(Planner *planner, const FetchPlan *from_owners, const RegionTable *own);
RegionTable *plan_united(Planner *planner, const RegionTable *table);
RegionTable *plan_homes(Planner *planner, const Directory *state, const RegionTable *updated);

/* plan_writes.c */
WritePlan *plan_writes(Planner *planner, const RegionTable *may_write, const RegionTable *must_write);

/* plan_commit.c: takes the `written` boxes out of the state, and puts `entries` (or none) in */
Directory *plan_overwrite(Planner *planner, const Directory *state, const RegionTable *written,
                          const GPtrArray *entries);

/* history.c: entries that say the same, in fewer boxes */
GPtrArray *history_joined(const GPtrArray *entries, int ranks);

/* Boxes gathered rank by rank. */
typedef struct {
    int first, end;    /* the other ranks have none; the second is left out */
    GArray *of_rank[]; /* NULL where a rank has none */
} RankBoxes;

/* rank_boxes.c */
RankBoxes *rank_boxes_new(int ranks);
void rank_boxes_free(RankBoxes *boxes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankBoxes, rank_boxes_free)

/* Widens the stretch from `first` to `end` to hold the rank. */
void rank_boxes_cover(RankBoxes *boxes, int rank);
void rank_boxes_add(RankBoxes *boxes, int rank, const Box *box);
RegionTable *rank_boxes_table(const RankBoxes *boxes, RegionTables *tables);
