/*
 * How a cost depends on the number of ranks: constant + coefficient * P^a * log2(P)^b, as in Extra-P. One factor of P
 * may be P - 1, which is how the traffic of a line of ranks or of an all-to-all goes.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double constant, coefficient;
    int sixths; /* a, times 6 */
    int logarithms;
    bool leaves_one_out; /* it has a factor (P - 1) / P */
} Law;

typedef struct {
    double ranks, value;
} LawMeasurement;

/* To two or more, on more than one rank. */
Law law_fit(const LawMeasurement *measurements, guint count);

/* Never below zero. */
double law_value(const Law *law, double ranks);

/* As "2e-06 + 0.0671 P^-1". */
char *law_text(const Law *law);
