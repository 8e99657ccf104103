// Atomics whose results do not depend on the order of the work-items. Either each has a word of its
// own, and all that the atomics return counts; or many update a word in ways that commute.
#include "generators/computation/groups.h"

enum { MOST_WORDS = 4 };

static const struct group_operation atomics[] = {
    {SpvOpAtomicIAdd, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicISub, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicIIncrement, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicIDecrement, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicSMin, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicUMin, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicSMax, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicUMax, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicAnd, TYPE_INT, MOSTLY_ONES},
    {SpvOpAtomicOr, TYPE_INT, MOSTLY_ZEROS},
    {SpvOpAtomicXor, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicExchange, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicStore, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicCompareExchange, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicCompareExchangeWeak, TYPE_INT, ANY_TERMS},
    {SpvOpAtomicLoad, TYPE_INT, ANY_TERMS},
};
enum { SUMS = 4 }; // the first rows, which commute with each other

// What a compare-and-exchange loop makes of the old value.
static const struct group_operation retried_updates[] = {
    {SpvOpIAdd, TYPE_INT, ANY_TERMS},         {SpvOpISub, TYPE_INT, ANY_TERMS},
    {SpvOpIMul, TYPE_INT, FACTORS},           {SpvOpBitwiseXor, TYPE_INT, ANY_TERMS},
    {SpvOpBitwiseAnd, TYPE_INT, MOSTLY_ONES}, {SpvOpBitwiseOr, TYPE_INT, MOSTLY_ZEROS},
    {STD_OP(SMin), TYPE_INT, ANY_TERMS},      {STD_OP(UMax), TYPE_INT, ANY_TERMS},
};

// Atomics on one word race unless they have one scope.
struct word {
    struct value pointer;
    const struct type *type;
    SpvStorageClass storage;
    SpvScope scope;
    uint32_t order; // one of device_limits.h
};

static bool is_compare_exchange(uint32_t op)
{
    return op == SpvOpAtomicCompareExchange || op == SpvOpAtomicCompareExchangeWeak;
}

static bool is_in_version(const struct computation *computation, uint32_t op)
{
    return op != SpvOpAtomicCompareExchangeWeak || computation->builder->version < SPIRV_VERSION(4);
}

static uint32_t orderings(const struct computation *computation)
{
    const uint32_t reported = computation->generator->mask->atomic_orderings;
    return reported ? reported : SCOPE_DEVICE | ORDER_RELAXED;
}

static const struct type *word_type(struct computation *computation)
{
    const struct type *type = palette_integer(computation);
    if (type->bits != 64 || !device_has(computation, HAS_INT64_ATOMICS))
        return int32_type(computation->generator);
    builder_require(computation->builder, SpvCapabilityInt64Atomics);
    return type;
}

static struct word word_at(struct computation *computation, struct value pointer,
                           bool is_between_groups)
{
    static const uint32_t orders[] = {ORDER_RELAXED, ORDER_RELAXED, ORDER_ACQUIRE_RELEASE,
                                      ORDER_SEQUENTIAL};
    const uint32_t available = orderings(computation);
    const uint32_t order = orders[choose(computation->choices, COUNT_OF(orders))];
    const bool is_wide = choose_percent(computation->choices, 50) || is_between_groups ||
                         !(available & SCOPE_WORK_GROUP);
    struct word word = {pointer, pointer.type->element, pointer.type->storage,
                        is_wide && (available & SCOPE_DEVICE) ? SpvScopeDevice : SpvScopeWorkgroup,
                        available & order ? order : ORDER_RELAXED};
    if (choose_feature(computation->generator, FEATURE_GENERIC_POINTER, 10))
        word.pointer =
            EMIT(computation, SpvOpPtrCastToGeneric,
                 builder_pointer(computation->builder, SpvStorageClassGeneric, word.type), pointer);
    return word;
}

static uint32_t semantics_of(const struct word *word, uint32_t op)
{
    if (word->order == ORDER_RELAXED)
        return 0;
    return storage_semantics(word->storage) |
           (word->order == ORDER_SEQUENTIAL ? SpvMemorySemanticsSequentiallyConsistentMask
            : op == SpvOpAtomicLoad         ? SpvMemorySemanticsAcquireMask
            : op == SpvOpAtomicStore || op == SpvOpAtomicFlagClear
                ? SpvMemorySemanticsReleaseMask
                : SpvMemorySemanticsAcquireReleaseMask);
}

