/* What a calibration knows beyond the options. Only a platform file gives these; zeros leave a cost as it is. */
#pragma once

/* How many plain operations each is worth. */
typedef struct {
    double division;         /* also a square root */
    double integer_division; /* also a remainder */
    double loop;             /* the start of one */
    double function;         /* such as exp or sin */
    double chain;            /* the least for a trip that waits for the last one's floating-point result */
    double stride;           /* a load or store that goes to another row with each trip */
} OperationWeights;

enum { MISS_CURVE_POINTS = 24 };

typedef struct {
    double working_set, share;
} MissPoint;

typedef struct FineCosts {
    OperationWeights weights;
    double unhidden_share;   /* of the shorter of the core's time and the memory's, which the longer fails to hide */
    double scatter_factor;   /* on the memory time of lines that lie far apart, which no prefetcher foresees */
    double pack_run_seconds; /* for each contiguous run that is packed or unpacked */

    /* Outer caches: the share of the memory time that a working set pays. They ascend, from above `--cache`. */
    MissPoint misses[MISS_CURVE_POINTS];
    unsigned miss_count;
} FineCosts;
