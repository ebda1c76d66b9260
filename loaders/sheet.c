#include "loaders/sheet.h"

#include <math.h>
#include <string.h>

#include "core/notes.h"
#include "core/text.h"

#define SUMMARY_WORDS \
    "average|averages|avg|mean|median|total|totals|grand total|subtotal|sum|min|max|minimum|maximum|" \
    "stddev|stdev|std|std dev|std. dev"

enum {
    SAMPLE_BYTES = 1 << 18
};

/* The header may be longer than the sample, so it is read from the stream. */
static size_t split_at(PmSheet *sheet, size_t offset)
{
    for (size_t wanted = offset + 1;;) {
        size_t available;
        const char *text = pm_stream_peek(sheet->stream, wanted, &available);
        size_t used = pm_record_split(sheet->row, text + offset, available - offset, sheet->layout.separator);
        if (offset + used < available || available < wanted)
            return used;
        wanted = 2 * available + 1;
    }
}

static void pass_record(PmSheet *sheet)
{
    sheet->data_offset += split_at(sheet, sheet->data_offset);
    sheet->next_line += sheet->row->lines;
}

static void read_units(PmSheet *sheet)
{
    do
        pass_record(sheet);
    while (sheet->row->length && pm_record_is_blank(sheet->row));
    for (size_t i = 0; i < sheet->header->len; i++) {
        const char *cell = pm_record_cell(sheet->row, i);
        if (pm_seconds_in_bracketed_unit(cell) == 0)
            continue;
        g_autofree char *name = sheet->header->pdata[i];
        sheet->header->pdata[i] = g_strdup_printf(strchr("([", *cell) ? "%s %s" : "%s (%s)", name, cell);
    }
}

static void read_header(PmSheet *sheet)
{
    pass_record(sheet);
    sheet->header = pm_layout_names(sheet->row, sheet->layout.separator, sheet->layout.width);
    sheet->width = sheet->header->len;
    sheet->header_cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < sheet->row->cells->len; i++)
        g_ptr_array_add(sheet->header_cells, g_strdup(pm_record_cell(sheet->row, i)));
    if (sheet->layout.has_units)
        read_units(sheet);
}

static PmSheet *open_sheet(const char *path, PmStream *stream, PmHeaderTest test,
                           PmLayout (*find)(const char *, size_t, PmHeaderTest))
{
    size_t length;
    const char *text = pm_stream_peek(stream, SAMPLE_BYTES, &length);
    /* What comes before a NUL decides, so that a damaged table is told from a binary file. */
    PmLayout layout = find(text, strlen(text), test);
    if (!layout.separator || (strlen(text) < length && !layout.has_header))
        return NULL;
    PmSheet *sheet = g_new(PmSheet, 1);
    *sheet = (PmSheet){.path = path,
                       .stream = stream,
                       .layout = layout,
                       .width = layout.width,
                       .row = pm_record_new(),
                       .title = layout.title,
                       .next_line = layout.line,
                       .data_offset = layout.offset};
    if (layout.has_header)
        read_header(sheet);
    return sheet;
}

PmSheet *pm_sheet_find(const char *path, PmStream *stream, PmHeaderTest is_header)
{
    return open_sheet(path, stream, is_header, pm_layout_by_header);
}

PmSheet *pm_sheet_find_numbers(const char *path, PmStream *stream, PmHeaderTest is_evident)
{
    return open_sheet(path, stream, is_evident, pm_layout_by_numbers);
}

void pm_sheet_free(PmSheet *sheet)
{
    g_clear_pointer(&sheet->header, g_ptr_array_unref);
    g_clear_pointer(&sheet->header_cells, g_ptr_array_unref);
    pm_record_free(sheet->row);
    g_free(sheet);
}

void pm_sheet_settle_decimal_mark(PmSheet *sheet, char given)
{
    if (given)
        sheet->layout.decimal_mark = given;
    else if (sheet->layout.mark_is_assumed)
        pm_note("%s: a point is read as the decimal mark; if it groups thousands, add --decimal-mark comma",
                sheet->path);
}

