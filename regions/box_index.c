/*
 * A bounding-volume tree, halved at the median of the dimension along which the boxes spread most. Strided boxes can
 * lie over one another in every dimension and yet be disjoint, as cyclic parts do. Those are halved by their stride and
 * their residue in it, and a node bounds its boxes' residues as it does their coordinates.
 */
#include "regions/box_index.h"

enum { LEAF_BOXES = 8 };

/* The index has its own copy of each box, with no room for dimensions that it lacks. */
typedef struct {
    guint position;
    Range range[];
} IndexedBox;

/* Along one dimension, all coordinates lie in lo..hi, and if the modulus is over 1 their residues in least..greatest.
 */
typedef struct {
    int64_t lo, hi;
    int64_t modulus, least, greatest;
} IndexExtent;

typedef struct {
    guint first, count; /* its boxes */
    guint right;        /* 0 in a leaf; the left child is the next node */
    IndexExtent extent[];
} IndexNode;

struct BoxIndex {
    int dims;
    size_t box_size, node_size;
    char *boxes;
    GArray *nodes;
    GArray *found;
};

typedef struct {
    int dim;
    bool by_residue;
} SplitOrder;

static IndexedBox *indexed_box(const BoxIndex *index, guint i)
{
    return (IndexedBox *)(index->boxes + i * index->box_size);
}

static IndexNode *index_node(const BoxIndex *index, guint i)
{
    return (IndexNode *)(index->nodes->data + i * index->node_size);
}

static int64_t residue(int64_t value, int64_t modulus)
{
    const int64_t rest = modulus > 1 ? value % modulus : 0;
    return rest < 0 ? rest + modulus : rest;
}

static gint compare_along(gconstpointer a, gconstpointer b, gpointer data)
{
    const SplitOrder *order = data;
    const Range *x = &((const IndexedBox *)a)->range[order->dim];
    const Range *y = &((const IndexedBox *)b)->range[order->dim];
    if (order->by_residue && x->step != y->step)
        return x->step < y->step ? -1 : 1;
    const int64_t left = order->by_residue ? residue(x->lo, x->step) : x->lo + x->hi;
    const int64_t right = order->by_residue ? residue(y->lo, y->step) : y->lo + y->hi;
    return (left > right) - (left < right);
}

/* Returns the boxes' spread, measured in their widths: boxes that span a dimension can't be told apart along it. */
static double measure(const BoxIndex *index, IndexNode *node, int d)
{
    IndexExtent extent = {.lo = INT64_MAX, .hi = INT64_MIN, .least = INT64_MAX};
    double widths = 0;
    int64_t widest_strided = 1;
    for (guint i = node->first; i < node->first + node->count; i++) {
        const Range *range = &indexed_box(index, i)->range[d];
        extent.lo = MIN(extent.lo, range->lo);
        extent.hi = MAX(extent.hi, range->hi);
        if (range->lo < range->hi && extent.modulus != 1 && extent.modulus != range->step)
            extent.modulus = step_in_common(extent.modulus, range->step);
        widths += (double)(range->hi - range->lo + 1);
        widest_strided = MAX(widest_strided, range->step > 1 ? range->hi - range->lo + 1 : 1);
    }
    for (guint i = node->first; extent.modulus > 1 && i < node->first + node->count; i++) {
        const int64_t rest = residue(indexed_box(index, i)->range[d].lo, extent.modulus);
        extent.least = MIN(extent.least, rest);
        extent.greatest = MAX(extent.greatest, rest);
    }
    node->extent[d] = extent;
    return (double)(extent.hi - extent.lo + 1) / MAX(widths / node->count, (double)widest_strided);
}

static bool differ_in(const BoxIndex *index, const IndexNode *node, SplitOrder order)
{
    for (guint i = node->first + 1; i < node->first + node->count; i++)
        if (compare_along(indexed_box(index, node->first), indexed_box(index, i), &order) != 0)
            return true;
    return false;
}

static void sort_boxes(const BoxIndex *index, guint first, guint count, SplitOrder order)
{
    guint end = first + 1;
    while (end < first + count && compare_along(indexed_box(index, end - 1), indexed_box(index, end), &order) <= 0)
        end++;
    if (end < first + count)
        g_qsort_with_data(indexed_box(index, first), (gint)count, index->box_size, compare_along, &order);
}

static void build(BoxIndex *index, guint first, guint count)
{
    const guint self = index->nodes->len;
    g_array_set_size(index->nodes, self + 1);
    IndexNode *node = index_node(index, self);
    *node = (IndexNode){.first = first, .count = count};
    SplitOrder order = {0, false};
    double best_spread = 0;
    for (int d = 0; d < index->dims; d++) {
        const double spread = measure(index, node, d);
        order.dim = spread > best_spread ? d : order.dim;
        best_spread = MAX(spread, best_spread);
    }
    if (count <= LEAF_BOXES || index->dims == 0)
        return;
    for (int d = 0; best_spread < 2 && !order.by_residue && d < index->dims; d++)
        if (differ_in(index, node, (SplitOrder){d, true}))
            order = (SplitOrder){d, true};

    sort_boxes(index, first, count, order);
    build(index, first, count / 2);
    index_node(index, self)->right = index->nodes->len;
    build(index, first + count / 2, count - count / 2);
}

