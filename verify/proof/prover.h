/*
 * What the files of the prover share. It is an abstract interpreter that walks the program once. Each integer is a
 * quasi-affine function of symbols, which are isl parameters: the scenario's own, loop indices, and stand-ins for what
 * is not known. The path is the set of the symbols' values with which a run can get to the present statement. That set
 * may be too large but never too small, so a claim with no counterexample in it holds in every run.
 *
 * A SymbolicValue that is passed or returned by value changes owner; one behind a pointer is borrowed.
 */
#pragma once

#include "model/polyhedra/polyhedra.h"
#include "verify/proof/proof.h"

/* Right up to a multiple of 2^64, until it is settled. It may be undefined where the run would have stopped. */
typedef struct {
    isl_pw_aff *number; /* NULL if it is no integer */
    Doubt doubt;
} SymbolicValue;

/* How the walk got here. */
typedef struct {
    isl_set *known;     /* what holds of the symbols */
    GHashTable *values; /* integer scalar -> SymbolicValue */
    Doubt doubt;        /* of a condition or a bound on the way */
} ProofPath;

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
    isl_pw_aff *step[BOX_MAX_DIMS]; /* of a pipeline; else NULL */
    GArray *touches;                /* of a parallel loop or a forall */
    GArray *regions;                /* those that it declares */
    struct Effect *effect;          /* NULL unless effects are being recorded */
} OpenLoop;

typedef struct {
    Proof *proof;
    ProofSettings settings;
    const Scenario *scenario;
    isl_set *context; /* what holds of the parameters, and of what follows from them alone */
    isl_set *small;   /* the sizes up to which an overflow is looked for */
    isl_set *refused; /* parameters with which a run might stop at an error; such a run would show nothing */
    isl_set *guard;   /* within an expression: the conditions around this operand */
    ProofPath path;
    GHashTable *initial; /* `values` at the start of the program; NULL until then */
    GArray *constants;   /* the operations on parameters that have been worked out, so that each has one symbol */
    SymbolicValue (*bounds)[BOX_MAX_DIMS][2]; /* by variable id */
    const Stmt **initializer;                 /* by variable id: its last one */
    bool *steers;                             /* by variable id: a scalar that anything but its own update reads */
    OpenLoop *loop;
    struct Effects *effects; /* NULL if the scenario has no shadow and nothing unset */
    guint symbols;
    int silent;        /* while positive, no claim is made */
    int initial_depth; /* of formulas for initial values within one another */
    bool makes_constants;
} Prover;

/* symbols.c */
void symbolic_clear(SymbolicValue *term);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SymbolicValue, symbolic_clear)
SymbolicValue symbolic_copy(const SymbolicValue *term);
__isl_give isl_set *prover_universe(const Prover *prover);
__isl_give isl_pw_aff *prover_constant(const Prover *prover, __int128 number);
__isl_give isl_set *lies_between(__isl_take isl_pw_aff *lo, __isl_take isl_pw_aff *number, __isl_take isl_pw_aff *hi);
__isl_give isl_set *fits_type(const Prover *prover, __isl_take isl_pw_aff *number, ElementType type);
__isl_give isl_pw_aff *prover_new_symbol(Prover *prover);
__isl_give isl_pw_aff *prover_new_unknown(Prover *prover, ElementType type);

/* Narrows the path to where the fact holds. */
void prover_assume(Prover *prover, __isl_take isl_set *fact);

/* The values of the symbols with which a run may evaluate the present operand. */
__isl_give isl_set *prover_reached(const Prover *prover);
bool prover_may_hold(const Prover *prover, __isl_take isl_set *condition);

/* Appends a dimension with that value. */
__isl_give isl_set *tuples_extend(__isl_take isl_set *tuples, __isl_take isl_pw_aff *number);

/* Projects them out: the result holds wherever some values of those symbols made the set hold. */
__isl_give isl_set *forget_symbols_after(__isl_take isl_set *set, guint mark);

