// A tool cannot be asked what it supports, so it is shown. Declaring a capability is not enough:
// most compilers object only to its use.
#include "case/spirv_tools.h"
#include "runner/command/command.h"

#include <assert.h>

#define ADD(op) "%v = OpLoad %t %p\n%r = " op " %t %v %v\nOpStore %p %r\n"
#define ON_TYPE(body) "%p = OpBitcast %ptr %out\n" body
#define TYPE(definition) "%t = " definition "\n%ptr = OpTypePointer CrossWorkgroup %t\n"
#define CAPABILITY(name) "OpCapability " name "\n"
#define GROUP(name, scope, rest)                                                                   \
    "%v = OpLoad %u32 %out\n%r = " name " %u32 " scope " " rest "\nOpStore %out %r\n"
#define NON_UNIFORM(family, extension, body)                                                       \
    {                                                                                              \
        "GroupNonUniform" family, extension, 3, CAPABILITY("GroupNonUniform" family),              \
            "%bool = OpTypeBool\n", body                                                           \
    }
#define STORE_BOOL "%r = OpSelect %u32 %b %c2 %c3\nOpStore %out %r\n"

const struct sample_module sample_modules[] = {
    {NULL, "Int8", 0, CAPABILITY("Int8"), TYPE("OpTypeInt 8 0"), ON_TYPE(ADD("OpIAdd"))},
    {NULL, "Int16", 0, CAPABILITY("Int16"), TYPE("OpTypeInt 16 0"), ON_TYPE(ADD("OpIAdd"))},
    {NULL, "Vector16", 0, CAPABILITY("Vector16"), TYPE("OpTypeVector %u32 16"),
     ON_TYPE(ADD("OpIAdd"))},
    {NULL, "Float16Buffer", 0, CAPABILITY("Float16Buffer"), TYPE("OpTypeFloat 16"),
     ON_TYPE("%q = OpBitcast %u32_ptr %p\nOpStore %q %c2\n")},
    {NULL, "Linkage", 0, CAPABILITY("Linkage"), "", "OpStore %out %c2\n"},
    {NULL, "program-scope-variables", 0, "", "%global = OpVariable %u32_ptr CrossWorkgroup %c2\n",
     "%v = OpLoad %u32 %out\n%r = OpLoad %u32 %global\nOpStore %global %v\nOpStore %out %r\n"},
    {"Int64", "Int64", 0, CAPABILITY("Int64"), TYPE("OpTypeInt 64 0"), ON_TYPE(ADD("OpIAdd"))},
    {"Float16", "Float16", 0, CAPABILITY("Float16"), TYPE("OpTypeFloat 16"),
     ON_TYPE(ADD("OpFAdd"))},
    {"Float64", "Float64", 0, CAPABILITY("Float64"), TYPE("OpTypeFloat 64"),
     ON_TYPE(ADD("OpFAdd"))},
    {"GenericPointer", "GenericPointer", 0, CAPABILITY("GenericPointer"),
     "%ptr = OpTypePointer Generic %u32\n", "%p = OpPtrCastToGeneric %ptr %out\nOpStore %p %c2\n"},
    {"Int64Atomics", "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics", 0,
     CAPABILITY("Int64") CAPABILITY("Int64Atomics"), TYPE("OpTypeInt 64 0"),
     ON_TYPE("%v = OpLoad %t %p\n%r = OpAtomicUMax %t %p %c2 %c0 %v\n")},
    {"ImageBasic", "ImageBasic LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer", 0,
     CAPABILITY("ImageBasic") CAPABILITY("LiteralSampler") CAPABILITY("Image1D")
         CAPABILITY("ImageBuffer"),
     "%t = OpTypeImage %void 1D 0 0 0 0 Unknown ReadOnly\n%v = OpUndef %t\n",
     "%r = OpImageQuerySizeLod %u32 %v %c0\nOpStore %out %r\n"},
    {"Pipes", "Pipes", 0, CAPABILITY("Pipes"), "%t = OpTypePipe ReadOnly\n%v = OpUndef %t\n",
     "%r = OpGetNumPipePackets %u32 %v %c2 %c2\nOpStore %out %r\n"},
    {"Groups", "work-group-functions", 0, CAPABILITY("Groups"), "",
     GROUP("OpGroupIAdd", "%c2", "Reduce %v")},
    {"Groups", "cl_khr_subgroups", 0, CAPABILITY("Groups"), "",
     GROUP("OpGroupIAdd", "%c3", "Reduce %v")},
    {"Groups", "cl_khr_subgroup_extended_types", 0, CAPABILITY("Groups") CAPABILITY("Int8"),
     TYPE("OpTypeInt 8 0"),
     ON_TYPE("%v = OpLoad %t %p\n%r = OpGroupIAdd %t %c3 Reduce %v\nOpStore %p %r\n")},
    NON_UNIFORM("Vote", "cl_khr_subgroup_non_uniform_vote",
                "%v = OpLoad %u32 %out\n%b = OpGroupNonUniformAllEqual %bool %c3 %v\n" STORE_BOOL),
    NON_UNIFORM("Arithmetic", "cl_khr_subgroup_non_uniform_arithmetic",
                GROUP("OpGroupNonUniformIAdd", "%c3", "Reduce %v")),
    NON_UNIFORM("Ballot", "cl_khr_subgroup_ballot",
                GROUP("OpGroupNonUniformBroadcastFirst", "%c3", "%v")),
    NON_UNIFORM("Shuffle", "cl_khr_subgroup_shuffle",
                GROUP("OpGroupNonUniformShuffle", "%c3", "%v %c0")),
    NON_UNIFORM("ShuffleRelative", "cl_khr_subgroup_shuffle_relative",
                GROUP("OpGroupNonUniformShuffleUp", "%c3", "%v %c0")),
    NON_UNIFORM("Clustered", "cl_khr_subgroup_clustered_reduce",
                GROUP("OpGroupNonUniformIAdd", "%c3", "ClusteredReduce %v %c2")),
};
const size_t sample_module_count = COUNT_OF(sample_modules);

