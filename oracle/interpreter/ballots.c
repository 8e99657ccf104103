// Ballots: four words with a bit for each work-item of a sub-group.
#include "oracle/interpreter/collectives.h"

enum { WORDS = 4, WORD_BITS = 32, BALLOT_BITS = WORDS * WORD_BITS };

static void check_type(struct machine *machine, const struct type *type, struct members members)
{
    if (type_lane_count(type) != WORDS || type_lane(type)->bits != WORD_BITS ||
        members.group_size > BALLOT_BITS)
        machine_unsupported(machine, "a ballot must be four words that cover the sub-group");
}

void collective_ballot(struct machine *machine, struct members members)
{
    check_type(machine, machine->test->types[members.items[0]->barrier->type], members);
    struct lane words[WORDS];
    for (size_t w = 0; w < WORDS; w++)
        words[w] = (struct lane){0, TAG_COMPUTED};
    for (size_t i = 0; i < members.count; i++) {
        const struct lane vote = value_lane(member_operand(machine, members.items[i], 1), 0);
        const size_t lane = member_lane(machine, members.items[i]);
        struct lane *word = &words[lane / WORD_BITS];
        *word = (struct lane){word->bits | (uint64_t)(vote.bits != 0) << lane % WORD_BITS,
                              computed_tag(machine, word->tag, vote.tag)};
    }
    for (size_t i = 0; i < members.count; i++) {
        struct value *result = member_result(machine, members.items[i]);
        for (size_t w = 0; w < WORDS; w++)
            value_set_lane(result, w, words[w]);
    }
}

// The set bits from `first` to before `end`.
struct tally {
    uint64_t count, lowest, highest;
    byte_tag tag;
};

static struct tally tally_bits(struct machine *machine, const struct value *ballot, size_t first,
                               size_t end)
{
    struct tally tally = {.tag = TAG_COMPUTED};
    for (size_t w = first / WORD_BITS; w * WORD_BITS < end; w++) {
        const struct lane word = value_lane(ballot, w);
        tally.tag = computed_tag(machine, tally.tag, word.tag);
        for (uint64_t left = word.bits; left; left &= left - 1) {
            const size_t bit = w * WORD_BITS + (size_t)__builtin_ctzll(left);
            if (bit < first || bit >= end)
                continue;
            tally.lowest = tally.count++ ? tally.lowest : bit;
            tally.highest = bit;
        }
    }
    return tally;
}

static struct lane bit_at(struct machine *machine, const struct value *ballot, struct lane index,
                          size_t size)
{
    if (!tag_is_known(index.tag) || index.bits >= size)
        return (struct lane){0, tag_is_known(index.tag) ? TAG_UNDEFINED : index.tag};
    const struct tally tally = tally_bits(machine, ballot, index.bits, index.bits + 1);
    return (struct lane){tally.count, tally.tag};
}

static struct lane read_ballot(struct machine *machine, struct members members,
                               struct work_item *member)
{
    const struct instruction *instruction = member->barrier;
    const bool counts = instruction->op == SpvOpGroupNonUniformBallotBitCount;
    const struct value *ballot = member_operand(machine, member, counts ? 2 : 1);
    check_type(machine, ballot->type, members);
    const size_t lane = member_lane(machine, member);
    if (instruction->op == SpvOpGroupNonUniformInverseBallot)
        return bit_at(machine, ballot, (struct lane){lane, TAG_COMPUTED}, members.group_size);
    if (instruction->op == SpvOpGroupNonUniformBallotBitExtract)
        return bit_at(machine, ballot, value_lane(member_operand(machine, member, 2), 0),
                      members.group_size);
    if (counts && instruction->operands[1] != SpvGroupOperationReduce) {
        const struct tally before =
            tally_bits(machine, ballot, 0,
                       lane + (instruction->operands[1] == SpvGroupOperationInclusiveScan));
        return (struct lane){before.count, before.tag};
    }
    // Bits beyond this sub-group count up to the greatest size that one could have.
    const struct tally all = tally_bits(machine, ballot, 0, BALLOT_BITS);
    if (!tag_is_known(all.tag) || all.highest >= members.group_size)
        return (struct lane){0, combine_tags(all.tag, TAG_UNSPECIFIED)};
    if (counts)
        return (struct lane){all.count, all.tag};
    return (struct lane){instruction->op == SpvOpGroupNonUniformBallotFindLSB ? all.lowest
                                                                              : all.highest,
                         all.count ? all.tag : TAG_UNDEFINED};
}

void collective_read_ballot(struct machine *machine, struct members members)
{
    for (size_t i = 0; i < members.count; i++) {
        const struct lane result = read_ballot(machine, members, members.items[i]);
        value_set_lane(member_result(machine, members.items[i]), 0, result);
    }
}
