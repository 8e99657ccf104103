// What targets say about each other, and about the reference.
#include "oracle/verdict.h"

#include "case/floats.h"
#include "case/svm.h"
#include "oracle/printf/text_check.h"

#include <math.h>

const char *result_label(struct arena *arena, const struct result *result)
{
    return result->route == ROUTE_IL
               ? result->target
               : arena_format(arena, "%s (%s)", result->target, route_name(result->route));
}

static bool has_outputs(const struct result *result)
{
    const struct execution *execution = &result->verdict.execution;
    return execution_has_values(execution) && execution->backend == BACKEND_DEVICE &&
           result->verdict.outcome != OUTCOME_FLAKY;
}

static bool read_leaf(const struct result *result, size_t step, size_t argument, struct leaf leaf,
                      uint64_t *bits)
{
    const struct readback *buffer = execution_buffer(&result->verdict.execution, step, argument);
    if (!buffer)
        return false;
    *bits = load_little_endian(buffer->bytes.data + leaf.offset, leaf.type ? leaf.type->size : 1);
    return true;
}

static bool fail_alike(const struct result *a, const struct result *b)
{
    if (a->verdict.outcome != b->verdict.outcome)
        return false;
    if (text_is_wrong(a->verdict.text) && text_is_wrong(b->verdict.text) &&
        a->verdict.text->missing == b->verdict.text->missing)
        return true;
    for (size_t i = 0; i < a->verdict.mismatches.count; i++) {
        const struct mismatch *mismatch = &a->verdict.mismatches.items[i];
        uint64_t bits = 0;
        if (read_leaf(b, mismatch->buffer->step, mismatch->buffer->argument, mismatch->leaf,
                      &bits) &&
            (bits == mismatch->seen ||
             (mismatch->leaf.type && leaf_range(mismatch->buffer, mismatch->leaf) &&
              leaf_is_wrong(mismatch->buffer, mismatch->leaf, bits))))
            return true;
    }
    return a->verdict.outcome != OUTCOME_MISMATCH &&
           same_string(a->verdict.execution.call, b->verdict.execution.call);
}

// A module's pass says nothing of what clang made of a user's own source.
static bool has_support(const struct test_case *test, const struct result *failure,
                        const struct result *results, size_t count)
{
    // A transform's pass is only the reference's word again.
    for (size_t i = 0; i < count; i++)
        if (results[i].verdict.outcome == OUTCOME_PASS && has_outputs(&results[i]) &&
            (!test->source || failure->route == ROUTE_IL || results[i].route == ROUTE_SOURCE))
            return true;
    return false;
}

// Two vendors against the reference and none for it: spirvet may be the one that is wrong.
static void flag_suspects(const struct test_case *test, struct result *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            if (verdict_accuses(&results[i].verdict) &&
                results[i].verdict.execution.backend == BACKEND_DEVICE &&
                results[j].verdict.execution.backend == BACKEND_DEVICE &&
                !same_string(results[i].vendor, results[j].vendor) &&
                fail_alike(&results[i], &results[j]) &&
                !has_support(test, &results[i], results, count))
                results[i].verdict.is_suspect = true;
}

// 0 unless both are finite floats.
static long double ulps_apart(const struct type *type, uint64_t a, uint64_t b)
{
    const long double x = type->kind == TYPE_FLOAT ? float_to_double(a, type->bits) : NAN;
    const long double y = type->kind == TYPE_FLOAT ? float_to_double(b, type->bits) : NAN;
    return isfinite(x) && isfinite(y)
               ? fabsl(x - y) / float_ulp(fmaxl(fabsl(x), fabsl(y)), type->bits)
               : 0;
}

// With no reference there is no bound. Floats that share half of their digits are taken to differ
// by rounding.
static bool is_rounding(const struct type *type, uint64_t a, uint64_t b)
{
    const long double most = type->bits == 16 ? 0x1p5L : type->bits == 32 ? 0x1p12L : 0x1p26L;
    const long double ulps = ulps_apart(type, a, b);
    return ulps <= most && (ulps > 0 || (type->kind == TYPE_FLOAT && float_is_zero(a, type->bits) &&
                                         float_is_zero(b, type->bits)));
}

// Raises `rounding` to the largest difference that it passes over, in ULPs.
static const char *buffer_difference(struct arena *arena, const struct test_case *test,
                                     const struct readback *buffer, const struct result *a,
                                     const struct result *b, long double *rounding)
{
    const struct step *run = &test->launch.steps.items[buffer->step];
    const struct type *type = case_argument_type(test, run, buffer->argument);
    for (size_t i = 0; i < run->arguments.items[buffer->argument].count * type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        uint64_t here = 0;
        uint64_t there = 0;
        if (leaf.type->kind == TYPE_POINTER ||
            !read_leaf(a, buffer->step, buffer->argument, leaf, &here) ||
            !read_leaf(b, buffer->step, buffer->argument, leaf, &there) ||
            leaf_matches(leaf.type, here, there) || leaf_matches(leaf.type, there, here))
            continue;
        const long double ulps = ulps_apart(leaf.type, here, there);
        if (is_rounding(leaf.type, here, there)) {
            *rounding = fmaxl(*rounding, ulps);
            continue;
        }
        struct text text = text_new(arena);
        text_add(&text, "%s of ", argument_name(arena, test, run, buffer->argument));
        text_add_quoted(&text, run->kernel);
        text_add(&text, ", element [%zu]", leaf.offset / type->size);
        type_describe_path(&text, type, leaf.offset % type->size);
        text_add(&text, " is ");
        describe_scalar(&text, here, leaf.type);
        text_add(&text, ", but ");
        describe_scalar(&text, there, leaf.type);
        text_add(&text, " on %s", result_label(arena, b));
        if (ulps > 0)
            text_add(&text, " (%.4Lg ULP apart)", ulps);
        return text.data;
    }
    return NULL;
}

static void find_divergence(struct arena *arena, const struct test_case *test,
                            struct result *result, const struct result *results, size_t count)
{
    struct verdict *verdict = &result->verdict;
    long double rounding = 0;
    for (const struct result *other = results; other < results + count; other++) {
        if (other == result || !has_outputs(other))
            continue;
        verdict->has_peers = true;
        for (size_t b = 0; b < verdict->execution.buffers.count; b++) {
            verdict->remark = buffer_difference(arena, test, &verdict->execution.buffers.items[b],
                                                result, other, &rounding);
            if (verdict->remark) {
                verdict->outcome = OUTCOME_MISMATCH;
                APPEND(arena, verdict->signatures, mismatch_signature("targets disagree"));
                return;
            }
        }
    }
    verdict->remark = verdict->has_peers
                          ? "its buffers hold the same as on the other targets"
                          : "it ran, but there is nothing to compare its values with";
    if (rounding > 0)
        verdict->remark = arena_format(arena, "%s, apart from rounding of up to %.4Lg ULP",
                                       verdict->remark, rounding);
}

void compare_targets(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, struct result *results, size_t count)
{
    compare_texts(arena, results, count);
    if (reference->status == REFERENCE_FINISHED) {
        flag_suspects(test, results, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (has_outputs(&results[i]) && !results[i].verdict.followed)
            find_divergence(arena, test, &results[i], results, count);
}
