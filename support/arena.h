// An arena owns many allocations and frees them at once. Start one as `struct arena a = {0}`.
// Running out of memory ends the program, so no caller checks for NULL.
#pragma once

#include <stddef.h>
#include <string.h>

struct arena {
    struct arena_block *blocks;
};

// The memory is zeroed.
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_string(struct arena *arena, const char *data, size_t length);
char *arena_strdup(struct arena *arena, const char *string);
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// Takes over all that `other` owns, and leaves it empty.
void arena_adopt(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);

// Calls the program's handler, and aborts if there is none or it returns.
_Noreturn void out_of_memory(void);
// Set it before any thread starts. It runs in the thread that ran out, and must not allocate.
void on_out_of_memory(void (*handler)(void));

#define NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// A growing array in an arena. Appending may move the items.
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// The value must not itself append to the list.
#define APPEND(arena, list, ...)                                                                   \
    ((list).items =                                                                                \
         list_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items),     \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

#define REMOVE_AT(list, index)                                                                     \
    ((void)memmove((list).items + (index), (list).items + (index) + 1,                             \
                   ((list).count - (index)-1) * sizeof *(list).items),                             \
     (void)(list).count--)
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

void *list_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

struct strings {
    const char **items;
    size_t count, capacity;
};
