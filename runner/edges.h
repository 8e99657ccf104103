// The edges of an instrumented driver that a run reached. Each is sent as its distance from the one
// before, in LEB128, so most take a byte.
#pragma once

#include "support/text.h"

// An edge's number is below this.
enum { EDGE_LIMIT = 1 << 24 };

struct edge_writer {
    struct text text;
    uint32_t last;
};

// Takes the number modulo EDGE_LIMIT.
void edges_add(struct edge_writer *writer, uint32_t edge);

struct edge_reader {
    struct bytes rest;
    uint32_t edge;
};

// Moves `reader->edge` on, or returns false at the end. Any bytes give valid numbers.
bool edges_next(struct edge_reader *reader);
