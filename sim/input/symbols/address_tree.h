/* A balanced tree whose keys are addresses. It owns its values. */
#pragma once

#include <glib.h>

static inline gint compare_addresses(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    return ((guintptr)a > (guintptr)b) - ((guintptr)a < (guintptr)b);
}

static inline GTree *address_tree_new(void)
{
    return g_tree_new_full(compare_addresses, NULL, NULL, g_free);
}

/* The value of the first key above the address; or NULL. */
static inline gpointer address_tree_above(GTree *tree, guintptr address)
{
    GTreeNode *node = g_tree_upper_bound(tree, GSIZE_TO_POINTER(address));
    return node != NULL ? g_tree_node_value(node) : NULL;
}
