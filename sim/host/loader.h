/* Runs a compiled program as a rank of this process. Each rank loads a copy of its own, and so has its own globals. */
#pragma once

#include "model/support/error.h"

#include <stdbool.h>

/* Once in a process. `freed` hears of each block just before the program releases it. */
bool loader_load(const char *path, int ranks, void (*freed)(int rank, const void *start, size_t size), GError **error);

/* From within the rank. Returns its exit status, however it ends. */
int loader_run(int rank, char *const *arguments);

int loader_running_rank(void);

/* Gives the rank back what the C library keeps once for a process. */
void loader_resume(int rank);

/* Writes out what the ranks have buffered. */
void loader_flush(void);
