#include "tests/driver/test_target.h"

#include "case/file/case_file.h"
#include "support/files.h"

#include <stdlib.h>

static struct targets targets;

struct target *open_test_target(const char *folder, const char *faults)
{
    setenv("XDG_CACHE_HOME", folder, 1);
    setenv("TEST_DRIVER_JOURNAL", arena_format(&scratch, "%s/journal", folder), 1);
    const char *path = arena_format(&scratch, "%s/targets.ini", folder);
    const char *text = arena_format(&scratch, "[faulty]\nicd = %s\nenv = TEST_DRIVER_FAULTS=%s\n",
                                    BUILD_FOLDER "/libspirvet-test-driver.so", faults);
    struct target_configs configs = {0};
    struct error error;
    REQUIRE(
        file_write(path, text, strlen(text), &error) &&
            target_configs_read(&scratch, path, &configs, &error) &&
            targets_open(&scratch, &configs, &(struct strings){0}, ROUTES_IL, 0, &targets, &error),
        "%s", error.message);
    REQUIRE(!targets.items[0]->problem, "%s", targets.items[0]->problem);
    return targets.items[0];
}

int close_test_target(void **state)
{
    targets_close(&targets);
    return remove_folder(state);
}

const struct test_case *sample_case(const char *name)
{
    struct error error;
    const struct test_case *test =
        case_load(&scratch, arena_format(&scratch, "%s/%s.spvasm", CASES_FOLDER, name), &error);
    REQUIRE(test, "%s", error.message);
    return test;
}
