// Reads a case file. The header is the comment lines before the first instruction. A line
// "; word: ..." whose word is in lower case is a key; any other comment is prose.
#include "case/case_file.h"

#include "case/limits.h"
#include "case/spirv_tools.h"
#include "support/files.h"
#include "support/scan.h"

#include <inttypes.h>

struct header {
    struct arena *arena;
    size_t line;
    bool has_format;
    uint32_t version;
    struct launch launch;
    struct notes notes;
};

static bool expect_end(const char *cursor, struct error *error)
{
    return scan_end(&cursor) || FAIL(error, "unexpected '%.20s'", cursor);
}

static bool read_format(struct header *header, const char *value, struct error *error)
{
    uint64_t format = 0;
    if (!parse_number(value, UINT64_MAX, &format) || format == 0)
        return FAIL(error, "expected a format version, as in 'spirvet-case: %d'",
                    CASE_FORMAT_VERSION);
    if (format > CASE_FORMAT_VERSION)
        return FAIL(error, "case format %" PRIu64 " needs a newer spirvet; this one reads up to %d",
                    format, CASE_FORMAT_VERSION);
    header->has_format = true;
    return true;
}

static bool read_version(struct header *header, const char *value, struct error *error)
{
    uint64_t minor = 0;
    if (!scan_literal(&value, "1.") || !parse_number(value, NEWEST_SPIRV_MINOR, &minor))
        return FAIL(error, "expected a SPIR-V version from 1.0 to 1.%d", NEWEST_SPIRV_MINOR);
    header->version = SPIRV_VERSION(minor);
    return true;
}

bool parse_set_step(struct arena *arena, const char *text, struct step *set, struct error *error)
{
    uint64_t id = 0;
    *set = (struct step){.kind = STEP_SET};
    if (!scan_number(&text, UINT32_MAX, &id) || !scan_literal(&text, "=") ||
        !scan_hex_bytes(arena, &text, &set->spec_value) || !scan_end(&text))
        return FAIL(error, "expected ID=HEX, with the bytes in memory order and no 0x, as in "
                           "7=2a000000");
    set->spec_id = (uint32_t)id;
    return true;
}

static bool read_set(struct header *header, const char *value, struct error *error)
{
    struct step set;
    if (!parse_set_step(header->arena, value, &set, error))
        return false;
    set.line = header->line;
    APPEND(header->arena, header->launch.steps, set);
    return true;
}

static bool read_build(struct header *header, const char *value, struct error *error)
{
    struct step build = {.kind = STEP_BUILD, .line = header->line, .options = ""};
    if (!scan_end(&value) && !scan_quoted(header->arena, &value, &build.options))
        return FAIL(error, "expected nothing, or build options in double quotes");
    APPEND(header->arena, header->launch.steps, build);
    return expect_end(value, error);
}

// Returns how many there were, or 0.
static size_t scan_sizes(const char **cursor, size_t sizes[3])
{
    size_t count = 0;
    do {
        uint64_t size = 0;
        if (count == 3 || !scan_number(cursor, UINT32_MAX, &size) || size == 0)
            return 0;
        sizes[count++] = size;
    } while (scan_literal(cursor, ","));
    return count;
}

static bool read_run(struct header *header, const char *value, struct error *error)
{
    struct step run = {.kind = STEP_RUN, .line = header->line, .dimensions = 1, .global = {1}};
    if (!scan_quoted(header->arena, &value, &run.kernel))
        return FAIL(error, "expected a kernel name in double quotes");
    if (scan_literal(&value, "global"))
        run.dimensions = scan_sizes(&value, run.global);
    if (run.dimensions == 0)
        return FAIL(error, "expected one to three sizes above 0, as in 'global 8,4'");
    if (scan_literal(&value, "local") && scan_sizes(&value, run.local) != run.dimensions)
        return FAIL(error, "'local' needs as many sizes above 0 as 'global' has");
    APPEND(header->arena, header->launch.steps, run);
    return expect_end(value, error);
}

static struct step *current_run(struct header *header)
{
    const size_t count = header->launch.steps.count;
    struct step *last = count ? &header->launch.steps.items[count - 1] : NULL;
    return last && last->kind == STEP_RUN ? last : NULL;
}

