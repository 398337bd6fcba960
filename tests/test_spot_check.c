/* The checker's own account of accesses: probes that catch a wrong relation, and the reads that come from outside. */
#include "tests/support/program.h"
#include "verify/checks/live_in.h"
#include "verify/checks/spot_check.h"

typedef struct {
    Program program;
    Analyzer *analyzer;
    Relations *relations;
} Analysed;

/* Of a loop with that body. */
static Analysed analyse(const char *body)
{
    g_autofree char *text =
        g_strdup_printf("param N = 1000; int A[-N .. 3*N], B[N][N]; master { A[0] = 1; B[0][0] = 1 }\n"
                        "parallel for i in 0 .. N-1 { int v; %s }",
                        body);
    Analysed analysed = {.program = program_from_text(text, 1)};
    Program *program = &analysed.program;
    analysed.analyzer = analyzer_new(program->instance, program->evaluator);
    Fault fault;
    const Phase *phase = NULL;
    while ((phase = cursor_advance(&program->cursor, &fault))->kind != PHASE_PARALLEL)
        program_run_phase(program, phase, NULL);
    analysed.relations = analyzer_relations(analysed.analyzer, phase, program->frame);
    return analysed;
}

static void analysed_clear(Analysed *analysed)
{
    relations_unref(analysed->relations);
    analyzer_free(analysed->analyzer);
    program_clear(&analysed->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysed, analysed_clear)

static bool passes_spot_check(const Analysed *analysed)
{
    SpotChecker *checker = spot_checker_new(analysed->program.instance);
    const Expr *misdescribed = spot_check(checker, analysed->relations, analysed->program.frame);
    spot_checker_free(checker);
    return misdescribed == NULL;
}

TEST(a_wrong_relation_is_found)
{
    /* What takes the place of the last access's relation; NULL drops the access. */
    static const struct {
        const char *body, *relation;
    } cases[] = {
        {"v = A[i + 1]", "{ [i] -> [i] : 0 <= i < 1000 }"},
        {"v = A[i + 1]", "{ [i] -> [i + 1] : 0 <= i < 999 }"},
        {"v = A[i + 1]", "{ [i] -> [i + 1] : 0 < i < 1000 }"},
        {"v = A[i + 1]", NULL},
        {"v = A[(i - 500) / 3]", "{ [i] -> [floor((i - 500) / 3)] : 0 <= i < 1000 }"},
        {"int k = 2 * i; k += 1; v = A[k]", "{ [i] -> [2i] : 0 <= i < 1000 }"},
        {"if i > 0 { A[i] = 1 }", "{ [i] -> [i] : 0 <= i < 1000 }"},
        {"v = i < N - 1 ? A[i] : 0", "{ [i] -> [i] : 0 <= i < 1000 }"},
        {"for j in 0 .. i - 1 { B[i][j] = 1 }", "{ [i, j] -> [i, j] : 0 <= j <= i < 1000 }"},
        {"for j in 0 .. 9 { if j == 4 { break } B[i][j] = 1 }", "{ [i, j] -> [i, j] : 0 <= i < 1000 and 0 <= j <= 9 }"},
        {"v = B[i][A[i]]", NULL},
        {"v = A[i]", "{ [i] -> [e] : 0 <= i < 1000 and i <= e <= i + 1 }"},
        {"for j in 0 .. 9 { v = B[i][j]; if j == 4 { break } }", "{ [i, j] -> [i, j] : 0 <= i < 1000 and 0 <= j < 4 }"},
    };
    FOR_EACH (row, cases) {
        g_auto(Analysed) analysed = analyse(row->body);
        assert_true(passes_spot_check(&analysed));
        GPtrArray *accesses = analysed.relations->accesses;
        Access *last = accesses->pdata[accesses->len - 1];
        isl_map_free(last->touched);
        last->touched =
            row->relation != NULL ? isl_map_read_from_str(analyzer_isl(analysed.analyzer), row->relation) : NULL;
        if (row->relation == NULL)
            g_ptr_array_remove(accesses, last);
        if (passes_spot_check(&analysed))
            fail_msg("%s passes as %s", row->body, row->relation);
    }
}

TEST(an_access_that_depends_on_earlier_trips_does_not_pass_as_exact)
{
    static const struct {
        const char *body, *relation;
    } cases[] = {
        {"for j in 0 .. 99 { B[i][v] = 1; v += 2 }", "{ [i, j] -> [i, 0] : 0 <= i < 1000 and 0 <= j <= 99 }"},
        {"for j in 1 .. i { v = 5 } B[i][v] = 1", "{ [i, 0] -> [i, 5] : 0 <= i < 1000 }"},
        {"while v < i { B[i][0] = 1; v += 1 }", "{ [i] -> [i, 0] : 0 <= i < 1000 }"},
    };
    FOR_EACH (row, cases) {
        g_auto(Analysed) analysed = analyse(row->body);
        assert_true(passes_spot_check(&analysed));
        Access *last = analysed.relations->accesses->pdata[analysed.relations->accesses->len - 1];
        assert_false(last->exact);
        last->exact = true;
        isl_map_free(last->touched);
        last->touched = isl_map_read_from_str(analyzer_isl(analysed.analyzer), row->relation);
        if (passes_spot_check(&analysed))
            fail_msg("%s passes as %s", row->body, row->relation);
    }
}

TEST(a_read_is_live_unless_its_own_iteration_wrote_the_element_first)
{
    /* What the body's one read takes from outside. */
    static const struct {
        const char *body, *live;
    } cases[] = {
        {"A[i] = A[i] + 1", "{ [i] -> [i] : 0 <= i < 1000 }"},
        {"A[i] = 1; v = A[i]", "{ [i] -> [e] : false }"},
        {"A[i + 1] = 1; v = A[i]", "{ [i] -> [i] : 0 <= i < 1000 }"},
        {"if i < 10 { A[i] = 1 } v = A[i]", "{ [i] -> [i] : 10 <= i < 1000 }"},
        {"for j in 1 .. 9 { B[i][j] = B[i][j - 1] }", "{ [i] -> [i, 0] : 0 <= i < 1000 }"},
        {"for j in 0 .. 8 { B[i][j] = B[i][j + 1] }", "{ [i] -> [i, j] : 0 <= i < 1000 and 1 <= j <= 9 }"},
        {"for j in 0 .. 4 { B[i][2 * j] = 1 } for j in 0 .. 3 { v += B[i][j] }",
         "{ [i] -> [i, j] : 0 <= i < 1000 and (j = 1 or j = 3) }"},
    };
    FOR_EACH (row, cases) {
        g_auto(Analysed) analysed = analyse(row->body);
        guint read = 0;
        while (relations_access(analysed.relations, read)->is_write)
            read++;
        LiveIn *live_in = live_in_new(analysed.relations);
        g_autoptr(isl_map) expected = isl_map_read_from_str(analyzer_isl(analysed.analyzer), row->live);
        assert_int_equal(isl_map_is_equal(live_in_by_iteration(live_in, read), expected), isl_bool_true);
        live_in_free(live_in);
    }
}

RUN_TESTS(cmocka_unit_test(a_wrong_relation_is_found),
          cmocka_unit_test(an_access_that_depends_on_earlier_trips_does_not_pass_as_exact),
          cmocka_unit_test(a_read_is_live_unless_its_own_iteration_wrote_the_element_first))
