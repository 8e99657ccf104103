// Signatures of real drivers' logs. Those in logs/ have neutral folders and shortened stacks; one
// named "again" is of the same fault, from another process.
#include "oracle/logs/crash_report.h"
#include "oracle/logs/function_name.h"
#include "oracle/verdict.h"
#include "runner/symbols.h"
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

static struct signature signature_of(enum outcome outcome, const char *reason, const char *output)
{
    struct execution execution = execution_new();
    execution.outcome = outcome;
    execution.call = "clBuildProgram";
    execution.reason = reason;
    execution.output = output;
    return failure_signature(&scratch, &execution);
}

static const char *signature(enum outcome outcome, const char *reason, const char *output)
{
    const struct signature found = signature_of(outcome, reason, output);
    return signature_text(&scratch, &found);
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
    assert_string_equal(
        crash(real_log("intel-selection-fault")),
        "crash in clBuildProgram: SIGSEGV, at libintelocl.so+0x1ffbcd0 < libintelocl.so+0x3c60455");
    assert_string_equal(
        crash(real_log("intel-reader-fault")),
        "crash in clBuildProgram: SIGSEGV, at libintelocl.so+0x1d070e0 < libintelocl.so+0x1d034cc");
}

TEST(a_fatal_message_loses_the_operands_that_it_quotes)
{
    assert_string_equal(signature(OUTCOME_CRASH, "SIGABRT", real_log("intel-cannot-select")),
                        "crash in clBuildProgram: SIGABRT, fatal: **Internal compiler error** "
                        "Cannot select: #: ch = store");
}

TEST(a_crash_of_the_drivers_translator_is_named_by_llvms_stack)
{
    assert_string_equal(build_failure(real_log("pocl-translator-fault")),
                        "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, at "
                        "llvm::Value::setNameImpl < llvm::Value::setName");
}

