#include "case/tags/sites.h"

#include "case/collectives.h"
#include "case/features/detect.h"
#include "case/flow.h"
#include "case/grammar/grammar.h"
#include "case/svm.h"

#include <spirv/unified1/OpenCL.std.h>
#include <stdlib.h>

#define MARK_IF(condition, mark) ((uint64_t)(condition) << MARK_##mark)

struct id_facts {
    feature_set features; // of a type, with all that it holds
    bool is_per_item, is_named, is_kernel;
    bool is_uniform; // for certain; many values are neither this nor per work-item
};

struct survey {
    const struct test_case *test;
    struct id_facts *ids;
    struct flow flow; // empty if nothing branches
    feature_set *step_features;
    uint64_t context; // the marks that hold for the rest of this function
    size_t parameters, parameter_bytes, kernels, spec_constants;
    size_t variables[SpvStorageClassGeneric + 1];
};

uint16_t site_operation(const struct instruction *instruction)
{
    return (uint16_t)(instruction->op == SpvOpExtInst
                          ? OPERATION_STD + (instruction->operands[1] & 0xfff)
                          : instruction_operation(instruction).op);
}

uint16_t operation_class(uint16_t operation)
{
    if (operation >= OPERATION_STEP)
        return CLASS_OF_STEPS;
    const struct grammar_entry *entry =
        grammar_find(&grammar_instructions, operation >= OPERATION_STD ? SpvOpExtInst : operation);
    return entry ? entry->class : 0;
}

bool operation_computes(uint16_t operation)
{
    return (operation >= OPERATION_STD && operation < OPERATION_STEP) ||
           (operation >= SpvOpConvertFToU && operation <= SpvOpFConvert) ||
           (operation >= SpvOpSatConvertSToU && operation <= SpvOpSatConvertUToS) ||
           (operation >= SpvOpSNegate && operation <= SpvOpBitCount && operation != SpvOpSelect) ||
           is_atomic((SpvOp)operation) || is_collective((SpvOp)operation);
}

uint32_t rounding_operand(const struct instruction *instruction)
{
    const uint16_t operation = site_operation(instruction);
    return operation == OPERATION_STD + OpenCLstd_Vstore_half_r ||
                   operation == OPERATION_STD + OpenCLstd_Vstore_halfn_r ||
                   operation == OPERATION_STD + OpenCLstd_Vstorea_halfn_r
               ? instruction->count - 1
               : 0;
}

static void set_measure(struct site *site, enum measure measure, size_t value)
{
    site->measures[measure] = (uint16_t)MIN(value, UINT16_MAX);
}

static void add_features(struct site *site, size_t word, feature_set features)
{
    site->flags[word] |= (uint64_t)features;
    site->flags[word + 1] |= (uint64_t)(features >> 64);
}

static const struct type *pointee_or_itself(const struct type *type)
{
    return type && type->kind == TYPE_POINTER && type->element ? type->element : type;
}

static void describe_type(const struct survey *survey, const struct type *type, struct site *site)
{
    set_measure(site, MEASURE_KIND, type->kind + 1);
    set_measure(site, MEASURE_ELEMENT,
                (type->kind == TYPE_ARRAY ? type->element : type_lane(type))->kind + 1);
    set_measure(site, MEASURE_BITS, type_lane(type)->bits);
    set_measure(site, MEASURE_SIZE, type->size);
    set_measure(site, MEASURE_ALIGNMENT, type->alignment);
    set_measure(site, MEASURE_LENGTH, type->count);
    set_measure(site, MEASURE_DEPTH, type->depth);
    add_features(site, FLAGS_FEATURES, survey->ids[type->id].features);
}

