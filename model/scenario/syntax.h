/* The checked tree of a scenario. Names are resolved and every conversion is explicit; no value is known yet. */
#pragma once

#include "model/element/reduce.h"
#include "model/scenario/operator.h"
#include "model/scenario/source.h"
#include "regions/box.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Variable Variable;

typedef enum {
    ROLE_PARAMETER,
    ROLE_CONTROL, /* a loop index, or a hidden scalar such as a loop's bound */
    ROLE_PRIVATE, /* lives within one phase */
    ROLE_SHARED
} VariableRole;

/* first, last and step are integers. In a parallel loop they read hidden scalars, which its header sets. */
typedef struct {
    const Variable *index;
    const Expr *first, *last, *step;
    bool is_dependent; /* of a forall: uses an earlier index */
} LoopRange;

typedef enum { FORMAT_WHOLE, FORMAT_BLOCK, FORMAT_CYCLIC, FORMAT_INDIRECT, FORMAT_GRAPH } DistributionFormat;

typedef struct {
    Span span;
    DistributionFormat format[BOX_MAX_DIMS];
    const Expr *block[BOX_MAX_DIMS]; /* of a cyclic dimension */
    const Expr *tables[2];           /* whole arrays: the parts of `indirect`, or the starts and columns of `graph` */
    int grid_dims;
    const Expr *grid[BOX_MAX_DIMS]; /* NULL without `onto` */
} Distribution;

/*
 * The ghost cells around a block, as `shadow`, `exchange` and `expand` spell them. Each expression follows from
 * parameters, or is a hidden scalar. A dimension whose widths are NULL has those of the array's whole shadow.
 */
typedef struct {
    Span span;
    const Expr *below[BOX_MAX_DIMS], *above[BOX_MAX_DIMS];
    const Expr *periodic[BOX_MAX_DIMS]; /* NULL for a dimension that doesn't wrap round */
    bool corners;
} ShadowClause;

struct Variable {
    guint id;
    const char *name;
    Span span;
    VariableRole role;
    ElementType type;
    int dims;
    const Expr *lo[BOX_MAX_DIMS], *hi[BOX_MAX_DIMS];
    bool column_major;
    const Expr *default_value;        /* of a parameter */
    const Variable *outer_index;      /* of an index: that of the loop around its own */
    const LoopRange *range;           /* of the index of a `for` */
    const Expr *definition;           /* of a hidden scalar: what it keeps */
    const Distribution *distribution; /* NULL if every rank starts with all of it */
    const ShadowClause *shadow;       /* NULL if loops fetch what they read of it */
    bool top_level;
    bool starts_unset;
    bool is_aside;     /* a parameter that only `expect` lines depend on */
    bool is_from_file; /* a parameter that a matrix gives */
    bool is_table;     /* has a list of values */
    bool is_written;   /* by a statement; initial values don't count */
    bool is_tracked;   /* ranks can hold different versions of it */
};

typedef enum {
    EXPR_CONSTANT,
    EXPR_TEXT,
    EXPR_REFERENCE, /* operands: subscripts; none stands for the whole variable */
    EXPR_CONVERT,
    EXPR_OPERATION,
    EXPR_CHOICE /* operands: condition, then, else; && and || are written so, and say which in `op` */
} ExprKind;

struct Expr {
    ExprKind kind;
    guint id;
    Span span;
    ElementType type; /* a computed type, but for the inner half of a narrowing cast */
    int depth;
    Operator op;
    int count;
    const Expr *operand[BOX_MAX_DIMS];
    const Variable *variable;
    const Variable *inner_index; /* of the innermost loop around a reference */
    const char *text;
    Scalar constant;
};

typedef struct {
    const Expr *lo, *hi, *step; /* all NULL for `*` */
} RegionDimension;

typedef enum { CLAUSE_RECV, CLAUSE_SEND } RegionClauseKind;

typedef struct {
    RegionClauseKind kind;
    const Variable *variable;
    RegionDimension dimension[BOX_MAX_DIMS];
} RegionClause;

typedef struct {
    const Variable *variable;
    ReduceOp op;
    Span span;
} Reduction;

typedef struct {
    int dims;
    LoopRange range[BOX_MAX_DIMS];
    const Variable *chunk_lo[BOX_MAX_DIMS], *chunk_hi[BOX_MAX_DIMS]; /* i.lo and i.hi */
    const Expr *chunk_size;                                          /* NULL for one chunk per rank */
    const Expr *grid[BOX_MAX_DIMS];                                  /* NULL without `onto` */
    GPtrArray *regions;                                              /* RegionClause */
    GPtrArray *reductions;                                           /* Reduction */
    const Expr *home;               /* an iteration runs on the owner of this element; NULL if it is placed otherwise */
    bool is_pipeline;               /* its iterations keep their order where they depend on one another */
    const Expr *tile[BOX_MAX_DIMS]; /* of a pipeline; NULL for a rank's whole extent */
    bool everywhere;                /* of a forall: every rank runs every iteration */
    const ShadowClause *expand;     /* a rank repeats the iterations whose home is this near its block; or NULL */
} ParallelLoop;

