#include "cli/input/source/lines.h"

#include "support/scan.h"

struct reader {
    const char *next;
    size_t number;
};

// The next character, past any backslashes that join lines. It stays at the end of the text.
static char take(struct reader *reader)
{
    while (starts_with(reader->next, "\\\n") || starts_with(reader->next, "\\\r\n")) {
        reader->next = strchr(reader->next, '\n') + 1;
        reader->number++;
    }
    reader->number += *reader->next == '\n';
    if (!*reader->next)
        return '\0';
    return *reader->next++;
}

static char peek(struct reader reader)
{
    return take(&reader);
}

static void skip_comment(struct reader *reader)
{
    if (take(reader) == '/') {
        while (peek(*reader) && peek(*reader) != '\n')
            take(reader);
        return;
    }
    for (char next = take(reader); next && !(next == '*' && peek(*reader) == '/');)
        next = take(reader);
    take(reader);
}

static const char *read_line(struct arena *arena, struct reader *reader)
{
    struct text line = text_new(arena);
    char quote = '\0';
    bool is_escaped = false;
    for (char next = take(reader); next && next != '\n'; next = take(reader)) {
        if (!quote && next == '/' && (peek(*reader) == '/' || peek(*reader) == '*')) {
            skip_comment(reader);
            next = ' ';
        }
        if (!quote && (next == '"' || next == '\''))
            quote = next;
        else if (next == quote && !is_escaped)
            quote = '\0';
        is_escaped = next == '\\' && !is_escaped;
        if (next != '\r')
            text_append(&line, &next, 1);
    }
    while (line.length > 0 && strchr(" \t", line.data[line.length - 1]))
        line.data[--line.length] = '\0';
    return line.data;
}

struct source_lines source_lines_of(struct arena *arena, const char *text)
{
    struct source_lines lines = {0};
    for (struct reader reader = {text, 1}; *reader.next;) {
        struct source_line line = {.start = reader.next, .directive = ""};
        line.rest = read_line(arena, &reader);
        line.length = (size_t)(reader.next - line.start);
        line.next_number = reader.number;
        if (scan_literal(&line.rest, "#")) {
            scan_blanks(&line.rest);
            line.directive =
                arena_string(arena, line.rest, strspn(line.rest, IDENTIFIER_CHARACTERS));
            line.rest += strlen(line.directive);
        }
        scan_blanks(&line.rest);
        APPEND(arena, lines, line);
    }
    return lines;
}

void add_line_directive(struct text *text, size_t number, const char *path)
{
    text_add(text, "#line %zu \"", number);
    for (; *path; path++)
        text_append(text, strchr("\"\\\n\r", *path) ? "_" : path, 1);
    text_add(text, "\"\n");
}