static uint64_t source_marks(const struct instruction *source)
{
    switch (source->op) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantComposite:
        return MARK_IF(true, OF_CONSTANT);
    case SpvOpConstantNull:
        return MARK_IF(true, OF_NULL);
    case SpvOpUndef:
        return MARK_IF(true, OF_UNDEF);
    case SpvOpVariable:
        return MARK_IF(true, OF_VARIABLE);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return MARK_IF(true, OF_ACCESS_CHAIN);
    default:
        return source->op >= SpvOpSpecConstantTrue && source->op <= SpvOpSpecConstantOp
                   ? MARK_IF(true, OF_SPEC_CONSTANT)
                   : MARK_IF(true, OF_RUN_TIME_VALUE) |
                         MARK_IF(source->op == SpvOpFunctionParameter, OF_PARAMETER);
    }
}

// Returns the type of the first operand that is a value, or NULL.
static const struct type *describe_operands(const struct survey *survey,
                                            const struct instruction *operation, struct site *site)
{
    const struct type *first = NULL;
    for (uint32_t o = 0; o < operation->count; o++) {
        const struct instruction *source =
            operation->is_id[o] ? module_definition(&survey->test->module, operation->operands[o])
                                : NULL;
        if (!source || !source->type || source->op == SpvOpFunction)
            continue;
        const struct type *type = survey->test->types[source->type];
        if (first && !site->measures[MEASURE_SECOND_KIND]) {
            set_measure(site, MEASURE_SECOND_KIND, pointee_or_itself(type)->kind + 1);
            set_measure(site, MEASURE_SECOND_STORAGE,
                        type->kind == TYPE_POINTER ? type->storage + 1U : 0);
        }
        first = first ? first : type;
        uint64_t constant = 0;
        if (module_integer_constant(&survey->test->module, source->id, &constant))
            set_measure(site, MEASURE_CONSTANT, MIN(constant, UINT16_MAX));
        site->flags[FLAGS_MARKS] |= source_marks(source) | MARK_IF(type != first, MIXED_OPERANDS) |
                                    MARK_IF(survey->ids[source->id].is_per_item, PER_ITEM);
    }
    set_measure(site, MEASURE_OPERANDS,
                operation->op == SpvOpConstant || operation->op == SpvOpSpecConstant
                    ? 0
                    : operation->count);
    const struct type *type = pointee_or_itself(first);
    if (type) {
        set_measure(site, MEASURE_OPERAND_KIND, type->kind + 1);
        set_measure(site, MEASURE_OPERAND_BITS, type_lane(type)->bits);
        set_measure(site, MEASURE_OPERAND_SIZE, type->size);
        add_features(site, FLAGS_OPERAND_FEATURES, survey->ids[type->id].features);
    }
    return first;
}

static void describe_decorations(const struct survey *survey, uint32_t id, struct site *site)
{
    for (const struct decoration *d = survey->test->module.decorations[id]; d; d = d->next) {
        const uint32_t bit = d->kind == SpvDecorationFuncParamAttr ? FIRST_ATTRIBUTE_BIT + d->value
                             : (uint32_t)d->kind < FIRST_ATTRIBUTE_BIT ? d->kind
                                                                       : UINT32_MAX;
        site->flags[FLAGS_DECORATIONS] |= bit < 64 ? UINT64_C(1) << bit : 0;
        site->flags[FLAGS_MARKS] |= MARK_IF(d->kind == SpvDecorationBuiltIn, PER_ITEM);
        add_features(site, FLAGS_FEATURES,
                     when(d->source->operands[0] != id, FEATURE_DECORATION_GROUP));
        site->flags[FLAGS_MARKS] |=
            MARK_IF(d->kind == SpvDecorationNoSignedWrap || d->kind == SpvDecorationNoUnsignedWrap,
                    NO_WRAP);
        if (d->kind == SpvDecorationBuiltIn)
            set_measure(site, MEASURE_BUILT_IN, d->value + 1U);
        if (d->kind == SpvDecorationFPRoundingMode)
            set_measure(site, MEASURE_ROUNDING, d->value + 1U);
        if (d->kind != SpvDecorationSpecId)
            continue;
        set_measure(site, MEASURE_SPEC_ID_BITS,
                    d->value ? 32U - (unsigned)__builtin_clz(d->value) : 0);
        const struct launch *launch = &survey->test->launch;
        for (size_t s = 0; s < launch->steps.count; s++)
            if (launch->steps.items[s].kind == STEP_SET &&
                launch->steps.items[s].spec_id == d->value)
                add_features(site, FLAGS_FEATURES, survey->step_features[s]);
    }
}

