// Packs the parts' runs into few kernels: some drivers pay more for each kernel than for all that
// is in it.
#include "case/batch/batch_plan.h"

// Every device takes 128. But compilers compare each store in a kernel with every other, and
// beyond about this many that costs more than another kernel does.
enum { MOST_ARGUMENTS = 16, MOST_CONSTANTS = 4 };

static const struct step *member_run(const struct plan *plan, const struct member *member)
{
    return &plan->cases[member->part]->launch.steps.items[member->step];
}

// Another body can then follow straight on.
static bool returns_only_at_end(const struct instruction *kernel)
{
    while (kernel->op != SpvOpReturn && kernel->op != SpvOpFunctionEnd)
        kernel++;
    return kernel->op == SpvOpReturn && kernel[1].op == SpvOpFunctionEnd;
}

// Not called, not decorated, and with one name.
static bool is_only_entry_point(const struct module *module, uint32_t kernel)
{
    size_t mentions = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpExecutionMode || next->op == SpvOpName)
            continue;
        for (uint32_t o = 0; o < next->count; o++)
            mentions += next->operands[o] == kernel && next->is_id[o];
    }
    return mentions == 1;
}

static bool can_fuse(const struct plan *plan, const struct member *member)
{
    const struct test_case *test = plan->cases[member->part];
    const struct step *run = member_run(plan, member);
    if (run->object || run->refusals.count > 0)
        return false;
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *other = &test->launch.steps.items[s];
        if (other != run && other->kind == STEP_RUN && same_string(other->kernel, run->kernel))
            return false;
    }
    return returns_only_at_end(member->kernel) &&
           is_only_entry_point(&test->module, member->kernel->id);
}

// The first execution mode of a kernel from `next` on, or NULL.
static const struct instruction *find_mode(const struct instruction *next, uint32_t kernel)
{
    for (; next->op != SpvOpFunction && !is_type_declaration(next->op); next++)
        if (next->op == SpvOpExecutionMode && next->operands[0] == kernel)
            return next;
    return NULL;
}

static bool have_same_modes(const struct plan *plan, const struct member *a, const struct member *b)
{
    const struct instruction *x = plan->cases[a->part]->module.code.items;
    const struct instruction *y = plan->cases[b->part]->module.code.items;
    for (;; x++, y++) {
        x = find_mode(x, a->kernel->id);
        y = find_mode(y, b->kernel->id);
        if (!x || !y)
            return !x && !y;
        if (x->count != y->count ||
            memcmp(x->operands + 1, y->operands + 1, (x->count - 1) * sizeof(uint32_t)) != 0)
            return false;
    }
}

static bool run_alike(const struct plan *plan, const struct member *a, const struct member *b)
{
    const struct step *x = member_run(plan, a);
    const struct step *y = member_run(plan, b);
    return x->dimensions == y->dimensions &&
           memcmp(x->global, y->global, x->dimensions * sizeof(size_t)) == 0 &&
           memcmp(x->local, y->local, x->dimensions * sizeof(size_t)) == 0 &&
           memcmp(x->offset, y->offset, x->dimensions * sizeof(size_t)) == 0 &&
           a->kernel->operands[0] == b->kernel->operands[0] && have_same_modes(plan, a, b);
}

static size_t bytes_with(const struct plan *plan, size_t bytes, const struct member *member)
{
    return kernel_parameter_bytes(plan->cases[member->part], member->kernel, bytes);
}

// Its constant buffers, and its module's constant variables, which a driver may count as such.
static size_t count_constants(const struct plan *plan, const struct member *member)
{
    const struct test_case *test = plan->cases[member->part];
    size_t count = 0;
    for (const struct instruction *next = test->module.code.items; next->op != SpvOpFunction;
         next++)
        count += next->op == SpvOpVariable && next->operands[0] == SpvStorageClassUniformConstant;
    for (const struct instruction *next = member->kernel + 1; next->op == SpvOpFunctionParameter;
         next++)
        count += test->types[next->type]->kind == TYPE_POINTER &&
                 test->types[next->type]->storage == SpvStorageClassUniformConstant;
    return count;
}

static bool has_room(const struct plan *plan, const struct group *group,
                     const struct member *member, size_t parameter_bytes)
{
    return group->is_fused && group->constants + member->constants <= MOST_CONSTANTS &&
           group->parameter_count + member_run(plan, member)->arguments.count <= MOST_ARGUMENTS &&
           bytes_with(plan, group->parameter_bytes, member) <= parameter_bytes &&
           run_alike(plan, &group->members.items[0], member);
}

// Puts it in the first group from `earliest` on that takes it, and returns which.
static size_t place(struct arena *arena, struct plan *plan, struct member member, size_t earliest,
                    size_t parameter_bytes)
{
    const struct step *run = member_run(plan, &member);
    const bool is_fused = can_fuse(plan, &member);
    member.constants = count_constants(plan, &member);
    size_t g = is_fused ? earliest : plan->groups.count;
    while (g < plan->groups.count &&
           !has_room(plan, &plan->groups.items[g], &member, parameter_bytes))
        g++;
    if (g == plan->groups.count) {
        const char *name = is_fused ? arena_format(arena, "k%zu", g)
                                    : batch_kernel_name(arena, member.part, run->kernel);
        APPEND(arena, plan->groups, (struct group){.name = name, .is_fused = is_fused});
    }
    struct group *group = &plan->groups.items[g];
    APPEND(arena, group->members, member);
    group->parameter_count += run->arguments.count;
    group->constants += member.constants;
    group->parameter_bytes = bytes_with(plan, group->parameter_bytes, &member);
    return g;
}

struct plan batch_plan(struct arena *arena, const struct test_case *const *cases, size_t count,
                       size_t parameter_bytes)
{
    struct plan plan = {.cases = cases, .count = count};
    for (size_t p = 0; p < count; p++) {
        // A part's runs stay apart and in order: they may talk through program-scope variables.
        size_t earliest = 0;
        for (size_t s = 0; s < cases[p]->launch.steps.count; s++) {
            const struct step *run = &cases[p]->launch.steps.items[s];
            if (run->kind != STEP_RUN)
                continue;
            const struct member member = {p, s, module_kernel(&cases[p]->module, run->kernel), 0};
            earliest = 1 + place(arena, &plan, member, earliest, parameter_bytes);
        }
    }
    return plan;
}

const char *batch_kernel_name(struct arena *arena, size_t part, const char *name)
{
    return arena_format(arena, "p%zu_%s", part, name);
}
