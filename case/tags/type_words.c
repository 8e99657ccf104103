// What a site's tags say about its type and its operand's.
#include "case/tags/subject.h"

struct feature_words {
    enum feature feature;
    const char *words;
};

// Each list ends with no words, and the first that fits is taken.
static const struct feature_words scalars[] = {{FEATURE_HALF, "halves"},
                                               {FEATURE_DOUBLE, "doubles"},
                                               {FEATURE_FLOAT, "floats"},
                                               {FEATURE_INT64, "64-bit integers"},
                                               {FEATURE_INT16, "16-bit integers"},
                                               {FEATURE_INT8, "8-bit integers"},
                                               {0}};
static const struct feature_words vectors[] = {
    {FEATURE_VECTOR3, "a 3-vector"}, {FEATURE_WIDE_VECTOR, "a wide vector"}, {0}};
static const struct feature_words arrays[] = {{FEATURE_LONG_ARRAY, "a long array"},
                                              {FEATURE_ARRAY_OF_STRUCTS, "an array of structs"},
                                              {FEATURE_NESTED_ARRAY, "an array of arrays"},
                                              {FEATURE_VECTOR, "an array of vectors"},
                                              {0}};
static const struct feature_words structs[] = {{FEATURE_PACKED, "a packed struct"},
                                               {FEATURE_LARGE_STRUCT, "a large struct"},
                                               {FEATURE_NESTED_STRUCT, "a nested struct"},
                                               {0}};
static const struct feature_words members[] = {{FEATURE_MISALIGNED_MEMBER, "a misaligned member"},
                                               {FEATURE_POINTER_IN_MEMORY, "a pointer"},
                                               {FEATURE_VECTOR3, "a 3-vector"},
                                               {FEATURE_VECTOR_MEMBER, "a vector"},
                                               {FEATURE_ARRAY, "an array"},
                                               {FEATURE_INNER_PADDING, "padding"},
                                               {FEATURE_TAIL_PADDING, "tail padding"},
                                               {0}};

static const char *first_of(const struct feature_words *list, feature_set features,
                            const char *otherwise)
{
    for (; list->words; list++)
        if (HAS_FEATURE(features, list->feature))
            return list->words;
    return otherwise;
}

static const char *joined(struct arena *arena, const char *head, const char *link, const char *tail)
{
    return tail ? arena_format(arena, "%s %s %s", head, link, tail) : head;
}

// `kind` is as a measure has it.
static const char *type_words(struct arena *arena, uint16_t kind, feature_set features)
{
    switch (kind - 1) {
    case TYPE_INT:
    case TYPE_FLOAT:
        return first_of(scalars, features, NULL);
    case TYPE_POINTER:
        return "a pointer";
    case TYPE_VECTOR:
        return joined(arena, first_of(vectors, features, "a vector"), "of",
                      first_of(scalars, features, NULL));
    case TYPE_ARRAY:
        return first_of(arrays, features, "an array");
    case TYPE_STRUCT:
        return joined(arena, first_of(structs, features, "a struct"), "with",
                      first_of(members, features, NULL));
    default:
        return NULL;
    }
}

const char *site_type_words(struct arena *arena, const struct site_pattern *site)
{
    return type_words(arena, site->least[MEASURE_KIND], site_features(site, FLAGS_FEATURES));
}

const char *site_operand_words(struct arena *arena, const struct site_pattern *site)
{
    return type_words(arena, site->least[MEASURE_OPERAND_KIND],
                      site_features(site, FLAGS_OPERAND_FEATURES));
}
