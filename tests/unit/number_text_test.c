// Floats as people read them.
#include "case/number_text.h"

#include "case/file/case_file.h"
#include "case/floats.h"
#include "oracle/reference.h"
#include "tests/unit/fixture.h"

static struct type float_of(uint32_t width)
{
    return (struct type){.kind = TYPE_FLOAT, .bits = width, .size = width / 8};
}

static void a_float_has_its_bits_only_where_they_matter(void **state)
{
    (void)state;
    static const struct {
        uint32_t width;
        uint64_t bits;
        const char *text;
    } rows[] = {
        {32, 0x3dcccccd, "0.1"},
        {32, 0x3f800001, "1.0000001"},
        {32, 0x42c80000, "100.0"},
        {32, 0x7f7fffff, "3.4028235e+38"},
        {32, 0xff800000, "-inf"},
        {32, 0, "0.0"},
        {32, 0x80000000, "-0.0 (0x80000000)"},
        {32, 1, "1e-45 (0x00000001)"},
        {32, 0xffc00001, "nan (0xffc00001)"},
        {16, 0x3c01, "1.001"},
        {16, 0x7bff, "65504.0"},
        {64, 0x3ff0000000000001, "1.0000000000000002"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct text text = text_new(&scratch);
        const struct type type = float_of(rows[r].width);
        describe_scalar(&text, rows[r].bits, &type);
        assert_string_equal(text.data, rows[r].text);
    }
}

static void a_launch_reads_back_the_same_bits(void **state)
{
    (void)state;
    for (uint32_t width = 16; width <= 64; width *= 2) {
        const struct type type = float_of(width);
        for (uint64_t i = 0; i < 4096; i++) {
            const uint64_t bits = truncate_bits(i * UINT64_C(0x9e3779b97f4a7c15), width);
            struct text text = text_new(&scratch);
            write_scalar(&text, bits, &type, NOTATION_FLOATS);
            struct tree tree;
            struct error error;
            const char *cursor = text.data;
            REQUIRE(tree_scan(&scratch, &cursor, &tree, &error) &&
                        tree_resolve(&tree, &type, &error) && !*cursor && tree.bits == bits,
                    "%s reads back as another value", text.data);
        }
    }
}

static struct test_case *mixed_case(const char *expected)
{
    struct error error;
    struct test_case *test = case_parse(
        &scratch,
        arena_format(&scratch,
                     "; spirvet-case: 1\n; Version: 1.0\n; build:\n; run: \"k\"\n"
                     "; arg: buffer 2 {{0x3fc00000, 0x3fc00000}}\n; expect: %s\n"
                     "OpCapability Addresses\nOpCapability Kernel\n"
                     "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %%k \"k\"\n"
                     "%%void = OpTypeVoid\n%%int = OpTypeInt 32 0\n%%float = OpTypeFloat 32\n"
                     "%%pair = OpTypeStruct %%int %%float\n"
                     "%%pointer = OpTypePointer CrossWorkgroup %%pair\n"
                     "%%type = OpTypeFunction %%void %%pointer\n"
                     "%%k = OpFunction %%void None %%type\n%%p = OpFunctionParameter %%pointer\n"
                     "%%entry = OpLabel\nOpReturn\nOpFunctionEnd\n",
                     expected),
        &error);
    REQUIRE(test, "%s", error.message);
    return test;
}

static bool is_stale(struct test_case *test)
{
    const struct reference reference = reference_run(&scratch, test);
    return reference_annotate(&scratch, &reference, test) != 0;
}

static void files_keep_bits_and_take_either_notation(void **state)
{
    (void)state;
    const char *bits = "{{0x3fc00000, 0x3fc00000}, {0x3fc00000, 0x3fc00000}}";
    const char *floats = "{{0x3fc00000, 1.5}, {0x3fc00000, 1.5}}";
    assert_false(is_stale(mixed_case(bits)));
    assert_true(is_stale(mixed_case("{{0x3fc00000, 1.5}, {0x3fc00000, 1.5000001}}")));
    struct test_case *test = mixed_case(floats);
    assert_false(is_stale(test));
    ASSERT_CONTAINS(case_write(&scratch, test), bits);
    struct text shown = text_new(&scratch);
    case_write_launch(&shown, "", test, NOTATION_FLOATS, true);
    ASSERT_CONTAINS(shown.data, "buffer 2 {{0x3fc00000, 1.5}}\n");
    ASSERT_CONTAINS(shown.data, floats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_float_has_its_bits_only_where_they_matter),
        cmocka_unit_test(a_launch_reads_back_the_same_bits),
        cmocka_unit_test(files_keep_bits_and_take_either_notation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
