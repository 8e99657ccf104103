#include "support/files.h"
#include "support/retry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int create_folders(const char *path)
{
    struct arena arena = {0};
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_string(&arena, path, (size_t)(slash - path)), 0777);
    arena_free(&arena);
    const int failure = mkdir(path, 0777) == 0 ? 0 : errno;
    return is_folder(path) ? 0 : failure;
}

bool folder_create(const char *path, struct error *error)
{
    int failure = 0;
    int retries = 0;
    do
        failure = create_folders(path);
    while (await_retry(failure, &retries));
    return !failure || FAIL(error, "cannot create the folder %s: %s", path, strerror(failure));
}

const char *folder_create_temporary(struct arena *arena, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    // Absolute, since it is given to programs that run elsewhere.
    char absolute[PATH_MAX];
    char *path = arena_format(arena, "%s/spirvet-XXXXXX",
                              *parent != '/' && realpath(parent, absolute) ? absolute : parent);
    if (mkdtemp(path))
        return path;
    error_set(error, 0, "cannot create the folder %s: %s", path, strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool folder_list(struct arena *arena, const char *folder, const char *suffix, struct strings *paths,
                 struct error *error)
{
    struct dirent **entries = NULL;
    int count = 0;
    int tries = TRIES_WHEN_STALE;
    do
        count = scandir(folder, &entries, NULL, versionsort);
    while (count < 0 && errno == ESTALE && --tries > 0);
    if (count < 0)
        return FAIL(error, "cannot read the folder %s: %s", folder, strerror(errno));
    bool listed = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *path =
            arena_format(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
        struct stat status;
        if (name[0] != '.') {
            // lstat, so that a link to a parent cannot make this endless. What it cannot tell is
            // listed, for its reader to say what is wrong.
            if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
                listed = folder_list(arena, path, suffix, paths, error) && listed;
            else if (ends_with(name, suffix))
                APPEND(arena, *paths, path);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return listed;
}

size_t folder_copy(const char *from, const char *to)
{
    const size_t block_bytes = 65536;
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    folder_list(&arena, from, "", &paths, &error);
    size_t total = paths.count * block_bytes;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = arena_format(&arena, "%s/%s", to, paths.items[i] + strlen(from));
        folder_create(arena_string(&arena, path, (size_t)(basename(path) - path)), &error);
        const int source = open(paths.items[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        const int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        for (ssize_t sent = 0; (sent = sendfile(copy, source, NULL, 1 << 30)) > 0;)
            total += (size_t)sent;
        close(source);
        close(copy);
    }
    arena_free(&arena);
    return total;
}
