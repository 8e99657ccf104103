// What the reference expects of printf, and which texts it takes for right.
#include "case/legality/device_limits.h"
#include "oracle/printf/text_check.h"
#include "tests/unit/sketch.h"

#define CONSTANTS                                                                                  \
    "%minus = OpConstant %i32 0xfffffed4\n%long = OpConstant %i64 0x123456789a\n"                  \
    "%eighth = OpConstant %float 0.125\n%tenth = OpConstant %float 0.1\n"                          \
    "%inf = OpConstant %float 0x1p+128\n%nan = OpConstant %float 0x1.8p+128\n"                     \
    "%byte = OpConstant %i8 254\n%char2 = OpTypeVector %i8 2\n"                                    \
    "%pair = OpConstantComposite %char2 %byte %byte\n%unknown = OpUndef %i32\n"                    \
    "%input = OpTypePointer Input %i64\n%linear = OpVariable %input Input\n"

// Each of `items` work-items makes one call. It has its %id, and the %sine of a tenth.
static const struct test_case *printing(const char *format, const char *arguments, size_t items)
{
    struct text globals = text_new(&scratch);
    struct text bytes = text_new(&scratch);
    const size_t size = strlen(format) + 1;
    for (size_t i = 0; i < size; i++) {
        text_add(&globals, "%%b%zu = OpConstant %%i8 %d\n", i, format[i]);
        text_add(&bytes, " %%b%zu", i);
    }
    text_add(&globals,
             "%s%%size = OpConstant %%i32 %zu\n%%string = OpTypeArray %%i8 %%size\n"
             "%%to_string = OpTypePointer UniformConstant %%string\n"
             "%%to_char = OpTypePointer UniformConstant %%i8\n"
             "%%bytes = OpConstantComposite %%string%s\n"
             "%%variable = OpVariable %%to_string UniformConstant %%bytes",
             CONSTANTS, size, bytes.data);
    const char *text = sketch_text(
        (struct sketch){.launch = arena_format(&scratch, "build:\nrun: \"k\" global %zu\n", items),
                        .decorations = "OpDecorate %linear BuiltIn GlobalLinearId",
                        .globals = globals.data,
                        .body = arena_format(&scratch,
                                             "%%id = OpLoad %%i64 %%linear\n"
                                             "%%sine = OpExtInst %%float %%std sin %%tenth\n"
                                             "%%format = OpBitcast %%to_char %%variable\n"
                                             "%%status = OpExtInst %%i32 %%std printf %%format %s",
                                             arguments)});
    text = replaced(text, "OpMemoryModel", "%std = OpExtInstImport \"OpenCL.std\"\nOpMemoryModel");
    return parsed(replaced(text, "\"k\"\nOp", "\"k\" %linear\nOp"));
}

// "right", the class of a mismatch, or why the text was not compared.
static const char *judged_on(const struct test_case *test, const char *seen, uint64_t buffer_bytes)
{
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s", reference.reason);
    struct execution execution = execution_new();
    const struct device_limits limits = {
        .printf_bytes = buffer_bytes, .constant_arguments = 8, .constant_bytes = 1000};
    execution.limits = &limits;
    APPEND(&scratch, execution.printed, (struct printed_text){1, seen, NULL});
    const struct verdict verdict = judge(&scratch, test, &reference, execution);
    if (verdict.outcome == OUTCOME_MISMATCH)
        return class_name(verdict.class);
    return verdict.text->result == TEXT_RIGHT ? "right" : verdict.text->reason;
}

struct example {
    const char *format, *arguments, *seen, *verdict;
};

static void assert_examples(const struct example *examples, size_t count, size_t items)
{
    for (const struct example *next = examples; next < examples + count; next++) {
        const char *verdict =
            judged_on(printing(next->format, next->arguments, items), next->seen, 0);
        REQUIRE(strstr(verdict, next->verdict), "'%s' as '%s': %s, not %s", next->format,
                next->seen, verdict, next->verdict);
    }
}

TEST(integers_have_one_text)
{
    static const struct example examples[] = {
        {"[%.3s]\n", "%format", "[[%.]\n", "right"},
        {"%d %hhu %#lx%%\n", "%minus %minus %long", "-300 212 0x123456789a%\n", "right"},
        {"%v2hhd|%-3u|\n", "%pair %c1 %c2", "-2,-2|1  |\n", "right"},
        {"%v2hhd\n", "%pair", "254,254\n", "violation"},
        {"%d\n", "%c3", "-3\n", "violation"},
        {"%d", "%c3", "30", "violation"},
        {"a %d %p b\n", "%unknown %format", "a 77 (nil) b\n", "right"},
        {"a %d b\n", "%unknown", "a 77 c\n", "violation"},
    };
    assert_examples(examples, COUNT_OF(examples), 1);
}

