// A result as JSON, and as a test that is compared with what was expected.
#include "cli/replay.h"
#include "corpus/store/json.h"
#include "oracle/explain.h"
#include "oracle/printf/text_check.h"

enum { LOG_LINES = 24, PRINTED_LINES = 8 };

static json_t *text_to_json(struct arena *arena, const struct verdict *verdict)
{
    static const char *const results[] = {[TEXT_NOT_COMPARED] = "not-compared",
                                          [TEXT_RIGHT] = "right",
                                          [TEXT_WRONG] = "wrong",
                                          [TEXT_SURPLUS] = "wrong"};
    return json_pack("{s:o, s:s, s:I, s:o}", "text",
                     json_text(execution_text(arena, &verdict->execution)), "result",
                     results[verdict->text->result], "values_not_compared",
                     (json_int_t)verdict->text->open_values, "summary",
                     json_text(text_check_describe(arena, verdict->text)));
}

static void add_printed_text(struct text *text, const struct verdict *verdict)
{
    struct arena *arena = text->arena;
    if (!text_is_wrong(verdict->text))
        text_add_lines(text, "", text_check_describe(arena, verdict->text));
    const struct strings lines = split_lines(arena, execution_text(arena, &verdict->execution));
    for (size_t l = 0; l < MIN(lines.count, PRINTED_LINES); l++)
        text_add(text, "> %s\n", printable(arena, arena_format(arena, "%.300s", lines.items[l])));
    if (lines.count > PRINTED_LINES)
        text_add(text, "(%zu more lines, which --json has)\n", lines.count - PRINTED_LINES);
}

static json_t *result_to_json(struct arena *arena, const char *path, const struct result *result,
                              const char *explanation)
{
    const struct verdict *verdict = &result->verdict;
    const struct execution *execution = &verdict->execution;
    json_t *row =
        json_pack("{s:o, s:s, s:s, s:s}", "file", json_text(path), "target", result->target,
                  "route", route_name(result->route), "outcome", outcome_name(verdict->outcome));
    if (verdict->outcome == OUTCOME_SKIP)
        json_object_set_new(row, "reason", json_text(execution->reason));
    if (*explanation)
        json_object_set_new(row, "explanation", json_text(explanation));
    if (verdict->text)
        json_object_set_new(row, "printf", text_to_json(arena, verdict));
    if (!outcome_is_failure(verdict->outcome))
        return row;
    json_t *signatures = json_array();
    for (size_t s = 0; s < verdict->signatures.count; s++)
        json_array_append_new(signatures,
                              json_text(signature_text(arena, &verdict->signatures.items[s])));
    json_object_update_new(row,
                           json_pack("{s:s, s:b, s:o, s:o}", "class", class_name(verdict->class),
                                     "suspect", verdict->is_suspect, "signatures", signatures,
                                     "log", json_text(whole_log(arena, execution))));
    if (verdict->in_opencl_c)
        json_object_set_new(row, "opencl_c", json_text(verdict->in_opencl_c));
    if (outcome_is_failure(execution->outcome))
        json_object_set_new(row, "step", json_text(execution->call));
    return row;
}

static struct test_id id_on(struct entry *entry, const struct target *target)
{
    return test_id(&entry->arena, entry->name, target->name, target->route);
}

bool is_on_skip_list(const struct replay *replay, struct entry *entry, const struct target *target)
{
    return name_patterns_match(&replay->skips, id_on(entry, target));
}

static struct expectation expectation_of(const struct replay *replay, struct entry *entry,
                                         struct row row)
{
    const struct test_id id = id_on(entry, row.target);
    struct expectation expectation = {.is_unrecorded = !has_expectations(replay->options)};
    if (has_expectations(replay->options)) {
        const struct baseline_line *line = baseline_find(&replay->baseline, id);
        expectation.status = line ? line->status : TEST_PASS;
        expectation.is_known_flake = entry->is_chancy || name_patterns_match(&replay->flakes, id);
    } else if (row.notes) {
        entry->is_finding |= notes_find(row.notes, "target") != NULL;
        expectation =
            recorded_expectation(&entry->arena, row.notes, result_label(&entry->arena, row.result));
        expectation.is_unreliable |= entry->is_chancy;
    }
    expectation.ends_sequence = entry->ends_sequence;
    return expectation;
}

static const char *details_of(struct arena *arena, struct row row, bool is_verbose)
{
    const struct verdict *verdict = &row.result->verdict;
    struct text text = text_new(arena);
    text_add_lines(&text, "", row.explanation);
    if (verdict->outcome == OUTCOME_PASS && execution_has_values(&verdict->execution))
        text_add_lines(&text, "", row.comparison_text);
    if (verdict->text)
        add_printed_text(&text, verdict);
    if (verdict->in_opencl_c)
        text_add_lines(&text, "OpenCL C shows it too? ", verdict->in_opencl_c);
    text_add_lines(&text, "", cures_describe(arena, &row.cures));
    if (is_verbose && verdict->outcome != OUTCOME_SKIP)
        text_add_lines(&text, "| ", whole_log(arena, &verdict->execution));
    else if (outcome_is_failure(verdict->outcome))
        text_add_lines(&text, "| ", explain_logs(arena, &verdict->execution, LOG_LINES));
    if (row.kept_text)
        text_add_lines(&text, "", row.kept_text);
    return text.data;
}

