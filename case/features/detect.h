// Each file here finds the features of one part of a case.
#pragma once

#include "case/features.h"

static inline feature_set when(bool condition, enum feature feature)
{
    return condition ? FEATURE_BIT(feature) : 0;
}

// Whether a scalar or vector inside the type is off its own alignment when the type is at `offset`.
bool is_misaligned(const struct type *type, size_t offset);

feature_set type_features(const struct type *type);
// These give 0 for an instruction that is not theirs.
feature_set constant_features(const struct test_case *test, const struct instruction *instruction);
feature_set spec_operation_features(const struct test_case *test,
                                    const struct instruction *instruction);
feature_set code_features(const struct test_case *test, const struct instruction *instruction);
feature_set function_features(const struct test_case *test, const struct instruction *instruction);
feature_set parameter_features(const struct test_case *test, const struct instruction *parameter);
feature_set step_features(const struct launch *launch, size_t index);
feature_set launch_features(const struct launch *launch);
