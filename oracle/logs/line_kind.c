#include "oracle/logs/line_kind.h"

#include "oracle/logs/crash_report.h"

#include <fnmatch.h>

const char *const heap_checks[] = {"malloc(): *",
                                   "free(): *",
                                   "realloc(): *",
                                   "malloc_consolidate(): *",
                                   "m*_chunk(): *",
                                   "double free or corruption*",
                                   "corrupted size vs. *",
                                   "corrupted double-linked list*",
                                   "Fatal glibc error: malloc*",
                                   "*sysmalloc: Assertion*",
                                   NULL};
const char *const fatal_messages[] = {"*assert*",
                                      "*panicked at*",
                                      "*UNREACHABLE executed*",
                                      "*LLVM ERROR*",
                                      "*terminate called*",
                                      "*internal compiler error*",
                                      "SUMMARY: *Sanitizer*",
                                      (MEMORY_MARKER "*"),
                                      NULL};
const char *const error_messages[] = {"*error*", "*fail*", "*invalid*", "*unsupported*", NULL};

static bool matches_any(const char *const *patterns, const char *line)
{
    while (*patterns && fnmatch(*patterns, line, FNM_CASEFOLD) != 0)
        patterns++;
    return *patterns != NULL;
}

enum line_kind line_kind_of(const char *line)
{
    // A warning can quote any word, as in "-Werror" or "invalid conversion".
    if (strstr(line, "warning: "))
        return LINE_PLAIN;
    if (matches_any(heap_checks, line) || matches_any(fatal_messages, line))
        return LINE_FATAL;
    return matches_any(error_messages, line) ? LINE_ERROR : LINE_PLAIN;
}
