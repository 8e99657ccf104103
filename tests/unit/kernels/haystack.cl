// An ordinary, long kernel for the minimiser. Each line marked "trigger" holds something that is
// nowhere else. It has no undefined behaviour for 8 work-items in groups of 4 and n up to 6.
#define HELPER static __attribute__((noinline))

typedef struct {
    uint key;
    ushort weight;
    uchar flags[4];
} entry;

typedef struct __attribute__((packed)) {
    uchar tag;
    ulong stamp;
    uchar rest[3];
} record;

typedef struct {
    uint seed;
    uint rounds[2];
} settings;

constant uint table[16] = {3, 141, 59, 26, 535, 89, 79, 323, 84, 626, 43, 383, 27, 950, 288, 419};

HELPER uint innermost(uint a, uint b)
{
    if (a & 1)
        return a * 9 + b;
    return a + (uint)((int)(a * 3) % (int)((b & 63) - 77)); // trigger: OpSRem
}

HELPER uint middle(uint a, uint b)
{
    uint sum = 0;
    for (uint i = 0; i < (b & 3) + 2; i++)
        sum += innermost(a + i, b + sum);
    return sum + innermost(b, a);
}

HELPER uint outer(uint a, global const uint *in)
{
    return a > in[1] ? middle(a, in[2]) + 5 : middle(in[3], a) * 3;
}

// Optimised, clang 19 would reach the members by byte offsets.
__attribute__((optnone)) HELPER void fill(record *r, uint x)
{
    r->tag = (uchar)x;
    r->stamp = (ulong)x << 20; // trigger: a packed struct with a misaligned member
    for (uint i = 0; i < 3; i++)
        r->rest[i] = (uchar)(x >> i);
}

HELPER uint digest(const record *r, uint x)
{
    return r->tag + (uint)(r->stamp >> 24) + r->rest[x & 1];
}

HELPER uint dispatch(uint selector, uint x, global const uint *in)
{
    switch (selector) {
    case 0:
        return x + in[4];
    case 1:
        x = x * 5 + 1;
        break;
    case 2:
    case 3:
        x += 0x5eed1234; // trigger: this constant
        break;
    case 5:
        for (uint i = 0; i < (x & 3); i++)
            x += table[i];
        break;
    case 6:
        return popcount(x + in[5]); // trigger: OpBitCount
    default:
        x = x >> 1;
    }
    return x * in[6];
}

HELPER uint lanes(uint x, uint y)
{
    ushort4 v = (ushort4)((ushort)x, (ushort)y, (ushort)(x >> 8), (ushort)(y >> 8));
    if (y & 2)
        v = v * v.wzyx; // trigger: OpIMul on a vector of 16-bit integers
    return v.x + v.y + v.z + v.w;
}

// Bulk, in a different form for each K.
#define STAGE(K)                                                                                   \
    HELPER uint stage##K(uint x, uint n, global const uint *in)                                    \
    {                                                                                              \
        entry entries[4];                                                                          \
        for (uint i = 0; i < 4; i++) {                                                             \
            entries[i].key = (x >> i) * (2 * K + 3) + in[(i + K) & 15];                            \
            entries[i].weight = (ushort)(x + table[(x + i) & 15]);                                 \
            for (uint f = 0; f < 4; f++)                                                           \
                entries[i].flags[f] = (uchar)(x >> (f + K));                                       \
        }                                                                                          \
        for (uint i = 1; i < (n & 3) + 1; i++)                                                     \
            for (uint j = i; j > 0 && entries[j - 1].key > entries[j].key; j--) {                  \
                const entry moved = entries[j];                                                    \
                entries[j] = entries[j - 1];                                                       \
                entries[j - 1] = moved;                                                            \
            }                                                                                      \
        uint sum = K;                                                                              \
        for (uint i = 0; i < n; i++) {                                                             \
            const entry *next = &entries[i & 3];                                                   \
            if (next->flags[x & 3] & 1)                                                            \
                sum += next->key % (next->weight + 1u);                                            \
            else if (next->weight > 100 * K)                                                       \
                sum = (sum << 3) + min(next->key, x);                                              \
            else                                                                                   \
                continue;                                                                          \
            if (sum == in[K])                                                                      \
                break;                                                                             \
        }                                                                                          \
        return sum + x;                                                                            \
    }

STAGE(1)
STAGE(2)
STAGE(3)
STAGE(4)
STAGE(5)
STAGE(6)
STAGE(7)
STAGE(8)

kernel void other(global uint *out, global const uint *in)
{
    out[get_global_id(0)] = stage1(in[0], 2, in) + stage8(in[1], 3, in);
}

kernel void haystack(global uint *out, global const uint *in, local uint *shared, settings given,
                     uint n)
{
    const uint id = get_global_id(0);
    uint x = in[id] + given.seed;
    x = stage1(x, n, in) + stage2(x + id, n, in);
    x += outer(x, in);
    if (n > 2)
        x += stage3(x, given.rounds[id & 1], in);

    shared[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x += shared[(get_local_id(0) + 1) & 3];

    for (uint i = 0; i < n; i++) {
        x += dispatch((i + id) % (n + 3), x, in);
        for (uint j = 0; j < i; j++)
            for (uint k = j; k < n; k += 2)
                if (in[(j + k) & 15] & 1)
                    x += (x ^ in[k]) / (in[j] | 1); // trigger: OpBitwiseXor feeds OpUDiv
    }
    record r;
    fill(&r, x);
    x += stage4(x, n, in) + digest(&r, id);
    x += id & 1 ? stage5(x, n, in) : stage6(x, n, in);
    out[id] = stage7(x, n, in) + lanes(x, id);
}
