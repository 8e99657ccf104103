// One site as a noun phrase, and how much it says. The tables describe tags, never bugs.
#include "case/collectives.h"
#include "case/grammar/grammar.h"
#include "case/tags/subject.h"

// In a phrase, {NAME} is a fact about the site, and {NAME|WORDS} has words for when it is unknown.
// The first row that fits is taken, so the most telling come first.
static const struct {
    enum feature feature;
    int weight;
    const char *phrase;
} by_feature[] = {
    {FEATURE_REFUSED_SET, DECISIVE, "{mistake|an invalid value}"},
    {FEATURE_REFUSED_ARGUMENT, DECISIVE, "{mistake|an invalid argument}"},
    {FEATURE_DEEP_LANE_EXTRACT, PECULIAR,
     "`OpCompositeExtract` through {operand kind|an aggregate} into a vector's lane"},
    {FEATURE_DEEP_LANE_INSERT, PECULIAR,
     "`OpCompositeInsert` through {kind|an aggregate} into a vector's lane"},
    {FEATURE_JOINED_VECTORS, PECULIAR, "`OpCompositeConstruct` of a vector from shorter vectors"},
    {FEATURE_DECORATION_GROUP, PECULIAR, "{spec id|}a decoration group"},
    {FEATURE_MIXED_SIZE_SPEC_ID, PECULIAR, "a `SpecId` shared by constants of different sizes"},
    {FEATURE_MIXED_TYPE_SPEC_ID, PECULIAR, "a `SpecId` shared by constants of different types"},
    {FEATURE_SHARED_SPEC_ID, PECULIAR, "a `SpecId` shared by two constants"},
    {FEATURE_MANY_SPEC_IDS, PECULIAR, "many specialization constants"},
    {FEATURE_REBUILD, PECULIAR, "a program that is built twice"},
    {FEATURE_LATE_SET, PECULIAR, "a `SpecId` that is set after the build"},
    {FEATURE_SET_TWICE, PECULIAR, "a `SpecId` that is set twice"},
    {FEATURE_SEVERAL_PROGRAMS, PECULIAR, "two programs of one module"},
    {FEATURE_KERNEL_REUSE, PECULIAR, "a kernel object that runs twice"},
    {FEATURE_COMPILE_AND_LINK, NOTABLE, "separate compiling and linking"},
    {FEATURE_POINTER_INITIALIZER, PECULIAR - 1, "a {storage|}variable initialized with a pointer"},
    {FEATURE_SPEC_LENGTH, PECULIAR - 1, "an array whose length is a specialization constant"},
    {FEATURE_SPEC_OP, PECULIAR - 1, "{operation|an operation}{of type|} in `OpSpecConstantOp`"},
    {FEATURE_COPY_LOGICAL, NOTABLE + 1, "`OpCopyLogical`{from to|}"},
    {FEATURE_LANE_POINTER, NOTABLE + 1, "an access chain to a vector's lane"},
    {FEATURE_UNALIGNED_ACCESS, NOTABLE + 1, "an under-aligned {access|access}{of type|}{memory|}"},
    {FEATURE_GENERIC_MEMBER, NOTABLE + 1, "a generic pointer in a struct parameter"},
    {FEATURE_POINTER_MEMBER, NOTABLE + 1, "a pointer in a struct parameter"},
    {FEATURE_PARTIAL_GROUP, NOTABLE, "a partial work-group"},
    {FEATURE_GLOBAL_OFFSET, NOTABLE, "a global offset"},
    {FEATURE_DIRECT_STRUCT, NOTABLE + 1, "{type|a struct} passed directly to the kernel"},
    {FEATURE_BYVAL_STRUCT, NOTABLE, "{type|a struct} passed `ByVal` to the kernel"},
    {FEATURE_STRUCT_PARAMETER, NOTABLE, "{type|a struct} as a kernel parameter"},
    {FEATURE_MANY_ARGUMENTS, NOTABLE, "a kernel with many arguments"},
    {FEATURE_STRUCT_RETURN, NOTABLE, "a call that returns through `Sret`"},
    {FEATURE_BYVAL_CALL, NOTABLE, "a call with a `ByVal` argument"},
    {FEATURE_AGGREGATE_CALL, NOTABLE, "a call that {call|passes a struct or an array}"},
    {FEATURE_DYNAMIC_LANE, NOTABLE, "{operation|a lane that is chosen at run time}"},
    {FEATURE_POINTER_CAST, NOTABLE, "a pointer made by {operation|a cast}"},
    {FEATURE_UNDEF, ORDINARY + 1, "`OpUndef`{of type|}"},
    {FEATURE_DYNAMIC_INDEX, ORDINARY + 1, "an access chain with a run-time index"},
    {FEATURE_SPEC_AGGREGATE, ORDINARY + 1, "`OpSpecConstantComposite`{of type|}"},
    {FEATURE_SPEC_VECTOR, ORDINARY + 1, "`OpSpecConstantComposite` of {type|a vector}"},
    {FEATURE_WORKGROUP_VARIABLE, ORDINARY, "{type|a variable} in local memory"},
    {FEATURE_GLOBAL_VARIABLE, ORDINARY, "{type|a variable} at program scope"},
    {FEATURE_INITIALIZER, ORDINARY, "a {storage|}variable {initializer|with an initializer}"},
    {FEATURE_SPEC_CONSTANT, ORDINARY - 1, "a specialization constant"},
    {FEATURE_AGGREGATE_ACCESS, ORDINARY - 1, "a {access|copy} of {type|an aggregate}{memory|}"},
    {FEATURE_LOOP, ORDINARY - 1, "a loop"},
    {FEATURE_CALL, ORDINARY - 1, "a function call"},
};

