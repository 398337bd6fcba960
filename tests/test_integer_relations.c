/* Images in plain integers, against isl's. */
#include "model/polyhedra/integer_relation.h"
#include "tests/support/test.h"

static void append_form(GString *text, GRand *random, int variables)
{
    static const char *const names[] = {"n", "a", "b", "x", "y"};
    static const int factors[] = {0, 0, 0, 0, 1, 1, -1, -1, 2, -3, 4};
    g_string_append_printf(text, "%d", g_rand_int_range(random, -4, 12));
    for (int k = 0; k < variables; k++)
        g_string_append_printf(text, " + %d * %s", factors[g_rand_int_range(random, 0, G_N_ELEMENTS(factors))],
                               names[k]);
}

static char *random_relation(GRand *random)
{
    GString *text = g_string_new("[n] -> { [a, b] -> [x, y] : true");
    for (int i = g_rand_int_range(random, 1, 5); i > 0; i--) {
        const int kind = g_rand_int_range(random, 0, 8);
        const int width = g_rand_int_range(random, 2, 6);
        g_string_append(text, kind == 0   ? " and x = ("
                              : kind == 1 ? " and y = floor(("
                              : kind == 2 ? " and 0 <= x - ("
                                          : " and (");
        append_form(text, random, kind <= 2 ? 3 : 5);
        if (kind == 0)
            g_string_append(text, ")");
        else if (kind <= 2)
            g_string_append_printf(text, kind == 1 ? ") / %d)" : ") < %d", width);
        else if (kind <= 4)
            g_string_append_printf(text, ") mod %d <= %d", width, kind - 3);
        else
            g_string_append(text, kind == 5 ? ") != 0" : ") >= 0");
    }
    return g_string_free(g_string_append(text, " }"), FALSE);
}

static Slice random_slice(GRand *random)
{
    const int64_t first = g_rand_int_range(random, -2, 4);
    const int64_t period = g_rand_int_range(random, 1, 5);
    const int64_t length = g_rand_int_range(random, 1, (int)period + 1);
    return (Slice){first, first + period * g_rand_int_range(random, 0, 4) + length - 1, length, period};
}

enum { SIDE = 16 };

static isl_stat mark_point(__isl_take isl_point *taken, void *marks)
{
    g_autoptr(isl_point) point = taken;
    int64_t at[2] = {0};
    for (int d = 0; d < 2; d++)
        val_to_coordinate(isl_point_get_coordinate_val(point, isl_dim_set, d), &at[d]);
    ((bool(*)[SIDE])marks)[at[0]][at[1]] = true;
    return isl_stat_ok;
}

TEST(random_images_are_those_of_isl)
{
    isl_ctx *isl = isl_ctx_alloc();
    const Box bounds = {2, {{0, SIDE - 1, 1}, {0, SIDE - 1, 1}}};
    guint inhabited = 0;
    for (guint32 seed = first_seed(); seed < first_seed() + trials(150); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *text = random_relation(random);
        g_autoptr(isl_map) map = isl_map_read_from_str(isl, text);
        g_autoptr(IntegerRelation) relation = integer_relation_new(map);
        const int64_t argument = g_rand_int_range(random, -2, 5);
        const Share share = {2, {random_slice(random), random_slice(random)}};
        g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(Box));
        if (relation == NULL || !integer_relation_image(relation, &argument, &share, &bounds, boxes)) {
            assert_int_equal(boxes->len, 0);
            continue;
        }

        bool found[SIDE][SIDE] = {{false}};
        for (guint i = 0; i < boxes->len; i++) {
            const Range *range = g_array_index(boxes, Box, i).range;
            for (int64_t x = range[0].lo; x <= range[0].hi; x += range[0].step)
                for (int64_t y = range[1].lo; y <= range[1].hi; y += range[1].step)
                    found[x][y] = true;
        }
        isl_map *fixed =
            isl_map_project_out_all_params(isl_map_fix_si(isl_map_copy(map), isl_dim_param, 0, (int)argument));
        g_autoptr(isl_set) pairs = isl_map_wrap(isl_map_reverse(isl_map_intersect_range(
            isl_map_intersect_domain(fixed, set_from_share(isl, &share)), set_from_box(isl, &bounds))));
        bool expected[SIDE][SIDE] = {{false}};
        assert_int_equal(isl_set_foreach_point(pairs, mark_point, expected), isl_stat_ok);
        if (memcmp(found, expected, sizeof found) != 0)
            fail_msg("seed %u: a wrong image under %s", seed, text);
        inhabited += boxes->len > 0;
    }
    assert_true(inhabited > trials(150) / 5);
    isl_ctx_free(isl);
}

TEST(common_shapes_cost_their_rows_and_not_their_elements)
{
    static const struct {
        const char *relation;
        guint boxes;
    } cases[] = {{"{ [i] -> [x, y] : 4i <= x < 4i + 4 and 0 <= y < 1000 }", 1},
                 {"{ [i] -> [x, 7] : 0 <= x <= i }", 1},
                 {"{ [i] -> [3i + 1, y] : y mod 5 = 2 }", 1},
                 {"{ [i] -> [i, y] : 0 <= y <= i }", 50},
                 {"{ [i] -> [i, y] : (i + y) mod 2 = 0 }", 50},
                 {"{ [i] -> [i, 500 - i] }", 50}};
    isl_ctx *isl = isl_ctx_alloc();
    const Box bounds = {2, {{0, 999999, 1}, {0, 999999, 1}}};
    const Share share = {1, {{0, 49, 1, 1}}};
    FOR_EACH (row, cases) {
        g_autoptr(isl_map) map = isl_map_read_from_str(isl, row->relation);
        g_autoptr(IntegerRelation) relation = integer_relation_new(map);
        g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(Box));
        assert_true(integer_relation_image(relation, NULL, &share, &bounds, boxes));
        assert_int_equal(boxes->len, row->boxes);
    }
    isl_ctx_free(isl);
}

RUN_TESTS(cmocka_unit_test(random_images_are_those_of_isl),
          cmocka_unit_test(common_shapes_cost_their_rows_and_not_their_elements))
