/* What the test programs share. Each holds several cases, and its argument names the one to run. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <step_api.h>
#include <string.h>

#define CHECK(condition)                                                                 \
    do {                                                                                 \
        if (!(condition)) {                                                              \
            (void)fprintf(stderr, "rank %d, line %d: %s\n", rank, __LINE__, #condition); \
            exit(1);                                                                     \
        }                                                                                \
    } while (0)

#define CASE(name)  \
    {               \
#name, name \
    }

typedef struct {
    const char *name;
    void (*run)(void);
} Case;

static STEP_ARG rank, ranks;
static STEP_ARG table[STEP_MAX_NB_LOOPSLICES][2];

/* These give a table for an array of one dimension. */
static inline STEP_ARG *everyone(STEP_ARG first, STEP_ARG last)
{
    for (STEP_ARG chunk = 0; chunk < ranks; chunk++) {
        table[chunk][0] = first;
        table[chunk][1] = last;
    }
    return table[0];
}

static inline STEP_ARG *only(STEP_ARG who, STEP_ARG first, STEP_ARG last)
{
    everyone(1, 0);
    table[who][0] = first;
    table[who][1] = last;
    return table[0];
}

/* Rank r gets `length` elements from r * `length` + `shift`. */
static inline STEP_ARG *blocks(STEP_ARG length, STEP_ARG shift)
{
    for (STEP_ARG chunk = 0; chunk < ranks; chunk++) {
        table[chunk][0] = chunk * length + shift;
        table[chunk][1] = table[chunk][0] + length - 1;
    }
    return table[0];
}

static inline void begin(void)
{
    STEP_CONSTRUCT_BEGIN(STEP_PARALLEL_DO);
}

static inline void end(void)
{
    STEP_CONSTRUCT_END(STEP_PARALLEL_DO);
}

static inline void fetch(void *array, const STEP_ARG *regions)
{
    STEP_SET_RECVREGIONS(array, ranks, regions);
    STEP_REGISTER_ALLTOALL_PARTIAL(array, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    STEP_FLUSH();
}

static inline void gather(void *array)
{
    STEP_ALLTOALL_FULL(array, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT);
    STEP_FLUSH();
}

/* Rank r writes 100 + r to element r. */
static inline void write_own(int *array)
{
    begin();
    STEP_SET_SENDREGIONS(array, ranks, blocks(1, 0));
    array[rank] = 100 + rank;
    end();
}

/* "all" runs every case. */
static inline int run_cases(const Case *cases, size_t count, const char *name)
{
    STEP_INIT_C_ORDER();
    STEP_GET_RANK(&rank);
    STEP_GET_COMMSIZE(&ranks);
    int ran = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, "all") == 0 || strcmp(name, cases[i].name) == 0) {
            cases[i].run();
            ran++;
        }
    }
    CHECK(ran > 0);
    STEP_FINALIZE();
    if (rank == 0)
        printf("%d ran\n", ran);
    return 0;
}
