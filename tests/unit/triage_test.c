#include "corpus/minimizer/search.h"
#include "corpus/triage/known_bugs.h"
#include "corpus/triage/repair.h"
#include "tests/driver/test_target.h"
#include "tests/unit/sketch.h"

static const char two_faults[] = "corrupt:OpSDiv.i32 corrupt:OpUMod.i32";

static const char divides[] = "%r = OpSDiv %i32 %x %c2";
static const char takes_remainder[] = "%r = OpUMod %i32 %x %c3";
static const char adds[] = "%r = OpIAdd %i32 %x %c2";
static const char adds_and_divides[] = "%y = OpIAdd %i32 %x %c4\n%r = OpSDiv %i32 %y %c2";
static const char has_both_faults[] = "%y = OpSDiv %i32 %x %c2\n%n = OpUMod %i32 %x %c3\n"
                                      "%z = OpShiftLeftLogical %i32 %y %c4\n%r = OpIAdd %i32 %z %n";

// The body computes %r from %x.
static struct candidate computing(const char *body)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                    .globals = "%x = OpConstant %i32 1000",
                                    .parameters = "%out",
                                    .body = arena_format(&scratch, "%s\nOpStore %%p0 %%r", body)});
    return (struct candidate){test, reference_run(&scratch, test)};
}

static bool matches(const struct pattern *pattern, const struct test_case *test)
{
    const struct sites sites = case_sites(&scratch, test);
    return pattern_matches(pattern, &sites);
}

static struct verdict verdict_of(struct target *target, struct candidate candidate)
{
    const struct reference *reference =
        arena_copy(&scratch, &candidate.reference, sizeof *reference);
    return trial_once(&(struct trial){&scratch, candidate.test, reference, PATIENT}, target);
}

static struct probe probe_for(struct target *target, struct candidate failing)
{
    const struct verdict verdict = verdict_of(target, failing);
    assert_true(verdict.signatures.count > 0);
    struct probe probe = {
        .target = target, .options = PATIENT, .signature = verdict.signatures.items[0]};
    assert_true(probe_calibrate(&probe, &failing));
    return probe;
}

// This driver spoils the first output, so it fails whatever still compares a value.
static void a_repaired_case_is_sound_and_still_compares_values(void **state)
{
    struct target *target = open_test_target(*state, "wrong-byte");
    static const char *const patterns[] = {"op=OpIMul bits=32", "op=OpSDiv", "op=OpBitwiseXor",
                                           "op=OpTypeInt bits=16"};
    size_t repairs = 0;
    size_t matching = 0;
    for (uint64_t seed = 0; matching < SEEDS(30); seed++) {
        const struct pattern pattern = pattern_parse(&scratch, patterns[seed % COUNT_OF(patterns)]);
        const struct test_case *test =
            generated(seed, mask_for_device(&target->device.limits, ALL_FEATURES));
        const struct variation *usual = NULL;
        struct candidate repaired;
        const bool is_repaired = repair_case(&scratch, test, &pattern, &usual, &repaired);
        assert_true(seed < 2000 && (matches(&pattern, test) || !is_repaired));
        matching += matches(&pattern, test);
        if (!is_repaired)
            continue;
        repairs++;
        const struct test_case *read = parsed(case_write(&scratch, repaired.test));
        const struct reference reference = reference_run(&scratch, read);
        assert_int_equal(reference.status, REFERENCE_FINISHED);
        assert_false(reference.has_overflow);
        assert_false(matches(&pattern, read));
        assert_int_equal(
            verdict_of(target, (struct candidate){read, reference}).outcome,
            verdict_of(target, (struct candidate){test, reference_run(&scratch, test)}).outcome);
    }
    assert_true(2 * repairs > matching);
}

static void each_candidate_gets_its_own_answer(void **state)
{
    struct probe probe = probe_for(
        open_test_target(*state, "corrupt:OpSDiv.i32 segfault+spec-constant"), computing(divides));
    const struct test_case *crashing = sample_case("spec");
    const struct candidate candidates[] = {computing(adds),
                                           computing(divides),
                                           computing(takes_remainder),
                                           computing(adds_and_divides),
                                           {crashing, reference_run(&scratch, crashing)}};
    const enum answer answers[] = {ANSWER_PASSES, ANSWER_FAILS_ALIKE, ANSWER_PASSES,
                                   ANSWER_FAILS_ALIKE, ANSWER_FAILS_OTHERWISE};
    for (size_t count = 1; count <= COUNT_OF(candidates); count++) {
        struct reply replies[COUNT_OF(candidates)];
        probe_ask(&probe, candidates, count, replies);
        for (size_t c = 0; c < count; c++)
            assert_int_equal(replies[c].answer, answers[c]);
    }
}

