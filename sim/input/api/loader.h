/* Runs a compiled program as a rank of this process. Each rank loads a copy of its own, and so has its own globals. */
#pragma once

#include "model/support/error.h"

#include <stdbool.h>

/* Once in a process. `freed` hears of each block just before the program releases it. */
bool loader_load(const char *path, int ranks, void (*freed)(int rank, const void *start, size_t size), GError **error);

typedef struct {
    int status;
    const void *caller; /* the return address of its call of exit, where that is known; or NULL */
} RankExit;

/* From within the rank. Runs its main program, however that ends. */
RankExit loader_run(int rank, char *const *arguments);

/* After that, its exit handlers and destructors. Returns the exit status, which those may change. */
int loader_finish(int rank);

int loader_running_rank(void);

/* Writes out what the ranks have buffered. */
void loader_flush(void);
