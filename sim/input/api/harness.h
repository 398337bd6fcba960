/* Runs a compiled program's ranks, and announces what the runtime can't: where calls come from, and what memory
 * changes. */
#pragma once

#include "model/step/host.h"
#include "model/step/planner.h"
#include "sim/input/api/call_sites.h"

typedef struct {
    char *const *arguments; /* the program's path first */
    bool watches_memory;
    bool times_work; /* the processor time between calls passes as simulated time */
    Listing *listing;
    Planner *planner;
    Events *events;
    GPtrArray *warnings;

    /* For misuse and limits. Doesn't return. */
    void (*stop)(const GError *failure, gpointer data);
    gpointer data;
} HarnessSetup;

/* Once in a process, before any other listener is added. Borrows all that the setup points to. */
bool harness_start(const HarnessSetup *setup, GError **error);

/* From within the rank. Returns its exit status. */
int harness_run_rank(int rank, const Host *host);

/* Of a call in the program; `caller` is its return address. */
const Site *harness_place(const char *call, const void *caller);
