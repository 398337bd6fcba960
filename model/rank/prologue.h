/*
 * The serial statements that a scenario starts with. Every rank starts from the same values, so these give every rank
 * the same results. Where those are large, they are computed once, and the ranks' frames start as views of them. Each
 * rank still goes through the phases and is charged for them, but only takes over the scalars that each one left.
 */
#pragma once

#include "model/access/relations.h"
#include "model/eval/control.h"

typedef struct Prologue Prologue;

/* NULL if it would save little. `traces` says that data-dependent accesses must be seen on each rank. */
Prologue *prologue_new(const Instance *instance, const Image *initial, Evaluator *evaluator, Analyzer *analyzer,
                       bool traces);
void prologue_free(Prologue *prologue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prologue, prologue_free)

/* What a rank's frame must start from. */
const Image *prologue_image(const Prologue *prologue);

guint prologue_length(const Prologue *prologue);

/* In place of cursor_evaluate, for the phase that a rank comes to after `position` others. */
Outcome prologue_replay(const Prologue *prologue, guint position, Cursor *cursor);
