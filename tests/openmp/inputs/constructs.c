/* OpenMP's constructs, one for each name that the first argument may be. Each prints what no schedule changes. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 48, MOST_THREADS = 64 };

static long a[N], b[N], grid[N][N];
static long own;
#pragma omp threadprivate(own)

static void fill(void)
{
#pragma omp for
    for (int i = 0; i < N; i++)
        a[i] = (long)i * i;
}

static long sum_of(const long *values)
{
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum += values[i] * (i + 1);
    return sum;
}

#define PRAGMA(words) _Pragma(#words)
#define SHIFTED(name, ...)                        \
    static long name(void)                        \
    {                                             \
        PRAGMA(omp parallel)                      \
        {                                         \
            fill();                               \
            PRAGMA(omp for schedule(__VA_ARGS__)) \
            for (int i = 0; i < N - 1; i++)       \
                b[i] = a[i + 1];                  \
        }                                         \
        return sum_of(b);                         \
    }

SHIFTED(blocks, static)
SHIFTED(cyclic, static, 2)
SHIFTED(dynamic, dynamic, 2)
SHIFTED(guided, guided)
SHIFTED(runtime, runtime)

static long downward(void)
{
#pragma omp parallel for schedule(dynamic, 3)
    for (unsigned long long i = N + (unsigned long long)own; i > 1; i -= 2)
        b[i - 1] = (long)i;
    return sum_of(b);
}

static long copies(void)
{
#pragma omp parallel
    {
        fill();
#pragma omp for
        for (int i = 0; i < N; i += 3) {
            memcpy(&b[i], &a[N - 3 - i], 3 * sizeof *a);
            memset(&b[i], 0, sizeof *b);
        }
    }
    return sum_of(b);
}

typedef struct {
    long low, high;
} Pair;

static __attribute__((noinline)) Pair swapped(Pair pair)
{
    return (Pair){pair.high, pair.low};
}

static long by_value(void)
{
    static Pair pairs[N];
    long total = 0;
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < N; i++)
            pairs[i] = swapped((Pair){i, 1});
#pragma omp for reduction(+ : total)
        for (int i = 0; i < N; i++)
            total += swapped(pairs[N - 1 - i]).low;
    }
    return total;
}

static long privates(void)
{
    long total = 0;
    long last = 0;
    own = 5;
#pragma omp parallel copyin(own)
    {
        long seed = 0;
#pragma omp single copyprivate(seed)
        seed = 7;
#pragma omp for lastprivate(last)
        for (int i = 0; i < N; i++)
            own += last = seed * i;
    }
#pragma omp parallel reduction(+ : total)
    total += own - 5;
    return total + last;
}

static long locks(void)
{
    omp_lock_t lock[4];
    long total = 0;
    long count = 0;
    for (int i = 0; i < 4; i++)
        omp_init_lock(&lock[i]);
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        omp_set_lock(&lock[i % 4]);
        b[i % 4] += i;
        omp_unset_lock(&lock[i % 4]);
#pragma omp critical(totals)
        total += i;
#pragma omp atomic
        count++;
    }
    return sum_of(b) + total + count;
}

static long ordered(void)
{
#pragma omp parallel for ordered
    for (int i = 1; i < N; i++) {
#pragma omp ordered
        a[i] = a[i - 1] + i;
    }
    return a[N - 1];
}

static void relax(int i, int j)
{
    grid[i][j] = (grid[i - 1][j] + grid[i][j - 1] + i) % 1000;
}

static long doacross(void)
{
#pragma omp parallel for ordered(2)
    for (int i = 1; i < N; i++) {
        for (int j = 1; j < N; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            relax(i, j);
#pragma omp ordered depend(source)
        }
    }
    return grid[N - 1][N - 1];
}

/* Each thread has some columns, and follows its left neighbour down the rows. */
#define PIPELINE(name, read_flag, write_flag)                      \
    static long name(void)                                         \
    {                                                              \
        static int done[MOST_THREADS];                             \
        PRAGMA(omp parallel)                                       \
        for (int i = 1, self = omp_get_thread_num(); i < N; i++) { \
            for (int seen = 0; self > 0 && seen < i;) {            \
                read_flag seen = done[self - 1];                   \
                PRAGMA(omp flush)                                  \
            }                                                      \
            PRAGMA(omp for nowait)                                 \
            for (int j = 1; j < N; j++)                            \
                relax(i, j);                                       \
            PRAGMA(omp flush)                                      \
            write_flag done[self] = i;                             \
        }                                                          \
        return grid[N - 1][N - 1];                                 \
    }

PIPELINE(flags, , )
PIPELINE(atomic_flags, PRAGMA(omp atomic read), PRAGMA(omp atomic write))

static long sections(void)
{
#pragma omp parallel sections
    {
#pragma omp section
        a[0] = 1;
#pragma omp section
        a[1] = 2;
#pragma omp section
#pragma omp parallel for
        for (int i = 2; i < N; i++)
            a[i] = i;
    }
    return sum_of(a);
}

/* Each iteration gets the address that the last one freed. */
static long scratch(void)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        long *volatile row = malloc(sizeof a);
        for (int j = 0; j < N; j++)
            row[j] = i + j;
        row = realloc(row, 2 * sizeof a);
        b[i] = sum_of(row);
        free(row);
    }
    return b[0];
}

static long tasks(void)
{
    long total = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop reduction(+ : total)
        for (int i = 0; i < N; i++)
            total += i;
#pragma omp taskgroup task_reduction(+ : total)
        for (int i = 0; i < N; i++) {
#pragma omp task in_reduction(+ : total)
            total += i;
        }
    }
#pragma omp target teams distribute parallel for map(tofrom : a)
    for (int i = 0; i < N; i++)
        a[i] = i;
    return total + sum_of(a);
}

static long timed(void)
{
    for (const double start = omp_get_wtime(); omp_get_wtime() - start < 1e-4;)
        blocks();
    return blocks();
}

#define NAMED(name) \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*run)(void);
    } all[] = {NAMED(blocks), NAMED(cyclic),   NAMED(dynamic),  NAMED(guided),       NAMED(runtime), NAMED(downward),
               NAMED(copies), NAMED(by_value), NAMED(privates), NAMED(locks),        NAMED(ordered), NAMED(doacross),
               NAMED(flags),  NAMED(sections), NAMED(scratch),  NAMED(atomic_flags), NAMED(tasks),   NAMED(timed)};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (argc > 1 && strcmp(argv[1], all[i].name) == 0)
            return printf("%ld\n", all[i].run()) < 0;
    return 2;
}