// The operands that say how an instruction is to work.
static void describe_modes(const struct survey *survey, const struct instruction *next,
                           struct site *site)
{
    const uint32_t scope_operand = is_atomic(next->op) ? 1 : 0;
    uint64_t scope = 0;
    if ((is_atomic(next->op) || involves_group(next->op)) &&
        module_integer_constant(&survey->test->module, next->operands[scope_operand], &scope))
        set_measure(site, MEASURE_SCOPE, scope + 1);
    if (is_reduction(next->op))
        set_measure(site, MEASURE_GROUP_OPERATION, next->operands[1] + 1U);
    if (rounding_operand(next))
        set_measure(site, MEASURE_ROUNDING, next->operands[rounding_operand(next)] + 1U);
    const uint32_t mask = next->op == SpvOpLoad ? 1 : next->op == SpvOpStore ? 2 : next->count;
    site->flags[FLAGS_MARKS] |= MARK_IF(
        mask < next->count && (next->operands[mask] & SpvMemoryAccessVolatileMask), VOLATILE);
}

// The constant folder, the scalar unit and the vectoriser are three programs.
static void describe_uniformity(struct survey *survey, const struct instruction *next,
                                struct site *site)
{
    const struct module *module = &survey->test->module;
    const uint64_t marks = site->flags[FLAGS_MARKS];
    bool is_uniform =
        !(marks >> MARK_PER_ITEM & 1) && next->op != SpvOpPhi && next->op != SpvOpFunctionCall &&
        !is_atomic(next->op) && !is_collective(next->op) &&
        !(next->op == SpvOpVariable && next->operands[0] == SpvStorageClassFunction) &&
        !(next->op == SpvOpFunctionParameter && marks >> MARK_IN_HELPER & 1);
    for (uint32_t o = 0; o < next->count; o++)
        if (next->is_id[o] && module_definition(module, next->operands[o])->type)
            is_uniform &= survey->ids[next->operands[o]].is_uniform;
    survey->ids[next->id].is_uniform = is_uniform;
    const bool has_run_time_value = marks >> MARK_OF_RUN_TIME_VALUE & 1;
    if (is_uniform && next->op != SpvOpSpecConstantOp && operation_computes(site_operation(next)))
        site->flags[FLAGS_MARKS] |=
            MARK_IF(true, UNIFORM) | MARK_IF(!has_run_time_value, ONLY_CONSTANTS);
}

