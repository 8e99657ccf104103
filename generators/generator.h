// What the generator families share. A case is kernels, a kernel is independent checks, and a
// check makes a value in some awkward way and observes it: it stores it to an output buffer.
// No generator computes an expected result; the reference interpreter does.
#pragma once

#include "case/builder.h"
#include "generators/generate.h"

// An output buffer, which takes values of one type one after another.
struct sink {
    const struct type *pointer;
    uint32_t id;
    uint32_t used;
};

struct kernel {
    LIST(struct parameter) parameters;
    LIST(struct argument) arguments;   // parallel to `parameters`
    LIST(struct argument) svm_buffers; // until the kernel is finished, addresses count them from 1
    LIST(struct sink) sinks;
    size_t parameter_bytes; // an upper bound, whatever their order
    bool widens;            // observes scalars as integers of one width
    struct step run;        // its work size; the rest comes when the kernel is finished
    uint32_t item;          // the work-item's linear id, or 0 if there is only one
    uint32_t zero;          // a parameter that holds 0, once there is one
};

struct spec_id {
    uint32_t number;
    size_t size; // 0 if constants of several sizes share it
    // False where another value could give undefined behaviour or change a type. Such an id is
    // neither shared with later constants nor set again.
    bool takes_any_value;
};

struct generator {
    struct arena *arena;
    struct choices *choices;
    feature_set features, wanted;
    const struct mask *mask;
    struct builder *builder;
    struct kernel kernel;
    struct launch sets, runs;
    LIST(struct spec_id) spec_ids;
    size_t input_bytes;                    // so far, in the whole case
    size_t local_bytes, constants, checks; // likewise
    bool has_long_array, is_unoptimised;
    bool keeps_state; // a run sees what an earlier one left
};

#define NEEDS(feature) FEATURE_BIT(FEATURE_##feature)

enum { WANTED_FACTOR = 8, WANTED_PERCENT = 70 };

static inline bool allows(const struct generator *generator, enum feature feature)
{
    return HAS_FEATURE(generator->features, feature);
}

// A weight for choose_weighted(), or 0 where the feature is off.
static inline uint32_t weight_if(const struct generator *generator, enum feature feature,
                                 uint32_t weight)
{
    return !allows(generator, feature)               ? 0
           : HAS_FEATURE(generator->wanted, feature) ? WANTED_FACTOR * weight
                                                     : weight;
}

// Draws whether or not the feature is on, so that masks change a case as little as they can.
static inline bool choose_feature(struct generator *generator, enum feature feature,
                                  uint32_t percent)
{
    if (HAS_FEATURE(generator->wanted, feature))
        percent = MAX(percent, WANTED_PERCENT);
    return choose_percent(generator->choices, percent) && allows(generator, feature);
}

// families.c: one check, from a family that needs one of the `theme`, if that is not 0.
void add_check(struct generator *generator, feature_set theme);

// The families, a file each. Each call adds one check to the current kernel.
void add_struct_parameter_check(struct generator *generator);
void add_pointer_member_check(struct generator *generator);
void add_padded_composite_check(struct generator *generator);
void add_shared_spec_id_check(struct generator *generator);
void add_spec_operation_check(struct generator *generator);
void add_spec_length_check(struct generator *generator);
void add_chain_check(struct generator *generator);
void add_long_array_check(struct generator *generator);
// limits.c
// The limit itself, or just past a power of two, or anything.
uint32_t choose_count(struct generator *generator, size_t least, size_t most);
void add_many_arguments_check(struct generator *generator);
void add_sprawling_type_check(struct generator *generator);
void add_many_spec_ids_check(struct generator *generator);

// computation/computation.c: a whole kernel, in place of checks.
bool chooses_computation(struct generator *generator);
void add_computation(struct generator *generator);

// struct_parameters.c
uint32_t add_by_value_input(struct generator *generator, const struct type *type);
void add_by_value_check(struct generator *generator, const struct type *type);

// generate.c
struct test_case *finish_case(struct generator *generator, struct error *error);

// work_size.c
enum { MANY_ITEMS = 50 }; // past this, a check must be small
// A local size of 0 is the driver's choice.
struct work_shape {
    size_t dimensions, global[3], local[3];
    uint32_t weight;
};
bool can_run_shape(const struct generator *generator, const struct work_shape *shape);
// One of these two, at the start of a kernel. Either may take partial work-groups and an offset.
void set_work_shape(struct generator *generator, const struct work_shape *shape);
void choose_work_size(struct generator *generator);
size_t kernel_items(const struct kernel *kernel);
// Of a full work-group; 0 if the driver chooses.
size_t kernel_group_items(const struct kernel *kernel);
// What every work-group has, also a partial one.
size_t kernel_least_side(const struct kernel *kernel, size_t dimension);
size_t kernel_least_group_items(const struct kernel *kernel);

