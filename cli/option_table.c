#include "cli/option_table.h"

#include "case/file/launch_text.h"
#include "cli/data_folder.h"
#include "fuzzers/campaign/batches.h"
#include "support/scan.h"
#include "support/shell.h"

enum { MOST_JOBS = 1024 };

static bool parse_routes(struct arena *arena, const char *text, struct options *options,
                         struct error *error)
{
    (void)arena;
    options->routes = same_string(text, "il")       ? ROUTES_IL
                      : same_string(text, "source") ? ROUTES_SOURCE
                                                    : ROUTES_BOTH;
    return options->routes != ROUTES_BOTH || same_string(text, "both") ||
           FAIL(error, "expected il, source or both");
}

static bool parse_seed(struct arena *arena, const char *text, struct options *options,
                       struct error *error)
{
    (void)arena;
    return parse_number(text, UINT64_MAX, &options->seed) ||
           FAIL(error, "expected a whole number of up to 64 bits");
}

static bool parse_profile(struct arena *arena, const char *text, struct options *options,
                          struct error *error)
{
    (void)arena;
    options->profile_name = text;
    return aim_set_profile(&options->aim, text, error);
}

static bool parse_mask(struct arena *arena, const char *text, struct options *options,
                       struct error *error)
{
    (void)arena;
    return mask_parse(text, &options->mask, error);
}

static bool parse_shard(struct arena *arena, const char *text, struct options *options,
                        struct error *error)
{
    (void)arena;
    return (scan_number(&text, UINT32_MAX, &options->shard) && scan_literal(&text, "/") &&
            parse_number(text, UINT32_MAX, &options->shards) && options->shard < options->shards) ||
           FAIL(error, "expected I/N with I from 0 to N-1, such as 0/4");
}

static bool shrink_inputs(struct arena *arena, const char *text, struct options *options,
                          struct error *error)
{
    (void)arena, (void)text, (void)error;
    return options->is_guided = options->shrinks_inputs = true;
}

static bool add_regressions(struct arena *arena, const char *text, struct options *options,
                            struct error *error)
{
    (void)text;
    const char *data = data_folder(arena, error);
    if (!data)
        return false;
    options->regressions = arena_format(arena, "%s/regressions", data);
    APPEND(arena, options->files, options->regressions);
    return true;
}

static bool parse_spec(struct arena *arena, const char *text, struct options *options,
                       struct error *error)
{
    struct step set;
    if (!parse_set_step(arena, text, &set, error))
        return false;
    APPEND(arena, options->launch.sets.steps, set);
    return true;
}

static bool parse_override(struct arena *arena, const char *text, struct options *options,
                           struct error *error)
{
    struct argument_override override;
    if (!scan_number(&text, UINT32_MAX, &override.position) || !scan_literal(&text, "="))
        return FAIL(error, "expected N=VALUE, with N counted from 0");
    if (!parse_argument(arena, text, &override.argument, error))
        return false;
    APPEND(arena, options->launch.arguments, override);
    return true;
}

static bool parse_sizes(const char *text, size_t sizes[3], size_t *dimensions, struct error *error)
{
    memset(sizes, 0, 3 * sizeof *sizes);
    *dimensions = scan_sizes(&text, sizes);
    return (*dimensions && scan_end(&text)) ||
           FAIL(error, "expected one to three sizes above 0, as in 8,4");
}

static bool parse_global(struct arena *arena, const char *text, struct options *options,
                         struct error *error)
{
    (void)arena;
    return parse_sizes(text, options->launch.global, &options->launch.global_dimensions, error);
}

static bool parse_local(struct arena *arena, const char *text, struct options *options,
                        struct error *error)
{
    (void)arena;
    return parse_sizes(text, options->launch.local, &options->launch.local_dimensions, error);
}

static bool parse_offsets(struct arena *arena, const char *text, struct options *options,
                          struct error *error)
{
    (void)arena;
    struct launch_overrides *launch = &options->launch;
    memset(launch->offset, 0, sizeof launch->offset);
    launch->offset_dimensions = scan_offsets(&text, launch->offset);
    return (launch->offset_dimensions && scan_end(&text)) ||
           FAIL(error, "expected one to three whole numbers, as in 100,0");
}

