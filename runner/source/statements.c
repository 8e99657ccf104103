// What every rule uses: operands in, statements out.
#include "runner/source/lowering.h"

#include "case/legality/limits.h"
#include "case/spirv_tools.h"

void refuse(struct lowering *lowering, const char *reason)
{
    error_set(lowering->error, 0, "cannot lower %s to OpenCL C 1.2: %s",
              instruction_describe(lowering->arena, lowering->module, lowering->current), reason);
    longjmp(lowering->refused, 1);
}

void emit(struct lowering *lowering, const char *format, ...)
{
    if (lowering->functions.length > MAX_OBJECT_BYTES)
        refuse(lowering, "the source is too long");
    va_list arguments;
    va_start(arguments, format);
    text_add(&lowering->functions, "    ");
    text_add_va(&lowering->functions, format, arguments);
    text_add(&lowering->functions, "\n");
    va_end(arguments);
}

void bind_variable(struct lowering *lowering, uint32_t id)
{
    if (type_of(lowering, id)->kind == TYPE_POINTER)
        bind_pointer(lowering, id, name_of(lowering, id));
    else
        lowering->terms[id] = (struct term){.value = name_of(lowering, id)};
}

void define(struct lowering *lowering, uint32_t id, const char *initialiser)
{
    emit(lowering, "%s = %s;",
         c_declaration(lowering, c_type_of(lowering, id), name_of(lowering, id)), initialiser);
    bind_variable(lowering, id);
}

const struct term *term_of(struct lowering *lowering, uint32_t id)
{
    const struct term *term = &lowering->terms[id];
    if (!term->value && !term->bytes)
        refuse(lowering, FORMAT(lowering, "%%%u is not a value that C has", id));
    return term;
}

const char *value_of(struct lowering *lowering, uint32_t id)
{
    const struct term *term = term_of(lowering, id);
    if (term->value)
        return term->value;
    // The pointer goes where it cannot be followed, so any of its type may be this one.
    struct id_facts *pointee = &lowering->facts[type_of(lowering, id)->element->id];
    lowering->must_repeat |= !pointee->is_punned_type;
    pointee->is_punned_type = true;
    return address_of(lowering, id);
}

const char *signed_value_of(struct lowering *lowering, uint32_t id)
{
    return FORMAT(lowering, "as_%s(%s)", c_signed_type(lowering, type_of(lowering, id)),
                  value_of(lowering, id));
}

const char *from_signed(struct lowering *lowering, const struct type *type, const char *expression)
{
    return FORMAT(lowering, type->kind == TYPE_VECTOR ? "as_%s(%s)" : "(%s)(%s)",
                  c_type(lowering, type), expression);
}

// A narrow scalar would be promoted to int, which can overflow. Vectors are not promoted.
static const char *wide_value_of(struct lowering *lowering, uint32_t id)
{
    const struct type *type = type_of(lowering, id);
    const bool is_narrow = type->kind == TYPE_INT && type->bits < 32;
    return FORMAT(lowering, "%s%s", is_narrow ? "(uint)" : "", value_of(lowering, id));
}

const char *expand(struct lowering *lowering, const char *form, const uint32_t *operands)
{
    struct text text = text_new(lowering->arena);
    for (; *form; form++) {
        if (*form != '$')
            text_append(&text, form, 1);
        else if (*++form == 'T')
            text_add(&text, "%s", c_type_of(lowering, operands[0]));
        else if (*form == 'P')
            text_add(&text, "%s", c_type(lowering, type_of(lowering, operands[0])->element));
        else if (*form == 's')
            text_add(&text, "%s", signed_value_of(lowering, operands[*++form - '0']));
        else if (*form == 'w')
            text_add(&text, "%s", wide_value_of(lowering, operands[*++form - '0']));
        else
            text_add(&text, "%s", value_of(lowering, operands[*form - '0']));
    }
    return text.data;
}

void lower_instruction(struct lowering *lowering, const struct instruction *instruction)
{
    static const struct rule *const tables[] = {
        constant_rules,   memory_rules,  pointer_rules,  composite_rules,      conversion_rules,
        arithmetic_rules, control_rules, extended_rules, synchronization_rules};
    lowering->current = instruction;
    const struct instruction operation = instruction_operation(instruction);
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (const struct rule *rule = tables[t]; rule->lower; rule++) {
            if (rule->op == operation.op) {
                rule->lower(lowering, &operation, rule->form);
                return;
            }
        }
    }
    refuse(lowering, "the source route does not have this instruction");
}
