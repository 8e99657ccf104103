// "Env" is the OpenCL SPIR-V Environment Specification.
#include "case/legality/legality.h"

#include "case/grammar/grammar.h"
#include "case/legality/limits.h"
#include "case/spirv_tools.h"
#include "case/validator.h"

#define ILLEGAL(instruction, ...)                                                                  \
    FAIL_AT(error, (instruction)->line, "illegal in OpenCL: " __VA_ARGS__)

// Env, "Kernel Arguments". ByVal structs and arrays inside structs are allowed by convention.
static bool check_parameter(const struct test_case *test, const struct instruction *parameter,
                            struct error *error)
{
    const struct type *declared = test->types[parameter->type];
    const struct type *type = parameter_type(test, parameter);
    const bool is_by_value = module_is_by_value(&test->module, parameter->id);
    if (declared->kind == TYPE_POINTER) {
        const SpvStorageClass storage = declared->storage;
        if (is_by_value && (storage != SpvStorageClassFunction || type->kind != TYPE_STRUCT))
            return ILLEGAL(parameter, "a ByVal kernel parameter must point to a struct in "
                                      "Function storage");
        if (!is_by_value && storage != SpvStorageClassCrossWorkgroup &&
            storage != SpvStorageClassWorkgroup && storage != SpvStorageClassUniformConstant)
            return ILLEGAL(parameter, "a kernel's pointer parameter must be CrossWorkgroup, "
                                      "Workgroup, UniformConstant or ByVal");
    } else if (is_by_value) {
        return ILLEGAL(parameter, "ByVal on a parameter that is no pointer");
    } else if (type->kind == TYPE_ARRAY) {
        return ILLEGAL(parameter, "a kernel parameter cannot be an array");
    }
    if (type_holds(type, TYPE_BOOL))
        return ILLEGAL(parameter, "a kernel parameter cannot be or hold a bool");
    return true;
}

static bool check_entry_point(const struct test_case *test, const struct instruction *entry,
                              struct error *error)
{
    if (entry->operands[0] != SpvExecutionModelKernel)
        return ILLEGAL(entry, "an entry point's execution model must be Kernel");
    const struct instruction *function = module_definition(&test->module, entry->operands[1]);
    const struct instruction *parameter = NULL;
    for (size_t p = 0; (parameter = function_parameter(function, p)); p++)
        if (!check_parameter(test, parameter, error))
            return false;
    return true;
}

// Env, "Built-in Variables".
static bool check_built_in(const struct test_case *test, uint32_t id,
                           const struct decoration *decoration, struct error *error)
{
    const struct type *pointer = case_type_of(test, id);
    if (!pointer || pointer->kind != TYPE_POINTER)
        return true;
    const struct type *lane = type_lane(pointer->element);
    const uint32_t bits =
        built_in_is_size(pointer->element, decoration->value) ? test->module.address_bits : 32;
    return (lane->kind == TYPE_INT && lane->bits == bits) ||
           ILLEGAL(decoration->source, "the built-in %s must be made of %u-bit integers",
                   grammar_name(&grammar_built_ins, decoration->value), bits);
}

// Two SpecIds have a message of their own.
static bool may_repeat(SpvDecoration kind)
{
    return kind == SpvDecorationFuncParamAttr || kind == SpvDecorationUserSemantic ||
           kind == SpvDecorationSpecId;
}

// Env, "Rounding Modes for Conversions".
static bool may_round(const struct instruction *target)
{
    const SpvOp op = instruction_operation(target).op;
    return (op >= SpvOpConvertFToU && op <= SpvOpConvertUToF) || op == SpvOpFConvert ||
           op == SpvOpDecorationGroup;
}

static bool check_decorations(const struct test_case *test, const struct instruction *target,
                              struct error *error)
{
    bool has_spec_id = false;
    for (const struct decoration *d = test->module.decorations[target->id]; d; d = d->next) {
        if (d->kind == SpvDecorationArrayStride || d->kind == SpvDecorationNoContraction)
            return ILLEGAL(d->source, "ArrayStride and NoContraction are for shaders");
        if (d->kind == SpvDecorationBuiltIn && !check_built_in(test, target->id, d, error))
            return false;
        if (d->kind == SpvDecorationFPRoundingMode && !may_round(target))
            return ILLEGAL(d->source, "FPRoundingMode belongs on a conversion to or from a float");
        for (const struct decoration *other = d->next; other && !may_repeat(d->kind);
             other = other->next)
            if (other->kind == d->kind && other->value != d->value)
                return FAIL_AT(error, d->source->line,
                               "invalid SPIR-V: one decoration with two values");
        if (d->kind != SpvDecorationSpecId || target->op == SpvOpDecorationGroup)
            continue;
        if (!is_scalar_spec_constant(target->op))
            return ILLEGAL(d->source, "SpecId belongs on a scalar specialization constant");
        if (has_spec_id)
            return ILLEGAL(d->source, "one constant has two SpecIds");
        has_spec_id = true;
    }
    return true;
}

