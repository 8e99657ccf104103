#include "corpus/report/report.h"
#include "corpus/store/causes.h"
#include "corpus/store/kin_index.h"
#include "tests/unit/fixture.h"

struct row {
    const char *signature, *needs;
    uint32_t failures, alike, symptoms; // of 16 samples
};

static const char segfault[] = "crash in clBuildProgram: SIGSEGV, at lower < build";
static const char other_segfault[] = "crash in clBuildProgram: SIGSEGV, at fold < build";
static const char assertion[] =
    "crash in clBuildProgram: SIGABRT, fatal: a.c:1: Assertion `x' failed";
static const char overrun[] = "write past the end of a buffer";
static const char error_code[] = "api-error in clSetKernelArg: CL_INVALID_ARG_SIZE";

static const char other_code[] = "api-error in clSetKernelArg: CL_INVALID_VALUE";
static const char bad_store[] =
    "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, log: error: bad store";
static const char bad_call[] =
    "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, log: error: bad call";
static const char compiler_crash[] =
    "build-failure in clBuildProgram: CL_BUILD_PROGRAM_FAILURE, at lower < build";

// In both orders, since a report must not depend on which came first.
static size_t count_causes(struct row a, struct row b)
{
    size_t counts[2];
    for (size_t first = 0; first < 2; first++) {
        struct catalog catalog = {0};
        for (size_t i = 0; i < 2; i++) {
            const struct row row = i == first ? a : b;
            catalog_add(&catalog,
                        &(struct finding){.file = i ? "findings/1" : "findings/0",
                                          .target = "t",
                                          .driver = "d",
                                          .driver_id = "1",
                                          .route = "il",
                                          .signature = row.signature,
                                          .in_opencl_c = "",
                                          .is_minimised = true,
                                          .is_primary = true,
                                          .hits = 1,
                                          .trigger = {features_parse(row.needs), 16, row.failures,
                                                      row.alike, row.symptoms}});
        }
        const struct causes causes = catalog_causes(&catalog.arena, &catalog);
        counts[first] = causes.count;
        assert_int_equal(causes.items[0].finding.hits, 3 - causes.count);
        catalog_free(&catalog);
    }
    assert_int_equal(counts[0], counts[1]);
    return counts[0];
}

static const struct {
    struct row a, b;
    size_t causes;
} pairs[] = {
    {{bad_store, "half", 14, 11, 3}, {bad_call, "half packed", 15, 0, 3}, 1},
    {{"wrong constant", "half", 16, 16, 1}, {"wrong computed value", "half packed", 16, 16, 1}, 1},
    {{"wrong constant", "half", 16, 16, 1}, {"wrong constant", "packed", 16, 16, 1}, 2},
    {{"wrong constant", "half", 16, 16, 1}, {assertion, "half packed", 16, 16, 1}, 2},
    // A loose trigger takes in loose ones, but not a sharp one.
    {{"wrong constant", "packed", 2, 2, 1}, {"wrong constant", "packed half", 3, 3, 1}, 1},
    {{"wrong constant", "packed", 2, 2, 1}, {"wrong constant", "packed half", 15, 15, 1}, 2},
    {{"wrong constant", "packed int8", 2, 2, 1}, {"wrong constant", "packed half", 3, 3, 1}, 1},
    {{"wrong constant", "array int8", 2, 2, 1}, {"wrong constant", "packed int8", 3, 3, 1}, 2},
    {{"wrong constant", "int8", 2, 2, 1}, {"wrong constant", "half", 3, 3, 1}, 2},
    {{"wrong constant", "half", 16, 16, 1}, {overrun, "half array", 9, 9, 1}, 1},
    {{"wrong constant", "half", 16, 16, 1}, {overrun, "half array", 16, 16, 1}, 2},
    // Samples that met other bugs do not make a trigger loose.
    {{"wrong constant", "half", 14, 7, 3}, {"wrong constant", "half array", 16, 16, 1}, 1},
    {{"wrong constant", "half", 9, 7, 3}, {"wrong constant", "half array", 16, 16, 1}, 2},
    // Neither is sharp, and they differ in little.
    {{error_code, "vector half array", 10, 10, 1}, {error_code, "vector null array", 11, 11, 1}, 1},
    {{error_code, "vector half array", 10, 10, 1}, {error_code, "vector null array", 16, 16, 1}, 2},
    // The minimiser's stand-ins are chance.
    {{"wrong constant", "packed null", 2, 2, 1}, {"wrong constant", "packed undef", 3, 3, 1}, 1},
    // One call's refusal in other words, if the trigger is sharp and neither names a place.
    {{bad_store, "half", 16, 16, 1}, {bad_call, "half array", 16, 16, 1}, 1},
    {{error_code, "half", 16, 16, 1}, {other_code, "half array", 16, 16, 1}, 1},
    {{bad_store, "half", 9, 9, 1}, {bad_call, "half array", 16, 16, 1}, 2},
    {{bad_store, "half packed", 16, 16, 1}, {bad_call, "half array", 16, 16, 1}, 2},
    {{bad_store, "half", 16, 16, 1}, {error_code, "half array", 16, 16, 1}, 2},
    {{bad_store, "half", 16, 16, 1}, {compiler_crash, "half array", 16, 16, 1}, 2},
    // One place in the driver, by two ways.
    {{assertion, "vector half", 16, 16, 1}, {assertion, "vector array", 16, 16, 1}, 1},
    {{assertion, "half", 16, 16, 1}, {assertion, "array", 16, 16, 1}, 2},
    {{error_code, "vector half", 16, 16, 1}, {error_code, "vector array", 16, 16, 1}, 2},
    // Scattered and wandering symptoms.
    {{segfault, "array", 16, 3, 6}, {assertion, "array half", 16, 4, 5}, 1},
    {{segfault, "array", 16, 3, 6}, {assertion, "array half", 16, 16, 1}, 2},
    {{segfault, "array", 9, 8, 2}, {other_segfault, "array half", 9, 1, 2}, 1},
    {{segfault, "array", 9, 8, 2}, {assertion, "array half", 9, 1, 2}, 2},
};

