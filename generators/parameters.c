// A kernel's parameters, and the arguments that go with them.
#include "generators/generator.h"
#include "generators/pattern.h"

enum {
    SINK_BYTES = 16, // a pointer, and padding before it
    INTEGER_SINKS = 4,
    MOST_PARAMETERS = 100,
    LARGEST_ALIGNMENT = 128,
};

size_t parameter_room(const struct generator *generator)
{
    const struct kernel *kernel = &generator->kernel;
    const size_t used = kernel->parameter_bytes + (size_t)INTEGER_SINKS * SINK_BYTES;
    if (used >= generator->parameter_limit || kernel->parameters.count >= MOST_PARAMETERS)
        return 0;
    const size_t left = generator->parameter_limit - used;
    // No type is aligned to more than its size.
    return left - MIN(left / 2, LARGEST_ALIGNMENT);
}

static uint32_t add_parameter(struct generator *generator, const struct type *type,
                              struct argument argument)
{
    struct kernel *kernel = &generator->kernel;
    const struct parameter parameter = {builder_id(generator->builder), type};
    const size_t last = kernel->parameters.count;
    const size_t position = last - choose(generator->choices, (uint32_t)last + 1);
    APPEND(generator->arena, kernel->parameters, parameter);
    APPEND(generator->arena, kernel->arguments, argument);
    kernel->parameters.items[last] = kernel->parameters.items[position];
    kernel->arguments.items[last] = kernel->arguments.items[position];
    kernel->parameters.items[position] = parameter;
    kernel->arguments.items[position] = argument;
    return parameter.id;
}

uint32_t add_input(struct generator *generator, const struct type *parameter_type,
                   const struct type *value_type)
{
    generator->kernel.parameter_bytes += value_type->size + value_type->alignment - 1;
    generator->input_bytes += choose(generator->choices, 128);
    const struct tree value = patterned_tree(generator->arena, value_type, &generator->input_bytes);
    return add_parameter(generator, parameter_type,
                         (struct argument){.kind = ARGUMENT_VALUE, .value = value});
}

struct sink *find_sink(struct generator *generator, const struct type *type)
{
    struct kernel *kernel = &generator->kernel;
    for (size_t i = 0; i < kernel->sinks.count; i++)
        if (kernel->sinks.items[i].pointer->element == type)
            return &kernel->sinks.items[i];
    if (type->kind != TYPE_INT) {
        if (parameter_room(generator) < SINK_BYTES)
            return NULL;
        kernel->parameter_bytes += SINK_BYTES;
    }
    const struct type *pointer =
        builder_pointer(generator->builder, SpvStorageClassCrossWorkgroup, type);
    const uint32_t id =
        add_parameter(generator, pointer, (struct argument){.kind = ARGUMENT_BUFFER});
    APPEND(generator->arena, kernel->sinks, (struct sink){.pointer = pointer, .id = id});
    return &kernel->sinks.items[kernel->sinks.count - 1];
}

void finish_kernel(struct generator *generator)
{
    struct kernel *kernel = &generator->kernel;
    struct step run = {.kind = STEP_RUN,
                       .kernel =
                           arena_format(generator->arena, "k%zu", generator->runs.steps.count),
                       .dimensions = 1,
                       .global = {1}};
    for (size_t p = 0; p < kernel->parameters.count; p++) {
        struct argument argument = kernel->arguments.items[p];
        for (size_t s = 0; s < kernel->sinks.count; s++)
            if (kernel->sinks.items[s].id == kernel->parameters.items[p].id)
                argument.count = kernel->sinks.items[s].used;
        APPEND(generator->arena, run.arguments, argument);
    }
    builder_end_kernel(generator->builder, run.kernel, kernel->parameters.items,
                       kernel->parameters.count);
    APPEND(generator->arena, generator->runs.steps, run);
}
