// A printf format, and what a driver prints for it. The input has a letter for each argument, the
// format and the printed text, with '|' between them.
#include "tests/fuzz/harness.h"

#include "case/file/case_file.h"
#include "oracle/printf/printout.h"
#include "oracle/printf/text_check.h"

enum { LONGEST_FORMAT = 40, MOST_ARGUMENTS = 6 };

static const char head[] = "; spirvet-case: 1\n; Version: 1.2\n; build:\n; run: \"k\" global 3\n"
                           "OpCapability Addresses\nOpCapability Kernel\n"
                           "OpCapability Int8\nOpCapability Int64\n"
                           "%std = OpExtInstImport \"OpenCL.std\"\n"
                           "OpMemoryModel Physical64 OpenCL\n"
                           "OpEntryPoint Kernel %k \"k\" %linear\n"
                           "OpDecorate %linear BuiltIn GlobalLinearId\n"
                           "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n"
                           "%i8 = OpTypeInt 8 0\n%i32 = OpTypeInt 32 0\n%i64 = OpTypeInt 64 0\n"
                           "%float = OpTypeFloat 32\n%float2 = OpTypeVector %float 2\n"
                           "%to_char = OpTypePointer UniformConstant %i8\n"
                           "%input = OpTypePointer Input %i64\n%linear = OpVariable %input Input\n"
                           "%d = OpConstant %i32 0xfffffed4\n%u = OpUndef %i32\n"
                           "%f = OpConstant %float 0.1\n%n = OpConstant %float 0x1.8p+128\n"
                           "%v = OpConstantComposite %float2 %f %n\n";
static const char argument_names[] = "dufnvlse";

static const char *case_text(struct arena *arena, const char *arguments, const char *format)
{
    struct text text = text_new(arena);
    struct text bytes = text_new(arena);
    const size_t size = strlen(format) + 1;
    text_add(&text, "%s", head);
    for (size_t i = 0; i < size; i++) {
        text_add(&text, "%%b%zu = OpConstant %%i8 %u\n", i, (uint8_t)format[i]);
        text_add(&bytes, " %%b%zu", i);
    }
    text_add(&text,
             "%%size = OpConstant %%i32 %zu\n%%string = OpTypeArray %%i8 %%size\n"
             "%%to_string = OpTypePointer UniformConstant %%string\n"
             "%%bytes = OpConstantComposite %%string%s\n"
             "%%variable = OpVariable %%to_string UniformConstant %%bytes\n"
             "%%k = OpFunction %%void None %%signature\n%%entry = OpLabel\n"
             "%%l = OpLoad %%i64 %%linear\n%%s = OpBitcast %%to_char %%variable\n"
             "%%e = OpExtInst %%float %%std sin %%f\n%%status = OpExtInst %%i32 %%std printf %%s",
             size, bytes.data);
    for (size_t i = 0; arguments[i] && i < MOST_ARGUMENTS; i++)
        if (strchr(argument_names, arguments[i]))
            text_add(&text, " %%%c", arguments[i]);
    text_add(&text, "\nOpReturn\nOpFunctionEnd\n");
    return text.data;
}

static bool is_wrong(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, const char *seen)
{
    struct execution execution = execution_new();
    APPEND(arena, execution.printed, (struct printed_text){.step = 1, .text = seen});
    const struct text_check *check = check_text(arena, test, reference, &execution);
    struct text explanation = text_new(arena);
    explain_text(&explanation, test, check);
    return text_is_wrong(check);
}

static void judge_texts(struct arena *arena, const struct test_case *test, const char *seen)
{
    const struct reference reference = reference_run(arena, test);
    if (reference.status != REFERENCE_FINISHED)
        return;
    is_wrong(arena, test, &reference, arena_strdup(arena, seen));
    const char *own = printout_text(arena, printout_of(reference.printout, 1));
    if (is_wrong(arena, test, &reference, own))
        harness_fail("the reference's own text is right", printable(arena, own));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    char *rest = arena_string(&arena, (const char *)data, size);
    const char *arguments = strsep(&rest, "|");
    const char *format = strsep(&rest, "|");
    if (rest && strlen(format) <= LONGEST_FORMAT) {
        struct error error;
        const struct test_case *test =
            case_parse(&arena, case_text(&arena, arguments, format), &error);
        if (!test)
            harness_fail("the case can be read", error.message);
        judge_texts(&arena, test, rest);
    }
    arena_free(&arena);
    return 0;
}
