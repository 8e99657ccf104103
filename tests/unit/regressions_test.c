// The checked-in cases claim no more than the oracle and the specifications allow.
#include "case/file/case_file.h"
#include "oracle/verdict.h"
#include "support/files.h"
#include "tests/unit/fixture.h"

static struct strings files_in(const char *folder)
{
    struct strings paths = {0};
    struct error error;
    REQUIRE(folder_list(&scratch, arena_format(&scratch, "%s/%s", REGRESSIONS_FOLDER, folder),
                        ".spvasm", &paths, &error),
            "%s", error.message);
    assert_true(paths.count > 0);
    return paths;
}

static const struct test_case *loaded(const char *path)
{
    struct error error;
    const struct test_case *test = case_load(&scratch, path, &error);
    REQUIRE(test, "%s", error.message);
    return test;
}

static const char *note(const struct test_case *test, const char *key)
{
    const char *value = notes_find(&test->notes, key);
    REQUIRE(value, "a finding has no '%s:' line", key);
    return value;
}

// A class depends on the route and on how far the launch got, but not on the kind of failure.
static struct execution recorded_failure(const struct test_case *test)
{
    struct execution execution = execution_new();
    execution.outcome = OUTCOME_CRASH;
    execution.route =
        same_string(note(test, "route"), route_name(ROUTE_SOURCE)) ? ROUTE_SOURCE : ROUTE_IL;
    // A tool's signature names the tool, so only its phase tells.
    const char *phase = notes_find(&test->notes, "phase");
    if (strstr(note(test, "signature"), " in clBuildProgram") ||
        (phase && same_string(phase, "build")))
        while (test->launch.steps.items[execution.step].kind != STEP_BUILD)
            execution.step++;
    else
        execution.step = test->launch.steps.count - 1;
    return execution;
}

TEST(each_finding_has_the_class_that_the_oracle_gives_it)
{
    const struct strings paths = files_in("found");
    for (size_t p = 0; p < paths.count; p++) {
        const struct test_case *test = loaded(paths.items[p]);
        const struct reference reference = reference_run(&scratch, test);
        const char *class =
            class_name(judge(&scratch, test, &reference, recorded_failure(test)).class);
        REQUIRE(same_string(class, note(test, "class")), "%s is a %s", paths.items[p], class);
    }
}

TEST(none_is_older_than_its_module_allows)
{
    const char *const folders[] = {"found", "suite"};
    for (size_t f = 0; f < COUNT_OF(folders); f++) {
        const struct strings paths = files_in(folders[f]);
        for (size_t p = 0; p < paths.count; p++) {
            const struct module *module = &loaded(paths.items[p])->module;
            REQUIRE(module->version >= module_least_version(module), "%s", paths.items[p]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(each_finding_has_the_class_that_the_oracle_gives_it),
        RUN(none_is_older_than_its_module_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
