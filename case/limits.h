// The most that spirvet takes. docs/case-file.md lists these for users.
#pragma once

enum {
    MAX_FILE_BYTES = 32 << 20,
    MAX_ID_BOUND = 1 << 20,
    MAX_TYPE_DEPTH = 128,
    MAX_OBJECT_BYTES = 16 << 20, // one type or one buffer
    MAX_LAUNCH_BYTES = 32 << 20, // all arguments of all runs
    MAX_WORK_ITEMS = 1 << 20,
};
