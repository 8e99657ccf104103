#include "support/shell.h"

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
