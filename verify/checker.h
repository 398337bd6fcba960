/* What the files of the verifier share. */
#pragma once

#include "verify/checks/live_in.h"
#include "verify/checks/reference.h"
#include "verify/checks/spot_check.h"
#include "verify/ledger/buffers.h"
#include "verify/ledger/journal.h"
#include "verify/verifier.h"

typedef struct {
    const Site *site;
    bool waiting, finished;
    WaitEvent wait;
} RankState;

/* What a phase was last checked for; the same would get the same verdict. */
typedef struct {
    guint64 relations; /* for bounds and races */
    guint64 fusion;
    guint64 partition; /* a digest */
    LiveIn *live_in;   /* of those relations */
} Cleared;

typedef struct {
    Relations *relations;
    GPtrArray *in_array; /* Access: those that went to no temporary */
} FusedStatement;

typedef struct Shadows Shadows;

/* What only the checks of a scenario need. */
typedef struct {
    const Instance *instance;
    Evaluator *evaluator;
    Analyzer *analyzer;
    SpotChecker *spot_checker;
    Reference *reference;
    Cleared *cleared;       /* by phase */
    GPtrArray *fused;       /* FusedStatement: so far, of the loop being judged */
    StepRecord *overlapped; /* an exchange during which the coming work began; or NULL */
    const Phase *last_work;
    const Phase *scattered; /* that phase, if it wrote to temporaries */
    Shadows *shadows;
    GPtrArray *unset; /* by variable id: the elements that nothing has written */
    Journal *owners;  /* on a real MPI: all ranks' results of reductions onto owners */
} ScenarioChecks;

typedef struct Judgement Judgement;

/* How one kind of program is judged. */
typedef struct {
    void (*step)(Verifier *verifier, StepRecord *record);                   /* once all ranks have made it */
    void (*merge)(const Judgement *judgement, const Note *merge, int rank); /* NULL where values are unknown */
    GDestroyNotify drop_sets; /* of its state, while their pool is still there; or NULL */
    GDestroyNotify free_state;
} Judge;

struct Verifier {
    const Judge *judge;
    union {
        gpointer state; /* the judge's own */
        ScenarioChecks *scenario;
    };
    const Listing *listing;
    SetPool *sets;
    GPtrArray *spaces;     /* by array id, like the next two */
    GPtrArray *accounts;   /* NULL unless tracked */
    GArray *minimum_bytes; /* int64_t */
    Buffers *buffers;
    RankState *states;
    Journal *journal;
    GPtrArray *violations;
    bool stopped, complete;
    GError *error;
};

/*
 * The step being judged: all ranks' entries for it, and what has been worked out about its phase. Each check is a
 * function of one of these and of the accounts, which hold the effect of all earlier steps.
 */
struct Judgement {
    Verifier *verifier;
    const Site *site;   /* NULL once the program is over */
    const Phase *phase; /* a scenario's at that site */
    int ranks;
    StepRecord *record;
    const Entry *const *entries; /* by rank: the record's, or others that are blank where those are */
    const StepRecord *sent_in;   /* the step in which its messages left, unless that is this one */
    const Relations *relations;  /* of a phase's work */
    LiveIn *live_in;
    Share extent; /* of the work of a parallel loop or forall, like the next */
    Trips trips[BOX_MAX_DIMS];
};

/* For checks that have nothing to say of a blank entry. */
#define FOR_BUSY_RANKS(rank, record) \
    for (int rank, at_ = 0;          \
         at_ < (int)(record)->busy->len && ((rank) = g_array_index((record)->busy, int, at_), true); at_++)

/* An access that shows a violation. */
typedef struct {
    const Expr *reference;
    bool is_write;
    int rank;
    int count;
    const Variable *index[SCENARIO_MAX_LOOP_DEPTH]; /* those known of the phase's loops, outermost first */
    int64_t value[SCENARIO_MAX_LOOP_DEPTH];
} Witness;

enum { MAX_PAIR_COORDINATES = 2 * SCENARIO_MAX_LOOP_DEPTH + BOX_MAX_DIMS };

