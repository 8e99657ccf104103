#include "generators/choices.h"

#include <assert.h>
#include <xxhash.h>

static uint64_t hash_word(uint64_t word)
{
    uint8_t bytes[sizeof word];
    store_little_endian(bytes, sizeof bytes, word);
    return XXH64(bytes, sizeof bytes, 0);
}

struct choices choices_from_seed(uint64_t seed)
{
    // Hashed, or the stream of one seed would be that of the next, shifted by a byte.
    return (struct choices){.is_seeded = true, .state = hash_word(seed)};
}

struct choices choices_from_bytes(struct bytes bytes)
{
    return (struct choices){.bytes = bytes};
}

static uint8_t next_byte(struct choices *choices)
{
    uint8_t byte = 0;
    if (choices->bytes.size > 0) {
        choices->bytes.size--;
        byte = *choices->bytes.data++;
    } else if (choices->is_seeded) {
        byte = (uint8_t)hash_word(choices->state++);
    }
    if (choices->record)
        text_append(choices->record, &byte, 1);
    return byte;
}

uint64_t choose_bits(struct choices *choices, uint32_t width)
{
    uint64_t bits = 0;
    for (uint32_t drawn = 0; drawn < width; drawn += 8)
        bits = bits << 8 | next_byte(choices);
    return bits;
}

uint32_t choose(struct choices *choices, uint32_t count)
{
    assert(count > 0);
    // Scaling, unlike a remainder, keeps smaller bytes on smaller choices.
    const uint32_t width = count <= 128 ? 8 : 32;
    return (uint32_t)(choose_bits(choices, width) * count >> width);
}

uint32_t choose_between(struct choices *choices, uint32_t least, uint32_t most)
{
    return least + choose(choices, most - least + 1);
}

bool choose_percent(struct choices *choices, uint32_t percent)
{
    return choose(choices, 100) >= 100 - percent;
}

uint32_t choose_weighted(struct choices *choices, const uint32_t *weights, size_t count)
{
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    uint32_t point = choose(choices, total);
    uint32_t index = 0;
    while (index + 1 < count && point >= weights[index])
        point -= weights[index++];
    return index;
}
