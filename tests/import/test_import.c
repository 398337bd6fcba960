/* regsim import: what it translates. */
#include "tests/support/command.h"

#define INPUT(name) "'" REGSIM_SOURCE "/tests/import/inputs/" name ".c'"

static char *imported(const char *arguments)
{
    g_auto(Command) import = regsim("import %s -o s.scn", arguments);
    if (import.status != 0)
        fail_msg("import %s: %s", arguments, import.err);
    return scratch_read_text("s.scn");
}

static char *imported_text(const char *program, const char *options)
{
    scratch_write("p.c", program);
    g_autofree char *arguments = g_strconcat("p.c ", options, NULL);
    return imported(arguments);
}

/* One to a line, and to the last bit, however they were written. */
static char *numbers_in(const char *text)
{
    GString *numbers = g_string_new(NULL);
    for (char *end = NULL; *text != '\0'; text = end > text ? end : text + 1) {
        const double number = g_ascii_strtod(text, &end);
        if (end > text)
            g_string_append_printf(numbers, "%.17g\n", number);
    }
    return g_string_free(numbers, FALSE);
}

static void assert_prints_like(const Command *native, const char *options)
{
    g_autofree char *expected = numbers_in(native->out);
    assert_true(strlen(expected) > 0);
    g_auto(Command) run = regsim("run s.scn --json %s", options);
    assert_ok(&run);
    g_autofree char *printed = json_dumps(report_at(&run, "output"), 0);
    g_autofree char *numbers = numbers_in(printed);
    assert_string_equal(numbers, expected);
}

static void build_natively(const char *source)
{
    g_auto(Command) built = command_line("gcc", "-w -fopenmp -ffp-contract=off %s -lm -o native", source);
    assert_int_equal(built.status, 0);
}

TEST(programs_print_what_gcc_makes_them_print)
{
    static const struct {
        const char *source, *options;
    } programs[] = {
        {INPUT("arithmetic"), ""},
        {INPUT("control"), ""},
        {INPUT("memory"), ""},
        {INPUT("rows"), ""},
        {INPUT("habits"), ""},
        {INPUT("clauses"), ""},
        {INPUT("conversions"), ""},
        {INPUT("teams"), ""},
        {INPUT("serial"), "--parallelize"},
        {INPUT("control"), "--parallelize"},
    };
    FOR_EACH (program, programs) {
        build_natively(program->source);
        g_auto(Command) native = command_line("./native", " ");
        g_autofree char *arguments = g_strjoin(" ", program->source, program->options, NULL);
        g_autofree char *scenario = imported(arguments);
        assert_contains(scenario, "parallel for");
        assert_prints_like(&native, "-n 1");
        assert_prints_like(&native, "-n 4");
        assert_prints_like(&native, "-n 7");
    }
}

TEST(a_command_line_argument_is_a_parameter)
{
    build_natively(INPUT("memory"));
    g_auto(Command) native = command_line("./native", "34");
    g_autofree char *scenario = imported(INPUT("memory"));
    assert_contains(scenario, "param n = 21\n");
    assert_contains(scenario, "double rows[N][M]\n");
    assert_prints_like(&native, "-n 3 -D n=34");
}

TEST(an_option_is_a_parameter)
{
    build_natively(INPUT("rows"));
    g_auto(Command) native = command_line("./native", "-n 14 more");
    g_autofree char *scenario = imported(INPUT("rows"));
    assert_contains(scenario, "double u[n][m]\n");
    assert_prints_like(&native, "-n 3 -D n=14 -D steps=5");
}

TEST(polybench_needs_no_source_for_its_allocator)
{
    g_autofree char *scenario =
        imported_text("void *polybench_alloc_data(unsigned long long, int);"
                      "int main() { float (*a)[5] = polybench_alloc_data(15, sizeof(float)); a[2][4] = 1; }",
                      "");
    assert_contains(scenario, "float a[3][5]\n");
}

TEST(parallelize_takes_the_outermost_independent_loops)
{
    static const char *const lines[] = {
        "\nparallel for i in 0 .. n - 1 {",
        "\n    parallel for j in 0 .. n - 1 {",
        "reduction(+: y) reduction(max: top)",
        "reduction(+: histogram)",
        "serial because of seen",
        "\nparallel for i in 1 .. n - 1 step 2 {",
        "serial because of x",
    };
    g_autofree char *scenario = imported(INPUT("serial") " --parallelize");
    FOR_EACH (line, lines)
        assert_contains(scenario, *line);
}

