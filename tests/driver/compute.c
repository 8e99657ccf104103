// Runs a kernel: turns what the host has passed into a case, and gives that to the reference.
#include "tests/driver/faults.h"

#include "case/legality.h"

#include <stdio.h>

bool byte_was_written(const struct traced_argument *buffer, size_t offset)
{
    return tag_is_known(buffer->tags[offset]) && buffer->tags[offset] != buffer->first_tag + offset;
}

static void load_buffer(struct arena *arena, const struct _cl_mem *buffer, const struct type *type,
                        struct argument *argument)
{
    argument->count = buffer->size / type->size;
    for (size_t i = 0; i < argument->count; i++)
        APPEND(arena, argument->value.children,
               tree_from_bytes(arena, type, buffer->bytes + i * type->size));
}

static const struct test_case *make_case(struct arena *arena, const struct _cl_kernel *kernel,
                                         struct error *error)
{
    cl_program program = kernel->program;
    if (!program->validated)
        program->validated =
            case_of_module(&program->arena, &program->test.module, &program->test.launch, error);
    const struct test_case *built = program->validated;
    if (!built)
        return NULL;
    struct launch launch = launch_copy(arena, &built->launch);
    struct step run = kernel->run;
    run.arguments.items =
        arena_copy(arena, run.arguments.items, run.arguments.count * sizeof(struct argument));
    for (size_t a = 0; a < run.arguments.count; a++)
        if (kernel->buffers[a])
            load_buffer(arena, kernel->buffers[a], case_argument_type(built, &run, a),
                        &run.arguments.items[a]);
    APPEND(arena, launch.steps, run);
    struct test_case *test = arena_copy(arena, built, sizeof *built);
    test->launch = launch;
    return check_launch(test, error) ? test : NULL;
}

static cl_int refuse(const char *reason)
{
    fprintf(stderr, "the host gave the test driver a bad launch: %s\n", reason);
    return CL_INVALID_KERNEL_ARGS;
}

// At an instruction that the reference does not support, the kernel just ends.
static cl_int run_case(struct arena *arena, cl_kernel kernel, const struct test_case *test)
{
    const struct reference reference = reference_run(arena, test);
    if (reference.status == REFERENCE_UNDEFINED)
        return refuse(reference.reason);
    for (size_t a = 0; a < reference.arguments.count; a++) {
        const struct traced_argument *buffer = &reference.arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++)
            if (byte_was_written(buffer, at))
                kernel->buffers[buffer->argument]->bytes[at] = buffer->bytes[at];
    }
    return faults_strike(&(struct call){.name = "clEnqueueNDRangeKernel",
                                        .program = kernel->program,
                                        .reference = &reference,
                                        .buffers = kernel->buffers});
}

cl_int compute(cl_kernel kernel)
{
    struct arena arena = {0};
    struct error error;
    const struct test_case *test = make_case(&arena, kernel, &error);
    const cl_int status = test ? run_case(&arena, kernel, test) : refuse(error.message);
    arena_free(&arena);
    return status;
}
