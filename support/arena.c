#include "support/arena.h"

#include "support/text.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Sanitized builds set this to 0, so that every allocation has its own red zones.
#ifndef ARENA_BLOCK_SIZE
#define ARENA_BLOCK_SIZE 32768
#endif

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) unsigned char data[];
};

static void (*out_of_memory_handler)(void);

void on_out_of_memory(void (*handler)(void))
{
    out_of_memory_handler = handler;
}

_Noreturn void out_of_memory(void)
{
    if (out_of_memory_handler)
        out_of_memory_handler();
    fputs("spirvet: out of memory\n", stderr);
    abort();
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
    struct arena_block *block = arena->blocks;
    const size_t alignment = alignof(max_align_t);
    size_t start = block ? (block->used + alignment - 1) / alignment * alignment : 0;
    if (!block || start + bytes > block->size) {
        const size_t block_size = ARENA_BLOCK_SIZE + bytes;
        block = calloc(1, sizeof *block + block_size);
        if (!block)
            out_of_memory();
        block->size = block_size;
        block->next = arena->blocks;
        arena->blocks = block;
        start = 0;
    }
    block->used = start + bytes;
    return block->data + start;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(struct arena *arena, const char *data, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, data, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return arena_string(arena, string, strlen(string));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    struct text text = text_new(arena);
    va_list arguments;
    va_start(arguments, format);
    text_add_va(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_block **end = &other->blocks;
    while (*end)
        end = &(*end)->next;
    *end = arena->blocks;
    arena->blocks = other->blocks;
    other->blocks = NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

void *list_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (items && count < *capacity)
        return items;
    *capacity = MAX(4, 2 * count);
    void *grown = arena_alloc(arena, *capacity, item_size);
    return items ? memcpy(grown, items, count * item_size) : grown;
}
