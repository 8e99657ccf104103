#include "tests/driver/faults.h"

#include "support/scan.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t builds;
static feature_set earlier_features;

void faults_count_build(void)
{
    builds++;
}

void faults_remember(cl_program program)
{
    if (strstr(setting("TEST_DRIVER_FAULTS", ""), "+after="))
        earlier_features |= program_features(program);
}

_Noreturn void faults_refuse(const char *word)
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

// The strikes are spread evenly over each module's calls, so a test knows how many will come,
// however its jobs are scheduled. The module's hash says where they start.
static bool is_unlucky(const struct fault_kind *kind, const struct call *call, uint64_t percent)
{
    const uint64_t module = call->program ? call->program->hash : 0;
    struct arena arena = {0};
    const uint64_t earlier =
        journal_count(arena_format(&arena, "%s-%s-%" PRIx64, kind->name, call->name, module));
    arena_free(&arena);
    return (module % 100 + earlier * percent) % 100 < percent;
}

static feature_set feature_named(const char *name)
{
    const feature_set feature = features_parse(name);
    if (!feature)
        faults_refuse(name);
    return feature;
}

static bool condition_holds(const char *condition, const struct fault_kind *kind,
                            const struct call *call)
{
    uint64_t number = 0;
    const char *cursor = condition;
    if (scan_literal(&cursor, "build=") && parse_number(cursor, UINT64_MAX, &number))
        return number == builds;
    if (scan_literal(&cursor, "chance=") && parse_number(cursor, 100, &number))
        return is_unlucky(kind, call, number);
    if (scan_literal(&cursor, "library="))
        return library_is_named(cursor);
    if (scan_literal(&cursor, "while="))
        return access(cursor, F_OK) == 0;
    if (scan_literal(&cursor, "after="))
        return (earlier_features & feature_named(cursor)) != 0;
    const feature_set feature = feature_named(condition);
    return call->program && (program_features(call->program) & feature) != 0;
}

// KIND[:TEXT][@CALL][+CONDITION]...
static void consider(char *fault, struct call *call)
{
    char *named_call = strsep(&fault, "+");
    char *text = strsep(&named_call, "@");
    const char *name = strsep(&text, ":");
    const struct fault_kind *kind = fault_kind_named(name);
    if (!kind)
        faults_refuse(name);
    if (!same_string(named_call ? named_call : kind->default_call, call->name))
        return;
    while (fault)
        if (!condition_holds(strsep(&fault, "+"), kind, call))
            return;
    journal("fault %s", kind->name);
    call->text = text;
    if (call->executable)
        call->executable->is_faulty = true;
    if (kind->strike)
        kind->strike(call);
    else if (call->executable)
        APPEND(&call->program->arena, call->executable->miscompilations, kind->miscompile);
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
