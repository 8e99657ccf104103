// Kernels for reference_compiled_test.c, which holds their launches and results.

kernel void collatz(global uint *numbers)
{
    uint steps = 0;
    for (uint n = numbers[get_global_id(0)]; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    numbers[get_global_id(0)] = steps;
}

constant int primes[] = {2, 3, 5, 7, 11};

kernel void choose(global int *numbers)
{
    global int *mine = numbers + get_global_id(0);
    switch (*mine) {
    case 0:
        *mine = primes[4];
        break;
    case 1:
        *mine = primes[get_global_id(0)];
        break;
    case 50:
        *mine = -*mine;
    }
}

struct record {
    char small;
    int large;
    short list[2];
};

__attribute__((noinline)) static int spoil(struct record copy, size_t index)
{
    copy.large += 76;
    return copy.large + copy.small + copy.list[index];
}

kernel void by_value(global int *out, struct record record)
{
    const int spoilt = spoil(record, get_global_id(0));
    out[get_global_id(0)] = spoilt + record.large;
    record.large = 0;
}

kernel void ids(global int *out)
{
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        get_work_dim() * 10000 + get_num_groups(0) * 1000 + get_group_id(0) * 100 +
        get_local_id(1) * 10 + get_local_id(0);
}

// Not an array's element, whose address llvm-spirv 19 writes as invalid SPIR-V.
global int counter = 5;
global int *global total = &counter;

kernel void count(global int *out)
{
    *out = *total += primes[3];
}

__attribute__((noinline)) static int bump(int *number)
{
    return ++*number;
}

kernel void spaces(global int *out, local int *shared)
{
    int own = 10;
    *shared = 10;
    out[1] = bump(out) + bump(shared) + bump(&own);
    int *any = out;
    out[2] = to_global(any) != NULL;
}

kernel void vectors(global int *data)
{
    const int4 reversed = shuffle(vload4(0, data), (uint4)(3, 6, 1, 0));
    const int3 clipped = convert_int3(convert_uchar3_sat(reversed.xzw * 100));
    vstore3(select(clipped, (int3)2, clipped == 100), 0, data + 4);
    vstore_half_rtz(data[2] * 0.5f, 14, (global half *)data);
}

kernel void cleared(global int *data)
{
    int counts[16] = {0};
    counts[data[0]]++;
    data[0] = counts[data[1]];
    data[1] = counts[data[2]];
}

kernel void sum(global int *sums, global const int *terms)
{
    local int partial[4];
    const size_t me = get_local_id(0);
    partial[me] = terms[get_global_id(0)];
    for (size_t reach = 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach)
            partial[me] += partial[me + reach];
    }
    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void reverse(global int *data)
{
    const int mine = data[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[3 - get_global_id(0)] = mine;
}

kernel void wrong_fence(global int *data)
{
    const int mine = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[3 - get_global_id(0)] = mine;
}

kernel void own_bytes(global uchar *bytes, uint sharers)
{
    bytes[get_global_id(0) / sharers] = get_global_id(0);
}

// With opaque pointers, llvm-spirv takes the parameter for bytes whatever its type.
kernel void word_and_byte(global uchar *bytes, uint writer_of_word, uint byte)
{
    if (get_global_id(0) == writer_of_word)
        *(global uint *)(bytes + 4) = 1;
    else
        bytes[byte] = 2;
}

kernel void some_wait(global int *out, uint waiters)
{
    if (get_local_id(0) < waiters)
        barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 1;
}

kernel void wait_in_turn(global volatile int *out, uint turns)
{
    for (uint turn = 0; turn < turns; turn++) {
        if (turn == get_local_id(0))
            barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = turn;
    }
}

kernel void tally(global int *out)
{
    const int me = get_global_id(0);
    out[4 + me] = atomic_add(out, me + 1);
    atomic_max(out + 1, me);
    atomic_xchg(out + 2, me);
    atomic_inc(out + 3);
    atomic_xor(out + 3, me);
}

static void leak(private int *private *place)
{
    int own = 1;
    *place = &own;
}

kernel void dangle(global int *out)
{
    private int *stale;
    leak(&stale);
    *out = *stale;
}
