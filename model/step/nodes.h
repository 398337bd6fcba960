/* Which ranks share a host. Nodes are numbered in the order of their first ranks, which lead them. */
#pragma once

#include <glib.h>

typedef struct {
    GArray *leaders;            /* ranks (int), by node */
    GPtrArray *members;         /* by node: an array of its ranks (int) */
    int *node_of, *position_of; /* by rank */
} Nodes;

/* `hosts` has a value for each rank; equal ones stand for one host. */
Nodes *nodes_new(const GPtrArray *hosts);
void nodes_free(Nodes *nodes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nodes, nodes_free)
