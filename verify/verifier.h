/*
 * A second opinion on a run. It learns from events what ranks really sent, received and ran, keeps its own account of
 * who holds which values, and judges that against the scenario's accesses and its sequential results.
 */
#pragma once

#include "model/access/relations.h"
#include "model/events/events.h"
#include "verify/violation.h"

typedef struct Verifier Verifier;

/* Borrows the first three, and takes `frame` for the sequential reference. */
Verifier *verifier_new(const Instance *instance, Evaluator *evaluator, Analyzer *analyzer, Frame *frame);

/*
 * For a run on a real MPI, where only values can be checked. It hears rank 0 through verifier_keep, an EventListener,
 * and does its work in verifier_catch_up, so that the run isn't slowed.
 */
Verifier *verifier_new_for_values(const Instance *instance, Evaluator *evaluator, Analyzer *analyzer, Frame *frame);
void verifier_keep(const Event *event, void *verifier);
void verifier_catch_up(Verifier *verifier);

/* Before that, it needs each rank's end of every reduction onto owners, in that rank's order. */
void verifier_keep_owners_result(Verifier *verifier, const Event *event);

/* For a program of the STEP API, of which only the declared regions and the changes to memory are known. */
Verifier *verifier_new_for_program(const Listing *listing, bool allows_dead_writes);

/* For an OpenMP program, all of whose reads and writes are seen. Its observer finds the races, and reports them here.
 */
Verifier *verifier_new_for_observed(const Listing *listing);

typedef struct {
    const Site *site;
    int rank;
    bool is_write;
} RacingAccess;

typedef struct {
    const ListedArray *array; /* in the program's own shape */
    Point element;
    const char *element_name;
    RacingAccess earlier, later;
} ObservedRace;

void verifier_report_race(Verifier *verifier, const ObservedRace *race);

/* One of the threads of a deadlock. `what` completes "rank 1 waits". */
void verifier_report_waiting(Verifier *verifier, int rank, const Site *site, const char *what);

void verifier_report_failed_rank(Verifier *verifier, int rank, int status);

void verifier_free(Verifier *verifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verifier, verifier_free)

/* An EventListener. */
void verifier_listen(const Event *event, void *verifier);

/* Whether it can follow the run no further. There is then a violation, or an error. */
bool verifier_has_stopped(const Verifier *verifier);

/* Why it stopped, unless a violation says so; else NULL. */
const GError *verifier_error(const Verifier *verifier);

/* Whether it has judged every step up to the end of the program. */
bool verifier_is_complete(const Verifier *verifier);

/* Compares the variables, as assembled from the ranks' copies, with the sequential results. */
void verifier_check_result(Verifier *verifier, const Frame *result);

/* Appends to `warnings` what the run shows of needless exchanges. It must be complete, and free of violations. */
void verifier_warn_of_waste(const Verifier *verifier, GPtrArray *warnings);

/* For when the simulation has ended with ranks still waiting. */
void verifier_report_deadlock(Verifier *verifier);

/* `metrics` is by Metric. */
void verifier_check_expectations(Verifier *verifier, const Scalar *metrics);

const GPtrArray *verifier_violations(const Verifier *verifier);
int64_t verifier_minimum_bytes(const Verifier *verifier);
const GArray *verifier_minimum_bytes_by_array(const Verifier *verifier); /* int64_t */
