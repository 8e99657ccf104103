#include "cli/options.h"

#include "cli/option_table.h"
#include "fuzzers/console.h"
#include "support/scan.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_BATCH = 64 };

static bool has_option(const struct command *command, const struct option_row *option)
{
    return option->is_for_all || has_word(command->options, option->name);
}

void command_print_help(const struct command *command)
{
    struct arena arena = {0};
    struct options unused = {0};
    const struct option_table table = option_table(&arena, &unused);
    printf("usage: spirvet %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    for (size_t r = 0; r < table.count; r++) {
        const struct option_row *option = &table.rows[r];
        if (has_option(command, option))
            printf("  --%s%-*s %s\n", option->name, 18 - (int)strlen(option->name), option->value,
                   option->help);
    }
    arena_free(&arena);
}

static bool parse_duration(const char *text, double *seconds, struct error *error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},     {"s", 1},    {"ms", 1e-3}, {"m", 60},
                 {"min", 60}, {"h", 3600}, {"d", 86400}};
    char *unit = NULL;
    const double number = strtod(text, &unit);
    for (size_t u = 0; u < COUNT_OF(units) && number > 0 && isfinite(number); u++) {
        if (isdigit((unsigned char)*text) && same_string(unit, units[u].name)) {
            *seconds = number * units[u].seconds;
            return true;
        }
    }
    return FAIL(error, "expected a time above 0, such as 90s, 5m, 2h or 7d");
}

static bool parse_count(const char *text, uint64_t most, uint64_t *count, struct error *error)
{
    return (parse_number(text, most, count) && *count > 0) ||
           FAIL(error, "expected a whole number from 1 to %llu", (unsigned long long)most);
}

static bool apply(struct arena *arena, const struct option_row *option, const char *value,
                  struct options *options, struct error *error)
{
    if ((option->path || option->paths) && !*value)
        return FAIL(error, "expected a path");
    const char **one = option->path ? option->path : option->text;
    struct strings *several = option->paths ? option->paths : option->list;
    if (option->flag)
        *option->flag = true;
    if (one)
        *one = value;
    if (several)
        APPEND(arena, *several, value);
    if (option->tags)
        return tags_add(option->tags, value, strlen(value), error);
    if (option->seconds)
        return parse_duration(value, option->seconds, error);
    if (option->count)
        return parse_count(value, option->most, option->count, error);
    return !option->parse || option->parse(arena, value, options, error);
}

// The last value holds, so that a script can override its defaults. Nobody expects numbers to add
// up, but files and names might.
static void mention_replaced(const struct option_row *option, const char *earlier,
                             const char *value)
{
    const bool is_number = *option->value && has_word("N I/N TIME X[,Y,Z]", option->value + 1);
    if (!is_number && !ends_with(option->help, "; repeatable") && !same_string(earlier, value))
        console_say("spirvet: --%s takes one value, so '%s' replaces '%s'", option->name, value,
                    earlier);
}

// getopt_long() returns this plus an option's row, clear of the short options.
enum { FIRST_LONG_CODE = 256 };

struct getopt_lists {
    struct text letters;
    struct option *names;
};

static struct getopt_lists getopt_lists(struct arena *arena, const struct command *command,
                                        struct option_table table)
{
    struct getopt_lists lists = {text_new(arena), NEW(arena, struct option, table.count + 1)};
    text_add(&lists.letters, ":");
    size_t count = 0;
    for (size_t r = 0; r < table.count; r++) {
        const struct option_row *option = &table.rows[r];
        const char form = *option->value;
        if (!has_option(command, option))
            continue;
        lists.names[count++] = (struct option){option->name,
                                               !form         ? no_argument
                                               : form == '[' ? optional_argument
                                                             : required_argument,
                                               NULL, FIRST_LONG_CODE + (int)r};
        if (option->letter)
            text_add(&lists.letters, "%c%s", option->letter, form ? ":" : "");
    }
    return lists;
}

static size_t row_of_code(struct option_table table, int code)
{
    size_t r = 0;
    while (code != FIRST_LONG_CODE + (int)r && code != table.rows[r].letter)
        r++;
    return r;
}

bool options_parse(struct arena *arena, const struct command *command, int argc, char **argv,
                   struct options *options, struct error *error)
{
    *options = (struct options){
        .timeout = DEFAULT_TIMEOUT,
        .profile_name = "all",
        .mask = mask_default(),
        .seconds = INFINITY,
        .cases = UINT64_MAX,
        .batch = DEFAULT_BATCH,
    };
    const struct option_table table = option_table(arena, options);
    const struct getopt_lists lists = getopt_lists(arena, command, table);
    const char **given = NEW(arena, const char *, table.count);
    for (int code = 0;
         (code = getopt_long(argc, argv, lists.letters.data, lists.names, NULL)) != -1;) {
        if (code == ':')
            return FAIL(error, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
            return FAIL(error, "%s has no option -%c", command->name, optopt);
        if (code == '?')
            return FAIL(error, "%s has no option %s", command->name, argv[optind - 1]);
        const size_t row = row_of_code(table, code);
        const struct option_row *option = &table.rows[row];
        const char *value = optarg ? optarg : "";
        if (given[row] && !*option->value)
            continue;
        if (given[row])
            mention_replaced(option, given[row], value);
        given[row] = value;
        if (!apply(arena, option, value, options, error))
            return optarg && FAIL(error, "--%s '%s': %s", option->name, value, error->message);
    }
    for (; optind < argc; optind++)
        APPEND(arena, options->files, argv[optind]);
    return command->takes_files || options->files.count == 0 ||
           FAIL(error, "%s takes no argument such as '%s'", command->name, options->files.items[0]);
}