/* The same, but for the `count` symbols in `kept`. */
__isl_give isl_set *forget_symbols_but(__isl_take isl_set *set, guint mark, isl_pw_aff *const *kept, int count);

/* A symbol that no loop or branch forgets, and the way to be rid of any one. */
__isl_give isl_pw_aff *prover_new_lasting_symbol(Prover *prover);
__isl_give isl_set *forget_symbol(__isl_take isl_set *set, __isl_keep isl_pw_aff *symbol);

/* A run stops with an error where the condition holds. */
void prover_note_run_error(Prover *prover, __isl_take isl_set *condition, Doubt doubt);

static inline Doubt either_doubt(Doubt first, Doubt second)
{
    return first.why != NULL ? first : second;
}

static inline __isl_give isl_pw_aff *symbolic_number(const SymbolicValue *term)
{
    return isl_pw_aff_copy(term->number);
}

/* arithmetic.c */

/* Wraps the value into the type, as a run would. */
SymbolicValue symbolic_settle(Prover *prover, SymbolicValue term, ElementType type, Span span);
SymbolicValue symbolic_operate(Prover *prover, Operator op, ElementType type, SymbolicValue a, SymbolicValue b,
                               Span span);

/* expressions.c. Each makes the claims for what the expression reads. */
SymbolicValue symbolic_value(Prover *prover, const Expr *expr);
SymbolicValue symbolic_settled_value(Prover *prover, const Expr *expr);
__isl_give isl_set *symbolic_condition(Prover *prover, const Expr *expr, Doubt *doubt);
void claim_store(Prover *prover, const Expr *target);

/* These make the same claims, where the value is of no interest. */
void claim_reads(Prover *prover, const Expr *expr);
void claim_operand_reads(Prover *prover, const Expr *expr);

/* initial_values.c */
bool prover_sees_initial_value(const Prover *prover, const Variable *variable);

/* False if it is not known. */
bool symbolic_initial_value(Prover *prover, const Expr *reference, const SymbolicValue *subscripts,
                            SymbolicValue *value);

/* paths.c */
GHashTable *scalar_values_new(void);
GHashTable *scalar_values_copy(GHashTable *values);
void prover_bind_scalar(Prover *prover, const Variable *scalar, SymbolicValue term);
ProofPath proof_path_copy(const ProofPath *path);
void proof_path_clear(ProofPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProofPath, proof_path_clear)
void prover_return_to(Prover *prover, const ProofPath *to);
Outcomes outcomes_of(const Prover *prover, const Stmt *stmt);
void outcomes_clear(Outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_clear)

/* Adds the values on the present path; false if they were all there. */
bool outcomes_add(const Prover *prover, Outcomes *outcomes);

/* The scalars take any of those values; or, after `outcomes_widen`, any at all. */
void outcomes_enter(Prover *prover, const Outcomes *outcomes);
void outcomes_widen(const Prover *prover, Outcomes *outcomes);

/* statements.c and loops.c */
void prove_statement(Prover *prover, const Stmt *stmt);
void prove_sequential_loop(Prover *prover, const Stmt *stmt);
void prove_parallel_loop(Prover *prover, const Stmt *stmt);

/* claims.c */
void claim_none(const Prover *prover, ClaimKind kind, const Expr *reference, Doubt doubt,
                __isl_take isl_set *counterexamples);
void claim_access(Prover *prover, const Expr *reference, const SymbolicValue *subscripts, bool is_write);
void open_loop_declare_regions(Prover *prover, OpenLoop *loop);
void claim_no_races(Prover *prover, OpenLoop *loop);

/* parameters.c */
bool prover_bind_parameters(Prover *prover, const int64_t *const *pinned, GError **error);

/* `sizes` has NULL first if there is no `onto`. */
void prover_note_bad_grid(Prover *prover, const Expr *const *sizes, int count);

/* With a dimension for each free parameter in place of all symbols. */
__isl_give isl_set *prover_parameter_values(const Prover *prover, __isl_take isl_set *set);
