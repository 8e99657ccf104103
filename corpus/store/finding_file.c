// A finding's file: its name, its header, and how a sound one is told from a damaged one.
#include "corpus/store/observations.h"

#include "case/file/case_file.h"
#include "case/legality/limits.h"
#include "support/files.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

static const char checksum_start[] = "\n; checksum: ";

const char *corpus_path(struct arena *arena, const char *folder, const char *file)
{
    return arena_format(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", file);
}

static uint64_t hash_string(const char *string, uint64_t seed)
{
    return XXH64(string, strlen(string), seed);
}

// One case can be a finding of several targets, and of several symptoms.
static uint64_t name_hash(struct arena *arena, const struct test_case *test, const char *target,
                          const char *route, uint64_t symptom)
{
    return hash_string(arena_format(arena, "%s\n%s\n%" PRIx64, target, route, symptom),
                       case_hash(test));
}

// Of the file's name, and its text before `gap` and from `rest` on.
static uint64_t checksum(const char *file, const char *text, const char *gap, const char *rest)
{
    return hash_string(rest, XXH64(text, (size_t)(gap - text), hash_string(file, 0)));
}

// Then the file is as it was written, and need not be assembled.
static bool has_checksum(const char *file, const char *text)
{
    const char *line = strstr(text, checksum_start);
    char *rest = NULL;
    const uint64_t sum = line ? strtoull(line + strlen(checksum_start), &rest, 16) : 0;
    return line && sum == checksum(file, text, line, rest);
}

static const char *note(struct arena *arena, const struct notes *notes, const char *key)
{
    const char *value = notes_find(notes, key);
    return printable(arena, value ? value : "");
}

// Cases that people copy in have names of their own, which promise nothing.
static bool fits_name(struct arena *arena, const struct test_case *test, const char *file)
{
    const size_t digits = 16;
    const char *name = basename(file);
    const uint64_t symptom = strtoull(note(arena, &test->notes, "symptom"), NULL, 16);
    if (strspn(name, "0123456789abcdef") != digits || !same_string(name + digits, ".spvasm") ||
        (!symptom && starts_with(file, "queue/")))
        return true;
    const uint64_t hash = strtoull(name, NULL, 16);
    return hash == case_hash(test) ||
           hash == name_hash(arena, test, note(arena, &test->notes, "target"),
                             note(arena, &test->notes, "route"), symptom);
}

const struct test_case *finding_read_case(struct arena *arena, const char *folder, const char *file,
                                          struct error *error)
{
    const char *path = corpus_path(arena, folder, file);
    const struct test_case *test = case_load(arena, path, error);
    if (!test || fits_name(arena, test, file))
        return test;
    error_set(error, 0, "%s: its module, launch or target has changed since it was stored", path);
    return NULL;
}

static struct repeats read_repeats(const char *text)
{
    uint64_t failures = 0;
    uint64_t runs = 0;
    if (scan_number(&text, UINT32_MAX, &failures) && scan_literal(&text, "of") &&
        scan_number(&text, UINT32_MAX, &runs))
        return (struct repeats){(uint32_t)failures, (uint32_t)runs};
    return (struct repeats){0};
}

static enum phase read_phase(const char *name)
{
    enum phase phase = PHASE_READ;
    while (phase != PHASE_NONE && !same_string(name, phase_name(phase)))
        phase--;
    return phase;
}

// `test` is NULL where the checksum vouches for the header.
static struct finding describe(struct arena *arena, const char *file, const struct notes *notes,
                               const struct test_case *test)
{
    struct finding finding = {
        .file = file,
        .target = note(arena, notes, "target"),
        .route = note(arena, notes, "route"),
        .driver = note(arena, notes, "driver"),
        .driver_id = note(arena, notes, "driver-id"),
        .signature = note(arena, notes, "signature"),
        .detail = note(arena, notes, "detail"),
        .phase = read_phase(note(arena, notes, "phase")),
        .symptom = strtoull(note(arena, notes, "symptom"), NULL, 16),
        .in_opencl_c = note(arena, notes, "opencl-c"),
        .cures = cures_from_notes(arena, notes),
        .is_suspect = notes_find(notes, "suspect") != NULL,
        .is_minimised = !starts_with(file, "queue/"),
        .features = test ? case_features(test) : features_parse(note(arena, notes, "features")),
        .repeats = read_repeats(note(arena, notes, "reproduces")),
        .instructions =
            test ? test->module.code.count : strtoull(note(arena, notes, "instructions"), NULL, 10),
        .builds = strtoull(note(arena, notes, "builds"), NULL, 10),
        .pattern = note(arena, notes, "pattern")};
    backend_parse(note(arena, notes, "backend"), &finding.backend);
    // Until it has been studied, a case may need all that it has.
    const char *needs = note(arena, notes, "needs");
    finding.needs = *needs || *finding.pattern ? features_parse(needs) : finding.features;
    if (!*finding.target || !*finding.route || !*finding.driver_id || !*finding.signature ||
        !outcome_parse(note(arena, notes, "outcome"), &finding.outcome) ||
        !class_parse(note(arena, notes, "class"), &finding.class))
        finding.target = NULL;
    return finding;
}

bool finding_read(struct arena *arena, const char *folder, const char *file,
                  struct finding *finding, struct error *error)
{
    struct text text;
    if (!file_read_text(arena, corpus_path(arena, folder, file), MAX_FILE_BYTES, &text, error))
        return false;
    struct notes notes;
    if (has_checksum(file, text.data) && case_parse_notes(arena, text.data, &notes, error)) {
        *finding = describe(arena, file, &notes, NULL);
        return true;
    }
    const struct test_case *test = finding_read_case(arena, folder, file, error);
    if (test)
        *finding = describe(arena, file, &test->notes, test);
    return test != NULL;
}

static bool replace_file(struct arena *arena, const char *path, const char *text,
                         struct error *error)
{
    // What looks like damage may be somebody's edit.
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > 0)
        rename(path, arena_format(arena, "%s.damaged", path));
    return file_write(path, text, strlen(text), error);
}

