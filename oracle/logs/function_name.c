#include "oracle/logs/function_name.h"

#include "support/scan.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_NAME = 80, RUST_HASH_DIGITS = 16 };

// The C++ ABI's, whose header is not C.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

// Such as ".cold", ".isra.0" or "@GLIBC_2.34". Rust has pairs of dots inside its names.
static const char *without_suffix(struct arena *arena, const char *symbol)
{
    const char *end = symbol + strcspn(symbol, ".@");
    while (starts_with(end, "..")) {
        end += strspn(end, ".");
        end += strcspn(end, ".@");
    }
    return arena_string(arena, symbol, (size_t)(end - symbol));
}

// Rust's symbols pass for those of C++, but end in a hash and have escapes of their own.
static const char *without_rust_escapes(struct arena *arena, const char *name)
{
    static const char *const escapes[][2] = {{"..", "::"},   {"_$LT$", "<"}, {"$LT$", "<"},
                                             {"$GT$", ">"},  {"$u20$", " "}, {"_$u7b$", "{"},
                                             {"$u7b$", "{"}, {"$u7d$", "}"}};
    const char *colon = strrchr(name, ':');
    if (!colon || colon[1] != 'h' || strlen(colon + 2) != RUST_HASH_DIGITS ||
        strspn(colon + 2, "0123456789abcdef") != RUST_HASH_DIGITS)
        return name;
    struct text text = text_new(arena);
    while (name + 1 < colon) {
        size_t e = 0;
        while (e < COUNT_OF(escapes) && !starts_with(name, escapes[e][0]))
            e++;
        if (e < COUNT_OF(escapes)) {
            text_add(&text, "%s", escapes[e][1]);
            name += strlen(escapes[e][0]);
        } else if (*name == '$' && strchr(name + 1, '$')) {
            name = strchr(name + 1, '$') + 1;
        } else {
            text_append(&text, name++, 1);
        }
    }
    return text.data;
}

static const char *after_brackets(const char *open)
{
    const char *close = *open == '<' ? ">" : *open == '(' ? ")" : "]";
    size_t depth = 0;
    for (const char *at = open; *at; at++) {
        depth += *at == *open;
        if (*at == *close && !(*at == '>' && at[-1] == '-') && --depth == 0)
            return at + 1;
    }
    return open + strlen(open);
}

// Of what follows the word "operator", in which brackets and spaces mean nothing special.
static size_t operator_length(const char *name)
{
    if (starts_with(name, "()") || starts_with(name, "[]"))
        return 2;
    return *name == ' ' ? strcspn(name, "(<") : strspn(name, "<>=-");
}

static void add_bare_name(struct text *text, const char *name)
{
    while (*name) {
        const char *next = name;
        if (starts_with(name, "operator")) {
            next += strlen("operator");
            next += operator_length(next);
            text_append(text, name, (size_t)(next - name));
        } else if (strchr("<([", *name)) {
            next = after_brackets(name);
            if (starts_with(next, "::") && (!text->length || ends_with(text->data, "::")))
                next += 2; // the brackets were a whole scope: "(anonymous namespace)"
        } else if (*name != ' ') {
            text_append(text, next++, 1);
        } else if (!scan_literal(&next, "const") || isalnum((unsigned char)*next) || *next == '_') {
            next = name + 1;
            if (isalpha((unsigned char)*next) || *next == '_' || starts_with(next, "(anonymous"))
                text_drop_front(text, text->length); // that was the return type
        }
        name = next;
    }
}

const char *function_name(struct arena *arena, const char *symbol)
{
    const char *name = strpbrk(symbol, "( ") ? symbol : without_suffix(arena, symbol);
    char *demangled = starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    name = without_rust_escapes(arena, demangled ? arena_strdup(arena, demangled) : name);
    free(demangled);

    // Rust's "<Type as Trait>::method" is "Type::method".
    const char *trait = *name == '<' ? strstr(name, " as ") : NULL;
    if (trait)
        name =
            arena_format(arena, "%.*s%s", (int)(trait - name - 1), name + 1, after_brackets(name));
    struct text text = text_new(arena);
    add_bare_name(&text, name);
    return arena_string(arena, text.data, MIN(text.length, LONGEST_NAME));
}
