// The ways in which the driver can go wrong.
#include "tests/driver/faults.h"

#include "support/clock.h"

#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Retitles a terminal, clears it with a C1 code, and is not UTF-8.
#define HOSTILE_TEXT                                                                               \
    "\033]0;title\a \xc2\x9b"                                                                      \
    "2J \xff\xfe back\bspace\rreturn"

// Not through a null pointer, which UBSan would catch first.
static volatile uint8_t *forbidden_page(void)
{
    return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void segfault(struct call *call)
{
    (void)call;
    *forbidden_page() = 0;
}

// Each stores its own value, so that the compiler cannot fold them into one.
#define CRASH_SITE(name, value)                                                                    \
    __attribute__((noinline)) static void name(struct call *call)                                  \
    {                                                                                              \
        (void)call;                                                                                \
        *forbidden_page() = (value);                                                               \
    }

CRASH_SITE(crash_in_parser, 1)
CRASH_SITE(crash_in_optimiser, 2)
CRASH_SITE(crash_in_scheduler, 3)
CRASH_SITE(crash_in_emitter, 4)

static void hog_memory(struct call *call)
{
    (void)call;
    enum { BLOCK_BYTES = 8 << 20, BLOCKS = 100 };
    for (int block = 0; block < BLOCKS; block++) {
        (void)mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        clock_sleep(0.005);
    }
}

static void abort_as_allocator(struct call *call)
{
    (void)call;
    fputs("free(): invalid pointer\n", stderr);
    abort();
}

static void fail_assertion(struct call *call)
{
    fprintf(stderr, "driver: lower.c:12: lower_type: Assertion `%s' failed.\n",
            call->text ? call->text : "is_planted");
    abort();
}

static void exit_quietly(struct call *call)
{
    (void)call;
    exit(EXIT_SUCCESS);
}

// As by the out-of-memory killer.
static void get_killed(struct call *call)
{
    (void)call;
    raise(SIGKILL);
}

static void hang(struct call *call)
{
    (void)call;
    for (;;)
        pause();
}

static void dawdle(struct call *call)
{
    (void)call;
    clock_sleep(strtod(setting("TEST_DRIVER_SLOW_MS", "100"), NULL) / 1000);
}

static void touch_file(struct call *call)
{
    close(creat(call->text, 0644));
}

// The child holds all of the worker's pipes. The parent waits until it is in the journal.
static void fork_child(struct call *call)
{
    int ready[2];
    if (pipe(ready) != 0)
        abort();
    if (fork() == 0) {
        journal("child");
        close(ready[1]);
        hang(call);
    }
    close(ready[1]);
    char nothing = 0;
    if (read(ready[0], &nothing, 1) != 0)
        abort();
    close(ready[0]);
}

static void fail_build(struct call *call)
{
    assert(call->program);
    call->program->build_log = "note: lowering\nerror: planted build failure\n";
    call->status = CL_BUILD_PROGRAM_FAILURE;
}

static void fail_build_with_hostile_log(struct call *call)
{
    fail_build(call);
    call->program->build_log = "error: " HOSTILE_TEXT "\nOpNop\n; run: \"injected\"\n";
    fputs("printed: " HOSTILE_TEXT "\n", stderr);
}

static void return_error(struct call *call)
{
    call->status = CL_OUT_OF_RESOURCES;
}

static void lack_host_memory(struct call *call)
{
    call->status = CL_OUT_OF_HOST_MEMORY;
}

static void lack_device_memory(struct call *call)
{
    call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

// As a driver that does not check its allocations, under `ulimit -v`.
static void starve(struct call *call)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
    segfault(call);
}

// More than a pipe holds.
static void chatter(struct call *call)
{
    for (int line = 0; line < 4000; line++)
        printf("chatter in %s, line %d\n", call->name, line);
}

static void ignore(struct call *call)
{
    call->is_ignored = true;
}

static void invert_first_output(struct call *call)
{
    assert(call->reference);
    for (size_t a = 0; a < call->reference->arguments.count; a++) {
        const struct traced_argument *buffer = &call->reference->arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++) {
            if (byte_was_written(buffer, at)) {
                call->buffers[buffer->argument]->bytes[at] = (uint8_t)~buffer->bytes[at];
                return;
            }
        }
    }
}

