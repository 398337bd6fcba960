/* Builds the source tree's programs on the STEP API, into the scratch folder. */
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
/* What own_state.c and own_state.f90 print on three ranks of a real MPI. */
#define OWN_STATE_IN_C                                                                                               \
    "3.907985047e-14|1804289383|846930886|1959434203|1505335290|683255891|88254687|1738766719|43091|0.001251231879|" \
    "72745554|-479367058|one|2|three|entered|2|dated|Sat Jan  3|handler|destructor"
#define OWN_STATE_IN_FORTRAN " 0.471104 0.701949 0.000055 1977326743 1 word"
#define SCATTERED " 10  7  4  1  8  5  2  9  6  3  55.5"

/* What a program needs to link with this build's libstep. */
const char *flags_for(const char *mode);
