// Edits an OpenCL-CTS checkout. Everything is planned and checked before the first write.
#include "case/legality/limits.h"
#include "corpus/export/cts_test.h"
#include "support/files.h"

struct checkout {
    struct arena *arena;
    const char *folder; // its spirv_new
    struct error *error;
};

static const char *path_in(const struct checkout *checkout, const char *file)
{
    return arena_format(checkout->arena, "%s/%s", checkout->folder, file);
}

static const char *read_whole(const struct checkout *checkout, const char *path)
{
    struct text text;
    return file_read(checkout->arena, path, MAX_FILE_BYTES, &text, checkout->error) ? text.data
                                                                                    : NULL;
}

// A CMake list with one entry on each line, between `opening` and the next ')'.
struct cmake_list {
    const char *path, *opening;
    const char *text;
};

static bool load_list(const struct checkout *checkout, struct cmake_list *list)
{
    list->text = read_whole(checkout, path_in(checkout, list->path));
    const char *start = list->text ? strstr(list->text, list->opening) : NULL;
    if (list->text && !(start && strchr(start, ')') && strchr(start, '\n') &&
                        strchr(start, '\n') < strchr(start, ')')))
        return FAIL(checkout->error, "%s has no list that begins '%s'",
                    path_in(checkout, list->path), list->opening);
    return list->text != NULL;
}

// Before the first entry that sorts after it, with that list's indent and line ends.
static void add_entry(struct arena *arena, struct cmake_list *list, const char *entry)
{
    const char *first = strchr(strstr(list->text, list->opening), '\n') + 1;
    const char *end = strchr(first, ')');
    const char *line_end = first[-2] == '\r' ? "\r\n" : "\n";
    const char *place = NULL;
    const char *last = first;
    for (const char *line = first; line < end; line += strcspn(line, "\n") + 1) {
        const char *word = line + strspn(line, " \t");
        const char *known = arena_string(arena, word, strcspn(word, " \t\r\n)"));
        if (same_string(known, entry))
            return;
        if (!*known || *known == '#')
            continue;
        last = word + strlen(known);
        if (!place && strcmp(known, entry) > 0)
            place = line;
    }
    const char *indent = arena_string(arena, first, strspn(first, " \t"));
    const char *at = place ? place : last;
    list->text = place ? arena_format(arena, "%.*s%s%s%s%s", (int)(at - list->text), list->text,
                                      indent, entry, line_end, at)
                       : arena_format(arena, "%.*s%s%s%s%s", (int)(at - list->text), list->text,
                                      line_end, indent, entry, at);
}

static bool has_helpers(const struct checkout *checkout)
{
    const char *procs = read_whole(checkout, path_in(checkout, "procs.h"));
    const char *main = procs ? read_whole(checkout, path_in(checkout, "main.cpp")) : NULL;
    if (!main)
        return false;
    // The suite had tables of tests before REGISTER_TEST.
    return (strstr(procs, "readSPIRV") && strstr(main, "test_registry")) ||
           FAIL(checkout->error, "%s has no readSPIRV() or no test registry", checkout->folder);
}

// A test of the suite's own may have the name without having the file.
static bool check_names(const struct checkout *checkout, const struct exported *cases, size_t count)
{
    struct strings sources = {0};
    if (!folder_list(checkout->arena, checkout->folder, ".cpp", &sources, checkout->error))
        return false;
    for (size_t s = 0; s < sources.count; s++) {
        const char *code = read_whole(checkout, sources.items[s]);
        if (!code)
            return false;
        for (size_t c = 0; c < count && !strstr(code, CTS_MARKER); c++)
            if (strstr(code, arena_format(checkout->arena, "REGISTER_TEST(%s)", cases[c].name)) ||
                strstr(code,
                       arena_format(checkout->arena, "REGISTER_TEST_VERSION(%s,", cases[c].name)))
                return FAIL(checkout->error, "%s has a test %s already; rename %s",
                            sources.items[s], cases[c].name, cases[c].path);
    }
    return true;
}

// Leaves only the files that would change.
static bool keep_changes(const struct checkout *checkout, struct cts_files *files)
{
    size_t kept = 0;
    for (size_t f = 0; f < files->count; f++) {
        const char *path = path_in(checkout, files->items[f].path);
        const char *old = file_exists(path) ? read_whole(checkout, path) : "";
        if (!old)
            return false;
        const char *marker = files->items[f].marker;
        // The same case again: whatever differs is someone's edit.
        if (marker ? strstr(old, marker) != NULL : same_string(old, files->items[f].contents))
            continue;
        if (marker && *old)
            return FAIL(checkout->error,
                        "%s is there already, and spirvet did not write it for this case; rename "
                        "the case or remove that file",
                        path);
        files->items[kept++] = files->items[f];
    }
    files->count = kept;
    return true;
}

bool export_cts(struct arena *arena, const char *root, const struct exported *cases, size_t count,
                size_t *changed, struct strings *remarks, struct error *error)
{
    const struct checkout checkout = {
        arena, arena_format(arena, "%s/test_conformance/spirv_new", root), error};
    struct cmake_list sources = {.path = "CMakeLists.txt", .opening = "set(${MODULE_NAME}_SOURCES"};
    struct cmake_list modules = {.path = "spirv_asm/CMakeLists.txt",
                                 .opening = "set(spirv_sources"};
    if (!load_list(&checkout, &sources) || !load_list(&checkout, &modules) ||
        !has_helpers(&checkout))
        return FAIL(error,
                    "%s is not an OpenCL-CTS checkout that spirvet knows, so it is untouched: %s",
                    root, error->message);

    struct cts_files files = {0};
    if (count > 0)
        APPEND(arena, files, cts_helpers(arena));
    for (size_t c = 0; c < count; c++)
        cts_test(arena, &cases[c], &files, remarks);
    for (size_t f = 0; f < files.count; f++) {
        const char *path = files.items[f].path;
        if (ends_with(path, ".cpp"))
            add_entry(arena, &sources, path);
        else if (starts_with(path, "spirv_asm/"))
            add_entry(arena, &modules, path + strlen("spirv_asm/"));
    }
    // Last, so that the suite still builds if a write fails.
    APPEND(arena, files, (struct cts_file){modules.path, modules.text, NULL});
    APPEND(arena, files, (struct cts_file){sources.path, sources.text, NULL});
    if (!check_names(&checkout, cases, count) || !keep_changes(&checkout, &files))
        return false;
    for (*changed = 0; *changed < files.count; ++*changed) {
        const struct cts_file *file = &files.items[*changed];
        const char *path = path_in(&checkout, file->path);
        if (!folder_create(arena_string(arena, path, (size_t)(basename(path) - path)), error) ||
            !file_write(path, file->contents, strlen(file->contents), error))
            return false;
    }
    return true;
}
