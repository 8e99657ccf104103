// The most that spirvet takes. docs/reference/case-file.md gives users the main ones.
#pragma once

enum {
    MAX_FILE_BYTES = 32 << 20,
    MAX_HEADER_LINES = 1 << 20,

    MAX_INSTRUCTIONS = 1 << 19,
    MAX_ID_BOUND = 1 << 20,
    MAX_KERNELS = 1 << 12,
    MAX_BLOCKS = 1 << 15,          // of one function
    MAX_DECORATIONS = 64,          // of one id
    MAX_ALL_DECORATIONS = 1 << 20, // a group's count once for each of its targets
    MAX_TYPE_DEPTH = 128,
    MAX_TYPE_PARTS = 1 << 20,
    MAX_CALL_DEPTH = 1000,
    MAX_OBJECT_BYTES = 16 << 20, // one type or one buffer

    MAX_STEPS = 1 << 14,
    MAX_LAUNCH_BYTES = 32 << 20, // all arguments of all runs
    MAX_LAUNCH_VALUES = 1 << 20, // the nodes of their trees
    MAX_WORK_ITEMS = 1 << 20,
};
