#include "corpus/store/run_rows.h"

#include "support/clock.h"

#include <stdlib.h>

#include <xxhash.h>

enum { FILE_DEPTH = 1, ARRAY_DEPTH, ROW_DEPTH };

// Loops, since strspn() takes longer to start than these short stretches take to cross.
static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')
        at++;
    return at;
}

static const char *next_mark(const char *at)
{
    static const bool is_mark[UINT8_MAX + 1] = {
        ['\0'] = true, ['"'] = true, ['{'] = true, ['}'] = true, ['['] = true, [']'] = true};
    while (!is_mark[(uint8_t)*at])
        at++;
    return at;
}

static const char *skip_string(const char *at)
{
    for (;;) {
        at = strchrnul(at + 1, '"');
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if (!*at || (at - escapes) % 2 == 0)
            return at + (*at != '\0');
    }
}

// The value, if the string from `start` to `end` is this key.
static inline const char *value_of(const char *start, const char *end, const char *key)
{
    const size_t length = strlen(key);
    if ((size_t)(end - start) != length + 2 || memcmp(start + 1, key, length) != 0)
        return NULL;
    const char *colon = skip_blanks(end);
    return *colon == ':' ? skip_blanks(colon + 1) : NULL;
}

// These return the end of the value, or NULL.
static const char *read_count(const char *value, uint64_t *count)
{
    const size_t most_digits = 18;
    const size_t digits = strspn(value, "0123456789");
    if (digits == 0 || digits > most_digits || (digits > 1 && *value == '0') ||
        !strchr(", \t\r\n}", value[digits]))
        return NULL;
    *count = strtoull(value, NULL, 10);
    return value + digits;
}

static const char *read_time(const char *value, int64_t *time)
{
    *time = 0;
    if (starts_with(value, "null"))
        return value + strlen("null");
    const char *end = *value == '"' ? value + 1 + strspn(value + 1, "0123456789-:TZ") : value;
    if (*end != '"')
        return NULL;
    *time = timestamp_parse(value + 1);
    return end + 1;
}

static struct run_row read_row(const char *start)
{
    struct run_row row = {.start = start};
    const char *hashed = start;
    const char *at = start + 1;
    bool is_plain = true;
    for (size_t depth = ROW_DEPTH; depth >= ROW_DEPTH && *(at = next_mark(at));) {
        if (*at != '"') {
            depth = *at == '{' || *at == '[' ? depth + 1 : depth - 1;
            at++;
            continue;
        }
        const char *key = at;
        at = skip_string(at);
        const char *hits = value_of(key, at, "hits");
        const char *first = value_of(key, at, "first_seen");
        const char *last = value_of(key, at, "last_seen");
        if (depth != ROW_DEPTH || !(hits || first || last))
            continue;
        const char *end = hits    ? read_count(hits, &row.hits)
                          : first ? read_time(first, &row.first_seen)
                                  : read_time(last, &row.last_seen);
        is_plain = is_plain && end;
        if (end) {
            row.hash = XXH3_64bits_withSeed(hashed, (size_t)(at - hashed), row.hash);
            hashed = at = end;
        }
    }
    row.end = at;
    row.hash = is_plain ? XXH3_64bits_withSeed(hashed, (size_t)(at - hashed), row.hash) : 0;
    return row;
}

struct run_rows run_rows_find(struct arena *arena, const char *text)
{
    struct run_rows rows = {0};
    bool is_in_findings = false;
    size_t depth = 0;
    for (const char *at = text; *(at = next_mark(at));) {
        if (*at == '"') {
            const char *key = at;
            at = skip_string(at);
            if (depth != FILE_DEPTH)
                continue;
            is_in_findings = value_of(key, at, "findings") != NULL;
            // Of a key that comes twice, the last counts.
            rows.count = is_in_findings ? 0 : rows.count;
        } else if (*at == '{' && depth == ARRAY_DEPTH && is_in_findings) {
            APPEND(arena, rows, read_row(at));
            at = rows.items[rows.count - 1].end;
        } else {
            depth = *at == '{' || *at == '[' ? depth + 1 : depth - 1;
            at++;
        }
    }
    return rows;
}
