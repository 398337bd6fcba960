/* Each pass fires where its rule holds, and not on a near miss; either way the run verifies. */
#include "tests/support/command.h"
#include "tests/support/foralls.h"

typedef struct {
    const char *pass, *program;
    int count;
    const char *refusal; /* a part of what `explain` says, or NULL */
} Example;

#define ALL_BUT_FUSE "bnd,alloc,sect,copysection,gatherx,scatterx,shift,start,hoist,getscalar,uselhs"

static void check_examples(const Example *examples, size_t count)
{
    for (const Example *example = examples; example < examples + count; example++) {
        g_autofree char *text = g_strconcat(ARRAYS, example->program, NULL);
        g_autofree char *key = g_strconcat("commopt.", example->pass, NULL);
        scratch_write("s.scn", text);
        g_auto(Command) alone = regsim("explain s.scn --json --opt %s", example->pass);
        assert_ok(&alone);
        if (report_integer(&alone, key) != example->count)
            fail_msg("%s counts %d, not %d, in\n%s", example->pass, (int)report_integer(&alone, key), example->count,
                     example->program);
        if (example->refusal != NULL)
            assert_contains(alone.out, example->refusal);
        g_auto(Command) together = regsim("run s.scn --json --opt " ALL_BUT_FUSE);
        assert_ok(&together);
    }
}

#define CHECK_EXAMPLES(...)                          \
    static const Example examples[] = {__VA_ARGS__}; \
    check_examples(examples, G_N_ELEMENTS(examples))

#define FOUR F("A[i] += 1") F("A[i] += 2") F("A[i] += 3") F("A[i] += 4")

TEST(fusion_needs_one_loop_without_dependences_across_indices)
{
    CHECK_EXAMPLES({"fuse", F("A[i] = B[i] + 1") F("C[i] = A[i] * 2"), 1, NULL},
                   {"fuse", F("A[i] = B[i] + 1") F("C[i] = A[i-1]"), 0, "it fetches A, which line 5 writes"},
                   {"fuse", F("C[i] = A[i+1]") F("A[i] = 1"), 0, "A carries a dependence across indices"},
                   {"fuse", F("A[i] = 1") F("X[i] = 1"), 0, "the left mappings differ"},
                   {"fuse", F("A[i] = 1") "forall n in 1 .. 22 { C[n] = D[n-1] }", 1, NULL},
                   {"fuse", F("A[i] = 1") "if k > 0 { " F("C[i] = 1") "}", 0, "a branch lies between"},
                   {"fuse", F("V[i] = 2") F("R[i] = B[V[i]]"), 0, "it fetches V"},
                   {"fuse", F("A[i] = 1; C[i] = 2") F("D[i] = A[i] + C[i]"), 1, NULL},
                   {"fuse", FOUR FOUR FOUR F("A[i] *= 2"), 11, "a group holds 11 foralls at most"});
}

TEST(bounds_and_temporaries_are_shared)
{
    CHECK_EXAMPLES({"bnd", F("A[i] = 0") F("B[i] = 1"), 1, NULL},
                   {"bnd", F("A[i] = 0") F("X[i] = 1"), 0, "the left mappings differ"},
                   {"bnd", F("A[i] = 0") F("B[i+1] = 1"), 0, "the left mappings differ"},
                   {"sect", F("A[i] = X[i]") F("B[i] = Y[i]"), 1, NULL},
                   {"sect", "forall i in 1 .. k { A[i] = X[i] } k += 9; forall i in 1 .. k { B[i] = Y[i] }", 0,
                    "k changes at line 5"},
                   {"alloc", F("A[i] += X[i]") F("B[i] += Y[i]"), 1, NULL},
                   {"alloc", F("A[i] += X[i]") F("R[i] += Y[i]"), 0, NULL});
}

TEST(a_temporary_that_a_later_forall_reads_is_not_reused)
{
    g_auto(Command) run = run_text(ARRAYS F("A[i] += X[i]") F("B[i] += Y[i]") F("C[i] += X[i]"), "--opt " ALL_BUT_FUSE);
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "commopt.start"), 1);
    assert_int_equal(report_integer(&run, "commopt.alloc"), 0);
}

