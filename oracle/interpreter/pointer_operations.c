// Access chains, casts, and what can be known of addresses without knowing where objects lie.
#include "oracle/interpreter/memory.h"

static const struct lane unspecified = {0, TAG_UNSPECIFIED};
static const struct lane poison = {0, TAG_POISON};

struct chain {
    uint64_t distance;
    byte_tag tag; // of all the indices
    enum pointer_range range;
};

static struct chain walk_chain(struct machine *machine, const struct instruction *instruction,
                               const struct type *type)
{
    if (!type->has_layout && !holds_only_events(type))
        machine_unsupported(machine, "the reference knows no layout for this type");
    const bool has_element =
        instruction->op == SpvOpPtrAccessChain || instruction->op == SpvOpInBoundsPtrAccessChain;
    struct chain chain = {.tag = TAG_COMPUTED};
    for (uint32_t operand = 1; operand < instruction->count; operand++) {
        const struct value *value = machine_operand(machine, instruction, operand);
        const struct lane lane = value_lane(value, 0);
        const int64_t index = sign_extend(lane.bits, value_width(value));
        chain.tag = combine_tags(chain.tag, lane.tag);
        if (operand > 1 || !has_element) {
            const bool is_outside = (uint64_t)index >= type->count;
            if (!type_is_composite(type) || (type->kind == TYPE_STRUCT && is_outside))
                machine_undefined(machine, "an index is out of range");
            if (is_outside && chain.range != POINTER_STRAYED)
                chain.range = (uint64_t)index == type->count ? POINTER_PAST_ARRAY : POINTER_STRAYED;
            if (type->kind == TYPE_STRUCT) {
                chain.distance += type->offsets[index];
                type = type->members[index];
                continue;
            }
            type = type->element;
        }
        int64_t distance = 0;
        if (__builtin_mul_overflow(index, (int64_t)type->size, &distance))
            chain.range = POINTER_STRAYED;
        chain.distance += (uint64_t)distance;
    }
    return chain;
}

static void run_access_chain(struct machine *machine, const struct instruction *instruction)
{
    const struct value *base = machine_operand(machine, instruction, 0);
    if (base->type->kind != TYPE_POINTER)
        machine_unsupported(machine, "the operand is not a pointer");
    const struct chain chain = walk_chain(machine, instruction, base->type->element);
    const bool is_in_bounds = instruction->op == SpvOpInBoundsAccessChain ||
                              instruction->op == SpvOpInBoundsPtrAccessChain;
    struct lane lane = value_lane(base, 0);
    struct pointer pointer;
    if (tag_is_known(chain.tag) && pointer_decode(machine, lane, base->type->bits, &pointer)) {
        const size_t size = machine->objects.items[pointer.object].size;
        const uint64_t offset = (uint64_t)pointer.offset + chain.distance;
        if (pointer.range == POINTER_PAST_ARRAY && (int64_t)chain.distance < 0)
            pointer.range = POINTER_SOUND;
        pointer.range = MAX(pointer.range, chain.range);
        if (is_in_bounds && (offset > size || (uint64_t)pointer.offset > size)) {
            pointer.range = POINTER_STRAYED;
            machine_overflow(machine);
        }
        pointer.offset = (int64_t)offset;
        lane = pointer_encode(pointer);
    } else if (is_in_bounds && tag_is_known(combine_tags(lane.tag, chain.tag)) && !lane.bits &&
               chain.distance) {
        lane = poison;
    } else {
        lane =
            (struct lane){lane.bits + chain.distance, computed_tag(machine, lane.tag, chain.tag)};
    }
    value_set_lane(machine_result(machine, instruction), 0, lane);
}

static void run_generic_cast(struct machine *machine, const struct instruction *instruction)
{
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    struct lane lane = value_lane(from, 0);
    struct pointer pointer;
    if (pointer_decode(machine, lane, value_width(from), &pointer)) {
        const bool fits = machine->objects.items[pointer.object].storage == result->type->storage;
        const bool was_generic = pointer.is_generic;
        pointer.is_generic = instruction->op == SpvOpPtrCastToGeneric;
        if (was_generic == pointer.is_generic)
            lane = unspecified;
        else if (pointer.is_generic || fits)
            lane = pointer_encode(pointer);
        else
            lane =
                instruction->op == SpvOpGenericCastToPtr ? poison : (struct lane){0, TAG_COMPUTED};
    } else if (tag_is_known(lane.tag) && lane.bits != 0) {
        lane = unspecified;
    }
    value_set_lane(result, 0, lane);
}

// GPUs start these at address 0, and give their null pointer other bits.
static bool may_lie_at_zero(SpvStorageClass storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassWorkgroup;
}

static void run_convert(struct machine *machine, const struct instruction *instruction)
{
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    const struct type *pointer = instruction->op == SpvOpConvertPtrToU ? from->type : result->type;
    struct lane lane = value_lane(from, 0);
    if (pointer->kind != TYPE_POINTER)
        machine_unsupported(machine, "the operand is not a pointer");
    if (lane.tag >= TAG_ADDRESS
            ? from->type->bits != result->type->bits
            : tag_is_known(lane.tag) && !lane.bits && may_lie_at_zero(pointer->storage))
        lane = unspecified;
    value_set_lane(result, 0, lane);
}

static bool is_inside(const struct machine *machine, struct pointer pointer, bool or_just_past)
{
    const struct object *object = &machine->objects.items[pointer.object];
    return object->state == OBJECT_LIVE && object->generation == pointer.generation &&
           (uint64_t)pointer.offset < object->size + or_just_past;
}

