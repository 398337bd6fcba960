/* Arithmetic for working on constraints without isl. */
#pragma once

#include "regions/box.h"

/* Holds the product of any two coordinates. */
typedef __int128 Wide;

/* Most operands fit 64 bits, where division is several times quicker. */
static inline Wide quotient_rounded_down(Wide a, Wide positive)
{
    if (a != (int64_t)a || positive != (int64_t)positive)
        return a / positive - (a % positive < 0);
    if ((positive & (positive - 1)) == 0)
        return (int64_t)a >> __builtin_ctzll((uint64_t)positive);
    return (int64_t)a / (int64_t)positive - ((int64_t)a % (int64_t)positive < 0);
}

/* Of two numbers that are not negative. */
static inline Wide greatest_common_divisor(Wide a, Wide b)
{
    return b == 0 ? a : greatest_common_divisor(b, a - b * quotient_rounded_down(a, b));
}

/* An end at BOX_MAX_COORDINATE, or at its negative, stands for no bound. */
static inline Range range_unbounded(void)
{
    return (Range){-BOX_MAX_COORDINATE, BOX_MAX_COORDINATE, 1};
}

static inline bool range_is_open(const Range *range)
{
    return range->lo <= -BOX_MAX_COORDINATE || range->hi >= BOX_MAX_COORDINATE;
}
