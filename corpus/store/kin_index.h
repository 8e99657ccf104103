// Narrows down the rows that a failure can be a form of, so that not every pair is compared.
#pragma once

#include "corpus/store/finding.h"

#include <jansson.h>

struct kin {
    size_t *items; // positions, rising
    size_t count, capacity;
};

struct kin_index {
    struct arena arena;
    json_t *groups; // the position in `lists`, by target and kind of symptom
    LIST(struct kin) lists;
    struct kin found;
};

struct kin_index kin_index_new(void);
void kin_index_free(struct kin_index *index);
// In the order of their positions.
void kin_index_add(struct kin_index *index, const struct finding *row, size_t position);
// Rows of the form's target and driver: among them are all that have an akin signature or any
// kinship. The list lasts until the next call.
struct kin kin_index_find(struct kin_index *index, const struct finding *form);
