/* The candidates of a search, and the runs that tell how fast they are. None is run twice. */
#pragma once

#include "sim/study/run_lists.h"
#include "sim/tune/arrangement.h"

typedef struct {
    Arrangement arrangement;
    const RunPoint *point; /* its options and parameters */
    bool adds_overlap;
    char *text;       /* without `expect`, and with the original's line numbers */
    json_t *estimate; /* NULL until it is made, like the next */
    json_t *report;
} Candidate;

typedef struct {
    const Scenario *scenario;
    GArray *tokens;
    Choices choices;
    Batch batch;
    bool drops_values; /* the runs of the search get --no-values */
    GPtrArray *candidates;
    bool is_interrupted;
} Trials;

/* Borrows `scenario`. */
Trials *trials_new(Scenario *scenario, Batch batch);
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

/* Borrowed: an earlier one, if that is the same run. NULL if it is pointless, or its text doesn't parse. */
Candidate *trials_candidate(const Trials *trials, const Arrangement *arrangement, const RunPoint *point,
                            bool adds_overlap);

typedef enum { BY_ESTIMATE, BY_SIMULATION } Method;

void trials_measure(Trials *trials, const GPtrArray *candidates, Method method);

/* Infinite if it wasn't measured so, or failed. */
double candidate_seconds(const Candidate *candidate, Method method);

/* The run that the candidate stands for, with that text. It borrows that. */
RunPoint *candidate_point(const Candidate *candidate, const char *text, bool drops_values);
