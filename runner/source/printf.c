// printf, whose format and strings must be literals in OpenCL C too.
#include "case/printf_call.h"
#include "runner/source/lowering.h"

#include <ctype.h>

static const char *string_literal(struct lowering *lowering, const char *string)
{
    struct text text = text_new(lowering->arena);
    for (const unsigned char *next = (const unsigned char *)string; *next; next++) {
        // Two question marks could begin a trigraph.
        if (*next == '"' || *next == '\\' || (*next == '?' && text.length && next[-1] == '?'))
            text_add(&text, "\\%c", *next);
        else if (*next == '\n')
            text_add(&text, "\\n");
        else
            text_add(&text, isprint(*next) ? "%c" : "\\%03o", *next);
    }
    return FORMAT(lowering, "\"%s\"", text.data);
}

static const char *argument_text(struct lowering *lowering, uint32_t id, bool is_signed)
{
    if (type_of(lowering, id)->kind != TYPE_POINTER)
        return is_signed ? signed_value_of(lowering, id) : value_of(lowering, id);
    const char *string = literal_string(lowering->arena, lowering->test, id);
    return string ? string_literal(lowering, string)
                  : FORMAT(lowering, "(%s void *)%s", space_name(space_of(lowering, id)),
                           address_of(lowering, id));
}

void lower_printf(struct lowering *lowering, const struct instruction *instruction)
{
    const struct printf_call call = printf_call_read(lowering->arena, lowering->test, instruction);
    if (!call.format)
        refuse(lowering, call.problem);
    struct text arguments = text_new(lowering->arena);
    uint32_t operand = PRINTF_FIRST_ARGUMENT;
    for (size_t d = 0; d < call.directives.count; d++) {
        const char conversion = call.directives.items[d].conversion;
        if (conversion)
            text_add(&arguments, ", %s",
                     argument_text(lowering, instruction->operands[operand++],
                                   converts_signed(conversion)));
    }
    for (; operand < instruction->count; operand++)
        text_add(&arguments, ", %s",
                 argument_text(lowering, instruction->operands[operand], false));
    define(lowering, instruction->id,
           FORMAT(lowering, "printf(%s%s)", string_literal(lowering, call.format), arguments.data));
}
