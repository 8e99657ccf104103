#include "corpus/report/report_json.h"

#include "corpus/report/report.h"
#include "corpus/store/bug_rows.h"
#include "corpus/store/json.h"
#include "corpus/store/title.h"
#include "support/shell.h"

#include <stdlib.h>
#include <time.h>

#define ROW_START "\n    "

void json_output_write(struct json_output output, json_t *value)
{
    const bool is_page = output.page != NULL;
    char *text =
        json_dumps(value, (is_page ? JSON_COMPACT : JSON_INDENT(2)) | JSON_REAL_PRECISION(10));
    const char *rest = text ? text : "null";
    for (const char *found; (found = strchr(rest, is_page ? '<' : '\n')); rest = found + 1) {
        fwrite(rest, 1, (size_t)(found - rest), output.file);
        fputs(is_page ? "\\u003c" : ROW_START, output.file);
    }
    fputs(rest, output.file);
    free(text);
    json_decref(value);
}

struct writer {
    struct json_output output;
    const struct catalog *catalog;
    size_t arrays, rows; // so far; the rows are those of the open array
};

static void end_array(const struct writer *writer)
{
    fputs(writer->rows ? "\n  ]" : "]", writer->output.file);
}

static void begin_array(struct writer *writer, const char *key)
{
    if (writer->arrays > 0)
        end_array(writer);
    fprintf(writer->output.file, "%s\n  \"%s\": [", writer->arrays++ ? "," : "{", key);
    writer->rows = 0;
}

static void write_row(struct writer *writer, json_t *row)
{
    fputs(writer->rows++ ? "," ROW_START : ROW_START, writer->output.file);
    json_output_write(writer->output, row);
}

static json_t *with_replay(const struct writer *writer, json_t *row, const struct finding *finding)
{
    if (!writer->output.page)
        return row;
    struct arena arena = {0};
    const struct replay_start start = replay_start(&arena, writer->catalog, writer->output.page,
                                                   finding->target, finding->driver_id);
    const char *command =
        arena_format(&arena, "%s --target %s", start.words, shell_quote(&arena, finding->target));
    json_object_update_new(
        row, json_pack("{s:o, s:s*}", "replay",
                       json_text(finding_replay(&arena, writer->catalog, command, finding)),
                       "replay_caveat", start.caveat));
    arena_free(&arena);
    return row;
}

static json_t *with_notice(json_t *row, enum backend backend, const char *notice)
{
    json_object_update_new(
        row, json_pack("{s:s, s:s?}", "backend", backend_name(backend), "notice", notice));
    return row;
}

static json_t *finding_to_json(const struct finding *finding, bool is_primary)
{
    struct arena arena = {0};
    json_t *row = json_pack(
        "{s:o, s:s, s:s, s:s, s:s, s:I, s:I, s:b, s:b, s:b, s:s, s:s, s:s, s:s, s:s, s:s, s:o, "
        "s:o}",
        "file", json_text(finding->file), "target", finding->target, "route", finding->route,
        "outcome", outcome_name(finding->outcome), "class", class_name(finding->class),
        "instructions", (json_int_t)finding->instructions, "hits", (json_int_t)finding->hits,
        "suspect", finding->is_suspect, "minimised", finding->is_minimised, "primary", is_primary,
        "signature", finding->signature, "pattern", finding->pattern, "features",
        features_write(&arena, finding->features), "needs", features_write(&arena, finding->needs),
        "driver", finding->driver, "driver_id", finding->driver_id, "first_seen",
        json_time(finding->first_seen), "last_seen", json_time(finding->last_seen));
    with_notice(row, finding->backend, finding_notice(&arena, finding->backend));
    json_object_set_new(row, "title", json_text(finding_title(&arena, finding)));
    json_add_cures(row, &finding->cures);
    arena_free(&arena);
    const struct samples *samples = &finding->samples;
    if (finding->is_minimised)
        json_object_set_new(row, "trigger",
                            json_pack("{s:I, s:I, s:I, s:I}", "samples", (json_int_t)samples->count,
                                      "failures", (json_int_t)samples->failures, "alike",
                                      (json_int_t)samples->alike, "symptoms",
                                      (json_int_t)samples->symptoms));
    if (finding->repeats.runs > 0)
        json_object_set_new(row, "reproduces",
                            json_pack("{s:I, s:I}", "failures",
                                      (json_int_t)finding->repeats.failures, "runs",
                                      (json_int_t)finding->repeats.runs));
    if (finding->builds > 0)
        json_object_set_new(row, "builds", json_integer((json_int_t)finding->builds));
    if (*finding->in_opencl_c)
        json_object_set_new(row, "opencl_c", json_text(finding->in_opencl_c));
    return row;
}

