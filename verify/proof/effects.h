/*
 * Claims that rest on what came before an access: that a ghost cell is current, that no exchange of it is under way,
 * and that an unset element has been written. The walk records the program's effects as a tree, with the symbols of one
 * trip of each loop. sources.c then follows each access back through that tree.
 *
 * One rank stands for all. Along each distributed dimension its block is any stretch of the array, perhaps an empty
 * one, so a claim that holds doesn't depend on the number of ranks. Arrays that are dealt out alike share those
 * stretches. Of a cyclic dimension the stretch is only part of what the rank owns, which errs towards ghost cells.
 *
 * An element is a symbol for each subscript, so that sets of elements have parameters only, like all others here.
 */
#pragma once

#include "verify/proof/prover.h"

typedef enum {
    EFFECT_READ, /* `set` is the element, like the next */
    EFFECT_WRITE,
    EFFECT_DECLARE,
    EFFECT_EXCHANGE, /* of one array; `set` is the block with the ghost cells that it brings */
    EFFECT_WAIT,
    EFFECT_SWAP,
    EFFECT_BREAK,
    EFFECT_CHOICE, /* its children are branches, of which one is taken */
    EFFECT_BRANCH, /* taken where `set` holds; the root is one too */
    EFFECT_MASTER,
    EFFECT_LOOP /* `set` holds the indices of its trips; of a step that is no constant, perhaps more */
} EffectKind;

typedef struct Effect {
    EffectKind kind;
    const Stmt *stmt;
    struct Effect *parent;
    GPtrArray *children;
    const struct Effect *construct; /* the outermost parallel loop or forall around it, or it itself; or NULL */
    const Variable *variable;
    isl_set *set;

    /* Of an access. */
    const Expr *reference;
    isl_set *reached; /* on any rank */
    isl_set *on_rank; /* where the rank may make it */
    Doubt doubt;

    /* Of a loop. */
    guint mark;
    int dims;
    isl_pw_aff *index[BOX_MAX_DIMS];
    isl_pw_aff *first, *last, *step; /* of its last index */
    bool skips_none;                 /* it runs all the trips in `set`, to their ends */
    isl_set *may_run, *must_run;     /* of a construct: the iterations that the rank may run, and surely stores for */
} Effect;

/* Where a block lies along one dimension, counted from the array's lower bound. */
typedef struct {
    const Variable *array; /* the first to be dealt out so */
    int dimension;
    isl_pw_aff *first, *last;
} BlockStretch;

typedef struct Effects {
    Effect *root, *open;
    isl_pw_aff *element[BOX_MAX_DIMS];
    GPtrArray *stretches;
    isl_set *blocks;    /* what holds of those */
    bool *may_be_unset; /* by variable id */
    bool has_async;
} Effects;

/* effects.c: each does nothing while no claim is made, and then returns NULL */
Effects *effects_new(Prover *prover);
void effects_free(Effects *effects);

/* What follows goes inside it, until it is closed. `condition` is a branch's. */
Effect *effects_open(Prover *prover, EffectKind kind, const Stmt *stmt, __isl_keep isl_set *condition);
void effects_close(const Prover *prover);

void effect_add_index(Effect *loop, __isl_keep isl_pw_aff *index, __isl_keep isl_set *range, const SymbolicValue *first,
                      const SymbolicValue *last, const SymbolicValue *step);

/* Once a parallel loop or a forall has its indices. */
void effects_place_loop(Prover *prover, Effect *loop);
void effects_note_access(Prover *prover, const Expr *reference, const SymbolicValue *subscripts, bool is_write,
                         __isl_keep isl_set *reached, Doubt doubt);

/* A statement that holds no other, and is no assignment. */
void effects_note_statement(Prover *prover, const Stmt *stmt);

/* blocks.c */
/* Where the element of the array lies in the rank's block, or in the ghost cells of `clause` unless that is NULL. */
__isl_give isl_set *element_near_block(Prover *prover, const Variable *array, const ShadowClause *clause);
__isl_give isl_set *element_in_shadow(Prover *prover, const Variable *array);
__isl_give isl_set *element_is_ghost(Prover *prover, const Variable *array);
void find_runners(Prover *prover, Effect *construct);

/* A run stops at a width that is negative or exceeds the array's shadow, so the path goes on without those. */
void assume_widths_fit(Prover *prover, const ShadowClause *clause, const Expr *array);

/* sources.c */
void claim_sources(Prover *prover);
