// The rules and open questions behind each feature.
#include "case/legality/latitude.h"
#include "corpus/export/export.h"

#define ENVIRONMENT "OpenCL SPIR-V Environment Specification, "
#define API "OpenCL API Specification, "
#define KHRONOS "https://github.com/KhronosGroup/"
#define KEPT_ARGUMENTS                                                                             \
    API "clSetKernelArg: the data is copied, and used by every enqueue until another call "        \
        "changes it."
#define SVM_POINTERS                                                                               \
    API "clSetKernelExecInfo: a kernel may access the SVM allocations that "                       \
        "CL_KERNEL_EXEC_INFO_SVM_PTRS lists, through pointers that are not arguments themselves."
#define GLOBAL_OFFSET API "clEnqueueNDRangeKernel: the global ids start at global_work_offset."
#define REFUSED_ARGUMENTS                                                                          \
    API "clSetKernelArg: an index that is not valid gives CL_INVALID_ARG_INDEX, a size that does " \
        "not match gives CL_INVALID_ARG_SIZE, and neither changes the kernel. The size of an "     \
        "unpacked struct is a convention."

static const struct ground {
    enum feature feature;
    const char *il, *source; // NULL where the route has no such thing
} table[] = {
    {FEATURE_DIRECT_STRUCT,
     ENVIRONMENT "\"Kernel Arguments\": a kernel parameter may be an OpTypeStruct of integers, "
                 "floats, vectors and structs.",
     NULL},
    {FEATURE_POINTER_MEMBER,
     ENVIRONMENT "\"Kernel Arguments\": a member of a struct parameter may be an OpTypePointer.",
     "OpenCL C Specification, \"Restrictions\": nothing forbids a global pointer in a struct "
     "argument. Convention: clang takes it in OpenCL C 2.0 and later, from version 17 on."},
    {FEATURE_SVM, SVM_POINTERS, SVM_POINTERS},
    {FEATURE_GENERIC_MEMBER,
     "Convention: a generic pointer to shared virtual memory has the bits of the host's address, "
     "as SYCL and HIP compilers expect. No specification says so.",
     NULL},
    {FEATURE_PACKED,
     "SPIR-V Specification, \"Decoration\", CPacked: the struct has alignment 1 and no padding "
     "between its members.",
     "OpenCL C Specification, \"Specifying Attributes of Types\": packed places each member so as "
     "to use the least memory."},
    {FEATURE_VECTOR3,
     ENVIRONMENT
     "\"Alignment of Types\": a 3-component vector has the size and alignment of four components.",
     "OpenCL C Specification, \"Alignment of Types\": a 3-component vector has the size and "
     "alignment of four components."},
    {FEATURE_SPEC_CONSTANT,
     "OpenCL API Specification, \"Setting SPIR-V Specialization Constants\": a build uses the last "
     "value that was set, or else the default. For a bool, any byte but zero is true.",
     NULL},
    {FEATURE_BYVAL_STRUCT,
     "Convention: compilers pass a struct as a ByVal pointer to Function storage. Open "
     "question: " ENVIRONMENT "\"Kernel Arguments\" does not list such pointers.",
     NULL},
    {FEATURE_ARRAY_IN_PARAMETER,
     "Convention: a struct parameter may hold arrays, as in OpenCL C. Open question: " ENVIRONMENT
     "\"Kernel Arguments\" does not list them as members.",
     NULL},
    {FEATURE_NATURAL_LAYOUT,
     "Convention: members sit where C puts them. Open question: no specification defines the "
     "layout, see " KHRONOS "OpenCL-Docs/issues/1064",
     "Convention: members sit at their natural alignment. Open question: no specification defines "
     "the layout, see " KHRONOS "OpenCL-Docs/issues/1064"},
    {FEATURE_MISALIGNED_MEMBER,
     "Convention: a member of a packed struct may lie off its own alignment. Open "
     "question: " ENVIRONMENT "\"Alignment of Types\" makes no exception for CPacked.",
     NULL},
    {FEATURE_UNALIGNED_ACCESS,
     "SPIR-V Specification, \"Memory Operands\": Aligned gives a known alignment, which need not "
     "be the type's. "
     "If the address itself is not aligned, the access rests on convention: " ENVIRONMENT
     "\"Alignment of Types\" makes no exception for it.",
     NULL},
    {FEATURE_SPEC_AGGREGATE,
     "Convention: an OpSpecConstantComposite of a struct or an array holds its specialised "
     "members, as SYCL compilers expect. Open question: " ENVIRONMENT
     "\"Supported Types\" says nothing of such constants or their padding.",
     NULL},
    {FEATURE_SHARED_SPEC_ID,
     "Convention: constants that share a SpecId keep their own defaults, and all take a value that "
     "is set. Open question: " KHRONOS "SPIRV-Registry/issues/357",
     NULL},
    {FEATURE_REBUILD,
     API "clSetProgramSpecializationConstant: a value is used by subsequent builds until another "
         "call changes it.",
     NULL},
    {FEATURE_COMPILE_AND_LINK,
     API "clLinkProgram: it makes an executable of a compiled program. Convention: "
         "clCompileProgram uses the specialization constants that are set, as clBuildProgram does.",
     API "clLinkProgram: it makes an executable of a compiled program."},
    {FEATURE_PARTIAL_GROUP,
     API "clEnqueueNDRangeKernel: where the device has non-uniform work-groups, so has any program "
         "that is made from a module, with or without an OpSource.",
     API "clEnqueueNDRangeKernel: where the device has non-uniform work-groups, so has any program "
         "in OpenCL C 2.0 or later."},
    {FEATURE_GLOBAL_OFFSET, GLOBAL_OFFSET, GLOBAL_OFFSET},
    {FEATURE_KERNEL_REUSE, KEPT_ARGUMENTS, KEPT_ARGUMENTS},
    {FEATURE_REFUSED_SET,
     API "clSetProgramSpecializationConstant: an id that is not valid gives CL_INVALID_SPEC_ID; a "
         "size that does not match, or NULL, gives CL_INVALID_VALUE.",
     NULL},
    {FEATURE_REFUSED_ARGUMENT, REFUSED_ARGUMENTS, REFUSED_ARGUMENTS},
};

