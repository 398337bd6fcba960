/* The clauses of an OpenMP directive, as pragmas.h encodes them. */
#pragma once

#include "sim/input/import/clang/reader.h"

/* A variable that stands for a shared one inside the construct. */
typedef struct {
    Symbol *own, *shared;
    const CTerm *last_value; /* of a lastprivate counter */
    const Node *loop;        /* that it counts */
    bool is_implied;         /* lastprivate as the counter of a simd loop */
} Stand;

typedef struct {
    Reader *reader;
    Origin origin;
    const Node *region;   /* whose threads get the private variables */
    guint visible, start; /* how many bindings and statements there were before */
    GPtrArray *reductions;
    GPtrArray *reduced, *last_privates; /* Stand */
    GPtrArray *borrowed; /* Symbol: firstprivate arrays, which stay shared as long as nothing writes them */
    const CTerm *chunk;
    int64_t collapsed;
    bool waits, is_static;
    bool is_serial;  /* one thread runs all of it, which leaves lastprivate variables their values */
    GPtrArray *kept; /* Symbol: those variables */
} Clauses;

const char *mark_words(Draft *draft, CXCursor mark);

/* Their private variables hide the shared ones from here to clauses_close. */
Clauses clauses_open(Reader *reader, CXCursor mark, bool is_serial);
void clauses_close(const Clauses *clauses);

/* The counters of the `for` and of those collapsed into it. They are private, but those of a simd loop lastprivate. */
void clauses_add_counters(const Clauses *clauses, CXCursor loop, bool is_simd);

Stand *clauses_last_private(const Clauses *clauses, const Symbol *own);
