#include "model/eval/frame.h"
#include "tests/support/test.h"

/* "" if the scenario is accepted. */
static char *first_error(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_parse("s.scn", text, &error);
    g_autoptr(Instance) instance = scenario != NULL ? instance_new(scenario, 4, NULL, &error) : NULL;
    g_autoptr(Image) image = instance != NULL ? image_new(instance, &error) : NULL;
    return g_strdup(image == NULL ? error->message : "");
}

TEST(an_error_shows_its_line_and_marks_its_place)
{
    g_autofree char *message = first_error("double total # é\n\t/* é */ totl = 1");
    assert_string_equal(message, "s.scn:2:10: error: 'totl' is not declared\n"
                                 "    2 |  /* é */ totl = 1\n"
                                 "      |          ^~~~\n"
                                 "  hint: did you mean 'total'?");
}

#define LOOP "int A[4], s\nparallel for i in 0 .. 3 "

TEST(each_mistake_is_named)
{
    static const struct {
        const char *text, *message;
    } mistakes[] = {
        {"# nothing", "the scenario is empty"},
        {"int x /* open", "1:7: error: this comment is never closed"},
        {"print \"open", "no closing \""},
        {"int x = 1 @ 2", "unexpected character '@'"},
        {"int x = 09", "'09' is not a number"},
        {"long x = 99999999999999999999", "too large for 64 bits"},
        {"double x = 1e999", "too large for double"},
        {"int x = (1 + 2\nint y", "1:9: error: this '(' has no matching ')'"},
        {"for i in 0 .. 3 {\n", "1:17: error: this '{' has no matching '}'"},
        {"int x; int x", "'x' is already declared, at line 1"},
        {"param P = 2", "'P' is the number of ranks"},
        {"param N = 2; N = 3", "'N' is a parameter"},
        {"for i in 0 .. 3 { i = 1 }", "'i' is a loop's index"},
        {"for i in 0 .. 3 { int k } k = 1", "'k' is not declared"},
        {"int n = 3; int A[n]", "must follow from parameters"},
        {"param N = 0; int A[N]", "'A' has no elements"},
        {"param N = 3; assume N >= 4", "this assumption fails for N = 3"},
        {"param N = 1 / (P - 4)", "integer division by zero"},
        {"double A[1 << 40][1 << 40]", "larger than the limit"},
        {"int A[1][1][1][1][1][1][1][1]", "at most 7 dimensions"},
        {"int A[2] = {1, 2, 3}", "2 elements, but 3 values"},
        {"int A[2][3] = {{1, 2}, {3, 4}}", "don't match the shape"},
        {"int A[2][2] = {{1, 2}, {3}}", "this row has 1 values"},
        {"int A[2][2]; A[0] = 1", "'A' has 2 dimensions, but 1 subscript is given"},
        {"int A[2]; A[0.5] = 1", "a subscript must be an integer"},
        {"int A[2][2]; int x = A(0, 1)", "subscripts go in square brackets"},
        {"int A[2][2]; A[0, 1] = 1", "each subscript has its own brackets"},
        {"for (i = 0; i < 3; i++) { }", "a loop is written 'for i in lo .. hi"},
        {"for i in 1:3 { }", "a range is written 'lo .. hi'"},
        {"#pragma omp parallel for\nfor i in 0 .. 3 { }", "1:1: error: a scenario has no pragmas"},
        {"#define N 8\nint A[N]", "hint: '#define' is a comment here"},
        {"do i = 1, 4", "hint: a loop is written"},
        {"int A[4]; forall (i = 0:3) A(i) = 0", "hint: a forall is written"},
        {"int s; if s .gt. 0 { }", "hint: conditions are C's"},
        {"int s; if s > 0 and s < 2 { }", "hint: conditions are C's"},
        {"int s; if (s > 0) then", "hint: a branch is written"},
        {"real*8 x", "hint: the types are"},
        {"long long k", "hint: the types are"},
        {"const int N = 4", "hint: a constant is written"},
        {"! Fortran", "hint: comments start with"},
        {"double x = 1.0d0", "hint: an exponent"},
        {"for i in 0 .. 3 { continue }", "hint: there is no 'continue'"},
        {"int s; ++s", "hint: write the operator after"},
        {LOOP "reduction(-: s) { s -= 1 }", "hint: subtracting counts as '+'"},
        {LOOP "collapse(2) { }", "hint: list the ranges"},
        {"int A[4]; A[1:3] = 0", "hint: there are no array sections"},
        {"expect bytes = 0", "hint: '==' compares"},
        {"paralel for i in 0 .. 3 { }", "did you mean 'parallel'?"},
        {"double x = sqr(2)", "did you mean 'sqrt'?"},
        {"double x = pow(2)", "takes two arguments"},
        {"double x = 1.5 % 2", "'%' takes integers"},
        {"cdouble z; int b = z < 1", "'<' takes integers or reals"},
        {"int A[2]; A[0] = 1; init A[i] = i", "'init' gives the contents at the start"},
        {"int A[2], B[2]; init A[i] = B[i + 1]", "outside the array"},
        {"int A[2]; double B[2]; swap A, B", "their types differ"},
        {"int a, b; swap a, b", "'a' is a scalar"},
        {"int A[2], B[3]; swap A, B", "their shapes differ"},
        {"if 1 { param N = 2 }", "'param' belongs at the top level"},
        {"int x; expect x == 0", "'expect' can't use the variable 'x'"},
        {"expect violation \"races\"", "no such kind of violation"},
        {"break", "'break' is not inside a loop"},
        {"for t in 0 .. 1 { master { break } }", "'break' can't leave 'master'"},
        {"master { barrier }", "'barrier' can't stand inside 'master'"},
        {"master { parallel for i in 0 .. 1 { } }", "'parallel' can't stand inside 'master'"},
        {LOOP "{ break }", "'break' can't leave a parallel loop"},
        {LOOP "{ print i }", "'print' can't stand inside a parallel loop"},
        {LOOP "{ master { } }", "'master' can't stand inside a parallel loop"},
        {LOOP ", j in 0 .. i { }", "'i' belongs to another range"},
        {LOOP "schedule(dynamic) { }", "'static', the only kind of schedule"},
        {LOOP "onto(2, 2) { }", "one size for each"},
        {LOOP "recv A[i] { }", "add '.lo' or '.hi'"},
        {LOOP "recv A[0 .. s] { s = 1 }", "which the loop writes"},
        {LOOP "recv A[A[0]] { } A[0] = 1", "arrays that are never written"},
        {LOOP "{ s = i.lo }", "in its recv and send clauses"},
        {LOOP "reduction(+: s) { s *= 2 }", "may only be used as 's = s + e'"},
        {LOOP "reduction(+: s) { s = i - s }", "may only be used as"},
        {LOOP "reduction(+: s) { s += s }", "may only be used as"},
        {LOOP "reduction(+: s) { s += 1; A[i] = s }", "may only be used as"},
        {LOOP "reduction(max: s) { s = min(s, i) }", "'s = max(s, e)'"},
        {LOOP "reduction(+: A) { A[i] = A[0] + 1 }", "may only be used as"},
        {LOOP "reduction(+: s) reduction(*: s) { }", "already in a reduction"},
        {"double d; parallel for i in 0 .. 3 reduction(&: d) { }", "'&' can't reduce 'd'"},
    };
    FOR_EACH (mistake, mistakes) {
        g_autofree char *message = first_error(mistake->text);
        assert_contains(message, mistake->message);
        assert_true(g_str_has_prefix(message, "s.scn:"));
    }
}

