// What exported host code asks of a device before it runs the case.
#include "case/collectives.h"
#include "corpus/export/export.h"

static void add_skip(struct text *code, const char *lacks, const char *what)
{
    text_add(code, "    if (%s)\n        return skip(%s);\n", lacks, c_string(code->arena, what));
}

// The least that a device must offer, by asking spirvet's own check with one limit lowered.
static uint64_t least_limit(struct arena *arena, const struct test_case *test,
                            struct device_limits *limits, uint64_t *limit, uint64_t guaranteed)
{
    const uint64_t ample = *limit;
    uint64_t enough = ample;
    for (uint64_t too_little = guaranteed - 1; enough - too_little > 1;) {
        *limit = too_little + (enough - too_little) / 2;
        if (case_unfit_reason(arena, test, limits))
            too_little = *limit;
        else
            enough = *limit;
    }
    *limit = ample;
    return enough > guaranteed ? enough : 0;
}

static void add_limit_skips(struct text *code, const struct test_case *test,
                            struct device_limits limits)
{
    const struct {
        uint64_t *limit;
        uint64_t guaranteed;
        const char *type, *query;
    } table[] = {
        {&limits.parameter_bytes, 256, "size_t", "CL_DEVICE_MAX_PARAMETER_SIZE"},
        {&limits.work_group_items, 1, "size_t", "CL_DEVICE_MAX_WORK_GROUP_SIZE"},
        {&limits.local_bytes, 1024, "cl_ulong", "CL_DEVICE_LOCAL_MEM_SIZE"},
        {&limits.constant_bytes, 768, "cl_ulong", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"},
        {&limits.global_variable_bytes, 0, "size_t", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const uint64_t least =
            least_limit(code->arena, test, &limits, table[i].limit, table[i].guaranteed);
        if (least)
            add_skip(
                code,
                arena_format(code->arena,
                             "device_number(device, %s,\n                      sizeof(%s)) < %llu",
                             table[i].query, table[i].type, (unsigned long long)least),
                arena_format(code->arena, "a larger %s", table[i].query));
    }
}

bool sets_constants(const struct test_case *test)
{
    for (size_t s = 0; s < test->launch.steps.count; s++)
        if (test->launch.steps.items[s].kind == STEP_SET ||
            test->launch.steps.items[s].kind == STEP_REFUSED_SET)
            return true;
    return false;
}

// Those for atomics and sub-groups, by index. NULL past the end.
static const char *group_extension(size_t index)
{
    static const char *const others[] = {"cl_khr_int64_base_atomics",
                                         "cl_khr_int64_extended_atomics",
                                         "cl_khr_subgroup_extended_types"};
    if (index < COUNT_OF(others))
        return others[index];
    return non_uniform_extension(SpvCapabilityGroupNonUniformVote +
                                 (uint32_t)(index - COUNT_OF(others)));
}

static const char *group_extensions_but(struct arena *arena, const char *missing)
{
    struct text names = text_new(arena);
    for (size_t e = 0; group_extension(e); e++)
        if (!same_string(group_extension(e), missing))
            text_add(&names, "%s ", group_extension(e));
    return names.data;
}

// A device with all that a test knows how to ask for.
static struct device_limits ample_limits(struct arena *arena, const struct test_case *test)
{
    const uint64_t ample = UINT32_MAX;
    const uint64_t orderings = (2 * SCOPE_ALL_DEVICES - 1) & ~SCOPE_WORK_ITEM;
    return (struct device_limits){.il_versions = UINT32_MAX,
                                  .address_bits = test->module.address_bits,
                                  .has_int64 = true,
                                  .has_half = true,
                                  .has_double = true,
                                  .has_generic_pointers = true,
                                  .has_svm = true,
                                  .can_specialize = true,
                                  .parameter_bytes = ample,
                                  .work_group_items = ample,
                                  .local_bytes = ample,
                                  .constant_bytes = ample,
                                  .constant_arguments = 4,
                                  .global_variable_bytes = ample,
                                  .has_subgroups = true,
                                  .has_work_group_functions = true,
                                  .has_partial_groups = true,
                                  .extensions = group_extensions_but(arena, ""),
                                  .atomic_capabilities = orderings,
                                  .fence_capabilities = orderings};
}

const char *unaskable_requirement(struct arena *arena, const struct test_case *test)
{
    const struct device_limits limits = ample_limits(arena, test);
    return case_unfit_reason(arena, test, &limits);
}

static bool needs_extension(struct arena *arena, const struct test_case *test,
                            struct device_limits limits, const char *name)
{
    if (case_unfit_reason(arena, test, &limits))
        return false;
    limits.extensions = group_extensions_but(arena, name);
    return case_unfit_reason(arena, test, &limits) != NULL;
}

const char *required_extensions(struct arena *arena, const struct test_case *test)
{
    struct device_limits limits = ample_limits(arena, test);
    limits.is_lowered = true;
    struct text names = text_new(arena);
    text_add(&names, "%s%s",
             declares_capability(&test->module, SpvCapabilityFloat16) ? " cl_khr_fp16" : "",
             declares_capability(&test->module, SpvCapabilityFloat64) ? " cl_khr_fp64" : "");
    for (size_t e = 0; group_extension(e); e++)
        if (needs_extension(arena, test, limits, group_extension(e)))
            text_add(&names, " %s", group_extension(e));
    return names.data + (names.length > 0);
}

static void add_float_skips(struct text *code, const struct test_case *test)
{
    struct device_limits limits = ample_limits(code->arena, test);
    if (case_unfit_reason(code->arena, test, &limits))
        return;
    limits.loose_arithmetic = 16;
    if (case_unfit_reason(code->arena, test, &limits))
        add_skip(code,
                 "!(device_number(device, 0x1033 /* CL_DEVICE_HALF_FP_CONFIG */,\n"
                 "                        sizeof(cl_ulong)) & CL_FP_INF_NAN)",
                 "halves with infinities");
    limits.loose_arithmetic = 16 | 32 | 64;
    limits.loose_conversions = 32;
    if (case_unfit_reason(code->arena, test, &limits))
        add_skip(code, "is_embedded(device)", "the full profile's floats");
}

// OpenCL 2 has these, and no query for them.
static void add_optional_skip(struct text *code, const char *query, const char *type, uint64_t bit,
                              const char *what)
{
    add_skip(code,
             arena_format(code->arena,
                          "opencl_major(device) != 2\n        && !(device_number(device,\n"
                          "                           %s,\n"
                          "                           sizeof(%s)) & %u)",
                          query, type, (unsigned)bit),
             what);
}

// By taking each away from a device that has all.
static void add_group_skips(struct text *code, const struct test_case *test,
                            const struct device_limits *ample)
{
    struct arena *arena = code->arena;
    if (case_unfit_reason(arena, test, ample))
        return;
    struct device_limits less = *ample;
    less.has_subgroups = false;
    if (case_unfit_reason(arena, test, &less))
        add_skip(code, "!device_number(device, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof(cl_uint))",
                 "sub-groups");
    less = *ample;
    less.has_work_group_functions = false;
    if (case_unfit_reason(arena, test, &less))
        add_optional_skip(code, "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", "cl_bool", 1,
                          "work-group collective functions");
    if (launch_has_partial_groups(&test->launch))
        add_optional_skip(code, "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", "cl_bool", 1,
                          "non-uniform work-groups");
    for (size_t e = 0; group_extension(e); e++) {
        const char *name = group_extension(e);
        if (needs_extension(arena, test, *ample, name))
            add_skip(code, arena_format(arena, "!is_extension_available(device, \"%s\")", name),
                     name);
    }
    for (uint64_t bit = ORDER_RELAXED; bit <= SCOPE_ALL_DEVICES; bit *= 2) {
        less = *ample;
        less.atomic_capabilities &= ~bit;
        if (case_unfit_reason(arena, test, &less))
            add_optional_skip(code, "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", "cl_ulong", bit,
                              "another order or scope of atomics");
        less = *ample;
        less.fence_capabilities &= ~bit;
        if (case_unfit_reason(arena, test, &less))
            add_optional_skip(code, "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", "cl_ulong", bit,
                              "another order or scope of fences");
    }
}

void write_requirements(struct text *code, const struct test_case *test, enum route route,
                        bool has_both_widths)
{
    struct arena *arena = code->arena;
    const struct module *module = &test->module;
    const char *version = arena_format(arena, "SPIR-V_1.%u", SPIRV_MINOR(module->version));
    if (route == ROUTE_IL)
        add_skip(code, arena_format(arena, "!has_il(device, \"%s\")", version), version);
    add_skip(code, "!device_number(device, CL_DEVICE_ENDIAN_LITTLE, sizeof(cl_bool))",
             "a little-endian device");
    if (!has_both_widths)
        add_skip(code, arena_format(arena, "address_bits(device) != %u", module->address_bits),
                 arena_format(arena, "%u-bit addresses", module->address_bits));
    if (declares_capability(module, SpvCapabilityInt64))
        add_skip(code, "!has_int64(device)", "64-bit integers");
    if (declares_capability(module, SpvCapabilityFloat16))
        add_skip(code, "!is_extension_available(device, \"cl_khr_fp16\")", "cl_khr_fp16");
    if (declares_capability(module, SpvCapabilityFloat64))
        add_skip(code, "!device_number(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(cl_ulong))",
                 "double precision");
    if (HAS_FEATURE(case_features(test), FEATURE_COMPILE_AND_LINK))
        add_skip(code, "!device_number(device, CL_DEVICE_LINKER_AVAILABLE, sizeof(cl_bool))",
                 "a linker");
    if (route == ROUTE_IL && declares_capability(module, SpvCapabilityGenericPointer))
        add_skip(code, "!has_generic_pointers(device)", "the generic address space");
    if (HAS_FEATURE(case_features(test), FEATURE_SVM))
        add_skip(code, "!has_svm(device)", "shared virtual memory");
    add_float_skips(code, test);
    struct device_limits limits = ample_limits(arena, test);
    limits.is_lowered = route == ROUTE_SOURCE;
    add_limit_skips(code, test, limits);
    add_group_skips(code, test, &limits);
    limits.fence_capabilities = 0;
    if (!unaskable_requirement(arena, test) && case_unfit_reason(arena, test, &limits))
        add_skip(code, "opencl_major(device) < 2", "OpenCL 2.0");
}
