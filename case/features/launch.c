#include "case/features/detect.h"

static feature_set run_features(const struct step *run)
{
    enum { MANY_ITEMS = 256 };
    feature_set features = when(step_work_items(run) > 1, FEATURE_WORK_ITEMS) |
                           when(step_work_items(run) > MANY_ITEMS, FEATURE_MANY_ITEMS) |
                           when(step_has_offset(run), FEATURE_GLOBAL_OFFSET) |
                           when(step_has_partial_groups(run), FEATURE_PARTIAL_GROUP);
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        features |= when(argument->kind == ARGUMENT_BUFFER && argument->value.children.count > 0,
                         FEATURE_INPUT_BUFFER) |
                    when(argument->is_svm, FEATURE_SVM);
    }
    return features;
}

// What a step makes with those of its program, back to that program's last build.
static feature_set sequence_features(const struct launch *launch, size_t index)
{
    const struct step *step = &launch->steps.items[index];
    feature_set features = 0;
    for (size_t s = index; s-- > 0;) {
        const struct step *earlier = &launch->steps.items[s];
        if (earlier->program != step->program)
            continue;
        if (earlier->kind == STEP_BUILD)
            return features | when(step->kind == STEP_BUILD, FEATURE_REBUILD);
        if (earlier->kind == STEP_SET)
            features |= when(step->kind == STEP_RUN, FEATURE_LATE_SET) |
                        when(step->kind == STEP_SET && step->spec_id == earlier->spec_id,
                             FEATURE_SET_TWICE);
    }
    return features;
}

static feature_set object_features(const struct launch *launch, size_t index)
{
    const struct step *earlier = launch_earlier_use(launch, index);
    if (!earlier)
        return 0;
    feature_set features = FEATURE_BIT(FEATURE_KERNEL_REUSE);
    while (++earlier < &launch->steps.items[index])
        features |= when(earlier->kind == STEP_RUN, FEATURE_SEVERAL_KERNEL_OBJECTS);
    return features;
}

feature_set step_features(const struct launch *launch, size_t index)
{
    const struct step *step = &launch->steps.items[index];
    const feature_set features =
        when(step->kind == STEP_SET, FEATURE_SPEC_SET) |
        when(step->options && has_word(step->options, "-cl-opt-disable"), FEATURE_UNOPTIMISED) |
        sequence_features(launch, index) | when(step->links, FEATURE_COMPILE_AND_LINK) |
        when(step->program != launch->steps.items[0].program, FEATURE_SEVERAL_PROGRAMS) |
        when(step->kind == STEP_REFUSED_SET, FEATURE_REFUSED_SET);
    if (step->kind != STEP_RUN)
        return features;
    return features | run_features(step) | object_features(launch, index) |
           when(step->refusals.count > 0, FEATURE_REFUSED_ARGUMENT);
}

feature_set launch_features(const struct launch *launch)
{
    enum { FEW_SETS = 16 };
    feature_set features = 0;
    size_t sets = 0;
    for (size_t s = 0; s < launch->steps.count; s++) {
        features |= step_features(launch, s);
        sets += launch->steps.items[s].kind == STEP_SET;
    }
    return features | when(sets > FEW_SETS, FEATURE_MANY_SPEC_IDS);
}
