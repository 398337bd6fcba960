/* A scenario as a small syntax tree that owes nothing to regsim's parser, and its text. */
#pragma once

#include "tests/support/numbers.h"

#include <glib.h>

enum { SCRIPT_DIMS = 3, SCRIPT_MAX_RANKS = 16 };

/* Any other spread k is cyclic(k). */
enum { SPREAD_BLOCK = -1, SPREAD_NONE = 0 };

typedef struct {
    int lower, extent, spread;
    bool follows_size; /* its extent is the script's size plus a constant */
} ScriptAxis;

/* The ghost cells of a shadow, an exchange or an `expand`. */
typedef struct {
    bool is_given; /* of an exchange: it has a `width` */
    int below[SCRIPT_DIMS], above[SCRIPT_DIMS];
    bool periodic[SCRIPT_DIMS], corners;
} ScriptGhosts;

typedef struct {
    char name[16];
    guint id;
    NumberType type;
    bool is_index;        /* or a parameter: it has a value, but no storage */
    bool holds_positions; /* its values suit a subscript */
    bool colmajor, starts_unset;
    ScriptGhosts shadow;
    int dims;
    ScriptAxis axes[SCRIPT_DIMS];
    int onto[SCRIPT_DIMS]; /* zeros for the default grid */
} ScriptSymbol;

typedef enum {
    TERM_LITERAL,
    TERM_REFERENCE,
    TERM_CHUNK_LOW,
    TERM_CHUNK_HIGH,
    TERM_OPERATION,
    TERM_CHOICE,
    TERM_CAST
} TermKind;

typedef struct Term {
    TermKind kind;
    NumberType type;
    double literal;
    NumberOperator op;
    const ScriptSymbol *symbol;
    const struct Term *operands[SCRIPT_DIMS]; /* or subscripts, of which NULL is "*" */
} Term;

/* In a region it has no index, and no bounds stand for "*". */
typedef struct {
    const ScriptSymbol *index;
    const Term *low, *high;
    int step;
} ScriptRange;

typedef struct {
    const ScriptSymbol *array;
    bool is_send;
    ScriptRange ranges[SCRIPT_DIMS];
} ScriptRegion;

typedef struct {
    int onto[SCRIPT_DIMS]; /* zeros for the default grid */
    int chunk;             /* 0 for one chunk on each rank */
    const Term *on;
    ScriptGhosts ghosts; /* of an exchange; of a loop, its `expand` */
    bool is_async;
    const ScriptSymbol *reduced;
    NumberOperator reduction;
    ScriptRegion regions[3];
    int region_count;
} ScriptClauses;

typedef enum {
    STATEMENT_PARAM,
    STATEMENT_DECLARE,
    STATEMENT_INIT,
    STATEMENT_ASSIGN,
    STATEMENT_UPDATE,
    STATEMENT_FOR,
    STATEMENT_WHILE,
    STATEMENT_IF,
    STATEMENT_BREAK,
    STATEMENT_SWAP,
    STATEMENT_PARALLEL,
    STATEMENT_FORALL,
    STATEMENT_MASTER,
    STATEMENT_PRINT,
    STATEMENT_BARRIER,
    STATEMENT_WORK,
    STATEMENT_EXCHANGE,
    STATEMENT_WAIT,
} StatementKind;

typedef struct {
    StatementKind kind;
    const ScriptSymbol *symbol, *partner; /* what is declared, swapped, exchanged or waited for */
    const Term *left, *value, *condition;
    NumberOperator op; /* of an update */
    ScriptRange ranges[SCRIPT_DIMS];
    int range_count;
    ScriptClauses clauses;
    GPtrArray *table;            /* of Term */
    GPtrArray *body, *otherwise; /* of Statement */
} Statement;

/* It owns every symbol, term and statement made for it. */
typedef struct {
    int ranks;
    int size; /* the value of its one parameter */
    const ScriptSymbol *parameter;
    GPtrArray *top;
    GPtrArray *symbols, *terms, *statements;
} Script;

Script *script_new(int ranks);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* Its name is the prefix and a number of its own. */
ScriptSymbol *script_add_symbol(Script *script, const char *prefix, ScriptSymbol symbol);
const Term *script_add_term(Script *script, Term term);
Statement *script_append(Script *script, GPtrArray *block, Statement statement);

/* Makes it what a run with that size and those ranks would see. Every `onto` goes, as it fits one number of ranks. */
void script_resize(Script *script, int size, int ranks);

int script_symbol_size(const ScriptSymbol *symbol);
bool script_symbol_is_distributed(const ScriptSymbol *symbol);

char *script_to_text(const Script *script);
