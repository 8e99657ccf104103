// OpenCL C 1.2 has no generic pointers. Those that can flow into each other form a class, and a
// class whose members all come from one address space is declared in that space.
#include "runner/source/lowering.h"

#include "case/grammar/grammar.h"

enum { CONFLICT = 0x7fffffff };

bool is_generic_pointer(const struct type *type)
{
    return type && type->kind == TYPE_POINTER && type->storage == SpvStorageClassGeneric;
}

const char *space_name(enum space space)
{
    static const char *const names[SPACE_COUNT] = {"private", "global", "local", "constant"};
    return names[space];
}

enum space space_of_storage(struct lowering *lowering, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassInput: // a built-in is copied to a variable
        return SPACE_PRIVATE;
    case SpvStorageClassCrossWorkgroup:
        return SPACE_GLOBAL;
    case SpvStorageClassWorkgroup:
        return SPACE_LOCAL;
    case SpvStorageClassUniformConstant:
        return SPACE_CONSTANT;
    case SpvStorageClassGeneric:
        refuse(lowering, "the address space of a generic pointer in memory is not known");
    default:
        refuse(lowering, FORMAT(lowering, "C does not have the storage class %s",
                                grammar_name(&grammar_storage_classes, storage)));
    }
}

static struct id_facts *class_of(struct lowering *lowering, uint32_t id)
{
    struct id_facts *facts = lowering->facts;
    uint32_t root = id;
    while (facts[root].space_class)
        root = facts[root].space_class;
    while (id != root) {
        const uint32_t next = facts[id].space_class;
        facts[id].space_class = root;
        id = next;
    }
    return &facts[root];
}

static void learn(struct id_facts *class, uint32_t storage)
{
    if (storage)
        class->space_storage =
            !class->space_storage || class->space_storage == storage ? storage : CONFLICT;
}

static void unite(struct lowering *lowering, uint32_t a, uint32_t b)
{
    struct id_facts *kept = class_of(lowering, a);
    struct id_facts *joined = class_of(lowering, b);
    if (kept == joined)
        return;
    joined->space_class = (uint32_t)(kept - lowering->facts);
    learn(kept, joined->space_storage);
}

enum space inferred_space(struct lowering *lowering, uint32_t id)
{
    const uint32_t storage = class_of(lowering, id)->space_storage;
    if (storage == CONFLICT)
        refuse(lowering, "a generic pointer is not confined to one known address space");
    // Then it is only ever null or undefined.
    return storage ? space_of_storage(lowering, (SpvStorageClass)(storage - 1)) : SPACE_GLOBAL;
}

enum space space_of(struct lowering *lowering, uint32_t pointer)
{
    const struct type *type = type_of(lowering, pointer);
    if (type->kind != TYPE_POINTER)
        refuse(lowering, "an operand is not a pointer");
    return is_generic_pointer(type) ? inferred_space(lowering, pointer)
                                    : space_of_storage(lowering, type->storage);
}

// Compilers keep each pointer in such a variable at -O0.
static bool holds_generic_pointer(const struct lowering *lowering, uint32_t id)
{
    const struct instruction *variable = module_definition(lowering->module, id);
    return variable && variable->op == SpvOpVariable &&
           is_generic_pointer(lowering->test->types[variable->type]->element);
}

// Null and undefined pointers fit any class, and must not join the classes that use them.
static bool has_class(const struct lowering *lowering, uint32_t id)
{
    if (!is_generic_pointer(case_type_of(lowering->test, id)))
        return false;
    const SpvOp op = module_definition(lowering->module, id)->op;
    return op != SpvOpConstantNull && op != SpvOpUndef;
}

static void follow_call(struct lowering *lowering, const struct instruction *call)
{
    const struct instruction *callee = module_definition(lowering->module, call->operands[0]);
    if (has_class(lowering, call->id))
        unite(lowering, call->id, callee->id);
    for (uint32_t i = 1; i < call->count; i++)
        if (has_class(lowering, call->operands[i]))
            unite(lowering, call->operands[i], function_parameter(callee, i - 1)->id);
}

// The generic pointers of one instruction are all of one class.
static void follow(struct lowering *lowering, const struct instruction *instruction,
                   uint32_t function)
{
    const SpvOp op = instruction->op;
    const uint32_t *operands = instruction->operands;
    uint32_t first = op == SpvOpReturnValue ? function : 0;
    if (has_class(lowering, instruction->id) || holds_generic_pointer(lowering, instruction->id))
        first = instruction->id;
    for (uint32_t i = 0; i < instruction->count; i++) {
        if (!instruction->is_id[i])
            continue;
        const bool is_holder = holds_generic_pointer(lowering, operands[i]);
        if (is_holder && (i > 0 || (op != SpvOpLoad && op != SpvOpStore)))
            learn(class_of(lowering, operands[i]), CONFLICT);
        if (!is_holder && !has_class(lowering, operands[i]))
            continue;
        if (first && op != SpvOpCopyMemory && op != SpvOpCopyMemorySized)
            unite(lowering, first, operands[i]);
        first = operands[i];
    }
    if (op == SpvOpPtrCastToGeneric)
        learn(class_of(lowering, instruction->id), type_of(lowering, operands[0])->storage + 1);
    else if (has_class(lowering, instruction->id) &&
             (op == SpvOpConvertUToPtr ||
              (op == SpvOpBitcast && type_of(lowering, operands[0])->kind != TYPE_POINTER) ||
              (op == SpvOpLoad && !holds_generic_pointer(lowering, operands[0]))))
        learn(class_of(lowering, instruction->id), CONFLICT);
}

void infer_address_spaces(struct lowering *lowering)
{
    uint32_t function = 0;
    for (size_t i = 0; i < lowering->module->code.count; i++) {
        lowering->current = &lowering->module->code.items[i];
        const struct instruction operation = instruction_operation(lowering->current);
        if (operation.op == SpvOpFunction)
            function = operation.id;
        else if (operation.op == SpvOpFunctionCall)
            follow_call(lowering, &operation);
        if (operation.op != SpvOpFunctionCall && (function || operation.type))
            follow(lowering, &operation, function);
    }
}
