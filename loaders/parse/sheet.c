#include "loaders/parse/sheet.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/loader.h"

#define SUMMARY_WORDS \
    "average|averages|avg|mean|median|total|totals|grand total|subtotal|sum|min|max|minimum|maximum|" \
    "stddev|stdev|std|std dev|std. dev"

enum {
    SAMPLE_BYTES = 1 << 18,
    CELLS_TO_COMPARE = 100,
};

/* The header may be longer than the sample, so it is read from the stream. */
static size_t split_at(PmSheet *sheet, size_t offset)
{
    for (size_t wanted = offset + 1;;) {
        size_t available;
        const char *text = pm_stream_peek(sheet->stream, wanted, &available);
        size_t used = pm_record_split(sheet->row, text + offset, available - offset, sheet->layout.separator);
        if (offset + used < available || available < wanted || sheet->row->too_long)
            return used;
        wanted = MIN(2 * available, offset + PM_LONGEST_LINE) + 1;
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
    /* Its start tells the shape, and pm_sheet_next comes upon it again and refuses it. */
    if (sheet->row->too_long) {
        g_ptr_array_set_size(sheet->row->cells, (int)MIN(sheet->row->cells->len, CELLS_TO_COMPARE));
        sheet->data_offset = sheet->layout.offset;
        sheet->next_line = sheet->layout.line;
    }
    sheet->header = pm_layout_names(sheet->row, sheet->layout.separator, sheet->layout.width);
    sheet->width = sheet->header->len;
    sheet->unnamed_at_end = pm_unnamed_at_end(sheet->header);
    sheet->header_cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < sheet->row->cells->len; i++)
        g_ptr_array_add(sheet->header_cells, g_strdup(pm_record_cell(sheet->row, i)));
    g_ptr_array_set_size(sheet->header_cells,
                         (int)(sheet->header_cells->len - pm_unnamed_at_end(sheet->header_cells)));
    if (sheet->layout.has_units && !sheet->of_words)
        read_units(sheet);
}

static PmSheet *open_sheet(const char *path, PmStream *stream, PmHeaderTest test,
                           PmLayout (*find)(const char *, size_t, PmHeaderTest), bool of_words)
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
                       .data_offset = layout.offset,
                       .of_words = of_words};
    if (layout.has_header)
        read_header(sheet);
    return sheet;
}

PmSheet *pm_sheet_find(const char *path, PmStream *stream, PmHeaderTest is_header)
{
    g_autoptr(PmSheet) sheet = open_sheet(path, stream, is_header, pm_layout_by_header, false);
    /* Names may since have been joined with their neighbours or with units, and loaders rely on the test. */
    return sheet && is_header(sheet->header) ? g_steal_pointer(&sheet) : NULL;
}

PmSheet *pm_sheet_find_numbers(const char *path, PmStream *stream, PmHeaderTest is_evident)
{
    return open_sheet(path, stream, is_evident, pm_layout_by_numbers, false);
}

PmSheet *pm_sheet_find_words(const char *path, PmStream *stream, PmHeaderTest is_header)
{
    return open_sheet(path, stream, is_header, pm_layout_by_header, true);
}

void pm_sheet_free(PmSheet *sheet)
{
    g_clear_pointer(&sheet->header, g_ptr_array_unref);
    g_clear_pointer(&sheet->header_cells, g_ptr_array_unref);
    pm_record_free(sheet->row);
    g_free(sheet);
}

/* As in files that were joined with cat. */
static bool repeats_header(const PmSheet *sheet)
{
    const GPtrArray *names = sheet->header_cells;
    for (size_t i = 0; names && i < MAX(names->len, sheet->row->cells->len); i++) {
        const char *cell = pm_record_cell(sheet->row, i);
        if (g_ascii_strcasecmp(cell, i < names->len ? names->pdata[i] : "") != 0)
            return false;
    }
    return names != NULL;
}

