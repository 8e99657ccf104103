#include "cli/input/source/compile.h"

#include "case/legality/limits.h"
#include "case/spirv_tools.h"
#include "cli/input/source/lines.h"
#include "support/files.h"
#include "support/filter.h"

enum { COMPILER_SECONDS = 120 };

// With -O2 clang marks where each variable's life begins and ends, and no pass then runs.
// OpenCL C's `inline` needs no other definition on any driver. Contraction is the driver's choice.
static const char *const common_options[] = {
    "-O2",
    "-Xclang",
    "-disable-llvm-passes",
    "-ffp-contract=off",
    "-fno-crash-diagnostics",
    "-fno-caret-diagnostics",
    "-fno-color-diagnostics",
    "-Wno-unused-command-line-argument",
    NULL,
};
static const char *const opencl_options[] = {"-x", "cl", "--target=spir64", "-nostdlibinc",
                                             "-fgnu89-inline", "-pedantic", "-Wno-newline-eof",
                                             "-Wno-extra-semi", "-Wno-strict-prototypes",
                                             // Only a driver defines it.
                                             "-D__OPENCL_VERSION__=300", NULL};
static const char *const hip_options[] = {
    "-x", "hip", "--cuda-device-only", "--offload=spirv64", "-nogpulib", "-nogpuinc", NULL};
// Older clangs leave it to the driver to define these.
static const char *const opencl_3_features[] = {"-D__opencl_c_work_group_collective_functions=1",
                                                "-D__opencl_c_atomic_scope_device=1",
                                                "-D__opencl_c_atomic_scope_all_devices=1", NULL};

static void add_all(struct arena *arena, struct strings *words, const char *const *more)
{
    for (; *more; more++)
        APPEND(arena, *words, *more);
}

static const char *file_in(const struct compilation *compilation, const char *name)
{
    return arena_format(compilation->arena, "%s/%s", compilation->folder, name);
}

static bool run_clang(const struct compilation *compilation, const char *text,
                      const char *const *action, struct filter_result *result, struct error *error)
{
    struct arena *arena = compilation->arena;
    const struct build_options *options = &compilation->options;
    struct text named = text_new(arena);
    add_line_directive(&named, 1, compilation->path);
    text_add(&named, "%s", text);
    const char *input = file_in(compilation, "source");
    struct strings words = {0};
    APPEND(arena, words, compilation->compilers.clang);
    add_all(arena, &words, compilation->is_hip ? hip_options : opencl_options);
    add_all(arena, &words, common_options);
    if (!compilation->is_hip)
        APPEND(arena, words, compilation->language);
    if (!compilation->is_hip && ends_with(compilation->language, "3.0"))
        add_all(arena, &words, opencl_3_features);
    // Or the debug information would differ from run to run.
    APPEND(arena, words, arena_format(arena, "-fdebug-prefix-map=%s=.", compilation->folder));
    strings_add_all(arena, &words, &options->macros);
    strings_add_all(arena, &words, &options->for_clang);
    for (size_t f = 0; f < options->folders.count; f++)
        APPEND(arena, words, arena_format(arena, "-I%s", options->folders.items[f]));
    add_all(arena, &words, action);
    APPEND(arena, words, input);
    APPEND(arena, words, NULL);
    return file_write(input, named.data, named.length, error) &&
           filter_run(arena, words.items, (struct bytes){0}, COMPILER_SECONDS, result, error);
}

const char *diagnostic_with(struct arena *arena, const char *output, const char *mark)
{
    const struct strings lines = split_lines(arena, output);
    for (size_t i = 0; i < lines.count; i++)
        if (strstr(lines.items[i], mark))
            return lines.items[i];
    return NULL;
}

static size_t count_errors(const char *output)
{
    size_t count = 0;
    for (; (output = strstr(output, "error: ")); output++)
        count++;
    return count;
}

// A driver's default is 1.2. Today's have 3.0, and seldom 2.0.
static struct strings languages_to_try(const struct compilation *compilation)
{
    static const char *const all[] = {"-cl-std=CL1.2", "-cl-std=CL3.0", "-cl-std=CL2.0", NULL};
    struct strings languages = {0};
    if (compilation->options.language || compilation->is_hip)
        APPEND(compilation->arena, languages, compilation->options.language);
    else
        add_all(compilation->arena, &languages, all + compilation->wants_opencl_c_2);
    return languages;
}

enum compile_status compile_to_bitcode(struct compilation *compilation, struct error *error)
{
    const struct strings languages = languages_to_try(compilation);
    const char *const action[] = {"-c", "-emit-llvm", "-o", file_in(compilation, "module.bc"),
                                  NULL};
    const char *fewest = NULL; // the output of the version that came closest
    for (size_t l = 0; l < languages.count; l++) {
        compilation->language = languages.items[l];
        struct filter_result result;
        if (!run_clang(compilation, compilation->text, action, &result, error))
            return COMPILE_BROKEN;
        compilation->warnings = result.output;
        if (result.exit_status == 0)
            return COMPILE_DONE;
        if (strstr(result.output, "PLEASE submit a bug report") || !count_errors(result.output)) {
            error_set(error, 0, "%s crashed on it", compilation->compilers.clang);
            return COMPILE_BROKEN;
        }
        if (!fewest || count_errors(result.output) < count_errors(fewest))
            fewest = result.output;
    }
    const size_t more = fewest ? count_errors(fewest) - 1 : 0;
    const char *first = diagnostic_with(compilation->arena, fewest ? fewest : "", "error: ");
    error_set(error, 0, "clang refuses it: %s%s%s", first,
              more ? arena_format(compilation->arena, " (and %zu more)", more) : "",
              first && strstr(first, "may not contain pointers")
                  ? "; that needs OpenCL C 2.0 and clang 17, or later ones (see --clang)"
                  : "");
    return COMPILE_REFUSED;
}

bool compile_to_module(const struct compilation *compilation, struct module *module,
                       struct error *error)
{
    struct arena *arena = compilation->arena;
    const char *output = file_in(compilation, "module.spv");
    const char *const words[] = {
        compilation->compilers.llvm_spirv,
        // Sub-group votes and shuffles need 1.3. From 1.4 on, few drivers would take it.
        strstr(compilation->text, "sub_group_") ? "--spirv-max-version=1.3"
                                                : "--spirv-max-version=1.2",
        "--spirv-ext=+SPV_KHR_no_integer_wrap_decoration",
        compilation->forbids_contraction ? "--spirv-fp-contract=off" : "--spirv-fp-contract=fast",
        file_in(compilation, "module.bc"), "-o", output, NULL};
    struct filter_result result;
    if (!filter_run(arena, words, (struct bytes){0}, COMPILER_SECONDS, &result, error))
        return false;
    if (result.exit_status != 0)
        return FAIL(error, "%s cannot translate it: %s", words[0],
                    on_one_line(arena, result.output));
    struct text binary;
    return file_read(arena, output, MAX_FILE_BYTES, &binary, error) &&
           spirv_parse(arena,
                       (struct words){.items = arena_copy(arena, binary.data, binary.length),
                                      .count = binary.length / sizeof(uint32_t)},
                       module, error);
}

const char *compile_preprocess(const struct compilation *compilation, const char *text)
{
    const char *output = file_in(compilation, "preprocessed");
    struct filter_result result;
    struct error error;
    struct text contents;
    return run_clang(compilation, text, (const char *const[]){"-E", "-P", "-o", output, NULL},
                     &result, &error) &&
                   result.exit_status == 0 &&
                   file_read(compilation->arena, output, MAX_FILE_BYTES, &contents, &error)
               ? contents.data
               : NULL;
}
