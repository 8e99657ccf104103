#include "corpus/triage/control.h"

#include "case/builder.h"
#include "case/spirv_tools.h"

#include <assert.h>

// A driver that takes longer than this for a trivial case is not slow but stuck.
static const double patience_in_timeouts = 10;
static const double least_patience = 5;

const struct bytes control_label = {(const uint8_t *)"c", 1};

const struct test_case *control_case(struct arena *arena, const struct device_limits *limits)
{
    const int oldest = limits->il_versions ? __builtin_ctz(limits->il_versions) : 0;
    struct builder builder = builder_new(arena, SPIRV_VERSION(oldest), limits->address_bits);
    const struct type *type = builder_scalar(&builder, TYPE_INT, 32);
    struct parameter out = {.type = builder_pointer(&builder, SpvStorageClassCrossWorkgroup, type)};
    out.id = builder_id(&builder);
    builder_statement(&builder, SpvOpStore, OPERANDS(out.id, builder_constant(&builder, type, 42)));
    builder_end_kernel(&builder, "control", &out, 1);

    struct step run = {.kind = STEP_RUN, .kernel = "control", .dimensions = 1, .global = {1}};
    APPEND(arena, run.arguments, (struct argument){.kind = ARGUMENT_BUFFER, .count = 1});
    struct launch launch = {0};
    APPEND(arena, launch.steps, (struct step){.kind = STEP_BUILD, .options = ""});
    APPEND(arena, launch.steps, run);
    struct module module;
    struct error error;
    const struct test_case *test = spirv_parse(arena, builder_finish(&builder), &module, &error)
                                       ? case_create(arena, &module, &launch, &error)
                                       : NULL;
    assert(test);
    return test;
}

static struct verdict run(struct arena *arena, struct target *target, struct run_options options)
{
    const struct test_case *test = control_case(arena, &target->device.limits);
    const struct reference reference = reference_run(arena, test);
    options.label = control_label;
    return judge(arena, test, &reference, target_run(arena, target, test, options));
}

struct verdict control_measure(struct arena *arena, struct target *target, struct run_limits limits)
{
    limits.timeout = MAX(patience_in_timeouts * limits.timeout, least_patience);
    return run(arena, target, (struct run_options){.limits = limits, .is_fresh = true});
}

struct verdict control_check(struct arena *arena, struct target *target, struct run_limits limits)
{
    // The worker at hand may be the one that a failure has damaged.
    const struct verdict verdict = run(arena, target, (struct run_options){.limits = limits});
    return outcome_is_failure(verdict.outcome) ? control_measure(arena, target, limits) : verdict;
}