/* Rows under such a header would be read by the first one's columns and units. */
static bool is_another_header(const PmSheet *sheet)
{
    const PmRecord *row = sheet->row;
    if (!sheet->header || sheet->of_words || row->filled < 2 ||
        (sheet->layout.separator == ' ' && row->filled != sheet->header_cells->len))
        return false;
    for (size_t i = 0; i < row->cells->len; i++)
        if (pm_cell_is_numeric(pm_record_cell(row, i)))
            return false;
    for (size_t i = 0; i < MIN(sheet->header_cells->len, CELLS_TO_COMPARE); i++)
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
    if (is_row && !strchr("# ", first[1]) && pm_sheet_column(sheet, "rank") != 0)
        return false;
    if (is_row)
        pm_note("%s:%zu: skipped a row that is commented out", sheet->path, sheet->line);
    else
        pm_sheet_take_title(sheet);
    return true;
}

static bool check_record(const PmSheet *sheet, GError **error)
{
    if (sheet->row->too_long)
        return pm_fail(error,
                       "%s:%zu: the row is over the limit of %d MB or %d cells; is a quote never closed?",
                       sheet->path, sheet->line, PM_LONGEST_LINE >> 20, PM_MOST_CELLS);
    if (memchr(sheet->row->text, '\0', sheet->row->length))
        return pm_fail(error, "%s:%zu: holds NUL bytes; was the file damaged?", sheet->path, sheet->line);
    if (sheet->row->open_quote)
        return pm_fail(error, "%s:%zu: a quote is never closed; is the file cut off?", sheet->path,
                       sheet->line);
    return true;
}

/* Files that were joined with cat may each have a byte-order mark. Empty lines are only quicker so. */
static size_t split_next(PmSheet *sheet)
{
    size_t available;
    const char *text = pm_stream_peek(sheet->stream, 3, &available);
    size_t empty_lines = strspn(text, "\n");
    pm_stream_skip(sheet->stream, empty_lines + pm_bom_length(text + empty_lines));
    sheet->next_line += empty_lines;
    return split_at(sheet, 0);
}

