#include "case/features/detect.h"

static const char *const names[FEATURE_COUNT] = {
#define FEATURE(name, text, kind) text,
#include "case/features/list.h"
#undef FEATURE
};

feature_set case_features(const struct test_case *test)
{
    feature_set features = launch_features(&test->launch);
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *next = &test->module.code.items[i];
        features |= spec_operation_features(test, next);
        features |= test->types[next->id]
                        ? type_features(test->types[next->id])
                        : constant_features(test, next) | code_features(test, next) |
                              function_features(test, next);
    }
    return features;
}

const char *feature_name(enum feature feature)
{
    return names[feature];
}

const char *features_write(struct arena *arena, feature_set features)
{
    struct text text = text_new(arena);
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        if (HAS_FEATURE(features, f))
            text_add(&text, "%s%s", text.length ? " " : "", names[f]);
    return text.data;
}

feature_set features_parse(const char *list)
{
    feature_set features = 0;
    while (*list) {
        const size_t length = strcspn(list, " ");
        for (size_t f = 0; f < FEATURE_COUNT; f++)
            if (strlen(names[f]) == length && strncmp(list, names[f], length) == 0)
                features |= FEATURE_BIT(f);
        list += length + strspn(list + length, " ");
    }
    return features;
}
