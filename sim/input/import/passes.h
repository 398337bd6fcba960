/* What is done to a draft. import.c has the order. */
#pragma once

#include "sim/input/import/node.h"

/* The largest term that is written out again, where a variable could have held it. */
enum { MAX_REPEATED_SIZE = 40 };

#define ENDS_WITHOUT_ARGUMENTS "without arguments the program ends here; give them defaults, or use --function"

/* Replaces the jumps to the end of `block` by branches, and by a flag with that name where those aren't enough. */
void remove_jumps(Draft *draft, Block *block, const Node *outer, const char *flag_name);

/* Drops what only carries the time and the like to the output, and refuses any other use of those. */
void remove_unknowns(Draft *draft);

/* Replaces the copies made for arguments and offsets by their values, where those stay the same. */
void remove_copies(Draft *draft);

/* Makes a `for` of the `while` at that position, with the assignment before it. Returns its counter; NULL if the
 * loop doesn't count. `is_promised` is for loops that OpenMP requires to be canonical. */
Symbol *count_loop(Draft *draft, Block *block, guint position, bool is_promised);
void count_loops(Draft *draft);

/* Gives the numbers that --function has to make up values that fit their use. */
void suit_made_up_numbers(Draft *draft);

/* Makes parameters of the constants that sizes and bounds follow from. */
void choose_parameters(Draft *draft);

/* Infers the sizes that the source doesn't give, and checks that all follow from parameters. */
void settle_extents(Draft *draft);

/* Gives each iteration its own copy of its thread's variables, checks for races that a scenario would hide, and
 * dissolves the regions. */
void dissolve_regions(Draft *draft);
void check_concurrency(Draft *draft, const Node *region);

/* Writes `if (e > v) v = e` as `v = max(v, e)`, `any = 1` as `any = any || 1`, and the like. */
void spell_updates(Draft *draft, Block *block, const ReducedSymbol *reduced);

/* The operator, if the block only ever accumulates into the symbol; else NULL. */
const char *reduction_operator(Draft *draft, const Block *block, const Symbol *symbol);
void add_reduction(Draft *draft, Node *loop, Symbol *symbol, const char *op);
const ReducedSymbol *find_reduction(const Node *loop, const Symbol *symbol);

Node *innermost_collapsed(Node *loop);

/* Puts a new variable in place of `symbol`, which lives for one iteration of the innermost collapsed loop. */
Symbol *privatise_symbol(Draft *draft, Node *loop, const Symbol *symbol);

/* Appends "target = value", for the last iteration only. Returns that assignment. */
Node *assign_in_last_iteration(Draft *draft, Node *loop, Symbol *target, const CTerm *value);

/* Drops the optional assignments that nothing reads. */
void remove_unread_counters(Draft *draft);

/* Refuses a program that, without arguments, doesn't get to its parallel loops. */
void check_loops_are_reached(Draft *draft, bool more_may_become_parallel);

void check_simd_loops(Draft *draft);
void parallelize_loops(Draft *draft);

void narrow_scopes(Draft *draft);
void assume_least_sizes(Draft *draft);

/* Drops statements that do nothing, and makes assumptions of checks on parameters. */
void tidy_draft(Draft *draft);
