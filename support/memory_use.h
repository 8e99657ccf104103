// Resident memory, as Linux counts it.
#pragma once

#include <stdint.h>

struct memory_use {
    uint64_t own, descendants; // in bytes
};

struct memory_use memory_in_use(void);
