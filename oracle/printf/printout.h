// What the reference expects of printf: each call, as a pattern of the texts that are right.
#pragma once

#include "case/printf_call.h"

// The texts of a float that has more than one.
struct printed_float {
    struct directive directive;
    double low, high;        // of its value; both NaN for a NaN
    long double least, most; // those, rounded outwards to the digits that are printed
    uint32_t bits;
    bool is_exact;
};

enum piece_kind {
    PIECE_LITERAL,
    PIECE_FLOAT,
    PIECE_OPEN,  // anything within a line: an address, or a value that is not known
    PIECE_FIELD, // any one number
};

struct piece {
    enum piece_kind kind;
    const char *text; // one that is right
    const struct printed_float *number;
};

struct pieces {
    struct piece *items;
    size_t count, capacity;
};

struct printed_call {
    uint32_t item; // unique in its run
    size_t global_id[3];
    struct pieces pieces;
};

// Of one run of the launch.
struct printout {
    size_t step;
    LIST(struct printed_call) calls; // in the order in which the reference made them
    size_t open_values;
    size_t bytes;             // the most that it may need of the device's buffer
    const char *problem;      // why a call is undefined, or NULL
    bool follows_sub_groups;  // which calls are made depends on a choice that is not known
    struct printout *earlier; // of the last run before it that called printf, or NULL
};

// The least buffer of the full profile. The reference records no more of a run.
enum { MOST_PRINTF_BYTES = 1 << 20 };

// Joins literals that follow each other.
void pieces_add(struct arena *arena, struct pieces *pieces, struct piece piece);
bool pieces_are_literal(const struct pieces *pieces);
const char *pieces_text(struct arena *arena, const struct pieces *pieces);
// It has no calls if that run made none. `latest` may be NULL.
const struct printout *printout_of(const struct printout *latest, size_t step);
// One text that is right.
const char *printout_text(struct arena *arena, const struct printout *printout);

// conversions.c
// For an integer, a character or a string.
const char *convert_plain(struct arena *arena, const struct directive *directive, uint64_t bits);
// `nearest` lies between the number's `low` and `high`, and this fills in `least` and `most`.
struct piece convert_float_value(struct arena *arena, struct printed_float number, double nearest);
bool float_text_is_right(const struct printed_float *number, const char *text, size_t length);
