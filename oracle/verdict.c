#include "oracle/verdict.h"

#include "case/floats.h"
#include "case/legality/device_limits.h"
#include "oracle/computed_values.h"
#include "oracle/printf/text_check.h"

#include <assert.h>

enum { MISMATCHES_PER_SIGNATURE = 4 };

bool leaf_matches(const struct type *type, uint64_t expected, uint64_t seen)
{
    if (expected == seen || type->kind != TYPE_FLOAT)
        return expected == seen;
    if (float_is_nan(expected, type->bits))
        return float_is_nan(seen, type->bits);
    return float_may_be_flushed(expected, type->bits) && float_is_zero(seen, type->bits);
}

bool leaf_is_wrong(const struct traced_argument *buffer, struct leaf leaf, uint64_t seen)
{
    const struct float_range *range = leaf_range(buffer, leaf);
    if (range)
        return !range_allows(range, seen);
    return leaf_is_defined(buffer, leaf) &&
           !leaf_matches(leaf.type,
                         load_little_endian(buffer->bytes + leaf.offset, leaf.type->size), seen);
}

static bool ranges_meet(const struct float_range *a, const struct float_range *b)
{
    return (a->may_be_nan && b->may_be_nan) || MAX(a->low, b->low) <= MIN(a->high, b->high);
}

static bool has_undefined_byte(const struct traced_argument *buffer, struct leaf leaf)
{
    for (size_t at = leaf.offset; buffer && at < leaf.offset + leaf.type->size; at++)
        if (buffer->tags[at] == TAG_UNDEFINED || buffer->tags[at] == TAG_POISON)
            return true;
    return false;
}

bool readback_tells(const struct readback *seen, struct leaf leaf)
{
    return !seen->traced || leaf_is_defined(seen->traced, leaf) || leaf_range(seen->traced, leaf) ||
           has_undefined_byte(seen->traced, leaf);
}

bool readback_is_wrong(const struct traced_argument *buffer, struct leaf leaf,
                       const struct readback *seen)
{
    if (!seen->traced || leaf_is_defined(seen->traced, leaf))
        return leaf_is_wrong(buffer, leaf,
                             load_little_endian(seen->bytes.data + leaf.offset, leaf.type->size));
    const struct float_range *allowed = leaf_range(buffer, leaf);
    if (!allowed && !leaf_is_defined(buffer, leaf))
        return false;
    // An output that leaves drivers some room is wrong only if none of them could be right.
    const struct float_range *possible = leaf_range(seen->traced, leaf);
    if (!possible)
        return has_undefined_byte(seen->traced, leaf);
    return allowed ? !ranges_meet(allowed, possible)
                   : !range_allows(possible, load_little_endian(buffer->bytes + leaf.offset,
                                                                leaf.type->size));
}

// Wrong values that were only moved are told apart by where the right one should have come from.
static const char *mismatch_reason(const struct test_case *test, const struct reference *reference,
                                   const struct traced_argument *buffer, size_t offset,
                                   enum route route)
{
    // OpenCL C has no specialization constants, and one way to pass a struct.
    const bool is_il = route == ROUTE_IL;
    const struct origin origin = reference_origin(test, reference, buffer->tags[offset]);
    if (origin.constant)
        return is_il && is_scalar_spec_constant(origin.constant->op)
                   ? "wrong specialization constant"
                   : "wrong constant";
    if (origin.argument == buffer && origin.offset == offset)
        return "write to memory that should be untouched";
    if (origin.argument->is_buffer)
        return "wrong value from a buffer";
    if (origin.argument->type->kind != TYPE_STRUCT)
        return "wrong scalar or vector argument";
    const struct instruction *kernel =
        module_kernel(&test->module, test->launch.steps.items[origin.argument->step].kernel);
    return is_il && module_is_by_value(&test->module,
                                       function_parameter(kernel, origin.argument->argument)->id)
               ? "wrong member of a ByVal struct"
               : "wrong member of a struct parameter";
}

static struct signature signature_of(struct tracer *tracer, const struct mismatch *mismatch,
                                     enum route route)
{
    const char *operation = NULL;
    return tracer_finds_computation(tracer, mismatch, &operation)
               ? computed_signature(operation)
               : mismatch_signature(mismatch_reason(tracer->test, tracer->reference,
                                                    mismatch->buffer, mismatch->leaf.offset,
                                                    route));
}

static void add_mismatch(struct arena *arena, struct verdict *verdict, struct mismatch mismatch)
{
    size_t alike = 0;
    for (size_t i = 0; i < verdict->mismatches.count; i++)
        alike += signature_covers(&verdict->mismatches.items[i].signature, &mismatch.signature);
    if (alike == 0)
        APPEND(arena, verdict->signatures, mismatch.signature);
    if (alike < MISMATCHES_PER_SIGNATURE)
        APPEND(arena, verdict->mismatches, mismatch);
    verdict->mismatch_count++;
    verdict->outcome = OUTCOME_MISMATCH;
}

