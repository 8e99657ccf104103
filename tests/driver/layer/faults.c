#include "tests/driver/layer/faults.h"

static const struct type *type_of(const struct rewrite *rewrite, uint32_t id)
{
    return rewrite->types[module_definition(rewrite->module, id)->type];
}

static bool is_made_of(const struct type *type, enum type_kind kind, uint32_t bits)
{
    return type_lane(type)->kind == kind && type_lane(type)->bits == bits;
}

static bool yields(const struct rewrite *rewrite, const struct instruction *instruction, SpvOp op,
                   enum type_kind kind)
{
    return instruction->op == op && rewrite->types[instruction->type]->kind == kind;
}

// An OpConstantNull for 0, and otherwise an integer.
static uint32_t new_constant(struct rewrite *rewrite, const struct type *type, uint32_t value)
{
    uint32_t *words = NEW(rewrite->arena, uint32_t, 2);
    words[0] = value;
    const struct instruction constant = {.op = value ? SpvOpConstant : SpvOpConstantNull,
                                         .type = type->id,
                                         .id = rewrite->module->bound +
                                               (uint32_t)rewrite->constants.count,
                                         .count = value ? (type->bits + 31) / 32 : 0,
                                         .operands = words};
    APPEND(rewrite->arena, rewrite->constants, constant);
    return constant.id;
}

static bool swap_operands(struct instruction *instruction, uint32_t first)
{
    const uint32_t kept = instruction->operands[first];
    instruction->operands[first] = instruction->operands[first + 1];
    instruction->operands[first + 1] = kept;
    return true;
}

static bool add_shorts_by_subtracting(struct rewrite *rewrite, struct instruction *add)
{
    if (add->op != SpvOpIAdd || !is_made_of(rewrite->types[add->type], TYPE_INT, 16))
        return false;
    add->op = SpvOpISub;
    return true;
}

static bool add_bytes_without_carry(struct rewrite *rewrite, struct instruction *add)
{
    if (add->op != SpvOpIAdd || !is_made_of(rewrite->types[add->type], TYPE_INT, 8))
        return false;
    add->op = SpvOpBitwiseXor;
    return true;
}

static bool widen_shorts_with_zeros(struct rewrite *rewrite, struct instruction *convert)
{
    if (convert->op != SpvOpSConvert ||
        !is_made_of(type_of(rewrite, convert->operands[0]), TYPE_INT, 16))
        return false;
    convert->op = SpvOpUConvert;
    return true;
}

static bool select_other_float(struct rewrite *rewrite, struct instruction *select)
{
    return yields(rewrite, select, SpvOpSelect, TYPE_FLOAT) && swap_operands(select, 1);
}

static bool shuffle_other_vector(struct rewrite *rewrite, struct instruction *shuffle)
{
    return shuffle->op == SpvOpVectorShuffle &&
           type_of(rewrite, shuffle->operands[0]) == type_of(rewrite, shuffle->operands[1]) &&
           swap_operands(shuffle, 0);
}

static bool extract_lane_before(struct rewrite *rewrite, struct instruction *extract)
{
    if (extract->op != SpvOpCompositeExtract || extract->count < 2)
        return false;
    const struct type *parent = type_of(rewrite, extract->operands[0]);
    for (uint32_t i = 1; i + 1 < extract->count; i++)
        parent = type_child(parent, extract->operands[i]);
    uint32_t *last = &extract->operands[extract->count - 1];
    if (parent->kind != TYPE_VECTOR || *last != 3)
        return false;
    *last = 2;
    return true;
}

static bool insert_null_double(struct rewrite *rewrite, struct instruction *insert)
{
    // Not in OpSpecConstantOp, which would come before its new operand.
    if (insert->op != SpvOpCompositeInsert ||
        module_definition(rewrite->module, insert->id)->op == SpvOpSpecConstantOp ||
        !is_made_of(type_of(rewrite, insert->operands[0]), TYPE_FLOAT, 64))
        return false;
    insert->operands[0] = new_constant(rewrite, type_of(rewrite, insert->operands[0]), 0);
    return true;
}

static bool copy_one_byte_less(struct rewrite *rewrite, struct instruction *copy)
{
    uint64_t size = 0;
    if (copy->op != SpvOpCopyMemorySized ||
        !module_integer_constant(rewrite->module, copy->operands[2], &size) || size <= 4)
        return false;
    copy->operands[2] =
        new_constant(rewrite, type_of(rewrite, copy->operands[2]), (uint32_t)size - 1);
    return true;
}

static bool initialise_array_to_null(struct rewrite *rewrite, struct instruction *variable)
{
    if (variable->op != SpvOpVariable || variable->operands[0] != SpvStorageClassFunction ||
        variable->count < 2 || rewrite->types[variable->type]->element->kind != TYPE_ARRAY)
        return false;
    variable->operands[1] = new_constant(rewrite, rewrite->types[variable->type]->element, 0);
    return true;
}

