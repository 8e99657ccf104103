// OpenCL C, "printf Format String", and the Environment's "Printf Operands".
#include "case/printf_call.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <spirv/unified1/OpenCL.std.h>

// C99 promises no longer result of one conversion.
enum { LONGEST_FIELD = 4095 };

bool is_printf(const struct module *module, const struct instruction *instruction)
{
    return instruction->op == SpvOpExtInst && instruction->operands[1] == OpenCLstd_Printf &&
           instruction->count > PRINTF_FORMAT &&
           same_string(instruction_string(module_definition(module, instruction->operands[0]), 0),
                       "OpenCL.std");
}

bool module_prints(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++)
        if (is_printf(module, &module->code.items[i]))
            return true;
    return false;
}

static bool keeps_address(const struct module *module, const struct instruction *step)
{
    const bool is_chain = step->op == SpvOpAccessChain || step->op == SpvOpInBoundsAccessChain ||
                          step->op == SpvOpPtrAccessChain ||
                          step->op == SpvOpInBoundsPtrAccessChain;
    uint64_t index = 0;
    for (uint32_t o = 1; is_chain && o < step->count; o++)
        if (!module_integer_constant(module, step->operands[o], &index) || index != 0)
            return false;
    return is_chain || step->op == SpvOpBitcast || step->op == SpvOpCopyObject;
}

const struct instruction *literal_array(const struct module *module, uint32_t pointer)
{
    // The validator lets unreachable code define values by each other.
    enum { MOST_STEPS = 16 };
    for (size_t steps = 0; steps < MOST_STEPS; steps++) {
        const struct instruction step = instruction_operation(module_definition(module, pointer));
        if (step.op == SpvOpVariable && step.operands[0] == SpvStorageClassUniformConstant &&
            step.count > 1)
            return module_definition(module, step.operands[1]);
        if (!keeps_address(module, &step))
            break;
        pointer = step.operands[0];
    }
    return NULL;
}

const char *literal_string(struct arena *arena, const struct test_case *test, uint32_t pointer)
{
    const struct instruction *array = literal_array(&test->module, pointer);
    const struct type *type = array ? test->types[array->type] : NULL;
    if (!type || type->kind != TYPE_ARRAY || type->element->kind != TYPE_INT ||
        type->element->bits != 8)
        return NULL;
    if (array->op == SpvOpConstantNull)
        return "";
    char *string = NEW(arena, char, array->count + 1);
    uint64_t byte = 0;
    for (uint32_t i = 0; array->op == SpvOpConstantComposite && i < array->count &&
                         module_integer_constant(&test->module, array->operands[i], &byte);
         i++) {
        string[i] = (char)byte;
        if (!string[i])
            return string;
    }
    return NULL;
}

static size_t read_number(const char **next)
{
    size_t number = 0;
    for (; isdigit((unsigned char)**next); ++*next)
        number = MIN(10 * number + (size_t)(**next - '0'), LONGEST_FIELD + 1);
    return number;
}

// 0 if there is no length modifier.
static uint32_t read_length(const char **next)
{
    static const struct {
        const char *modifier;
        uint32_t bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"l", 64}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (starts_with(*next, lengths[i].modifier)) {
            *next += strlen(lengths[i].modifier);
            return lengths[i].bits;
        }
    }
    return 0;
}

// Reads from the '%' on. False if OpenCL does not have what is there.
static bool read_conversion(struct arena *arena, const char **next, struct directive *directive)
{
    const char *start = (*next)++;
    const char *flags = arena_string(arena, *next, strspn(*next, "-+ #0"));
    *next += strlen(flags);
    directive->width = read_number(next);
    directive->precision = -1;
    if (**next == '.') {
        ++*next;
        directive->precision = (int)read_number(next);
    }
    directive->text = arena_string(arena, start, (size_t)(*next - start));
    const bool is_vector = **next == 'v';
    *next += is_vector;
    const size_t lanes = directive->lanes = is_vector ? read_number(next) : 1;
    const uint32_t bits = read_length(next);
    directive->bits = bits ? bits : 32;
    const char conversion = directive->conversion = **next;
    // The rest of "%lld" and the like, for the message.
    *next += strspn(*next, "ljztL*");
    *next += **next != '\0';
    if (!conversion || !strchr("diouxXaAeEfFgGcsp", conversion) ||
        directive->width > LONGEST_FIELD || directive->precision > LONGEST_FIELD)
        return false;
    if (strchr("csp", conversion))
        return !is_vector && !bits && !strpbrk(flags, "#0") &&
               (conversion == 's' || directive->precision < 0);
    if (strchr(flags, '#') && strchr("diu", conversion))
        return false;
    if (is_vector)
        return bits && (lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16);
    return converts_float(conversion) ? !bits : bits != 32;
}

