// People's decisions, and a bug's history, on made-up findings and runs.
#include "corpus/store/bug_names.h"
#include "fuzzers/campaign/coordinator.h"
#include "support/files.h"
#include "tests/driver/test_target.h"

static struct catalog catalog;

static int begin(void **state)
{
    const int status = make_folder(state);
    catalog_load(&catalog, *state);
    return status;
}

static int end(void **state)
{
    catalog_free(&catalog);
    return remove_folder(state);
}

// Each is a bug of its own, found on build "1". The earlier that it is added, the older it is.
static struct finding *add(const char *file, const char *target)
{
    return catalog_add(&catalog, &(struct finding){.file = file,
                                                   .target = target,
                                                   .route = "il",
                                                   .driver = "1",
                                                   .driver_id = "1",
                                                   .signature = "crash in clFinish",
                                                   .outcome = OUTCOME_CRASH,
                                                   .symptom = 1,
                                                   .in_opencl_c = "",
                                                   .pattern = ""});
}

static struct bug_rows *rows_now(void)
{
    struct bugs *bugs = NEW(&scratch, struct bugs, 1);
    *bugs = catalog_bugs(&scratch, &catalog);
    struct bug_rows *rows = NEW(&scratch, struct bug_rows, 1);
    *rows = bugs_in_rows(&scratch, &catalog, bugs);
    return rows;
}

static struct chosen_bug chosen(const char *name)
{
    struct chosen_bug bug;
    struct error error;
    REQUIRE(choose_bug(&scratch, &catalog, rows_now(), name, &bug, &error), "%s", error.message);
    return bug;
}

static struct decision about(const char *name)
{
    return (struct decision){.bugs = name_row(&scratch, chosen(name).row)};
}

static struct decision status(const char *name, enum bug_status decided)
{
    struct decision decision = about(name);
    decision.has_status = true;
    decision.status = decided;
    return decision;
}

static struct decision same_as(const char *name, const char *original)
{
    struct decision decision = about(name);
    decision.regrouping = REGROUP_JOIN;
    decision.others = about(original).bugs;
    return decision;
}

static struct decision split(const char *name)
{
    struct decision decision = {0};
    struct error error;
    REQUIRE(name_split(&scratch, &catalog, chosen(name), &decision, &error), "%s", error.message);
    return decision;
}

static struct decision written(struct decision decision)
{
    struct error error;
    REQUIRE(decision_store(&scratch, &catalog, &decision, &error), "%s", error.message);
    return decision;
}

static void take(struct decision decision)
{
    catalog_take_decisions(&catalog, &(struct decisions){&decision, 1, 1});
}

static void decide(struct decision decision)
{
    take(written(decision));
}

// For each row, its status and the files of its members, with each `id_source` first.
static const char *listing(void)
{
    const struct bug_rows *rows = rows_now();
    struct text text = text_new(&scratch);
    for (const struct bug_row *row = rows->items; row < rows->items + rows->count; row++) {
        text_add(&text, "%s%s", text.length ? "; " : "", bug_status_name(row->lead->status));
        for (size_t m = 0; m < row->members.count; m++) {
            const struct bug *bug = row->members.items[m];
            text_add(&text, " %s", basename(bug->id_source->file));
            for (size_t c = 0; c <= bug->duplicates.count; c++)
                if (bug_case(bug, c) != bug->id_source)
                    text_add(&text, "+%s", basename(bug_case(bug, c)->file));
        }
    }
    return text.data;
}

TEST(a_decision_outweighs_those_that_its_author_saw_whatever_the_clocks_say)
{
    add("findings/x", "gpu");
    struct decision early = status("x", BUG_WONTFIX);
    early.link = "kept";
    early = written(early);
    early.rank += INT64_C(1000) * 3600 * 24 * 365;
    take(early);
    decide(status("x", BUG_REPORTED));
    assert_string_equal(listing(), "reported x");
    assert_string_equal(chosen("x").bug->link, "kept");
}

