/* What the judges of compiled programs share. They know sets of elements, and no accesses. */
#pragma once

#include "verify/checker.h"

isl_ctx *compiled_isl_new(void);

typedef void (*NoteCheck)(const Judgement *judgement, const Note *note, int rank);
void check_notes(const Judgement *judgement, EventKind kind, NoteCheck check);

/* `name` receives the first element of `set`. NULL if that is empty, or this is a repeat. */
Violation *violation_in(const Judgement *judgement, ViolationKind kind, const ListedArray *array, int rank,
                        const ElementSet *set, char **name);

/* The rank reads the note's set. If some is stale, returns a violation that lacks only its message, as above. */
Violation *check_current(const Judgement *judgement, const Note *read, int rank, char **name);
