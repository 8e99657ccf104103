#include "runner/opencl/worker/worker.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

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
