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
    int written_at;              /* by the oracle's clock */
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
    bool in_construct;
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
