#include "oracle/interpreter/machine.h"

#include "case/floats.h"
#include "case/spirv_tools.h"

enum {
    OPCODE_LIMIT = 512, // the opcodes above belong to extensions
    MOST_STEPS = 50 * 1000 * 1000,
    MOST_BYTES = 512 << 20,
    BYTES_PER_STEP = 64,
};

static void record_stop(struct machine *machine, enum reference_status status, const char *format,
                        va_list arguments) __attribute__((format(printf, 3, 0)));

static void record_stop(struct machine *machine, enum reference_status status, const char *format,
                        va_list arguments)
{
    struct text reason = text_new(machine->reference_arena);
    if (machine->current)
        text_add(&reason, "%s: ", instruction_describe(reason.arena, machine->current));
    text_add_va(&reason, format, arguments);
    machine->reference->status = status;
    machine->reference->reason = reason.data;
}

void machine_undefined(struct machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_stop(machine, REFERENCE_UNDEFINED, format, arguments);
    va_end(arguments);
    longjmp(machine->stopped, 1);
}

void machine_unsupported(struct machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_stop(machine, REFERENCE_UNSUPPORTED, format, arguments);
    va_end(arguments);
    longjmp(machine->stopped, 1);
}

void machine_prepare(struct machine *machine)
{
    static const struct operation *const tables[] = {constant_operations, composite_operations,
                                                     memory_operations, integer_operations,
                                                     control_operations};
    machine->operations = NEW(machine->arena, operation_function *, OPCODE_LIMIT);
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (const struct operation *operation = tables[t]; operation->run; operation++)
            machine->operations[operation->op] = operation->run;
    machine->globals = machine_alloc(machine, machine->test->module.bound, sizeof(struct value));
}

void machine_spend(struct machine *machine, size_t steps)
{
    machine->executed += steps;
    if (machine->executed > MOST_STEPS)
        machine_unsupported(machine, "the reference stops at its limit of %d steps", MOST_STEPS);
}

void machine_execute(struct machine *machine, const struct instruction *instruction)
{
    machine->current = instruction;
    machine_spend(machine, 1);
    const struct instruction operation = instruction_operation(instruction);
    operation_function *run =
        (uint32_t)operation.op < OPCODE_LIMIT ? machine->operations[operation.op] : NULL;
    if (!run)
        machine_unsupported(machine, "the reference does not run this instruction");
    run(machine, instruction->op == SpvOpSpecConstantOp ? &operation : instruction);
}

void *machine_alloc(struct machine *machine, size_t count, size_t size)
{
    machine->allocated_bytes += count * size;
    if (machine->allocated_bytes > MOST_BYTES)
        machine_unsupported(machine, "the reference stops at its limit of %d bytes", MOST_BYTES);
    return arena_alloc(machine->arena, count, size);
}

struct value value_new(struct machine *machine, const struct type *type)
{
    if (!type->has_layout)
        machine_unsupported(machine, "the reference has no values of this type");
    return (struct value){type, machine_alloc(machine, type->size, 1),
                          machine_alloc(machine, type->size, sizeof(byte_tag))};
}

const struct value *machine_operand(struct machine *machine, const struct instruction *instruction,
                                    uint32_t index)
{
    const uint32_t id =
        index < instruction->count && instruction->is_id[index] ? instruction->operands[index] : 0;
    if (machine->item && machine->item->values[id].type)
        return &machine->item->values[id];
    if (!machine->globals[id].type)
        machine_unsupported(machine, "the reference has no value for an operand");
    return &machine->globals[id];
}

struct value *machine_result(struct machine *machine, const struct instruction *instruction)
{
    struct value *result =
        &(machine->item ? machine->item->values : machine->globals)[instruction->id];
    if (result->type)
        memset(result->tags, 0, result->type->size * sizeof(byte_tag));
    else
        *result = value_new(machine, machine->test->types[instruction->type]);
    machine_spend(machine, result->type->size / BYTES_PER_STEP);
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
    if (a == TAG_UNDEFINED || b == TAG_UNDEFINED)
        return TAG_UNDEFINED;
    // The later kinds of origin say more about a wrong value.
    return tag_is_known(a) && tag_is_known(b) ? MAX(a, b) : TAG_UNSPECIFIED;
}

struct lane value_lane(const struct value *value, size_t index)
{
    const size_t size = MIN(type_lane(value->type)->size, sizeof(uint64_t));
    const size_t offset = index < type_lane_count(value->type) ? index * size : 0;
    struct lane lane = {load_little_endian(value->bytes + offset, size), value->tags[offset]};
    for (size_t i = 0; i < size; i++)
        if (!tag_is_known(value->tags[offset + i]))
            lane.tag = combine_tags(lane.tag, value->tags[offset + i]);
    return lane;
}

void value_set_lane(struct value *value, size_t index, struct lane lane)
{
    const size_t size = MIN(type_lane(value->type)->size, sizeof(uint64_t));
    store_little_endian(value->bytes + index * size, size, lane.bits);
    for (size_t i = 0; i < size; i++)
        value->tags[index * size + i] = lane.tag;
}

uint64_t machine_decide(struct machine *machine, struct lane lane, const char *what)
{
    if (lane.tag == TAG_UNDEFINED)
        machine_undefined(machine, "%s is undefined", what);
    if (!tag_is_known(lane.tag))
        machine_unsupported(machine, "%s depends on a value that drivers may differ on", what);
    return lane.bits;
}

int64_t sign_extend(uint64_t bits, uint32_t width)
{
    const uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)((truncate_bits(bits, width) ^ sign) - sign);
}
