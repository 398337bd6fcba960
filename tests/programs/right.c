/* Programs that must compute the right values, on 3 to 32 ranks. */
#include "cases.h"

#include <math.h>

enum { SIZE = 32 };

static void interlaced_in_two_dimensions(void)
{
    static int a[SIZE][3];
    STEP_ARG whole[SIZE][2][2];
    for (int chunk = 0; chunk < ranks; chunk++)
        memcpy(whole[chunk], (STEP_ARG[2][2]){{0, SIZE - 1}, {0, 2}}, sizeof whole[chunk]);
    begin();
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER4, 2, 0, SIZE - 1, 0, 2);
    STEP_SET_INTERLACED_SENDREGIONS(a, ranks, whole[0][0]);
    a[SIZE - 1 - rank][rank % 3] = rank + 1;
    STEP_ALLTOALL_FULL_INTERLACED(a, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    end();
    for (int writer = 0; writer < ranks; writer++)
        CHECK(a[SIZE - 1 - writer][writer % 3] == writer + 1);
}

static void interlaced_nan_and_negative_zero(void)
{
    static long double wide[3] = {NAN, NAN, 0};
    static double a[3] = {NAN, NAN, 0};
    begin();
    STEP_INIT_ARRAYREGIONS(a, STEP_DOUBLE_PRECISION, 1, 0, 2);
    STEP_INIT_ARRAYREGIONS(wide, STEP_REAL16, 1, 0, 2);
    STEP_SET_INTERLACED_SENDREGIONS(a, ranks, everyone(0, 2));
    STEP_SET_INTERLACED_SENDREGIONS(wide, ranks, everyone(0, 2));
    if (rank == 1) {
        wide[0] = a[0] = 7;
        wide[2] = a[2] = -0.0;
    } else {
        memset((char *)wide + sizeof wide[0] - 1, rank + 1, 1); /* padding */
    }
    STEP_ALLTOALL(STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    end();
    CHECK(a[0] == 7 && isnan(a[1]) && signbit(a[2]));
    CHECK(wide[0] == 7 && isnan(wide[1]) && signbit(wide[2]));
}

static void write_interlaced(int *a, STEP_ARG first, int value)
{
    begin();
    STEP_SET_INTERLACED_SENDREGIONS(a, 2, everyone(first, first + 2));
    if (rank < 2)
        a[first + rank] = value + rank;
    end();
}

static void a_stale_third_rank_reads_a_merge(void)
{
    static int a[SIZE];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    begin();
    STEP_SET_SENDREGIONS(a, 1, everyone(0, 2));
    for (int i = 0; rank == 0 && i < 3; i++)
        a[i] = 5;
    end();
    write_interlaced(a, 0, -1);
    begin();
    fetch(a, only(2, 0, 2));
    CHECK(rank != 2 || (a[0] == -1 && a[1] == 0 && a[2] == 5));
    end();
}

static void two_interlaced_loops_before_a_read(void)
{
    static int a[6];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, 5);
    write_interlaced(a, 0, 10);
    write_interlaced(a, 3, 20);
    gather(a);
    CHECK(a[0] == 10 && a[1] == 11 && a[3] == 20 && a[4] == 21);
}

static void an_unread_merge_is_overwritten(void)
{
    static int a[3];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, 2);
    write_interlaced(a, 0, 10);
    begin();
    STEP_SET_SENDREGIONS(a, ranks, only(2, 0, 2));
    if (rank == 2)
        a[0] = a[1] = a[2] = 3;
    gather(a);
    end();
    CHECK(a[0] == 3 && a[1] == 3 && a[2] == 3);
}

static void one_of_two_holders_sends(void)
{
    static int a[SIZE];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    begin();
    fetch(a, only(1, 0, 0));
    end();
    begin();
    fetch(a, everyone(0, 0));
    CHECK(a[0] == 100);
    end();
}

