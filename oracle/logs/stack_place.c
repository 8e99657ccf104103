#include "oracle/logs/stack_place.h"

#include "oracle/logs/crash_report.h"
#include "oracle/logs/function_name.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { LONGEST_FRAME = 100, MOST_LLVM_FRAMES = 256, MOST_SANITIZER_FRAMES = 240 };

// The C, C++ and sanitizer run times are on top of many stacks, and say nothing about the cause.
static bool is_plumbing(const char *library)
{
    static const char *const prefixes[] = {
        "libc.",  "libc-",      "libpthread",     "libstdc++",    "libgcc_s", "libasan",
        "libc++", "libOpenCL.", "spirvet-worker", "libclang_rt.", "libubsan", "libspirvet-stack."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(library, prefixes[i]))
            return true;
    return false;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

// In alphabetical order. Only the lower half counts, as the last calls can be to anything.
static struct strings recurring(struct arena *arena, const struct strings *functions)
{
    const size_t count = functions->count - functions->count / 2;
    const char **sorted =
        arena_copy(arena, functions->items + functions->count / 2, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_names);
    return (struct strings){.items = sorted, .count = count};
}

static const char *place_of(struct arena *arena, struct strings functions, bool has_overflowed)
{
    if (functions.count == 0)
        return NULL;
    if (has_overflowed)
        functions = recurring(arena, &functions);
    struct text text = text_new(arena);
    text_add(&text, "%.*s", LONGEST_FRAME, functions.items[0]);
    for (size_t i = 1; i < functions.count; i++) {
        if (!same_string(functions.items[i], functions.items[0])) {
            text_add(&text, " %s %.*s", has_overflowed ? "and" : "<", LONGEST_FRAME,
                     functions.items[i]);
            break;
        }
    }
    text_add(&text, "%s", has_overflowed ? " in endless recursion" : "");
    return printable(arena, text.data);
}

// Of "PATH(SYMBOL+0xOFFSET)[0xADDRESS] NAME", which may lack the symbol and the name. NULL for
// plumbing, and for what another thread printed in between.
static const char *worker_function(struct arena *arena, const char *line)
{
    const char *address = strstr(line, "[0x");
    const char *open = address ? memrchr(line, '(', (size_t)(address - line)) : NULL;
    if (!open)
        return NULL;
    const char *library = basename(arena_string(arena, line, (size_t)(open - line)));
    const char *name = strstr(address, "] ");
    if (is_plumbing(library))
        return NULL;
    if (name)
        return name + 2;
    return arena_format(arena, "%s%s%.*s", library, open[1] == '+' ? "" : " ",
                        (int)strcspn(open + 1, ")"), open + 1);
}

const char *worker_stack_place(struct arena *arena, const char *report)
{
    const struct strings lines = split_lines(arena, report);
    // The first frame is the return from a signal handler. If the driver had a handler of its own
    // and raised the signal again, the fault is below the last such frame.
    size_t first = 1;
    for (size_t i = 2; i < lines.count; i++)
        if (same_string(lines.items[i], lines.items[1]))
            first = i;
    struct strings functions = {0};
    for (size_t i = first; i < lines.count; i++) {
        if (starts_with(lines.items[i], "[0x"))
            return functions.count ? place_of(arena, functions, false) : GENERATED_CODE;
        const char *function = worker_function(arena, lines.items[i]);
        if (function)
            APPEND(arena, functions, function);
    }
    return place_of(arena, functions, strstr(report, DEEP_STACK_LINE) != NULL);
}

// With a symbolizer, a frame is "#N 0xADDRESS SYMBOL (PATH+0xOFFSET)" or ends in
// "FILE:LINE:COLUMN". Without, it is "N LIBRARY 0xADDRESS SYMBOL + OFFSET". Either may lack the
// symbol.
static const char *llvm_frame_address(const char *line)
{
    line += strspn(line, " #");
    const size_t digits = strspn(line, "0123456789");
    return digits && line[digits] == ' ' ? strstr(line, " 0x0000") : NULL;
}

bool is_llvm_stack_line(const char *line)
{
    return llvm_frame_address(line) || fnmatch("[0-9]*.\t*", line, 0) == 0;
}

struct llvm_frame {
    const char *library, *function; // "" if not given
};

static struct llvm_frame read_llvm_frame(struct arena *arena, const char *line, const char *address)
{
    char *symbol = arena_strdup(arena, address + 1 + strcspn(address + 1, " "));
    const char *library = "";
    const char *offset = "";
    char *end = NULL;
    if (line[strspn(line, " ")] != '#') {
        library = line + strspn(line, " 0123456789");
        end = strstr(symbol, " + ");
    } else if (ends_with(symbol, ")") && strstr(symbol, "+0x")) {
        end = strrchr(symbol, '(');
        library = offset = end ? arena_string(arena, end + 1, strlen(end) - 2) : "";
    } else {
        end = strrchr(symbol, ' ');
    }
    while (end && end > symbol && end[-1] == ' ')
        end--;
    if (end)
        *end = '\0';
    const char *name = function_name(arena, symbol + strspn(symbol, " "));
    return (struct llvm_frame){basename(library), *name ? name : basename(offset)};
}

// Where the C library has debug information, its frames show source files in place of its name.
static bool is_in_c_library(struct llvm_frame frame)
{
    return !*frame.library && (starts_with(frame.function, "__") ||
                               has_word("raise abort gsignal pthread_kill", frame.function));
}

const char *llvm_stack_place(struct arena *arena, const struct strings *lines)
{
    struct strings functions = {0};
    size_t depth = 0;
    bool is_past_handler = false; // which ends at the first frame in the C library
    for (size_t i = 0; i < lines->count; i++) {
        const char *address = llvm_frame_address(lines->items[i]);
        if (!address)
            continue;
        depth = strtoul(lines->items[i] + strspn(lines->items[i], " #"), NULL, 10) + 1;
        const struct llvm_frame frame = read_llvm_frame(arena, lines->items[i], address);
        if (is_plumbing(frame.library) || is_in_c_library(frame))
            is_past_handler = true;
        else if (is_past_handler && *frame.function)
            APPEND(arena, functions, frame.function);
    }
    return place_of(arena, functions, depth >= MOST_LLVM_FRAMES);
}

// A frame is "#N 0xADDRESS in FUNCTION FILE:LINE:COLUMN", or has "(PATH+0xOFFSET)" for the file and
// then may lack "in FUNCTION". NULL for plumbing.
static const char *sanitizer_function(struct arena *arena, const char *line)
{
    const char *build_id = strstr(line, " (BuildId: ");
    char *frame = arena_string(arena, line, build_id ? (size_t)(build_id - line) : strlen(line));
    const bool has_library = ends_with(frame, ")");
    char *where = strrchr(frame, has_library ? '(' : ' ');
    if (!where)
        return NULL;
    *where++ = '\0';
    if (has_library)
        where[strlen(where) - 1] = '\0';
    if (is_plumbing(basename(where)) || strstr(where, "libsanitizer/") ||
        strstr(where, "compiler-rt/") || strstr(where, "runner/opencl/worker/"))
        return NULL;
    char *function = strstr(frame, " in ");
    if (!function)
        return strstr(where, "+0x") ? basename(where) : NULL;
    if (ends_with(frame, " "))
        frame[strlen(frame) - 1] = '\0';
    function += strlen(" in");
    function += strspn(function, " ");
    return starts_with(function, "__") ? NULL : function_name(arena, function);
}

const char *sanitizer_stack_place(struct arena *arena, const struct strings *stack)
{
    struct strings functions = {0};
    for (size_t i = 0; i < stack->count; i++) {
        const char *function = sanitizer_function(arena, stack->items[i]);
        if (function)
            APPEND(arena, functions, function);
    }
    return place_of(arena, functions, stack->count >= MOST_SANITIZER_FRAMES);
}
