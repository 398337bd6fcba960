/*
 * This file is built with -O2 in every kind of build, since it stands for the user's code. The loops' results stay
 * within bounds however often they run, so no slow subnormal numbers arise.
 */
#include "sim/mpi/core_probes.h"

#include <math.h>
#include <string.h>

/* Leaves room for neighbours, and keeps the arrays from lying a whole number of pages apart. */
enum { PADDING = 72 };

typedef struct {
    double *at[5];
    size_t length;
} ProbeArrays;

/* The caller's memory has room for the padding. */
static ProbeArrays arrays_of(const Probe *probe, size_t count)
{
    ProbeArrays arrays = {.length = probe->size / sizeof(double) / count};
    for (size_t i = 0; i < count; i++)
        arrays.at[i] = (double *)probe->memory + i * (arrays.length + PADDING);
    return arrays;
}

static void average(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 2);
    double *x = arrays.at[0], *y = arrays.at[1];
    for (size_t i = 0; i < arrays.length; i++)
        x[i] = 0.5 * (x[i] + y[i]);
}

static void blend(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 4);
    double *x = arrays.at[0], *y = arrays.at[1], *z = arrays.at[2], *w = arrays.at[3];
    for (size_t i = 0; i < arrays.length; i++)
        x[i] = (y[i] + z[i] * w[i]) * 0.3 + 0.2;
}

static void filter(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 2);
    double *x = arrays.at[0], *y = arrays.at[1];
    for (size_t i = 0; i < arrays.length; i++)
        x[i] = 0.1 * (y[i] + y[i + 9]) + 0.15 * (y[i + 2] + y[i + 7]) + 0.25 * (y[i + 4] + y[i + 5]);
}

static void rotate(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 4);
    double *x = arrays.at[0], *y = arrays.at[1], *u = arrays.at[2], *v = arrays.at[3];
    for (size_t i = 0; i < arrays.length; i++) {
        x[i] = 0.6 * u[i] + 0.4 * v[i];
        y[i] = 0.4 * u[i] + 0.6 * v[i];
    }
}

const CoreLoop plain_loops[PLAIN_LOOPS] = {{blend, 32, 9}, {average, 16, 6}, {rotate, 32, 13}, {filter, 16, 16}};

static void divide(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 2);
    double *x = arrays.at[0], *y = arrays.at[1];
    for (size_t i = 0; i < arrays.length; i++)
        x[i] = 2.1 / y[i];
}

static void take_remainders(const Probe *probe)
{
    const volatile int hidden = 1000003;
    const int trips = (int)(probe->size / sizeof(double)), dividend = hidden;
    int sum = 0;
    for (int i = 1; i <= trips; i++)
        sum ^= dividend % i;
    *(double *)probe->memory = 1 + (sum & 1) / 2.0;
}

enum { SHORT_LOOP_TRIPS = 6 };

static void run_short_loops(const Probe *probe)
{
    const volatile size_t hidden = SHORT_LOOP_TRIPS;
    const size_t trips = hidden;
    const ProbeArrays arrays = arrays_of(probe, 2);
    double *x = arrays.at[0], *y = arrays.at[1];
    for (size_t row = 0; row < arrays.length / trips; row++)
        for (size_t i = 0; i < trips; i++)
            x[row * trips + i] = 0.5 * (y[row * trips + i] + y[(row + 1) * trips + i]);
}

static void call(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 2);
    double *x = arrays.at[0], *y = arrays.at[1];
    for (size_t i = 0; i + 1 < arrays.length; i += 2) {
        x[i] = 1 + sin(y[i]);
        x[i + 1] = 1 + log(y[i + 1]);
    }
}

static void add_up(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 1);
    double sum = 0;
    for (size_t i = 0; i < arrays.length; i++)
        sum += arrays.at[0][i];
    arrays.at[0][0] = sum / (double)arrays.length;
}

static void walk_columns(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 2);
    double *x = arrays.at[0], *y = arrays.at[1];
    /* An odd number, since a power of two would crowd a column into a few of the cache's sets. */
    const size_t columns = (size_t)sqrt((double)arrays.length) | 1, rows = arrays.length / columns;
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            x[column * rows + row] = y[row * columns + column];
}

const CoreLoop weighing_loops[WEIGHING_LOOPS] = {
    [OF_DIVISION] = {divide, 16, 3},
    [OF_INTEGER_DIVISION] = {take_remainders, 8, 2},
    [OF_SHORT_LOOP] = {run_short_loops, (size_t)16 * SHORT_LOOP_TRIPS, 1 + 6 * SHORT_LOOP_TRIPS},
    [OF_FUNCTION] = {call, 16, 3.5},
    [OF_CHAIN] = {add_up, 8, 0}};

const CoreLoop stride_loop = {walk_columns, 16, 2};

/* Three arrays are read for two that are written, two or three at a time. */
static void move(const Probe *probe)
{
    const ProbeArrays arrays = arrays_of(probe, 5);
    double *x = arrays.at[0], *y = arrays.at[1], *u = arrays.at[2], *v = arrays.at[3], *w = arrays.at[4];
    for (size_t i = 0; i < arrays.length; i++)
        x[i] = 3 - u[i];
    for (size_t i = 0; i < arrays.length; i++)
        y[i] = (v[i] + w[i]) * 0.5;
}

const CoreLoop memory_loop = {move, 40, 10};

void pack_short_runs(const Probe *probe)
{
    enum { PITCH = SHORT_RUN_PITCH / sizeof(double) };
    const size_t runs = probe->size / SHORT_RUN_PITCH;
    double *array = (double *)probe->memory, *packed = array + runs * PITCH;
    for (size_t i = 0; i < runs; i++)
        packed[i] = array[i * PITCH];
    for (size_t i = 0; i < runs; i++)
        array[i * PITCH + 1] = packed[i];
}

void pack_long_runs(const Probe *probe)
{
    const size_t runs = probe->size / (2 * (size_t)LONG_RUN_BYTES);
    char *array = probe->memory, *packed = array + probe->size;
    /* Hidden from the compiler, as a program's row length would be. */
    const volatile size_t length = LONG_RUN_BYTES;
    for (size_t i = 0; i < runs; i++)
        memcpy(packed + i * length, array + 2 * i * length, length);
    for (size_t i = 0; i < runs; i++)
        memcpy(array + 2 * i * length, packed + i * length, length);
}
