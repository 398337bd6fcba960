/* Going through the instances gives exactly isl's answers, and takes over where isl's allowance runs out. */
#include "model/footprint/needed.h"
#include "tests/support/command.h"
#include "tests/support/program.h"
#include "verify/checks/live_in.h"

#include <isl/options.h>

typedef struct {
    int counters;
    GHashTable *rows; /* the counters and subscripts, as text */
} Rows;

static Rows rows_new(int counters)
{
    return (Rows){counters, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void add_instance(const int64_t *counters, const Box *touched, gpointer data)
{
    const Rows *rows = data;
    const Layout order = {.bounds = *touched};
    Point element = box_first_point(touched);
    do {
        GString *row = g_string_new(NULL);
        for (int k = 0; k < rows->counters + touched->dims; k++)
            g_string_append_printf(row, "%ld ", k < rows->counters ? counters[k] : element.at[k - rows->counters]);
        g_hash_table_add(rows->rows, g_string_free(row, FALSE));
    } while (layout_next_point(&order, touched, 0, &element));
}

static isl_stat add_point(__isl_take isl_point *taken, void *data)
{
    g_autoptr(isl_point) point = taken;
    int64_t coordinates[SCENARIO_MAX_LOOP_DEPTH];
    for (int k = 0; k < ((const Rows *)data)->counters; k++)
        val_to_coordinate(isl_point_get_coordinate_val(point, isl_dim_set, k), &coordinates[k]);
    add_instance(coordinates, &(Box){0}, data);
    return isl_stat_ok;
}

static __isl_give isl_map *within(__isl_keep isl_map *relation, const Share *share)
{
    const unsigned inner = (unsigned)(isl_map_dim(relation, isl_dim_in) - share->dims);
    return isl_map_intersect_domain(
        isl_map_copy(relation), isl_set_add_dims(set_from_share(isl_map_get_ctx(relation), share), isl_dim_set, inner));
}

/* Takes `found`. */
static void assert_same_pairs(Rows found, __isl_keep isl_map *relation, const Share *share, const char *body)
{
    g_autoptr(isl_set) pairs = isl_map_wrap(within(relation, share));
    Rows expected = rows_new(isl_set_dim(pairs, isl_dim_set));
    assert_int_equal(isl_set_foreach_point(pairs, add_point, &expected), isl_stat_ok);
    bool same = g_hash_table_size(found.rows) == g_hash_table_size(expected.rows);
    g_autoptr(GList) rows = g_hash_table_get_keys(expected.rows);
    for (const GList *row = rows; row != NULL; row = row->next)
        same &= g_hash_table_contains(found.rows, row->data);
    g_hash_table_unref(found.rows);
    g_hash_table_unref(expected.rows);
    if (!same)
        fail_msg("%s", body);
}

/* The share is small enough for the checker to go through it. */
static void compare_checker(const Relations *relations, guint number, const SetSpace *space, const Share *share)
{
    LiveIn *live_in = live_in_new(relations);
    g_autoptr(ElementSet) image = live_in_image(live_in, number, space, (Portion){share, 1});
    g_autoptr(isl_set) expected = isl_map_range(within(live_in_by_iteration(live_in, number), share));
    g_autoptr(isl_val) count = isl_set_count_val(expected);
    assert_int_equal(set_count(image), isl_val_get_num_si(count));
    g_autoptr(GArray) runs = image != NULL ? set_runs(image) : runs_new();
    for (guint i = 0; i < runs->len; i++) {
        const Point element = layout_point(&space->layout, run_at(runs, i)->start);
        assert_true(live_in_find_instance(live_in, number, share, &element, (int64_t[SCENARIO_MAX_LOOP_DEPTH]){0}));
    }
    live_in_free(live_in);
}

static void compare_access(const Program *program, SetPool *pool, const Relations *relations, guint number,
                           const char *body)
{
    const Access *access = relations_access(relations, number);
    const Share share = {1, {{1, 17, 2, 5}}};
    Rows all = rows_new(isl_map_dim(access->touched, isl_dim_in));
    assert_true(isfinite(enumeration_cost(access->enumeration, &share)));
    enumeration_visit(access->enumeration, &share, add_instance, &all);
    assert_same_pairs(all, access->touched, &share, body);
    if (access->is_write || !access->exact)
        return;
    g_autoptr(GPtrArray) accesses = read_and_earlier_writes(relations, access, relations->iteration_dims);
    g_autoptr(isl_map) needed = unwritten_by_iteration(relations, accesses, relations->iteration_dims);
    Rows unwritten = rows_new(1);
    unwritten_visit(accesses, &share, add_instance, &unwritten);
    assert_same_pairs(unwritten, needed, &share, body);
    compare_checker(relations, number,
                    set_pool_space(pool, &program->instance->layout[access->reference->variable->id]), &share);
}

TEST(the_instances_give_isl_s_answers)
{
    static const char *const bodies[] = {
        "v = A[(i - 10) / 3] + A[(i - 10) % 7] + A[mod(i - 20, -6)] + A[int8(i * 19) / 8]",
        "v = A[i < 5 ? 0 : i % 2 == 0 ? i : -i] + A[abs(i - 7)] + A[i % 2 * 4 + i / 2 % 2 * 2 + i / 4 % 2]",
        "if i > 14 || i % 4 == 1 { A[2 * i] = 1 } else if !(i < 3) { v = B[i][i] }",
        "for j in i % 2 .. i / 2 step 2 { for k in j .. 0 step -3 { v += B[j][k] } }",
        "for j in 0 .. 9 { v = B[j][i % 5]; if j + i % 3 > 6 { break } v = A[j + i] }",
        "B[i][0] = 1; for j in 1 .. 7 { B[i][j] = B[i][j - 1] + B[i][j / 2] + B[i][(j + i) % 8] }",
        "for j in 0 .. 4 { B[i][2 * j] = 1 } for j in 0 .. i % 9 { v += B[i][j] }",
        "A[i] = 1; v = A[i * 3 % 20]; A[i + 20] = A[i * 5 % 20 + 20]",
        "for q in 0 .. 2 { v += A[2 * i + c[q]] + A[c[q] * i] }",
        "if A[i] > 0 { B[i * 7 % 20][A[i] & 3] = 1 }",
    };
    FOR_EACH (body, bodies) {
        g_autofree char *text = g_strdup_printf(
            "int A[-20 .. 59], B[20][20]; int c[3] = {-1, 0, 2}\nparallel for i in 0 .. 19 { int v; %s }", *body);
        g_auto(Program) program = program_from_text(text, 3);
        g_autoptr(Analyzer) analyzer = analyzer_new(program.instance, program.evaluator);
        isl_ctx_set_max_operations(analyzer_isl(analyzer), 0);
        SetPool *pool = set_pool_new(analyzer_isl(analyzer), 1 << 20);
        Fault fault;
        const Phase *phase = NULL;
        while ((phase = cursor_advance(&program.cursor, &fault))->kind != PHASE_PARALLEL)
            program_run_phase(&program, phase, NULL);
        g_autoptr(Relations) relations = analyzer_relations(analyzer, phase, program.frame);
        for (guint i = 0; i < relations->accesses->len; i++)
            compare_access(&program, pool, relations, i, *body);
        set_pool_free(pool);
    }
}

TEST(isl_goes_on_after_its_allowance_has_run_out)
{
    isl_ctx *isl = isl_ctx_alloc();
    isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(isl, 1000000);
    isl_set *square = isl_set_read_from_str(isl, "{ [i, j] : 0 <= i, j < 20000 }");
    for (int elements = 0; elements <= 1000000; elements += 1000000) {
        const Allowance allowance = allowance_open(isl, elements);
        g_autoptr(isl_val) count = isl_set_count_val(square);
        assert_int_equal(allowance_close(allowance), elements > 0);
        assert_int_equal(isl_ctx_last_error(isl), isl_error_none);
        assert_true(elements == 0 || isl_val_get_num_si(count) == 400000000);
    }
    isl_set_free(square);
    isl_ctx_free(isl);
}

static int64_t hashed(int64_t i)
{
    return (i * 1103515245 + 12345) % 2147483648 % 1000;
}

#define HASHED "(i * 1103515245 + 12345) % 2147483648 % 1000"
#define TWO_ARRAYS(length) "double A[" #length "], B[1000]; parallel for i in 0 .. 998 { A[i] = i }\n"

TEST(a_hashed_subscript_moves_just_what_it_reads)
{
    bool fetched[4][1000] = {{false}};
    int64_t bytes = 0;
    for (int64_t i = 0; i < 1000; i++) {
        const int64_t element = hashed(i);
        bytes += element < 999 && element / 250 != i / 250 && !fetched[i / 250][element] ? 8 : 0;
        fetched[i / 250][element] = true;
    }
    g_auto(Command) run =
        run_text(TWO_ARRAYS(1000) "parallel for i in 0 .. 999 { B[i] = A[" HASHED "] }", "%s", "-n 4");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), bytes);
    assert_int_equal(report_integer(&run, "traffic.minimum_bytes"), bytes);
}

