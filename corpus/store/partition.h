// Disjoint sets of the numbers below a count, some of which must stay apart. What is asked for
// first holds. The root of a set is its least member.
#pragma once

#include "support/arena.h"

#include <stdbool.h>

struct member_pair {
    size_t one, other;
};

struct partition {
    size_t *parents;
    LIST(struct member_pair) apart;
};

struct partition partition_new(struct arena *arena, size_t count);
size_t partition_root(const struct partition *partition, size_t member);
// Whether their sets have two members that must stay apart.
bool partition_separates(const struct partition *partition, size_t one, size_t other);
// Does nothing if they are separated.
void partition_join(const struct partition *partition, size_t one, size_t other);
// Does nothing if they are together already.
void partition_keep_apart(struct arena *arena, struct partition *partition, size_t one,
                          size_t other);
