/*
 * Each shape of law gets its numbers by least squares on relative errors. The shape that wins is the one that best
 * predicts each measurement from the others. A few points fit many shapes about as well, so that error is multiplied
 * for each thing that makes a shape less plain, and for growth, which does the most harm when it is wrong.
 */
#include "sim/study/law.h"

#include <math.h>

static double term(const Law *law, double ranks)
{
    return pow(ranks, law->sixths / 6.0) * pow(log2(ranks), law->logarithms) *
           (law->leaves_one_out ? 1 - 1 / ranks : 1);
}

static double signed_value(const Law *law, double ranks)
{
    return law->constant + law->coefficient * term(law, ranks);
}

double law_value(const Law *law, double ranks)
{
    return fmax(signed_value(law, ranks), 0);
}

typedef struct {
    const LawMeasurement *measurements;
    guint count;
    double greatest;
} Sample;

/* What an error at that measurement is relative to. */
static double scale_of(const Sample *sample, guint i)
{
    return sample->measurements[i].value > 0 ? sample->measurements[i].value : sample->greatest;
}

/* False if the measurements but `left_out` don't decide the numbers. */
static bool solve(const Sample *sample, guint left_out, bool has_constant, Law *law)
{
    double w = 0, wx = 0, wxx = 0, wy = 0, wxy = 0;
    for (guint i = 0; i < sample->count; i++) {
        const double weight = i != left_out ? pow(sample->greatest / scale_of(sample, i), 2) : 0;
        const double x = term(law, sample->measurements[i].ranks);
        w += weight;
        wx += weight * x;
        wxx += weight * x * x;
        wy += weight * sample->measurements[i].value;
        wxy += weight * x * sample->measurements[i].value;
    }
    const double determinant = w * wxx - wx * wx;
    if (has_constant && determinant <= 1e-12 * w * wxx)
        return false;
    law->constant = has_constant ? (wy * wxx - wx * wxy) / determinant : 0;
    law->coefficient = has_constant ? (w * wxy - wx * wy) / determinant : wxy / wxx;
    return true;
}

/* Solves the law too. Infinite for one that can't be used. */
static double demerit(const Sample *sample, bool has_constant, Law *law)
{
    const double far_out = 1e9, noise = 1e-4;
    double squares = 0;
    for (guint i = 0; i < sample->count; i++) {
        if (!solve(sample, i, has_constant, law))
            return INFINITY;
        const LawMeasurement *missed = &sample->measurements[i];
        squares += pow((signed_value(law, missed->ranks) - missed->value) / scale_of(sample, i), 2);
    }
    if (!solve(sample, sample->count, has_constant, law) || signed_value(law, far_out) < 0)
        return INFINITY;
    return (sqrt(squares / sample->count) + noise) * (has_constant ? 2 : 1) * pow(2, law->logarithms) *
           (law->sixths % 6 != 0 ? 1.1 : 1) * (law->leaves_one_out ? 1.2 : 1) * (law->sixths > 0 ? 1.5 : 1);
}

Law law_fit(const LawMeasurement *measurements, guint count)
{
    static const int exponents[] = {0, -6, 6, -3, 3, -4, 4, -2, 2, -12, 12, -9, 9, -8, 8, 18};
    static const struct {
        int logarithms;
        bool leaves_one_out, has_constant;
    } shapes[] = {{0},
                  {.logarithms = 1},
                  {.logarithms = 2},
                  {.leaves_one_out = true},
                  {.has_constant = true},
                  {.logarithms = 1, .has_constant = true},
                  {.logarithms = 2, .has_constant = true},
                  {.leaves_one_out = true, .has_constant = true}};
    Sample sample = {.measurements = measurements, .count = count};
    for (guint i = 0; i < count; i++)
        sample.greatest = fmax(sample.greatest, measurements[i].value);
    Law best = {0};
    double least = INFINITY;
    for (size_t shape = 0; sample.greatest > 0 && shape < G_N_ELEMENTS(shapes); shape++) {
        for (size_t i = 0; i < G_N_ELEMENTS(exponents); i++) {
            Law law = {.sixths = exponents[i],
                       .logarithms = shapes[shape].logarithms,
                       .leaves_one_out = shapes[shape].leaves_one_out};
            const double own = demerit(&sample, shapes[shape].has_constant, &law);
            best = own < least ? law : best;
            least = fmin(least, own);
        }
    }
    return best;
}

static void append_power(GString *text, int sixths)
{
    const int divisor = sixths % 6 == 0 ? 6 : sixths % 3 == 0 ? 3 : 2;
    if (sixths == 6)
        g_string_append(text, " P");
    else if (divisor != 6)
        g_string_append_printf(text, " P^(%d/%d)", sixths / divisor, 6 / divisor);
    else if (sixths != 0)
        g_string_append_printf(text, " P^%d", sixths / 6);
}

char *law_text(const Law *law)
{
    GString *text = g_string_new(NULL);
    if (law->constant != 0)
        g_string_printf(text, "%.3g %c %.3g", law->constant, law->coefficient < 0 ? '-' : '+', fabs(law->coefficient));
    else
        g_string_printf(text, "%.3g", law->coefficient);
    g_string_append(text, law->leaves_one_out ? " (P-1)" : "");
    append_power(text, law->sixths - (law->leaves_one_out ? 6 : 0));
    g_string_append(text, law->logarithms == 1 ? " log P" : law->logarithms == 2 ? " log^2 P" : "");
    return g_string_free(text, FALSE);
}
