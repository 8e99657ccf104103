// The host code that checks the text of printf. It looks for the parts that have one right form.
#include "corpus/export/host_writer.h"
#include "oracle/printf/printout.h"
#include "support/map.h"

const char text_helpers[] =
    "\nint fileno(FILE *); // strict C hides it\n"
    "static FILE *capture;\n"
    "static int saved_output;\n"
    "static char printed[4 << 20];\n"
    "\n"
    "static void start_capture(void)\n"
    "{\n"
    "    capture = tmpfile();\n"
    "    if (!capture) perror(\"tmpfile\"), exit(77);\n"
    "    saved_output = dup(1);\n"
    "    dup2(fileno(capture), 1);\n"
    "}\n"
    "\n"
    "static void end_capture(void)\n"
    "{\n"
    "    dup2(saved_output, 1);\n"
    "    close(saved_output);\n"
    "    rewind(capture);\n"
    "    const size_t size = fread(printed, 1, sizeof(printed) - 1, capture);\n"
    "    fclose(capture);\n"
    "    for (size_t i = 0; i < size; i++) printed[i] = printed[i] ? printed[i] : ' ';\n"
    "    printed[size] = 0;\n"
    "    printf(\"The kernel printed:\\n%s\\n\", printed);\n"
    "}\n"
    "\n"
    "// Work-items print in any order, and the driver may add text of its own.\n"
    "static int expect_text(const char *text, size_t times)\n"
    "{\n"
    "    size_t count = 0;\n"
    "    for (const char *at = printed; (at = strstr(at, text)); at += strlen(text))\n"
    "        count++;\n"
    "    if (count < times)\n"
    "        printf(\"WRONG  printed %zu times, not %zu: %s\\n\", count, times, text);\n"
    "    return count < times;\n"
    "}\n";

static void write_expectations(const struct writer *writer, const struct printout *printout)
{
    struct map times = {0};
    struct strings literals = {0};
    bool is_whole = true;
    for (size_t c = 0; c < printout->calls.count; c++) {
        const struct pieces *pieces = &printout->calls.items[c].pieces;
        for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
             piece++) {
            is_whole &= piece->kind == PIECE_LITERAL;
            if (piece->kind == PIECE_LITERAL &&
                map_at_string(writer->arena, &times, piece->text)->number++ == 0)
                APPEND(writer->arena, literals, piece->text);
        }
    }
    for (size_t l = 0; l < literals.count; l++)
        host_line(writer, "failures += expect_text(%s, %zu);",
                  c_string(writer->arena, literals.items[l]),
                  map_get_string(&times, literals.items[l]).number);
    if (is_whole)
        return;
    host_line(writer,
              "puts(\"Addresses and rounded floats are not checked. One right text is:\");");
    const struct strings lines = split_lines(writer->arena, printout_text(writer->arena, printout));
    for (size_t l = 0; l < lines.count; l++)
        host_line(writer, "puts(%s);", c_string(writer->arena, lines.items[l]));
}

void write_text_check(const struct writer *writer, size_t step)
{
    const struct printout *printout = printout_of(writer->exported->reference.printout, step);
    host_line(writer, "end_capture();");
    if (!printout->problem && printout->bytes <= MOST_PRINTF_BYTES)
        write_expectations(writer, printout);
}
