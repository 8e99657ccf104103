#include "case/validator.h"
#include "cli/commands.h"
#include "cli/data_folder.h"
#include "cli/input/source/compilers.h"
#include "fuzzers/console.h"
#include "fuzzers/memory_shortage.h"
#include "support/stop.h"
#include "support/streams.h"

#include <errno.h>
#include <stdio.h>

static const struct command *const commands[] = {
    &targets_command, &gen_command,    &fuzz_command,   &replay_command, &minimize_command,
    &export_command,  &report_command, &triage_command, &bench_command};

// The manual page and the completion, in packaging/, are made from this and the commands' help.
static void print_usage(FILE *stream)
{
    fputs("spirvet finds bugs in how OpenCL drivers consume SPIR-V.\n\n", stream);
    for (size_t c = 0; c < COUNT_OF(commands); c++)
        fprintf(stream, "  spirvet %-8s  %.*s\n", commands[c]->name,
                (int)strcspn(commands[c]->summary, "\n"), commands[c]->summary);
    fputs("\n"
          "  --data-dir        print the folder of the regressions and the Slurm script\n"
          "  --version         print the version, and the validator's\n"
          "  --help            print this help\n"
          "\n'spirvet COMMAND --help' lists a command's options.\n"
          "Exit status: 0 nothing found, 1 findings, 2 bad usage or input, 125 nothing tested.\n",
          stream);
}

static enum status print_data_folder(struct arena *arena)
{
    struct error error;
    const char *folder = data_folder(arena, &error);
    if (!folder)
        return bad_input(&error);
    puts(folder);
    return STATUS_OK;
}

static enum status print_version(struct arena *arena, int argc, char **argv)
{
    const struct command command = {.name = "--version", .options = "targets", .takes_files = true};
    struct options options;
    struct error error;
    if (!options_parse(arena, &command, argc, argv, &options, &error) ||
        !choose_validator(arena, options.validator, options.targets_file, &error))
        return bad_input(&error);
    printf("spirvet " SPIRVET_VERSION " (validator: SPIRV-Tools %s, %s)\n", validator_version(),
           validator_program() ? printable(arena, validator_program()) : "built in");
    return STATUS_OK;
}

static const struct command *find_command(const char *typed)
{
    const char *name = same_string(typed, "minimise") ? "minimize" : typed;
    for (size_t c = 0; c < COUNT_OF(commands); c++)
        if (same_string(name, commands[c]->name))
            return commands[c];
    return NULL;
}

static enum status run(struct arena *arena, int argc, char **argv)
{
    if (argc < 2) {
        console_say("spirvet: a command is missing");
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    const bool wants_help = same_string(argv[1], "--help") || same_string(argv[1], "-h") ||
                            same_string(argv[1], "help");
    if (wants_help && argc == 2) {
        print_usage(stdout);
        return STATUS_OK;
    }
    if (same_string(argv[1], "--version"))
        return print_version(arena, argc - 1, argv + 1);
    if (same_string(argv[1], "--data-dir"))
        return print_data_folder(arena);
    const char *name = argv[wants_help ? 2 : 1];
    const struct command *command = find_command(name);
    if (!command) {
        console_say("spirvet: there is no command '%s'; see 'spirvet --help'", name);
        return STATUS_BAD_INPUT;
    }
    struct options options = {.help = true};
    struct error error;
    if (!wants_help && !options_parse(arena, command, argc - 1, argv + 1, &options, &error)) {
        console_say("spirvet: %s; see 'spirvet %s --help'", error.message, command->name);
        return STATUS_BAD_INPUT;
    }
    options.program = argv[0];
    if (options.help) {
        command_print_help(command);
        return STATUS_OK;
    }
    if (!choose_validator(arena, options.validator, options.targets_file, &error))
        return bad_input(&error);
    compilers_name(options.clang, options.llvm_spirv);
    const enum status status = command->run(arena, &options);
    if (status != STATUS_OK || validator_still_works(&error))
        return status;
    console_say("spirvet: the validator stopped working, so failures may be missed: %s",
                error.message);
    return STATUS_UNTESTED;
}

int main(int argc, char **argv)
{
    streams_fill_closed();
    exit_when_out_of_memory();
    closed_pipe_defer();
    struct arena arena = {0};
    const enum status status = run(&arena, argc, argv);
    arena_free(&arena);
    const int failure = fflush(stdout) == 0 ? 0 : errno;
    closed_pipe_deliver();
    if (!ferror(stdout))
        return (int)status;
    console_say("spirvet: cannot write to standard output%s%s", failure ? ": " : "",
                failure ? strerror(failure) : "");
    return STATUS_BAD_INPUT;
}