struct module sample_assemble(struct arena *arena, const struct sample_module *sample,
                              uint32_t minor, uint32_t address_bits)
{
    static const struct sample_module plain = {
        .declares = "", .globals = "", .body = "OpStore %out %c2\n"};
    sample = sample ? sample : &plain;
    // From SPIR-V 1.4 an entry point lists every global that it uses.
    const bool lists_global = minor >= 4 && strstr(sample->globals, "%global");
    const char *assembly =
        arena_format(arena,
                     "OpCapability Addresses\n"
                     "OpCapability Kernel\n"
                     "%s"
                     "OpMemoryModel Physical%u OpenCL\n"
                     "OpEntryPoint Kernel %%main \"sample\" %s\n"
                     "%%void = OpTypeVoid\n"
                     "%%u32 = OpTypeInt 32 0\n"
                     "%%u32_ptr = OpTypePointer CrossWorkgroup %%u32\n"
                     "%%c0 = OpConstant %%u32 0\n"
                     "%%c2 = OpConstant %%u32 2\n"
                     "%%c3 = OpConstant %%u32 3\n"
                     "%s"
                     "%%signature = OpTypeFunction %%void %%u32_ptr\n"
                     "%%main = OpFunction %%void None %%signature\n"
                     "%%out = OpFunctionParameter %%u32_ptr\n"
                     "%%entry = OpLabel\n"
                     "%s"
                     "OpReturn\n"
                     "OpFunctionEnd\n",
                     sample->declares, address_bits, lists_global ? "%global" : "", sample->globals,
                     sample->body);
    struct module module;
    struct error error;
    const bool is_assembled =
        spirv_assemble(arena, assembly, SPIRV_VERSION(minor), &module, &error);
    assert(is_assembled);
    (void)is_assembled;
    return module;
}
