#include "tests/unit/outputs.h"

static struct reference finished(const struct test_case *test)
{
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s", reference.reason);
    return reference;
}

const char *case_outputs(const struct test_case *test)
{
    const struct reference reference = finished(test);
    struct text text = text_new(&scratch);
    for (size_t a = 0; a < reference.arguments.count; a++) {
        const struct traced_argument *buffer = &reference.arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++) {
            text_add(&text, "%s", at == 0 && text.length > 0 ? " " : "");
            if (tag_is_known(buffer->tags[at]))
                text_add(&text, "%02x", buffer->bytes[at]);
            else
                text_add(&text, "..");
        }
    }
    return text.data;
}

const char *case_output_words(const struct test_case *test)
{
    const struct reference reference = finished(test);
    const struct type word = {.kind = TYPE_INT, .size = 4};
    struct text text = text_new(&scratch);
    for (size_t a = 0; a < reference.arguments.count; a++) {
        const struct traced_argument *buffer = &reference.arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at + word.size <= buffer->size; at += word.size) {
            text_add(&text, "%s", at ? " " : text.length ? " | " : "");
            if (leaf_is_defined(buffer, (struct leaf){&word, at}))
                text_add(&text, "%d", (int32_t)load_little_endian(buffer->bytes + at, word.size));
            else
                text_add(&text, "?");
        }
    }
    return text.data;
}

struct reference assert_case_stops(const struct test_case *test, enum reference_status status,
                                   const char *cause)
{
    const struct reference reference = reference_run(&scratch, test);
    ASSERT_CONTAINS(reference.reason, cause);
    assert_int_equal(reference.status, status);
    return reference;
}

struct test_case *extended_sketch_case(struct sketch sketch)
{
    return parsed(replaced(sketch_text(sketch), "OpMemoryModel",
                           "OpCapability GenericPointer\n"
                           "OpCapability BitInstructions\n"
                           "OpExtension \"SPV_KHR_bit_instructions\"\n"
                           "OpExtension \"SPV_KHR_no_integer_wrap_decoration\"\n"
                           "%std = OpExtInstImport \"OpenCL.std\"\n"
                           "OpMemoryModel"));
}
