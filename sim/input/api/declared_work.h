/* A STEP program's work is not counted, but its RECV and SEND regions say what memory it goes through. */
#pragma once

#include "model/cost/cost.h"
#include "model/events/events.h"
#include "model/listing/listing.h"

/* Of one rank, since its last commit. Starts out as zeros. */
typedef struct {
    GArray *touches;      /* ArrayTouch */
    double timed_seconds; /* that have passed for it already */
} DeclaredWork;

/* For a rank's needs and writes. An array counts with the larger of the two. */
void declared_work_add(DeclaredWork *work, const Listing *listing, const RegionEvent *region);

/* The memory time that it has not spent yet. It then starts afresh. */
WorkRecord declared_work_take(DeclaredWork *work, CostModel *cost, int rank);
