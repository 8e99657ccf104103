#include "support/text.h"

#include "support/columns.h"

#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

struct text text_new(struct arena *arena)
{
    return (struct text){.arena = arena, .data = NEW(arena, char, 64), .capacity = 64};
}

static char *reserve(struct text *text, size_t size)
{
    if (text->length + size >= text->capacity) {
        text->capacity = 2 * text->length + size + 1;
        text->data = memcpy(NEW(text->arena, char, text->capacity), text->data, text->length);
    }
    return text->data + text->length;
}

void text_append(struct text *text, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(reserve(text, size), data, size);
    text->length += size;
    text->data[text->length] = '\0';
}

void text_add_va(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(reserve(text, size), size + 1, format, arguments);
    text->length += size;
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add_va(text, format, arguments);
    va_end(arguments);
}

void text_add_hex(struct text *text, struct bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        text_add(text, "%02x", bytes.data[i]);
}

void text_add_lines(struct text *text, const char *prefix, const char *lines)
{
    const struct strings split = split_lines(text->arena, lines);
    for (size_t i = 0; i < split.count; i++) {
        const char *line = printable(text->arena, split.items[i]);
        text_append(text, prefix, strlen(prefix));
        text_append(text, line, strlen(line));
        text_append(text, "\n", 1);
    }
}

void text_add_quoted(struct text *text, const char *string)
{
    struct text escaped = text_new(text->arena);
    for (; *string; string++)
        text_add(&escaped, "%s%c", *string == '"' || *string == '\\' ? "\\" : "", *string);
    text_add(text, "\"%s\"", printable(text->arena, escaped.data));
}

void text_drop_front(struct text *text, size_t length)
{
    text->length -= length;
    memmove(text->data, text->data + length, text->length + 1);
}

const char *printable(struct arena *arena, const char *string)
{
    size_t ascii = 0;
    while (string[ascii] >= ' ' && string[ascii] <= '~')
        ascii++;
    if (!string[ascii])
        return arena_string(arena, string, ascii);

    locale_t previous = uselocale(utf8_locale());
    struct text text = text_new(arena);
    for (size_t left = strlen(string); left > 0;) {
        wchar_t character = 0;
        size_t size = mbrtowc(&character, string, left, &(mbstate_t){0});
        if (size <= left && (iswprint((wint_t)character) || character == L'\t')) {
            text_append(&text, string, size);
        } else {
            text_add(&text, "\\x%02x", (unsigned char)*string);
            size = 1;
        }
        string += size;
        left -= size;
    }
    uselocale(previous);
    return text.data;
}

struct strings split_lines(struct arena *arena, const char *string)
{
    struct strings lines = {0};
    while (*string) {
        const size_t length = strcspn(string, "\n");
        const bool has_return = length > 0 && string[length - 1] == '\r';
        APPEND(arena, lines, arena_string(arena, string, length - has_return));
        string += length + (string[length] == '\n');
    }
    return lines;
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    return length >= strlen(suffix) && same_string(string + length - strlen(suffix), suffix);
}

bool has_word(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *found = strstr(list, word); found && length; found = strstr(found + 1, word))
        if ((found == list || found[-1] == ' ') && (found[length] == ' ' || !found[length]))
            return true;
    return false;
}

bool same_string(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

uint64_t load_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

void store_little_endian(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> (8 * i));
}

void strings_add_all(struct arena *arena, struct strings *to, const struct strings *from)
{
    for (size_t i = 0; i < from->count; i++)
        APPEND(arena, *to, from->items[i]);
}
