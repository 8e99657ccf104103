#include "support/files.h"

#include "support/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

// A stale NFS handle is looked up afresh by the next call.
enum { TRIES_WHEN_STALE = 4 };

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

// Waits ever longer, six seconds in all, if the error may pass. False if it is final.
static bool await_retry(int failure, int *retries)
{
    const int most_retries = 7;
    const double first_pause = 0.05;
    const bool may_pass = failure == ESTALE || failure == EIO || failure == EINTR ||
                          failure == EAGAIN || failure == EBUSY || failure == ETIMEDOUT;
    if (!may_pass || *retries == most_retries)
        return false;
    clock_sleep(first_pause * (1 << (*retries)++));
    return true;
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
