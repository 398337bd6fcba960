/*
 * The observer is the library that `regsim instrument` links in place of libgomp and libtsan. It runs a thread for each
 * rank, one at a time, so nothing in it needs a lock.
 *
 * A thread's accesses are marked in shadow memory. A *segment* is what it does between two points at which it
 * synchronises or gives up its turn. When one closes, its marks are folded into the history of the *stretch*, the time
 * between two barriers, which finds races and hand-overs. When a stretch ends, it goes to regsim as one or more steps.
 */
#pragma once

#include "sim/input/openmp/stream.h"

#include <glib.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* An address within the call that came to this function. */
#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)

typedef struct LockSet LockSet;
typedef struct Membership Membership;

/* An activation of an instrumented function. */
typedef struct {
    uintptr_t pointer; /* its frame pointer; its variables lie below */
    uintptr_t code;    /* within the function */
    uintptr_t caller;
    uint64_t path; /* a digest of all the calls that led here */
} Activation;

typedef enum { THREAD_READY, THREAD_WAITING, THREAD_AT_BARRIER, THREAD_OUTSIDE } ThreadState;

/* A moment of one rank. */
typedef struct {
    int rank;
    uint64_t clock; /* 0 for no moment */
} Stamp;

typedef struct {
    int rank;
    ThreadState state;
    sem_t turn;
    Membership *membership; /* of its innermost team */
    const LockSet *guard;   /* the locks that it holds; NULL if none */
    int unyielding;         /* above 0, it is inside a library that holds a real lock */

    /* Its clock counts its operations. */
    uint64_t clock, segment_start, stretch_start;
    StreamWork work; /* in this stretch; of serial code, in this segment */

    Activation *frames; /* the first is no function's */
    guint depth, frame_capacity;

    const void *awaited; /* while it waits, like the next two */
    const char *waits_for;
    uintptr_t waits_at;
} Thread;

typedef struct {
    int ranks;
    Thread *threads;
    Thread *running;
    bool is_parallel;             /* a team of all ranks is at work */
    bool compares;                /* and there are several, so that their accesses matter */
    uint64_t segments, stretches; /* that have closed */
    bool has_stray_code;          /* the program's code has run on a thread that is no rank's */
} ObserverState;

extern ObserverState observer;

/* Whether the calling thread is a rank's, and in the program's code. Only then is its use of the heap followed. */
extern __thread bool is_in_program __attribute__((tls_model("initial-exec")));

static inline bool set_in_program(bool now)
{
    const bool before = is_in_program;
    is_in_program = now;
    return before;
}

static inline void restore_in_program(const bool *before)
{
    is_in_program = *before;
}

/* Each holds for the rest of the block. */
#define IN_OBSERVER \
    G_GNUC_UNUSED const bool was_in_program __attribute__((cleanup(restore_in_program))) = set_in_program(false)
#define IN_PROGRAM \
    G_GNUC_UNUSED const bool was_outside __attribute__((cleanup(restore_in_program))) = set_in_program(true)

/* Ends the run with no verdict. */
_Noreturn void observer_give_up(uintptr_t code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Lets the calling thread report a crash, even if that is of its stack. */
void observer_prepare_thread(void);
void observer_catch_crashes(void);
