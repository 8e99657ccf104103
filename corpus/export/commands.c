// A target's set-up, as commands for a shell and as a targets file.
#include "case/validator.h"
#include "corpus/export/export.h"
#include "runner/command/command.h"
#include "support/shell.h"

#include <ctype.h>
#include <stdlib.h>

static void add_words(struct text *text, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        text_add(text, "%s%s", i ? " " : "", shell_word(text->arena, words->items[i]));
}

// Adds "env NAME=VALUE... ", if there is a variable.
static void add_environment(struct text *text, const struct strings *variables)
{
    if (variables->count == 0)
        return;
    text_add(text, "env ");
    add_words(text, variables);
    text_add(text, " ");
}

// The command runs in another folder than spirvet did.
static const char *validator_path(struct arena *arena)
{
    const char *program = validator_program() ? validator_program() : "spirv-val";
    char *real = *program != '/' && strchr(program, '/') ? realpath(program, NULL) : NULL;
    program = real ? arena_strdup(arena, real) : program;
    free(real);
    return program;
}

const char *tool_command(struct arena *arena, const struct target_config *config,
                         enum tool_failure failure)
{
    struct text text = text_new(arena);
    const char *input = "module.spv";
    for (size_t s = 0; s < config->stages.count; s++) {
        const char *output =
            s + 1 < config->stages.count ? arena_format(arena, "stage%zu", s + 1) : "output.spv";
        const struct strings words = stage_words(arena, config, s, input, output);
        text_add(&text, "%s%s", s ? " &&\n" : "", failure == TOOL_HANGS ? "timeout 120 " : "");
        add_environment(&text, &config->variables);
        add_words(&text, &words);
        input = output;
    }
    if (failure == TOOL_OUTPUT_INVALID)
        text_add(&text, " &&\n%s %s", shell_word(arena, validator_path(arena)), input);
    return text.data;
}

const char *host_command(struct arena *arena, const struct target_config *config)
{
    struct text text = text_new(arena);
    struct strings variables = {0};
    if (*config->icd) {
        text_add(&text, "mkdir -p vendors && printf '%%s\\n' %s >vendors/driver.icd\n",
                 shell_word(arena, config->icd));
        APPEND(arena, variables, "OCL_ICD_VENDORS=./vendors/");
    }
    strings_add_all(arena, &variables, &config->variables);
    add_environment(&text, &variables);
    add_words(&text, &config->launcher);
    text_add(&text, "%s./a.out", config->launcher.count ? " " : "");
    return text.data;
}

// Not a shell's quotes, inside which " ;" would still start a comment.
static void add_key(struct text *text, const char *key, const struct strings *words)
{
    text_add(text, "%s =", key);
    for (size_t i = 0; i < words->count; i++) {
        const char *next = words->items[i];
        text_add(text, " ");
        for (; *next; next++)
            text_add(text, "%s%c", strchr(" \t;#'\"\\", *next) ? "\\" : "", *next);
        if (next == words->items[i] || isblank((unsigned char)next[-1]))
            text_add(text, "''");
    }
    text_add(text, "\n");
}

const char *transform_section(struct arena *arena, const struct target_config *config,
                              const struct test_case *test)
{
    struct text text = text_new(arena);
    if (validator_program())
        text_add(&text, "spirv-val = \"%s\"\n", printable(arena, validator_path(arena)));
    text_add(&text, "[%s]\n", config->name);
    for (size_t i = 0; i < config->variables.count; i++) {
        const char *variable = config->variables.items[i];
        const int length = (int)strcspn(variable, "=") + 1;
        text_add(&text, "env = %.*s\"%s\"\n", length, variable, variable + length);
    }
    if (config->launcher.count > 0)
        add_key(&text, "launcher", &config->launcher);
    for (size_t s = 0; s < config->stages.count; s++)
        add_key(&text, "transform", &config->stages.items[s]);
    text_add(&text, "address-bits = %u\n", test->module.address_bits);
    if (config->declared.capabilities)
        text_add(&text, "capabilities = %s\n", config->declared.capabilities);
    if (config->declared.extensions)
        text_add(&text, "extensions = %s\n", config->declared.extensions);
    if (config->declared.freezes_constants)
        text_add(&text, "specialization = frozen\n");
    return text.data;
}