TEST(schedules_are_shared)
{
    CHECK_EXAMPLES(
        {"copysection", F("A[i] = X[i]") F("B[i] = Y[i]"), 1, NULL},
        {"copysection", F("A[i] = X[i]") F("B[i] = Z[i]"), 0, "the mappings differ"},
        {"gatherx", F("A[i] = B[V[i]]") F("C[i] = D[V[i]]"), 1, NULL},
        {"gatherx", F("A[i] = B[V[i]]") "V[3] = 7\n" F("C[i] = D[V[i]]"), 0, "V is written at line 6"},
        {"gatherx", F("A[i] = B[V[i]]") "V[0] = 7\n" F("C[i] = D[V[i]]"), 1, NULL},
        {"gatherx", F("A[i] = B[W[i][0]]") F("C[i] = D[W[i][1]]"), 0, "the subscripts differ"},
        {"gatherx", WHERE("A[i] > 5", "A[i] = B[V[i]]") WHERE("A[i] > 5", "C[i] = D[V[i]]"), 0, "A is written"},
        {"scatterx", F("A[V[i]] = B[i]") F("C[V[i]] = D[i]"), 1, NULL},
        {"scatterx", F("A[V[i]] = B[i]") WHERE("D[i] > 0", "C[V[i]] = D[i]"), 0, "the masks differ"},
        {"shift", F("A[i] = B[i-1]") F("C[i] = D[i+1]"), 1, NULL},
        {"shift", F("A[i] = B[(i+1) % N]") F("C[i] = i+1 < N ? D[i+1] : 0"), 0, "the kinds of shift differ"});
}

TEST(starts_and_broadcasts_are_dropped_while_their_regions_are_unchanged)
{
    CHECK_EXAMPLES(
        {"start", F("A[i] = B[i-1]") F("C[i] = B[i+1]"), 1, NULL},
        {"start", F("B[i] = B[i-1]") F("C[i] = B[i-1]"), 0, "B is written at line 5"},
        {"start", F("A[i] = B[i-1]") "B[N-1] = 5\n" F("C[i] = B[i-1]"), 1, NULL},
        {"start", F("A[i] = B[i-1]") "swap B, D\n" F("C[i] = B[i-1]"), 0, "B is written at line 6"},
        {"start", F("A[i] = B[i-1]") "if k > 5 { B[5] = 0 }\n" F("C[i] = B[i-1]"), 1, NULL},
        {"start", F("A[i] = B[i-1]") "k++; if k > 5 { B[5] = 0 }\n" F("C[i] = B[i-1]"), 0, NULL},
        {"start", F("A[i] = B[i-1]") "if j > 0 { " F("C[i] = B[i+1]") "}", 0, "doesn't always run"},
        {"start", F("A[i] = B[i-1]") "if j > 0 { forall i in 4 .. 9 { C[i] = B[i-1] } }", 1, NULL},
        {"start", "if j > 0 { " F("A[i] = B[i-1]") "}" F("C[i] = B[i-1]"), 0, "every path"},
        {"start", F("A[i] = B[i-1]") LOOP(F("C[i] += B[i-1]") "B[5] = t\n"), 0, "B is written at line 8"},
        {"start", F("A[i] = B[V[i]]") F("C[i] = B[V[i]]"), 1, NULL},
        {"getscalar", F("A[i] = B[k]") F("C[i] = B[k]"), 1, NULL},
        {"getscalar", "j += 0; k += 0\n" F("A[i] = B[k]") "B[j] = 0\n" F("C[i] = B[k]"), 0, "B is written at line 7"},
        {"getscalar", "k += 0\n" F("A[i] = B[k]") "B[k+1] = 0\n" F("C[i] = B[k]"), 1, NULL},
        {"getscalar", F("A[i] = B[k]") "k++\n" F("C[i] = B[k]"), 0, "k changes at line 6"});
}

TEST(rotating_buffers_are_told_apart)
{
    g_auto(Command) run = run_text("param N = 24; long v[2][N], w[N]; init v[b][i] = i * i; distribute(*, block) v\n"
                                   "distribute(block) w\n" LOOP(F("v[(t+1) % 2][i] = v[t % 2][i-1]") F(
                                       "w[i] += v[t % 2][i+1]") F("w[i] += v[(t+1) % 2][i+1]")),
                                   "--opt start,hoist");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "commopt.start"), 1);
    assert_int_equal(report_integer(&run, "traffic.messages"), 3 * (6 + 3));
}

TEST(one_copy_lands_in_the_left_array)
{
    CHECK_EXAMPLES({"uselhs", F("A[i] = X[i] + 1"), 1, NULL},
                   {"uselhs", F("A[i] = X[i] + A[i]"), 0, "the left array is also read"},
                   {"uselhs", F("A[i] = X[i] - Y[N-1-i]"), 1, NULL}, {"uselhs", F("A[i] = 2 * B[V[i]]"), 1, NULL},
                   {"uselhs", F("E[i] = X[i]"), 0, "the types differ"},
                   {"uselhs", WHERE("B[i] > 9", "A[i] = X[i]"), 0, "it is masked"});
}

