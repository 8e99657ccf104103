// Passes that change the shape of a struct, array or vector type. Both make a plan, which says for
// each type what is left of it, and then rewrite every index, constant and argument to match.
#include "case/edit/draft.h"

struct shape {
    bool *is_named;    // by child: some instruction indexes it
    bool *is_dropped;  // by child
    bool is_unwrapped; // the type gives way to its one child that is not dropped
    bool has_changed;
    bool is_fixed; // a built-in or an import has it
};

struct plan {
    struct draft *draft;
    struct shape *shapes; // by type id
};

// One index of an access chain, extract or insert.
struct index {
    const struct instruction *instruction;
    uint32_t operand;
    const struct type *type; // what it indexes into
    bool is_constant;
    size_t child;
};

typedef void index_visitor(struct plan *plan, struct index index);

// Last operand first, so that a visitor can remove one.
static void visit_from(struct plan *plan, const struct instruction *instruction, uint32_t operand,
                       const struct type *type, index_visitor *visit)
{
    if (operand >= instruction->count || !type_is_composite(type))
        return;
    uint64_t child = instruction->operands[operand];
    const bool is_constant =
        (!instruction->is_id[operand] ||
         module_integer_constant(&plan->draft->test->module, (uint32_t)child, &child)) &&
        child < type->count;
    child = is_constant ? child : 0;
    visit_from(plan, instruction, operand + 1, type_child(type, child), visit);
    visit(plan, (struct index){instruction, operand, type, is_constant, child});
}

static void visit_indices(struct plan *plan, index_visitor *visit)
{
    FOR_EACH_INSTRUCTION (next, plan->draft) {
        uint32_t base = 0;
        uint32_t first = 0;
        if (!instruction_indices(next, &base, &first))
            continue;
        const struct type *type = case_type_of(plan->draft->test, next->operands[base]);
        visit_from(plan, next, first, type->kind == TYPE_POINTER ? type->element : type, visit);
    }
}

static void mark_named(struct plan *plan, struct index index)
{
    plan->shapes[index.type->id].is_named[index.child] = true;
}

static const struct type *composite_declared_by(const struct plan *plan,
                                                const struct instruction *instruction)
{
    const struct type *type = plan->draft->test->types[instruction->id];
    return type && type_is_composite(type) && type->count > 0 && !plan->shapes[type->id].is_fixed
               ? type
               : NULL;
}

static struct plan plan_new(struct draft *draft)
{
    struct plan plan = {draft, NEW(draft->arena, struct shape, draft->test->module.bound)};
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = draft->test->types[next->id];
        if (type && type_is_composite(type))
            plan.shapes[type->id] =
                (struct shape){.is_named = NEW(draft->arena, bool, type->count + 1),
                               .is_dropped = NEW(draft->arena, bool, type->count + 1)};
        if (next->op == SpvOpVariable &&
            (module_decoration(&draft->test->module, next->id, SpvDecorationBuiltIn) ||
             module_is_imported(&draft->test->module, next->id)))
            plan.shapes[draft->test->types[next->type]->element->id].is_fixed = true;
    }
    visit_indices(&plan, mark_named);
    return plan;
}

static size_t kept_before(const struct shape *shape, size_t child)
{
    size_t kept = 0;
    for (size_t i = 0; i < child; i++)
        kept += !shape->is_dropped[i];
    return kept;
}

static size_t first_kept(const struct shape *shape)
{
    size_t child = 0;
    while (shape->is_dropped[child])
        child++;
    return child;
}

static void rewrite_index(struct plan *plan, struct index index)
{
    const struct shape *shape = &plan->shapes[index.type->id];
    struct instruction *edited = draft_edit(plan->draft, index.instruction);
    const size_t child = kept_before(shape, index.child);
    if (shape->is_unwrapped)
        instruction_remove_operand(edited, index.operand);
    else if (child != index.child)
        edited->operands[index.operand] =
            edited->is_id[index.operand] ? draft_integer(plan->draft, 32, child) : (uint32_t)child;
}

static void drop_operands(struct instruction *instruction, const struct shape *shape)
{
    for (uint32_t i = instruction->count; i-- > 0;)
        if (shape->is_dropped[i])
            instruction_remove_operand(instruction, i);
}

