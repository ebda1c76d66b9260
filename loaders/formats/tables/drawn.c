#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/tables/block_tables.h"
#include "loaders/formats/tables/markup.h"
#include "loaders/formats/tables/readers.h"
#include "loaders/parse/csv_reader.h"

/* What a data frame prints under its names. */
#define TYPES \
    "|---|i8|i16|i32|i64|u8|u16|u32|u64|f32|f64|str|bool|cat|int32|int64|double|float|varchar|Int64|" \
    "Float64|String"

typedef struct {
    char *text;
    size_t start, end; /* in characters, of the bars on its two sides */
} Cell;

static void clear_cell(void *cell)
{
    g_free(((Cell *)cell)->text);
}

/* A table may be quoted, or stand in comments. */
static const char *words_of(const PmPage *page, size_t at)
{
    const char *words = pm_page_words(page, at), *inner = words + strspn(words, "#> ");
    return pm_bar_length(inner) || pm_is_rule(inner) ? inner : words;
}

static bool has_bar(const char *text)
{
    while (*(text += strcspn(text, "|\xe2")) && !pm_bar_length(text))
        text++;
    return *text;
}

/* Not one of the rules under a heading, or between the columns of aligned text. */
static bool is_drawn_rule(const char *text)
{
    return pm_is_rule(text) ? strpbrk(text, "|+\xe2") != NULL
                            : strchr(text, '|') && strchr(text, '-') && !text[strspn(text, "|-: ")] &&
                                  !strstr(text, "| - |");
}

static GArray *split(const char *line)
{
    GArray *cells = g_array_new(false, false, sizeof(Cell));
    g_array_set_clear_func(cells, clear_cell);
    const char *start = line + pm_bar_length(line), *end = line + strlen(line);
    size_t position = start > line, opening = 0;
    for (const char *at = start; start < end && at <= end && cells->len <= PM_MOST_KEYS; at++) {
        size_t bar = at > line && at[-1] == '\\' ? 0 : pm_bar_length(at);
        if (bar || at == end) {
            g_autofree char *written = g_strndup(start, (size_t)(at - start));
            g_array_append_vals(cells, &(Cell){pm_markup_text(written), opening, position}, 1);
            opening = position;
            start = at + bar;
        }
        position += (*at & 0xC0) != 0x80;
    }
    return cells;
}

static const Cell *cell_at(const GArray *cells, size_t index)
{
    return &g_array_index(cells, Cell, index);
}

/* Where a row has fewer cells and its bars stand under some of those of the widest, cells span columns. */
static size_t columns_spanned(const GArray *widest, size_t column, const Cell *cell)
{
    if (column >= widest->len || cell_at(widest, column)->start != cell->start)
        return 1;
    for (size_t i = column; i < widest->len && cell_at(widest, i)->end <= cell->end; i++)
        if (cell_at(widest, i)->end == cell->end)
            return i - column + 1;
    return 1;
}

static bool are_types(const GArray *cells)
{
    bool any = false;
    for (size_t i = 0; i < cells->len; i++) {
        if (pm_word_index(cell_at(cells, i)->text, TYPES) < 0 && !pm_is_rule(cell_at(cells, i)->text))
            return false;
        any |= *cell_at(cells, i)->text != '\0';
    }
    return any;
}

/* With `goes_on`, the line holds more text for the cells of the last row. */
static void add_line(PmBlock *block, const GArray *cells, const GArray *widest, size_t line, bool goes_on)
{
    if (!goes_on)
        pm_block_add_row(block, line);
    for (size_t i = 0, column = 0; i < cells->len && !block->outline->fault; i++) {
        const Cell *cell = cell_at(cells, i);
        size_t columns = cells->len < widest->len ? columns_spanned(widest, column, cell) : 1;
        const char *above = pm_block_cell(block, block->rows->len - 1, column);
        g_autofree char *text = g_strconcat(above, *above ? " " : "", cell->text, NULL);
        if (*cell->text && !pm_is_rule(cell->text) && strlen(above) < 1000)
            pm_block_span(block, column, text, columns, 1);
        column += columns;
    }
}

static bool holds_number(const GArray *cells)
{
    for (size_t i = 0; i < cells->len; i++)
        if (pm_cell_is_amount(cell_at(cells, i)->text))
            return true;
    return false;
}

static void read_table(PmPage *page, size_t from, size_t to)
{
    g_autoptr(GArray) widest = split("");
    size_t inner_rules = 0;
    bool is_framed = true;
    for (size_t at = from; at < to; at++) {
        bool is_rule = is_drawn_rule(words_of(page, at));
        g_autoptr(GArray) cells = split(is_rule || at > from + 100 ? "" : words_of(page, at));
        inner_rules += is_rule && at > from && at + 1 < to;
        if (cells->len > widest->len) {
            g_array_unref(widest);
            widest = g_steal_pointer(&cells);
            is_framed = pm_bar_length(words_of(page, at));
        }
    }
    g_autoptr(PmBlock) block = pm_block_new(page->outline, '|');
    bool follows_rule = true;
    for (size_t at = from; at < to && !page->outline->fault; at++) {
        if (is_drawn_rule(words_of(page, at))) {
            if (at + 1 < to && (!block->header_rows || (strchr(words_of(page, at), '=') && at < from + 8 &&
                                                        block->rows->len <= 3 && inner_rules > 2)))
                block->header_rows = block->rows->len;
            follows_rule = true;
            continue;
        }
        g_autoptr(GArray) cells = split(words_of(page, at));
        /* Where each row has a rule, a cell may take several lines. */
        bool goes_on = !follows_rule && block->rows->len && inner_rules > 2 && cells->len == widest->len &&
                       !holds_number(cells) && (!block->header_rows || inner_rules + 1 >= (to - from) / 3);
        /* Without a frame, a line that starts with a bar has an empty cell before it. */
        if (!is_framed && pm_bar_length(words_of(page, at)) && cells->len < widest->len)
            g_array_prepend_vals(cells, &(Cell){g_strdup(""), 0, 0}, 1);
        if (!are_types(cells))
            add_line(block, cells, widest, at + 1, goes_on);
        follows_rule = false;
    }
    pm_area_add_tables(pm_block_area(block), false);
}

size_t pm_read_drawn(PmPage *page, size_t at)
{
    const char *first = words_of(page, at), *second = words_of(page, at + 1);
    bool is_framed = pm_bar_length(first) && pm_bar_length(second);
    bool has_rule = is_drawn_rule(first) ? has_bar(second) : has_bar(first) && pm_is_rule(second);
    if (!is_framed && !has_rule && !(has_bar(first) && is_drawn_rule(second)))
        return at;
    size_t end = at + 1;
    while (has_bar(words_of(page, end)) ||
           (pm_is_rule(words_of(page, end)) && has_bar(words_of(page, end - 1))))
        end++;
    pm_page_take(page, at, end);
    read_table(page, at, end);
    return end;
}
