// A file is written under another name, and then renamed.
#include "support/files.h"
#include "support/retry.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool write_and_close(FILE *file, file_writer *writer, const void *context)
{
    if (!file)
        return false;
    writer(file, context);
    // EINVAL: a pipe or a terminal, which has nothing to sync.
    const bool written =
        fflush(file) == 0 && !ferror(file) && (fdatasync(fileno(file)) == 0 || errno == EINVAL);
    return fclose(file) == 0 && written;
}

static void write_bytes(FILE *file, const void *context)
{
    const struct bytes *bytes = context;
    fwrite(bytes->data, 1, bytes->size, file);
}

// Stops at a link in /proc, such as /dev/stdout leads to: that stands for an open file.
static const char *follow_links(struct arena *arena, const char *path)
{
    const int most_links = 40;
    struct stat proc = {0};
    stat("/proc/self", &proc);
    for (int links = 0; links < most_links; links++) {
        struct stat status;
        char target[PATH_MAX] = "";
        if (lstat(path, &status) != 0 || status.st_dev == proc.st_dev ||
            readlink(path, target, sizeof target - 1) < 0)
            break;
        const int folder_length = *target == '/' ? 0 : (int)(basename(path) - path);
        path = arena_format(arena, "%.*s%s", folder_length, path, target);
    }
    return path;
}

// A new file with the owner and the permissions of `old`, as far as we may give them.
static FILE *create_like(const char *path, const char *old)
{
    static const char acl_name[] = "system.posix_acl_access";
    FILE *file = fopen(path, "wbxe");
    struct stat status;
    if (!file || stat(old, &status) != 0)
        return file;
    // Only root may give a file away, but a member of a group may give it to the group.
    if (fchown(fileno(file), status.st_uid, status.st_gid) != 0)
        (void)!fchown(fileno(file), (uid_t)-1, status.st_gid);
    fchmod(fileno(file), status.st_mode & ACCESSPERMS);
    char acl[4096];
    const ssize_t size = getxattr(old, acl_name, acl, sizeof acl);
    if (size > 0)
        fsetxattr(fileno(file), acl_name, acl, (size_t)size, 0);
    return file;
}

bool file_write(const char *path, const void *data, size_t size, struct error *error)
{
    return file_write_with(path, write_bytes, &(struct bytes){data, size}, error);
}

// Returns an error number, or 0.
static int rename_file(const char *from, const char *to)
{
    struct stat before;
    struct stat after;
    const bool is_known = stat(from, &before) == 0;
    if (rename(from, to) == 0)
        return 0;
    const int failure = errno;
    // NFS repeats a request whose answer was lost, and the second fails since the first worked.
    if (is_known && stat(to, &after) == 0 && after.st_ino == before.st_ino)
        return 0;
    return failure == ENOENT ? ESTALE : failure;
}

static int replace_once(const char *path, file_writer *writer, const void *context)
{
    // Random, since process ids repeat between the hosts of a shared file system.
    uint64_t unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return errno;
    struct arena arena = {0};
    const char *temporary = arena_format(&arena, "%s.%016" PRIx64 ".tmp", path, unique);
    const int failure = write_and_close(create_like(temporary, path), writer, context)
                            ? rename_file(temporary, path)
                        : errno ? errno
                                : EIO;
    if (failure)
        unlink(temporary);
    arena_free(&arena);
    return failure;
}

static bool replace(const char *path, file_writer *writer, const void *context, struct error *error)
{
    // A rename would replace a device or a pipe. Appending keeps a log that is /dev/stdout.
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "abe"), writer, context) ||
               FAIL(error, "cannot write %s: %s", path, strerror(errno));

    int failure = 0;
    int retries = 0;
    do
        failure = replace_once(path, writer, context);
    while (await_retry(failure, &retries));
    return !failure || FAIL(error, "cannot write %s: %s", path, strerror(failure));
}

bool file_write_with(const char *path, file_writer *writer, const void *context,
                     struct error *error)
{
    struct arena arena = {0};
    const bool written = replace(follow_links(&arena, path), writer, context, error);
    arena_free(&arena);
    return written;
}