bool pm_sheet_next(PmSheet *sheet, GError **error)
{
    pm_stream_skip(sheet->stream, sheet->data_offset);
    sheet->data_offset = 0;
    for (size_t used; (used = split_next(sheet));) {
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

/* A title may speak of anything, such as a time step. */
static void note_unit_in_title(const PmSheet *sheet)
{
    double unit = sheet->title ? pm_time_unit(sheet->title) : 0;
    if (unit == 0 || unit >= 1)
        return;
    for (size_t i = 0; sheet->header && i < sheet->header->len; i++)
        if (pm_time_unit(sheet->header->pdata[i]) != 0)
            return;
    pm_note(
        "%s: the unit in the title '%.60s' is not applied; if it is that of the times, put it in the header",
        sheet->path, sheet->title);
}

bool pm_sheet_first(PmSheet *sheet, char given_mark, GError **error)
{
    PmLayout *layout = &sheet->layout;
    if (given_mark) {
        layout->decimal_mark = given_mark;
        layout->point_columns = layout->comma_columns = 0;
    } else if (layout->mark_is_assumed) {
        bool comma = layout->decimal_mark == ',';
        pm_note("%s: a %s is read as the decimal mark; if it is not, add --decimal-mark %s", sheet->path,
                comma ? "comma" : "point", comma ? "point" : "comma");
    }
    if (!pm_sheet_next(sheet, error))
        return !*error && pm_fail(error, "%s: has a header but no rows; is the file cut off?", sheet->path);
    note_unit_in_title(sheet);
    return true;
}

bool pm_sheet_check_key_count(const PmSheet *sheet, GError **error)
{
    return sheet->width <= PM_MOST_KEYS ||
           pm_fail(error, "%s:%zu: has %zu columns, and the limit for such a table is %d; remove some",
                   sheet->path, sheet->layout.line, sheet->width, PM_MOST_KEYS);
}

int pm_header_column(const GPtrArray *header, const char *names)
{
    for (size_t i = 0; i < header->len; i++) {
        const char *name = header->pdata[i];
        name += strspn(name, "# ");
        size_t length = strlen(name);
        bool says_no_unit = length > 4 && pm_word_index(name + length - 4, " [-]| (-)| [#]| (#)") >= 0;
        g_autofree char *bare = says_no_unit ? g_strndup(name, length - 4) : NULL;
        if (pm_word_index(bare ? bare : name, names) >= 0)
            return (int)i;
    }
    return -1;
}

bool pm_sheet_is_result(const PmSheet *sheet)
{
    static const char *const starts[] = {"series,cores,runs,time,",       "series,cores,event,time,",
                                         "series,event,cores,time,low,",  "trial,format,cores,ranks,",
                                         "rank,thread,cluster,distance,", "rank,thread,pc1,"};
    g_autoptr(GString) header = g_string_new(NULL);
    for (size_t i = 0; sheet->header && i < MIN(sheet->header->len, 5); i++)
        g_string_append_printf(header, "%s,", (char *)sheet->header->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(header->str, starts[i]))
            return true;
    return false;
}

bool pm_sheet_has_statistics(const PmSheet *sheet)
{
    for (size_t i = 0; sheet->header && i < MIN(sheet->header->len, CELLS_TO_COMPARE); i++) {
        const char *bracket = strpbrk(sheet->header->pdata[i], "([");
        if (bracket && pm_word_index(bracket + 1, "max)|max]|avg)|avg]|mean)|mean]") >= 0)
            return true;
    }
    return false;
}

bool pm_is_summary_label(const char *cell)
{
    if (!g_ascii_isalpha(*cell))
        return false;
    bool is_punctuated = g_str_has_suffix(cell, ".") || g_str_has_suffix(cell, ":");
    g_autofree char *word = g_strndup(cell, strlen(cell) - is_punctuated);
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
    if (named > cells)
        named = MAX(cells, named - sheet->unnamed_at_end);
    if (cells == named || (cells < named && !exactly))
        return true;
    const char *advice =
        cells < named ? "is the file cut off?" : "put quotes around cells that hold the separator";
    if (sheet->layout.separator == ' ')
        advice = "blanks separate them, so put quotes around names and cells of several words";
    return pm_fail(error, "%s:%zu: the row has %zu cell%s and %s %zu; %s", sheet->path, sheet->line, cells,
                   pm_plural(cells), sheet->header ? "the header has" : "the others have", named, advice);
}

bool pm_sheet_refuse_cell(const PmSheet *sheet, int column, PmCellKind kind, const char *wanted,
                          GError **error)
{
    const char *cell = pm_sheet_cell(sheet, column);
    if (kind == PM_CELL_AMBIGUOUS)
        return pm_fail_usage(error,
                             "%s:%zu: '%s' may hold decimals or thousands; add --decimal-mark point or "
                             "--decimal-mark comma",
                             sheet->path, sheet->line, cell);
    const char *name = sheet->header && column < (int)sheet->header->len ? sheet->header->pdata[column] : "";
    g_autofree char *place = g_strdup_printf(*name ? "column %d (%.60s)" : "column %d%s", column + 1, name);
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

static bool read_id(const PmSheet *sheet, int column, int *id, GError **error)
{
    double number = 0;
    if (column >= 0) {
        PmCellKind kind = pm_cell_number(pm_sheet_cell(sheet, column), pm_sheet_mark(sheet, column), &number);
        if (kind != PM_CELL_NUMBER || number < 0 || number > G_MAXINT || number != floor(number))
            return pm_sheet_refuse_cell(sheet, column, kind, "the number of a rank or thread", error);
    }
    *id = (int)number;
    return true;
}

bool pm_sheet_read_thread(const PmSheet *sheet, int rank, int thread, PmThread *owner, GError **error)
{
    /* The rank in a row that is cut off may be only the start of its number. */
    return (sheet->row->terminated || pm_sheet_check_width(sheet, true, error)) &&
           read_id(sheet, rank, &owner->rank, error) && read_id(sheet, thread, &owner->thread, error);
}

bool pm_sheet_read_value(PmSheet *sheet, int column, double seconds_a_unit, double *value, GError **error)
{
    const char *cell = pm_sheet_cell(sheet, column);
    char mark = pm_sheet_mark(sheet, column);
    PmCellKind kind = seconds_a_unit == 0 ? pm_cell_number(cell, mark, value)
                                          : pm_cell_seconds(cell, mark, seconds_a_unit, value);
    if (kind != PM_CELL_NUMBER)
        return pm_sheet_refuse_cell(sheet, column, kind, "a finite number up to 1e100", error);
    if (*value < 0 && !sheet->saw_negative) {
        pm_warn(PM_NEGATIVE_VALUES, sheet->path);
        sheet->saw_negative = true;
    }
    return true;
}

bool pm_sheet_refuse_repeated_name(const PmSheet *sheet, const char *name, GError **error)
{
    return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one", sheet->path,
                   sheet->layout.line, name);
}
