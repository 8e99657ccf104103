// The faults that the layer plants in front of a driver. ../README.md says what each does.
#pragma once

#include "case/types.h"

// A module on its way to the driver.
struct rewrite {
    struct arena *arena;
    struct module *module;
    const struct type **types;
    LIST(struct instruction) constants; // new ones, which go before the first function
};

enum effect {
    EFFECT_REWRITE,
    EFFECT_CRASH_IN_LOWERING,
    EFFECT_CRASH_IN_SELECTION,
    EFFECT_BUILD_FAILURE,
};

// It has one of the three functions. Each returns whether the fault strikes.
struct layer_fault {
    const char *name;
    // An OpSpecConstantOp comes as its operation. Only EFFECT_REWRITE changes the instruction.
    bool (*on_instruction)(struct rewrite *rewrite, struct instruction *instruction);
    enum effect effect;
    bool (*on_argument)(uint8_t *bytes, size_t size);
    bool (*on_constant)(uint8_t *bytes, size_t size);
};

// NULL if there is none of that name.
const struct layer_fault *layer_fault_named(const char *name);
