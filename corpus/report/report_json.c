#include "corpus/report/report_json.h"

#include "corpus/report/report.h"
#include "corpus/store/json.h"

#include <stdlib.h>
#include <time.h>

#define ROW_START "\n    "

void json_output_write(struct json_output output, json_t *value)
{
    const bool is_page = output.replay_command != NULL;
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
    struct arena arena = {0};
    if (writer->output.replay_command)
        json_object_set_new(row, "replay",
                            json_text(finding_replay(&arena, writer->catalog,
                                                     writer->output.replay_command, finding)));
    arena_free(&arena);
    return row;
}

static void write_cause(struct writer *writer, const struct cause *cause)
{
    json_t *row = with_replay(writer, finding_to_json(&cause->finding), &cause->finding);
    json_t *forms = json_array();
    for (size_t i = 0; i < cause->forms.count; i++) {
        const struct finding *form = cause->forms.items[i];
        json_t *brief = json_pack("{s:o, s:s, s:s, s:I}", "file", json_text(form->file), "outcome",
                                  outcome_name(form->outcome), "signature", form->signature, "hits",
                                  (json_int_t)form->hits);
        json_array_append_new(forms, with_replay(writer, brief, form));
    }
    json_object_set_new(row, "forms", forms);
    write_row(writer, row);
    for (size_t i = 0; i < cause->elsewhere.count; i++)
        write_row(writer, finding_to_json(cause->elsewhere.items[i]));
}

static void write_flake(struct writer *writer, const struct flake *flake)
{
    struct arena arena = {0};
    json_t *row = flake_to_json(flake);
    if (writer->output.replay_command && *flake->history)
        json_object_set_new(
            row, "replay",
            json_text(flake_replay(&arena, writer->catalog, writer->output.replay_command, flake)));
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

static void write_tallies(struct writer *writer)
{
    struct arena arena = {0};
    const struct tallies *runs = &writer->catalog->runs;
    begin_array(writer, "targets");
    const struct tallies targets = tallies_by_target(&arena, runs);
    for (size_t t = 0; t < targets.count; t++)
        write_row(writer,
                  without(tally_to_json(&targets.items[t]),
                          "host driver_id shard ended sickness error idle_seconds follows"));
    begin_array(writer, "drivers");
    const struct tallies drivers = tallies_by_driver(&arena, runs);
    for (size_t d = 0; d < drivers.count; d++)
        write_row(writer, without(tally_to_json(&drivers.items[d]),
                                  "host features shard ended sickness error idle_seconds follows"));
    begin_array(writer, "nodes");
    const struct tallies nodes = tallies_by_node(&arena, runs);
    for (size_t n = 0; n < nodes.count; n++) {
        const struct tally *node = &nodes.items[n];
        const enum health health = tally_health(node, time(NULL));
        json_t *row = without(tally_to_json(node), "features error follows");
        json_object_set_new(row, "health", json_string(health_name(health)));
        json_object_set_new(row, "ailment", json_text(tally_ailment(node, health)));
        write_row(writer, row);
    }
    arena_free(&arena);
}

static json_t *damage_to_json(const struct damage *damage)
{
    return json_pack("{s:s, s:s, s:o?, s:o?}", "file", damage->file, "problem", damage->problem,
                     "finding", damage->lost ? finding_to_json(damage->lost) : NULL, "replaced_by",
                     damage->heir ? json_text(damage->heir) : NULL);
}

void report_json(struct json_output output, const struct catalog *catalog,
                 const struct causes *causes)
{
    struct writer writer = {.output = output, .catalog = catalog};
    begin_array(&writer, "findings");
    for (size_t i = 0; i < causes->count; i++)
        write_cause(&writer, &causes->items[i]);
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