static void rewrite_type(struct plan *plan, const struct instruction *declaration,
                         const struct type *type)
{
    const struct shape *shape = &plan->shapes[type->id];
    struct instruction *edited = draft_edit(plan->draft, declaration);
    const size_t count = kept_before(shape, type->count);
    if (shape->is_unwrapped)
        draft_replace(plan->draft, type->id, type_child(type, first_kept(shape))->id);
    else if (type->kind == TYPE_STRUCT)
        drop_operands(edited, shape);
    else
        edited->operands[1] =
            type->kind == TYPE_ARRAY ? draft_integer(plan->draft, 32, count) : (uint32_t)count;
}

static void rewrite_instruction(struct plan *plan, const struct instruction *original)
{
    struct draft *draft = plan->draft;
    struct instruction *edited = draft_edit(draft, original);
    const struct shape *shape = &plan->shapes[original->type];
    uint32_t base = 0;
    uint32_t first = 0;
    if (plan->shapes[original->id].has_changed) {
        rewrite_type(plan, original, draft->test->types[original->id]);
    } else if (shape->has_changed &&
               is_construction(original, draft->test->types[original->type])) {
        if (shape->is_unwrapped)
            draft_replace(draft, original->id, original->operands[first_kept(shape)]);
        else
            drop_operands(edited, shape);
    } else if (instruction_indices(original, &base, &first) && edited->count == first &&
               original->count > first && (first == 1 || base == 1)) {
        // With no index left, an extract or a chain is its base, and an insert is its object.
        draft_replace(draft, original->id, original->operands[0]);
    } else if ((original->op == SpvOpMemberName || original->op == SpvOpMemberDecorate) &&
               plan->shapes[original->operands[0]].has_changed) {
        edited->removed = true;
    }
}

static void rewrite_tree(const void *context, struct tree *tree, const struct type *type)
{
    const struct plan *plan = context;
    const struct shape *shape = &plan->shapes[type->id];
    for (size_t i = type->count; i-- > 0;) {
        rewrite_tree(plan, &tree->children.items[i], type_child(type, i));
        if (shape->is_dropped[i])
            REMOVE_AT(tree->children, i);
    }
    if (shape->is_unwrapped)
        *tree = tree->children.items[0];
}

static void carry_out(struct plan *plan)
{
    struct draft *draft = plan->draft;
    draft->merges = true;
    visit_indices(plan, rewrite_index);
    FOR_EACH_INSTRUCTION (next, draft)
        rewrite_instruction(plan, next);
    draft_rewrite_trees(draft, rewrite_tree, plan);
}

static bool is_legal_count(const struct type *type, size_t count)
{
    return type->kind == TYPE_VECTOR ? (count >= 2 && count <= 4) || count == 8 || count == 16
                                     : count >= 1;
}

// A long array has a site for each run of elements, not for each element.
enum { MOST_SITES_PER_TYPE = 32 };

void drop_members(struct draft *draft)
{
    struct plan plan = plan_new(draft);
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = composite_declared_by(&plan, next);
        if (!type || type->count <= (type->kind == TYPE_VECTOR ? 2U : 1U))
            continue;
        struct shape *shape = &plan.shapes[type->id];
        const size_t run = type->kind == TYPE_VECTOR && type->count > 4 ? type->count / 4
                           : type->kind == TYPE_ARRAY ? (type->count - 1) / MOST_SITES_PER_TYPE + 1
                                                      : 1;
        size_t kept = type->count;
        for (size_t start = 0; start < type->count; start += run) {
            if ((run == 1 && shape->is_named[start]) || !draft_takes(draft))
                continue;
            for (size_t i = start; i < MIN(start + run, type->count); i++) {
                shape->is_dropped[i] = !shape->is_named[i];
                kept -= shape->is_dropped[i];
            }
        }
        for (size_t i = 0; !is_legal_count(type, kept) && i < type->count; i++) {
            kept += shape->is_dropped[i];
            shape->is_dropped[i] = false;
        }
        shape->has_changed = kept < type->count;
    }
    carry_out(&plan);
}

void unwrap_types(struct draft *draft)
{
    struct plan plan = plan_new(draft);
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = composite_declared_by(&plan, next);
        if (!type)
            continue;
        struct shape *shape = &plan.shapes[type->id];
        size_t named = 0;
        size_t survivor = 0;
        for (size_t i = 0; i < type->count; i++) {
            named += shape->is_named[i];
            survivor = shape->is_named[i] ? i : survivor;
        }
        if (named > 1 || (type->kind == TYPE_STRUCT && type->count > 1) || !draft_takes(draft))
            continue;
        for (size_t i = 0; i < type->count; i++)
            shape->is_dropped[i] = i != survivor;
        shape->is_unwrapped = shape->has_changed = true;
    }
    carry_out(&plan);
}
