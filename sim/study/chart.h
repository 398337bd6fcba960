/* Curves over the number of ranks, or over a parameter. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double x, value;
    const char *name;     /* of x, as it was typed; or NULL */
    bool is_extrapolated; /* hollow, at the end of a dashed line */
} ChartPoint;

typedef struct {
    const char *name;
    size_t colour;
    bool is_ideal; /* grey, and left out of the key */
    GArray *points;
} Curve;

typedef struct {
    const char *title;
    bool logarithmic; /* then the values are above zero; else the axis starts there */
    char *(*label)(double value);
    const char *parameter; /* on the x-axis; NULL for the ranks */
    const GArray *curves;
} Chart;

/* An array of Curve that owns their points. */
GArray *curves_new(void);

/* Sorts the points. */
void chart_draw(GString *page, const Chart *chart);
