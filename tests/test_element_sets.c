/* The checker's sets, in all their forms, against isl. */
#include "model/polyhedra/scan.h"
#include "tests/support/random_boxes.h"
#include "tests/support/test.h"
#include "verify/sets/box_relation.h"
#include "verify/sets/set_image.h"

static ElementSet *as_runs(const SetSpace *space, const Region *region)
{
    GArray *runs = runs_new();
    for (guint i = 0; i < region->count; i++)
        runs_add_box(runs, &space->layout, &region->boxes[i]);
    return set_of_runs(space, runs);
}

static void assert_count(ElementSet *taken, isl_set *taken_set)
{
    g_autoptr(ElementSet) set = taken;
    g_autoptr(isl_set) expected = taken_set;
    g_autoptr(isl_val) count = isl_set_count_val(expected);
    assert_int_equal(set_count(set), isl_val_get_num_si(count));
    if (set == NULL)
        return;
    g_autoptr(isl_set) hull = set_from_box(isl_set_get_ctx(expected), &set->hull);
    assert_int_equal(isl_set_is_subset(expected, hull), isl_bool_true);
}

TEST(sets_of_boxes_and_of_runs_mix_freely)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    isl_ctx *isl = isl_ctx_alloc();
    SetPool *pool = set_pool_new(isl, 1 << 16);
    for (int round = 0; round < 200; round++) {
        const SetSpace *space = set_pool_space(pool, &(Layout){{2, {{-2, 7, 1}, {-2, 7, 1}}}, 8, round % 8 < 4});
        g_autoptr(Region) a = random_region(random, 2, -2, 10);
        g_autoptr(Region) b = random_region(random, 2, -2, 10);
        g_autoptr(ElementSet) p = round % 2 == 0 ? as_runs(space, a) : set_of_boxes(space, a->boxes, a->count);
        g_autoptr(ElementSet) q = round % 4 < 2 ? as_runs(space, b) : set_of_boxes(space, b->boxes, b->count);
        g_autoptr(isl_set) x = set_from_boxes(isl, 2, a->boxes, a->count);
        g_autoptr(isl_set) y = set_from_boxes(isl, 2, b->boxes, b->count);
        assert_count(set_union(p, q), isl_set_union(isl_set_copy(x), isl_set_copy(y)));
        assert_count(set_intersect(p, q), isl_set_intersect(isl_set_copy(x), isl_set_copy(y)));
        assert_count(set_subtract(p, q), isl_set_subtract(isl_set_copy(x), isl_set_copy(y)));
    }
    assert_false(set_pool_failed(pool));
    set_pool_free(pool);
    isl_ctx_free(isl);
}

static bool collect(const Box *box, gpointer boxes)
{
    g_array_append_vals(boxes, box, 1);
    return true;
}

static void assert_scan_covers(isl_ctx *isl, const char *text)
{
    g_autoptr(isl_set) set = isl_set_read_from_str(isl, text);
    g_autoptr(GArray) boxes = box_array_new();
    assert_true(scan_boxes(set, collect, boxes));
    g_autoptr(Region) region = region_from_array(boxes);
    g_autoptr(isl_val) count = isl_set_count_val(set);
    bool is_exact = region_volume(region) == isl_val_get_num_si(count);
    for (guint i = 0; i < region->count; i++) {
        g_autoptr(isl_set) box = set_from_box(isl, &region->boxes[i]);
        is_exact &= isl_set_is_subset(box, set) == isl_bool_true;
    }
    if (!is_exact)
        fail_msg("%s", text);
}

TEST(a_scan_covers_a_set_exactly)
{
    static const char *const sets[] = {
        "{ [i, j] : 0 <= j <= i < 9 }",
        "{ [i, j] : 0 <= i < 9 and j = 8 - i }",
        "{ [i, j] : -4 <= i, j < 5 and (i + j) mod 2 = 0 }",
        "{ [i] : -20 <= i < 40 and i mod 7 < 3 }",
        "{ [i] : 0 <= i < 50 and (3 * floor(i / 4)) mod 5 = 1 }",
        "{ [e] : exists i : 3 <= i < 17 and e = (7 * i) mod 101 }",
        "{ [i, j, k] : 0 <= i < 5 and 0 <= j < 20 and j mod 3 = 1 and 2 * i <= k <= 3 * i + 1 }",
        "{ [i, j] : 0 <= i < 20 and i mod 3 = 0 and 0 <= j < 30 and (j - i) mod 4 = 0 and j >= i }",
        "{ [i] : 0 <= i <= 4 and 2 <= (3 * i + 1) mod 7 <= 3 }",
        "{ [i, j, k] : 1 <= i, j, k < 9 and (i + 2 * j + 3 * k) mod 3 = 1 }",
        "{ [i, j] : 0 <= i < 3000 and 0 <= j < 6000 and i mod 1000 = 7 and j mod 2500 = 1 }",
    };
    isl_ctx *isl = isl_ctx_alloc();
    FOR_EACH (text, sets)
        assert_scan_covers(isl, *text);
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (guint32 round = 0; round < trials(60); round++) {
        int n[9];
        for (size_t i = 0; i < G_N_ELEMENTS(n); i++)
            n[i] = g_rand_int_range(random, 0, 6);
        g_autofree char *text = g_strdup_printf(
            "{ [i, j] : -%d <= i <= %d and 0 <= j <= %d and (%di + %dj) mod %d <= %d and %d * floor(j / 3) <= i + %d }",
            n[0], n[1] * n[1], 2 * n[2], n[3], n[4], n[5] + 2, n[6] / 2, n[7] / 2, n[8]);
        assert_scan_covers(isl, text);
    }
    isl_ctx_free(isl);
}

