/* Reductions, broadcasts and barriers: the paths that they can take, and why one is not taken. */
#pragma once

#include "model/element/reduce.h"

typedef enum { COLLECTIVE_REDUCTION, COLLECTIVE_BROADCAST, COLLECTIVE_BARRIER } CollectiveKind;
typedef enum { PATH_FLAT, PATH_TWO_LEVEL, PATH_OFFLOAD } CollectivePath;

/* The first three leave a collective to MPI. With the last two it still runs in two levels, on the hosts. */
typedef enum {
    FALLBACK_NONE,
    FALLBACK_TYPE,
    FALLBACK_OPERATION,
    FALLBACK_LAYOUT,
    FALLBACK_SIZE,
    FALLBACK_NODES
} Fallback;

/* By CollectivePath; NULL-terminated. */
extern const char *const collective_path_names[];

typedef struct {
    CollectiveKind kind;
    char *data; /* each rank's own, packed; NULL without values */
    size_t bytes;
    int64_t offset; /* of its first element in the array */
    ElementType type;
    ReduceOp op;
    int root;
    CollectivePath path;
    Fallback fallback;
    bool has_new_layout; /* which had to be translated for offload */
} Collective;
