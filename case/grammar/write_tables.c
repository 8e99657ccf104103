// A program of the build: prints the tables of grammar.h as C.
//
//   usage: write-tables CORE_GRAMMAR OPENCL_STD_GRAMMAR
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_EXTENSION_OPCODE = 4096 };

// Its place in `seen`, from 1. Takes the reference.
static size_t number_of(json_t *seen, json_t *value)
{
    size_t index = 0;
    while (index < json_array_size(seen) && !json_equal(json_array_get(seen, index), value))
        index++;
    if (index == json_array_size(seen))
        json_array_append(seen, value);
    json_decref(value);
    return index + 1;
}

static json_t *operand_kinds(const json_t *instruction)
{
    json_t *kinds = json_array();
    const json_t *operands = json_object_get(instruction, "operands");
    for (size_t i = 0; i < json_array_size(operands); i++)
        json_array_append(kinds, json_object_get(json_array_get(operands, i), "kind"));
    return kinds;
}

static const json_t *enumerants(const json_t *core, const char *kind)
{
    const json_t *kinds = json_object_get(core, "operand_kinds");
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const json_t *row = json_array_get(kinds, i);
        if (strcmp(json_string_value(json_object_get(row, "kind")), kind) == 0)
            return json_object_get(row, "enumerants");
    }
    return NULL;
}

// Whether an instruction or a capability is to be had without the capability Matrix, which Shader
// implies.
static bool is_for_kernels(const json_t *row, const json_t *capabilities)
{
    const json_t *needs = json_object_get(row, "capabilities");
    bool is_open = json_array_size(needs) == 0;
    for (size_t n = 0; n < json_array_size(needs); n++) {
        for (size_t c = 0; c < json_array_size(capabilities); c++) {
            const json_t *capability = json_array_get(capabilities, c);
            const json_t *name = json_object_get(capability, "enumerant");
            is_open |= json_equal(name, json_array_get(needs, n)) &&
                       strcmp(json_string_value(name), "Matrix") != 0 &&
                       is_for_kernels(capability, capabilities);
        }
    }
    return is_open;
}

static void end_table(const char *table)
{
    printf("};\nconst struct grammar_table grammar_%s = {%s, sizeof %s / sizeof *%s};\n", table,
           table, table, table);
}

// Other names for a value are left out.
static void write_table(const char *table, const json_t *rows, const char *name_key,
                        const char *value_key, json_t *classes, const json_t *capabilities)
{
    printf("static const struct grammar_entry %s[] = {\n", table);
    json_t *shapes = json_array();
    for (json_int_t last = -1;;) {
        const json_t *next = NULL;
        json_int_t least = 0;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            const json_int_t value = json_integer_value(json_object_get(row, value_key));
            if (value > last && (!next || value < least)) {
                next = row;
                least = value;
            }
        }
        if (!next)
            break;
        json_t *class = json_object_get(next, "class");
        printf("{%lld, \"%s\", %zu, %zu, %d},\n", (long long)least,
               json_string_value(json_object_get(next, name_key)),
               class ? number_of(classes, json_incref(class)) : 0,
               number_of(shapes, operand_kinds(next)),
               least < FIRST_EXTENSION_OPCODE && is_for_kernels(next, capabilities));
        last = least;
    }
    json_decref(shapes);
    end_table(table);
}

static void write_enumerants(const char *table, const json_t *core, const char *kind)
{
    write_table(table, enumerants(core, kind), "enumerant", "value", NULL, NULL);
}

int main(int argc, char **argv)
{
    json_error_t error = {.text = "expected two grammar files"};
    json_t *core = argc == 3 ? json_load_file(argv[1], 0, &error) : NULL;
    json_t *std = core ? json_load_file(argv[2], 0, &error) : NULL;
    if (!std) {
        fprintf(stderr, "write-tables: %s\n", error.text);
        return EXIT_FAILURE;
    }
    puts("#include \"case/grammar/grammar.h\"");
    json_t *classes = json_array();
    write_table("instructions", json_object_get(core, "instructions"), "opname", "opcode", classes,
                enumerants(core, "Capability"));
    write_table("opencl_std", json_object_get(std, "instructions"), "opname", "opcode", classes,
                enumerants(core, "Capability"));
    write_enumerants("storage_classes", core, "StorageClass");
    write_enumerants("capabilities", core, "Capability");
    write_enumerants("built_ins", core, "BuiltIn");
    write_enumerants("decorations", core, "Decoration");
    write_enumerants("parameter_attributes", core, "FunctionParameterAttribute");
    puts("static const struct grammar_entry classes[] = {");
    for (size_t i = 0; i < json_array_size(classes); i++)
        printf("{%zu, \"%s\", 0, 0, 0},\n", i + 1, json_string_value(json_array_get(classes, i)));
    end_table("classes");
    json_decref(classes);
    json_decref(core);
    json_decref(std);
    return EXIT_SUCCESS;
}
