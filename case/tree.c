#include "case/tree.h"

#include "case/floats.h"
#include "case/legality/limits.h"
#include "case/svm.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

static void make_children(struct arena *arena, struct tree *tree, size_t count)
{
    tree->children.items = count ? NEW(arena, struct tree, count) : NULL;
    tree->children.count = tree->children.capacity = count;
}

struct tree tree_copy(struct arena *arena, const struct tree *tree)
{
    struct tree copy = {.bits = tree->bits,
                        .target = tree->target,
                        .decimal = tree->decimal ? arena_strdup(arena, tree->decimal) : NULL};
    make_children(arena, &copy, tree->children.count);
    for (size_t i = 0; i < tree->children.count; i++)
        copy.children.items[i] = tree_copy(arena, &tree->children.items[i]);
    return copy;
}

size_t tree_size(const struct tree *tree)
{
    size_t size = 1;
    for (size_t i = 0; i < tree->children.count; i++)
        size += tree_size(&tree->children.items[i]);
    return size;
}

struct tree tree_from_bytes(struct arena *arena, const struct type *type, const uint8_t *bytes)
{
    struct tree tree = {0};
    if (!type_is_composite(type))
        tree.bits = load_little_endian(bytes, type->size);
    make_children(arena, &tree, type->count);
    for (size_t i = 0; i < type->count; i++)
        tree.children.items[i] =
            tree_from_bytes(arena, type_child(type, i), bytes + type_child_offset(type, i));
    return tree;
}

void tree_to_bytes(const struct tree *tree, const struct type *type, uint8_t *bytes)
{
    if (!type_is_composite(type))
        store_little_endian(bytes, type->size,
                            tree->target ? tree->bits * type->element->size : tree->bits);
    for (size_t i = 0; i < type->count; i++)
        tree_to_bytes(&tree->children.items[i], type_child(type, i),
                      bytes + type_child_offset(type, i));
}

static bool resolve_leaf(struct tree *leaf, const struct type *type, struct error *error)
{
    const char *text = leaf->decimal;
    leaf->decimal = NULL;
    if (same_string(text, "null"))
        return type->kind == TYPE_POINTER || FAIL(error, "only a pointer can be null");
    if (type->kind == TYPE_FLOAT) {
        leaf->bits = parse_float(text, type->bits);
        return true;
    }
    const bool is_negative = *text == '-';
    const uint64_t most =
        is_negative ? UINT64_C(1) << (type->bits - 1) : truncate_bits(UINT64_MAX, type->bits);
    if (!parse_number(text + (is_negative || *text == '+'), most, &leaf->bits))
        return FAIL(error, "%s is no whole number of %u bits", text, type->bits);
    leaf->bits = truncate_bits(is_negative ? 0 - leaf->bits : leaf->bits, type->bits);
    return true;
}

bool tree_resolve(struct tree *tree, const struct type *type, struct error *error)
{
    if (tree->decimal && !type_is_composite(type))
        return resolve_leaf(tree, type, error);
    for (size_t i = 0; i < MIN(tree->children.count, type->count); i++)
        if (!tree_resolve(&tree->children.items[i], type_child(type, i), error))
            return false;
    return true;
}

bool tree_fits(const struct tree *tree, const struct type *type, struct error *error)
{
    if (tree->children.count != type->count) {
        struct arena arena = {0};
        struct text name = text_new(&arena);
        type_describe(&name, type);
        if (type_is_composite(type))
            error_set(error, 0, "%s takes %zu values in braces, not %zu", name.data, type->count,
                      tree->children.count);
        else
            error_set(error, 0, "%s takes one number, without braces", name.data);
        arena_free(&arena);
        return false;
    }
    if (tree->target && !svm_can_point(type))
        return FAIL(error,
                    type->kind == TYPE_POINTER
                        ? "&%zu needs a global or generic pointer to a type with a known layout"
                        : "&%zu is an address, and the value there is no pointer",
                    tree->target);
    if (!type_is_composite(type) && truncate_bits(tree->bits, type->bits) != tree->bits)
        return FAIL(error, "0x%" PRIx64 " does not fit in %u bits", tree->bits, type->bits);
    for (size_t i = 0; i < type->count; i++)
        if (!tree_fits(&tree->children.items[i], type_child(type, i), error))
            return false;
    return true;
}

