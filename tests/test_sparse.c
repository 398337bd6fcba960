/* Users' own data from NumPy files, and the inspection of index arrays. */
#include "tests/support/command.h"

/* As numpy.save writes it. */
static void save(const char *name, const char *description, const void *values, size_t size)
{
    g_autoptr(GString) file = g_string_new_len("\x93NUMPY\x01\x00\x76\x00", 10);
    g_string_append_printf(file, "%-117s\n", description);
    g_string_append_len(file, values, (gssize)size);
    scratch_write_bytes(name, file->str, file->len);
}

#define LOADS "int M[2][3]; init M from \"data/m.npy\"; print M[0][1], M[1][0], M[1][2]"
#define DESCRIPTION(type, order, shape) "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }"

static const int32_t six[] = {1, 2, 3, 4, 5, 6, 7};

TEST(a_file_is_read_in_either_order_from_beside_the_scenario)
{
    scratch_write("a b/s.scn", LOADS);
    save("a b/data/m.npy", DESCRIPTION("<i4", "False", "(2, 3)"), six, 24);
    g_auto(Command) rows = regsim("run 'a b/s.scn' --json");
    assert_printed(&rows, "2 4 6");
    save("a b/data/m.npy", DESCRIPTION("<i4", "True", "(2, 3)"), six, 24);
    g_auto(Command) columns = regsim("run 'a b/s.scn' --json");
    assert_printed(&columns, "3 2 6");
}

TEST(a_dump_loads_again)
{
    g_auto(Command) dump = run_text("cdouble colmajor Z[2][1 .. 2]; init Z[i][j] = complex(i, j)", "--dump out");
    assert_ok(&dump);
    g_auto(Command) load =
        run_text("cdouble Z[2][2]; init Z from \"out/Z.npy\"; print imag(Z[0][1]), real(Z[1][0])", "%s", "");
    assert_printed(&load, "2 1");
}

TEST(a_wrong_file_is_one_clear_error_with_or_without_values)
{
    static const struct {
        const char *description;
        size_t size;
        const char *message;
    } cases[] = {
        {DESCRIPTION("<i4", "False", "(3, 2)"), 24, "has the shape (3, 2), but the array has (2, 3)"},
        {DESCRIPTION("<i4", "False", "(2, 3, 1)"), 24, "has the shape (2, 3, 1)"},
        {DESCRIPTION("<i4", "False", "(6,)"), 24, "has the shape (6,)"},
        {DESCRIPTION("<i8", "False", "(2, 3)"), 24, "holds int64, but the array is int32"},
        {DESCRIPTION(">i4", "False", "(2, 3)"), 24, "hint: save it with .astype('<i4')"},
        {DESCRIPTION("<i4", "False", "(2, 3)"), 23, "is cut off: it has 23 bytes of values, and its shape takes 24"},
        {DESCRIPTION("<i4", "False", "(2, 3)"), 28, "is too long"},
        {"{'descr': '<i4'}", 24, "has a damaged header"},
    };
    FOR_EACH (row, cases) {
        save("data/m.npy", row->description, six, row->size);
        g_auto(Command) run = run_text(LOADS, "%s", (row - cases) % 2 == 0 ? "" : "--no-values");
        assert_refused(&run, row->message);
    }
    scratch_write_bytes("data/m.npy", "\x93NUMPY\x01\x00\x76", 9);
    g_auto(Command) header = run_text(LOADS, "%s", "");
    assert_refused(&header, "s.scn:1:26: error: './data/m.npy' is cut off within its header");
    scratch_write("data/m.npy", "");
    g_auto(Command) empty = run_text(LOADS, "%s", "");
    assert_refused(&empty, "is not a NumPy .npy file");
    g_auto(Command) missing = run_text("int M[2]; init M from \"none.npy\"", "%s", "");
    assert_refused(&missing, "doesn't exist");
}

