// The fault `corrupt:OPCODE.TYPE[.WHEN]...`: one instruction is wrong on one type.
#include "tests/driver/planted/planted.h"

#include "case/flow.h"
#include "case/grammar/grammar.h"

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
           (!corruption->needs_rare || operand.bits % 13 == 11) &&
           (!corruption->needs_negative || (operand.bits >> (width - 1) & 1));
}

static bool is_in_loop(const struct module *module, const struct instruction *instruction)
{
    for (const struct instruction *later = instruction; later->op != SpvOpFunctionEnd; later++)
        for (uint32_t o = 0; is_terminator(later->op) && o < later->count; o++) {
            const struct instruction *target =
                later->is_id[o] ? module_definition(module, later->operands[o]) : NULL;
            if (target && target->op == SpvOpLabel && target < instruction)
                return true;
        }
    return false;
}

static bool fits_context(const struct machine *machine, const struct instruction *operation,
                         const struct corruption *corruption)
{
    const struct module *module = &machine->test->module;
    return (!corruption->needs_loop || (machine->item && is_in_loop(module, machine->current))) &&
           (!corruption->needs_items ||
            (machine->global_size[0] >= 4 &&
             module_definition(module, operation->operands[0])->op > SpvOpSpecConstantOp)) &&
           (!corruption->needs_rounding ||
            machine_decoration(machine, operation, SpvDecorationFPRoundingMode));
}

static void corrupt_result(struct machine *machine, const struct instruction *operation,
                           const struct corruption *corruption)
{
    const struct value *operand = machine_operand(machine, operation, 0);
    struct value *result = value_of(machine, operation->id);
    const struct type *made = type_lane(result->type);
    const struct type *named = made->kind == TYPE_BOOL ? type_lane(operand->type) : made;
    if (named->kind != corruption->kind || named->bits != corruption->bits ||
        !fits_context(machine, operation, corruption))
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
    const struct grammar_entry *core = grammar_named(&grammar_instructions, opcode);
    const struct grammar_entry *std = grammar_named(&grammar_opencl_std, opcode);
    struct corruption corruption = {.op = (SpvOp)(core  ? core->value
                                                  : std ? CORE_OPCODES + std->value
                                                        : 0)};
    for (const char *word = NULL; (word = strsep(&when, "."));) {
        bool *need = same_string(word, "odd")        ? &corruption.needs_odd
                     : same_string(word, "negative") ? &corruption.needs_negative
                     : same_string(word, "rare")     ? &corruption.needs_rare
                     : same_string(word, "looped")   ? &corruption.needs_loop
                     : same_string(word, "wide")     ? &corruption.needs_items
                     : same_string(word, "rounded")  ? &corruption.needs_rounding
                                                     : NULL;
        if (need)
            *need = true;
        else
            faults_refuse(text);
    }
    for (size_t t = 0; type && t < COUNT_OF(types); t++) {
        if (same_string(type, types[t].name)) {
            corruption.kind = types[t].kind;
            corruption.bits = types[t].bits;
        }
    }
    if (!corruption.op || !corruption.bits)
        faults_refuse(text);
    if (call->executable->corruptions.count == 0)
        APPEND(arena, call->executable->miscompilations, run_corrupted);
    APPEND(arena, call->executable->corruptions, corruption);
}
