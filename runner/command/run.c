// Gives a case's module to a command, and has the reference run what a transform makes of it.
#include "oracle/transformed.h"
#include "runner/backend.h"
#include "runner/command/command.h"

static size_t first_build(const struct launch *launch)
{
    for (size_t s = 0; s < launch->steps.count; s++)
        if (launch->steps.items[s].kind == STEP_BUILD)
            return s;
    return 0;
}

// Such as "llvm-spirv+llc". Any step can be the cause of a wrong output, not only the last.
static const char *all_programs(struct arena *arena, const struct target_config *config)
{
    struct text names = text_new(arena);
    for (size_t s = 0; s < config->stages.count; s++)
        if (s == 0 || !same_string(stage_name(config, s), stage_name(config, s - 1)))
            text_add(&names, "%s%s", s ? "+" : "", stage_name(config, s));
    return printable(arena, names.data);
}

struct execution command_run(struct arena *arena, struct target *target,
                             const struct test_case *test, struct run_options options)
{
    const struct target_config *config = target->config;
    struct module module;
    struct error error;
    if (!command_input(arena, config, test, &module, &error))
        return execution_skipped(arena_strdup(arena, error.message));
    struct bytes output = {0};
    struct execution execution = stages_run(
        arena, config, module_encode(arena, &module),
        (struct command_options){options.limits, true, options.debugger, options.kept_folder},
        &output);
    execution.builds_only = options.builds_only;
    // A tool that has ended well has said nothing of what is wrong with its output.
    execution.chatter = execution.outcome == OUTCOME_PASS ? execution.output : config->chatter;
    execution.step = first_build(&test->launch);
    if (execution.outcome == OUTCOME_PASS && config->backend == BACKEND_TRANSFORM) {
        execution.call = all_programs(arena, config);
        run_transformed(arena, test, output, config->declared.freezes_constants, &execution);
    }
    return execution;
}
