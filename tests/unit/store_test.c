// Runs that observe, save and load, and the bugs that their observations add up to.
#include "corpus/store/bugs.h"
#include "support/files.h"
#include "tests/unit/fixture.h"

#include <time.h>

static const struct signature crash = {OUTCOME_CRASH, "clFinish", "SIGSEGV",
                                       DETAIL_NONE,   "",         PHASE_NONE};
static const struct signature refusal = {OUTCOME_API_ERROR, "clFinish", "CL_INVALID_VALUE",
                                         DETAIL_NONE,       "",         PHASE_NONE};

static struct target *build(const char *name, const char *driver_id)
{
    const struct target target = {
        .name = name,
        .label = name,
        .driver_id = driver_id,
        .device = {
            .platform = "Platform", .driver_version = driver_id, .name = "Device", .host = "host"}};
    return arena_copy(&scratch, &target, sizeof target);
}

// A pass without a signature.
static struct verdict *verdict_of(const struct signature *signature)
{
    struct verdict *verdict = NEW(&scratch, struct verdict, 1);
    verdict->execution = execution_new();
    if (signature) {
        verdict->outcome = signature->outcome;
        APPEND(&scratch, verdict->signatures, *signature);
    }
    return verdict;
}

struct sample {
    uint64_t seed;
    bool is_queued;
    enum finding_class class;
    const struct signature *signature; // or the crash
    struct target *target;             // or build 1 of "gpu"
};

static struct finding *add(struct catalog *catalog, struct sample sample)
{
    struct target *target = sample.target ? sample.target : build("gpu", "1");
    const struct signature *signature = sample.signature ? sample.signature : &crash;
    struct evidence evidence = {.test = generated(sample.seed, mask_default()),
                                .targets = &(struct targets){&target, 1, 1},
                                .verdict = *verdict_of(signature),
                                .pattern = sample.is_queued ? NULL : "at first"};
    evidence.verdict.class = sample.class;
    evidence.reference = reference_run(&scratch, evidence.test);
    struct result result = target_result(target, evidence.verdict);
    evidence.results = &result;
    struct error error = {0};
    const struct finding *stored =
        finding_store(&scratch, catalog->folder, &evidence, signature, !sample.is_queued, &error);
    REQUIRE(stored, "%s", error.message);
    assert_int_equal(stored->instructions, evidence.test->module.code.count);
    return catalog_add(catalog, stored);
}

static struct catalog *load(const char *folder)
{
    struct catalog *catalog = NEW(&scratch, struct catalog, 1);
    catalog_load(catalog, folder);
    return catalog;
}

static struct catalog *begin(const char *folder)
{
    struct catalog *catalog = load(folder);
    struct error error = {0};
    REQUIRE(catalog_begin_run(catalog, &error), "%s", error.message);
    return catalog;
}

// As the next run of one node, on this build of "gpu".
static void end(struct catalog *catalog, const char *driver_id)
{
    struct tally tally = {.target = "gpu",
                          .route = "il",
                          .driver = driver_id,
                          .driver_id = driver_id,
                          .host = "host",
                          .error = "",
                          .why_untested = "",
                          .has_ended = true};
    tally.started = tally.updated = time(NULL);
    tally.follows = tallies_last_moment(&catalog->runs, &tally);
    struct error error = {0};
    REQUIRE(run_save_write(catalog_prepare_save(&scratch, catalog, &tally, 1), &error), "%s",
            error.message);
    catalog_free(catalog);
}

static struct finding *stored(struct catalog *catalog, const char *file)
{
    struct finding *finding = catalog_entry(catalog, file, "gpu", "il");
    assert_true(finding->is_listed);
    return finding;
}

static const char *file_of(const struct finding *finding)
{
    return arena_strdup(&scratch, finding->file);
}