static bool decorates(const struct instruction *instruction, SpvDecoration kind)
{
    return instruction->op == SpvOpDecorate && instruction->operands[1] == (uint32_t)kind;
}

static bool unpack_three_members(struct rewrite *rewrite, struct instruction *decoration)
{
    if (!decorates(decoration, SpvDecorationCPacked))
        return false;
    const struct instruction *target = module_definition(rewrite->module, decoration->operands[0]);
    if (target->op != SpvOpTypeStruct || target->count != 3)
        return false;
    decoration->removed = true;
    return true;
}

static bool drop_float_spec_id(struct rewrite *rewrite, struct instruction *decoration)
{
    if (!decorates(decoration, SpvDecorationSpecId))
        return false;
    const struct instruction *target = module_definition(rewrite->module, decoration->operands[0]);
    if (target->op != SpvOpSpecConstant ||
        !is_made_of(rewrite->types[target->type], TYPE_FLOAT, 32))
        return false;
    decoration->removed = true;
    return true;
}

static bool is_struct_phi(struct rewrite *rewrite, struct instruction *instruction)
{
    return yields(rewrite, instruction, SpvOpPhi, TYPE_STRUCT);
}

static bool is_switch(struct rewrite *rewrite, struct instruction *instruction)
{
    (void)rewrite;
    return instruction->op == SpvOpSwitch;
}

static bool is_dynamic_insert(struct rewrite *rewrite, struct instruction *instruction)
{
    (void)rewrite;
    return instruction->op == SpvOpVectorInsertDynamic;
}

static bool is_copy_from_private(struct rewrite *rewrite, struct instruction *copy)
{
    return copy->op == SpvOpCopyMemory &&
           type_of(rewrite, copy->operands[1])->storage == SpvStorageClassFunction;
}

static bool is_array_construct(struct rewrite *rewrite, struct instruction *instruction)
{
    return yields(rewrite, instruction, SpvOpCompositeConstruct, TYPE_ARRAY);
}

static bool is_vector_call(struct rewrite *rewrite, struct instruction *instruction)
{
    return yields(rewrite, instruction, SpvOpFunctionCall, TYPE_VECTOR);
}

static bool is_null_vector(struct rewrite *rewrite, struct instruction *instruction)
{
    return yields(rewrite, instruction, SpvOpConstantNull, TYPE_VECTOR);
}

static bool lose_third_word(uint8_t *bytes, size_t size)
{
    if (size != 24)
        return false;
    memset(bytes + 16, 0, 8);
    return true;
}

static bool swap_two_bytes(uint8_t *bytes, size_t size)
{
    if (size != 2)
        return false;
    const uint8_t low = bytes[0];
    bytes[0] = bytes[1];
    bytes[1] = low;
    return true;
}

static const struct layer_fault faults[] = {
    {"short-add-subtracts", .on_instruction = add_shorts_by_subtracting},
    {"byte-add-carryless", .on_instruction = add_bytes_without_carry},
    {"short-zero-extended", .on_instruction = widen_shorts_with_zeros},
    {"float-select-swapped", .on_instruction = select_other_float},
    {"shuffle-swapped", .on_instruction = shuffle_other_vector},
    {"lane-3-misread", .on_instruction = extract_lane_before},
    {"double-insert-null", .on_instruction = insert_null_double},
    {"sized-copy-short", .on_instruction = copy_one_byte_less},
    {"array-initialiser-null", .on_instruction = initialise_array_to_null},
    {"triple-unpacked", .on_instruction = unpack_three_members},
    {"float-spec-id-dropped", .on_instruction = drop_float_spec_id},
    {"struct-phi-crash", is_struct_phi, .effect = EFFECT_CRASH_IN_LOWERING},
    {"switch-crash", is_switch, .effect = EFFECT_CRASH_IN_LOWERING},
    {"dynamic-insert-crash", is_dynamic_insert, .effect = EFFECT_CRASH_IN_LOWERING},
    {"private-copy-crash", is_copy_from_private, .effect = EFFECT_CRASH_IN_LOWERING},
    {"array-construct-crash", is_array_construct, .effect = EFFECT_CRASH_IN_SELECTION},
    {"vector-call-refused", is_vector_call, .effect = EFFECT_BUILD_FAILURE},
    {"null-vector-refused", is_null_vector, .effect = EFFECT_BUILD_FAILURE},
    {"argument-24-cut", .on_argument = lose_third_word},
    {"short-set-swapped", .on_constant = swap_two_bytes},
};

const struct layer_fault *layer_fault_named(const char *name)
{
    for (size_t f = 0; f < COUNT_OF(faults); f++)
        if (same_string(name, faults[f].name))
            return &faults[f];
    return NULL;
}
