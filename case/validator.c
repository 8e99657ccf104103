#include "case/validator.h"

#include "case/name_clashes.h"
#include "case/spirv_tools.h"
#include "support/filter.h"
#include "support/scan.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <xxhash.h>

// The rest of a `struct error` is for the file's name and the validator's version.
enum { MOST_MESSAGE_BYTES = 600 };

// Earlier releases are known to refuse valid modules.
static const char oldest_trusted_version[] = "v2026";

static struct {
    const char *program; // or NULL
    char version[64];
    double seconds;
    // Hashes of modules that it has accepted. Two in three of a campaign's questions are repeats.
    _Atomic uint64_t accepted[1 << 14];
    atomic_bool has_failed;
} named;

const char *validator_program(void)
{
    return named.program;
}

const char *validator_version(void)
{
    return named.program ? named.version : spirv_tools_version();
}

static const char *first_line(struct arena *arena, const char *output)
{
    return printable(arena, arena_string(arena, output, MIN(strcspn(output, "\n"), 200U)));
}

// spirv-val ends with status 1 on a bad option too, but then names no instruction.
static bool read_refusal(const char *output, struct objection *objection)
{
    for (const char *next = output; (next = strstr(next, "error:"));) {
        uint64_t number = 0;
        scan_literal(&next, "error:");
        scan_literal(&next, "line");
        if (scan_number(&next, SIZE_MAX, &number) && scan_literal(&next, ":")) {
            *objection = (struct objection){next, number};
            return true;
        }
    }
    return false;
}

static enum validity ask_program(struct arena *arena, struct words words,
                                 struct objection *objection, struct error *error)
{
    const char *environment = arena_format(arena, "spv1.%u", SPIRV_MINOR(words.items[1]));
    const char *const command[] = {named.program, "--target-env", environment, "-", NULL};
    const struct bytes input = {(const uint8_t *)words.items, words.count * sizeof *words.items};
    const uint64_t hash = XXH3_64bits(input.data, input.size);
    _Atomic uint64_t *slot = &named.accepted[hash % COUNT_OF(named.accepted)];
    if (hash && *slot == hash)
        return VALID;
    struct filter_result result;
    // Twice, since a scheduler that stops a job signals every process in it.
    bool has_exited = false;
    for (int tries = 0; tries < 2 && !has_exited; tries++)
        has_exited = filter_run(arena, command, input, named.seconds, &result, error);
    if (!has_exited)
        return VALIDITY_UNKNOWN;
    if (result.exit_status == 0) {
        *slot = hash;
        return VALID;
    }
    if (result.exit_status == 1 && read_refusal(result.output, objection))
        return INVALID;
    error_set(error, 0, "%s ended with status %d%s%s", named.program, result.exit_status,
              *result.output ? ": " : "", first_line(arena, result.output));
    return VALIDITY_UNKNOWN;
}

static void explain(struct arena *arena, const struct module *module, struct objection objection,
                    struct error *error)
{
    // The validator counts instructions from 1, and gives none for a module that is cut short.
    const size_t number =
        strstr(objection.message, "at end of module") ? module->code.count : objection.instruction;
    const bool is_known = number >= 1 && number <= module->code.count;
    const bool is_old = !named.program && strcmp(validator_version(), oldest_trusted_version) < 0;
    error_set(error, is_known ? module->code.items[number - 1].line : 0,
              "invalid SPIR-V: %.*s (SPIRV-Tools %s%s)", MOST_MESSAGE_BYTES,
              on_one_line(arena, objection.message), validator_version(),
              is_old ? "; --spirv-val names a newer validator" : "");
}

enum validity unparsed_validity(struct arena *arena, struct words words, struct error *error)
{
    struct objection objection = {"", 0};
    const enum validity validity = named.program
                                       ? ask_program(arena, words, &objection, &(struct error){0})
                                       : VALIDITY_UNKNOWN;
    if (validity == INVALID)
        explain(arena, &(struct module){0}, objection, error);
    return validity;
}

enum validity spirv_validity(struct arena *arena, const struct module *module, struct error *error)
{
    const struct module asked =
        has_costly_names(module) ? with_numbers_for_names(arena, module) : *module;
    struct arena scratch = {0};
    const struct words words = module_encode(&scratch, &asked);
    struct objection objection = {"", 0};
    enum validity validity = VALID;
    if (named.program)
        validity = ask_program(&scratch, words, &objection, error);
    else if (!spirv_tools_accept(&scratch, words, &objection))
        validity = INVALID;
    if (validity == INVALID)
        explain(&scratch, &asked, objection, error);
    if (validity == VALIDITY_UNKNOWN) {
        named.has_failed = true;
        error_set(error, 0, "the validator gave no answer: %s", error->message);
    }
    arena_free(&scratch);
    return validity;
}

bool spirv_validate(struct arena *arena, const struct module *module, struct error *error)
{
    return spirv_validity(arena, module, error) == VALID;
}

static bool read_version(struct arena *arena, struct error *error)
{
    const char *const command[] = {named.program, "--version", NULL};
    struct filter_result result;
    if (!filter_run(arena, command, (struct bytes){0}, named.seconds, &result, error))
        return false;
    const char *version = strstr(result.output, "SPIRV-Tools ");
    if (result.exit_status != 0 || !version)
        return FAIL(error, "%s is not spirv-val: to --version it says '%s'", named.program,
                    first_line(arena, result.output));
    scan_literal(&version, "SPIRV-Tools ");
    snprintf(named.version, sizeof named.version, "%s",
             printable(arena, arena_string(arena, version, strcspn(version, " \r\n"))));
    return true;
}

// Every program of SPIRV-Tools gives the same version, so this tells spirv-val from the others.
static bool accepts_empty_module(struct arena *arena, struct error *error)
{
    struct module module;
    return spirv_assemble(arena,
                          "OpCapability Addresses OpCapability Kernel OpCapability Linkage "
                          "OpMemoryModel Physical64 OpenCL",
                          SPIRV_VERSION(0), &module, error) &&
           (spirv_validate(arena, &module, error) ||
            FAIL(error, "%s does not accept a valid module as spirv-val does; %s", named.program,
                 error->message));
}

static bool check_program(struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(named.accepted); i++)
        named.accepted[i] = 0;
    struct arena arena = {0};
    const bool works = read_version(&arena, error) && accepts_empty_module(&arena, error);
    arena_free(&arena);
    return works;
}

bool validator_still_works(struct error *error)
{
    return !named.has_failed || check_program(error);
}

bool validator_use(const char *program, double seconds, struct error *error)
{
    // If it were ignored, as a parent can arrange, exit statuses would be lost.
    signal(SIGCHLD, SIG_DFL);
    named.program = program;
    named.seconds = seconds;
    return check_program(error);
}
