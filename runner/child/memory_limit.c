// Keeps a driver's appetite from harming the node, and a node's want from being blamed on a driver.
#include "oracle/logs/crash_report.h"
#include "runner/child/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define MEMORY_VARIABLE "SPIRVET_WORKER_MIB"
enum { USUAL_MEBIBYTES = 4096 };

static bool say_memory_is_short(void)
{
    static const char line[] = "\n" SHORTAGE_MARKER "\n";
    return write(STDERR_FILENO, line, sizeof line - 1) > 0;
}

static bool is_limited(__rlimit_resource_t resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// A driver whose allocation fails can die in any way, so this asks the kernel and not the driver.
// One mapping answers for `ulimit -v`, `ulimit -d` and strict overcommit alike.
void note_memory_shortage(void)
{
    // More than a thread's stack with its heap, or the largest buffer of a case.
    const size_t headroom = (size_t)256 << 20;
    const int last_error = errno;
    void *probe = mmap(NULL, headroom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (probe != MAP_FAILED)
        munmap(probe, headroom);
    // An exception frees memory on its way up.
    if (probe == MAP_FAILED ||
        (last_error == ENOMEM && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))))
        say_memory_is_short();
    errno = 0;
}

_Noreturn void die_of_memory_shortage(void)
{
    say_memory_is_short();
    _exit(EXIT_FAILURE);
}

long memory_limit(void)
{
    const char *limit = getenv(MEMORY_VARIABLE);
    const long mebibytes = limit ? strtol(limit, NULL, 10) : 0;
    return mebibytes > 0 ? mebibytes : USUAL_MEBIBYTES;
}

// Not getrusage(), whose peak is inherited from the supervisor. And no malloc(), whose lock a
// driver that runs away may hold.
long resident_mebibytes(const char *process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/statm", process);
    char fields[128] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = read(file, fields, sizeof fields - 1) > 0;
    close(file);
    const char *resident = is_read ? strchr(fields, ' ') : NULL;
    return resident ? strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

// A compiler that runs away would take the node down before its time is up. An address-space limit
// will not do, since GPU drivers and sanitizers reserve terabytes.
void say_limit_is_passed(long mebibytes)
{
    dprintf(STDERR_FILENO, "\n" MEMORY_MARKER " " MEMORY_VARIABLE " allows, %ld MiB\n", mebibytes);
}
