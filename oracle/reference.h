// The reference: an interpreter of Kernel SPIR-V that knows, for every byte, whether the
// specifications define it and where it came from.
#pragma once

#include "case/trace.h"
#include "oracle/float_range.h"

// What is known about one byte. Besides these, a tag can name an origin; see reference_origin().
typedef uint32_t byte_tag;
enum {
    TAG_UNDEFINED,   // padding, OpUndef, unwritten memory
    TAG_POISON,      // from an overflow or the like; unlike the above, no mask makes it known again
    TAG_UNSPECIFIED, // a proper value, but one that drivers may differ on
    TAG_FLAG,        // the state of an atomic flag, whose bits each driver chooses
    TAG_COMPUTED,    // known, with no origin worth naming
    TAG_PRESCRIBED,  // known, as an edge case of a function that is otherwise inexact
    TAG_ROUNDED,     // known, but arithmetic on it may be contracted and see it unrounded
    TAG_FIRST_ORIGIN,       // plain constants, then specialization constants, then arguments
    TAG_RANGE = 7U << 27,   // and above: part of a float that is known to within a range
    TAG_ADDRESS = 1U << 30, // and above: part of a pointer; the rest says to which object
};

static inline bool tag_is_known(byte_tag tag)
{
    return tag >= TAG_COMPUTED && tag < TAG_RANGE;
}

// Known, or part of a range.
static inline bool tag_is_predicted(byte_tag tag)
{
    return tag >= TAG_COMPUTED && tag < TAG_ADDRESS;
}

// The tag of one byte of a range. The bytes themselves hold the float nearest to its true value.
static inline byte_tag range_tag(size_t range, size_t byte)
{
    return TAG_RANGE + (byte_tag)(range * sizeof(double) + byte);
}

struct float_ranges {
    struct float_range *items;
    size_t count, capacity;
};

// The range whose bytes, all of them and in order, have these tags; or NULL.
const struct float_range *tags_range(const struct float_ranges *ranges, const byte_tag *tags,
                                     size_t size);

enum reference_status {
    REFERENCE_FINISHED,
    REFERENCE_UNSUPPORTED, // it cannot say what is right
    REFERENCE_UNDEFINED,   // the case has undefined behaviour
};

// An argument of one run. For a buffer, the bytes and tags are those after the run.
struct traced_argument {
    size_t step, argument;
    const char *name;        // "argument 2", or which member points to an SVM buffer
    const struct type *type; // of the value, or of a buffer's element
    bool is_buffer;
    size_t size;
    byte_tag first_tag; // byte N of what the host passed has this tag plus N
    uint8_t *bytes;
    byte_tag *tags;
    struct float_ranges ranges; // the reference's, once it has ended
};

// Work-groups have one shape if they are partial in the same dimensions: bit N for dimension N.
enum { GROUP_SHAPES = 8 };

// How a driver divides each work-group of a run. All sub-groups but the last have one size.
struct sub_groups {
    size_t size; // 0 if the choice is not known
    // By linear local id: the sub-group's id times `size`, plus the id within it. NULL if that is
    // the linear local id itself.
    const uint32_t *places;
    // Each shape of work-group has its own choice. If NULL, they all have `size` and no `places`.
    const struct sub_groups *by_shape;
};

// A word of a buffer in which a work-item has left its SubgroupId or SubgroupLocalInvocationId.
struct stored_id {
    SpvBuiltIn built_in;
    size_t step, argument, offset;
    size_t shape, item; // of its work-group, and its linear local id
    bool is_overwritten;
};

struct reference {
    enum reference_status status;
    const char *reason; // if it did not finish, with the instruction
    const char *rule;   // the same, with printf's conversions in the place of this case's facts
    // Another launch could avoid the stop: an argument's buffer was overrun, or the steps ran out.
    bool may_be_launch;
    bool is_between_work_items; // it stopped at a data race or a divergent barrier
    // A conversion was out of range, or a promise not to wrap or to stay in bounds was broken.
    // Compilers emit that where the result goes unused, but by the letter of the specification it
    // is undefined behaviour.
    bool has_overflow;
    size_t steps;            // of its longest run
    size_t buffer_alignment; // the most that it relies on, of a buffer's address
    LIST(struct traced_argument) arguments;
    LIST(size_t) sub_group_runs; // the steps that depend on how sub-groups are formed
    LIST(struct stored_id) stored_ids;
    bool may_overrun_sub_group; // whether the case is defined may depend on that too
    struct printout *printout;  // of the latest run that called printf, or NULL
    struct float_ranges ranges;
    bool has_edge_case; // it has made a value with TAG_PRESCRIBED
    bool is_embedded;   // it ran by that profile's rules
};

// What the specifications leave to a device.
struct device_ways {
    const struct sub_groups *choices; // one for each step of the launch, or NULL
    bool is_embedded;
    // Unless NULL, the case whose types lay out the arguments. It has the same launch.
    const struct test_case *host;
};

// For the full profile. No value that depends on how sub-groups are formed is known.
struct reference reference_run(struct arena *arena, const struct test_case *test);
// For an edit of a case that took `steps`. It gives up early on a loop that the edit made endless.
struct reference reference_run_edited(struct arena *arena, const struct test_case *test,
                                      size_t steps);
struct reference reference_follow(struct arena *arena, const struct test_case *test,
                                  struct device_ways ways);
// By id: the bytes of each value when an instruction last read it, or NULL if none did.
const uint8_t **reference_values(struct arena *arena, const struct test_case *test);
// Of one run of the launch. NULL if the reference does not finish, or the run is very long.
const struct trace *reference_trace(struct arena *arena, const struct test_case *test, size_t step);
// A generated case must finish; anything else is an error of spirvet's own.
bool reference_of_generated(struct arena *arena, const struct test_case *test,
                            struct reference *reference, struct error *error);

// Where a known byte came from. Both pointers are NULL if that has no simple answer.
struct origin {
    const struct instruction *constant;
    const struct traced_argument *argument;
    size_t offset; // in the argument
};

struct origin reference_origin(const struct test_case *test, const struct reference *reference,
                               byte_tag tag);
// Of a value, or of all elements of a buffer.
size_t argument_leaf_count(const struct traced_argument *argument);
// Whether drivers must agree on a leaf of a buffer.
bool leaf_is_defined(const struct traced_argument *buffer, struct leaf leaf);
// What drivers may give for a leaf that is known to within a range; NULL for any other.
const struct float_range *leaf_range(const struct traced_argument *buffer, struct leaf leaf);
// Fills in the `expected` text of every buffer argument. Returns the line of the first one that
// was there already and said something else, or 0.
size_t reference_annotate(struct arena *arena, const struct reference *reference,
                          struct test_case *test);
