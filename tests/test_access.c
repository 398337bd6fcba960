/* Planner and checker both trust the access relations, so those are compared with what the evaluator really touches. */
#include "model/footprint/footprint.h"
#include "model/step/slicing.h"
#include "tests/support/program.h"
#include "verify/ledger/trace.h"
#include "verify/sets/runs.h"

enum { RANKS = 3 };

static void on_accesses(void *trace, const ElementAccess *accesses, size_t count)
{
    trace_note_accesses(trace, accesses, count);
}

static void on_iteration(void *trace, const Stmt *loop, const int64_t *indices)
{
    trace_iteration(trace, loop, indices);
}

static GArray *predicted(const Program *program, const Relations *relations, const Variable *variable,
                         FootprintKind kind, const Share *share)
{
    const Layout *layout = &program->instance->layout[variable->id];
    g_autoptr(Footprint) footprint = footprint_new(relations, variable, NULL, &layout->bounds, kind);
    bool widened = false;
    g_autoptr(Region) region = footprint_region(footprint, (Portion){share, 1}, &widened);
    assert_false(widened);
    GArray *runs = runs_new();
    for (guint i = 0; i < region->count; i++)
        runs_add_box(runs, layout, &region->boxes[i]);
    runs_normalise(runs);
    return runs;
}

static bool is_subset(const GArray *a, const GArray *b)
{
    for (guint i = 0, k = 0; i < a->len; i++) {
        while (k < b->len && run_at(b, k)->end < run_at(a, i)->end)
            k++;
        if (k == b->len || run_at(b, k)->start > run_at(a, i)->start)
            return false;
    }
    return true;
}

static void compare(const Program *program, const Relations *relations, const Trace *trace, const Variable *variable,
                    const Share *share)
{
    g_autoptr(GArray) read = trace_offsets(trace, variable, NULL, false);
    g_autoptr(GArray) written = trace_offsets(trace, variable, NULL, true);
    runs_normalise(read);
    runs_normalise(written);
    g_autoptr(GArray) needed = predicted(program, relations, variable, FOOTPRINT_NEEDED, share);
    g_autoptr(GArray) may_write = predicted(program, relations, variable, FOOTPRINT_MAY_WRITE, share);
    g_autoptr(GArray) must_write = predicted(program, relations, variable, FOOTPRINT_MUST_WRITE, share);
    const bool safe = is_subset(read, needed) && is_subset(written, may_write) && is_subset(must_write, written);
    const bool exact = is_subset(needed, read) && is_subset(may_write, must_write);
    /* A trace leaves out the reads of what an earlier iteration wrote, which only a pipeline has. */
    if (!safe || !(exact || relations_trace(relations, variable) || phase_carries(relations->phase, variable)))
        fail_msg("the regions of %s are %s at line %d of\n%s", variable->name, safe ? "not exact" : "too small",
                 source_line(program->scenario->source, relations->phase->stmt->span), program->scenario->source->text);
}

static void run_share(Program *program, const Relations *relations, const Share *share)
{
    const Phase *phase = relations->phase;
    g_autofree bool *everything = g_new(bool, program->scenario->variables->len);
    memset(everything, true, program->scenario->variables->len);
    Trace *trace = trace_new(phase_loop(phase) != NULL ? phase->stmt : NULL, 0);
    const Observer observer = {.traced = everything, .accesses = on_accesses, .iteration = on_iteration, .data = trace};
    assert_int_equal(cursor_evaluate(&program->cursor, phase, share->dims > 0 ? share : NULL, &observer).fault.kind,
                     FAULT_NONE);
    for (guint i = 0; i < phase->uses->len; i++)
        if (phase_use(phase, i)->variable->is_tracked)
            compare(program, relations, trace, phase_use(phase, i)->variable, share);
    trace_free(trace);
}

