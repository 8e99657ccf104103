#include "cli/input/source/compilers.h"

#include "support/filter.h"
#include "support/scan.h"

#include <pthread.h>
#include <stdlib.h>

// Older ones have no OpenCL C 3.0.
enum { OLDEST_LLVM = 13, NEWEST_LLVM = 40, VERSION_SECONDS = 60 };

struct tool {
    const char *name, *option, *variable;
    const char *named; // by the user, or NULL
};

static struct tool clang = {"clang", "--clang", "SPIRVET_CLANG", NULL};
static struct tool translator = {"llvm-spirv", "--llvm-spirv", "SPIRVET_LLVM_SPIRV", NULL};

static struct {
    struct arena arena;
    struct compilers compilers;
    enum compilers_status status;
    struct error error;
} search;

struct candidate {
    const char *program;
    unsigned version;
};

struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

void compilers_name(const char *clang_program, const char *translator_program)
{
    clang.named = clang_program;
    translator.named = translator_program;
}

static bool add_candidate(struct candidates *candidates, const char *program, struct error *error)
{
    struct filter_result result;
    if (!filter_run(&search.arena, (const char *const[]){program, "--version", NULL},
                    (struct bytes){0}, VERSION_SECONDS, &result, error))
        return false;
    const char *at = strstr(result.output, "version ");
    if (result.exit_status != 0 || !at)
        return FAIL(error, "%s does not answer --version as LLVM's programs do", program);
    at += strlen("version ");
    uint64_t version = 0;
    scan_number(&at, NEWEST_LLVM, &version);
    APPEND(&search.arena, *candidates, (struct candidate){program, (unsigned)version});
    return true;
}

// The plain name first, since that is the user's choice, and then the newest.
static bool find_candidates(const struct tool *tool, struct candidates *candidates)
{
    const char *named = tool->named ? tool->named : getenv(tool->variable);
    if (named && *named)
        return add_candidate(candidates, named, &search.error) ||
               FAIL(&search.error, "%s: %s", tool->named ? tool->option : tool->variable,
                    search.error.message);
    struct error absent;
    add_candidate(candidates, tool->name, &absent);
    for (unsigned version = NEWEST_LLVM; version >= OLDEST_LLVM; version--)
        add_candidate(candidates, arena_format(&search.arena, "%s-%u", tool->name, version),
                      &absent);
    return true;
}

// A translator reads the bitcode of its own version, and most of an older one's.
static bool choose_pair(struct candidates clangs, struct candidates translators)
{
    unsigned least_gap = NEWEST_LLVM + 1;
    for (const struct candidate *c = clangs.items; c < clangs.items + clangs.count; c++) {
        for (size_t t = 0; t < translators.count; t++) {
            const struct candidate other = translators.items[t];
            const unsigned gap = c->version && other.version ? other.version - c->version : 0;
            if (gap >= least_gap)
                continue;
            least_gap = gap;
            search.compilers = (struct compilers){c->program, other.program};
        }
    }
    return least_gap <= NEWEST_LLVM;
}

static void advise(struct candidates clangs, struct candidates translators)
{
    static const char naming[] = "--clang and --llvm-spirv name others";
    if (clangs.count > 0)
        error_set(&search.error, 0,
                  "there is no llvm-spirv for clang %u; install it, as with 'apt install "
                  "llvm-spirv-%u' (%s)",
                  clangs.items->version, clangs.items->version, naming);
    else if (translators.count > 0)
        error_set(&search.error, 0,
                  "there is no clang; install it, as with 'apt install clang-%u' (%s)",
                  translators.items->version, naming);
    else
        error_set(&search.error, 0,
                  "there is no clang and no llvm-spirv; install both in one version N, as with "
                  "'apt install clang-N llvm-spirv-N' (%s)",
                  naming);
}

static void run_search(void)
{
    struct candidates clangs = {0};
    struct candidates translators = {0};
    if (!find_candidates(&clang, &clangs) || !find_candidates(&translator, &translators)) {
        search.status = COMPILERS_MISNAMED;
    } else if (!choose_pair(clangs, translators)) {
        search.status = COMPILERS_MISSING;
        advise(clangs, translators);
    }
}

enum compilers_status compilers_find(struct compilers *compilers, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, run_search);
    *compilers = search.compilers;
    *error = search.error;
    return search.status;
}