static const char *first_ground(enum backend backend, enum route route)
{
    if (backend == BACKEND_TRANSFORM)
        return "The module is valid, and has no undefined behaviour with this launch. A tool that "
               "rewrites it must keep both, and its results.";
    if (route == ROUTE_SOURCE)
        return "OpenCL C Specification: the program is valid OpenCL C with no undefined behaviour.";
    return backend == BACKEND_COMPILE ? ENVIRONMENT
               "\"Validation Rules\": the module is valid, so a compiler that has its capabilities "
               "must take it."
                                      : ENVIRONMENT
               "\"Required Capabilities\" and \"Validation Rules\": the module is valid, so a "
               "device that has its capabilities must build and run it.";
}

static const char sub_group_ground[] =
    API "\"Mapping Work-items Onto an ND-range\": the driver chooses the sub-groups, and all but "
        "the last of a work-group have one size.";
static const char printf_ground[] =
    "OpenCL C Specification, \"printf\": the format says what is printed, all of it is flushed "
    "when the kernel completes, and a call that succeeds returns 0.";

static const char *numeric_ground(struct arena *arena, enum route route, bool is_edge_case)
{
    return arena_format(
        arena, "%s%s", route == ROUTE_IL ? ENVIRONMENT : "OpenCL C Specification, ",
        is_edge_case
            ? "\"Edge Case Behavior\": the values that it or C99's F.9 lists \"shall produce "
              "exactly the prescribed answers\"."
            : "\"Relative Error as ULPs\": a float must be within its instruction's error bound.");
}

// NULL if the row says nothing to such a target.
static const char *ground_of(const struct ground *row, enum backend backend, enum route route)
{
    const char *ground = route == ROUTE_IL ? row->il : row->source;
    // A tool gets no OpenCL calls.
    return ground && backend_is_command(backend) && starts_with(ground, API) ? NULL : ground;
}

const char *grounds(struct arena *arena, const struct exported *exported, enum route route)
{
    const struct test_case *test = exported->test;
    if (launch_only_builds(&test->launch) && exported->backend != BACKEND_TRANSFORM)
        return route == ROUTE_SOURCE
                   ? "OpenCL C Specification: the program is valid OpenCL C, so it must build.\n"
                   : arena_format(arena, "%s\n", first_ground(BACKEND_COMPILE, route));
    struct text text = text_new(arena);
    text_add(&text, "%s\n", first_ground(exported->backend, route));
    const feature_set features = case_features(test);
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *ground = ground_of(&table[i], exported->backend, route);
        if (ground && HAS_FEATURE(features, table[i].feature))
            text_add(&text, "%s\n", ground);
    }
    if (exported->backend == BACKEND_NO_RESULTS || exported->backend == BACKEND_COMPILE)
        return text.data;
    const struct reference reference = reference_run(arena, test);
    if (reference.sub_group_runs.count > 0)
        text_add(&text, "%s\n", sub_group_ground);
    if (reference.printout)
        text_add(&text, "%s\n", printf_ground);
    if (reference.ranges.count > 0)
        text_add(&text, "%s\n", numeric_ground(arena, route, false));
    if (reference.has_edge_case)
        text_add(&text, "%s\n", numeric_ground(arena, route, true));
    return text.data;
}