TEST(integers_and_bools_load_where_they_fit)
{
    save("data/m.npy", DESCRIPTION("<i8", "True", "(2, 3)"), (int64_t[]){1, 4, -2, 5, 3, 16777217}, 48);
    static const char *const cases[][2] = {{"int", "-2 16777217"},
                                           {"double", "-2 16777217"},
                                           {"uint64", "holds -2 at [0][1], which doesn't fit"},
                                           {"int16", "holds 16777217 at [1][2]"},
                                           {"float", "holds 16777217"}};
    FOR_EACH (row, cases) {
        g_autofree char *text =
            g_strdup_printf("%s M[2][3]; init M from \"data/m.npy\"; print long(M[0][1]), long(M[1][2])", (*row)[0]);
        g_auto(Command) run = run_text(text, "%s", "");
        if (g_str_has_prefix((*row)[1], "holds"))
            assert_refused(&run, (*row)[1]);
        else
            assert_printed(&run, (*row)[1]);
    }
    save("data/m.npy", DESCRIPTION("|b1", "False", "(3,)"), "\1\0\1", 3);
    g_auto(Command) mask = run_text("int M[3]; init M from \"data/m.npy\"; print M[0], M[1], M[2]", "%s", "");
    assert_printed(&mask, "1 0 1");
}

static void assert_minimal(const Command *run, bool minimal)
{
    assert_ok(run);
    assert_int_equal(report_integer(run, "traffic.bytes") == report_integer(run, "traffic.minimum_bytes"), minimal);
}

TEST(a_sparse_conjugate_gradient_sends_the_minimum)
{
    g_auto(Command) run = regsim("run " LIBRARY("sparse-cg") " --json -n 7");
    assert_minimal(&run, true);
    assert_int_equal(report_integer(&run, "traffic.bytes"), 7 * 2 * 17 * 8 * 8);
}

#define INDEXED                                                                                \
    "param N = 60; double x[N], y[N], z[N][N]; int K[N], L[N], k = 2; init K[i] = i * i % N\n" \
    "parallel for i in 0 .. N-1 { x[i] = i - 30; L[i] = K[i]; z[i][K[i]] = 1 } k += 1\nparallel for i in 0 .. N-1 "

TEST(inspection_needs_indices_that_are_only_initialised)
{
    static const struct {
        const char *body;
        bool minimal;
    } cases[] = {
        {"{ y[i] = x[K[K[i]]] }", true},
        {"{ int n = (K[i] + k) % N; if K[n] > 9 { y[i] = x[n] } }", true},
        {"{ y[i] = x[K[i]]; if y[i] > 0 { y[i] = 0 } }", true},
        {"{ y[i] = z[K[i]][K[K[i]]] }", true},
        {"{ y[i] = x[L[i]] }", false},
    };
    FOR_EACH (row, cases) {
        g_autofree char *text = g_strconcat(INDEXED, row->body, NULL);
        g_auto(Command) run = run_text(text, "-n 4");
        assert_minimal(&run, row->minimal);
    }
}

TEST(master_and_serial_code_are_inspected_too)
{
    static const char *const readers[] = {"master { for t in 0 .. N-1 { y[t] = x[K[t] % 7] } }",
                                          "for t in 0 .. N-1 { int n = K[t]; n += 1; y[t] = x[n % 7] }"};
    FOR_EACH (reader, readers) {
        g_autofree char *text = g_strconcat(INDEXED "{ y[i] = 0 }\n", *reader, NULL);
        g_auto(Command) run = run_text(text, "-n 4");
        assert_minimal(&run, true);
    }
}

RUN_TESTS(cmocka_unit_test(integers_and_bools_load_where_they_fit),
          cmocka_unit_test(master_and_serial_code_are_inspected_too),
          cmocka_unit_test(a_file_is_read_in_either_order_from_beside_the_scenario),
          cmocka_unit_test(a_dump_loads_again),
          cmocka_unit_test(a_wrong_file_is_one_clear_error_with_or_without_values),
          cmocka_unit_test(a_sparse_conjugate_gradient_sends_the_minimum),
          cmocka_unit_test(inspection_needs_indices_that_are_only_initialised))
