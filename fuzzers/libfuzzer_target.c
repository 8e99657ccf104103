// spirvet-libfuzzer: libFuzzer's bytes are the generators' choices. A confirmed failure aborts, so
// that libFuzzer writes the artifact, which `spirvet replay --choices` runs again.
//
// libFuzzer owns the command line, so the settings are in the environment: SPIRVET_TARGETS,
// SPIRVET_SPIRV_VAL and SPIRVET_PROFILE. Under `spirvet fuzz --guided` it runs no case; see
// guided/mutator.h.
#include "fuzzers/choices_trial.h"
#include "fuzzers/console.h"
#include "fuzzers/guided/mutator.h"
#include "fuzzers/guided/mutator_server.h"
#include "fuzzers/memory_shortage.h"
#include "fuzzers/setup.h"
#include "generators/mask.h"
#include "oracle/explain.h"
#include "support/streams.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's names
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);

// libFuzzer clears these before each input, and reads them after it.
__attribute__((used, section("__libfuzzer_extra_counters"),
               aligned(64))) static uint8_t extra_counters[EXTRA_COUNTERS];

static bool is_serving;
static struct feedback served;
static struct arena lasting;
static struct targets targets;
static struct aim aim;

static void close_targets(void)
{
    targets_close(&targets);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    streams_fill_closed();
    exit_when_out_of_memory();
    is_serving = getenv(SERVING_VARIABLE) != NULL;
    if (is_serving) {
        // A scheduler signals every process of a job, and the supervisor must be the one to stop.
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_IGN);
        signal(SIGHUP, SIG_IGN);
        return 0;
    }
    struct error error;
    const char *name = getenv("SPIRVET_PROFILE");
    if (name && !aim_set_profile(&aim, name, &error)) {
        error_locate(&error, "SPIRVET_PROFILE");
        exit((int)bad_input(&error));
    }
    if (!choose_validator(&lasting, NULL, NULL, &error) ||
        !load_targets(&lasting, NULL, &(struct strings){0}, ROUTES_AUTOMATIC, 0, &targets, &error))
        exit((int)bad_input(&error));
    mention_unusable(&targets);
    if (!targets_any_usable(&targets))
        exit((int)advise_no_device());
    atexit(close_targets);
    return 0;
}

static void test_target(struct arena *arena, struct bytes choices, size_t index)
{
    const struct run_options options = {.limits = {DEFAULT_TIMEOUT, INFINITY, 0}};
    struct choices_trial trial;
    struct error error;
    if (!try_choices(arena, choices, &aim, &targets, index, options, &trial, &error)) {
        console_say("spirvet: %s", error.message);
        abort();
    }
    const struct verdict *verdict = &trial.results[index].verdict;
    if (verdict->outcome == OUTCOME_PASS)
        feedback_count((struct feedback){case_features(trial.test), verdict->execution.edges},
                       index, extra_counters);
    if (verdict->execution.was_unavailable)
        console_say("spirvet: %s: %s", targets.items[index]->label, verdict->execution.reason);
    if (verdict->fails_control) {
        console_say("spirvet: %s: %s", targets.items[index]->label, verdict->remark);
        // Not exit(), which libFuzzer takes for a crash on this input.
        close_targets();
        _Exit(STATUS_UNTESTED);
    }
    if (!verdict_accuses(verdict) || verdict->outcome == OUTCOME_FLAKY)
        return;
    struct text text = text_new(arena);
    text_add(&text, "spirvet: %s: %s\n", targets.items[index]->label,
             verdict_summary(arena, verdict));
    text_add_lines(
        &text, "  ",
        explain(arena, trial.test, &trial.reference, trial.results, targets.count, index, NULL));
    fprintf(stderr, "%sspirvet: to run it again: spirvet replay --choices ARTIFACT%s%s\n",
            text.data, aim.subjects == ALL_SUBJECTS ? "" : " --profile ",
            aim.subjects == ALL_SUBJECTS ? "" : "\"$SPIRVET_PROFILE\"");
    close_targets();
    abort();
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    (void)seed;
    return is_serving ? mutator_serve(LLVMFuzzerMutate, data, size, most_size, &served)
                      : LLVMFuzzerMutate(data, size, most_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (is_serving) {
        feedback_count(served, 0, extra_counters);
        return 0;
    }
    struct arena arena = {0};
    for (size_t t = 0; t < targets.count; t++)
        if (!targets.items[t]->problem)
            test_target(&arena, (struct bytes){data, size}, t);
    arena_free(&arena);
    return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
