#include "regions/box_index.h"
#include "regions/pack.h"
#include "tests/support/random_boxes.h"
#include "tests/support/test.h"

/* Takes both. Counting shows that the boxes are disjoint, and spares isl a subtraction of many pieces. */
static void assert_same_set(Region *taken, isl_set *taken_set)
{
    g_autoptr(Region) region = taken;
    g_autoptr(isl_set) expected = taken_set;
    g_autoptr(isl_val) count = isl_set_count_val(expected);
    assert_int_equal(region_volume(region), isl_val_get_num_si(count));
    for (guint i = 0; i < region->count; i++) {
        g_autoptr(isl_set) box = set_from_box(isl_set_get_ctx(expected), &region->boxes[i]);
        assert_int_equal(isl_set_is_subset(box, expected), isl_bool_true);
        for (guint k = 0; k < i; k++)
            assert_false(box_meets(&region->boxes[i], &region->boxes[k]));
    }
}

TEST(operations_agree_with_isl)
{
    static const struct {
        int dims, extent, rounds;
        int64_t origin;
    } spaces[] = {{0, 1, 10, 0},
                  {1, 60, 300, -30},
                  {2, 14, 150, -3},
                  {3, 6, 40, 1},
                  {7, 2, 15, 0},
                  {1, 60, 50, BOX_MAX_COORDINATE - 60},
                  {2, 12, 20, -BOX_MAX_COORDINATE}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    isl_ctx *isl = isl_ctx_alloc();
    FOR_EACH (space, spaces) {
        for (int round = 0; round < space->rounds; round++) {
            const Box raw[] = {random_box(random, space->dims, space->origin, space->extent),
                               random_box(random, space->dims, space->origin, space->extent)};
            g_autoptr(Region) a = region_new(raw, 2);
            g_autoptr(Region) b = random_region(random, space->dims, space->origin, space->extent);
            g_autoptr(isl_set) x = set_from_boxes(isl, space->dims, raw, 2);
            g_autoptr(isl_set) y = set_from_boxes(isl, space->dims, b->boxes, b->count);
            assert_same_set(region_ref(a), isl_set_copy(x));
            assert_same_set(region_union(a, b), isl_set_union(isl_set_copy(x), isl_set_copy(y)));
            assert_same_set(region_intersect(a, b), isl_set_intersect(isl_set_copy(x), isl_set_copy(y)));
            assert_same_set(region_subtract(a, b), isl_set_subtract(isl_set_copy(x), isl_set_copy(y)));
        }
    }
    isl_ctx_free(isl);
}

TEST(huge_strides_meet_without_overflow)
{
    const Range a = range_make(-BOX_MAX_COORDINATE, BOX_MAX_COORDINATE, INT64_C(4000000007));
    const Range b = range_make(a.lo + 5 * a.step, BOX_MAX_COORDINATE, INT64_C(4000000009));
    Range common;
    assert_true(range_intersect(&a, &b, &common));
    assert_int_equal(common.lo, b.lo);
    assert_int_equal(common.hi, b.lo);
}

TEST(pieces_of_a_box_coalesce_into_it)
{
    static const Box cuts[][3] = {
        {{1, {{0, 3, 1}}}, {1, {{8, 11, 1}}}, {1, {{4, 7, 1}}}},
        {{1, {{0, 9, 3}}}, {1, {{2, 11, 3}}}, {1, {{1, 10, 3}}}},
        {{1, {{0, 10, 2}}}, {1, {{1, 11, 2}}}, {1, {{3, 6, 1}}}},
    };
    g_autoptr(Region) whole = region_new(&(Box){1, {{0, 11, 1}}}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        g_autoptr(Region) region = region_new(cuts[i], 3);
        assert_true(region_identical(region, whole));
        assert_int_equal(region_hash(region), region_hash(whole));
    }
}

TEST(the_index_finds_exactly_the_boxes_that_meet)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    Box boxes[300];
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++)
        boxes[i] = random_box(random, 2, g_rand_int_range(random, 0, 200), 12);
    g_autoptr(BoxIndex) index = box_index_new(boxes, G_N_ELEMENTS(boxes));
    for (int round = 0; round < 200; round++) {
        const Box query = random_box(random, 2, round, 20);
        const GArray *found = box_index_search(index, &query);
        guint next = 0;
        for (guint i = 0; i < G_N_ELEMENTS(boxes); i++)
            if (box_meets(&boxes[i], &query))
                assert_int_equal(g_array_index(found, guint, next++), i);
        assert_int_equal(found->len, next);
    }
}

static Box random_comb(GRand *random, int dims)
{
    static const int steps[] = {1, 12, 12, 12, 8, 24, 7};
    Box box = {.dims = dims};
    for (int d = 0; d < dims; d++) {
        const int lo = g_rand_int_range(random, -30, 30);
        const int step = steps[g_rand_int_range(random, 0, G_N_ELEMENTS(steps))];
        box.range[d] = range_make(lo, lo + g_rand_int_range(random, 0, step == 1 ? 5 : 400), step);
    }
    return box;
}

