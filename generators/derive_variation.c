// Real kernels are written for one host program: a work-group size, sizes that agree with it, and
// tables of indices. A signature says none of that, so a variation guesses, from what hosts
// commonly pass. Most arguments of one variation get the same guess, since sizes tend to agree.
#include "generators/derive.h"

#include "case/floats.h"
#include "generators/choices.h"

enum {
    MOST_COUNTED_LEAVES = 256,
    ODD_ONE_PERCENT = 30,
    PLAIN_VARIATIONS = 6,   // these first ones try each group, with no odd argument
    FRACTION = 32,          // above the base recipe's floats
    LOCAL_BYTES = 24 << 10, // for all arguments; every full-profile device has 32 KiB
};

enum integer { WIDTH, FOUR_WIDTHS, TWO_WIDTHS, ITEMS, ONE, TWO, FOUR, ZERO, INTEGER_GUESSES };
enum contents { COUNTING, SMALL, ZEROS, ONES, ALTERNATING, CONTENT_GUESSES };

struct guesses {
    enum integer integer;
    enum contents contents;
    bool has_fractions;
};

// `run` has the base recipe's single group.
static void guess_work_size(struct choices *choices, size_t variation, struct step *run)
{
    static const size_t groups[3][PLAIN_VARIATIONS + 2][3] = {
        {{64}, {256}, {16}, {128}, {32}, {8}, {16}, {4}},
        {{16, 16}, {8, 8}, {64, 1}, {16, 4}, {256, 1}, {4, 4}, {16, 1}, {2, 2}},
        {{4, 4, 4},
         {8, 2, 8},
         {8, 8, 2},
         {16, 16, 1},
         {64, 1, 1},
         {8, 8, 4},
         {16, 1, 1},
         {2, 2, 2}},
    };
    const bool is_plain = variation < PLAIN_VARIATIONS;
    const size_t *group =
        groups[run->dimensions - 1][is_plain ? variation : choose(choices, COUNT_OF(*groups))];
    for (size_t d = 0; d < run->dimensions; d++)
        run->global[d] = run->local[d] = group[d];
    if (!is_plain && step_work_items(run) <= 64 && choose_percent(choices, 30))
        run->global[0] *= 2;
}

static struct guesses draw_guesses(struct choices *choices, uint32_t integers)
{
    struct guesses guesses = {.integer = (enum integer)choose(choices, integers)};
    guesses.contents = (enum contents)choose(choices, CONTENT_GUESSES);
    guesses.has_fractions = choose_percent(choices, 50);
    return guesses;
}

static uint64_t integer_for(enum integer guess, const struct step *run)
{
    const uint64_t width = run->global[0];
    const uint64_t values[INTEGER_GUESSES] = {[WIDTH] = width,
                                              [FOUR_WIDTHS] = 4 * width,
                                              [TWO_WIDTHS] = 2 * width,
                                              [ITEMS] = step_work_items(run),
                                              [ONE] = 1,
                                              [TWO] = 2,
                                              [FOUR] = 4,
                                              [ZERO] = 0};
    return values[guess];
}

static void refill(struct tree *tree, const struct type *type, struct guesses guesses,
                   uint64_t *position)
{
    for (size_t i = 0; i < type->count; i++)
        refill(&tree->children.items[i], type_child(type, i), guesses, position);
    if (type->kind == TYPE_FLOAT && guesses.has_fractions)
        tree->bits = float_from_double(float_to_double(tree->bits, type->bits) / (double)FRACTION,
                                       type->bits, SpvFPRoundingModeRTE)
                         .bits;
    if (type->kind != TYPE_INT)
        return;
    const uint64_t values[CONTENT_GUESSES] = {[COUNTING] = *position,
                                              [SMALL] = tree->bits,
                                              [ZEROS] = 0,
                                              [ONES] = 1,
                                              [ALTERNATING] = *position % 2};
    tree->bits = truncate_bits(values[guesses.contents], type->bits);
    ++*position;
}

static void guess_buffer(struct arena *arena, struct argument *buffer, const struct type *type,
                         struct guesses guesses, const struct step *run)
{
    // An index of its own for each work-item, and one more, as row offsets have.
    const size_t given = buffer->value.children.count;
    const size_t wanted = MIN(step_work_items(run), MOST_COUNTED_LEAVES / type->leaves) + 1;
    for (size_t i = given; guesses.contents == COUNTING && type_holds(type, TYPE_INT) &&
                           type->leaves <= MOST_COUNTED_LEAVES && i < MIN(wanted, buffer->count);
         i++) {
        const struct tree element = tree_copy(arena, &buffer->value.children.items[i % given]);
        APPEND(arena, buffer->value.children, element);
    }
    uint64_t position = 0;
    for (size_t i = 0; i < buffer->value.children.count; i++)
        refill(&buffer->value.children.items[i], type, guesses, &position);
}

static size_t count_local_arguments(const struct step *run)
{
    size_t count = 0;
    for (size_t a = 0; a < run->arguments.count; a++)
        count += run->arguments.items[a].kind == ARGUMENT_LOCAL;
    return count;
}

void derive_variation(struct arena *arena, const struct test_case *test, size_t variation,
                      bool has_large_buffers, struct step *run)
{
    struct choices choices = choices_from_seed(variation);
    const struct step given = *run;
    const struct argument *arguments =
        arena_copy(arena, run->arguments.items, run->arguments.count * sizeof *arguments);
    struct step sized = {.kind = STEP_RUN, .kernel = run->kernel};
    size_t required[3];
    derive_run(arena, test, RECIPE_LARGE, &sized);
    if (step_work_items(&sized) > 1 &&
        !module_required_local_size(&test->module, module_kernel(&test->module, run->kernel),
                                    required))
        guess_work_size(&choices, variation, &sized);
    if (given.dimensions == 0) {
        run->dimensions = sized.dimensions;
        memcpy(run->global, sized.global, sizeof run->global);
        memcpy(run->local, sized.local, sizeof run->local);
    }
    derive_run(arena, test, has_large_buffers ? RECIPE_LARGE : RECIPE_SMALL, run);

    const bool is_plain = variation < PLAIN_VARIATIONS;
    const struct guesses usual =
        is_plain ? (struct guesses){WIDTH, COUNTING, false} : draw_guesses(&choices, TWO);
    for (size_t a = 0; a < run->arguments.count; a++) {
        struct argument *argument = &run->arguments.items[a];
        if (arguments[a].kind != ARGUMENT_DERIVED)
            continue;
        const struct type *type = case_argument_type(test, run, a);
        struct guesses guesses = !is_plain && choose_percent(&choices, ODD_ONE_PERCENT)
                                     ? draw_guesses(&choices, INTEGER_GUESSES)
                                     : usual;
        if (argument->kind == ARGUMENT_BUFFER) {
            guess_buffer(arena, argument, type, guesses, run);
        } else if (argument->kind == ARGUMENT_LOCAL) {
            const size_t share = LOCAL_BYTES / MAX(count_local_arguments(run), 2);
            argument->count = MAX(share / type->size, 1);
        } else if (type->kind == TYPE_INT) {
            argument->value.bits = truncate_bits(integer_for(guesses.integer, run), type->bits);
        } else {
            guesses.contents = SMALL;
            refill(&argument->value, type, guesses, &(uint64_t){0});
        }
    }
}
