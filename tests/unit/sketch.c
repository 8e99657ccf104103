#include "tests/unit/sketch.h"

#include "runner/target_config.h"
#include "support/shell.h"

static const char capabilities[] = "OpCapability Addresses\n"
                                   "OpCapability Kernel\n"
                                   "OpCapability Int8\n"
                                   "OpCapability Int16\n"
                                   "OpCapability Int64\n"
                                   "OpCapability Float16\n"
                                   "OpCapability Float64\n"
                                   "OpCapability Vector16\n";

static const char common_globals[] = "%void = OpTypeVoid\n"
                                     "%bool = OpTypeBool\n"
                                     "%i8 = OpTypeInt 8 0\n"
                                     "%i16 = OpTypeInt 16 0\n"
                                     "%i32 = OpTypeInt 32 0\n"
                                     "%i64 = OpTypeInt 64 0\n"
                                     "%half = OpTypeFloat 16\n"
                                     "%float = OpTypeFloat 32\n"
                                     "%double = OpTypeFloat 64\n"
                                     "%out = OpTypePointer CrossWorkgroup %i32\n"
                                     "%c0 = OpConstant %i32 0\n"
                                     "%c1 = OpConstant %i32 1\n"
                                     "%c2 = OpConstant %i32 2\n"
                                     "%c3 = OpConstant %i32 3\n"
                                     "%c4 = OpConstant %i32 4\n";

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *sketch_text(struct sketch sketch)
{
    struct strings parameters = {0};
    struct error error;
    assert_true(split_words(&scratch, or_empty(sketch.parameters), &parameters, &error));

    struct text text = text_new(&scratch);
    text_add(&text, "; spirvet-case: 1\n; Version: 1.2\n");
    text_add_lines(&text, "; ", sketch.launch ? sketch.launch : BUILD_AND_RUN);
    text_add(&text, "%sOpMemoryModel Physical%d OpenCL\n", capabilities,
             sketch.is_32_bit ? 32 : 64);
    text_add(&text, "OpEntryPoint Kernel %%k \"k\"\n%s\n", or_empty(sketch.decorations));
    text_add(&text, "%s%s\n", common_globals, or_empty(sketch.globals));
    text_add(&text, "%%signature = OpTypeFunction %%void %s\n", or_empty(sketch.parameters));
    text_add(&text, "%%k = OpFunction %%void None %%signature\n");
    for (size_t p = 0; p < parameters.count; p++)
        text_add(&text, "%%p%zu = OpFunctionParameter %s\n", p, parameters.items[p]);
    text_add(&text, "%%entry = OpLabel\n%s\nOpReturn\nOpFunctionEnd\n", or_empty(sketch.body));
    return text.data;
}

struct test_case *parsed(const char *text)
{
    struct error error = {0};
    struct test_case *test = case_parse(&scratch, text, &error);
    REQUIRE(test, "line %zu: %s, in:\n%s", error.line, error.message, text);
    return test;
}

struct test_case *sketch_case(struct sketch sketch)
{
    return parsed(sketch_text(sketch));
}

void assert_refused(const char *text, const char *culprit, const char *cause)
{
    struct error error = {0};
    REQUIRE(!case_parse(&scratch, text, &error), "not refused for \"%s\":\n%s", cause, text);
    ASSERT_CONTAINS(error.message, cause);
    const size_t line = culprit ? line_of(text, culprit) : 0;
    REQUIRE(error.line == line, "\"%s\" is put on line %zu, not %zu", error.message, error.line,
            line);
}
