// Chains of instructions that optimisers match and replace, and near misses that they must not.
// An idiom is written in postfix, over one integer type:
//   x y z  three values        k  a constant, the same each time   a  a count below the width
//   n  a count that is not 0   w  the width   m  the width less 1  0 1 2  these numbers
//   d  a constant divisor      M  all ones    L  the least signed integer   G  the greatest
//   h  half the width          l  a mask of the low half
// Words are instructions, and `zext`, `sext` and `trunc` go to twice the width and back.
#include "case/floats.h"
#include "case/grammar/grammar.h"
#include "generators/computation/computation.h"

#include <assert.h>

static const char *const idioms[] = {
    // Division by a constant, and what is left of it.
    "x d UDiv",
    "x d SDiv",
    "x d UMod",
    "x d SRem",
    "x d SMod",
    "x x d SDiv d IMul ISub",
    "x d UMod 0 IEqual",
    "x d SRem 0 IEqual",
    "x d UDiv d UDiv",
    "x 1 a ShiftLeftLogical UDiv",
    "x 1 a ShiftLeftLogical UMod",
    "x y 1 BitwiseOr UDiv",
    "x y 1 BitwiseOr UMod",
    "x y G BitwiseAnd 1 BitwiseOr SDiv",
    "x y G BitwiseAnd 1 BitwiseOr SRem",
    "y 0 IEqual 0 x y 0 IEqual 1 y Select UDiv Select",
    "x d IMul d SDiv",
    // Rotates, funnel shifts and guarded shifts.
    "x n ShiftLeftLogical x w n ISub ShiftRightLogical BitwiseOr",
    "x n ShiftRightLogical x w n ISub ShiftLeftLogical BitwiseOr",
    "x n ShiftLeftLogical y w n ISub ShiftRightLogical BitwiseOr",
    "x n ShiftLeftLogical x w n ISub ShiftRightArithmetic BitwiseOr",
    "x y m BitwiseAnd ShiftLeftLogical x y SNegate m BitwiseAnd ShiftRightLogical BitwiseOr",
    "x y m BitwiseAnd ShiftLeftLogical",
    "x y m BitwiseAnd ShiftRightLogical",
    "x y m BitwiseAnd ShiftRightArithmetic",
    "y w ULessThan x y m BitwiseAnd ShiftLeftLogical 0 Select",
    // Shifts that add up, and bit fields.
    "x a ShiftLeftLogical n ShiftLeftLogical",
    "x a ShiftRightLogical n ShiftRightLogical",
    "x a ShiftRightArithmetic n ShiftRightArithmetic",
    "x a ShiftLeftLogical a ShiftRightArithmetic",
    "x a ShiftLeftLogical a ShiftRightLogical",
    "x a ShiftRightLogical a ShiftLeftLogical",
    "x a ShiftLeftLogical n ShiftRightArithmetic",
    "x a ShiftLeftLogical n ShiftRightLogical",
    "x a ShiftRightLogical 1 n ShiftLeftLogical 1 ISub BitwiseAnd",
    "x a ShiftRightArithmetic k BitwiseAnd",
    "x k BitwiseAnd y k Not BitwiseAnd BitwiseOr",
    "x z BitwiseAnd y z Not BitwiseAnd BitwiseOr",
    "x l BitwiseAnd y h ShiftLeftLogical BitwiseOr",
    "x x 1 ISub BitwiseAnd",
    "x x SNegate BitwiseAnd",
    "x 1 a ShiftLeftLogical BitwiseAnd 0 INotEqual",
    "x m ShiftRightArithmetic y BitwiseAnd",
    // Minimum, maximum, magnitude, sign and clamp from selects.
    "x y SLessThan x y Select",
    "x y ULessThan x y Select",
    "x y SGreaterThan x y Select",
    "x y UGreaterThanEqual x y Select",
    "x y SLessThanEqual y x Select",
    "x k SLessThan k x Select",
    "x k UGreaterThan k x Select",
    "x 0 SLessThan x SNegate x Select",
    "x 0 SLessThan x 0 x ISub Select",
    "x x m ShiftRightArithmetic BitwiseXor x m ShiftRightArithmetic ISub",
    "x y UGreaterThan x y ISub y x ISub Select",
    "x y SGreaterThan x y ISub y x ISub Select",
    "x 0 SGreaterThan 1 0 Select x 0 SLessThan 1 0 Select ISub",
    "x 0 s_max l s_min",
    "x y u_min z u_max",
    "x y s_min x s_max",
    "x 0 IEqual w x clz Select",
    "x 0 IEqual M x ctz Select",
    "m x 1 BitwiseOr clz ISub",
    "x popcount 1 IEqual",
    // Overflow checks and saturation.
    "x y IAdd x ULessThan",
    "x y IAdd x ULessThan M x y IAdd Select",
    "x y ULessThan 0 x y ISub Select",
    "x y IAdd x BitwiseXor x y IAdd y BitwiseXor BitwiseAnd 0 SLessThan",
    "x y BitwiseAnd x y BitwiseXor 1 ShiftRightLogical IAdd",
    // Comparisons at a type's limits, and those that hold only without wrapping.
    "x 1 IAdd x SGreaterThan",
    "x k IAdd x SLessThan",
    "x k IAdd y k IAdd SLessThan",
    "x y ISub 0 SLessThan",
    "x k IAdd d ULessThan",
    "x G SGreaterThanEqual",
    "x L SLessThanEqual",
    "x M ULessThan",
    "x G UGreaterThan",
    "x L BitwiseXor y L BitwiseXor ULessThan",
    "x SNegate y SNegate SLessThan",
    "x 2 IMul 2 SDiv",
    "x k SGreaterThanEqual x d SLessThan LogicalAnd",
    "x k IEqual x d IEqual LogicalOr",
    "x y SLessThan LogicalNot",
    "x 0 IEqual y 0 IEqual LogicalAnd",
    "x y ULessThan M 0 Select z BitwiseAnd",
    // Algebra.
    "x k IMul",
    "x d IMul",
    "x k IAdd d IAdd",
    "x k IMul d IMul",
    "x y IMul z IAdd",
    "x y IMul x z IMul IAdd",
    "x y IAdd y ISub",
    "x y z ISub ISub",
    "x Not 1 IAdd",
    "x Not y Not BitwiseAnd Not",
    "x y BitwiseXor y BitwiseXor",
    "x k BitwiseOr d BitwiseAnd",
    "x y BitwiseOr x y BitwiseAnd ISub",
    "x a ShiftLeftLogical y IAdd",
    "x x ISub",
    "x l BitwiseAnd y l BitwiseAnd IMul",
    // Widening and narrowing.
    "x zext y zext IMul w zext ShiftRightLogical trunc",
    "x sext y sext IMul w zext ShiftRightArithmetic trunc",
    "x zext y sext IMul",
    "x sext y sext IMul z sext IAdd",
    "x zext y zext IAdd 1 zext ShiftRightLogical trunc",
    "x sext y sext IAdd 1 zext IAdd 1 zext ShiftRightArithmetic trunc",
    "x zext y zext IAdd M zext u_min trunc",
    "x sext y sext IAdd G sext s_min L sext s_max trunc",
    "x sext y sext SLessThan",
    "x zext y zext SLessThan",
    "x sext y sext ULessThan",
    "x sext k zext IEqual",
    "x y IAdd sext",
    "x k IAdd zext",
    "x sext d sext SDiv trunc",
    "x sext a zext ShiftRightLogical trunc",
    "x zext w zext ShiftLeftLogical y zext BitwiseOr",
    "x zext y zext IMul trunc sext",
    "x zext y zext IMul trunc zext",
    "x sext y zext ISub trunc sext",
};

