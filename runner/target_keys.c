#include "runner/target_keys.h"

#include "case/grammar/grammar.h"
#include "case/module.h"
#include "support/files.h"
#include "support/scan.h"
#include "support/shell.h"

#include <stdlib.h>
#include <unistd.h>

struct setting {
    struct arena *arena;
    struct target_config *config;
    const char *value;
    struct error *error;
};

const char *unquote(struct arena *arena, const char *value)
{
    const size_t length = strlen(value);
    const bool is_quoted = length >= 2 && strchr("'\"", value[0]) && value[length - 1] == value[0];
    return is_quoted ? arena_string(arena, value + 1, length - 2) : arena_strdup(arena, value);
}

static bool set_icd(struct setting s)
{
    s.config->icd = unquote(s.arena, s.value);
    return *s.config->icd || FAIL(s.error, "'icd' needs a driver's library");
}

static bool set_variable(struct setting s)
{
    const char *value = unquote(s.arena, s.value);
    const size_t length = strcspn(value, "= \t");
    const char *rest = value + length;
    if (length == 0 || !scan_literal(&rest, "="))
        return FAIL(s.error, "expected env = NAME=VALUE");
    scan_blanks(&rest);
    APPEND(s.arena, s.config->variables,
           arena_format(s.arena, "%.*s=%s", (int)length, value, unquote(s.arena, rest)));
    return true;
}

static bool set_launcher(struct setting s)
{
    return split_words(s.arena, s.value, &s.config->launcher, s.error);
}

static bool set_device(struct setting s)
{
    return parse_number(unquote(s.arena, s.value), NO_DEVICE - 1, &s.config->device) ||
           FAIL(s.error, "'device' takes a number, counted from 0, not '%s'", s.value);
}

static bool set_backend(struct setting s, enum backend backend)
{
    if (s.config->backend != BACKEND_DEVICE && s.config->backend != backend)
        return FAIL(s.error, "[%s] can have only one of 'results', 'compile' and 'transform'",
                    s.config->name);
    s.config->backend = backend;
    return true;
}

static bool set_results(struct setting s)
{
    return strcasecmp(unquote(s.arena, s.value), "none") == 0
               ? set_backend(s, BACKEND_NO_RESULTS)
               : FAIL(s.error, "'results' can only be none, not '%s'", s.value);
}

static bool mentions(const struct strings *words, const char *placeholder)
{
    for (size_t i = 1; i < words->count; i++)
        if (strstr(words->items[i], placeholder))
            return true;
    return false;
}

static bool add_stage(struct setting s, enum backend backend)
{
    struct strings words = {0};
    if (!set_backend(s, backend) || !split_words(s.arena, s.value, &words, s.error))
        return false;
    // People quote a whole command, as they would a string.
    if (words.count == 1) {
        words.count = 0;
        if (!split_words(s.arena, unquote(s.arena, s.value), &words, s.error))
            return false;
    }
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i] && has_word("| || && < > >> 2> 2>&1", words.items[i]))
            return FAIL(s.error,
                        "no shell runs the command, so '%s' means nothing; for several steps, "
                        "repeat the key",
                        words.items[i]);
    const size_t count = s.config->stages.count;
    if (count > 0 && !mentions(&s.config->stages.items[count - 1], OUTPUT_PLACEHOLDER))
        return FAIL(s.error,
                    "the command before this one has no " OUTPUT_PLACEHOLDER " to pass on");
    if (!mentions(&words, INPUT_PLACEHOLDER))
        return FAIL(s.error, "expected a program, and " INPUT_PLACEHOLDER " among its arguments");
    if (backend == BACKEND_TRANSFORM && !mentions(&words, OUTPUT_PLACEHOLDER))
        return FAIL(s.error, "a transform needs " OUTPUT_PLACEHOLDER " among its arguments");
    APPEND(s.arena, s.config->stages, words);
    return true;
}

static bool set_compile(struct setting s)
{
    return add_stage(s, BACKEND_COMPILE);
}

static bool set_transform(struct setting s)
{
    return add_stage(s, BACKEND_TRANSFORM);
}

// Blanks or commas may part them.
static struct strings list_items(struct setting s)
{
    struct strings items = {0};
    char *rest = arena_strdup(s.arena, s.value);
    for (const char *item = NULL; (item = strtok_r(rest, " \t,'\"", &rest));)
        APPEND(s.arena, items, item);
    return items;
}

static bool scan_version(const char **cursor, uint64_t *minor)
{
    return scan_literal(cursor, "1.") && scan_number(cursor, NEWEST_SPIRV_MINOR, minor);
}

