#include "support/memory_use.h"

#include "support/files.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

struct process_row {
    uint64_t id, parent, pages;
};

// proc_pid_stat(5): after the name in parentheses come the state, the parent, and 20 fields on,
// the resident pages.
static bool read_row(struct arena *arena, const char *path, struct process_row *row)
{
    struct text text;
    struct error error;
    const char *field =
        file_read(arena, path, 4096, &text, &error) ? strrchr(text.data, ')') : NULL;
    for (int index = 0; field && (field = strchr(field + 1, ' ')); index++) {
        if (index == 1)
            row->parent = strtoull(field, NULL, 10);
        if (index == 21) {
            row->id = strtoull(text.data, NULL, 10);
            row->pages = strtoull(field, NULL, 10);
            return true;
        }
    }
    return false;
}

static uint64_t pages_below(const struct process_row *rows, size_t count, uint64_t parent)
{
    uint64_t pages = 0;
    for (size_t i = 0; i < count; i++)
        if (rows[i].parent == parent)
            pages += rows[i].pages + pages_below(rows, count, rows[i].id);
    return pages;
}

struct memory_use memory_in_use(void)
{
    struct arena arena = {0};
    glob_t found = {0};
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &found);
    struct process_row *rows = NEW(&arena, struct process_row, found.gl_pathc);
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += read_row(&arena, found.gl_pathv[i], &rows[count]);
    struct process_row self = {0};
    read_row(&arena, "/proc/self/stat", &self);
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    const struct memory_use use = {self.pages * page, pages_below(rows, count, self.id) * page};
    globfree(&found);
    arena_free(&arena);
    return use;
}
