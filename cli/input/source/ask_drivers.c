#include "cli/input/source/ask_drivers.h"

#include "cli/input/source/compile.h"
#include "cli/input/source/stand_ins.h"
#include "fuzzers/console.h"

struct question {
    struct arena *arena;
    struct target *target;
    struct run_options options;
    const char *build_options;
};

// `run`, unless NULL, follows the build.
static struct execution put(const struct question *question, struct original_source source,
                            struct kernel_signatures kernels, const struct step *run)
{
    struct arena *arena = question->arena;
    struct launch launch = {0};
    APPEND(arena, launch.steps,
           (struct step){.kind = STEP_BUILD, .options = question->build_options});
    if (run)
        APPEND(arena, launch.steps, *run);
    struct module module;
    struct error error;
    struct test_case *test = stand_in_module(arena, kernels, 1, &module, &error)
                                 ? case_of_module(arena, &module, &launch, &error)
                                 : NULL;
    if (!test)
        return execution_skipped(arena_strdup(arena, error.message));
    test->source = &source;
    return target_run(arena, question->target, test, question->options);
}

static struct execution ask_signatures(const struct question *question,
                                       struct original_source *source)
{
    struct original_source asking = *source;
    asking.asks_signatures = true;
    const struct execution first = put(question, asking, (struct kernel_signatures){0}, NULL);
    if (first.outcome != OUTCOME_BUILD_FAILURE || source->needs_opencl_c_2 ||
        strstr(source->options, "-cl-std="))
        return first;
    asking.needs_opencl_c_2 = true;
    const struct execution newer = put(question, asking, (struct kernel_signatures){0}, NULL);
    source->needs_opencl_c_2 = newer.outcome != OUTCOME_BUILD_FAILURE;
    return source->needs_opencl_c_2 ? newer : first;
}

static bool is_opaque(const struct parameter *parameter)
{
    return same_string(parameter->space, "opaque") ||
           (*parameter->type && has_word("sampler_t queue_t clk_event_t", parameter->type));
}

// The driver names a struct or a typedef, but does not tell its size. A kernel does.
static void ask_sizes(const struct question *question, struct original_source source,
                      struct kernel_signatures kernels)
{
    struct arena *arena = question->arena;
    LIST(struct parameter *) unknown = {0};
    struct text body = text_new(arena);
    for (size_t k = 0; k < kernels.count; k++) {
        for (size_t p = 0; p < kernels.items[k].parameters.count; p++) {
            struct parameter *parameter = &kernels.items[k].parameters.items[p];
            if (is_opaque(parameter) || is_built_in_type(parameter->type))
                continue;
            text_add(&body, " spirvet_out[%zu] = sizeof(%s);", unknown.count, parameter->type);
            APPEND(arena, unknown, parameter);
        }
    }
    if (unknown.count == 0)
        return;
    source.text =
        arena_format(arena, "%s\n\nkernel void spirvet_sizes(global uint *spirvet_out) {%s}\n",
                     source.text, body.data);
    struct kernel_signatures sizer =
        signatures_parse(arena, "kernel 0 0 0 spirvet_sizes\nglobal uint");
    struct step run = {
        .kind = STEP_RUN, .kernel = sizer.items->name, .dimensions = 1, .global = {1}};
    APPEND(arena, run.arguments,
           (struct argument){.kind = ARGUMENT_BUFFER, .count = unknown.count});
    const struct execution execution = put(question, source, sizer, &run);
    const struct readback *sizes = execution_buffer(&execution, 1, 0);
    for (size_t i = 0; sizes && i < unknown.count; i++)
        unknown.items[i]->size =
            load_little_endian(sizes->bytes.data + i * sizeof(uint32_t), sizeof(uint32_t));
}

static void drop_unpassable(const char *path, struct kernel_signatures *kernels)
{
    for (size_t k = kernels->count; k-- > 0;) {
        const struct kernel_signature *kernel = &kernels->items[k];
        for (size_t p = 0; p < kernel->parameters.count; p++) {
            const struct parameter *parameter = &kernel->parameters.items[p];
            if (!is_opaque(parameter) && (parameter->size || is_built_in_type(parameter->type)))
                continue;
            console_say("spirvet: %s: only building kernel \"%s\": spirvet cannot pass argument "
                        "%zu, of type %s",
                        path, kernel->name, p, parameter->type);
            REMOVE_AT(*kernels, k);
            break;
        }
    }
}

static size_t dimensions_in(const char *text)
{
    return strstr(text, "_id(2)") ? 3 : strstr(text, "_id(1)") ? 2 : 1;
}

bool ask_drivers(struct arena *arena, const char *path, const struct drivers *drivers,
                 const char *build_options, struct original_source *source, struct module *module,
                 struct error *error)
{
    struct kernel_signatures kernels = {0};
    bool is_answered = false;
    bool has_broken = false;
    const char *refusal = "no driver that takes OpenCL C is at hand either";
    // All are asked, since one may take a newer language than it was told to.
    for (size_t t = 0; t < drivers->targets->count; t++) {
        struct target *target = drivers->targets->items[t];
        const struct question question = {
            arena, target->route == ROUTE_SOURCE ? target : target->source_twin, drivers->options,
            build_options};
        if (!question.target)
            continue;
        const struct execution execution = ask_signatures(&question, source);
        const char *complaint = diagnostic_with(arena, execution.build_log, "error");
        if (execution.outcome == OUTCOME_BUILD_FAILURE)
            refusal = arena_format(arena, "and %s refuses the source: %s", target->name,
                                   complaint ? complaint : execution.reason);
        else
            has_broken |= outcome_is_failure(execution.outcome);
        if (is_answered || !execution.signatures)
            continue;
        is_answered = true;
        kernels = signatures_parse(arena, execution.signatures);
        ask_sizes(&question, *source, kernels);
    }
    // A crash is worth showing even if no kernel is known.
    if (!is_answered && !has_broken)
        return FAIL(error, "%s; %s", source->no_module, refusal);
    drop_unpassable(path, &kernels);
    return stand_in_module(arena, kernels, dimensions_in(source->text), module, error);
}
