/* A hand-written MPI kernel. Its twin is the scenario of its name, with the parameters N and M. */
#pragma once

#include <stddef.h>

/* The ranks divide what is split evenly. */
typedef struct {
    long n, m;
    int rank, ranks;
    double *a, *b, *c; /* each with room for the kernel's `elements`, and values from 1 to 2 */
    double *out, *in;  /* as large, for messages */
    int *index;        /* as large; element k is k * 7 % n */
    double result;
} Problem;

typedef struct {
    const char *name;
    long (*elements)(const Problem *problem);
    void (*step)(Problem *problem);
} Kernel;

/* Ends with one that has no name. */
extern const Kernel kernels[];
