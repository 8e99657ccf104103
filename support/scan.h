// Reads tokens off a string. Each function skips leading blanks, and moves the cursor only when
// it succeeds.
#pragma once

#include "support/text.h"

void scan_blanks(const char **cursor);
bool scan_end(const char **cursor);
bool scan_literal(const char **cursor, const char *literal);
// Decimal, or hexadecimal behind 0x; never signed.
bool scan_number(const char **cursor, uint64_t most, uint64_t *number);
// Pairs of hexadecimal digits.
bool scan_hex_bytes(struct arena *arena, const char **cursor, struct bytes *bytes);
bool scan_quoted(struct arena *arena, const char **cursor, const char **string);
// A whole string as one number.
bool parse_number(const char *string, uint64_t most, uint64_t *number);