static const struct test_case *sampled(struct arena *arena, const void *mask, uint64_t seed)
{
    return generate_unchecked(arena, seed, mask, &(size_t){0});
}

static struct known_bugs no_known_bugs(const char *folder)
{
    struct target *target = open_test_target(folder, two_faults);
    const struct mask mask = mask_for_device(&target->device.limits, ALL_FEATURES);
    struct known_bugs known = {
        .probe = {.target = target, .options = PATIENT},
        .sample = {.generate = sampled, .context = arena_copy(&scratch, &mask, sizeof mask)}};
    sample_fill(&known.sample);
    return known;
}

static void forget(struct known_bugs *known)
{
    arena_free(&known->sample.arena);
    arena_free(&known->arena);
}

static struct known_bug *learn(struct known_bugs *known, const char *body)
{
    const struct candidate failing = computing(body);
    struct probe probe = probe_for(known->probe.target, failing);
    struct search *search = search_new(failing.test);
    while (search_step(search, &probe))
        continue;
    struct known_bug bug = {.file = "",
                            .study = study_case(&scratch, &probe, search_best(search)),
                            .is_studied = true,
                            .class = verdict_of(probe.target, failing).class};
    search_free(search);
    APPEND(&scratch, bug.symptoms, signature_symptom(&probe.signature));
    choose_key_site(known, &bug, &bug.study.pattern);
    return known_bugs_add(known, &bug);
}

static struct attribution attribute(struct known_bugs *known, const char *body)
{
    const struct candidate failing = computing(body);
    const struct verdict verdict = verdict_of(known->probe.target, failing);
    assert_int_equal(verdict.outcome, OUTCOME_MISMATCH);
    return attribute_failure(&scratch, known, failing.test, &verdict, 0, NULL);
}

static void a_study_keeps_the_cause(void **state)
{
    struct known_bugs known = no_known_bugs(*state);
    const struct study *study = &learn(&known, divides)->study;
    assert_int_equal(study->pattern.items[0].least[MEASURE_OPERATION], SpvOpSDiv);
    assert_true(matches(&study->pattern, computing(divides).test));
    assert_false(matches(&study->pattern, computing(adds).test));
    assert_false(matches(&study->pattern, computing(takes_remainder).test));
    assert_false(study->is_erratic);
    assert_true(study->near_misses.count > 0);
    forget(&known);
}

static void a_second_fault_is_not_swallowed(void **state)
{
    struct known_bugs known = no_known_bugs(*state);
    struct known_bug *division = learn(&known, divides);
    struct attribution result = attribute(&known, adds_and_divides);
    assert_ptr_equal(result.bug, division);
    assert_null(result.test);

    const char *const others[] = {takes_remainder, has_both_faults};
    for (size_t o = 0; o < COUNT_OF(others); o++) {
        result = attribute(&known, others[o]);
        assert_null(result.bug);
        REQUIRE(result.test, "swallowed: %s", others[o]);
        assert_int_equal(count_opcode(result.test, SpvOpSDiv), 0);
        assert_int_equal(count_opcode(result.test, SpvOpUMod), 1);
    }

    const struct known_bug *second = learn(&known, takes_remainder);
    known_bugs_join_duplicates(&known);
    assert_null(second->original);
    assert_null(attribute(&known, has_both_faults).test);
    const struct known_bug *again = learn(&known, "%r = OpSDiv %i32 %x %c4");
    known_bugs_join_duplicates(&known);
    assert_ptr_equal(again->original, division);
    forget(&known);
}

static uint64_t crash_at(const char *place)
{
    return signature_symptom(&(struct signature){OUTCOME_CRASH, "clBuildProgram", "SIGSEGV",
                                                 DETAIL_FRAMES, place, PHASE_BUILD});
}

