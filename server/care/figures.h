/* Sums that cannot overflow, of numbers that clients have supplied. Private to care/. */
#pragma once

#include "base/common.h"

/* It is exact in JavaScript, and can be multiplied by 1,000. */
#define LARGEST_FIGURE ((int64_t)1 << 53)

static inline int64_t figure_of(int64_t number)
{
    return smaller(larger(number, 0), LARGEST_FIGURE);
}

static inline void figure_add(int64_t *sum, int64_t number)
{
    *sum = figure_of(*sum + figure_of(number));
}

static inline bool is_under_percent(int64_t part, int percent, int64_t whole)
{
    return part * 100 < whole * percent;
}

/* Sorts them. Of none it is 0. */
int64_t figures_median(int64_t *figures, size_t count);
