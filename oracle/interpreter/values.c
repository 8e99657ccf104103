// Values, their lanes and their tags.
#include "oracle/interpreter/machine.h"

struct value value_new(struct machine *machine, const struct type *type)
{
    if (!type->has_layout && !type_is_event(type))
        machine_unsupported(machine, "the reference has no values of this %s",
                            type_opcode_name(&machine->test->module, type));
    return (struct value){type, machine_alloc(machine, type->size, 1),
                          machine_alloc(machine, type->size, sizeof(byte_tag))};
}

const struct value *machine_operand(struct machine *machine, const struct instruction *instruction,
                                    uint32_t index)
{
    const uint32_t id =
        index < instruction->count && instruction->is_id[index] ? instruction->operands[index] : 0;
    const struct value *value = machine->item && machine->item->locals[id].value.type
                                    ? &machine->item->locals[id].value
                                    : &machine->globals[id];
    if (!value->type)
        machine_unsupported(machine, "the reference has no value for an operand");
    if (machine->last_read) {
        if (!machine->last_read[id])
            machine->last_read[id] = NEW(machine->reference_arena, uint8_t, value->type->size);
        memcpy(machine->last_read[id], value->bytes, value->type->size);
    }
    return value;
}

struct value *machine_result(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine->item ? &machine->item->locals[instruction->id].value
                                         : &machine->globals[instruction->id];
    if (result->type)
        memset(result->tags, 0, result->type->size * sizeof(byte_tag));
    else
        *result = value_new(machine, machine->test->types[instruction->type]);
    machine_spend_bytes(machine, result->type->size);
    return result;
}

static void copy_part(struct machine *machine, struct value *to, size_t to_offset,
                      const struct value *from, size_t from_offset, size_t size)
{
    if (to_offset + size > to->type->size || from_offset + size > from->type->size)
        machine_unsupported(machine, "the operands' types do not fit together");
    memmove(to->bytes + to_offset, from->bytes + from_offset, size);
    memmove(to->tags + to_offset, from->tags + from_offset, size * sizeof(byte_tag));
}

void value_put(struct machine *machine, struct value *to, size_t offset, const struct value *from)
{
    copy_part(machine, to, offset, from, 0, from->type->size);
}

void value_get(struct machine *machine, struct value *to, const struct value *from, size_t offset)
{
    copy_part(machine, to, 0, from, offset, to->type->size);
}

void tag_leaves(byte_tag *tags, const struct type *type, size_t count, byte_tag first,
                bool counts_up)
{
    for (size_t i = 0; i < count * type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        for (size_t at = leaf.offset; at < leaf.offset + leaf.type->size; at++)
            tags[at] = first + (counts_up ? (byte_tag)at : 0);
    }
}

byte_tag combine_tags(byte_tag a, byte_tag b)
{
    // The later kinds of origin say more about a wrong value.
    if (tag_is_known(a) && tag_is_known(b))
        return MAX(a, b);
    if (a == TAG_POISON || b == TAG_POISON)
        return TAG_POISON;
    return a == TAG_UNDEFINED || b == TAG_UNDEFINED ? TAG_UNDEFINED : TAG_UNSPECIFIED;
}

byte_tag machine_overflow(struct machine *machine)
{
    machine->reference->has_overflow = true;
    return TAG_POISON;
}

byte_tag computed_tag(const struct machine *machine, byte_tag a, byte_tag b)
{
    if (!tag_is_known(a) || !tag_is_known(b))
        return combine_tags(a, b);
    const uint32_t bound = machine->test->module.bound;
    const byte_tag first = TAG_FIRST_ORIGIN + bound;
    return a - first < bound ? a : b - first < bound ? b : TAG_COMPUTED;
}

uint32_t value_width(const struct value *value)
{
    return type_lane(value->type)->bits;
}

static inline struct value part_of(const struct value *value, size_t index)
{
    if (value->type->kind != TYPE_VECTOR)
        return *value;
    const struct type *lane = value->type->element;
    const size_t offset = index < value->type->count ? index * lane->size : 0;
    return (struct value){lane, value->bytes + offset, value->tags + offset};
}

struct value value_part(const struct value *value, size_t index)
{
    return part_of(value, index);
}

static inline struct lane read_lane(struct value part, size_t size)
{
    struct lane lane = {0, part.tags[0]};
    byte_tag differences = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++) {
        lane.bits |= (uint64_t)part.bytes[i] << 8 * i;
        differences |= part.tags[i] ^ lane.tag;
    }
    for (size_t i = 1; differences && i < size; i++)
        if (!tag_is_known(part.tags[i]) || !tag_is_known(lane.tag))
            lane.tag = combine_tags(lane.tag, part.tags[i]);
    // One byte of a range is no number.
    if (size == 1 && lane.tag >= TAG_RANGE && lane.tag < TAG_ADDRESS)
        lane.tag = TAG_UNSPECIFIED;
    return lane;
}

static inline void write_lane(struct value part, size_t size, struct lane lane)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++) {
        part.bytes[i] = (uint8_t)(lane.bits >> 8 * i);
        part.tags[i] = lane.tag;
    }
}

// Most of the interpreter's time goes into these two, so the common sizes have their own code.
struct lane value_lane(const struct value *value, size_t index)
{
    const struct value part = part_of(value, index);
    const size_t size = part.type->size;
    return size >= 8 ? read_lane(part, 8) : size == 4 ? read_lane(part, 4) : read_lane(part, size);
}

void value_set_lane(struct value *value, size_t index, struct lane lane)
{
    const struct value part = part_of(value, index);
    if (part.type->size >= 8)
        write_lane(part, 8, lane);
    else if (part.type->size == 4)
        write_lane(part, 4, lane);
    else
        write_lane(part, part.type->size, lane);
}

uint64_t machine_decide(struct machine *machine, struct lane lane, const char *what)
{
    if (lane.tag == TAG_UNDEFINED)
        machine_undefined(machine, "%s is undefined", what);
    if (lane.tag == TAG_POISON)
        machine_undefined(
            machine,
            "%s is undefined, after an overflow, a broken promise or an operand out of range",
            what);
    if (!tag_is_known(lane.tag))
        machine_unsupported(machine, "%s depends on a value that drivers may differ on", what);
    return lane.bits;
}

uint64_t machine_decide_operand(struct machine *machine, const struct instruction *instruction,
                                uint32_t index, const char *what)
{
    return machine_decide(machine, value_lane(machine_operand(machine, instruction, index), 0),
                          what);
}
