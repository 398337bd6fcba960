/* regsim import: what it refuses, and where. */
#include "tests/support/command.h"

/* The statements start on line 2. An @ stands for a line with `#pragma omp`, up to the next @. */
static Command import_statements(const char *statements)
{
    g_auto(GStrv) pieces = g_strsplit(statements, "@", -1);
    g_autoptr(GString) program =
        g_string_new("void *malloc(unsigned long), *calloc(unsigned long, unsigned long), free(void *); int atoi(const "
                     "char *); double omp_get_wtime(void); "
                     "int down(int n) { return n ? down(n - 1) : 0; } "
                     "int main(int argc, char **argv) { double a[20], b[20], x = 0, *p = a, *q = b; int i;\n");
    for (guint i = 0; pieces[i] != NULL; i++)
        g_string_append_printf(program, i % 2 == 1 ? "\n#pragma omp %s\n" : "%s", pieces[i]);
    scratch_write("p.c", g_string_append(program, "\n}\n")->str);
    return regsim("import p.c -o refused.scn");
}

#define LOOP "for (i = 0; i < 10; i++) "
#define WORK "@parallel for@" LOOP "a[i] = 1;"
#define WRITE_THEN(clauses) "@parallel@{@for nowait " clauses "@" LOOP "a[i] = 1;"

