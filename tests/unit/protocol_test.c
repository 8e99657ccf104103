// Messages between spirvet and a worker, which may die or scribble at any byte.
#include "runner/opencl/protocol.h"
#include "tests/unit/fixture.h"

static struct bytes call_message(void)
{
    struct text message = message_new(&scratch, MESSAGE_CALL);
    message_add_number(&message, 0x0102030405060708);
    message_add_string(&message, "clFinish");
    return message_finish(&message);
}

TEST(fields_read_back_and_stop_at_the_next_message)
{
    const struct bytes one = call_message();
    struct text two = text_new(&scratch);
    text_append(&two, one.data, one.size);
    text_append(&two, one.data, one.size);
    struct message message;
    assert_int_equal(message_open((struct bytes){(const uint8_t *)two.data, two.length}, &message),
                     one.size);
    assert_int_equal(message.kind, MESSAGE_CALL);
    assert_int_equal(message_number(&message), 0x0102030405060708);
    assert_string_equal(message_string(&scratch, &message), "clFinish");
    assert_false(message.is_broken);
    assert_int_equal(message_number(&message), 0);
    assert_true(message.is_broken);
}

TEST(a_truncated_message_has_not_arrived)
{
    const struct bytes whole = call_message();
    for (size_t size = 0; size < whole.size; size++) {
        struct message message;
        const struct bytes part = {arena_copy(&scratch, whole.data, size), size};
        assert_int_equal(message_open(part, &message), 0);
        assert_false(message.is_broken);
    }
}

TEST(a_field_longer_than_its_message_breaks_it)
{
    struct text text = message_new(&scratch, MESSAGE_REFUSAL);
    message_add_number(&text, UINT64_MAX);
    struct message message;
    assert_int_not_equal(message_open(message_finish(&text), &message), 0);
    assert_int_equal(message_bytes(&message).size, 0);
    assert_true(message.is_broken);
}

TEST(stray_output_and_absurd_lengths_are_not_waited_for)
{
    static const uint8_t stray[] = "Welcome to this login shell\n";
    struct message message;
    assert_int_not_equal(message_open((struct bytes){stray, sizeof stray}, &message), 0);
    assert_true(message.is_broken);

    uint8_t header[16];
    store_little_endian(header, 8, MESSAGE_BUFFER);
    store_little_endian(header + 8, 8, (uint64_t)MAX_MESSAGE_BYTES + 1);
    assert_int_not_equal(message_open((struct bytes){header, sizeof header}, &message), 0);
    assert_true(message.is_broken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(fields_read_back_and_stop_at_the_next_message),
        RUN(a_truncated_message_has_not_arrived),
        RUN(a_field_longer_than_its_message_breaks_it),
        RUN(stray_output_and_absurd_lengths_are_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
