/* Sets of elements as runs of storage offsets: how those that are seen element by element are gathered. */
#pragma once

#include "regions/box.h"

#include <glib.h>

typedef struct {
    int64_t start, end; /* the end is left out */
} Run;

typedef enum { SET_INTERSECT, SET_SUBTRACT, SET_UNION } SetOperation;

enum { RUNS_MAX = 1 << 25 };

GArray *runs_new(void);

/* In any order, until runs_normalise. False past RUNS_MAX. */
bool runs_add_box(GArray *runs, const Layout *layout, const Box *box);
void runs_add(GArray *runs, int64_t start, int64_t end);
void runs_normalise(GArray *runs);

static inline Run *run_at(const GArray *runs, guint i)
{
    return &g_array_index(runs, Run, i);
}
