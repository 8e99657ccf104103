// A kernel's parameters, and the arguments that go with them.
#include "generators/generator.h"
#include "generators/pattern.h"

enum {
    SINK_BYTES = 16, // a pointer, and padding before it
    INTEGER_SINKS = 4,
    SPARE_PARAMETERS = INTEGER_SINKS + 1, // and one for run_time_integer()
    MOST_CONSTANTS = 3,      // a device takes at least 4, and a module's variables may count
    SPARE_LOCAL_BYTES = 512, // drivers need some themselves
    LARGEST_ALIGNMENT = 128,
};

// OpenCL API, CL_DEVICE_MAX_PARAMETER_SIZE.
size_t most_parameters(const struct generator *generator)
{
    if (!allows(generator, FEATURE_MANY_ARGUMENTS))
        return FEW_ARGUMENTS;
    return generator->mask->parameter_bytes <= 1024 ? 128 : 255;
}

size_t parameter_room(const struct generator *generator)
{
    const struct kernel *kernel = &generator->kernel;
    const size_t used = kernel->parameter_bytes + (size_t)SPARE_PARAMETERS * SINK_BYTES;
    if (used >= generator->mask->parameter_bytes ||
        kernel->parameters.count + SPARE_PARAMETERS >= most_parameters(generator))
        return 0;
    const size_t left = generator->mask->parameter_bytes - used;
    // No type is aligned to more than its size.
    return left - MIN(left / 2, LARGEST_ALIGNMENT);
}

bool has_room_for_buffer(const struct generator *generator)
{
    return parameter_room(generator) >= SINK_BYTES;
}

bool has_room_for_constant(const struct generator *generator)
{
    return generator->constants < MOST_CONSTANTS;
}

size_t local_room(const struct generator *generator)
{
    const size_t used = generator->local_bytes + SPARE_LOCAL_BYTES + LARGEST_ALIGNMENT;
    return generator->mask->local_bytes - MIN(used, generator->mask->local_bytes);
}

void take_local_bytes(struct generator *generator, size_t bytes)
{
    generator->local_bytes += bytes + LARGEST_ALIGNMENT;
    // Local memory means nothing without a known work-group.
    if (!generator->kernel.item)
        generator->kernel.run.local[0] = 1;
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

uint32_t add_argument(struct generator *generator, const struct type *type,
                      struct argument argument)
{
    generator->kernel.parameter_bytes += type->kind == TYPE_POINTER ? SINK_BYTES : 0;
    return add_parameter(generator, type, argument);
}

uint32_t add_input_buffer(struct generator *generator, const struct type *pointer, size_t count)
{
    struct argument buffer = {.kind = ARGUMENT_BUFFER, .count = count};
    generator->input_bytes += choose(generator->choices, 128);
    for (size_t i = 0; i < count; i++)
        APPEND(generator->arena, buffer.value.children,
               patterned_tree(generator->arena, pointer->element, &generator->input_bytes));
    generator->constants += pointer->storage == SpvStorageClassUniformConstant;
    return add_argument(generator, pointer, buffer);
}

void choose_extension(struct generator *generator, uint32_t parameter, const struct type *type)
{
    if (type->kind != TYPE_INT || type->bits >= 32 ||
        !choose_feature(generator, FEATURE_EXTENSION_ATTRIBUTE, 50))
        return;
    const SpvFunctionParameterAttribute attribute = choose_percent(generator->choices, 50)
                                                        ? SpvFunctionParameterAttributeSext
                                                        : SpvFunctionParameterAttributeZext;
    builder_decorate(generator->builder,
                     OPERANDS(parameter, SpvDecorationFuncParamAttr, attribute));
}

uint32_t add_input(struct generator *generator, const struct type *parameter_type,
                   const struct type *value_type)
{
    generator->kernel.parameter_bytes += value_type->size + value_type->alignment - 1;
    generator->input_bytes += choose(generator->choices, 128);
    const struct tree value = patterned_tree(generator->arena, value_type, &generator->input_bytes);
    const uint32_t id =
        add_parameter(generator, parameter_type,
                      (struct argument){.kind = ARGUMENT_VALUE, .value = value, .is_free = true});
    choose_extension(generator, id, parameter_type);
    return id;
}

struct argument *argument_of(struct generator *generator, uint32_t parameter)
{
    size_t position = 0;
    while (generator->kernel.parameters.items[position].id != parameter)
        position++;
    return &generator->kernel.arguments.items[position];
}

struct sink *find_sink(struct generator *generator, const struct type *type)
{
    struct kernel *kernel = &generator->kernel;
    for (size_t i = 0; i < kernel->sinks.count; i++)
        if (kernel->sinks.items[i].pointer->element == type)
            return &kernel->sinks.items[i];
    if (type->kind != TYPE_INT) {
        if (!has_room_for_buffer(generator))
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

void begin_kernel(struct generator *generator)
{
    generator->kernel = (struct kernel){.run = {.kind = STEP_RUN, .dimensions = 1, .global = {1}}};
}

void finish_kernel(struct generator *generator)
{
    struct kernel *kernel = &generator->kernel;
    struct step run = kernel->run;
    run.kernel = arena_format(generator->arena, "k%zu", generator->runs.steps.count);
    for (size_t p = 0; p < kernel->parameters.count; p++) {
        struct argument argument = kernel->arguments.items[p];
        for (size_t s = 0; s < kernel->sinks.count; s++)
            if (kernel->sinks.items[s].id == kernel->parameters.items[p].id)
                argument.count = kernel->sinks.items[s].used * kernel_items(kernel);
        if (kernel->svm_buffers.count > 0)
            tree_move_targets(&argument.value, 1, (ptrdiff_t)kernel->parameters.count - 1);
        APPEND(generator->arena, run.arguments, argument);
    }
    for (size_t b = 0; b < kernel->svm_buffers.count; b++)
        APPEND(generator->arena, run.arguments, kernel->svm_buffers.items[b]);
    builder_end_kernel(generator->builder, run.kernel, kernel->parameters.items,
                       kernel->parameters.count);
    APPEND(generator->arena, generator->runs.steps, run);
}
