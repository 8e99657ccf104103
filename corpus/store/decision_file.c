// A decision's file, decisions/TIME-RANDOM.json.
#include "corpus/store/json.h"
#include "support/files.h"

#include <pwd.h>
#include <time.h>
#include <unistd.h>

static const char *const regrouping_keys[] = {
    [REGROUP_JOIN] = "same_as", [REGROUP_SPLIT] = "split_from"};

static json_t *bugs_to_json(struct named_bugs bugs)
{
    json_t *rows = json_array();
    for (size_t b = 0; b < bugs.count; b++) {
        const struct named_bug *bug = &bugs.items[b];
        json_array_append_new(rows, json_pack("{s:s, s:s, s:s, s:o, s:I}", "id", bug->id, "target",
                                              bug->target, "route", bug->route, "files",
                                              json_texts(bug->files), "regressions",
                                              (json_int_t)bug->regressions));
    }
    return rows;
}

static json_t *decision_to_json(const struct decision *decision)
{
    json_t *json = json_pack(
        "{s:i, s:s, s:I, s:o, s:s, s:s*, s:s*, s:s*, s:s*, s:o}", "format", DECISION_FORMAT_VERSION,
        "id", decision->id, "rank", (json_int_t)decision->rank, "time", json_time(decision->time),
        "author", decision->author, "status",
        decision->has_status ? bug_status_name(decision->status) : NULL, "link", decision->link,
        "note", decision->note, "undoes", decision->undoes, "bugs", bugs_to_json(decision->bugs));
    if (decision->regrouping != REGROUP_NONE)
        json_object_set_new(json, regrouping_keys[decision->regrouping],
                            bugs_to_json(decision->others));
    return json;
}

static bool bug_from_json(struct arena *arena, json_t *row, struct named_bug *bug)
{
    size_t index = 0;
    json_t *file = NULL;
    json_array_foreach (json_object_get(row, "files"), index, file) {
        if (!json_is_string(file))
            return false;
        APPEND(arena, bug->files, printable(arena, json_string_value(file)));
    }
    return bug->files.count > 0 && json_read_string(arena, row, "id", &bug->id) &&
           json_read_string(arena, row, "target", &bug->target) &&
           json_read_string(arena, row, "route", &bug->route) &&
           json_read_count(row, "regressions", &bug->regressions);
}

static bool bugs_from_json(struct arena *arena, const json_t *rows, struct named_bugs *bugs)
{
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (rows, index, row) {
        struct named_bug bug = {0};
        if (!bug_from_json(arena, row, &bug))
            return false;
        APPEND(arena, *bugs, bug);
    }
    return bugs->count > 0;
}

// Leaves NULL where there is no such key.
static bool read_optional(struct arena *arena, json_t *json, const char *key, const char **text)
{
    return !json_object_get(json, key) || json_read_string(arena, json, key, text);
}

static bool decision_from_json(struct arena *arena, json_t *json, struct decision *decision)
{
    *decision = (struct decision){.time = json_read_time(json, "time")};
    for (enum regrouping kind = REGROUP_JOIN; kind <= REGROUP_SPLIT; kind++)
        if (json_object_get(json, regrouping_keys[kind]))
            decision->regrouping = kind;
    const char *status = NULL;
    uint64_t rank = 0;
    const bool is_sound =
        json_read_string(arena, json, "id", &decision->id) && *decision->id &&
        json_read_string(arena, json, "author", &decision->author) &&
        json_read_count(json, "rank", &rank) && rank < INT64_MAX / 2 &&
        read_optional(arena, json, "status", &status) &&
        (!status || bug_status_parse(status, &decision->status)) &&
        read_optional(arena, json, "link", &decision->link) &&
        read_optional(arena, json, "note", &decision->note) &&
        read_optional(arena, json, "undoes", &decision->undoes) &&
        bugs_from_json(arena, json_object_get(json, "bugs"), &decision->bugs) &&
        (decision->regrouping == REGROUP_NONE ||
         bugs_from_json(arena, json_object_get(json, regrouping_keys[decision->regrouping]),
                        &decision->others));
    decision->rank = (int64_t)rank;
    decision->has_status = status != NULL;
    return is_sound;
}

struct decision decision_copy(struct arena *arena, const struct decision *decision)
{
    struct decision copy;
    json_t *json = decision_to_json(decision);
    decision_from_json(arena, json, &copy);
    json_decref(json);
    return copy;
}

enum decision_reading decision_read(struct arena *arena, const char *path,
                                    struct decision *decision, struct error *error)
{
    struct text text;
    if (!run_file_read(arena, path, &text, error))
        return DECISION_DAMAGED;
    json_error_t syntax;
    json_t *json = json_loadb(text.data, text.length, 0, &syntax);
    const enum decision_reading reading =
        json_integer_value(json_object_get(json, "format")) > DECISION_FORMAT_VERSION
            ? DECISION_TOO_NEW
        : decision_from_json(arena, json, decision) ? DECISION_READ
                                                    : DECISION_DAMAGED;
    if (reading == DECISION_DAMAGED)
        error_set(error, 0, "%s: %s", path, json ? "it is not a decision" : syntax.text);
    json_decref(json);
    return reading;
}

bool decision_store(struct arena *arena, const struct catalog *catalog, struct decision *decision,
                    struct error *error)
{
    const char *name = run_new_id(arena);
    if (!name)
        return FAIL(error, "the system gives no random numbers");
    const size_t id_digits = 10;
    decision->id = arena_string(arena, strchr(name, '-') + 1, id_digits);
    const struct passwd *user = getpwuid(getuid());
    decision->author = user ? printable(arena, user->pw_name) : "";

    // A clock orders only those decisions whose authors could not see each other's.
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    decision->time = now.tv_sec;
    decision->rank = 1000 * (int64_t)now.tv_sec + now.tv_nsec / 1000000;
    for (size_t d = 0; d < catalog->decisions.count; d++)
        decision->rank = MAX(decision->rank, catalog->decisions.items[d].rank + 1);

    const char *text = json_write(arena, decision_to_json(decision));
    const char *folder = catalog_path(arena, catalog, "decisions");
    return folder_create(folder, error) &&
           file_write(arena_format(arena, "%s/%s.json", folder, name), text, strlen(text), error);
}
