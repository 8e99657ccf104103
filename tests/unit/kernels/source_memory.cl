// Packed members, type punning, and pointers that pass through calls and memory.
typedef struct __attribute__((packed)) {
    uchar tag;
    uint word;
    ushort2 pair;
} tight;

typedef struct link {
    struct link *next;
    uint value;
} link;

__attribute__((noinline)) void bump(uint *value, uint by)
{
    *value += by;
}

kernel void packed(global tight *items, global uint *out)
{
    const size_t id = get_global_id(0);
    tight copy = items[id];
    copy.word += copy.pair.y;
    items[id].word = copy.word * copy.tag;
    out[id] = copy.word;
}

kernel void punned(global float *numbers, global uint *out, global const uchar *bytes)
{
    const size_t id = get_global_id(0);
    union {
        ulong whole;
        ushort parts[4];
    } both = {.whole = out[id] * 0x100010003ul};
    both.parts[id % 4] = bytes[id];
    uint sum = both.whole >> 13;
    bump(&sum, as_uint(numbers[id]));
    const uchar3 three = vload3(id, bytes);
    vstore2((ushort2)(sum, three.z), id, (global ushort *)out);
    numbers[id] = -numbers[id];
}

// A generic pointer in a struct is refused, and llvm-spirv 14 mistranslates the optimised form.
#if __OPENCL_C_VERSION__ < 200 && !defined(__OPTIMIZE__)
kernel void linked(global uint *out)
{
    const size_t id = get_global_id(0);
    link last = {0, out[id]}, middle = {&last, 5}, first = {id & 1 ? &middle : &last, 7};
    uint sum = 0;
    for (link *at = &first; at; at = at->next)
        sum = sum * 3 + at->value;
    out[id] = sum;
}
#endif
