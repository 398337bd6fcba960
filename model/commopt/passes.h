/* What the files of commopt share. An objection is an owned text that says why a step is illegal; NULL if it is legal.
 */
#pragma once

#include "model/commopt/paths.h"
#include "model/commopt/program.h"
#include "model/scenario/forall.h"

struct CommAnalysis {
    Analyzer *analyzer; /* its own, since running out of effort here only stops an optimisation */
    const Frame *initial;
    Paths *paths;
    GPtrArray *relations; /* by phase; NULL until asked for */
};

/* program.c */
const Relations *symbolic_relations(const CommProgram *program, const Phase *phase);

/* Restricts a relation to the values that its parameters can take, and gives isl a new allowance of effort. */
__isl_give isl_map *in_context(const CommProgram *program, __isl_take isl_map *map);
int line_of(const CommProgram *program, Span span);
int forall_line(const CommProgram *program, const CommForall *forall);

static inline bool pass_is_on(const CommProgram *program, Pass pass)
{
    return (program->options.passes >> pass & 1) != 0;
}

static inline bool pass_is_reckless(const CommProgram *program, Pass pass)
{
    return (program->options.reckless >> pass & 1) != 0;
}

static inline CommOp *operation_at(const CommProgram *program, guint id)
{
    return program->operations->pdata[id];
}

static inline const CommRef *forall_read(const CommForall *forall, guint i)
{
    return forall->reads->pdata[i];
}

/* Keeps the reason for `explain`. */
void note_refusal(const CommProgram *program, const CommForall *forall, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* forall_new.c */
CommForall *forall_new(const CommProgram *program, const Phase *phase);
void forall_free(CommForall *forall);

/* classify.c */
void classify_references(const CommProgram *program, const CommForall *forall);

/* lower.c */
void lower_foralls(CommProgram *program);
void operation_free(CommOp *operation);

/* Its users take the survivor's result from now on. */
void replace_operation(const CommProgram *program, CommOp *removed, CommOp *survivor);
void remove_unused_operations(const CommProgram *program);

/* lifetime.c: the phase from which on nothing needs the operation's result */
guint end_of_life(const CommProgram *program, const CommOp *operation);
void place_frees(const CommProgram *program);

/* likeness.c: each says how the two differ, or NULL. That holds only while their scalars are the same. */
const char *difference_in_bounds(const CommProgram *program, const CommForall *a, const CommForall *b);
const char *difference_in_section(const CommProgram *program, const CommRef *a, const CommRef *b);
const char *difference_in_pattern(const CommProgram *program, const CommRef *a, const CommRef *b);
const char *difference_in_inspection(const CommProgram *program, const CommRef *a, const CommRef *b);

/* Whether the start brings every rank all that `ref` needs. */
bool start_covers(const CommProgram *program, const CommOp *start, const CommRef *ref);

/* changes.c */
typedef struct {
    GPtrArray *scalars; /* Variable */
    GPtrArray *regions; /* CommRef */
    GPtrArray *masks;   /* Stmt */
} Inputs;

Inputs inputs_of(const CommOp *operation);
void inputs_clear(Inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

/* Objects if one of the phases, a set, may write an input. */
char *find_change(const CommProgram *program, const Inputs *inputs, const bool *phases);

/* Objects if what the later depends on may have changed since the earlier, or the scalars of the earlier have. */
char *change_between(const CommProgram *program, const CommOp *earlier, const CommOp *later);

/* share.c: replaces each operation by an earlier one that runs on every path to it */
typedef struct {
    Pass pass;
    CommOpKind kind;
    RefClass class; /* of the schedules concerned */
    bool same_array;
    const char *(*difference)(const CommProgram *program, const CommOp *earlier, const CommOp *later);
    char *(*objection)(const CommProgram *program, const CommOp *earlier, const CommOp *later);
    void (*absorb)(const CommProgram *program, CommOp *earlier, const CommOp *later); /* may be NULL */
} Sharing;

void share_operations(CommProgram *program, const Sharing *sharing);

/* The passes. */
void pass_fuse(CommProgram *program);
void pass_copysection(CommProgram *program);
void pass_gatherx(CommProgram *program);
void pass_scatterx(CommProgram *program);
void pass_shift(CommProgram *program);
void pass_start(CommProgram *program);
void pass_alloc(CommProgram *program);
void pass_sect(CommProgram *program);
void pass_bnd(CommProgram *program);
void pass_getscalar(CommProgram *program);
void pass_hoist(CommProgram *program);
void pass_uselhs(CommProgram *program);

/* Whether hoisting is on, and nothing in `loop` (or NULL) changes what the operation depends on. */
bool could_leave_loop(const CommProgram *program, const CommOp *operation, const Phase *loop);
