// A call of printf, as far as the module alone tells: its format, and whether the arguments fit.
#pragma once

#include "case/case.h"

// Ordinary characters, or one conversion specification.
struct directive {
    char conversion;  // 0 for ordinary characters
    const char *text; // those; or '%' with the flags, the width and the precision
    size_t width;
    int precision;      // negative if there is none
    uint32_t bits;      // of each integer that is printed
    size_t lanes;       // 1 without a vector specifier
    uint32_t argument;  // its id
    const char *string; // for %s
    size_t start, end;  // in the format
};

struct printf_call {
    const char *format; // NULL unless it is a literal string
    LIST(struct directive) directives;
    const char *problem; // why the call is undefined, or NULL
};

// Operands of the OpExtInst.
enum { PRINTF_FORMAT = 2, PRINTF_FIRST_ARGUMENT = 3 };

bool is_printf(const struct module *module, const struct instruction *instruction);
bool module_prints(const struct module *module);
// Whether its only doubles are floats that C has promoted for printf.
bool only_prints_doubles(const struct test_case *test);
// The array constant at whose start a pointer to constant memory points, or NULL.
const struct instruction *literal_array(const struct module *module, uint32_t pointer);
// NULL unless that array is a string.
const char *literal_string(struct arena *arena, const struct test_case *test, uint32_t pointer);
struct printf_call printf_call_read(struct arena *arena, const struct test_case *test,
                                    const struct instruction *instruction);

static inline bool converts_float(char conversion)
{
    return conversion && strchr("aAeEfFgG", conversion);
}

static inline bool converts_signed(char conversion)
{
    return conversion == 'd' || conversion == 'i';
}