static bool check_constituents(const struct test_case *test, const struct instruction *composite,
                               struct error *error)
{
    for (uint32_t i = 0; i < composite->count; i++) {
        const SpvOp op = module_definition(&test->module, composite->operands[i])->op;
        if (is_scalar_spec_constant(op) || op == SpvOpSpecConstantComposite ||
            op == SpvOpSpecConstantOp)
            return FAIL_AT(error, composite->line,
                           "invalid SPIR-V: OpConstantComposite holds a specialization constant");
    }
    return true;
}

// SPIR-V, "Function Parameter Attribute".
static bool check_struct_return(const struct test_case *test, const struct instruction *parameter,
                                struct error *error)
{
    if (!module_has_attribute(&test->module, parameter->id, SpvFunctionParameterAttributeSret))
        return true;
    const struct type *type = test->types[parameter->type];
    return (parameter[-1].op != SpvOpFunctionParameter && type->kind == TYPE_POINTER &&
            type->element->kind == TYPE_STRUCT) ||
           FAIL_AT(error, parameter->line,
                   "invalid SPIR-V: Sret belongs on a first parameter that points to a struct");
}

// spirv-val checks a chain's indices, but not the element before them.
static bool check_element(const struct test_case *test, const struct instruction *instruction,
                          struct error *error)
{
    const struct instruction chain = instruction_operation(instruction);
    if (chain.op != SpvOpPtrAccessChain && chain.op != SpvOpInBoundsPtrAccessChain)
        return true;
    const struct type *type = case_type_of(test, chain.operands[1]);
    return (type && type->kind == TYPE_INT) ||
           FAIL_AT(error, chain.line,
                   "invalid SPIR-V: the Element of an access chain must be an integer");
}

// Int64Atomics is spirv-val's to check.
static bool check_atomic(const struct test_case *test, const struct instruction *atomic,
                         struct error *error)
{
    const struct type *pointer = case_type_of(test, atomic->operands[0]);
    if (pointer->storage == SpvStorageClassUniformConstant ||
        pointer->storage == SpvStorageClassInput)
        return ILLEGAL(atomic, "an atomic cannot be on constant memory or a built-in variable");
    return pointer->element->bits >= 32 ||
           ILLEGAL(atomic, "an atomic must be at least 32 bits wide");
}

// spirv-val does not check the version of an instruction that a capability enables. It does check
// the capability's, which is enough for all but the later instructions of Addresses.
static bool check_version(const struct module *module, const struct instruction *instruction,
                          uint32_t minor, struct error *error)
{
    return module->version >= SPIRV_VERSION(minor) ||
           FAIL_AT(error, instruction->line, "invalid SPIR-V: this instruction needs SPIR-V 1.%u",
                   minor);
}

// Env, "Validation Rules".
static bool check_instruction(const struct test_case *test, const struct instruction *instruction,
                              struct error *error)
{
    const uint32_t *operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpMemoryModel:
        return ((operands[0] == SpvAddressingModelPhysical32 ||
                 operands[0] == SpvAddressingModelPhysical64) &&
                operands[1] == SpvMemoryModelOpenCL) ||
               ILLEGAL(instruction, "the memory model must be Physical32 or Physical64, OpenCL");
    case SpvOpTypeInt:
        return operands[1] == 0 || ILLEGAL(instruction, "OpTypeInt must have signedness 0");
    case SpvOpMemberDecorate:
        return operands[2] != SpvDecorationOffset || ILLEGAL(instruction, "Offset is for shaders");
    case SpvOpEntryPoint:
        return check_entry_point(test, instruction, error);
    case SpvOpFunctionParameter:
        return check_struct_return(test, instruction, error);
    case SpvOpConstantComposite:
        return check_constituents(test, instruction, error);
    case SpvOpSizeOf:
        return check_version(&test->module, instruction, 1, error);
    case SpvOpPtrDiff:
        return check_version(&test->module, instruction, 4, error);
    default:
        return !is_atomic(instruction->op) || check_atomic(test, instruction, error);
    }
}

