// For comparison functions of qsort().
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

// The first that is not a tie.
static inline int first_order(const int *orders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (orders[i] != 0)
            return orders[i];
    return 0;
}
