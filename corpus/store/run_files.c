#include "corpus/store/run_files.h"

#include "corpus/store/json.h"
#include "support/files.h"
#include "support/order.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MOST_RUN_BYTES = 1 << 30, HEAD_BYTES = 256 };

// 9 is a digit, and f a hexadecimal one.
static const char id_pattern[] = "99999999T999999Z-ffffffffffffffff";

const char *run_new_id(struct arena *arena)
{
    char started[32] = "";
    const time_t now = time(NULL);
    strftime(started, sizeof started, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){0}));
    uint64_t unique = 0;
    return getentropy(&unique, sizeof unique) == 0
               ? arena_format(arena, "%s-%016" PRIx64, started, unique)
               : NULL;
}

const char *run_file_name(struct arena *arena, const char *run, uint64_t revision)
{
    return arena_format(arena, "runs/%s.%" PRIu64 ".json", run, revision);
}

// A copy lists a folder first and reads it later, so some state must stay for minutes.
bool run_keeps_revision(uint64_t revision, uint64_t newest)
{
    const uint64_t stride = revision % 32 == 0 ? 32 : 1;
    return newest - revision < 2 * stride;
}

static bool starts_with_id(const char *text)
{
    for (const char *kind = id_pattern; *kind; kind++, text++)
        if (!(*kind == '9'   ? isdigit((uint8_t)*text)
              : *kind == 'f' ? isxdigit((uint8_t)*text)
                             : *kind == *text))
            return false;
    return true;
}

const char *run_id_within(struct arena *arena, const char *name)
{
    while (*name && !starts_with_id(name))
        name++;
    return *name ? arena_string(arena, name, strlen(id_pattern)) : NULL;
}

// What follows the run's id in the file's name.
static const char *name_ending(const struct run_state *state)
{
    const char *name = basename(state->path);
    return starts_with_id(name) && starts_with(name, state->run) ? name + strlen(state->run) : "";
}

bool run_state_is_numbered(const struct run_state *state)
{
    char ending[32];
    snprintf(ending, sizeof ending, ".%" PRIu64 ".json", state->revision);
    return same_string(name_ending(state), ending);
}

bool run_state_is_unnumbered(const struct run_state *state)
{
    return same_string(name_ending(state), ".json") && state->revision != UINT64_MAX;
}

bool run_file_read(struct arena *arena, const char *path, struct text *text, struct error *error)
{
    if (!file_read(arena, path, MOST_RUN_BYTES, text, error))
        return false;
    text_drop_byte_order_mark(text);
    return true;
}

// The object up to a key, where the text is laid out as spirvet does it.
static json_t *decode_before(const char *text, const char *key)
{
    struct arena arena = {0};
    const char *end = strstr(text, arena_format(&arena, ",\n  \"%s\":", key));
    json_t *start =
        end ? json_loads(arena_format(&arena, "%.*s}", (int)(end - text), text), 0, NULL) : NULL;
    arena_free(&arena);
    return start;
}

// As little as tells which state of which run the file holds, or NULL.
static json_t *skim(const char *path)
{
    char head[HEAD_BYTES + 1] = "";
    FILE *file = fopen(path, "rbe");
    if (file) {
        head[fread(head, 1, HEAD_BYTES, file)] = '\0';
        fclose(file);
    }
    json_t *run = decode_before(head, "targets");
    if (json_object_get(run, "run"))
        return run;
    json_decref(run);
    struct arena arena = {0};
    struct text text;
    struct error error;
    run = NULL;
    if (run_file_read(&arena, path, &text, &error)) {
        run = decode_before(text.data, "findings");
        if (!json_object_get(run, "targets")) {
            json_decref(run);
            run = json_loadb(text.data, text.length, 0, NULL);
        }
    }
    arena_free(&arena);
    return run;
}

struct candidate {
    struct run_state state; // whose run is NULL until it is known
    const char *origin;     // in format 1: where, when and on what the run began; or ""
};

