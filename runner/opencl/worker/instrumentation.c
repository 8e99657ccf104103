// What a driver that was built with sanitizers or -fsanitize=fuzzer-no-link expects of its host
// program. The worker exports these symbols.
#include "oracle/logs/crash_report.h"
#include "runner/edges.h"
#include "runner/opencl/worker/worker.h"

#include <dlfcn.h>
#include <pthread.h>

struct counters {
    uint8_t *start;
    size_t count;
    uint32_t first_edge;
};

// Any of the driver's threads can load a library.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena lasting;
static LIST(struct counters) libraries;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming): clang's names
// NOLINTBEGIN(readability-non-const-parameter,bugprone-macro-parentheses)
const char *__ubsan_default_options(void);
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);

// Dying at the report shows which call it was in.
const char *__ubsan_default_options(void)
{
    return "halt_on_error=1:print_stacktrace=1";
}

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end)
{
    Dl_info library;
    if (!dladdr(start, &library))
        return;
    // Its counters must outlive a dlclose().
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    // By name, since workers can load libraries in different orders.
    const char *name = basename(library.dli_fname);
    const uint32_t first_edge =
        (uint32_t)fingerprint_add(0, (struct bytes){(const uint8_t *)name, strlen(name)});
    pthread_mutex_lock(&lock);
    // Each object file of a library may announce the whole library's counters.
    if (libraries.count == 0 || libraries.items[libraries.count - 1].start != start)
        APPEND(&lasting, libraries, (struct counters){start, (size_t)(end - start), first_edge});
    pthread_mutex_unlock(&lock);
}

// Weak, since a worker that is itself built with a sanitizer has one already.
__attribute__((weak)) _Thread_local uintptr_t __sancov_lowest_stack;

// Compared values and indirect calls are of no use: the driver never sees libFuzzer's bytes.
#define IGNORE(name)                                                                               \
    void __sanitizer_cov_##name(void);                                                             \
    void __sanitizer_cov_##name(void)                                                              \
    {                                                                                              \
    }

IGNORE(pcs_init)
IGNORE(trace_pc_indir)
IGNORE(trace_switch)
IGNORE(trace_cmp1)
IGNORE(trace_cmp2)
IGNORE(trace_cmp4)
IGNORE(trace_cmp8)
IGNORE(trace_const_cmp1)
IGNORE(trace_const_cmp2)
IGNORE(trace_const_cmp4)
IGNORE(trace_const_cmp8)
// NOLINTEND(readability-non-const-parameter,bugprone-macro-parentheses)
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)

struct bytes take_edges(struct arena *arena)
{
    struct edge_writer writer = {.text = text_new(arena)};
    pthread_mutex_lock(&lock);
    for (size_t l = 0; l < libraries.count; l++) {
        const struct counters library = libraries.items[l];
        for (size_t c = 0; c < library.count; c++) {
            if (library.start[c]) {
                library.start[c] = 0;
                edges_add(&writer, library.first_edge + (uint32_t)c);
            }
        }
    }
    pthread_mutex_unlock(&lock);
    return (struct bytes){(const uint8_t *)writer.text.data, writer.text.length};
}
