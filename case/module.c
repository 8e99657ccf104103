#include "case/module.h"

static void decorate(struct arena *arena, struct module *module, uint32_t id,
                     struct decoration decoration)
{
    decoration.next = module->decorations[id];
    module->decorations[id] = arena_copy(arena, &decoration, sizeof decoration);
}

void module_index(struct arena *arena, struct module *module)
{
    module->definitions = NEW(arena, const struct instruction *, module->bound);
    module->decorations = NEW(arena, const struct decoration *, module->bound);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *instruction = &module->code.items[i];
        const uint32_t *operands = instruction->operands;
        if (instruction->id)
            module->definitions[instruction->id] = instruction;
        if (instruction->op == SpvOpMemoryModel)
            module->address_bits = operands[0] == SpvAddressingModelPhysical32 ? 32 : 64;
        if (instruction->op == SpvOpDecorate || instruction->op == SpvOpDecorateId)
            decorate(arena, module, operands[0],
                     (struct decoration){.kind = (SpvDecoration)operands[1],
                                         .value = instruction->count > 2 ? operands[2] : 0,
                                         .source = instruction});
    }
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *group = &module->code.items[i];
        if (group->op != SpvOpGroupDecorate)
            continue;
        for (const struct decoration *d = module->decorations[group->operands[0]]; d; d = d->next)
            for (uint32_t target = 1; target < group->count; target++)
                decorate(arena, module, group->operands[target], *d);
    }
}

uint32_t *words_extend(struct arena *arena, struct words *words, size_t count)
{
    if (!words->items || words->count + count > words->capacity) {
        const struct words old = *words;
        words->capacity = MAX(32, 2 * old.count + count);
        words->items = NEW(arena, uint32_t, words->capacity);
        if (old.items)
            memcpy(words->items, old.items, old.count * sizeof(uint32_t));
    }
    words->count += count;
    return words->items + words->count - count;
}

void module_encode_header(struct arena *arena, struct words *words, uint32_t version,
                          uint32_t bound)
{
    // The generator word is the one that spirv-as writes, since drivers act on it.
    const uint32_t spirv_as = 7U << 16;
    const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, version, spirv_as, bound, 0};
    memcpy(words_extend(arena, words, HEADER_WORDS), header, sizeof header);
}

void instruction_encode(struct arena *arena, struct words *words,
                        const struct instruction *instruction)
{
    const uint32_t length =
        1 + (instruction->type ? 1U : 0U) + (instruction->id ? 1U : 0U) + instruction->count;
    uint32_t *next = words_extend(arena, words, length);
    *next++ = length << SpvWordCountShift | (uint32_t)instruction->op;
    if (instruction->type)
        *next++ = instruction->type;
    if (instruction->id)
        *next++ = instruction->id;
    for (uint32_t i = 0; i < instruction->count; i++)
        *next++ = instruction->operands[i];
}

struct words module_encode(struct arena *arena, const struct module *module)
{
    struct words words = {0};
    module_encode_header(arena, &words, module->version, module->bound);
    for (size_t i = 0; i < module->code.count; i++)
        if (!module->code.items[i].removed)
            instruction_encode(arena, &words, &module->code.items[i]);
    return words;
}

struct instruction instruction_copy(struct arena *arena, const struct instruction *instruction)
{
    struct instruction copy = *instruction;
    copy.operands = arena_copy(arena, copy.operands, copy.count * sizeof(uint32_t));
    copy.is_id = arena_copy(arena, copy.is_id, copy.count * sizeof(bool));
    return copy;
}

struct module module_copy(struct arena *arena, const struct module *module)
{
    struct module copy = {.version = module->version, .bound = module->bound};
    for (size_t i = 0; i < module->code.count; i++)
        APPEND(arena, copy.code, instruction_copy(arena, &module->code.items[i]));
    return copy;
}

static void renumber(uint32_t *id, uint32_t *numbers, uint32_t *next)
{
    if (*id && !numbers[*id])
        numbers[*id] = (*next)++;
    *id = numbers[*id];
}

void module_renumber(struct arena *arena, struct module *module)
{
    uint32_t *numbers = NEW(arena, uint32_t, module->bound);
    uint32_t next = 1;
    for (size_t i = 0; i < module->code.count; i++) {
        struct instruction *instruction = &module->code.items[i];
        if (instruction->removed)
            continue;
        renumber(&instruction->type, numbers, &next);
        renumber(&instruction->id, numbers, &next);
        for (uint32_t o = 0; o < instruction->count; o++)
            if (instruction->is_id[o])
                renumber(&instruction->operands[o], numbers, &next);
    }
    module->bound = next;
}

const struct instruction *module_definition(const struct module *module, uint32_t id)
{
    return id < module->bound ? module->definitions[id] : NULL;
}

const struct decoration *module_decoration(const struct module *module, uint32_t id,
                                           SpvDecoration kind)
{
    const struct decoration *decoration = module->decorations[id];
    while (decoration && decoration->kind != kind)
        decoration = decoration->next;
    return decoration;
}

