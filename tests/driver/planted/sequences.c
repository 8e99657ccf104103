// Faults in what programs and kernel objects remember between calls, and in calls to be refused.
#include "tests/driver/planted/planted.h"

static const struct decoration *spec_id_at(const struct module *module, size_t index)
{
    const struct instruction *constant = &module->code.items[index];
    return is_scalar_spec_constant(constant->op)
               ? module_decoration(module, constant->id, SpvDecorationSpecId)
               : NULL;
}

// Of every constant with that id, so that the fault changes nothing unless the id is set twice.
static bool sets_default(const struct module *module, const struct step *set)
{
    const uint64_t bits = load_little_endian(set->spec_value.data, set->spec_value.size);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct decoration *id = spec_id_at(module, i);
        if (id && id->value == set->spec_id && instruction_literal(&module->code.items[i]) != bits)
            return false;
    }
    return true;
}

static void skip_defaults(struct call *call)
{
    struct test_case *test = call->executable->test;
    struct launch kept = {0};
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *step = &test->launch.steps.items[s];
        if (step->kind != STEP_SET || !sets_default(&test->module, step))
            APPEND(&call->program->arena, kept.steps, *step);
    }
    test->launch = kept;
    lay_out_for(call, &kept);
}

static void forget_earlier_values(struct call *call)
{
    const struct step *steps = call->program->test.launch.steps.items;
    const size_t build = call->executable->build;
    size_t first = build;
    while (first > 0 && steps[first - 1].kind == STEP_SET)
        first--;
    if (first == 0 || first == build)
        return;
    struct launch recent = {0};
    for (size_t s = first; s <= build; s++)
        APPEND(&call->program->arena, recent.steps, steps[s]);
    call->executable->test->launch = recent;
    lay_out_for(call, &recent);
}

static const struct step *build_of(const struct launch *launch)
{
    return &launch->steps.items[launch->steps.count - 1];
}

static bool lose_linked_initialiser(struct machine *machine, const struct instruction *variable)
{
    if (variable->op != SpvOpVariable || variable->count < 2 ||
        variable->operands[0] == SpvStorageClassFunction ||
        !build_of(&machine->test->launch)->links ||
        !is_aggregate(result_type(machine, variable)->element))
        return false;
    run_soundly(machine, variable);
    const struct value contents = memory_at(machine, value_of(machine, variable->id), NULL);
    zero_bytes(&contents, 0, contents.type->size);
    return true;
}

static bool sets_every_id_of(const struct launch *launch, const struct launch *other)
{
    const size_t build = launch->steps.count - 1;
    for (const struct step *set = other->steps.items; set < build_of(other); set++)
        if (!launch_specialization(launch, build, set->spec_id))
            return false;
    return true;
}

// A cache whose key has the SpecIds but not their values.
static void reuse_other_program(struct call *call)
{
    struct launch *own = &call->executable->test->launch;
    for (cl_program other = live_programs; other; other = other->older) {
        if (other == call->program || other->hash != call->program->hash || !other->executable ||
            !other->executable->test)
            continue;
        const struct launch *cached = &other->executable->test->launch;
        if (same_string(build_of(own)->options, build_of(cached)->options) &&
            sets_every_id_of(own, cached) && sets_every_id_of(cached, own)) {
            *own = launch_copy(&call->program->arena, cached);
            lay_out_for(call, own);
            return;
        }
    }
}

// NULL unless the call's argument is passed by value.
static const struct type *value_type(const struct call *call)
{
    const struct test_case *test = program_as_built(call->program);
    const struct instruction *parameter = function_parameter(call->kernel->function, call->target);
    return test && parameter && parameter_kind(test, parameter) == ARGUMENT_VALUE
               ? parameter_type(test, parameter)
               : NULL;
}

// As if what does not fit a kernel object's slot were stored with the kernel's code.
static void share_large_value(struct call *call)
{
    if (call->status != CL_SUCCESS || call->size <= 8 || !value_type(call))
        return;
    const struct argument argument = call->kernel->run.arguments.items[call->target];
    for (cl_kernel other = call->program->kernels; other; other = other->older)
        if (other->function == call->kernel->function)
            other->run.arguments.items[call->target] = argument;
}

static void update_first_range(struct call *call)
{
    const struct _cl_kernel *kernel = call->kernel;
    if (!kernel->launched)
        return;
    const size_t count = call->run->arguments.count;
    size_t a = 0;
    while (a < count && !kernel->is_fresh[a])
        a++;
    while (a < count && kernel->is_fresh[a])
        a++;
    // Only values, since the host may have released an earlier buffer.
    for (; a < count; a++)
        if (kernel->launched[a].kind == ARGUMENT_VALUE)
            call->run->arguments.items[a] = kernel->launched[a];
}

static void accept_large_vector(struct call *call)
{
    const struct type *type = value_type(call);
    if (call->status == CL_INVALID_ARG_SIZE && type && type->kind == TYPE_VECTOR &&
        call->size > type->size)
        call->status = CL_SUCCESS;
}

// A table from the lowest id to the highest, whose gaps look like constants of size 0.
static void misreport_gap(struct call *call)
{
    if (call->status != CL_INVALID_SPEC_ID)
        return;
    const struct module *module = &call->program->test.module;
    bool has_lower = false;
    bool has_higher = false;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct decoration *id = spec_id_at(module, i);
        has_lower |= id && id->value < call->target;
        has_higher |= id && id->value > call->target;
    }
    if (has_lower && has_higher)
        call->status = CL_INVALID_VALUE;
}

const struct fault_kind sequence_faults[] = {
    {"set-again-lost", TRANSLATION, .strike = skip_defaults},
    {"rebuild-forgets", TRANSLATION, .strike = forget_earlier_values},
    {"link-loses-data", TRANSLATION, .miscompile = lose_linked_initialiser},
    {"programs-confused", TRANSLATION, .strike = reuse_other_program},
    {"kernels-confused", "clSetKernelArg", .strike = share_large_value},
    {"relaunch-stale", DISPATCH, .strike = update_first_range},
    {"bad-argument-accepted", "clSetKernelArg", .strike = accept_large_vector},
    {"bad-set-misreported", "clSetProgramSpecializationConstant", .strike = misreport_gap},
    {0},
};