TEST(findings_are_folded_by_cause)
{
    for (size_t p = 0; p < COUNT_OF(pairs); p++)
        REQUIRE(count_causes(pairs[p].a, pairs[p].b) == pairs[p].causes, "pair %zu", p);
}

// As new, it would be minimised at once, and one bug with a narrow trigger would take all the time.
TEST(a_failure_in_a_known_place_is_a_likely_form_until_it_is_minimised)
{
    const struct finding known = {.signature = segfault,
                                  .is_minimised = true,
                                  .trigger = {features_parse("vector null phi"), 16, 2, 2, 1}};
    struct finding failure = {.signature = segfault,
                              .trigger.needs = features_parse("vector half array")};
    assert_int_equal(finding_kinship(&failure, &known), KINSHIP_LIKELY);
    failure.signature = assertion;
    assert_int_equal(finding_kinship(&failure, &known), KINSHIP_NONE);
    failure.signature = segfault;
    failure.trigger.needs = features_parse("half array");
    assert_int_equal(finding_kinship(&failure, &known), KINSHIP_NONE);
}

// The index repeats a little of finding_kinship(), and must follow when that changes.
TEST(the_index_leaves_out_no_kin)
{
    struct finding rows[2 * COUNT_OF(pairs)];
    struct kin_index index = kin_index_new();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct row row = i % 2 ? pairs[i / 2].a : pairs[i / 2].b;
        rows[i] = (struct finding){
            .target = "t",
            .driver_id = "1",
            .route = "il",
            .signature = row.signature,
            .is_minimised = true,
            .trigger = {features_parse(row.needs), 16, row.failures, row.alike, row.symptoms}};
        kin_index_add(&index, &rows[i], i);
    }
    for (size_t form = 0; form < COUNT_OF(rows); form++) {
        const struct kin kin = kin_index_find(&index, &rows[form]);
        size_t next = 0;
        for (size_t i = 0; i < COUNT_OF(rows); i++) {
            if (next < kin.count && kin.items[next] == i)
                next++;
            else
                REQUIRE(finding_kinship(&rows[form], &rows[i]) == KINSHIP_NONE &&
                            !signatures_are_akin(rows[form].signature, rows[i].signature),
                        "%zu of %zu", form, i);
        }
        assert_int_equal(next, kin.count);
        assert_true(kin.count < COUNT_OF(rows));
    }
    kin_index_free(&index);
}

static struct finding crash_with(const char *file, const char *features, uint32_t samples)
{
    return (struct finding){.file = file,
                            .target = "t",
                            .driver = "d",
                            .driver_id = "1",
                            .route = "il",
                            .signature = segfault,
                            .in_opencl_c = "",
                            .is_minimised = starts_with(file, "findings/"),
                            .is_primary = true,
                            .features = features_parse(features),
                            .trigger = {features_parse(features), samples, samples, samples, 1}};
}

TEST(one_queued_form_stands_for_its_like_but_not_for_a_new_bug)
{
    struct catalog catalog = {0};
    const struct finding known = crash_with("findings/0", "half packed", 16);
    const struct finding form = crash_with("queue/1", "half double", 0);
    catalog_add(&catalog, &known);
    const struct finding *queued = catalog_add(&catalog, &form);
    const struct finding like = crash_with("", "half int8", 0);
    const struct finding other = crash_with("", "spec-bool", 0);
    assert_ptr_equal(catalog_waiting(&catalog, &like), queued);
    assert_null(catalog_waiting(&catalog, &other));
    catalog_free(&catalog);
}

TEST(a_later_load_brings_the_experiments_of_a_known_finding)
{
    struct catalog catalog = {0};
    struct catalog later = {0};
    const struct finding from_header = crash_with("findings/0", "half", 0);
    const struct finding from_run = crash_with("findings/0", "half", 16);
    const struct finding *row = catalog_add(&catalog, &from_header);
    catalog_add(&later, &from_run);
    catalog_adopt(&catalog, &later);
    assert_int_equal(catalog.findings.count, 1);
    assert_int_equal(row->trigger.samples, 16);
    catalog_free(&catalog);
    catalog_free(&later);
}

TEST(a_report_counts_the_forms_that_wait)
{
    struct catalog catalog = {.folder = "corpus"};
    const struct finding minimised = crash_with("findings/0", "half", 16);
    const struct finding queued = crash_with("queue/1", "half packed", 0);
    catalog_add(&catalog, &minimised);
    assert_null(strstr(report_text(&scratch, &catalog, "replay", "spirvet minimize"), "not yet"));
    catalog_add(&catalog, &queued);
    ASSERT_CONTAINS(
        report_text(&scratch, &catalog, "replay", "spirvet minimize"),
        "1 finding in corpus.\n1 case is not yet minimised: spirvet minimize --corpus corpus\n");
    catalog_free(&catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(findings_are_folded_by_cause),
        RUN(a_failure_in_a_known_place_is_a_likely_form_until_it_is_minimised),
        RUN(one_queued_form_stands_for_its_like_but_not_for_a_new_bug),
        RUN(a_later_load_brings_the_experiments_of_a_known_finding),
        RUN(a_report_counts_the_forms_that_wait),
        RUN(the_index_leaves_out_no_kin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
