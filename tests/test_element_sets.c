/* The checker's sets, in both their forms, against isl. */
#include "model/polyhedra/scan.h"
#include "tests/support/random_boxes.h"
#include "tests/support/test.h"
#include "verify/sets/box_relation.h"
#include "verify/sets/element_set.h"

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

TEST(affine_sets_and_runs_mix_freely)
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
    };
    isl_ctx *isl = isl_ctx_alloc();
    FOR_EACH (text, sets) {
        g_autoptr(isl_set) set = isl_set_read_from_str(isl, *text);
        g_autoptr(GArray) boxes = box_array_new();
        assert_true(scan_boxes(set, collect, boxes));
        g_autoptr(isl_set) covered = set_from_boxes(isl, isl_set_dim(set, isl_dim_set), box_at(boxes, 0), boxes->len);
        if (isl_set_is_equal(set, covered) != isl_bool_true)
            fail_msg("%s", *text);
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

TEST(plain_images_are_isl_s)
{
    static const struct {
        const char *text;
        bool is_plain;
    } relations[] = {
        {"{ [i, j] -> [i + 1, j - 2] : -2 <= i <= 4 and 0 <= j <= 5 }", true},
        {"{ [i, j] -> [3 - 2j, e, 7] : -2 <= i <= 4 and 0 <= j <= 5 and i <= e <= i + 1 }", true},
        {"{ [i, j] -> [e] : 0 <= i <= 4 and 0 <= j <= 5 and 2 <= e <= 9 }", true},
        {"{ [i, j] -> [e] : 0 <= i <= 4 and 0 <= j <= 5 and 4i <= e <= 4i + 1 }", true},
        {"{ [i, j] -> [i, i] : 0 <= i <= 4 and 0 <= j <= 5 }", false},
        {"{ [i, j] -> [i + j] : 0 <= i <= 4 and 0 <= j <= 5 }", false},
        {"{ [i, j] -> [e] : 0 <= i <= 4 and 0 <= j <= 5 and 0 <= e <= i }", false},
        {"{ [i, j] -> [i, j] : 0 <= j <= i <= 4 }", false},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    isl_ctx *isl = isl_ctx_alloc();
    FOR_EACH (row, relations) {
        g_autoptr(isl_map) map = isl_map_read_from_str(isl, row->text);
        BoxRelation relation;
        assert_int_equal(box_relation_read(map, &relation), row->is_plain);
        int plain = 0;
        for (int round = 0; row->is_plain && round < 200; round++) {
            const Box counters = small_box(random, 2);
            const Share share = share_of_box(&counters);
            Box image;
            plain += check_plain(box_relation_image(&relation, &share, &image), &image,
                                 isl_set_apply(set_from_share(isl, &share), isl_map_copy(map)));
        }
        assert_true(!row->is_plain || plain > 50);
    }
    isl_ctx_free(isl);
}

RUN_TESTS(cmocka_unit_test(plain_answers_for_two_boxes_are_isl_s), cmocka_unit_test(plain_images_are_isl_s),
          cmocka_unit_test(affine_sets_and_runs_mix_freely), cmocka_unit_test(a_scan_covers_a_set_exactly))
