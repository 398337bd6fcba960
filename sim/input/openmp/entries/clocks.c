/*
 * The program's clocks count its operations, so that runs repeat and loops that time themselves end. These stand in for
 * the C library's for the whole process, since the C++ and Fortran libraries read them too.
 */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/outbox.h"
#include "sim/input/openmp/observer/stretch.h"
#include "sim/input/openmp/observer/turns.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define NANOSECONDS INT64_C(1000000000)

/* An operation takes a nanosecond, and the calendar starts in September 2001. */
enum { OPERATIONS_PER_READING = 20, FIRST_SECOND = 1000000000 };

static int64_t slept;

/* Other threads, and a program that was started directly, have the real ones. */
static bool is_virtual(void)
{
    return is_in_program && outbox_is_open();
}

static int64_t nanoseconds(clockid_t which)
{
    struct timespec real = {0};
    if (!is_virtual()) {
        syscall(SYS_clock_gettime, which, &real);
        return real.tv_sec * NANOSECONDS + real.tv_nsec;
    }
    counters.blocks_left -= OPERATIONS_PER_READING;
    return (int64_t)stretch_elapsed() + slept + (which == CLOCK_REALTIME ? FIRST_SECOND * NANOSECONDS : 0);
}

static struct timeval microseconds(clockid_t which)
{
    const int64_t now = nanoseconds(which);
    return (struct timeval){now / NANOSECONDS, now % NANOSECONDS / 1000};
}

EXPORTED int clock_gettime(clockid_t which, struct timespec *time)
{
    const int64_t now = nanoseconds(which);
    *time = (struct timespec){now / NANOSECONDS, now % NANOSECONDS};
    return 0;
}

EXPORTED int timespec_get(struct timespec *time, int base)
{
    clock_gettime(CLOCK_REALTIME, time);
    return base;
}

EXPORTED int gettimeofday(struct timeval *time, G_GNUC_UNUSED void *zone)
{
    *time = microseconds(CLOCK_REALTIME);
    return 0;
}

EXPORTED time_t time(time_t *copy)
{
    const time_t now = nanoseconds(CLOCK_REALTIME) / NANOSECONDS;
    return copy != NULL ? *copy = now : now;
}

EXPORTED clock_t clock(void)
{
    return nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / (NANOSECONDS / CLOCKS_PER_SEC);
}

EXPORTED clock_t times(struct tms *used)
{
    const int64_t tick = NANOSECONDS / sysconf(_SC_CLK_TCK);
    if (used != NULL)
        *used = (struct tms){.tms_utime = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / tick};
    return nanoseconds(CLOCK_MONOTONIC) / tick;
}

EXPORTED int getrusage(__rusage_who_t who, struct rusage *usage)
{
    const int status = (int)syscall(SYS_getrusage, who, usage);
    if (status == 0 && is_virtual()) {
        usage->ru_utime = microseconds(CLOCK_PROCESS_CPUTIME_ID);
        usage->ru_stime = (struct timeval){0};
    }
    return status;
}

ENTRY(double, omp_get_wtime, void)
{
    return (double)nanoseconds(CLOCK_MONOTONIC) / NANOSECONDS;
}
ENTRY_ALIAS(omp_get_wtime_, omp_get_wtime);

ENTRY(double, omp_get_wtick, void)
{
    return 1.0 / NANOSECONDS;
}
ENTRY_ALIAS(omp_get_wtick_, omp_get_wtick);

static int pause_for(int64_t duration, uintptr_t code)
{
    if (!is_virtual())
        return (int)syscall(SYS_nanosleep, &(struct timespec){duration / NANOSECONDS, duration % NANOSECONDS}, NULL);
    IN_OBSERVER;
    if (slept == 0 && duration > 0)
        findings_note(false, "the program sleeps, which moves its own clocks but takes no simulated time");
    slept += duration;
    turns_poll(code, code);
    turns_yield();
    return 0;
}

EXPORTED int nanosleep(const struct timespec *duration, G_GNUC_UNUSED struct timespec *rest)
{
    return pause_for(duration->tv_sec * NANOSECONDS + duration->tv_nsec, CALLER);
}

EXPORTED int usleep(useconds_t duration)
{
    return pause_for((int64_t)duration * 1000, CALLER);
}

EXPORTED unsigned sleep(unsigned seconds)
{
    pause_for(seconds * NANOSECONDS, CALLER);
    return 0;
}

ENTRY(int, __wrap_sched_yield, void)
{
    return pause_for(0, CALLER);
}
