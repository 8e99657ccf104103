// Writes generated struct types as OpenCL C, with spirvet's numbers in static assertions, and has
// clang compile that.
#include "support/files.h"
#include "tests/unit/fixture.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const char prelude[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                              "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                              "#define SAME(a, b) _Static_assert(a == b, \"layout differs\")\n";

static const char *c_scalar(const struct type *type)
{
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    return type->kind == TYPE_FLOAT ? type_name(type) : integers[type->bits / 8];
}

// Types are named by `prefix` and their id.
static const char *c_name(const char *prefix, const struct type *type)
{
    return type_is_composite(type) ? arena_format(&scratch, "%s%u", prefix, type->id)
                                   : c_scalar(type);
}

static void write_type(struct text *source, const char *prefix, const struct type *type)
{
    const char *name = c_name(prefix, type);
    if (type->kind == TYPE_VECTOR) {
        text_add(source, "typedef %s %s __attribute__((ext_vector_type(%zu)));\n",
                 c_scalar(type->element), name, type->count);
    } else if (type->kind == TYPE_ARRAY) {
        text_add(source, "typedef %s %s[%zu];\n", c_name(prefix, type->element), name, type->count);
    } else {
        text_add(source, "typedef struct %s{", type->packed ? "__attribute__((packed)) " : "");
        for (size_t i = 0; i < type->count; i++)
            text_add(source, " %s m%zu;", c_name(prefix, type->members[i]), i);
        text_add(source, " } %s;\n", name);
        for (size_t i = 0; i < type->count; i++)
            text_add(source, "SAME(__builtin_offsetof(%s, m%zu), %zu);\n", name, i,
                     type->offsets[i]);
    }
    text_add(source, "SAME(sizeof(%s), %zu);\nSAME(_Alignof(%s), %zu);\n", name, type->size, name,
             type->alignment);
}

// What clang printed if it refused the source, or NULL.
static const char *clang_complaint(const char *folder, const char *target, const char *source)
{
    char *path = arena_format(&scratch, "%s/layout.cl", folder);
    const char *log_path = arena_format(&scratch, "%s/clang.log", folder);
    const char *whole = arena_format(&scratch, "%s%s", prelude, source);
    struct error error = {0};
    REQUIRE(file_write(path, whole, strlen(whole), &error), "%s", error.message);

    const char *const words[] = {
        CLANG_PROGRAM,   "-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "-target", target,
        "-fsyntax-only", path};
    char *command[COUNT_OF(words) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        command[i] = arena_strdup(&scratch, words[i]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t clang = 0;
    const int failure = posix_spawn(&clang, CLANG_PROGRAM, &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(failure == 0, "cannot run %s: %s", CLANG_PROGRAM, strerror(failure));
    int status = 0;
    assert_int_equal(waitpid(clang, &status, 0), clang);
    struct text log;
    REQUIRE(file_read(&scratch, log_path, 1 << 20, &log, &error), "%s", error.message);
    return status == 0 ? NULL : log.data;
}

static void compare_generated_types(const char *folder, const char *target, uint32_t address_bits,
                                    uint64_t first_seed)
{
    const size_t wanted_structs = 500;
    struct mask mask = mask_aimed(mask_default(), &(struct aim){.subjects = NO_COMPUTATION});
    mask.address_bits = address_bits;
    struct text source = text_new(&scratch);
    feature_set seen = 0;
    size_t structs = 0;
    for (uint64_t seed = first_seed; structs < wanted_structs; seed++) {
        REQUIRE(seed < first_seed + wanted_structs, "the generators make too few structs");
        const struct test_case *test = generated(seed, mask);
        const char *prefix = arena_format(&scratch, "seed%zu_", (size_t)seed);
        seen |= case_features(test);
        for (size_t i = 0; i < test->module.code.count; i++) {
            const struct type *type = test->types[test->module.code.items[i].id];
            if (!type || !type_is_composite(type))
                continue;
            write_type(&source, prefix, type);
            structs += type->kind == TYPE_STRUCT;
        }
    }
    const feature_set wanted =
        features_parse("half double vector3 wide-vector array nested-struct packed natural-layout");
    assert_string_equal(features_write(&scratch, wanted & ~seen), "");
    const char *complaint = clang_complaint(folder, target, source.data);
    REQUIRE(!complaint, "%s", complaint);
}

TEST(clang_agrees_for_64_bit_addresses)
{
    compare_generated_types(*state, "spir64", 64, 0);
}

TEST(clang_agrees_for_32_bit_addresses)
{
    compare_generated_types(*state, "spir", 32, 1000);
}

// What clang says to these numbers for {i8, i32}.
static const char *complaint_about(const char *folder, size_t size, size_t alignment, size_t offset)
{
    const struct type byte = {.kind = TYPE_INT, .bits = 8};
    const struct type word = {.kind = TYPE_INT, .bits = 32};
    const struct type pair = {.kind = TYPE_STRUCT,
                              .members = (const struct type *[]){&byte, &word},
                              .count = 2,
                              .size = size,
                              .alignment = alignment,
                              .offsets = (size_t[]){0, offset}};
    struct text source = text_new(&scratch);
    write_type(&source, "t", &pair);
    return clang_complaint(folder, "spir64", source.data);
}

TEST(clang_refuses_a_wrong_number)
{
    assert_null(complaint_about(*state, 8, 4, 4));
    ASSERT_CONTAINS(complaint_about(*state, 5, 4, 4), "layout differs");
    ASSERT_CONTAINS(complaint_about(*state, 8, 1, 4), "layout differs");
    ASSERT_CONTAINS(complaint_about(*state, 8, 4, 1), "layout differs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(clang_agrees_for_64_bit_addresses),
        RUN_IN_FOLDER(clang_agrees_for_32_bit_addresses),
        RUN_IN_FOLDER(clang_refuses_a_wrong_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
