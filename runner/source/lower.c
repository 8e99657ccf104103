// The program as a whole. lowering.h says how to read the rest.
#include "runner/source/lower.h"

#include "case/legality/language.h"
#include "case/original_source.h"
#include "runner/source/lowering.h"

static const struct instruction *first_function(const struct module *module)
{
    size_t i = 0;
    while (i < module->code.count && module->code.items[i].op != SpvOpFunction)
        i++;
    return module->code.items + i;
}

// NULL stands for any kernel.
static bool is_run(const struct launch *launch, const char *kernel)
{
    for (size_t s = 0; s < launch->steps.count; s++)
        if (launch->steps.items[s].kind == STEP_RUN &&
            (!kernel || same_string(launch->steps.items[s].kernel, kernel)))
            return true;
    return false;
}

static void lower_kernels(struct lowering *lowering, bool only_those_run)
{
    const struct module *module = lowering->module;
    lowering->must_repeat = false;
    lowering->constants = text_new(lowering->arena);
    lowering->functions = text_new(lowering->arena);
    for (uint32_t id = 0; id < module->bound; id++)
        lowering->facts[id].is_lowered = lowering->facts[id].is_declared = false;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *entry = &module->code.items[i];
        if (entry->op != SpvOpEntryPoint)
            continue;
        const char *name = instruction_string(entry, 2);
        const struct instruction *function = module_definition(module, entry->operands[1]);
        lowering->current = entry;
        if (module_kernel(module, name) != function)
            refuse(lowering, "two entry points have one name");
        if (!only_those_run || is_run(&lowering->test->launch, name))
            lower_function(lowering, function,
                           source_kernel_name(lowering->arena, lowering->test, name));
    }
    if (lowering->functions.length == 0)
        refuse(lowering, "the module has no kernel");
}

static const char *write_program(struct lowering *lowering, bool only_those_run)
{
    const struct module *module = lowering->module;
    for (size_t i = 0; i < module->code.count; i++)
        if (module->code.items[i].op == SpvOpName)
            lowering->facts[module->code.items[i].operands[0]].name =
                instruction_string(&module->code.items[i], 1);
    infer_address_spaces(lowering);
    const size_t most_passes = 4;
    size_t passes = 0;
    do {
        lowering->all_types_punned |= ++passes == most_passes;
        lower_kernels(lowering, only_those_run);
    } while (lowering->must_repeat && passes < most_passes);

    return FORMAT(lowering, "#pragma OPENCL FP_CONTRACT OFF\n%s%s%s%s%s%s%s%s",
                  case_needs_opencl_c_2(lowering->test)
                      ? "// Build with -cl-std=CL3.0 or -cl-std=CL2.0.\n#ifdef cl_khr_subgroups\n"
                        "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n"
                      : "",
                  declares_capability(module, SpvCapabilityInt64Atomics)
                      ? "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
                      : "",
                  lowering->has_half_values ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                                            : "",
                  declares_capability(module, SpvCapabilityFloat64)
                      ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                      : "",
                  c_type_definitions(lowering), lowering->constants.data, copy_helpers(lowering),
                  lowering->functions.data);
}

static const char *try_program(struct lowering *lowering, bool only_those_run)
{
    if (setjmp(lowering->refused))
        return NULL;
    return write_program(lowering, only_those_run);
}

static const char *lower_program(struct arena *arena, const struct test_case *test,
                                 size_t build_step, bool only_those_run, struct error *error)
{
    struct arena scratch = {0};
    struct lowering lowering = {.arena = &scratch,
                                .test = test,
                                .module = &test->module,
                                .first_function = first_function(&test->module),
                                .build_step = build_step,
                                .error = error,
                                .facts = NEW(&scratch, struct id_facts, test->module.bound),
                                .terms = NEW(&scratch, struct term, test->module.bound),
                                .has_half_values =
                                    declares_capability(&test->module, SpvCapabilityFloat16)};
    const char *source = try_program(&lowering, only_those_run);
    source = source ? arena_strdup(arena, source) : NULL;
    arena_free(&scratch);
    return source;
}

const char *lower_to_source(struct arena *arena, const struct test_case *test, size_t build_step,
                            struct error *error)
{
    if (test->source)
        return test->source->text;
    const char *source = lower_program(arena, test, build_step, false, error);
    // A kernel that cannot be lowered stops the others only if the launch runs it.
    if (!source && is_run(&test->launch, NULL))
        source = lower_program(arena, test, build_step, true, error);
    return source;
}

const char *source_type_name(struct arena *arena, const struct test_case *test,
                             const struct type *type)
{
    struct lowering lowering = {.arena = arena,
                                .test = test,
                                .module = &test->module,
                                .error = &(struct error){0},
                                .facts = NEW(arena, struct id_facts, test->module.bound),
                                .has_half_values = true};
    if (setjmp(lowering.refused))
        return "void";
    return c_type(&lowering, type);
}
