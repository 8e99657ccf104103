// Operands at which a mathematical function changes its method, or loses precision.
#include "case/floats.h"
#include "generators/computation/inexact_table.h"

#include <math.h>

enum { BOUNDARY_PERCENT = 20 };

static int most_exponent(uint32_t width)
{
    return width == 16 ? 15 : width == 32 ? 127 : 1023;
}

static double fraction(struct choices *choices)
{
    return ldexp((double)choose_bits(choices, 53), -53);
}

static double with_sign(struct choices *choices, double magnitude)
{
    return choose_percent(choices, 40) ? -magnitude : magnitude;
}

// From 2^least to just under 2^(most + 1).
static double scaled(struct choices *choices, int least, int most)
{
    const double significand = 1 + fraction(choices);
    return ldexp(significand, least + (int)choose(choices, (uint32_t)(most - least + 1)));
}

// Mostly of a middling size, and otherwise of any up to 2^reach.
static double magnitude(struct choices *choices, int reach)
{
    enum { QUARTERS, MIDDLING, NEAR_ONE, ANY };
    switch (choose_weighted(choices, (const uint32_t[]){2, 5, 1, 3}, ANY + 1)) {
    case QUARTERS:
        return choose_between(choices, 1, 26) / 4.0;
    case MIDDLING:
        return scaled(choices, -4, MIN(4, reach));
    case NEAR_ONE:
        return 1 + with_sign(choices, scaled(choices, -MIN(reach, 30), -2));
    default:
        return scaled(choices, 1 - reach, reach);
    }
}

// Next to a multiple of a right angle, the reduction of the argument needs many digits of pi.
static double angle(struct choices *choices, int reach)
{
    if (choose_percent(choices, 65))
        return magnitude(choices, reach);
    return floor(scaled(choices, 0, MIN(reach - 1, 40))) * M_PI_2;
}

// Up to a little past where 2^x overflows; e^x and 10^x do so earlier.
static double exponent(struct choices *choices, uint32_t width)
{
    const double factors[] = {1, M_LN2, M_LN2 / M_LN10};
    const double overflow = (most_exponent(width) + 1) * factors[choose(choices, 3)];
    switch (choose(choices, 5)) {
    case 0:
        return overflow + 4 * fraction(choices) - 3;
    case 1:
        return overflow * fraction(choices);
    case 2:
        return scaled(choices, -MIN(most_exponent(width) - 1, 60), -1);
    default:
        return magnitude(choices, 4);
    }
}

// Optimisers rewrite a power or a division that has one of these.
static double power(struct choices *choices, uint32_t width)
{
    static const double simple[] = {2, 0.5, 1, 3, 4, 10, 0.25, 1.5, 1 / 3.0};
    return choose_percent(choices, 50)   ? simple[choose(choices, COUNT_OF(simple))]
           : choose_percent(choices, 80) ? magnitude(choices, 4)
                                         : magnitude(choices, most_exponent(width));
}

static double real_number(struct choices *choices, char letter, uint32_t width, double first)
{
    const int reach = most_exponent(width);
    const int root = width == 16 ? 4 : reach / 3;
    switch (letter) {
    case 't':
    case 'h':
        return with_sign(choices, angle(choices, letter == 'h' ? 15 : reach));
    case 'u': {
        const double x = magnitude(choices, reach - 1);
        return with_sign(choices, x > 1 ? 1 / x : x);
    }
    case 'p':
        return magnitude(choices, reach);
    case 'g':
        return 1 + magnitude(choices, reach);
    case 'e':
        return with_sign(choices, exponent(choices, width));
    case 'y':
        return with_sign(choices, power(choices, width));
    case 'f':
        return with_sign(choices, magnitude(choices, root));
    case 'm':
        return with_sign(choices, scaled(choices, -1, 3));
    case 's':
        return copysign(scaled(choices, -1, 3), first);
    case 'w':
        return choose_percent(choices, 30) ? choose(choices, 3) / 2.0 : fraction(choices);
    case 'o':
        return fma(fabs(first) + 1, scaled(choices, -3, 1), first);
    default:
        return with_sign(choices, magnitude(choices, reach));
    }
}

uint64_t inexact_number(struct computation *computation, char letter, uint32_t width, double first)
{
    struct choices *choices = computation->choices;
    const bool is_boundary = choose_percent(choices, BOUNDARY_PERCENT);
    if (letter == 'N' && !is_boundary)
        return (uint32_t)(choose(choices, 14) - 5);
    const bool is_integer = letter == 'N' || letter == 'U';
    if (is_integer || (is_boundary && !strchr("hfmswo", letter)))
        return random_number(
            computation,
            builder_scalar(computation->builder, is_integer ? TYPE_INT : TYPE_FLOAT, width), 0);
    return float_from_double(real_number(choices, letter, width, first), width,
                             SpvFPRoundingModeRTZ)
        .bits;
}