static json_t *text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
}

// What a row of `findings` and one of `bugs` both begin with.
static json_t *heading_to_json(const char *id, const struct bug *bug)
{
    return json_pack("{s:s, s:o, s:s, s:o, s:o, s:b}", "id", id, "title", json_text(bug->title),
                     "status", bug_status_name(bug->status), "link", text_or_null(bug->link),
                     "note", text_or_null(bug->note), "regression", bug->is_regression);
}

static json_t *row_of_bug(const struct bug *bug, bool is_primary)
{
    json_t *row = heading_to_json(bug->id, bug);
    json_object_update_new(row, finding_to_json(&bug->row, is_primary));
    return row;
}

static json_t *duplicates_to_json(const struct writer *writer, const struct bug *bug)
{
    json_t *rows = json_array();
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *other = bug_case(bug, c);
        if (other == bug->best)
            continue;
        json_t *brief = json_pack("{s:o, s:s, s:s, s:I}", "file", json_text(other->file), "outcome",
                                  outcome_name(other->outcome), "signature", other->signature,
                                  "hits", (json_int_t)other->hits);
        json_array_append_new(rows, with_replay(writer, brief, other));
    }
    return rows;
}

static json_t *builds_to_json(const struct bug *bug)
{
    json_t *rows = json_array();
    for (size_t b = 0; b < bug->builds.count; b++) {
        const struct bug_build *build = &bug->builds.items[b];
        json_array_append_new(rows, json_pack("{s:s, s:s, s:b, s:I}", "driver", build->driver,
                                              "driver_id", build->driver_id, "fails", build->fails,
                                              "hits", (json_int_t)build->hits));
    }
    return rows;
}

// So that a link to a bug still works once it is a duplicate, and the page can say who is.
static json_t *former_ids_to_json(const struct bug *bug)
{
    struct arena arena = {0};
    json_t *ids = json_array();
    json_t *called = json_array();
    for (size_t c = 0; c <= bug->duplicates.count; c++)
        json_array_append_new(ids, json_string(finding_id(&arena, bug_case(bug, c))));
    for (size_t c = 0; c < bug->called_duplicates.count; c++)
        json_array_append_new(called,
                              json_string(finding_id(&arena, bug->called_duplicates.items[c])));
    arena_free(&arena);
    return json_pack("{s:o, s:o}", "case_ids", ids, "called_duplicates", called);
}

static void write_bug(struct writer *writer, const struct bug *bug)
{
    json_t *row = with_replay(writer, row_of_bug(bug, true), &bug->row);
    json_object_set_new(row, "forms", duplicates_to_json(writer, bug));
    json_object_set_new(row, "driver_builds", builds_to_json(bug));
    if (writer->output.page)
        json_object_update_new(row, former_ids_to_json(bug));
    write_row(writer, row);
    for (size_t i = 0; i < bug->best->sightings.count; i++) {
        const struct sighting *seen = &bug->best->sightings.items[i];
        if (!sighting_fails_elsewhere(bug->best, seen))
            continue;
        struct arena arena = {0};
        struct bug there = *bug;
        there.row = finding_as_replayed(bug->best, seen);
        there.title = finding_title(&arena, &there.row);
        // What its own target has fixed says nothing about this one.
        there.status = bug->decided;
        there.is_regression = false;
        write_row(writer, row_of_bug(&there, false));
        arena_free(&arena);
    }
}

static json_t *row_target_to_json(const struct row_target *target)
{
    struct arena arena = {0};
    json_t *row =
        json_pack("{s:s, s:s, s:s, s:s?, s:s, s:s?}", "name", target->name, "driver_id",
                  target->driver_id, "result", involvement_name(target->involvement), "outcome",
                  target->outcome == OUTCOME_SKIP ? NULL : outcome_name(target->outcome),
                  "signature", target->signature, "finding", target->bug ? target->bug->id : NULL);
    with_notice(row, target->backend,
                outcome_is_failure(target->outcome) ? finding_notice(&arena, target->backend)
                                                    : backend_notice(target->backend));
    arena_free(&arena);
    return row;
}

