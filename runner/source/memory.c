// Variables, loads, stores and copies.
#include "runner/source/lowering.h"

#include "case/grammar/grammar.h"

void copy_bytes(struct lowering *lowering, enum space to_space, const char *to,
                enum space from_space, const char *from, const char *size)
{
    if (to_space == SPACE_CONSTANT || !to || !from)
        refuse(lowering, "it writes to constant memory, or uses a null pointer");
    lowering->copies[to_space][from_space] = true;
    emit(lowering, "copy_bytes_%s_%s(%s, %s, %s);", space_name(to_space), space_name(from_space),
         to, from, size);
}

const char *copy_helpers(struct lowering *lowering)
{
    struct text text = text_new(lowering->arena);
    for (enum space to = 0; to < SPACE_COUNT; to++)
        for (enum space from = 0; from < SPACE_COUNT; from++)
            if (lowering->copies[to][from])
                text_add(
                    &text,
                    "\nstatic void copy_bytes_%s_%s(%s uchar *to, %s uchar *from, size_t size)"
                    "\n{\n    for (size_t i = 0; i < size; i++)\n        to[i] = from[i];\n}\n",
                    space_name(to), space_name(from), space_name(to), space_name(from));
    return text.data;
}

// The bytes that an access touches, which leaves out a 3-vector's fourth lane.
static const char *access_size(struct lowering *lowering, uint32_t pointer)
{
    const struct type *type = type_of(lowering, pointer)->element;
    if (!type->has_layout || type_holds(type, TYPE_BOOL))
        refuse(lowering, "it copies the bytes of a type that has no layout");
    return FORMAT(lowering, "%zu", type->kind == TYPE_VECTOR ? type->leaf_bytes : type->size);
}

static const char *bare(struct lowering *lowering, const struct term *pointer)
{
    const bool is_dereference =
        pointer->value && pointer->value[0] == 'v' && starts_with(pointer->object, "(*");
    return is_dereference ? FORMAT(lowering, "*%s", pointer->value) : pointer->object;
}

static void load_bytes(struct lowering *lowering, uint32_t pointer, const char *variable)
{
    const struct type *type = type_of(lowering, pointer)->element;
    declare_zeroed(lowering, c_declaration(lowering, c_type(lowering, type), variable), variable,
                   type);
    copy_bytes(lowering, SPACE_PRIVATE, FORMAT(lowering, "(private uchar *)&%s", variable),
               space_of(lowering, pointer), term_of(lowering, pointer)->bytes,
               access_size(lowering, pointer));
}

const char *load_from(struct lowering *lowering, uint32_t pointer)
{
    if (term_of(lowering, pointer)->object)
        return bare(lowering, term_of(lowering, pointer));
    const char *variable = FORMAT(lowering, "t%zu", lowering->temporaries++);
    load_bytes(lowering, pointer, variable);
    return variable;
}

void store_to(struct lowering *lowering, uint32_t pointer, const char *value)
{
    const struct term *term = term_of(lowering, pointer);
    const enum space space = space_of(lowering, pointer);
    // An assignment to a lane may rewrite the others, which another work-item may own.
    if (term->object && space != SPACE_CONSTANT && (!term->is_lane || space == SPACE_PRIVATE)) {
        emit(lowering, "%s = %s;", bare(lowering, term), value);
        return;
    }
    const char *variable = FORMAT(lowering, "t%zu", lowering->temporaries++);
    const char *type = c_type(lowering, type_of(lowering, pointer)->element);
    emit(lowering, "%s = %s;", c_declaration(lowering, type, variable), value);
    copy_bytes(lowering, space, term->bytes, SPACE_PRIVATE,
               FORMAT(lowering, "(private uchar *)&%s", variable), access_size(lowering, pointer));
}

// The object of a Volatile access to memory that others can see; else NULL.
static const char *volatile_object(struct lowering *lowering, const struct instruction *access,
                                   uint32_t mask_operand)
{
    const uint32_t pointer = access->operands[0];
    const enum space space = space_of(lowering, pointer);
    if (access->count <= mask_operand || space == SPACE_PRIVATE || space == SPACE_CONSTANT ||
        !(access->operands[mask_operand] & SpvMemoryAccessVolatileMask))
        return NULL;
    const struct term *term = term_of(lowering, pointer);
    if (!term->value || !term->object ||
        type_holds(type_of(lowering, pointer)->element, TYPE_POINTER))
        refuse(lowering, "a volatile access must be aligned, to data of the pointer's own type");
    return FORMAT(lowering, "*(volatile %s)%s", c_type_of(lowering, pointer), term->value);
}

