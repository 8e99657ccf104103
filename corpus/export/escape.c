#include "corpus/export/export.h"

const char *c_string(struct arena *arena, const char *string)
{
    struct text text = text_new(arena);
    text_add(&text, "\"");
    for (; *string; string++) {
        const unsigned char byte = (unsigned char)*string;
        // '?' for trigraphs; octal, because a hexadecimal escape runs on into what follows.
        if (byte == '"' || byte == '\\' || (byte == '?' && string[1] == '?'))
            text_add(&text, byte == '?' ? "\\077" : "\\%c", byte);
        else if (byte == '\n')
            text_add(&text, "\\n");
        else
            text_add(&text, byte >= ' ' && byte <= '~' ? "%c" : "\\%03o", byte);
    }
    text_add(&text, "\"");
    return text.data;
}

void add_c_comment(struct text *code, const char *indent, const char *text)
{
    const size_t width = 77 - MIN(strlen(indent), 40);
    const struct strings lines = split_lines(code->arena, text);
    for (size_t i = 0; i < lines.count; i++) {
        char *line = arena_strdup(code->arena, lines.items[i]);
        // A backslash, also as a trigraph, would continue the comment on the next line of code.
        for (char *next = line; *next; next++)
            if (*next < ' ' || *next > '~' || *next == '\\' || (*next == '?' && next[1] == '?'))
                *next = '_';
        do {
            size_t length = strlen(line);
            const char *space = length > width ? memrchr(line, ' ', width + 1) : NULL;
            length = space && space > line ? (size_t)(space - line) : length;
            text_add(code, "%s//%s%.*s\n", indent, length ? " " : "", (int)length, line);
            line += length + strspn(line + length, " ");
        } while (*line);
    }
}

// Backticks, more than any run of them in the text.
static const char *fence_for(struct arena *arena, const char *text, size_t least)
{
    size_t length = least;
    for (const char *run = strchr(text, '`'); run; run = strchr(run + strspn(run, "`"), '`'))
        length = MAX(length, strspn(run, "`") + 1);
    return memset(NEW(arena, char, length + 1), '`', length);
}

const char *markdown_code(struct arena *arena, const char *string)
{
    string = *string ? printable(arena, string) : " ";
    const char *fence = fence_for(arena, string, 1);
    const char *space = strchr(string, '`') ? " " : "";
    return arena_format(arena, "%s%s%s%s%s", fence, space, string, space, fence);
}

void add_markdown_block(struct text *page, const char *lines)
{
    const char *fence = fence_for(page->arena, lines, 3);
    text_add(page, "%s\n", fence);
    text_add_lines(page, "", lines);
    text_add(page, "%s\n\n", fence);
}
