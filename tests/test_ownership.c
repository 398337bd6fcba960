/* The closed form of bnd, against asking for each index who owns it. */
#include "model/commopt/ownership.h"
#include "tests/support/test.h"

/* How often each counter below `count` is in a slice. */
static int *narrowed(int64_t count, int64_t first, int64_t pitch, const Axis *axis, int part, guint *slice_count)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    narrow_to_owner(&(Slice){0, count - 1, 1, 1}, first, pitch, axis, part, slices);
    int *times = g_new0(int, (size_t)count);
    for (guint i = 0; i < slices->len; i++) {
        const Slice *slice = &g_array_index(slices, Slice, i);
        assert_in_range(slice->last, slice->first, count - 1);
        for (int64_t counter = slice->first; counter <= slice->last; counter++)
            times[counter] += (counter - slice->first) % slice->period < slice->length;
    }
    *slice_count = slices->len;
    return times;
}

TEST(a_strided_range_over_blocks_of_two)
{
    static const char *const indices[] = {" 1 7 13 19", "", " 4 10 16 22"};
    for (int part = 0; part < 3; part++) {
        guint slices = 0;
        g_autofree int *times = narrowed(8, 1, 3, &(Axis){.parts = 3, .block = 2, .cyclic = true}, part, &slices);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int counter = 0; counter < 8; counter++)
            if (times[counter] > 0)
                g_string_append_printf(text, " %d", 1 + 3 * counter);
        assert_string_equal(text->str, indices[part]);
    }
}

TEST(each_index_falls_to_its_owner_once)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 5000; trial++) {
        const Axis axis = {
            .parts = g_rand_int_range(random, 1, 7), .block = g_rand_int_range(random, 1, 9), .cyclic = true};
        const int64_t count = g_rand_int_range(random, 1, 80);
        const int64_t first = g_rand_int_range(random, -50, 50);
        const int64_t pitch = g_rand_int_range(random, -13, 14);
        const int part = g_rand_int_range(random, 0, axis.parts);
        guint slices = 0;
        g_autofree int *times = narrowed(count, first, pitch, &axis, part, &slices);
        const int64_t round = axis.block * axis.parts;
        for (int64_t counter = 0; counter < count; counter++)
            assert_int_equal(times[counter], ((first + pitch * counter) % round + round) % round / axis.block == part);
        assert_true(axis.block > 1 || slices <= 1);
    }
}

RUN_TESTS(cmocka_unit_test(a_strided_range_over_blocks_of_two), cmocka_unit_test(each_index_falls_to_its_owner_once))