const char *entry_add_row(const struct replay *replay, struct entry *entry, struct row row)
{
    struct arena *arena = &entry->arena;
    const struct verdict *verdict = &row.result->verdict;
    struct test_result test = {.id = id_on(entry, row.target),
                               .file = entry->path,
                               .target = row.target->label,
                               .backend = row.target->config->backend,
                               .found_on = row.notes ? notes_find(row.notes, "target") : NULL,
                               .seconds = row.seconds,
                               .message = verdict_summary(arena, verdict),
                               .details = details_of(arena, row, replay->options->is_verbose)};
    const char *old_target = replay->options->old_target;
    const bool is_judged = !old_target || !same_string(row.target->name, old_target);
    struct expectation expectation = {.is_unrecorded = true};
    if (!old_target) {
        expectation = expectation_of(replay, entry, row);
        test_result_judge(arena, &test, verdict, expectation);
    } else if (is_judged) {
        expectation = judge_by_old_target(replay, entry, row, &test);
    }
    if (row.target->problem && !is_on_skip_list(replay, entry, row.target))
        test.change = CHANGE_UNTESTED;
    if (is_judged)
        APPEND(arena, entry->results, test);

    json_t *json = result_to_json(arena, entry->path, row.result, row.explanation);
    json_object_set_new(json, "backend", json_string(backend_name(row.target->config->backend)));
    json_object_set_new(json, "test", json_text(test_shown_name(&replay->results, &test)));
    if (is_judged)
        json_object_set_new(json, "change", json_string(change_name(test.change)));
    if (expectation.summary)
        json_object_set_new(json, "was", json_text(expectation.summary));
    json_object_set_new(json, "compared", json_integer((json_int_t)row.comparison.compared));
    json_object_set_new(json, "not_compared",
                        json_integer((json_int_t)row.comparison.not_compared));
    if (!expectation.is_unrecorded)
        json_object_set_new(json, "expected", json_string(test_status_name(test.expected)));
    json_add_cures(json, &row.cures);
    if (replay->options->is_verbose && verdict->outcome == OUTCOME_PASS)
        json_object_set_new(json, "log", json_text(whole_log(arena, &verdict->execution)));
    if (row.kept_folder)
        json_object_set_new(json, "kept", json_text(row.kept_folder));
    json_array_append_new(entry->rows, json);
    return test.details;
}

void entry_mark_bad(const struct replay *replay, struct entry *entry, const char *message)
{
    json_array_append_new(entry->bad_files, json_pack("{s:o, s:o}", "file", json_text(entry->path),
                                                      "reason", json_text(message)));
    entry->results.count = 0;
    for (size_t t = 0; t < replay->targets.count; t++) {
        const struct target *target = replay->targets.items[t];
        const enum test_status expected =
            expectation_of(replay, entry, (struct row){.target = target}).status;
        const struct test_result test = {.id = id_on(entry, target),
                                         .file = entry->path,
                                         .target = target->label,
                                         .backend = target->config->backend,
                                         .change = CHANGE_UNTESTED,
                                         .expected = expected,
                                         .status = expected,
                                         .message = arena_strdup(&entry->arena, message),
                                         .details = ""};
        APPEND(&entry->arena, entry->results, test);
    }
}

void entry_describe_input(struct entry *entry, const struct input *input)
{
    static const char *const statuses[] = {[REFERENCE_FINISHED] = "finished",
                                           [REFERENCE_UNSUPPORTED] = "unsupported",
                                           [REFERENCE_UNDEFINED] = "undefined"};
    struct text launch = text_new(&entry->arena);
    if (input->is_derived)
        case_write_launch(&launch, "; ", input->test, NOTATION_BITS, false);
    struct reference reference = input->reference;
    if (launch_only_builds(&input->test->launch))
        reference = (struct reference){.status = REFERENCE_UNSUPPORTED,
                                       .reason = input->left_out.count ? input->left_out.items[0]
                                                                       : "it is only built"};
    json_t *left_out = json_array();
    for (size_t k = 0; k < input->left_out.count; k++)
        json_array_append_new(left_out, json_text(input->left_out.items[k]));
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (entry->rows, index, row) {
        json_object_set_new(row, "reference", json_string(statuses[reference.status]));
        if (reference.status != REFERENCE_FINISHED)
            json_object_set_new(row, "reference_reason", json_text(reference.reason));
        if (input->is_derived)
            json_object_set_new(row, "launch", json_text(launch.data));
        if (input->left_out.count > 0)
            json_object_set(row, "left_out", left_out);
    }
    json_decref(left_out);
}
