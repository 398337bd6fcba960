#include "regions/pack.h"

#include <string.h>

/* A box is a stack of equal rows along the fastest dimension. */
typedef struct {
    size_t count;
    size_t pitch; /* bytes between its elements in the array */
} PackedRow;

static PackedRow row_of(const Layout *layout, const Box *box)
{
    if (box->dims == 0)
        return (PackedRow){1, layout->element_size};
    const Range *fastest = &box->range[layout_dimension(layout, 0)];
    return (PackedRow){(size_t)range_count(fastest), (size_t)fastest->step * layout->element_size};
}

static void copy_row(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t count, size_t size)
{
    if (to_pitch == from_pitch) {
        memcpy(to, from, count * size);
        return;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_pitch, from + i * from_pitch, size);
}

size_t pack_size(const Layout *layout, const Box *box)
{
    return (size_t)box_volume(box) * layout->element_size;
}

void pack_box(const Layout *layout, const Box *box, const void *array, void *buffer)
{
    const size_t size = layout->element_size;
    const PackedRow row = row_of(layout, box);
    Point start = box_first_point(box);
    char *packed = buffer;
    do {
        copy_row(packed, size, (const char *)array + (size_t)layout_offset(layout, &start) * size, row.pitch, row.count,
                 size);
        packed += row.count * size;
    } while (layout_next_point(layout, box, 1, &start));
}

void unpack_box(const Layout *layout, const Box *box, void *array, const void *buffer)
{
    const size_t size = layout->element_size;
    const PackedRow row = row_of(layout, box);
    Point start = box_first_point(box);
    const char *packed = buffer;
    do {
        copy_row((char *)array + (size_t)layout_offset(layout, &start) * size, row.pitch, packed, size, row.count,
                 size);
        packed += row.count * size;
    } while (layout_next_point(layout, box, 1, &start));
}

void pack_listed(const Layout *layout, const int64_t *offsets, size_t count, const void *array, void *buffer)
{
    const size_t size = layout->element_size;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)buffer + i * size, (const char *)array + (size_t)offsets[i] * size, size);
}

void unpack_listed(const Layout *layout, const int64_t *offsets, size_t count, void *array, const void *buffer)
{
    const size_t size = layout->element_size;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)array + (size_t)offsets[i] * size, (const char *)buffer + i * size, size);
}

static gint compare_offsets(gconstpointer a, gconstpointer b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* An inspected loop names the same few elements again and again, and a bit for each is far quicker than sorting. */
static bool sort_if_dense(GArray *offsets)
{
    int64_t *all = (int64_t *)offsets->data;
    int64_t least = INT64_MAX;
    int64_t greatest = 0;
    for (guint i = 0; i < offsets->len; i++) {
        least = MIN(least, all[i]);
        greatest = MAX(greatest, all[i]);
    }
    if (offsets->len == 0 || (greatest - least) / 64 >= offsets->len)
        return false;
    const int64_t words = (greatest - least) / 64 + 1;
    g_autofree guint64 *seen = g_new0(guint64, (size_t)words);
    for (guint i = 0; i < offsets->len; i++)
        seen[(all[i] - least) / 64] |= (guint64)1 << (all[i] - least) % 64;
    guint kept = 0;
    for (int64_t word = 0; word < words; word++)
        for (guint64 bits = seen[word]; bits != 0; bits &= bits - 1)
            all[kept++] = least + 64 * word + __builtin_ctzll(bits);
    g_array_set_size(offsets, kept);
    return true;
}

void offsets_sort_unique(GArray *offsets)
{
    if (sort_if_dense(offsets))
        return;
    g_array_sort(offsets, compare_offsets);
    guint kept = 0;
    for (guint i = 0; i < offsets->len; i++)
        if (kept == 0 || g_array_index(offsets, int64_t, kept - 1) != g_array_index(offsets, int64_t, i))
            g_array_index(offsets, int64_t, kept++) = g_array_index(offsets, int64_t, i);
    g_array_set_size(offsets, kept);
}
