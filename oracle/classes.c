// Which features rest on established practice, not on a specification.
#include "oracle/verdict.h"

#include "case/refusals.h"

static const char *const names[] = {[CLASS_VIOLATION] = "violation",
                                    [CLASS_CONVENTION] = "convention",
                                    [CLASS_DIVERGENCE] = "divergence"};

const char *class_name(enum finding_class class)
{
    return names[class];
}

bool class_parse(const char *name, enum finding_class *class)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (same_string(name, names[i])) {
            *class = (enum finding_class)i;
            return true;
        }
    }
    return false;
}

static feature_set conventional_steps(const struct test_case *test, enum route route)
{
    const struct launch *launch = &test->launch;
    feature_set weak = 0;
    bool is_specialised[MAX_PROGRAMS] = {0};
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        is_specialised[step->program] |= step->kind == STEP_SET && route == ROUTE_IL;
        // The API Specification has long named only clBuildProgram as using the values.
        if (step->links && is_specialised[step->program])
            weak |= FEATURE_BIT(FEATURE_COMPILE_AND_LINK);
        for (size_t r = 0; r < step->refusals.count; r++)
            if (refusal_rests_on_layout(test, step, &step->refusals.items[r]))
                weak |= FEATURE_BIT(FEATURE_REFUSED_ARGUMENT);
    }
    return weak;
}

feature_set conventional_features(const struct test_case *test, const struct execution *execution,
                                  enum outcome outcome)
{
    // The OpenCL SPIR-V Environment's "Kernel Arguments" lists neither Function pointers nor
    // arrays in structs, and its "Alignment of Types" makes no exception for packed members.
    feature_set weak = FEATURE_BIT(FEATURE_BYVAL_STRUCT) | FEATURE_BIT(FEATURE_ARRAY_IN_PARAMETER) |
                       FEATURE_BIT(FEATURE_MISALIGNED_MEMBER) |
                       FEATURE_BIT(FEATURE_SPEC_AGGREGATE) | FEATURE_BIT(FEATURE_SHARED_SPEC_ID);
    // That section speaks of addresses, and only these can put a value at one that is not aligned.
    // Without them, a low Aligned operand is merely true.
    const feature_set features = case_features(test);
    if (features & (FEATURE_BIT(FEATURE_PACKED) | FEATURE_BIT(FEATURE_POINTER_CAST)))
        weak |= FEATURE_BIT(FEATURE_UNALIGNED_ACCESS);
    // A tool that splits an access to a packed struct may take that section at its word.
    if (execution->backend == BACKEND_TRANSFORM && outcome == OUTCOME_BUILD_FAILURE &&
        execution->phase == PHASE_LAUNCH)
        weak |= FEATURE_BIT(FEATURE_PACKED);
    // None of that is in the OpenCL C that the source route gives a driver.
    if (execution->route == ROUTE_SOURCE)
        weak = 0;
    // No specification places an unpacked struct's members, but that excuses nothing before the
    // host has passed any bytes.
    bool has_passed_bytes = outcome == OUTCOME_MISMATCH;
    for (size_t s = 0; s <= execution->step && s < test->launch.steps.count; s++)
        has_passed_bytes |=
            test->launch.steps.items[s].kind == STEP_RUN &&
            (s < execution->step || !same_string(execution->call, "clCreateKernel"));
    // Nor does any say that a generic pointer has the bits of the host's address.
    if (has_passed_bytes)
        weak |= FEATURE_BIT(FEATURE_NATURAL_LAYOUT) | FEATURE_BIT(FEATURE_GENERIC_MEMBER);
    // OpenCL C once kept "OpenCL objects" out of struct arguments. Until version 17, clang took
    // that to mean pointers, in every version of the language.
    if (execution->route == ROUTE_SOURCE && outcome == OUTCOME_BUILD_FAILURE)
        weak |= FEATURE_BIT(FEATURE_POINTER_MEMBER);
    return (features & weak) | conventional_steps(test, execution->route);
}
