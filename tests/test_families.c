/* Loops whose bounds move: their later trips are analysed through a family, and judged as strictly as the first. */
#include "model/access/family.h"
#include "tests/support/command.h"
#include "tests/support/program.h"

static void assert_same_accesses(const Relations *member, const Relations *own)
{
    guint matched = 0;
    for (guint i = 0; i < member->accesses->len; i++) {
        const Access *access = relations_access(member, i);
        if (isl_map_is_empty(access->touched) == isl_bool_true)
            continue;
        assert_true(matched < own->accesses->len);
        const Access *twin = relations_access(own, matched++);
        assert_ptr_equal(access->reference, twin->reference);
        g_autofree char *text = isl_map_to_str(twin->touched);
        g_autoptr(isl_map) expected = isl_map_read_from_str(isl_map_get_ctx(access->touched), text);
        assert_int_equal(isl_map_is_equal(access->touched, expected), isl_bool_true);
    }
    assert_int_equal(matched, own->accesses->len);
}

/* Returns how many trips were members of a family. A new analyzer has none. */
static int compare_trips(const char *loops)
{
    g_autofree char *text = g_strconcat("double A[64][64], v[4096]\n", loops, NULL);
    g_auto(Program) program = program_from_text(text, 4);
    g_autoptr(Analyzer) seasoned = analyzer_new(program.instance, program.evaluator);
    int members = 0;
    Fault fault;
    for (const Phase *phase; (phase = cursor_advance(&program.cursor, &fault)) != NULL;) {
        if (phase_loop(phase) != NULL) {
            g_autoptr(Analyzer) fresh = analyzer_new(program.instance, program.evaluator);
            g_autoptr(Relations) own = analyzer_relations(fresh, phase, program.frame);
            g_autoptr(Relations) member = analyzer_relations(seasoned, phase, program.frame);
            members += member->family != NULL;
            assert_same_accesses(member, own);
            if (own->home[0] != NULL)
                assert_int_equal(isl_pw_aff_isa_aff(member->home[0]), isl_pw_aff_isa_aff(own->home[0]));
        }
        program_run_phase(&program, phase, NULL);
    }
    return members;
}

TEST(a_member_has_the_accesses_of_the_trips_own_analysis)
{
    static const struct {
        const char *loops;
        int members;
    } cases[] = {{"for d in 2 .. 13 { parallel for i in max(1, d-7) .. min(7, d-1) { A[i][d-i] = A[i-1][d-i] } }", 10},
                 {"for k in 0 .. 9 { forall i in k+1 .. 9, j in k+1 .. i { A[i][j] -= A[i][k] * A[j][k] } }", 8},
                 {"for k in 9 .. 0 step -1 { parallel for i in 0 .. 9 { if i > k && k != 4 { v[i] = v[k] } } }", 8},
                 {"for t in 0 .. 7 { parallel for i in 0 .. 99 { v[(7 * i + t) % 100] = 1 } }", 6},
                 /* The index leaves the values that the first family was made for. */
                 {"for k in 5 .. -14 step -1 { parallel for i in 0 .. 3 { v[100 + k / 2 + 20 * i] = 1 } }", 13},
                 /* A trip has one case of a remainder; with many, it is analysed by itself. */
                 {"distribute(block) v\nfor t in 0 .. 9 { forall i in t % 700 .. t % 700 + 3 { v[i] = 1 } }", 7},
                 {"for t in 0 .. 9 { forall i in t % 70 .. t % 70 + 3 { v[i] = 1 } }", 0},
                 /* A stride can't be a parameter, but stays the same for many trips. */
                 {"for s in 1 .. 2 { for k in 0 .. 19 { parallel for i in 0 .. 9 { v[k + s * i] = 1 } } }", 30},
                 {"for s in 1 .. 9 { parallel for i in 0 .. 9 { v[s * i] = 1 } }", 0}};
    FOR_EACH (row, cases) {
        const int members = compare_trips(row->loops);
        if (row->members == 0 ? members > 0 : members < row->members)
            fail_msg("%d members in: %s", members, row->loops);
    }
}

TEST(a_fault_in_one_late_trip_is_found)
{
    static const char *const cases[][3] = {
        {"parallel for i in 0 .. 7 { v[i + k] = v[i + 37] }", "race", "k = 30"},
        {"parallel for i in 0 .. 7 { v[k == 21 ? 0 : i] = 1 }", "race", "k = 21"},
        {"parallel for i in 0 .. 1 { parallel for j in 0 .. 1 { v[10 * i + (k == 19 ? 0 : j)] = 1 } }", "race",
         "k = 19"},
        {"forall i in 0 .. 7 { v[min(i, 31 - k)] = 1 }", "race", "k = 25"},
        {"parallel for i in k .. k + 7 { v[i + 20] = 1 }", "out-of-bounds", "k = 23"},
        {"parallel for i in 0 .. 49 { v[i] = 1 }\n"
         "parallel for i in 0 .. 48 recv v[i.lo .. i.hi] { w[i] = v[i + (k == 27)] }",
         "stale-read", "k = 27"}};
    FOR_EACH (row, cases) {
        g_autofree char *text = g_strdup_printf("double v[50], w[50]\nfor k in 0 .. 30 { %s }", (*row)[0]);
        g_auto(Command) run = run_text(text, "-n 3 --no-values");
        assert_string_equal(report_text(&run, "violations.0.kind"), (*row)[1]);
        assert_contains(report_text(&run, "violations.0.notes.0"), (*row)[2]);
    }
}

RUN_TESTS(cmocka_unit_test(a_member_has_the_accesses_of_the_trips_own_analysis),
          cmocka_unit_test(a_fault_in_one_late_trip_is_found))
