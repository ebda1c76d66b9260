/* HTML as people write it is no XML: tags need not be closed, and attributes need no quotes. */
#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/tables/block_tables.h"
#include "loaders/formats/tables/markup.h"
#include "loaders/formats/tables/readers.h"

#define HEADINGS "h1|h2|h3|h4|h5|h6"
#define PARAGRAPHS "p|div|li|br|summary|figcaption|pre|title|body"

enum {
    DEEPEST_TABLE = 8,
    LONGEST_TAG = 4000,
};

typedef struct {
    PmBlock *block;
    size_t column, columns, rows; /* of the cell that is open */
    bool in_row, in_cell, in_head, has_data;
} Table;

typedef struct {
    PmPage *page;
    GString *text;
    Table tables[DEEPEST_TABLE]; /* a page may be laid out as a table with others in it */
    size_t depth;
    bool in_title;
} Reader;

typedef struct {
    char name[16];
    bool closes;
    const char *start, *end;
} Tag;

static bool is(const Tag *tag, const char *names)
{
    return pm_word_index(tag->name, names) >= 0;
}

/* False if the < is text. A comment, a script or a footnote's mark ends where its content does. */
static bool read_tag(const char *at, Tag *tag)
{
    *tag = (Tag){.closes = at[1] == '/', .start = at};
    const char *name = at + 1 + tag->closes;
    if (!g_ascii_isalpha(*name) && *name != '!')
        return false;
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    memcpy(tag->name, name, MIN(length, sizeof tag->name - 1));
    g_autofree char *closing =
        !tag->closes && is(tag, "script|style") ? g_strconcat("</", tag->name, NULL) : NULL;
    const char *last = strncmp(at, "<!--", 4) == 0 ? strstr(at, "-->")
                       : closing                   ? strcasestr(at, closing)
                                                   : at;
    last = last ? last + strcspn(last, ">") : at + strlen(at);
    tag->end = last + (*last != '\0');
    return true;
}

static size_t span_of(const Tag *tag, const char *name)
{
    g_autofree char *text = g_strndup(tag->start, (size_t)MIN(tag->end - tag->start, LONGEST_TAG));
    const char *at = strcasestr(text, name);
    at = at ? at + strlen(name) : "1";
    return MIN(g_ascii_strtoull(at + strspn(at, " =\"'"), NULL, 10), G_MAXINT32);
}

static char *take_text(Reader *reader)
{
    char *text = pm_squeeze_spaces(g_strdup(reader->text->str));
    g_string_truncate(reader->text, 0);
    return text;
}

static void close_cell(Reader *reader, Table *table)
{
    g_autofree char *written = take_text(reader), *text = pm_settle_superscripts(written);
    if (table->in_cell)
        table->column = pm_block_span(table->block, table->column, text, table->columns, table->rows);
    table->in_cell = false;
}

static void open_cell(Reader *reader, Table *table, const Tag *tag)
{
    PmBlock *block = table->block;
    if (!table->in_row) {
        pm_block_add_row(block, pm_page_line_of(reader->page, tag->start) + 1);
        table->column = pm_block_free_column(block, 0);
    }
    table->in_row = table->in_cell = true;
    table->columns = span_of(tag, "colspan");
    table->rows = span_of(tag, "rowspan");
    /* The header is the rows in a thead, or those with only th. */
    table->has_data |= is(tag, "td") && !table->in_head;
    block->header_rows = table->has_data ? MIN(block->header_rows, block->rows->len - 1) : block->rows->len;
}

static void close_table(Reader *reader)
{
    Table *table = &reader->tables[--reader->depth];
    close_cell(reader, table);
    pm_area_add_tables(pm_block_area(table->block), false);
    pm_block_free(table->block);
}

static void follow_outside_cell(Reader *reader, const Tag *tag)
{
    if (!is(tag, HEADINGS "|" PARAGRAPHS "|caption|table") || (reader->in_title && is(tag, PARAGRAPHS)))
        return;
    g_autofree char *text = take_text(reader);
    PmOutline *outline = reader->page->outline;
    if (tag->closes && is(tag, HEADINGS))
        pm_outline_heading(outline, (size_t)(tag->name[1] - '1'), text);
    else if (tag->closes && is(tag, "caption"))
        pm_outline_caption(outline, text);
    else if (!is(tag, "title"))
        pm_outline_prose(outline, text);
    reader->in_title = !tag->closes && is(tag, HEADINGS "|caption");
}

static void follow(Reader *reader, const Tag *tag)
{
    Table *table = reader->depth ? &reader->tables[reader->depth - 1] : NULL;
    if (!table || !table->in_cell || (is(tag, "table") && !tag->closes))
        follow_outside_cell(reader, tag);
    if (is(tag, PARAGRAPHS))
        g_string_append_c(reader->text, ' ');
    /* Else 12<sup>1</sup> would be 121. */
    if (is(tag, "sup") && !tag->closes)
        g_string_append_c(reader->text, '^');
    if (is(tag, "table") && !tag->closes && reader->depth < DEEPEST_TABLE)
        reader->tables[reader->depth++] = (Table){.block = pm_block_new(reader->page->outline, '|')};
    else if (table && is(tag, "table"))
        close_table(reader);
    else if (table && is(tag, "td|th|tr|thead|tbody|tfoot")) {
        close_cell(reader, table);
        table->in_row &= is(tag, "td|th");
        table->in_head = is(tag, "thead|tbody") ? is(tag, "thead") && !tag->closes : table->in_head;
        if (is(tag, "td|th") && !tag->closes)
            open_cell(reader, table, tag);
    }
}

size_t pm_read_html(PmPage *page, size_t at)
{
    Tag tag;
    const char *words = pm_page_words(page, at), *place = pm_page_text_from(page, at);
    if (at < page->fence_end || *words != '<')
        return at;
    g_autofree char *name = g_strndup(words + 1, strspn(words + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS));
    if (words[1] != '!' && !strstr(words, "</") &&
        pm_word_index(name,
                      HEADINGS "|" PARAGRAPHS
                               "|html|head|meta|link|script|style|table|center|figure|details|ul|img") < 0 &&
        !strcasestr(words, "<table"))
        return at;
    pm_page_take(page, at, at);
    g_autoptr(GString) text = g_string_new(NULL);
    Reader reader = {.page = page, .text = text};
    while (*place && !page->outline->fault && (*place != '\n' || reader.depth || reader.in_title)) {
        if (*place == '<' && read_tag(place, &tag)) {
            follow(&reader, &tag);
            place = tag.end;
            /* What follows may be aligned text. */
            if (is(&tag, "pre") && !tag.closes && !reader.depth &&
                !strcasestr(pm_page_line(page, at), "</pre"))
                break;
            continue;
        }
        size_t length = 1 + strcspn(place + 1, "<\n");
        pm_append_html_text(text, place, length);
        place += length;
    }
    if (reader.depth && !*place && page->outline->request)
        pm_fail(pm_outline_fault(page->outline), "%s:%zu: the table has no </table>; is the file cut off?",
                page->outline->path, at + 1);
    while (reader.depth)
        close_table(&reader);
    pm_outline_prose(page->outline, pm_squeeze_spaces(text->str));
    size_t end = MAX(pm_page_line_of(page, place), at) + 1;
    pm_page_take(page, at, end);
    return end;
}
