#include "case/batch/batch_plan.h"

#include "case/printf_call.h"
#include "case/svm.h"

#include <assert.h>
#include <xxhash.h>

static bool has_plain_launch(const struct launch *launch)
{
    size_t builds = 0;
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        if ((step->kind != STEP_RUN && builds > 0) || step->program != 0 || step->links ||
            step->compiles_kernels)
            return false;
        builds += step->kind == STEP_BUILD;
    }
    return builds == 1;
}

// Names for linking would clash.
static bool needs_own_module(const struct module *module, const struct instruction *instruction)
{
    return module_decoration(module, instruction->id, SpvDecorationLinkageAttributes) &&
           !module_decoration(module, instruction->id, SpvDecorationBuiltIn);
}

// With the padding that may come before each object.
static size_t memory_bytes(const struct test_case *test, SpvStorageClass storage)
{
    size_t bytes = 0;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *next = &test->module.code.items[i];
        if (next->op == SpvOpVariable && next->operands[0] == storage)
            bytes += test->types[next->type]->element->size +
                     test->types[next->type]->element->alignment;
    }
    for (size_t s = 0; s < test->launch.steps.count && storage == SpvStorageClassWorkgroup; s++) {
        const struct step *run = &test->launch.steps.items[s];
        for (size_t a = 0; a < run->arguments.count; a++)
            if (run->arguments.items[a].kind == ARGUMENT_LOCAL)
                bytes += argument_size(&run->arguments.items[a], case_argument_type(test, run, a));
    }
    return bytes;
}

bool case_can_batch(const struct test_case *test)
{
    // So that 64 cases stay within what a device of the full profile has.
    enum { MOST_LOCAL_BYTES = 480, MOST_CONSTANT_BYTES = 900, MOST_PRIVATE_BYTES = 2000 };
    for (size_t i = 0; i < test->module.code.count; i++)
        if (needs_own_module(&test->module, &test->module.code.items[i]))
            return false;
    // The texts of several cases could not be told apart.
    return !module_prints(&test->module) && has_plain_launch(&test->launch) &&
           memory_bytes(test, SpvStorageClassWorkgroup) <= MOST_LOCAL_BYTES &&
           memory_bytes(test, SpvStorageClassUniformConstant) <= MOST_CONSTANT_BYTES &&
           memory_bytes(test, SpvStorageClassFunction) <= MOST_PRIVATE_BYTES;
}

static const char *build_options(const struct test_case *test)
{
    const struct step *step = test->launch.steps.items;
    while (step->kind != STEP_BUILD)
        step++;
    return step->options;
}

uint32_t batch_kind(const struct test_case *test)
{
    if (!case_can_batch(test))
        return 0;
    const char *options = build_options(test);
    return XXH32(options, strlen(options), test->module.version) | 1U;
}

// They come after the arguments of all members.
static void add_svm_buffers(struct arena *arena, const struct step *own, struct placement *place,
                            struct step *run)
{
    const size_t parameters = step_parameter_count(own);
    place->first_svm_buffer = run->arguments.count;
    for (size_t a = 0; step_has_svm(own) && a < parameters; a++) {
        struct tree *value = &run->arguments.items[place->first_argument + a].value;
        *value = tree_copy(arena, value);
        tree_move_targets(value, parameters, (ptrdiff_t)(place->first_svm_buffer - parameters));
    }
    for (size_t a = parameters; a < own->arguments.count; a++)
        APPEND(arena, run->arguments, own->arguments.items[a]);
}

static void add_run(struct arena *arena, const struct group *group, struct batch_part *parts,
                    struct launch *launch)
{
    struct step run = {.kind = STEP_RUN, .kernel = group->name};
    for (size_t m = 0; m < group->members.count; m++) {
        const struct member *member = &group->members.items[m];
        const struct step *own = &parts[member->part].test->launch.steps.items[member->step];
        parts[member->part].placements[member->step] =
            (struct placement){.step = launch->steps.count, .first_argument = run.arguments.count};
        // A run that has either of these is alone in its group.
        run.object = own->object;
        run.refusals = own->refusals;
        run.dimensions = own->dimensions;
        memcpy(run.global, own->global, sizeof run.global);
        memcpy(run.local, own->local, sizeof run.local);
        memcpy(run.offset, own->offset, sizeof run.offset);
        for (size_t a = 0; a < step_parameter_count(own); a++)
            APPEND(arena, run.arguments, own->arguments.items[a]);
    }
    for (size_t m = 0; m < group->members.count; m++) {
        const struct member *member = &group->members.items[m];
        add_svm_buffers(arena, &parts[member->part].test->launch.steps.items[member->step],
                        &parts[member->part].placements[member->step], &run);
    }
    APPEND(arena, launch->steps, run);
}

struct batch batch_merge(struct arena *arena, const struct test_case *const *cases, size_t count,
                         size_t parameter_bytes)
{
    assert(count > 0);
    struct test_case *merged = NEW(arena, struct test_case, 1);
    const struct batch batch = {merged, NEW(arena, struct batch_part, count), count};
    for (size_t p = 0; p < count; p++)
        batch.parts[p] = (struct batch_part){
            cases[p], NEW(arena, struct placement, cases[p]->launch.steps.count)};
    if (count == 1) {
        *merged = *cases[0];
        for (size_t s = 0; s < merged->launch.steps.count; s++)
            batch.parts[0].placements[s] =
                (struct placement){s, 0, step_parameter_count(&merged->launch.steps.items[s])};
        return batch;
    }
    const char *options = build_options(cases[0]);
    for (size_t p = 1; p < count; p++)
        assert(cases[p]->module.version == cases[0]->module.version &&
               cases[p]->module.address_bits == cases[0]->module.address_bits &&
               same_string(build_options(cases[p]), options));

    const struct plan plan = batch_plan(arena, cases, count, parameter_bytes);
    merged->module = batch_link(arena, &plan, &merged->launch);
    APPEND(arena, merged->launch.steps, (struct step){.kind = STEP_BUILD, .options = options});
    for (size_t g = 0; g < plan.groups.count; g++)
        add_run(arena, &plan.groups.items[g], batch.parts, &merged->launch);
    case_complete(arena, merged);
    return batch;
}
