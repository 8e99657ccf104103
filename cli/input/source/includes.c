#include "cli/input/source/includes.h"

#include "case/legality/limits.h"
#include "cli/input/source/lines.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

// Headers that each include several others would otherwise grow without bound.
enum { MOST_PASTED_BYTES = 8 << 20 };

// What is pasted may end up in a bug report, so a stranger's file must not pull in just any file.
static const char header_extensions[] = ".h .hh .hpp .cl .clh .c .inc .inl .def";

struct paster {
    struct arena *arena;
    const struct strings *folders;
    struct strings open; // the files that are being pasted, outermost first
    struct text output;
    bool has_includes;
};

static const char *find_header(const struct paster *paster, const char *includer,
                               const char *operand)
{
    struct arena *arena = paster->arena;
    if (*operand != '"' && *operand != '<')
        return NULL;
    const char *name = arena_string(arena, operand + 1, strcspn(operand + 1, "\">"));
    for (size_t f = *operand == '<'; *name != '/' && f <= paster->folders->count; f++) {
        const char *path = arena_format(
            arena, "%s/%s", f ? paster->folders->items[f - 1] : folder_of(arena, includer), name);
        if (file_exists(path) && !is_folder(path))
            return path;
    }
    return NULL;
}

// The header's text, and in `identity` its real path. NULL if it is not to be pasted.
static const char *read_header(const struct paster *paster, const char *path, const char **identity)
{
    char *real = realpath(path, NULL);
    *identity = arena_strdup(paster->arena, real ? real : "");
    free(real);
    const char *extension = strrchr(*identity, '.');
    bool is_wanted = extension && has_word(header_extensions, extension) &&
                     paster->output.length < MOST_PASTED_BYTES;
    for (size_t i = 0; i < paster->open.count; i++)
        is_wanted &= !same_file(paster->open.items[i], path);
    struct text text;
    struct error error;
    // same_file() is false for a pipe, which would block.
    return is_wanted && same_file(path, path) &&
                   file_read_text(paster->arena, path, MAX_FILE_BYTES, &text, &error)
               ? text.data
               : NULL;
}

static bool is_pragma_once(const struct source_line *line)
{
    return same_string(line->directive, "pragma") && has_word(line->rest, "once");
}

static void paste(struct paster *paster, const char *path, struct source_lines lines);

static bool paste_header(struct paster *paster, const char *includer, const char *operand)
{
    const char *path = find_header(paster, includer, operand);
    const char *identity = NULL;
    const char *text = path ? read_header(paster, path, &identity) : NULL;
    if (!text)
        return false;
    const struct source_lines lines = source_lines_of(paster->arena, text);
    bool is_once = false;
    for (size_t i = 0; i < lines.count; i++)
        is_once |= is_pragma_once(&lines.items[i]);
    const uint64_t guard = XXH64(identity, strlen(identity), 0);
    if (is_once)
        text_add(&paster->output, "#ifndef ONCE_%" PRIx64 "\n#define ONCE_%" PRIx64 "\n", guard,
                 guard);
    add_line_directive(&paster->output, 1, path);
    paste(paster, path, lines);
    text_add(&paster->output, "\n%s", is_once ? "#endif\n" : "");
    return true;
}

static void paste(struct paster *paster, const char *path, struct source_lines lines)
{
    APPEND(paster->arena, paster->open, path);
    bool has_pasted = false;
    for (size_t n = 0; n < lines.count; n++) {
        const struct source_line *line = &lines.items[n];
        const bool is_include = same_string(line->directive, "include");
        const bool is_pasted = is_include && paste_header(paster, path, line->rest);
        has_pasted |= is_pasted;
        paster->has_includes |= is_include && !is_pasted;
        if (paster->open.count > 1 && is_pragma_once(line))
            text_add(&paster->output, "\n");
        else if (!is_pasted)
            text_append(&paster->output, line->start, line->length);
        // A #line in a branch that is not taken does not count.
        const bool ends_branch = *line->directive && has_word("elif else endif", line->directive) &&
                                 line->start[line->length - 1] == '\n';
        if (is_pasted || (has_pasted && ends_branch))
            add_line_directive(&paster->output, line->next_number, path);
    }
    paster->open.count--;
}

const char *paste_includes(struct arena *arena, const char *path, const char *text,
                           const struct strings *folders, bool *has_includes)
{
    struct paster paster = {.arena = arena, .folders = folders, .output = text_new(arena)};
    paste(&paster, path, source_lines_of(arena, text));
    *has_includes = paster.has_includes;
    return paster.output.data;
}
