// Describes a command as a device: what its user declares, and for the rest what it takes of some
// trivial modules. So a missing tool, a bad flag or a missing capability is never a finding.
#include "runner/backend.h"
#include "runner/command/command.h"
#include "support/files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

// As long as a worker has for its start.
static const double sample_timeout = 60;

static bool begins_as_module(struct bytes output)
{
    const uint32_t first =
        (uint32_t)load_little_endian(output.data, MIN(output.size, sizeof first));
    return first == SpvMagicNumber || first == __builtin_bswap32(SpvMagicNumber);
}

static struct execution show(struct arena *arena, const struct target_config *config,
                             const struct sample_module *sample, uint32_t minor, uint32_t bits)
{
    const struct module module = sample_assemble(arena, sample, minor, bits);
    struct bytes output = {0};
    struct execution execution =
        stages_run(arena, config, module_encode(arena, &module),
                   (struct command_options){.limits = {sample_timeout, INFINITY, 0}}, &output);
    if (config->backend == BACKEND_TRANSFORM && !begins_as_module(output))
        execution_fail(&execution, OUTCOME_BUILD_FAILURE,
                       output.size ? "no binary SPIR-V module in " OUTPUT_PLACEHOLDER
                                   : "nothing written to " OUTPUT_PLACEHOLDER);
    return execution;
}

static const char *describe_refusal(struct arena *arena, const struct execution *execution)
{
    if (execution->outcome == OUTCOME_SKIP)
        return execution->reason;
    const char *log = execution->output + strspn(execution->output, " \r\n");
    return arena_format(arena, "%s fails even a trivial module, so check the command: %s%s%.*s",
                        execution->call, execution->reason, *log ? ": " : "",
                        (int)MIN(strcspn(log, "\r\n"), 300), log);
}

// Returns why it takes no module at all, or NULL.
static const char *find_versions(struct arena *arena, struct target_config *config, uint32_t bits,
                                 struct device_limits *limits)
{
    const uint32_t declared = config->declared.il_versions;
    const char *problem = NULL;
    limits->address_bits = bits;
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++) {
        if (declared && !(declared >> minor & 1U))
            continue;
        const struct execution execution = show(arena, config, NULL, minor, bits);
        if (execution.outcome == OUTCOME_PASS) {
            limits->il_versions |= 1U << minor;
            config->chatter = execution.output;
        } else if (!problem) {
            problem = describe_refusal(arena, &execution);
        }
        if (execution.outcome == OUTCOME_HANG)
            break;
    }
    return limits->il_versions ? NULL : problem;
}

static bool takes(struct arena *arena, const struct target_config *config,
                  const struct device_limits *limits, const struct sample_module *sample)
{
    const uint32_t versions = limits->il_versions >> sample->least_minor << sample->least_minor;
    const char *declared = config->declared.capabilities;
    if (versions == 0 ||
        (declared && sample->capability && !has_word(declared, sample->capability)))
        return false;
    // A user who lists a capability wants to hear of its failures. But one capability can stand
    // for several things.
    const char *name = sample->capability ? sample->capability : sample->grants;
    if (declared && has_word(declared, name) && !same_string(name, "Groups"))
        return true;
    return show(arena, config, sample, (uint32_t)__builtin_ctz(versions), limits->address_bits)
               .outcome == OUTCOME_PASS;
}

static void find_capabilities(struct arena *arena, const struct target_config *config,
                              struct device_limits *limits)
{
    enum { LEAST_GLOBAL_BYTES = 64 << 10 };
    const struct declarations *declared = &config->declared;
    struct text granted = text_new(arena);
    struct text lacking = text_new(arena);
    text_add(&granted, "%s %s", declared->capabilities ? declared->capabilities : "",
             declared->extensions ? declared->extensions : "");
    for (size_t i = 0; i < sample_module_count; i++)
        text_add(takes(arena, config, limits, &sample_modules[i]) ? &granted : &lacking, " %s",
                 sample_modules[i].grants);
    limits->extensions = granted.data;
    limits->lacking = lacking.data;
    limits->has_int64 = device_names(limits, "Int64");
    limits->has_half = device_names(limits, "Float16");
    limits->has_double = device_names(limits, "Float64");
    limits->has_generic_pointers = device_names(limits, "GenericPointer");
    limits->has_work_group_functions = device_names(limits, "work-group-functions");
    limits->has_subgroups = device_names(limits, "cl_khr_subgroups");
    limits->global_variable_bytes =
        device_names(limits, "program-scope-variables") ? LEAST_GLOBAL_BYTES : 0;
}

