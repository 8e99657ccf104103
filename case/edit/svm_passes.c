// Passes over the pointers in struct arguments. A buffer goes when nothing points to it.
#include "case/edit/draft.h"

#include "case/svm.h"

// The pointer becomes null, or goes back to its buffer's first element.
static void simplify_pointer(struct tree *tree, const struct type *type, size_t offset,
                             bool to_null)
{
    for (size_t i = 0; i < type->count; i++) {
        const size_t start = type_child_offset(type, i);
        if (offset >= start && offset - start < type_child(type, i)->size)
            simplify_pointer(&tree->children.items[i], type_child(type, i), offset - start,
                             to_null);
    }
    tree->bits = 0;
    tree->target = to_null ? 0 : tree->target;
}

// In all runs of the kernel, since those of one kernel object need as many buffers.
void simplify_pointers(struct draft *draft)
{
    const struct test_case *test = draft->test;
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *run = &test->launch.steps.items[s];
        const struct svm_pointers pointers = svm_pointers(draft->arena, test, run);
        for (size_t p = 0; p < pointers.count; p++) {
            const struct svm_pointer at = pointers.items[p];
            const bool to_start = at.leaf->bits > 0 && draft_takes(draft);
            const bool to_null = draft_takes(draft);
            for (size_t r = 0; (to_null || to_start) && r < test->launch.steps.count; r++)
                if (draft_runs(draft, r, module_kernel(&test->module, run->kernel)))
                    simplify_pointer(
                        &draft->launch.steps.items[r].arguments.items[at.argument].value,
                        case_argument_type(test, run, at.argument), at.offset, to_null);
        }
    }
}

// The largest SVM buffer of the kernel's runs with such elements, or NULL.
static const struct argument *buffer_of(const struct draft *draft, const struct instruction *kernel,
                                        const struct type *element)
{
    const struct argument *largest = NULL;
    for (size_t s = 0; s < draft->test->launch.steps.count; s++) {
        const struct step *run = &draft->test->launch.steps.items[s];
        for (size_t a = step_parameter_count(run); a < run->arguments.count; a++)
            if (draft_runs(draft, s, kernel) &&
                case_argument_type(draft->test, run, a) == element &&
                (!largest || run->arguments.items[a].count > largest->count))
                largest = &run->arguments.items[a];
    }
    return largest;
}

static void pass_directly(struct draft *draft, const struct instruction *kernel,
                          const struct instruction *value, const struct argument *buffer)
{
    const struct type *type = draft->test->types[value->type];
    const uint32_t global =
        draft_pointer_type(draft, SpvStorageClassCrossWorkgroup, type->element->id);
    const uint32_t parameter = draft_add_parameter(
        draft, kernel, draft_own_signature(draft, kernel), global,
        (struct argument){.kind = ARGUMENT_BUFFER, .count = buffer->count, .value = buffer->value});
    if (type->storage == SpvStorageClassGeneric) {
        struct instruction cast = draft_instruction(draft, SpvOpPtrCastToGeneric, &parameter, 1);
        cast.type = value->type;
        cast.id = value->id;
        *draft_edit(draft, value) = cast;
    } else {
        draft_replace(draft, value->id, parameter);
    }
}

// A pointer from a struct becomes a parameter of its own, so that a finding has shared virtual
// memory only if it needs that.
void pass_pointers_directly(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (entry, draft) {
        if (entry->op != SpvOpEntryPoint)
            continue;
        const struct instruction *kernel =
            module_definition(&draft->test->module, entry->operands[1]);
        for (const struct instruction *next = kernel; next->op != SpvOpFunctionEnd; next++) {
            const struct type *type = draft->test->types[next->type];
            const bool is_read = next->op == SpvOpLoad || next->op == SpvOpCompositeExtract;
            const struct argument *buffer =
                is_read && svm_can_point(type) ? buffer_of(draft, kernel, type->element) : NULL;
            draft->trail->at = next;
            if (!buffer || !draft_takes(draft))
                continue;
            pass_directly(draft, kernel, next, buffer);
            // The signature is made from the original's, so it takes one new parameter.
            break;
        }
    }
}
