// Identifiers. A module's strings reach the source only through this file.
#include "runner/source/lower.h"
#include "runner/source/lowering.h"

enum { LONGEST_HINT = 24, LONGEST_KERNEL_NAME = 63 };

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
static const char identifier_characters[] = LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS;

// Each is also reserved with digits after it. The functions of OpenCL.std are in extended.c.
static const char reserved_words[] =
    " auto break case char const continue default do double else enum extern float for goto if"
    " inline int long register restrict return short signed sizeof static struct switch typedef"
    " union unsigned void volatile while asm typeof defined main true false bool half quad uchar"
    " ushort uint ulong ulonglong complex imaginary global local constant private generic kernel"
    " kernel_ kernel_exec read_only write_only read_write uniform pipe vec_step addrspace_cast"
    " barrier mem_fence read_mem_fence write_mem_fence wait_group_events printf prefetch dot any"
    " all isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite"
    " isinf isnan isnormal isordered isunordered signbit ctz to_global to_local to_private"
    " enqueue_kernel enqueue_marker read_pipe write_pipe bit_reverse memcpy memmove memset malloc"
    " free abort exit linux unix i ";

static const char *const reserved_prefixes[] = {
    "_",          "as_",      "convert_",    "get_",       "atom_",       "atomic_",
    "async_",     "vload",    "vstore",      "read_image", "write_image", "work_group_",
    "sub_group_", "memory_",  "cl_",         "cles_",      "clk_",        "CL_",
    "CLK_",       "intel_",   "amd_",        "arm_",       "pocl_",       "ndrange_",
    "bitfield_",  "dot_acc_", "copy_bytes_", "reserve_",   "commit_",     "is_valid_"};

// The prefix keeps it apart from every keyword, built-in and macro, whatever OpName says.
const char *name_of(struct lowering *lowering, uint32_t id)
{
    const bool is_function = module_definition(lowering->module, id)->op == SpvOpFunction;
    struct text name = text_new(lowering->arena);
    text_add(&name, "%c%u", is_function ? 'f' : 'v', id);
    const char *hint = lowering->facts[id].name;
    if (hint && starts_with(hint, "__spirv_BuiltIn"))
        hint += strlen("__spirv_BuiltIn");
    if (hint && *hint)
        text_add(&name, "_");
    for (size_t i = 0; hint && hint[i] && i < LONGEST_HINT; i++)
        text_append(&name, strchr(identifier_characters, hint[i]) ? &hint[i] : "_", 1);
    return name.data;
}

static bool is_reserved(struct arena *arena, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reserved_prefixes); i++)
        if (starts_with(name, reserved_prefixes[i]))
            return true;
    size_t stem = strlen(name);
    while (stem > 0 && strchr(DIGITS, name[stem - 1]))
        stem--;
    const bool is_like_ours = strchr("fvt", name[0]) && strspn(name + 1, DIGITS) > 0;
    // Drivers define macros of their own, in capitals.
    const bool is_like_macro = !strpbrk(name, LOWER_CASE);
    return is_like_ours || is_like_macro || ends_with(name, "_t") || is_extended_function(name) ||
           strstr(reserved_words, arena_format(arena, " %.*s ", (int)stem, name));
}

const char *source_kernel_name(struct arena *arena, const struct test_case *test,
                               const char *entry_point)
{
    if (test->source)
        return entry_point;
    const size_t length = strlen(entry_point);
    if (length > 0 && length <= LONGEST_KERNEL_NAME && !strchr(DIGITS, entry_point[0]) &&
        strspn(entry_point, identifier_characters) == length && !is_reserved(arena, entry_point))
        return entry_point;
    size_t position = 0;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *entry = &test->module.code.items[i];
        if (entry->op != SpvOpEntryPoint)
            continue;
        if (same_string(instruction_string(entry, 2), entry_point))
            break;
        position++;
    }
    return arena_format(arena, "kernel_%zu", position);
}
