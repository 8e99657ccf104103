#include "corpus/store/partition.h"

struct partition partition_new(struct arena *arena, size_t count)
{
    const struct partition partition = {.parents = NEW(arena, size_t, count)};
    for (size_t i = 0; i < count; i++)
        partition.parents[i] = i;
    return partition;
}

size_t partition_root(const struct partition *partition, size_t member)
{
    while (partition->parents[member] != member)
        member = partition->parents[member] = partition->parents[partition->parents[member]];
    return member;
}

bool partition_separates(const struct partition *partition, size_t one, size_t other)
{
    one = partition_root(partition, one);
    other = partition_root(partition, other);
    for (size_t p = 0; p < partition->apart.count; p++) {
        const size_t a = partition_root(partition, partition->apart.items[p].one);
        const size_t b = partition_root(partition, partition->apart.items[p].other);
        if ((a == one && b == other) || (a == other && b == one))
            return true;
    }
    return false;
}

void partition_join(const struct partition *partition, size_t one, size_t other)
{
    one = partition_root(partition, one);
    other = partition_root(partition, other);
    if (!partition_separates(partition, one, other))
        partition->parents[MAX(one, other)] = MIN(one, other);
}

void partition_keep_apart(struct arena *arena, struct partition *partition, size_t one,
                          size_t other)
{
    if (partition_root(partition, one) != partition_root(partition, other))
        APPEND(arena, partition->apart, (struct member_pair){one, other});
}
