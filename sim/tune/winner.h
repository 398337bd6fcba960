/* The best candidate as a scenario to keep, and the run that verifies it. */
#pragma once

#include "sim/tune/trials.h"

typedef struct {
    const Candidate *candidate;
    char *text;
    char *changes; /* as editor_changes gives them */
    json_t *report;
    guint dropped_expectations;
} Winner;

void winner_clear(Winner *winner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Winner, winner_clear)

/*
 * The first of the ranking that passes a run with values, where those are affordable. One that fails gets that run's
 * report. `output` is where the text will lie, or NULL. False if none passes.
 */
bool winner_find(Trials *trials, const char *output, Winner *winner);
