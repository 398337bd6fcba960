#include "model/step/nodes.h"

Nodes *nodes_new(const GPtrArray *hosts)
{
    Nodes *nodes = g_new(Nodes, 1);
    *nodes =
        (Nodes){g_array_new(FALSE, FALSE, sizeof(int)), g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                g_new(int, hosts->len), g_new(int, hosts->len)};
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (int rank = 0; rank < (int)hosts->len; rank++) {
        if (!g_hash_table_contains(numbers, hosts->pdata[rank])) {
            g_hash_table_insert(numbers, hosts->pdata[rank], GUINT_TO_POINTER(nodes->leaders->len));
            g_array_append_val(nodes->leaders, rank);
            g_ptr_array_add(nodes->members, g_array_new(FALSE, FALSE, sizeof(int)));
        }
        nodes->node_of[rank] = GPOINTER_TO_INT(g_hash_table_lookup(numbers, hosts->pdata[rank]));
        GArray *members = nodes->members->pdata[nodes->node_of[rank]];
        nodes->position_of[rank] = (int)members->len;
        g_array_append_val(members, rank);
    }
    return nodes;
}

void nodes_free(Nodes *nodes)
{
    g_array_unref(nodes->leaders);
    g_ptr_array_unref(nodes->members);
    g_free(nodes->node_of);
    g_free(nodes->position_of);
    g_free(nodes);
}
