#include "oracle/execution.h"
#include "oracle/logs/log_excerpt.h"
#include "tests/unit/fixture.h"

static const char *repeated(const char *before, const char *after, int count)
{
    struct text text = text_new(&scratch);
    for (int i = 0; i < count; i++)
        text_add(&text, "%s%d%s\n", before, i, after);
    return text.data;
}

static const char *excerpt(const char *first, const char *second, const char *third)
{
    return log_excerpt(&scratch, arena_format(&scratch, "%s%s%s", first, second, third), 16);
}

#define WORKER_STACK                                                                               \
    "\n" CRASH_MARKER "06\n"                                                                       \
    "/lib/libc.so.6(+0x3c050)[0x7f01]\n"                                                           \
    "/lib/libc.so.6(syscall+0x19)[0x7f02] syscall\n"                                               \
    "/opt/libdriver.so(+0x75)[0x7f03] SignalHandler\n"                                             \
    "/lib/libc.so.6(+0x3c050)[0x7f01]\n"                                                           \
    "/lib/libc.so.6(abort+0xd3)[0x7f04] abort\n"                                                   \
    "/opt/libdriver.so(+0x10)[0x7f05] lower\n"                                                     \
    "/opt/libdriver.so(+0x20) [0x7f06]\n"                                                          \
    "/lib/libOpenCL.so.1(clBuildProgram+0x30)[0x7f07] clBuildProgram\n"                            \
    "/usr/bin/spirvet-worker(+0x40)[0x5501] build\n"                                               \
    "/lib/libc.so.6(+0x2724a)[0x7f08]\n"                                                           \
    "/lib/libc.so.6(__libc_start_main+0x85)[0x7f09] __libc_start_main\n"                           \
    "/usr/bin/spirvet-worker(+0x50)[0x5502] _start\n"

TEST(a_stack_has_only_the_drivers_frames)
{
    assert_string_equal(excerpt("", WORKER_STACK, ""),
                        "  at lower (libdriver.so+0x10)\n  at libdriver.so+0x20\n");
}

TEST(a_fault_in_the_c_library_keeps_its_function)
{
    assert_string_equal(excerpt(CRASH_MARKER "11\n/lib/libc.so.6(+0x3c050)[0x7f01]\n",
                                "/lib/libc.so.6(+0x1)[0x7f02] __strcat_avx2\n",
                                "/opt/libdriver.so(+0x10)[0x7f05] append\n"),
                        "  at __strcat_avx2 (libc.so.6+0x1)\n  at append (libdriver.so+0x10)\n");
}

TEST(a_panic_outlasts_its_backtrace)
{
    const char *shown = excerpt(
        "\nthread '<unnamed>' panicked at src/core/kernel.rs:10:5:\nindex out of bounds\n"
        "stack backtrace:\n   0: __rustc::rust_begin_unwind\n   1: core::panicking::panic_fmt\n"
        "             at /rustc/library/core/src/panicking.rs:75:14\n"
        "   2: driver::convert\n             at ./src/core/kernel.rs:10:5\n",
        repeated("  1", ": driver::caller", 90), WORKER_STACK);
    ASSERT_CONTAINS(shown, "panicked at src/core/kernel.rs:10:5:\nindex out of bounds\n"
                           "  at driver::convert (kernel.rs:10:5)\n  at driver::caller\n");
    ASSERT_CONTAINS(shown, "lines left out)\n");
}

TEST(an_llvm_error_outlasts_its_stack_dump)
{
    const char *shown =
        excerpt(repeated("remark ", "", 200),
                "PHI operands differ!\nLLVM ERROR: Broken function\nPLEASE submit a bug report\n"
                "0  libLLVM.so 0x00007f01 llvm::sys::PrintStackTrace() + 58\n"
                "1  libc.so.6  0x00007f02\n2  libc.so.6  0x00007f03 abort + 18\n"
                "3  libLLVM.so 0x00007f04 verify() + 4\n",
                repeated("4  libLLVM.so 0x00007f05 run", "()", 80));
    ASSERT_CONTAINS(shown, "PHI operands differ!\nLLVM ERROR: Broken function\n"
                           "  at verify() + 4 (libLLVM.so)\n");
}

TEST(an_error_is_found_wherever_it_is_in_a_build_log)
{
    const char *warnings = repeated("k.cl:", ":1: warning: invalid taste", 300);
    const char *error = "k.cl:9:2: error: no such thing\n  thing();\n";
    ASSERT_CONTAINS(excerpt(warnings, error, ""), error);
    ASSERT_CONTAINS(excerpt(warnings, error, warnings), error);
    const char *many =
        excerpt(error, repeated("error: follow-up ", "", 300), "fatal error: stop\n");
    ASSERT_CONTAINS(many, error);
    ASSERT_CONTAINS(many, "fatal error: stop\n");
    assert_true(split_lines(&scratch, many).count <= 24);
}

TEST(a_short_log_stays_whole)
{
    assert_string_equal(excerpt("one\n", "   2: mov r0, r1\n", "three"),
                        "one\n   2: mov r0, r1\nthree\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_stack_has_only_the_drivers_frames),
        RUN(a_fault_in_the_c_library_keeps_its_function),
        RUN(a_panic_outlasts_its_backtrace),
        RUN(an_llvm_error_outlasts_its_stack_dump),
        RUN(an_error_is_found_wherever_it_is_in_a_build_log),
        RUN(a_short_log_stays_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
