/* Matrix Market's coordinate format. Debian's readers of it don't say on which line a file is damaged. */
#pragma once

#include "model/element/text_scan.h"

/* Compressed rows, counted from 0. A row's columns ascend, and each comes once. */
typedef struct {
    int32_t rows, columns, count;
    int32_t *start, *column;
    ElementType type; /* double or cdouble */
    void *values;
} SparseMatrix;

/* Expands any symmetry, and adds up repeated entries. The three arrays are the caller's to free. False after setting
 * `flaw`. */
bool matrix_market_decode(const char *text, size_t size, SparseMatrix *matrix, TextFlaw *flaw);
