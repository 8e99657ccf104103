#include "cli/data_folder.h"

#include "runner/process.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

const char *data_folder(struct arena *arena, struct error *error)
{
    // The build and the installation both put it there: see packaging/CMakeLists.txt.
    const char *link = program_beside_us(arena, "spirvet-data");
    char folder[PATH_MAX];
    if (realpath(link, folder))
        return arena_strdup(arena, folder);
    error_set(error, 0, "cannot find the files that come with spirvet: %s: %s", link,
              strerror(errno));
    return NULL;
}
