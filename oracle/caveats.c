// What keeps a failure from being a violation, apart from the features of oracle/classes.c.
#include "oracle/verdict.h"

#include "case/legality/device_limits.h"
#include "case/legality/latitude.h"
#include "oracle/logs/crash_report.h"

static const struct caveat latitudes[LATITUDE_COUNT] = {
    // OpenCL SPIR-V Environment, "Validation Rules".
    [LATITUDE_IRREDUCIBLE_FLOW] = {CLASS_DIVERGENCE, "whether irreducible control flow is legal is "
                                                     "implementation-defined"},
    [LATITUDE_LOCAL_INITIALIZER] = {CLASS_DIVERGENCE,
                                    "OpenCL has no initialisers for Workgroup variables"},
    // SPIR-V, OpTypeBool.
    [LATITUDE_BYTES_OF_BOOL] = {CLASS_DIVERGENCE, "a bool has no defined size or bit pattern"},
    [LATITUDE_SPEC_ID_IN_SHARED_GROUP] = {CLASS_DIVERGENCE,
                                          "SPIRV-Tools calls a SpecId invalid on a decoration "
                                          "group that has several targets"},
    [LATITUDE_SPEC_ID_IN_GROUP] = {CLASS_CONVENTION,
                                   "SPIR-V allows a SpecId only on a scalar constant, and does "
                                   "not say whether it may come through a decoration group"},
    [LATITUDE_SPEC_ID_IN_1_0] = {CLASS_CONVENTION,
                                 "SPIR-V 1.0 has SpecId only for shaders; try version 1.1"},
    [LATITUDE_PARTIAL_GROUP_OF_OPENCL_C_1] =
        {CLASS_CONVENTION, "any module may have partial work-groups, but this one says that it is "
                           "from OpenCL C 1, which has none"},
    [LATITUDE_FLOAT_ATOMIC] = {CLASS_CONVENTION, "the Environment has atomics only on integers"},
};

// How the run-time libraries of C, C++, Rust and LLVM say it.
static bool tells_of_exhaustion(const char *log)
{
    static const char *const messages[] = {MEMORY_MARKER,          "std::bad_alloc",
                                           "out of memory",        "cannot allocate memory",
                                           "memory allocation of", "no space left on device"};
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        if (strcasestr(log, messages[i]))
            return true;
    return false;
}

enum finding_class strongest_class(enum outcome outcome, const char *signature)
{
    return outcome == OUTCOME_HANG || tells_of_exhaustion(signature) ||
                   strstr(signature, "CL_OUT_OF_") ||
                   strstr(signature, "CL_MEM_OBJECT_ALLOCATION_FAILURE")
               ? CLASS_CONVENTION
               : CLASS_VIOLATION;
}

static void add_for_symptom(struct arena *arena, const struct test_case *test,
                            const struct execution *execution, struct caveats *caveats)
{
    if (execution->outcome == OUTCOME_HANG)
        APPEND(arena, *caveats,
               (struct caveat){CLASS_CONVENTION,
                               "no specification limits how long a call may take, and a driver "
                               "may compile as late as the launch"});
    if (starts_with(execution->reason, "CL_OUT_OF_RESOURCES"))
        APPEND(arena, *caveats,
               (struct caveat){CLASS_CONVENTION,
                               "any call may run out of resources, but GPU faults show this way"});
    if (outcome_is_failure(execution->outcome) &&
        (tells_of_exhaustion(execution->output) || tells_of_exhaustion(execution->build_log)))
        APPEND(
            arena, *caveats,
            (struct caveat){CLASS_CONVENTION,
                            "no specification limits how much memory or disk a driver may need"});
    if (execution->outcome != OUTCOME_BUILD_FAILURE || execution->step >= test->launch.steps.count)
        return;
    const struct step *step = &test->launch.steps.items[execution->step];
    if (step->kind == STEP_BUILD && has_word(step->options, "-Werror"))
        APPEND(
            arena, *caveats,
            (struct caveat){CLASS_DIVERGENCE, "it has -Werror, and a driver may warn of anything"});
}

struct caveats failure_caveats(struct arena *arena, const struct test_case *test,
                               const struct reference *reference, const struct execution *execution)
{
    struct caveats caveats = {0};
    // The lowering to OpenCL C refuses or removes each of these, but keeps a bool's bytes.
    const uint32_t found =
        case_latitudes(test) &
        (execution->route == ROUTE_IL ? UINT32_MAX : 1U << LATITUDE_BYTES_OF_BOOL);
    for (size_t i = 0; i < LATITUDE_COUNT; i++)
        if (found >> i & 1U)
            APPEND(arena, caveats, latitudes[i]);
    const char *excess =
        execution->limits ? case_excess(arena, test, execution->limits, reference->buffer_alignment)
                          : NULL;
    if (excess)
        APPEND(arena, caveats, (struct caveat){CLASS_DIVERGENCE, excess});
    add_for_symptom(arena, test, execution, &caveats);
    return caveats;
}
