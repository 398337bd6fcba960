/* Programs that must be caught, on 3 ranks. */
#include "cases.h"

#include <signal.h>

enum { SIZE = 100000 };

static int a[SIZE], other[SIZE];

static void begin_with_array(void)
{
    begin();
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
}

static void write_far_outside_send(void)
{
    begin_with_array();
    STEP_SET_SENDREGIONS(a, ranks, blocks(10, 0));
    a[rank == 1 ? SIZE / 2 : 10 * rank] = 1;
    end();
}

static void write_beside_send(void)
{
    int local[SIZE] = {0};
    begin();
    STEP_INIT_ARRAYREGIONS(local, STEP_INTEGER, 1, 0, SIZE - 1);
    STEP_SET_SENDREGIONS(local, ranks, blocks(10000, 0));
    local[10000 * rank + 10000] = 1;
    end();
}

static void write_without_send(void)
{
    STEP_INIT_ARRAYREGIONS(other, STEP_INTEGER, 1, 0, SIZE - 1);
    begin();
    other[SIZE - 1] = rank;
    end();
}

static void write_after_commit(void)
{
    begin_with_array();
    STEP_SET_SENDREGIONS(a, ranks, blocks(1, 0));
    gather(a);
    a[rank] = 1;
    end();
}

static void change_one_interlaced_element(void)
{
    begin_with_array();
    STEP_SET_INTERLACED_SENDREGIONS(a, ranks, everyone(0, 9));
    a[rank == 0 ? 0 : 7] = 1;
    gather(a);
    end();
}

static void overlap_without_the_flag(void)
{
    begin_with_array();
    STEP_SET_SENDREGIONS(a, ranks, everyone(3, 9));
    end();
}

static void forget_the_exchange(void)
{
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    begin();
    STEP_SET_RECVREGIONS(a, ranks, blocks(1, 1));
    end();
}

static void forget_the_flush(void)
{
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    begin();
    STEP_SET_RECVREGIONS(a, ranks, blocks(1, 1));
    STEP_REGISTER_ALLTOALL_PARTIAL(a, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    end();
}

static void spread_stale_values_from_a_parallel_region(void)
{
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    STEP_CONSTRUCT_BEGIN(STEP_PARALLEL);
    STEP_SET_SENDREGIONS(a, 1, everyone(0, 2));
    a[1] = 5;
    gather(a);
    STEP_CONSTRUCT_END(STEP_PARALLEL);
}

static void forget_to_register(void)
{
    begin();
    STEP_SET_RECVREGIONS(other, ranks, blocks(1, 0));
    end();
}

static void wait_alone(void)
{
    if (rank == 1)
        step_barrier_();
}

static void exit_early(void)
{
    if (rank == 2)
        exit(5);
    STEP_BARRIER();
}

static void exit_inside_a_construct(void)
{
    begin();
    if (rank == 1)
        exit(0);
    end();
}

static void fail_inside_a_construct(void)
{
    begin();
    exit(4);
}

static void crash(void)
{
    (void)raise(SIGSEGV);
}

static void end_another_construct(void)
{
    begin();
    STEP_CONSTRUCT_END(STEP_MASTER);
}

static void end_nothing(void)
{
    end();
}

static void give_an_unknown_type(void)
{
    STEP_INIT_ARRAYREGIONS(a, 13, 1, 0, 1);
}

static void give_too_many_chunks(void)
{
    begin();
    STEP_COMPUTE_LOOPSLICES(0, 9, 1, STEP_MAX_NB_LOOPSLICES + 1);
}

static void give_more_chunks_than_ranks(void)
{
    begin_with_array();
    STEP_SET_RECVREGIONS(a, ranks + 1, everyone(0, 0));
}

static void declare_different_regions(void)
{
    begin_with_array();
    STEP_SET_SENDREGIONS(a, ranks, blocks(1, rank == 2));
    end();
}

static void make_different_calls(void)
{
    if (rank == 1)
        STEP_FLUSH();
}

static void take_the_maximum_of_complex_numbers(void)
{
    STEP_INITREDUCTION(a, STEP_MAX_REDUCE, STEP_COMPLEX8);
}

static void forget_the_reduction(void)
{
    begin();
    STEP_INITREDUCTION(a, STEP_SUM_REDUCE, STEP_INTEGER);
    end();
}

int main(int argc, char **argv)
{
    static const Case cases[] = {CASE(write_far_outside_send),
                                 CASE(write_beside_send),
                                 CASE(write_without_send),
                                 CASE(write_after_commit),
                                 CASE(change_one_interlaced_element),
                                 CASE(overlap_without_the_flag),
                                 CASE(forget_the_exchange),
                                 CASE(forget_the_flush),
                                 CASE(spread_stale_values_from_a_parallel_region),
                                 CASE(forget_to_register),
                                 CASE(wait_alone),
                                 CASE(exit_early),
                                 CASE(exit_inside_a_construct),
                                 CASE(fail_inside_a_construct),
                                 CASE(crash),
                                 CASE(end_another_construct),
                                 CASE(end_nothing),
                                 CASE(give_an_unknown_type),
                                 CASE(give_too_many_chunks),
                                 CASE(give_more_chunks_than_ranks),
                                 CASE(declare_different_regions),
                                 CASE(make_different_calls),
                                 CASE(take_the_maximum_of_complex_numbers),
                                 CASE(forget_the_reduction)};
    if (strcmp(argv[argc - 1], "call_before_init") == 0)
        STEP_GET_RANK(&rank);
    return strcmp(argv[argc - 1], "never_init") == 0 ? 0
                                                     : run_cases(cases, sizeof cases / sizeof *cases, argv[argc - 1]);
}
