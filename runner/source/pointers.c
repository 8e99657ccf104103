// Pointers. An access chain is member access on the object itself, so the compiler sees when a
// member is packed. SPIR-V has no rule against type punning, and C has: a pointer that was cast, or
// that C cannot form, is kept as an address of bytes and is accessed bytewise.
#include "runner/source/lowering.h"

#include "case/integers.h"

#include <inttypes.h>

// Past this, a chain of chains goes through a variable, since compilers limit nesting.
enum { LONGEST_EXPRESSION = 400 };

static const char *as_bytes(struct lowering *lowering, uint32_t pointer, const char *address)
{
    return FORMAT(lowering, "(%s uchar *)%s", space_name(space_of(lowering, pointer)), address);
}

static bool is_byte(const struct type *type)
{
    return type->kind == TYPE_INT && type->bits == 8;
}

void bind_object(struct lowering *lowering, uint32_t pointer, const char *object)
{
    const char *address = FORMAT(lowering, "&%s", object);
    lowering->terms[pointer] = (struct term){
        .value = address, .object = object, .bytes = as_bytes(lowering, pointer, address)};
}

void bind_plain_pointer(struct lowering *lowering, uint32_t pointer, const char *address)
{
    lowering->terms[pointer] = (struct term){.value = address,
                                             .object = FORMAT(lowering, "(*%s)", address),
                                             .bytes = as_bytes(lowering, pointer, address)};
}

void bind_pointer(struct lowering *lowering, uint32_t pointer, const char *address)
{
    const struct type *pointee = type_of(lowering, pointer)->element;
    if (!is_byte(pointee) &&
        (lowering->all_types_punned || lowering->facts[pointee->id].is_punned_type))
        lowering->terms[pointer] = (struct term){.bytes = as_bytes(lowering, pointer, address)};
    else
        bind_plain_pointer(lowering, pointer, address);
}

void define_byte_pointer(struct lowering *lowering, uint32_t pointer, const char *bytes)
{
    const char *name = name_of(lowering, pointer);
    emit(lowering, "%s uchar *%s = %s;", space_name(space_of(lowering, pointer)), name, bytes);
    lowering->terms[pointer] = (struct term){0};
    if (is_byte(type_of(lowering, pointer)->element))
        bind_plain_pointer(lowering, pointer, name);
    lowering->terms[pointer].bytes = name;
}

const char *address_of(struct lowering *lowering, uint32_t pointer)
{
    const struct term *term = term_of(lowering, pointer);
    return term->value ? term->value
                       : FORMAT(lowering, "(%s)%s", c_type_of(lowering, pointer), term->bytes);
}

// Indices are signed.
static bool constant_index(struct lowering *lowering, uint32_t id, int64_t *index)
{
    uint64_t bits = 0;
    if (!module_integer_constant(lowering->module, id, &bits))
        return false;
    *index = sign_extend(bits, type_of(lowering, id)->bits);
    return true;
}

static const char *index_value(struct lowering *lowering, uint32_t id)
{
    if (type_of(lowering, id)->kind != TYPE_INT)
        refuse(lowering, "an index is not an integer");
    int64_t index = 0;
    return constant_index(lowering, id, &index) && index != INT64_MIN
               ? FORMAT(lowering, "%" PRId64, index)
               : signed_value_of(lowering, id);
}

static struct term step_bytes(struct lowering *lowering, const struct term *from,
                              const struct type *element, uint32_t index)
{
    if (!element->has_layout || type_holds(element, TYPE_BOOL))
        refuse(lowering, "it steps over a type that has no layout");
    return (struct term){.bytes = FORMAT(lowering, "(%s + (ptrdiff_t)%s * %zu)", from->bytes,
                                         index_value(lowering, index), element->size)};
}

// The Element operand of a pointer access chain.
static struct term step_element(struct lowering *lowering, uint32_t base, uint32_t element)
{
    const struct term *from = term_of(lowering, base);
    const struct type *type = type_of(lowering, base)->element;
    int64_t index = 0;
    if (constant_index(lowering, element, &index) && index == 0)
        return *from;
    if (!from->value || from->is_member || !type->has_layout)
        return step_bytes(lowering, from, type, element);
    const char *offset = index_value(lowering, element);
    const char *address = FORMAT(lowering, "(%s + %s)", from->value, offset);
    return (struct term){.value = address,
                         .object = FORMAT(lowering, from->value[0] == '&' ? "(%s)[%s]" : "%s[%s]",
                                          from->value, offset),
                         .bytes = as_bytes(lowering, base, address)};
}

// `object` and a selector, with p->m for (*p).m.
static const char *select_from(struct lowering *lowering, const struct term *from,
                               const struct type *type, const char *selector)
{
    if (type->kind != TYPE_VECTOR && from->value && from->value[0] == 'v' &&
        starts_with(from->object, "(*"))
        return FORMAT(lowering, "%s->%s", from->value, selector + 1);
    return FORMAT(lowering, "%s%s", from->object, selector);
}

