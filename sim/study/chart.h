/* Curves over the number of ranks, which is drawn on a logarithmic axis. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double ranks, value;
} ChartPoint;

typedef struct {
    const char *name;
    size_t colour;
    bool is_ideal; /* dashed, and left out of the key */
    GArray *points;
} Curve;

typedef struct {
    const char *title;
    bool logarithmic; /* then the values are above zero; else the axis starts there */
    char *(*label)(double value);
    const GArray *curves;
} Chart;

void chart_draw(GString *page, const Chart *chart);
