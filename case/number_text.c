#include "case/number_text.h"

#include "case/floats.h"
#include "support/scan.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// Beyond these powers of ten, a number has an exponent.
enum { LEAST_PLAIN_POWER = -4, MOST_PLAIN_POWER = 9 };

uint64_t parse_float(const char *text, uint32_t width)
{
    // strtof, since rounding to a double first can give another float.
    return float_from_double(width == 32 ? strtof(text, NULL) : strtod(text, NULL), width,
                             SpvFPRoundingModeRTE)
        .bits;
}

void write_float(struct text *text, uint64_t bits, uint32_t width)
{
    const double value = float_to_double(bits, width);
    if (!isfinite(value)) {
        text_add(text, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
        return;
    }
    char shortest[32];
    int decimals = -1;
    do
        snprintf(shortest, sizeof shortest, "%.*e", ++decimals, value);
    while (decimals < DBL_DECIMAL_DIG - 1 && parse_float(shortest, width) != bits);
    const int power = (int)strtol(strchr(shortest, 'e') + 1, NULL, 10);
    if (power < LEAST_PLAIN_POWER || power > MOST_PLAIN_POWER)
        text_add(text, "%s", shortest);
    else
        text_add(text, "%.*f", MAX(decimals - power, 1), value);
}

void write_scalar(struct text *text, uint64_t bits, const struct type *type, enum notation notation)
{
    if (notation == NOTATION_FLOATS && type->kind == TYPE_FLOAT && !float_is_nan(bits, type->bits))
        write_float(text, bits, type->bits);
    else
        text_add(text, "0x%0*" PRIx64, (int)(2 * type->size), bits);
}

void describe_scalar(struct text *text, uint64_t bits, const struct type *type)
{
    if (type->kind != TYPE_FLOAT) {
        write_scalar(text, bits, type, NOTATION_BITS);
        return;
    }
    const uint32_t width = type->bits;
    write_float(text, bits, width);
    if (float_is_nan(bits, width) || float_is_denormal(bits, width) ||
        (float_is_zero(bits, width) && bits != 0)) {
        text_add(text, " (");
        write_scalar(text, bits, type, NOTATION_BITS);
        text_add(text, ")");
    }
}

const char *expected_with_floats(struct arena *arena, const char *expected,
                                 const struct type *element)
{
    struct text text = text_new(arena);
    // However the braces nest, there is one comma between two leaves.
    for (size_t leaf = 0; *expected;) {
        const char *end = expected;
        uint64_t bits = 0;
        const struct type *type = element->leaves > 0 && strncasecmp(expected, "0x", 2) == 0
                                      ? type_leaf(element, leaf).type
                                      : NULL;
        if (type && type->kind == TYPE_FLOAT &&
            scan_number(&end, truncate_bits(UINT64_MAX, type->bits), &bits)) {
            write_scalar(&text, bits, type, NOTATION_FLOATS);
            expected = end;
        } else {
            leaf += *expected == ',';
            text_append(&text, expected++, 1);
        }
    }
    return text.data;
}
