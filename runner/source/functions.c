// A function starts with the module-scope constants and variables that it uses, since C cannot
// compute most of them at program scope. Only a kernel may declare local memory, so a function
// takes the Workgroup variables that it uses as extra parameters.
#include "runner/source/lowering.h"

#include <stdlib.h>

// The next instruction of a block that can be reached, or NULL. `previous` may be the OpFunction.
static const struct instruction *next_live(const struct lowering *lowering,
                                           const struct instruction *previous)
{
    bool is_live = previous->op != SpvOpFunction;
    for (const struct instruction *next = previous + 1; next->op != SpvOpFunctionEnd; next++) {
        if (next->op == SpvOpLabel)
            is_live = lowering->facts[next->id].is_reachable;
        if (is_live && !is_debug_information(lowering, next))
            return next;
    }
    return NULL;
}

static bool is_variable_in(const struct instruction *instruction, SpvStorageClass storage)
{
    return instruction->op == SpvOpVariable && instruction->operands[0] == storage;
}

struct globals {
    const struct instruction **items;
    size_t count, capacity;
};

static void add_if_global(struct lowering *lowering, struct globals *globals, uint32_t id)
{
    const struct instruction *definition = module_definition(lowering->module, id);
    if (definition >= lowering->first_function || !definition->type ||
        lowering->facts[id].last_search == lowering->searches)
        return;
    lowering->facts[id].last_search = lowering->searches;
    APPEND(lowering->arena, *globals, definition);
}

static void add_global_operands(struct lowering *lowering, struct globals *globals,
                                const struct instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->is_id[i])
            add_if_global(lowering, globals, instruction->operands[i]);
}

static int by_position(const void *a, const void *b)
{
    const struct instruction *first = *(const struct instruction *const *)a;
    const struct instruction *second = *(const struct instruction *const *)b;
    return (first > second) - (first < second);
}

static void lower_callees(struct lowering *lowering, const struct instruction *function)
{
    for (const struct instruction *next = function; (next = next_live(lowering, next));) {
        if (next->op != SpvOpFunctionCall || lowering->facts[next->operands[0]].is_lowered)
            continue;
        lower_function(lowering, module_definition(lowering->module, next->operands[0]), NULL);
        lowering->facts[next->operands[0]].is_lowered = true;
    }
}

// The module-scope values that a function uses, in the module's order. Its callees are lowered.
static struct globals used_globals(struct lowering *lowering, const struct instruction *function)
{
    struct globals globals = {0};
    lowering->searches++;
    for (const struct instruction *next = function; (next = next_live(lowering, next));) {
        add_global_operands(lowering, &globals, next);
        if (next->op != SpvOpFunctionCall)
            continue;
        const struct words *locals = &lowering->facts[next->operands[0]].locals;
        for (size_t i = 0; i < locals->count; i++)
            add_if_global(lowering, &globals, locals->items[i]);
    }
    for (size_t i = 0; i < globals.count; i++)
        if (globals.items[i]->op != SpvOpVariable)
            add_global_operands(lowering, &globals, globals.items[i]);
    if (globals.count > 0)
        qsort((void *)globals.items, globals.count, sizeof(const struct instruction *),
              by_position);
    return globals;
}

static bool has_only_global_pointers(const struct type *type)
{
    const size_t kinds_of_child =
        type->kind == TYPE_STRUCT ? type->count : type->kind == TYPE_ARRAY;
    for (size_t i = 0; i < kinds_of_child; i++)
        if (!has_only_global_pointers(type_child(type, i)))
            return false;
    return type->kind != TYPE_POINTER || type->storage == SpvStorageClassCrossWorkgroup;
}

// OpenCL C 1.2, "Restrictions". A struct with global pointers makes the program OpenCL C 2.0.
static void check_kernel_parameter(struct lowering *lowering, const struct instruction *parameter)
{
    const struct type *type = parameter_type(lowering->test, parameter);
    if (parameter_kind(lowering->test, parameter) != ARGUMENT_VALUE &&
        type_holds(type, TYPE_POINTER))
        refuse(lowering, "a kernel parameter cannot point to a pointer");
    if (!has_only_global_pointers(type))
        refuse(lowering, "a pointer in a struct argument must be global");
}

