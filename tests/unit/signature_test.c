// Signatures of real drivers' logs. Those in logs/ have neutral folders and shortened stacks; one
// named "again" is of the same fault, from another module and process.
#include "oracle/verdict.h"
#include "support/files.h"
#include "tests/unit/fixture.h"

static const char *real_log(const char *name)
{
    struct text text;
    struct error error = {0};
    const char *path = arena_format(&scratch, "%s/%s.txt", LOGS_FOLDER, name);
    REQUIRE(file_read_text(&scratch, path, 1 << 20, &text, &error), "%s", error.message);
    return text.data;
}

static const char *signature(enum outcome outcome, const char *reason, const char *output)
{
    struct execution execution = execution_new();
    execution.outcome = outcome;
    execution.call = "clBuildProgram";
    execution.reason = reason;
    execution.output = output;
    return failure_signature(&scratch, &execution);
}

static const char *crash(const char *output)
{
    return signature(OUTCOME_CRASH, "SIGSEGV", output);
}

static const char *build_failure(const char *output)
{
    return signature(OUTCOME_BUILD_FAILURE, "CL_BUILD_PROGRAM_FAILURE", output);
}

TEST(faults_are_told_apart_below_the_drivers_own_handler)
{
    assert_string_equal(crash(real_log("intel-selection-fault")),
                        "crash in clBuildProgram: SIGSEGV, at libintelocl.so+0x1ffbcd0");
    assert_string_equal(crash(real_log("intel-reader-fault")),
                        "crash in clBuildProgram: SIGSEGV, at libintelocl.so+0x1d070e0");
}

TEST(an_abort_is_named_by_its_caller)
{
    assert_string_equal(signature(OUTCOME_CRASH, "SIGABRT", real_log("intel-cannot-select")),
                        "crash in clBuildProgram: SIGABRT, at libintelocl.so+0x2eb1d09");
}

TEST(a_crash_of_the_drivers_translator_is_named_by_llvms_stack)
{
    assert_string_equal(
        build_failure(real_log("pocl-translator-fault")),
        "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, at llvm::Value::setNameImpl");
}

TEST(one_fault_has_one_signature)
{
    const char *const faults[] = {"intel-selection-fault", "intel-cannot-select"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *first = real_log(faults[i]);
        const char *again = real_log(arena_format(&scratch, "%s-again", faults[i]));
        assert_string_not_equal(first, again);
        assert_string_equal(crash(first), crash(again));
    }
}

TEST(addresses_and_folders_do_not_count)
{
    const char *intel = real_log("intel-reader-fault");
    assert_string_equal(crash(replaced(intel, "[0x7f", "[0x5e")), crash(intel));
    assert_string_equal(crash(replaced(intel, "/opt/driver", "/home/a b/cl")), crash(intel));
    const char *pocl = real_log("pocl-translator-fault");
    assert_string_equal(build_failure(replaced(pocl, "0x00007f", "0x00005e")), build_failure(pocl));
    assert_string_equal(build_failure(replaced(pocl, "/opt/driver", "/home/me/cl")),
                        build_failure(pocl));
}

// A developer's driver is often in a folder such as build-asserts.
TEST(words_in_a_folders_name_do_not_count)
{
    const char *pocl = real_log("pocl-translator-fault");
    assert_string_equal(build_failure(replaced(pocl, "/opt/driver", "/src/llvm/build-asserts")),
                        build_failure(pocl));
}

TEST(a_failed_assertion_keeps_its_words_and_loses_its_numbers)
{
    assert_string_equal(
        crash("/src/nir/vtn.c:812: lower: Assertion `size == 24' failed.\n"),
        "crash in clBuildProgram: SIGSEGV, fatal: vtn.c:#: lower: Assertion `size == #' "
        "failed.");
}

TEST(a_build_error_loses_its_temporary_file)
{
    assert_string_equal(
        build_failure("note\nerror: /tmp/spirvet-abcdef/tempfile_x.bc bad id 17\n"),
        "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, log: error: bad id #");
}

TEST(a_hang_is_only_its_place)
{
    assert_string_equal(signature(OUTCOME_HANG, "no return within 10 s", "error: slow\n"),
                        "hang in clBuildProgram");
}

TEST(a_place_covers_its_details)
{
    assert_true(signature_covers("crash in clFinish", "crash in clFinish"));
    assert_true(signature_covers("crash in clFinish", "crash in clFinish: SIGSEGV"));
    assert_false(signature_covers("crash in clFinish: SIGSEGV", "crash in clFinish"));
    assert_false(signature_covers("crash in clFinish: a", "crash in clFinish: a::b"));
    assert_false(signature_covers("crash in clCreateKernel", "crash in clCreateKernelsInProgram"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(faults_are_told_apart_below_the_drivers_own_handler),
        RUN(an_abort_is_named_by_its_caller),
        RUN(a_crash_of_the_drivers_translator_is_named_by_llvms_stack),
        RUN(one_fault_has_one_signature),
        RUN(addresses_and_folders_do_not_count),
        RUN(words_in_a_folders_name_do_not_count),
        RUN(a_failed_assertion_keeps_its_words_and_loses_its_numbers),
        RUN(a_build_error_loses_its_temporary_file),
        RUN(a_hang_is_only_its_place),
        RUN(a_place_covers_its_details),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