// The rows of a report, in a line.
static const char *summary(const char *folder)
{
    struct catalog *catalog = load(folder);
    assert_int_equal(catalog->damage.count, 0);
    const struct bugs bugs = catalog_bugs(&scratch, catalog);
    struct text text = text_new(&scratch);
    for (size_t b = 0; b < bugs.count; b++) {
        const struct bug *bug = &bugs.items[b];
        text_add(&text, "%s%s on %s, %d hits, %zu more", b ? "; " : "",
                 bug->row.is_minimised ? bug_status_name(bug->status) : "waiting",
                 bug->row.driver_id, (int)bug->row.hits, bug->duplicates.count);
    }
    catalog_free(catalog);
    return text.data;
}

TEST(one_case_is_a_finding_of_each_target)
{
    struct catalog *run = begin(*state);
    struct finding *first = add(run, (struct sample){.seed = 1});
    assert_ptr_equal(add(run, (struct sample){.seed = 1, .target = build("gpu", "2")}), first);
    assert_string_not_equal(
        add(run, (struct sample){.seed = 1, .target = build("other", "9")})->file, first->file);
    catalog_count_hits(run, first, build("gpu", "1"), 3);
    end(run, "1");
    assert_string_equal(summary(*state), "open on 1, 3 hits, 0 more; open on 9, 0 hits, 0 more");
}

TEST(waiting_cases_share_a_row_and_hide_under_no_finding)
{
    struct catalog *run = begin(*state);
    add(run, (struct sample){.seed = 1});
    for (uint64_t seed = 2; seed < 5; seed++)
        catalog_count_hits(
            run, add(run, (struct sample){seed, true, .signature = seed < 4 ? &crash : &refusal}),
            build("gpu", "1"), 1);
    end(run, "1");
    assert_string_equal(
        summary(*state),
        "open on 1, 0 hits, 0 more; waiting on 1, 2 hits, 1 more; waiting on 1, 1 hits, 0 more");
}

TEST(hits_follow_the_line_of_heirs_whoever_counted_them)
{
    struct catalog *run = begin(*state);
    struct finding *queued = add(run, (struct sample){1, .is_queued = true});
    const char *file = file_of(queued);
    catalog_count_hits(run, queued, build("gpu", "1"), 1);
    end(run, "1");

    struct catalog *counter = begin(*state);
    run = begin(*state);
    struct finding *smaller = add(run, (struct sample){2, .is_queued = true});
    struct finding *minimal = add(run, (struct sample){.seed = 3});
    catalog_retire(run, stored(run, file), smaller);
    catalog_retire(run, smaller, minimal);
    catalog_count_hits(run, smaller, build("gpu", "1"), 10);
    assert_int_equal(minimal->hits, 11);
    end(run, "1");
    assert_false(file_exists(corpus_path(&scratch, *state, file)));
    catalog_count_hits(counter, stored(counter, file), build("gpu", "1"), 100);
    end(counter, "1");
    assert_string_equal(summary(*state), "open on 1, 111 hits, 0 more");
}

TEST(a_retired_case_can_come_back)
{
    for (int round = 0; round < 2; round++) {
        struct catalog *run = begin(*state);
        add(run, (struct sample){1, .is_queued = true});
        end(run, "1");
        assert_string_equal(summary(*state), "waiting on 1, 0 hits, 0 more");
        run = begin(*state);
        catalog_retire(run, run->findings.items[0], NULL);
        end(run, "1");
        assert_string_equal(summary(*state), "");
    }
}