static const struct {
    const char *statements;
    int line;
    const char *reason;
} untranslatable[] = {
    {"@parallel for@" LOOP "{@critical@x++; }", 5, "'critical'"},
    {"@parallel for@" LOOP "{@atomic@x++; }", 5, "'atomic'"},
    {"@task@x = 1;", 3, "'task'"},
    {"@parallel sections@{ x = 1; }", 3, "'parallel sections'"},
    {"static int own;@threadprivate(own)@", 3, "'threadprivate'"},
    {"@parallel@a[omp_get_thread_num()] = 1;", 4, "omp_get_thread_num()"},
    {"@parallel for ordered@" LOOP "a[i] = 1;", 3, "'ordered'"},
    {"static int sum;@for reduction(+: sum)@" LOOP "a[i] = sum += 1;", 4, "may only be updated"},
    {"\n#define OMP(x) _Pragma(#x)\nOMP(omp parallel for) " LOOP "x++;", 4, "a macro puts together"},
    {"@parallel@x = 1;", 4, "every thread writes the shared 'x'"},
    {"@parallel@{@for nowait@" LOOP "a[i] = 1;@for@" LOOP "b[i] = a[i + 1]; }", 8, "may race on 'a'"},
    {"@parallel@{@master@x = 1;@for@" LOOP "b[i] = x; }", 8, "may race on 'x'"},
    {"@parallel@{ double own = a[3];@for@" LOOP "a[i] = own; }", 6, "may race on 'a'"},
    {"@parallel@for (int t = 0; t < 2; t++) {@for nowait@" LOOP "a[i] += t; }", 6, "may race on 'a'"},
    {"@parallel@while (x < 3) {@single@x++; }", 5, "may race on 'x'"},
    {"@parallel@{ if (argv == 0 || x > 0) {@barrier@}@single nowait@b[0] = 1;@single@b[0] = 2; }", 9,
     "may race on 'b'"},
    {"@simd@" LOOP "a[i + 1] = a[i];", 4, "lanes"},
    {"@parallel for firstprivate(x)@" LOOP "a[i] = x++;", 4, "its own 'x'"},
    {"@parallel for firstprivate(b)@" LOOP "b[0] = i;", 3, "its own copy of 'b'"},
    {"@parallel@{ double own[1] = {0};@for@" LOOP "own[0] = i; }", 6, "its own 'own'"},
    {"@parallel reduction(+: x)@x++;", 4, "depends on the threads"},
    {"@parallel for reduction(+: x)@" LOOP "a[i] = x += 1;", 4, "reduction variable 'x'"},
    {"@parallel for reduction(+: a[0:3])@" LOOP "a[i]++;", 3, "the whole array"},
    {"@parallel for@" LOOP "if (a[i] < 0) exit(1);", 4, "may end here"},
    {"@parallel for@" LOOP "a[i] = rand();", 4, "left to chance"},
    {"p = &x;@parallel for reduction(+: x)@" LOOP "*p += i;", 4, "not the reduction's copy"},
    {"@parallel@{@single nowait@" LOOP "a[i] = 1;@single@" LOOP "b[i] = 1; }", 7, "may race on 'i'"},
    {"@parallel@{@for nowait@" LOOP "p[i] = 1;@single@p = b; }", 8, "sets the pointer 'p'"},
    {"p = malloc(80);@parallel@{@for nowait@" LOOP "p[i] = 1;@single@free(p); }", 8, "is freed"},
    {"@simd@" LOOP "x += a[i];", 4, "lanes"},
    {"@parallel for firstprivate(x)@" LOOP "{ for (int j = 0; j < i; j++) x = j; a[i] = x; }", 4, "its own 'x'"},
    {LOOP "{ double *u = a, *v = b, *t = u; t = u; u = v; v = t; }", 2, "also used as"},
    {"int **m = malloc(16); " LOOP "for (int r = 0; r < 2; r++) m[r] = calloc(2, 4);", 2, "again and again"},
    {"i = 4; double v[i]; i = 2; x = sizeof v;", 2, "the size of 'v'"},
    {"double *t;@parallel firstprivate(p, q)@{ t = p; p = q; q = t; }", 4, "the shared 't'"},
    {"@parallel@{@master@{ double *t = p; p = q; q = t; } double *own = p;@barrier@@for@" LOOP "own[i] = 1; }", 6,
     "may copy a pointer"},
    {"@parallel@for (int k = 0; k < 2; k++) { double *own = p;@barrier@@master@{ double *t = p; p = q; q = t; } }", 4,
     "may copy a pointer"},
    {"@parallel for private(x)@" LOOP "a[i] = x;", 4, "nothing sets"},
    {"@simd reduction(+: x)@" LOOP "{ x += a[i]; b[i] = x; }", 4, "lanes"},
    {"@parallel for collapse(2) lastprivate(x)@" LOOP "for (int j = i; j < 5; j++) x = j;", 3, "'lastprivate'"},
    {"void done(int *); int own __attribute__((cleanup(done))) = 1;", 2, "makes a call"},
    {"double **m = malloc(80); p = malloc(160); " LOOP "m[i] = p + i;", 2, "fill their block"},
    {"double **m = malloc(80); p = malloc(160); " LOOP "m[i] = p + 2 * (9 - i);", 2, "array of pointers"},
    {"double **m = malloc(80); p = malloc(160); p[0] = 1; " LOOP "m[i] = p + 2 * i;", 2, "before it is cut"},
    {"double **m = malloc(80); " LOOP "m[i] = a + 2 * i; a[0] = 1;", 2, "from one malloc"},

    {"char text[9];@parallel@{@for nowait@" LOOP "a[i] = 1;@master@sprintf(text, \"%f\", a[9]); }", 7,
     "may race on 'a'"},
    {"@parallel@{@for reduction(+: x) nowait@" LOOP "x += 1;@master@printf(\"%f\", x / omp_get_wtime()); }", 7,
     "may race on 'x'"},
    {"@parallel@x = omp_get_wtime();", 4, "omp_get_wtime()"},
    {"@parallel for private(x)@" LOOP "{ for (int j = 0; j < i % 3; j++) x = j; a[i] = x; }", 4, "its own 'x'"},
    {"@parallel for private(b)@" LOOP "{ b[i] = 1; a[i] = b[0]; }", 4, "its own 'b'"},
    {"double **m = malloc(16); m[0] = malloc(8); m[1] = malloc(16); m[1][0] = 1;", 2, "different lengths"},
    {"int **m = malloc(16); " LOOP "m[i % 2] = calloc(2, 4);", 2, "again and again"},
    {"x = down(3);", 1, "recursive"},
    {"x = solve(3);", 2, "solve() is not defined"},
    {"goto end; end:;", 2, "'goto'"},
    {"struct { int m; } s; s.m = 1;", 2, "member of a struct"},
    {"if (x > 0) p = b;\np[0] = 1;", 3, "depends on a branch"},
    {LOOP "*p++ = 1;", 2, "changes from one iteration"},
    {LOOP "{ a[0] = 1; double *t = p; p = q; q = t; }", 2, "also used as 'a'"},
    {LOOP "{ double *t = p; p = q; q = t; }\nx = b[0];", 3, "has been swapped"},
    {"((float *)a)[1] = 1;", 2, "another type"},
    {"double m[4][5], (*r)[4] = (void *)m; r[1][1] = 1;", 2, "rows of different lengths"},
    {"i = 3; i++; double v[i]; v[0] = 1;", 2, "the size of 'v'"},
    {"i = atoi(argv[1]);", 2, "no default"},
    {"if (argc != 2) return 1;", 2, "without arguments"},
    {"while (omp_get_wtime() < 1) x++;", 2, "omp_get_wtime()"},
    {"memset(a, 1, sizeof a);", 2, "memset()"},
    {"memset(a, 0, 12);", 2, "whole elements"},
    {"memcpy(a, b, 20);", 2, "whole elements"},
    {WRITE_THEN("schedule(static)") "@for schedule(static)@" LOOP "b[i] = a[i + 1]; }", 8, "may race"},
    {WRITE_THEN("schedule(static)") "@for@" LOOP "b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(dynamic)") "@for schedule(dynamic)@" LOOP "b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(static, 2)") "@for schedule(static)@" LOOP "b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(static, 2)") "@for schedule(static, 3)@" LOOP "b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(static)") "@for simd schedule(static)@" LOOP "b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(static)") "@for schedule(static)@for (i = 0; i < 9; i++) b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(static)") "@for schedule(static)@for (i = 9; i >= 0; i--) b[i] = a[i]; }", 8, "may race"},
    {WRITE_THEN("schedule(static)") "@for schedule(static)@for (i = 1; i < 11; i++) b[i] = a[i]; }", 8, "may race"},
    {"@parallel@{@for nowait schedule(static) reduction(+: a)@" LOOP "a[i]++;@for schedule(static)@" LOOP
     "b[i] = a[i]; }",
     8, "may race"},
    {"@parallel@for (int t = 5; t < 9; t++) {@for nowait schedule(static)@for (i = 0; i < t; i++) a[i]++; }", 6,
     "may race"},
    {"@parallel@{@for nowait@" LOOP "a[i] = x;@master@x = omp_get_wtime(); }", 6, "omp_get_wtime()"},
    {"x = omp_get_wtime(); if (a[0] > 0) x = 1;\nwhile (x < 3) x++;", 3, "omp_get_wtime()"},
    {LOOP "{ while (x < 3) x++;\nx = omp_get_wtime(); }", 2, "omp_get_wtime()"},
    {LOOP "{ x = omp_get_wtime(); if (a[i] > 0) break; x = 0; }\nwhile (x < 3) x++;", 3, "omp_get_wtime()"},
    {"@parallel private(x)@{ x = omp_get_wtime();@master@x = 0;@for@" LOOP "a[i] = x; }", 8, "omp_get_wtime()"},
    {"i = 3; a[i] = 1; i = omp_get_wtime(); double v[i]; v[0] = 1;", 2, "the size of 'v'"},
    {"char *name = argc > 1 ? argv[1] : 0;" WORK "\nif (!name) return 1;" WORK, 5, "without arguments"},
    {"char *name = 0; if (argc > 1) name = argv[1];\nif (name) {" WORK "}", 3, "without arguments"},
    {"int n = 0; if (argc > 1) n = atoi(argv[1]);\nif (n < 1) return 1;" WORK, 3, "without arguments"},
    {"if (argc > 1) x = atoi(argv[1]);\nif (x <= 0) return 1;" WORK, 3, "without arguments"},
    {"int bad = 0; if (argc < 2) bad = 1;\nif (!bad) {" WORK "}", 3, "without arguments"},
    {"x = ;", 2, "expected expression"},
    {"\n#include \"absent.h\"", 3, "-I"},
};

