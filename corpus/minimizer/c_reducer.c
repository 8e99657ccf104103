#include "corpus/minimizer/c_reducer.h"

#include "corpus/minimizer/c_tokens.h"
#include "support/map.h"

#include <xxhash.h>

struct span {
    size_t first, end;
};

// Puts a part of a span, or else a word, in its place.
struct edit {
    struct span cut, kept;
    const char *word;
};

struct edits {
    struct edit *items;
    size_t count, capacity;
};

struct reducer {
    struct arena *arena;
    struct c_judge judge;
    struct map asked;
    const char *text;
    struct c_tokens tokens;
    bool has_stopped;
};

static const char binary_operators[] = "+ - * / % << >> < > <= >= == != & | ^ && || ,";

static bool is_at(const struct reducer *reducer, size_t index, const char *texts)
{
    return index < reducer->tokens.count && c_token_is(&reducer->tokens.items[index], texts);
}

static size_t after(const struct reducer *reducer, size_t index)
{
    return MAX(reducer->tokens.items[index].partner, index) + 1;
}

static bool try_text(struct reducer *reducer, const char *text)
{
    const uint64_t hash = XXH3_64bits(text, strlen(text));
    if (reducer->has_stopped || map_at(reducer->arena, &reducer->asked, &hash, sizeof hash)->word++)
        return false;
    const enum c_answer answer = reducer->judge.ask(reducer->judge.context, text);
    reducer->has_stopped = answer == C_STOP;
    if (answer == C_STILL_FAILS) {
        reducer->text = arena_strdup(reducer->arena, text);
        reducer->tokens = c_tokens_read(reducer->arena, text, reducer->judge.keeps_comment);
    }
    return answer == C_STILL_FAILS;
}

static bool try_edit(struct reducer *reducer, struct edit edit)
{
    struct arena scratch = {0};
    const struct c_token *old = reducer->tokens.items;
    struct c_tokens tokens = {0};
    for (size_t i = 0; i < reducer->tokens.count; i++) {
        if (i == edit.cut.first && edit.word)
            APPEND(&scratch, tokens, (struct c_token){.kind = C_WORD, .text = edit.word});
        if (i < edit.cut.first || i >= edit.cut.end || (i >= edit.kept.first && i < edit.kept.end))
            APPEND(&scratch, tokens, old[i]);
    }
    // What moves up takes the place in the layout too.
    if (edit.cut.first < tokens.count && (edit.word || edit.kept.end > edit.kept.first)) {
        tokens.items[edit.cut.first].starts_line = old[edit.cut.first].starts_line;
        tokens.items[edit.cut.first].follows_blank = old[edit.cut.first].follows_blank;
    } else if (edit.cut.first < tokens.count && !c_token_is(&old[edit.cut.end], ") ] ; ,")) {
        tokens.items[edit.cut.first].starts_line |= old[edit.cut.first].starts_line;
    }
    const bool is_kept = try_text(reducer, c_tokens_write(&scratch, tokens));
    arena_free(&scratch);
    return is_kept;
}

// Of a statement, a declaration, a directive or a whole function.
static size_t statement_end(const struct reducer *reducer, size_t index)
{
    if (reducer->tokens.items[index].kind == C_LINE)
        return index + 1;
    // A body follows ")", "else" or nothing; other braces are inside a declaration.
    for (size_t at = index; at < reducer->tokens.count; at = after(reducer, at)) {
        const bool is_body =
            is_at(reducer, at, "{") && (at == index || is_at(reducer, at - 1, ") else"));
        if (is_at(reducer, at, "}") && at > index)
            return at;
        if ((is_at(reducer, at, ";") || is_body) && !is_at(reducer, after(reducer, at), "else"))
            return after(reducer, at);
    }
    return reducer->tokens.count;
}

// Removes runs of the statements that begin at `first`, long runs first. It works from the end,
// since uses come after their declarations.
static void drop_statements(struct reducer *reducer, size_t first)
{
    for (size_t length = SIZE_MAX; length > 0; length /= 2) {
        struct arena scratch = {0};
        LIST(size_t) starts = {0};
        size_t at = first;
        for (; at < reducer->tokens.count && !is_at(reducer, at, "}");
             at = statement_end(reducer, at))
            APPEND(&scratch, starts, at);
        length = MIN(length, starts.count);
        APPEND(&scratch, starts, at);
        for (size_t end = starts.count - 1; end > 0; end -= MIN(length, end))
            try_edit(reducer, (struct edit){.cut = {starts.items[end - MIN(length, end)],
                                                    starts.items[end]}});
        arena_free(&scratch);
    }
}

