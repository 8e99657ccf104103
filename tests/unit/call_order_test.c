// Which expressions of OpenCL C leave the order of their calls open.
#include "case/original_source.h"
#include "cli/input/source/source_input.h"
#include "tests/unit/fixture.h"

static bool is_doubted(const char *statement)
{
    const char *text = arena_format(&scratch,
                                    "int next(global int *p) { return ++*p; }\n"
                                    "int again(global int *p) { return next(p); }\n"
                                    "int peek(global int *p) { return *p; }\n"
                                    "int twice(int x) { int y[1] = {x}; return 2 * y[0]; }\n"
                                    "kernel void k(global int *o) { %s; }\n",
                                    statement);
    struct input input;
    struct error error;
    REQUIRE(input_compile(&scratch, "k.cl", text, false,
                          &(struct launch_overrides){.only_builds = true}, &input,
                          &error) == INPUT_READY,
            "%s: %s", statement, error.message);
    return input.test->source->value_doubt != NULL;
}

TEST(calls_in_either_order_are_doubted)
{
    assert_true(is_doubted("o[1] = next(o) - 2 * again(o)"));
    assert_true(is_doubted("o[1] = min(twice(peek(o)), next(o))"));
    assert_true(is_doubted("o[atomic_inc(o) & 1] = atomic_inc(o)"));
}

TEST(ordered_or_harmless_calls_are_not)
{
    assert_false(is_doubted("int a = next(o), b = next(o); o[1] = a - b;"
                            "o[2] = peek(o) - peek(o + 1); o[3] = twice(o[4]) - next(o);"
                            "o[next(o) & 1] += 1; o[5] = o[6] ? next(o) : again(o);"
                            "o[7] = next(o) && next(o); o[8] = next(o + (next(o) & 1))"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(calls_in_either_order_are_doubted),
        RUN(ordered_or_harmless_calls_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
