/* Statements of a draft, and walks over them. */
#pragma once

#include "sim/input/import/term.h"

Node *node_new(Draft *draft, NodeKind kind, const Node *outer);
Node *node_assignment(Draft *draft, const Node *outer, const CTerm *target, const CTerm *value);
/* Stands for output that is left out, since what that reads can still race. */
Node *node_bare_read(Draft *draft, const Node *outer, const CTerm *value);
Node *node_if(Draft *draft, const Node *outer, const CTerm *condition, Node *then);

static inline Node *block_last(const Block *block)
{
    return block->len > 0 ? block->pdata[block->len - 1] : NULL;
}

/* Says that statements are missing from `outer`, which may be NULL, and from all around it. */
void node_mark_gap(Draft *draft, const Node *outer);

/* Takes the nodes from `start` on out of the block. */
Block *block_cut(Draft *draft, Block *block, guint start);

/* Puts the nodes of `inner` where the one at `position` is. */
void block_splice(Draft *draft, Block *block, guint position, Block *inner);

/* These find the first match, outer before inner, at any depth. */
typedef bool (*NodeTest)(const Node *node, gconstpointer data);
Node *node_find(const Node *node, NodeTest matches, gconstpointer data);
Node *block_find(const Block *block, guint start, NodeTest matches, gconstpointer data);

/* Among what the node itself evaluates: neither the statements in it nor the variable that it stores to. */
const CTerm *node_find_read(const Node *node, TermTest matches, gconstpointer data);

/* Tests of the node itself. */
bool node_reads(const Node *node, gconstpointer symbol);
bool node_writes(const Node *node, gconstpointer symbol);
bool node_mentions(const Node *node, gconstpointer symbol);
bool node_is_parallel(const Node *node, gconstpointer unused);
bool node_is_construct(const Node *node, gconstpointer unused);

/* A `for` or a `while`. */
bool node_is_loop(const Node *node, gconstpointer unused);

guint block_count(const Block *block, guint start, NodeTest matches, gconstpointer data);

/* Whether some statement in it writes something that the term reads. */
bool block_changes(const Block *block, guint start, const CTerm *term);

/* Drops from a table by Symbol what the node, or any statement in it, writes. */
void node_forget_written(const Node *node, GHashTable *by_symbol);
/* Whether it has a `break` that is not in an inner loop. */
bool block_breaks(const Block *block);

void block_rewrite(Draft *draft, Block *block, guint start, TermRule rule, gconstpointer data);

/* Also the sizes of the arrays. */
void draft_rewrite(Draft *draft, TermRule rule, gconstpointer data);

/* The innermost parallel loop, region or master that is `node` or is around it; NULL if there is none. */
const Node *node_construct(const Node *node);
