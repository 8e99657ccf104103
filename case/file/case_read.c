// Reads a case file. The header is the comment lines before the first instruction. A line
// "; word: ..." whose word is in lower case is a key; any other comment is prose.
#include "case/file/case_file.h"

#include "case/debug_info.h"
#include "case/file/forms.h"
#include "case/file/header_steps.h"
#include "case/file/launch_text.h"
#include "case/legality/legality.h"
#include "case/legality/limits.h"
#include "case/spirv_tools.h"
#include "case/validator.h"
#include "support/files.h"
#include "support/scan.h"

#include <inttypes.h>
#include <strings.h>

static bool read_format(struct header *header, const char *value, struct error *error)
{
    uint64_t format = 0;
    if (!parse_number(value, UINT64_MAX, &format) || format == 0)
        return FAIL(error, "expected a format version, as in 'spirvet-case: 1'");
    if (format > CASE_FORMAT_VERSION)
        return FAIL(error, "case format %" PRIu64 " needs a newer spirvet; this one reads up to %d",
                    format, CASE_FORMAT_VERSION);
    header->is_format_late |= !header->has_format && header->line > 1;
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

static const struct key {
    const char *name;
    bool (*read)(struct header *header, const char *value, struct error *error); // NULL: a note
} keys[] = {
    {"spirvet-case", read_format},
    {"Version", read_version},
    {"version", read_version},
    {"program", read_program},
    {"set", read_set},
    {"refused-set", read_refused_set},
    {"build", read_build},
    {"compile-and-link", read_compile_and_link},
    {"compile-kernels", read_compile_kernels},
    {"run", read_run},
    {"arg", read_argument},
    {"svm", read_svm_buffer},
    {"refused-arg", read_refused_argument},
    {"expect", read_expected},
    {"origin", NULL},
    {"target", NULL},
    {"driver", NULL},
    {"driver-id", NULL},
    {"host", NULL},
    {"route", NULL},
    {"backend", NULL},
    {"notice", NULL},
    {"outcome", NULL},
    {"class", NULL},
    {"suspect", NULL},
    {"signature", NULL},
    {"phase", NULL},
    {"detail", NULL},
    {"symptom", NULL},
    {"pattern", NULL},
    {"instructions", NULL},
    {"builds", NULL},
    {"checksum", NULL},
    {"features", NULL},
    {"seen", NULL},
    {"needs", NULL},
    {"reproduces", NULL},
    {"opencl-c", NULL},
    {"passes", NULL},
    {"still-fails", NULL},
    {"nearest-pass", NULL},
    {"elsewhere", NULL},
    {"elsewhere-id", NULL},
    {"bytes", NULL},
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
        // Taken as prose, "Set:" would silently give another launch.
        if (keys[k].read && keys[k].read != read_version && header->has_format &&
            strcasecmp(name, keys[k].name) == 0 && !same_string(name, keys[k].name))
            return FAIL_AT(error, header->line, "write the key '%s' in lower case", name);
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
    // Only a case file claims all the keys; a pasted module's comments are its author's.
    return is_prose || !header->has_format ||
           FAIL_AT(error, header->line, "unknown key '%s'; for a remark, use 'note:'", name);
}

static bool read_header(const char *text, struct header *header, struct error *error)
{
    for (header->line = 1; *text; header->line++) {
        if (header->line > MAX_HEADER_LINES)
            return FAIL_AT(error, header->line, "the header is past the limit of %d lines",
                           MAX_HEADER_LINES);
        const size_t length = strcspn(text, "\n");
        const char *line = arena_string(header->arena, text, strcspn(text, "\r\n"));
        text += length + (text[length] == '\n');
        if (scan_end(&line))
            continue;
        if (*line != ';')
            break;
        if (!read_comment(header, line + strspn(line, ";"), error))
            return false;
        if (header->launch.steps.count > MAX_STEPS)
            return FAIL_AT(error, header->line, "the launch is past the limit of %d steps",
                           MAX_STEPS);
    }
    return true;
}

static bool assemble(struct arena *arena, const char *text, uint32_t version, struct module *module,
                     struct error *error)
{
    if (!spirv_assemble(arena, text, version ? version : SPIRV_VERSION(NEWEST_SPIRV_MINOR), module,
                        error))
        return false;
    if (module->code.count == 0)
        return FAIL(error, "it lacks a module: there is no instruction");
    // Assembly carries no version, and most drivers refuse the newest. If none validates, it stays
    // at the newest, where the error is not about the version.
    for (uint32_t minor = SPIRV_MINOR(module_least_version(module));
         !version && minor <= NEWEST_SPIRV_MINOR; minor++) {
        module->version = SPIRV_VERSION(minor);
        const enum validity validity = spirv_validity(arena, module, error);
        if (validity != INVALID)
            return validity == VALID;
    }
    return true;
}

static bool read_text(struct arena *arena, const char *text, struct case_source *source,
                      struct error *error)
{
    struct header header = {.arena = arena};
    if (!read_header(text, &header, error))
        return false;
    // The lines before it were read as leniently as a pasted module's.
    if (header.is_format_late) {
        header = (struct header){.arena = arena, .has_format = true};
        if (!read_header(text, &header, error))
            return false;
    }
    if (!assemble(arena, text, header.version, &source->module, error))
        return false;
    source->launch = header.launch;
    source->notes = header.notes;
    source->is_case_file = header.has_format;
    return header.version || !header.has_format ||
           FAIL(error, "not a case file: it lacks a header line such as '; Version: 1.2'");
}

static bool read_binary(struct arena *arena, const struct text *contents, bool is_swapped,
                        struct case_source *source, struct error *error)
{
    if (contents->length % sizeof(uint32_t) != 0)
        return FAIL(error,
                    "broken SPIR-V: %zu bytes are no whole number of words; is it cut short?",
                    contents->length);
    struct words words = {.items = arena_copy(arena, contents->data, contents->length),
                          .count = contents->length / sizeof(uint32_t)};
    for (size_t i = 0; is_swapped && i < words.count; i++)
        words.items[i] = __builtin_bswap32(words.items[i]);
    source->is_binary = true;
    source->had_legacy_debug_info = strip_legacy_debug_info(&words);
    return spirv_parse(arena, words, &source->module, error);
}

static bool read_contents(struct arena *arena, const char *path, struct text *contents,
                          struct case_source *source, struct error *error)
{
    const uint32_t magic = (uint32_t)load_little_endian((const uint8_t *)contents->data,
                                                        MIN(contents->length, sizeof magic));
    const bool is_swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic == SpvMagicNumber || is_swapped)
        return read_binary(arena, contents, is_swapped, source, error);
    enum file_form form = FORM_MODULE;
    if (!file_form_of(path, contents, &form, error) || !text_make_plain(contents, error))
        return false;
    return form == FORM_MODULE ? read_text(arena, contents->data, source, error)
                               : FAIL(error, "it is source, and this needs a module; "
                                             "'spirvet replay FILE -o CASE.spvasm' makes one");
}

