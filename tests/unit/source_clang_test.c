// What the source route writes must be OpenCL C that clang takes without a warning.
#include "case/legality/language.h"
#include "runner/process.h"
#include "runner/source/lower.h"
#include "support/clock.h"
#include "support/files.h"
#include "tests/unit/compiler.h"
#include "tests/unit/sketch.h"

// It takes clang, the test's folder, and two words more. Without -cc1, clang would start a process
// for each file, which takes far longer than the check. A file's name ends with its version.
static const char check_script[] =
    "for version in 1.2 2.0; do find \"$2\" -name \"*-$version.cl\" | xargs -r -d '\\n' "
    "\"$1\" -cc1 -x cl -cl-std=CL$version -triple $3 -finclude-default-header "
    "-fdeclare-opencl-builtins -fsyntax-only -Werror -pedantic -Wspir-compat "
    "-Wno-tautological-compare -Wno-xor-used-as-pow $4 "
    "2>\"$2/log\" || { grep -m1 error: \"$2/log\" >&2; exit 1; }; done";

// The last line of a script that fails, or NULL.
static const char *failure_of(const char *script, const char *folder, const char *first,
                              const char *second)
{
    const char *words[] = {"sh", "-c", script, "sh", CLANG_PROGRAM, folder, first, second};
    const struct strings command = {.items = words, .count = COUNT_OF(words)};
    struct error error = {0};
    bool has_succeeded = false;
    const char *ending =
        process_run_quietly(&scratch, &command, clock_now() + 500, &has_succeeded, &error);
    REQUIRE(ending, "%s", error.message);
    return has_succeeded ? NULL : ending;
}

static void write_source(const char *folder, const char *name, const struct test_case *test)
{
    struct error error = {0};
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        if (test->launch.steps.items[s].kind != STEP_BUILD)
            continue;
        const char *source = lower_to_source(&scratch, test, s, &error);
        REQUIRE(source, "%s: %s", name, error.message);
        const char *path = arena_format(&scratch, "%s/%s-%zu-%s.cl", folder, name, s,
                                        case_needs_opencl_c_2(test) ? "2.0" : "1.2");
        REQUIRE(file_write(path, source, strlen(source), &error), "%s", error.message);
    }
}

static void assert_all_compile(const char *folder, const char *target, const char *options)
{
    const char *failure = failure_of(check_script, folder, target, options);
    REQUIRE(!failure, "%s", failure);
}

// OpenCL C has no constant expression for these initialisers, and no volatile type punning.
static bool is_inexpressible(const struct test_case *test)
{
    const struct step *run = &test->launch.steps.items[test->launch.steps.count - 1];
    while (run->kind != STEP_BUILD)
        run--;
    struct error error = {0};
    return !lower_to_source(&scratch, test, (size_t)(run - test->launch.steps.items), &error) &&
           (strstr(error.message, "bits of a NaN") || strstr(error.message, "is computed") ||
            strstr(error.message, "a volatile access"));
}

static void write_generated(const char *folder, struct mask mask, uint64_t first, uint64_t count)
{
    const struct device_limits device = {.is_lowered = true};
    const feature_set variables = features_parse("global-variable pointer-initializer");
    assert_true((mask_for_device(&device, ALL_FEATURES).features & variables) == 0);
    // Before version 17, clang takes no pointer in a struct argument.
    mask.features &= ~(variables | features_parse("pointer-member"));
    uint64_t refused = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        const struct test_case *test = generated(seed, mask);
        if (is_inexpressible(test))
            refused++;
        else
            write_source(folder, arena_format(&scratch, "seed%zu", (size_t)seed), test);
        arena_free(&scratch);
    }
    assert_in_range(refused, 0, 1 + count / 50);
}

TEST(generated_cases_for_64_bit_addresses)
{
    write_generated(*state, mask_default(), 0, SEEDS(200));
    assert_all_compile(*state, "spir64", "");
}

TEST(generated_cases_for_32_bit_addresses)
{
    struct mask mask = mask_default();
    mask.address_bits = 32;
    write_generated(*state, mask, 1000, SEEDS(100));
    assert_all_compile(*state, "spir", "");
}

TEST(a_case_needs_no_extension_that_it_does_not_use)
{
    const char *without = "-cl-ext=-all";
    struct mask mask = mask_default();
    mask.features &= ~features_parse("half double");
    mask.group_features = 0;
    write_generated(*state, mask, 2000, SEEDS(50));
    assert_all_compile(*state, "spir64", without);
    write_source(*state, "with_half", sketch_case((struct sketch){0}));
    assert_non_null(failure_of(check_script, *state, "spir64", without));
}

static const struct test_case *compiled(const char *folder, const char *name, const char *options)
{
    const char *path = arena_format(&scratch, "%s/kernel.spv", folder);
    compile_kernel(name, options, "--spirv-max-version=1.0", path);
    struct case_source source;
    struct error error = {0};
    REQUIRE(case_source_load(&scratch, path, &source, &error), "%s", error.message);
    // llvm-spirv 14 computes with halves, but declares only that it points to them.
    for (struct instruction *next = source.module.code.items; next->op == SpvOpCapability; next++)
        if (next->operands[0] == SpvCapabilityFloat16Buffer &&
            same_string(name, "source_built_ins"))
            next->operands[0] = SpvCapabilityFloat16;
    APPEND(&scratch, source.launch.steps, (struct step){.kind = STEP_BUILD, .options = ""});
    const struct test_case *test = case_of_module(&scratch, &source.module, &source.launch, &error);
    REQUIRE(test, "%s with %s: %s", name, options, error.message);
    return test;
}

static void write_compiled(const char *folder, const char *tag, const char *options)
{
    const char *const names[] = {"source_built_ins", "source_control", "source_memory",
                                 "source_numbers"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        write_source(folder, arena_format(&scratch, "%s-%s", names[i], tag),
                     compiled(folder, names[i], options));
}

TEST(compiled_kernels)
{
    write_compiled(*state, "plain", "-target spir64 -cl-std=CL1.2 -O0");
    write_compiled(*state, "optimised", "-target spir64 -cl-std=CL1.2 -O2");
    write_compiled(*state, "generic", "-target spir64 -cl-std=CL2.0 -O0");
    assert_all_compile(*state, "spir64", "");
}

TEST(compiled_kernels_for_32_bit_addresses)
{
    write_compiled(*state, "generic", "-target spir -cl-std=CL2.0 -O2");
    assert_all_compile(*state, "spir", "");
}

TEST(instructions_that_compilers_seldom_emit)
{
    struct error error = {0};
    const struct test_case *test =
        case_load(&scratch, KERNELS_FOLDER "/source_rare.spvasm", &error);
    REQUIRE(test, "%s", error.message);
    write_source(*state, "rare", test);
    assert_all_compile(*state, "spir64", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(generated_cases_for_64_bit_addresses),
        RUN_IN_FOLDER(generated_cases_for_32_bit_addresses),
        RUN_IN_FOLDER(a_case_needs_no_extension_that_it_does_not_use),
        RUN_IN_FOLDER(compiled_kernels),
        RUN_IN_FOLDER(compiled_kernels_for_32_bit_addresses),
        RUN_IN_FOLDER(instructions_that_compilers_seldom_emit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