static void two_assertions_are_two_bugs(void **state)
{
    struct known_bugs known = no_known_bugs(*state);
    struct known_bug *first = learn(&known, divides);
    struct known_bug *second = learn(&known, divides);
    first->symptoms.items[0] = crash_at("parse");
    second->symptoms.items[0] = crash_at("emit");
    assert_ptr_equal(known_bugs_find_original(&known, second, &(bool){false}), first);
    first->study.fails_check = second->study.fails_check = true;
    assert_null(known_bugs_find_original(&known, second, &(bool){false}));
    forget(&known);
}

static void many_common_bugs_are_not_one_that_scatters(void **state)
{
    (void)state;
    static const char *const places[] = {"parse", "fold", "schedule", "emit"};
    const struct sites dividing = case_sites(&scratch, computing(divides).test);
    const struct sites adding = case_sites(&scratch, computing(adds).test);
    const struct pattern pattern = pattern_parse(&scratch, "op=OpSDiv");
    struct sample sample = {0};
    struct known_bug bug = {0};
    struct known_bug *const bugs[] = {&bug};
    for (size_t i = 0; i < 20; i++) {
        const uint64_t symptom = crash_at(places[i % COUNT_OF(places)]);
        sample_add(&sample, &dividing, symptom);
        APPEND(&scratch, bug.symptoms, symptom);
    }
    // With no case that lacks the pattern, nothing shows that it matters.
    assert_false(is_scattered(&sample, &pattern, bugs, 1));
    for (size_t i = 0; i < 10; i++)
        sample_add(&sample, &adding, 0);
    assert_true(is_scattered(&sample, &pattern, bugs, 1));
    bug.study.fails_check = names_check("lower.c:12: Assertion `is_scalar' failed");
    assert_false(is_scattered(&sample, &pattern, bugs, 1));
    bug.study.fails_check = names_check("error: invalid SPIR-V: Duplicate type declarations");
    assert_false(is_scattered(&sample, &pattern, bugs, 1));
    arena_free(&sample.arena);
}

// As when a kernel no longer stores its sub-group ids.
static void a_failure_that_accuses_nobody_is_another_one(void **state)
{
    struct target *target = open_test_target(*state, "error");
    const struct test_case *sound = sample_case("struct");
    const struct test_case *unjudged = sample_case("unsupported");
    const struct candidate cases[] = {{sound, reference_run(&scratch, sound)},
                                      {unjudged, reference_run(&scratch, unjudged)}};
    for (size_t original = 0; original < COUNT_OF(cases); original++) {
        struct probe probe = probe_for(target, cases[original]);
        struct reply replies[COUNT_OF(cases)];
        probe_ask(&probe, cases, COUNT_OF(cases), replies);
        assert_int_equal(replies[0].answer, ANSWER_FAILS_ALIKE);
        assert_int_equal(replies[1].answer,
                         original == 0 ? ANSWER_FAILS_OTHERWISE : ANSWER_FAILS_ALIKE);
    }
}

static void a_spoilt_worker_does_not_widen_what_a_bug_needs(void **state)
{
    struct target *target =
        open_test_target(*state, "wrong-byte+spec-constant wrong-byte+after=undef");
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                    .globals = "%x = OpSpecConstant %i32 1000",
                                    .parameters = "%out",
                                    .body = "OpStore %p0 %x"});
    struct probe probe = probe_for(target, (struct candidate){test, reference_run(&scratch, test)});
    verdict_of(target, computing("%u = OpUndef %i32\n%r = OpIAdd %i32 %x %c2"));
    assert_int_equal(verdict_of(target, computing(adds)).outcome, OUTCOME_MISMATCH);
    assert_true(HAS_FEATURE(study_case(&scratch, &probe, test).needs, FEATURE_SPEC_CONSTANT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_ON_DRIVER(a_spoilt_worker_does_not_widen_what_a_bug_needs),
        RUN_ON_DRIVER(a_repaired_case_is_sound_and_still_compares_values),
        RUN_ON_DRIVER(each_candidate_gets_its_own_answer),
        RUN_ON_DRIVER(a_failure_that_accuses_nobody_is_another_one),
        RUN_ON_DRIVER(a_study_keeps_the_cause),
        RUN_ON_DRIVER(a_second_fault_is_not_swallowed),
        RUN_ON_DRIVER(two_assertions_are_two_bugs),
        RUN(many_common_bugs_are_not_one_that_scatters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
