#include "case/features/detect.h"

static feature_set run_features(const struct step *run)
{
    enum { MANY_ITEMS = 256 };
    feature_set features = when(step_work_items(run) > 1, FEATURE_WORK_ITEMS) |
                           when(step_work_items(run) > MANY_ITEMS, FEATURE_MANY_ITEMS);
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        features |= when(argument->kind == ARGUMENT_BUFFER && argument->value.children.count > 0,
                         FEATURE_INPUT_BUFFER);
    }
    return features;
}

feature_set launch_features(const struct launch *launch)
{
    enum { FEW_SETS = 16 };
    feature_set features = 0;
    size_t sets = 0;
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        features |=
            when(step->kind == STEP_SET, FEATURE_SPEC_SET) |
            when(step->options && has_word(step->options, "-cl-opt-disable"), FEATURE_UNOPTIMISED);
        if (step->kind == STEP_RUN)
            features |= run_features(step);
        sets += step->kind == STEP_SET;
    }
    return features | when(sets > FEW_SETS, FEATURE_MANY_SPEC_IDS);
}
