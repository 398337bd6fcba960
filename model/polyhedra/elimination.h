/* A small system of linear constraints on integers, and the boxes that its solutions project to. No isl is involved. */
#pragma once

#include "model/polyhedra/integers.h"

#include <glib.h>

enum { SYSTEM_MAX_UNKNOWNS = 20, SYSTEM_MAX_ROWS = 40 };

/* No coefficient may be larger, so that no sum of products overflows. */
#define SYSTEM_MAX_COEFFICIENT (INT64_C(1) << 31)

/* constant + coefficient . unknowns is zero, or else not negative */
typedef struct {
    Wide constant;
    bool is_equality;
    guint32 terms; /* a bit for each unknown that counts; the others' coefficients mean nothing */
    int64_t coefficient[SYSTEM_MAX_UNKNOWNS];
} SystemRow;

/* Its ranges may be open. */
typedef struct {
    int unknowns;
    int kept; /* so many of the first unknowns make the boxes; of the others, any value will do */
    int row_count;
    Range range[SYSTEM_MAX_UNKNOWNS];
    SystemRow rows[SYSTEM_MAX_ROWS];
} LinearSystem;

typedef enum { SYSTEM_OPEN, SYSTEM_EMPTY, SYSTEM_TOO_HARD } SystemState;

/* Up to its last row. */
static inline size_t system_bytes(const LinearSystem *system)
{
    return offsetof(LinearSystem, rows) + (size_t)system->row_count * sizeof(SystemRow);
}

static inline void system_copy(LinearSystem *to, const LinearSystem *from)
{
    memcpy(to, from, system_bytes(from));
}

/* Cuts an unknown's range down to the members of another. */
SystemState system_restrict(LinearSystem *system, int unknown, Range range);

/* Narrows the ranges by the rows, and drops the rows that say no more than the ranges. */
SystemState system_tighten(LinearSystem *system);

/*
 * Uses the system up, and appends boxes, which may overlap. Each case that it tells apart takes one from `budget`.
 * False, with some of them appended, if that runs out or a number grows too large.
 */
bool system_append_boxes(LinearSystem *system, int64_t *budget, GArray *boxes);
