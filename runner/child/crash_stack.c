#include "oracle/execution.h"
#include "oracle/logs/crash_report.h"
#include "runner/child/child.h"

#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

// Of a deep stack, enough frames are shown to go round a recursion.
enum { SHOWN_FRAMES = 32, SHOWN_DEEP_FRAMES = 96, DEEP_FRAMES = 512 };

struct frames {
    void *addresses[DEEP_FRAMES];
    int count;
};

// A signal handler must not use stdio.
static bool say(const char *text)
{
    return write(STDERR_FILENO, text, strlen(text)) > 0;
}

static bool holds_a_frame(const struct dl_phdr_info *library, const struct frames *frames)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        for (int f = 0; segment->p_type == PT_LOAD && f < frames->count; f++)
            if ((uintptr_t)frames->addresses[f] - start < segment->p_memsz)
                return true;
    }
    return false;
}

uint64_t library_fingerprint(const struct dl_phdr_info *library)
{
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as integers
        const uint8_t *start = (const uint8_t *)(library->dlpi_addr + segment->p_vaddr);
        if (is_in_fingerprint(segment->p_type))
            fingerprint = fingerprint_add(fingerprint, (struct bytes){start, segment->p_filesz});
    }
    return fingerprint;
}

// Behind a launcher, the library's path can mean another file to the supervisor.
static int print_fingerprint(struct dl_phdr_info *library, size_t size, void *frames)
{
    (void)size;
    if (!holds_a_frame(library, frames))
        return 0;
    // The loader gives the program itself no name.
    const char *path = *library->dlpi_name ? library->dlpi_name : program_invocation_name;
    uint64_t fingerprint = library_fingerprint(library);
    char line[] = LIBRARY_MARKER "0x0000000000000000 ";
    for (char *digit = strrchr(line, '0'); fingerprint; fingerprint >>= 4)
        *digit-- = "0123456789abcdef"[fingerprint & 15];
    return !(say(line) && say(path) && say("\n"));
}

static void print_stack(int number)
{
    note_memory_shortage();
    char line[] = "\n" CRASH_MARKER "00\n";
    line[sizeof line - 4] = (char)('0' + number / 10);
    line[sizeof line - 3] = (char)('0' + number % 10);
    if (say(line)) {
        struct frames frames;
        frames.count = backtrace(frames.addresses, DEEP_FRAMES);
        const bool is_deep = frames.count == DEEP_FRAMES;
        frames.count = is_deep ? SHOWN_DEEP_FRAMES : MIN(frames.count, SHOWN_FRAMES);
        backtrace_symbols_fd(frames.addresses + 1, frames.count - 1, STDERR_FILENO);
        if (is_deep)
            say(DEEP_STACK_LINE "\n");
        dl_iterate_phdr(print_fingerprint, &frames);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void report_crashes(void)
{
    // The first backtrace() loads libgcc, which a signal handler must not do.
    void *frame = NULL;
    backtrace(&frame, 1);
    // A stack of its own, to survive an overflow of the driver's.
    static char stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    const struct sigaction action = {.sa_handler = print_stack, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &action, NULL);
}
