// All that comes from the corpus goes into the page as JSON, which the scripts show as text.
#include "corpus/report/html/page.h"

#include "case/legality/limits.h"
#include "corpus/report/html/assets.h"
#include "corpus/report/report_json.h"
#include "corpus/store/json.h"
#include "support/files.h"

#include <time.h>
#include <unistd.h>

// Of a larger file, the page holds only the start.
enum { MOST_CASE_BYTES = 1 << 20, START_BYTES = 1 << 16 };

struct page {
    const struct catalog *catalog;
    const struct invocation *invocation;
    const char *nonce;
    struct bugs bugs;
};

static json_t *case_to_json(const struct catalog *catalog, const char *file)
{
    struct arena arena = {0};
    struct text contents;
    struct error error;
    json_t *value = NULL;
    if (file_read_text(&arena, catalog_path(&arena, catalog, file), MAX_FILE_BYTES, &contents,
                       &error)) {
        const bool is_cut = contents.length > MOST_CASE_BYTES;
        const char *text =
            is_cut ? arena_string(&arena, contents.data, START_BYTES) : contents.data;
        value = json_pack("{s:o, s:b}", "text", json_text(text), "is_cut", is_cut);
    } else {
        value = json_pack("{s:s, s:o}", "text", "", "error", json_text(error.message));
    }
    arena_free(&arena);
    return value;
}

static json_t *about_to_json(const struct page *page)
{
    return json_pack("{s:o, s:o, s:o, s:s}", "program", json_text(page->invocation->program),
                     "folder", json_text(page->catalog->folder), "written", json_time(time(NULL)),
                     "version", SPIRVET_VERSION);
}

static void write_page(FILE *file, const void *context)
{
    const struct page *page = context;
    const struct json_output output = {file, page->invocation};
    fprintf(file,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "script-src 'nonce-%s'; style-src 'nonce-%s'; base-uri 'none'; form-action 'none'; "
            "require-trusted-types-for 'script'\">\n<style nonce=\"%s\">\n%s</style>\n%s",
            page->nonce, page->nonce, page->nonce, (const char *)page_style,
            (const char *)page_markup);
    fputs("<script type=\"application/json\" id=\"about\">", file);
    json_output_write(output, about_to_json(page));
    fputs("</script>\n<script type=\"application/json\" id=\"report\">", file);
    report_json(output, page->catalog, &page->bugs);
    // An element for each, so that the browser parses only those that it shows.
    for (size_t i = 0; i < page->bugs.count; i++) {
        fprintf(file, "</script>\n<script type=\"application/json\" id=\"case-%zu\">", i);
        json_output_write(output, case_to_json(page->catalog, page->bugs.items[i].row.file));
    }
    fprintf(file, "</script>\n<script type=\"module\" nonce=\"%s\">\n%s</script>\n", page->nonce,
            (const char *)page_script);
}

bool page_write(const char *path, const struct catalog *catalog,
                const struct invocation *invocation, struct error *error)
{
    uint8_t random[16];
    if (getentropy(random, sizeof random) != 0)
        return FAIL(error, "the system gives no random numbers");
    struct arena arena = {0};
    struct text nonce = text_new(&arena);
    text_add_hex(&nonce, (struct bytes){random, sizeof random});
    const struct page page = {catalog, invocation, nonce.data, catalog_bugs(&arena, catalog)};
    const bool is_written = file_write_with(path, write_page, &page, error);
    arena_free(&arena);
    return is_written;
}