// Format 1 has the run's id only in the file's name, and no revision. But its times only grow.
static void identify_format_1(struct arena *arena, json_t *run, struct candidate *candidate)
{
    const double most_seconds = 1e9;
    json_t *targets = json_object_get(run, "targets");
    struct tally first;
    struct arena scratch = {0};
    if (json_array_size(targets) == 0) {
        candidate->state.revision = json_is_array(targets) ? 0 : UINT64_MAX;
    } else if (tally_from_json(&scratch, json_array_get(targets, 0), &first)) {
        const double nanoseconds = 1e9 * MIN(MAX(first.elapsed, 0), most_seconds);
        candidate->state.revision = 2 * (uint64_t)nanoseconds + first.has_ended;
        if (first.started)
            candidate->origin =
                arena_format(arena, "%s\n%s\n%s\n%s\n%" PRId64 " %" PRIu64 " %" PRIu64 "/%" PRIu64,
                             first.host, first.target, first.route, first.driver_id, first.started,
                             first.shard.base, first.shard.index, first.shard.count);
    }
    arena_free(&scratch);
}

static struct candidate identify(struct arena *arena, const char *path)
{
    struct candidate candidate = {{path, run_id_within(arena, basename(path)), UINT64_MAX}, ""};
    json_t *run = skim(path);
    const char *id = NULL;
    uint64_t revision = 0;
    if (json_read_string(arena, run, "run", &id) && json_read_count(run, "revision", &revision))
        candidate.state = (struct run_state){path, id, revision};
    else
        identify_format_1(arena, run, &candidate);
    json_decref(run);
    return candidate;
}

// Several runs can begin alike within a second. Those have ids of their own, and other times.
static void join_copies(struct candidate *alike, size_t count)
{
    const uint64_t first_millisecond = 2000000; // as a revision; before it, times can coincide
    const char *named = NULL;
    for (size_t i = 0; i < count && !named; i++)
        named = alike[i].state.run;
    for (size_t i = 0; i < count; i++)
        if (!alike[i].state.run)
            alike[i].state.run = named ? named : alike[0].state.path;
    for (size_t i = 1; i < count; i++) {
        const struct run_state copy = alike[i].state;
        const struct run_state original = alike[i - 1].state;
        if (copy.revision != original.revision || copy.revision < first_millisecond)
            continue;
        for (size_t k = 0; k < count; k++)
            if (same_string(alike[k].state.run, copy.run))
                alike[k].state.run = original.run;
    }
}

static int compare_newest_first(const struct run_state *a, const struct run_state *b)
{
    const int order = compare_numbers(b->revision, a->revision);
    return order ? order : strverscmp(a->path, b->path);
}

static int compare_by_origin(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    const int order = strcmp(a->origin, b->origin);
    return order ? order : compare_newest_first(&a->state, &b->state);
}

static int compare_by_run(const void *left, const void *right)
{
    const struct run_state *a = left;
    const struct run_state *b = right;
    const int order = strverscmp(a->run, b->run);
    return order ? order : compare_newest_first(a, b);
}

struct run_states run_states_find(struct arena *arena, struct strings paths)
{
    struct candidate *candidates = NEW(arena, struct candidate, paths.count);
    size_t count = 0;
    // Not only at the end of the name, since the backups of cp and rsync add to it.
    for (size_t p = 0; p < paths.count; p++)
        if (strstr(basename(paths.items[p]), ".json") && !ends_with(paths.items[p], ".tmp") &&
            !ends_with(paths.items[p], ".dropped"))
            candidates[count++] = identify(arena, paths.items[p]);
    qsort(candidates, count, sizeof *candidates, compare_by_origin);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *origin = candidates[end++].origin;
        while (*origin && end < count && same_string(candidates[end].origin, origin))
            end++;
        join_copies(candidates + first, end - first);
    }
    struct run_states states = {NEW(arena, struct run_state, count), count, count};
    for (size_t c = 0; c < count; c++)
        states.items[c] = candidates[c].state;
    qsort(states.items, count, sizeof *states.items, compare_by_run);
    return states;
}