TEST(each_fault_has_one_signature_of_its_own)
{
    const char *const faults[] = {"intel-selection-fault",   "intel-cannot-select",
                                  "intel-named-store-fault", "intel-named-half-store-fault",
                                  "rusticl-fault",           "rusticl-other-fault"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *first = real_log(faults[i]);
        const char *again = real_log(arena_format(&scratch, "%s-again", faults[i]));
        assert_string_not_equal(first, again);
        assert_string_equal(crash(first), crash(again));
        for (size_t other = 0; other < i; other++)
            assert_string_not_equal(crash(first), crash(real_log(faults[other])));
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

TEST(an_assertion_keeps_all_but_its_folders)
{
    const char *line = "worker: /src/nir/vtn.c:812: lower: Assertion `size/2 == 16' failed.\n";
    assert_string_equal(crash(line), "crash in clBuildProgram: SIGSEGV, fatal: vtn.c:812: "
                                     "Assertion `size/2 == 16' failed in lower");
    const char *padded = replaced(line, "size", arena_format(&scratch, "%0300d", 0));
    assert_string_not_equal(crash(padded), crash(replaced(padded, "== 16", "== 8")));
    assert_true(strlen(crash(padded)) < 250);
}

TEST(a_build_error_loses_its_temporary_file)
{
    assert_string_equal(
        build_failure("note\nerror: /tmp/spirvet-abcdef/tempfile_x.bc bad id 17\n"),
        "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, log: error: bad id #");
}

TEST(a_count_of_errors_is_no_detail)
{
    assert_string_equal(build_failure("2 errors generated.\nerror: no constant\n"),
                        build_failure("error: no constant\n1 error generated.\n"));
}

static const char *stack(const char *frames)
{
    return arena_format(&scratch, CRASH_MARKER "11\n/lib/libc.so.6(+0x3c050)[0x7f00]\n%s", frames);
}

#define FRAME(name) "/opt/libcl.so(+0x10)[0x7f10] " name "\n"

TEST(a_caller_is_the_next_distinct_function_of_the_driver)
{
    assert_string_equal(crash(real_log("intel-named-store-fault")),
                        "crash in clBuildProgram: SIGSEGV, at llvm::SelectionDAG::getStore < "
                        "llvm::DAGTypeLegalizer::ExpandOp_NormalStore");
    assert_string_equal(
        crash(stack(FRAME("walk") FRAME("walk") "/lib/libc.so.6(qsort+0x1)[0x7f20] qsort\n" FRAME(
            "lower") FRAME("build"))),
        "crash in clBuildProgram: SIGSEGV, at walk < lower");
}

TEST(an_overflow_is_the_same_wherever_the_stack_ends)
{
#define ROUND FRAME("size") FRAME("member") FRAME("type")
    const char *expected =
        "crash in clBuildProgram: SIGSEGV, at member and size in endless recursion";
    assert_string_equal(crash(stack(ROUND ROUND ROUND DEEP_STACK_LINE)), expected);
    assert_string_equal(crash(stack(FRAME("allocate") FRAME("type") ROUND ROUND DEEP_STACK_LINE)),
                        expected);
}

TEST(a_compiled_kernels_name_does_not_count)
{
    const char *log = stack("/tmp/work/AB/k7.so(kernel_k7+0x2f)[0x7f30]\n" FRAME("run"));
    assert_string_equal(crash(symbols_name_stack(&scratch, log, "/tmp/work")),
                        "crash in clBuildProgram: SIGSEGV, generated code");
}

TEST(llvms_stack_is_read_without_a_symbolizer_too)
{
    assert_string_equal(
        build_failure(
            "1.\tRunning pass 'Drop assertions'\n"
            "0  libLLVM.so.19 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 61\n"
            "1  libc.so.6     0x00007f02\n"
            "2  libLLVM.so.19 0x00007f03 bool llvm::isa<llvm::Use>(llvm::Value const*) + 12\n"
            "3  libLLVM.so.19 0x00007f04\n"
            "4  translator    0x00005604 main + 7\n"),
        "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, at llvm::isa < main");
}

TEST(names_lose_arguments_and_suffixes)
{
    const char *const names[][2] = {
        {"lower.isra.0.cold", "lower"},
        {"_ZN4llvm5Value7setNameERKNS_5TwineE.llvm.123", "llvm::Value::setName"},
        {"_ZNK12_GLOBAL__N_14Pass3runEv.part.1", "Pass::run"},
        {"_Z4castIiEPKcT_", "cast"},
        {"_ZN3MapIiSt4pairIiiEEixEi", "Map::operator[]"},
        {"_ZN3OutlsEi", "Out::operator<<"},
        {"_ZZNK4Pass3runEvENKUliE_clEi", "Pass::run::{lambda#1}::operator()"},
        {"Pass::name[abi:cxx11](int) const (.cold)", "Pass::name"},
        {"_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE.llvm.9",
         "core::ptr::drop_in_place"},
        {"_ZN42_$LT$cl..Kernel$u20$as$u20$core..Clone$GT$5clone17h0123456789abcdefE",
         "cl::Kernel::clone"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(function_name(&scratch, names[i][0]), names[i][1]);
}

TEST(a_panic_keeps_its_place_and_loses_its_thread_and_numbers)
{
    assert_string_equal(crash("thread 'queue' (4711) panicked at ../core/kernel.rs:88:5:\n"
                              "the len is 3 but the index is 17\n"),
                        "crash in clBuildProgram: SIGSEGV, fatal: panicked at kernel.rs:88:5: the "
                        "len is # but the index is #");
}

static const char *heap_abort(const char *frames)
{
    return signature(OUTCOME_CRASH, "SIGABRT",
                     arena_format(&scratch, "free(): invalid pointer\n%s", stack(frames)));
}

TEST(a_heap_check_is_signed_by_its_kind)
{
    assert_string_equal(heap_abort(FRAME("parse")),
                        "crash in clBuildProgram: SIGABRT, heap check: free(): invalid pointer");
}

TEST(a_signature_tells_its_own_kind)
{
    const struct {
        enum outcome outcome;
        enum detail_kind kind;
        const char *log;
        bool names_place;
    } kinds[] = {
        {OUTCOME_CRASH, DETAIL_FRAMES, real_log("rusticl-fault"), true},
        {OUTCOME_CRASH, DETAIL_FATAL, real_log("intel-cannot-select"), true},
        {OUTCOME_BUILD_FAILURE, DETAIL_FRAMES, real_log("pocl-translator-fault"), true},
        {OUTCOME_CRASH, DETAIL_HEAP_CHECK, "free(): invalid pointer\n", false},
        {OUTCOME_CRASH, DETAIL_GENERATED_CODE, stack("[0x7f30]\n"), false},
        {OUTCOME_CRASH, DETAIL_NONE, "", false},
        {OUTCOME_BUILD_FAILURE, DETAIL_LOG, "fatal: error, at line 3\n", false},
        {OUTCOME_HANG, DETAIL_NONE, real_log("rusticl-fault"), false},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct signature found = signature_of(kinds[i].outcome, "reason", kinds[i].log);
        REQUIRE(found.kind == kinds[i].kind &&
                    signature_names_place(&found) == kinds[i].names_place,
                "%s", signature_text(&scratch, &found));
    }
}

TEST(a_hang_is_only_its_place)
{
    assert_string_equal(signature(OUTCOME_HANG, "did not return in 10 s", "error: slow\n"),
                        "hang in clBuildProgram");
}

TEST(a_place_covers_its_details)
{
    const struct signature place = {OUTCOME_CRASH, "clFinish", "", DETAIL_NONE, "", PHASE_NONE};
    const struct signature bare = {OUTCOME_CRASH, "clFinish", "SIGSEGV",
                                   DETAIL_NONE,   "",         PHASE_NONE};
    const struct signature framed = {OUTCOME_CRASH, "clFinish", "SIGSEGV",
                                     DETAIL_FRAMES, "f",        PHASE_NONE};
    const struct signature other = {OUTCOME_CRASH, "clFlush", "SIGSEGV",
                                    DETAIL_NONE,   "",        PHASE_NONE};
    assert_true(signature_covers(&place, &place));
    assert_true(signature_covers(&place, &framed));
    assert_false(signature_covers(&bare, &place));
    assert_false(signature_covers(&bare, &framed));
    assert_false(signature_covers(&place, &other));
    assert_int_not_equal(signature_symptom(&bare), signature_symptom(&framed));
}

TEST(all_mismatches_are_one_symptom)
{
    const struct signature constant = mismatch_signature("wrong constant");
    const struct signature computed = mismatch_signature("wrong computed value");
    assert_false(signature_covers(&constant, &computed));
    assert_int_equal(signature_symptom(&constant), signature_symptom(&computed));
}

static uint64_t symptom_of_crash_in(const char *call)
{
    return signature_symptom(&(struct signature){
        .outcome = OUTCOME_CRASH, .call = call, .reason = "SIGSEGV", .detail = ""});
}

TEST(a_tools_symptom_outlasts_the_version_in_its_name)
{
    assert_int_equal(symptom_of_crash_in("llvm-spirv-19"), symptom_of_crash_in("llvm-spirv"));
    assert_int_equal(symptom_of_crash_in("ocloc-26.27.1"), symptom_of_crash_in("ocloc-27.1"));
    assert_int_not_equal(symptom_of_crash_in("spirv-opt"), symptom_of_crash_in("spirv-link"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(faults_are_told_apart_below_the_drivers_own_handler),
        RUN(a_fatal_message_loses_the_operands_that_it_quotes),
        RUN(a_crash_of_the_drivers_translator_is_named_by_llvms_stack),
        RUN(each_fault_has_one_signature_of_its_own),
        RUN(addresses_and_folders_do_not_count),
        RUN(words_in_a_folders_name_do_not_count),
        RUN(an_assertion_keeps_all_but_its_folders),
        RUN(a_build_error_loses_its_temporary_file),
        RUN(a_count_of_errors_is_no_detail),
        RUN(a_caller_is_the_next_distinct_function_of_the_driver),
        RUN(an_overflow_is_the_same_wherever_the_stack_ends),
        RUN(a_compiled_kernels_name_does_not_count),
        RUN(llvms_stack_is_read_without_a_symbolizer_too),
        RUN(names_lose_arguments_and_suffixes),
        RUN(a_panic_keeps_its_place_and_loses_its_thread_and_numbers),
        RUN(a_heap_check_is_signed_by_its_kind),
        RUN(a_signature_tells_its_own_kind),
        RUN(a_hang_is_only_its_place),
        RUN(a_place_covers_its_details),
        RUN(all_mismatches_are_one_symptom),
        RUN(a_tools_symptom_outlasts_the_version_in_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
