// Evaluates an idiom of idiom_table.h.
#include "case/floats.h"
#include "case/grammar/grammar.h"
#include "case/integers.h"
#include "generators/computation/idiom_table.h"
#include "generators/computation/operation_table.h"
#include "support/scan.h"

#include <assert.h>
#include <math.h>

enum { MOST_STACK = 8, LONGEST_WORD = 32 };

struct evaluation {
    struct computation *computation;
    const struct type *type, *wide;
    struct value letters[128]; // those that have been used
    struct value stack[MOST_STACK];
    size_t depth;
    bool is_exact; // as the table has it
    bool is_small; // its integers have half the width, so that it can promise not to wrap
};

// Never 0, 1 or -1.
static uint64_t random_divisor(struct evaluation *evaluation)
{
    static const uint64_t usual[] = {2, 3, 4, 5, 6, 7, 8, 10, 14, 16, 19, 60, 64, 100};
    struct computation *computation = evaluation->computation;
    const struct type *scalar = type_lane(evaluation->type);
    uint64_t divisor = usual[choose(computation->choices, COUNT_OF(usual))];
    if (choose_percent(computation->choices, 25))
        divisor = 0 - divisor;
    else if (choose_percent(computation->choices, 35))
        divisor = random_number(computation, scalar, 0);
    return truncate_bits(divisor + 1, scalar->bits) <= 2 ? 2 : divisor;
}

static uint64_t new_number(struct evaluation *evaluation)
{
    const struct type *scalar = type_lane(evaluation->type);
    const uint64_t bits = random_number(evaluation->computation, scalar, 0);
    return evaluation->is_small
               ? truncate_bits((uint64_t)integer_value(truncate_bits(bits, scalar->bits / 2),
                                                       scalar->bits / 2, true),
                               scalar->bits)
               : bits;
}

static struct value new_input(struct evaluation *evaluation, enum variability variability)
{
    struct computation *computation = evaluation->computation;
    uint64_t *numbers = new_numbers(computation, evaluation->type);
    const size_t rows = variability == PER_ITEM ? computation->rows : 1;
    for (size_t i = 0; i < rows * type_lane_count(evaluation->type); i++)
        numbers[i] = new_number(evaluation);
    return input_with(computation, evaluation->type, variability, numbers);
}

static uint64_t float_of_letter(char letter, uint32_t width)
{
    static const char letters[] = "012MNiq";
    const double numbers[] = {0, 1, 2, -1, -0.0, INFINITY, NAN};
    return float_from_double(numbers[strchr(letters, letter) - letters], width,
                             SpvFPRoundingModeRTE)
        .bits;
}

static struct value value_of_letter(struct evaluation *evaluation, char letter)
{
    struct computation *computation = evaluation->computation;
    const struct type *type = evaluation->type;
    const uint32_t width = type_lane(type)->bits;
    const uint64_t top_bit = UINT64_C(1) << (width - 1);
    if (letter >= 'x') {
        const struct value picked = choose_percent(computation->choices, 35)
                                        ? pick_value(computation, type, PER_ITEM, true)
                                        : (struct value){0};
        const enum variability variability = choose_variability(computation);
        // A constant `x` would leave nothing to match.
        return picked.id
                   ? picked
                   : new_input(evaluation, letter == 'x' ? MAX(variability, UNIFORM) : variability);
    }
    if (letter == 'a' || letter == 'n') {
        const uint32_t least = letter == 'n';
        return choose_percent(computation->choices, 65)
                   ? splat(computation, type,
                           choose_between(computation->choices, least, width - 1))
                   : input_between(computation, type, choose_variability(computation), least,
                                   width - 1);
    }
    if (letter == 'k' || letter == 'd')
        return splat(computation, type,
                     letter == 'd' ? random_divisor(evaluation) : new_number(evaluation));
    if (type_lane(type)->kind == TYPE_FLOAT)
        return splat(computation, type, float_of_letter(letter, width));
    static const char fixed[] = "012wmhlMLG";
    const uint64_t numbers[] = {0,
                                1,
                                2,
                                width,
                                width - 1,
                                width / 2,
                                truncate_bits(UINT64_MAX, width / 2),
                                UINT64_MAX,
                                top_bit,
                                top_bit - 1};
    return splat(computation, type, numbers[strchr(fixed, letter) - fixed]);
}

static uint32_t operation_named(const char *word)
{
    char name[LONGEST_WORD + 2] = "Op";
    memcpy(name + 2, word, LONGEST_WORD);
    const struct grammar_entry *core = grammar_named(&grammar_instructions, name);
    return core ? core->value : OPERATION_STD + grammar_named(&grammar_opencl_std, word)->value;
}

static size_t operand_count(uint32_t operation)
{
    static const uint32_t unary[] = {SpvOpSNegate,  SpvOpNot,         SpvOpLogicalNot, STD_OP(Clz),
                                     STD_OP(Ctz),   STD_OP(Popcount), SpvOpFNegate,    STD_OP(Fabs),
                                     STD_OP(Floor), STD_OP(Ceil),     STD_OP(Rint)};
    for (size_t u = 0; u < COUNT_OF(unary); u++)
        if (operation == unary[u])
            return 1;
    return operation == SpvOpSelect || operation == STD_OP(Fma) ? 3 : 2;
}

static bool converts(const char *word)
{
    return has_word("zext sext fext narrow", word);
}

static bool compares(uint32_t operation)
{
    return operation >= SpvOpIEqual && operation <= SpvOpFUnordGreaterThanEqual;
}

