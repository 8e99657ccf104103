#include "case/types.h"

#include "case/array_lengths.h"
#include "case/grammar/grammar.h"
#include "case/legality/limits.h"

size_t align_up(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static void absorb(struct type *type, const struct type *child, size_t count)
{
    type->has_layout &= child->has_layout;
    type->inner_values += (1 + child->inner_values) * count;
    type->leaves += child->leaves * count;
    type->leaf_bytes += child->leaf_bytes * count;
    type->depth = MAX(type->depth, child->depth + 1);
    type->kinds |= child->kinds;
}

static void lay_out_struct(struct arena *arena, struct type *type)
{
    type->offsets = NEW(arena, size_t, 2 * type->count);
    type->first_leaves = type->offsets + type->count;
    for (size_t i = 0; i < type->count; i++) {
        const struct type *member = type->members[i];
        const size_t alignment = type->packed ? 1 : MAX(member->alignment, 1);
        type->offsets[i] = align_up(type->size, alignment);
        type->first_leaves[i] = type->leaves;
        type->size = type->offsets[i] + member->size;
        type->alignment = MAX(type->alignment, alignment);
        absorb(type, member, 1);
    }
    // Compilers disagree on the size of an empty struct.
    type->has_layout &= type->count > 0;
    type->size = align_up(type->size, type->alignment);
}

bool type_lay_out(struct arena *arena, struct type *type)
{
    type->has_layout = type->kind != TYPE_OPAQUE;
    type->kinds = 1U << type->kind;
    type->alignment = 1;
    if (type->count > MAX_OBJECT_BYTES)
        return false;
    switch (type->kind) {
    case TYPE_OPAQUE:
        type->size = type->leaf_bytes = type->bits / 8;
        type->leaves = type_is_event(type);
        break;
    case TYPE_BOOL:
    case TYPE_INT:
    case TYPE_FLOAT:
    case TYPE_POINTER:
        type->size = type->alignment = type->leaf_bytes = type->bits / 8;
        type->leaves = 1;
        break;
    case TYPE_VECTOR:
        type->size = type->alignment = type->element->size * (type->count == 3 ? 4 : type->count);
        absorb(type, type->element, type->count);
        break;
    case TYPE_ARRAY:
        type->size = type->element->size * type->count;
        type->alignment = type->element->alignment;
        absorb(type, type->element, type->count);
        type->has_layout &= type->count > 0;
        break;
    case TYPE_STRUCT:
        lay_out_struct(arena, type);
        break;
    }
    return type->size <= MAX_OBJECT_BYTES && type->depth <= MAX_TYPE_DEPTH;
}

static struct type *type_slot(struct arena *arena, struct type **types, uint32_t id)
{
    if (!types[id]) {
        types[id] = NEW(arena, struct type, 1);
        types[id]->id = id;
    }
    return types[id];
}

// False if the instruction declares no type that has a layout.
static bool read_type(struct arena *arena, const struct module *module, struct type **types,
                      const uint64_t *lengths, const struct instruction *instruction,
                      struct type *type)
{
    const uint32_t *operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpTypeBool:
        *type = (struct type){.kind = TYPE_BOOL, .bits = 8};
        return true;
    case SpvOpTypeEvent:
        // Compilers take it for a pointer, and align it so in an array.
        *type = (struct type){.kind = TYPE_OPAQUE, .bits = module->address_bits == 64 ? 64 : 32};
        return true;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        *type = (struct type){.kind = instruction->op == SpvOpTypeInt ? TYPE_INT : TYPE_FLOAT,
                              .bits = operands[0]};
        return type->bits == 8 || type->bits == 16 || type->bits == 32 || type->bits == 64;
    case SpvOpTypeForwardPointer:
    case SpvOpTypePointer:
        *type = (struct type){.kind = TYPE_POINTER, .bits = module->address_bits};
        if (instruction->op == SpvOpTypePointer) {
            type->storage = (SpvStorageClass)operands[0];
            type->element = type_slot(arena, types, operands[1]);
        }
        return true;
    case SpvOpTypeVector:
        *type = (struct type){.kind = TYPE_VECTOR,
                              .element = type_slot(arena, types, operands[0]),
                              .count = operands[1]};
        return true;
    case SpvOpTypeArray:
        *type = (struct type){.kind = TYPE_ARRAY,
                              .element = type_slot(arena, types, operands[0]),
                              .count = lengths[instruction->id]};
        return true;
    case SpvOpTypeStruct:
        *type = (struct type){
            .kind = TYPE_STRUCT,
            .members = NEW(arena, const struct type *, instruction->count),
            .count = instruction->count,
            .packed = module_decoration(module, instruction->id, SpvDecorationCPacked) != NULL};
        for (size_t i = 0; i < type->count; i++)
            type->members[i] = type_slot(arena, types, operands[i]);
        return true;
    default:
        return false;
    }
}

