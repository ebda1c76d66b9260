#include "loaders/formats/tables/aligned.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/formats/tables/aligned_header.h"
#include "loaders/formats/tables/block_tables.h"
#include "loaders/parse/csv_reader.h"
#include "loaders/tables/labels.h"

enum {
    LINES_TO_SAMPLE = 200,
    WIDEST_PAGE = 4000, /* in characters, of text whose columns are known by their places */
    MOST_LINES_BETWEEN = 3,
};

typedef enum {
    NO_ROW,
    WEAK_ROW, /* such as "8 failed", which is one only among others */
    ROW,
} RowKind;

/* Neighbouring lines that hold rows. */
typedef struct {
    size_t from, to;
    GArray *columns; /* PmWord */
    GArray *(*split)(const char *line, const GArray *columns);
} Rows;

static RowKind kind_of(const char *line)
{
    if (!strpbrk(line, G_CSET_DIGITS) || pm_after_comment_mark(line) != line)
        return NO_ROW;
    g_autoptr(GArray) words = pm_words_of(line);
    size_t numbers = pm_words_count_numbers(words);
    const char *first = words->len ? pm_word(words, 0)->text : "";
    g_autoptr(GArray) phrases = numbers >= 2 && 3 * numbers < words->len ? pm_phrases_of(words) : NULL;
    if (numbers >= 2 && (!phrases || phrases->len > 2 || words->len < 8))
        return ROW;
    if (numbers == 1 && words->len == 2 && !g_ascii_isdigit(*first) &&
        pm_label_with_count(first, false).count)
        return ROW;
    bool leads = (g_ascii_isdigit(*first) && pm_cell_is_numeric(first)) || pm_is_summary_label(first) ||
                 pm_names_serial_version(first);
    return leads && words->len <= 8 ? WEAK_ROW : NO_ROW;
}

/* "n=100 m=2" or "size 100 steps 10" above bare numbers is the title of those. */
static RowKind kind_at(const PmPage *page, size_t at)
{
    const char *line = pm_page_words(page, at), *below = pm_page_words(page, at + 1);
    RowKind kind = kind_of(line);
    if (kind != ROW || !g_ascii_isalpha(*line) || !*below ||
        below[strspn(below, G_CSET_DIGITS ".,eE+- \t")] || pm_is_rule(below))
        return kind;
    g_autoptr(GArray) words = pm_words_of(line);
    for (size_t i = 1; i < words->len; i++)
        if (g_ascii_isdigit(*pm_word(words, i)->text) && g_ascii_isdigit(*pm_word(words, i - 1)->text))
            return ROW;
    return pm_names_count_in(pm_word(words, 0)->text) && !strchr(pm_word(words, 0)->text, '=') ? ROW : NO_ROW;
}

PmAlignedReader pm_aligned_reader(PmPage *page)
{
    size_t rows = 0, others = 0;
    for (size_t at = 0; at < page->lines->len && rows + others < LINES_TO_SAMPLE; at++) {
        const char *words = pm_page_words(page, at);
        if (*words && pm_after_comment_mark(words) == words && !pm_is_filler(words))
            ++*(kind_of(words) == NO_ROW ? &others : &rows);
    }
    return (PmAlignedReader){.page = page, .is_mostly_rows = rows && rows + 1 > others};
}

static GArray *split_at_blanks(const char *line, G_GNUC_UNUSED const GArray *columns)
{
    return pm_words_of(line);
}

static GArray *split_at_wide_gaps(const char *line, G_GNUC_UNUSED const GArray *columns)
{
    g_autoptr(GArray) words = pm_words_of(line);
    return pm_phrases_of(words);
}

static GArray *split_by_place(const char *line, const GArray *columns)
{
    g_autoptr(GArray) words = pm_words_of(line);
    GArray *cells = pm_words_new();
    for (size_t i = 0; i < columns->len; i++)
        g_array_append_vals(cells, &(PmWord){g_strdup(""), pm_word(columns, i)->start, 0, true}, 1);
    for (size_t i = 0, column = 0; i < words->len; i++) {
        while (column + 1 < columns->len && pm_word(columns, column + 1)->start < pm_word(words, i)->end)
            column++;
        pm_word_extend(pm_word(cells, column), pm_word(words, i));
    }
    return cells;
}

