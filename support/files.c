#include "support/files.h"

#include "support/retry.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Returns an error number, or 0.
static int read_once(const char *path, size_t most_bytes, struct text *contents)
{
    FILE *file = same_string(path, "-") ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rbe");
    if (!file)
        return errno;
    char block[16384];
    while (contents->length <= most_bytes && !feof(file) && !ferror(file))
        text_append(contents, block, fread(block, 1, sizeof block, file));
    const int failure = ferror(file) ? errno : 0;
    fclose(file);
    return failure;
}

bool file_read(struct arena *arena, const char *path, size_t most_bytes, struct text *contents,
               struct error *error)
{
    int failure = ESTALE;
    for (int tries = same_string(path, "-") ? 1 : TRIES_WHEN_STALE; tries > 0 && failure == ESTALE;
         tries--) {
        *contents = text_new(arena);
        failure = read_once(path, most_bytes, contents);
    }
    if (failure)
        return FAIL(error, "cannot read %s: %s", path, strerror(failure));
    if (contents->length > most_bytes)
        return FAIL(error, "%s: larger than the limit of %zu bytes", path, most_bytes);
    return true;
}

static const char byte_order_mark[] = "\xef\xbb\xbf";

void text_drop_byte_order_mark(struct text *contents)
{
    if (starts_with(contents->data, byte_order_mark))
        text_drop_front(contents, strlen(byte_order_mark));
}

bool text_make_plain(struct text *contents, struct error *error)
{
    if (strlen(contents->data) != contents->length)
        return FAIL(error, "holds NUL bytes, so it is binary or UTF-16; save it as UTF-8 text");
    const bool ends_lines_with_return = !strchr(contents->data, '\n');
    char *end = contents->data;
    bool in_string = false;
    bool is_escaped = false;
    for (const char *next = contents->data; *next; next++) {
        // On any line, since files get joined with cat.
        if ((end == contents->data || end[-1] == '\n') && starts_with(next, byte_order_mark)) {
            next += strlen(byte_order_mark) - 1;
            continue;
        }
        in_string = *next != '\n' && in_string != (*next == '"' && !is_escaped);
        is_escaped = *next == '\\' && !is_escaped;
        // Browsers put no-break spaces into text that is copied from a page.
        const bool is_no_break_space = !in_string && next[0] == '\xc2' && next[1] == '\xa0';
        next += is_no_break_space;
        *end++ = (char)(is_no_break_space                         ? ' '
                        : *next == '\r' && ends_lines_with_return ? '\n'
                                                                  : *next);
    }
    *end = '\0';
    contents->length = (size_t)(end - contents->data);
    return true;
}

bool file_read_text(struct arena *arena, const char *path, size_t most_bytes, struct text *contents,
                    struct error *error)
{
    if (!file_read(arena, path, most_bytes, contents, error))
        return false;
    return text_make_plain(contents, error) || FAIL(error, "%s: %s", path, error->message);
}

const char *absolute_path(struct arena *arena, const char *path)
{
    char here[PATH_MAX];
    if (*path == '/' || !getcwd(here, sizeof here))
        return path;
    while (starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return !*path || same_string(path, ".")
               ? arena_strdup(arena, here)
               : arena_format(arena, "%s/%s", here[1] ? here : "", path);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_gone(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

bool same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *folder_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_string(arena, path, MAX((size_t)(slash - path), 1)) : ".";
}
