/*
 * What a subscript can be within one chunk of a parallel loop, as ranges that a `recv` or `send` clause could state.
 *
 * This is interval arithmetic on formulas. A parallel index i lies in i.lo .. i.hi, an inner index within its loop's
 * bounds, and a private scalar among the values assigned to it. A choice gives the ranges of both sides, and a
 * remainder one range for each time that its operand wraps round. Guards are ignored, so the ranges may hold more than
 * is touched. Each formula carries its value on every sample chunk, which is how formulas are compared.
 */
#pragma once

#include "verify/checker.h"

/* A chunk's least and greatest indices. */
typedef struct {
    int64_t lo[BOX_MAX_DIMS], hi[BOX_MAX_DIMS];
    bool is_typical; /* else it is narrower than the chunks of this run */
} SampleChunk;

typedef struct {
    const char *text;
    int64_t factor;
} Summand;

enum { FORMULA_MAX_SUMMANDS = 12 };

/* A sum of multiples of texts, and a constant. */
typedef struct {
    Summand summand[FORMULA_MAX_SUMMANDS];
    int count;
    int64_t constant;
    bool varies;     /* from one run of the loop to the next */
    int64_t value[]; /* by sample */
} Formula;

typedef struct {
    const Formula *lo, *hi;
} Reach;

/* Owns all formulas and lists that are made with it. */
typedef struct {
    const Judgement *judgement;
    const ParallelLoop *loop;
    GArray *samples; /* SampleChunk; the first is the whole loop */
    GPtrArray *blocks, *lists;
    int effort;
} Reaches;

/* The samples are chunks of many shapes and places, and some of this run's own, beginning with those of `rank`. */
Reaches reaches_new(const Judgement *judgement, int rank);
void reaches_clear(Reaches *reaches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reaches, reaches_clear)

/* A list of Reach; NULL if data decide, or if the subscript is beyond this arithmetic. */
const GArray *reaches_of(Reaches *reaches, const Expr *subscript);

/* formula.c. Those that make one give NULL if an operand is NULL, or if the result would be too large. */
const Formula *formula_constant(Reaches *reaches, int64_t constant);
const Formula *formula_plus(Reaches *reaches, const Formula *a, int64_t factor, const Formula *b);
const Formula *formula_moved(Reaches *reaches, const Formula *formula, int64_t offset);

/* Takes the text, which must be safe to multiply. The caller fills in the values. */
Formula *formula_named(Reaches *reaches, char *text, bool varies);

/* For *, /, >>, min, max and mod. */
const Formula *formula_applied(Reaches *reaches, Operator op, const Formula *a, const Formula *b);

bool formulas_differ_by_constant(const Formula *a, const Formula *b);
char *formula_text(const Formula *formula);