static Box small_box(GRand *random, int dims)
{
    Box box = {.dims = dims};
    for (int d = 0; d < dims; d++) {
        const int lo = g_rand_int_range(random, -3, 3);
        box.range[d] = range_make(lo, lo + g_rand_int_range(random, 0, 7),
                                  g_rand_boolean(random) ? 1 : g_rand_int_range(random, 1, 4));
    }
    return box;
}

/* Takes `expected`. Returns whether the answer was plain. */
static bool check_plain(Plainness plainness, const Box *box, isl_set *taken)
{
    g_autoptr(isl_set) expected = taken;
    g_autoptr(isl_set) found = plainness == PLAINLY_A_BOX ? set_from_box(isl_set_get_ctx(expected), box) : NULL;
    if (plainness != NOT_PLAIN)
        assert_int_equal(found != NULL ? isl_set_is_equal(found, expected) : isl_set_is_empty(expected), isl_bool_true);
    return plainness != NOT_PLAIN;
}

TEST(plain_answers_for_two_boxes_are_isl_s)
{
    static isl_set *(*const with_isl[])(isl_set *, isl_set *) = {isl_set_intersect, isl_set_subtract, isl_set_union};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    isl_ctx *isl = isl_ctx_alloc();
    int plain = 0;
    for (int round = 0; round < 6000; round++) {
        const Box a = small_box(random, 1 + round % 2);
        Box b = small_box(random, a.dims);
        b.range[1] = round % 4 == 1 ? a.range[1] : b.range[1];
        const SetOperation operation = (SetOperation)(round % 3);
        Box result;
        plain += check_plain(plain_combination(operation, &a, &b, &result), &result,
                             with_isl[operation](set_from_box(isl, &a), set_from_box(isl, &b)));
        if (hull_within(&a, &b))
            check_plain(PLAINLY_EMPTY, NULL, isl_set_subtract(set_from_box(isl, &a), set_from_box(isl, &b)));
    }
    assert_true(plain > 3000);
    isl_ctx_free(isl);
}

static double too_many(G_GNUC_UNUSED gpointer data, G_GNUC_UNUSED guint number, G_GNUC_UNUSED const Share *share)
{
    return INFINITY;
}

static ElementSet *image_of(const SetSpace *space, __isl_keep isl_map *relation, guint number, const Share *share)
{
    return set_of_image(space, &(ImageSource){.number = number, .relation = relation, .cost = too_many},
                        (Portion){share, 1});
}

static isl_stat add_offset(__isl_take isl_point *taken, void *runs)
{
    g_autoptr(isl_point) point = taken;
    int64_t offset = 0;
    for (int d = 0; d < 2; d++) {
        g_autoptr(isl_val) value = isl_point_get_coordinate_val(point, isl_dim_set, d);
        offset = offset * 200 + isl_val_get_num_si(value) + 100;
    }
    runs_add(runs, offset, offset + 1);
    return isl_stat_ok;
}

