/* Matrices and numbers from text files, and ownership by a table or a graph. */
#include "tests/support/command.h"

#define HEADER "%%MatrixMarket matrix coordinate "
#define MATRIX "matrix(N, NNZ) start, col, val from \"m.mtx\"\n"
#define PARTS "int part[6]; double x[6], y[6]\ninit part from \"m.part\"\ndistribute(indirect(part)) x, y\n"
#define RING(format)                                                                                            \
    "param N = 256; int start[N+1], col[N]; double x[N], y[N]\ninit start[i] = i\ninit col[i] = (i + 37) % N\n" \
    "distribute(" format ") x, y\nparallel for i in 0 .. N-1 on y[i] { y[i] = x[col[i]] }"

TEST(a_matrix_loads_as_people_have_it)
{
    static const char *const cases[][2] = {
        {HEADER "real general\n% note\n\n2 2 3\n2 1 -1.5\n1 2 2.5D+00\n1 1 1e1\n", "0 0 10|0 1 2.5|1 0 -1.5"},
        {"\xef\xbb\xbf%%MATRIXMARKET Matrix Coordinate Pattern Symmetric\r\n 2\t2 2\r\n2 1\r\n2 2",
         "0 1 1|1 0 1|1 1 1"},
        {HEADER "integer general\r3 3 3\r3 3 4\r1 1 0\r3 3 5\r\r", "0 0 0|2 2 9"},
        {HEADER "real skew-symmetric\n2 2 1\n2 1 3\n", "0 1 -3|1 0 3"},
        {HEADER "complex hermitian\n2 2 1\n2 1 3 0.5\n", "0 1 -2|1 0 8"},
    };
    FOR_EACH (row, cases) {
        scratch_write("m.mtx", (*row)[0]);
        g_auto(Command) run = run_text(MATRIX "for i in 0 .. N-1 { for k in start[i] .. start[i+1] - 1 {\n"
                                              "print i, col[k], real(val[k]) + 10 * imag(val[k]) } }",
                                       "-n 1");
        assert_printed(&run, (*row)[1]);
    }
    scratch_write("m.mtx", HEADER "pattern general\n2 5 1\n2 5\n");
    g_auto(Command) wide = run_text("matrix(M, N, NNZ) s, c, v from \"m.mtx\"\nprint M, N, NNZ, c[0]", "-n 1");
    assert_printed(&wide, "2 5 1 4");
}

TEST(a_damaged_matrix_gets_its_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "m.mtx:1: the header is missing"},
        {"\x1f\x8b\x08", "m.mtx:1: this file is compressed"},
        {"%%MatrixMarket matrix array real general\n", "m.mtx:1: expected 'coordinate'"},
        {HEADER "real\n", "m.mtx:1: the header ends where"},
        {HEADER "real general\n% only\n", "m.mtx:2: the file ends before the line of sizes"},
        {HEADER "real general\n99999999999 2 1\n", "m.mtx:2: the number of rows is 99999999999"},
        {HEADER "real symmetric\n2 3 1\n", "m.mtx:2: a matrix with a symmetry must be square"},
        {HEADER "real general\n2 2 2\n1 1 1\n0 1 1\n", "m.mtx:4: the row index is 0, but must be from 1 to 2"},
        {HEADER "real general\r\n2 2 1\r\n1 1 abc\r\n", "m.mtx:3: expected the entry's value, not 'abc'"},
        {HEADER "real general\n2 2 1\n1 1\n", "m.mtx:3: the line ends where the entry's value should be"},
        {HEADER "real general\n2 2 1\n1 1 1,5\n", "m.mtx:3: expected the end of the line"},
        {HEADER "real general\n2 2 3\n1 1 1\n", "m.mtx:3: the file ends after 1 of its 3 entries"},
        {HEADER "real general\n2 2 1\n1 1 1\n2 2 1\n", "m.mtx:4: the file has more than the 1 entries"},
        {HEADER "real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "m.mtx:4: this entry mirrors that on line 3"},
        {HEADER "real general\n2 3 1\n1 1 1\n", "2 rows but 3 columns"},
    };
    FOR_EACH (row, cases) {
        scratch_write("m.mtx", (*row)[0]);
        g_auto(Command) run = run_text(MATRIX, "-n 1");
        assert_refused(&run, (*row)[1]);
    }
    scratch_write("m.mtx", HEADER "real general\n2 2 1\n1 1 1\n");
    g_auto(Command) defined = run_text(MATRIX, "-D N=3");
    assert_refused(&defined, "'N' comes from the matrix's file");
}

TEST(a_text_file_fills_an_array_row_by_row)
{
    scratch_write("v.txt", "\xef\xbb\xbf# values\r\n1, 2, 3.000e+00\r\n\r\n4\t5 6");
    g_auto(Command) run = run_text("int colmajor a[2][3]\ninit a from \"v.txt\"\nprint a[0][2], a[1][0]", "-n 1");
    assert_printed(&run, "3 4");
}

