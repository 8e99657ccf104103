#include "support/scan.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

void scan_blanks(const char **cursor)
{
    *cursor += strspn(*cursor, " \t\r");
}

bool scan_end(const char **cursor)
{
    scan_blanks(cursor);
    return **cursor == '\0';
}

bool scan_literal(const char **cursor, const char *literal)
{
    scan_blanks(cursor);
    if (!starts_with(*cursor, literal))
        return false;
    *cursor += strlen(literal);
    return true;
}

bool scan_number(const char **cursor, uint64_t most, uint64_t *number)
{
    scan_blanks(cursor);
    if (!isdigit((unsigned char)**cursor))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(*cursor, &end, strncasecmp(*cursor, "0x", 2) == 0 ? 16 : 10);
    if (errno != 0 || *number > most)
        return false;
    *cursor = end;
    return true;
}

static bool scan_hex_byte(const char **cursor, uint8_t *byte)
{
    const char *digits = *cursor;
    if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
        return false;
    *byte = (uint8_t)strtoul((const char[]){digits[0], digits[1], '\0'}, NULL, 16);
    *cursor += 2;
    return true;
}

bool scan_hex_bytes(struct arena *arena, const char **cursor, struct bytes *bytes)
{
    scan_blanks(cursor);
    struct text read = text_new(arena);
    for (uint8_t byte = 0; scan_hex_byte(cursor, &byte);)
        text_append(&read, &byte, 1);
    *bytes = (struct bytes){(const uint8_t *)read.data, read.length};
    return read.length > 0;
}

bool scan_quoted(struct arena *arena, const char **cursor, const char **string)
{
    const char *next = *cursor;
    if (!scan_literal(&next, "\""))
        return false;
    struct text read = text_new(arena);
    while (*next != '"') {
        uint8_t byte = (uint8_t)*next++;
        if (byte == '\\') {
            byte = (uint8_t)*next++;
            if (byte == 'x' && !scan_hex_byte(&next, &byte))
                return false;
        }
        if (byte == '\0')
            return false;
        text_append(&read, &byte, 1);
    }
    *cursor = next + 1;
    *string = read.data;
    return true;
}

bool parse_number(const char *string, uint64_t most, uint64_t *number)
{
    return scan_number(&string, most, number) && scan_end(&string);
}
