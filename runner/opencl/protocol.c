#include "runner/opencl/protocol.h"

enum { NUMBER_BYTES = 8, HEADER_BYTES = 2 * NUMBER_BYTES };

struct text message_new(struct arena *arena, enum message_kind kind)
{
    struct text message = text_new(arena);
    message_add_number(&message, kind);
    message_add_number(&message, 0);
    return message;
}

void message_add_number(struct text *message, uint64_t number)
{
    uint8_t bytes[NUMBER_BYTES];
    store_little_endian(bytes, sizeof bytes, number);
    text_append(message, bytes, sizeof bytes);
}

void message_add_bytes(struct text *message, struct bytes bytes)
{
    message_add_number(message, bytes.size);
    text_append(message, bytes.data, bytes.size);
}

void message_add_string(struct text *message, const char *string)
{
    message_add_bytes(message, (struct bytes){(const uint8_t *)string, strlen(string)});
}

struct bytes message_finish(struct text *message)
{
    uint8_t *bytes = (uint8_t *)message->data;
    store_little_endian(bytes + NUMBER_BYTES, NUMBER_BYTES, message->length - HEADER_BYTES);
    return (struct bytes){bytes, message->length};
}

size_t message_open(struct bytes received, struct message *message)
{
    *message = (struct message){.rest = received};
    if (received.size < HEADER_BYTES)
        return 0;
    const uint64_t kind = message_number(message);
    const uint64_t length = message_number(message);
    if (kind < MESSAGE_HELLO || kind > MESSAGE_DONE || length > MAX_MESSAGE_BYTES) {
        message->is_broken = true;
        return received.size;
    }
    if (length > message->rest.size)
        return 0;
    message->kind = (enum message_kind)kind;
    message->rest.size = length;
    return HEADER_BYTES + length;
}

static struct bytes take(struct message *message, uint64_t size)
{
    if (size > message->rest.size) {
        message->is_broken = true;
        size = 0;
    }
    const struct bytes taken = {message->rest.data, size};
    message->rest.data += size;
    message->rest.size -= size;
    return taken;
}

uint64_t message_number(struct message *message)
{
    const struct bytes bytes = take(message, NUMBER_BYTES);
    return load_little_endian(bytes.data, bytes.size);
}

struct bytes message_bytes(struct message *message)
{
    return take(message, message_number(message));
}

const char *message_string(struct arena *arena, struct message *message)
{
    const struct bytes bytes = message_bytes(message);
    return arena_string(arena, (const char *)bytes.data, bytes.size);
}
