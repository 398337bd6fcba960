/* The oracle's account of each element, and the expressions that read it. */
#pragma once

#include "tests/support/oracle.h"

enum { ORACLE_NESTING = 4 };

/* A bit for each rank. */
typedef uint32_t RankBits;

/* How one run of a parallel loop has used an element. */
typedef struct {
    int run, first_iteration;
    bool written;
} CellUse;

typedef struct {
    Number value;
    RankBits owner;              /* all ranks, if the array is not distributed */
    RankBits writers;            /* who wrote this value, or started with it */
    RankBits knowers;            /* they, and who has read it since */
    RankBits receivers, senders; /* whose declared regions hold it */
    RankBits refreshed;          /* whom an exchange has brought this value */
    RankBits awaiting;           /* whom one is bringing it */
    RankBits contributors;       /* to the reduction under way */
    bool is_unset;
    int written_at; /* by the oracle's clock */
    CellUse uses[ORACLE_NESTING];
} Cell;

typedef struct {
    Cell *cells;
    int64_t index, chunk_low, chunk_high;
} OracleSlot;

typedef struct {
    const Statement *statement;
    int run, iteration;
} OracleLoop;

typedef struct {
    const Script *script;
    Prediction prediction;
    OracleSlot *slots; /* by symbol id */
    RankBits everyone, runners;
    RankBits home_runner; /* the one of the runners that doesn't repeat the iteration for `expand` */
    bool in_construct;
    bool in_loop;                     /* a parallel loop or a forall */
    int clock;                        /* counts the statements begun outside constructs */
    OracleLoop loops[ORACLE_NESTING]; /* the parallel loops under way, outermost first */
    int depth, loop_runs;
} Oracle;

/* Gives the variable new elements, all zero. */
void oracle_allocate(Oracle *oracle, const ScriptSymbol *symbol);
void oracle_subscripts(const ScriptSymbol *symbol, int offset, int64_t *subscripts);

/* Fills in `onto`, or the default grid if that is zeros. */
void oracle_grid(int ranks, int dims, const int *onto, int *grid);

void oracle_report(Oracle *oracle, Flaw flaw);

/* NULL if it is out of bounds. Reading and writing accept that. */
Cell *oracle_locate(Oracle *oracle, const Term *reference);
Number oracle_read(Oracle *oracle, const ScriptSymbol *symbol, Cell *cell);
void oracle_write(Oracle *oracle, const ScriptSymbol *symbol, Cell *cell, Number value);
Number oracle_evaluate(Oracle *oracle, const Term *term);

/* oracle_shadows.c */
/* The ranks that own the cell, or have it among those ghost cells. */
RankBits oracle_ranks_near(const Oracle *oracle, const ScriptSymbol *array, const Cell *cell,
                           const ScriptGhosts *ghosts);
void oracle_exchange(Oracle *oracle, const Statement *exchange, const ScriptSymbol *array);
void oracle_wait(Oracle *oracle, const ScriptSymbol *array);
void oracle_check_ghost_read(Oracle *oracle, const Cell *cell);

/* Before the cell takes the new value. */
void oracle_note_shadowed_write(Oracle *oracle, const ScriptSymbol *array, Cell *cell, bool is_reduced);
