// Boils a driver's log down to what tells one failure from another, without what changes from
// case to case: numbers, addresses and paths.
#include "oracle/signature.h"

#include "oracle/logs/crash_report.h"
#include "oracle/logs/line_kind.h"
#include "oracle/logs/sanitizer_report.h"
#include "oracle/logs/stack_place.h"
#include "support/map.h"
#include "support/scan.h"

#include <ctype.h>
#include <fnmatch.h>
#include <xxhash.h>

enum { LONGEST_DETAIL = 160, LONGEST_LINE = 4096 };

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

// Of a "FILE:LINE" or "FILE:LINE:COLUMN" in the driver's own source that begins here, or 0.
static size_t source_place_length(const char *text)
{
    static const char *const endings[] = {
        ".c:", ".cc:", ".cpp:", ".cxx:", ".h:", ".hpp:", ".inc:", ".rs:"};
    size_t length = 0;
    while (is_word_character(text[length]) || text[length] == '-')
        length++;
    for (size_t i = 0; length && i < COUNT_OF(endings); i++) {
        if (starts_with(text + length, endings[i])) {
            length += strlen(endings[i]);
            return length + strspn(text + length, "0123456789:");
        }
    }
    return 0;
}

// Ids, sizes, addresses and generated names all have digits in them.
static const char *without_numbers(struct arena *arena, const char *line)
{
    struct text text = text_new(arena);
    while (*line) {
        size_t length = source_place_length(line);
        bool has_digit = false;
        if (length == 0)
            for (; is_word_character(line[length]); length++)
                has_digit |= isdigit((unsigned char)line[length]) != 0;
        length = MAX(length, 1);
        // A place is worth more than the end of a long message before it.
        if (text.length < LONGEST_DETAIL || source_place_length(line))
            text_append(&text, has_digit ? "#" : line, has_digit ? 1 : length);
        line += length;
    }
    return text.data;
}

static const char *gist(struct arena *arena, const char *line)
{
    return without_numbers(arena, without_folders(arena, line));
}

// Of an instruction that a compiler quotes, "# = OPERATION OPERANDS", the operands are the case's.
static const char *without_operands(struct arena *arena, const char *line)
{
    const char *end = strstr(line, " = ");
    if (!end || !memchr(line, '#', (size_t)(end - line)) || !isalpha((unsigned char)end[3]))
        return line;
    for (end += 3; is_word_character(*end) || *end == ':';)
        end++;
    return arena_string(arena, line, (size_t)(end - line));
}

// What assert() prints is fixed when the driver is compiled, so all of it counts but its folders.
// The function comes last, as in C++ it can be very long. NULL for another message.
static const char *assertion(struct arena *arena, const char *line)
{
    static const char *const forms[] = {"Assertion `", "Assertion '", "Assertion failed: "};
    const char *claim = NULL;
    for (size_t i = 0; !claim && i < COUNT_OF(forms); i++)
        claim = strstr(line, forms[i]);
    if (!claim)
        return NULL;
    const char *before = without_folders(arena, arena_string(arena, line, (size_t)(claim - line)));
    const char *place = before;
    while (*place && !source_place_length(place))
        place++;
    const size_t length = source_place_length(place);
    const char *function = place + length + strspn(place + length, " ");
    const int claim_length = (int)strlen(claim) - ends_with(claim, ".");
    const char *whole = arena_format(
        arena, "%.*s%s%.*s%s%.*s", (int)length, place, length ? " " : "", claim_length, claim,
        *function ? " in " : "", (int)strlen(function) - ends_with(function, ":"), function);
    if (strlen(whole) <= LONGEST_DETAIL)
        return whole;
    return arena_format(arena, "%.*s... %08x", LONGEST_DETAIL, whole,
                        (unsigned)XXH32(whole, strlen(whole), 0));
}

static const char *message_at(struct arena *arena, const struct strings *lines, size_t index)
{
    const char *line = lines->items[index];
    const char *fixed = assertion(arena, line);
    if (fixed)
        return fixed;
    // What comes before names a thread.
    const char *panic = strstr(line, "panicked at");
    const char *next = index + 1 < lines->count ? lines->items[index + 1] : "";
    const bool goes_on = ends_with(line, ":") || strstr(next, "what():");
    line = arena_format(arena, "%.*s %.*s", LONGEST_LINE, panic ? panic : line, LONGEST_LINE,
                        goes_on ? next : "");
    line = without_operands(arena, gist(arena, line));
    return arena_string(arena, line, MIN(strlen(line), 2 * (size_t)LONGEST_DETAIL));
}

