// The instructions of work-groups and sub-groups, and those among them that only move values.
#include "oracle/interpreter/collectives.h"

const struct value *member_operand(struct machine *machine, struct work_item *member,
                                   uint32_t index)
{
    machine->item = member;
    return machine_operand(machine, member->barrier, index);
}

struct value *member_result(struct machine *machine, struct work_item *member)
{
    machine->item = member;
    return machine_result(machine, member->barrier);
}

size_t member_lane(const struct machine *machine, const struct work_item *member)
{
    return member->place % sub_group_stride(machine);
}

static bool is_choice_open(const struct machine *machine, struct members members)
{
    return members.items[0]->meeting == SpvScopeSubgroup && machine->sub_groups.size == 0;
}

void require_uniform(struct machine *machine, struct members members, uint32_t operand,
                     const char *what)
{
    const struct value *first = member_operand(machine, members.items[0], operand);
    for (size_t i = 0; i < members.count; i++) {
        const struct value *own = member_operand(machine, members.items[i], operand);
        for (size_t l = 0; l < type_lane_count(own->type); l++) {
            if (is_choice_open(machine, members) && value_lane(own, l).tag == TAG_UNSPECIFIED) {
                machine->reference->may_overrun_sub_group = true;
            } else if (machine_decide(machine, value_lane(own, l), what) !=
                       value_lane(first, l).bits) {
                machine->reference->is_between_work_items = true;
                machine_undefined(machine, "%s differs between the work-items of the group", what);
            }
        }
    }
}

static void give_all(struct machine *machine, struct members members, struct work_item *source)
{
    const struct value *value = member_operand(machine, source, 1);
    for (size_t i = 0; i < members.count; i++)
        value_put(machine, member_result(machine, members.items[i]), 0, value);
}

static size_t broadcast_source(struct machine *machine, struct members members)
{
    const struct value *id = member_operand(machine, members.items[0], 2);
    const size_t *sizes = machine->item->meeting == SpvScopeSubgroup
                              ? (size_t[]){members.count, 1, 1}
                              : machine->local_size;
    const size_t lanes = type_lane_count(id->type);
    if (is_choice_open(machine, members)) {
        machine->reference->may_overrun_sub_group |= value_lane(id, 0).bits > 0;
        if (!tag_is_known(value_lane(id, 0).tag))
            return 0;
    }
    size_t source = 0;
    for (size_t d = 3; d-- > 0;) {
        if (lanes > 3 || (d >= lanes && sizes[d] > 1))
            machine_unsupported(machine, "the id does not have the work-group's dimensions");
        const uint64_t part = d < lanes ? machine_decide(machine, value_lane(id, d), "the id") : 0;
        if (part >= sizes[d])
            machine_undefined(machine, "the id is outside the group");
        source = source * sizes[d] + part;
    }
    return source;
}

// NULL if it is not active, or there is none.
static struct work_item *member_at(struct machine *machine, struct members members, uint64_t lane)
{
    if (members.count == members.group_size)
        return lane < members.count ? members.items[lane] : NULL;
    machine_spend(machine, members.count);
    for (size_t i = 0; i < members.count; i++)
        if (member_lane(machine, members.items[i]) == lane)
            return members.items[i];
    return NULL;
}

// With no source, the result is undefined but the behaviour is not.
static void shuffle(struct machine *machine, struct members members)
{
    for (size_t i = 0; i < members.count; i++) {
        struct work_item *member = members.items[i];
        const SpvOp op = member->barrier->op;
        const struct lane operand = value_lane(member_operand(machine, member, 2), 0);
        const uint64_t own = member_lane(machine, member);
        const uint64_t step = MIN(operand.bits, UINT32_MAX);
        struct work_item *source = member_at(machine, members,
                                             op == SpvOpGroupNonUniformShuffleXor    ? own ^ step
                                             : op == SpvOpGroupNonUniformShuffleUp   ? own - step
                                             : op == SpvOpGroupNonUniformShuffleDown ? own + step
                                                                                     : step);
        struct value *result = member_result(machine, member);
        if (!tag_is_known(operand.tag) || is_choice_open(machine, members))
            tag_leaves(result->tags, result->type, 1, combine_tags(operand.tag, TAG_UNSPECIFIED),
                       false);
        else if (source)
            value_put(machine, result, 0, member_operand(machine, source, 1));
    }
}

static void test_equality(struct machine *machine, struct members members)
{
    const struct value *first = member_operand(machine, members.items[0], 1);
    if (type_is_composite(first->type))
        machine_unsupported(machine, "the reference compares only scalars in a sub-group");
    struct lane all = {1, TAG_COMPUTED};
    for (size_t i = 0; i < members.count; i++) {
        struct lane own = value_lane(member_operand(machine, members.items[i], 1), 0);
        bool is_equal = own.bits == value_lane(first, 0).bits;
        if (first->type->kind == TYPE_FLOAT) {
            const uint32_t width = first->type->bits;
            const struct real real = real_read(machine, machine->current, own, width);
            is_equal = real.value ==
                       real_read(machine, machine->current, value_lane(first, 0), width).value;
            own.tag = real.tag;
        }
        all = (struct lane){all.bits && is_equal, computed_tag(machine, all.tag, own.tag)};
    }
    for (size_t i = 0; i < members.count; i++)
        value_set_lane(member_result(machine, members.items[i]), 0, all);
}

static void give_results(struct machine *machine, struct members members)
{
    switch (members.items[0]->barrier->op) {
    case SpvOpGroupAsyncCopy:
        group_copy_start(machine, members);
        break;
    case SpvOpGroupWaitEvents:
        group_copy_wait(machine, members);
        break;
    case SpvOpGroupBroadcast:
        require_uniform(machine, members, 2, "the id");
        give_all(machine, members, members.items[broadcast_source(machine, members)]);
        break;
    case SpvOpGroupNonUniformBroadcastFirst:
        give_all(machine, members, members.items[0]);
        break;
    case SpvOpGroupNonUniformBroadcast:
        require_uniform(machine, members, 2, "the id");
        shuffle(machine, members);
        break;
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
        shuffle(machine, members);
        break;
    case SpvOpGroupNonUniformElect:
        for (size_t i = 0; i < members.count; i++)
            value_set_lane(member_result(machine, members.items[i]), 0,
                           (struct lane){i == 0, TAG_COMPUTED});
        break;
    case SpvOpGroupNonUniformAllEqual:
        test_equality(machine, members);
        break;
    case SpvOpGroupNonUniformBallot:
        collective_ballot(machine, members);
        break;
    case SpvOpGroupNonUniformInverseBallot:
        require_uniform(machine, members, 1, "the ballot");
        collective_read_ballot(machine, members);
        break;
    case SpvOpGroupNonUniformBallotBitExtract:
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB:
        collective_read_ballot(machine, members);
        break;
    default:
        collective_reduce(machine, members);
    }
}

void collective_finish(struct machine *machine, struct members members)
{
    give_results(machine, members);
    machine_spend(machine, members.count);
    // Any member could have had a part in any result.
    for (size_t i = 0; i < members.count && is_choice_open(machine, members); i++) {
        const struct value *result = &members.items[i]->locals[machine->current->id].value;
        for (size_t at = 0; at < result->type->size; at++)
            result->tags[at] = combine_tags(result->tags[at], TAG_UNSPECIFIED);
    }
}
