#include "loaders/formats/tables/text_tables.h"

#include <string.h>

#include "core/base/limits.h"
#include "loaders/formats/tables/aligned.h"
#include "loaders/formats/tables/readers.h"

enum {
    MARKED_SAMPLE = 1 << 18,
    ALIGNED_SAMPLE = 1 << 16,
    ALIGNED_SAMPLE_LINES = 200,
};

static const PmPageReader READERS[] = {pm_read_embedded, pm_read_html, pm_read_latex, pm_read_drawn};

static size_t read_marked(PmPage *page, size_t at)
{
    size_t next = at;
    for (size_t i = 0; next == at && i < G_N_ELEMENTS(READERS); i++)
        next = READERS[i](page, at);
    return next;
}

static void close_aligned(void *reader)
{
    pm_aligned_reader_close(reader);
}

/* `aligned` may be NULL. */
static void read_page(PmPage *page, bool with_marked, PmAlignedReader *aligned)
{
    page->before_telling = aligned ? close_aligned : NULL;
    page->data = aligned;
    for (size_t at = 0, next; at < page->lines->len && !page->outline->fault; at = MAX(next, at + 1)) {
        next = with_marked ? read_marked(page, at) : at;
        next = next == at && aligned ? pm_read_aligned(aligned, at) : next;
    }
    /* Only the first lines after the last table can be about it. */
    pm_page_take(page, MIN(page->told + 100, page->lines->len), page->lines->len);
}

bool pm_find_text_tables(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    size_t length;
    const char *text = pm_stream_peek(source->stream, PM_LARGEST_DOCUMENT + 1, &length);
    if (length > PM_LARGEST_DOCUMENT)
        return pm_fail(error,
                       "%s: is over the limit of %d MB for a document or aligned text; save its table as CSV",
                       source->path, PM_LARGEST_DOCUMENT >> 20);
    g_autoptr(PmOutline) outline = pm_outline_new(source->path, request);
    g_autoptr(PmPage) page = pm_page_new(outline, text, strlen(text));
    if (strlen(text) < length)
        return pm_fail(error, "%s:%u: holds NUL bytes; was the file damaged?", source->path,
                       page->lines->len);
    PmAlignedReader aligned = pm_aligned_reader(page);
    read_page(page, true, &aligned);
    return pm_outline_finish(outline, grids, error);
}

static PmMatch match_of(const char *text, size_t length, bool is_marked)
{
    g_autoptr(PmOutline) outline = pm_outline_new("", NULL);
    g_autoptr(PmPage) page = pm_page_new(outline, text, length);
    PmAlignedReader aligned = is_marked ? (PmAlignedReader){0} : pm_aligned_reader(page);
    read_page(page, is_marked, is_marked ? NULL : &aligned);
    size_t rows = 0, lines = 0;
    for (size_t i = 0; i < outline->grids->len; i++)
        rows += ((PmGrid *)outline->grids->pdata[i])->rows->len + 2;
    for (size_t at = 0; at < page->lines->len; at++) {
        const char *words = pm_page_words(page, at);
        lines += *words && pm_after_comment_mark(words) == words && !pm_is_rule(words);
    }
    PmMatch match = outline->fault ? PM_MATCH_POSSIBLE : pm_grids_match(outline->grids);
    return 2 * rows > lines ? match : MIN(match, PM_MATCH_POSSIBLE);
}

PmMatch pm_marked_tables_match(PmStream *stream)
{
    static const char *const signs[] = {"|",    "\xe2\x94", "\xe2\x95", "<t", "<T",
                                        "\\\\", "-table::", "```",      "#+"};
    size_t length;
    const char *text = pm_stream_peek(stream, MARKED_SAMPLE, &length);
    length = MIN(length, MARKED_SAMPLE);
    for (size_t i = 0; strnlen(text, length) == length && i < G_N_ELEMENTS(signs); i++)
        if (memmem(text, length, signs[i], strlen(signs[i])))
            return match_of(text, length, true);
    return PM_MATCH_NO;
}

PmMatch pm_aligned_tables_match(PmStream *stream)
{
    size_t length;
    const char *text = pm_stream_peek(stream, ALIGNED_SAMPLE, &length);
    length = MIN(length, ALIGNED_SAMPLE);
    for (size_t i = 0, lines = 0; i < length; i++)
        if (text[i] == '\n' && ++lines == ALIGNED_SAMPLE_LINES)
            length = i + 1;
    PmMatch match = match_of(text, strnlen(text, length), false);
    /* Only under a header are rows before a NUL a damaged table, and no binary file. */
    return strnlen(text, length) == length || match == PM_MATCH_LIKELY ? match : PM_MATCH_NO;
}
