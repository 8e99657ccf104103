#include "corpus/minimizer/rules.h"

#include "case/legality/latitude.h"
#include "corpus/minimizer/focus.h"

static bool only_moves_data(SpvOp op)
{
    static const SpvOp moves[] = {SpvOpFunction,
                                  SpvOpFunctionParameter,
                                  SpvOpFunctionEnd,
                                  SpvOpLabel,
                                  SpvOpReturn,
                                  SpvOpVariable,
                                  SpvOpLoad,
                                  SpvOpStore,
                                  SpvOpAccessChain,
                                  SpvOpInBoundsAccessChain,
                                  SpvOpPtrAccessChain,
                                  SpvOpInBoundsPtrAccessChain,
                                  SpvOpCompositeExtract,
                                  SpvOpBitcast,
                                  SpvOpUConvert,
                                  SpvOpSConvert,
                                  SpvOpSelect};
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (op == moves[i])
            return true;
    return false;
}

static bool computes(const struct module *module)
{
    bool in_functions = false;
    for (size_t i = 0; i < module->code.count; i++) {
        in_functions |= module->code.items[i].op == SpvOpFunction;
        if ((in_functions && !only_moves_data(module->code.items[i].op)) ||
            module->code.items[i].op == SpvOpSpecConstantOp)
            return true;
    }
    return false;
}

// A feature that the original lacks could bring in another bug. Code that computes cannot do
// without stand-ins.
static feature_set allowed_features(const struct test_case *original, bool needs_stand_ins)
{
    feature_set allowed = case_features(original);
    if (needs_stand_ins)
        allowed |=
            FEATURE_BIT(FEATURE_NULL) | FEATURE_BIT(FEATURE_UNDEF) | FEATURE_BIT(FEATURE_VARIABLE);
    static const enum feature plain_forms[][2] = {{FEATURE_SPEC_SHUFFLE, FEATURE_SHUFFLE},
                                                  {FEATURE_SPEC_SELECT, FEATURE_SELECT},
                                                  {FEATURE_SPEC_INSERT, FEATURE_INSERT}};
    for (size_t i = 0; i < COUNT_OF(plain_forms); i++)
        if (HAS_FEATURE(allowed, plain_forms[i][0]))
            allowed |= FEATURE_BIT(plain_forms[i][1]);
    return allowed;
}

struct rules rules_new(const struct test_case *original, bool runs_reference)
{
    struct rules rules = {.runs_reference = runs_reference,
                          .computes = computes(&original->module),
                          .allowed = ALL_FEATURES,
                          .latitudes = case_latitudes(original)};
    if (!runs_reference)
        return rules;
    rules.allowed = allowed_features(original, rules.computes);
    struct arena arena = {0};
    const struct reference reference = reference_run(&arena, original);
    rules.needs_verdict = reference.status == REFERENCE_FINISHED;
    rules.steps = reference.steps;
    rules.may_overflow = reference.has_overflow;
    arena_free(&arena);
    return rules;
}

bool rules_admit(const struct rules *rules, struct arena *arena, struct candidate *candidate)
{
    struct reference *reference = &candidate->reference;
    *reference = (struct reference){.status = REFERENCE_UNSUPPORTED};
    if (!has_all_features(rules->allowed, case_features(candidate->test)) ||
        (case_latitudes(candidate->test) & ~rules->latitudes))
        return false;
    if (rules->runs_reference)
        *reference = rules->needs_verdict
                         ? reference_run_edited(arena, candidate->test, rules->steps)
                         : reference_run(arena, candidate->test);
    if ((reference->has_overflow && !rules->may_overflow) ||
        (rules->needs_output && !writes_any_value(reference)))
        return false;
    return reference->status == REFERENCE_FINISHED ||
           (reference->status == REFERENCE_UNSUPPORTED && !rules->needs_verdict);
}
