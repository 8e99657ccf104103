// A site is an instruction, a type or a step of the launch. Its tags are facts about it, which hold
// whatever made the module. To add one, list it here and set it in sites.c.
#pragma once

#include "case/features.h"

// MEASURE(NAME, "name", how a pattern bounds it). A measure that does not apply is 0.
// The "type" is the site's own, or else what it points to or stores. The "operand" is the first,
// and the "constant" is the last operand that is an integer constant.
#define MEASURES                                                                                   \
    MEASURE(OPERATION, "op", EQUAL)                                                                \
    MEASURE(CLASS, "class", EQUAL)                                                                 \
    MEASURE(STORAGE, "storage", EQUAL)                                                             \
    MEASURE(KIND, "type", EQUAL)                                                                   \
    MEASURE(ELEMENT, "element", EQUAL)                                                             \
    MEASURE(BITS, "bits", BETWEEN)                                                                 \
    MEASURE(SIZE, "bytes", EQUAL_OR_AT_LEAST)                                                      \
    MEASURE(ALIGNMENT, "alignment", AT_LEAST)                                                      \
    MEASURE(LENGTH, "length", EQUAL_OR_AT_LEAST)                                                   \
    MEASURE(DEPTH, "depth", AT_LEAST)                                                              \
    MEASURE(OPERANDS, "operands", AT_LEAST)                                                        \
    MEASURE(OPERAND_KIND, "operand-type", EQUAL)                                                   \
    MEASURE(OPERAND_BITS, "operand-bits", BETWEEN)                                                 \
    MEASURE(OPERAND_SIZE, "operand-bytes", AT_LEAST)                                               \
    MEASURE(SECOND_KIND, "second-type", EQUAL)                                                     \
    MEASURE(SECOND_STORAGE, "second-storage", EQUAL)                                               \
    MEASURE(CONSTANT, "constant", EQUAL_OR_AT_LEAST)                                               \
    MEASURE(ROUNDING, "rounding", EQUAL)                                                           \
    MEASURE(SCOPE, "scope", EQUAL)                                                                 \
    MEASURE(GROUP_OPERATION, "group-operation", EQUAL)                                             \
    MEASURE(BUILT_IN, "built-in", EQUAL)                                                           \
    MEASURE(POSITION, "position", AT_LEAST)                                                        \
    MEASURE(OFFSET, "offset", AT_LEAST)                                                            \
    MEASURE(SPEC_ID_BITS, "spec-id-bits", AT_LEAST)                                                \
    MEASURE(ITEMS, "items", AT_LEAST)                                                              \
    MEASURE(GROUP_ITEMS, "group-items", AT_LEAST)                                                  \
    MEASURE(OFFSET_BITS, "global-offset-bits", AT_LEAST)                                           \
    MEASURE(MISTAKE, "mistake", EQUAL)

#define MARKS                                                                                      \
    MARK(IN_HELPER, "in-helper")                                                                   \
    MARK(IN_LOOP, "in-loop")                                                                       \
    MARK(AFTER_BRANCH, "after-branch")                                                             \
    MARK(AFTER_DIVERGENCE, "after-divergent-branch")                                               \
    MARK(AFTER_BARRIER, "after-barrier")                                                           \
    MARK(PER_ITEM, "per-work-item")                                                                \
    MARK(UNIFORM, "uniform")                                                                       \
    MARK(ONLY_CONSTANTS, "only-constants")                                                         \
    MARK(NO_WRAP, "no-wrap")                                                                       \
    MARK(VOLATILE, "volatile-access")                                                              \
    MARK(POINTER, "pointer")                                                                       \
    MARK(UNNAMED, "unnamed")                                                                       \
    MARK(KERNEL, "kernel")                                                                         \
    MARK(MIXED_OPERANDS, "operands-of-two-types")                                                  \
    MARK(KEPT_ARGUMENT, "kept-argument")                                                           \
    MARK(OF_CONSTANT, "of-constant")                                                               \
    MARK(OF_SPEC_CONSTANT, "of-spec-constant")                                                     \
    MARK(OF_NULL, "of-null")                                                                       \
    MARK(OF_UNDEF, "of-undef")                                                                     \
    MARK(OF_PARAMETER, "of-parameter")                                                             \
    MARK(OF_VARIABLE, "of-variable")                                                               \
    MARK(OF_ACCESS_CHAIN, "of-access-chain")                                                       \
    MARK(OF_RUN_TIME_VALUE, "of-run-time-value")

enum measure {
#define MEASURE(name, text, bound) MEASURE_##name,
    MEASURES
#undef MEASURE
        MEASURE_COUNT
};

enum mark {
#define MARK(name, text) MARK_##name,
    MARKS
#undef MARK
        MARK_COUNT
};

// Values of MEASURE_OPERATION beyond the core opcodes. That of an OpSpecConstantOp is its
// operation's.
enum { OPERATION_STD = 0xe000, OPERATION_STEP = 0xf000 };
// Those of MEASURE_CLASS beyond the grammar's.
enum { CLASS_OF_STEPS = 0xf000 };

// The tags that a site has or lacks, as words of bits.
enum {
    FLAGS_FEATURES = 0,         // the site's own and its type's
    FLAGS_OPERAND_FEATURES = 2, // of the operand's type
    FLAGS_MARKS = 4,
    FLAGS_DECORATIONS = 5, // by number, and from FIRST_ATTRIBUTE_BIT the parameter attributes
    FLAG_WORDS = 6,
    FIRST_ATTRIBUTE_BIT = 48,
};

struct site {
    uint64_t flags[FLAG_WORDS];
    uint16_t measures[MEASURE_COUNT]; // a value of an enum, but for the first two, is 1 higher
    uint32_t position;                // in the code, or among the steps
};

struct sites {
    struct site *items;
    size_t count, capacity;
    feature_set operations; // a hash of each, so that most patterns need not look at the sites
};

static inline feature_set operation_hash(uint16_t operation)
{
    return (feature_set)1 << operation % 127;
}

struct sites case_sites(struct arena *arena, const struct test_case *test);
// A copy that is as good for matching, with each distinct site once.
struct sites sites_distinct(struct arena *arena, const struct sites *sites);

// Its value of MEASURE_OPERATION.
uint16_t site_operation(const struct instruction *instruction);
// The name of an opcode, of an instruction of OpenCL.std or of a step; or NULL.
const char *operation_name(uint16_t operation);
// "RTZ", or NULL.
const char *rounding_name(uint32_t mode);
// The value of MEASURE_CLASS that goes with one of MEASURE_OPERATION.
uint16_t operation_class(uint16_t operation);

// Where an OpenCL.std instruction has its rounding mode among its operands, or 0.
uint32_t rounding_operand(const struct instruction *instruction);
// Whether it makes numbers from numbers, and does not only move them.
bool operation_computes(uint16_t operation);

static inline bool site_is_step(const struct site *site)
{
    return site->measures[MEASURE_CLASS] == CLASS_OF_STEPS;
}
