// How drivers say that something went wrong.
#pragma once

// Patterns of whole lines, in either case. Each list ends with NULL.
extern const char *const heap_checks[], *const fatal_messages[], *const error_messages[];

enum line_kind { LINE_PLAIN, LINE_ERROR, LINE_FATAL };

enum line_kind line_kind_of(const char *line);
