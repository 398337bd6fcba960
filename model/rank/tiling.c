/*
 * Each range is cut wherever a chunk of any rank starts or ends, and from there on after each tile's length. The tiles
 * are the cells of that grid, in row-major order. So an iteration that is nowhere behind another is in no earlier tile.
 */
#include "model/rank/tiling.h"

enum { MAX_TILES = 1 << 20 };

typedef struct {
    int64_t cell; /* first, for compare_counters */
    int rank;
} Tile;

static gint compare_counters(gconstpointer a, gconstpointer b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t cut_at(const GArray *cuts, guint i)
{
    return g_array_index(cuts, int64_t, i);
}

/* One past the last counter of the slice's chunk that starts at `start`. */
static int64_t chunk_end(const Slice *slice, int64_t start)
{
    return slice->length >= slice->period ? slice->last + 1 : MIN(start + slice->length, slice->last + 1);
}

static int64_t next_chunk(const Slice *slice, int64_t start)
{
    return slice->length >= slice->period ? slice->last + 1 : start + slice->period;
}

/* Ascending, with an end mark. It gives up once they are too many. */
static GArray *cuts_along(const GArray *shares, int d, int64_t length)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < shares->len; i++) {
        const Slice *slice = &g_array_index(shares, Share, i).slice[d];
        for (int64_t start = slice->first; start <= slice->last && ends->len <= 2 * MAX_TILES;
             start = next_chunk(slice, start))
            g_array_append_vals(ends, (const int64_t[]){start, chunk_end(slice, start)}, 2);
    }
    if (ends->len > 2 * MAX_TILES)
        return g_steal_pointer(&ends);
    g_array_sort(ends, compare_counters);
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i + 1 < ends->len; i++)
        for (int64_t cut = cut_at(ends, i); cut < cut_at(ends, i + 1) && cuts->len <= MAX_TILES;
             cut += MIN(length, cut_at(ends, i + 1) - cut))
            g_array_append_val(cuts, cut);
    return g_array_append_vals(cuts, &g_array_index(ends, int64_t, ends->len - 1), 1);
}

/* Appends the cells of `share` that lie in the cell of the ranges before `d`. */
static void append_cells(GArray *const *cuts, const Share *share, int d, Tile tile, GArray *tiles)
{
    if (d >= MIN(share->dims, BOX_MAX_DIMS)) {
        g_array_append_val(tiles, tile);
        return;
    }
    const Slice *slice = &share->slice[d];
    for (int64_t start = slice->first; start <= slice->last; start = next_chunk(slice, start)) {
        guint i = 0;
        g_array_binary_search(cuts[d], &start, compare_counters, &i);
        for (; cut_at(cuts[d], i) < chunk_end(slice, start); i++)
            append_cells(cuts, share, d + 1, (Tile){.cell = tile.cell * (cuts[d]->len - 1) + i, .rank = tile.rank},
                         tiles);
    }
}

static Share share_of_cell(GArray *const *cuts, int dims, int64_t cell)
{
    Share share = {.dims = dims};
    for (int d = dims - 1; d >= 0; d--) {
        const guint i = (guint)(cell % (cuts[d]->len - 1));
        share.slice[d] = (Slice){cut_at(cuts[d], i), cut_at(cuts[d], i + 1) - 1, 1, 1};
        cell /= cuts[d]->len - 1;
    }
    return share;
}

static Tiling *deal_cells(const Partition *partition, GArray *const *cuts, int dims, int ranks)
{
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(Tile));
    g_autofree guint *next = g_new(guint, (size_t)ranks + 1);
    for (int rank = 0; rank < ranks; rank++) {
        next[rank] = tiles->len;
        const Portion portion = partition_portion(partition, rank);
        for (guint i = 0; i < portion.count; i++)
            append_cells(cuts, &portion.shares[i], 0, (Tile){.rank = rank}, tiles);
    }
    next[ranks] = tiles->len;
    Tiling *tiling = g_new(Tiling, 1);
    *tiling = (Tiling){.tiles = g_new(Share, tiles->len),
                       .numbers = g_new(guint, tiles->len),
                       .first = g_memdup2(next, ((size_t)ranks + 1) * sizeof(guint)),
                       .count = tiles->len};
    g_array_sort(tiles, compare_counters);
    for (guint number = 0; number < tiles->len; number++) {
        const Tile *tile = &g_array_index(tiles, Tile, number);
        tiling->tiles[next[tile->rank]] = share_of_cell(cuts, dims, tile->cell);
        tiling->numbers[next[tile->rank]++] = number;
    }
    return tiling;
}

Tiling *tiling_new(const Partition *partition, const Phase *phase, const Frame *frame, int ranks, Fault *fault)
{
    const ParallelLoop *loop = phase_loop(phase);
    g_autoptr(GPtrArray) cuts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    double cells = 1;
    for (int d = 0; d < loop->dims; d++) {
        const int64_t length = loop->tile[d] != NULL ? *frame_control(frame, loop->tile[d]->variable) : INT64_MAX;
        if (loop->tile[d] != NULL && length < 1) {
            fault_set(fault, FAULT_ERROR, loop->tile[d]->span, "a tile's size is at least 1");
            return NULL;
        }
        if (partition->shares->len == 0)
            continue;
        g_ptr_array_add(cuts, cuts_along(partition->shares, d, length));
        cells *= ((const GArray *)cuts->pdata[d])->len - 1;
    }
    if (cells <= MAX_TILES)
        return deal_cells(partition, (GArray *const *)cuts->pdata, loop->dims, ranks);
    fault_set(fault, FAULT_LIMIT, phase->stmt->span,
              "this pipeline has more than the limit of 1,048,576 tiles; make them larger");
    return NULL;
}

void tiling_free(Tiling *tiling)
{
    g_free(tiling->tiles);
    g_free(tiling->numbers);
    g_free(tiling->first);
    g_free(tiling);
}