static bool is_sampled(const PmPage *page, Rows rows, size_t at)
{
    return at < MIN(rows.to, rows.from + LINES_TO_SAMPLE) && kind_of(pm_page_words(page, at)) == ROW;
}

/* The columns of the width that most rows have. Returns how many rows have another. */
static size_t find_usual_columns(const PmPage *page, Rows *rows)
{
    g_autoptr(GHashTable) rows_of_width = g_hash_table_new(NULL, NULL);
    size_t usual = 0, most = 0, all = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t at = rows->from; at < MIN(rows->to, rows->from + LINES_TO_SAMPLE); at++) {
            g_autoptr(GArray) cells =
                is_sampled(page, *rows, at) ? rows->split(pm_page_line(page, at), NULL) : NULL;
            void *width = GSIZE_TO_POINTER(cells ? cells->len : 0);
            size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(rows_of_width, width)) + 1;
            if (cells && pass == 0) {
                g_hash_table_insert(rows_of_width, width, GSIZE_TO_POINTER(count));
                usual = count > most ? cells->len : usual;
                most = MAX(most, count);
                all++;
            } else if (cells && cells->len == usual && !rows->columns) {
                rows->columns = g_steal_pointer(&cells);
            }
            for (size_t i = 0; pass == 1 && cells && cells->len == usual && i < usual; i++) {
                PmWord *column = pm_word(rows->columns, i);
                column->start = MIN(column->start, pm_word(cells, i)->start);
                column->end = MAX(column->end, pm_word(cells, i)->end);
            }
        }
    return all - most;
}

static void cover(bool *covered, const char *line)
{
    g_autoptr(GArray) words = pm_words_of(line);
    for (size_t i = 0; i < words->len; i++)
        for (size_t k = pm_word(words, i)->start; k < MIN(pm_word(words, i)->end, WIDEST_PAGE); k++)
            covered[k] = true;
}

/* Two numbers in one cell show that the rows are not aligned after all. */
static bool parts_numbers(const PmPage *page, Rows rows)
{
    for (size_t at = rows.from; at < MIN(rows.to, rows.from + LINES_TO_SAMPLE); at++) {
        g_autoptr(GArray) cells =
            is_sampled(page, rows, at) ? split_by_place(pm_page_line(page, at), rows.columns) : NULL;
        for (size_t i = 0; cells && i < cells->len; i++) {
            g_autoptr(GArray) words = pm_words_of(pm_word(cells, i)->text);
            if (words->len > 1 && pm_words_count_numbers(words) == words->len)
                return false;
        }
    }
    return true;
}

/* A column ends where all rows are blank. `guide` is a rule or a header, whose words lie within columns. */
static bool find_columns_by_place(const PmPage *page, Rows *rows, const char *guide)
{
    bool covered[WIDEST_PAGE + 1] = {false};
    cover(covered, guide);
    for (size_t at = rows->from; at < MIN(rows->to, rows->from + LINES_TO_SAMPLE); at++)
        if (is_sampled(page, *rows, at))
            cover(covered, pm_page_line(page, at));
    g_autoptr(GArray) columns = pm_words_new();
    for (size_t k = 0; k < WIDEST_PAGE; k++) {
        if (covered[k] && (!k || !covered[k - 1]))
            g_array_append_vals(columns, &(PmWord){g_strdup(""), k, k, true}, 1);
        if (covered[k])
            pm_word(columns, columns->len - 1)->end = k + 1;
    }
    Rows placed = {rows->from, rows->to, columns, split_by_place};
    if (columns->len < 2 || covered[WIDEST_PAGE - 1] || !parts_numbers(page, placed))
        return false;
    g_clear_pointer(&rows->columns, g_array_unref);
    rows->columns = g_steal_pointer(&columns);
    rows->split = split_by_place;
    return true;
}