static void compare_buffer(struct arena *arena, struct tracer *tracer,
                           const struct traced_argument *buffer, struct verdict *verdict)
{
    const struct readback *seen =
        execution_buffer(&verdict->execution, buffer->step, buffer->argument);
    assert(seen && seen->bytes.size == buffer->size + GUARD_BYTES);
    const size_t leaves = argument_leaf_count(buffer);
    for (size_t i = 0; i < leaves; i++) {
        struct mismatch mismatch = {.buffer = buffer, .leaf = type_leaf(buffer->type, i)};
        const struct leaf leaf = mismatch.leaf;
        mismatch.expected = load_little_endian(buffer->bytes + leaf.offset, leaf.type->size);
        mismatch.seen = load_little_endian(seen->bytes.data + leaf.offset, leaf.type->size);
        if (!readback_is_wrong(buffer, leaf, seen))
            continue;
        mismatch.is_undefined = has_undefined_byte(seen->traced, leaf);
        mismatch.signature = mismatch.is_undefined
                                 ? mismatch_signature("undefined output value")
                                 : signature_of(tracer, &mismatch, verdict->execution.route);
        add_mismatch(arena, verdict, mismatch);
    }
    for (size_t at = buffer->size; at < seen->bytes.size; at++) {
        if (seen->bytes.data[at] != POISON_GUARD) {
            add_mismatch(arena, verdict,
                         (struct mismatch){
                             .buffer = buffer,
                             .leaf.offset = at,
                             .expected = POISON_GUARD,
                             .seen = seen->bytes.data[at],
                             .signature = mismatch_signature("write past the end of a buffer")});
            break;
        }
    }
}

size_t count_wrong_values(const struct reference *reference, const struct execution *execution)
{
    size_t count = 0;
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        const struct readback *seen = execution_buffer(execution, buffer->step, buffer->argument);
        for (size_t i = 0; buffer->is_buffer && i < argument_leaf_count(buffer); i++)
            count += readback_is_wrong(buffer, type_leaf(buffer->type, i), seen);
    }
    return count;
}

// A set can be what the reference has stopped at.
static bool crashed_on_module_alone(const struct test_case *test, const struct execution *execution)
{
    for (size_t s = 0; s <= execution->step && s < test->launch.steps.count; s++)
        if (test->launch.steps.items[s].kind != STEP_BUILD &&
            (s < execution->step || !same_string(execution->call, "clCreateKernel")))
            return false;
    return execution->outcome == OUTCOME_CRASH;
}

struct verdict judge_by(struct arena *arena, const struct test_case *test,
                        const struct reference *reference, struct execution execution)
{
    struct verdict verdict = {.execution = execution, .outcome = execution.outcome};
    const bool can_judge = reference->status == REFERENCE_FINISHED;
    if (outcome_is_failure(execution.outcome))
        APPEND(arena, verdict.signatures, failure_signature(arena, &execution));
    struct arena scratch = {0};
    struct tracer tracer = {.arena = &scratch, .test = test, .reference = reference};
    for (size_t a = 0; a < reference->arguments.count; a++)
        if (can_judge && execution_has_values(&execution) &&
            reference->arguments.items[a].is_buffer)
            compare_buffer(arena, &tracer, &reference->arguments.items[a], &verdict);
    arena_free(&scratch);
    verdict.text = check_text(arena, test, reference, &execution);
    if (text_is_wrong(verdict.text)) {
        verdict.outcome = OUTCOME_MISMATCH;
        APPEND(arena, verdict.signatures, text_signature(verdict.text));
    }
    // No compiler may crash on a valid module, whatever its kernels would do.
    const bool can_blame = can_judge || crashed_on_module_alone(test, &execution);
    if (!can_blame)
        verdict.class = CLASS_DIVERGENCE;
    if (!can_blame || !outcome_is_failure(verdict.outcome))
        return verdict;
    if (conventional_features(test, &execution, verdict.outcome))
        verdict.class = CLASS_CONVENTION;
    verdict.caveats = failure_caveats(arena, test, reference, &execution);
    const struct caveat of_printf = printf_caveat(arena, reference, &verdict);
    if (of_printf.reason)
        APPEND(arena, verdict.caveats, of_printf);
    for (size_t i = 0; i < verdict.caveats.count; i++)
        verdict.class = MAX(verdict.class, verdict.caveats.items[i].class);
    return verdict;
}

struct verdict judge(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, struct execution execution)
{
    struct verdict verdict = judge_sub_groups(arena, test, reference, execution);
    // What is right in the full profile is right in the embedded one, so only a failure needs more.
    if (!execution.limits || !execution.limits->is_embedded || !verdict_accuses(&verdict))
        return verdict;
    struct reference *embedded = NEW(arena, struct reference, 1);
    *embedded = reference_follow(arena, test, (struct device_ways){.is_embedded = true});
    verdict = judge_sub_groups(arena, test, embedded, execution);
    verdict.followed = verdict.followed ? verdict.followed : embedded;
    return verdict;
}

bool verdict_accuses(const struct verdict *verdict)
{
    return outcome_is_failure(verdict->outcome) && verdict->class != CLASS_DIVERGENCE;
}

bool verdict_shows(const struct verdict *verdict, const struct signature *signature)
{
    for (size_t i = 0; i < verdict->signatures.count; i++)
        if (signature_covers(signature, &verdict->signatures.items[i]))
            return verdict->outcome != OUTCOME_FLAKY;
    return false;
}

bool verdict_find_signature(const struct verdict *verdict, const char *recorded,
                            struct signature *found)
{
    struct arena arena = {0};
    bool is_found = false;
    for (size_t i = 0; i < verdict->signatures.count && !is_found; i++) {
        *found = verdict->signatures.items[i];
        if (found->outcome != OUTCOME_MISMATCH &&
            !same_string(signature_text(&arena, found), recorded))
            *found = failure_place(&verdict->execution);
        // Older files do not say which operation a wrong value comes from.
        is_found = same_string(signature_text(&arena, found), recorded) ||
                   (signature_is_computed(found) && same_string(found->reason, recorded));
    }
    arena_free(&arena);
    return is_found && verdict_shows(verdict, found);
}
