#include "case/control_case.h"

#include "case/builder.h"
#include "case/spirv_tools.h"

#include <assert.h>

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
    // It is not validated: a named spirv-val that fails must not make a target look broken.
    struct test_case *test = NEW(arena, struct test_case, 1);
    test->launch = launch;
    struct error error;
    if (spirv_parse(arena, builder_finish(&builder), &test->module, &error))
        test->types = types_of_module(arena, &test->module, &launch, &error);
    assert(test->types);
    return test;
}
