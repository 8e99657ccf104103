// A struct argument that holds pointers to shared virtual memory, as SYCL lambdas and HIP views do.
// Each pointer leads to a window of a buffer. All work-items read its first element, and each
// writes one of the others.
#include "generators/locations.h"
#include "generators/pattern.h"

enum { MOST_POINTERS = 6, GIVEN_ELEMENTS = 3, TRIES_FOR_A_POINTER = 4 };

// A pointer that is not null.
struct member {
    struct path path;
    struct tree address;
    bool is_alias; // of an earlier one, so it reads back what that has written
};

struct members {
    struct member items[MOST_POINTERS];
    size_t count;
};

static const struct type *random_pointer(struct generator *generator)
{
    const struct type_rules rules = {
        .most_bytes = 32, .has_layout_choice = allows(generator, FEATURE_NATURAL_LAYOUT)};
    // One common type, so that pointers often can share a buffer.
    const uint32_t weights[] = {3, 6, weight_if(generator, FEATURE_AGGREGATE_ACCESS, 1)};
    const uint32_t shape = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    const struct type *element = shape == 0   ? int32_type(generator)
                                 : shape == 1 ? random_scalar_or_vector(generator, rules.most_bytes)
                                              : random_struct(generator, rules);
    const bool is_generic = choose_feature(generator, FEATURE_GENERIC_MEMBER, 40) &&
                            allows(generator, FEATURE_GENERIC_POINTER);
    return builder_pointer(generator->builder,
                           is_generic ? SpvStorageClassGeneric : SpvStorageClassCrossWorkgroup,
                           element);
}

static const struct type *random_holder(struct generator *generator, size_t most_bytes)
{
    const struct type_rules rules = {.most_bytes = most_bytes,
                                     .most_depth = 3,
                                     .has_arrays = allows(generator, FEATURE_ARRAY_IN_PARAMETER),
                                     .has_layout_choice = allows(generator, FEATURE_NATURAL_LAYOUT),
                                     .make_pointer = random_pointer};
    for (size_t t = 0; t < TRIES_FOR_A_POINTER; t++) {
        const struct type *type = random_struct(generator, rules);
        if (type_holds(type, TYPE_POINTER))
            return type;
    }
    const struct type *pointer = random_pointer(generator);
    return builder_struct(generator->builder, &pointer, 1, false);
}

static size_t add_svm_buffer(struct generator *generator, const struct type *element)
{
    struct argument buffer = {.kind = ARGUMENT_BUFFER, .is_svm = true};
    for (size_t i = 0; i < GIVEN_ELEMENTS; i++)
        APPEND(generator->arena, buffer.value.children,
               patterned_tree(generator->arena, element, &generator->input_bytes));
    APPEND(generator->arena, generator->kernel.svm_buffers, buffer);
    return generator->kernel.svm_buffers.count;
}

// A buffer of its own, another window of an earlier pointer's buffer, or the same window.
static struct member choose_window(struct generator *generator, const struct members *earlier,
                                   struct path path)
{
    struct choices *choices = generator->choices;
    struct member member = {.path = path};
    for (size_t m = 0; m < earlier->count && !member.address.target; m++)
        if (earlier->items[m].path.type->element == path.type->element &&
            choose_percent(choices, 40))
            member.address = earlier->items[m].address;
    member.is_alias = member.address.target && choose_percent(choices, 50);
    if (member.is_alias)
        return member;
    if (!member.address.target)
        member.address.target = add_svm_buffer(generator, path.type->element);
    struct argument *buffer = &generator->kernel.svm_buffers.items[member.address.target - 1];
    member.address.bits =
        buffer->count + (choose_percent(choices, 40) ? choose_between(choices, 1, 5) : 0);
    buffer->count = MAX(member.address.bits + 1 + kernel_items(&generator->kernel), GIVEN_ELEMENTS);
    return member;
}

// The first pointer always gets an address. A few of the others stay null.
static void give_addresses(struct generator *generator, struct tree *value, struct path path,
                           struct members *members)
{
    for (size_t i = 0; type_holds(path.type, TYPE_POINTER) && i < path.type->count; i++)
        give_addresses(generator, &value->children.items[i], path_down(path, i), members);
    if (path.type->kind != TYPE_POINTER || members->count == MOST_POINTERS ||
        (members->count > 0 && choose_percent(generator->choices, 15)))
        return;
    const struct member member = choose_window(generator, members, path);
    *value = member.address;
    members->items[members->count++] = member;
}

