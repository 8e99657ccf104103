#include "case/grammar/grammar.h"

#include "support/order.h"
#include "support/text.h"

#include <stdlib.h>

static int compare_with_entry(const void *value, const void *entry)
{
    return compare_numbers(*(const uint32_t *)value, ((const struct grammar_entry *)entry)->value);
}

const struct grammar_entry *grammar_find(const struct grammar_table *table, uint32_t value)
{
    return bsearch(&value, table->entries, table->count, sizeof *table->entries,
                   compare_with_entry);
}

const struct grammar_entry *grammar_named(const struct grammar_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (same_string(name, table->entries[i].name))
            return &table->entries[i];
    return NULL;
}

const char *grammar_name(const struct grammar_table *table, uint32_t value)
{
    const struct grammar_entry *entry = grammar_find(table, value);
    return entry ? entry->name : "(newer than spirvet's SPIRV-Headers)";
}