static bool set_versions(struct setting s)
{
    const struct strings items = list_items(s);
    bool is_read = items.count > 0;
    for (size_t i = 0; i < items.count && is_read; i++) {
        const char *cursor = items.items[i];
        uint64_t first = 0;
        is_read = scan_version(&cursor, &first);
        uint64_t last = first;
        is_read = is_read && (!scan_literal(&cursor, "-") || scan_version(&cursor, &last)) &&
                  scan_end(&cursor) && first <= last;
        for (; is_read && first <= last; first++)
            s.config->declared.il_versions |= 1U << first;
    }
    return is_read ||
           FAIL(s.error,
                "'spirv' takes versions up to 1.%d, as in '1.0 1.2' or '1.0-1.4', not '%s'",
                NEWEST_SPIRV_MINOR, s.value);
}

static const char *capability_named(const char *name)
{
    for (size_t i = 0; i < grammar_capabilities.count; i++)
        if (strcasecmp(grammar_capabilities.entries[i].name, name) == 0)
            return grammar_capabilities.entries[i].name;
    return NULL;
}

static bool set_capabilities(struct setting s)
{
    const struct strings items = list_items(s);
    struct text names = text_new(s.arena);
    for (size_t i = 0; i < items.count; i++) {
        const char *name = capability_named(items.items[i]);
        if (!name)
            return FAIL(s.error, "SPIR-V has no capability '%s'; they are named like Float64",
                        items.items[i]);
        text_add(&names, "%s ", name);
    }
    s.config->declared.capabilities = names.data;
    return true;
}

static bool set_extensions(struct setting s)
{
    const struct strings items = list_items(s);
    struct text names = text_new(s.arena);
    for (size_t i = 0; i < items.count; i++)
        text_add(&names, "%s ", items.items[i]);
    s.config->declared.extensions = names.data;
    return true;
}

static bool set_address_bits(struct setting s)
{
    uint64_t bits = 0;
    if (!parse_number(unquote(s.arena, s.value), 64, &bits) || (bits != 32 && bits != 64))
        return FAIL(s.error, "'address-bits' is 32 or 64, not '%s'", s.value);
    s.config->declared.address_bits = (uint32_t)bits;
    return true;
}

static bool set_specialization(struct setting s)
{
    const char *value = unquote(s.arena, s.value);
    s.config->declared.freezes_constants = strcasecmp(value, "frozen") == 0;
    return s.config->declared.freezes_constants || strcasecmp(value, "kept") == 0 ||
           FAIL(s.error, "'specialization' is kept or frozen, not '%s'", s.value);
}

static const struct {
    const char *name;
    bool (*set)(struct setting setting);
    bool may_repeat;
} keys[] = {
    {"icd", set_icd, false},
    {"env", set_variable, true},
    {"launcher", set_launcher, false},
    {"device", set_device, false},
    {"results", set_results, false},
    {"compile", set_compile, true},
    {"transform", set_transform, true},
    {"spirv", set_versions, false},
    {"capabilities", set_capabilities, false},
    {"extensions", set_extensions, false},
    {"address-bits", set_address_bits, false},
    {"specialization", set_specialization, false},
};

bool target_key_set(struct arena *arena, struct target_config *config, const char *key,
                    const char *value, uint32_t *given, struct error *error)
{
    struct text names = text_new(arena);
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        text_add(&names, "%s%s",
                 k == 0                   ? ""
                 : k + 1 < COUNT_OF(keys) ? ", "
                                          : " and ",
                 keys[k].name);
        if (strcasecmp(key, keys[k].name) != 0)
            continue;
        if ((*given >> k & 1U) && !keys[k].may_repeat)
            return FAIL(error, "[%s] has '%s' twice", config->name, key);
        *given |= 1U << k;
        return keys[k].set((struct setting){arena, config, value, error});
    }
    return FAIL(error, "unknown key '%s'; the keys are %s", key, names.data);
}

// A command runs in a folder of its own, where a relative path would lead nowhere.
static void anchor_paths(struct arena *arena, struct strings *words)
{
    char *here = getcwd(NULL, 0);
    for (size_t i = 0; here && i < words->count; i++)
        if (*words->items[i] != '/' && strchr(words->items[i], '/') && file_exists(words->items[i]))
            words->items[i] = arena_format(arena, "%s/%s", here, words->items[i]);
    free(here);
}

bool target_keys_finish(struct arena *arena, struct target_config *config, struct error *error)
{
    const struct declarations *declared = &config->declared;
    if (!backend_is_command(config->backend))
        return !(declared->il_versions || declared->address_bits || declared->capabilities ||
                 declared->extensions || declared->freezes_constants) ||
               FAIL(error,
                    "[%s] says what a command takes, but has no 'compile' or 'transform'; a "
                    "driver is asked",
                    config->name);
    if (*config->icd || config->device != NO_DEVICE)
        return FAIL(error, "[%s] is a command, so it can have no 'icd' or 'device'", config->name);
    anchor_paths(arena, &config->launcher);
    for (size_t s = 0; s < config->stages.count; s++)
        anchor_paths(arena, &config->stages.items[s]);
    return true;
}