TEST(what_cannot_be_translated_is_refused_at_its_line)
{
    FOR_EACH (one, untranslatable) {
        g_auto(Command) import = import_statements(one->statements);
        g_autofree char *place = g_strdup_printf("p.c:%d:", one->line);
        if (import.status != 2 || !g_str_has_prefix(import.err, place) || strstr(import.err, one->reason) == NULL)
            fail_msg("%s\ngave %d: %s", one->statements, import.status, import.err);
        assert_null(scratch_read("refused.scn"));
    }
}

TEST(all_refusals_are_listed_and_none_that_follows_from_another)
{
    g_auto(Command) import = import_statements("struct { double *v; int n; } s; p = s.v; p[0] = 1; q = p; q[1] = 2;\n"
                                               "int n = atoi(argv[1]); double v[n]; v[0] = 1;\n"
                                               "switch (n) { case 1: break; default: goto end; }\n"
                                               "if (first(n)) x = second(n);"
                                               "@parallel for ordered@" LOOP "{@critical@x += down(i); }"
                                               "@parallel@x = 1;\nend: while (omp_get_wtime() < 1) a[0]++;");
    assert_int_equal(import.status, 2);
    g_autoptr(GRegex) details =
        g_regex_new("^p\\.c:(\\d+):\\d+: error: (\\S+ \\S+).*\n.*\n.*\n", G_REGEX_MULTILINE, 0, NULL);
    assert_contains(import.err, "\nregsim: hint: ");
    *strstr(import.err, "regsim: hint: ") = '\0';
    g_autofree char *list = g_regex_replace(details, import.err, -1, 0, "\\1 \\2; ", 0, NULL);
    assert_string_equal(list,
                        "1 'down' is; 2 'v' is; 3 this atoi(); 4 'switch' can't; 4 'goto' can't; 5 first() is; "
                        "5 second() is; 6 OpenMP's clause; 8 OpenMP's 'critical'; 11 every thread; 12 this depends; ");
}

