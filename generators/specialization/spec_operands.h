// Expressions of OpSpecConstantOp, built from the result down. An operation that is not defined
// for all operands asks for them within a domain. Defaults and set values both keep to it, so the
// expression is defined whichever of its SpecIds are set.
#pragma once

#include "case/integers.h"
#include "generators/generator.h"

// It holds for each lane.
struct domain {
    enum {
        ANY_VALUE,
        // These two are wishes, so that results are compared.
        FEW_DIGITS, // floats whose sums and products are exact, even as halves
        NEAR_ONE,   // floats that neither overflow nor underflow
        // These two are demands.
        INTEGER_RANGE, // short of the whole type
        FLOAT_RANGE,
    } kind;
    wide_int least, most;
};

struct request {
    const struct type *type;
    struct domain domain;
    uint32_t depth; // how many operations may follow one another below
};

static inline struct domain integer_range(wide_int least, wide_int most)
{
    return (struct domain){INTEGER_RANGE, least, most};
}

static inline bool is_demand(struct domain domain)
{
    return domain.kind == INTEGER_RANGE || domain.kind == FLOAT_RANGE;
}

static inline bool allows_operation(const struct generator *generator, SpvOp op)
{
    return has_all_features(generator->features, NEEDS(SPEC_CONSTANT) | NEEDS(SPEC_OP)) &&
           allows(generator, spec_operation_feature(op));
}

// spec_operands.c
// A constant of any kind, or an operation.
uint32_t spec_operand(struct generator *generator, struct request request);
// Any value that the reference is sure to know: no float goes into it.
uint32_t known_spec_operand(struct generator *generator, const struct type *type, uint32_t depth);
uint32_t spec_scalar(struct generator *generator, const struct type *scalar, struct domain domain);
uint32_t plain_constant(struct generator *generator, const struct type *type, struct domain domain);
uint32_t emit_spec_operation(struct generator *generator, SpvOp op, const struct type *type,
                             struct operands operands);
// NULL if the mask has none. `other_than` is a width, or 0.
const struct type *random_scalar_of_kind(struct generator *generator, enum type_kind kind,
                                         uint32_t other_than);
// A length that the mask allows a vector, or 1 if there is none.
size_t random_lane_count(struct generator *generator);
bool allows_lanes(const struct generator *generator, size_t count);

// These return 0 where the mask or the request leaves no way. Operands get the request's depth.
typedef uint32_t operation_maker(struct generator *generator, SpvOp op, struct request result);

// spec_operations.c
uint32_t random_spec_operation(struct generator *generator, struct request result);

// spec_numbers.c
operation_maker make_unary, make_binary, make_division, make_shift, make_comparison;
operation_maker make_resize, make_from_float, make_to_float, make_bitcast;
// An integer within the request's range, computed from any other.
uint32_t make_in_range(struct generator *generator, struct request result);

// spec_moves.c
operation_maker make_select, make_shuffle, make_extract, make_insert;

// spec_pointers.c
bool allows_spec_pointers(const struct generator *generator);
void add_spec_pointer_check(struct generator *generator);