// A name, a number or a bracket, with the calls, indices and members after it. A cast counts too.
static size_t operand_end(const struct reducer *reducer, size_t index)
{
    while (is_at(reducer, index, "- + ! ~ * &"))
        index++;
    if (index >= reducer->tokens.count ||
        (reducer->tokens.items[index].kind != C_WORD && !is_at(reducer, index, "(")))
        return index;
    const bool may_cast = is_at(reducer, index, "(");
    index = after(reducer, index);
    if (may_cast && index < reducer->tokens.count && reducer->tokens.items[index].kind == C_WORD)
        return operand_end(reducer, index);
    while (is_at(reducer, index, "( [ . ->"))
        index = is_at(reducer, index, "( [") ? after(reducer, index) : index + 2;
    return MIN(index, reducer->tokens.count);
}

// Of an argument, a parameter, or all that is assigned.
static size_t item_end(const struct reducer *reducer, size_t index)
{
    while (index < reducer->tokens.count && !is_at(reducer, index, ", ; ) ] }"))
        index = after(reducer, index);
    return index;
}

static void add_statement_edits(struct arena *arena, const struct reducer *reducer, size_t at,
                                struct edits *edits)
{
    if (is_at(reducer, at, "if for while switch") && is_at(reducer, at + 1, "(")) {
        const size_t body = after(reducer, at + 1);
        const size_t end = statement_end(reducer, at);
        for (size_t part = body; part < end; part = after(reducer, part))
            if (is_at(reducer, part, "else"))
                APPEND(arena, *edits, (struct edit){.cut = {at, part + 1}});
        APPEND(arena, *edits, (struct edit){.cut = {at, body}});
    }
    if (is_at(reducer, at, "else") && at + 1 < reducer->tokens.count)
        APPEND(arena, *edits, (struct edit){.cut = {at, statement_end(reducer, at + 1)}});
    if (is_at(reducer, at, "{") && at > 0 && is_at(reducer, at - 1, "; { }"))
        APPEND(arena, *edits,
               (struct edit){.cut = {at, after(reducer, at)},
                             .kept = {at + 1, after(reducer, at) - 1}});
    if (is_at(reducer, at, "const volatile restrict __restrict static inline private __private"))
        APPEND(arena, *edits, (struct edit){.cut = {at, at + 1}});
    if (is_at(reducer, at, "__attribute__"))
        APPEND(arena, *edits, (struct edit){.cut = {at, operand_end(reducer, at)}});
}

// For an expression that begins here.
static void add_expression_edits(struct arena *arena, const struct reducer *reducer, size_t at,
                                 struct edits *edits)
{
    const size_t end = operand_end(reducer, at);
    const size_t whole = item_end(reducer, at);
    const bool is_item = is_at(reducer, at - 1, "( [ , = += -= *= /= |= ^= &= return");
    if (is_item && is_at(reducer, whole, ","))
        APPEND(arena, *edits, (struct edit){.cut = {at, whole + 1}});
    else if (is_at(reducer, at - 1, ","))
        APPEND(arena, *edits, (struct edit){.cut = {at - 1, whole}});
    if (is_item && whole > end)
        APPEND(arena, *edits, (struct edit){.cut = {at, whole}, .word = "1"});
    if (is_at(reducer, end, binary_operators) && !is_at(reducer, end, ",")) {
        APPEND(arena, *edits, (struct edit){.cut = {at, end + 1}});
        APPEND(arena, *edits, (struct edit){.cut = {end, operand_end(reducer, end + 1)}});
    }
    for (size_t part = at, question = 0; is_item && part < whole; part = after(reducer, part)) {
        question = is_at(reducer, part, "?") ? part : question;
        if (question && is_at(reducer, part, ":")) {
            APPEND(arena, *edits, (struct edit){.cut = {at, whole}, .kept = {question + 1, part}});
            APPEND(arena, *edits, (struct edit){.cut = {at, part + 1}});
        }
    }
    // A name gives way to a number too, so that its declaration can go.
    if (end > at + 1 || (end > at && !strchr("0123456789.", *reducer->tokens.items[at].text))) {
        APPEND(arena, *edits, (struct edit){.cut = {at, end}, .word = "1"});
        APPEND(arena, *edits, (struct edit){.cut = {at, end}, .word = "0"});
    }
    const size_t open = is_at(reducer, at, "(") ? at : at + 1;
    for (size_t item = open + 1; is_at(reducer, open, "(") && item + 1 < after(reducer, open);
         item = item_end(reducer, item) + 1)
        APPEND(arena, *edits,
               (struct edit){.cut = {at, after(reducer, open)},
                             .kept = {item, item_end(reducer, item)}});
    if (is_at(reducer, at, "(") && after(reducer, at) < end)
        APPEND(arena, *edits, (struct edit){.cut = {at, after(reducer, at)}});
}

