/* regsim prove */
#include "tests/support/command.h"

#define ARRAYS "param N = 16; double A[N], B[N]\n"
#define EACH "parallel for i in 0 .. N-1 "
#define FILLED ARRAYS EACH "{ A[i] = i }\n"

static Command prove(const char *text, const char *options)
{
    scratch_write("s.scn", text);
    return regsim("prove s.scn --json %s", options);
}

static void assert_verdict(const Command *proof, const char *text, const char *verdict, int status)
{
    if (g_strcmp0(report_text(proof, "verdict"), verdict) != 0 || proof->status != status)
        fail_msg("not %s:\n%s\n%s%s", verdict, text, proof->out, proof->err);
}

TEST(what_holds_for_all_sizes_is_proved)
{
    static const char *const texts[] = {
        ARRAYS EACH "{ B[i] = A[(i + 1) % N] + A[mod(i - 1, N)] + A[max(i - 1, 0)] + A[i / 2] }",
        ARRAYS EACH "{ B[i] = i > 0 && A[i-1] > 0 ? A[i-1] : 0 }",
        ARRAYS EACH "{ int k = N - 1 - i; if k == 0 { k = i } B[i] = A[k] }",
        ARRAYS "parallel for i in 1 .. N-2 step 2 { A[i] = A[i-1] + A[i+1] }",
        ARRAYS "param K = 4; assume K >= 1\n"
               "parallel for b in 0 .. N-1 step K { for i in b .. min(b + K, N) - 1 { A[i] = 1 } }",
        ARRAYS "for i in 0 .. N { if i == N { break } A[i] = 0 }",
        ARRAYS "double s; " EACH "reduction(+: s) { double t = A[i]; s += t }",
        ARRAYS "int K[N]; K[0] = 5; " EACH
               "{ int k = K[i]; if k >= 0 && k < N { B[i] = A[k] } B[i] += A[mod(K[i], N)] }",
        ARRAYS "int to[N]; init to[i] = N - 1 - i; " EACH "{ A[to[i]] = 1 }",
        ARRAYS "int d[2] = {-1, 1}; parallel for i in 1 .. N-2 { for q in 0 .. 1 { B[i] += A[i + d[q]] } }",
        "param N = 4, T = 3; double V[2][N]; int now, steps\n"
        "for t in 1 .. T { parallel for i in 1 .. N-1 { V[1-now][i] = V[now][i-1] } now = 1 - now; steps++ }",
        "param N = 4, M = 2 * N; double A[M], C[N * N]; " EACH "{ A[2*i+1] = 0 } for k in 0 .. N * N - 1 { C[k] = 0 }",
        "param N = 8 * P; double A[N]; parallel for i in 0 .. P-1 { A[8*i+7] = 0 }",
        ARRAYS "forall i in 0 .. N-1 where i > 0 && A[i] > 0 { A[i] = A[i-1]; B[i-1] = A[i] }",
        FILLED "parallel for i in 1 .. N-2 recv A[i.lo-1 .. i.hi+1] send B[i.lo .. i.hi] { B[i] = A[i-1] + A[i+1] }",
        FILLED EACH "schedule(static, 4) recv A[i.lo .. i.lo+3] { B[i] = A[i] }",
        FILLED "parallel for i in N-1 .. 0 step -2 recv A[i.lo .. i.hi step 2] { B[i] = A[i] }",
        ARRAYS "assume N <= 10000; " EACH "{ A[i % 10000] = i }",
    };
    FOR_EACH (text, texts) {
        g_auto(Command) proof = prove(*text, "");
        assert_verdict(&proof, *text, "proved", 0);
        assert_true(report_integer(&proof, "held.bounds") > 0);
    }
}

TEST(a_refutation_has_the_least_parameters_and_a_run_that_fails)
{
    static const struct {
        const char *text, *kind, *options;
    } cases[] = {
        {ARRAYS EACH "{ A[i % 10000] = i }", "race", "-n 1 -D N=10001"},
        {ARRAYS "if N > 5000000000 { A[N] = 0 }", "out-of-bounds", "-n 1 --no-values -D N=5000000001"},
        {ARRAYS "if P == 37 { A[-1] = 0 }", "out-of-bounds", "-n 37 -D N=1"},
        {ARRAYS "int d[2]; distribute(block) A; for k in 0 .. 2 { " EACH "on A[i + d[k]] { A[i] = 1 } }",
         "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "A[3] = 1", "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "assume N >= 9; " EACH "{ B[i] = A[(i - 1) % N] }", "out-of-bounds", "-n 1 -D N=9"},
        {ARRAYS EACH "{ uint8 k = i; A[k] = 1 }", "race", "-n 1 -D N=257"},
        {ARRAYS EACH "{ int k = i * 65536; B[i] = A[k / 65536] }", "out-of-bounds", "-n 1 -D N=32769"},
        {ARRAYS EACH "{ B[i] = A[i * 4611686018427387904 / 4611686018427387904] }", "out-of-bounds", "-n 1 -D N=3"},
        {ARRAYS "int k; for t in 1 .. 9 { A[k] = 0; k++ } assume N >= 8", "out-of-bounds", "-n 1 -D N=8"},
        {ARRAYS "int k; for t in 1 .. 3 { if t == 2 { k = N; break } } A[k] = 0", "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "int k; master { k = N } A[k] = 0", "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "int k; " EACH "reduction(+: k) { k += 1 } A[k] = 0", "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "int K[N], L[N]; init L[i] = N; swap K, L; A[K[0]] = 0", "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "int k = N, K[N]; init K[i] = k; k = 0; A[K[0]] = 0", "out-of-bounds", "-n 1 -D N=1"},
        {ARRAYS "param K = 2; " EACH "{ B[i] = i / K; A[0] = 1 }", "race", "-n 1 -D N=2 -D K=-1"},
        {ARRAYS EACH "{ double t; parallel for j in 0 .. i { t = j } }", "race", "-n 1 -D N=2"},
        {ARRAYS "forall i in 0 .. N-1 { A[i / 3] = i }", "race", "-n 1 -D N=2"},
        {"param N = 4; double A[N][N]; parallel for i in 0 .. N-1, j in 0 .. N-1 { A[i][j] = A[j][i] }", "race",
         "-n 1 -D N=2"},
        {FILLED "parallel for i in 1 .. N-1 recv A[i.lo .. i.hi] { B[i] = A[i-1] }", "stale-read", "-n 2 -D N=3"},
        {FILLED EACH "schedule(static, 5) recv A[i.lo .. i.lo+3] { B[i] = A[i] }", "stale-read", "-n 2 -D N=5"},
        {ARRAYS EACH "send A[i.lo .. i.hi step 2] { A[i] = 1 }", "undeclared-write", "-n 1 -D N=2"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) proof = prove(row->text, "");
        assert_verdict(&proof, row->text, "refuted", 1);
        g_autofree char *command = g_strconcat("regsim run s.scn ", row->options, NULL);
        assert_string_equal(report_text(&proof, "command"), command);
        g_auto(Command) run = regsim("%s --json", command + strlen("regsim "));
        assert_string_equal(report_text(&run, "violations.0.kind"), row->kind);
    }
    g_auto(Command) initial = prove(ARRAYS "init A[i] = B[i+1]", "");
    assert_verdict(&initial, "init", "refuted", 1);
}

