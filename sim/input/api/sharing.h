/* What a program uses that its ranks, being one process, have in common. `program` is its path. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Names the functions and libraries whose state each rank would have for itself on a real MPI. */
void sharing_warn(const char *program, GPtrArray *warnings);

/* Whether it may send messages of its own. */
bool sharing_includes_mpi(const char *program);