TEST(what_a_loop_leaves_alone_is_hoisted)
{
    CHECK_EXAMPLES(
        {"hoist", LOOP(F("A[i] += B[i-1]")), 3, NULL},
        {"hoist", LOOP(F("A[i] = B[i-1]") F("B[i] = A[i]")), 3, "start of B[i-1] not hoisted: B is written at line 7"},
        {"hoist", LOOP("if t > 1 { " F("A[i] += B[i-1]") "}"), 0, "may not run on every trip"},
        {"hoist", LOOP("if A[1] > 99 { break }" F("A[i] += B[i-1]")), 0, "may not run on every trip"},
        {"hoist", LOOP("forall i in t .. N-1 { A[i] += B[i-1] }"), 1, "t changes at line 5"},
        {"hoist", LOOP(F("A[i] += B[V[i]]") F("B[i] = t")), 5, "start of B[V[i]] not hoisted"});
}

static int64_t messages_of(const char *program)
{
    g_autofree char *text = g_strconcat(ARRAYS, program, NULL);
    g_auto(Command) run = run_text(text, "%s", "");
    assert_ok(&run);
    return report_integer(&run, "traffic.messages");
}

TEST(a_hoisted_start_runs_once_and_only_if_its_loop_does)
{
    assert_int_equal(messages_of(LOOP(F("A[i] += B[i-1]"))), 3);
    assert_int_equal(messages_of(LOOP("for s in 0 .. t { " F("A[i] += B[i-1]") "}")), 3);
    assert_int_equal(messages_of("k = 0; for t in 1 .. k { " F("A[i] += B[i-1]") "}"), 0);
    assert_int_equal(messages_of("k = 0;" LOOP("for s in 1 .. k { " F("A[i] += B[i-1]") "}")), 0);
    assert_int_equal(messages_of("while k < 3 { k++ " F("A[i] += B[i-1]") "}"), 0);
    assert_int_equal(messages_of("while k < 9 { k++ " F("A[i] += B[i-1]") "}"), 3);
    /* One temporary for both would keep both starts in the loop. */
    assert_int_equal(messages_of(LOOP(F("A[i] += X[i]") "j++" F("B[i] += Y[i]"))), 2 * 12);
}

TEST(a_shared_inspector_saves_its_messages)
{
    g_auto(Command) each = run_text(ARRAYS F("A[i] = B[V[i]]") F("C[i] = D[V[i]]"), "--opt none");
    g_auto(Command) shared = regsim("run s.scn --json --opt gatherx");
    assert_true(report_integer(&shared, "traffic.control_bytes") > 0);
    assert_int_equal(report_integer(&each, "traffic.control_bytes"),
                     2 * report_integer(&shared, "traffic.control_bytes"));
    assert_int_equal(report_integer(&each, "traffic.bytes"), report_integer(&shared, "traffic.bytes"));
}

TEST(each_counter_fires_in_the_library)
{
    static const char *const counters[] = {"fuse",     "bnd",   "alloc", "sect",  "copysection", "gatherx",
                                           "scatterx", "shift", "start", "hoist", "getscalar",   "uselhs"};
    int64_t totals[G_N_ELEMENTS(counters)] = {0};
    g_autoptr(GPtrArray) files = scenario_files("scenarios");
    for (guint i = 0; i < files->len; i++) {
        if (strstr(files->pdata[i], "/forall-") == NULL)
            continue;
        g_auto(Command) run = regsim("run '%s' --json", (const char *)files->pdata[i]);
        for (size_t k = 0; k < G_N_ELEMENTS(counters); k++)
            totals[k] += json_integer_value(json_object_get(report_at(&run, "commopt"), counters[k]));
    }
    for (size_t k = 0; k < G_N_ELEMENTS(counters); k++)
        if (totals[k] == 0)
            fail_msg("%s fires in no scenario", counters[k]);
}

RUN_TESTS(cmocka_unit_test(fusion_needs_one_loop_without_dependences_across_indices),
          cmocka_unit_test(bounds_and_temporaries_are_shared),
          cmocka_unit_test(a_temporary_that_a_later_forall_reads_is_not_reused), cmocka_unit_test(schedules_are_shared),
          cmocka_unit_test(starts_and_broadcasts_are_dropped_while_their_regions_are_unchanged),
          cmocka_unit_test(rotating_buffers_are_told_apart), cmocka_unit_test(one_copy_lands_in_the_left_array),
          cmocka_unit_test(what_a_loop_leaves_alone_is_hoisted),
          cmocka_unit_test(a_hoisted_start_runs_once_and_only_if_its_loop_does),
          cmocka_unit_test(a_shared_inspector_saves_its_messages), cmocka_unit_test(each_counter_fires_in_the_library))