BoxIndex *box_index_new(const Box *boxes, guint count)
{
    const int dims = count > 0 ? boxes[0].dims : 0;
    BoxIndex *index = g_new(BoxIndex, 1);
    *index = (BoxIndex){.dims = dims,
                        .box_size = sizeof(IndexedBox) + (size_t)dims * sizeof(Range),
                        .node_size = sizeof(IndexNode) + (size_t)dims * sizeof(IndexExtent),
                        .found = g_array_new(FALSE, FALSE, sizeof(guint))};
    index->boxes = g_malloc_n(count, index->box_size);
    index->nodes = g_array_new(FALSE, FALSE, (guint)index->node_size);
    for (guint i = 0; i < count; i++) {
        indexed_box(index, i)->position = i;
        memcpy(indexed_box(index, i)->range, boxes[i].range, (size_t)dims * sizeof(Range));
    }
    if (count > 0)
        build(index, 0, count);
    return index;
}

void box_index_free(BoxIndex *index)
{
    g_free(index->boxes);
    g_array_unref(index->nodes);
    g_array_unref(index->found);
    g_free(index);
}

/*
 * The least k for which k * step mod modulus lies in lo..hi, where 0 < lo <= hi < modulus; -1 if there is none. If no
 * multiple lands there in the first round, the round that does solves the same problem for (modulus mod step, step),
 * as in Euclid's algorithm.
 */
static int64_t steps_to_reach(int64_t step, int64_t modulus, int64_t lo, int64_t hi)
{
    if (step == 0)
        return -1;
    if (lo % step == 0 || lo / step < hi / step)
        return (lo - 1) / step + 1;
    const int64_t rounds = steps_to_reach(modulus % step, step, step - hi % step, step - lo % step);
    return rounds < 0 ? -1 : (int64_t)(((__int128)modulus * rounds + lo - 1) / step + 1);
}

static bool may_meet(const IndexExtent *extent, const Range *range)
{
    if (range->hi < extent->lo || range->lo > extent->hi)
        return false;
    if (range->step > 1 && extent->lo > range->lo && (range->hi - extent->lo) % range->step > extent->hi - extent->lo)
        return false;
    if (extent->modulus <= 1)
        return true;
    const int64_t behind = residue(extent->least - range->lo, extent->modulus);
    const int64_t width = extent->greatest - extent->least;
    if (behind == 0 || width >= extent->modulus - behind)
        return true;
    const int64_t steps = steps_to_reach(range->step % extent->modulus, extent->modulus, behind, behind + width);
    return steps >= 0 && steps < range_count(range);
}

static bool meets(const IndexedBox *box, const Box *query)
{
    Range common;
    for (int d = 0; d < query->dims; d++) {
        const Range *a = &box->range[d];
        const Range *b = &query->range[d];
        if (a->hi < b->lo || b->hi < a->lo)
            return false;
        /* Ends are members, so two ranges of one step that overlap meet if they are in phase. */
        if (a->step == b->step ? a->step > 1 && (a->lo - b->lo) % a->step != 0 : !range_intersect(a, b, &common))
            return false;
    }
    return true;
}

static void search(BoxIndex *index, guint at, const Box *query, guint enough)
{
    const IndexNode *node = index_node(index, at);
    for (int d = 0; d < query->dims; d++)
        if (index->found->len >= enough || !may_meet(&node->extent[d], &query->range[d]))
            return;
    if (node->right != 0) {
        search(index, at + 1, query, enough);
        search(index, node->right, query, enough);
        return;
    }
    for (guint i = node->first; i < node->first + node->count && index->found->len < enough; i++)
        if (meets(indexed_box(index, i), query))
            g_array_append_val(index->found, indexed_box(index, i)->position);
}

static gint compare_positions(gconstpointer a, gconstpointer b)
{
    const guint left = *(const guint *)a;
    const guint right = *(const guint *)b;
    return (left > right) - (left < right);
}

const GArray *box_index_search_some(BoxIndex *index, const Box *query, guint enough)
{
    g_array_set_size(index->found, 0);
    if (index->nodes->len > 0)
        search(index, 0, query, enough);
    if (index->found->len > 1)
        g_array_sort(index->found, compare_positions);
    return index->found;
}

const GArray *box_index_search(BoxIndex *index, const Box *query)
{
    return box_index_search_some(index, query, G_MAXUINT);
}
