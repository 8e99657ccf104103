// Moves an object to private memory, so that the address spaces that are left in a finding are
// those that it needs.
#include "case/edit/draft.h"

// The pointers that lead into `object`, in one function, now lead into a variable there.
static void move_object(struct draft *draft, const struct instruction *object)
{
    const struct type *element = draft->test->types[object->type]->element;
    struct instruction variable = {
        .op = SpvOpVariable,
        .type = draft_pointer_type(draft, SpvStorageClassFunction, element->id),
        .id = draft->module.bound++};
    draft_set_literal(draft, &variable, 32, SpvStorageClassFunction);
    if (object->op == SpvOpVariable && object->count > 1)
        instruction_add_id(draft->arena, &variable, object->operands[1]);

    bool *is_moved = NEW(draft->arena, bool, draft->test->module.bound);
    is_moved[object->id] = true;
    uint32_t function = 0;
    FOR_EACH_INSTRUCTION (user, draft) {
        const struct block *block = draft_block(draft, user);
        const struct type *type = draft->test->types[user->type];
        for (uint32_t o = 0; block && o < user->count; o++) {
            if (!user->is_id[o] || !is_moved[user->operands[o]])
                continue;
            function = draft_original(draft, block->function)->id;
            if (user->operands[o] == object->id)
                draft_edit(draft, user)->operands[o] = variable.id;
            if (!type || type->kind != TYPE_POINTER || user->op == SpvOpLoad ||
                type->storage == SpvStorageClassGeneric)
                continue;
            is_moved[user->id] = true;
            draft_edit(draft, user)->type =
                draft_pointer_type(draft, SpvStorageClassFunction, type->element->id);
        }
    }
    APPEND(draft->arena, draft->variables, (struct new_variable){function, variable});
}

void make_private(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (object, draft) {
        if ((object->op != SpvOpVariable && object->op != SpvOpFunctionParameter) ||
            !draft->uses[object->id])
            continue;
        const struct type *type = draft->test->types[object->type];
        if (type->kind == TYPE_POINTER && type->element->has_layout &&
            type->storage != SpvStorageClassFunction && type->storage != SpvStorageClassInput &&
            draft_takes(draft))
            move_object(draft, object);
    }
}
