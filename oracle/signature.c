// Boils a driver's log down to what tells one failure from another, without what changes from
// case to case: numbers, addresses and paths.
#include "oracle/verdict.h"

#include "support/scan.h"

#include <ctype.h>

enum { LONGEST_DETAIL = 160 };

// A signature is "OUTCOME in CALL: REASON, DETAIL", and the detail begins with its kind.
#define FRAMES_MARK "at "
#define FATAL_MARK "fatal: "
#define HEAP_MARK "heap check: "
#define ERROR_MARK "log: "

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

// A path keeps only its last part, and a temporary one nothing.
static const char *without_folders(struct arena *arena, const char *line)
{
    struct text text = text_new(arena);
    while (!scan_end(&line)) {
        const char *end = line + strcspn(line, " \t");
        const char *slash = memrchr(line, '/', (size_t)(end - line));
        if (slash)
            line = memmem(line, (size_t)(end - line), "/spirvet-", 9) ? end : slash + 1;
        if (line < end)
            text_add(&text, "%s%.*s", text.length ? " " : "", (int)(end - line), line);
        line = end;
    }
    return text.data;
}

static const char *without_numbers(struct arena *arena, const char *line)
{
    struct text text = text_new(arena);
    while (*line && text.length < LONGEST_DETAIL) {
        size_t length = 0;
        bool has_digit = false;
        for (; is_word_character(line[length]); length++)
            has_digit |= isdigit((unsigned char)line[length]) != 0;
        length = MAX(length, 1);
        if (has_digit)
            text_add(&text, "#");
        else
            text_append(&text, line, MIN(length, LONGEST_DETAIL - text.length));
        line += length;
    }
    return printable(arena, text.data);
}

static const char *first_line_with(struct arena *arena, const struct strings *lines,
                                   const char *const *words, size_t word_count)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = without_folders(arena, lines->items[i]);
        for (size_t w = 0; w < word_count; w++)
            if (strcasestr(line, words[w]))
                return without_numbers(arena, line);
    }
    return NULL;
}

// The C, C++ and sanitizer run times are on top of many stacks, and say nothing about the cause.
static bool is_plumbing(const char *module)
{
    static const char *const prefixes[] = {"libc.",    "libc-",   "libpthread", "libstdc++",
                                           "libgcc_s", "libasan", "libc++",     "spirvet-worker"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(module, prefixes[i]))
            return true;
    return false;
}

// The worker's frames read "PATH(SYMBOL+0xOFFSET)[0xADDRESS]", with no symbol in stripped code.
static const char *worker_top_frame(struct arena *arena, const char *stack)
{
    const struct strings lines = split_lines(arena, stack);
    // The first frame is the return from a signal handler. If the driver had a handler of its own
    // and raised the signal again, the fault is below the last such frame.
    size_t first = 1;
    for (size_t i = 2; i < lines.count; i++)
        if (same_string(lines.items[i], lines.items[1]))
            first = i;
    for (size_t i = first; i < lines.count; i++) {
        const char *module = basename(lines.items[i]);
        const char *open = strchr(module, '(');
        if (!open)
            return "generated code";
        if (is_plumbing(module))
            continue;
        const int length = (int)strcspn(open + 1, open[1] == '+' ? ")" : "+)");
        return printable(arena, arena_format(arena, "%.*s%s%.*s", (int)(open - module), module,
                                             open[1] == '+' ? "" : " ", length, open + 1));
    }
    return NULL;
}

// LLVM prints its own stack, which is all there is when a driver's helper program crashes. Its
// frames hold "0xADDRESS SYMBOL", and those down to the first in libc belong to the handler.
static const char *llvm_top_frame(struct arena *arena, const struct strings *lines)
{
    bool is_past_handler = false;
    for (size_t i = 0; i < lines->count; i++) {
        const char *address = strstr(lines->items[i], " 0x0000");
        if (!address)
            continue;
        const char *symbol = address + 1 + strcspn(address + 1, " ");
        symbol += strspn(symbol, " ");
        const size_t length = strcspn(symbol, "( ");
        if (strstr(lines->items[i], "libc.so") || strstr(lines->items[i], "libpthread"))
            is_past_handler = true;
        else if (is_past_handler && length > 0)
            return printable(arena, arena_string(arena, symbol, MIN(length, LONGEST_DETAIL)));
    }
    return NULL;
}

const char *failure_place(struct arena *arena, const struct execution *execution)
{
    return arena_format(arena, "%s in %s", outcome_name(execution->outcome), execution->call);
}

static const char *marked(struct arena *arena, const char *mark, const char *detail)
{
    return detail ? arena_format(arena, "%s%s", mark, detail) : NULL;
}

const char *failure_signature(struct arena *arena, const struct execution *execution)
{
    static const char *const fatal[] = {"assert",     "panicked",         "unreachable",
                                        "LLVM ERROR", "terminate called", "Sanitizer"};
    static const char *const errors[] = {"error", "fail", "invalid", "unsupported"};
    const char *place = failure_place(arena, execution);
    if (execution->outcome == OUTCOME_HANG)
        return place;
    const char *stack = strstr(execution->output, CRASH_MARKER);
    const int before_stack =
        (int)(stack ? (size_t)(stack - execution->output) : strlen(execution->output));
    const struct strings lines =
        split_lines(arena, arena_format(arena, "%.*s\n%s", before_stack, execution->output,
                                        execution->build_log));
    const char *detail =
        marked(arena, FATAL_MARK, first_line_with(arena, &lines, fatal, COUNT_OF(fatal)));
    if (!detail && stack) {
        detail = worker_top_frame(arena, stack);
        if (detail && !same_string(detail, "generated code"))
            detail = marked(arena, FRAMES_MARK, detail);
    }
    if (!detail)
        detail = marked(arena, FRAMES_MARK, llvm_top_frame(arena, &lines));
    if (!detail && execution->outcome != OUTCOME_CRASH)
        detail =
            marked(arena, ERROR_MARK, first_line_with(arena, &lines, errors, COUNT_OF(errors)));
    return arena_format(arena, "%s: %s%s%s", place, execution->reason, detail ? ", " : "",
                        detail ? detail : "");
}

// No call or reason has a comma in it.
static const char *detail_of(const char *signature)
{
    const char *comma = strstr(signature, ", ");
    return comma ? comma + 2 : "";
}

bool signature_is_precise(const char *signature)
{
    const char *detail = detail_of(signature);
    return starts_with(detail, FRAMES_MARK) || starts_with(detail, FATAL_MARK);
}

bool signature_is_bare_fault(const char *signature)
{
    static const char *const faults[] = {": SIGSEGV", ": SIGBUS", ": SIGILL", ": SIGFPE"};
    if (!starts_with(signature, "crash in "))
        return false;
    const char *reason = strchr(signature, ':');
    const char *detail = detail_of(signature);
    if (!reason || starts_with(detail, HEAP_MARK))
        return true;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (starts_with(reason, faults[i]))
            return !starts_with(detail, FATAL_MARK);
    return false;
}
