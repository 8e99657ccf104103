// Where a case goes beyond a device's queries in ways that are no reason to skip it.
#include "case/legality/instruction_limits.h"

#include "case/svm.h"

#include <inttypes.h>

struct constants {
    uint64_t count, bytes;
};

static void add_constant(struct constants *constants, const struct type *type, size_t size)
{
    constants->count++;
    constants->bytes = align_up(constants->bytes, MAX(type->alignment, 1)) + size;
}

// A driver may give each constant variable of the module a constant argument of its own, or may put
// them all in one buffer.
static const char *constant_excess(struct arena *arena, const struct test_case *test,
                                   const struct step *run, const struct device_limits *limits)
{
    struct constants constants = {0};
    for (const struct instruction *next = test->module.code.items; next->op != SpvOpFunction;
         next++)
        if (next->op == SpvOpVariable && next->operands[0] == SpvStorageClassUniformConstant)
            add_constant(&constants, test->types[next->type]->element,
                         test->types[next->type]->element->size);
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    for (size_t a = 0; a < step_parameter_count(run); a++) {
        const struct type *pointer = test->types[function_parameter(kernel, a)->type];
        if (pointer->kind == TYPE_POINTER && pointer->storage == SpvStorageClassUniformConstant)
            add_constant(&constants, pointer->element,
                         argument_size(&run->arguments.items[a], pointer->element));
    }
    if (constants.count > limits->constant_arguments)
        return arena_format(arena,
                            "it has %" PRIu64 " constant variables and buffers, and "
                            "CL_DEVICE_MAX_CONSTANT_ARGS is %" PRIu64,
                            constants.count, limits->constant_arguments);
    return constants.bytes > limits->constant_bytes
               ? "its constant memory together is past CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"
               : NULL;
}

const char *case_excess(struct arena *arena, const struct test_case *test,
                        const struct device_limits *limits, size_t buffer_alignment)
{
    if (limits->buffer_alignment && buffer_alignment > limits->buffer_alignment)
        return arena_format(
            arena, "it needs a buffer aligned to %zu bytes, and the device promises %" PRIu64,
            buffer_alignment, limits->buffer_alignment);
    for (size_t i = 0; i < test->module.code.count; i++)
        if (!has_reported_ordering(&test->module, &test->module.code.items[i], limits))
            return "the device does not report the scope or the order of an atomic or a fence";
    const char *excess = NULL;
    for (size_t s = 0; s < test->launch.steps.count && !excess; s++)
        if (test->launch.steps.items[s].kind == STEP_RUN)
            excess = constant_excess(arena, test, &test->launch.steps.items[s], limits);
    return excess;
}
