/* Between run_lists.c, which reads the lists, and run_points.c, which makes runs of them. */
#pragma once

#include "sim/cli/run_lists.h"
#include "sim/cli/run_options.h"

#define OVERLAP_LIST "^(on|off|yes|no)(,(on|off|yes|no))*\\z"

typedef struct {
    char *name;
    bool is_parameter, is_used;
    GPtrArray *values;
} ListAxis;

typedef struct {
    GStrv values;
    gboolean is_set;
} Given;

struct RunLists {
    RunOptions unused;
    GArray *entries;
    Given *given; /* by entry */
    GArray *axes;
    GStrv for_all;
    char *ranks, *parallel, *time_limit;
    Batch batch;
};
