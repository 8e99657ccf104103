// The order in which the minimiser tries its edits.
#pragma once

#include "case/edit/draft.h"

enum manner {
    BY_HALVES,
    ONE_BY_ONE, // its sites are alternatives, or seldom go together
    AFRESH,     // each site is another case altogether; after one is accepted, it starts again
    SHORTCUT,   // passes that the reference alone judges; all that they do is one candidate
};

// A pass that seldom pays runs only if all its conditions hold.
enum {
    ALWAYS = 0,
    IF_IT_COMPUTES = 1, // a case that only moves data needs every move
    IF_LARGE = 2,
    IF_STUCK = 4, // the round has changed nothing so far
    IF_THOROUGH = 8,
    IF_WRONG_VALUE = 16, // a candidate must then give the host a value
    UNLESS_WRONG_VALUE = 32,
    IF_FOCUSED = 64, // it is known which value is wrong; a shortcut keeps that value
    // No condition: what it changes gives other passes nothing new, so it needs no further round.
    IS_FINAL = 128,
    // No condition: its inputs may bring new features, but it must not make the case larger.
    ADDS_INPUTS = 256,
};

struct pass {
    union {
        void (*edit)(struct draft *draft);
        const struct pass_list *shortcut;
    };
    enum manner manner;
    unsigned when;
};

struct pass_list {
    const struct pass *items;
    size_t count;
};

extern const struct pass_list all_passes;
