#include "cli/options.h"

#include "case/file/launch_text.h"
#include "cli/data_folder.h"
#include "fuzzers/campaign/batches.h"
#include "fuzzers/console.h"
#include "support/scan.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_JOBS = 1024, DEFAULT_BATCH = 64 };

enum option_id {
    OPTION_TARGETS,
    OPTION_TARGET,
    OPTION_ROUTE,
    OPTION_JOBS,
    OPTION_TIMEOUT,
    OPTION_SEED,
    OPTION_COUNT,
    OPTION_PROFILE,
    OPTION_WITH,
    OPTION_WITHOUT,
    OPTION_MASK,
    OPTION_TIME,
    OPTION_CASES,
    OPTION_BATCH,
    OPTION_SHARD,
    OPTION_GUIDED,
    OPTION_SHRINK_INPUTS,
    OPTION_CORPUS,
    OPTION_KNOWN,
    OPTION_REGRESSIONS,
    OPTION_SPEC,
    OPTION_KERNEL,
    OPTION_ARG,
    OPTION_GLOBAL,
    OPTION_LOCAL,
    OPTION_OFFSET,
    OPTION_BUILD_OPTIONS,
    OPTION_BUILD_ONLY,
    OPTION_CLANG,
    OPTION_LLVM_SPIRV,
    OPTION_INTERESTING,
    OPTION_FAILS_WITH,
    OPTION_SHOW_SOURCE,
    OPTION_CHOICES,
    OPTION_DEBUG,
    OPTION_VERBOSE,
    OPTION_KEEP_TEMPS,
    OPTION_SUITE,
    OPTION_STATS,
    OPTION_CTS,
    OPTION_REPRO,
    OPTION_PIGLIT,
    OPTION_STRICT,
    OPTION_TABLE,
    OPTION_GPUS,
    OPTION_BASELINE,
    OPTION_FLAKES,
    OPTION_SKIPS,
    OPTION_NEW_BASELINE,
    OPTION_COMPARE,
    OPTION_JUNIT,
    OPTION_HTML,
    OPTION_STATUS,
    OPTION_LINK,
    OPTION_NOTE,
    OPTION_SAME_AS,
    OPTION_SPLIT,
    OPTION_UNDO,
    OPTION_OUTPUT,
    OPTION_JSON,
    OPTION_SPIRV_VAL,
    OPTION_HELP,
};