static json_t *bug_row_to_json(const struct bug_row *row)
{
    json_t *targets = json_array();
    for (size_t t = 0; t < row->targets.count; t++)
        json_array_append_new(targets, row_target_to_json(&row->targets.items[t]));
    const struct bug *lead = row->lead;
    json_t *json = heading_to_json(row->id, lead);
    json_object_update_new(json,
                           json_pack("{s:s, s:s, s:s, s:I, s:b, s:b, s:o}", "finding", lead->id,
                                     "route", lead->row.route, "signature", lead->row.signature,
                                     "hits", (json_int_t)row->hits, "shared", row->sharers > 1,
                                     "stands_out", row->stands_out, "targets", targets));
    return json;
}

static void write_bug_rows(struct writer *writer, const struct bugs *bugs)
{
    struct arena arena = {0};
    const struct bug_rows rows = bugs_in_rows(&arena, writer->catalog, bugs);
    begin_array(writer, "bugs");
    for (size_t r = 0; r < rows.count; r++)
        write_row(writer, bug_row_to_json(&rows.items[r]));
    arena_free(&arena);
}

static void write_flake(struct writer *writer, const struct flake *flake)
{
    struct arena arena = {0};
    json_t *row = flake_to_json(flake);
    if (writer->output.page && *flake->history) {
        const struct replay_start start = replay_start(&arena, writer->catalog, writer->output.page,
                                                       flake->target, flake->driver_id);
        json_object_set_new(row, "replay",
                            json_text(flake_replay(&arena, writer->catalog, start.words, flake)));
    }
    write_row(writer, row);
    arena_free(&arena);
}

static json_t *without(json_t *row, const char *keys)
{
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(row, next, key, value)
    {
        if (has_word(keys, key))
            json_object_del(row, key);
    }
    return row;
}

static json_t *tally_row(const struct tally *tally, const char *without_keys)
{
    return without(
        with_notice(tally_to_json(tally), tally->backend, backend_notice(tally->backend)),
        without_keys);
}

static void write_tallies(struct writer *writer)
{
    struct arena arena = {0};
    const struct tallies *runs = &writer->catalog->runs;
    begin_array(writer, "targets");
    const struct tallies targets = tallies_by_target(&arena, runs);
    for (size_t t = 0; t < targets.count; t++)
        write_row(writer,
                  tally_row(&targets.items[t], "host driver_id shard ended sickness error "
                                               "idle_seconds follows origin lacks left_out"));
    begin_array(writer, "drivers");
    const struct tallies drivers = tallies_by_driver(&arena, runs);
    for (size_t d = 0; d < drivers.count; d++)
        write_row(writer, tally_row(&drivers.items[d],
                                    "host shard ended sickness error idle_seconds follows origin"));
    begin_array(writer, "nodes");
    const struct tallies nodes = tallies_by_node(&arena, runs);
    for (size_t n = 0; n < nodes.count; n++) {
        const struct tally *node = &nodes.items[n];
        const enum health health = tally_health(node, time(NULL));
        json_t *row = tally_row(node, "features error follows origin lacks left_out");
        json_object_set_new(row, "health", json_string(health_name(health)));
        json_object_set_new(row, "ailment", json_text(tally_ailment(node, health)));
        write_row(writer, row);
    }
    arena_free(&arena);
}

static json_t *lost_to_json(const struct finding *lost)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:I}", "target", lost->target, "route", lost->route,
                     "outcome", outcome_name(lost->outcome), "signature", lost->signature,
                     "pattern", lost->pattern, "hits", (json_int_t)lost->hits);
}

static json_t *damage_to_json(const struct damage *damage)
{
    return json_pack("{s:s, s:s, s:o?, s:o?}", "file", damage->file, "problem", damage->problem,
                     "finding", damage->lost ? lost_to_json(damage->lost) : NULL, "replaced_by",
                     damage->heir ? json_text(damage->heir) : NULL);
}

void report_json(struct json_output output, const struct catalog *catalog, const struct bugs *bugs)
{
    struct writer writer = {.output = output, .catalog = catalog};
    begin_array(&writer, "findings");
    for (size_t i = 0; i < bugs->count; i++)
        write_bug(&writer, &bugs->items[i]);
    write_bug_rows(&writer, bugs);
    begin_array(&writer, "flaky");
    for (size_t i = 0; i < catalog->flakes.count; i++)
        write_flake(&writer, &catalog->flakes.items[i]);
    write_tallies(&writer);
    begin_array(&writer, "damaged");
    for (size_t i = 0; i < catalog->damage.count; i++)
        write_row(&writer, damage_to_json(&catalog->damage.items[i]));
    end_array(&writer);
    fputs("\n}\n", output.file);
}
