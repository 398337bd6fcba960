#include "model/support/digest.h"
#include "tests/support/program.h"

static void on_print(void *printed, const char *line)
{
    g_string_append_printf(printed, "%s%s", ((GString *)printed)->len > 0 ? "|" : "", line);
}

static void ignore_iteration(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Stmt *loop,
                             G_GNUC_UNUSED const int64_t *indices)
{
}

static Outcome run_observed(Program *program, const Observer *observer)
{
    Outcome total = {0};
    for (const Phase *phase;
         total.fault.kind == FAULT_NONE && (phase = cursor_advance(&program->cursor, &total.fault)) != NULL;) {
        const Outcome outcome = program_run_phase(program, phase, observer);
        total.flops += outcome.flops;
        total.fault = outcome.fault;
    }
    return total;
}

/* Tracing nothing still makes every strip one lane wide. */
static Outcome run_all(Program *program, bool lane_by_lane, GString *printed)
{
    g_autofree bool *traced = g_new0(bool, program->scenario->variables->len);
    const Observer observer = {
        .traced = lane_by_lane ? traced : NULL, .iteration = ignore_iteration, .print = on_print, .data = printed};
    return run_observed(program, &observer);
}

TEST(programs_compute_what_c_would)
{
    static const char *const cases[][2] = {
        {"print 1 + 2 * 3 << 1, 7 & 3 | 8 ^ 1, -7 / 2, -7 % 2, mod(-7, 2), mod(7, -2), ~5, !3",
         "14 11 -3 -1 1 -1 -6 0"},
        {"print 0x1F, 017, 'a', 1e3, .5, 1.f / 3, 0x1p-2, 3ul", "31 15 97 1000 0.5 0.33333334 0.25 3"},
        {"int8 a = 200; uint8 b = -1; int c = 1 << 31; print a, b, c, b + 1, int16(65537)",
         "-56 255 -2147483648 256 1"},
        {"uint64 u = -1; print u, u > 0, -1 < u, u / 2, u >> 63", "18446744073709551615 1 0 9223372036854775807 1"},
        {"long m = 1 << 63; print m / -1, m % -1, m - 1, 1 << 64, -8 >> 70",
         "-9223372036854775808 0 9223372036854775807 0 -1"},
        {"print int(2.9), int(-2.9), long(nan), long(1e300), (double) 1 / 2", "2 -2 0 9223372036854775807 0.5"},
        {"float f = 0.1; print f, f + 0.0, f * 3, sqrt(f), sqrt(4), floor(7 / 2.0)",
         "0.1 0.10000000149011612 0.3 0.31622776 2 3"},
        {"print min(nan, 1), max(1, nan), min(0.0, -0.0), max(-0.0, 0.0), abs(-3), min(2, 3) / 3, mod(-1.5, 2)",
         "1 1 -0 0 3 0 0.5"},
        {"cdouble z = complex(3, 4); print abs(z), z * z, real(z), imag(z / 2), z == 3", "5 complex(-7, 24) 3 2 0"},
        {"ldouble x = 1; x += 1e-18; print x > 1, double(x) > 1", "1 0"},
        {"int z; print z != 0 && 1 / z, z == 0 || 1 / z, z ? 1 / z : 2.5, 2 && 0.5", "0 1 2.5 1"},
        {"int x = 7; x /= 2; x <<= 3; x -= 0.5; x++; x %= 5; print x", "4"},
        {"int colmajor T[2][3] = {{1, 2, 3}, {4, 5, 6}}, U[4] = {9}; print T[0][2], T[1][0], U[0], U[3]", "3 4 9 0"},
        {"int n = 3, s; for i in 1 .. n { n = 0; s += i } for i in 9 .. 0 step -4 { s += i } print s", "21"},
        {"for i in 0 .. 9 { if i == 2 { break } print i } for i in 5 .. 4 step 2 { print 9 }", "0|1"},
        {"int i; while 1 { i += 1; if i == 1 { print \"a\" } else if i == 2 { print \"b \", i } else { break } }",
         "a|b 2"},
        {"for t in 1 .. 2 { int k, L[2]; k += t; L[1] += t; print k, L[1] }", "1 1|2 2"},
        {"int A[2] = {1, 2}, B[2]; swap A, B; print A[1], B[1]", "0 2"},
        {"param N = 2 * P, dt = 0.5; int w[2] = {3, 4}, A[N]; init A[i] = w[i % 2] / dt; print N, A[N - 1]", "8 8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Program) program = program_from_text(cases[i][0], 4);
        g_autoptr(GString) printed = g_string_new(NULL);
        assert_int_equal(run_all(&program, false, printed).fault.kind, FAULT_NONE);
        assert_string_equal(printed->str, cases[i][1]);
    }
}

static const char *const loop_bodies[] = {
    "A[i] = A[i-1] + B[i]",
    "A[i] = A[i+1] * 0.5",
    "A[i] = B[i] + 1; B[i+1] = A[i] / 3",
    "A[N-i] = A[i] + 1",
    "A[i] = 2 / (1 - (A[i] * B[i] - B[i+1]) / 3 + A[i] - s + i + B[i-1] + 4)",
    "A[i] = float(B[i]) - float(3) / (float(A[i]) * float(B[i]) + float(2))",
    "A[i] = A[300] + 1",
    "A[i] = A[1] + A[N] + A[513] + A[514]",
    "A[2*i] = A[301] + A[40] + 1",
    "A[300] = A[i] + i",
    "K[i] = i % 7; B[i] = A[K[200] + i]",
    "if A[9] + B[i] > A[i] { A[i] = A[9] + B[i] }",
    "A[2*i] = A[2*i-1] + A[2*i+1]",
    "A[2*i] = A[i] + 1",
    "A[K[i]] += B[i]",
    "A[K[i]] = i",
    "A[i] = A[K[i]] + 1",
    "s += A[i] * B[i]",
    "s += A[i]; s *= 0.5",
    "s = A[i]; B[i] = s",
    "s = i",
    "k += B[i]",
    "k = (k + 3) % N; A[k] = i",
    "K[i] = K[i] / 2 + B[i]",
    "A[0] = max(A[0], B[i])",
    "double t = A[i]; int m = i; if K[i] > 2 { t *= 2; m += 1 } else { t = 1 } B[m] = t",
    "if K[i] != 0 { K[i] = 0; B[i] = 1 } else { B[i] = 2 }",
    "if i > 5 && A[i-6] > 0 { B[i] = K[i] != 0 ? 9 / K[i] : A[i] + 1 }",
    "if i < 0 { A[K[-1]] = A[i / k] } work i",
};

static char *loops_around(const char *body)
{
    return g_strdup_printf("param N = 700; double A[2*N+2], B[N+2], s; int K[N+1], k\n"
                           "init A[i] = sin(i); init B[i] = i / 7.0; init K[i] = i * i %% 5\n"
                           "for i in 1 .. N { %s } for i in N .. 1 step -3 { %s } parallel for i in 1 .. N { %s }",
                           body, body, body);
}

static bool have_same_values(const Program *a, const Program *b)
{
    for (guint id = 0; id < a->scenario->variables->len; id++)
        if (scenario_variable(a->scenario, id)->role == ROLE_SHARED &&
            memcmp(a->frame->base[id], b->frame->base[id], layout_bytes(&a->instance->layout[id])) != 0)
            return false;
    return true;
}

TEST(strips_give_the_results_of_one_trip_at_a_time)
{
    FOR_EACH (body, loop_bodies) {
        g_autofree char *text = loops_around(*body);
        g_auto(Program) wide = program_from_text(text, 1);
        g_auto(Program) narrow = program_from_text(text, 1);
        const Outcome fast = run_all(&wide, false, NULL);
        const Outcome slow = run_all(&narrow, true, NULL);
        assert_int_equal(fast.fault.kind, FAULT_NONE);
        assert_float_equal(fast.flops, slow.flops, 0);
        if (!have_same_values(&wide, &narrow))
            fail_msg("%s", *body);
    }
}

static void note_accesses(void *told, const ElementAccess *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(told, "%u %ld %d,", (guint)accesses[i].reference->span.start, (long)accesses[i].offset,
                               accesses[i].is_write);
}

static void note_iteration(void *told, G_GNUC_UNUSED const Stmt *loop, const int64_t *indices)
{
    g_string_append_printf(told, "i = %ld:", indices != NULL ? (long)indices[0] : -1);
}

/* Traces all that is data. */
static Outcome run_traced(Program *program, Observer observer)
{
    g_autofree bool *traced = g_new(bool, program->scenario->variables->len);
    for (guint id = 0; id < program->scenario->variables->len; id++)
        traced[id] = variable_is_data(scenario_variable(program->scenario, id));
    observer.traced = traced;
    return run_observed(program, &observer);
}

static void assert_traced_alike(const char *body, bool faults)
{
    g_autofree char *text = loops_around(body);
    g_auto(Program) wide = program_from_text(text, 1);
    g_auto(Program) narrow = program_from_text(text, 1);
    g_autoptr(GString) later = g_string_new(NULL);
    g_autoptr(GString) at_once = g_string_new(NULL);
    const Outcome fast = run_traced(
        &wide, (Observer){.accesses = note_accesses, .iteration = note_iteration, .can_wait = true, .data = later});
    const Outcome slow =
        run_traced(&narrow, (Observer){.accesses = note_accesses, .iteration = note_iteration, .data = at_once});
    assert_int_equal(fast.fault.kind != FAULT_NONE, faults);
    assert_int_equal(fast.fault.span.start, slow.fault.span.start);
    assert_float_equal(fast.flops, slow.flops, 0);
    if (!g_string_equal(later, at_once) || !have_same_values(&wide, &narrow))
        fail_msg("%s", body);
}

TEST(strips_are_traced_in_the_order_of_their_trips)
{
    FOR_EACH (body, loop_bodies)
        assert_traced_alike(*body, false);
}

TEST(a_traced_strip_stops_at_the_first_trip_that_faults)
{
    static const char *const bodies[] = {
        "A[i] += 1; B[i + 100] = 2",
        "B[i + 100] = 1; s += 1; A[i] = 1 / (i - 600)",
        "if i % 3 != 0 { A[K[i]] += 1 } k = i; B[i + K[i] * 30] *= 2",
        "A[i] = A[i] * 2 + B[i]; K[i] /= 520 - i",
    };
    FOR_EACH (body, bodies)
        assert_traced_alike(*body, true);
}

static guint64 scrambled(int64_t offset, bool is_write)
{
    return digest_bytes(is_write ? 1 << 20 : 0, &offset, sizeof offset);
}

static void add_accesses(void *sum, const ElementAccess *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *(guint64 *)sum += scrambled(accesses[i].offset, accesses[i].is_write);
}

static void add_places(void *sum, LanePlace place, size_t count, bool is_write)
{
    for (size_t i = 0; i < count; i++)
        *(guint64 *)sum +=
            scrambled(place.offsets != NULL ? place.offsets[i] : place.first + place.stride * (int64_t)i, is_write);
}

TEST(places_hold_the_same_accesses_in_another_order)
{
    FOR_EACH (body, loop_bodies) {
        g_autofree char *text = loops_around(*body);
        g_auto(Program) wide = program_from_text(text, 1);
        g_auto(Program) narrow = program_from_text(text, 1);
        guint64 of_places = 0;
        guint64 of_accesses = 0;
        run_traced(&wide, (Observer){.places = add_places, .data = &of_places});
        run_traced(&narrow, (Observer){.accesses = add_accesses, .iteration = ignore_iteration, .data = &of_accesses});
        if (of_places != of_accesses)
            fail_msg("%s", *body);
    }
}

TEST(chains_of_arithmetic_keep_the_written_order)
{
    g_auto(Program) program = program_from_text(
        "double A[100], B[100]; init A[i] = 1e16 / (i + 1); init B[i] = i / 7.0\n"
        "for i in 0 .. 98 { B[i] = 3 - 5 / (B[i] + A[i] - A[i] + 0.1 - A[i+1] * 1e-16) / 7 * B[i] + 1 + 2 + B[i] }",
        1);
    run_all(&program, false, NULL);
    const double *results = NULL;
    for (guint id = 0; id < program.scenario->variables->len; id++)
        if (strcmp(scenario_variable(program.scenario, id)->name, "B") == 0)
            results = program.frame->base[id];
    for (int i = 0; i <= 98; i++) {
        const double a = 1e16 / (i + 1);
        const double b = i / 7.0;
        const double expected = 3 - 5 / (b + a - a + 0.1 - 1e16 / (i + 2) * 1e-16) / 7 * b + 1 + 2 + b;
        assert_memory_equal(&results[i], &expected, sizeof expected);
    }
}

TEST(only_executed_arithmetic_costs_flops)
{
    static const struct {
        const char *statement;
        int flops;
    } cases[] = {
        {"A[i + 1] = A[2 * i - i]", 0},       {"A[i] = 0.2 * (A[i] + sqrt(i))", 30},     {"A[i] += -1.0", 10},
        {"if i + 1 > 7 { A[i] = i * 2 }", 3}, {"A[i] = i % 2 == 0 ? i + i + i : i", 10}, {"work 2 * i", 90},
    };
    FOR_EACH (row, cases) {
        g_autofree char *text =
            g_strdup_printf("double A[11]; init A[i] = i * i; for i in 1 - 1 .. 9 { %s }", row->statement);
        g_auto(Program) program = program_from_text(text, 1);
        assert_int_equal((int)run_all(&program, false, NULL).flops, row->flops);
    }
}

TEST(faults_stop_the_evaluation)
{
    static const struct {
        const char *text;
        FaultKind kind;
    } cases[] = {
        {"int A[4][4]; for j in 0 .. 4 { A[1][j] = 1 }", FAULT_OUT_OF_BOUNDS},
        {"int A[4], K[2] = {0, -1}; for j in 0 .. 1 { A[K[j]] = 1 }", FAULT_OUT_OF_BOUNDS},
        {"int A[4]; for j in 0 .. 3 { A[j * (1 << 62)] = 1 }", FAULT_OUT_OF_BOUNDS},
        {"int x; for j in -2 .. 2 { x = 5 % j }", FAULT_ERROR},
        {"int x; x /= 0", FAULT_ERROR},
        {"for j in 0 .. 2 step 0 { }", FAULT_ERROR},
        {"work -1", FAULT_ERROR},
        {"int x; while 1 { x += 1 }", FAULT_ERROR},
        {"while P > 0 { barrier }", FAULT_ERROR},
        {"for j in 0 .. 1 << 50 { }", FAULT_LIMIT},
    };
    FOR_EACH (row, cases) {
        g_auto(Program) program = program_from_text(row->text, 1);
        assert_int_equal(run_all(&program, false, NULL).fault.kind, row->kind);
    }
}

RUN_TESTS(cmocka_unit_test(programs_compute_what_c_would),
          cmocka_unit_test(strips_give_the_results_of_one_trip_at_a_time),
          cmocka_unit_test(strips_are_traced_in_the_order_of_their_trips),
          cmocka_unit_test(a_traced_strip_stops_at_the_first_trip_that_faults),
          cmocka_unit_test(places_hold_the_same_accesses_in_another_order),
          cmocka_unit_test(chains_of_arithmetic_keep_the_written_order),
          cmocka_unit_test(only_executed_arithmetic_costs_flops), cmocka_unit_test(faults_stop_the_evaluation))
