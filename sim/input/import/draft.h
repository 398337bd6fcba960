/* A C program on its way to being a scenario: calls are inlined and pointers resolved, but arithmetic is still C's. */
#pragma once

#include "model/scenario/operator.h"
#include "regions/box.h"
#include "sim/input/import/refusals.h"

#include <setjmp.h>

typedef struct CTerm CTerm;
typedef struct Node Node;
typedef GPtrArray Block; /* of Node */

typedef enum { SYMBOL_VARIABLE, SYMBOL_PARAMETER, SYMBOL_INDEX } SymbolKind;

typedef struct {
    const char *name;
    Origin origin;
    SymbolKind kind;
    ElementType type;
    int dims;
    const CTerm *extent[BOX_MAX_DIMS]; /* NULL where it has to be inferred */
    const Node *scope;                 /* it lives for one trip, or in one thread, of this; NULL for the whole run */
    const CTerm *value;                /* a parameter's default */
    const CTerm *folded_value;         /* the same without other parameters, once it is asked for */
    GPtrArray *table;                  /* CTerm: an array's first values, in row-major order */
    bool is_copy;                      /* made for an argument or an offset, and better replaced by its value */
    bool is_setting;                   /* comes from the command line or the caller */
    bool is_made_up;                   /* and the file gives it no value */
    bool has_separate_rows;            /* in C it is an array of pointers */
    bool is_one_block;                 /* and yet its first row's pointer reaches all of it */
    bool is_accessed;                  /* the reader has met one of its elements */
    bool is_boolean;                   /* holds only 0 and 1 */
    bool is_measured;                  /* by sizeof */
    bool is_input;                     /* an array that the caller has filled */
    bool is_result;                    /* is looked at after the end */
    bool is_global;                    /* and the scenario follows one function, whose caller may look at it */
    bool is_bookkeeping;               /* a counter or a flag, which can go if nothing reads it */
} Symbol;

typedef enum {
    TERM_NUMBER,
    TERM_TEXT,
    TERM_UNKNOWN,   /* such as the time; `text` names it */
    TERM_REFERENCE, /* operands: subscripts */
    TERM_CAST,
    TERM_OPERATION,
    TERM_CHOICE
} TermKind;

struct CTerm {
    TermKind kind;
    ElementType type;
    Operator op;
    int count, size; /* operands, and terms in all */
    const CTerm *operand[BOX_MAX_DIMS];
    Symbol *symbol;
    Scalar number;
    const char *text;
    bool is_implicit; /* a cast that the source doesn't spell out */
};

typedef struct {
    Symbol *symbol;
    const char *op;
} ReducedSymbol;

typedef enum {
    NODE_ASSIGN, /* target = value */
    NODE_IF,     /* value, body, otherwise */
    NODE_WHILE,  /* value, body */
    NODE_FOR,    /* index, first, last, step, body */
    NODE_BREAK,
    NODE_JUMP,   /* to the end of the block `label` */
    NODE_PRINT,  /* items */
    NODE_SWAP,   /* target, value */
    NODE_REGION, /* `omp parallel`: body, reductions */
    NODE_MASTER, /* body */
    NODE_BARRIER,
    NODE_NOTE
} NodeKind;

struct Node {
    NodeKind kind;
    Origin origin;
    const Node *outer; /* the loop, region or master around it */
    const CTerm *target, *value, *first, *last, *step, *chunk;
    Symbol *index;
    Block *body, *otherwise; /* never NULL */
    GPtrArray *items;        /* CTerm */
    GPtrArray *reductions;   /* ReducedSymbol */
    const Block *label;
    const char *comment;
    bool is_parallel;
    bool is_collapsed; /* shares its iterations together with the loop that is its whole body */
    bool is_simd;
    bool is_static;   /* a loop whose iterations OpenMP deals out in a fixed way */
    bool is_optional; /* leaves a simd loop's counter its last value, and goes if nothing reads that */
    bool has_gap;     /* something in it was refused, so it is not judged as a whole */
    bool is_single;   /* a master that any thread might run */
    bool has_barrier; /* threads wait at its end */
    bool is_compound; /* written as op= */
    bool is_private;  /* a swap that each thread makes of its own pointers */
    bool is_guard;    /* an `if` that ends the program */
};

/* Two sizes that the C program needs to be equal. */
typedef struct {
    const CTerm *stated, *actual;
    Origin origin;
    const char *complaint;
} Agreement;

typedef struct {
    Block *body;
    GPtrArray *symbols, *agreements, *assumptions;
    Origin at; /* of what is being worked on; new nodes, notes and refusals get it */
    GPtrArray *notes;
    Refusals *refusals;
    jmp_buf *attempt;                   /* the innermost */
    bool is_given_up;                   /* a limit is reached, which ends every attempt */
    bool has_gap;                       /* statements are missing, since they were refused */
    bool takes_arguments;               /* the program looks at argc */
    Origin detour;                      /* of a branch that, without arguments, leads past parallel code */
    GPtrArray *blocks, *lists, *tables; /* owned */
} Draft;

Draft *draft_new(GPtrArray *notes);
void draft_free(Draft *draft);

/* These live as long as the draft, so that a refusal can simply jump out. */
gpointer draft_own(Draft *draft, gpointer taken);
GPtrArray *draft_list(Draft *draft);
GHashTable *draft_table(Draft *draft); /* keyed by address */
const char *draft_text(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define DRAFT_NEW(draft, Type) ((Type *)draft_own(draft, g_new0(Type, 1)))

/* A refusal ends only the innermost attempt, so that one import lists them all. False if that happened. */
bool draft_attempt(Draft *draft, void (*work)(gpointer data), gpointer data);
_Noreturn void draft_refuse(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Its two halves: listing a refusal, and ending the attempt for a reason that is already listed. */
void draft_object(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
_Noreturn void draft_abandon(Draft *draft);

static inline bool draft_is_refused(const Draft *draft)
{
    return refusals_count(draft->refusals) > 0;
}

/* Tells the user, once. */
void draft_note(Draft *draft, const char *text);

Symbol *symbol_new(Draft *draft, const char *name, ElementType type, const Node *scope);

/* Another variable of that name and shape. */
Symbol *symbol_copy(Draft *draft, const Symbol *original, const Node *scope);

/* Whether each trip or thread of `node` has its own. */
bool symbol_is_local_to(const Symbol *symbol, const Node *node);