static void lower_load(struct lowering *lowering, const struct instruction *load, const char *form)
{
    (void)form;
    const uint32_t pointer = load->operands[0];
    const char *object = volatile_object(lowering, load, 1);
    if (object || term_of(lowering, pointer)->object) {
        define(lowering, load->id, object ? object : load_from(lowering, pointer));
    } else {
        load_bytes(lowering, pointer, name_of(lowering, load->id));
        bind_variable(lowering, load->id);
    }
}

static void lower_store(struct lowering *lowering, const struct instruction *store,
                        const char *form)
{
    const char *value = expand(lowering, form, store->operands);
    const char *object = volatile_object(lowering, store, 2);
    if (object)
        emit(lowering, "%s = %s;", object, value);
    else
        store_to(lowering, store->operands[0], value);
}

static void lower_copy(struct lowering *lowering, const struct instruction *copy, const char *form)
{
    const uint32_t to = copy->operands[0];
    const uint32_t from = copy->operands[1];
    if (!form) {
        c_type(lowering, type_of(lowering, to)->element);
        store_to(lowering, to, load_from(lowering, from));
        return;
    }
    copy_bytes(lowering, space_of(lowering, to), term_of(lowering, to)->bytes,
               space_of(lowering, from), term_of(lowering, from)->bytes,
               expand(lowering, form, copy->operands));
}

static const char *built_in_value(struct lowering *lowering, const struct type *type,
                                  uint32_t built_in)
{
    static const struct {
        SpvBuiltIn built_in;
        size_t lanes;
        const char *text;
    } built_ins[] = {
        {SpvBuiltInGlobalInvocationId, 3, "get_global_id"},
        {SpvBuiltInLocalInvocationId, 3, "get_local_id"},
        {SpvBuiltInWorkgroupId, 3, "get_group_id"},
        {SpvBuiltInGlobalSize, 3, "get_global_size"},
        {SpvBuiltInWorkgroupSize, 3, "get_local_size"},
        {SpvBuiltInEnqueuedWorkgroupSize, 3, "get_enqueued_local_size"},
        {SpvBuiltInNumWorkgroups, 3, "get_num_groups"},
        {SpvBuiltInGlobalOffset, 3, "get_global_offset"},
        {SpvBuiltInSubgroupSize, 1, "get_sub_group_size()"},
        {SpvBuiltInSubgroupMaxSize, 1, "get_max_sub_group_size()"},
        {SpvBuiltInNumSubgroups, 1, "get_num_sub_groups()"},
        {SpvBuiltInNumEnqueuedSubgroups, 1, "get_enqueued_num_sub_groups()"},
        {SpvBuiltInSubgroupId, 1, "get_sub_group_id()"},
        {SpvBuiltInSubgroupLocalInvocationId, 1, "get_sub_group_local_id()"},
        {SpvBuiltInWorkDim, 1, "get_work_dim()"},
        {SpvBuiltInLocalInvocationIndex, 1,
         "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
         "get_local_id(0)"},
        {SpvBuiltInGlobalLinearId, 1,
         "((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - "
         "get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0)"},
    };
    // OpenCL C 1.2 has only the one function.
    if (built_in == SpvBuiltInEnqueuedWorkgroupSize &&
        !launch_has_partial_groups(&lowering->test->launch))
        built_in = SpvBuiltInWorkgroupSize;
    for (size_t i = 0; i < COUNT_OF(built_ins); i++) {
        const char *text = built_ins[i].text;
        if (built_ins[i].built_in != built_in || built_ins[i].lanes != type_lane_count(type))
            continue;
        return type->kind == TYPE_VECTOR
                   ? composite_initialiser(
                         lowering, type, FORMAT(lowering, "%s(0), %s(1), %s(2)", text, text, text))
                   : text;
    }
    refuse(lowering, FORMAT(lowering, "it does not have the built-in %s",
                            grammar_name(&grammar_built_ins, built_in)));
}

