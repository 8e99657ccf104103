// Keeps a driver's appetite from harming the node, and a node's want from being blamed on a driver.
#include "oracle/logs/crash_report.h"
#include "runner/opencl/worker/worker.h"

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
static long resident_mebibytes(void)
{
    char fields[128] = "";
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const bool is_read = read(file, fields, sizeof fields - 1) > 0;
    close(file);
    const char *resident = is_read ? strchr(fields, ' ') : NULL;
    return resident ? strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

// A compiler that runs away would take the node down before its time is up. An address-space limit
// will not do, since GPU drivers and sanitizers reserve terabytes.
void enforce_memory_limit(long mebibytes)
{
    if (resident_mebibytes() <= mebibytes)
        return;
    dprintf(STDERR_FILENO, "\n" MEMORY_MARKER " " MEMORY_VARIABLE " allows, %ld MiB\n", mebibytes);
    _exit(EXIT_FAILURE);
}

static bool has_forked_much(void)
{
    const long enough_faults = 50000;
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return children.ru_minflt > enough_faults;
}

// A driver that forks to run its tools pays for each page of its heap, at each build. Moving a page
// is dear too, so no job waits for many.
char *collapse_heap(char *start)
{
    enum { HUGE_PAGE = 2 << 20, PAGES_AT_A_TIME = 16, COLLAPSE = 25 /* older headers lack it */ };
    if (!has_forked_much())
        return start;
    char *page = start + -(uintptr_t)start % HUGE_PAGE;
    for (int i = 0; i < PAGES_AT_A_TIME && page + HUGE_PAGE <= (char *)sbrk(0); i++) {
        madvise(page, HUGE_PAGE, COLLAPSE);
        page += HUGE_PAGE;
    }
    return page;
}