static struct lane relate_addresses(const struct machine *machine, SpvOp op, struct pointer a,
                                    struct pointer b, uint32_t width)
{
    const bool is_equality = op == SpvOpIEqual || op == SpvOpINotEqual;
    const bool is_order = op == SpvOpULessThan || op == SpvOpULessThanEqual ||
                          op == SpvOpUGreaterThan || op == SpvOpUGreaterThanEqual;
    if (a.is_generic != b.is_generic || (!is_equality && !is_order && op != SpvOpISub))
        return unspecified;
    struct lane result = {op == SpvOpINotEqual, TAG_COMPUTED};
    if (a.object == b.object && a.generation == b.generation) {
        integer_evaluate(op, (uint64_t)a.offset, (uint64_t)b.offset, width, &result.bits);
        return !is_order || (is_inside(machine, a, true) && is_inside(machine, b, true))
                   ? result
                   : unspecified;
    }
    // Objects may be adjacent, and equal constants may be merged.
    const struct object *first = &machine->objects.items[a.object];
    const struct object *second = &machine->objects.items[b.object];
    const bool are_apart = is_inside(machine, a, false) && is_inside(machine, b, false) &&
                           !(first->is_read_only && second->is_read_only) &&
                           (a.is_generic || first->storage == second->storage);
    return is_equality && are_apart ? result : unspecified;
}

static struct lane relate_to_number(const struct machine *machine, SpvOp op, struct pointer pointer,
                                    uint64_t number)
{
    const struct object *object = &machine->objects.items[pointer.object];
    const uint64_t offset = (uint64_t)pointer.offset;
    if (op == SpvOpIAdd || op == SpvOpISub) {
        pointer.offset = (int64_t)(op == SpvOpIAdd ? offset + number : offset - number);
        pointer.range = POINTER_SOUND;
        return pointer_encode(pointer);
    }
    if (op == SpvOpBitwiseAnd && number < object->alignment) {
        memory_rely_on_alignment(machine, object, number + 1);
        return (struct lane){offset & number, TAG_COMPUTED};
    }
    if ((op == SpvOpIEqual || op == SpvOpINotEqual) && number == 0 &&
        is_inside(machine, pointer, false) &&
        (pointer.is_generic || !may_lie_at_zero(object->storage)))
        return (struct lane){op == SpvOpINotEqual, TAG_COMPUTED};
    return unspecified;
}

struct lane address_arithmetic(const struct machine *machine, SpvOp op, struct lane a,
                               struct lane b, uint32_t width)
{
    struct pointer first = {0};
    struct pointer second = {0};
    const bool has_first = pointer_decode(machine, a, width, &first);
    const bool has_second = pointer_decode(machine, b, width, &second);
    // Real kernels compare such pointers and get away with it, so this is not called undefined.
    if (first.range == POINTER_STRAYED || second.range == POINTER_STRAYED)
        return unspecified;
    if (has_first && has_second)
        return relate_addresses(machine, op, first, second, width);
    if (has_first && tag_is_known(b.tag))
        return relate_to_number(machine, op, first, b.bits);
    if (has_second && tag_is_known(a.tag) && op != SpvOpISub)
        return relate_to_number(machine, op, second, a.bits);
    return (struct lane){0, combine_tags(a.tag, b.tag)};
}

static bool is_null_and_object(const struct machine *machine, struct lane a, struct lane b,
                               uint32_t width)
{
    struct pointer pointer;
    return tag_is_known(a.tag) && a.bits == 0 && pointer_decode(machine, b, width, &pointer) &&
           pointer.range != POINTER_STRAYED && is_inside(machine, pointer, false);
}

static void run_compare(struct machine *machine, const struct instruction *instruction)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct lane a = value_lane(first, 0);
    const struct lane b = value_lane(machine_operand(machine, instruction, 1), 0);
    const uint32_t width = value_width(first);
    const SpvOp op = instruction->op == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual;
    struct lane result = {(a.bits == b.bits) == (op == SpvOpIEqual),
                          computed_tag(machine, a.tag, b.tag)};
    if (is_null_and_object(machine, a, b, width) || is_null_and_object(machine, b, a, width))
        result = (struct lane){op == SpvOpINotEqual, TAG_COMPUTED};
    else if (!tag_is_known(result.tag))
        result = address_arithmetic(machine, op, a, b, width);
    value_set_lane(machine_result(machine, instruction), 0, result);
}

static void run_difference(struct machine *machine, const struct instruction *instruction)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct lane second = value_lane(machine_operand(machine, instruction, 1), 0);
    const uint32_t width = value_width(first);
    struct lane result =
        second.tag < TAG_ADDRESS
            ? unspecified
            : address_arithmetic(machine, SpvOpISub, value_lane(first, 0), second, width);
    const int64_t stride = (int64_t)first->type->element->size;
    const int64_t bytes = sign_extend(result.bits, width);
    if (stride == 0 || bytes % stride != 0)
        result = unspecified;
    else
        result.bits = (uint64_t)(bytes / stride);
    value_set_lane(machine_result(machine, instruction), 0, result);
}

const struct operation pointer_operations[] = {
    {SpvOpAccessChain, run_access_chain},
    {SpvOpInBoundsAccessChain, run_access_chain},
    {SpvOpPtrAccessChain, run_access_chain},
    {SpvOpInBoundsPtrAccessChain, run_access_chain},
    {SpvOpPtrCastToGeneric, run_generic_cast},
    {SpvOpGenericCastToPtr, run_generic_cast},
    {SpvOpGenericCastToPtrExplicit, run_generic_cast},
    {SpvOpConvertPtrToU, run_convert},
    {SpvOpConvertUToPtr, run_convert},
    {SpvOpPtrEqual, run_compare},
    {SpvOpPtrNotEqual, run_compare},
    {SpvOpPtrDiff, run_difference},
    {0},
};