static bool read_argument(struct header *header, const char *value, struct error *error)
{
    struct step *run = current_run(header);
    if (!run)
        return FAIL(error, "it must follow a 'run:' line");
    struct argument argument = {.kind = ARGUMENT_VALUE, .line = header->line};
    if (scan_literal(&value, "buffer"))
        argument.kind = ARGUMENT_BUFFER;
    else if (scan_literal(&value, "local"))
        argument.kind = ARGUMENT_LOCAL;
    uint64_t count = 0;
    if (argument.kind != ARGUMENT_VALUE && !scan_number(&value, SIZE_MAX, &count))
        return FAIL(error, "expected the number of elements");
    argument.count = count;
    scan_blanks(&value);
    const bool has_value =
        argument.kind == ARGUMENT_VALUE || (argument.kind == ARGUMENT_BUFFER && *value == '{');
    if (has_value && !tree_scan(header->arena, &value, &argument.value, error))
        return false;
    APPEND(header->arena, run->arguments, argument);
    return expect_end(value, error);
}

static bool read_expected(struct header *header, const char *value, struct error *error)
{
    struct step *run = current_run(header);
    if (!run || run->arguments.count == 0)
        return FAIL(error, "it must follow an 'arg:' line");
    run->arguments.items[run->arguments.count - 1].expected = value;
    return true;
}

static const struct key {
    const char *name;
    bool (*read)(struct header *header, const char *value, struct error *error); // NULL: a note
} keys[] = {
    {"spirvet-case", read_format},
    {"Version", read_version},
    {"version", read_version},
    {"set", read_set},
    {"build", read_build},
    {"run", read_run},
    {"arg", read_argument},
    {"expect", read_expected},
    {"origin", NULL},
    {"target", NULL},
    {"driver", NULL},
    {"driver-id", NULL},
    {"host", NULL},
    {"route", NULL},
    {"outcome", NULL},
    {"class", NULL},
    {"suspect", NULL},
    {"signature", NULL},
    {"features", NULL},
    {"seen", NULL},
    {"opencl-c", NULL},
    {"elsewhere", NULL},
    {"log", NULL},
    {"note", NULL},
};

static bool read_comment(struct header *header, const char *comment, struct error *error)
{
    scan_blanks(&comment);
    const size_t length = strcspn(comment, ": \t");
    const char *value = comment + length;
    if (length == 0 || !scan_literal(&value, ":"))
        return true;
    scan_blanks(&value);
    size_t value_length = strlen(value);
    while (value_length > 0 && strchr(" \t", value[value_length - 1]))
        value_length--;
    value = arena_string(header->arena, value, value_length);

    const char *name = arena_string(header->arena, comment, length);
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        if (!same_string(name, keys[k].name))
            continue;
        if (keys[k].read)
            return keys[k].read(header, value, error) ||
                   FAIL_AT(error, header->line, "%s: %s", name, error->message);
        APPEND(header->arena, header->notes, (struct note){keys[k].name, value});
        return true;
    }
    const bool is_prose =
        strspn(name, "abcdefghijklmnopqrstuvwxyz-") != length || starts_with(value, "//");
    return is_prose ||
           FAIL_AT(error, header->line, "unknown key '%s'; for a remark, use 'note:'", name);
}

static bool read_header(const char *text, struct header *header, struct error *error)
{
    for (header->line = 1; *text; header->line++) {
        const size_t length = strcspn(text, "\n");
        const char *line = arena_string(header->arena, text, strcspn(text, "\r\n"));
        text += length + (text[length] == '\n');
        if (scan_end(&line))
            continue;
        if (*line != ';')
            break;
        if (!read_comment(header, line + strspn(line, ";"), error))
            return false;
    }
    return true;
}

struct test_case *case_parse(struct arena *arena, const char *text, struct error *error)
{
    struct header header = {.arena = arena};
    struct module module;
    if (!read_header(text, &header, error) ||
        !spirv_assemble(arena, text,
                        header.version ? header.version : SPIRV_VERSION(NEWEST_SPIRV_MINOR),
                        &module, error))
        return NULL;
    const char *missing = module.code.count == 0 ? "a module"
                          : !header.has_format   ? "the header line '; spirvet-case: 1'"
                          : !header.version      ? "a header line such as '; Version: 1.2'"
                                                 : NULL;
    if (missing) {
        error_set(error, 0, "not a case file: it lacks %s", missing);
        return NULL;
    }
    struct test_case *test = case_create(arena, &module, &header.launch, error);
    if (test)
        test->notes = header.notes;
    return test;
}

struct test_case *case_load(struct arena *arena, const char *path, struct error *error)
{
    struct text text;
    if (!file_read_text(arena, path, MAX_FILE_BYTES, &text, error))
        return NULL;
    struct test_case *test = case_parse(arena, text.data, error);
    if (!test)
        error_locate(error, path);
    return test;
}