// The table goes from the general to the particular, so the last row that fits is taken.
static const char *feature_ground(const struct exported *exported, enum route route,
                                  feature_set features, bool allows_convention)
{
    for (size_t i = COUNT_OF(table); i-- > 0;) {
        const char *ground = ground_of(&table[i], exported->backend, route);
        if (ground && HAS_FEATURE(features, table[i].feature) &&
            (allows_convention || !starts_with(ground, "Convention")))
            return ground;
    }
    return NULL;
}

// What makes it only a convention: of several, one that the bug is about.
static const char *convention_ground(const struct exported *exported, enum route route,
                                     struct breach breach)
{
    struct execution recorded = execution_new();
    recorded.route = route;
    const feature_set weak = conventional_features(
        exported->test, breach.verdict ? &breach.verdict->execution : &recorded, breach.outcome);
    const char *ground = feature_ground(exported, route, weak & breach.subject.features, true);
    return ground ? ground : feature_ground(exported, route, weak, true);
}

// NULL unless the wrong value is a float that has a bound or is prescribed.
static const char *float_ground(struct arena *arena, const struct exported *exported,
                                enum route route, const struct verdict *verdict)
{
    const struct reference *reference = &exported->reference;
    if (!verdict)
        return reference->ranges.count > 0 || reference->has_edge_case
                   ? numeric_ground(arena, route, reference->ranges.count == 0)
                   : NULL;
    const struct mismatch *wrong = verdict->mismatches.items;
    if (!wrong || !wrong->leaf.type)
        return NULL;
    const bool is_edge_case = wrong->buffer->tags[wrong->leaf.offset] == TAG_PRESCRIBED;
    return is_edge_case || leaf_range(wrong->buffer, wrong->leaf)
               ? numeric_ground(arena, route, is_edge_case)
               : NULL;
}

static const char *operation_ground(struct arena *arena, enum route route, uint16_t operation)
{
    if (route == ROUTE_SOURCE)
        return "OpenCL C Specification: the program has no undefined behaviour, so it must give "
               "the expected values.";
    if (!operation || operation >= OPERATION_STEP || !operation_name(operation))
        return "SPIR-V Specification: the module is valid, and has no undefined behaviour with "
               "this launch, so it must give the expected values.";
    return arena_format(arena,
                        "%s, \"%s\": it is defined for these operands, and the module has no "
                        "undefined behaviour, so it must give the expected values.",
                        operation >= OPERATION_STD ? "OpenCL Extended Instruction Set Specification"
                                                   : "SPIR-V Specification",
                        operation_name(operation));
}

static const char *value_ground(struct arena *arena, const struct exported *exported,
                                enum route route, struct breach breach)
{
    if (strstr(breach.signature, "printf"))
        return printf_ground;
    if (starts_with(breach.signature, "illegal division"))
        return sub_group_ground;
    const char *ground = float_ground(arena, exported, route, breach.verdict);
    // A type's rules are about where its bytes lie, and an operation's about what it computes.
    if (!ground && !operation_computes(breach.subject.operation))
        ground = feature_ground(exported, route, breach.subject.features, false);
    return ground ? ground : operation_ground(arena, route, breach.subject.operation);
}

const char *broken_rule(struct arena *arena, const struct exported *exported, enum route route,
                        struct breach breach)
{
    const feature_set of_calls =
        FEATURE_BIT(FEATURE_REFUSED_SET) | FEATURE_BIT(FEATURE_REFUSED_ARGUMENT) |
        FEATURE_BIT(FEATURE_COMPILE_AND_LINK) | FEATURE_BIT(FEATURE_DIRECT_STRUCT);
    const char *ground =
        breach.class == CLASS_CONVENTION ? convention_ground(exported, route, breach) : NULL;
    if (!ground && breach.outcome == OUTCOME_MISMATCH && !backend_is_command(exported->backend))
        ground = value_ground(arena, exported, route, breach);
    if (!ground && exported->backend != BACKEND_TRANSFORM)
        ground = feature_ground(exported, route, breach.subject.features & of_calls, false);
    return ground ? ground : first_ground(exported->backend, route);
}

// A test checks values, so the layout counts even where the finding was a crash in the build.
bool rests_on_convention(const struct test_case *test)
{
    const struct execution whole_run = execution_new();
    return conventional_features(test, &whole_run, OUTCOME_MISMATCH) != 0 ||
           case_latitudes(test) != 0;
}