TEST(two_people_who_join_two_bugs_both_ways_get_one)
{
    add("findings/x", "gpu");
    add("findings/y", "gpu");
    const struct decision first = written(same_as("y", "x"));
    struct decision second = written(same_as("x", "y"));
    second.rank = first.rank + 1;
    take(second);
    take(first);
    assert_string_equal(listing(), "open y+x");
}

TEST(a_duplicate_takes_the_status_of_the_original_and_gets_its_own_back)
{
    add("findings/x", "gpu");
    add("findings/y", "gpu");
    const char *id = chosen("x").bug->id;
    decide(status("y", BUG_REPORTED));
    decide(status("x", BUG_INVALID));
    decide(same_as("x", "y"));
    assert_string_equal(listing(), "reported y+x");
    assert_ptr_equal(chosen(id).bug->best, chosen("y").finding);
    decide(split(id));
    assert_string_equal(listing(), "reported y; invalid x");
    decide(same_as("y", "x"));
    assert_string_equal(listing(), "invalid x+y");
}

TEST(bugs_of_two_targets_join_in_a_row_which_a_decision_covers)
{
    add("findings/x", "gpu");
    add("findings/y", "cpu");
    decide(same_as("x", "y"));
    decide(status("x", BUG_WONTFIX));
    assert_string_equal(listing(), "wontfix y x");
    decide(split("x"));
    decide(status("x", BUG_OPEN));
    assert_string_equal(listing(), "open x; wontfix y");
}

TEST(a_split_holds_against_later_observations_and_keeps_the_rest_together)
{
    struct finding *x = add("findings/x", "gpu");
    struct finding *y = add("findings/y", "gpu");
    catalog_note_duplicate(&catalog, y, x);
    catalog_note_duplicate(&catalog, add("findings/z", "gpu"), x);
    decide(split("x"));
    struct finding *bridge = add("findings/w", "gpu");
    catalog_note_duplicate(&catalog, bridge, x);
    catalog_note_duplicate(&catalog, bridge, y);
    assert_string_equal(listing(), "open x+w; open y+z");
    assert_ptr_not_equal(finding_root(x), finding_root(y));
}

TEST(a_decision_and_an_id_follow_a_queued_case_into_its_bug)
{
    struct finding *known = add("findings/x", "gpu");
    struct finding *queued = add("queue/q", "gpu");
    const char *id = chosen("q").bug->id;
    decide(status("x", BUG_REPORTED));
    decide(status("q", BUG_INVALID));
    catalog_retire(&catalog, queued, add("findings/y", "gpu"));
    assert_string_equal(listing(), "reported x; invalid y");
    assert_string_equal(chosen(id).finding->file, "findings/y");
    catalog_note_duplicate(&catalog, catalog_find(&catalog, "findings/y", "gpu", "il"), known);
    assert_string_equal(listing(), "reported x+y");
}

// Build "2" passes, and the others fail.
struct run {
    const char *host, *build;
    int64_t began, ended;
};

static void add_run(struct finding *finding, struct run run)
{
    APPEND(&catalog.arena, catalog.runs,
           (struct tally){.target = "gpu",
                          .route = "il",
                          .driver = run.build,
                          .driver_id = run.build,
                          .host = run.host,
                          .started = run.began,
                          .updated = run.ended});
    finding_sight(
        &catalog.arena, finding,
        &(struct sighting){"gpu", "il", run.build, run.build, .replayed = run.began,
                           .outcome = same_string(run.build, "2") ? OUTCOME_PASS : OUTCOME_CRASH,
                           .signature = "", .in_opencl_c = ""});
}

