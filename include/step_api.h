/* The API of the STEP runtime. Fortran includes STEP.h, and calls the same names. */
#ifndef STEP_API_H
#define STEP_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t STEP_ARG;

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* Constructs */
#define STEP_PARALLEL 100
#define STEP_DO 101
#define STEP_PARALLEL_DO 102
#define STEP_MASTER 103

/* Types */
#define STEP_INTEGER 0
#define STEP_REAL 1
#define STEP_DOUBLE_PRECISION 2
#define STEP_COMPLEX 3
#define STEP_INTEGER1 4
#define STEP_INTEGER2 5
#define STEP_INTEGER4 6
#define STEP_INTEGER8 7
#define STEP_REAL4 8
#define STEP_REAL8 9
#define STEP_REAL16 10
#define STEP_COMPLEX8 11
#define STEP_COMPLEX16 12

/* Reduction operators */
#define STEP_PROD_REDUCE 0
#define STEP_MAX_REDUCE 1
#define STEP_MIN_REDUCE 2
#define STEP_SUM_REDUCE 3

/* Taken, but of no effect */
#define STEP_NBLOCKING_ALG 0
#define STEP_TAG_DEFAULT 0
#define STEP_NOWAIT 0
#define STEP_WAIT 1

/* A table of regions is [chunk][dimension][low, up] */
#define STEP_INDEX_SLICE_LOW 1
#define STEP_INDEX_SLICE_UP 2
#define STEP_MAX_NB_LOOPSLICES 4096

void STEP_INIT_C_ORDER(void);
void STEP_INIT_FORTRAN_ORDER(void);
void STEP_FINALIZE(void);

/* Any thread may call these. In an OpenMP parallel region, all threads must call the barrier. */
void STEP_GET_RANK(STEP_ARG *rank);
void STEP_GET_COMMSIZE(STEP_ARG *size);
void STEP_GET_LOOPBOUNDS(STEP_ARG chunk, STEP_ARG *first, STEP_ARG *last);
void STEP_BARRIER(void);
void step_barrier_(void);

/* All ranks make the rest of the calls in the same order, with the same arguments. */
void STEP_CONSTRUCT_BEGIN(STEP_ARG construct);
void STEP_CONSTRUCT_END(STEP_ARG construct);
void STEP_COMPUTE_LOOPSLICES(STEP_ARG first, STEP_ARG last, STEP_ARG increment, STEP_ARG chunks);

/* A lower and an upper bound follow for each dimension. */
void STEP_INIT_ARRAYREGIONS(void *array, STEP_ARG type, STEP_ARG dimensions, ...);

void STEP_SET_RECVREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table);
void STEP_SET_SENDREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table);
void STEP_SET_INTERLACED_SENDREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table);
void STEP_SET_REDUCTION_SENDREGIONS(void *array, STEP_ARG chunks, const STEP_ARG *table);

void STEP_REGISTER_ALLTOALL_PARTIAL(void *array, STEP_ARG algorithm, STEP_ARG tag);
void STEP_ALLTOALL_PARTIAL(void *array, STEP_ARG algorithm, STEP_ARG tag);
void STEP_ALLTOALL_PARTIAL_INTERLACED(void *array, STEP_ARG algorithm, STEP_ARG tag);
void STEP_ALLTOALL_FULL(void *array, STEP_ARG algorithm, STEP_ARG tag);
void STEP_ALLTOALL_FULL_INTERLACED(void *array, STEP_ARG algorithm, STEP_ARG tag);
void STEP_ALLTOALL(STEP_ARG algorithm, STEP_ARG tag);
void STEP_FLUSH(void);

void STEP_INITREDUCTION(void *variable, STEP_ARG op, STEP_ARG type);
void STEP_REDUCTION(void *variable);

/* The name by which C calls a function of the Fortran binding. */
#define STEP_API(name) name##_

/* A rank's own timers. Dumping appends a line to the file whose name is `name` followed by `number`. */
void step_timer_init_(size_t *handle);
void step_timer_event_(const size_t *handle);
void step_timer_dump_(const size_t *handle, const char *name, const STEP_ARG *number, STEP_ARG name_length);
void step_timer_reset_(const size_t *handle);
void step_timer_finalize_(size_t *handle);

#ifdef __cplusplus
}
#endif

#endif
