#include "case/case.h"

#include "case/legality/legality.h"
#include "case/original_source.h"
#include "case/spirv_tools.h"
#include "case/svm.h"
#include "case/validator.h"

#include <assert.h>

struct test_case *case_of_module(struct arena *arena, const struct module *module,
                                 const struct launch *launch, struct error *error)
{
    if (!spirv_validate(arena, module, error))
        return NULL;
    struct test_case *test = NEW(arena, struct test_case, 1);
    *test = (struct test_case){.module = *module,
                               .types = types_of_module(arena, module, launch, error),
                               .launch = *launch};
    return test->types && check_module(arena, test, error) ? test : NULL;
}

struct test_case *case_create(struct arena *arena, const struct module *module,
                              const struct launch *launch, struct error *error)
{
    struct test_case *test = case_of_module(arena, module, launch, error);
    return test && check_launch(test, error) ? test : NULL;
}

struct test_case *case_create_canonical(struct arena *arena, struct module *module,
                                        const struct launch *launch, struct error *error)
{
    module_renumber(arena, module);
    struct module parsed;
    if (!spirv_parse(arena, module_encode(arena, module), &parsed, error))
        return NULL;
    return case_create(arena, &parsed, launch, error);
}

void case_complete(struct arena *arena, struct test_case *test)
{
    module_renumber(arena, &test->module);
    module_index(arena, &test->module);
    struct error error;
    test->types = types_of_module(arena, &test->module, &test->launch, &error);
    assert(test->types);
}

struct test_case *case_copy(struct arena *arena, const struct test_case *original)
{
    struct test_case *test = NEW(arena, struct test_case, 1);
    test->module = module_copy(arena, &original->module);
    module_index(arena, &test->module);
    struct error error;
    test->types = types_of_module(arena, &test->module, &original->launch, &error);
    assert(test->types);
    test->launch = launch_copy(arena, &original->launch);
    test->notes = notes_copy(arena, &original->notes);
    test->source = original_source_copy(arena, original->source);
    return test;
}

const struct type *case_type_of(const struct test_case *test, uint32_t id)
{
    const struct instruction *definition = module_definition(&test->module, id);
    return definition ? test->types[definition->type] : NULL;
}

enum argument_kind parameter_kind(const struct test_case *test, const struct instruction *parameter)
{
    const struct type *type = test->types[parameter->type];
    if (type->kind != TYPE_POINTER || type->storage == SpvStorageClassFunction)
        return ARGUMENT_VALUE;
    return type->storage == SpvStorageClassWorkgroup ? ARGUMENT_LOCAL : ARGUMENT_BUFFER;
}

const struct type *parameter_type(const struct test_case *test, const struct instruction *parameter)
{
    const struct type *type = test->types[parameter->type];
    return type->kind == TYPE_POINTER ? type->element : type;
}

size_t kernel_parameter_bytes(const struct test_case *test, const struct instruction *kernel,
                              size_t offset)
{
    for (const struct instruction *next = kernel; next->op != SpvOpLabel; next++) {
        if (next->op != SpvOpFunctionParameter)
            continue;
        const struct type *type = parameter_kind(test, next) == ARGUMENT_VALUE
                                      ? parameter_type(test, next)
                                      : test->types[next->type];
        offset = align_up(offset, MAX(type->alignment, 1)) + type->size;
    }
    return offset;
}

const struct type *case_argument_type(const struct test_case *test, const struct step *run,
                                      size_t argument)
{
    if (run->arguments.items[argument].is_svm)
        return svm_first_pointer(test, run, argument).type->element;
    return parameter_type(test,
                          function_parameter(module_kernel(&test->module, run->kernel), argument));
}

const char *notes_find(const struct notes *notes, const char *key)
{
    for (size_t i = 0; i < notes->count; i++)
        if (same_string(notes->items[i].key, key))
            return notes->items[i].value;
    return NULL;
}

const char *notes_join(struct arena *arena, const struct notes *notes, const char *key)
{
    struct text text = text_new(arena);
    for (size_t i = 0; i < notes->count; i++)
        if (same_string(notes->items[i].key, key))
            text_add(&text, "%s%s", text.length ? "\n" : "", notes->items[i].value);
    return text.data;
}

struct notes notes_copy(struct arena *arena, const struct notes *notes)
{
    struct notes copy = {0};
    for (size_t i = 0; i < notes->count; i++)
        APPEND(arena, copy,
               (struct note){arena_strdup(arena, notes->items[i].key),
                             arena_strdup(arena, notes->items[i].value)});
    return copy;
}