bool tree_points_to(const struct tree *tree, size_t first, size_t last)
{
    for (size_t i = 0; i < tree->children.count; i++)
        if (tree_points_to(&tree->children.items[i], first, last))
            return true;
    return tree->target && tree->target >= first && tree->target <= last;
}

void tree_move_targets(struct tree *tree, size_t first, ptrdiff_t distance)
{
    if (tree->target && tree->target >= first)
        tree->target += (size_t)distance;
    for (size_t i = 0; i < tree->children.count; i++)
        tree_move_targets(&tree->children.items[i], first, distance);
}

void tree_take_addresses(struct tree *tree, const struct tree *from)
{
    if (from->target)
        *tree = *from;
    for (size_t i = 0; i < MIN(tree->children.count, from->children.count); i++)
        tree_take_addresses(&tree->children.items[i], &from->children.items[i]);
}

static bool scan_address(const char **cursor, struct tree *leaf, struct error *error)
{
    uint64_t target = 0;
    const bool is_well =
        scan_number(cursor, UINT16_MAX, &target) && target > 0 &&
        (!scan_literal(cursor, "[") ||
         (scan_number(cursor, UINT32_MAX, &leaf->bits) && scan_literal(cursor, "]")));
    leaf->target = target;
    return is_well || FAIL(error, "expected &N or &N[ELEMENT], where N is an SVM buffer; these are "
                                  "numbered after the kernel's arguments");
}

static bool scan_leaf(struct arena *arena, const char **cursor, struct tree *leaf)
{
    if (scan_literal(cursor, "null")) {
        leaf->decimal = "null";
        return true;
    }
    if (strncasecmp(*cursor, "0x", 2) == 0)
        return scan_number(cursor, UINT64_MAX, &leaf->bits);
    char *end = NULL;
    (void)strtod(*cursor, &end);
    leaf->decimal = arena_string(arena, *cursor, (size_t)(end - *cursor));
    *cursor = end;
    return *leaf->decimal;
}

static bool scan_subtree(struct arena *arena, const char **cursor, size_t depth, struct tree *tree,
                         struct error *error)
{
    *tree = (struct tree){0};
    if (scan_literal(cursor, "&"))
        return scan_address(cursor, tree, error);
    if (scan_literal(cursor, "buffer"))
        return FAIL(error, "a pointer member is written &N, and SVM buffer N is given on its own");
    if (!scan_literal(cursor, "{"))
        return scan_leaf(arena, cursor, tree) ||
               FAIL(error, "expected '{' or a number such as 42, 1.5 or 0x2a, at '%.20s'", *cursor);
    if (depth > MAX_TYPE_DEPTH)
        return FAIL(error, "braces nest deeper than the limit of %d", MAX_TYPE_DEPTH);
    do {
        struct tree child;
        if (!scan_subtree(arena, cursor, depth + 1, &child, error))
            return false;
        APPEND(arena, tree->children, child);
    } while (scan_literal(cursor, ","));
    return scan_literal(cursor, "}") || FAIL(error, "expected ',' or '}' at '%.20s'", *cursor);
}

bool tree_scan(struct arena *arena, const char **cursor, struct tree *tree, struct error *error)
{
    // Counted first, since a value takes twenty times the memory of its text.
    size_t values = 1;
    for (const char *next = *cursor; *next; next++)
        values += *next == ',' || *next == '{';
    if (values > MAX_LAUNCH_VALUES)
        return FAIL(error, "it is past the limit of %d values", MAX_LAUNCH_VALUES);
    return scan_subtree(arena, cursor, 0, tree, error);
}

void tree_write(struct text *text, const struct tree *tree, const struct type *type,
                enum notation notation)
{
    if (tree->target) {
        text_add(text, "&%zu", tree->target);
        if (tree->bits)
            text_add(text, "[%" PRIu64 "]", tree->bits);
        return;
    }
    if (!type_is_composite(type)) {
        write_scalar(text, tree->bits, type, notation);
        return;
    }
    for (size_t i = 0; i < type->count; i++) {
        text_add(text, "%s", i ? ", " : "{");
        tree_write(text, &tree->children.items[i], type_child(type, i), notation);
    }
    text_add(text, "}");
}