TEST(keywords_are_names_wherever_no_keyword_can_stand)
{
    static const char *const texts[] = {
        "int work, step, in, for, else; work = 1; for in in step .. work step work { for = in } if 1 { } else = 2",
        "PARAM N = 2; DOUBLE A[N]; Parallel FOR i IN 0 .. N-1 Schedule(STATIC) { A[i] = MAX(i, NaN) }",
        "int max = 1; max = max(max, 2); int print[2]; print[0] = 1; print print[0]",
    };
    FOR_EACH (text, texts) {
        g_autofree char *message = first_error(*text);
        assert_string_equal(message, "");
    }
}

TEST(deep_nesting_is_refused_rather_than_overflowing_the_stack)
{
    static const char *const repeats[][2] = {{"int x = ", "("}, {"int x = ", "- "},      {"int x = 1", "+1"},
                                             {"", "if 1 {"},    {"int x = ", "1 ? 1 :"}, {"", "for i in 0 .. 1 {"}};
    for (size_t i = 0; i < G_N_ELEMENTS(repeats); i++) {
        g_autoptr(GString) text = g_string_new(repeats[i][0]);
        for (int k = 0; k < 100000; k++)
            g_string_append(text, repeats[i][1]);
        g_autofree char *message = first_error(text->str);
        assert_true(strstr(message, "limited to") != NULL || strstr(message, "at most") != NULL);
        assert_true(strlen(message) < 600);
    }
}

RUN_TESTS(cmocka_unit_test(an_error_shows_its_line_and_marks_its_place), cmocka_unit_test(each_mistake_is_named),
          cmocka_unit_test(keywords_are_names_wherever_no_keyword_can_stand),
          cmocka_unit_test(deep_nesting_is_refused_rather_than_overflowing_the_stack))
