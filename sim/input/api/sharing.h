/* What a program uses that its ranks, being one process, have in common. `handle` is from dlopen. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Names the functions and libraries whose state each rank would have for itself on a real MPI. */
void sharing_warn(void *handle, GPtrArray *warnings);

/* Whether it may send messages of its own. */
bool sharing_includes_mpi(void *handle);
