#include "runner/edges.h"

enum { DIGIT_BITS = 7, HAS_MORE = 1 << DIGIT_BITS };

void edges_add(struct edge_writer *writer, uint32_t edge)
{
    uint32_t distance = (edge - writer->last) % EDGE_LIMIT;
    writer->last = edge;
    for (; distance >= HAS_MORE; distance >>= DIGIT_BITS)
        text_append(&writer->text, &(uint8_t){(uint8_t)(distance | HAS_MORE)}, 1);
    text_append(&writer->text, &(uint8_t){(uint8_t)distance}, 1);
}

bool edges_next(struct edge_reader *reader)
{
    uint32_t distance = 0;
    for (uint32_t shift = 0; reader->rest.size > 0 && shift < 32; shift += DIGIT_BITS) {
        const uint32_t byte = *reader->rest.data++;
        reader->rest.size--;
        distance |= (byte % HAS_MORE) << shift;
        if (byte < HAS_MORE) {
            reader->edge = (reader->edge + distance) % EDGE_LIMIT;
            return true;
        }
    }
    return false;
}