// The id of an operand that it does not have is 0, and so is that of a result.
static struct value emit_atomic(struct computation *computation, uint32_t op,
                                const struct word *word, uint32_t operand, uint32_t comparator)
{
    uint32_t ids[6] = {word->pointer.id, int32_constant(computation, word->scope).id};
    size_t count = 2;
    ids[count++] = int32_constant(computation, semantics_of(word, op)).id;
    if (comparator)
        ids[count++] = int32_constant(computation, 0).id;
    if (operand)
        ids[count++] = operand;
    if (comparator)
        ids[count++] = comparator;
    const struct operands operands = {ids, count};
    if (op == SpvOpAtomicStore || op == SpvOpAtomicFlagClear) {
        builder_statement(computation->builder, (SpvOp)op, operands);
        return (struct value){0};
    }
    const struct type *type =
        op == SpvOpAtomicFlagTestAndSet ? bools_like(computation, word->type) : word->type;
    return unknown_value(builder_value(computation->builder, (SpvOp)op, type, operands), type,
                         true);
}

static uint32_t operand_for(struct computation *computation, uint32_t op, const struct word *word,
                            enum terms terms)
{
    return op == SpvOpAtomicLoad || op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement
               ? 0
               : group_terms(computation, word->type, terms).id;
}

// What the word holds, or that with one bit changed.
static uint32_t near_comparator(struct computation *computation, const struct word *word)
{
    const struct value held = emit_atomic(computation, SpvOpAtomicLoad, word, 0, 0);
    const struct value bit = group_terms(computation, word->type, MOSTLY_ZEROS);
    return EMIT(computation, SpvOpBitwiseXor, word->type, held, bit).id;
}

void add_own_atomics(struct computation *computation)
{
    const struct type *type = word_type(computation);
    const struct value memory = group_memory(computation, type, 50);
    const struct value own = local_index(computation);
    store_at(computation, memory, own, own_value(computation, type));
    const struct word word = word_at(computation, pointer_at(computation, memory, own), false);
    for (uint32_t count = choose_between(computation->choices, 1, 3); count > 0; count--) {
        const struct group_operation *row =
            choose_group_operation(computation, atomics, COUNT_OF(atomics), is_in_version);
        if (!row)
            break;
        const uint32_t comparator =
            is_compare_exchange(row->op) ? near_comparator(computation, &word) : 0;
        const uint32_t operand = operand_for(computation, row->op, &word, ANY_TERMS);
        const struct value old = emit_atomic(computation, row->op, &word, operand, comparator);
        if (old.id)
            add_result(computation, old);
    }
    add_result(computation, load_at(computation, memory, own, true));
}

// A flag's bits are the driver's choice, so it is no output.
void add_atomic_flag(struct computation *computation)
{
    const struct value memory = device_has(computation, HAS_ATOMIC_FLAGS)
                                    ? local_memory(computation, int32_type(computation->generator),
                                                   computation->group_items)
                                    : (struct value){0};
    if (!memory.id)
        return;
    const struct word word =
        word_at(computation, pointer_at(computation, memory, local_index(computation)), false);
    emit_atomic(computation, SpvOpAtomicFlagClear, &word, 0, 0);
    add_result(computation, emit_atomic(computation, SpvOpAtomicFlagTestAndSet, &word, 0, 0));
    const uint32_t rest = open_side_block(computation, random_condition(computation, PER_ITEM));
    emit_atomic(computation, SpvOpAtomicFlagClear, &word, 0, 0);
    close_side_block(computation, rest);
    add_result(computation, emit_atomic(computation, SpvOpAtomicFlagTestAndSet, &word, 0, 0));
}