TEST(floats_may_be_rounded_and_spelled_in_several_ways)
{
    static const struct example examples[] = {
        {"%.2f\n", "%eighth", "0.12\n", "right"},
        {"%.2f\n", "%eighth", "0.13\n", "right"},
        {"%.2f\n", "%eighth", "0.14\n", "violation"},
        {"%.2f\n", "%eighth", "0.125\n", "violation"},
        {"%f\n", "%eighth", "0.124999\n", "violation"},
        {"%.12f\n", "%tenth", "0.100000000000\n", "right"},
        {"%e\n", "%tenth", "1.000000e-1\n", "violation"},
        {"%.9f\n", "%sine", "0.099833444\n", "right"},
        {"%.9f\n", "%sine", "0.099833644\n", "violation"},
        {"%f %F\n", "%inf %nan", "infinity -NAN(1)\n", "right"},
        {"%F\n", "%inf", "inf\n", "violation"},
        {"<%f>\n", "%inf", "<-inf>\n", "violation"},
        {"%a\n", "%eighth", "0x8.000p-6\n", "right"},
        {"%a\n", "%eighth", "0x1p-2\n", "violation"},
    };
    assert_examples(examples, COUNT_OF(examples), 1);
}

TEST(work_items_print_in_any_order_among_chatter)
{
    static const struct example examples[] = {
        {"id %lu\n", "%id", "id 2\nid 0\nid 1\n", "right"},
        {"id %lu\n", "%id", "loading id 5\nid 2\nnote: id 0\n42\nid 1\ndone", "right"},
        {"id %lu\n", "%id", "id 0\nid 1\nid 1\n", "violation"},
        {"id %lu\n", "%id", "id id 01\n\nid 2\n", "intermixed"},
        {"id=%lu\n", "%id", "id=0\nid=1\nid=2\nid=3\n", "violation"},
        {"x=%lu,%lu\n", "%id %id", "x=0,1\nx=1,0\nx=2,2\n", "convention"},
        {"%lu,%lu\n", "%id %id", "0,1\n1,0\n2,2\n", "divergence"},
        {"%lu\n", "%id", "0\n1\n2\n3\n", "right"},
        {"same\n", "", "same\nsame\n", "violation"},
        {"same\n", "", "", "convention"},
    };
    assert_examples(examples, COUNT_OF(examples), 3);
}

TEST(undefined_text_is_not_compared)
{
    static const struct example examples[] = {
        {"%d\n", "%id", "x", "'%d' does not fit its argument"},
        {"%d %d\n", "%c1", "x", "has no argument"},
        {"%lld\n", "%id", "x", "'%lld' is not a conversion"},
        {"%v2d\n", "%pair", "x", "is not a conversion"},
        {"%n", "%format", "x", "is not a conversion"},
        {"100%", "", "x", "is not a conversion"},
    };
    assert_examples(examples, COUNT_OF(examples), 1);
    ASSERT_CONTAINS(judged_on(printing("id %lu\n", "%id", 64), "id 0\n", 1024), "buffer holds");
}

static enum outcome outcome_between_targets(uint32_t here, uint32_t there)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1\n",
                                    .globals = "%floats = OpTypePointer CrossWorkgroup %float",
                                    .parameters = "%floats"});
    struct result results[2] = {{.target = "a"}, {.target = "b"}};
    for (size_t r = 0; r < COUNT_OF(results); r++) {
        uint8_t *bytes = NEW(&scratch, uint8_t, sizeof here + GUARD_BYTES);
        store_little_endian(bytes, sizeof here, r ? there : here);
        results[r].verdict.execution = execution_new();
        APPEND(&scratch, results[r].verdict.execution.buffers,
               (struct readback){.step = 1, .bytes = {bytes, sizeof here + GUARD_BYTES}});
    }
    compare_targets(&scratch, test, &(struct reference){.status = REFERENCE_UNSUPPORTED}, results,
                    COUNT_OF(results));
    return results[0].verdict.outcome;
}

TEST(with_no_reference_rounding_is_no_mismatch)
{
    assert_int_equal(outcome_between_targets(0x3f800000, 0x3f7ffff0), OUTCOME_PASS);
    assert_int_equal(outcome_between_targets(0x3f800000, 0x3f810000), OUTCOME_MISMATCH);
    assert_int_equal(outcome_between_targets(0x3f800000, 0x7fc00000), OUTCOME_MISMATCH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(integers_have_one_text),
        RUN(floats_may_be_rounded_and_spelled_in_several_ways),
        RUN(work_items_print_in_any_order_among_chatter),
        RUN(undefined_text_is_not_compared),
        RUN(with_no_reference_rounding_is_no_mismatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