TEST(an_open_claim_names_its_construct)
{
    static const struct {
        const char *text, *cause;
    } cases[] = {
        {ARRAYS "int K[N]; " EACH "{ K[i] = i } " EACH "{ B[i] = A[K[i]] }", "'K[i]' at line 2 depends on data"},
        {"param N = 4; double C[N * N]; " EACH "{ for j in 0 .. N-1 { C[i * N + j] = 0 } }", "is not quasi-affine"},
        {ARRAYS "int k; for t in 1 .. N { A[k] = 0; k++ }", "'k' at line 2 changes from trip to trip"},
        {ARRAYS "if A[0] > 1 { B[N] = 0 }", "'A[0] > 1' at line 2 depends on real numbers"},
        {ARRAYS "parallel for i in 1 .. N-1 recv A[i.lo .. i.hi] { B[i] = A[i-1] }",
         "no run that was tried came to harm"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) proof = prove(row->text, "");
        assert_verdict(&proof, row->text, "unknown", 3);
        assert_contains(report_text(&proof, "open.0.cause"), row->cause);
    }
}

TEST(parameters_can_be_fixed_but_not_so_that_nothing_is_left)
{
    g_auto(Command) fixed = prove(ARRAYS "A[3] = A[P]", "-D N=4 -n 3");
    assert_verdict(&fixed, "fixed", "proved", 0);
    g_auto(Command) ranks = prove(ARRAYS "A[3] = A[P]", "-D N=4");
    assert_string_equal(report_text(&ranks, "command"), "regsim run s.scn -n 4 -D N=4");
    g_auto(Command) vacuous = prove(ARRAYS "assume N > 4, N < 3; A[N] = 0", "");
    assert_refused(&vacuous, "no parameters meet the assumptions");
    g_auto(Command) empty = prove(ARRAYS "A[N] = 0", "-D N=0");
    assert_refused(&empty, "this array has no elements");
    g_auto(Command) unknown = prove(ARRAYS, "-D M=1");
    assert_refused(&unknown, "has no parameter 'M'");
}

TEST(the_library_is_proved_and_its_bugs_are_refuted)
{
    g_autoptr(GPtrArray) correct = scenario_sample(7);
    for (guint i = 0; i < correct->len; i++) {
        const char *path = correct->pdata[i];
        if (g_regex_match_simple("/(forall-gather|forall-mesh|histogram|interlaced-bits|spmv|sparse-cg|mesh-cg|fft-"
                                 "pencils|particles|interlaced-exact-writer)\\.scn$",
                                 path, 0, 0))
            continue;
        const char *fixed = g_str_has_suffix(path, "/multigrid.scn")      ? "-D LEVELS=4"
                            : g_str_has_suffix(path, "/shadow-depth.scn") ? "-D D=2"
                                                                          : "";
        g_auto(Command) proof = regsim("prove '%s' --json %s", path, fixed);
        assert_verdict(&proof, path, "proved", 0);
    }
    g_autoptr(GPtrArray) bugs = scenario_files("scenarios/bugs");
    for (guint i = 0; i < bugs->len; i++) {
        g_auto(Command) proof = regsim("prove '%s' --json", (const char *)bugs->pdata[i]);
        assert_verdict(&proof, bugs->pdata[i], "refuted", 1);
    }
}

RUN_TESTS(cmocka_unit_test(what_holds_for_all_sizes_is_proved),
          cmocka_unit_test(a_refutation_has_the_least_parameters_and_a_run_that_fails),
          cmocka_unit_test(an_open_claim_names_its_construct),
          cmocka_unit_test(parameters_can_be_fixed_but_not_so_that_nothing_is_left),
          cmocka_unit_test(the_library_is_proved_and_its_bugs_are_refuted))
