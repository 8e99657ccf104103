// What a user asks of the generators: a profile, and the tags of --with and --without.
#pragma once

#include "case/features.h"

enum { MOST_AIMED_OPERATIONS = 32 };

// An operation is a value of MEASURE_OPERATION: a core opcode, or one of OpenCL.std.
struct tags {
    feature_set features;
    uint16_t operations[MOST_AIMED_OPERATIONS];
    size_t count;
};

enum subjects { ALL_SUBJECTS, NO_COMPUTATION, ONLY_COMPUTATION };

// All zero for the profile `all` with no tags.
struct aim {
    feature_set left_out; // by the profile
    enum subjects subjects;
    struct tags with, without;
};

// Keeps the tags.
bool aim_set_profile(struct aim *aim, const char *name, struct error *error);

// Adds names with commas between them. An unknown one gets the nearest names.
bool tags_add(struct tags *tags, const char *names, size_t length, struct error *error);
const char *tags_write(struct arena *arena, const struct tags *tags);
bool tags_hold(const struct tags *tags, uint32_t operation);
size_t tags_count(const struct tags *tags);
void tags_remove(struct tags *tags, const struct tags *others);
// Those that the case has. An OpSpecConstantOp is its own operation too if `through_constants`.
struct tags tags_found(const struct tags *tags, const struct test_case *test,
                       bool through_constants);