static bool argument_fits(const struct directive *directive, const struct type *type)
{
    if (directive->conversion == 's' || directive->conversion == 'p')
        return type->kind == TYPE_POINTER;
    const enum type_kind kind = converts_float(directive->conversion) ? TYPE_FLOAT : TYPE_INT;
    if (directive->lanes > 1)
        return type->kind == TYPE_VECTOR && type->count == directive->lanes &&
               type->element->kind == kind && type->element->bits == directive->bits;
    return type->kind == kind &&
           (kind == TYPE_FLOAT ? type->bits >= 32 : type->bits == MAX(directive->bits, 32));
}

// Returns what is wrong with it, or NULL.
static const char *take_argument(struct arena *arena, const struct test_case *test,
                                 const struct instruction *instruction, uint32_t operand,
                                 struct directive *directive)
{
    if (operand >= instruction->count)
        return "has no argument";
    directive->argument = instruction->operands[operand];
    const struct type *type = case_type_of(test, directive->argument);
    if (!type || !argument_fits(directive, type)) {
        struct text text = text_new(arena);
        text_add(&text, "does not fit its argument, of type ");
        if (type)
            type_describe(&text, type);
        return text.data;
    }
    if (directive->conversion != 's')
        return NULL;
    directive->string = literal_string(arena, test, directive->argument);
    return directive->string ? NULL : "needs a literal string";
}

struct printf_call printf_call_read(struct arena *arena, const struct test_case *test,
                                    const struct instruction *instruction)
{
    struct printf_call call = {
        .format = literal_string(arena, test, instruction->operands[PRINTF_FORMAT])};
    if (!call.format)
        call.problem = "the format is not a literal string";
    uint32_t operand = PRINTF_FIRST_ARGUMENT;
    for (const char *next = call.format; !call.problem && *next;) {
        const char *start = next;
        struct directive directive = {.start = (size_t)(start - call.format)};
        const char *fault = NULL;
        if (starts_with(next, "%%")) {
            directive.text = "%";
            next += 2;
        } else if (*next != '%') {
            directive.text = arena_string(arena, next, strcspn(next, "%"));
            next += strlen(directive.text);
        } else {
            fault = read_conversion(arena, &next, &directive)
                        ? take_argument(arena, test, instruction, operand++, &directive)
                        : "is not a conversion that OpenCL has";
        }
        directive.end = (size_t)(next - call.format);
        if (fault)
            call.problem = printable(
                arena, arena_format(arena, "'%.*s' %s", (int)MIN(next - start, 40), start, fault));
        else
            APPEND(arena, call.directives, directive);
    }
    return call;
}

static bool is_double(const struct type *type)
{
    return type && type->kind == TYPE_FLOAT && type->bits == 64;
}

static bool is_promoted_float(const struct instruction *value)
{
    if (value->op != SpvOpConstant)
        return value->op == SpvOpFConvert;
    const uint64_t bits = instruction_literal(value);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return fabs(number) <= FLT_MAX && (double)(float)number == number;
}

bool only_prints_doubles(const struct test_case *test)
{
    const struct module *module = &test->module;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (is_double(test->types[next->type]) && !is_promoted_float(next))
            return false;
        if (next->op == SpvOpName || is_printf(module, next))
            continue;
        for (uint32_t o = 0; o < next->count; o++)
            if (next->is_id[o] && (is_double(test->types[next->operands[o]]) ||
                                   is_double(case_type_of(test, next->operands[o]))))
                return false;
    }
    return true;
}
