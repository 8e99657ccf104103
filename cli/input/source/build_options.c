#include "cli/input/source/build_options.h"

#include "case/legality/legality.h"
#include "cli/input/source/lines.h"
#include "runner/target_config.h"
#include "support/shell.h"

#include <ctype.h>
#include <stdlib.h>

// Clang gets no option but these, -D and -I, so none can make it load code or write a file.
static const char languages[] = "CL1.0 CL1.1 CL1.2 CL2.0 CL3.0";
static const char changing_module[] =
    "-g -cl-single-precision-constant -cl-denorms-are-zero -cl-mad-enable -cl-no-signed-zeros "
    "-cl-fp32-correctly-rounded-divide-sqrt -cl-unsafe-math-optimizations -cl-finite-math-only "
    "-cl-fast-relaxed-math -cl-uniform-work-group-size";

bool is_plain_word(const char *word)
{
    for (; *word; word++)
        if (!isgraph((unsigned char)*word) || strchr("\"'\\", *word))
            return false;
    return true;
}

static bool add_macro(struct arena *arena, const char *macro, struct build_options *options,
                      struct error *error)
{
    // Clang would read "@FILE" as a file of more options.
    if (!isalpha((unsigned char)*macro) && *macro != '_')
        return FAIL(error, "-D needs the name of a macro, not '%s'", macro);
    const int name = (int)strcspn(macro, "=");
    if (is_plain_word(macro))
        APPEND(arena, options->macros, arena_format(arena, "-D%s", macro));
    else
        options->prelude = arena_format(arena, "%s#define %.*s %s\n", options->prelude, name, macro,
                                        macro[name] ? macro + name + 1 : "1");
    return true;
}

static void add_folder(struct arena *arena, const char *folder, struct build_options *options)
{
    // Compilers ignore one that does not exist.
    char *real = realpath(folder, NULL);
    if (real)
        APPEND(arena, options->folders, arena_strdup(arena, real));
    free(real);
}

static bool set_language(const char *option, struct build_options *options, struct error *error)
{
    options->language = option;
    return has_word(languages, option + strlen("-cl-std=")) ||
           FAIL(error, "spirvet does not know %s; the versions are %s", option, languages);
}

static bool is_harmless(const char *option, struct error *error)
{
    struct step build = {.kind = STEP_BUILD, .options = option};
    return check_file_options(&(struct launch){.steps = {&build, 1, 1}}, error);
}

static void add_other(struct arena *arena, const char *word, struct build_options *options)
{
    struct error error;
    if (is_plain_word(word) && has_word(changing_module, word))
        APPEND(arena, options->for_clang, word);
    else if (!is_harmless(word, &error))
        APPEND(arena, options->unknown, word);
    options->for_module = arena_format(arena, strchr(word, ' ') ? "%s%s\"%s\"" : "%s%s%s",
                                       options->for_module, *options->for_module ? " " : "", word);
}

bool build_options_sort(struct arena *arena, const char *line, bool is_trusted,
                        struct build_options *options, struct error *error)
{
    *options = (struct build_options){.prelude = "", .for_module = ""};
    struct strings words = {0};
    if (!split_words(arena, line, &words, error))
        return FAIL(error, "in the build options, %s", error->message);
    for (size_t w = 0; w < words.count; w++) {
        const char *word = words.items[w];
        const bool is_macro = starts_with(word, "-D");
        const bool is_language = starts_with(word, "-cl-std=");
        if (!is_trusted && !is_macro && !is_language && !is_harmless(word, error))
            return false;
        if (is_language && !set_language(word, options, error))
            return false;
        if (!is_macro && !starts_with(word, "-I")) {
            if (!is_language && *word)
                add_other(arena, word, options);
            continue;
        }
        if (!word[2] && ++w == words.count)
            return FAIL(error, "the build option %s needs a value", word);
        const char *value = word[2] ? word + 2 : words.items[w];
        if (!is_macro)
            add_folder(arena, value, options);
        else if (!add_macro(arena, value, options, error))
            return false;
    }
    return true;
}