bool module_has_attribute(const struct module *module, uint32_t parameter,
                          SpvFunctionParameterAttribute attribute)
{
    for (const struct decoration *d = module->decorations[parameter]; d; d = d->next)
        if (d->kind == SpvDecorationFuncParamAttr && d->value == attribute)
            return true;
    return false;
}

bool module_is_by_value(const struct module *module, uint32_t parameter)
{
    return module_has_attribute(module, parameter, SpvFunctionParameterAttributeByVal);
}

bool module_is_imported(const struct module *module, uint32_t id)
{
    const struct decoration *linkage =
        module_decoration(module, id, SpvDecorationLinkageAttributes);
    return linkage && linkage->source->operands[linkage->source->count - 1] == SpvLinkageTypeImport;
}

bool module_integer_constant(const struct module *module, uint32_t id, uint64_t *value)
{
    const struct instruction *constant = module_definition(module, id);
    if (!constant || (constant->op != SpvOpConstant && constant->op != SpvOpConstantNull) ||
        module_definition(module, constant->type)->op != SpvOpTypeInt)
        return false;
    *value = instruction_literal(constant);
    return true;
}

uint32_t module_least_version(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpDecorate && next->operands[1] == SpvDecorationSpecId)
            return SPIRV_VERSION(1);
    }
    return SPIRV_VERSION(0);
}

bool declares_capability(const struct module *module, SpvCapability capability)
{
    for (const struct instruction *next = module->code.items; next->op == SpvOpCapability; next++)
        if (next->operands[0] == capability)
            return true;
    return false;
}

const struct instruction *module_kernel(const struct module *module, const char *name)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *entry = &module->code.items[i];
        if (entry->op == SpvOpEntryPoint && same_string(instruction_string(entry, 2), name))
            return module_definition(module, entry->operands[1]);
        if (entry->op == SpvOpFunction)
            break;
    }
    return NULL;
}

bool module_required_local_size(const struct module *module, const struct instruction *kernel,
                                size_t sizes[3])
{
    for (const struct instruction *mode = module->code.items; mode->op != SpvOpFunction; mode++) {
        if ((mode->op != SpvOpExecutionMode && mode->op != SpvOpExecutionModeId) ||
            mode->operands[0] != kernel->id ||
            (mode->operands[1] != SpvExecutionModeLocalSize &&
             mode->operands[1] != SpvExecutionModeLocalSizeId))
            continue;
        for (size_t d = 0; d < 3; d++)
            sizes[d] = mode->is_id[2 + d]
                           ? instruction_literal(module_definition(module, mode->operands[2 + d]))
                           : mode->operands[2 + d];
        return true;
    }
    return false;
}

const struct instruction *function_parameter(const struct instruction *function, size_t position)
{
    for (const struct instruction *next = function + 1;; next++) {
        if (next->op == SpvOpLine || next->op == SpvOpNoLine)
            continue;
        if (next->op != SpvOpFunctionParameter)
            return NULL;
        if (position-- == 0)
            return next;
    }
}

size_t function_parameter_count(const struct instruction *function)
{
    size_t count = 0;
    for (const struct instruction *next = function + 1;
         next->op == SpvOpFunctionParameter || next->op == SpvOpLine || next->op == SpvOpNoLine;
         next++)
        count += next->op == SpvOpFunctionParameter;
    return count;
}

const char *instruction_string(const struct instruction *instruction, uint32_t first_operand)
{
    return (const char *)&instruction->operands[first_operand];
}

uint64_t instruction_literal(const struct instruction *instruction)
{
    if (instruction->count == 0)
        return instruction->op == SpvOpConstantTrue || instruction->op == SpvOpSpecConstantTrue;
    const uint64_t high = instruction->count > 1 ? instruction->operands[1] : 0;
    return high << 32 | instruction->operands[0];
}

bool is_type_declaration(SpvOp op)
{
    return op >= SpvOpTypeVoid && op <= SpvOpTypeForwardPointer;
}

bool is_scalar_spec_constant(SpvOp op)
{
    return op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse;
}

bool is_atomic(SpvOp op)
{
    return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFlagTestAndSet ||
           op == SpvOpAtomicFlagClear;
}

bool instruction_indices(const struct instruction *instruction, uint32_t *base,
                         uint32_t *first_index)
{
    switch (instruction->op) {
    case SpvOpCompositeExtract:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        *base = 0;
        *first_index = 1;
        return true;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        *base = 0;
        *first_index = 2;
        return true;
    case SpvOpCompositeInsert:
        *base = 1;
        *first_index = 2;
        return true;
    default:
        return false;
    }
}

struct instruction instruction_operation(const struct instruction *instruction)
{
    struct instruction operation = *instruction;
    if (operation.op == SpvOpSpecConstantOp) {
        operation.op = (SpvOp)*operation.operands++;
        operation.is_id++;
        operation.count--;
    }
    return operation;
}