static void only_a_bug_that_had_gone_is_a_regression(void **state)
{
    static const struct {
        const char *story;
        bool is_regression;
        struct run runs[4];
    } rows[] = {
        {"a third build", true, {{"a", "1", 10, 19}, {"a", "2", 20, 29}, {"a", "3", 30, 39}}},
        {"the old id", true, {{"a", "1", 10, 19}, {"a", "2", 20, 29}, {"a", "1", 30, 39}}},
        {"new hosts", true, {{"a", "1", 10, 19}, {"b", "2", 20, 29}, {"c", "1", 30, 39}}},
        {"a rolling upgrade",
         true,
         {{"a", "1", 10, 19}, {"a", "2", 20, 29}, {"b", "2", 25, 50}, {"a", "3", 30, 39}}},
        {"side by side", false, {{"a", "1", 10, 40}, {"b", "2", 20, 29}, {"c", "1", 30, 39}}},
        {"in turns", false, {{"a", "1", 10, 19}, {"b", "2", 20, 29}, {"a", "1", 30, 39}}},
        {"an old branch", false, {{"a", "1", 10, 19}, {"b", "2", 20, 29}, {"a", "3", 30, 39}}},
        {"never fixed", false, {{"a", "2", 10, 19}, {"a", "1", 20, 29}, {"a", "3", 30, 39}}},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        catalog_free(&catalog);
        catalog_load(&catalog, *state);
        struct finding *finding = add("findings/x", "gpu");
        for (size_t i = 0; i < COUNT_OF(rows[r].runs) && rows[r].runs[i].host; i++)
            add_run(finding, rows[r].runs[i]);
        const struct bug *bug = catalog_bugs(&scratch, &catalog).items;
        REQUIRE(bug->status == BUG_OPEN && bug->is_regression == rows[r].is_regression, "%s",
                rows[r].story);
    }
}

static void a_running_campaign_heeds_a_split(void **state)
{
    const char *folder = arena_format(&scratch, "%s/corpus", (const char *)*state);
    const char *file = "findings/f5a86e7e0d7b48b3.spvasm";
    struct error error;
    assert_true(folder_create(folder, &error));
    folder_copy(CASES_FOLDER "/../stored/decisions-1", folder);
    folder_remove(arena_format(&scratch, "%s/decisions", folder));
    catalog_load(&catalog, folder);
    const struct finding *leaving = catalog_find(&catalog, file, "b", "il");
    struct target *target = arena_copy(&scratch, open_test_target(*state, ""), sizeof *target);
    target->name = target->label = "b";
    target->driver_id = leaving->driver_id;
    const struct targets targets = {&target, 1, 1};
    struct campaign campaign;
    coordinator_start(&campaign, (struct campaign_settings){.jobs = 1, .batch = 1}, &targets,
                      &catalog, 0);
    struct target_state *running = campaign.states.items;
    const size_t known = running->avoided.count;
    size_t index = 0;
    while (running->avoided.items[index].finding != finding_root(leaving))
        index++;
    const struct pattern own = pattern_parse(&scratch, leaving->first_pattern);
    assert_true(pattern_covers(&running->avoided.items[index].pattern, &own));

    written(split(file));
    struct catalog later;
    catalog_load_findings(&later, folder);
    catalog_adopt(&catalog, &later);
    catalog_free(&later);
    adopt_findings(&campaign, running);
    assert_int_equal(running->avoided.count, known + 1);
    assert_ptr_equal(running->avoided.items[known].finding, leaving);
    assert_false(pattern_covers(&running->avoided.items[index].pattern, &own));
    assert_false(evidence_allows(&running->known, &own, running->known.bugs.items[index],
                                 running->known.bugs.items[known], true));
    campaign_free(&campaign);
    catalog_free(&catalog);
}

#define RUN_IN_CORPUS(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_IN_CORPUS(a_decision_outweighs_those_that_its_author_saw_whatever_the_clocks_say),
        RUN_IN_CORPUS(two_people_who_join_two_bugs_both_ways_get_one),
        RUN_IN_CORPUS(a_duplicate_takes_the_status_of_the_original_and_gets_its_own_back),
        RUN_IN_CORPUS(bugs_of_two_targets_join_in_a_row_which_a_decision_covers),
        RUN_IN_CORPUS(a_split_holds_against_later_observations_and_keeps_the_rest_together),
        RUN_IN_CORPUS(a_decision_and_an_id_follow_a_queued_case_into_its_bug),
        RUN_IN_CORPUS(only_a_bug_that_had_gone_is_a_regression),
        cmocka_unit_test_setup_teardown(a_running_campaign_heeds_a_split, make_folder,
                                        close_test_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