/* As in files that were joined with cat. */
static bool repeats_header(const PmSheet *sheet)
{
    const GPtrArray *names = sheet->header_cells;
    for (size_t i = 0; names && i < MAX(names->len, sheet->row->cells->len); i++) {
        const char *cell = pm_record_cell(sheet->row, i);
        if (g_ascii_strcasecmp(cell + pm_bom_length(cell), i < names->len ? names->pdata[i] : "") != 0)
            return false;
    }
    return names != NULL;
}

/* Rows under such a header would be read by the first one's columns and units. */
static bool is_another_header(const PmSheet *sheet)
{
    const PmRecord *row = sheet->row;
    if (!sheet->header || row->filled < 2 ||
        (sheet->layout.separator == ' ' && row->filled != sheet->header_cells->len))
        return false;
    for (size_t i = 0; i < row->cells->len; i++)
        if (pm_cell_is_numeric(pm_record_cell(row, i)))
            return false;
    for (size_t i = 0; i < sheet->header_cells->len; i++)
        for (size_t k = 0; k < MIN(row->cells->len, 8); k++)
            if (*pm_record_cell(row, k) && strcmp(pm_record_cell(row, k), sheet->header_cells->pdata[i]) == 0)
                return true;
    return false;
}

void pm_sheet_take_title(PmSheet *sheet)
{
    g_autofree char *title = pm_record_text(sheet->row);
    if (*title)
        sheet->title = pm_intern(title);
}

/* A full row that starts with a name such as "#pragma omp" is data. A comment in words is a title. */
static bool take_comment(PmSheet *sheet)
{
    const char *first = pm_record_cell(sheet->row, 0);
    if (*first != '#')
        return false;
    bool has_own_cell = sheet->layout.separator == ' ' && !first[1];
    bool is_row =
        sheet->row->cells->len - has_own_cell == sheet->width && pm_count_numeric(sheet->row) > has_own_cell;
    if (is_row && !strchr("# ", first[1]))
        return false;
    if (is_row)
        pm_note("%s:%zu: skipped a row that is commented out", sheet->path, sheet->line);
    else
        pm_sheet_take_title(sheet);
    return true;
}

static bool check_record(const PmSheet *sheet, GError **error)
{
    if (memchr(sheet->row->text, '\0', sheet->row->length))
        return pm_fail(error, "%s:%zu: holds NUL bytes; was the file damaged?", sheet->path, sheet->line);
    if (sheet->row->open_quote)
        return pm_fail(error, "%s:%zu: a quote is never closed; is the file cut off?", sheet->path,
                       sheet->line);
    return true;
}

bool pm_sheet_next(PmSheet *sheet, GError **error)
{
    pm_stream_skip(sheet->stream, sheet->data_offset);
    sheet->data_offset = 0;
    for (size_t used; (used = split_at(sheet, 0));) {
        pm_stream_skip(sheet->stream, used);
        sheet->line = sheet->next_line;
        sheet->next_line += sheet->row->lines;
        if (!check_record(sheet, error))
            return false;
        if (pm_record_is_blank(sheet->row) || repeats_header(sheet) || take_comment(sheet))
            continue;
        if (is_another_header(sheet))
            return pm_fail(error,
                           "%s:%zu: a second header differs from that on line %zu; give each table a file",
                           sheet->path, sheet->line, sheet->layout.line);
        if (!sheet->row->terminated)
            pm_note("%s:%zu: the last line has no line end; check that the file is not cut off", sheet->path,
                    sheet->line);
        return true;
    }
    return false;
}

bool pm_sheet_first(PmSheet *sheet, GError **error)
{
    return pm_sheet_next(sheet, error) ||
           (!*error && pm_fail(error, "%s: has a header but no rows; is the file cut off?", sheet->path));
}

int pm_header_column(const GPtrArray *header, const char *names)
{
    for (size_t i = 0; i < header->len; i++) {
        const char *name = header->pdata[i];
        if (pm_word_index(name + strspn(name, "# "), names) >= 0)
            return (int)i;
    }
    return -1;
}

bool pm_is_summary_label(const char *cell)
{
    if (!*cell || !g_ascii_isalpha(*cell))
        return false;
    size_t length = strlen(cell);
    g_autofree char *word = g_strndup(cell, length - (strchr(".:", cell[length - 1]) != NULL));
    return pm_word_index(word, SUMMARY_WORDS) >= 0;
}

