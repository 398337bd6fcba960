/* A hint is the smallest fix, and following it mends the scenario. */
#include "tests/support/command.h"

#define OR_DROP ", or drop the clause to have it inferred"

static char *replaced(const char *text, const char *old, const char *new)
{
    GString *result = g_string_new(text);
    assert_int_equal(g_string_replace(result, old, new, 1), 1);
    return g_string_free(result, FALSE);
}

static void assert_mended(const char *scenario)
{
    static const char *const runs[] = {"-n 4", "-n 7 -D N=15", "-n 9 -D N=9"};
    FOR_EACH (options, runs) {
        g_auto(Command) run = run_text(scenario, "%s", *options);
        assert_ok(&run);
    }
}

#define ARRAYS                                                                          \
    "param N = 24; int u[N], v[N], r[N][N], s[N][N], f[N*N], K[N], c[3] = {-1, 0, 1}\n" \
    "init K[i] = N - 1 - i\n"                                                           \
    "parallel for i in 0 .. N-1 { u[i] = i + 1; for j in 0 .. N-1 { f[j*N+i] = i } }\n" \
    "parallel for i in 0 .. N-1, j in 0 .. N-1 { r[i][j] = i * N + j + 1 }\n"
#define ALL "parallel for i in 0 .. N-1"
#define INNER "parallel for i in 1 .. N-2"
#define OWN "recv u[i.lo .. i.hi]"
#define CROSS "recv r[i.lo-1 .. i.hi+1][j.lo .. j.hi] recv r[i.lo .. i.hi][j.lo-1 .. j.hi+1]"