static bool parse_interesting(struct arena *arena, const char *text, struct options *options,
                              struct error *error)
{
    (void)arena;
    options->interesting = text;
    return *text || FAIL(error, "expected a command");
}

static bool parse_debugger(struct arena *arena, const char *text, struct options *options,
                           struct error *error)
{
    struct strings *words = NEW(arena, struct strings, 1);
    options->debugger = words;
    return split_words(arena, text, words, error);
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

static bool parse_status(struct arena *arena, const char *text, struct options *options,
                         struct error *error)
{
    (void)arena;
    return bug_status_parse(text, &options->triage.status) ||
           FAIL(error, "expected open, reported, wontfix or invalid%s",
                same_string(text, bug_status_name(BUG_FIXED))
                    ? "; a bug is fixed once 'spirvet minimize --corpus DIR' or a campaign "
                      "has seen its cases pass"
                    : "");
}

// NOLINTNEXTLINE(readability-function-size): it is one table, with no logic
struct option_table option_table(struct arena *arena, struct options *options)
{
    const struct option_row rows[] = {
        {"targets", " FILE", "take targets from FILE, not from what is installed",
         .path = &options->targets_file},
        {"target", " NAME", "use only this target; repeatable", .list = &options->target_names},
        {"route", " R", "il, source or both (default: il where the device takes it)",
         .parse = parse_routes},
        {"jobs", " N", "cases to run at once (default: by processors and targets)",
         .count = &options->jobs, .most = MOST_JOBS},
        {"timeout", " TIME", "when an OpenCL call counts as hung (default: 10s)",
         .seconds = &options->timeout, .flag = &options->has_timeout},
        {"seed", " N", "the first seed", .parse = parse_seed, .flag = &options->has_seed},
        {"count", " N", "how many cases (default: 1; with --stats, 10000)",
         .count = &options->count, .most = UINT32_MAX},
        {"profile", " P", "all (the default), data, structs, spec-constants or compute",
         .parse = parse_profile},
        {"with", " TAG,...", "aim at opcodes, OpenCL.std names or features; repeatable",
         .tags = &options->aim.with},
        {"without", " TAG,...", "make no case that has one of these; repeatable",
         .tags = &options->aim.without},
        {"mask", " MASK", "features and limits, as in a case file's origin line",
         .parse = parse_mask},
        {"time", " TIME", "stop after TIME, such as 90s, 5m, 2h or 7d",
         .seconds = &options->seconds},
        {"cases", " N", "stop after N cases on each target", .count = &options->cases,
         .most = INT64_MAX},
        {"batch", " N", "the most cases in one build (default: 64)", .count = &options->batch,
         .most = MOST_BATCH},
        {"shard", " I/N", "take every Nth seed, from the Ith; I counts from 0",
         .parse = parse_shard},
        {"guided", "", "let libFuzzer mutate the inputs that covered something new",
         .flag = &options->is_guided},
        {"shrink-inputs", "", "run only --guided's kept inputs, and remove those that add nothing",
         .parse = shrink_inputs},
        {"corpus", " DIR", "the corpus folder (default: spirvet-corpus)", .path = &options->corpus},
        {"known", " DIR", "a corpus or folder of cases that are not new; repeatable",
         .paths = &options->known},
        {"regressions", "", "take the cases that come with spirvet", .parse = add_regressions},
        {"spec", " ID=HEX", "set a SpecId to bytes in memory order; repeatable",
         .parse = parse_spec},
        {"kernel", " NAME", "run only this kernel", .text = &options->launch.kernel},
        {"arg", " N=VALUE", "argument N: 1.5, '{1, 2}', 'buffer 8', 'bytes 2a00'; repeatable",
         .parse = parse_override},
        {"global", " X[,Y,Z]", "the global work size", .parse = parse_global},
        {"local", " X[,Y,Z]", "the work-group size", .parse = parse_local},
        {"offset", " X[,Y,Z]", "the global offset", .parse = parse_offsets},
        {"build-options", " S", "options for clBuildProgram",
         .text = &options->launch.build_options},
        {"build-only", "", "compile every kernel, and run none",
         .flag = &options->launch.only_builds},
        {"clang", " PATH", "compile source files with this program", .path = &options->clang},
        {"llvm-spirv", " PATH", "translate clang's bitcode with this program",
         .path = &options->llvm_spirv},
        {"interesting", " CMD", "keep a candidate if CMD exits 0 on it, and use no driver",
         .parse = parse_interesting},
        {"fails-with", " TEXT",
         "for C-Vise: exit 0 only if the case is defined, and fails with TEXT",
         .text = &options->fails_with},
        {"show-source", "", "print the case as OpenCL C, and run nothing",
         .flag = &options->shows_source},
        {"choices", " FILE", "run what a libFuzzer artifact generates; repeatable",
         .list = &options->choices},
        {"debug", "[=COMMAND]", "one foreground worker with no time-out, behind COMMAND",
         .parse = parse_debugger},
        {"verbose", "", "show all of a folder's results, and all that a driver prints",
         .flag = &options->is_verbose},
        {"keep-temps", "", "keep the temporary files of a run on each target",
         .flag = &options->keeps_temps},
        {"suite", "", "write the fixed conformance cases, not random ones",
         .flag = &options->is_suite},
        {"stats", "", "count instructions, features and pairs of features, and write no case",
         .flag = &options->is_stats},
        {"cts", " CHECKOUT", "add tests to this OpenCL-CTS checkout", .path = &options->cts},
        {"repro", " DIR", "write a folder for each case in DIR", .path = &options->repro},
        {"piglit", " DIR", "write tests for Piglit's cl-program-tester in DIR",
         .path = &options->piglit},
        {"strict", "", "leave out cases that rest on a convention", .flag = &options->is_strict},
        {"table", "", "print only a table of files by targets", .flag = &options->is_table},
        {"gpus", " N", "use only GPUs, and refuse to run if a driver shows more than N",
         .count = &options->gpus, .most = MOST_JOBS},
        {"baseline", " FILE", "the expected failures, as lines NAME,Status; repeatable",
         .paths = &options->baselines},
        {"flakes", " FILE", "patterns of names whose results do not count; repeatable",
         .paths = &options->flakes},
        {"skips", " FILE", "patterns of names that are not run; repeatable",
         .paths = &options->skips},
        {"new-baseline", " FILE", "write the baseline that this run would meet",
         .path = &options->new_baseline},
        {"compare", " OLD,NEW", "list what differs between these two targets",
         .parse = parse_compared},
        {"junit", " FILE", "write the results as JUnit XML", .path = &options->junit},
        {"html", " FILE", "write one self-contained page", .path = &options->html},
        {"status", " S", "open, reported, wontfix or invalid", .parse = parse_status,
         .flag = &options->triage.has_status},
        {"link", " URL", "where the bug is tracked; '' removes the link",
         .text = &options->triage.link},
        {"note", " TEXT", "a remark for the reports; '' removes the note",
         .text = &options->triage.note},
        {"same-as", " BUG", "make it a duplicate of this other bug",
         .text = &options->triage.same_as},
        {"split", "", "take this case, or this target's bug, out of its row",
         .flag = &options->triage.splits},
        {"undo", "[=ID]", "take back the bug's latest decision, or the one with this id",
         .text = &options->triage.undo},
        {"output", " PATH", "where to write; also -o", .path = &options->output, .letter = 'o'},
        {"json", "", "print JSON", .flag = &options->json},
        {"spirv-val", " PATH", "validate with this program, not the built-in one",
         .path = &options->validator, .is_for_all = true},
        {"help", "", "print this help", .flag = &options->help, .letter = 'h', .is_for_all = true},
    };
    return (struct option_table){arena_copy(arena, rows, sizeof rows), COUNT_OF(rows)};
}
