#include "corpus/report/table.h"

enum { OUTCOME_WIDTH = 13 };

static const char *field(const json_t *rows, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(rows, index), key));
}

static const char *column_name(struct arena *arena, const json_t *rows, size_t index)
{
    const char *route = field(rows, index, "route");
    return same_string(route, route_name(ROUTE_IL))
               ? field(rows, index, "target")
               : arena_format(arena, "%s (%s)", field(rows, index, "target"), route);
}

const char *report_table(struct arena *arena, const json_t *rows)
{
    const size_t count = json_array_size(rows);
    size_t columns = count > 0;
    while (columns < count &&
           !same_string(column_name(arena, rows, columns), column_name(arena, rows, 0)))
        columns++;
    int width = (int)strlen("TEST");
    for (size_t i = 0; i < count; i++)
        width = MAX(width, (int)strlen(printable(arena, basename(field(rows, i, "file")))));
    struct text text = text_new(arena);
    // The heading is the line before the first file.
    for (size_t line = 0; columns > 0 && line <= count / columns; line++) {
        const size_t first = line ? (line - 1) * columns : 0;
        text_add(&text, "%-*s", width,
                 line ? printable(arena, basename(field(rows, first, "file"))) : "TEST");
        for (size_t c = 0; c < columns; c++) {
            const char *name = column_name(arena, rows, c);
            text_add(&text, "  %-*s", c + 1 < columns ? MAX((int)strlen(name), OUTCOME_WIDTH) : 0,
                     line ? field(rows, first + c, "outcome") : name);
        }
        text_add(&text, "\n");
    }
    for (size_t c = 0; c < columns; c++) {
        const char *notice = backend_notice(json_read_backend(json_array_get(rows, c)));
        if (notice)
            text_add(&text, "%s: %s\n", column_name(arena, rows, c), notice);
    }
    return text.data;
}