// work_items.c
// These four give 32-bit integers. The ids count from 0, without gaps.
uint32_t global_item(struct generator *generator);
uint32_t local_item(struct generator *generator);
uint32_t own_group_items(struct generator *generator);
uint32_t items_before_group(struct generator *generator);
// An offset or partial work-groups, which only built-ins show.
bool has_unusual_work_size(const struct kernel *kernel);
struct built_in {
    uint32_t id;
    const struct type *type;
    bool is_per_item; // or else the same throughout a work-group
};
// One number of one, and mostly of one that the work size affects.
struct built_in random_built_in(struct generator *generator);
void add_built_in_check(struct generator *generator);

// run_time.c
uint32_t convert_unsigned(struct generator *generator, uint32_t value, const struct type *from,
                          const struct type *to);
uint32_t run_time_integer(struct generator *generator, const struct type *type, uint64_t number);
// These two may differ between work-items.
uint32_t run_time_below(struct generator *generator, uint32_t count);
uint32_t run_time_condition(struct generator *generator);

// random_types.c
struct type_rules {
    size_t most_bytes; // at least 4
    size_t most_depth; // of structs and arrays below this one
    bool has_arrays;
    bool is_in_struct;
    bool has_layout_choice; // may hold structs that rely on the natural layout
    // Unless NULL, it makes some of the members.
    const struct type *(*make_pointer)(struct generator *generator);
};
const struct type *random_scalar(struct generator *generator, size_t most_bytes);
// NULL if no allowed type has this size.
const struct type *random_scalar_of_size(struct generator *generator, size_t size);
const struct type *random_scalar_or_vector(struct generator *generator, size_t most_bytes);
const struct type *random_struct(struct generator *generator, struct type_rules rules);
const struct type *random_type(struct generator *generator, struct type_rules rules);
const struct type *random_integer(struct generator *generator);
const struct type *random_vector_of(struct generator *generator, const struct type *lane);
// Whether the mask allows that the type's layout matters.
bool host_can_share(const struct generator *generator, const struct type *type);
const struct type *int32_type(struct generator *generator);

// parameters.c
// The largest argument that still fits, leaving room for the output buffers.
size_t parameter_room(const struct generator *generator);
size_t most_parameters(const struct generator *generator);
bool has_room_for_buffer(const struct generator *generator);
bool has_room_for_constant(const struct generator *generator);
size_t local_room(const struct generator *generator);
void take_local_bytes(struct generator *generator, size_t bytes);
// A pointer, or a value that must stay as it is.
uint32_t add_argument(struct generator *generator, const struct type *type,
                      struct argument argument);
uint32_t add_input_buffer(struct generator *generator, const struct type *pointer, size_t count);
// Perhaps gives a parameter of a narrow integer type Sext or Zext.
void choose_extension(struct generator *generator, uint32_t parameter, const struct type *type);
// Adds a parameter at a random position, with a value whose bytes tell their own offset.
uint32_t add_input(struct generator *generator, const struct type *parameter_type,
                   const struct type *value_type);
// The argument of a parameter that has been added, until the next one is.
struct argument *argument_of(struct generator *generator, uint32_t parameter);
// The buffer for values of a type; NULL if there is no room for another. There is always room for
// the integer types.
struct sink *find_sink(struct generator *generator, const struct type *type);
void begin_kernel(struct generator *generator);
void finish_kernel(struct generator *generator);

// observe.c
void observe_value(struct generator *generator, uint32_t value, const struct type *type);
// In one store, so that the driver lays the value out in memory.
void observe_whole(struct generator *generator, uint32_t value, const struct type *type);

// spec_ids.c
// A number that no constant has yet, set by the launch or not.
uint32_t new_spec_id(struct generator *generator, size_t size, bool is_set);
// Likewise, set to `bits` if at all. Unless it `takes_any_value`, it must get no others.
uint32_t new_spec_id_with(struct generator *generator, size_t size, bool is_set, uint64_t bits,
                          bool takes_any_value);
// Often a boundary value, so a float may be infinite, denormal or NaN.
uint64_t random_constant_bits(struct generator *generator, const struct type *scalar);
struct step random_set_step(struct generator *generator, uint32_t number, size_t size);

// host_sequences.c
// The launch of a finished case, perhaps with more in it than one build and a run of each kernel.
struct launch host_sequence(struct generator *generator, const struct test_case *plain);

// host_mistakes.c
void add_host_mistakes(struct generator *generator, struct test_case *test);

// spec_operations.c
// A chain of OpSpecConstantOp that ends in this type, or 0 if the mask leaves no way to one.
uint32_t spec_operation_value(struct generator *generator, const struct type *scalar_or_vector);

// decoration_groups.c
// Sometimes moves the finished module's SpecId and CPacked decorations into groups.
void group_decorations(struct generator *generator);
