// The cargo goes into a helper function in one way, travels on inside it, and comes back in
// another.
#include "generators/data_flow/chain.h"

enum passing { AS_VALUE, AS_POINTER, AS_COPY, PASSING_COUNT };
enum { MOST_PARAMETERS = 4 };

struct call {
    struct parameter parameters[MOST_PARAMETERS];
    uint32_t operands[1 + MOST_PARAMETERS]; // the function, and its arguments
    size_t count;
};

// Returns their sum.
static uint32_t passing_weights(const struct chain *chain, uint32_t weights[PASSING_COUNT])
{
    const struct generator *generator = chain->generator;
    const struct cargo *cargo = &chain->cargo;
    weights[AS_VALUE] = can_be_value(chain) ? 3 : 0;
    // A helper may assume that a pointer is aligned.
    weights[AS_POINTER] = cargo->value || cargo->at.is_unaligned ? 0 : 3;
    weights[AS_COPY] = cargo->at.type->kind == TYPE_STRUCT && allows(generator, FEATURE_VARIABLE)
                           ? weight_if(generator, FEATURE_BYVAL_CALL, 3)
                           : 0;
    return weights[AS_VALUE] + weights[AS_POINTER] + weights[AS_COPY];
}

bool can_call(const struct chain *chain)
{
    uint32_t weights[PASSING_COUNT];
    return passing_weights(chain, weights) > 0;
}

// `position` is before the other parameters or after them.
static uint32_t add_parameter(struct generator *generator, struct call *call,
                              const struct type *type, uint32_t argument, size_t position)
{
    for (size_t p = call->count++; p > position; p--) {
        call->parameters[p] = call->parameters[p - 1];
        call->operands[1 + p] = call->operands[p];
    }
    call->parameters[position] = (struct parameter){builder_id(generator->builder), type};
    call->operands[1 + position] = argument;
    return call->parameters[position].id;
}

static void mark(struct generator *generator, uint32_t parameter,
                 SpvFunctionParameterAttribute attribute)
{
    builder_decorate(generator->builder,
                     OPERANDS(parameter, SpvDecorationFuncParamAttr, attribute));
}

// Returns the cargo as the helper sees it.
static struct cargo pass_cargo(struct chain *chain, struct call *call, enum passing passing)
{
    struct generator *generator = chain->generator;
    const struct type *type = cargo_type(chain);
    if (passing == AS_VALUE) {
        const uint32_t parameter =
            add_parameter(generator, call, type, cargo_value(chain), call->count);
        choose_extension(generator, parameter, type);
        return cargo_of(parameter, type);
    }
    struct location at = chain->cargo.at;
    if (passing == AS_COPY &&
        (chain->cargo.value || at.storage != SpvStorageClassFunction || at.is_unaligned)) {
        at = private_variable(generator, type);
        write_cargo(chain, at);
    }
    add_bystander(chain, (struct cargo){.at = at});
    at.pointer =
        add_parameter(generator, call, pointer_type(generator, at), at.pointer, call->count);
    if (passing == AS_COPY)
        mark(generator, at.pointer, SpvFunctionParameterAttributeByVal);
    return (struct cargo){.at = at};
}

// Parameters that the helper ignores still decide where the others are passed.
static void add_idle_parameter(struct chain *chain, struct call *call)
{
    struct generator *generator = chain->generator;
    if (!choose_percent(generator->choices, 30))
        return;
    const struct type *type = random_scalar_or_vector(generator, 32);
    const uint32_t argument = make_value(chain, type);
    choose_extension(generator, add_parameter(generator, call, type, argument, call->count), type);
}

// The caller's variable for the result is made later, when its own function is being built again.
static void return_through_pointer(struct chain *inner, struct call *call)
{
    struct generator *generator = inner->generator;
    struct location result = {.type = cargo_type(inner), .storage = SpvStorageClassFunction};
    result.pointer = add_parameter(generator, call, pointer_type(generator, result), 0, 0);
    if (result.type->kind == TYPE_STRUCT && choose_feature(generator, FEATURE_STRUCT_RETURN, 80))
        mark(generator, result.pointer, SpvFunctionParameterAttributeSret);
    write_cargo(inner, result);
}

void call_helper(struct chain *chain)
{
    static const SpvFunctionControlMask controls[] = {
        SpvFunctionControlMaskNone, SpvFunctionControlDontInlineMask, SpvFunctionControlInlineMask};
    struct generator *generator = chain->generator;
    struct builder *builder = generator->builder;
    uint32_t weights[PASSING_COUNT];
    passing_weights(chain, weights);
    const enum passing passing = choose_weighted(generator->choices, weights, PASSING_COUNT);
    struct call call = {0};
    add_idle_parameter(chain, &call);
    struct chain inner = {generator, pass_cargo(chain, &call, passing), {0}, chain->call_depth + 1};
    add_idle_parameter(chain, &call);

    const struct function_draft outer = builder_begin_helper(builder);
    // The caller must not see this.
    if (passing == AS_COPY && choose_percent(generator->choices, 60))
        overwrite_part(&inner);
    const uint32_t steps = choose_weighted(generator->choices, (const uint32_t[]){5, 4, 1}, 3);
    take_steps(&inner, steps);
    const bool can_leave_in_place = passing == AS_POINTER && steps == 0;
    const bool uses_pointer =
        allows(generator, FEATURE_VARIABLE) &&
        (choose_feature(generator, FEATURE_STRUCT_RETURN, 30) || !can_be_value(&inner));
    struct parameter result = {0};
    if (uses_pointer)
        return_through_pointer(&inner, &call);
    else if (can_leave_in_place &&
             (choose_percent(generator->choices, 40) || !can_be_value(&inner)))
        result =
            (struct parameter){inner.cargo.at.pointer, pointer_type(generator, inner.cargo.at)};
    else if (can_be_value(&inner))
        result = (struct parameter){cargo_value(&inner), cargo_type(&inner)};
    const SpvFunctionControlMask control = controls[choose(generator->choices, COUNT_OF(controls))];
    call.operands[0] =
        builder_end_helper(builder, outer, result, control, call.parameters, call.count);

    if (uses_pointer) {
        chain->cargo = (struct cargo){.at = private_variable(generator, cargo_type(&inner))};
        call.operands[1] = chain->cargo.at.pointer;
    }
    const uint32_t returned =
        builder_value(builder, SpvOpFunctionCall, result.id ? result.type : builder_void(builder),
                      (struct operands){call.operands, 1 + call.count});
    if (result.id && result.type->kind == TYPE_POINTER)
        chain->cargo.at.pointer = returned;
    else if (result.id)
        chain->cargo = cargo_of(returned, result.type);
}
