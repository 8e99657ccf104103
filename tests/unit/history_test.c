#include "corpus/triage/history.h"

#include "case/file/case_file.h"
#include "corpus/triage/control.h"
#include "support/files.h"
#include "tests/driver/test_target.h"

static const struct signature *const crash =
    &(const struct signature){OUTCOME_CRASH, "clBuildProgram", "", DETAIL_NONE, "", PHASE_NONE};
static const char *const needs_history = "segfault+spec-constant+after=direct-struct";

// 'd' has a direct struct, 's' a specialization constant, and '.' neither.
static struct sequence sequence_of(const struct target *target, const char *letters)
{
    struct sequence sequence = {0};
    for (; *letters; letters++)
        APPEND(&scratch, sequence,
               *letters == '.' ? control_case(&scratch, &target->device.limits)
                               : sample_case(*letters == 'd' ? "struct" : "spec"));
    return sequence;
}

static void assert_reduces(struct target *target, const char *from,
                           const struct signature *signature, const char *to)
{
    struct sequence sequence = sequence_of(target, from);
    const struct sequence expected = sequence_of(target, to);
    assert_true(history_reduce(&scratch, target, &sequence, signature, PATIENT));
    assert_int_equal(sequence.count, expected.count);
    for (size_t i = 0; i < expected.count; i++)
        assert_int_equal(case_hash(sequence.items[i]), case_hash(expected.items[i]));
}

static void assert_refused(struct target *target, const char *letters,
                           const struct signature *signature, struct run_options options)
{
    struct sequence sequence = sequence_of(target, letters);
    assert_false(history_reduce(&scratch, target, &sequence, signature, options));
    assert_int_equal(sequence.count, strlen(letters));
}

static void only_the_needed_cases_are_kept(void **state)
{
    struct target *target = open_test_target(*state, needs_history);
    assert_reduces(target, "s....s.............d............s", crash, "ds");
    assert_reduces(
        target, "..d.s",
        &(struct signature){OUTCOME_CRASH, "clBuildProgram", "SIGBUS", DETAIL_NONE, "", PHASE_NONE},
        "ds");
}

static void a_count_of_builds_is_kept(void **state)
{
    assert_reduces(open_test_target(*state, "segfault+spec-constant+build=4"), "...s", crash,
                   "...s");
}

static void a_case_that_fails_alone_is_left_alone(void **state)
{
    assert_reduces(open_test_target(*state, "segfault+spec-constant"), ".d.s", crash, "s");
}

static void what_does_not_repeat_is_refused(void **state)
{
    struct target *target = open_test_target(*state, needs_history);
    assert_refused(target, "..s", crash, PATIENT);
    assert_refused(target, "ds",
                   &(struct signature){OUTCOME_CRASH, "clFinish", "", DETAIL_NONE, "", PHASE_NONE},
                   PATIENT);
    assert_refused(target, "ds", crash, (struct run_options){.limits = {60, 0, 0}});
}

static void an_earlier_failure_is_not_taken_for_the_last(void **state)
{
    assert_refused(open_test_target(*state, "segfault+direct-struct"), ".ds", crash, PATIENT);
}

static void a_written_sequence_replays(void **state)
{
    const char *folder = *state;
    struct target *target = open_test_target(folder, needs_history);
    const struct sequence sequence = sequence_of(target, "d.s");
    const char *corpus = arena_format(&scratch, "%s/corpus", folder);
    struct error error;
    const char *name = history_write(&scratch, corpus, target, &sequence, crash, &error);
    REQUIRE(name, "%s", error.message);
    assert_string_equal(history_write(&scratch, corpus, target, &sequence, crash, &error), name);

    struct strings paths = {0};
    assert_true(folder_list(&scratch, corpus, "", &paths, &error));
    assert_int_equal(paths.count, 3);
    for (size_t i = 0; i < paths.count; i++) {
        struct text text;
        ASSERT_CONTAINS(paths.items[i], arena_format(&scratch, "%s/00%zu.spvasm", name, i + 1));
        assert_true(file_read(&scratch, paths.items[i], 1 << 20, &text, &error));
        ASSERT_CONTAINS(text.data, "No single file is to blame");
        ASSERT_CONTAINS(text.data, "spirvet replay --jobs 1 --target faulty");
    }
    // Only standard error's last line is kept.
    const char *script = "\"$0\"/spirvet replay --jobs 1 --targets \"$1\"/targets.ini "
                         "--target faulty \"$1/corpus/$2\" >&2";
    const char *words[] = {"sh", "-c", script, BUILD_FOLDER, folder, name};
    bool has_succeeded = true;
    const char *ending = process_run_quietly(&scratch, &(struct strings){words, COUNT_OF(words), 0},
                                             INFINITY, &has_succeeded, &error);
    assert_string_equal(ending, "exit status 1: 2 passing; 1 still failing; 0 fixed; 0 new.");
}

static void a_corpus_that_cannot_be_written_is_an_error(void **state)
{
    struct target *target = open_test_target(*state, "");
    const struct sequence sequence = sequence_of(target, "ds");
    const char *file = arena_format(&scratch, "%s/targets.ini", (const char *)*state);
    struct error error;
    assert_null(history_write(&scratch, file, target, &sequence, crash, &error));
    ASSERT_CONTAINS(error.message, file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_ON_DRIVER(only_the_needed_cases_are_kept),
        RUN_ON_DRIVER(a_count_of_builds_is_kept),
        RUN_ON_DRIVER(a_case_that_fails_alone_is_left_alone),
        RUN_ON_DRIVER(what_does_not_repeat_is_refused),
        RUN_ON_DRIVER(an_earlier_failure_is_not_taken_for_the_last),
        RUN_ON_DRIVER(a_written_sequence_replays),
        RUN_ON_DRIVER(a_corpus_that_cannot_be_written_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