// Moves `type` on to the child.
static struct term step_inside(struct lowering *lowering, uint32_t base, const struct term *from,
                               const struct type **type, uint32_t index_id)
{
    const struct type *parent = *type;
    int64_t index = 0;
    const bool is_constant = constant_index(lowering, index_id, &index);
    const bool is_inside = is_constant && index >= 0 && (uint64_t)index < parent->count;
    if (!type_is_composite(parent) || !parent->has_layout ||
        (parent->kind == TYPE_STRUCT && !is_inside))
        refuse(lowering, "an index does not select a member");
    *type = type_child(parent, (size_t)index);
    c_type(lowering, parent);

    struct term to = {0};
    if (parent->kind == TYPE_STRUCT && !from->object) {
        if (type_holds(parent, TYPE_BOOL))
            refuse(lowering, "a bool has no layout in memory");
        to.bytes = FORMAT(lowering, "(%s + %zu)", from->bytes, parent->offsets[index]);
    } else if (!from->object || parent->kind == TYPE_VECTOR || is_constant != is_inside) {
        to = step_bytes(lowering, from, *type, index_id);
        // A lane has a name, but no address.
        to.is_lane = from->object && is_inside;
        if (to.is_lane)
            to.object =
                select_from(lowering, from, parent, c_selector(lowering, parent, (uint64_t)index));
    } else {
        to.object =
            select_from(lowering, from, parent,
                        is_inside ? c_selector(lowering, parent, (uint64_t)index)
                                  : FORMAT(lowering, ".e[%s]", index_value(lowering, index_id)));
        const char *address = FORMAT(lowering, "&%s", to.object);
        to.value = from->value && !parent->packed ? address : NULL;
        to.bytes = as_bytes(lowering, base, address);
        to.is_member = parent->kind == TYPE_STRUCT;
    }
    return to;
}

static void lower_chain(struct lowering *lowering, const struct instruction *chain,
                        const char *form)
{
    (void)form;
    const uint32_t base = chain->operands[0];
    uint32_t base_operand = 0;
    uint32_t first_index = 0;
    instruction_indices(chain, &base_operand, &first_index);
    const struct type *type = type_of(lowering, base)->element;
    if (!term_of(lowering, base)->bytes)
        refuse(lowering, "its base is a null generic pointer");
    struct term term = first_index == 2 ? step_element(lowering, base, chain->operands[1])
                                        : *term_of(lowering, base);
    for (uint32_t i = first_index; i < chain->count; i++)
        term = step_inside(lowering, base, &term, &type, chain->operands[i]);
    if (!term.object || strlen(term.bytes) > LONGEST_EXPRESSION)
        define_byte_pointer(lowering, chain->id, term.bytes);
    else
        lowering->terms[chain->id] = term;
}

// The pointer stays in the address space that it came from.
static void lower_generic_cast(struct lowering *lowering, const struct instruction *cast,
                               const char *form)
{
    (void)form;
    const uint32_t pointer = cast->operands[0];
    const bool is_null = !term_of(lowering, pointer)->bytes;
    if (!is_null && space_of(lowering, cast->id) == space_of(lowering, pointer))
        lowering->terms[cast->id] = *term_of(lowering, pointer);
    else if (is_null || cast->op == SpvOpGenericCastToPtrExplicit)
        define(lowering, cast->id, "0");
    else
        refuse(lowering, "the pointer is in another address space");
}

static void lower_pointer_comparison(struct lowering *lowering, const struct instruction *compare,
                                     const char *form)
{
    define(lowering, compare->id,
           FORMAT(lowering, "%s %s %s", address_of(lowering, compare->operands[0]), form,
                  address_of(lowering, compare->operands[1])));
}

static void lower_pointer_difference(struct lowering *lowering,
                                     const struct instruction *difference, const char *form)
{
    (void)form;
    const struct term *left = term_of(lowering, difference->operands[0]);
    const struct term *right = term_of(lowering, difference->operands[1]);
    const struct type *element = type_of(lowering, difference->operands[0])->element;
    if (!left->bytes || !right->bytes || !element->has_layout || type_holds(element, TYPE_BOOL))
        refuse(lowering, "the pointers have no distance");
    define(
        lowering, difference->id,
        from_signed(lowering, type_of(lowering, difference->id),
                    FORMAT(lowering, "(%s - %s) / %zu", left->bytes, right->bytes, element->size)));
}

const struct rule pointer_rules[] = {
    {SpvOpAccessChain, lower_chain, NULL},
    {SpvOpInBoundsAccessChain, lower_chain, NULL},
    {SpvOpPtrAccessChain, lower_chain, NULL},
    {SpvOpInBoundsPtrAccessChain, lower_chain, NULL},
    {SpvOpPtrCastToGeneric, lower_generic_cast, NULL},
    {SpvOpGenericCastToPtr, lower_generic_cast, NULL},
    {SpvOpGenericCastToPtrExplicit, lower_generic_cast, NULL},
    {SpvOpPtrEqual, lower_pointer_comparison, "=="},
    {SpvOpPtrNotEqual, lower_pointer_comparison, "!="},
    {SpvOpPtrDiff, lower_pointer_difference, NULL},
    {0},
};