TEST(files_that_would_not_link_rightly_are_refused)
{
    static const struct {
        const char *other, *reason;
    } cases[] = {
        {"double a[4]; double f(double x) { return x; }", "'a' is declared as 'double *'"},
        {"double *a; float f(double x) { return x; }", "'f' is declared as"},
        {"double *a; static double f(double x) { return x; }", "f() is not defined"},
        {"double *a; int main() {}", "'main' is already defined at p.c:1"},
    };
    scratch_write("p.c", "extern double *a; double f(double); int main() { double x = f(1); a = &x; }");
    FOR_EACH (one, cases) {
        scratch_write("other.c", one->other);
        g_auto(Command) import = regsim("import p.c other.c");
        assert_refused(&import, one->reason);
    }
}

TEST(independent_work_needs_no_barrier)
{
    static const char *const regions[] = {
        "@parallel@{@for nowait@" LOOP "a[2 * i] = 1;@for@" LOOP "b[i] = a[2 * i + 1]; }",
        "int n = 4; for (int k = 0; k < n; k++) {@simd@for (i = 0; i < n; i++) a[k * n + i] += b[k * n]; }",
        "@parallel@for (int k = 0; k < 2; k++) { double *own = p;@for@" LOOP
        "own[i]++;@master@{ double *t = p; p = q; q = t; }@barrier@}",
        "double **m = malloc(80);@parallel for@" LOOP "{ m[i] = malloc(16); m[i][1] = i; }@parallel for@" LOOP
        "free(m[i]);",
        "@parallel@{@master@a[10] = 1;@master@a[10]++;@for@" LOOP "a[i] = x; }",
        "@parallel@{@for nowait@" LOOP "a[i] = 1;@barrier@@single@x = a[3]; }",
    };
    FOR_EACH (region, regions) {
        g_auto(Command) import = import_statements(*region);
        assert_int_equal(import.status, 0);
        g_auto(Command) run = regsim("run refused.scn -n 3 --json");
        assert_ok(&run);
    }
}

TEST(bad_usage_names_its_cause)
{
    static const struct {
        const char *arguments, *message;
    } cases[] = {
        {"", "no C file"},
        {"absent.c", "absent.c"},
        {"k.c", "--function takes kernel"},
        {"k.c --function kernel", "the size of 'a'"},
        {"shares.c --function f", "not inside 'omp parallel'"},
        {"shares.c --function f", "'regsim instrument gcc -fopenmp"},
        {"k.cpp", "'regsim instrument g++ -fopenmp"},
        {"k.c k.F90", "'regsim instrument gfortran -fopenmp"},
        {"k.c -o k.c", "a C file's name"},
        {"k.c -o absent/k.scn", "cannot write"},
    };
    scratch_write("shares.c", "void f(int a[9]) {\n#pragma omp for\nfor (int i = 0; i < 8; i++) a[i] = a[i + 1]; }");
    scratch_write("k.c", "void kernel(double *a, int *where) { a[where[0]] = 1; }");
    FOR_EACH (one, cases) {
        g_auto(Command) import = regsim("import %s", one->arguments);
        assert_refused(&import, one->message);
    }
}

RUN_TESTS(cmocka_unit_test(what_cannot_be_translated_is_refused_at_its_line),
          cmocka_unit_test(independent_work_needs_no_barrier),
          cmocka_unit_test(all_refusals_are_listed_and_none_that_follows_from_another),
          cmocka_unit_test(files_that_would_not_link_rightly_are_refused), cmocka_unit_test(bad_usage_names_its_cause))