bool pm_sheet_skips_summary(const PmSheet *sheet, int rank, int required)
{
    bool is_summary = pm_is_summary_label(pm_sheet_cell(sheet, rank)) ||
                      (!*pm_sheet_cell(sheet, required) && pm_is_summary_label(pm_sheet_cell(sheet, 0)));
    if (is_summary)
        pm_note("%s:%zu: skipped a row that sums up others", sheet->path, sheet->line);
    return is_summary;
}

bool pm_sheet_check_width(const PmSheet *sheet, bool exactly, GError **error)
{
    size_t cells = sheet->row->cells->len, named = sheet->width;
    while (cells > named && !*pm_record_cell(sheet->row, cells - 1))
        cells--;
    while (named > cells && sheet->header && !*(const char *)sheet->header->pdata[named - 1])
        named--;
    if (cells == named || (cells < named && !exactly))
        return true;
    const char *advice =
        cells < named ? "is the file cut off?" : "put quotes around cells that hold the separator";
    if (sheet->layout.separator == ' ')
        advice = "blanks separate them, so put quotes around names and cells of several words";
    return pm_fail(error, "%s:%zu: the row has %zu cell%s and %s %zu; %s", sheet->path, sheet->line, cells,
                   pm_plural(cells), sheet->header ? "the header has" : "the others have", named, advice);
}

bool pm_sheet_refuse_cell(const PmSheet *sheet, size_t column, PmCellKind kind, const char *wanted,
                          GError **error)
{
    const char *cell = pm_record_cell(sheet->row, column);
    if (kind == PM_CELL_AMBIGUOUS)
        return pm_fail_usage(error,
                             "%s:%zu: '%s' may hold decimals or thousands; add --decimal-mark point or "
                             "--decimal-mark comma",
                             sheet->path, sheet->line, cell);
    const char *name = sheet->header && column < sheet->header->len ? sheet->header->pdata[column] : "";
    g_autofree char *place = g_strdup_printf(*name ? "column %zu (%.60s)" : "column %zu%s", column + 1, name);
    if (!*cell)
        return pm_fail(error, "%s:%zu: %s is empty and must be %s; fill it in or remove the row", sheet->path,
                       sheet->line, place, wanted);
    return pm_fail(error, "%s:%zu: '%.60s' in %s is not %s; correct it or remove the row", sheet->path,
                   sheet->line, cell, place, wanted);
}

bool pm_sheet_forgive(bool skip_damaged, GError **error)
{
    if (!skip_damaged || (*error)->code != PM_ERROR_INPUT)
        return false;
    pm_warn("skipped %s", (*error)->message);
    g_clear_error(error);
    return true;
}

bool pm_sheet_read_id(const PmSheet *sheet, int column, int *id, GError **error)
{
    double number = 0;
    if (column >= 0) {
        const char *cell = pm_record_cell(sheet->row, (size_t)column);
        PmCellKind kind = pm_cell_number(cell, sheet->layout.decimal_mark, &number);
        if (kind != PM_CELL_NUMBER || number < 0 || number > G_MAXINT || number != floor(number))
            return pm_sheet_refuse_cell(sheet, (size_t)column, kind, "the number of a rank or thread", error);
    }
    *id = (int)number;
    return true;
}

bool pm_sheet_read_value(const PmSheet *sheet, size_t column, double seconds_a_unit, double *value,
                         GError **error)
{
    const char *cell = pm_record_cell(sheet->row, column);
    PmCellKind kind = seconds_a_unit == 0
                          ? pm_cell_number(cell, sheet->layout.decimal_mark, value)
                          : pm_cell_seconds(cell, sheet->layout.decimal_mark, seconds_a_unit, value);
    return kind == PM_CELL_NUMBER || pm_sheet_refuse_cell(sheet, column, kind, "a finite number", error);
}

bool pm_sheet_refuse_repeated_name(const PmSheet *sheet, const char *name, GError **error)
{
    return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one", sheet->path,
                   sheet->layout.line, name);
}
