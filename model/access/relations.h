/*
 * Which elements a phase touches, as isl relations. These are the plain accesses, one for each reference. Planner
 * and checker share them, and each works out from them on its own what an iteration needs.
 *
 * An instance of a statement is the list of counters of the loops around it, each from 0, outermost first and padded
 * with zeros. The first counters of a parallel loop or a forall are its iteration; any other phase has one iteration,
 * with none. Where a forall's range depends on an earlier index, the index itself stands for the counter.
 */
#pragma once

#include "model/eval/evaluator.h"
#include "model/polyhedra/enumeration.h"

/* One counter: a `for`, or one range of a parallel loop. */
typedef struct LoopLevel {
    const struct LoopLevel *outer;
    int depth; /* from 1 */
    const Stmt *loop;
    const Variable *index;
    isl_pw_aff *index_value; /* instance -> its value */
    int64_t least, greatest; /* bounds on that */
} LoopLevel;

/*
 * One reference in the text, as the relation from each instance that reaches it to the element that it touches. Where
 * a subscript or a condition depends on data, the relation holds all that might be touched.
 */
typedef struct {
    const Expr *reference;
    bool is_write;
    bool exact; /* else the relations may hold more than happens, but nothing out of bounds */
    const LoopLevel *level;
    guint order;              /* in one pass through the text */
    isl_map *touched;         /* instance -> element */
    Enumeration *enumeration; /* of the same, but not cut down to the array; NULL where inputs are symbols */
} Access;

typedef struct Family Family;

/*
 * All accesses of one phase, for given values of the scalars that they depend on. They don't mention ranks, so one
 * analysis serves all ranks, and every later visit with the same values.
 */
typedef struct {
    guint64 id; /* never reused */
    const Phase *phase;
    int iteration_dims;
    GPtrArray *accesses;            /* in order; a reduction's update counts as a write only */
    bool exact;                     /* all of them */
    bool *traced;                   /* by variable id: needs checking on what really happens. NULL if none does. */
    GPtrArray *levels;              /* those of the iteration come first */
    isl_set *iterations;            /* as instances; NULL if the phase has no loop, or if its ranges depend on data */
    isl_pw_aff *home[BOX_MAX_DIMS]; /* instance -> subscript of the loop's home element; NULL if unknown */
    Family *family;                 /* that they are a member of, with these values for its parameters; or NULL */
    int64_t *arguments;
} Relations;

typedef struct Analyzer Analyzer;

/* Borrows both. */
Analyzer *analyzer_new(const Instance *instance, Evaluator *evaluator);
void analyzer_free(Analyzer *analyzer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analyzer, analyzer_free)

isl_ctx *analyzer_isl(const Analyzer *analyzer);

/* isl then takes as long as it needs, so that no answer's form depends on what else it has been asked. */
void analyzer_forgo_allowances(const Analyzer *analyzer);

/* Whether isl has failed or run out of effort; nothing computed since then can be trusted. */
bool analyzer_failed(const Analyzer *analyzer);
#define ANALYZER_FAILURE "the accesses here are too intricate for isl's limit of effort"

/* The scalars (Variable) whose values at the start of the phase its relations depend on. */
const GPtrArray *analyzer_inputs(Analyzer *analyzer, const Phase *phase);

/* Of the phase and their values. */
guint64 analyzer_digest_inputs(Analyzer *analyzer, const Phase *phase, const Frame *frame);

/* Reads only the inputs and never-written arrays from `frame`. A new reference; NULL if isl failed. */
Relations *analyzer_relations(Analyzer *analyzer, const Phase *phase, const Frame *frame);

/*
 * The relations for any values of the inputs, which become isl parameters; each has its Variable as user pointer.
 * `initial` gives what is never written. They mean something only within the analyzer's context. An access's
 * relation is NULL if isl failed or if it is tangled; it may reach out of bounds.
 */
Relations *analyzer_symbolic_relations(Analyzer *analyzer, const Phase *phase, const Frame *initial);

/* Whether a sequential loop has a trip for all values of its inputs. `initial` gives what is never written. */
bool analyzer_loop_always_runs(Analyzer *analyzer, const LoopRange *range, const Frame *initial);

/* The values that the parameters so far can take. */
__isl_keep isl_set *analyzer_context(const Analyzer *analyzer);

/* The counters that a loop's iterations lie in, and the indices that those stand for. False after setting `fault`. */
bool relations_extent(const Relations *relations, Evaluator *evaluator, const Frame *frame, Share *extent, Trips *trips,
                      Fault *fault);

Relations *relations_ref(const Relations *relations);
void relations_unref(Relations *relations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relations, relations_unref)

/*
 * Instance of `access` -> the instances that run before it, of the statement at `level` and `order`. Only those count
 * that have the same first `shared_counters`.
 */
__isl_give isl_map *earlier_instances(const Access *access, const LoopLevel *level, guint order, int shared_counters);

/*
 * What it would cost to answer a question about these accesses (Access) by going through their instances. INFINITY if
 * that can't be done, or if all are so plain that isl is sure to be quick.
 */
double accesses_cost(const GPtrArray *accesses);

/* How many loops are around both. */
int levels_in_common(const LoopLevel *a, const LoopLevel *b);

/* Roughly what they take in memory. */
size_t relations_bytes(const Relations *relations);

static inline int level_depth(const LoopLevel *level)
{
    return level != NULL ? level->depth : 0;
}

static inline const Access *relations_access(const Relations *relations, guint i)
{
    return relations->accesses->pdata[i];
}

static inline bool relations_trace(const Relations *relations, const Variable *variable)
{
    return relations->traced != NULL && relations->traced[variable->id];
}
