// The text of one value. OpenCL's conversions are C's, so the host's printf makes it.
#include "case/floats.h"
#include "case/integers.h"
#include "oracle/float_range.h"
#include "oracle/printf/printout.h"

#include <ctype.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

// Every format here is made of a directive that printf_call_read() has checked.
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

const char *convert_plain(struct arena *arena, const struct directive *directive, uint64_t bits)
{
    const char conversion = directive->conversion;
    const char *format = arena_format(arena, "%s%s%c", directive->text,
                                      strchr("cs", conversion) ? "" : "ll", conversion);
    if (conversion == 's')
        return arena_format(arena, format, directive->string);
    if (conversion == 'c')
        return arena_format(arena, format, (uint8_t)bits ? (uint8_t)bits : ' ');
    bits = truncate_bits(bits, directive->bits);
    return converts_signed(conversion)
               ? arena_format(arena, format, (long long)sign_extend(bits, directive->bits))
               : arena_format(arena, format, (unsigned long long)bits);
}

static const char *render(struct arena *arena, const struct directive *directive, long double value,
                          int rounding)
{
    const char *format = arena_format(arena, "%sL%c", directive->text, directive->conversion);
    fesetround(rounding);
    const char *text = arena_format(arena, format, value);
    fesetround(FE_TONEAREST);
    return text;
}

static bool is_hexadecimal(const struct directive *directive)
{
    return tolower(directive->conversion) == 'a';
}

// Past the digits that tell floats apart, C lets an implementation print what it likes.
static bool has_few_digits(const char *text)
{
    const char *first = text + strcspn(text, "123456789");
    const char *end = first + strspn(first, "0123456789.");
    while (end > first && strchr("0.", end[-1]))
        end--;
    return end - first <= FLT_DIG;
}

// "The value is rounded to the appropriate number of digits", but nothing says which way.
struct piece convert_float_value(struct arena *arena, struct printed_float number, double nearest)
{
    const struct directive *directive = &number.directive;
    const char *text = render(arena, directive, nearest, FE_TONEAREST);
    number.least = strtold(render(arena, directive, number.low, FE_DOWNWARD), NULL);
    number.most = strtold(render(arena, directive, number.high, FE_UPWARD), NULL);
    if (is_hexadecimal(directive)) {
        // Where the digits end depends on the first one, which may be anything from 1 to 15.
        const long double error = directive->precision < 0 ? 0 : powl(16, -directive->precision);
        number.least = number.low - (isfinite(number.low) ? error * fabs(number.low) : 0);
        number.most = number.high + (isfinite(number.high) ? error * fabs(number.high) : 0);
        text = arena_format(
            arena, arena_format(arena, "%s%c", directive->text, directive->conversion), nearest);
    } else if (number.is_exact && isfinite(nearest) && number.least == number.most &&
               has_few_digits(text)) {
        return (struct piece){PIECE_LITERAL, text, NULL};
    }
    return (struct piece){PIECE_FLOAT, text, arena_copy(arena, &number, sizeof number)};
}

static bool differs_only_in_digits(const char *a, const char *b)
{
    while (*a && (*a == *b || (isdigit((unsigned char)*a) && isdigit((unsigned char)*b))))
        a++, b++;
    return *a == *b;
}

// For the texts whose length the implementation chooses: inf or infinity, a NaN, and those of %a.
static bool has_free_form(const struct directive *directive, const char *text, bool is_finite)
{
    const char *word = text + strspn(text, " +-0");
    const bool is_upper = isupper(directive->conversion);
    const bool has_spare_space = text[0] == ' ' || text[strlen(text) - 1] == ' ';
    return (is_finite ? *word == (is_upper ? 'X' : 'x')
                      : !isupper((unsigned char)*word) != is_upper) &&
           strlen(text) >= directive->width &&
           (strlen(text) == directive->width || !has_spare_space || strchr(directive->text, ' '));
}

static bool is_right(struct arena *arena, const struct printed_float *number, const char *text)
{
    char *end = NULL;
    const long double value = strtold(text, &end);
    if (end == text || end[strspn(end, " ")])
        return false;
    const struct directive *directive = &number->directive;
    if (isfinite(value) && !is_hexadecimal(directive)
            ? !differs_only_in_digits(text, render(arena, directive, value, FE_TONEAREST))
            : !has_free_form(directive, text, isfinite(value)))
        return false;
    if (isnan(value) || isnan(number->low))
        return isnan(value) && isnan(number->low);
    const double read_back = float_to_double(float_nearest(value, number->bits), number->bits);
    return (!number->is_exact || !signbit(value) == !signbit(number->low)) &&
           ((value >= number->least && value <= number->most) ||
            (read_back >= number->low && read_back <= number->high));
}

bool float_text_is_right(const struct printed_float *number, const char *text, size_t length)
{
    struct arena arena = {0};
    const bool result = is_right(&arena, number, arena_string(&arena, text, length));
    arena_free(&arena);
    return result;
}
