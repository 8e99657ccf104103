// Runs a launch step by step, with a machine for each program.
#include "oracle/interpreter/memory.h"
#include "oracle/interpreter/ranges.h"
#include "oracle/printf/printout.h"

static bool has_global_variables(const struct module *module)
{
    for (const struct instruction *next = module->code.items; next->op != SpvOpFunction; next++)
        if (next->op == SpvOpVariable && next->operands[0] == SpvStorageClassCrossWorkgroup)
            return true;
    return false;
}

// A program-scope variable lives as long as its program, and nothing says whether a build starts
// it afresh. So a byte is known only if it is the same either way.
static void blur_variables(struct machine *rebuilt, struct machine *before)
{
    machine_load(before);
    if (rebuilt->reference->status == REFERENCE_FINISHED)
        machine_load(rebuilt);
    for (size_t o = 0;
         rebuilt->reference->status == REFERENCE_FINISHED && o < rebuilt->objects.count; o++) {
        const struct object *now = &rebuilt->objects.items[o];
        const struct object *old = &before->objects.items[o];
        if (now->storage != SpvStorageClassCrossWorkgroup || now->is_read_only)
            continue;
        for (size_t at = 0; at < now->size; at++)
            if (now->bytes[at] != old->bytes[at] ||
                (now->tags[at] != old->tags[at] &&
                 !(tag_is_known(now->tags[at]) && tag_is_known(old->tags[at]))))
                now->tags[at] = TAG_UNSPECIFIED;
    }
}

static struct reference run_pass(struct arena *arena, const struct test_case *test,
                                 struct device_ways ways, struct contention *contention,
                                 struct recorder *recorder, size_t step_limit)
{
    struct reference reference = {
        .status = REFERENCE_FINISHED, .reason = "", .is_embedded = ways.is_embedded};
    // Each program has its own constants and variables.
    struct arena scratches[MAX_PROGRAMS] = {0};
    struct machine machines[MAX_PROGRAMS] = {0};
    for (size_t s = 0; s < test->launch.steps.count && reference.status == REFERENCE_FINISHED;
         s++) {
        const struct step *step = &test->launch.steps.items[s];
        struct machine *machine = &machines[step->program];
        if (step->kind == STEP_BUILD) {
            struct machine before = *machine;
            struct arena old_scratch = scratches[step->program];
            before.arena = &old_scratch;
            scratches[step->program] = (struct arena){0};
            machine_start(machine, &scratches[step->program], test, s);
            machine->reference = &reference;
            machine->reference_arena = arena;
            machine->last_read = recorder ? recorder->last_read : NULL;
            machine->contention = contention;
            machine->step_limit = step_limit;
            machine->host = ways.host;
            machine->is_embedded = ways.is_embedded;
            if (before.test && has_global_variables(&test->module))
                blur_variables(machine, &before);
            arena_free(&old_scratch);
        }
        machine->step = s;
        machine->recorder = recorder && recorder->trace.step == s ? recorder : NULL;
        if (ways.choices)
            machine->run_choice = ways.choices[s];
        if (step->kind == STEP_RUN)
            machine_run(machine, step);
        reference.steps = MAX(reference.steps, machine->executed);
    }
    for (size_t p = 0; p < MAX_PROGRAMS; p++)
        arena_free(&scratches[p]);
    for (size_t a = 0; a < reference.arguments.count; a++)
        reference.arguments.items[a].ranges = reference.ranges;
    true_values_forget();
    return reference;
}

static struct reference run_passes(struct arena *arena, const struct test_case *test,
                                   struct device_ways ways, struct recorder *recorder,
                                   size_t step_limit)
{
    struct contention contention = {.is_contended = NEW(arena, bool, test->module.bound)};
    struct reference reference;
    do {
        contention.has_grown = false;
        reference = run_pass(arena, test, ways, &contention, recorder, step_limit);
    } while (contention.has_grown && reference.status == REFERENCE_FINISHED);
    return reference;
}

static void forget_run(struct arena *arena, struct reference *reference, size_t step, bool prints)
{
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        for (size_t at = 0; buffer->step == step && buffer->is_buffer && at < buffer->size; at++)
            buffer->tags[at] = TAG_UNSPECIFIED;
    }
    const struct printout unknown = {
        .step = step, .follows_sub_groups = true, .earlier = reference->printout};
    if (prints)
        reference->printout = arena_copy(arena, &unknown, sizeof unknown);
}

// A kernel that branches on its sub-group ids cannot run until the driver's choice is known. If it
// finishes for one choice, its results are left open until the verdict follows the driver's.
static struct reference run_launch(struct arena *arena, const struct test_case *test,
                                   struct device_ways ways, struct recorder *recorder,
                                   size_t step_limit)
{
    enum { SAMPLE_SIZE = 4 };
    const struct reference plain = run_passes(arena, test, ways, recorder, step_limit);
    if (plain.status != REFERENCE_UNSUPPORTED || plain.may_be_launch ||
        plain.sub_group_runs.count == 0 || ways.choices || recorder ||
        has_global_variables(&test->module))
        return plain;
    struct sub_groups *choices = NEW(arena, struct sub_groups, test->launch.steps.count);
    for (size_t s = 0; s < test->launch.steps.count; s++)
        choices[s].size = SAMPLE_SIZE;
    ways.choices = choices;
    struct reference sample = run_passes(arena, test, ways, NULL, step_limit);
    if (sample.status != REFERENCE_FINISHED)
        return plain;
    for (size_t r = 0; r < sample.sub_group_runs.count; r++)
        forget_run(arena, &sample, sample.sub_group_runs.items[r], module_prints(&test->module));
    sample.stored_ids.count = 0;
    sample.may_overrun_sub_group = true;
    return sample;
}

struct reference reference_follow(struct arena *arena, const struct test_case *test,
                                  struct device_ways ways)
{
    return run_launch(arena, test, ways, NULL, 0);
}

struct reference reference_run(struct arena *arena, const struct test_case *test)
{
    return run_launch(arena, test, (struct device_ways){0}, NULL, 0);
}

struct reference reference_run_edited(struct arena *arena, const struct test_case *test,
                                      size_t steps)
{
    enum { GROWTH = 4, SPARE_STEPS = 100 * 1000 };
    return run_launch(arena, test, (struct device_ways){0}, NULL, GROWTH * steps + SPARE_STEPS);
}

const uint8_t **reference_values(struct arena *arena, const struct test_case *test)
{
    struct recorder recorder = {.last_read = NEW(arena, uint8_t *, test->module.bound),
                                .trace.step = SIZE_MAX};
    run_launch(arena, test, (struct device_ways){0}, &recorder, 0);
    return (const uint8_t **)recorder.last_read;
}

const struct trace *reference_trace(struct arena *arena, const struct test_case *test, size_t step)
{
    struct recorder *recorder = NEW(arena, struct recorder, 1);
    recorder->trace.step = step;
    return run_launch(arena, test, (struct device_ways){0}, recorder, 0).status ==
                   REFERENCE_FINISHED
               ? &recorder->trace
               : NULL;
}