/* verifier.c */
/* It hears `ranks` ranks, borrows `isl`, and takes `state` for the judge. */
Verifier *verifier_new_empty(const Listing *listing, int ranks, isl_ctx *isl, const Judge *judge, gpointer state);

/* `mapping` is NULL if every rank starts with all of the array. */
void verifier_track(Verifier *verifier, guint id, const Mapping *mapping);
Judgement judgement_of(Verifier *verifier, StepRecord *record);
void stop_if_too_intricate(const Judgement *judgement);
Violation *judgement_violation(const Judgement *judgement, ViolationKind kind, const ListedArray *array, int rank);

/* `name` receives the first element of `set`. NULL if that is empty, or this is a repeat. */
Violation *violation_in(const Judgement *judgement, ViolationKind kind, const ListedArray *array, int rank,
                        const ElementSet *set, char **name);

void verifier_give_up(Verifier *verifier, Span span, const char *why);
int verifier_line(const Verifier *verifier, Span span);

/* Where to point for something that concerns a whole step. */
Span judgement_span(const Judgement *judgement, const ListedArray *array);

/* NULL unless the array is tracked. */
static inline Account *verifier_account(const Verifier *verifier, guint id)
{
    return verifier->accounts->pdata[id];
}

static inline const ListedArray *listed(const Verifier *verifier, const Variable *variable)
{
    return listing_array(verifier->listing, variable->id);
}

/* Of a scenario. */
static inline const Variable *variable_of(const Verifier *verifier, const ListedArray *array)
{
    return scenario_variable(verifier->scenario->instance->scenario, array->id);
}

/* scenario_steps.c */
void stop_on_fault(const Judgement *judgement, const Fault *fault, int rank);

/* witness.c */
Witness witness_of_instance(const Judgement *judgement, const Access *access, const int64_t *counters);
Witness witness_of_traced(const Stmt *loop, const TracedAccess *access);
Witness witness_of_fault(const Fault *fault, const Phase *phase, int rank);

__isl_give isl_set *access_elements_at(const Access *access, const int64_t *counters);

/* An access by `rank` to the element, which must have one; through `only`, unless that is NULL. */
Witness witness_of_element(const Judgement *judgement, const Variable *variable, const Expr *only, int rank,
                           const Point *element, bool is_write);

/* Where to point for it. */
Span witness_span(const Judgement *judgement, const Witness *witness);

/* "i = 3, j = 4": from the witness's `first` index on, or with the loops around the phase too if that is -1. */
char *witness_describe(const Judgement *judgement, const Witness *witness, int first);

/* Notes "at i = 3, j = 4; more". Either part may be missing. */
void note_witness(const Judgement *judgement, Violation *violation, const Witness *witness, const char *more);

/* Each notes what the violation's rank falls short by; or both sets, where each is one box and so easy to compare. */
void note_lacking(Violation *violation, const ElementSet *read, const ElementSet *stale);
void note_undeclared(Violation *violation, const ElementSet *declared, const char *verb, const ElementSet *written,
                     const ElementSet *outside);

/* "last written by rank 1 at line 4", or NULL. */
char *describe_last_write(const Verifier *verifier, guint array, const Point *element);

/* touched.c */
/* `reference` is NULL unless the phase is a forall, whose references may each go to another buffer. */
typedef void (*SetVisitor)(const ElementSet *set, const Expr *reference, gpointer data);
void visit_touched(const Judgement *judgement, const Variable *variable, int rank, bool written, SetVisitor visit,
                   gpointer data);

/* Whether a rank without iterations reads it too. */
bool is_read_by_every_rank(const Judgement *judgement, const Variable *variable);
ElementSet *all_touched(const Judgement *judgement, const Variable *variable, int rank, bool written);

/* hint.c: NULL unless the loop's clauses of that kind fall short for the variable, as they did on `rank` */
char *suggest_region(const Judgement *judgement, const Variable *variable, RegionClauseKind kind, int rank);

/* race_hint.c */
char *suggest_against_race(const Judgement *judgement, const Stmt *loop, const Variable *variable, bool both_write);