static const char *variable_declaration(struct lowering *lowering, uint32_t variable)
{
    const struct type *type = type_of(lowering, variable)->element;
    const enum space space = space_of(lowering, variable);
    const char *name = name_of(lowering, variable);
    if (type_is_event(type) && space == SPACE_PRIVATE)
        return FORMAT(lowering, "event_t %s", name);
    if (!type->has_layout || (space != SPACE_PRIVATE && type_holds(type, TYPE_BOOL)))
        refuse(lowering, "its type is opaque or has no layout");
    const struct decoration *alignment =
        module_decoration(lowering->module, variable, SpvDecorationAlignment);
    if (alignment && alignment->value > type->alignment) {
        if (alignment->value > 4096 || (alignment->value & (alignment->value - 1)))
            refuse(lowering, "its alignment is too large, or no power of two");
        name = FORMAT(lowering, "%s __attribute__((aligned(%u)))", name, alignment->value);
    }
    const char *spelled =
        is_generic_pointer(type) && space == SPACE_PRIVATE
            ? c_pointer_type(lowering, inferred_space(lowering, variable), type->element)
            : c_type(lowering, type);
    if (space == SPACE_PRIVATE)
        return c_declaration(lowering, spelled, name);
    return type->kind == TYPE_POINTER
               ? FORMAT(lowering, "%s%s %s", spelled, space_name(space), name)
               : FORMAT(lowering, "%s %s %s", space_name(space), spelled, name);
}

void declare_local(struct lowering *lowering, uint32_t variable)
{
    const struct instruction *definition = module_definition(lowering->module, variable);
    lowering->current = definition;
    if (definition->count > 1 &&
        module_definition(lowering->module, definition->operands[1])->op != SpvOpUndef)
        refuse(lowering, "local memory cannot have an initialiser");
    emit(lowering, "%s;", variable_declaration(lowering, variable));
    bind_object(lowering, variable, name_of(lowering, variable));
}

// Whether its first use, in the block that declares it, is to store all of it.
static bool is_stored_first(const struct instruction *variable)
{
    for (const struct instruction *next = variable + 1;
         next->op != SpvOpLabel && next->op != SpvOpFunctionEnd; next++)
        for (uint32_t i = 0; i < next->count; i++)
            if (next->is_id[i] && next->operands[i] == variable->id)
                return next->op == SpvOpStore && i == 0;
    return false;
}

static void declare_private(struct lowering *lowering, const struct instruction *variable,
                            const char *declaration, const char *form)
{
    if (is_stored_first(lowering->current))
        emit(lowering, "%s;", declaration);
    else if (variable->count > 1)
        emit(lowering, "%s = %s;", declaration, expand(lowering, form, variable->operands));
    else
        declare_zeroed(lowering, declaration, name_of(lowering, variable->id),
                       type_of(lowering, variable->id)->element);
}

static void lower_variable(struct lowering *lowering, const struct instruction *variable,
                           const char *form)
{
    const uint32_t id = variable->id;
    const SpvStorageClass storage = (SpvStorageClass)variable->operands[0];
    if (storage == SpvStorageClassWorkgroup) // it comes from the kernel
        return;
    const struct type *type = type_of(lowering, id)->element;
    const struct decoration *built_in =
        module_decoration(lowering->module, id, SpvDecorationBuiltIn);
    const char *declaration = variable_declaration(lowering, id);
    if (storage == SpvStorageClassInput && built_in) {
        emit(lowering, "%s = %s;", declaration, built_in_value(lowering, type, built_in->value));
    } else if (storage == SpvStorageClassFunction) {
        declare_private(lowering, variable, declaration, form);
    } else if (storage != SpvStorageClassUniformConstant || variable->count < 2) {
        refuse(lowering, "a program-scope variable must be constant, with an initialiser");
    } else if (!lowering->facts[id].is_declared) {
        lowering->facts[id].is_declared = true;
        text_add(&lowering->constants, "\n%s = %s;\n", declaration,
                 static_initialiser(lowering, variable->operands[1]));
    }
    bind_object(lowering, id, name_of(lowering, id));
}

const struct rule memory_rules[] = {
    {SpvOpVariable, lower_variable, "$1"},    {SpvOpLoad, lower_load, NULL},
    {SpvOpStore, lower_store, "$1"},          {SpvOpCopyMemory, lower_copy, NULL},
    {SpvOpCopyMemorySized, lower_copy, "$2"}, {0},
};