const struct type **types_of_module(struct arena *arena, const struct module *module,
                                    const struct launch *launch, struct error *error)
{
    const uint64_t *lengths = array_lengths(arena, module, launch);
    struct type **types = NEW(arena, struct type *, module->bound);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *instruction = &module->code.items[i];
        if (instruction->type)
            type_slot(arena, types, instruction->type);
        struct type type;
        if (!read_type(arena, module, types, lengths, instruction, &type))
            continue;
        type.id = instruction->id ? instruction->id : instruction->operands[0];
        if (!type_lay_out(arena, &type)) {
            error_set(error, instruction->line,
                      "a type is past the limits of %d bytes and %d levels of nesting",
                      MAX_OBJECT_BYTES, MAX_TYPE_DEPTH);
            return NULL;
        }
        *type_slot(arena, types, type.id) = type;
    }
    return (const struct type **)types;
}

bool built_in_is_size(const struct type *type, uint32_t built_in)
{
    return type_lane_count(type) == 3 || built_in == SpvBuiltInGlobalLinearId ||
           built_in == SpvBuiltInLocalInvocationIndex;
}

bool type_is_event(const struct type *type)
{
    return type->kind == TYPE_OPAQUE && type->bits > 0;
}

bool type_is_composite(const struct type *type)
{
    return type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

bool type_is_aggregate(const struct type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY;
}

// CPacked leaves no choice, and neither do members of one type.
bool type_has_layout_choice(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_has_layout_choice(type->element);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++) {
        const bool is_repeat = i > 0 && type->members[i] == type->members[i - 1];
        if (!is_repeat && ((i > 0 && !type->packed) || type_has_layout_choice(type->members[i])))
            return true;
    }
    return false;
}

bool type_holds(const struct type *type, enum type_kind kind)
{
    return (type->kinds & 1U << kind) != 0;
}

const struct type *type_child(const struct type *type, size_t index)
{
    return type->kind == TYPE_STRUCT ? type->members[index] : type->element;
}

size_t type_child_offset(const struct type *type, size_t index)
{
    return type->kind == TYPE_STRUCT ? type->offsets[index] : index * type->element->size;
}

const struct type *type_lane(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

size_t type_lane_count(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->count : 1;
}

static size_t member_with_leaf(const struct type *type, size_t leaf)
{
    size_t low = 0;
    for (size_t high = type->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (type->first_leaves[middle] <= leaf)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct leaf type_leaf(const struct type *type, size_t index)
{
    size_t offset = index / type->leaves * type->size;
    index %= type->leaves;
    while (type_is_composite(type)) {
        size_t child = 0;
        if (type->kind == TYPE_STRUCT) {
            child = member_with_leaf(type, index);
            index -= type->first_leaves[child];
        } else {
            child = index / type->element->leaves;
            index %= type->element->leaves;
        }
        offset += type_child_offset(type, child);
        type = type_child(type, child);
    }
    return (struct leaf){type, offset};
}

void type_describe(struct text *text, const struct type *type)
{
    // Structs that share members can spell out to an exponential length.
    const size_t longest_text = 4096;
    switch (type->kind) {
    case TYPE_OPAQUE:
        text_add(text, "opaque");
        break;
    case TYPE_BOOL:
        text_add(text, "bool");
        break;
    case TYPE_INT:
        text_add(text, "i%u", type->bits);
        break;
    case TYPE_FLOAT:
        text_add(text, "%s", type->bits == 16 ? "half" : type->bits == 32 ? "float" : "double");
        break;
    case TYPE_POINTER:
        text_add(text, "ptr");
        break;
    case TYPE_VECTOR:
    case TYPE_ARRAY:
        text_add(text, "%c%zu x ", type->kind == TYPE_VECTOR ? '<' : '[', type->count);
        type_describe(text, type->element);
        text_add(text, "%c", type->kind == TYPE_VECTOR ? '>' : ']');
        break;
    case TYPE_STRUCT:
        text_add(text, "%s", type->packed ? "<{" : "{");
        for (size_t i = 0; i < type->count; i++) {
            text_add(text, "%s", i ? ", " : "");
            if (text->length > longest_text) {
                text_add(text, "...");
                break;
            }
            type_describe(text, type->members[i]);
        }
        text_add(text, "%s", type->packed ? "}>" : "}");
        break;
    }
}

bool type_describe_path(struct text *text, const struct type *type, size_t offset)
{
    while (type_is_composite(type) && offset < type->size) {
        size_t child = 0;
        if (type->kind == TYPE_STRUCT) {
            while (child + 1 < type->count && type->offsets[child + 1] <= offset)
                child++;
            text_add(text, ".%zu", child);
        } else {
            child = MIN(offset / type->element->size, type->count - 1);
            text_add(text, "[%zu]", child);
        }
        offset -= type_child_offset(type, child);
        type = type_child(type, child);
    }
    return offset < type->size;
}

const char *type_opcode_name(const struct module *module, const struct type *type)
{
    const struct instruction *definition = module_definition(module, type->id);
    return definition ? grammar_name(&grammar_instructions, definition->op) : "type";
}