static void check_execution_modes(struct lowering *lowering, const struct instruction *kernel)
{
    const struct module *module = lowering->module;
    for (const struct instruction *mode = module->code.items; mode->op != SpvOpFunction; mode++) {
        if ((mode->op != SpvOpExecutionMode && mode->op != SpvOpExecutionModeId) ||
            mode->operands[0] != kernel->id)
            continue;
        lowering->current = mode;
        switch (mode->operands[1]) {
        case SpvExecutionModeLocalSizeId:
            for (uint32_t i = 2; i < mode->count; i++)
                if (module_definition(module, mode->operands[i])->op != SpvOpConstant)
                    refuse(lowering, "the work-group size is not a plain constant");
            break;
        case SpvExecutionModeLocalSize:
        case SpvExecutionModeLocalSizeHint:
        case SpvExecutionModeLocalSizeHintId:
        case SpvExecutionModeVecTypeHint:
        case SpvExecutionModeContractionOff:
            break;
        default:
            refuse(lowering, "C does not have this execution mode");
        }
    }
}

static const char *declare_parameter(struct lowering *lowering, const struct instruction *parameter,
                                     bool in_kernel)
{
    const uint32_t id = parameter->id;
    const char *name = name_of(lowering, id);
    const struct type *type = type_of(lowering, id);
    lowering->current = parameter;
    if (in_kernel)
        check_kernel_parameter(lowering, parameter);
    if (module_is_by_value(lowering->module, id)) {
        if (space_of(lowering, id) != SPACE_PRIVATE || !type->element->has_layout)
            refuse(lowering, "ByVal needs a pointer to a private object");
        bind_object(lowering, id, name);
        return c_declaration(lowering, c_type(lowering, type->element), name);
    }
    const char *declaration = c_declaration(lowering, c_type_of(lowering, id), name);
    if (in_kernel && type->kind == TYPE_POINTER)
        bind_plain_pointer(lowering, id, name);
    else
        bind_variable(lowering, id);
    return declaration;
}

static void write_heading(struct lowering *lowering, const struct instruction *function,
                          const char *kernel_name)
{
    struct strings parameters = {0};
    const struct instruction *parameter = NULL;
    for (size_t p = 0; (parameter = function_parameter(function, p)); p++)
        APPEND(lowering->arena, parameters, declare_parameter(lowering, parameter, kernel_name));
    const struct words *locals = &lowering->facts[function->id].locals;
    for (size_t i = 0; !kernel_name && i < locals->count; i++) {
        const char *name = name_of(lowering, locals->items[i]);
        APPEND(lowering->arena, parameters,
               c_declaration(lowering, c_type_of(lowering, locals->items[i]), name));
        bind_plain_pointer(lowering, locals->items[i], name);
    }

    lowering->current = function;
    struct text *text = &lowering->functions;
    text_add(text, "\n");
    size_t sizes[3];
    if (kernel_name && module_required_local_size(lowering->module, function, sizes))
        text_add(text, "__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n", sizes[0], sizes[1],
                 sizes[2]);
    text_add(text, "%s%s(", kernel_name ? "kernel " : "",
             c_declaration(lowering, c_type_of(lowering, function->id),
                           kernel_name ? kernel_name : name_of(lowering, function->id)));
    for (size_t i = 0; i < parameters.count; i++)
        text_add(text, "%s%s%s", i ? "," : "",
                 parameters.count > 3 ? "\n    "
                 : i                  ? " "
                                      : "",
                 parameters.items[i]);
    text_add(text, "%s)\n{\n", parameters.count ? "" : "void");
}

void lower_function(struct lowering *lowering, const struct instruction *function,
                    const char *kernel_name)
{
    if (kernel_name)
        check_execution_modes(lowering, function);
    lowering->current = function;
    mark_reachable_blocks(lowering, function);
    lower_callees(lowering, function);
    const struct globals globals = used_globals(lowering, function);
    struct words *locals = &lowering->facts[function->id].locals;
    locals->count = 0;
    for (size_t i = 0; i < globals.count; i++)
        if (is_variable_in(globals.items[i], SpvStorageClassWorkgroup))
            APPEND(lowering->arena, *locals, globals.items[i]->id);

    lowering->function = function;
    lowering->block = 0;
    lowering->temporaries = 0;
    write_heading(lowering, function, kernel_name);
    for (size_t i = 0; kernel_name && i < locals->count; i++)
        declare_local(lowering, locals->items[i]);
    for (size_t i = 0; i < globals.count; i++)
        lower_instruction(lowering, globals.items[i]);
    for (const struct instruction *next = function; (next = next_live(lowering, next));) {
        lowering->current = next;
        if (next->op == SpvOpPhi)
            emit(lowering, "%s;",
                 c_declaration(lowering, c_type_of(lowering, next->id),
                               FORMAT(lowering, "t%u_next", next->id)));
    }
    for (const struct instruction *next = function; (next = next_live(lowering, next));)
        lower_instruction(lowering, next);
    text_add(&lowering->functions, "}\n");
}
