#pragma once

#include <stdbool.h>

typedef enum {
    PASS_FUSE,
    PASS_BND,
    PASS_ALLOC,
    PASS_SECT,
    PASS_COPYSECTION,
    PASS_GATHERX,
    PASS_SCATTERX,
    PASS_SHIFT,
    PASS_START,
    PASS_HOIST,
    PASS_GETSCALAR,
    PASS_USELHS,
    PASS_COUNT
} Pass;

enum { ALL_PASSES = (1U << PASS_COUNT) - 1 };

/* By Pass; NULL-terminated. */
extern const char *const pass_names[];

typedef struct {
    unsigned passes;   /* a bit for each Pass */
    bool on_demand;    /* only gathers and scatters get operations; the directory serves the rest */
    unsigned reckless; /* passes that go ahead even where that is illegal, to show that the checkers notice */
} CommOptions;
