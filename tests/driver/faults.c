#include "tests/driver/faults.h"

#include "support/scan.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static uint64_t builds;

void faults_count_build(void)
{
    builds++;
}

// A misspelt fault must not pass for a sound driver.
static _Noreturn void refuse(const char *word)
{
    fprintf(stderr, "TEST_DRIVER_FAULTS has the unknown word '%s'\n", word);
    _exit(2);
}

// Lets one of several copies of the driver fail, where all share an environment.
static bool library_is_named(const char *name)
{
    Dl_info self = {0};
    return dladdr(&builds, &self) && same_string(basename(self.dli_fname), name);
}

static bool condition_holds(const char *condition, const struct call *call)
{
    uint64_t build = 0;
    const char *cursor = condition;
    if (scan_literal(&cursor, "build=") && parse_number(cursor, UINT64_MAX, &build))
        return build == builds;
    if (scan_literal(&cursor, "library="))
        return library_is_named(cursor);
    const feature_set feature = features_parse(condition);
    if (!feature)
        refuse(condition);
    return call->program && (case_features(&call->program->test) & feature) != 0;
}

// KIND[@CALL][+CONDITION]...
static void consider(char *fault, struct call *call)
{
    char *named_call = strsep(&fault, "+");
    const char *name = strsep(&named_call, "@");
    const struct fault_kind *kind = fault_kind_named(name);
    if (!kind)
        refuse(name);
    if (!same_string(named_call ? named_call : kind->default_call, call->name))
        return;
    while (fault)
        if (!condition_holds(strsep(&fault, "+"), call))
            return;
    journal("fault %s", kind->name);
    kind->strike(call);
}

cl_int faults_strike(struct call *call)
{
    struct arena arena = {0};
    char *faults = arena_strdup(&arena, setting("TEST_DRIVER_FAULTS", ""));
    while (faults && *faults)
        consider(strsep(&faults, " "), call);
    arena_free(&arena);
    return call->status;
}

cl_int faults_at(const char *name, cl_program program)
{
    return faults_strike(&(struct call){.name = name, .program = program});
}
