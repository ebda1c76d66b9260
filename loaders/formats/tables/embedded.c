#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/tables/block_tables.h"
#include "loaders/formats/tables/markup.h"
#include "loaders/formats/tables/readers.h"
#include "loaders/formats/tables/sheet.h"
#include "loaders/parse/csv_dialect.h"
#include "loaders/tables/tables.h"

#define LIST_TABLE ".. list-table::"
#define CSV_TABLE ".. csv-table::"

static size_t indent_of(const PmPage *page, size_t at)
{
    return strspn(pm_page_line(page, at), " \t");
}

/* Takes the directive with what is indented under it, and returns the line after that. */
static size_t take_directive(PmPage *page, size_t at)
{
    size_t end = at + 1;
    while (end < page->lines->len &&
           (!*pm_page_line(page, end) || indent_of(page, end) > indent_of(page, at)))
        end++;
    pm_page_take(page, at, end);
    g_autofree char *caption = pm_markup_text(strstr(pm_page_line(page, at), "::") + 2);
    if (*caption)
        pm_outline_caption(page->outline, caption);
    return end;
}

/* The value of an option such as ":header:" on this line, or NULL. */
static const char *option_on(const PmPage *page, size_t at, const char *name)
{
    const char *words = pm_page_words(page, at);
    return g_str_has_prefix(words, name) ? words + strlen(name) + strspn(words + strlen(name), " ") : NULL;
}

static bool is_item(const char *text)
{
    return *text && strchr("*-+", *text) && (text[1] == ' ' || !text[1]);
}

static size_t read_list_table(PmPage *page, size_t at)
{
    size_t end = take_directive(page, at), row_indent = 0, column = 0;
    g_autoptr(PmBlock) block = pm_block_new(page->outline, '|');
    while (++at < end && !page->outline->fault) {
        const char *words = pm_page_words(page, at), *header_rows = option_on(page, at, ":header-rows:");
        block->header_rows = header_rows ? g_ascii_strtoull(header_rows, NULL, 10) : block->header_rows;
        if (is_item(words) && (!row_indent || indent_of(page, at) == row_indent)) {
            row_indent = indent_of(page, at);
            pm_block_add_row(block, at + 1);
            words += 1 + strspn(words + 1, " ");
            column = 0;
        }
        column += is_item(words);
        if (!column || !block->rows->len)
            continue;
        const char *before = pm_block_cell(block, block->rows->len - 1, column - 1);
        g_autofree char *joined = g_strdup_printf("%.1000s %s", before, words + is_item(words));
        g_autofree char *text = pm_markup_text(joined);
        pm_block_put(block, block->rows->len - 1, column - 1, text);
    }
    pm_area_add_tables(pm_block_area(block), false);
    return end;
}

static size_t read_csv_table(PmPage *page, size_t at)
{
    size_t end = take_directive(page, at);
    g_autoptr(GString) text = g_string_new(NULL);
    char separator = ',';
    for (size_t line = at + 1; line < end; line++) {
        const char *header = option_on(page, line, ":header:"), *delimiter = option_on(page, line, ":delim:");
        const char *words = pm_page_words(page, line);
        if (delimiter && *delimiter)
            separator = (char)(strcmp(delimiter, "tab") == 0 ? '\t' : delimiter[1] ? ' ' : *delimiter);
        g_string_append_printf(text, "%s\n", header ? header : *words == ':' ? "" : words);
    }
    pm_sheet_read_text(page->outline, text->str, text->len, separator, at + 2);
    return end;
}

/* Aligned text in it is left to its own reader. */
static size_t read_code(PmPage *page, size_t at, const char *closing)
{
    size_t end = at + 1;
    while (end < page->lines->len && g_ascii_strncasecmp(pm_page_words(page, end), closing, strlen(closing)))
        end++;
    pm_page_take(page, at, at + 1);
    page->fence_end = end + 1;
    const char *text = pm_page_text_from(page, at + 1);
    size_t length = (size_t)(pm_page_text_from(page, end) - text);
    g_autofree char *sample = g_strndup(text, MIN(length, 1 << 16));
    char separator =
        pm_csv_layout_by_numbers(sample, strlen(sample), pm_names_have_count_and_measure).separator;
    if (!separator || !strchr(",;", separator))
        return at + 1;
    pm_page_take(page, at, end);
    pm_sheet_read_text(page->outline, text, length, separator, at + 2);
    return end;
}

size_t pm_read_embedded(PmPage *page, size_t at)
{
    static const char *const fences[][2] = {{"```", "```"}, {"#+begin_", "#+end_"}};
    const char *words = pm_page_words(page, at);
    for (size_t i = 0; at >= page->fence_end && i < G_N_ELEMENTS(fences); i++)
        if (g_ascii_strncasecmp(words, fences[i][0], strlen(fences[i][0])) == 0 && !strstr(words + 3, "```"))
            return read_code(page, at, fences[i][1]);
    if (g_str_has_prefix(words, LIST_TABLE))
        return read_list_table(page, at);
    return g_str_has_prefix(words, CSV_TABLE) ? read_csv_table(page, at) : at;
}
