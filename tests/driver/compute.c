// Runs a kernel: gives what the host has passed to the reference's interpreter.
#include "tests/driver/faults.h"

#include "case/legality/legality.h"
#include "oracle/printf/printout.h"

#include <stdio.h>

bool byte_was_written(const struct traced_argument *buffer, size_t offset)
{
    return tag_is_predicted(buffer->tags[offset]) &&
           buffer->tags[offset] != buffer->first_tag + offset;
}

static cl_int refuse(const char *reason)
{
    fprintf(stderr, "the host gave the test driver a bad launch: %s\n", reason);
    return CL_INVALID_KERNEL_ARGS;
}

static size_t last_build(const struct launch *launch)
{
    size_t build = launch->steps.count - 1;
    while (launch->steps.items[build].kind != STEP_BUILD)
        build--;
    return build;
}

const struct test_case *program_as_built(cl_program program)
{
    const struct launch *history = &program->test.launch;
    const size_t build = last_build(history);
    if (program->executable && program->executable->build == build)
        return program->executable->test;
    // Without the earlier builds, whose arrays may have had other lengths.
    struct launch launch = {0};
    for (size_t s = 0; s <= build; s++)
        if (history->steps.items[s].kind == STEP_SET || s == build)
            APPEND(&program->arena, launch.steps, history->steps.items[s]);
    struct error error;
    struct test_case *test =
        case_of_module(&program->arena, &program->test.module, &launch, &error);
    program->executable = NEW(&program->arena, struct executable, 1);
    *program->executable = (struct executable){.build = build, .test = test};
    if (test)
        faults_strike(&(struct call){
            .name = TRANSLATION, .program = program, .executable = program->executable});
    else
        refuse(error.message);
    return test;
}

void load_buffer(struct arena *arena, const struct _cl_mem *buffer, const struct type *type,
                 struct argument *argument)
{
    argument->count = buffer->size / type->size;
    for (size_t i = 0; i < argument->count; i++)
        APPEND(arena, argument->value.children,
               tree_from_bytes(arena, type, buffer->bytes + i * type->size));
}

static struct step load_arguments(struct arena *arena, const struct _cl_kernel *kernel,
                                  const struct test_case *test)
{
    struct step run = kernel->run;
    run.arguments.items =
        arena_copy(arena, run.arguments.items, run.arguments.count * sizeof(struct argument));
    for (size_t a = 0; a < run.arguments.count; a++)
        if (kernel->buffers[a])
            load_buffer(arena, kernel->buffers[a], case_argument_type(test, &run, a),
                        &run.arguments.items[a]);
    return run;
}

static bool check_run(struct arena *arena, const struct test_case *test, const struct step *run,
                      struct error *error)
{
    struct test_case alone = {.module = test->module, .types = test->types};
    for (size_t s = 0; s < test->launch.steps.count; s++)
        if (test->launch.steps.items[s].kind == STEP_SET)
            APPEND(arena, alone.launch.steps, test->launch.steps.items[s]);
    APPEND(arena, alone.launch.steps, (struct step){.kind = STEP_BUILD, .options = ""});
    APPEND(arena, alone.launch.steps, *run);
    return check_launch(&alone, error);
}

void run_soundly(struct machine *machine, const struct instruction *instruction)
{
    ((struct executable *)machine)->sound_operations[instruction->op](machine, instruction);
}

static void run_miscompiled(struct machine *machine, const struct instruction *instruction)
{
    const struct executable *executable = (struct executable *)machine;
    for (size_t m = 0; m < executable->miscompilations.count; m++)
        if (executable->miscompilations.items[m](machine, instruction))
            return;
    run_soundly(machine, instruction);
}

static void start(struct arena *arena, struct executable *executable)
{
    struct machine *machine = &executable->machine;
    machine_start(machine, arena, executable->test, executable->test->launch.steps.count - 1);
    executable->memos = NULL;
    if (executable->miscompilations.count == 0)
        return;
    executable->sound_operations = machine->operations;
    machine->operations = NEW(arena, operation_function *, ALL_OPCODES);
    for (size_t op = 0; op < ALL_OPCODES; op++)
        machine->operations[op] = executable->sound_operations[op] ? run_miscompiled : NULL;
}

static struct reference interpret(struct arena *arena, cl_program program, const struct step *run)
{
    struct executable *executable = program->executable;
    struct machine *machine = &executable->machine;
    if (!executable->is_started)
        start(&program->arena, executable);
    struct reference *reference = machine->reference = NEW(arena, struct reference, 1);
    machine->reference_arena = arena;
    machine->run_choice = (struct sub_groups){.size = sub_group_size()};
    machine_run(machine, run);
    executable->is_started = reference->status == REFERENCE_FINISHED;
    return *reference;
}

// At an instruction that the reference does not support, or that a fault has made undefined, the
// kernel just ends.
static cl_int run_kernel(struct arena *arena, cl_kernel kernel, const struct test_case *test)
{
    struct executable *executable = kernel->program->executable;
    struct step run = load_arguments(arena, kernel, test);
    struct error error;
    if (!check_run(arena, test, &run, &error))
        return refuse(error.message);
    faults_strike(&(struct call){.name = DISPATCH,
                                 .program = kernel->program,
                                 .kernel = kernel,
                                 .executable = executable,
                                 .run = &run});
    bind_svm_buffers(arena, kernel, test, &run);
    if (run.arguments.count > kernel->run.arguments.count)
        faults_strike(&(struct call){
            .name = BINDING, .program = kernel->program, .executable = executable, .run = &run});
    const struct reference reference = interpret(arena, kernel->program, &run);
    if (reference.status == REFERENCE_UNDEFINED && !executable->is_faulty)
        return refuse(reference.reason);
    for (size_t a = 0; a < reference.arguments.count; a++) {
        const struct traced_argument *buffer = &reference.arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++)
            if (tag_is_predicted(buffer->tags[at]))
                kernel->buffers[buffer->argument]->bytes[at] = buffer->bytes[at];
    }
    struct text printed = text_new(arena);
    text_add(&printed, "%s",
             printout_text(arena, printout_of(reference.printout, executable->machine.step)));
    const cl_int status = faults_strike(&(struct call){.name = "clEnqueueNDRangeKernel",
                                                       .program = kernel->program,
                                                       .reference = &reference,
                                                       .buffers = kernel->buffers,
                                                       .printed = &printed});
    fputs(printed.data, stdout);
    return status;
}

cl_int compute(cl_kernel kernel)
{
    const struct test_case *test = program_as_built(kernel->program);
    if (!test)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    struct arena arena = {0};
    const cl_int status = run_kernel(&arena, kernel, test);
    arena_free(&arena);
    return status;
}
