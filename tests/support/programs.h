/* Builds the programs in the source tree, into the scratch folder. */
#pragma once

#include "tests/support/command.h"

/* `source` is relative to the tree's root. A real MPI's takes "--mpi" as `mode`. */
void build_program(const char *mode, const char *source, const char *name);

typedef struct {
    const char *name, *message;
} Misuse;

/* The cases of tests/programs/wrong.c that libstep itself refuses, up to one without a name. */
extern const Misuse misuses[];

#define ALL_RIGHT_CASES "16 ran"
#define SCATTERED " 10  7  4  1  8  5  2  9  6  3  55.5"

/* What a program needs to link with this build's libstep. */
const char *flags_for(const char *mode);
