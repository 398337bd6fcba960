/*
 * The one place where counts become time. A front end says what a rank did, and the time for that passes on the rank's
 * core. The time of a message in the network is SimGrid's.
 */
#pragma once

#include "model/options/options.h"

/* The core of the calling rank. */
typedef struct {
    double (*now)(void);
    void (*compute)(double flops);
    double (*speed)(void); /* flops a second */
    size_t detached_below; /* SimGrid charges overheads in full only for smaller messages */
} Core;

/* What a rank did between two exchanges. */
typedef struct {
    double flops;        /* what `--count flops` charges */
    double operations;   /* what `--count operations` charges in their place */
    double memory_bytes; /* from cost_memory_bytes */
    double seconds;      /* work that was timed, not counted; it adds to the counts' time */
} WorkRecord;

/* What that work touched of one array. A front end that doesn't tell arrays apart gives one of these for them all. */
typedef struct {
    guint array;
    double bytes;      /* distinct ones */
    double line_bytes; /* those of the cache lines that they lie in */
    double trip_bytes; /* likewise, for one trip of the outermost loop; 0 if that isn't known */
    bool is_scattered; /* it goes from line to distant line, as down a column */
} ArrayTouch;

typedef struct {
    const ArrayTouch *arrays;
    guint count;
    double trips; /* of the outermost loop; 0 if that isn't known */
} Touches;

enum { CACHE_LINE_BYTES = 64 };

/* For all the ranks of a process. Each function takes NULL too, for a real machine, where nothing is charged. */
typedef struct CostModel CostModel;

/* `host_of` numbers the hosts from 0, by rank. Borrows it, and the options. It lasts as long as the process. */
CostModel *cost_model_new(const RunOptions *options, const int *host_of, Core core);

/* Compiled code has no flops to tell from the rest, so it costs the same under either `--count`. */
WorkRecord cost_of_compiled_code(double basic_blocks, double loads, double stores);

/* If not, there is no need to find out what work touches. */
bool cost_charges_memory(const CostModel *model);

/* Also true for a few pieces of work where memory is not charged, to learn whether that deserves a warning. */
bool cost_wants_touches(const CostModel *model, int rank, const WorkRecord *work);

/* The bytes that have to come from memory. Call it once for each piece of work: it follows the rank's cache. */
double cost_memory_bytes(CostModel *model, int rank, Touches touches);

bool cost_takes_time(const CostModel *model, const WorkRecord *work);

/* The time that it takes on the calling rank's core, if no other rank is in the way. */
double cost_seconds_alone(const CostModel *model, const WorkRecord *work);

/* Lets that time pass, and more if the ranks of its host contend for memory. Other ranks run meanwhile. */
void cost_spend_work(CostModel *model, int rank, const WorkRecord *work);