static void add_with_new_id(struct arena *arena, struct module *module, struct instruction added)
{
    added.id = module->bound++;
    APPEND(arena, module->code, added);
}

// spirv-val checks the operand types of OpSpecConstantOp only from v2026.2, but it has always
// checked the plain instructions. So validate a copy that also does each in a function: a new one,
// since a kernel may use only the variables of its interface.
static bool check_spec_operations(struct arena *arena, const struct module *module,
                                  struct error *error)
{
    const struct instruction *kernel = NULL;
    LIST(struct instruction) operations = {0};
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *instruction = &module->code.items[i];
        if (instruction->op == SpvOpSpecConstantOp)
            APPEND(arena, operations, instruction_operation(instruction));
        if (instruction->op == SpvOpEntryPoint)
            kernel = module_definition(module, instruction->operands[1]);
    }
    if (operations.count == 0 || !kernel)
        return true;
    struct module copy = {.version = module->version, .bound = module->bound};
    for (size_t i = 0; i < module->code.count; i++)
        APPEND(arena, copy.code, module->code.items[i]);
    for (; kernel->op != SpvOpLabel && kernel->op != SpvOpFunctionEnd; kernel++)
        if (kernel->op == SpvOpFunction || kernel->op == SpvOpFunctionParameter)
            add_with_new_id(arena, &copy, *kernel);
    add_with_new_id(arena, &copy, (struct instruction){.op = SpvOpLabel});
    for (size_t o = 0; o < operations.count; o++)
        add_with_new_id(arena, &copy, operations.items[o]);
    APPEND(arena, copy.code, (struct instruction){.op = SpvOpReturn});
    APPEND(arena, copy.code, (struct instruction){.op = SpvOpFunctionEnd});
    return spirv_validate(arena, &copy, error);
}

enum { ON_STACK = UINT16_MAX };

// `heights` has the longest chain of calls from each function, itself included; or 0 or ON_STACK.
static bool check_calls(const struct module *module, const struct instruction *function,
                        uint16_t *heights, size_t depth, struct error *error)
{
    if (heights[function->id] == ON_STACK)
        return ILLEGAL(function, "this function calls itself, directly or not");
    if (depth + MAX(heights[function->id], 1U) > MAX_CALL_DEPTH)
        return FAIL_AT(error, function->line, "calls nest deeper than the limit of %d",
                       MAX_CALL_DEPTH);
    if (heights[function->id])
        return true;
    heights[function->id] = ON_STACK;
    size_t below = 0;
    for (const struct instruction *next = function; next->op != SpvOpFunctionEnd; next++) {
        if (next->op != SpvOpFunctionCall)
            continue;
        const struct instruction *callee = module_definition(module, next->operands[0]);
        if (!check_calls(module, callee, heights, depth + 1, error))
            return false;
        below = MAX(below, heights[callee->id]);
    }
    heights[function->id] = (uint16_t)(below + 1);
    return true;
}

// With Float16Buffer alone, half may only be pointed to; spirv-val lets it be anything.
static bool check_half_values(const struct test_case *test, struct error *error)
{
    if (declares_capability(&test->module, SpvCapabilityFloat16))
        return true;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *next = &test->module.code.items[i];
        const struct type *lane = next->type ? type_lane(test->types[next->type]) : NULL;
        if (lane && lane->kind == TYPE_FLOAT && lane->bits == 16)
            return FAIL_AT(error, next->line,
                           "invalid SPIR-V: a half value needs the Float16 capability");
    }
    return true;
}

bool check_module(struct arena *arena, const struct test_case *test, struct error *error)
{
    const struct module *module = &test->module;
    uint16_t *heights = NEW(arena, uint16_t, module->bound);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *instruction = &module->code.items[i];
        if (!check_instruction(test, instruction, error) ||
            !check_element(test, instruction, error) ||
            !check_decorations(test, instruction, error))
            return false;
        if (instruction->op == SpvOpEntryPoint &&
            !check_calls(module, module_definition(module, instruction->operands[1]), heights, 0,
                         error))
            return false;
    }
    return check_half_values(test, error) && check_spec_operations(arena, module, error);
}