// What depends on the instructions before it.
static void describe_place(struct survey *survey, const struct instruction *next, struct site *site)
{
    const struct test_case *test = survey->test;
    if (next->op == SpvOpFunction) {
        const bool is_kernel = survey->ids[next->id].is_kernel;
        survey->context = MARK_IF(!is_kernel, IN_HELPER);
        survey->parameters = survey->parameter_bytes = 0;
        site->flags[FLAGS_MARKS] |= MARK_IF(is_kernel, KERNEL);
        set_measure(site, MEASURE_POSITION, is_kernel ? ++survey->kernels : 0);
        set_measure(site, MEASURE_OPERANDS, function_parameter_count(next));
    } else if (next->op == SpvOpFunctionParameter) {
        const bool is_value = parameter_kind(test, next) == ARGUMENT_VALUE;
        survey->parameter_bytes +=
            (is_value ? parameter_type(test, next) : test->types[next->type])->size;
        set_measure(site, MEASURE_POSITION, ++survey->parameters);
        set_measure(site, MEASURE_OFFSET, survey->parameter_bytes);
        if (!survey->context)
            add_features(site, FLAGS_FEATURES, parameter_features(test, next));
    } else if (next->op == SpvOpVariable) {
        set_measure(site, MEASURE_POSITION,
                    ++survey->variables[MIN(next->operands[0], SpvStorageClassGeneric)]);
        site->flags[FLAGS_MARKS] |= MARK_IF(!survey->ids[next->id].is_named, UNNAMED);
    } else if (is_scalar_spec_constant(next->op)) {
        set_measure(site, MEASURE_POSITION, ++survey->spec_constants);
    }
    const struct block *block =
        survey->flow.by_position ? survey->flow.by_position[site->position] : NULL;
    site->flags[FLAGS_MARKS] |= survey->context | MARK_IF(block && block->loop, IN_LOOP);
    const bool is_per_item = site->flags[FLAGS_MARKS] >> MARK_PER_ITEM & 1;
    const bool branches = next->op == SpvOpBranchConditional || next->op == SpvOpSwitch;
    survey->ids[next->id].is_per_item = is_per_item;
    survey->context |= MARK_IF(branches, AFTER_BRANCH) |
                       MARK_IF(branches && is_per_item, AFTER_DIVERGENCE) |
                       MARK_IF(next->op == SpvOpControlBarrier, AFTER_BARRIER);
}

static feature_set held_features(const struct survey *survey, const struct instruction *declaration)
{
    const struct type *type = survey->test->types[declaration->id];
    feature_set features = type_features(type) | spec_operation_features(survey->test, declaration);
    const size_t children = type->kind == TYPE_STRUCT ? type->count : type_is_composite(type);
    for (size_t i = 0; i < children; i++)
        features |= survey->ids[type_child(type, i)->id].features;
    return features;
}

static struct site instruction_site(struct survey *survey, const struct instruction *next)
{
    const struct test_case *test = survey->test;
    const struct instruction operation = instruction_operation(next);
    struct site site = {.position = (uint32_t)(next - test->module.code.items)};
    set_measure(&site, MEASURE_OPERATION, site_operation(next));
    set_measure(&site, MEASURE_CLASS, operation_class(site.measures[MEASURE_OPERATION]));
    const struct type *type = test->types[next->id];
    const struct type *operand = NULL;
    if (type) {
        survey->ids[next->id].features = held_features(survey, next);
    } else {
        operand = describe_operands(survey, &operation, &site);
        type = next->type ? test->types[next->type] : operand;
        add_features(&site, FLAGS_FEATURES,
                     spec_operation_features(test, next) | constant_features(test, next) |
                         code_features(test, next) | function_features(test, next));
    }
    const struct type *pointer = type && type->kind == TYPE_POINTER ? type : operand;
    if (pointer && pointer->kind == TYPE_POINTER)
        set_measure(&site, MEASURE_STORAGE, pointer->storage + 1U);
    if (type) {
        site.flags[FLAGS_MARKS] |= MARK_IF(next->id && type->kind == TYPE_POINTER, POINTER);
        describe_type(survey, pointee_or_itself(type), &site);
    }
    if (next->id)
        describe_decorations(survey, next->id, &site);
    describe_modes(survey, next, &site);
    describe_place(survey, next, &site);
    describe_uniformity(survey, next, &site);
    return site;
}

// The rest only declare or name things, or are in every module.
static bool is_site(const struct instruction *next)
{
    static const SpvOp others[] = {SpvOpTypeVoid, SpvOpTypeFunction, SpvOpLabel,
                                   SpvOpReturn,   SpvOpFunctionEnd,  SpvOpBranch};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (next->op == others[i])
            return false;
    return true;
}

// Of the largest global id that an offset has moved.
static size_t offset_bits(const struct step *run)
{
    uint64_t ids = 0;
    for (size_t d = 0; d < run->dimensions; d++)
        ids |= run->offset[d] ? run->offset[d] + run->global[d] - 1 : 0;
    return ids ? 64 - (size_t)__builtin_clzll(ids) : 0;
}