// By the grammar's classes. The noun is for a site that can be any of several operations.
static const struct class_words {
    const char *class;
    int weight;
    const char *noun;
} by_class[] = {
    {"Atomic", NOTABLE, "an atomic operation"},
    {"Group", NOTABLE, "a group operation"},
    {"Non-Uniform", NOTABLE, "a sub-group operation"},
    {"Image", NOTABLE, "an image operation"},
    {"Pipe", NOTABLE, "a pipe operation"},
    {"Extension", NOTABLE, "an OpenCL.std function"},
    {"Barrier", ORDINARY, "a barrier"},
    {"Bit", ORDINARY, "a bit operation"},
    {"Arithmetic", ORDINARY, "arithmetic"},
    {"Composite", ORDINARY, "a composite operation"},
    {"Control-Flow", ORDINARY, "control flow"},
    {"Conversion", ORDINARY - 1, "a conversion"},
    {"Relational_and_Logical", COMMONPLACE, "a comparison"},
    {"Memory", SCAFFOLDING, "an access chain"},
};

// Operations that say more or less than the rest of their class.
static const struct {
    SpvOp op;
    int weight;
} by_operation[] = {
    {SpvOpSwitch, NOTABLE},
    {SpvOpUnreachable, NOTABLE},
    {SpvOpPhi, ORDINARY + 1},
    {SpvOpSelect, ORDINARY},
    {SpvOpCopyMemory, NOTABLE},
    {SpvOpCopyMemorySized, NOTABLE},
    {SpvOpVectorShuffle, NOTABLE},
    {SpvOpCompositeExtract, COMMONPLACE},
    {SpvOpReturnValue, SCAFFOLDING},
    {SpvOpLoopMerge, SCAFFOLDING},
    {SpvOpSelectionMerge, SCAFFOLDING},
    {SpvOpPtrDiff, NOTABLE},
    {SpvOpPtrEqual, NOTABLE},
    {SpvOpPtrNotEqual, NOTABLE},
    {SpvOpGenericPtrMemSemantics, NOTABLE},
    {SpvOpPtrCastToGeneric, NOTABLE},
    {SpvOpGenericCastToPtr, NOTABLE},
};

static const struct class_words *class_of(const struct site_pattern *site)
{
    const struct grammar_entry *class = grammar_find(&grammar_classes, site->least[MEASURE_CLASS]);
    for (size_t c = 0; class && c < COUNT_OF(by_class); c++)
        if (same_string(class->name, by_class[c].class))
            return &by_class[c];
    return NULL;
}

static const char *behind(struct arena *arena, const char *prefix, const char *words)
{
    return words ? arena_format(arena, "%s%s", prefix, words) : NULL;
}

static const char *operation_words(struct arena *arena, const struct site_pattern *site)
{
    const uint16_t operation = site->least[MEASURE_OPERATION];
    if (operation && operation_name(operation))
        return arena_format(arena, "`%s`", operation_name(operation));
    return class_of(site) ? class_of(site)->noun : NULL;
}

static const char *decoration_words(struct arena *arena, const struct site_pattern *site)
{
    static const SpvDecoration telling[] = {
        SpvDecorationSaturatedConversion, SpvDecorationFPRoundingMode, SpvDecorationFPFastMathMode};
    for (size_t d = 0; d < COUNT_OF(telling); d++)
        if (site->flags[FLAGS_DECORATIONS] >> telling[d] & 1)
            return arena_format(arena, "`%s`",
                                grammar_find(&grammar_decorations, telling[d])->name);
    return site_has_mark(site, MARK_NO_WRAP) ? "a no-wrap decoration" : NULL;
}

// With a space after it, or NULL for private memory.
static const char *storage_words(const struct site_pattern *site)
{
    switch (site->least[MEASURE_STORAGE] - 1) {
    case SpvStorageClassUniformConstant:
        return "constant ";
    case SpvStorageClassCrossWorkgroup:
        return "global ";
    case SpvStorageClassWorkgroup:
        return "local ";
    case SpvStorageClassGeneric:
        return "generic ";
    default:
        return NULL;
    }
}