// Makes a near miss, or another spelling.
static uint32_t vary(struct choices *choices, uint32_t operation, struct value *last_two)
{
    const bool commutes = operation == SpvOpIAdd || operation == SpvOpIMul ||
                          (operation >= SpvOpBitwiseOr && operation <= SpvOpBitwiseAnd);
    if ((commutes || operation == SpvOpSelect) && choose_percent(choices, 30)) {
        const struct value first = last_two[0];
        last_two[0] = last_two[1];
        last_two[1] = first;
    }
    if (!compares(operation) || !choose_percent(choices, 30))
        return operation;
    return operation >= SpvOpFOrdEqual ? SpvOpFOrdEqual + choose(choices, 12)
                                       : SpvOpIEqual + choose(choices, 10);
}

static struct value apply(struct evaluation *evaluation, const char *word)
{
    struct computation *computation = evaluation->computation;
    if (!word[1]) {
        struct value *letter = &evaluation->letters[(unsigned char)*word];
        *letter = letter->id ? *letter : value_of_letter(evaluation, *word);
        return *letter;
    }
    if (converts(word)) {
        const struct value value = evaluation->stack[--evaluation->depth];
        const struct type *type = *word == 'n' ? evaluation->type : evaluation->wide;
        return type_lane(type)->kind == TYPE_FLOAT ? EMIT(computation, SpvOpFConvert, type, value)
                                                   : resize(computation, value, type, *word == 's');
    }
    uint32_t operation = operation_named(word);
    const size_t count = operand_count(operation);
    if (count >= 2 && !evaluation->is_exact)
        operation =
            vary(computation->choices, operation, evaluation->stack + evaluation->depth - 2);
    evaluation->depth -= count;
    const struct value *operands = evaluation->stack + evaluation->depth;
    const struct value *last = &operands[count - 1];
    const struct type *type =
        compares(operation) ? bools_like(computation, last->type) : last->type;
    // A front end would have folded constants, and a matcher may count on that.
    uint64_t *folded = operands->variability == CONSTANT && last->variability == CONSTANT &&
                               choose_percent(computation->choices, 75)
                           ? follow_numbers(computation, operation, type, operands, count)
                           : NULL;
    if (folded)
        return input_with(computation, type, CONSTANT, folded);
    const struct value result = emit_operation(computation, operation, type, operands, count);
    if (evaluation->is_small)
        promise_no_wrap(computation, operation, result.id, operands, count);
    return result;
}

// The next word of an idiom, padded with zeros. False at its end.
static bool next_word(const char **cursor, char word[LONGEST_WORD])
{
    const size_t length = strcspn(*cursor, " ");
    memset(word, 0, LONGEST_WORD);
    memcpy(word, *cursor, length);
    *cursor += length + ((*cursor)[length] == ' ');
    return length > 0;
}

// Only an aim makes one idiom likelier than another.
static uint32_t weight_of_idiom(const struct computation *computation, const char *idiom)
{
    uint32_t weight = 1;
    char word[LONGEST_WORD];
    const struct tags *with = &computation->generator->mask->with;
    // The aim has far fewer names to compare than the grammar.
    while (with->count > 0 && next_word(&idiom, word))
        for (const uint16_t *aimed = with->operations; aimed < with->operations + with->count;
             aimed++)
            if (same_string(word,
                            operation_name(*aimed) + (*aimed < OPERATION_STD ? strlen("Op") : 0)) &&
                !converts(word))
                weight = MAX(weight, weight_of_operation(computation, *aimed, 1));
    return weight;
}

static void add_idiom_on(struct computation *computation, const char *const *idioms,
                         const struct type *scalar)
{
    LIST(uint32_t) weights = {0};
    while (idioms[weights.count]) {
        const uint32_t weight = weight_of_idiom(computation, idioms[weights.count]);
        APPEND(computation->generator->arena, weights, weight);
    }
    const char *idiom = idioms[choose_weighted(computation->choices, weights.items, weights.count)];
    const size_t lanes = choose_percent(computation->choices, 50) ? palette_lanes(computation) : 1;
    const struct type *wide = NULL;
    if (strstr(idiom, "ext")) {
        const struct type *(*const of_width)(struct computation *, uint32_t) =
            scalar->kind == TYPE_INT ? integer_of_width : float_of_width;
        const uint32_t bits = MIN(scalar->bits, 32);
        const bool skips_a_width = bits == 8 && choose_percent(computation->choices, 50);
        scalar = of_width(computation, bits);
        wide = of_width(computation, skips_a_width ? 32 : 2 * bits);
        if (!scalar || !wide)
            return;
    }
    struct evaluation evaluation = {.computation = computation};
    evaluation.is_exact = scan_literal(&idiom, "! ");
    evaluation.is_small =
        scalar->kind == TYPE_INT &&
        choose_percent(computation->choices,
                       computation->builder->version >= SPIRV_VERSION(4) ? 60 : 15);
    evaluation.type = with_lanes(computation, scalar, lanes);
    evaluation.wide = with_lanes(computation, wide, lanes);
    for (char word[LONGEST_WORD]; next_word(&idiom, word);) {
        const struct value result = apply(&evaluation, word);
        evaluation.stack[evaluation.depth++] = result;
    }
    assert(evaluation.depth == 1);
    add_result(computation, *evaluation.stack);
}

void add_idiom(struct computation *computation)
{
    add_idiom_on(computation, integer_idioms, palette_integer(computation));
}

void add_float_idiom(struct computation *computation)
{
    const struct type *scalar = palette_float(computation);
    if (scalar)
        add_idiom_on(computation, float_idioms, scalar);
}