static void run_in_shares(Program *program, const Relations *relations, int64_t chunk_size)
{
    Share extent;
    Trips trips[BOX_MAX_DIMS];
    Fault fault;
    assert_true(relations_extent(relations, program->evaluator, program->frame, &extent, trips, &fault));
    Schedule schedule = {.dims = extent.dims, .chunk_size = chunk_size};
    for (int d = 0; d < schedule.dims; d++)
        schedule.count[d] = extent.slice[d].last - extent.slice[d].first + 1;
    grid_default(RANKS, schedule.dims, schedule.grid);
    for (int rank = 0; rank < (extent.dims > 0 ? RANKS : 1); rank++) {
        Share share = slicing_share(&schedule, rank);
        for (int d = 0; d < share.dims; d++) {
            share.slice[d].first += extent.slice[d].first;
            share.slice[d].last += extent.slice[d].first;
        }
        if (!share_is_empty(&share))
            run_share(program, relations, &share);
    }
}

/* Returns whether every access to a tracked variable was exact. */
static bool check_program(Program *program, int64_t chunk_size)
{
    g_autoptr(Analyzer) analyzer = analyzer_new(program->instance, program->evaluator);
    bool exact = true;
    Fault fault;
    for (const Phase *phase; (phase = cursor_advance(&program->cursor, &fault)) != NULL;) {
        if (!phase_is_evaluated(phase)) {
            program_run_phase(program, phase, NULL);
            continue;
        }
        g_autoptr(Relations) relations = analyzer_relations(analyzer, phase, program->frame);
        assert_non_null(relations);
        exact &= relations->traced == NULL;
        run_in_shares(program, relations, chunk_size);
    }
    return exact;
}

TEST(relations_hold_for_every_scenario_of_the_library)
{
    g_autoptr(GPtrArray) files = scenario_files("scenarios");
    for (guint i = 0; i < files->len; i++) {
        g_auto(Program) program = program_from_file(files->pdata[i], RANKS);
        check_program(&program, 0);
    }
}

static void check_bodies(const char *const *bodies, size_t count, bool exact)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text =
            g_strdup_printf("param N = 40; int A[-N .. 3*N], B[N][N], K[N], m = 2, x\n"
                            "int c[3] = {-1, 0, 2}; double tol = 0.5; init K[i] = i * 7 %% N\n"
                            "parallel for i in 0 .. N-1 { A[i] = i %% 3; B[i][0] = 1 } master { m += 1 }\n"
                            "parallel for i in N-1 .. 0 step -1 { int v; %s }",
                            bodies[i]);
        for (int64_t chunk_size = 0; chunk_size <= 3; chunk_size += 1 + chunk_size) {
            g_auto(Program) program = program_from_text(text, RANKS);
            if (check_program(&program, chunk_size) != exact)
                fail_msg("should be %s: %s", exact ? "exact" : "traced", bodies[i]);
        }
    }
}

TEST(quasi_affine_accesses_are_exact)
{
    static const char *const bodies[] = {
        "v = A[(i - 20) / 3] + A[(i - 20) % 7] + A[mod(i - 20, -6)] + A[(20 - i) / -4]",
        "v = A[min(i + 3, 30)] + A[max(2 * i, 9)] + A[abs(i - 17)] + A[~i]",
        "v = A[i >> 2] + A[i << 1] + A[i & 7] + A[int8(i * 9) / 4] + A[i > 9]",
        "v = A[i < 5 ? 0 : i % 2 == 0 ? i : -i]",
        "v = i % 3 != 0 && A[i] > 0",
        "if i > 30 || i % 4 == 1 { A[2 * i] = 1 } else if !(i < 8) { v = B[i][i] }",
        "int k = i + 1; int n; n = 2 * k; if i % 2 == 0 { n += 1 } A[n] = 1",
        "v = A[i * m] + A[i % m]; if tol > 0.25 { v = A[-i] }",
        "for q in 0 .. 2 { v += A[2 * i + c[q]] + A[c[q] * i] + A[1 << q] }",
        "for j in 0 .. i { v += B[i][j] + B[j][N - 1 - i] }",
        "for j in i % 2 .. N-1 step 2 { B[i][j] = 1 }",
        "for j in N-1 .. i step -m { B[i][j] += 1 }",
        "B[i][0] = 1; for j in 1 .. N-1 { B[i][j] = B[i][j-1] }",
        "for j in 0 .. N-2 { B[i][j] = B[i][j+1] + B[i][j / 2] }",
        "for j in 0 .. N-1 { v = B[j][0]; if j > i { break } v = A[j] }",
        "parallel for j in 0 .. 3, k in 0 .. 1 { B[i][2 * j + k] = A[j] }",
        "if i == 7 { x = 1 }",
        "v = i < 9 ? A[i] : B[i][0]",
        "v = A[i] > 0 ? 1 : 2",
        "int8 k = i * 9; v = A[k / 4]",
        "work A[i]",
    };
    check_bodies(bodies, G_N_ELEMENTS(bodies), true);
}

