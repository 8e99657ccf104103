// Runs a launch: for each run step, the constants, then the arguments, then the kernel.
#include "oracle/interpreter/machine.h"

// CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least the size of the largest built-in type.
enum { BUFFER_ALIGNMENT = 128 };

static void run_globals(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    for (size_t i = 0; i < module->code.count && module->code.items[i].op != SpvOpFunction; i++) {
        const struct instruction *instruction = &module->code.items[i];
        // Something opaque stops the reference only if a kernel uses it.
        if (instruction->type && machine->test->types[instruction->type]->has_layout)
            machine_execute(machine, instruction);
    }
}

static struct traced_argument trace_argument(struct machine *machine, size_t index,
                                             const struct argument *argument,
                                             const struct type *type)
{
    struct reference *reference = machine->reference;
    struct arena *arena = machine->reference_arena;
    const size_t traced_count = reference->arguments.count;
    const struct traced_argument *last =
        traced_count ? &reference->arguments.items[traced_count - 1] : NULL;
    const struct bytes bytes = argument_bytes(machine->arena, argument, type);
    const struct traced_argument traced = {
        .step = machine->step,
        .argument = index,
        .type = type,
        .is_buffer = argument->kind == ARGUMENT_BUFFER,
        .size = bytes.size,
        .first_tag = last ? last->first_tag + (byte_tag)last->size
                          : TAG_FIRST_ORIGIN + 2 * machine->test->module.bound,
        .bytes = arena_copy(arena, bytes.data, bytes.size),
        .tags = NEW(arena, byte_tag, bytes.size)};
    tag_leaves(traced.tags, type, bytes.size / type->size, traced.first_tag, true);
    APPEND(arena, reference->arguments, traced);
    return traced;
}

static void pass_argument(struct machine *machine, const struct instruction *parameter,
                          size_t index, const struct argument *argument)
{
    machine->current = parameter;
    const struct type *type = parameter_type(machine->test, parameter);
    const char *name = arena_format(machine->arena, "argument %zu", index);
    struct value *value = machine_result(machine, parameter);
    if (argument->kind == ARGUMENT_LOCAL) {
        machine_add_object(machine, object_new(machine, name, type, argument->count), value);
        return;
    }
    const struct traced_argument traced = trace_argument(machine, index, argument, type);
    if (value->type->kind != TYPE_POINTER) {
        value_put(machine, value, 0, &(struct value){type, traced.bytes, traced.tags});
        return;
    }
    const struct module *module = &machine->test->module;
    const struct decoration *promise =
        module_decoration(module, parameter->id, SpvDecorationAlignment);
    const size_t alignment = traced.is_buffer ? BUFFER_ALIGNMENT
                             : promise        ? promise->value
                                              : type->alignment;
    if (promise && promise->value > alignment)
        machine_undefined(machine, "no buffer is promised an alignment of %u", promise->value);
    machine_add_object(
        machine,
        (struct object){.name = name,
                        .bytes = traced.bytes,
                        .tags = traced.tags,
                        .size = traced.size,
                        .alignment = alignment,
                        .is_read_only = value->type->storage == SpvStorageClassUniformConstant ||
                                        module_has_attribute(module, parameter->id,
                                                             SpvFunctionParameterAttributeNoWrite),
                        .is_off_limits = module_has_attribute(
                            module, parameter->id, SpvFunctionParameterAttributeNoReadWrite)},
        value);
}

static void run_kernel(struct machine *machine, const struct step *run)
{
    const struct module *module = &machine->test->module;
    machine_prepare(machine);
    run_globals(machine);
    machine->current = NULL;
    if (step_work_items(run) > 1)
        machine_unsupported(machine, "the reference runs only one work-item");

    const struct instruction *kernel = module_kernel(module, run->kernel);
    machine->item = NEW(machine->arena, struct work_item, 1);
    machine->item->values = machine_alloc(machine, module->bound, sizeof(struct value));
    for (size_t a = 0; a < run->arguments.count; a++)
        pass_argument(machine, function_parameter(kernel, a), a, &run->arguments.items[a]);
    machine_enter(machine, kernel);
    while (!machine->item->has_finished)
        machine_execute(machine, machine->item->next++);
}

// Apart, because the locals of a function that calls setjmp() do not survive longjmp().
static void run_until_stopped(struct machine *machine, const struct step *run)
{
    if (setjmp(machine->stopped) == 0)
        run_kernel(machine, run);
}

struct reference reference_run(struct arena *arena, const struct test_case *test)
{
    struct reference reference = {.status = REFERENCE_FINISHED, .reason = ""};
    for (size_t s = 0; s < test->launch.steps.count && reference.status == REFERENCE_FINISHED;
         s++) {
        if (test->launch.steps.items[s].kind != STEP_RUN)
            continue;
        struct arena scratch = {0};
        struct machine machine = {.arena = &scratch,
                                  .test = test,
                                  .reference = &reference,
                                  .reference_arena = arena,
                                  .step = s};
        run_until_stopped(&machine, &test->launch.steps.items[s]);
        arena_free(&scratch);
    }
    return reference;
}
