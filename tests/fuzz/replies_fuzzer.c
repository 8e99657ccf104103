// What a worker sends after a driver has corrupted it, and the verdict on that. Whatever follows
// the last whole message is the driver's output.
#include "tests/fuzz/harness.h"

#include "case/file/case_file.h"
#include "oracle/explain.h"
#include "runner/edges.h"
#include "runner/opencl/conversation.h"
#include "runner/opencl/device.h"

static struct arena lasting;
static const struct test_case *test;
static struct reference reference;

static void load_case(void)
{
    struct error error;
    test = case_load(&lasting, SYSTEM_TESTS "/cases/sequence.spvasm", &error);
    if (!test)
        harness_fail("the case can be read", error.message);
    reference = reference_run(&lasting, test);
}

static struct execution converse(struct arena *arena, struct bytes rest)
{
    struct execution execution = execution_new();
    bool is_starting = true;
    struct message reply;
    for (size_t length = 0; (length = message_open(rest, &reply)) && !reply.is_broken;) {
        rest = (struct bytes){rest.data + length, rest.size - length};
        if (is_starting && reply.kind == MESSAGE_DEVICE)
            device_read(arena, &reply);
        else if (is_starting)
            is_starting = false;
        else if (!execution_take_reply(arena, test, &execution, &reply))
            break;
        else if (reply.kind == MESSAGE_DONE)
            return execution;
    }
    execution_fail(&execution, OUTCOME_CRASH, "SIGSEGV");
    execution.output = arena_string(arena, (const char *)rest.data, rest.size);
    return execution;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!test)
        load_case();
    struct arena arena = {0};
    const struct execution execution = converse(&arena, (struct bytes){data, size});
    for (struct edge_reader reader = {.rest = execution.edges}; edges_next(&reader);)
        if (reader.edge >= EDGE_LIMIT)
            harness_fail("an edge is below the limit", "");
    const struct result result = {"target", "vendor", judge(&arena, test, &reference, execution),
                                  ROUTE_IL};
    verdict_summary(&arena, &result.verdict);
    explain(&arena, test, &reference, &result, 1, 0, NULL);
    for (size_t s = 0; s < result.verdict.signatures.count; s++)
        harness_require_printable(&arena,
                                  signature_text(&arena, &result.verdict.signatures.items[s]));
    arena_free(&arena);
    return 0;
}
