// What the host does around a finished module. The plain launch sets, builds and runs once; these
// sequences give a driver the chance to use a stale or foreign value.
#include "generators/generator.h"
#include "generators/pattern.h"

enum { SEQUENCE_PERCENT = 2, MOST_NEW_VALUES = 3 };

struct host {
    struct generator *generator;
    const struct test_case *plain;
    struct launch launch;
    LIST(struct spec_id) free_ids; // that may get other values
    uint32_t objects;
    bool links;
};

static void add_step(struct host *host, struct step step, uint32_t program)
{
    step.program = program;
    // A run that is repeated expects other values each time, and its arguments hold those.
    step.arguments.items = arena_copy(host->generator->arena, step.arguments.items,
                                      step.arguments.count * sizeof *step.arguments.items);
    step.arguments.capacity = step.arguments.count;
    APPEND(host->generator->arena, host->launch.steps, step);
}

static bool is_free(const struct host *host, uint32_t number)
{
    for (size_t i = 0; i < host->free_ids.count; i++)
        if (host->free_ids.items[i].number == number)
            return true;
    return false;
}

static void set_anew(struct host *host, uint32_t number, size_t size, uint32_t program)
{
    add_step(host, random_set_step(host->generator, number, size), program);
}

static void set_some_anew(struct host *host, uint32_t program)
{
    const uint32_t count = (uint32_t)host->free_ids.count;
    const uint32_t first = count ? choose(host->generator->choices, count) : 0;
    for (uint32_t i = 0; i < MIN(count, MOST_NEW_VALUES); i++) {
        const struct spec_id id = host->free_ids.items[(first + i) % count];
        set_anew(host, id.number, id.size, program);
    }
}

// The first program gets the plain launch's values. Another gets new ones, or the defaults.
static void specialise(struct host *host, uint32_t program)
{
    struct generator *generator = host->generator;
    const struct launch *sets = &generator->sets;
    const bool sets_twice = choose_feature(generator, FEATURE_SET_TWICE, 3 * SEQUENCE_PERCENT);
    for (size_t s = 0; s < sets->steps.count && sets_twice; s++) {
        const struct step *set = &sets->steps.items[s];
        if (is_free(host, set->spec_id) && choose_percent(generator->choices, 70))
            set_anew(host, set->spec_id, set->spec_value.size, program);
    }
    for (size_t s = 0; s < sets->steps.count; s++) {
        const struct step *set = &sets->steps.items[s];
        if (program == 0 || !is_free(host, set->spec_id))
            add_step(host, *set, program);
        else if (choose_percent(generator->choices, 70))
            set_anew(host, set->spec_id, set->spec_value.size, program);
    }
}

static void build(struct host *host, uint32_t program)
{
    const char *options = host->generator->is_unoptimised ? "-cl-opt-disable" : "";
    add_step(host, (struct step){.kind = STEP_BUILD, .options = options, .links = host->links},
             program);
}

// A free value changes, a buffer is made afresh, and anything may stay as the last run left it.
static struct step repetition_of(struct host *host, const struct step *run, bool may_keep)
{
    struct generator *generator = host->generator;
    struct step again = *run;
    again.arguments.items = NULL;
    again.arguments.count = again.arguments.capacity = 0;
    for (size_t a = 0; a < run->arguments.count; a++) {
        struct argument argument = run->arguments.items[a];
        argument.is_kept = may_keep && choose_percent(generator->choices, 40);
        if (argument.is_free && !argument.is_kept) {
            argument.value = patterned_tree(
                generator->arena, case_argument_type(host->plain, run, a), &generator->input_bytes);
            tree_take_addresses(&argument.value, &run->arguments.items[a].value);
        }
        APPEND(generator->arena, again.arguments, argument);
    }
    return again;
}

static void run_all(struct host *host, uint32_t program)
{
    const struct launch *runs = &host->generator->runs;
    for (size_t r = 0; r < runs->steps.count; r++)
        add_step(host, runs->steps.items[r], program);
}

// Each kernel twice on one kernel object, perhaps with another object's run between.
static void run_all_twice(struct host *host)
{
    struct generator *generator = host->generator;
    for (size_t r = 0; r < generator->runs.steps.count; r++) {
        struct step run = generator->runs.steps.items[r];
        const struct step between = repetition_of(host, &run, false);
        run.object = ++host->objects;
        add_step(host, run, 0);
        if (choose_feature(generator, FEATURE_SEVERAL_KERNEL_OBJECTS, 40))
            add_step(host, between, 0);
        add_step(host, repetition_of(host, &run, true), 0);
    }
}

static bool chooses_reuse(struct generator *generator)
{
    const bool is_wanted =
        generator->keeps_state || HAS_FEATURE(generator->wanted, FEATURE_SEVERAL_KERNEL_OBJECTS);
    return choose_feature(generator, FEATURE_KERNEL_REUSE,
                          is_wanted ? WANTED_PERCENT : 2 * SEQUENCE_PERCENT);
}

struct launch host_sequence(struct generator *generator, const struct test_case *plain)
{
    struct host host = {.generator = generator, .plain = plain};
    for (size_t i = 0; i < generator->spec_ids.count && allows(generator, FEATURE_SPEC_SET); i++)
        if (generator->spec_ids.items[i].takes_any_value && generator->spec_ids.items[i].size)
            APPEND(generator->arena, host.free_ids, generator->spec_ids.items[i]);
    // Without a value to change, these show little, and each costs a build of its own.
    const uint32_t percent = host.free_ids.count > 0 ? 2 * SEQUENCE_PERCENT : 1;
    const bool has_second = choose_feature(generator, FEATURE_SEVERAL_PROGRAMS, percent);
    // No specification says whether a rebuild initialises program-scope variables again.
    const bool rebuilds =
        choose_feature(generator, FEATURE_REBUILD, percent) && !generator->keeps_state;
    const bool sets_late = choose_feature(generator, FEATURE_LATE_SET, percent);
    host.links = choose_feature(generator, FEATURE_COMPILE_AND_LINK, percent);

    specialise(&host, 0);
    const bool builds_first = choose_percent(generator->choices, 50) || !has_second;
    if (builds_first)
        build(&host, 0);
    if (has_second) {
        specialise(&host, 1);
        build(&host, 1);
    }
    if (!builds_first)
        build(&host, 0);
    if (sets_late)
        set_some_anew(&host, 0);
    if (chooses_reuse(generator))
        run_all_twice(&host);
    else
        run_all(&host, 0);
    if (has_second)
        run_all(&host, 1);
    if (rebuilds) {
        if (!sets_late)
            set_some_anew(&host, 0);
        build(&host, 0);
        run_all(&host, 0);
    }
    launch_settle_kept(generator->arena, &host.launch);
    return host.launch;
}
