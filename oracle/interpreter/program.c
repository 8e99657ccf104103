// One built program: its constants and variables, and the runs of its kernels.
#include "case/original_source.h"
#include "oracle/interpreter/memory.h"

static bool options_relax_floats(const char *options)
{
    static const char *const relaxing[] = {"-cl-fast-relaxed-math",
                                           "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only",
                                           "-cl-no-signed-zero",
                                           "-cl-mad-enable",
                                           "-cl-denorms-are-zero",
                                           "-cl-single-precision-constant"};
    for (size_t i = 0; options && i < COUNT_OF(relaxing); i++)
        if (strstr(options, relaxing[i]))
            return true;
    return false;
}

// Those of one kernel, or with 0 the loosest of all.
static void adopt_float_modes(struct machine *machine, uint32_t kernel)
{
    const struct instruction *first = machine->test->module.code.items;
    struct arena arena = {0};
    struct word_table is_strict = {0};
    machine->has_relaxed_floats = machine->has_relaxed_options;
    // Entry points and their modes come before all types.
    for (const struct instruction *next = first; !is_type_declaration(next->op); next++) {
        if (next->op != SpvOpExecutionMode || (kernel && next->operands[0] != kernel))
            continue;
        if (next->operands[1] == SpvExecutionModeContractionOff)
            *word_table_at(&arena, &is_strict, &next->operands[0], 1) = true;
        machine->has_relaxed_floats |= next->operands[1] == SpvExecutionModeRoundingModeRTZ ||
                                       next->operands[1] == SpvExecutionModeDenormFlushToZero;
    }
    machine->may_contract = kernel && !word_table_get(&is_strict, &kernel, 1);
    for (const struct instruction *next = first; !kernel && !is_type_declaration(next->op); next++)
        machine->may_contract |=
            next->op == SpvOpEntryPoint && !word_table_get(&is_strict, &next->operands[1], 1);
    arena_free(&arena);
}

// A driver may refuse to build such a module even if the call is never reached.
static void refuse_imported_calls(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *call = machine->current = &module->code.items[i];
        if (call->op == SpvOpFunctionCall && module_is_imported(module, call->operands[0]))
            machine_unsupported(machine, "the function is imported from another module");
    }
}

// The Environment's "Kernels" makes such a function one kernel, and does not say by which name.
static void refuse_second_name(struct machine *machine, uint32_t kernel)
{
    size_t names = 0;
    for (const struct instruction *next = machine->test->module.code.items;
         !is_type_declaration(next->op); next++) {
        machine->current = next;
        if (next->op == SpvOpEntryPoint && next->operands[1] == kernel && ++names > 1)
            machine_unsupported(machine, "drivers need not know one function by two kernel names");
    }
}

// OpenCL 2.2 ran these kernels by itself. Other versions need not.
static void refuse_initializers(struct machine *machine)
{
    for (const struct instruction *next = machine->test->module.code.items;
         !is_type_declaration(next->op); next++) {
        machine->current = next;
        if (next->op == SpvOpExecutionMode && (next->operands[1] == SpvExecutionModeInitializer ||
                                               next->operands[1] == SpvExecutionModeFinalizer))
            machine_unsupported(machine,
                                "drivers need not run a module's initializer or finalizer");
    }
}

static void load_program(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    // No object has the number 0.
    APPEND(machine->arena, machine->objects, (struct object){.state = OBJECT_GONE});
    refuse_imported_calls(machine);
    refuse_initializers(machine);
    loops_find(machine);
    // Constants serve every kernel.
    adopt_float_modes(machine, 0);
    for (const struct instruction *next = module->code.items; next->op != SpvOpFunction; next++) {
        // Something opaque stops the reference only if a kernel uses it.
        const struct type *type = next->type ? machine->test->types[next->type] : NULL;
        if (type && (type->has_layout || type_is_event(type)))
            machine_execute(machine, next);
    }
}

static void run_kernel(struct machine *machine, const struct step *run)
{
    const struct original_source *source = machine->test->source;
    if (source && source->no_module)
        machine_unsupported(machine, "%s", source->no_module);
    machine->executed = 0;
    machine->item = NULL;
    if (machine->recorder)
        recorder_start(machine, run->arguments.count);
    if (machine->objects.count == 0)
        load_program(machine);
    const struct instruction *kernel = module_kernel(&machine->test->module, run->kernel);
    refuse_second_name(machine, kernel->id);
    adopt_float_modes(machine, kernel->id);

    const size_t first_argument = machine->objects.count;
    const size_t local_variables = machine->local_objects.count;
    machine_pass_arguments(machine, run, kernel);
    const size_t argument_end = machine->objects.count;
    machine_run_groups(machine, run, kernel);
    for (size_t o = first_argument; o < argument_end; o++)
        machine->objects.items[o].state = OBJECT_GONE;
    machine->local_objects.count = local_variables;
}

void machine_start(struct machine *machine, struct arena *arena, const struct test_case *test,
                   size_t build)
{
    const char *options = test->launch.steps.items[build].options;
    *machine = (struct machine){.arena = arena,
                                .test = test,
                                .step = build,
                                .has_relaxed_options = options_relax_floats(options)};
    machine->sets = set_index_new(arena, &test->launch, build);
    machine_prepare(machine);
}

void machine_run(struct machine *machine, const struct step *run)
{
    if (setjmp(machine->stopped) == 0)
        run_kernel(machine, run);
}

void machine_load(struct machine *machine)
{
    if (machine->objects.count == 0 && setjmp(machine->stopped) == 0)
        load_program(machine);
}
