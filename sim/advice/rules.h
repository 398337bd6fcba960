/* What the rules of advice share. */
#pragma once

#include "sim/advice/advice.h"

/* A line, with its seconds on the critical path. */
typedef struct {
    const AdvisedRun *run;
    const LineTraits *traits;
    const json_t *costs; /* its entry in the report */
    const Phase *phase;  /* NULL in a compiled program */
    double compute, messages, collectives;
} AdvisedLine;

/* Each gives the seconds that it expects to save, and if there are any, what to do. */
typedef double (*Rule)(const AdvisedLine *line, GString *message);

double advise_tiling(const AdvisedLine *line, GString *message);
double advise_against_gather(const AdvisedLine *line, GString *message);
double advise_against_excess(const AdvisedLine *line, GString *message);
double advise_balance(const AdvisedLine *line, GString *message);
double advise_overlap(const AdvisedLine *line, GString *message);

/* Whether ranks share its iterations. */
bool line_is_shared_out(const AdvisedLine *line);

/* Whether it refreshes shadows, or waits for that. */
bool line_is_exchange(const AdvisedLine *line);

/* The time by which its busiest rank's work is above the mean, as far as that is on the critical path. */
double line_imbalance_seconds(const AdvisedLine *line);

/* What the line's messages take on the critical path; broadcasts are collectives. */
double line_traffic_seconds(const AdvisedLine *line);

/* For a rank to receive that many messages at once. */
double exchange_seconds(const AdvisedRun *run, double messages, double bytes_each);

/* That of which it receives the most; NULL if it receives nothing. */
const ListedArray *line_main_array(const AdvisedLine *line);
