#include "support/shell.h"

#include "support/scan.h"

const char *shell_word(struct arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+./:,@";
    if (*word && strspn(word, plain) == strlen(word))
        return word;
    struct text text = text_new(arena);
    for (; *word; word++)
        text_add(&text, "%s%c", *word == '\'' ? "'\\'" : "", *word);
    return arena_format(arena, "'%s'", text.data);
}

const char *shell_quote(struct arena *arena, const char *word)
{
    return printable(arena, shell_word(arena, word));
}

bool split_words(struct arena *arena, const char *line, struct strings *words, struct error *error)
{
    while (!scan_end(&line)) {
        struct text word = text_new(arena);
        char quote = '\0';
        for (; *line && (quote || !strchr(" \t", *line)); line++) {
            if (*line == '\\' && quote != '\'' && line[1])
                text_append(&word, ++line, 1);
            else if (*line == quote)
                quote = '\0';
            else if (!quote && strchr("'\"", *line))
                quote = *line;
            else
                text_append(&word, line, 1);
        }
        if (quote)
            return FAIL(error, "a %c quote is not closed", quote);
        APPEND(arena, *words, word.data);
    }
    return true;
}