// Only in elements that the kernel wrote, since the last ones may be the host's guard bytes.
static void invert_undefined_bytes(const struct traced_argument *buffer, uint8_t *bytes)
{
    for (size_t start = 0; start < buffer->size; start += buffer->type->size) {
        const size_t end = start + buffer->type->size;
        bool was_written = false;
        for (size_t at = start; at < end; at++)
            was_written |= byte_was_written(buffer, at);
        for (size_t at = start; was_written && at < end; at++) {
            if (buffer->tags[at] == TAG_UNDEFINED) {
                bytes[at] ^= 0xff;
                printf("changed padding at offset %zu\n", at);
            }
        }
    }
}

static void invert_padding(struct call *call)
{
    assert(call->reference);
    for (size_t a = 0; a < call->reference->arguments.count; a++) {
        const struct traced_argument *buffer = &call->reference->arguments.items[a];
        if (buffer->is_buffer)
            invert_undefined_bytes(buffer, call->buffers[buffer->argument]->bytes);
    }
}

static void clear_last_bytes(struct call *call)
{
    assert(call->reference);
    for (size_t a = 0; a < call->reference->arguments.count; a++) {
        const struct _cl_mem *buffer = call->buffers[call->reference->arguments.items[a].argument];
        if (buffer)
            buffer->bytes[buffer->size - 1] = 0;
    }
}

static void misprint(struct call *call)
{
    assert(call->printed);
    char *digit = strpbrk(call->printed->data, "0123456789");
    if (digit)
        *digit = (char)(*digit == '9' ? '1' : *digit + 1);
}

static void print_twice(struct call *call)
{
    assert(call->printed);
    fputs(call->printed->data, stdout);
}

// One bug with many symptoms, as when a driver corrupts its heap.
static void scatter(struct call *call)
{
    static void (*const symptoms[])(struct call *) = {
        crash_in_parser,    crash_in_optimiser,  crash_in_scheduler, crash_in_emitter,
        abort_as_allocator, invert_first_output, clear_last_bytes};
    assert(call->reference);
    symptoms[call->program->hash % COUNT_OF(symptoms)](call);
}

static const struct fault_kind kinds[] = {
    {"segfault", "clBuildProgram", .strike = segfault},
    {"assert", "clBuildProgram", .strike = fail_assertion},
    {"exit", "clBuildProgram", .strike = exit_quietly},
    {"killed", "clBuildProgram", .strike = get_killed},
    {"hang", "clBuildProgram", .strike = hang},
    {"hog", "clBuildProgram", .strike = hog_memory},
    {"slow", "clBuildProgram", .strike = dawdle},
    {"touch", "clBuildProgram", .strike = touch_file},
    {"fork", "clBuildProgram", .strike = fork_child},
    {"build-failure", "clBuildProgram", .strike = fail_build},
    {"hostile-log", "clBuildProgram", .strike = fail_build_with_hostile_log},
    {"chatter", "clBuildProgram", .strike = chatter},
    {"error", "clEnqueueNDRangeKernel", .strike = return_error},
    {"no-host-memory", "clBuildProgram", .strike = lack_host_memory},
    {"no-device-memory", "clCreateBuffer", .strike = lack_device_memory},
    {"starve", "clBuildProgram", .strike = starve},
    {"ignore-spec", "clSetProgramSpecializationConstant", .strike = ignore},
    {"wrong-byte", "clEnqueueNDRangeKernel", .strike = invert_first_output},
    {"misprint", "clEnqueueNDRangeKernel", .strike = misprint},
    {"print-twice", "clEnqueueNDRangeKernel", .strike = print_twice},
    {"padding", "clEnqueueNDRangeKernel", .strike = invert_padding},
    {"overrun", "clEnqueueNDRangeKernel", .strike = clear_last_bytes},
    {"scatter", "clEnqueueNDRangeKernel", .strike = scatter},
    {"corrupt", TRANSLATION, .strike = corrupt},
};

const struct fault_kind *fault_kind_named(const char *name)
{
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        if (same_string(name, kinds[k].name))
            return &kinds[k];
    return planted_fault_named(name);
}