static const char *kind_words(uint16_t kind)
{
    return kind == TYPE_STRUCT + 1 ? "a struct" : kind == TYPE_ARRAY + 1 ? "an array" : NULL;
}

// What a person says an operation is "of": what it computes on, or else what it makes.
static const char *of_type_words(struct arena *arena, const struct site_pattern *site)
{
    const uint16_t operation = site->least[MEASURE_OPERATION];
    // Its first operand is the format.
    if (operation && operation_name(operation) && same_string(operation_name(operation), "printf"))
        return NULL;
    if (site_has_mark(site, MARK_POINTER))
        return operation == SpvOpSelect || operation == SpvOpPhi ? " of pointers" : NULL;
    const char *type = site_type_words(arena, site);
    const char *operand = site_operand_words(arena, site);
    if (site->least[MEASURE_CLASS] == operation_class(SpvOpBitcast))
        return type ? behind(arena, " to ", type) : behind(arena, " of ", operand);
    // The first operand of an atomic or a collective is not its value.
    const bool is_of_operand =
        (operation_computes(operation) && !is_atomic((SpvOp)operation) &&
         !is_collective((SpvOp)operation)) ||
        HAS_FEATURE(site_features(site, FLAGS_OPERAND_FEATURES), FEATURE_WIDE_VECTOR) ||
        site->least[MEASURE_CLASS] == operation_class(SpvOpIAdd);
    if (operation == SpvOpCompositeExtract)
        return behind(arena, " from ", operand);
    return behind(arena, " of ", is_of_operand ? operand : type);
}

static const char *from_to_words(struct arena *arena, const struct site_pattern *site)
{
    const char *from = site_operand_words(arena, site);
    const char *to = site_type_words(arena, site);
    return from && to && !same_string(from, to) ? arena_format(arena, " from %s to %s", from, to)
                                                : behind(arena, " of ", to);
}

static const char *mistake_words(const struct site_pattern *site)
{
    static const char *const mistakes[MISTAKE_COUNT] = {
        [MISTAKE_SPEC_ID] = "an unknown `SpecId`",
        [MISTAKE_SPEC_SIZE] = "a value of the wrong size",
        [MISTAKE_SPEC_NULL] = "a NULL value",
        [MISTAKE_ARGUMENT_INDEX] = "an argument index that is out of range",
        [MISTAKE_ARGUMENT_SIZE] = "an argument of the wrong size"};
    const unsigned mistake = site->least[MEASURE_MISTAKE] - 1U;
    return mistake < MISTAKE_COUNT ? mistakes[mistake] : NULL;
}

static bool is_composite(const struct site_pattern *site)
{
    return kind_words(site->least[MEASURE_KIND]) || site->least[MEASURE_KIND] == TYPE_VECTOR + 1;
}

static const char *fact(struct arena *arena, const struct site_pattern *site, const char *name)
{
    const uint16_t operation = site->least[MEASURE_OPERATION];
    const char *storage = storage_words(site);
    const char *type = site_type_words(arena, site);
    const char *composite = is_composite(site) ? type : NULL;
    const char *operand_kind = kind_words(site->least[MEASURE_OPERAND_KIND]);
    const char *const facts[][2] = {
        {"operation", operation_words(arena, site)},
        {"type", composite},
        {"of type", of_type_words(arena, site)},
        {"from to", from_to_words(arena, site)},
        {"kind", kind_words(site->least[MEASURE_KIND])},
        {"operand kind", operand_kind},
        {"spec id",
         site->flags[FLAGS_DECORATIONS] >> SpvDecorationSpecId & 1 ? "a `SpecId` from " : NULL},
        {"mistake", mistake_words(site)},
        {"initializer", behind(arena, "initialized with ", composite)},
        {"storage", storage},
        {"memory", storage ? arena_format(arena, " in %smemory", storage) : NULL},
        {"access", operation == SpvOpLoad    ? "load"
                   : operation == SpvOpStore ? "store"
                                             : NULL},
        {"call",
         kind_words(site->least[MEASURE_KIND])
             ? behind(arena, "returns ", type)
             : behind(arena, "passes ", operand_kind ? site_operand_words(arena, site) : NULL)},
    };
    for (size_t f = 0; f < COUNT_OF(facts); f++)
        if (same_string(name, facts[f][0]))
            return facts[f][1];
    return NULL;
}

static const char *filled(struct arena *arena, const struct site_pattern *site, const char *phrase)
{
    struct text text = text_new(arena);
    for (char *rest = arena_strdup(arena, phrase); rest;) {
        text_add(&text, "%s", strsep(&rest, "{"));
        char *otherwise = strsep(&rest, "}");
        const char *words = otherwise ? fact(arena, site, strsep(&otherwise, "|")) : NULL;
        text_add(&text, "%s", words ? words : otherwise ? otherwise : "");
    }
    return text.data;
}

