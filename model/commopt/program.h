/* A scenario's foralls, lowered to explicit communication operations and optimised. It is the same for all ranks. */
#pragma once

#include "model/access/relations.h"
#include "model/commopt/options.h"

typedef struct CommOp CommOp;
typedef struct CommForall CommForall;

typedef enum {
    CLASS_REPLICATED,
    CLASS_LOCAL,
    CLASS_IN_RANGE, /* distributed, and read by a range: fetched on demand */
    CLASS_SHADOW,   /* may read ghost cells, which only the program's own exchanges fill */
    CLASS_GET_SCALAR,
    CLASS_SHIFT,
    CLASS_COPY,
    CLASS_GATHER,
    CLASS_SCATTER
} RefClass;

typedef enum { SHIFT_PLAIN, SHIFT_CIRCULAR, SHIFT_END_OFF } ShiftKind;

/* A reference to an array or to a tracked scalar. */
typedef struct {
    const Expr *expr;
    const CommForall *forall;
    RefClass class;
    ShiftKind shift;
    GArray *guards;
    GPtrArray *prerequisites; /* CommRef: what its inspector, or the subscripts of a get scalar, read */
    GPtrArray *scalars;       /* Variable: those that decide which elements each rank gets */
    isl_map *touched;         /* symbolic: iteration -> element. NULL if it is never evaluated, or unknown. */
    bool exact;
    CommOp *mover; /* the start or get scalar that serves it; NULL if it is local or fetched on demand */
} CommRef;

/* One forall statement. */
struct CommForall {
    const Phase *phase;
    const Relations *relations; /* symbolic */
    GPtrArray *scalars;         /* Variable: those that decide who runs which iteration */
    isl_map *runner;            /* iteration -> rank; NULL if unknown */
    GPtrArray *reads;           /* CommRef, in the order of evaluation */
    CommRef *left;              /* NULL if it only saves a mask */
    GPtrArray *group;           /* CommForall: those that run as one loop with it, in order */
};

typedef enum {
    COMM_BND,
    COMM_ALLOC,
    COMM_SECT,
    COMM_SCHEDULE,
    COMM_START,
    COMM_GET_SCALAR,
    COMM_COMPUTE,
    COMM_KIND_COUNT
} CommOpKind;

/*
 * One step of a forall's communication: bnd deals out its iterations, alloc makes a temporary, sect finds the elements
 * that a reference reads, schedule works out who sends which of them, and start sends them. They are apart so that a
 * pass can share or hoist each one alone.
 */
struct CommOp {
    CommOpKind kind;
    guint id;
    const CommForall *forall;              /* that it was made for */
    const CommRef *ref;                    /* that it was made for; NULL for bnd and compute */
    CommOp *bnd, *alloc, *sect, *schedule; /* whose results it uses; NULL for none */
    GPtrArray *parts; /* CommRef: of a start or get scalar, those whose elements it moves; `ref` is the first */
    guint site;       /* the phase that it runs in */
    size_t bytes;     /* of an alloc */
    bool is_removed;
    bool into_left; /* a start that needs no temporary */
};

typedef struct {
    GPtrArray *frees;      /* CommOp: allocs and schedules that end as the phase is reached */
    GPtrArray *operations; /* of a forall that leads its group; of a loop's entry, those before its first trip */
} CommSite;

typedef struct {
    const CommForall *forall;
    char *text;
} CommRefusal;

typedef struct CommAnalysis CommAnalysis;

typedef struct {
    const Instance *instance;
    CommOptions options;
    CommAnalysis *analysis;
    GPtrArray *foralls;    /* by phase; NULL for other phases */
    GPtrArray *operations; /* by id, which is the order of the text; removed ones too */
    CommSite *sites;       /* by phase, and one more for the end */
    int counters[PASS_COUNT];
    GArray *refusals;
} CommProgram;

/* `initial` gives the variables that are never written. Borrows all three. */
CommProgram *comm_program_new(const Instance *instance, Evaluator *evaluator, const Frame *initial,
                              CommOptions options);
void comm_program_free(CommProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommProgram, comm_program_free)

/* The first phase of a trip of the loop that `enter` begins. A while loop's test comes before it. */
static inline guint loop_body_start(const Phase *enter)
{
    return enter->id + (enter->stmt->kind == STMT_WHILE ? 2 : 1);
}

static inline bool ref_may_be_remote(const CommRef *ref)
{
    switch (ref->class) {
    case CLASS_IN_RANGE:
    case CLASS_GET_SCALAR:
    case CLASS_SHIFT:
    case CLASS_COPY:
    case CLASS_GATHER:
    case CLASS_SCATTER:
        return true;
    case CLASS_REPLICATED:
    case CLASS_LOCAL:
    case CLASS_SHADOW:
        break;
    }
    return false;
}

static inline bool ref_is_inspected(const CommRef *ref)
{
    return ref->class == CLASS_GATHER || ref->class == CLASS_SCATTER;
}

/* The one operation that comes after its forall's computation. */
static inline bool is_scatter_start(const CommOp *operation)
{
    return operation->kind == COMM_START && operation->ref->class == CLASS_SCATTER;
}

static inline const CommForall *member_at(const CommForall *forall, guint i)
{
    return forall->group->pdata[i];
}

static inline const Mapping *ref_mapping(const CommProgram *program, const CommRef *ref)
{
    return &program->instance->mapping[ref->expr->variable->id];
}