static void add_step_sites(struct arena *arena, const struct survey *survey, struct sites *sites)
{
    const struct launch *launch = &survey->test->launch;
    size_t counts[STEP_RUN + 1] = {0};
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        struct site site = {.position = (uint32_t)s};
        set_measure(&site, MEASURE_OPERATION, OPERATION_STEP + step->kind);
        set_measure(&site, MEASURE_CLASS, CLASS_OF_STEPS);
        set_measure(&site, MEASURE_POSITION, ++counts[step->kind]);
        set_measure(&site, MEASURE_BITS, 8 * step->spec_value.size);
        set_measure(&site, MEASURE_OPERANDS, step_parameter_count(step));
        add_features(&site, FLAGS_FEATURES, survey->step_features[s]);
        if (step->kind == STEP_RUN) {
            set_measure(&site, MEASURE_ITEMS, step_work_items(step));
            set_measure(&site, MEASURE_GROUP_ITEMS, step->local[0] ? step_group_items(step) : 0);
            set_measure(&site, MEASURE_OFFSET_BITS, offset_bits(step));
        }
        for (size_t a = 0; a < step->arguments.count; a++)
            site.flags[FLAGS_MARKS] |= MARK_IF(step->arguments.items[a].is_kept, KEPT_ARGUMENT);
        for (size_t r = 0; r < MAX(step->refusals.count, 1); r++) {
            set_measure(&site, MEASURE_MISTAKE,
                        step->refusals.count ? step->refusals.items[r].mistake + 1 : 0);
            APPEND(arena, *sites, site);
        }
    }
}

struct sites case_sites(struct arena *arena, const struct test_case *test)
{
    const struct module *module = &test->module;
    const size_t steps = test->launch.steps.count;
    struct survey survey = {.test = test,
                            .ids = NEW(arena, struct id_facts, module->bound),
                            .step_features = NEW(arena, feature_set, steps)};
    for (size_t s = 0; s < steps; s++)
        survey.step_features[s] = step_features(&test->launch, s);
    const struct instruction *end = module->code.items + module->code.count;
    const struct instruction *next = module->code.items;
    for (; next < end && !is_type_declaration(next->op); next++) {
        if (next->op == SpvOpName)
            survey.ids[next->operands[0]].is_named = true;
        if (next->op == SpvOpEntryPoint)
            survey.ids[next->operands[1]].is_kernel = true;
    }
    const size_t most = (size_t)(end - next) + steps;
    struct sites sites = {NEW(arena, struct site, most), 0, most, 0};
    for (const struct instruction *later = next; later < end && !survey.flow.by_position; later++)
        if (later->op == SpvOpBranchConditional || later->op == SpvOpSwitch)
            survey.flow = flow_of(arena, module);
    for (; next < end; next++)
        if (is_site(next))
            APPEND(arena, sites, instruction_site(&survey, next));
    add_step_sites(arena, &survey, &sites);
    for (size_t s = 0; s < sites.count; s++)
        sites.operations |= operation_hash(sites.items[s].measures[MEASURE_OPERATION]);
    return sites;
}

static int compare_sites(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct site, position));
}

struct sites sites_distinct(struct arena *arena, const struct sites *sites)
{
    struct arena scratch = {0};
    struct site *sorted = arena_copy(&scratch, sites->items, sites->count * sizeof *sorted);
    qsort(sorted, sites->count, sizeof *sorted, compare_sites);
    size_t count = 0;
    for (size_t i = 0; i < sites->count; i++)
        if (count == 0 || compare_sites(&sorted[count - 1], &sorted[i]) != 0)
            sorted[count++] = sorted[i];
    const struct sites distinct = {arena_copy(arena, sorted, count * sizeof *sorted), count, count,
                                   sites->operations};
    arena_free(&scratch);
    return distinct;
}
