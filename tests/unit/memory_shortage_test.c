// Requests that no machine can meet. tests/system/limits.sh makes SPIRV-Tools run out.
#include "fuzzers/memory_shortage.h"
#include "tests/unit/fixture.h"

#include <jansson.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-identifier-naming): ASan's name
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-identifier-naming)

static void exhaust_arena(void)
{
    arena_alloc(&scratch, SIZE_MAX / 4, 1);
}

static void exhaust_jansson(void)
{
    json_decref(json_stringn_nocheck("", SIZE_MAX / 4));
}

static int exit_status_of(void (*exhaust)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        exit_when_out_of_memory();
        exhaust();
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(running_out_gives_the_status_for_nothing_tested)
{
    assert_int_equal(exit_status_of(exhaust_arena), 125);
    assert_int_equal(exit_status_of(exhaust_jansson), 125);
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUN(running_out_gives_the_status_for_nothing_tested)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