#define STENCIL(line_end)                                                                                            \
    "void step(int n, double *in, double *out, double weight) {" line_end "  int i;" line_end                        \
    "#pragma omp parallel for \\" line_end " schedule(static, K)" line_end                                           \
    "  for (i = 1; i < n - 1; i++) /* caf\xe9 */" line_end "    out[i] = weight * (in[i - 1] + in[i + 1]);" line_end \
    "}" line_end

TEST(a_function_reads_as_if_a_person_wrote_it)
{
    g_autofree char *scenario = imported_text(STENCIL("\n"), "--function step -DK=2");
    assert_string_equal(scenario, "# step() of p.c, translated by regsim import\n"
                                  "param n = 64\n"
                                  "param weight = 1.0625\n"
                                  "param K = 2\n\n"
                                  "double in[n]\n"
                                  "init in[i] = ((3 * i + 1) % 17 + 1) / 17.0\n"
                                  "double out[n - 1]\n"
                                  "init out[i] = ((3 * i + 2) % 17 + 1) / 17.0\n\n"
                                  "parallel for i in 1 .. n - 2 schedule(static, K) {  # line 5\n"
                                  "  out[i] = weight * (in[i - 1] + in[i + 1])  # line 6\n"
                                  "}\n");
    g_autofree char *from_windows = imported_text("\xef\xbb\xbf" STENCIL("\r\n"), "--function step -D K=2");
    assert_string_equal(from_windows, scenario);
}

TEST(made_up_numbers_leave_loops_something_to_do)
{
    static const struct {
        const char *type, *statement, *value;
    } uses[] = {
        {"int", "for (int i = x; i < n - x; i++) a[i] = 1;", "1"},
        {"int", "for (int i = 0; i < n; i += x) a[i] = 1;", "2"},
        {"int", "for (int i = 0; i < n - x; i++) for (int j = 0; j < x; j++) a[i] += a[i + j];", "4"},
        {"int", "int blocks = n / x; for (int i = 0; i < blocks; i++) a[i] = 1;", "4"},
        {"int", "for (int i = 0; i < n; i += 1 << x) a[i] = 1;", "2"},
        {"int", "a[x] = 1;", "1"},
        {"int", "for (int i = 0; i < x; i++) a[i] = a[x - 1];", "64"},
        {"double", "while (a[0] > x) a[0] /= 2;", "0.5"},
    };
    FOR_EACH (use, uses) {
        g_autofree char *program =
            g_strdup_printf("void f(int n, double a[n], %s x) { %s }", use->type, use->statement);
        g_autofree char *scenario = imported_text(program, "--function f");
        g_autofree char *line = g_strdup_printf("param x = %s\n", use->value);
        assert_contains(scenario, line);
    }
    g_autofree char *called = imported_text("void f(int n, int k, double a[n]) { a[k] = 1; }\n"
                                            "int main() { double a[9]; int n = 0, k = 0; n = 9; f(n, k, a); }",
                                            "--function f");
    assert_contains(called, "param n = 64\nparam k = 0\n");
}

TEST(what_follows_from_a_macro_follows_its_parameter)
{
    scratch_write(
        "p.c", "#include <stdio.h>\n#ifndef N\n#define N 10\n#endif\nenum { J = N, K };\ndouble cube[2][3][N];\n"
               "int main() { int from = -N; size_t end = 3; long trips = 0; for (int i = from; i < end; i++) trips++;\n"
               "printf(\"%d %zu %zu %ld\", K, sizeof(short[N][K]), sizeof cube[0][0], trips); }");
    build_natively("p.c -DN=23");
    g_auto(Command) native = command_line("./native", " ");
    g_autofree char *scenario = imported("p.c");
    assert_contains(scenario, "param N = 10\n");
    assert_prints_like(&native, "-D N=23");
}

TEST(a_loop_that_is_independent_only_at_its_default_size_stays_serial)
{
    g_autofree char *scenario =
        imported_text("#define N 50\ndouble a[N + 100], flat[N * N];\nint main() {\n"
                      "for (int i = 0; i < N; i++) a[i + 100] = a[i];\n"
                      "for (int r = 0; r < N; r++) for (int c = 0; c < N; c++) flat[r * N + c] = 1; }",
                      "--parallelize");
    assert_contains(scenario, "serial because of a");
    assert_contains(scenario, "parallel for r");
}

TEST(a_long_chain_of_sizes_is_followed_once)
{
    g_autoptr(GString) program = g_string_new("int main() { int n0 = 9;");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(program, "int n%d = n%d + n%d - n%d;", i + 1, i, i, i);
    g_string_append(program, "double a[n60 * n60]; for (int i = 0; i < n60; i++) a[i * n60] = 1; }");
    g_autofree char *scenario = imported_text(program->str, "--parallelize");
    assert_contains(scenario, "parallel for i in 0 .. n60 - 1");
}