TEST(a_hashed_subscript_s_first_race_and_first_stray_are_found)
{
    int64_t pair = 0;
    while (pair % 1000 <= pair / 1000 || hashed(pair / 1000) != hashed(pair % 1000))
        pair++;
    g_autofree char *racing =
        g_strdup_printf("iterations i = %ld and i = %ld race on A[%ld]", pair / 1000, pair % 1000, hashed(pair / 1000));
    g_auto(Command) race =
        run_text(TWO_ARRAYS(1000) "parallel for i in 0 .. 999 { A[" HASHED "] = i }", "%s", "--no-values");
    assert_string_equal(report_text(&race, "violations.0.message"), racing);

    int64_t first = 0;
    while (hashed(first) != 999)
        first++;
    g_autofree char *at = g_strdup_printf("at i = %ld", first);
    g_auto(Command) stray =
        run_text(TWO_ARRAYS(999) "parallel for i in 0 .. 999 { B[i] = A[" HASHED "] }", "%s", "--no-values");
    assert_contains(report_text(&stray, "violations.0.message"), "reads A[999], which is outside");
    assert_string_equal(report_text(&stray, "violations.0.notes.0"), at);
}

TEST(a_hashed_home_element_decides_who_runs_an_iteration)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < 4000; i++)
        bytes += (hashed(i) - 20 + 24) / 3 % 4 != i / 1000 ? 8 : 0;
    g_auto(Command) run = run_text("double A[1000], B[4000]; distribute(cyclic(3)) A; distribute(block) B\n"
                                   "parallel for i in 0 .. 3999 on A[" HASHED " - 20] { double v = B[i] }",
                                   "%s", "-n 4");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), bytes);
}

TEST(a_bit_reversal_moves_the_least_that_it_can)
{
    g_auto(Command) run = regsim("run --json -n 4 '%s/bench/hard/fft.scn'", REGSIM_SOURCE);
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.bytes"), report_integer(&run, "traffic.minimum_bytes"));
}

RUN_TESTS(cmocka_unit_test(a_hashed_home_element_decides_who_runs_an_iteration),
          cmocka_unit_test(a_bit_reversal_moves_the_least_that_it_can),
          cmocka_unit_test(the_instances_give_isl_s_answers),
          cmocka_unit_test(isl_goes_on_after_its_allowance_has_run_out),
          cmocka_unit_test(a_hashed_subscript_moves_just_what_it_reads),
          cmocka_unit_test(a_hashed_subscript_s_first_race_and_first_stray_are_found))