TEST(the_index_tells_strided_boxes_apart_by_their_residues)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Box boxes[300];
    for (int dims = 1; dims <= 2; dims++) {
        for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++)
            boxes[i] = random_comb(random, dims);
        g_autoptr(BoxIndex) index = box_index_new(boxes, G_N_ELEMENTS(boxes));
        for (int round = 0; round < 300; round++) {
            const Box query = random_comb(random, dims);
            guint meeting = 0;
            for (guint i = 0; i < G_N_ELEMENTS(boxes); i++)
                meeting += box_meets(&boxes[i], &query);
            assert_int_equal(box_index_search(index, &query)->len, meeting);
        }
    }
}

enum { LINE = 6000 };

static Region *many_runs(GRand *random, int longest_step, bool *holds)
{
    g_autoptr(GArray) boxes = box_array_new();
    memset(holds, false, LINE);
    for (int i = 0; i < 150; i++) {
        const int lo = g_rand_int_range(random, 0, LINE);
        const int step = g_rand_boolean(random) ? 1 : g_rand_boolean(random) ? longest_step : (longest_step + 1) / 2;
        const int hi = lo + step * g_rand_int_range(random, 0, 40);
        const Box run = {1, {range_make(lo, MIN(hi, LINE - 1), step)}};
        g_array_append_val(boxes, run);
        for (int64_t at = lo; at <= run.range[0].hi; at += step)
            holds[at] = true;
    }
    return region_from_array(boxes);
}

/* Takes the region. */
static void assert_holds(Region *taken, const bool *expected)
{
    g_autoptr(Region) region = taken;
    bool holds[LINE] = {false};
    for (const Box *box = region->boxes; box < region->boxes + region->count; box++) {
        for (int64_t at = box->range[0].lo; at <= box->range[0].hi; at += box->range[0].step) {
            assert_false(holds[at]);
            holds[at] = true;
        }
    }
    assert_memory_equal(holds, expected, LINE);
}

TEST(operations_on_many_runs_are_exact)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int longest_step = 1; longest_step < 200; longest_step += 13) {
        bool in_a[LINE];
        bool in_b[LINE];
        bool expected[3][LINE];
        g_autoptr(Region) a = many_runs(random, longest_step, in_a);
        g_autoptr(Region) b = many_runs(random, longest_step, in_b);
        for (int at = 0; at < LINE; at++) {
            expected[0][at] = in_a[at] || in_b[at];
            expected[1][at] = in_a[at] && in_b[at];
            expected[2][at] = !in_b[at];
        }
        g_autoptr(Region) all = region_new(&(Box){1, {{0, LINE - 1, 1}}}, 1);
        assert_holds(region_union(a, b), expected[0]);
        assert_holds(region_intersect(a, b), expected[1]);
        assert_holds(region_subtract(all, b), expected[2]);
    }
}

TEST(packing_follows_the_storage_order)
{
    static const struct {
        bool column_major;
        int16_t packed[4];
    } orders[] = {{false, {1, 3, 9, 11}}, {true, {3, 5, 9, 11}}};
    const int16_t array[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    const Box box = {2, {{1, 3, 2}, {0, 2, 2}}};
    FOR_EACH (order, orders) {
        const Layout layout = {{2, {{1, 3, 1}, {-1, 2, 1}}}, sizeof(int16_t), order->column_major};
        int16_t packed[4];
        assert_int_equal(pack_size(&layout, &box), sizeof packed);
        pack_box(&layout, &box, array, packed);
        assert_memory_equal(packed, order->packed, sizeof packed);

        int16_t unpacked[12] = {0};
        int16_t expected[12] = {0};
        for (int i = 0; i < 4; i++)
            expected[packed[i]] = packed[i];
        unpack_box(&layout, &box, unpacked, packed);
        assert_memory_equal(unpacked, expected, sizeof expected);
    }
}

TEST(offsets_are_sorted_alike_whether_dense_or_sparse)
{
    static const int64_t scattered[] = {200, 69, 5, 68, 200, 5, 133};
    static const int64_t sorted[] = {5, 68, 69, 133, 200};
    static const int64_t scales[] = {1, 1000};
    FOR_EACH (scale, scales) {
        g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
        FOR_EACH (offset, scattered)
            g_array_append_vals(offsets, &(int64_t){*offset * *scale}, 1);
        offsets_sort_unique(offsets);
        assert_int_equal(offsets->len, G_N_ELEMENTS(sorted));
        for (guint i = 0; i < offsets->len; i++)
            assert_int_equal(g_array_index(offsets, int64_t, i), sorted[i] * *scale);
    }
}

RUN_TESTS(cmocka_unit_test(offsets_are_sorted_alike_whether_dense_or_sparse),
          cmocka_unit_test(the_index_tells_strided_boxes_apart_by_their_residues),
          cmocka_unit_test(operations_on_many_runs_are_exact), cmocka_unit_test(operations_agree_with_isl),
          cmocka_unit_test(huge_strides_meet_without_overflow), cmocka_unit_test(pieces_of_a_box_coalesce_into_it),
          cmocka_unit_test(the_index_finds_exactly_the_boxes_that_meet),
          cmocka_unit_test(packing_follows_the_storage_order))