static const struct description {
    const char *name;
    const char *value; // "" for none; in brackets if optional
    const char *help;
} descriptions[] = {
    [OPTION_TARGETS] = {"targets", " FILE", "take targets from FILE, not from what is installed"},
    [OPTION_TARGET] = {"target", " NAME", "use only this target; repeatable"},
    [OPTION_ROUTE] = {"route", " R", "il, source or both (default: il where the device takes it)"},
    [OPTION_JOBS] = {"jobs", " N", "cases to run at once (default: by processors and targets)"},
    [OPTION_TIMEOUT] = {"timeout", " TIME", "when an OpenCL call counts as hung (default: 10s)"},
    [OPTION_SEED] = {"seed", " N", "the first seed"},
    [OPTION_COUNT] = {"count", " N", "how many cases (default: 1; with --stats, 10000)"},
    [OPTION_PROFILE] = {"profile", " P",
                        "all (the default), data, structs, spec-constants or compute"},
    [OPTION_WITH] = {"with", " TAG,...",
                     "aim at opcodes, OpenCL.std names or features; repeatable"},
    [OPTION_WITHOUT] = {"without", " TAG,...", "make no case that has one of these; repeatable"},
    [OPTION_MASK] = {"mask", " MASK", "features and limits, as in a case file's origin line"},
    [OPTION_TIME] = {"time", " TIME", "stop after TIME, such as 90s, 5m, 2h or 7d"},
    [OPTION_CASES] = {"cases", " N", "stop after N cases on each target"},
    [OPTION_BATCH] = {"batch", " N", "the most cases in one build (default: 64)"},
    [OPTION_SHARD] = {"shard", " I/N", "take every Nth seed, from the Ith; I counts from 0"},
    [OPTION_GUIDED] = {"guided", "", "let libFuzzer mutate the inputs that covered something new"},
    [OPTION_SHRINK_INPUTS] = {"shrink-inputs", "",
                              "run only --guided's kept inputs, and remove those that add nothing"},
    [OPTION_CORPUS] = {"corpus", " DIR", "the corpus folder (default: spirvet-corpus)"},
    [OPTION_KNOWN] = {"known", " DIR", "a corpus or folder of cases that are not new; repeatable"},
    [OPTION_REGRESSIONS] = {"regressions", "", "take the cases that come with spirvet"},
    [OPTION_SPEC] = {"spec", " ID=HEX", "set a SpecId to bytes in memory order; repeatable"},
    [OPTION_KERNEL] = {"kernel", " NAME", "run only this kernel"},
    [OPTION_ARG] = {"arg", " N=VALUE",
                    "argument N: 1.5, '{1, 2}', 'buffer 8', 'bytes 2a00'; repeatable"},
    [OPTION_GLOBAL] = {"global", " X[,Y,Z]", "the global work size"},
    [OPTION_LOCAL] = {"local", " X[,Y,Z]", "the work-group size"},
    [OPTION_OFFSET] = {"offset", " X[,Y,Z]", "the global offset"},
    [OPTION_BUILD_OPTIONS] = {"build-options", " S", "options for clBuildProgram"},
    [OPTION_BUILD_ONLY] = {"build-only", "", "compile every kernel, and run none"},
    [OPTION_CLANG] = {"clang", " PATH", "compile source files with this program"},
    [OPTION_LLVM_SPIRV] = {"llvm-spirv", " PATH", "translate clang's bitcode with this program"},
    [OPTION_INTERESTING] = {"interesting", " CMD",
                            "keep a candidate if CMD exits 0 on it, and use no driver"},
    [OPTION_FAILS_WITH] = {"fails-with", " TEXT",
                           "for C-Vise: exit 0 only if the case is defined, and fails with TEXT"},
    [OPTION_SHOW_SOURCE] = {"show-source", "", "print the case as OpenCL C, and run nothing"},
    [OPTION_CHOICES] = {"choices", " FILE", "run what a libFuzzer artifact generates; repeatable"},
    [OPTION_DEBUG] = {"debug", "[=COMMAND]",
                      "one foreground worker with no time-out, behind COMMAND"},
    [OPTION_VERBOSE] = {"verbose", "",
                        "show all of a folder's results, and all that a driver prints"},
    [OPTION_KEEP_TEMPS] = {"keep-temps", "", "keep the temporary files of a run on each target"},
    [OPTION_SUITE] = {"suite", "", "write the fixed conformance cases, not random ones"},
    [OPTION_STATS] = {"stats", "",
                      "count instructions, features and pairs of features, and write no case"},
    [OPTION_CTS] = {"cts", " CHECKOUT", "add tests to this OpenCL-CTS checkout"},
    [OPTION_REPRO] = {"repro", " DIR", "write a folder for each case in DIR"},
    [OPTION_PIGLIT] = {"piglit", " DIR", "write tests for Piglit's cl-program-tester in DIR"},
    [OPTION_STRICT] = {"strict", "", "leave out cases that rest on a convention"},
    [OPTION_TABLE] = {"table", "", "print only a table of files by targets"},
    [OPTION_GPUS] = {"gpus", " N",
                     "use only GPUs, and refuse to run if a driver shows more than N"},
    [OPTION_BASELINE] = {"baseline", " FILE",
                         "the expected failures, as lines NAME,Status; repeatable"},
    [OPTION_FLAKES] = {"flakes", " FILE",
                       "patterns of names whose results do not count; repeatable"},
    [OPTION_SKIPS] = {"skips", " FILE", "patterns of names that are not run; repeatable"},
    [OPTION_NEW_BASELINE] = {"new-baseline", " FILE",
                             "write the baseline that this run would meet"},
    [OPTION_COMPARE] = {"compare", " OLD,NEW", "list what differs between these two targets"},
    [OPTION_JUNIT] = {"junit", " FILE", "write the results as JUnit XML"},
    [OPTION_HTML] = {"html", " FILE", "write one self-contained page"},
    [OPTION_STATUS] = {"status", " S", "open, reported, wontfix or invalid"},
    [OPTION_LINK] = {"link", " URL", "where the bug is tracked; '' removes the link"},
    [OPTION_NOTE] = {"note", " TEXT", "a remark for the reports; '' removes the note"},
    [OPTION_SAME_AS] = {"same-as", " BUG", "make it a duplicate of this other bug"},
    [OPTION_SPLIT] = {"split", "", "take this case, or this target's bug, out of its row"},
    [OPTION_UNDO] = {"undo", "[=ID]",
                     "take back the bug's latest decision, or the one with this id"},
    [OPTION_OUTPUT] = {"output", " PATH", "where to write; also -o"},
    [OPTION_JSON] = {"json", "", "print JSON"},
    [OPTION_SPIRV_VAL] = {"spirv-val", " PATH", "validate with this program, not the built-in one"},
    [OPTION_HELP] = {"help", "", "print this help"},
};