static const char *first_message(struct arena *arena, const struct strings *lines,
                                 const char *const *patterns)
{
    for (size_t i = 0; i < lines->count; i++) {
        if (is_llvm_stack_line(lines->items[i]))
            continue;
        const char *line = without_folders(arena, lines->items[i]);
        // Clang prints its count of errors, while the errors themselves go to the build log.
        if (fnmatch("* error* generated.", line, 0) == 0)
            continue;
        for (const char *const *pattern = patterns; *pattern; pattern++)
            if (fnmatch(*pattern, line, FNM_CASEFOLD) == 0)
                return printable(arena, message_at(arena, lines, i));
    }
    return NULL;
}

// Compiling and linking are the halves of a build. A bug that shows both ways has one signature,
// and the minimiser finds out whether it needs the halves.
static const char *as_in_build(const char *name)
{
    static const char *const names[][2] = {
        {"clCompileProgram", "clBuildProgram"},
        {"clLinkProgram", "clBuildProgram"},
        {"CL_COMPILE_PROGRAM_FAILURE", "CL_BUILD_PROGRAM_FAILURE"},
        {"CL_LINK_PROGRAM_FAILURE", "CL_BUILD_PROGRAM_FAILURE"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_string(name, names[i][0]))
            return names[i][1];
    return name;
}

struct signature failure_place(const struct execution *execution)
{
    return (struct signature){execution->outcome, as_in_build(execution->call), "", DETAIL_NONE, "",
                              execution->phase};
}

// False if there is no such detail.
static bool set_detail(struct signature *signature, enum detail_kind kind, const char *detail)
{
    if (detail) {
        signature->kind = kind;
        signature->detail = detail;
    }
    return detail != NULL;
}

static const char *sanitizer_detail(struct arena *arena, const struct sanitizer_report *report)
{
    const char *place =
        *report->location ? report->location : sanitizer_stack_place(arena, &report->stack);
    return printable(arena,
                     arena_format(arena, "%.*s%s%.*s", LONGEST_DETAIL, report->kind,
                                  place ? " at " : "", 2 * LONGEST_DETAIL, place ? place : ""));
}

// A banner such as "built with assertions" would sign every failure.
static struct strings without_chatter(struct arena *arena, struct strings lines,
                                      const char *chatter)
{
    if (!chatter)
        return lines;
    struct map is_usual = {0};
    const struct strings usual = split_lines(arena, chatter);
    for (size_t i = 0; i < usual.count; i++)
        map_at_string(arena, &is_usual, gist(arena, usual.items[i]))->number = true;
    struct strings rest = {0};
    for (size_t i = 0; i < lines.count; i++)
        if (!map_at_string(arena, &is_usual, gist(arena, lines.items[i]))->number)
            APPEND(arena, rest, lines.items[i]);
    return rest;
}

static bool find_detail(struct arena *arena, const struct execution *execution,
                        struct signature *signature)
{
    struct sanitizer_report report;
    if (sanitizer_report_find(arena, execution->output, &report))
        return set_detail(signature, DETAIL_FATAL, sanitizer_detail(arena, &report));
    const char *stack = strstr(execution->output, CRASH_MARKER);
    const int before_stack =
        (int)(stack ? (size_t)(stack - execution->output) : strlen(execution->output));
    const char *log =
        arena_format(arena, "%.*s\n%s", before_stack, execution->output, execution->build_log);
    const struct strings lines =
        without_chatter(arena, split_lines(arena, log), execution->chatter);
    // Whoever next uses a damaged heap finds the damage, so the stack says nothing.
    if (set_detail(signature, DETAIL_HEAP_CHECK, first_message(arena, &lines, heap_checks)) ||
        set_detail(signature, DETAIL_FATAL, first_message(arena, &lines, fatal_messages)))
        return true;
    const char *frames = stack ? worker_stack_place(arena, stack) : NULL;
    if (frames && same_string(frames, GENERATED_CODE))
        return set_detail(signature, DETAIL_GENERATED_CODE, frames);
    return set_detail(signature, DETAIL_FRAMES,
                      frames ? frames : llvm_stack_place(arena, &lines)) ||
           (execution->outcome != OUTCOME_CRASH &&
            set_detail(signature, DETAIL_LOG, first_message(arena, &lines, error_messages)));
}

struct signature failure_signature(struct arena *arena, const struct execution *execution)
{
    struct signature signature = failure_place(execution);
    if (execution->outcome != OUTCOME_HANG) {
        signature.reason = as_in_build(execution->reason);
        find_detail(arena, execution, &signature);
    }
    return signature;
}
