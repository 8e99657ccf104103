// The rules are the error lists of clSetProgramSpecializationConstant and clSetKernelArg.
#include "case/refusals.h"

#include "case/svm.h"
#include "support/scan.h"

const struct mistake_rule mistake_rules[MISTAKE_COUNT] = {
    [MISTAKE_SPEC_ID] = {STEP_REFUSED_SET, -71, "CL_INVALID_SPEC_ID", "an unknown SpecId"},
    [MISTAKE_SPEC_SIZE] = {STEP_REFUSED_SET, -30, "CL_INVALID_VALUE", "a wrong size"},
    [MISTAKE_SPEC_NULL] = {STEP_REFUSED_SET, -30, "CL_INVALID_VALUE", "a NULL value"},
    [MISTAKE_ARGUMENT_INDEX] = {STEP_RUN, -49, "CL_INVALID_ARG_INDEX", "an unknown index"},
    [MISTAKE_ARGUMENT_SIZE] = {STEP_RUN, -51, "CL_INVALID_ARG_SIZE", "a wrong size"},
};

bool refusal_parse(const char *text, enum step_kind kind, struct refusal *refusal,
                   struct error *error)
{
    uint64_t target = 0;
    uint64_t size = 0;
    const bool has_numbers = scan_number(&text, UINT32_MAX, &target) &&
                             scan_literal(&text, "size") &&
                             scan_number(&text, MAX_REFUSED_BYTES, &size);
    const bool is_null = scan_literal(&text, "null");
    const bool has_code = has_numbers && scan_literal(&text, "gives");
    for (size_t m = 0; has_code && m < MISTAKE_COUNT; m++) {
        const char *rest = text;
        if (mistake_rules[m].step == kind && is_null == (m == MISTAKE_SPEC_NULL) &&
            scan_literal(&rest, mistake_rules[m].code_name) && scan_end(&rest)) {
            *refusal = (struct refusal){
                .mistake = (enum mistake)m, .target = (uint32_t)target, .size = size};
            return true;
        }
    }
    return FAIL(error, "expected %s, with at most %d bytes",
                kind == STEP_RUN
                    ? "'INDEX size BYTES gives' and CL_INVALID_ARG_INDEX or CL_INVALID_ARG_SIZE"
                    : "'ID size BYTES' and 'gives CL_INVALID_SPEC_ID', 'gives CL_INVALID_VALUE' "
                      "or 'null gives CL_INVALID_VALUE'",
                MAX_REFUSED_BYTES);
}

void refusal_write(struct text *text, const struct refusal *refusal)
{
    const struct mistake_rule *rule = &mistake_rules[refusal->mistake];
    text_add(text, "%u size %zu %sgives %s", refusal->target, refusal->size,
             refusal->mistake == MISTAKE_SPEC_NULL ? "null " : "", rule->code_name);
}

// Nothing says what a refused call leaves of a constant's value, so no build may depend on that.
static bool is_set_before_build(const struct launch *launch, size_t step, uint32_t spec_id)
{
    for (size_t s = step + 1; s < launch->steps.count; s++) {
        const struct step *next = &launch->steps.items[s];
        if (next->program != launch->steps.items[step].program)
            continue;
        if (next->kind == STEP_BUILD || (next->kind == STEP_SET && next->spec_id == spec_id))
            return next->kind == STEP_SET;
    }
    return true;
}

static bool check_refused_set(const struct test_case *test, size_t step,
                              const struct refusal *refusal, struct error *error)
{
    const uint32_t id = refusal->target;
    bool is_known = false;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *constant = &test->module.code.items[i];
        const struct decoration *spec_id =
            module_decoration(&test->module, constant->id, SpvDecorationSpecId);
        if (!is_scalar_spec_constant(constant->op) || !spec_id || spec_id->value != id)
            continue;
        is_known = true;
        const struct type *type = test->types[constant->type];
        if (refusal->mistake == MISTAKE_SPEC_ID)
            return FAIL(error, "the module has SpecId %u", id);
        if (refusal->mistake == MISTAKE_SPEC_NULL && type->size != refusal->size)
            return FAIL(error, "SpecId %u takes %zu bytes, so the size is a second mistake", id,
                        type->size);
        if (refusal->mistake == MISTAKE_SPEC_SIZE && type->size == refusal->size)
            return FAIL(error, "SpecId %u does take %zu bytes", id, type->size);
        if (refusal->mistake == MISTAKE_SPEC_SIZE && type->kind == TYPE_BOOL)
            return FAIL(error, "a bool has no size in the module, so no error is certain");
    }
    if (refusal->mistake == MISTAKE_SPEC_ID)
        return refusal->size > 0 || FAIL(error, "a size of 0 is a second mistake");
    if (!is_known)
        return FAIL(error, "the module has no SpecId %u", id);
    return is_set_before_build(&test->launch, step, id) ||
           FAIL(error, "SpecId %u has no certain value now, so it needs a 'set:' before the build",
                id);
}

static bool check_refused_argument(const struct test_case *test, const struct step *run,
                                   const struct refusal *refusal, struct error *error)
{
    const size_t size = refusal->size;
    const bool is_known = refusal->target < step_parameter_count(run);
    if (is_known != (refusal->mistake == MISTAKE_ARGUMENT_SIZE))
        return FAIL(error, "the kernel has %s argument %u", is_known ? "an" : "no",
                    refusal->target);
    if (!is_known)
        return size > 0 || FAIL(error, "a size of 0 is a second mistake");
    const enum argument_kind kind = run->arguments.items[refusal->target].kind;
    const struct type *type = case_argument_type(test, run, refusal->target);
    if (kind == ARGUMENT_LOCAL)
        return FAIL(error, "no size of local memory is certain to be wrong");
    if (kind == ARGUMENT_BUFFER)
        return (size != 4 && size != 8) ||
               FAIL(error, "a cl_mem has %zu bytes on some hosts", size);
    return size < type->leaf_bytes || size > type->size ||
           FAIL(error, "%zu bytes can hold the value, so no error is certain", size);
}

bool check_refusal(const struct test_case *test, size_t step, const struct refusal *refusal,
                   struct error *error)
{
    const struct step *own = &test->launch.steps.items[step];
    return own->kind == STEP_RUN ? check_refused_argument(test, own, refusal, error)
                                 : check_refused_set(test, step, refusal, error);
}

static bool has_unpacked_struct(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return has_unpacked_struct(type->element);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!type->packed || has_unpacked_struct(type_child(type, i)))
            return true;
    return false;
}

bool refusal_rests_on_layout(const struct test_case *test, const struct step *step,
                             const struct refusal *refusal)
{
    return refusal->mistake == MISTAKE_ARGUMENT_SIZE &&
           step->arguments.items[refusal->target].kind == ARGUMENT_VALUE &&
           has_unpacked_struct(case_argument_type(test, step, refusal->target));
}
