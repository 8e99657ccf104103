// What a process that holds a driver or a tool says about its own end. oracle/logs/crash_report.h
// has the lines. This needs only libc.
#pragma once

#include <link.h>
#include <stdint.h>

// crash_stack.c
uint64_t library_fingerprint(const struct dl_phdr_info *library);
// On a fatal signal, prints a stack and dies of it.
void report_crashes(void);

// memory_limit.c
// Says so in the log if little more can be allocated. Safe in a signal handler.
void note_memory_shortage(void);
_Noreturn void die_of_memory_shortage(void);
// In MiB of resident memory.
long memory_limit(void);
// `process` is a name in /proc. It gives 0 for one that is gone, and does not allocate.
long resident_mebibytes(const char *process);
void say_limit_is_passed(long mebibytes);
