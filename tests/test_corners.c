/* Correct scenarios that take isl, or an operator, into a corner. */
#include "tests/support/command.h"

TEST(an_empty_part_of_a_set_does_not_move_its_hull)
{
    g_auto(Command) overlapped =
        run_text("long A[27]; distribute(cyclic(3)) A\n"
                 "parallel for i in 2 .. 24 step 2 { if i % 3 { A[i+2] += 2 } else { A[i+2] -= 2 } }\n",
                 "-n 2 --overlap");
    assert_ok(&overlapped);
    g_auto(Command) tiled = run_text("int A[4][8]\n"
                                     "parallel for i in 0 .. 2 step 2, j in 0 .. 6 onto(1,3) schedule(static, 2) { if "
                                     "j % 4 != 1 { A[i+1][j+1] = 2 } }\n",
                                     "-n 3");
    assert_ok(&tiled);
}

TEST(coalescing_adds_no_element)
{
    g_auto(Command) run =
        run_text("float A[16], B[16], C[16]; int T[4] = {2,3,4,1}; distribute(cyclic(3)) A, B; distribute(cyclic) C\n"
                 "forall i in 2 .. 13 { B[i+2] = A[T[i % 4]]; C[i] = A[i+1] }\n"
                 "parallel for i in 13 .. 2 step -1 { C[i+1] = A[i] }\n",
                 "-n 2");
    assert_ok(&run);
    assert_int_equal(report_integer(&run, "traffic.minimum_bytes"), 52);
}

TEST(a_saved_mask_counts_without_values)
{
    g_auto(Command) run = run_text("int M[4], B[4]\n"
                                   "forall i in 0 .. 3 where M[2] == 1 { M[i] = 2; M[i] = 1 }\n"
                                   "print B[M[0]]\n",
                                   "-n 1 --no-values");
    assert_ok(&run);
}

TEST(a_logical_reduction_keeps_what_it_does_not_touch_bit_for_bit)
{
    g_auto(Command) run = run_text(
        "double A[4] = {-0.0, -0.0, nan, 5}; int c[4]; master { c[0] = 1 }\n"
        "parallel for i in 0 .. 3 reduction(&&: A) { if c[i] { A[i] = A[i] && 1 } } print A[0], A[1], A[2], A[3]",
        "-n 2");
    assert_printed(&run, "0 -0 nan 5");
}

RUN_TESTS(cmocka_unit_test(an_empty_part_of_a_set_does_not_move_its_hull), cmocka_unit_test(coalescing_adds_no_element),
          cmocka_unit_test(a_saved_mask_counts_without_values),
          cmocka_unit_test(a_logical_reduction_keeps_what_it_does_not_touch_bit_for_bit))
