#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/tables/block_tables.h"
#include "loaders/formats/tables/markup.h"
#include "loaders/formats/tables/readers.h"

#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z

enum {
    MOST_JOINTS = 64,
    FARTHEST_CAPTION = 2000, /* in bytes after a table */
    LONGEST_ARGUMENT = 2000,
};

typedef struct {
    const char *start, *end;
} Piece;

typedef struct {
    PmPage *page;
    PmBlock *block;
    const char *joints[MOST_JOINTS]; /* by column, what joins it to the next, as in r@{.}l */
    size_t column;
    bool in_row;
} Table;

static bool at_command(const char *at, const char *names)
{
    g_autofree char *name = *at == '\\' ? g_strndup(at + 1, strspn(at + 1, LETTERS)) : NULL;
    return name && pm_word_index(name, names) >= 0;
}

/* What stands in the next braces, past any options. Moves `at` past them. */
static Piece read_argument(const char **at)
{
    const char *start = *at + strspn(*at, " \t\n"), *end = start + strnlen(start, LONGEST_ARGUMENT);
    while (*start == '[')
        start = pm_latex_group_end(start, end);
    if (*start != '{')
        return (Piece){start, start};
    *at = pm_latex_group_end(start, end);
    return (Piece){start + 1, MAX(*at - 1, start + 1)};
}

static Piece argument_of(const char *command)
{
    command += 1 + strspn(command + 1, LETTERS "*");
    return read_argument(&command);
}

static char *text_of(Piece piece)
{
    return pm_latex_text(piece.start, (size_t)(piece.end - piece.start));
}

static const char *find_in(Piece piece, const char *text)
{
    return memmem(piece.start, (size_t)(piece.end - piece.start), text, strlen(text));
}

static void read_columns(Table *table, Piece spec)
{
    size_t columns = 0;
    for (const char *at = spec.start; at < spec.end && columns < MOST_JOINTS;) {
        char c = *at++;
        g_autofree char *text = text_of(read_argument(&at));
        if (c == '@' && columns && *text && (strchr(".,:", *text) || g_str_has_prefix(text, "\xc2\xb1")))
            table->joints[columns - 1] = pm_intern(text);
        columns += g_ascii_isalpha(c) != 0;
    }
}

/* The columns with each *{3}{r} written out. */
static char *repeat_columns(Piece spec)
{
    GString *whole = g_string_new(NULL);
    for (const char *at = spec.start; at < spec.end;) {
        if (*at != '*') {
            g_string_append_c(whole, *at++);
            continue;
        }
        at++;
        guint64 times = g_ascii_strtoull(read_argument(&at).start, NULL, 10);
        Piece repeated = read_argument(&at);
        for (guint64 i = 0; i < MIN(times, MOST_JOINTS); i++)
            g_string_append_len(whole, repeated.start, repeated.end - repeated.start);
    }
    return g_string_free(whole, false);
}

static gint64 span_of(Piece cell, const char *command)
{
    const char *at = find_in(cell, command);
    gint64 span = at ? g_ascii_strtoll(argument_of(at).start, NULL, 10) : 1;
    return CLAMP(span, -G_MAXINT16, G_MAXINT16);
}

static void take_caption(const PmPage *page, const char *command)
{
    g_autofree char *text = text_of(argument_of(command));
    pm_outline_caption(page->outline, text);
}

static void add_cell(Table *table, Piece cell, bool ends_row)
{
    PmBlock *block = table->block;
    const char *caption = find_in(cell, "\\caption");
    if (caption)
        take_caption(table->page, caption);
    if (!block->header_rows && (find_in(cell, "\\midrule") || find_in(cell, "\\hline")))
        block->header_rows = block->rows->len;
    g_autofree char *text = text_of(cell);
    if (caption || (ends_row && !table->in_row && !*text))
        return;
    if (!table->in_row) {
        pm_block_add_row(block, pm_page_line_of(table->page, cell.end) + 1);
        table->column = 0;
    }
    table->in_row = !ends_row;
    gint64 columns = MAX(span_of(cell, "\\multicolumn"), 1), rows = span_of(cell, "\\multirow");
    /* The cells under a \multirow are written, and empty. */
    if (*text)
        pm_block_span(block, table->column, text, (size_t)columns, (size_t)MAX(rows, 1));
    for (size_t up = 1; (gint64)up < -rows && up < block->rows->len; up++)
        if (!*pm_block_cell(block, block->rows->len - 1 - up, table->column))
            pm_block_put(block, block->rows->len - 1 - up, table->column, text);
        else
            break;
    table->column += (size_t)columns;
}

/* It may have an option, as in \\[2pt]. */
static const char *after_row_end(const char *at, const char *end)
{
    at += 1 + (at[1] == '\\' ? 1 : strspn(at + 1, LETTERS));
    return *at == '[' ? pm_latex_group_end(at, end) : at;
}

