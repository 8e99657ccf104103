// The fault `corrupt:OPCODE.TYPE[.WHEN]`: one arithmetic instruction is wrong on one type.
#include "tests/driver/planted/planted.h"

#define NAMED(op)                                                                                  \
    {                                                                                              \
#op, Spv##op                                                                               \
    }

static const struct {
    const char *name;
    SpvOp op;
} opcodes[] = {
    NAMED(OpIAdd),
    NAMED(OpISub),
    NAMED(OpIMul),
    NAMED(OpSDiv),
    NAMED(OpUDiv),
    NAMED(OpSRem),
    NAMED(OpSMod),
    NAMED(OpUMod),
    NAMED(OpSNegate),
    NAMED(OpNot),
    NAMED(OpBitwiseAnd),
    NAMED(OpBitwiseOr),
    NAMED(OpBitwiseXor),
    NAMED(OpShiftLeftLogical),
    NAMED(OpShiftRightLogical),
    NAMED(OpShiftRightArithmetic),
    NAMED(OpIEqual),
    NAMED(OpINotEqual),
    NAMED(OpSLessThan),
    NAMED(OpULessThan),
    NAMED(OpLogicalNot),
    NAMED(OpLogicalAnd),
    NAMED(OpSConvert),
    NAMED(OpUConvert),
    NAMED(OpConvertUToF),
    NAMED(OpConvertFToS),
    NAMED(OpFAdd),
    NAMED(OpFSub),
    NAMED(OpFMul),
    NAMED(OpFNegate),
};

static const struct {
    const char *name;
    enum type_kind kind;
    uint32_t bits;
} types[] = {
    {"bool", TYPE_BOOL, 8},  {"i8", TYPE_INT, 8},     {"i16", TYPE_INT, 16},
    {"i32", TYPE_INT, 32},   {"i64", TYPE_INT, 64},   {"f16", TYPE_FLOAT, 16},
    {"f32", TYPE_FLOAT, 32}, {"f64", TYPE_FLOAT, 64},
};

static bool applies_to(const struct corruption *corruption, struct lane operand, uint32_t width)
{
    return (!corruption->needs_odd || (operand.bits & 1)) &&
           (!corruption->needs_negative || (operand.bits >> (width - 1) & 1));
}

static void corrupt_result(struct machine *machine, const struct instruction *operation,
                           const struct corruption *corruption)
{
    const struct value *operand = machine_operand(machine, operation, 0);
    struct value *result = value_of(machine, operation->id);
    const struct type *made = type_lane(result->type);
    const struct type *named = made->kind == TYPE_BOOL ? type_lane(operand->type) : made;
    if (named->kind != corruption->kind || named->bits != corruption->bits)
        return;
    for (size_t l = 0; l < type_lane_count(result->type); l++) {
        struct lane lane = value_lane(result, l);
        if (!applies_to(corruption, value_lane(operand, l), value_width(operand)))
            continue;
        // A float's last bit could be taken for rounding.
        lane.bits ^= made->kind == TYPE_FLOAT ? UINT64_C(1) << made->bits / 2 : 1;
        value_set_lane(result, l, lane);
    }
}

static bool run_corrupted(struct machine *machine, const struct instruction *operation)
{
    const struct executable *executable = (struct executable *)machine;
    bool has_run = false;
    for (size_t c = 0; c < executable->corruptions.count; c++) {
        if (executable->corruptions.items[c].op != operation->op)
            continue;
        if (!has_run)
            run_soundly(machine, operation);
        has_run = true;
        corrupt_result(machine, operation, &executable->corruptions.items[c]);
    }
    return has_run;
}

void corrupt(struct call *call)
{
    struct arena *arena = &call->program->arena;
    const char *text = call->text ? call->text : "";
    char *when = arena_strdup(arena, text);
    const char *opcode = strsep(&when, ".");
    const char *type = strsep(&when, ".");
    struct corruption corruption = {.needs_odd = when && same_string(when, "odd"),
                                    .needs_negative = when && same_string(when, "negative")};
    for (size_t o = 0; o < COUNT_OF(opcodes); o++)
        if (same_string(opcode, opcodes[o].name))
            corruption.op = opcodes[o].op;
    for (size_t t = 0; type && t < COUNT_OF(types); t++) {
        if (same_string(type, types[t].name)) {
            corruption.kind = types[t].kind;
            corruption.bits = types[t].bits;
        }
    }
    if (!corruption.op || !corruption.bits ||
        (when && !corruption.needs_odd && !corruption.needs_negative))
        faults_refuse(text);
    if (call->executable->corruptions.count == 0)
        APPEND(arena, call->executable->miscompilations, run_corrupted);
    APPEND(arena, call->executable->corruptions, corruption);
}
