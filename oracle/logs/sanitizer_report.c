#include "oracle/logs/sanitizer_report.h"

#include <fnmatch.h>

#define UNDEFINED_MARK ": runtime error: "

// The words before the first value, address or type.
static const char *leading_words(struct arena *arena, const char *message)
{
    size_t length = strcspn(message, "0123456789':([,");
    const char *rest = strstr(message, " on ");
    if (rest)
        length = MIN(length, (size_t)(rest - message));
    while (length > 0 && strchr(" -", message[length - 1]))
        length--;
    return arena_string(arena, message, length);
}

static bool read_heading(struct arena *arena, const char *line, struct sanitizer_report *report)
{
    // "FILE:LINE:COLUMN: runtime error: MESSAGE"
    const char *mark = strstr(line, UNDEFINED_MARK);
    if (mark && fnmatch("*:[0-9]*" UNDEFINED_MARK "*", line, 0) == 0) {
        const char *words = leading_words(arena, mark + strlen(UNDEFINED_MARK));
        report->kind =
            arena_format(arena, "UndefinedBehaviorSanitizer%s%s", *words ? " " : "", words);
        report->location = basename(arena_string(arena, line, (size_t)(mark - line)));
        return true;
    }
    // "==PID==ERROR: AddressSanitizer: KIND on address ..."
    static const char *const tools[] = {"ERROR: AddressSanitizer: ",
                                        "ERROR: UndefinedBehaviorSanitizer: "};
    for (size_t t = 0; t < COUNT_OF(tools); t++) {
        if (!(mark = strstr(line, tools[t])))
            continue;
        const char *tool = strchr(tools[t], ' ') + 1;
        report->kind = arena_format(arena, "%.*s %s", (int)strcspn(tool, ":"), tool,
                                    leading_words(arena, mark + strlen(tools[t])));
        return true;
    }
    return false;
}

bool sanitizer_report_find(struct arena *arena, const char *output, struct sanitizer_report *report)
{
    *report = (struct sanitizer_report){.location = ""};
    if (!strstr(output, "Sanitizer: ") && !strstr(output, UNDEFINED_MARK))
        return false;
    const struct strings lines = split_lines(arena, output);
    size_t i = 0;
    while (i < lines.count && !read_heading(arena, lines.items[i], report))
        i++;
    for (; i < lines.count; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " ");
        if (fnmatch("#[0-9]* 0x*", line, 0) == 0)
            APPEND(arena, report->stack, line);
        else if (report->stack.count > 0)
            break;
    }
    return report->kind != NULL;
}