TEST(a_date_is_left_out)
{
    g_autofree char *scenario = imported_text(
        "#include <stdio.h>\n#include <time.h>\n"
        "int main() { static char text[40]; time_t now = time(NULL); const struct tm *parts = localtime(&now);\n"
        "strftime(text, 40, \"%Y\", parts); printf(\"on %s\", text); }",
        "");
    assert_contains(scenario, "print \"on\", \"?\"");
}

TEST(a_function_may_be_in_another_file)
{
    scratch_write("fill.c",
                  "void fill(int *a, int n) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] = i; }");
    g_autofree char *scenario = imported_text("void fill(int *, int); int main() { int a[5]; fill(a, 5); }", "fill.c");
    assert_contains(scenario, "parallel for i in 0 .. 4 {  # fill.c, line 3\n");
}

TEST(each_file_is_compiled_by_itself)
{
    scratch_write("t.h",
                  "typedef struct { int unused; } thing;\nenum { N = 9 };\nextern double a[];\nextern int step;\n"
                  "static int calls;\nstatic int count(void) { return ++calls; }\nvoid fill(void);\n");
    scratch_write("fill.c", "#include \"t.h\"\n#define K 2\ndouble a[N];\nstatic int own(void) { return K; }\n"
                            "void fill(void) { step += count();\n#pragma omp parallel for\n"
                            "for (int i = 0; i < N; i++) a[i] = i * step + own(); }");
    scratch_write("p.c", "#include <stdio.h>\n#include \"t.h\"\n#define K 5\nint step = 3;\n"
                         "static int own(void) { return K; }\nint main() { count(); count(); fill();\n"
                         "printf(\"%g %d %d %d\", a[8], step, calls, own()); }");
    build_natively("p.c fill.c");
    g_auto(Command) native = command_line("./native", " ");
    static const char *const orders[] = {"p.c fill.c", "fill.c p.c"};
    FOR_EACH (order, orders) {
        g_free(imported(*order));
        assert_prints_like(&native, "-n 3");
    }
}

static void assert_names(const char *command, const char *place)
{
    g_auto(Command) done = regsim("%s", command);
    g_autofree char *all = g_strconcat(done.out, done.err, NULL);
    assert_contains(all, place);
}

TEST(errors_and_tables_name_the_c_line)
{
    scratch_write("sum.c", "double sum(double *a) { double s = 0;\n#pragma omp parallel for\n"
                           "for (int i = 0; i < 8; i++)\ns += a[i];\nreturn s; }");
    g_free(imported_text("double sum(double *);\nint main() { double a[8]; sum(a); }", "sum.c"));
    g_auto(Command) run = regsim("run s.scn -n 2 --json");
    assert_string_equal(report_text(&run, "violations.0.c_file"), "sum.c");
    assert_int_equal(json_integer_value(report_at(&run, "violations.0.c_line")), 4);
    assert_names("run s.scn -n 2", "(from sum.c:4) [race]");
    assert_names("sweep s.scn -n 2,3", "(from sum.c:4)");
    assert_names("prove s.scn", "(from sum.c:4)");

    g_free(imported_text("#define N 8\nint a[9];\nint main() {\n#pragma omp parallel for\n"
                         "for (int i = 0; i < N; i++) a[i] = i * 2.5;\n\nprintf(\"# line 1: %d\", 1 / a[N - 7]); }",
                         ""));
    assert_names("run s.scn -n 2", " p.c:5 ");
    assert_names("explain s.scn -n 2", "(from p.c:5)");
    assert_names("run s.scn -n 2 -D N=7", "(from p.c:7)");
    assert_names("sweep s.scn -n 2,3 -D N=7", "(from p.c:7)");
}

TEST(a_statement_without_a_comment_has_its_loops_c_line)
{
    static const char loops[] = "double a[9]\nfor t in 0 .. 1 {  # line 3\n"
                                "  parallel for i in 0 .. 7 {  # line 5: a, line 9\n"
                                "    for j in 0 .. 0 {  # line 6\n    }\n    a[i] = a[i + 1]\n  }\n}\n";
    g_autofree char *titled = g_strconcat("# main() of old.c, translated by regsim import\n", loops, NULL);
    scratch_write("s.scn", titled);
    assert_names("run s.scn -n 2", "(from old.c:5) [race]");
    scratch_write("s.scn", loops);
    g_auto(Command) own = regsim("run s.scn -n 2 --json");
    assert_null(strstr(own.out, "c_line"));
}