enum { MOST_STACK = 8, LONGEST_WORD = 32 };

struct evaluation {
    struct computation *computation;
    const struct type *type, *wide;
    struct value letters[128]; // those that have been used
    struct value stack[MOST_STACK];
    size_t depth;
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
        return picked.id ? picked
                         : random_input(computation, type,
                                        letter == 'x' ? MAX(variability, UNIFORM) : variability);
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
                     letter == 'd' ? random_divisor(evaluation)
                                   : random_number(computation, type_lane(type), 0));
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
    static const uint32_t unary[] = {SpvOpSNegate, SpvOpNot,    SpvOpLogicalNot,
                                     STD_OP(Clz),  STD_OP(Ctz), STD_OP(Popcount)};
    for (size_t u = 0; u < COUNT_OF(unary); u++)
        if (operation == unary[u])
            return 1;
    return operation == SpvOpSelect ? 3 : 2;
}

static struct value apply(struct evaluation *evaluation, const char *word)
{
    struct computation *computation = evaluation->computation;
    if (!word[1]) {
        struct value *letter = &evaluation->letters[(unsigned char)*word];
        *letter = letter->id ? *letter : value_of_letter(evaluation, *word);
        return *letter;
    }
    const bool truncates = same_string(word, "trunc");
    if (truncates || same_string(word + 1, "ext"))
        return resize(computation, evaluation->stack[--evaluation->depth],
                      truncates ? evaluation->type : evaluation->wide, *word == 's');
    const uint32_t operation = operation_named(word);
    const size_t count = operand_count(operation);
    evaluation->depth -= count;
    const struct value *operands = evaluation->stack + evaluation->depth;
    const struct type *type = operands[count - 1].type;
    const bool compares = operation >= SpvOpIEqual && operation <= SpvOpSLessThanEqual;
    return emit_operation(computation, operation, compares ? bools_like(computation, type) : type,
                          operands, count);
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

static bool has_aim(const struct computation *computation, const char *idiom)
{
    char word[LONGEST_WORD];
    while (computation->generator->mask->with.count > 0 && next_word(&idiom, word))
        if (word[1] && !same_string(word, "trunc") && !same_string(word + 1, "ext") &&
            aims_at(computation, operation_named(word)))
            return true;
    return false;
}

void add_idiom(struct computation *computation)
{
    enum { TRIES_FOR_AIM = 16 };
    const char *idiom = idioms[choose(computation->choices, COUNT_OF(idioms))];
    for (int tries = 0; computation->generator->mask->with.count > 0 && tries < TRIES_FOR_AIM &&
                        !has_aim(computation, idiom);
         tries++)
        idiom = idioms[choose(computation->choices, COUNT_OF(idioms))];
    const struct type *scalar = palette_integer(computation);
    const size_t lanes = choose_percent(computation->choices, 50) ? palette_lanes(computation) : 1;
    const struct type *wide = NULL;
    if (strstr(idiom, "ext")) {
        scalar = scalar->bits == 64 ? int32_type(computation->generator) : scalar;
        const bool skips_a_width = scalar->bits == 8 && choose_percent(computation->choices, 50);
        if (!(wide = integer_of_width(computation, skips_a_width ? 32 : 2 * scalar->bits)))
            return;
    }
    struct evaluation evaluation = {.computation = computation,
                                    .type = with_lanes(computation, scalar, lanes),
                                    .wide = with_lanes(computation, wide, lanes)};
    for (char word[LONGEST_WORD]; next_word(&idiom, word);) {
        const struct value result = apply(&evaluation, word);
        evaluation.stack[evaluation.depth++] = result;
    }
    assert(evaluation.depth == 1);
    add_result(computation, *evaluation.stack);
}
