#include "corpus/baseline/test_names.h"

#include "support/files.h"

#include <stdlib.h>

enum { HASH_DIGITS = 16 };

const char *path_resolve(struct arena *arena, const char *path)
{
    char *folder = realpath(folder_of(arena, path), NULL);
    const char *resolved = folder ? arena_format(arena, "%s/%s", folder, basename(path)) : path;
    free(folder);
    return resolved;
}

bool name_is_hash(const char *name)
{
    return strlen(name) == HASH_DIGITS && strspn(name, "0123456789abcdef") == HASH_DIGITS;
}

const char *sequence_folder(struct arena *arena, const char *path)
{
    const char *folder = folder_of(arena, path);
    return name_is_hash(basename(folder)) &&
                   same_string(basename(folder_of(arena, folder)), "flaky")
               ? folder
               : NULL;
}

const char *path_stem(struct arena *arena, const char *path)
{
    static const char suffix[] = ".spvasm";
    const char *file = basename(path);
    // A stem is its own stem, so that a baseline can hold either.
    if (ends_with(file, suffix) && !same_string(file, suffix) && !ends_with(file, ".spvasm.spvasm"))
        file = arena_string(arena, file, strlen(file) - strlen(suffix));
    const char *sequence = sequence_folder(arena, path);
    return sequence ? arena_format(arena, "%s/%s", basename(sequence), file) : file;
}

// How many bytes from `next` on would not come back from an expectation file.
static size_t unsafe_bytes(const char *name, const char *next)
{
    // The last two are the no-break space and the byte-order mark.
    static const char *const unsafe[] = {"%",  ",",  "#",        "@",           "\"",
                                         "\\", "\t", "\xc2\xa0", "\xef\xbb\xbf"};
    for (size_t u = 0; u < COUNT_OF(unsafe); u++)
        if (starts_with(next, unsafe[u]))
            return strlen(unsafe[u]);
    return *next == ' ' && (next == name || !next[1]);
}

const char *name_escape(struct arena *arena, const char *name)
{
    struct text safe = text_new(arena);
    for (const char *next = name; *next;) {
        const size_t count = unsafe_bytes(name, next);
        if (count == 0)
            text_append(&safe, next++, 1);
        for (size_t i = 0; i < count; i++)
            text_add(&safe, "%%%02x", (unsigned char)*next++);
    }
    // Not \xNN, which a regular expression would have to quote.
    struct text escaped = text_new(arena);
    for (const char *next = printable(arena, safe.data); *next; next += *next == '\\' ? 2 : 1)
        text_append(&escaped, *next == '\\' ? "%" : next, 1);
    return escaped.data;
}
