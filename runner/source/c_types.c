// Types as C spells them. Integers are unsigned. An array is wrapped in a struct, which has the
// same layout and can be assigned. A vector of bools is one of ints that are 0 or -1.
#include "runner/source/lowering.h"

#include "case/spirv_tools.h"

enum { DEEPEST_POINTER = 12 }; // C99 5.2.4.1

const struct type *type_of(struct lowering *lowering, uint32_t id)
{
    const struct type *type = case_type_of(lowering->test, id);
    if (!type)
        refuse(lowering, FORMAT(lowering, "%%%u is not a value", id));
    return type;
}

static const char *with_lanes(struct lowering *lowering, const char *lane, const struct type *type)
{
    return type->kind == TYPE_VECTOR ? FORMAT(lowering, "%s%zu", lane, type->count) : lane;
}

const char *c_signed_type(struct lowering *lowering, const struct type *type)
{
    const struct type *lane = type_lane(type);
    const uint32_t bits = lane->kind == TYPE_BOOL ? 32 : lane->bits;
    return with_lanes(lowering,
                      bits == 8    ? "char"
                      : bits == 16 ? "short"
                      : bits == 32 ? "int"
                                   : "long",
                      type);
}

static bool is_half(const struct type *type)
{
    return type->kind == TYPE_FLOAT && type->bits == 16;
}

static bool is_void(const struct lowering *lowering, const struct type *type)
{
    return module_definition(lowering->module, type->id)->op == SpvOpTypeVoid;
}

const char *c_pointer_type(struct lowering *lowering, enum space space, const struct type *pointee)
{
    size_t depth = 0;
    for (const struct type *t = pointee; t && t->kind == TYPE_POINTER; t = t->element)
        if (++depth == DEEPEST_POINTER)
            refuse(lowering, "pointers nest too deeply");
    if (!pointee)
        refuse(lowering, "a pointer type is never defined");
    if (space != SPACE_PRIVATE && type_holds(pointee, TYPE_BOOL))
        refuse(lowering, "a bool has no layout in memory");
    if (pointee->kind == TYPE_POINTER)
        return FORMAT(lowering, "%s%s *", c_type(lowering, pointee), space_name(space));
    // A pointer to half needs no extension.
    return FORMAT(lowering, "%s %s *", space_name(space),
                  is_half(pointee) ? "half" : c_type(lowering, pointee));
}

const char *c_type(struct lowering *lowering, const struct type *type)
{
    if (is_void(lowering, type))
        return "void";
    if (!type->has_layout)
        refuse(lowering,
               FORMAT(lowering, "the type %s is opaque, empty or of unknown length",
                      instruction_describe(lowering->arena, lowering->module,
                                           module_definition(lowering->module, type->id))));
    if (type->kind == TYPE_POINTER)
        return c_pointer_type(lowering, space_of_storage(lowering, type->storage), type->element);
    if (type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) {
        lowering->facts[type->id].is_used_type = true;
        return FORMAT(lowering, "struct %s%u", type->kind == TYPE_ARRAY ? "array" : "s", type->id);
    }
    const struct type *lane = type_lane(type);
    if (lane->kind == TYPE_BOOL)
        return type == lane ? "bool" : c_signed_type(lowering, type);
    if (lane->kind == TYPE_INT)
        return FORMAT(lowering, "u%s", c_signed_type(lowering, type));
    if (lane->kind != TYPE_FLOAT || lane->bits == 8)
        refuse(lowering,
               FORMAT(lowering, "C does not have the type %s",
                      instruction_describe(lowering->arena, lowering->module,
                                           module_definition(lowering->module, type->id))));
    if (is_half(lane) && !lowering->has_half_values)
        refuse(lowering, "a half value needs the Float16 capability");
    return with_lanes(lowering,
                      is_half(lane)      ? "half"
                      : lane->bits == 32 ? "float"
                                         : "double",
                      type);
}

const char *c_type_of(struct lowering *lowering, uint32_t id)
{
    const struct type *type = type_of(lowering, id);
    return is_generic_pointer(type)
               ? c_pointer_type(lowering, inferred_space(lowering, id), type->element)
               : c_type(lowering, type);
}

const char *c_declaration(struct lowering *lowering, const char *type, const char *name)
{
    return FORMAT(lowering, "%s%s%s", type, ends_with(type, "*") ? "" : " ", name);
}

const char *c_selector(struct lowering *lowering, const struct type *type, uint64_t index)
{
    if (!type_is_composite(type) || index >= type->count)
        refuse(lowering, "an index is out of range");
    if (type->kind == TYPE_VECTOR)
        return FORMAT(lowering, ".s%x", (unsigned)index);
    return FORMAT(lowering, type->kind == TYPE_ARRAY ? ".e[%zu]" : ".m%zu", (size_t)index);
}

static const char *definition(struct lowering *lowering, const struct type *type)
{
    struct text text = text_new(lowering->arena);
    text_add(&text, "\n%s {\n", c_type(lowering, type));
    const bool is_array = type->kind == TYPE_ARRAY;
    for (size_t i = 0; i < (is_array ? 1 : type->count); i++) {
        const char *name =
            is_array ? FORMAT(lowering, "e[%zu]", type->count) : FORMAT(lowering, "m%zu", i);
        text_add(&text, "    %s;\n",
                 c_declaration(lowering, c_type(lowering, type_child(type, i)), name));
    }
    text_add(&text, "}%s;\n", type->packed ? " __attribute__((packed))" : "");
    return text.data;
}

const char *c_type_definitions(struct lowering *lowering)
{
    const struct module *module = lowering->module;
    const char **definitions = NEW(lowering->arena, const char *, module->code.count);
    // A definition uses earlier types, and through a forward pointer later ones.
    for (bool found_more = true; found_more;) {
        found_more = false;
        for (size_t i = module->code.count; i-- > 0;) {
            const uint32_t id = module->code.items[i].id;
            if (definitions[i] || !lowering->facts[id].is_used_type)
                continue;
            lowering->current = &module->code.items[i];
            definitions[i] = definition(lowering, lowering->test->types[id]);
            found_more = true;
        }
    }
    struct text text = text_new(lowering->arena);
    for (size_t i = 0; i < module->code.count; i++)
        if (definitions[i])
            text_add(&text, "%s", definitions[i]);
    return text.data;
}
