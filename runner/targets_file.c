#include "runner/target_keys.h"

#include "support/files.h"
#include "support/scan.h"

#include <ini.h>

enum { MOST_FILE_BYTES = 1 << 20 };

struct reader {
    struct arena *arena;
    struct target_configs *configs;
    struct strings lines;
    size_t line;
    uint32_t given_keys; // of the open section
    struct error *error;
    bool has_failed;
};

static bool open_section(struct reader *reader, const char *line)
{
    scan_literal(&line, "[");
    scan_blanks(&line);
    size_t length = strcspn(line, "]");
    const char *rest = line + length;
    if (!scan_literal(&rest, "]") || !(scan_end(&rest) || strchr(";#", *rest)))
        return FAIL(reader->error, "expected [NAME] alone on its line");
    while (length > 0 && strchr(" \t", line[length - 1]))
        length--;
    const char *name = printable(reader->arena, arena_string(reader->arena, line, length));
    if (length == 0)
        return FAIL(reader->error, "a target needs a name");
    for (size_t i = 0; i < reader->configs->count; i++)
        if (same_string(reader->configs->items[i].name, name))
            return FAIL(reader->error, "there is a target [%s] already", name);
    reader->given_keys = 0;
    APPEND(reader->arena, *reader->configs,
           (struct target_config){.name = name, .icd = "", .device = NO_DEVICE});
    return true;
}

// inih reports no section that has no keys, and takes an indented line for a continuation. So
// sections are opened here, and it gets the other lines without their indent.
static char *next_line(char *buffer, int size, void *user_data)
{
    struct reader *reader = user_data;
    if (reader->has_failed || reader->line == reader->lines.count)
        return NULL;
    const char *line = reader->lines.items[reader->line++];
    scan_blanks(&line);
    if (*line == '[') {
        reader->has_failed = !open_section(reader, line);
        line = "";
    }
    if (strlen(line) >= (size_t)size)
        return NULL;
    return memcpy(buffer, line, strlen(line) + 1);
}

static bool set_validator(struct reader *reader, const char *value)
{
    if (reader->configs->count > 0 || reader->configs->validator)
        return FAIL(reader->error, "'spirv-val' comes once, before the first [NAME]");
    reader->configs->validator = unquote(reader->arena, value);
    return *reader->configs->validator || FAIL(reader->error, "'spirv-val' needs a program");
}

static bool set_key(struct reader *reader, const char *key, const char *value)
{
    struct error *error = reader->error;
    if (strcasecmp(key, "spirv-val") == 0)
        return set_validator(reader, value);
    if (reader->configs->count == 0)
        return FAIL(error, "'%s' must follow a target's [NAME]", key);
    struct target_config *config = &reader->configs->items[reader->configs->count - 1];
    return target_key_set(reader->arena, config, key, value, &reader->given_keys, error);
}

static int read_key(void *user_data, const char *section, const char *key, const char *value)
{
    (void)section;
    struct reader *reader = user_data;
    reader->has_failed = !set_key(reader, key, value);
    return 1;
}

static bool finish_sections(struct arena *arena, struct target_configs *configs,
                            struct error *error)
{
    for (size_t c = 0; c < configs->count; c++)
        if (!target_keys_finish(arena, &configs->items[c], error))
            return false;
    return true;
}

bool target_configs_read(struct arena *arena, const char *path, struct target_configs *configs,
                         struct error *error)
{
    struct text text;
    if (!file_read_text(arena, path, MOST_FILE_BYTES, &text, error))
        return false;
    struct reader reader = {
        .arena = arena, .configs = configs, .lines = split_lines(arena, text.data), .error = error};
    // Debian's inih takes these at run time. They make room for any line of the file.
    ini_use_stack = false;
    ini_initial_alloc = ini_max_line = (int)text.length + 3;
    static char comment_marks[] = ";#";
    ini_inline_comment_prefixes = comment_marks;
    const int bad_line = ini_parse_stream(next_line, &reader, read_key, &reader);
    if (bad_line != 0)
        error_set(error, (size_t)MAX(bad_line, 0), "expected [NAME] or KEY = VALUE");
    else if (reader.has_failed)
        error->line = reader.line;
    else if (configs->count == 0)
        error_set(error, 0, "it names no target; each begins with a line [NAME]");
    else if (finish_sections(arena, configs, error))
        return true;
    error_locate(error, path);
    return false;
}
