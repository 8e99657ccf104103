// Changing bytes at random seldom gives a valid module, so this changes one operand, opcode or
// instruction at a time.
#include "tests/fuzz/harness.h"

#include "case/spirv_tools.h"

#include <stdlib.h>

static uint32_t below(unsigned *seed, size_t limit)
{
    return (uint32_t)((size_t)rand_r(seed) % limit);
}

// Another id of the same type or, for types and labels, of the same opcode.
static uint32_t similar_id(const struct module *module, uint32_t id, unsigned *seed)
{
    const struct instruction *own = module_definition(module, id);
    const size_t start = below(seed, module->code.count);
    const bool takes_any = below(seed, 8) == 0;
    for (size_t i = 0; own && i < module->code.count; i++) {
        const struct instruction *other = &module->code.items[(start + i) % module->code.count];
        if (other->id && other->id != id &&
            (takes_any || (own->type ? other->type == own->type : other->op == own->op)))
            return other->id;
    }
    return id;
}

static uint32_t other_literal(uint32_t literal, unsigned *seed)
{
    const uint32_t power = 1U << below(seed, 32);
    const uint32_t choices[] = {below(seed, 8), below(seed, 192), literal + 1,     literal - 1,
                                power,          power - 1,        literal ^ power, UINT32_MAX};
    return choices[below(seed, COUNT_OF(choices))];
}

static void mutate(struct module *module, unsigned *seed)
{
    struct instruction *instruction = &module->code.items[below(seed, module->code.count)];
    const uint32_t kind = below(seed, 8);
    if (kind == 0) {
        instruction->removed = true;
    } else if (kind == 1) {
        instruction->type = similar_id(module, instruction->type, seed);
    } else if (kind == 2 || instruction->count == 0) {
        // Opcodes that take the same operands are neighbours.
        instruction->op = (SpvOp)(uint16_t)((uint32_t)instruction->op + below(seed, 25) - 12);
    } else {
        const uint32_t at = below(seed, instruction->count);
        uint32_t *operand = &instruction->operands[at];
        *operand = instruction->is_id[at] ? similar_id(module, *operand, seed)
                                          : other_literal(*operand, seed);
    }
}

size_t mutate_module(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    struct arena arena = {0};
    struct error error;
    struct module module;
    struct words words = {.items = arena_copy(&arena, data, size),
                          .count = size / sizeof(uint32_t)};
    if (spirv_parse(&arena, words, &module, &error) && module.code.count > 0) {
        mutate(&module, &seed);
        words = module_encode(&arena, &module);
        size = MIN(words.count * sizeof(uint32_t), most_size);
        memcpy(data, words.items, size);
    }
    arena_free(&arena);
    return size;
}
