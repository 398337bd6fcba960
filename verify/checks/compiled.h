/* What the judges of compiled programs share. They know sets of elements, and no accesses. */
#pragma once

#include "verify/checker.h"

isl_ctx *compiled_isl_new(void);

typedef void (*NoteCheck)(const Judgement *judgement, const Note *note, int rank);
void check_notes(const Judgement *judgement, EventKind kind, NoteCheck check);

/* The rank reads the note's set. If some is stale, returns a violation that lacks only its message, as violation_in
 * does. */
Violation *check_current(const Judgement *judgement, const Note *read, int rank, char **name);
