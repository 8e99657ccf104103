// Branches, calls, every address space, barriers and atomics. Any input is fine.
typedef struct {
    uchar tag;
    uint values[3];
    ushort2 pair;
} record;

constant uint primes[5] = {2, 3, 5, 7, 11};
constant record blank = {1, {2, 3, 4}, (ushort2)(5, 6)};

__attribute__((noinline)) uint fold(record r, uint n)
{
    r.values[n % 3] += r.tag;
    return r.values[0] ^ r.values[1] * 3 ^ r.values[2] * 5 ^ r.pair.y;
}

__attribute__((noinline)) record make(uint n)
{
    record r = blank;
    r.tag = n;
    return r;
}

kernel void flow(global uint *out, global const uint *in, constant uint *weights, record given)
{
    const size_t id = get_global_id(0);
    uint a = in[id], b = weights[id % 4];
    uint history[6] = {a, b, 2, 3, a + b, a - b};
    for (uint i = 0; i < (in[id] & 7) + 2; i++) {
        const uint swapped = a;
        a = b;
        b = swapped;
        switch (a % 7 + i * b % 2 * in[id + 1]) {
        case 0:
            continue;
        case 1:
            history[i % 6] += primes[a % 5];
        case 4:
            history[b % 6] ^= a;
            break;
        default:
            history[1] -= (int)a < 0 && b > 9 ? fold(given, i) : fold(make(a), b);
        }
    }
    for (int i = 0; i < 6; i++)
        a = a * 31 + history[i];
    out[id] = a + get_work_dim() + get_num_groups(0) + get_global_offset(0);
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void share(global uint *out, global int *totals,
                                                                 local uint *scratch)
{
    local uint mirror[4];
    local int least;
    const size_t id = get_local_id(0);
    mirror[id] = out[get_global_id(0)];
    if (id == 0)
        least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[id] = mirror[3 - id] + get_group_id(0);
    atomic_min(&least, (int)mirror[id]);
    atomic_add(&totals[0], (int)id);
    atomic_inc(&totals[1]);
    atomic_max((global uint *)&totals[2], mirror[id]);
    atomic_xor(&totals[3], (int)mirror[id]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = scratch[(id + 1) % get_local_size(0)] + least;
}