TEST(a_region_gains_only_what_it_lacks)
{
    static const struct {
        const char *loop, *clauses, *body, *hint;
    } cases[] = {
        {ALL ", j in 0 .. N-1",
         "recv r[i.lo-1 .. i.hi][j.lo-1 .. j.hi] recv r[mod(i.lo-1, N)][j.lo-1 .. j.hi] recv r[i.lo-1 .. "
         "i.hi][mod(j.lo-1, N)]",
         "s[i][j] = r[i][j] + r[mod(i-1, N)][j] + r[i][mod(j-1, N)] + r[mod(i-1, N)][mod(j-1, N)]",
         "add recv r[mod(i.lo-1, N)][mod(j.lo-1, N)]"},
        {ALL, "recv u[i.lo-1 .. i.hi+1]", "v[i] = u[mod(i - 1, N)] + u[mod(i + 1, N)]",
         "add recv u[mod(i.lo-1, N)], u[mod(i.hi+1, N)]"},
        {ALL, "recv u[i.lo-1 .. i.hi]", "int left = (i + N - 1) % N; v[i] = u[left]", "add recv u[mod(i.lo+N-1, N)]"},
        {ALL, "recv u[i.lo .. i.hi+2]", "v[i] = u[(i + 2) % N]", "add recv u[i.lo-N+2 .. i.hi-N+2]"},
        {ALL, "recv u[i.lo-1 .. i.hi]", "v[i] = u[i == 0 ? N-1 : i-1]", "add recv u[N-1]"},
        {ALL, "recv u[i.lo-1 .. i.hi+1]", "for q in 0 .. 2 { v[i] += u[mod(i + c[q], N)] }",
         "add recv u[mod(i.lo-1, N)], u[mod(i.hi+1, N)]"},
        {INNER ", j in 1 .. N-2", CROSS, "s[i][j] = r[i-1][j] + r[i][j+1] + r[i+1][j] + r[i][j-1] + r[i+1][j+1]",
         "add recv r[i.hi+1][j.hi+1]"},
        {INNER ", j in 1 .. N-2", CROSS, "s[i][j] = r[i-1][j-1] + r[i-1][j+1] + r[i+1][j-1] + r[i+1][j+1]",
         "declare recv r[i.lo-1 .. i.hi+1][j.lo-1 .. j.hi+1]"},
        {INNER ", j in 1 .. N-2", "recv r[i.lo .. i.hi][j.lo .. j.hi]", "s[i][j] = r[i-1][j] + r[i+1][j] + r[i][j+1]",
         "add recv r[i.lo-1 .. i.hi+1][j.lo .. j.hi], r[i.lo .. i.hi][j.hi+1]"},
        {INNER, "schedule(static, 2) " OWN, "v[i] = u[i-1] + u[i+1]", NULL},
        {ALL, OWN, "v[i] = u[i] + u[N-1-i]", "add recv u[N-i.hi-1 .. N-i.lo-1]"},
        {ALL, OWN, "v[i] = u[i] + u[(N + 1) / 2]", "add recv u[((N + 1) / 2)]"},
        {ALL, OWN, "v[i] = u[(i * 2654435761 >> 7) % N]", "declare recv u[*]"},
        {ALL, OWN, "v[i] = u[i / 2]", "declare recv u[(i.lo/2) .. (i.hi/2)]"},
        {ALL, OWN, "v[i] = u[max(i - 1, 0)]", "declare recv u[max(i.lo-1, 0) .. max(i.hi-1, 0)]"},
        {ALL, "recv r[i.lo .. i.hi][*]", "for j in 0 .. N-1 { s[i][j] = r[j][i] }", "declare recv r[*][i.lo .. i.hi]"},
        {INNER, "recv f[i.lo*N .. i.hi*N+N-1]", "for j in 0 .. N-1 { s[i][j] = f[(i+1)*N + j] }",
         "declare recv f[i.lo*N+N .. i.hi*N+2*N-1]"},
        {"for k in 0 .. N-1 { " ALL, OWN, "v[i] = u[i] + u[k] }" ALL "{ u[i] = v[i] % 7 } if 1 { ", "add recv u[k]"},
        {"for k in 1 .. 5 { " ALL, OWN, "v[i] = u[(i + k) % N] }" ALL "{ u[i] = v[i] } if 1 { ", NULL},
        {ALL, "send v[i.lo+1 .. i.hi+1]", "v[(i + 1) % N] = 1", "add send v[mod(i.hi+1, N)]"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *scenario = g_strdup_printf(ARRAYS "%s %s { %s } %s\nprint v[0]", row->loop, row->clauses,
                                                    row->body, g_str_has_prefix(row->loop, "for") ? "}" : "");
        g_auto(Command) run = run_text(scenario, "-n 4");
        assert_int_equal(run.status, 1);
        g_autofree char *hint = replaced(report_text(&run, "violations.0.hint"), OR_DROP, "");
        if (row->hint != NULL)
            assert_string_equal(hint, row->hint);
        else
            assert_null(strstr(hint, "[*]"));
        const char *old = strstr(row->clauses, strstr(hint, " send ") != NULL ? "send" : "recv");
        g_autofree char *clauses = g_strconcat(g_str_has_prefix(hint, "add") ? old : "", strchr(hint, ' '), NULL);
        g_autofree char *mended = replaced(scenario, old, clauses);
        assert_mended(mended);
    }
}

TEST(a_region_that_data_decide_is_left_to_inference)
{
    g_auto(Command) run = run_text(ARRAYS ALL " " OWN "{ v[i] = u[K[i] / 2 * 2] }", "-n 4");
    assert_string_equal(report_text(&run, "violations.0.hint"), "drop the recv clause of u to have it inferred");
    assert_mended(ARRAYS ALL "{ v[i] = u[K[i] / 2 * 2] }");
}

TEST(the_witness_names_what_is_lacking)
{
    g_auto(Command) corner =
        run_text(ARRAYS INNER ", j in 1 .. N-2 " CROSS "{ s[i][j] = r[i][j] + r[i+1][j+1] }", "-n 4");
    assert_string_equal(report_text(&corner, "violations.0.notes.1"), "rank 0 lacks r[12][12]");
    g_auto(Command) sent = run_text(ARRAYS "parallel for i in 0 .. 3 send v[0 .. 3] { v[u[i] * u[i]] = 1 }", "-n 1");
    assert_string_equal(report_text(&sent, "violations.0.notes.1"), "rank 0 does not declare v[4], v[9], v[16]");
}

TEST(a_race_on_an_accumulator_names_its_reduction)
{
    static const struct {
        const char *body, *clause, *update;
    } cases[] = {
        {"if abs(x[i]) > w { w = abs(x[i]) }", "reduction(max: w)", "w = max(w, abs(x[i]))"},
        {"if w >= x[i] { w = x[i] }", "reduction(min: w)", "w = min(w, x[i])"},
        {"w = w > x[i] ? w : x[i]", "reduction(max: w)", "w = max(w, x[i])"},
        {"w = x[i] < w ? x[i] : w", "reduction(min: w)", "w = min(w, x[i])"},
        {"w = max(x[i], w)", "reduction(max: w)", NULL},
        {"w = x[i] + w - 1; w -= 2", "reduction(+: w)", NULL},
        {"w *= x[i]", "reduction(*: w)", NULL},
        {"n = n && x[i] > -99", "reduction(&&: n)", NULL},
        {"n = x[i] > 3 || n", "reduction(||: n)", NULL},
        {"n ^= i", "reduction(^: n)", NULL},
        {"if x[i] > 0 { n = 0 }", "reduction(&&: n)", "n = n && 0"},
        {"count[key[i]]++", "reduction(+: count)", NULL},
    };
    static const char *const start = "param N = 16; double x[N], w = 1; int n = 1, key[N], count[3]\n"
                                     "init x[i] = (i % 2 ? i : -i) + 0.5; init key[i] = i % 3\n" ALL;
    FOR_EACH (row, cases) {
        g_autofree char *scenario = g_strdup_printf("%s { %s }", start, row->body);
        g_auto(Command) run = run_text(scenario, "-n 4");
        g_autofree char *hint = g_strconcat(
            "add ", row->clause, row->update != NULL ? ", and write the update as " : NULL, row->update, NULL);
        assert_string_equal(report_text(&run, "violations.0.hint"), hint);
        const bool is_flag = g_str_has_suffix(row->body, "= 0 }");
        g_autofree char *body = is_flag ? replaced(row->body, "n = 0", row->update)
                                        : g_strdup(row->update != NULL ? row->update : row->body);
        g_autofree char *mended = g_strdup_printf("%s %s { %s }", start, row->clause, body);
        assert_mended(mended);
    }
}

TEST(other_races_get_no_reduction)
{
    static const char *const cases[][2] = {
        {"t = u[i]; v[i] = t * t", "declare t inside the loop"},
        {"t += u[i]; v[i] = t", "make this loop a plain 'for'"},
        {"t += u[i]; t *= 2", "make this loop a plain 'for'"},
        {"t = u[i] - t", "make this loop a plain 'for'"},
        {"if u[i] > t { t = u[i]; v[i] = 1 }", "make this loop a plain 'for'"},
        {"v[i / 2] = i", "give each iteration its own elements of v"},
        {"v[i] = v[K[i]] + 1", "write to another array"},
    };
    FOR_EACH (row, cases) {
        g_autofree char *scenario = g_strdup_printf(ARRAYS "int t\n" ALL " { %s }", (*row)[0]);
        g_auto(Command) run = run_text(scenario, "-n 2");
        assert_contains(report_text(&run, "violations.0.hint"), (*row)[1]);
    }
    assert_mended(ARRAYS ALL " { int t; t = u[i]; v[i] = t * t }");
}

/* Without the one in the legend. */
static guint count_marked_cells(const char *page)
{
    g_auto(GStrv) parts = g_strsplit(g_strrstr(page, "<svg"), "#d55e00", -1);
    return g_strv_length(parts) - 2;
}

TEST(the_picture_of_a_wrong_value_marks_every_wrong_element)
{
    static const char *const orders[] = {"", "colmajor"};
    FOR_EACH (order, orders) {
        g_autofree char *scenario = g_strdup_printf("int %s A[3][5]; init A[i][j] = -10\n"
                                                    "parallel for t in 0 .. 3 reduction(+: A) { for j in 1 .. 3 { "
                                                    "A[1][j] += 0.5 } A[2][4] += 0.5; A[0][0] += 1 }",
                                                    *order);
        g_auto(Command) run = run_text(scenario, "-n 2 --html page.html");
        assert_string_equal(report_text(&run, "violations.0.kind"), "wrong-value");
        g_autofree char *page = scratch_read_text("page.html");
        *strstr(strstr(page, "The array around"), "</svg>") = '\0';
        assert_int_equal(count_marked_cells(page), 4);
    }
}

RUN_TESTS(cmocka_unit_test(a_region_gains_only_what_it_lacks),
          cmocka_unit_test(a_region_that_data_decide_is_left_to_inference),
          cmocka_unit_test(the_witness_names_what_is_lacking),
          cmocka_unit_test(a_race_on_an_accumulator_names_its_reduction),
          cmocka_unit_test(other_races_get_no_reduction),
          cmocka_unit_test(the_picture_of_a_wrong_value_marks_every_wrong_element))
