#include "fuzzers/guided/inputs.h"

#include "support/files.h"
#include "support/order.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#define SUFFIX ".choices"

enum { MOST_FILE_BYTES = 16 << 20, LONGEST_NAME = 100 };

const char *inputs_folder(struct arena *arena, const char *corpus, const struct target *target,
                          const char *profile)
{
    char *name = arena_format(arena, "%.*s", LONGEST_NAME, target->name);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-' && (*at != '.' || at == name))
            *at = '_';
    return arena_format(arena, "%s/inputs/%s-%s-%s", corpus, name, route_name(target->route),
                        profile);
}

static int compare_inputs(const void *left, const void *right)
{
    const struct kept_input *a = left;
    const struct kept_input *b = right;
    const int order = compare_numbers(a->choices.size, b->choices.size);
    return order ? order : strcmp(a->path, b->path);
}

bool inputs_load(struct arena *arena, const char *folder, struct kept_inputs *inputs,
                 struct error *error)
{
    struct strings paths = {0};
    if (file_exists(folder) && !folder_list(arena, folder, SUFFIX, &paths, error))
        return false;
    for (size_t p = 0; p < paths.count; p++) {
        struct text text;
        // One that is gone was removed by a run that shrinks the folder.
        if (file_read(arena, paths.items[p], MOST_FILE_BYTES, &text, error))
            APPEND(arena, *inputs,
                   (struct kept_input){paths.items[p], {(const uint8_t *)text.data, text.length}});
        else if (file_exists(paths.items[p]))
            return false;
    }
    if (inputs->count > 0)
        qsort(inputs->items, inputs->count, sizeof *inputs->items, compare_inputs);
    return true;
}

bool inputs_keep(const char *folder, struct bytes choices, struct error *error)
{
    struct arena arena = {0};
    const char *path = arena_format(&arena, "%s/%016" PRIx64 SUFFIX, folder,
                                    (uint64_t)XXH64(choices.data, choices.size, 0));
    const bool is_kept =
        folder_create(folder, error) && file_write(path, choices.data, choices.size, error);
    arena_free(&arena);
    return is_kept;
}

bool inputs_remove(const char *path, struct error *error)
{
    return unlink(path) == 0 || errno == ENOENT ||
           FAIL(error, "cannot remove %s: %s", path, strerror(errno));
}
