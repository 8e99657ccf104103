// Scalars as text.
#pragma once

#include "case/types.h"

enum notation {
    NOTATION_BITS,   // 0x3fc00000, for files and hashes, which every release must read alike
    NOTATION_FLOATS, // 1.5 for a float, and bits for a NaN or an integer; it reads back the same
};

void write_scalar(struct text *text, uint64_t bits, const struct type *type,
                  enum notation notation);
// For a sentence. A float has its bits beside it where they matter: "-0.0 (0x80000000)".
void describe_scalar(struct text *text, uint64_t bits, const struct type *type);
// The fewest digits that read back as this float. A NaN is "nan".
void write_float(struct text *text, uint64_t bits, uint32_t width);
uint64_t parse_float(const char *text, uint32_t width);
// Puts the floats of an `expect:` line, for a buffer of such elements, in NOTATION_FLOATS.
const char *expected_with_floats(struct arena *arena, const char *expected,
                                 const struct type *element);
