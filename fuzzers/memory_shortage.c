#include "fuzzers/memory_shortage.h"

#include "fuzzers/setup.h"

#include <gmp.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

// C++'s std::set_new_handler(). Without a handler, `new` throws, and C cannot catch.
typedef void new_handler(void);
new_handler *set_new_handler(new_handler *handler) __asm__("_ZSt15set_new_handlerPFvvE");

// Not exit(), since other threads still run. The workers end when their sockets close.
static void give_up(void)
{
    fputs("spirvet: out of memory\n", stderr);
    _Exit(STATUS_UNTESTED);
}

// Jansson would go on, and leave out what it has no room for. GMP would abort.
static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        out_of_memory();
    return memory;
}

static void *reallocate(void *old, size_t old_size, size_t size)
{
    (void)old_size;
    void *memory = realloc(old, size);
    if (!memory)
        out_of_memory();
    return memory;
}

void exit_when_out_of_memory(void)
{
    on_out_of_memory(give_up);
    set_new_handler(give_up);
    json_set_alloc_funcs(allocate, free);
    mp_set_memory_functions(allocate, reallocate, NULL);
}
