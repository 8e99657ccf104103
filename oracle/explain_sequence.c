#include "oracle/explain_sequence.h"

#include "case/refusals.h"
#include "case/svm.h"

static bool runs_kernel(const struct step *step, const char *kernel)
{
    return step->kind == STEP_RUN && same_string(step->kernel, kernel);
}

static size_t count_runs(const struct launch *launch, size_t end, const char *kernel)
{
    size_t count = 0;
    for (size_t s = 0; s < end; s++)
        count += runs_kernel(&launch->steps.items[s], kernel);
    return count;
}

void explain_which_run(struct text *text, const struct launch *launch, size_t step)
{
    const struct step *run = &launch->steps.items[step];
    const size_t count = count_runs(launch, launch->steps.count, run->kernel);
    if (count < 2)
        return;
    text_add(text, " (run %zu of %zu", count_runs(launch, step + 1, run->kernel), count);
    if (run->program)
        text_add(text, ", program %u", run->program);
    text_add(text, "%s)", launch_earlier_use(launch, step) ? ", reusing its kernel object" : "");
}

void explain_refusal(struct text *text, const struct test_case *test,
                     const struct execution *execution)
{
    if (!execution->refusal)
        return;
    const struct step *step = &test->launch.steps.items[execution->step];
    const struct refusal *refusal = &step->refusals.items[execution->refusal - 1];
    text_add(text, "  the host passed ");
    if (refusal->mistake == MISTAKE_SPEC_ID) {
        text_add(text, "SpecId %u, which the module does not have", refusal->target);
    } else if (refusal->mistake == MISTAKE_SPEC_NULL) {
        text_add(text, "NULL as the value of SpecId %u", refusal->target);
    } else if (refusal->mistake == MISTAKE_SPEC_SIZE) {
        text_add(text, "%zu bytes for SpecId %u, which has another size", refusal->size,
                 refusal->target);
    } else if (refusal->mistake == MISTAKE_ARGUMENT_INDEX) {
        text_add(text, "index %u, and the kernel's arguments number %zu", refusal->target,
                 step_parameter_count(step));
    } else if (step->arguments.items[refusal->target].kind == ARGUMENT_BUFFER) {
        text_add(text, "%zu bytes for argument %u, which takes a cl_mem", refusal->size,
                 refusal->target);
    } else {
        text_add(text, "%zu bytes for argument %u, which takes %zu", refusal->size, refusal->target,
                 case_argument_type(test, step, refusal->target)->size);
    }
    text_add(text, "; the API Specification demands %s\n",
             mistake_rules[refusal->mistake].code_name);
}

static bool add_other_set(struct text *text, const struct test_case *test, size_t step,
                          uint32_t spec_id, uint64_t seen)
{
    const struct launch *launch = &test->launch;
    const struct step *in_force = launch_specialization(launch, step, spec_id);
    for (const struct step *set = launch->steps.items; set < launch->steps.items + step; set++) {
        if (set == in_force || set->kind != STEP_SET || set->spec_id != spec_id ||
            load_little_endian(set->spec_value.data, set->spec_value.size) != seen)
            continue;
        text_add(text, "a value that was set %s",
                 set->program != launch->steps.items[step].program ? "in another program"
                 : set > launch_build(launch, step)                ? "after the build"
                                                                   : "earlier, and replaced");
        return true;
    }
    return false;
}

static bool add_other_run(struct text *text, const struct launch *launch, struct origin origin,
                          size_t size, uint64_t seen)
{
    const struct traced_argument *traced = origin.argument;
    const char *kernel = launch->steps.items[traced->step].kernel;
    for (size_t s = traced->step; s-- > 0;) {
        const struct step *run = &launch->steps.items[s];
        // SVM buffers need not correspond between runs.
        if (!runs_kernel(run, kernel) || traced->argument >= step_parameter_count(run))
            continue;
        const struct bytes bytes =
            argument_bytes(text->arena, &run->arguments.items[traced->argument], traced->type);
        if (origin.offset + size <= bytes.size &&
            load_little_endian(bytes.data + origin.offset, size) == seen) {
            text_add(text, "what that argument was in run %zu", count_runs(launch, s + 1, kernel));
            return true;
        }
    }
    return false;
}

bool explain_stale_value(struct text *text, const struct test_case *test, size_t step,
                         struct origin origin, struct leaf leaf, uint64_t seen)
{
    uint8_t stale[sizeof seen];
    memset(stale, POISON_STALE, sizeof stale);
    const struct decoration *spec_id =
        origin.constant ? module_decoration(&test->module, origin.constant->id, SpvDecorationSpecId)
                        : NULL;
    if (spec_id
            ? add_other_set(text, test, step, spec_id->value, seen)
            : origin.argument && add_other_run(text, &test->launch, origin, leaf.type->size, seen))
        return true;
    if ((!spec_id && !origin.argument) || seen != load_little_endian(stale, leaf.type->size))
        return false;
    text_add(text, "what the host put in its own memory after the call that set the value, or "
                   "passed in a refused call");
    return true;
}
