#include "oracle/logs/shown_stack.h"

#include "oracle/logs/stack_place.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

static const char *unindented(const char *line)
{
    return line + strspn(line, " ");
}

static bool begins_with_number(const char *line, const char *after)
{
    const size_t digits = strspn(line, "0123456789");
    return digits > 0 && starts_with(line + digits, after);
}

// "PATH(SYMBOL+0xOFFSET)[0xADDRESS] NAME" becomes "NAME (LIBRARY+0xOFFSET)", and
// "[0xADDRESS] PATH(...)" is in a compiled kernel.
static const char *worker_frame(struct arena *arena, const char *line)
{
    if (starts_with(line, "[0x"))
        return GENERATED_CODE;
    const char *address = matches("*(*)*\\[0x*]*", line) ? strstr(line, "[0x") : NULL;
    const char *open = address ? memrchr(line, '(', (size_t)(address - line)) : NULL;
    if (!open)
        return NULL;
    const char *library = basename(arena_string(arena, line, (size_t)(open - line)));
    const char *inside = arena_string(arena, open + 1, strcspn(open + 1, ")"));
    const char *name = strstr(address, "] ");
    const char *place = arena_format(arena, "%s%s", library, *inside == '+' ? inside : "");
    return name || (*inside && *inside != '+')
               ? arena_format(arena, "%s (%s)", name ? name + 2 : inside, place)
               : place;
}

// "#N 0xADDRESS [in] FUNCTION PLACE" of a symbolizer, or LLVM's own "N LIBRARY 0xADDRESS FUNCTION".
static const char *numbered_frame(struct arena *arena, const char *line)
{
    const bool has_hash = *line == '#';
    const char *address = begins_with_number(line + has_hash, " ")
                              ? strstr(line, has_hash ? " 0x" : " 0x0000")
                              : NULL;
    if (!address)
        return NULL;
    const char *function = unindented(address + 1 + strcspn(address + 1, " "));
    if (has_hash)
        return function + (starts_with(function, "in ") ? strlen("in ") : 0);
    const char *library = line + strspn(line, "0123456789 ");
    library = arena_string(arena, library, strcspn(library, " "));
    return *function ? arena_format(arena, "%s (%s)", function, library) : library;
}

// "   N: FUNCTION", with or without "0xADDRESS - ". Its place is in the next line.
static const char *rust_frame(const char *line)
{
    if (*line != ' ' || !begins_with_number(unindented(line), ": "))
        return NULL;
    const char *function = unindented(strchr(line, ':') + 1);
    return matches("0x* - *", function) ? strstr(function, " - ") + strlen(" - ") : function;
}

static const char *read_frame(struct arena *arena, const char *line, bool is_rust)
{
    if (is_rust)
        return rust_frame(line);
    const char *frame = numbered_frame(arena, unindented(line));
    return frame ? frame : worker_frame(arena, line);
}

static bool matches_any(const char *const *patterns, const char *frame)
{
    while (*patterns && !matches(*patterns, frame))
        patterns++;
    return *patterns != NULL;
}

// What is above one of these only reports the fault: a handler, abort() or a panic.
static const char *const reporters[] = {"libc.so*",
                                        "libpthread*",
                                        "(*/libc.so*",
                                        "__restore_rt*",
                                        "abort *",
                                        "raise *",
                                        "gsignal *",
                                        "*pthread_kill*",
                                        "__assert_*",
                                        "__GI_abort*",
                                        "*rust_begin_unwind*",
                                        "core::panicking::*",
                                        "std::panicking::*panic*_*",
                                        NULL};
// What calls the driver, or starts a thread.
static const char *const callers[] = {
    "*spirvet-worker*", "*libspirvet-stack.*", "*runner/opencl/worker/*",
    "*runner/child/*",  "*libOpenCL.so*",      "__libc_start*",
    "_start *",         "start_thread *",      "*clone3 *",
    "__clone *",        "<unknown>",           NULL};

// An unnamed frame of the C library can also start the thread, at the very bottom.
static size_t first_telling(const struct strings *frames)
{
    enum { DEEPEST_REPORTER = 24 };
    size_t first = 0;
    for (size_t f = 0; f + 1 < frames->count && f < DEEPEST_REPORTER; f++) {
        const char *next = frames->items[f + 1];
        if (matches_any(reporters, frames->items[f]) && !matches_any(reporters, next) &&
            !matches_any(callers, next))
            first = f + 1;
    }
    return first;
}

struct shown_stack stack_for_reader(struct arena *arena, const struct strings *log, size_t first)
{
    // A compiler's listing can look like Rust's frames.
    const bool is_rust = first > 0 && same_string(log->items[first - 1], "stack backtrace:");
    struct strings all = {0};
    size_t end = first;
    for (; end < log->count; end++) {
        const char *line = log->items[end];
        const char *frame = read_frame(arena, line, is_rust);
        if (frame)
            APPEND(arena, all, frame);
        else if (is_rust && all.count > 0 && starts_with(unindented(line), "at "))
            all.items[all.count - 1] = arena_format(arena, "%s (%s)", all.items[all.count - 1],
                                                    basename(unindented(line) + strlen("at ")));
        else
            break;
    }
    struct shown_stack stack = {.lines = end - first};
    for (size_t f = first_telling(&all); f < all.count; f++)
        if (!matches_any(callers, all.items[f]) && !matches_any(reporters, all.items[f]))
            APPEND(arena, stack.frames, all.items[f]);
    return stack;
}