/* The ways to part the rows into cells, the surest first. False if this one does not suit them. */
static bool find_columns(const PmPage *page, Rows *rows, int way)
{
    const char *above = rows->from > page->told ? pm_page_line(page, rows->from - 1) : "";
    g_autoptr(GArray) strokes = pm_words_of(pm_is_rule(above) ? above : "");
    g_clear_pointer(&rows->columns, g_array_unref);
    rows->split = way == 2 ? split_at_wide_gaps : split_at_blanks;
    switch (way) {
    case 0:
        return strokes->len > 1 && find_columns_by_place(page, rows, above) &&
               rows->columns->len == strokes->len;
    case 1:
    case 2:
        return !find_usual_columns(page, rows) && rows->columns && rows->columns->len > 1 &&
               (way == 1 || pm_words_count_numbers(rows->columns) >= 2);
    case 3:
        return find_columns_by_place(page, rows, "");
    case 4:
        return strokes->len < 2 && find_columns_by_place(page, rows, above);
    default:
        find_usual_columns(page, rows);
        return true;
    }
}

/* The first way under which a header fits, or else the first that suits the rows. */
static PmAlignedHeader find_layout(const PmPage *page, Rows *rows)
{
    enum {
        WAYS = 6
    };
    int first = -1;
    size_t tried = 0;
    for (int way = 0; way < WAYS; way++) {
        if (!find_columns(page, rows, way))
            continue;
        first = first < 0 ? way : first;
        if (rows->columns->len == tried)
            continue;
        tried = rows->columns->len;
        PmAlignedHeader header = pm_find_aligned_header(page, rows->from, rows->to, rows->columns);
        if (header.rows->len && (way == first || header.is_evident || (header.is_laid_out && way + 1 < WAYS)))
            return header;
        pm_aligned_header_clear(&header);
    }
    find_columns(page, rows, first);
    return pm_find_aligned_header(page, rows->from, rows->to, rows->columns);
}

/* In aligned text a missing cell moves the others. */
static bool check_width(const PmOutline *outline, size_t at, size_t cells, size_t width, GError **error)
{
    return cells == width ||
           pm_fail(
               error,
               "%s:%zu: the row has %zu cells and the others have %zu; blanks separate them, so put quotes "
               "around cells of several words, and a dash into empty ones",
               outline->path, at + 1, cells, width);
}

/* Words may follow the last number of a row. */
static bool ends_in_remark(const GArray *cells, const GArray *columns)
{
    if (cells->len <= columns->len || pm_cell_is_amount(pm_word(cells, columns->len)->text))
        return false;
    for (size_t i = 0; i < columns->len; i++)
        if (pm_cell_is_amount(pm_word(cells, i)->text) != pm_cell_is_amount(pm_word(columns, i)->text))
            return false;
    return pm_cell_is_amount(pm_word(cells, columns->len - 1)->text);
}

/* The first run often has no speedup and no efficiency. */
static bool lacks_only_ratios(const PmAlignedReader *reader, size_t cells, size_t width)
{
    for (size_t i = cells; reader->first_row && i < width; i++)
        if (!pm_has_word(pm_block_cell(reader->block, 0, i), "speedup|speed|efficiency|eff|ratio"))
            return false;
    return reader->first_row && cells < width;
}

static void add_rows(PmAlignedReader *reader, Rows rows)
{
    PmPage *page = reader->page;
    PmOutline *outline = page->outline;
    PmBlock *block = reader->block;
    for (size_t at = rows.from; at < rows.to && !outline->fault; at++) {
        const char *words = pm_page_words(page, at);
        if (pm_is_filler(words))
            continue;
        g_autoptr(GArray) cells = rows.split(pm_page_line(page, at), rows.columns);
        if (cells->len != rows.columns->len && kind_of(words) == ROW &&
            !ends_in_remark(cells, rows.columns) &&
            !lacks_only_ratios(reader, cells->len, rows.columns->len)) {
            if (outline->request && !pm_is_summary_label(pm_word(cells, 0)->text) &&
                !check_width(outline, at, cells->len, rows.columns->len, &outline->fault))
                pm_csv_forgive(outline->request->skip_damaged, &outline->fault);
            continue;
        }
        pm_block_add_row(block, at + 1);
        for (size_t i = 0; i < MIN(cells->len, rows.columns->len); i++)
            pm_block_put(block, block->rows->len - 1, i, pm_word(cells, i)->text);
    }
    const char *end = pm_page_text_from(page, rows.to);
    if (outline->request && rows.to == page->lines->len && end[-1] != '\n')
        pm_note("%s:%zu: the last line has no line end; check that the file is not cut off", outline->path,
                rows.to);
}

