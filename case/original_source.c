#include "case/original_source.h"

static struct strings strings_copy(struct arena *arena, struct strings strings)
{
    struct strings copy = {0};
    for (size_t i = 0; i < strings.count; i++)
        APPEND(arena, copy, arena_strdup(arena, strings.items[i]));
    return copy;
}

const struct original_source *original_source_copy(struct arena *arena,
                                                   const struct original_source *source)
{
    if (!source)
        return NULL;
    struct original_source *copy = arena_copy(arena, source, sizeof *source);
    const char **const strings[] = {&copy->text,       &copy->options, &copy->folders,
                                    &copy->no_module,  &copy->probe,   &copy->build_doubt,
                                    &copy->value_doubt};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = *strings[i] ? arena_strdup(arena, *strings[i]) : NULL;
    copy->branches = strings_copy(arena, source->branches);
    copy->extensions = strings_copy(arena, source->extensions);
    return copy;
}

const char *source_build_options(struct arena *arena, const struct original_source *source,
                                 const char *options)
{
    if (!source)
        return options;
    const char *const parts[] = {source->options, source->folders, options};
    struct text all = text_new(arena);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i] && *parts[i])
            text_add(&all, "%s%s", all.length ? " " : "", parts[i]);
    return all.data;
}
