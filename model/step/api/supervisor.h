/* How `regsim exec` watches over the ranks of a program that uses the API. */
#pragma once

#include "model/step/step.h"

typedef struct {
    Planner *planner;
    const Events *events;

    /* Around each call that may communicate. `caller` is its return address. */
    void (*enter)(int rank, const char *call, const void *caller);
    void (*leave)(int rank);

    /* The value that the first rank to come this far gave. It takes no simulated time. */
    guint64 (*follow)(int rank, guint64 value);

    /* Doesn't return. */
    void (*refuse)(int rank, const char *call, const void *caller, const char *message);

    void (*warn)(const char *call, const void *caller, const char *message);
    void (*finalized)(int rank);

    /* These are set by the time that a rank starts. */
    const Host *host;
    bool program_communicates; /* if not, the runtime needs no communicator of its own, which takes time to make */
} Supervisor;

/* Before any rank starts. Borrows it. */
void api_supervise(const Supervisor *supervisor);

/* From within a rank. */
bool api_is_in_construct(void);