static bool begins_operand(const struct reducer *reducer, size_t at)
{
    return at > 0 && reducer->tokens.items[at - 1].kind != C_LINE &&
           (is_at(reducer, at - 1, "( [ = += -= *= /= |= ^= &= ? : ! ~ return") ||
            is_at(reducer, at - 1, binary_operators)) &&
           (reducer->tokens.items[at].kind == C_WORD || is_at(reducer, at, "( - ! ~ * &"));
}

static bool simplify_at(struct reducer *reducer, size_t at)
{
    struct arena scratch = {0};
    struct edits edits = {0};
    add_statement_edits(&scratch, reducer, at, &edits);
    if (begins_operand(reducer, at))
        add_expression_edits(&scratch, reducer, at, &edits);
    bool has_changed = false;
    for (size_t e = 0; e < edits.count && !has_changed; e++)
        has_changed = try_edit(reducer, edits.items[e]);
    arena_free(&scratch);
    return has_changed;
}

// Either side of a conditional directive, since neither compiles without the directives' others.
static void drop_conditional(struct reducer *reducer, size_t at)
{
    const struct c_token *tokens = reducer->tokens.items;
    size_t middle = 0;
    size_t depth = 0;
    for (size_t i = at; i < reducer->tokens.count; i++) {
        const char *name = tokens[i].kind == C_LINE && *tokens[i].text == '#'
                               ? tokens[i].text + strspn(tokens[i].text, "# \t")
                               : "";
        depth += starts_with(name, "if");
        middle = depth == 1 && starts_with(name, "el") ? i : middle;
        if (depth > 0 && (!starts_with(name, "endif") || --depth > 0))
            continue;
        const struct span cut = {at, i + 1};
        if (i > at && !try_edit(reducer, (struct edit){.cut = cut}) &&
            !try_edit(reducer, (struct edit){.cut = cut, .kept = {at + 1, middle ? middle : i}}) &&
            middle)
            try_edit(reducer, (struct edit){.cut = cut, .kept = {middle + 1, i}});
        return;
    }
}

static void drop_all_statements(struct reducer *reducer)
{
    for (size_t at = 0; at < reducer->tokens.count; at++)
        drop_conditional(reducer, at);
    drop_statements(reducer, 0);
    for (size_t at = 0; at < reducer->tokens.count; at++)
        if (is_at(reducer, at, "{"))
            drop_statements(reducer, at + 1);
}

const char *c_reduce(struct arena *arena, const char *text, struct c_judge judge)
{
    struct reducer reducer = {.arena = arena,
                              .judge = judge,
                              .text = text,
                              .tokens = c_tokens_read(arena, text, judge.keeps_comment)};
    try_text(&reducer, c_tokens_write(arena, reducer.tokens));
    // A statement is much cheaper to remove than its parts, so those wait until none can go.
    for (const char *before = NULL; before != reducer.text;) {
        before = reducer.text;
        drop_all_statements(&reducer);
        const bool has_dropped = before != reducer.text;
        for (size_t at = 0; at < reducer.tokens.count && !has_dropped;)
            at += !simplify_at(&reducer, at);
    }
    return reducer.text;
}

static bool keeps_none(const char *line)
{
    (void)line;
    return false;
}

size_t c_token_count(const char *text)
{
    struct arena arena = {0};
    const size_t count = c_tokens_read(&arena, text, keeps_none).count;
    arena_free(&arena);
    return count;
}