// In the one shape that the reference knows.
static void add_retry_loop(struct computation *computation, uint32_t exchange,
                           const struct word *word)
{
    struct builder *builder = computation->builder;
    const struct group_operation *update =
        choose_group_operation(computation, retried_updates, COUNT_OF(retried_updates), NULL);
    if (!update)
        return;
    const struct value term = group_terms(computation, word->type, update->terms);
    const struct value guess = choose_percent(computation->choices, 60)
                                   ? emit_atomic(computation, SpvOpAtomicLoad, word, 0, 0)
                                   : splat(computation, word->type, 0);
    const uint32_t before = builder->function.label;
    const uint32_t loop = builder_id(builder);
    const uint32_t after = builder_id(builder);
    const struct value old = unknown_value(builder_id(builder), word->type, false);
    builder_statement(builder, SpvOpBranch, OPERANDS(loop));
    builder_begin_block(builder, loop);
    const size_t phi_position = builder->function.body.count;
    const struct value wanted = EMIT(computation, update->op, word->type, old, term);
    const struct value seen = emit_atomic(computation, exchange, word, wanted.id, old.id);
    const bool tests_success = choose_percent(computation->choices, 50);
    const struct value test = EMIT(computation, tests_success ? SpvOpIEqual : SpvOpINotEqual,
                                   bools_like(computation, word->type), seen, old);
    builder_statement(builder, SpvOpBranchConditional,
                      tests_success ? OPERANDS(test.id, after, loop)
                                    : OPERANDS(test.id, loop, after));
    const size_t end = builder->function.body.count;
    builder_define(builder, old.id, SpvOpPhi, word->type,
                   OPERANDS(guess.id, before, seen.id, loop));
    builder_move_back(builder, end, phi_position);
    builder_begin_block(builder, after);
}

static bool is_update(const struct computation *computation, uint32_t op)
{
    return op != SpvOpAtomicLoad && is_in_version(computation, op);
}

static void add_commuting_updates(struct computation *computation, const struct word *word)
{
    const struct group_operation *row =
        choose_group_operation(computation, atomics, COUNT_OF(atomics), is_update);
    if (!row)
        return;
    if (is_compare_exchange(row->op)) {
        add_retry_loop(computation, row->op, word);
    } else if (row->op == SpvOpAtomicExchange || row->op == SpvOpAtomicStore) {
        const struct value same = random_input(computation, word->type, UNIFORM);
        emit_atomic(computation, row->op, word, same.id, 0);
    } else {
        for (uint32_t count = choose_between(computation->choices, 1, 2); count > 0; count--) {
            emit_atomic(computation, row->op, word,
                        operand_for(computation, row->op, word, row->terms), 0);
            if (row < atomics + SUMS)
                row = choose_group_operation(computation, atomics, SUMS, NULL);
        }
    }
}

// Each work-item, or only some, updates one of the first words.
static struct word contend(struct computation *computation, struct value memory, size_t words,
                           bool is_between_groups)
{
    const struct value index = input_between(computation, int32_type(computation->generator),
                                             choose_variability(computation), 0, words - 1);
    const struct word word =
        word_at(computation, pointer_at(computation, memory, index), is_between_groups);
    const uint32_t rest =
        choose_percent(computation->choices, 30)
            ? open_side_block(computation, random_condition(computation, PER_ITEM))
            : 0;
    add_commuting_updates(computation, &word);
    if (rest)
        close_side_block(computation, rest);
    return word;
}

static void contend_in_group(struct computation *computation, const struct type *type, size_t words)
{
    const struct value memory = group_memory(computation, type, 75);
    const struct value own = local_index(computation);
    const struct value first = own_value(computation, type);
    store_at(computation, memory, own, first);
    add_barrier(computation, SpvScopeWorkgroup, memory.type->storage);
    const struct word word =
        contend(computation, memory, MIN(words, computation->least_group_items), false);
    add_barrier(computation, SpvScopeWorkgroup, memory.type->storage);
    add_result(computation, choose_percent(computation->choices, 50)
                                ? emit_atomic(computation, SpvOpAtomicLoad, &word, 0, 0)
                                : load_at(computation, memory, own, true));
    finish_reading(computation, memory);
}

// Only the host reads these words, so no barrier is needed.
static void contend_in_launch(struct computation *computation, const struct type *type,
                              size_t words)
{
    uint64_t numbers[MOST_WORDS];
    for (size_t w = 0; w < words; w++)
        numbers[w] = random_number(computation, type, 0);
    const uint32_t first = input_elements(computation, type, numbers, words, 1);
    const struct type *pointer =
        builder_pointer(computation->builder, SpvStorageClassCrossWorkgroup, type);
    if (first)
        contend(computation, unknown_value(first, pointer, true), words, true);
}

void add_shared_atomics(struct computation *computation)
{
    const struct type *type = word_type(computation);
    const size_t words = choose_between(computation->choices, 1, MOST_WORDS);
    const bool reaches_all =
        (orderings(computation) & SCOPE_DEVICE) || computation->items == computation->group_items;
    if (computation->context.is_converged &&
        (choose_percent(computation->choices, 55) || !reaches_all))
        contend_in_group(computation, type, words);
    else if (reaches_all)
        contend_in_launch(computation, type, words);
}