/* check_partition.c */
void check_partition(const Judgement *judgement);
int rank_of_iteration(const Judgement *judgement, const int64_t *counters);

/* check_bounds.c: false if an access is out of bounds */
bool check_bounds(const Judgement *judgement);
void report_out_of_bounds(const Judgement *judgement, const Witness *witness, const Point *element);

/* check_pipeline.c: `is_new` unless these relations have been cleared before */
void check_pipeline(const Judgement *judgement, bool is_new, bool has_fault);

/* check_races.c */
/* Without a hint. NULL if it is one too many to report. */
Violation *report_race(const Judgement *judgement, const Stmt *loop, const Point *element, const Witness *first,
                       const Witness *second);
void check_affine_races(const Judgement *judgement);
void check_traced_races(const Judgement *judgement, const Variable *variable);

/* check_regions.c */
void check_reads(const Judgement *judgement, const Variable *variable);
void check_snapshots(const Judgement *judgement);
void check_and_record_writes(const Judgement *judgement, const Variable *variable);

/* That of the variable's writes, if they are all on one; else that of the phase; 0 if there are none. */
int line_of_writes(const Judgement *judgement, const Variable *variable);

/* check_buffers.c */
void follow_buffers(const Judgement *judgement);
void check_scatter_arrived(const Judgement *judgement);

/* check_overlap.c */
void check_overlap(const Judgement *judgement);

/* picture.c: `bad` lies within `used`, and `backdrop` around it */
void draw_violation(Violation *violation, const SetSpace *space, const ElementSet *backdrop, const ElementSet *used,
                    const ElementSet *bad);

/* Marks every element of the window for which `is_bad` holds, by its offset in the array. */
void draw_wrong_values(Violation *violation, const Layout *layout, bool (*is_bad)(int64_t offset, gconstpointer data),
                       gconstpointer data);

/* The part of the array that a picture of the violation shows. */
ElementSet *picture_window_set(const Violation *violation, const SetSpace *space);

/* check_fusion.c */
GPtrArray *fused_list_new(void);
void check_fusion(const Judgement *judgement);

/* check_exchange.c */
void check_exchange(const Judgement *judgement);

/* Digest -> the Note of its send. */
GHashTable *posted_messages(const Judgement *judgement);

/* check_values.c */
void check_printed(const Judgement *judgement);
void check_merged_values(const Judgement *judgement, const Note *merge, int rank);
void check_reduction(const Judgement *judgement);

/* check_unset.c */
GPtrArray *unset_sets_new(const Verifier *verifier);
void check_unset_shared(const Judgement *judgement, const Variable *variable);
void check_unset_private(const Judgement *judgement);

/* Checks, in the sequential run, the private variables whose accesses depend on data. NULL if there are none. */
typedef struct UnsetWatch UnsetWatch;
UnsetWatch *unset_watch_new(const Judgement *judgement);
Watcher unset_watch_watcher(UnsetWatch *watch);
void unset_watch_free(UnsetWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UnsetWatch, unset_watch_free)

/* shadows/ */
Shadows *shadows_new(const Scenario *scenario);
void shadows_free(Shadows *shadows);

/* False, doing nothing, unless the step's messages carry ghost cells or contributions. */
bool check_shadow_messages(const Judgement *judgement);
void follow_exchange(const Judgement *judgement);
void follow_wait(const Judgement *judgement);
void check_ghost_reads(const Judgement *judgement, const Variable *array);

/* True if they are contributions, which the account learns of once their owners have them. */
bool check_shadowed_writes(const Judgement *judgement, const Variable *array);
bool is_reduced_sparsely(const Judgement *judgement, const Variable *array);

/* Takes `contributions`, a set for each rank. */
void expect_contributions(const Judgement *judgement, const Variable *array, GPtrArray *contributions);
void record_owners_results(const Judgement *judgement, const Variable *array);

/* An Entry for each rank, with all the iterations that it ran and the trace of the redundant ones. NULL without
 * `expand`. */
GPtrArray *expanded_entries(const Judgement *judgement);
void record_redundant_writes(const Judgement *expanded, const Variable *array);
