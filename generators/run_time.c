// What a compiler cannot know: integers and conditions that come from an argument.
#include "generators/generator.h"

uint32_t convert_unsigned(struct generator *generator, uint32_t value, const struct type *from,
                          const struct type *to)
{
    return from == to ? value
                      : builder_value(generator->builder, SpvOpUConvert, to, OPERANDS(value));
}

uint32_t run_time_integer(struct generator *generator, const struct type *type, uint64_t number)
{
    struct kernel *kernel = &generator->kernel;
    const struct type *int32 = int32_type(generator);
    if (!kernel->zero)
        kernel->zero = add_argument(generator, int32, (struct argument){.kind = ARGUMENT_VALUE});
    const uint32_t zero = convert_unsigned(generator, kernel->zero, int32, type);
    if (number == 0)
        return zero;
    const uint32_t constant = builder_constant(generator->builder, type, number);
    return builder_value(generator->builder, SpvOpIAdd, type, OPERANDS(zero, constant));
}

uint32_t run_time_below(struct generator *generator, uint32_t count)
{
    struct builder *builder = generator->builder;
    const struct type *int32 = int32_type(generator);
    const uint32_t number = run_time_integer(generator, int32, choose(generator->choices, count));
    if (!generator->kernel.item || choose_percent(generator->choices, 30))
        return number;
    const uint32_t sum =
        builder_value(builder, SpvOpIAdd, int32, OPERANDS(number, generator->kernel.item));
    return builder_value(builder, SpvOpUMod, int32,
                         OPERANDS(sum, builder_constant(builder, int32, count)));
}

uint32_t run_time_condition(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const uint32_t bit = run_time_below(generator, 2);
    const uint32_t zero = builder_constant(builder, int32_type(generator), 0);
    return builder_value(builder, SpvOpIEqual, builder_scalar(builder, TYPE_BOOL, 8),
                         OPERANDS(bit, zero));
}