static uint32_t extract_pointer(struct generator *generator, uint32_t value,
                                const struct type *type, struct path path)
{
    if (choose_feature(generator, FEATURE_DEEP_EXTRACT, 50))
        return extract_part(generator, value, path);
    for (size_t level = 0; level < path.depth; level++) {
        const struct path step = path_down((struct path){.type = type}, path.indices[level]);
        value = extract_part(generator, value, step);
        type = step.type;
    }
    return value;
}

static void use_pointer(struct generator *generator, const struct member *member, uint32_t pointer)
{
    struct builder *builder = generator->builder;
    const struct type *type = member->path.type;
    struct location first = {.pointer = pointer, .type = type->element, .storage = type->storage};
    if (type->storage == SpvStorageClassGeneric && choose_percent(generator->choices, 30)) {
        first.storage = SpvStorageClassCrossWorkgroup;
        first.pointer = builder_value(builder, SpvOpGenericCastToPtr,
                                      pointer_type(generator, first), OPERANDS(pointer));
    }
    uint32_t index = builder_constant(builder, int32_type(generator), 1);
    if (generator->kernel.item)
        index = builder_value(builder, SpvOpIAdd, int32_type(generator),
                              OPERANDS(generator->kernel.item, index));
    const struct location own = location_after(generator, first, index);
    const bool states_alignment = choose_percent(generator->choices, 50);
    const uint32_t value = load_whole(generator, member->is_alias ? own : first, states_alignment);
    const bool writes = !member->is_alias && !choose_percent(generator->choices, 25);
    if (writes)
        store_whole(generator, own, value, states_alignment);
    if (!writes || choose_percent(generator->choices, 40))
        observe_value(generator, value, type->element);
}

// The struct is `value`, or else at `place`. Compilers often move it from one to the other first.
static void use_pointers(struct generator *generator, const struct members *members, uint32_t value,
                         struct location place)
{
    const bool moves = choose_feature(generator, FEATURE_AGGREGATE_ACCESS, 30);
    if (moves && !value) {
        value = load_whole(generator, place, false);
    } else if (moves && allows(generator, FEATURE_VARIABLE) &&
               allows(generator, FEATURE_UNALIGNED_ACCESS)) {
        place = private_variable(generator, place.type);
        store_whole(generator, place, value, false);
        value = 0;
    }
    const struct chain_style style = random_chain_style(generator);
    for (size_t m = 0; m < members->count; m++) {
        const struct path path = members->items[m].path;
        use_pointer(generator, &members->items[m],
                    value
                        ? extract_pointer(generator, value, place.type, path)
                        : load_whole(generator, location_at(generator, place, path, style), false));
    }
}

void add_pointer_member_check(struct generator *generator)
{
    const size_t room = parameter_room(generator);
    if (room < sizeof(uint64_t))
        return;
    generator->checks++;
    const uint32_t weights[] = {weight_if(generator, FEATURE_DIRECT_STRUCT, 1),
                                weight_if(generator, FEATURE_BYVAL_STRUCT, 1)};
    const bool is_by_value = choose_weighted(generator->choices, weights, COUNT_OF(weights)) == 1;
    // A packed member that is reached through a pointer needs an unaligned load.
    const feature_set features = generator->features;
    if (is_by_value && !allows(generator, FEATURE_UNALIGNED_ACCESS))
        generator->features &= ~NEEDS(PACKED);
    const struct type *type =
        random_holder(generator, choose_percent(generator->choices, 15) ? room : MIN(room, 128));
    generator->features = features;

    const uint32_t parameter =
        is_by_value ? add_by_value_input(generator, type) : add_input(generator, type, type);
    struct members members = {0};
    give_addresses(generator, &argument_of(generator, parameter)->value,
                   (struct path){.type = type}, &members);
    const struct location place = {
        .pointer = parameter, .type = type, .storage = SpvStorageClassFunction};
    use_pointers(generator, &members, is_by_value ? 0 : parameter, place);
    if (is_by_value)
        observe_location(generator, place);
    else
        observe_value(generator, parameter, type);
}
