// Turns cases into things that need no spirvet: conformance tests, and bug reports.
#pragma once

#include "case/tags/subject.h"
#include "corpus/triage/cures.h"

// A case that the reference has finished.
struct exported {
    const char *path; // that it was read from
    const char *name; // a C identifier that says what it tests
    const struct test_case *test;
    struct reference reference;
    bool assumes_sub_groups; // the reference follows one driver's, and another may form others
    bool checks_text;        // of printf
    enum backend backend;    // of the target that it is exported for
};

// names.c
// The file's own name, unless that is only a hash.
const char *export_name(struct arena *arena, const char *path, const struct test_case *test);
// The module's assembly, with a name for every id that says what it is.
const char *named_assembly(struct arena *arena, const struct test_case *test);

// grounds.c
// What the case's expected result rests on, a line for each rule or open question.
const char *grounds(struct arena *arena, const struct exported *exported, enum route route);
// A failure, as far as that tells which rule it breaks.
struct breach {
    enum outcome outcome;
    enum finding_class class;
    const char *signature; // as text
    struct bug_subject subject;
    const struct verdict *verdict; // NULL if there is only a record
};
const char *broken_rule(struct arena *arena, const struct exported *exported, enum route route,
                        struct breach breach);
bool rests_on_convention(const struct test_case *test);

// escape.c: text from modules and drivers stays text.
const char *c_string(struct arena *arena, const char *string);
// `text` as "//" comments of at most 80 columns, each behind `indent`.
void add_c_comment(struct text *code, const char *indent, const char *text);
const char *markdown_code(struct arena *arena, const char *string);
void add_markdown_block(struct text *page, const char *lines);

// host_code.c
// The launch as statements that are both C and C++. They use `device`, `context`, `queue`, `error`,
// `program` and `failures`, and the helpers of host_helpers() and of the exporter.
struct dialect {
    const char *kernel_type, *memory_type;
    bool releases; // false where those types release by themselves
    enum route route;
    const char *new_program; // an expression that makes another program of the module
    const char *failure;     // what a test returns when it gives up
};
bool write_host_code(struct text *code, const char *indent, const struct exported *exported,
                     const struct dialect *dialect, struct error *error);
// Each value is a statement, so a large buffer can be too much for a compiler.
bool host_code_is_too_long(const struct exported *exported);

// host_helpers.c
// Helpers for buffers and comparisons. They report through log_error().
const char *host_helpers(struct arena *arena);

// host_text.c
// For a case that `checks_text`.
extern const char text_helpers[];

// requirements.c
// Statements that `return skip(...)` on a device that cannot take the case.
void write_requirements(struct text *code, const struct test_case *test, enum route route,
                        bool has_both_widths);
// Something that the case needs and those statements do not ask for, or NULL.
const char *unaskable_requirement(struct arena *arena, const struct test_case *test);
// The OpenCL extensions that the case needs as OpenCL C, with spaces between them.
const char *required_extensions(struct arena *arena, const struct test_case *test);
bool sets_constants(const struct test_case *test);

// address_width.c
// False if the case is not legal and defined there.
bool with_other_address_width(struct arena *arena, const struct exported *original,
                              struct exported *other, struct error *error);

// cts.c
// Adds the cases to an OpenCL-CTS checkout: all of them or, on an error, none. Returns through
// `changed` how many files that changed, and appends what the user should know to `remarks`.
bool export_cts(struct arena *arena, const char *root, const struct exported *cases, size_t count,
                size_t *changed, struct strings *remarks, struct error *error);

// piglit.c
// Writes a program-tester test for each of the case's builds, and puts its path in the empty
// `paths`. The error says why a case cannot be one.
bool export_piglit(struct arena *arena, const char *folder, const struct exported *exported,
                   struct strings *paths, struct strings *remarks, struct error *error);

// repro.c
// What the drivers at hand do with a case, for its report.
struct observation {
    const struct targets *targets;
    const struct result *results;
    size_t accused;        // SIZE_MAX if none of them fails
    size_t runs, failures; // of the accused, each in a fresh worker
    // Of the accused, too:
    struct signature signature;
    struct cures cures;
    struct pattern pattern; // empty unless the case was studied
    // Of the target that the case is exported for. Only a device's can be NULL.
    const struct target_config *config;
};
bool export_repro(struct arena *arena, const char *folder, const struct exported *exported,
                  const struct observation *observation, struct error *error);

// accused.c
// The recorded target if it fails; or else one that fails alike, or is the same driver. For a case
// with no record, the first that fails. SIZE_MAX if there is none.
size_t choose_accused(struct arena *arena, const struct test_case *test,
                      const struct targets *targets, const struct result *results);
// The same devices, on the source route if the case was found there.
struct targets on_noted_route(struct arena *arena, const struct test_case *test,
                              const struct targets *targets);
// For an observation with no accused: what the targets at hand did, as a clause.
const char *why_from_record(const struct observation *observation);

// tool_report.c
enum tool_failure {
    TOOL_PASSES,
    TOOL_CRASHES,
    TOOL_HANGS,
    TOOL_REFUSES,
    TOOL_OUTPUT_INVALID,
    TOOL_OUTPUT_UNDEFINED,
    TOOL_OUTPUT_DIFFERS,
};
// As the tool fails now, or else as the file recorded.
enum tool_failure tool_failure(const struct exported *exported,
                               const struct observation *observation);
const char *tool_failure_sentence(enum tool_failure failure);
void add_tool_reproduction(struct text *page, const struct exported *exported,
                           const struct observation *observation);

// commands.c
// Runs a tool's stages on module.spv, in the current folder.
const char *tool_command(struct arena *arena, const struct target_config *config,
                         enum tool_failure failure);
// Runs ./a.out with a driver's library, environment and launcher.
const char *host_command(struct arena *arena, const struct target_config *config);
// A targets file that is enough to replay the case on the transform.
const char *transform_section(struct arena *arena, const struct target_config *config,
                              const struct test_case *test);

// bug_report.c
// What the target is given.
struct program_forms {
    enum route route;
    const char *assembly;
    const char *source; // the case as OpenCL C, or NULL
};
const char *bug_report(struct arena *arena, const struct exported *exported,
                       const struct observation *observation, struct program_forms forms);
