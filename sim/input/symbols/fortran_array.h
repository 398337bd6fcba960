/* gfortran's array descriptor, since version 8. Only `rank` of the dimensions are there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FORTRAN_MAX_RANK = 15 };

typedef struct {
    uintptr_t data;
    size_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lo, hi;
    } dim[FORTRAN_MAX_RANK];
} FortranArray;