TEST(a_damaged_partition_gets_its_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"0\n1\n2\n", "m.part:3: the file ends after 3 values, but the array has 6"},
        {"0\n1\n2\n0\n1\n2\n0\n", "m.part:7: the file has more values"},
        {"0\n1.5\n", "m.part:2: expected a whole number of type int32, not '1.5'"},
        {"0\n4294967296\n", "m.part:2: expected a whole number"},
        {"0\n\n1\n2\n3\n0\n0\n", "m.part:5: part[3] is 3, but this run's ranks are 0 to 2"},
        {"-1 0 0 0 0 0", "m.part:1: part[0] is -1"},
    };
    FOR_EACH (row, cases) {
        scratch_write("m.part", (*row)[0]);
        g_auto(Command) run = run_text(PARTS, "-n 3");
        assert_refused(&run, (*row)[1]);
    }
}

/* Of the five neighbouring pairs, four have different owners. */
TEST(elements_and_iterations_lie_where_the_table_says)
{
    static const char *const statements[] = {"parallel for i in 1 .. 5 on y[i] { y[i] = x[i-1] }",
                                             "parallel for i in 5 .. 1 step -1 on y[i+6] { y[i] = x[i-1] }",
                                             "forall i in 1 .. 5 { y[i] = x[i-1] }",
                                             "forall i in 0 .. 4 { y[i] = x[i + 1 + 0 * part[i]] }",
                                             "swap x, y\npipeline for i in 1 .. 5 on y[i] { y[i] += y[i-1] }"};
    scratch_write("m.part", "2\n0\n0\n2\n1\n2\n");
    FOR_EACH (statement, statements) {
        g_autofree char *text = g_strconcat(PARTS "init x[i] = i * i + 1\n", *statement, NULL);
        g_auto(Command) run = run_text(text, "-n 4");
        assert_ok(&run);
        assert_int_equal(report_integer(&run, "traffic.bytes"), 4 * 8);
    }
}

TEST(a_graph_is_cut_better_than_by_blocks_and_alike_each_time)
{
    static const char *const by_graph = RING("graph(start, col)");
    static const char *const by_blocks = RING("block");
    g_auto(Command) first = run_text(by_graph, "-n 4");
    g_auto(Command) again = run_text(by_graph, "-n 4");
    g_auto(Command) blocks = run_text(by_blocks, "-n 4");
    assert_ok(&first);
    assert_string_equal(first.out, again.out);
    assert_true(10 * report_integer(&first, "traffic.bytes") < report_integer(&blocks, "traffic.bytes"));
    static const int small[] = {3, 9};
    FOR_EACH (count, small) {
        g_auto(Command) crowded = run_text(by_graph, "-n 8 -D N=%d", *count);
        assert_ok(&crowded);
    }
}

TEST(misuse_is_refused_and_the_words_stay_names)
{
    static const char *const cases[][2] = {
        {"int p[4]; double x[5]\ndistribute(indirect(p)) x", "'p' has 4 elements, but it takes 5 to distribute 'x'"},
        {"int p[4]; double x[4]\ndistribute(indirect(p)) x\np[0] = 1", "'p' may only have initial values"},
        {"double p[4], x[4]\ndistribute(indirect(p)) x", "must be an array of integers"},
        {"int p[4]; double x[4][4]\ndistribute(indirect(p), block) x", "the other dimensions must be '*'"},
        {"int s[3] = {0, 2, 1}, c[2]; double x[2]\ndistribute(graph(s, c)) x", "s[2] is 1, but this row's start"},
        {"int s[3] = {0, 1, 2}, c[2] = {1, 2}; double x[2]\ndistribute(graph(s, c)) x", "c[1] is 2, but a graph's"},
    };
    FOR_EACH (row, cases) {
        g_auto(Command) run = run_text((*row)[0], "-n 2");
        assert_refused(&run, (*row)[1]);
    }
    g_auto(Command) names = run_text("int matrix[2], graph = 3, indirect\nmatrix[1] = graph\nprint matrix[1]", "-n 2");
    assert_printed(&names, "3");
}

RUN_TESTS(cmocka_unit_test(a_matrix_loads_as_people_have_it),
          cmocka_unit_test(a_damaged_matrix_gets_its_line_and_the_cause),
          cmocka_unit_test(a_text_file_fills_an_array_row_by_row),
          cmocka_unit_test(a_damaged_partition_gets_its_line_and_the_cause),
          cmocka_unit_test(elements_and_iterations_lie_where_the_table_says),
          cmocka_unit_test(a_graph_is_cut_better_than_by_blocks_and_alike_each_time),
          cmocka_unit_test(misuse_is_refused_and_the_words_stay_names))
