/*
 * What the files of the prover share. It walks the program once. Each integer is a quasi-affine function of symbols,
 * which are isl parameters: the scenario's own, loop indices, and stand-ins for what is not known.
 */
#pragma once

#include "model/polyhedra/polyhedra.h"
#include "verify/proof/proof.h"

/* Right up to a multiple of 2^64, until it is settled. It may be undefined where the run would have stopped. */
typedef struct {
    isl_pw_aff *number; /* NULL if it is no integer */
    Doubt doubt;
} Term;

/* How the walk got here. */
typedef struct {
    isl_set *known;     /* what holds of the symbols */
    GHashTable *values; /* integer scalar -> Term */
    Doubt doubt;        /* of a condition or a bound on the way */
} Path;

/* The integer scalars that a branch or a loop hands on, and the values that they may have: a dimension for each. */
typedef struct {
    GPtrArray *scalars;
    guint mark; /* symbols made after this are not mentioned */
    isl_set *tuples;
    Doubt doubt;
} Outcomes;

typedef struct OpenLoop {
    struct OpenLoop *outer;
    const Stmt *stmt;
    guint mark;
    Outcomes *after_break;
    isl_pw_aff *index[BOX_MAX_DIMS], *pitch[BOX_MAX_DIMS];
    GArray *touches; /* of a parallel loop or a forall */
    GArray *regions; /* those that it declares */
} OpenLoop;

typedef struct {
    Proof *proof;
    const Scenario *scenario;
    isl_set *context; /* what holds of the parameters, and of what follows from them alone */
    isl_set *small;   /* the sizes up to which an overflow is looked for */
    isl_set *refused; /* parameters with which a run might stop at an error; such a run would show nothing */
    isl_set *guard;   /* within an expression: the conditions around this operand */
    Path path;
    GHashTable *initial; /* `values` at the start of the program; NULL until then */
    GArray *constants;   /* the operations on parameters that have been worked out, so that each has one symbol */
    Term (*bounds)[BOX_MAX_DIMS][2]; /* by variable id */
    const Stmt **initializer;        /* by variable id: its last one */
    bool *steers;                    /* by variable id: a scalar that anything but its own update reads */
    OpenLoop *loop;
    guint symbols;
    int silent;        /* while positive, no claim is made */
    int initial_depth; /* of formulas for initial values within one another */
    bool makes_constants;
} Prover;

/* symbols.c. Sets and functions are taken, unless they are const or a Term's. */
void term_clear(Term *term);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Term, term_clear)
Term term_copy(const Term *term);
isl_set *everything(const Prover *prover);
isl_pw_aff *constant(const Prover *prover, __int128 number);
isl_set *between(isl_pw_aff *lo, isl_pw_aff *number, isl_pw_aff *hi);
isl_set *in_type(const Prover *prover, isl_pw_aff *number, ElementType type);
isl_pw_aff *new_symbol(Prover *prover);
isl_pw_aff *unknown_of_type(Prover *prover, ElementType type);
void learn(Prover *prover, isl_set *fact);
isl_set *here(const Prover *prover);
bool is_possible(const Prover *prover, isl_set *condition);

/* Appends a dimension with that value. */
isl_set *extend_tuples(isl_set *tuples, isl_pw_aff *number);
isl_set *forget_symbols_after(isl_set *set, guint mark);

/* A run stops with an error where the condition holds. */
void note_run_error(Prover *prover, isl_set *condition, Doubt doubt);

static inline Doubt either_doubt(Doubt first, Doubt second)
{
    return first.why != NULL ? first : second;
}

static inline isl_pw_aff *number_of(const Term *term)
{
    return isl_pw_aff_copy(term->number);
}

/* arithmetic.c. Terms are taken. */
Term settle(Prover *prover, Term term, ElementType type, Span span);
Term operate(Prover *prover, Operator op, ElementType type, Term a, Term b, Span span);

/* expressions.c. Each makes the claims for what the expression reads. */
Term evaluate(Prover *prover, const Expr *expr);
Term evaluate_settled(Prover *prover, const Expr *expr);
isl_set *evaluate_condition(Prover *prover, const Expr *expr, Doubt *doubt);
void evaluate_operands(Prover *prover, const Expr *expr);
void evaluate_store(Prover *prover, const Expr *target);

/* initial_values.c: false if they are not known */
bool initial_value(Prover *prover, const Expr *reference, const Term *subscripts, Term *value);

/* paths.c */
GHashTable *values_new(void);
GHashTable *values_copy(GHashTable *values);
void bind_scalar(Prover *prover, const Variable *scalar, Term term);
Path path_copy(const Path *path);
void path_clear(Path *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Path, path_clear)
void path_return(Prover *prover, const Path *to);
Outcomes outcomes_of(const Prover *prover, const Stmt *stmt);
void outcomes_clear(Outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_clear)

/* Adds the values on the present path; false if they were all there. */
bool outcomes_add(const Prover *prover, Outcomes *outcomes);

/* The scalars take any of those values; or, after `outcomes_widen`, any at all. */
void outcomes_enter(Prover *prover, const Outcomes *outcomes);
void outcomes_widen(const Prover *prover, Outcomes *outcomes);

/* statements.c and loops.c */
void walk(Prover *prover, const Stmt *stmt);
void walk_sequential_loop(Prover *prover, const Stmt *stmt);
void walk_parallel_loop(Prover *prover, const Stmt *stmt);

/* claims.c */
void claim_access(Prover *prover, const Expr *reference, const Term *subscripts, bool is_write);
void declare_regions(Prover *prover, OpenLoop *loop);
void claim_no_races(Prover *prover, OpenLoop *loop);

/* parameters.c */
bool bind_parameters(Prover *prover, const int64_t *const *pinned, GError **error);

/* `sizes` has NULL first if there is no `onto`. */
void note_bad_grid(Prover *prover, const Expr *const *sizes, int count);

/* With a dimension for each free parameter in place of all symbols. */
isl_set *parameter_values(const Prover *prover, isl_set *set);
