// Makes API calls go wrong as TEST_DRIVER_FAULTS asks.
#pragma once

#include "oracle/interpreter/machine.h"
#include "tests/driver/driver.h"

// Runs an instruction wrongly, or returns false and leaves it alone.
typedef bool miscompilation(struct machine *machine, const struct instruction *instruction);

// An opcode that is wrong on one type, always or for some values of its first operand.
struct corruption {
    SpvOp op;
    enum type_kind kind;
    uint32_t bits;
    bool needs_odd, needs_negative, needs_rare, needs_loop, needs_items, needs_rounding;
};

// One build of a program. It lives in the program's arena.
struct executable {
    struct machine machine; // first; it holds the program-scope variables from run to run
    bool is_started, is_faulty;
    size_t build;           // the step of the program's launch
    struct test_case *test; // its launch is the sets, and then that build
    LIST(miscompilation *) miscompilations;
    LIST(struct corruption) corruptions;
    operation_function **sound_operations;
    // Made when a fault first needs them:
    struct flow *flow;
    struct memo *memos;               // by id
    LIST(struct work_item *) waiters; // at collectives, by linear local id
};

// Three steps inside the driver, at which faults strike as they do at calls.
#define TRANSLATION "translation"
#define DISPATCH "dispatch"
#define BINDING "binding" // after DISPATCH, when the run has its SVM buffers

// An API call in progress, and what a fault can change about it.
struct call {
    const char *name;
    cl_program program; // NULL if the call has none
    const char *text;   // what follows the colon in the kind at hand, or NULL
    cl_int status;
    bool is_ignored;

    cl_kernel kernel; // only in clSetKernelArg, clSetKernelExecInfo and DISPATCH
    // Only in the calls that set an argument or a constant:
    uint32_t target; // its index or SpecId
    size_t size;

    struct executable *executable; // only in those steps
    struct step *run;              // only in DISPATCH and BINDING

    // Only after a kernel has run:
    const struct reference *reference;
    const cl_mem *buffers; // by argument
    struct text *printed;  // what it is about to put on standard output
};

struct fault_kind {
    const char *name;
    const char *default_call;
    void (*strike)(struct call *call);
    miscompilation *miscompile; // in place of `strike`, in TRANSLATION
};

// NULL if there is none of that name.
const struct fault_kind *fault_kind_named(const char *name);
const struct fault_kind *planted_fault_named(const char *name);

void corrupt(struct call *call);

// Ends the process: a misspelt fault must not pass for a sound driver.
_Noreturn void faults_refuse(const char *word);
void faults_count_build(void);
// At the end of its life, for the condition after=FEATURE.
void faults_remember(cl_program program);
// Returns the call's status, if it returns.
cl_int faults_strike(struct call *call);
cl_int faults_at(const char *name, cl_program program);

void run_soundly(struct machine *machine, const struct instruction *instruction);
// Whether the kernel put a defined value there.
bool byte_was_written(const struct traced_argument *buffer, size_t offset);