static void maximum_and_minimum(void)
{
    double greatest = -1000;
    float least = 1000;
    int8_t narrow = -128;
    double product = 3;
    begin();
    STEP_INITREDUCTION(&greatest, STEP_MAX_REDUCE, STEP_DOUBLE_PRECISION);
    STEP_INITREDUCTION(&least, STEP_MIN_REDUCE, STEP_REAL);
    STEP_INITREDUCTION(&narrow, STEP_MAX_REDUCE, STEP_INTEGER1);
    STEP_INITREDUCTION(&product, STEP_PROD_REDUCE, STEP_REAL8);
    if (rank > 0) {
        greatest = greatest > -5.0 - rank ? greatest : -5.0 - rank;
        least = least < (float)(5 + rank) ? least : (float)(5 + rank);
        narrow = (int8_t)MAX(narrow, -5 - rank);
    }
    product *= 2;
    STEP_REDUCTION(&least);
    STEP_REDUCTION(&greatest);
    STEP_REDUCTION(&narrow);
    STEP_REDUCTION(&product);
    end();
    CHECK(greatest == -6 && least == 6 && narrow == -6 && product == ldexp(3, ranks));
}

static void reduce_part_of_a_stale_array(int *a, int region_comes_first)
{
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    a[SIZE - 1] = 9;
    write_own(a);
    begin();
    if (region_comes_first)
        STEP_SET_REDUCTION_SENDREGIONS(a, ranks, everyone(0, 1));
    STEP_INITREDUCTION(a, STEP_SUM_REDUCE, STEP_INTEGER);
    if (!region_comes_first)
        STEP_SET_REDUCTION_SENDREGIONS(a, ranks, everyone(0, 1));
    a[1] += 2;
    STEP_REDUCTION(a);
    end();
    CHECK(a[0] == 100 && a[1] == 101 + 2 * ranks);
    gather(a);
    CHECK(a[2] == 102 && (ranks == SIZE || a[SIZE - 1] == 9));
}

static void a_partial_reduction_leaves_the_rest_stale(void)
{
    static int a[2][SIZE];
    reduce_part_of_a_stale_array(a[0], 0);
    reduce_part_of_a_stale_array(a[1], 1);
}

static void two_million_doubles_are_reduced(void)
{
    enum { COUNT = 2000000 };
    double *a = calloc(COUNT, sizeof(double));
    begin();
    STEP_INIT_ARRAYREGIONS(a, STEP_REAL8, 1, 1, COUNT);
    STEP_INITREDUCTION(a, STEP_SUM_REDUCE, STEP_REAL8);
    for (int i = 0; i < COUNT; i++)
        a[i] += i;
    STEP_REDUCTION(a);
    end();
    CHECK(a[1] == ranks && a[COUNT - 1] == (double)ranks * (COUNT - 1));
    free(a);
}

static int count_trips(STEP_ARG first, STEP_ARG last, STEP_ARG increment)
{
    int trips = 0;
    begin();
    STEP_COMPUTE_LOOPSLICES(first, last, increment, ranks);
    for (STEP_ARG chunk = 0; chunk < ranks; chunk++) {
        STEP_GET_LOOPBOUNDS(chunk, &first, &last);
        for (int64_t i = first; increment > 0 ? i <= last : i >= last; i += increment)
            trips++;
    }
    end();
    return trips;
}

static void slices_hold_each_trip_once(void)
{
    CHECK(count_trips(5, 4, 2) == 0 && count_trips(4, 5, -2) == 0 && count_trips(1, 2, 1) == 2);
    CHECK(count_trips(9, -9, -4) == 5 && count_trips(INT32_MIN, INT32_MAX, INT32_MAX) == 3);
}

static void another_shape_is_another_array(void)
{
    static int a[2 * SIZE];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, 1);
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER4, 1, 0, SIZE - 1);
    gather(a);
    CHECK(a[ranks - 1] == 99 + ranks);
}

static void gaps_in_a_send_keep_their_values(void)
{
    static int a[SIZE];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    begin();
    STEP_SET_SENDREGIONS(a, ranks, only(0, 0, 2));
    if (rank == 0)
        a[0] = a[2] = 1;
    gather(a);
    end();
    CHECK(a[0] == 1 && a[1] == 101 && a[2] == 1);
}

