#include "runner/symbols.h"

#include "oracle/execution.h"
#include "oracle/logs/crash_report.h"
#include "oracle/logs/function_name.h"
#include "support/scan.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LIBRARIES = 64 };

struct function_symbol {
    uint64_t start, size;
    const char *name;
};

// A sorted copy of the symbols: libdw searches them one by one, in a mapping of a file that a
// driver's developer may overwrite.
struct library {
    struct arena arena;
    const char *path;
    uint64_t fingerprint;
    struct function_symbol *functions; // none if the file here is not the one that the worker had
    size_t count;
};

static struct {
    pthread_mutex_t lock;
    struct library libraries[MOST_LIBRARIES];
    size_t loads;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool has_fingerprint(Dwfl_Module *module, uint64_t expected)
{
    Elf *elf = dwfl_module_getelf(module, &(GElf_Addr){0});
    size_t size = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
    uint64_t fingerprint = 0;
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++)
        if (is_in_fingerprint(segment.p_type) && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            fingerprint = fingerprint_add(
                fingerprint, (struct bytes){file + segment.p_offset, segment.p_filesz});
    return fingerprint != 0 && fingerprint == expected;
}

// Linkers fold equal functions into one, which must get the same name every time.
static int compare_functions(const void *left, const void *right)
{
    const struct function_symbol *a = left;
    const struct function_symbol *b = right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : strcmp(a->name, b->name);
}

static void copy_functions(struct library *library, Dwfl_Module *module)
{
    const int count = dwfl_module_getsymtab(module);
    if (count <= 0)
        return;
    library->functions = NEW(&library->arena, struct function_symbol, (size_t)count);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            library->functions[library->count++] = (struct function_symbol){
                start, symbol.st_size, arena_strdup(&library->arena, name)};
    }
    qsort(library->functions, library->count, sizeof *library->functions, compare_functions);
}

static void load(struct library *library)
{
    // Looks in /usr/lib/debug/.build-id. dwfl_standard_find_debuginfo() would ask debuginfod too.
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    const int file = open(library->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module =
        session ? dwfl_report_elf(session, "", library->path, file, 0, true) : NULL;
    if (!module)
        close(file);
    else if (has_fingerprint(module, library->fingerprint))
        copy_functions(library, module);
    dwfl_end(session);
}

static const struct library *cached_library(const char *path, uint64_t fingerprint)
{
    for (size_t i = 0; i < MIN(cache.loads, MOST_LIBRARIES); i++)
        if (cache.libraries[i].fingerprint == fingerprint &&
            same_string(cache.libraries[i].path, path))
            return &cache.libraries[i];
    struct library *library = &cache.libraries[cache.loads++ % MOST_LIBRARIES];
    arena_free(&library->arena);
    *library = (struct library){.fingerprint = fingerprint};
    library->path = arena_strdup(&library->arena, path);
    load(library);
    return library;
}

static const char *symbol_at(const struct library *library, uint64_t offset)
{
    size_t after = 0;
    for (size_t end = library->count; after < end;) {
        const size_t middle = after + (end - after) / 2;
        if (library->functions[middle].start <= offset)
            after = middle + 1;
        else
            end = middle;
    }
    const struct function_symbol *function = after ? &library->functions[after - 1] : NULL;
    return function && offset - function->start < function->size ? function->name : "";
}

static const char *hidden_symbol(struct arena *arena, const struct strings *report,
                                 const char *path, uint64_t offset)
{
    for (size_t i = 0; i < report->count; i++) {
        const char *cursor = report->items[i];
        uint64_t fingerprint = 0;
        if (scan_literal(&cursor, LIBRARY_MARKER) &&
            scan_number(&cursor, UINT64_MAX, &fingerprint) && *cursor == ' ' &&
            same_string(cursor + 1, path)) {
            pthread_mutex_lock(&cache.lock);
            const char *symbol =
                arena_strdup(arena, symbol_at(cached_library(path, fingerprint), offset));
            pthread_mutex_unlock(&cache.lock);
            return symbol;
        }
    }
    return "";
}

// "" if there is nothing to add to the line.
static const char *frame_name(struct arena *arena, const struct strings *report, size_t index)
{
    const char *line = report->items[index];
    const char *open = strrchr(line, '(');
    if (!open || !ends_with(line, "]"))
        return "";
    const char *cursor = open + 1;
    uint64_t offset = 0;
    if (!scan_literal(&cursor, "+") || !scan_number(&cursor, UINT64_MAX, &offset))
        return function_name(arena, arena_string(arena, open + 1, strcspn(open + 1, "+)")));
    // A return address can lie past its function's end. The first frame is the return from a signal
    // handler; neither such a frame nor the one that it interrupted was reached by a call.
    const char *signal_return = report->items[1];
    const bool is_exact =
        same_string(line, signal_return) || same_string(report->items[index - 1], signal_return);
    const char *path = arena_string(arena, line, (size_t)(open - line));
    return function_name(arena, hidden_symbol(arena, report, path, offset - !is_exact));
}

const char *symbols_name_stack(struct arena *arena, const char *output, const char *scratch)
{
    const char *marker = strstr(output, CRASH_MARKER);
    if (!marker)
        return output;
    const struct strings report = split_lines(arena, marker);
    struct text text = text_new(arena);
    text_append(&text, output, (size_t)(marker - output));
    text_add(&text, "%s\n", report.items[0]);
    for (size_t i = 1; i < report.count; i++) {
        const char *line = report.items[i];
        const char *address = strrchr(line, '[');
        if (starts_with(line, LIBRARY_MARKER))
            continue;
        if (address && starts_with(line, scratch)) {
            text_add(&text, "%s %.*s\n", address, (int)(address - line), line);
        } else {
            const char *name = frame_name(arena, &report, i);
            text_add(&text, "%s%s%s\n", line, *name ? " " : "", name);
        }
    }
    return text.data;
}
