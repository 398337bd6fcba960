/* What goes wrong in OpenMP programs, one thing for each name that the first argument may be. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { N = 64 };

typedef struct {
    double mass, speed;
} Particle;

int grid[N][N], count, ready;
omp_lock_t first, second;

void elsewhere(int *values);

static void neighbour(void)
{
#pragma omp parallel for
    for (int i = 1; i < N; i++) {
        const int above = grid[i - 1][5];
        grid[i][5] = above + 1;
    }
}

static void temporary(void)
{
    int scratch = 0;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        scratch = i;
        grid[i][0] = scratch;
    }
}

static void member(void)
{
    Particle *particles = calloc(N, sizeof *particles);
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        particles[3].speed += particles[i].mass;
    free(particles);
}

static void copied(void)
{
#pragma omp parallel for
    for (int i = 1; i < N; i++)
        memcpy(&grid[i][2], &grid[i - 1][2], 3 * sizeof(int));
}

static void variable_length(void)
{
    int cells[N + count];
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        cells[i % 16] = i;
    count = cells[0];
}

static void no_wait(void)
{
#pragma omp parallel
    {
#pragma omp for nowait
        for (int i = 0; i < N; i++)
            grid[0][i] = i;
#pragma omp single
        count = grid[0][1];
    }
}

static void two_locks(void)
{
#pragma omp parallel
    {
        omp_lock_t *own = omp_get_thread_num() == 0 ? &first : &second;
        omp_set_lock(own);
        count++;
        omp_unset_lock(own);
    }
}

/* In the order of the turns, the lock happens to come between the two. */
static void lucky_lock(void)
{
#pragma omp parallel
    {
        if (omp_get_thread_num() == 0)
            count = 1;
#pragma omp critical
        grid[omp_get_thread_num()][0] = 1;
        if (omp_get_thread_num() == 1)
            grid[1][1] = count;
    }
}

static void relaxed_flag(void)
{
#pragma omp parallel
    if (omp_get_thread_num() == 0) {
        count = 1;
#pragma omp atomic write
        ready = 1;
    } else {
        for (int seen = 0; !seen;) {
#pragma omp atomic read
            seen = ready;
        }
        grid[omp_get_thread_num()][0] = count;
    }
}

static void claimed_work(void)
{
#pragma omp parallel
    for (int item = 0; item < N;) {
#pragma omp critical
        item = ready++;
        count += item;
    }
}

static void static_temporary(void)
{
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        static int kept;
        kept = i;
        grid[i][0] = kept;
    }
}

static void two_singles(void)
{
#pragma omp parallel
    {
        grid[omp_get_thread_num()][0] = 1;
#pragma omp single nowait
        count = 1;
#pragma omp single
        ready = count;
    }
}

static void two_deals(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < N; i++)
            grid[0][i] = i;
#pragma omp for schedule(dynamic)
        for (int i = 0; i < N; i++)
            grid[1][i] = grid[0][i];
    }
}

static void freed_by(int rank)
{
    int *values = calloc(N, sizeof *values);
    elsewhere(values);
#pragma omp parallel
    if (omp_get_thread_num() == rank)
        free(values);
    else if (omp_get_thread_num() == 1)
        count = values[7];
}

static void freed_first(void)
{
    freed_by(0);
}

static void freed_last(void)
{
    freed_by(2);
}

static void readers_lock(void)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
#pragma omp parallel
    {
        pthread_rwlock_rdlock(&lock);
        count++;
        pthread_rwlock_unlock(&lock);
    }
}

static void scanned(void)
{
#pragma omp parallel
    sscanf("7", "%d", &count);
}

static void posix_barrier(void)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)omp_get_max_threads());
#pragma omp parallel
    pthread_barrier_wait(&barrier);
}

static void lone_barrier(void)
{
#pragma omp parallel
    if (omp_get_thread_num() == 1) {
#pragma omp barrier
    }
}

static void crossed_locks(void)
{
#pragma omp parallel
    {
        const int self = omp_get_thread_num();
        if (self < 2)
            omp_set_lock(self == 0 ? &first : &second);
#pragma omp barrier
        if (self < 2)
            omp_set_lock(self == 0 ? &second : &first);
    }
}

static void endless_wait(void)
{
#pragma omp parallel
    while (omp_get_thread_num() == 1 && !ready) {
#pragma omp flush
    }
}

static void crash(void)
{
#pragma omp parallel
    if (omp_get_thread_num() == 2)
        *(volatile int *)(long)count = 1;
}

static void fail(void)
{
#pragma omp parallel
    grid[omp_get_thread_num()][0] = 1;
    exit(7);
}

static void exit_in_region(void)
{
#pragma omp parallel
    exit(0);
}

static void vanish(void)
{
#pragma omp parallel
    grid[omp_get_thread_num()][0] = 1;
    _exit(0);
}

static void unseen_callee(void)
{
#pragma omp parallel
    elsewhere(grid[0]);
}

static void own_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, (void *(*)(void *))elsewhere, grid);
    pthread_join(thread, NULL);
}

static void serial(void)
{
}

#define NAMED(name) \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } all[] = {
        NAMED(neighbour),        NAMED(temporary),     NAMED(member),     NAMED(copied),        NAMED(variable_length),
        NAMED(no_wait),          NAMED(two_locks),     NAMED(lucky_lock), NAMED(relaxed_flag),  NAMED(lone_barrier),
        NAMED(crossed_locks),    NAMED(endless_wait),  NAMED(crash),      NAMED(fail),          NAMED(exit_in_region),
        NAMED(vanish),           NAMED(unseen_callee), NAMED(own_thread), NAMED(serial),        NAMED(claimed_work),
        NAMED(static_temporary), NAMED(two_singles),   NAMED(two_deals),  NAMED(posix_barrier), NAMED(freed_first),
        NAMED(freed_last),       NAMED(readers_lock),  NAMED(scanned)};
    omp_init_lock(&first);
    omp_init_lock(&second);
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (argc > 1 && strcmp(argv[1], all[i].name) == 0)
            all[i].run();
    return 0;
}