static int operation_weight(const struct site_pattern *site)
{
    for (size_t o = 0; o < COUNT_OF(by_operation); o++)
        if (site->least[MEASURE_OPERATION] == by_operation[o].op)
            return by_operation[o].weight;
    return class_of(site) ? class_of(site)->weight : SCAFFOLDING;
}

// How an operation is told to work, or what sets its operands apart.
static const char *manner_words(struct arena *arena, const struct site_pattern *site)
{
    const char *rounding = rounding_name(site->least[MEASURE_ROUNDING] - 1U);
    if (rounding)
        return arena_format(arena, " with rounding mode %s", rounding);
    if (decoration_words(arena, site))
        return behind(arena, " with ", decoration_words(arena, site));
    // Only a shift can have them there, and its count is then of another width.
    if (site->least[MEASURE_CLASS] == operation_class(SpvOpNot) &&
        site_has_mark(site, MARK_MIXED_OPERANDS))
        return " with operands of two types";
    return NULL;
}

static struct site_words built_in_words(struct arena *arena, const struct site_pattern *site)
{
    const uint32_t built_in = site->least[MEASURE_BUILT_IN] - 1U;
    const struct grammar_entry *known = grammar_find(&grammar_built_ins, built_in);
    // Nearly every kernel with several work-items reads one of these two.
    const bool is_usual = !known || built_in == SpvBuiltInGlobalInvocationId ||
                          built_in == SpvBuiltInLocalInvocationId;
    return (struct site_words){known ? arena_format(arena, "the built-in `%s`", known->name)
                                     : "a built-in variable",
                               is_usual ? COMMONPLACE - 1 : ORDINARY + 1};
}

// What is left of a site that only moves or declares data is where that data lies.
static struct site_words data_words(struct arena *arena, const struct site_pattern *site)
{
    const uint16_t operation = site->least[MEASURE_OPERATION];
    const uint16_t storage = site->least[MEASURE_STORAGE];
    const bool is_plain = !storage_words(site) || storage == SpvStorageClassCrossWorkgroup + 1;
    const char *type = site_type_words(arena, site);
    if (operation == SpvOpFunctionParameter && !is_plain)
        return (struct site_words){filled(arena, site, "a {storage|}pointer parameter"),
                                   ORDINARY - 1};
    if (operation == SpvOpFunctionParameter && type && !site_has_mark(site, MARK_POINTER))
        return (struct site_words){arena_format(arena, "%s as %s", type,
                                                is_composite(site) ? "a parameter" : "parameters"),
                                   COMMONPLACE};
    if (operation == SpvOpVariable && storage == SpvStorageClassInput + 1)
        return built_in_words(arena, site);
    if (site->least[MEASURE_CLASS] == operation_class(SpvOpLoad) && type && storage_words(site) &&
        HAS_FEATURE(site_features(site, FLAGS_FEATURES), FEATURE_MISALIGNED_MEMBER))
        return (struct site_words){filled(arena, site, "{type|}{memory|}"), ORDINARY};
    if (operation == SpvOpLoad || operation == SpvOpStore)
        return (struct site_words){filled(arena, site, "a {access|}{of type|}{memory|}"),
                                   storage == SpvStorageClassInput + 1 ? SCAFFOLDING
                                   : is_plain                          ? type != NULL
                                                                       : COMMONPLACE};
    return (struct site_words){type ? type : "", is_composite(site)};
}

struct site_words site_words(struct arena *arena, const struct site_pattern *site)
{
    const feature_set features = site_features(site, FLAGS_FEATURES);
    for (size_t f = 0; f < COUNT_OF(by_feature); f++)
        if (HAS_FEATURE(features, by_feature[f].feature))
            return (struct site_words){filled(arena, site, by_feature[f].phrase),
                                       by_feature[f].weight};
    const int weight = operation_weight(site);
    if (site->least[MEASURE_OPERATION] == SpvOpBranchConditional)
        return (struct site_words){site_has_mark(site, MARK_OF_CONSTANT) ? "a branch on a constant"
                                   : site_has_mark(site, MARK_PER_ITEM)  ? "a divergent branch"
                                                                         : "a branch",
                                   ORDINARY - 1};
    if (weight == SCAFFOLDING)
        return data_words(arena, site);
    const char *manner = manner_words(arena, site);
    const bool is_aggregate = kind_words(site->least[MEASURE_KIND]) != NULL;
    return (struct site_words){arena_format(arena, "%s%s",
                                            filled(arena, site, "{operation|}{of type|}"),
                                            manner ? manner : ""),
                               weight + (manner ? NOTABLE - ORDINARY + 1 : is_aggregate)};
}