TEST(duplicates_join_in_any_order_and_keep_the_earliest_id)
{
    struct catalog *run = begin(*state);
    const char *files[3] = {file_of(add(run, (struct sample){1, .class = CLASS_CONVENTION}))};
    const char *id = catalog_bugs(&scratch, run).items[0].id;
    files[1] = file_of(add(run, (struct sample){.seed = 2}));
    files[2] = file_of(add(run, (struct sample){.seed = 3}));
    const char *smallest =
        files[1 + (stored(run, files[2])->instructions < stored(run, files[1])->instructions)];
    end(run, "1");
    assert_string_equal(
        summary(*state),
        "open on 1, 0 hits, 0 more; open on 1, 0 hits, 0 more; open on 1, 0 hits, 0 more");

    // Three nodes make a cycle.
    struct catalog *nodes[] = {begin(*state), begin(*state), begin(*state)};
    for (size_t n = 0; n < 3; n++) {
        catalog_note_duplicate(nodes[n], stored(nodes[n], files[n]),
                               stored(nodes[n], files[(n + 1) % 3]));
        end(nodes[n], "1");
    }
    run = load(*state);
    size_t originals = 0;
    for (size_t n = 0; n < 3; n++) {
        originals += !stored(run, files[n])->original;
        const struct bugs bugs = catalog_bugs(&scratch, run);
        assert_int_equal(bugs.count, 1);
        assert_string_equal(bugs.items[0].id, id);
        assert_string_equal(bugs.items[0].row.file, smallest);
        struct finding *first = run->findings.items[0];
        REMOVE_AT(run->findings, 0);
        APPEND(&run->arena, run->findings, first);
    }
    assert_int_equal(originals, 1);
    catalog_free(run);
}

// One replay for each finding.
static void replay(const char *folder, const char *driver_id, const struct signature *first,
                   const struct signature *second)
{
    struct catalog *run = begin(folder);
    const struct target *target = build("gpu", driver_id);
    for (size_t i = 0; i < 2; i++) {
        struct finding *finding = run->findings.items[i];
        const struct signature *signature = i ? second : first;
        uint64_t symptom = 0;
        assert_int_equal(finding_presence(finding, target, NULL), PRESENCE_UNKNOWN);
        catalog_note_replay(run, finding, target, verdict_of(signature));
        assert_int_equal(finding_presence(finding, target, &symptom),
                         signature ? PRESENCE_FAILS : PRESENCE_PASSES);
        assert_true(!signature || symptom == signature_symptom(signature));
    }
    end(run, driver_id);
}

TEST(a_bug_is_fixed_and_comes_back)
{
    struct catalog *run = begin(*state);
    struct finding *original = add(run, (struct sample){.seed = 1});
    catalog_note_duplicate(run, add(run, (struct sample){.seed = 2}), original);
    end(run, "1");
    replay(*state, "2", NULL, &crash);
    assert_string_equal(summary(*state), "open on 2, 0 hits, 1 more");
    replay(*state, "3", NULL, NULL);
    assert_string_equal(summary(*state), "fixed on 2, 0 hits, 1 more");
    end(begin(*state), "1");
    assert_string_equal(summary(*state), "open on 2, 0 hits, 1 more");
    end(begin(*state), "3");
    assert_string_equal(summary(*state), "fixed on 2, 0 hits, 1 more");
    replay(*state, "0", &refusal, NULL);
    assert_string_equal(summary(*state), "open on 0, 0 hits, 1 more");
    run = load(*state);
    assert_int_equal(catalog_bugs(&scratch, run).items[0].row.outcome, OUTCOME_API_ERROR);
    catalog_free(run);
}

TEST(a_pass_on_an_older_build_fixes_nothing)
{
    end(begin(*state), "0");
    struct catalog *run = begin(*state);
    add(run, (struct sample){.seed = 1});
    end(run, "1");
    run = begin(*state);
    catalog_note_replay(run, run->findings.items[0], build("gpu", "0"), verdict_of(NULL));
    end(run, "0");
    assert_string_equal(summary(*state), "open on 1, 0 hits, 0 more");
}