typedef enum {
    STMT_BLOCK,    /* items */
    STMT_ASSIGN,   /* target op= value; with an op, value has the type that it is done in */
    STMT_FILL,     /* zeroes target, then stores items in row-major order */
    STMT_LOAD,     /* target, from the file that `value` names */
    STMT_FOR,      /* range, body */
    STMT_WHILE,    /* value, body */
    STMT_IF,       /* value, body, otherwise */
    STMT_BREAK,    /* loop */
    STMT_WORK,     /* value */
    STMT_PRINT,    /* items */
    STMT_MASTER,   /* body */
    STMT_PARALLEL, /* parallel, body */
    STMT_FORALL,   /* parallel; one assignment as body, under the mask `value` or the one that `mask_from` saved */
    STMT_SWAP,     /* target, value */
    STMT_BARRIER,
    STMT_EXCHANGE, /* items, which name whole arrays; ghosts, is_async */
    STMT_WAIT      /* items likewise */
} StmtKind;

struct Stmt {
    StmtKind kind;
    Span span;
    const Expr *target, *value;
    Operator op;
    bool declares; /* gives a new variable its first value */
    bool endless;  /* a while loop that nothing in its body can end */
    const Stmt *body, *otherwise;
    const Stmt *loop;
    const Stmt *mask_from; /* a forall statement without a body, which only saves its mask */
    const Stmt *origin;    /* the first of the statements that one forall of the text became */
    GPtrArray *items;
    const GArray *nesting; /* of a FILL with inner braces: the length (guint) of the lists at each depth */
    const void *contents;  /* of a LOAD whose file the parser has read */
    LoopRange range;
    const ParallelLoop *parallel;
    const ShadowClause *ghosts;
    bool is_async;
};

/* Whether it holds the program's own values, as a parameter or a loop's index does not. */
static inline bool variable_is_data(const Variable *variable)
{
    switch (variable->role) {
    case ROLE_PRIVATE:
    case ROLE_SHARED:
        return true;
    case ROLE_PARAMETER:
    case ROLE_CONTROL:
        break;
    }
    return false;
}

/* Whether its `items` are expressions. Those of a block are statements, and the other kinds have none. */
static inline bool stmt_lists_expressions(const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_FILL:
    case STMT_PRINT:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        return true;
    case STMT_BLOCK:
    case STMT_ASSIGN:
    case STMT_LOAD:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_IF:
    case STMT_BREAK:
    case STMT_WORK:
    case STMT_MASTER:
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_SWAP:
    case STMT_BARRIER:
        break;
    }
    return false;
}

/* Of an exchange or a wait. */
static inline const Variable *stmt_listed_array(const Stmt *stmt, guint i)
{
    return ((const Expr *)stmt->items->pdata[i])->variable;
}

/* How many indices it counts through. */
static inline int stmt_range_count(const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_FOR:
        return 1;
    case STMT_PARALLEL:
    case STMT_FORALL:
        return stmt->parallel->dims;
    case STMT_BLOCK:
    case STMT_ASSIGN:
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_WHILE:
    case STMT_IF:
    case STMT_BREAK:
    case STMT_WORK:
    case STMT_PRINT:
    case STMT_MASTER:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return 0;
}

/* Visitors return true to stop, which the walk then returns too. */
typedef bool (*StmtVisitor)(const Stmt *stmt, gpointer data);
typedef bool (*ReferenceVisitor)(const Expr *reference, bool is_write, gpointer data);

bool stmt_visit(const Stmt *stmt, StmtVisitor visit, gpointer data);
bool expr_visit_references(const Expr *expr, ReferenceVisitor visit, gpointer data);

/* Every reference that running `stmt` may make; the target of `op=` comes twice. Clauses are left out. */
bool stmt_visit_references(const Stmt *stmt, ReferenceVisitor visit, gpointer data);

/* Appends the references in `expr` that `references` doesn't have yet, subscripts before their array. */
void expr_list_references(const Expr *expr, GPtrArray *references);

bool stmt_writes(const Stmt *stmt, const Variable *variable);
bool stmt_mentions(const Stmt *stmt, const Variable *variable);
/* Whether a `break` leaves it. */
bool loop_has_break(const Stmt *loop);

/* NULL if there is none. */
const Expr *expr_find_reference(const Expr *expr, const Variable *variable);
/* The first reference to anything but a parameter; NULL if there is none. */
const Expr *expr_find_variable(const Expr *expr);

bool expr_equal(const Expr *a, const Expr *b);

/* Whether they are equal once one loop's indices stand for the other's. Either expression may be NULL. */
bool expr_alike(const Expr *a, const ParallelLoop *a_loop, const Expr *b, const ParallelLoop *b_loop);

/* For the node itself, without its operands. A minus sign is part of a literal. */
static inline int expr_own_flops(const Expr *expr)
{
    const bool is_negative_literal = expr->op == OP_NEG && expr->operand[0]->kind == EXPR_CONSTANT;
    return expr->kind == EXPR_OPERATION && !is_negative_literal ? operator_flops(expr->op) : 0;
}

/* Visits what its widths and flags read. `clause` may be NULL. */
bool shadow_clause_visit_references(const ShadowClause *clause, ReferenceVisitor visit, gpointer data);

/* What was written, without the conversions that typing added around it. */
const Expr *expr_unconverted(const Expr *expr);

const Reduction *parallel_find_reduction(const ParallelLoop *loop, const Variable *variable);
bool parallel_declares_region(const ParallelLoop *loop, RegionClauseKind kind, const Variable *variable);

/* Whether iterations of the parallel loop `stmt` share `variable` in a way that can race. */
bool parallel_shares(const Stmt *stmt, const Variable *variable);