/* The inner loop reads the array before another replaces the outer SEND. */
static void a_parallel_region_holds_loops(void)
{
    static int a[SIZE];
    static int by_master[1];
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, SIZE - 1);
    write_own(a);
    STEP_CONSTRUCT_BEGIN(STEP_PARALLEL);
    STEP_INIT_ARRAYREGIONS(by_master, STEP_INTEGER, 1, 0, 0);
    STEP_SET_SENDREGIONS(a, 1, everyone(0, SIZE - 1));
    STEP_SET_SENDREGIONS(by_master, 1, everyone(0, 0));
    by_master[0] = rank + 4;
    STEP_CONSTRUCT_BEGIN(STEP_DO);
    fetch(a, everyone(1, 1));
    CHECK(a[1] == 101);
    STEP_CONSTRUCT_END(STEP_DO);
    STEP_CONSTRUCT_BEGIN(STEP_DO);
    STEP_SET_SENDREGIONS(a, ranks, blocks(1, 0));
    a[rank]++;
    STEP_CONSTRUCT_END(STEP_DO);
    gather(a);
    gather(by_master);
    STEP_CONSTRUCT_END(STEP_PARALLEL);
    CHECK(a[2] == 103 && by_master[0] == 4);
}

/* Each rank's allocator reuses other addresses, and a large block goes back to the system. */
static void arrays_come_and_go(void)
{
    enum { LARGE = 40 << 20 };
    int unregistered[1] = {0};
    for (int round = 0; round < 4; round++) {
        void *volatile in_the_way = malloc(SIZE * sizeof(int) * (size_t)((rank + round) % 2));
        const int count = round == 2 ? LARGE / (int)sizeof(int) : SIZE;
        int *a = calloc((size_t)count, sizeof(int));
        STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER, 1, 0, count - 1);
        write_own(a);
        begin();
        fetch(unregistered, everyone(0, 0));
        fetch(a, everyone(0, 2));
        CHECK(a[0] == 100 && a[2] == 102);
        end();
        free(a);
        free(in_the_way);
    }
}

static void a_file_is_read_into_a_send_region(void)
{
    enum { COUNT = 1 << 16 };
    static int8_t a[2 * COUNT];
    memset(a, 1, sizeof a);
    STEP_CONSTRUCT_BEGIN(STEP_MASTER);
    STEP_INIT_ARRAYREGIONS(a, STEP_INTEGER1, 1, 0, 2 * COUNT - 1);
    STEP_SET_SENDREGIONS(a, 1, everyone(0, COUNT - 1));
    FILE *zeros = fopen("/dev/zero", "rbe");
    CHECK(rank != 0 || fread(a, 1, COUNT, zeros) == COUNT);
    CHECK(fclose(zeros) == 0);
    gather(a);
    STEP_CONSTRUCT_END(STEP_MASTER);
    CHECK(a[COUNT - 1] == 0 && a[COUNT] == 1);
}

static void globals_and_random_numbers_are_private(void)
{
    static int calls;
    calls++;
    const long first = random();
    STEP_BARRIER();
    long long sum = 0;
    begin();
    STEP_INITREDUCTION(&sum, STEP_SUM_REDUCE, STEP_INTEGER8);
    sum += first;
    STEP_REDUCTION(&sum);
    end();
    CHECK(calls == 1 && sum == (long long)first * ranks);
}

int main(int argc, char **argv)
{
    static const Case cases[] = {CASE(interlaced_in_two_dimensions),
                                 CASE(interlaced_nan_and_negative_zero),
                                 CASE(a_stale_third_rank_reads_a_merge),
                                 CASE(two_interlaced_loops_before_a_read),
                                 CASE(an_unread_merge_is_overwritten),
                                 CASE(one_of_two_holders_sends),
                                 CASE(maximum_and_minimum),
                                 CASE(a_partial_reduction_leaves_the_rest_stale),
                                 CASE(two_million_doubles_are_reduced),
                                 CASE(slices_hold_each_trip_once),
                                 CASE(another_shape_is_another_array),
                                 CASE(gaps_in_a_send_keep_their_values),
                                 CASE(a_parallel_region_holds_loops),
                                 CASE(arrays_come_and_go),
                                 CASE(a_file_is_read_into_a_send_region),
                                 CASE(globals_and_random_numbers_are_private)};
    return run_cases(cases, sizeof cases / sizeof *cases, argv[argc - 1]);
}