TEST(data_dependent_accesses_get_a_safe_region)
{
    static const char *const bodies[] = {
        "A[K[i]] = 1",
        "v = A[i * i % N]",
        "v = B[i][A[i]] + B[K[i] % 4][0]",
        "if A[i] > 0 { B[i][1] = 1 } v = B[i][1]",
        "for j in A[i] .. K[i] { v += B[i][j] }",
        "for j in 0 .. N-1 step A[i] + 1 { B[i][j] = 1 }",
        "while v < A[i] { B[i][v] = 1; v += 1 }",
        "for j in 0 .. 9 { if A[j + i] == 2 { break } B[i][j] = 1 }",
        "for j in 0 .. 3 { v += 2; B[i][v] = 1 }",
        "v = A[i * (1 << 62) * 4]",
        "for j in 1 .. i % 2 { v = 3 } B[i][v] = 1",
        "while v < A[i] { B[i][1] = 1; v += 1 }",
        "for j in 1 .. A[i] { B[i][j] = 1 }",
        "v = A[A[1]]",
    };
    check_bodies(bodies, G_N_ELEMENTS(bodies), false);
}

TEST(a_forall_s_ranges_and_masks_are_followed)
{
    static const char *const foralls[] = {
        "forall i in 1 .. N-1, j in -i .. i step 3 { B[i][j] = A[i + j] }",
        "forall i in N-1 .. 0 step -2, j in i .. 0 step -2 where i + j != 8 { B[i][j] = B[j][i] }",
        "forall i in 0 .. 9, j in 0 .. i, k in j .. i where k == 5 { B[i][j] = A[k]; A[10 * i + j - 40] += 1 }",
    };
    FOR_EACH (forall, foralls) {
        g_autofree char *text =
            g_strconcat("param N = 20; int A[-N-N .. 3*N], B[N][-N .. N]; distribute(cyclic) A\n", *forall, NULL);
        for (int64_t chunk_size = 0; chunk_size <= 3; chunk_size += 1 + chunk_size) {
            g_auto(Program) program = program_from_text(text, RANKS);
            assert_true(check_program(&program, chunk_size));
        }
    }
}

TEST(a_saved_mask_makes_no_write_certain)
{
    g_auto(Program) program = program_from_text("int A[20], B[20]; distribute(cyclic) A, B; init A[i] = i % 2\n"
                                                "forall i in 0 .. 19 where A[i] > 0 { A[i] = 0; B[i] = 1 }",
                                                RANKS);
    assert_false(check_program(&program, 0));
}

RUN_TESTS(cmocka_unit_test(a_saved_mask_makes_no_write_certain),
          cmocka_unit_test(a_forall_s_ranges_and_masks_are_followed),
          cmocka_unit_test(relations_hold_for_every_scenario_of_the_library),
          cmocka_unit_test(quasi_affine_accesses_are_exact),
          cmocka_unit_test(data_dependent_accesses_get_a_safe_region))