bool case_source_parse(struct arena *arena, const char *path, struct text *contents,
                       struct case_source *source, struct error *error)
{
    *source = (struct case_source){0};
    if (read_contents(arena, path, contents, source, error))
        return true;
    error_locate(error, path);
    return false;
}

bool case_source_load(struct arena *arena, const char *path, struct case_source *source,
                      struct error *error)
{
    struct text contents;
    return file_read(arena, path, MAX_FILE_BYTES, &contents, error) &&
           case_source_parse(arena, path, &contents, source, error);
}

struct test_case *case_parse(struct arena *arena, const char *text, struct error *error)
{
    struct case_source source = {0};
    if (!read_text(arena, text, &source, error))
        return NULL;
    if (!source.is_case_file) {
        error_set(error, 0, "not a case file: it lacks the header line '; spirvet-case: 1'");
        return NULL;
    }
    struct test_case *test = case_of_module(arena, &source.module, &source.launch, error);
    for (size_t s = 0; test && s < test->launch.steps.count; s++) {
        struct step *run = &test->launch.steps.items[s];
        if (run->kind == STEP_RUN && !resolve_arguments(arena, test, run, error))
            return NULL;
    }
    if (test && test->launch.steps.count == 0)
        error_set(error, 0, "the launch has no 'run:' line");
    if (!test || test->launch.steps.count == 0 || !check_launch(test, error))
        return NULL;
    test->notes = source.notes;
    return test;
}

bool case_parse_notes(struct arena *arena, const char *text, struct notes *notes,
                      struct error *error)
{
    struct header header = {.arena = arena};
    const bool is_read = read_header(text, &header, error);
    *notes = header.notes;
    return is_read;
}

bool case_parse_launch(struct arena *arena, const char *text, struct launch *launch,
                       struct error *error)
{
    struct header header = {.arena = arena};
    const bool is_read = read_header(text, &header, error);
    *launch = header.launch;
    return is_read;
}

struct test_case *case_load(struct arena *arena, const char *path, struct error *error)
{
    struct text text;
    if (!file_read_text(arena, path, MAX_FILE_BYTES, &text, error))
        return NULL;
    struct test_case *test = case_parse(arena, text.data, error);
    if (test && check_file_options(&test->launch, error))
        return test;
    error_locate(error, path);
    return NULL;
}
