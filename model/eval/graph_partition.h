/* Cuts a graph into parts of about equal size with few edges between them, as gpmetis does by default. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Compressed rows, counted from 0. An edge may be listed from either end or both, and may repeat or be a loop. */
typedef struct {
    int32_t vertices;
    const int32_t *start, *column;
} RowGraph;

/* Fills in `part`, by vertex; the same on every run. False if METIS fails. */
bool graph_partition(const RowGraph *graph, int parts, int *part);
