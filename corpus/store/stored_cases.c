// Tells a sound case file from a damaged one, and writes the latter again.
#include "corpus/store/catalog.h"

#include "case/file/case_file.h"
#include "case/legality/limits.h"
#include "support/files.h"

#include <stdlib.h>
#include <sys/stat.h>

// Cases that people copy in have names of their own, which promise nothing.
static bool fits_name(const struct test_case *test, const char *file)
{
    if (!starts_with(file, "findings/"))
        return true;
    const size_t digits = 16;
    const char *name = basename(file);
    return strspn(name, "0123456789abcdef") != digits || !same_string(name + digits, ".spvasm") ||
           strtoull(name, NULL, 16) == case_hash(test);
}

const struct test_case *catalog_read_case(struct arena *arena, const struct catalog *catalog,
                                          const char *file, struct error *error)
{
    const char *path = catalog_path(arena, catalog, file);
    const struct test_case *test = case_load(arena, path, error);
    if (!test || fits_name(test, file))
        return test;
    error_set(error, 0, "%s: its module or launch has changed since it was stored", path);
    return NULL;
}

bool catalog_has_dropped(const struct catalog *catalog, const char *file)
{
    struct arena arena = {0};
    const char *path = catalog_path(&arena, catalog, file);
    const bool is_dropped =
        !file_exists(path) && file_exists(arena_format(&arena, "%s.dropped", path));
    arena_free(&arena);
    return is_dropped;
}

static bool is_sound(const struct catalog *catalog, const char *file)
{
    struct arena arena = {0};
    struct error error;
    const bool is_read = catalog_read_case(&arena, catalog, file, &error) != NULL;
    arena_free(&arena);
    return is_read;
}

static void remember(struct catalog *catalog, const char *file, const char *text)
{
    if (!catalog->texts)
        catalog->texts = json_object();
    json_object_set_new_nocheck(catalog->texts, file, json_string_nocheck(text));
}

bool catalog_write_case(struct catalog *catalog, const char *file, const char *text,
                        struct error *error)
{
    if (starts_with(file, "findings/"))
        remember(catalog, file, text);
    struct arena arena = {0};
    const char *path = catalog_path(&arena, catalog, file);
    struct stat status;
    const bool has_text = stat(path, &status) == 0 && status.st_size > 0;
    const bool is_kept = has_text && is_sound(catalog, file);
    // What looks like damage may be somebody's edit.
    if (has_text && !is_kept)
        rename(path, arena_format(&arena, "%s.damaged", path));
    const bool is_written = is_kept || file_write(path, text, strlen(text), error);
    arena_free(&arena);
    return is_written;
}

// True if it has written the file again.
static bool mend(struct arena *arena, struct catalog *catalog, const char *file)
{
    struct text text;
    struct error error;
    const bool is_read =
        file_read_text(arena, catalog_path(arena, catalog, file), MAX_FILE_BYTES, &text, &error);
    const char *known = json_string_value(json_object_get(catalog->texts, file));
    if (is_read && known && same_string(known, text.data))
        return false;
    if (is_read && (!known || is_sound(catalog, file))) {
        remember(catalog, file, text.data);
        return false;
    }
    const struct test_case *test = known ? case_parse(arena, known, &error) : NULL;
    return test && fits_name(test, file) && !catalog_has_dropped(catalog, file) &&
           catalog_write_case(catalog, file, arena_strdup(arena, known), &error);
}

struct strings catalog_mend(struct arena *arena, struct catalog *catalog)
{
    struct strings mended = {0};
    for (size_t i = 0; i < catalog->findings.count; i++) {
        const struct finding *finding = catalog->findings.items[i];
        struct arena scratch = {0};
        if (finding->is_minimised && finding->is_primary && mend(&scratch, catalog, finding->file))
            APPEND(arena, mended, finding->file);
        arena_free(&scratch);
    }
    return mended;
}