static void add_other_targets(struct arena *arena, struct finding *finding,
                              const struct evidence *evidence)
{
    for (size_t t = 0; t < evidence->targets->count; t++) {
        const struct verdict *verdict = &evidence->results[t].verdict;
        if (t == evidence->accused || !replay_tells(verdict))
            continue;
        const struct sighting sighting =
            sighting_of_replay(arena, evidence->targets->items[t], verdict);
        finding_sight(arena, finding, &sighting);
    }
}

struct finding *finding_store(struct arena *arena, const char *folder,
                              const struct evidence *evidence, const struct signature *signature,
                              bool is_minimised, struct error *error)
{
    const struct target *target = evidence->targets->items[evidence->accused];
    const char *file =
        arena_format(arena, "%s/%016" PRIx64 ".spvasm", is_minimised ? "findings" : "queue",
                     name_hash(arena, evidence->test, printable(arena, target->name),
                               route_name(target->route), signature_symptom(signature)));
    const char *path = corpus_path(arena, folder, file);
    // Another run may write the same file meanwhile, which is then no damage.
    const bool was_there = file_exists(path);
    struct finding *finding = NEW(arena, struct finding, 1);
    if (!was_there || !finding_read(arena, folder, file, finding, error) || !finding->target) {
        const char *text = evidence_write(arena, evidence, signature);
        const char *gap = strstr(text, "\n;\n");
        text = arena_format(arena, "%.*s%s%016" PRIx64 "%s", (int)(gap - text), text,
                            checksum_start, checksum(file, text, gap, gap), gap);
        struct notes notes;
        if (!case_parse_notes(arena, text, &notes, error) ||
            !(was_there ? replace_file(arena, path, text, error)
                        : file_write(path, text, strlen(text), error)))
            return NULL;
        *finding = describe(arena, file, &notes, NULL);
    }
    add_other_targets(arena, finding, evidence);
    return finding;
}

bool corpus_has_dropped(const char *folder, const char *file)
{
    struct arena arena = {0};
    const char *path = corpus_path(&arena, folder, file);
    const bool is_dropped =
        !file_exists(path) && file_exists(arena_format(&arena, "%s.dropped", path));
    arena_free(&arena);
    return is_dropped;
}

bool finding_mend(struct arena *arena, const char *folder, const char *file, const char **text)
{
    struct arena scratch = {0};
    const char *path = corpus_path(&scratch, folder, file);
    struct text now;
    struct error error;
    const bool is_read = file_read_text(&scratch, path, MAX_FILE_BYTES, &now, &error);
    bool is_written = false;
    if (!is_read || !*text || !same_string(*text, now.data)) {
        if (is_read &&
            (has_checksum(file, now.data) || finding_read_case(&scratch, folder, file, &error)))
            *text = arena_strdup(arena, now.data);
        else
            is_written = *text && !corpus_has_dropped(folder, file) &&
                         replace_file(&scratch, path, *text, &error);
    }
    arena_free(&scratch);
    return is_written;
}
