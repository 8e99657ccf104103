// What a crashing worker prints after CRASH_MARKER: its frames as backtrace_symbols() spells them,
// "PATH(SYMBOL+0xOFFSET)[0xADDRESS]" with no symbol for a hidden function, and then these lines.
#pragma once

#include "support/text.h"

#include <elf.h>

// The stack is so deep that it has presumably overflowed.
#define DEEP_STACK_LINE "(hundreds of frames more)"

// For each library in the stack: this, its fingerprint in hexadecimal, a space and its path.
#define LIBRARY_MARKER "spirvet-worker: library "

// A fingerprint is a hash of a library's notes, which hold its build id, and of its table of
// functions' addresses, since some drivers have no build id.
static inline bool is_in_fingerprint(uint32_t segment_type)
{
    return segment_type == PT_NOTE || segment_type == PT_GNU_EH_FRAME;
}

// FNV-1a, since the worker has no library for it.
static inline uint64_t fingerprint_add(uint64_t fingerprint, struct bytes segment)
{
    for (size_t i = 0; i < segment.size; i++)
        fingerprint = (fingerprint ^ segment.data[i]) * 0x100000001b3;
    return fingerprint;
}

// How the line begins with which a worker ends itself.
#define MEMORY_MARKER "spirvet-worker: the driver took more memory than"
// A line that it prints when the machine, or a limit on the process, leaves little to allocate.
#define SHORTAGE_MARKER "spirvet-worker: memory is short"