TEST(a_race_at_another_size_is_found_by_prove)
{
    g_autofree char *scenario =
        imported_text("#define N 50\ndouble a[N + 100];\nint main() {\n#pragma omp parallel for\n"
                      "for (int i = 0; i < N; i++) a[i + 100] = a[i]; a[0] = a[120] + a[N - 3]; }",
                      "");
    assert_contains(scenario, "assume N >= 21\n");
    g_auto(Command) run = regsim("run s.scn -n 3 --json");
    assert_ok(&run);
    g_auto(Command) proof = regsim("prove s.scn");
    assert_int_equal(proof.status, 1);
    assert_contains(proof.out, "N = 101");
}

TEST(a_programs_races_are_kept)
{
    static const struct {
        const char *clauses, *body;
    } loops[] = {
        {"", "{ t = a[i]; b[i] = t; }"},
        {"", "t = 1;"},
        {"", "for (j = 0; j < 2; j++) b[i] += j;"},
        {"", "t += a[i];"},
        {"", "{ p = &b[i]; *p = 1; }"},
        {"", "b[j++] = 1;"},
        {"", "b[i] = count();"},
        {"", "mark();"},
        {"", "{ a[i] = 1; printf(\"%g\", a[i + 1]); }"},
        {"", "{ a[i] = 1; assert(a[i + 1] >= 0); }"},
        {"", "{ if (i == 3) t = 2; ignore(t); }"},
        {"", "{ a[i] = 1; b[i] = pick(i > 9, a[i + 1]); }"},
        {"", "{ rows[i / 2] = malloc(8); }"},
        {"", "{ rows[i] = malloc(8); free(rows[7 - i]); }"},
        {"firstprivate(p)", "p[i / 2] = i;"},
        {"collapse(2)", "for (j = 0; j < 2; j++) b[i] += j;"},
        {"collapse(2)", "for (j = 0; j <= i; j++) b[i] += j;"},
        {"schedule(dynamic)", "a[i] = a[i + 1];"},
    };
    FOR_EACH (loop, loops) {
        g_autofree char *program =
            g_strdup_printf("#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
                            "int count(void) { static int n; return ++n; }\nvoid ignore(double x) {}\n"
                            "int i, marks[9]; void mark(void) { marks[i] = 1; }\n"
                            "double pick(int wanted, double x) { return wanted ? x : 0; }\n"
                            "int main() { double a[9], b[9], t = 0, *p = a, **rows = malloc(64); int j = 0;\n"
                            "#pragma omp parallel for %s\nfor (i = 0; i < 8; i++) %s }",
                            loop->clauses, loop->body);
        g_autofree char *scenario = imported_text(program, "");
        g_auto(Command) run = regsim("run s.scn -n 2 --json");
        if (run.status != 1 || strcmp(report_text(&run, "violations.0.kind"), "race") != 0)
            fail_msg("no race in:\n%s", scenario);
    }
}

TEST(only_import_loads_libclang)
{
    g_auto(Command) libraries = command_line("ldd", "'%s'", REGSIM_BINARY);
    assert_contains(libraries.out, "simgrid");
    assert_null(strstr(libraries.out, "clang"));

    g_auto(Command) copied = command_line("cp", "'%s' alone", REGSIM_BINARY);
    assert_int_equal(copied.status, 0);
    g_auto(Command) alone = command_line("./alone", "import %s", INPUT("serial"));
    assert_refused(&alone, "install libclang-19-dev");
}

RUN_TESTS(cmocka_unit_test(programs_print_what_gcc_makes_them_print),
          cmocka_unit_test(a_command_line_argument_is_a_parameter),
          cmocka_unit_test(parallelize_takes_the_outermost_independent_loops),
          cmocka_unit_test(a_function_reads_as_if_a_person_wrote_it),
          cmocka_unit_test(made_up_numbers_leave_loops_something_to_do),
          cmocka_unit_test(what_follows_from_a_macro_follows_its_parameter),
          cmocka_unit_test(a_loop_that_is_independent_only_at_its_default_size_stays_serial),
          cmocka_unit_test(a_long_chain_of_sizes_is_followed_once), cmocka_unit_test(a_date_is_left_out),
          cmocka_unit_test(an_option_is_a_parameter), cmocka_unit_test(polybench_needs_no_source_for_its_allocator),
          cmocka_unit_test(a_function_may_be_in_another_file),
          cmocka_unit_test(a_race_at_another_size_is_found_by_prove), cmocka_unit_test(a_programs_races_are_kept),
          cmocka_unit_test(each_file_is_compiled_by_itself), cmocka_unit_test(errors_and_tables_name_the_c_line),
          cmocka_unit_test(a_statement_without_a_comment_has_its_loops_c_line),
          cmocka_unit_test(only_import_loads_libclang))