/* Returns where the table's \end stands, or `end`. */
static const char *read_rows(Table *table, const char *start, const char *end)
{
    size_t depth = 0;
    const char *at = start;
    while (at < end && !table->page->outline->fault && (depth || !at_command(at, "end"))) {
        bool ends_row = !depth && (strncmp(at, "\\\\", 2) == 0 || at_command(at, "tabularnewline|cr"));
        if (ends_row || (!depth && *at == '&')) {
            add_cell(table, (Piece){start, at}, ends_row);
            start = at = ends_row ? after_row_end(at, end) : at + 1;
            continue;
        }
        depth += *at == '{' || at_command(at, "begin");
        depth -= depth && (*at == '}' || at_command(at, "end"));
        at += *at == '%' ? strcspn(at, "\n") : *at == '\\' && at[1] ? 2 : 1;
    }
    at = MIN(at, end);
    add_cell(table, (Piece){MIN(start, at), at}, true);
    return at;
}

static void join_columns(const Table *table)
{
    PmBlock *block = table->block;
    for (size_t i = MIN(block->width, MOST_JOINTS); i-- > 0;)
        for (size_t row = 0; table->joints[i] && row < block->rows->len; row++) {
            const char *second = pm_block_cell(block, row, i + 1);
            g_autofree char *joined =
                g_strconcat(pm_block_cell(block, row, i), *second ? table->joints[i] : "", second, NULL);
            if (*second)
                pm_block_put(block, row, i, joined);
            pm_block_put(block, row, i + 1, "");
        }
}

/* A caption below the table names it, unless it has had one. */
static const char *read_late_caption(const PmPage *page, const char *after)
{
    Piece rest = {after, after + strnlen(after, FARTHEST_CAPTION)};
    static const char *const ends[] = {"\\end{table", "\\end{subtable", "\\begin{tab"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        rest.end = find_in(rest, ends[i]) ? find_in(rest, ends[i]) : rest.end;
    const char *caption = page->outline->has_caption ? NULL : find_in(rest, "\\caption");
    if (caption)
        take_caption(page, caption);
    return caption ? argument_of(caption).end : after;
}

static size_t read_table(PmPage *page, size_t at, Piece spec, Piece rows, bool has_end)
{
    pm_page_take(page, at, at);
    g_autoptr(PmBlock) block = pm_block_new(page->outline, '|');
    Table table = {.page = page, .block = block};
    g_autofree char *columns = repeat_columns(spec);
    read_columns(&table, (Piece){columns, columns + strlen(columns)});
    const char *end = read_rows(&table, rows.start, rows.end);
    if (has_end && end == rows.end && page->outline->request)
        pm_fail(pm_outline_fault(page->outline), "%s:%zu: the table has no \\end; is the file cut off?",
                page->outline->path, at + 1);
    end = has_end ? read_late_caption(page, end) : end - 1;
    join_columns(&table);
    pm_area_add_tables(pm_block_area(block), false);
    size_t next = MAX(pm_page_line_of(page, end), at) + 1;
    pm_page_take(page, at, next);
    return next;
}

static bool is_bare_row(const char *line)
{
    return *line != '%' && strchr(line, '&') && strstr(line, "\\\\");
}

/* As a script writes them, for \input. */
static size_t read_bare_rows(PmPage *page, size_t at)
{
    size_t end = at;
    while (is_bare_row(pm_page_words(page, end)) ||
           (end > at && (*pm_page_words(page, end) == '%' ||
                         at_command(pm_page_words(page, end), "hline|midrule|cline|cmidrule|multicolumn"))))
        end++;
    end += end > at && strchr(pm_page_line(page, end), '&');
    Piece rows = {pm_page_text_from(page, at), pm_page_text_from(page, end)};
    return end < at + 2 ? at : read_table(page, at, (Piece){0}, rows, false);
}

size_t pm_read_latex(PmPage *page, size_t at)
{
    static const char *const levels = "chapter|section|subsection|subsubsection|paragraph";
    const char *words = pm_page_words(page, at);
    if (*words == '%' || !strchr(words, '\\'))
        return at;
    const char *text = pm_page_text_from(page, at) + (words - pm_page_line(page, at));
    Piece line = {text, text + strlen(words)};
    const char *begin = find_in(line, "\\begin{tabular"), *caption = find_in(line, "\\caption");
    begin = begin ? begin : find_in(line, "\\begin{longtable");
    if (at_command(text, levels) || (caption && (!begin || caption < begin))) {
        pm_page_take(page, at, at + 1);
        g_autofree char *name = g_strndup(text + 1, strspn(text + 1, LETTERS));
        Piece title = argument_of(caption ? caption : text);
        g_autofree char *plain = text_of(title);
        if (caption)
            pm_outline_caption(page->outline, plain);
        else
            pm_outline_heading(page->outline, (size_t)pm_word_index(name, levels), plain);
        if (!begin) {
            pm_page_take(page, at, pm_page_line_of(page, title.end) + 1);
            return page->told;
        }
    }
    if (!begin)
        return read_bare_rows(page, at);
    begin += strlen("\\begin");
    Piece environment = read_argument(&begin);
    if (environment.end > environment.start && strchr("*xy", environment.end[-1]))
        read_argument(&begin); /* its width */
    Piece spec = read_argument(&begin);
    return read_table(page, at, spec, (Piece){begin, pm_page_text_from(page, page->lines->len)}, true);
}
