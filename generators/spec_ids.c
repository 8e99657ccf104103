// SpecIds, and the values that the launch gives them.
#include "case/floats.h"
#include "generators/generator.h"

static uint64_t random_bits(struct generator *generator, uint32_t width)
{
    const uint64_t bits = choose_bits(generator->choices, width);
    return width > 8 ? float_make_normal(bits, width) : bits;
}

uint64_t random_constant_bits(struct generator *generator, const struct type *scalar)
{
    return scalar->kind == TYPE_BOOL ? choose(generator->choices, 2)
                                     : random_bits(generator, scalar->bits);
}

static bool is_taken(const struct generator *generator, uint32_t number)
{
    for (size_t i = 0; i < generator->spec_ids.count; i++)
        if (generator->spec_ids.items[i].number == number)
            return true;
    return false;
}

static void add_set_step(struct generator *generator, uint32_t number, size_t size)
{
    // Zero is the only false among a bool's 256 bytes, so it must be made likely.
    const bool is_zero = choose_percent(generator->choices, size == 1 ? 30 : 5);
    uint8_t *bytes = NEW(generator->arena, uint8_t, size);
    store_little_endian(bytes, size, is_zero ? 0 : random_bits(generator, (uint32_t)size * 8));
    const struct step set = {.kind = STEP_SET, .spec_id = number, .spec_value = {bytes, size}};

    struct launch *sets = &generator->sets;
    const size_t last = sets->steps.count;
    const size_t position = last - choose(generator->choices, (uint32_t)last + 1);
    APPEND(generator->arena, sets->steps, set);
    sets->steps.items[last] = sets->steps.items[position];
    sets->steps.items[position] = set;
}

uint32_t new_spec_id(struct generator *generator, size_t size, bool is_set)
{
    const bool is_large = choose_percent(generator->choices, 8);
    uint32_t number =
        is_large ? (uint32_t)choose_bits(generator->choices, 32) : choose(generator->choices, 32);
    while (is_taken(generator, number))
        number++;
    APPEND(generator->arena, generator->spec_ids, (struct spec_id){number, size, size != 0});
    if (is_set && allows(generator, FEATURE_SPEC_SET))
        add_set_step(generator, number, size);
    return number;
}