/* The last line of text among these names the rows below. */
static void add_section(PmAlignedReader *reader, size_t from, size_t to)
{
    for (size_t at = to; at-- > from;) {
        const char *line = pm_page_words(reader->page, at), *words = pm_after_comment_mark(line);
        if (words > line && kind_of(words) == ROW && !strpbrk(words, G_CSET_a_2_z)) {
            if (reader->page->outline->request)
                pm_note("%s:%zu: skipped a row that is commented out", reader->page->outline->path, at + 1);
        } else if (*words && !pm_is_filler(words)) {
            pm_block_add_row(reader->block, at + 1);
            pm_block_span(reader->block, 0, words, 2, 1);
            return;
        }
    }
}

void pm_aligned_reader_close(PmAlignedReader *reader)
{
    if (reader->block)
        pm_area_add_tables(pm_block_area(reader->block), true);
    g_clear_pointer(&reader->block, pm_block_free);
    g_clear_pointer(&reader->columns, g_array_unref);
}

static bool follows_closely(const PmPage *page, size_t at)
{
    size_t lines = 0;
    for (size_t i = page->told; i < at && lines <= MOST_LINES_BETWEEN; i++) {
        const char *words = pm_page_words(page, i);
        if (g_str_has_prefix(words, "```") || g_str_has_prefix(words, "## "))
            return false;
        lines += *words && *words != '#' && !pm_is_filler(words);
    }
    return lines <= MOST_LINES_BETWEEN && at - page->told < 100;
}

/* pandas and R print the columns that do not fit as a second block, with the same labels on its rows. */
static bool is_wrapped(const PmAlignedReader *reader, Rows rows, const PmAlignedHeader *header)
{
    const PmBlock *block = reader->block;
    if (!block || header->rows->len != reader->first_row || !header->rows->len ||
        rows.to - rows.from != block->rows->len - reader->first_row || header->from > reader->page->told + 1)
        return false;
    const GPtrArray *names = header->rows->pdata[0];
    if (*(char *)names->pdata[0] || *pm_block_cell(block, 0, 0) ||
        strcmp(names->pdata[1], pm_block_cell(block, 0, 1)) == 0)
        return false;
    for (size_t at = rows.from; at < rows.to; at++) {
        g_autoptr(GArray) cells = rows.split(pm_page_line(reader->page, at), rows.columns);
        if (!cells->len ||
            strcmp(pm_word(cells, 0)->text, pm_block_cell(block, reader->first_row + at - rows.from, 0)) != 0)
            return false;
    }
    return true;
}

static void add_wrapped(PmAlignedReader *reader, Rows rows, const PmAlignedHeader *header)
{
    size_t before = reader->block->width - 1;
    for (size_t row = 0; row < reader->block->rows->len; row++) {
        g_autoptr(GArray) cells =
            row < reader->first_row
                ? NULL
                : rows.split(pm_page_line(reader->page, rows.from + row - reader->first_row), rows.columns);
        const GPtrArray *names = cells ? NULL : header->rows->pdata[row];
        for (size_t i = 1; i < (cells ? cells->len : names->len); i++)
            pm_block_put(reader->block, row, before + i, cells ? pm_word(cells, i)->text : names->pdata[i]);
    }
}