// What the full profile of OpenCL 2 guarantees, since no module shows a size to be too large.
static struct device_limits least_limits(void)
{
    const uint64_t orderings =
        ORDER_RELAXED | ORDER_ACQUIRE_RELEASE | ORDER_SEQUENTIAL | SCOPE_WORK_GROUP | SCOPE_DEVICE;
    return (struct device_limits){.can_specialize = true,
                                  .has_partial_groups = true,
                                  .can_round_division = true,
                                  .has_svm = true,
                                  .parameter_bytes = 1024,
                                  .work_group_items = 256,
                                  .local_bytes = 32 << 10,
                                  .constant_bytes = 64 << 10,
                                  .constant_arguments = 8,
                                  .atomic_capabilities = orderings,
                                  .fence_capabilities = orderings};
}

// Where execvp() would find it, or the name itself.
static const char *on_path(struct arena *arena, const struct target_config *config,
                           const char *name)
{
    const char *folders = getenv("PATH");
    for (size_t i = 0; i < config->variables.count; i++)
        if (starts_with(config->variables.items[i], "PATH="))
            folders = config->variables.items[i] + strlen("PATH=");
    while (folders && *folders && !strchr(name, '/')) {
        const int length = (int)strcspn(folders, ":");
        const char *path = arena_format(arena, "%.*s/%s", length, folders, name);
        if (access(path, X_OK) == 0 && !is_folder(path))
            return path;
        folders += length + (folders[length] == ':');
    }
    return name;
}

static void hash_file(XXH3_state_t *state, const char *path)
{
    // A device or a pipe would have no end.
    FILE *file = same_file(path, path) ? fopen(path, "rbe") : NULL;
    char block[1 << 16];
    for (size_t size = 0; file && (size = fread(block, 1, sizeof block, file)) > 0;)
        XXH3_64bits_update(state, block, size);
    if (file)
        fclose(file);
}

// A tool's build is known by the files that its command names.
static const char *build_id(struct arena *arena, const struct target_config *config)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        out_of_memory();
    XXH3_64bits_reset(state);
    for (size_t s = 0; s < config->stages.count; s++) {
        const struct strings *words = &config->stages.items[s];
        hash_file(state, on_path(arena, config, words->items[0]));
        for (size_t w = 1; w < words->count; w++)
            if (*words->items[w] == '/')
                hash_file(state, words->items[w]);
    }
    const uint64_t hash = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    return arena_format(arena, "%016" PRIx64, hash);
}

// Without folders, so that it is the same tool wherever it is installed.
static const char *short_command(struct arena *arena, const struct target_config *config)
{
    struct text text = text_new(arena);
    for (size_t s = 0; s < config->stages.count; s++)
        for (size_t w = 0; w < config->stages.items[s].count; w++) {
            const char *word = config->stages.items[s].items[w];
            text_add(&text, "%s%s",
                     w   ? " "
                     : s ? " && "
                         : "",
                     *word == '/' ? basename(word) : word);
        }
    return printable(arena, text.data);
}

struct survey command_probe(struct arena *arena, const struct target_config *given)
{
    struct target_config *config = arena_copy(arena, given, sizeof *given);
    const size_t last = config->stages.count - 1;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *program = printable(arena, stage_name(config, last));
    const char *build = build_id(arena, config);
    struct device device = {
        .platform = program,
        .vendor = program,
        .name = short_command(arena, config),
        .version = backend_name(config->backend),
        .driver_version = arena_format(arena, "build %.8s", build),
        .library = printable(arena, on_path(arena, config, config->stages.items[last].items[0])),
        .build_id = build,
        .host = printable(arena, host),
        .unusable = "",
        .limits = least_limits()};
    const uint32_t bits = config->declared.address_bits;
    struct survey survey = {.config = config,
                            .problem =
                                find_versions(arena, config, bits ? bits : 64, &device.limits)};
    if (survey.problem && (bits || find_versions(arena, config, 32, &device.limits)))
        return survey;
    find_capabilities(arena, config, &device.limits);
    APPEND(arena, survey.devices, device);
    return survey;
}