static bool has_option(const struct command *command, size_t id)
{
    return id == OPTION_HELP || id == OPTION_SPIRV_VAL ||
           has_word(command->options, descriptions[id].name);
}

void command_print_help(const struct command *command)
{
    printf("usage: spirvet %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    for (size_t id = 0; id < COUNT_OF(descriptions); id++) {
        const struct description *option = &descriptions[id];
        if (has_option(command, id))
            printf("  --%s%-*s %s\n", option->name, 18 - (int)strlen(option->name), option->value,
                   option->help);
    }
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

static bool parse_shard(const char *text, struct options *options, struct error *error)
{
    return (scan_number(&text, UINT32_MAX, &options->shard) && scan_literal(&text, "/") &&
            parse_number(text, UINT32_MAX, &options->shards) && options->shard < options->shards) ||
           FAIL(error, "expected I/N with I from 0 to N-1, such as 0/4");
}

static bool parse_routes(const char *text, enum routes *routes, struct error *error)
{
    *routes = same_string(text, "il")       ? ROUTES_IL
              : same_string(text, "source") ? ROUTES_SOURCE
                                            : ROUTES_BOTH;
    return *routes != ROUTES_BOTH || same_string(text, "both") ||
           FAIL(error, "expected il, source or both");
}

static bool parse_sizes(const char *text, size_t sizes[3], size_t *dimensions, struct error *error)
{
    memset(sizes, 0, 3 * sizeof *sizes);
    *dimensions = scan_sizes(&text, sizes);
    return (*dimensions && scan_end(&text)) ||
           FAIL(error, "expected one to three sizes above 0, as in 8,4");
}

static bool parse_offsets(const char *text, struct launch_overrides *launch, struct error *error)
{
    memset(launch->offset, 0, sizeof launch->offset);
    launch->offset_dimensions = scan_offsets(&text, launch->offset);
    return (launch->offset_dimensions && scan_end(&text)) ||
           FAIL(error, "expected one to three whole numbers, as in 100,0");
}

static bool parse_override(struct arena *arena, const char *text, struct launch_overrides *launch,
                           struct error *error)
{
    struct argument_override override;
    if (!scan_number(&text, UINT32_MAX, &override.position) || !scan_literal(&text, "="))
        return FAIL(error, "expected N=VALUE, with N counted from 0");
    if (!parse_argument(arena, text, &override.argument, error))
        return false;
    APPEND(arena, launch->arguments, override);
    return true;
}

static bool parse_compared(struct arena *arena, const char *text, struct options *options,
                           struct error *error)
{
    scan_blanks(&text);
    options->old_target = arena_string(arena, text, strcspn(text, ", "));
    text += strlen(options->old_target);
    const bool has_comma = scan_literal(&text, ",");
    scan_blanks(&text);
    options->new_target = arena_string(arena, text, strcspn(text, ", "));
    text += strlen(options->new_target);
    return (has_comma && scan_end(&text) && *options->old_target && *options->new_target &&
            !same_string(options->old_target, options->new_target)) ||
           FAIL(error, "expected the names of two targets, as in old,new");
}

static bool parse_path(const char *text, const char **path, struct error *error)
{
    *path = text;
    return *text || FAIL(error, "expected a path");
}

static bool add_path(struct arena *arena, const char *text, struct strings *paths,
                     struct error *error)
{
    APPEND(arena, *paths, text);
    return *text || FAIL(error, "expected a path");
}

static bool add_regressions(struct arena *arena, struct strings *files, struct error *error)
{
    const char *data = data_folder(arena, error);
    if (data)
        APPEND(arena, *files, arena_format(arena, "%s/regressions", data));
    return data != NULL;
}

static bool apply_to_launch(struct arena *arena, enum option_id id, const char *value,
                            struct launch_overrides *launch, struct error *error)
{
    struct step set;
    switch (id) {
    case OPTION_SPEC:
        if (!parse_set_step(arena, value, &set, error))
            return false;
        APPEND(arena, launch->sets.steps, set);
        return true;
    case OPTION_KERNEL:
        launch->kernel = value;
        return true;
    case OPTION_ARG:
        return parse_override(arena, value, launch, error);
    case OPTION_GLOBAL:
        return parse_sizes(value, launch->global, &launch->global_dimensions, error);
    case OPTION_LOCAL:
        return parse_sizes(value, launch->local, &launch->local_dimensions, error);
    case OPTION_OFFSET:
        return parse_offsets(value, launch, error);
    default:
        launch->build_options = value;
        return true;
    }
}

static bool apply_to_triage(enum option_id id, const char *value, struct triage_options *triage,
                            struct error *error)
{
    switch (id) {
    case OPTION_STATUS:
        triage->has_status = true;
        return bug_status_parse(value, &triage->status) ||
               FAIL(error, "expected open, reported, wontfix or invalid%s",
                    same_string(value, bug_status_name(BUG_FIXED))
                        ? "; a bug is fixed once 'spirvet minimize --corpus DIR' or a campaign "
                          "has seen its cases pass"
                        : "");
    case OPTION_LINK:
        triage->link = value;
        return true;
    case OPTION_NOTE:
        triage->note = value;
        return true;
    case OPTION_SAME_AS:
        triage->same_as = value;
        return true;
    case OPTION_SPLIT:
        return triage->splits = true;
    default:
        triage->undo = value;
        return true;
    }
}

// Where the value of an option that takes a path goes, or NULL.
static const char **path_of(enum option_id id, struct options *options)
{
    const char **const paths[OPTION_HELP + 1] = {[OPTION_TARGETS] = &options->targets_file,
                                                 [OPTION_SPIRV_VAL] = &options->validator,
                                                 [OPTION_CORPUS] = &options->corpus,
                                                 [OPTION_CTS] = &options->cts,
                                                 [OPTION_REPRO] = &options->repro,
                                                 [OPTION_PIGLIT] = &options->piglit,
                                                 [OPTION_NEW_BASELINE] = &options->new_baseline,
                                                 [OPTION_JUNIT] = &options->junit,
                                                 [OPTION_HTML] = &options->html,
                                                 [OPTION_OUTPUT] = &options->output,
                                                 [OPTION_CLANG] = &options->clang,
                                                 [OPTION_LLVM_SPIRV] = &options->llvm_spirv};
    return paths[id];
}

// What an option that only turns something on sets, or NULL.
static bool *flag_of(enum option_id id, struct options *options)
{
    bool *const flags[OPTION_HELP + 1] = {[OPTION_SHOW_SOURCE] = &options->shows_source,
                                          [OPTION_BUILD_ONLY] = &options->launch.only_builds,
                                          [OPTION_VERBOSE] = &options->is_verbose,
                                          [OPTION_KEEP_TEMPS] = &options->keeps_temps,
                                          [OPTION_GUIDED] = &options->is_guided,
                                          [OPTION_SUITE] = &options->is_suite,
                                          [OPTION_STATS] = &options->is_stats,
                                          [OPTION_STRICT] = &options->is_strict,
                                          [OPTION_TABLE] = &options->is_table,
                                          [OPTION_JSON] = &options->json,
                                          [OPTION_HELP] = &options->help};
    return flags[id];
}

static bool apply(struct arena *arena, enum option_id id, const char *value,
                  struct options *options, struct error *error)
{
    struct strings *debugger = NULL;
    switch (id) {
    case OPTION_TARGET:
        APPEND(arena, options->target_names, value);
        return true;
    case OPTION_ROUTE:
        return parse_routes(value, &options->routes, error);
    case OPTION_JOBS:
        return parse_count(value, MOST_JOBS, &options->jobs, error);
    case OPTION_TIMEOUT:
        options->has_timeout = true;
        return parse_duration(value, &options->timeout, error);
    case OPTION_SEED:
        options->has_seed = true;
        return parse_number(value, UINT64_MAX, &options->seed) ||
               FAIL(error, "expected a whole number of up to 64 bits");
    case OPTION_COUNT:
        return parse_count(value, UINT32_MAX, &options->count, error);
    case OPTION_PROFILE:
        options->profile_name = value;
        return aim_set_profile(&options->aim, value, error);
    case OPTION_WITH:
        return tags_add(&options->aim.with, value, strlen(value), error);
    case OPTION_WITHOUT:
        return tags_add(&options->aim.without, value, strlen(value), error);
    case OPTION_MASK:
        return mask_parse(value, &options->mask, error);
    case OPTION_TIME:
        return parse_duration(value, &options->seconds, error);
    case OPTION_CASES:
        return parse_count(value, INT64_MAX, &options->cases, error);
    case OPTION_BATCH:
        return parse_count(value, MOST_BATCH, &options->batch, error);
    case OPTION_SHARD:
        return parse_shard(value, options, error);
    case OPTION_REGRESSIONS:
        return add_regressions(arena, &options->files, error);
    case OPTION_SPEC:
    case OPTION_KERNEL:
    case OPTION_ARG:
    case OPTION_GLOBAL:
    case OPTION_LOCAL:
    case OPTION_OFFSET:
    case OPTION_BUILD_OPTIONS:
        return apply_to_launch(arena, id, value, &options->launch, error);
    case OPTION_INTERESTING:
        options->interesting = value;
        return *value || FAIL(error, "expected a command");
    case OPTION_FAILS_WITH:
        options->fails_with = value;
        return true;
    case OPTION_CHOICES:
        APPEND(arena, options->choices, value);
        return true;
    case OPTION_KNOWN:
        return add_path(arena, value, &options->known, error);
    case OPTION_COMPARE:
        return parse_compared(arena, value, options, error);
    case OPTION_BASELINE:
        return add_path(arena, value, &options->baselines, error);
    case OPTION_FLAKES:
        return add_path(arena, value, &options->flakes, error);
    case OPTION_SKIPS:
        return add_path(arena, value, &options->skips, error);
    case OPTION_DEBUG:
        options->debugger = debugger = NEW(arena, struct strings, 1);
        return split_words(arena, value, debugger, error);
    case OPTION_SHRINK_INPUTS:
        return options->is_guided = options->shrinks_inputs = true;
    case OPTION_GPUS:
        return parse_count(value, MOST_JOBS, &options->gpus, error);
    default:
        if (id >= OPTION_STATUS && id <= OPTION_UNDO)
            return apply_to_triage(id, value, &options->triage, error);
        if (flag_of(id, options))
            return *flag_of(id, options) = true;
        return parse_path(value, path_of(id, options), error);
    }
}

// The last value holds, so that a script can override its defaults. Nobody expects numbers to add
// up, but files and names might.
static void mention_replaced(const struct description *option, const char *earlier,
                             const char *value)
{
    const bool is_number = *option->value && has_word("N I/N TIME X[,Y,Z]", option->value + 1);
    if (!is_number && !ends_with(option->help, "; repeatable") && !same_string(earlier, value))
        console_say("spirvet: --%s takes one value, so '%s' replaces '%s'", option->name, value,
                    earlier);
}

// getopt_long() returns this plus an option's id, clear of the short options.
enum { FIRST_LONG_CODE = 256 };

static const struct option *long_options(struct arena *arena, const struct command *command)
{
    struct option *list = NEW(arena, struct option, COUNT_OF(descriptions) + 1);
    size_t count = 0;
    for (size_t id = 0; id < COUNT_OF(descriptions); id++) {
        const char form = *descriptions[id].value;
        if (has_option(command, id))
            list[count++] = (struct option){descriptions[id].name,
                                            !form         ? no_argument
                                            : form == '[' ? optional_argument
                                                          : required_argument,
                                            NULL, FIRST_LONG_CODE + (int)id};
    }
    return list;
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
    const struct option *list = long_options(arena, command);
    const char *short_options = has_option(command, OPTION_OUTPUT) ? ":ho:" : ":h";
    const char *given[COUNT_OF(descriptions)] = {0};
    for (int code = 0; (code = getopt_long(argc, argv, short_options, list, NULL)) != -1;) {
        if (code == ':')
            return FAIL(error, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
            return FAIL(error, "%s has no option -%c", command->name, optopt);
        if (code == '?')
            return FAIL(error, "%s has no option %s", command->name, argv[optind - 1]);
        const enum option_id id = code == 'h'   ? OPTION_HELP
                                  : code == 'o' ? OPTION_OUTPUT
                                                : (enum option_id)(code - FIRST_LONG_CODE);
        const char *value = optarg ? optarg : "";
        if (given[id] && !*descriptions[id].value)
            continue;
        if (given[id])
            mention_replaced(&descriptions[id], given[id], value);
        given[id] = value;
        if (!apply(arena, id, value, options, error))
            return optarg &&
                   FAIL(error, "--%s '%s': %s", descriptions[id].name, value, error->message);
    }
    for (; optind < argc; optind++)
        APPEND(arena, options->files, argv[optind]);
    return command->takes_files || options->files.count == 0 ||
           FAIL(error, "%s takes no argument such as '%s'", command->name, options->files.items[0]);
}
