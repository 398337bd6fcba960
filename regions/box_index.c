/* A bounding-volume tree, halved at the median of the dimension along which the boxes spread most. */
#include "regions/box_index.h"

enum { LEAF_BOXES = 8 };

typedef struct {
    Box bounds;
    guint first, count; /* its part of `order` */
    guint right;        /* 0 in a leaf; the left child is the next node */
} IndexNode;

struct BoxIndex {
    const Box *boxes;
    guint *order;
    GArray *nodes;
    GArray *found;
};

typedef struct {
    const Box *boxes;
    int dim;
} SplitOrder;

static int64_t centre(const Box *box, int dim)
{
    return (box->range[dim].lo + box->range[dim].hi) / 2;
}

static gint compare_along(gconstpointer a, gconstpointer b, gpointer data)
{
    const SplitOrder *axis = data;
    const int64_t left = centre(&axis->boxes[*(const guint *)a], axis->dim);
    const int64_t right = centre(&axis->boxes[*(const guint *)b], axis->dim);
    return (left > right) - (left < right);
}

/* Spread is measured in box widths: boxes that span a dimension can't be told apart along it. */
static int most_spread_dimension(const BoxIndex *index, const IndexNode *node)
{
    int best = 0;
    double best_spread = 0;
    for (int d = 0; d < node->bounds.dims; d++) {
        double widths = 0;
        for (guint i = 0; i < node->count; i++) {
            const Range *range = &index->boxes[index->order[node->first + i]].range[d];
            widths += (double)(range->hi - range->lo + 1);
        }
        const double spread = (double)range_count(&node->bounds.range[d]) / widths;
        if (spread > best_spread) {
            best = d;
            best_spread = spread;
        }
    }
    return best;
}

static void build(BoxIndex *index, guint first, guint count)
{
    IndexNode node = {.bounds = index->boxes[index->order[first]], .first = first, .count = count};
    for (guint i = 0; i < count; i++)
        box_enclose(&node.bounds, &index->boxes[index->order[first + i]]);
    const guint self = index->nodes->len;
    g_array_append_val(index->nodes, node);
    if (count <= LEAF_BOXES || node.bounds.dims == 0)
        return;

    SplitOrder axis = {index->boxes, most_spread_dimension(index, &node)};
    g_qsort_with_data(index->order + first, (gint)count, sizeof(guint), compare_along, &axis);
    build(index, first, count / 2);
    g_array_index(index->nodes, IndexNode, self).right = index->nodes->len;
    build(index, first + count / 2, count - count / 2);
}

BoxIndex *box_index_new(const Box *boxes, guint count)
{
    BoxIndex *index = g_new(BoxIndex, 1);
    *index = (BoxIndex){boxes, g_new(guint, count), g_array_new(FALSE, FALSE, sizeof(IndexNode)),
                        g_array_new(FALSE, FALSE, sizeof(guint))};
    for (guint i = 0; i < count; i++)
        index->order[i] = i;
    if (count > 0)
        build(index, 0, count);
    return index;
}

void box_index_free(BoxIndex *index)
{
    g_free(index->order);
    g_array_unref(index->nodes);
    g_array_unref(index->found);
    g_free(index);
}

static void search(BoxIndex *index, guint at, const Box *query)
{
    const IndexNode *node = &g_array_index(index->nodes, IndexNode, at);
    for (int d = 0; d < query->dims; d++)
        if (query->range[d].hi < node->bounds.range[d].lo || query->range[d].lo > node->bounds.range[d].hi)
            return;
    if (node->right != 0) {
        search(index, at + 1, query);
        search(index, node->right, query);
        return;
    }
    for (guint i = node->first; i < node->first + node->count; i++)
        if (box_meets(&index->boxes[index->order[i]], query))
            g_array_append_val(index->found, index->order[i]);
}

static gint compare_positions(gconstpointer a, gconstpointer b)
{
    const guint left = *(const guint *)a;
    const guint right = *(const guint *)b;
    return (left > right) - (left < right);
}

const GArray *box_index_search(BoxIndex *index, const Box *query)
{
    g_array_set_size(index->found, 0);
    if (index->nodes->len > 0)
        search(index, 0, query);
    g_array_sort(index->found, compare_positions);
    return index->found;
}
