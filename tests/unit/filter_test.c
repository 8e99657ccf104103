// A program that does not do as it should must not hold spirvet up.
#include "support/filter.h"
#include "tests/unit/fixture.h"

enum { LARGE = 1 << 20 };

static struct filter_result result;
static struct error error;

static bool run_script(const char *script, double seconds)
{
    const struct bytes input = {NEW(&scratch, uint8_t, LARGE), LARGE};
    return filter_run(&scratch, (const char *const[]){"sh", "-c", script, NULL}, input, seconds,
                      &result, &error);
}

TEST(it_gets_all_of_the_input_and_gives_both_streams)
{
    assert_true(run_script("wc -c; echo more >&2; exit 3", 600));
    assert_string_equal(result.output, "1048576\nmore\n");
    assert_int_equal(result.exit_status, 3);
}

TEST(it_need_not_read_and_may_say_too_much)
{
    assert_true(run_script("yes | head -c 1000000", 600));
    assert_in_range(strlen(result.output), 1, 100000);
}

TEST(a_child_that_keeps_the_output_open_is_not_waited_for)
{
    assert_true(run_script("sleep 900 & echo done", 60));
    assert_string_equal(result.output, "done\n");
}

TEST(a_hang_is_ended)
{
    assert_false(run_script("sleep 900", 0.05));
    ASSERT_CONTAINS(error.message, "did not end in time");
    assert_false(run_script("exec >&- 2>&-; sleep 900", 0.05));
    ASSERT_CONTAINS(error.message, "did not end in time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(it_gets_all_of_the_input_and_gives_both_streams),
        RUN(it_need_not_read_and_may_say_too_much),
        RUN(a_child_that_keeps_the_output_open_is_not_waited_for),
        RUN(a_hang_is_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
