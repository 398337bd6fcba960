/* What the parts of the script generator share. A "position" is a value in 0 .. N-1: every index is one, and adding an
 * array's lower bound makes it a subscript. */
#pragma once

#include "tests/support/oracle.h"

typedef struct {
    GRand *random;
    Script *script;
    int size;           /* N */
    const Term *last;   /* N - 1 */
    const Term *period; /* N; or its value as a literal, which is right at this size only */
    int margin;         /* how far ranges keep from the ends, and so how far subscripts may stray */
    double exotic_odds; /* of a subscript or a range that is not the plain one */
    double data_odds;   /* of one that depends on data */
    Flaw flaw;          /* the mistake to make now */
    GPtrArray *visible; /* of ScriptSymbol: the variables and indices in scope, innermost last */
    GPtrArray *busy;    /* those that the construct being made may not touch at random */
    GPtrArray *fixed;   /* those that are never assigned at random */
} Generator;

#define GENERATOR_PICK(generator, table) ((table)[generator_between(generator, 0, (int)G_N_ELEMENTS(table) - 1)])

/* generator_terms.c */

typedef bool SymbolFilter(const ScriptSymbol *symbol);
bool symbol_is_variable(const ScriptSymbol *symbol);
bool symbol_is_full_array(const ScriptSymbol *symbol);

/* Tables are this long, and N is more. */
enum { TABLE_LENGTH = 4 };

int generator_between(Generator *generator, int low, int high);
bool generator_odds(Generator *generator, double odds);
void generator_grid(Generator *generator, int dims, int *onto);

/* One that is visible and not busy, or NULL. */
const ScriptSymbol *generator_symbol(Generator *generator, SymbolFilter *filter);
const ScriptSymbol *generator_target(Generator *generator, SymbolFilter *filter);

const Term *term_integer(Generator *generator, int value);
const Term *term_real(Generator *generator, double value);
const Term *term_name(Generator *generator, const ScriptSymbol *symbol);
const Term *term_cast(Generator *generator, NumberType type, const Term *term);
const Term *term_apply(Generator *generator, NumberOperator op, const Term *a, const Term *b);
const Term *term_with(Generator *generator, NumberOperator op, const Term *a, int b);
const Term *term_plus(Generator *generator, const Term *term, int offset);
const Term *term_choice(Generator *generator, const Term *condition, const Term *a, const Term *b);
const Term *term_element(Generator *generator, const ScriptSymbol *symbol, const Term *const *positions);

const Term *random_position(Generator *generator);

/* A position that differs for each value of the index, unless a race is wanted. */
const Term *random_distinct_position(Generator *generator, const ScriptSymbol *index);
const Term *random_element(Generator *generator, const ScriptSymbol *symbol);
const Term *random_condition(Generator *generator);
const Term *random_value(Generator *generator, NumberType type, int depth);
const Term *random_value_for(Generator *generator, const ScriptSymbol *symbol);

/* Its new index is not yet visible. */
ScriptRange random_range(Generator *generator);

/* generator_constructs.c */

void append_assignment(Generator *generator, GPtrArray *block, const Term *left);
void append_break(Generator *generator, GPtrArray *block);

/* Each leaves its index or counter visible. */
Statement *append_for(Generator *generator, GPtrArray *block, ScriptRange range);
Statement *append_while(Generator *generator, GPtrArray *block);

void append_parallel(Generator *generator, GPtrArray *block);
void append_declared_parallel(Generator *generator, GPtrArray *block);
void append_forall(Generator *generator, GPtrArray *block);
