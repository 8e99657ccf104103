// Objects, the pointers into them, and checked access.
#pragma once

#include "oracle/interpreter/machine.h"

enum object_state { OBJECT_LIVE, OBJECT_OUT_OF_LIFETIME, OBJECT_GONE };

// A variable or a buffer.
struct object {
    const char *name;
    uint8_t *bytes;
    byte_tag *tags;
    size_t size, alignment;
    SpvStorageClass storage;
    enum object_state state;
    uint32_t generation;               // counts the variables that have had this memory
    const struct work_item *owner;     // of private memory
    const struct decoration *built_in; // of an Input variable
    const struct type *type;           // of a variable
    bool is_read_only;
    bool is_sized_by_launch;
    bool is_assigned;             // a variable of source, since its life began
    struct history_page *history; // of shared memory, made when first touched
    uint32_t *writers;            // by byte, in a run that is traced: the events
    uint32_t *stored_ids;         // by byte: which of the reference's is there, from 1; or NULL
};

// Compilers compute addresses ahead of the test that protects them, so a bad one is only marked.
enum pointer_range {
    POINTER_SOUND,
    POINTER_PAST_ARRAY, // just past an array inside its object: good for comparing and going back
    POINTER_STRAYED,    // an access chain has broken its bounds
};

// In a value, the offset is in the bytes and the rest is in their tags.
struct pointer {
    uint32_t object, generation;
    enum pointer_range range;
    bool is_generic;
    bool is_guarded; // it came through a NoWrite or NoReadWrite parameter
    int64_t offset;
};

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC_READ, ACCESS_ATOMIC_WRITE, ACCESS_KINDS };

static inline bool access_writes(enum access access)
{
    return access == ACCESS_WRITE || access == ACCESS_ATOMIC_WRITE;
}

// memory.c
// An event or an array of them, to which the reference gives a layout of its own.
bool holds_only_events(const struct type *type);
// Wholly undefined.
struct object object_new(struct machine *machine, const char *name, SpvStorageClass storage,
                         const struct type *type, size_t count);
// Makes `pointer`, unless that is NULL, point to a new object.
void machine_add_object(struct machine *machine, struct object object, struct value *pointer);
// Gives a variable or a ByVal parameter memory that lasts until its function returns.
struct object *machine_add_private(struct machine *machine, const struct instruction *instruction,
                                   const char *name);

struct lane pointer_encode(struct pointer pointer);
// False unless the lane is a whole address.
bool pointer_decode(const struct machine *machine, struct lane lane, uint32_t width,
                    struct pointer *pointer);
// A pointer that is about to be used, and so must lead to an object that exists.
struct pointer pointer_follow(struct machine *machine, const struct value *value);
// Notes it in the reference, if the object is a buffer.
void memory_rely_on_alignment(const struct machine *machine, const struct object *object,
                              size_t alignment);
// The bytes at a pointer, as a value with no type.
struct value memory_access(struct machine *machine, struct pointer pointer, size_t size,
                           size_t alignment, enum access access);
// As above, for the whole pointee. An alignment of 0 stands for the type's.
struct value memory_dereference(struct machine *machine, const struct value *pointer,
                                size_t alignment, enum access access);
// Some drivers copy a value's padding and some do not.
void memory_forget_padding(struct machine *machine, struct value *value);

// pointer_operations.c
// An integer instruction with an address among its operands, as far as its result can be known.
struct lane address_arithmetic(const struct machine *machine, SpvOp op, struct lane a,
                               struct lane b, uint32_t width);

// sub_groups.c
// Call the first after each OpStore, and the second before each write to an object with stored ids.
void sub_groups_note_store(struct machine *machine, const struct instruction *store);
void sub_groups_note_write(struct machine *machine, struct object *object, size_t offset,
                           size_t size);

// recorder.c
void recorder_note_access(struct machine *machine, struct object *object, size_t offset,
                          size_t size, enum access access);

// group_copies.c
// Stops if the access races with an asynchronous copy that nobody has waited for.
void group_copies_check(struct machine *machine, struct pointer pointer, size_t size,
                        enum access access);

// races.c
// Stops if the access races with an earlier one.
void races_check(struct machine *machine, struct object *object, size_t offset, size_t size,
                 enum access access);
// Notes an atomic update, before its races_check(). Updates commute if they have the same `family`,
// unless that is 0. Its rivals are the earlier updates that could also have come after it.
enum rivalry { NO_RIVALS, RIVALS_COMMUTE, RIVALS_CLASH };
enum rivalry races_note_update(struct machine *machine, struct pointer pointer, size_t size,
                               uint32_t family, SpvScope scope);
// Notes that the current atomic reads, before its races_check(). Returns whether it reads the same
// in every order. A later update can prove that wrong, and then adds to the machine's contention.
bool races_reading_is_fixed(struct machine *machine, struct pointer pointer, size_t size);
