// SpecIds, and the values that the launch gives them.
#include "case/floats.h"
#include "generators/generator.h"

#include <math.h>

enum { BOUNDARY_PERCENT = 35 };

// 0, 1 and -1, or next to the signed or unsigned limit of this width or a narrower one.
static uint64_t integer_boundary(struct choices *choices, uint32_t width)
{
    const uint32_t narrower = 8U << choose(choices, (uint32_t)__builtin_ctz(width / 8) + 1);
    const uint32_t limit = choose_percent(choices, 50) ? narrower : width;
    const uint64_t top_bit = UINT64_C(1) << (limit - 1) % 64;
    const uint64_t edges[] = {0, top_bit, 0 - top_bit, top_bit << 1};
    const uint64_t edge = edges[choose(choices, COUNT_OF(edges))];
    const uint64_t steps[] = {0, 1, UINT64_MAX, 0, UINT64_MAX};
    return truncate_bits(edge + steps[choose(choices, COUNT_OF(steps))], width);
}

static uint64_t float_bits(double value, uint32_t width)
{
    return float_from_double(value, width, SpvFPRoundingModeRTE).bits;
}

// The limits of this width, or of a narrower one.
static uint64_t float_boundary(struct choices *choices, uint32_t width)
{
    const uint32_t narrower = 16U << choose(choices, (uint32_t)__builtin_ctz(width / 16) + 1);
    const uint32_t limit = choose_percent(choices, 30) ? narrower : width;
    const uint64_t infinity = float_bits(INFINITY, limit);
    const uint64_t least_normal = infinity & (0 - infinity);
    const uint64_t one = float_bits(1, limit);
    const uint64_t quiet_nan = infinity | least_normal >> 1;
    const uint64_t values[] = {
        0,        one, one + 1,          one - 1,  least_normal, infinity - 1,
        infinity, 1,   least_normal - 1, quiet_nan};
    // The last three are seldom compared in full.
    const uint32_t weights[] = {4, 2, 1, 1, 3, 3, 3, 1, 1, 1};
    const uint64_t bits = values[choose_weighted(choices, weights, COUNT_OF(weights))];
    const uint64_t sign = (uint64_t)choose(choices, 2) << (width - 1);
    return sign | (limit == width ? bits : float_bits(float_to_double(bits, limit), width));
}

static uint64_t random_bits(struct choices *choices, uint32_t width, bool is_float)
{
    if (choose_percent(choices, BOUNDARY_PERCENT))
        return is_float ? float_boundary(choices, width) : integer_boundary(choices, width);
    // A normal number is compared whatever type shares it.
    const uint64_t bits = choose_bits(choices, width);
    return width > 8 ? float_make_normal(bits, width) : bits;
}

uint64_t random_constant_bits(struct generator *generator, const struct type *scalar)
{
    return scalar->kind == TYPE_BOOL
               ? choose(generator->choices, 2)
               : random_bits(generator->choices, scalar->bits, scalar->kind == TYPE_FLOAT);
}

static bool is_taken(const struct generator *generator, uint32_t number)
{
    for (size_t i = 0; i < generator->spec_ids.count; i++)
        if (generator->spec_ids.items[i].number == number)
            return true;
    return false;
}

static struct step set_step(struct generator *generator, uint32_t number, size_t size,
                            uint64_t bits)
{
    uint8_t *bytes = NEW(generator->arena, uint8_t, size);
    store_little_endian(bytes, size, bits);
    return (struct step){.kind = STEP_SET, .spec_id = number, .spec_value = {bytes, size}};
}

static uint64_t bits_to_set(struct choices *choices, size_t size)
{
    // Zero is the only false among a bool's 256 bytes, so it must be made likely.
    if (choose_percent(choices, size == 1 ? 30 : 5))
        return 0;
    // Constants of either kind may come to share the id.
    const bool is_float = size > 1 && choose_percent(choices, 40);
    return random_bits(choices, (uint32_t)size * 8, is_float);
}

struct step random_set_step(struct generator *generator, uint32_t number, size_t size)
{
    return set_step(generator, number, size, bits_to_set(generator->choices, size));
}

static void add_set_step(struct generator *generator, uint32_t number, size_t size, uint64_t bits)
{
    const struct step set = set_step(generator, number, size, bits);
    struct launch *sets = &generator->sets;
    const size_t last = sets->steps.count;
    const size_t position = last - choose(generator->choices, (uint32_t)last + 1);
    APPEND(generator->arena, sets->steps, set);
    sets->steps.items[last] = sets->steps.items[position];
    sets->steps.items[position] = set;
}

uint32_t new_spec_id_with(struct generator *generator, size_t size, bool is_set, uint64_t bits,
                          bool takes_any_value)
{
    const bool is_large = choose_percent(generator->choices, 8);
    uint32_t number =
        is_large ? (uint32_t)choose_bits(generator->choices, 32) : choose(generator->choices, 32);
    while (is_taken(generator, number))
        number++;
    APPEND(generator->arena, generator->spec_ids, (struct spec_id){number, size, takes_any_value});
    if (is_set && allows(generator, FEATURE_SPEC_SET))
        add_set_step(generator, number, size, bits);
    return number;
}

uint32_t new_spec_id(struct generator *generator, size_t size, bool is_set)
{
    const uint64_t bits = is_set ? bits_to_set(generator->choices, size) : 0;
    return new_spec_id_with(generator, size, is_set, bits, size != 0);
}
