#include "support/columns.h"

#include <pthread.h>
#include <stdint.h>
#include <wchar.h>

static locale_t utf8;

static void open_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t utf8_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_utf8);
    return utf8;
}

struct extent {
    size_t bytes, columns;
};

// The longest start of the line that fits.
static struct extent measure(const char *line, size_t most_columns)
{
    const locale_t previous = uselocale(utf8_locale());
    struct extent extent = {0};
    for (const size_t length = strlen(line); extent.bytes < length;) {
        wchar_t character = 0;
        const size_t left = length - extent.bytes;
        const size_t size = mbrtowc(&character, line + extent.bytes, left, &(mbstate_t){0});
        const int width = size <= left ? wcwidth(character) : -1;
        const size_t columns = extent.columns + (width < 0 ? 1 : (size_t)width);
        if (columns > most_columns)
            break;
        extent = (struct extent){extent.bytes + (size <= left ? size : 1), columns};
    }
    uselocale(previous);
    return extent;
}

size_t columns_of(const char *line)
{
    return measure(line, SIZE_MAX).columns;
}

const char *columns_clip(struct arena *arena, const char *line, size_t columns)
{
    const char *mark = columns_of(line) > columns && columns >= strlen("...") ? "..." : "";
    char *clipped =
        arena_format(arena, "%.*s%s", (int)measure(line, columns - strlen(mark)).bytes, line, mark);
    for (char *tab = clipped; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return clipped;
}

const char *columns_pad(struct arena *arena, const char *line, size_t columns)
{
    const char *clipped = columns_clip(arena, line, columns);
    return arena_format(arena, "%s%*s", clipped, (int)(columns - columns_of(clipped)), "");
}