TEST(plain_images_are_isl_s)
{
    static const struct {
        const char *text;
        bool is_read, is_guessed;
    } relations[] = {
        {"{ [i, j] -> [i + 1, j - 2] : -2 <= i <= 14 and 0 <= j <= 15 }", true, true},
        {"{ [i, j] -> [3 - 2j, e] : -2 <= i <= 14 and 0 <= j <= 15 and i <= e <= i + 1 }", true, true},
        {"{ [i, j] -> [7, e] : 0 <= i <= 14 and 0 <= j <= 5 and 2 <= e <= 9 }", true, true},
        {"{ [i, j] -> [e, f] : 0 <= i <= 14 and 1 <= j <= 12 and 4i <= e <= 4i + 1 and -3j <= f <= 4 - 3j }", true,
         true},
        {"{ [i, j] -> [i, j] : 0 <= i <= 14 and 0 <= j <= 15 and i mod 3 = 1 }", false, false},
        {"{ [i, j] -> [i, i] : 0 <= i <= 14 and 0 <= j <= 5 }", false, false},
        {"{ [i, j] -> [0, i + j] : 0 <= i <= 14 and 0 <= j <= 5 }", false, false},
        {"{ [i, j] -> [e, 0] : 0 <= i <= 14 and 0 <= j <= 5 and 0 <= e <= i }", false, false},
        {"{ [i, j] -> [i, j] : 0 <= j <= i <= 14 }", false, false},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    isl_ctx *isl = isl_ctx_alloc();
    SetPool *pool = set_pool_new(isl, 1 << 20);
    const SetSpace *space = set_pool_space(pool, &(Layout){{2, {{-100, 99, 1}, {-100, 99, 1}}}, 8, false});
    FOR_EACH (row, relations) {
        g_autoptr(isl_map) map = isl_map_read_from_str(isl, row->text);
        g_autoptr(isl_basic_map_list) parts = isl_map_get_basic_map_list(map);
        BoxRelation relation;
        assert_int_equal(box_relation_read(isl_basic_map_list_get_at(parts, 0), &relation), row->is_read);
        assert_int_equal(box_relation_guess(map, &relation), row->is_guessed);
        for (int round = 0; round < (row->is_guessed ? 60 : 10); round++) {
            Share share = {.dims = 2};
            for (int d = 0; d < 2; d++) {
                const int first = g_rand_int_range(random, -5, 6);
                const int period = g_rand_int_range(random, 1, 7);
                share.slice[d] = (Slice){first, first + g_rand_int_range(random, 0, 20),
                                         g_rand_int_range(random, 1, period + 1), period};
            }
            g_autoptr(isl_set) image = isl_set_apply(set_from_share(isl, &share), isl_map_copy(map));
            GArray *runs = runs_new();
            isl_set_foreach_point(image, add_offset, runs);
            g_autoptr(ElementSet) expected = set_of_runs(space, runs);
            g_autoptr(ElementSet) found = image_of(space, map, (guint)(row - relations), &share);
            g_autoptr(ElementSet) common = set_intersect(found, expected);
            assert_int_equal(set_count(found), set_count(expected));
            assert_int_equal(set_count(common), set_count(expected));
        }
    }
    set_pool_free(pool);
    isl_ctx_free(isl);
}

static void cut_a_tall_triangle(SetPool *pool, isl_ctx *isl)
{
    const int64_t rows = 6000;
    const SetSpace *space = set_pool_space(pool, &(Layout){{2, {{0, rows - 1, 1}, {0, rows - 1, 1}}}, 8, false});
    g_autoptr(isl_map) below = isl_map_read_from_str(isl, "{ [i] -> [i, j] : 0 <= j <= i }");
    g_autoptr(ElementSet) triangle = image_of(space, below, 0, &(Share){1, {{0, rows - 1, 1, 1}}});
    assert_non_null(triangle->affine);
    g_autoptr(ElementSet) columns = set_of_part(space, &(Share){2, {{0, rows - 1, 1, 1}, {0, 6, 2, 5}}});
    g_autoptr(ElementSet) rest = set_subtract(triangle, columns);
    assert_int_equal(set_count(rest), rows * (rows + 1) / 2 - (4 * rows - 1 - 5 - 6));
    GArray *runs = runs_new();
    for (int64_t i = 1; i <= 70; i++)
        runs_add(runs, i * i * rows + 50 * i, i * i * rows + 50 * i + 1);
    g_autoptr(ElementSet) points = set_of_runs(space, runs);
    g_autoptr(ElementSet) common = set_intersect(triangle, points);
    assert_int_equal(set_count(common), 21);
}

TEST(a_tall_triangle_stays_with_isl_and_mixes_with_bands)
{
    isl_ctx *isl = isl_ctx_alloc();
    SetPool *pool = set_pool_new(isl, 1 << 20);
    cut_a_tall_triangle(pool, isl);
    assert_false(set_pool_failed(pool));
    set_pool_free(pool);
    isl_ctx_free(isl);
}

RUN_TESTS(cmocka_unit_test(plain_answers_for_two_boxes_are_isl_s), cmocka_unit_test(plain_images_are_isl_s),
          cmocka_unit_test(sets_of_boxes_and_of_runs_mix_freely), cmocka_unit_test(a_scan_covers_a_set_exactly),
          cmocka_unit_test(a_tall_triangle_stays_with_isl_and_mixes_with_bands))