TEST(a_run_adopts_what_another_has_learnt)
{
    struct catalog *watcher = begin(*state);
    struct catalog *run = begin(*state);
    struct finding *original = add(run, (struct sample){.seed = 1});
    struct finding *duplicate = add(run, (struct sample){.seed = 2});
    const char *file = file_of(duplicate);
    add(run, (struct sample){3, .is_queued = true});
    catalog_note_duplicate(run, duplicate, original);
    catalog_note_pattern(run, original, "a wider one", 0);
    catalog_note_pattern(run, original, "the widest", FEATURE_BIT(FEATURE_HALF));
    catalog_note_replay(run, duplicate, build("gpu", "2"), verdict_of(NULL));
    end(run, "1");
    for (int times = 0; times < 2; times++) {
        struct catalog later;
        catalog_load_findings(&later, *state);
        catalog_adopt(watcher, &later);
        catalog_free(&later);
    }
    assert_int_equal(watcher->findings.count, 2);
    duplicate = stored(watcher, file);
    assert_string_equal(duplicate->pattern, "at first");
    REQUIRE(duplicate->original, "it is no duplicate");
    assert_string_equal(duplicate->original->pattern, "the widest");
    assert_true(duplicate->original->needs == FEATURE_BIT(FEATURE_HALF));
    assert_int_equal(finding_presence(duplicate, build("gpu", "2"), NULL), PRESENCE_PASSES);
    catalog_free(watcher);
}

static void edit(const char *path, const char *from, const char *to)
{
    struct text text;
    struct error error = {0};
    REQUIRE(file_read_text(&scratch, path, 1 << 24, &text, &error), "%s", error.message);
    const char *edited = replaced(text.data, from, to);
    REQUIRE(file_write(path, edited, strlen(edited), &error), "%s", error.message);
}

TEST(a_note_is_no_damage_but_another_launch_is)
{
    struct catalog *run = begin(*state);
    struct finding *finding = add(run, (struct sample){.seed = 1});
    const char *path = catalog_path(&scratch, run, finding->file);
    catalog_count_hits(run, finding, build("gpu", "1"), 5);
    end(run, "1");
    edit(path, "; route:", "; note: mine\n; route:");
    assert_string_equal(summary(*state), "open on 1, 5 hits, 0 more");
    edit(path, "; route: il", "; route: il\n; build:");
    run = load(*state);
    assert_int_equal(run->findings.count, 0);
    assert_int_equal(run->damage.count, 1);
    REQUIRE(run->damage.items[0].lost, "it does not say what the file held");
    assert_int_equal(run->damage.items[0].lost->hits, 5);
    assert_string_equal(run->damage.items[0].lost->signature, "crash in clFinish: SIGSEGV");
    catalog_free(run);
}

static void add_unstudied(struct catalog *catalog, const char *file, const char *needs)
{
    catalog_add(catalog, &(struct finding){.file = file,
                                           .target = "gpu",
                                           .route = "il",
                                           .driver = "",
                                           .driver_id = "1",
                                           .signature = file,
                                           .in_opencl_c = "",
                                           .outcome = OUTCOME_MISMATCH,
                                           .pattern = "",
                                           .needs = features_parse(needs)});
}

TEST(the_first_releases_findings_go_by_their_needs_until_they_are_studied)
{
    struct catalog catalog = {0};
    add_unstudied(&catalog, "findings/both", "half packed");
    add_unstudied(&catalog, "findings/half", "half");
    add_unstudied(&catalog, "findings/packed", "packed");
    add_unstudied(&catalog, "findings/nothing", "");
    assert_int_equal(catalog_bugs(&scratch, &catalog).count, 3);
    catalog_note_pattern(&catalog, catalog.findings.items[0], "its own", 0);
    assert_int_equal(catalog_bugs(&scratch, &catalog).count, 4);
    catalog_free(&catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(one_case_is_a_finding_of_each_target),
        RUN_IN_FOLDER(waiting_cases_share_a_row_and_hide_under_no_finding),
        RUN_IN_FOLDER(hits_follow_the_line_of_heirs_whoever_counted_them),
        RUN_IN_FOLDER(a_retired_case_can_come_back),
        RUN_IN_FOLDER(duplicates_join_in_any_order_and_keep_the_earliest_id),
        RUN_IN_FOLDER(a_bug_is_fixed_and_comes_back),
        RUN_IN_FOLDER(a_pass_on_an_older_build_fixes_nothing),
        RUN_IN_FOLDER(a_run_adopts_what_another_has_learnt),
        RUN_IN_FOLDER(a_note_is_no_damage_but_another_launch_is),
        RUN(the_first_releases_findings_go_by_their_needs_until_they_are_studied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