static void open_table(PmAlignedReader *reader, Rows rows, const PmAlignedHeader *header)
{
    PmPage *page = reader->page;
    pm_page_take(page, header->from, header->to);
    if (header->remark && *header->remark)
        g_string_append_printf(page->outline->prose, "%s\n", header->remark);
    PmBlock *block = reader->block = pm_block_new(page->outline, ' ');
    for (size_t row = 0; row < header->rows->len; row++) {
        const GPtrArray *names = header->rows->pdata[row];
        pm_block_add_row(block, header->from + 1);
        for (size_t i = 0; i < names->len; i++)
            pm_block_put(block, row, i, names->pdata[i]);
    }
    block->header_rows = reader->first_row = header->rows->len;
    reader->columns = g_array_ref(rows.columns);
    reader->is_evident = header->is_evident;
    add_section(reader, header->to, rows.from);
}

static bool is_table(const PmAlignedReader *reader, Rows rows, const PmAlignedHeader *header)
{
    g_autoptr(GArray) first = rows.split(pm_page_line(reader->page, rows.from), rows.columns);
    bool is_numbers = 2 * pm_words_count_numbers(first) > rows.columns->len;
    bool is_apart = reader->is_mostly_rows || rows.from < reader->page->fence_end;
    if (header->is_evident)
        return header->is_laid_out || is_apart || is_numbers;
    if (header->rows->len)
        return is_apart || (header->is_laid_out && is_numbers && rows.to > rows.from + 1);
    return is_numbers && (reader->is_mostly_rows ||
                          (rows.to > rows.from + 1 && pm_names_count_in(pm_word(first, 0)->text)));
}

static Rows find_rows(const PmPage *page, size_t at)
{
    Rows rows = {.from = at, .to = at + 1};
    while (rows.from > page->told && kind_of(pm_page_words(page, rows.from - 1)) == WEAK_ROW &&
           !pm_is_summary_label(pm_page_words(page, rows.from - 1)))
        rows.from--;
    for (size_t next = rows.to; next < page->lines->len && next < rows.to + 2; next++) {
        const char *words = pm_page_words(page, next);
        if (kind_at(page, next) != NO_ROW)
            rows.to = next + 1;
        else if (!pm_is_filler(words))
            break;
    }
    return rows;
}

/* The search for a header is slow, and prose and logs have many lines with two numbers. Such a line alone is
 * a row only if it is mostly numbers, or has wide gaps, or lies right under what may be its header. */
static bool is_sentence(const PmPage *page, Rows rows)
{
    g_autoptr(GArray) words = pm_words_of(pm_page_line(page, rows.from)), phrases = pm_phrases_of(words);
    if (rows.to > rows.from + 1 || phrases->len > 2 || 2 * pm_words_count_numbers(words) >= words->len)
        return false;
    g_autoptr(GArray) above = pm_words_of(pm_page_line(page, rows.from - 1));
    return above->len != words->len || pm_words_count_numbers(above);
}

size_t pm_read_aligned(PmAlignedReader *reader, size_t at)
{
    PmPage *page = reader->page;
    if (kind_at(page, at) != ROW)
        return at;
    Rows rows = find_rows(page, at);
    if (!(reader->block && page->told + 2 >= rows.from) && is_sentence(page, rows))
        return rows.to;
    g_auto(PmAlignedHeader) header = find_layout(page, &rows);
    bool has_own_header =
        header.rows->len && (header.is_evident || header.is_laid_out || !reader->is_evident);
    g_autoptr(GArray) first = rows.split(pm_page_line(page, at), rows.columns);
    if (is_wrapped(reader, rows, &header)) {
        add_wrapped(reader, rows, &header);
    } else if (reader->block && !has_own_header && rows.columns->len == reader->columns->len &&
               pm_words_count_numbers(first) + 1 >= pm_words_count_numbers(reader->columns) &&
               follows_closely(page, rows.from)) {
        add_section(reader, page->told, rows.from);
        add_rows(reader, rows);
    } else if (is_table(reader, rows, &header)) {
        open_table(reader, rows, &header);
        add_rows(reader, rows);
    } else {
        g_array_unref(rows.columns);
        return rows.to;
    }
    page->told = rows.to;
    g_array_unref(rows.columns);
    return rows.to;
}
