#include "loaders/parse/csv_reader.h"

#include <math.h>
#include <string.h>

#include "core/base/memo.h"
#include "core/base/notes.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "loaders/loader.h"

#define SUMMARY_WORDS \
    "average|averages|avg|mean|median|total|totals|grand " \
    "total|overall|all|gesamt|summe|subtotal|sum|min|max|minimum|maximum|" \
    "stddev|stdev|std|std dev|std. dev"

#define SPREADSHEET_ERRORS "#N/A|#REF!|#DIV/0!|#VALUE!|#NAME?|#NUM!|#NULL!|#NV|#BEZUG!|#WERT!"

enum {
    SAMPLE_BYTES = 1 << 18,
    LOOK_AHEAD_BYTES = 1 << 22,
    CELLS_TO_COMPARE = 100,
};

/* The header may be longer than the sample, so it is read from the stream. */
static size_t split_at(PmCsvReader *csv, size_t offset)
{
    for (size_t wanted = offset + 1;;) {
        size_t available;
        const char *text = pm_stream_peek(csv->stream, wanted, &available);
        size_t used = pm_csv_record_split(csv->row, text + offset, available - offset, csv->layout.separator);
        if (offset + used < available || available < wanted || csv->row->too_long)
            return used;
        wanted = MIN(2 * available, offset + PM_LONGEST_LINE) + 1;
    }
}

static void pass_record(PmCsvReader *csv)
{
    csv->data_offset += split_at(csv, csv->data_offset);
    csv->next_line += csv->row->lines;
}

static void read_units(PmCsvReader *csv)
{
    do
        pass_record(csv);
    while (csv->row->length && pm_csv_record_is_blank(csv->row));
    for (size_t i = 0; i < csv->header->len; i++) {
        const char *cell = pm_csv_record_cell(csv->row, i);
        if (pm_seconds_in_bracketed_unit(cell) == 0)
            continue;
        g_autofree char *name = csv->header->pdata[i];
        csv->header->pdata[i] = g_strdup_printf(strchr("([", *cell) ? "%s %s" : "%s (%s)", name, cell);
    }
}

static void read_header(PmCsvReader *csv)
{
    pass_record(csv);
    /* Its start tells the shape, and pm_csv_next comes upon it again and refuses it. */
    if (csv->row->too_long) {
        g_ptr_array_set_size(csv->row->cells, (int)MIN(csv->row->cells->len, CELLS_TO_COMPARE));
        csv->data_offset = csv->layout.offset;
        csv->next_line = csv->layout.line;
    }
    csv->header = pm_csv_layout_names(csv->row, csv->layout.separator, csv->layout.width);
    csv->width = csv->header->len;
    csv->unnamed_at_end = pm_unnamed_at_end(csv->header);
    csv->header_cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < csv->row->cells->len; i++)
        g_ptr_array_add(csv->header_cells, g_strdup(pm_csv_record_cell(csv->row, i)));
    g_ptr_array_set_size(csv->header_cells,
                         (int)(csv->header_cells->len - pm_unnamed_at_end(csv->header_cells)));
    if (csv->layout.has_units && !csv->of_words)
        read_units(csv);
}

static PmCsvReader *open_csv(const char *path, PmStream *stream, PmHeaderTest test,
                             PmCsvLayout (*find)(const char *, size_t, PmHeaderTest), bool of_words)
{
    size_t length;
    const char *text = pm_stream_peek(stream, SAMPLE_BYTES, &length);
    /* What comes before a NUL decides, so that a damaged table is told from a binary file. */
    PmCsvLayout layout = find(text, strlen(text), test);
    if (!layout.separator || (strlen(text) < length && !layout.has_header))
        return NULL;
    PmCsvReader *csv = g_new(PmCsvReader, 1);
    *csv = (PmCsvReader){.path = path,
                         .stream = stream,
                         .layout = layout,
                         .width = layout.width,
                         .row = pm_csv_record_new(),
                         .title = layout.title,
                         .next_line = layout.line,
                         .data_offset = layout.offset,
                         .of_words = of_words};
    if (layout.has_header)
        read_header(csv);
    return csv;
}

PmCsvReader *pm_csv_find(const char *path, PmStream *stream, PmHeaderTest is_header)
{
    g_autoptr(PmCsvReader) csv = open_csv(path, stream, is_header, pm_csv_layout_by_header, false);
    /* Names may since have been joined with their neighbours or with units, and loaders rely on the test. */
    return csv && is_header(csv->header) ? g_steal_pointer(&csv) : NULL;
}

PmCsvReader *pm_csv_find_numbers(const char *path, PmStream *stream, PmHeaderTest is_evident)
{
    return open_csv(path, stream, is_evident, pm_csv_layout_by_numbers, false);
}

PmCsvReader *pm_csv_find_words(const char *path, PmStream *stream, PmHeaderTest is_header)
{
    return open_csv(path, stream, is_header, pm_csv_layout_by_header, true);
}

void pm_csv_free(PmCsvReader *csv)
{
    g_clear_pointer(&csv->header, g_ptr_array_unref);
    g_clear_pointer(&csv->header_cells, g_ptr_array_unref);
    pm_csv_record_free(csv->row);
    g_free(csv);
}

/* As in files that were joined with cat. */
static bool repeats_header(const PmCsvReader *csv)
{
    const GPtrArray *names = csv->header_cells;
    for (size_t i = 0; names && i < MAX(names->len, csv->row->cells->len); i++) {
        const char *cell = pm_csv_record_cell(csv->row, i);
        if (g_ascii_strcasecmp(cell, i < names->len ? names->pdata[i] : "") != 0)
            return false;
    }
    return names != NULL;
}

/* Rows under such a header would be read by the first one's columns and units. */
static bool is_another_header(const PmCsvReader *csv)
{
    const PmCsvRecord *row = csv->row;
    if (!csv->header || csv->of_words || row->filled < 2 ||
        (csv->layout.separator == ' ' && row->filled != csv->header_cells->len))
        return false;
    for (size_t i = 0; i < row->cells->len; i++)
        if (pm_cell_is_numeric(pm_csv_record_cell(row, i)))
            return false;
    for (size_t i = 0; i < MIN(csv->header_cells->len, CELLS_TO_COMPARE); i++)
        for (size_t k = 0; k < MIN(row->cells->len, 8); k++)
            if (*pm_csv_record_cell(row, k) &&
                strcmp(pm_csv_record_cell(row, k), csv->header_cells->pdata[i]) == 0)
                return true;
    return false;
}

void pm_csv_take_title(PmCsvReader *csv)
{
    g_autofree char *title = pm_csv_record_text(csv->row);
    if (*title)
        csv->title = pm_intern(title);
}

/* A full row that starts with a name such as "#pragma omp" is data. A comment in words is a title. */
static bool take_comment(PmCsvReader *csv)
{
    const char *first = pm_csv_record_cell(csv->row, 0);
    if (*first != '#' || pm_word_index(first, SPREADSHEET_ERRORS) >= 0)
        return false;
    bool has_own_cell = csv->layout.separator == ' ' && !first[1];
    bool is_row =
        csv->row->cells->len - has_own_cell == csv->width && pm_count_numeric(csv->row) > has_own_cell;
    if (is_row && !strchr("# ", first[1]) && pm_csv_column(csv, "rank") != 0)
        return false;
    if (is_row)
        pm_note("%s:%zu: skipped a row that is commented out", csv->path, csv->line);
    else
        pm_csv_take_title(csv);
    return true;
}

static bool check_record(const PmCsvReader *csv, GError **error)
{
    if (csv->row->too_long)
        return pm_fail(error,
                       "%s:%zu: the row is over the limit of %d MB or %d cells; is a quote never closed?",
                       csv->path, csv->line, PM_LONGEST_LINE >> 20, PM_MOST_CELLS);
    if (csv->row->has_nul)
        return pm_fail(error, "%s:%zu: holds NUL bytes; was the file damaged?", csv->path, csv->line);
    if (csv->row->open_quote)
        return pm_fail(error, "%s:%zu: a quote is never closed; is the file cut off?", csv->path, csv->line);
    return true;
}

/* Files that were joined with cat may each have a byte-order mark. Empty lines are only quicker so. */
static size_t split_next(PmCsvReader *csv)
{
    size_t available;
    const char *text = pm_stream_peek(csv->stream, 3, &available);
    size_t empty_lines = 0;
    while (text[empty_lines] == '\n')
        empty_lines++;
    pm_stream_skip(csv->stream, empty_lines + pm_bom_length(text + empty_lines));
    csv->next_line += empty_lines;
    return split_at(csv, 0);
}

/* Most rows start with a word or a number, and have a whole number where the header has a name. */
static bool is_plainly_data(const PmCsvReader *csv)
{
    const GPtrArray *cells = csv->row->cells, *names = csv->header_cells;
    if (!names || !csv->row->terminated || !cells->len || !g_ascii_isalnum(*(char *)cells->pdata[0]))
        return false;
    for (size_t i = 0; i < MIN(cells->len, names->len); i++) {
        uint64_t digits = 0;
        const char *cell = cells->pdata[i], *end = pm_read_digits(cell, &digits);
        if (end > cell && !*end && *cell != *(char *)names->pdata[i])
            return true;
    }
    return false;
}

bool pm_csv_next(PmCsvReader *csv, GError **error)
{
    pm_stream_skip(csv->stream, csv->data_offset);
    csv->data_offset = 0;
    for (size_t used; (used = split_next(csv));) {
        pm_stream_skip(csv->stream, used);
        csv->line = csv->next_line;
        csv->next_line += csv->row->lines;
        if (!check_record(csv, error))
            return false;
        if (is_plainly_data(csv))
            return true;
        if (pm_csv_record_is_blank(csv->row) || repeats_header(csv) || take_comment(csv))
            continue;
        if (is_another_header(csv))
            return pm_fail(error,
                           "%s:%zu: a second header differs from that on line %zu; give each table a file",
                           csv->path, csv->line, csv->layout.line);
        if (!csv->row->terminated)
            pm_note("%s:%zu: the last line has no line end; check that the file is not cut off", csv->path,
                    csv->line);
        return true;
    }
    return false;
}

bool pm_csv_look_ahead(const PmCsvReader *csv, size_t *offset, PmCsvRecord *row)
{
    PmCsvReader ahead = *csv;
    ahead.row = row;
    size_t used = *offset < LOOK_AHEAD_BYTES ? split_at(&ahead, csv->data_offset + *offset) : 0;
    *offset += used;
    return used && !row->too_long;
}

double pm_csv_take_time_unit(PmCsvReader *csv, double given)
{
    double unit = given == 0 && csv->title ? pm_unit_in_title(csv->title) : given;
    if (given == 0 && unit != 0 && unit != 1)
        pm_note("%s: the unit of the times is taken from the title, '%.60s'", csv->path, csv->title);
    if (unit != 0)
        csv->title = NULL;
    return unit;
}

/* A title may speak of anything, such as a time step. */
static void note_unit_in_title(const PmCsvReader *csv)
{
    double unit = csv->title ? pm_time_unit(csv->title) : 0;
    if (unit == 0 || unit >= 1)
        return;
    for (size_t i = 0; csv->header && i < csv->header->len; i++)
        if (pm_time_unit(csv->header->pdata[i]) != 0)
            return;
    pm_note(
        "%s: the unit in the title '%.60s' is not applied; if it is that of the times, put it in the header",
        csv->path, csv->title);
}

bool pm_csv_first(PmCsvReader *csv, char given_mark, GError **error)
{
    PmCsvLayout *layout = &csv->layout;
    if (given_mark) {
        layout->decimal_mark = given_mark;
        layout->point_columns = layout->comma_columns = 0;
    } else {
        pm_csv_layout_note_mark(layout, csv->path);
    }
    if (!pm_csv_next(csv, error))
        return !*error && pm_fail(error, "%s: has a header but no rows; is the file cut off?", csv->path);
    if (!csv->reads_titles)
        note_unit_in_title(csv);
    return true;
}

bool pm_csv_check_key_count(const PmCsvReader *csv, GError **error)
{
    return csv->width <= PM_MOST_KEYS ||
           pm_fail(error, "%s:%zu: has %zu columns, and the limit for such a table is %d; remove some",
                   csv->path, csv->layout.line, csv->width, PM_MOST_KEYS);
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

bool pm_csv_is_result(const PmCsvReader *csv)
{
    static const char *const starts[] = {"series,cores,runs,time,",
                                         "series,cores,event,time,",
                                         "series,event,cores,time,low,",
                                         "trial,format,cores,ranks,",
                                         "rank,thread,cluster,distance,",
                                         "rank,thread,pc1,",
                                         "series,cores,time,speedup,efficiency,cost,recommended,"};
    g_autoptr(GString) header = g_string_new(NULL);
    for (size_t i = 0; csv->header && i < MIN(csv->header->len, 7); i++)
        g_string_append_printf(header, "%s,", (char *)csv->header->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(header->str, starts[i]))
            return true;
    return false;
}

bool pm_csv_has_statistics(const PmCsvReader *csv)
{
    for (size_t i = 0; csv->header && i < MIN(csv->header->len, CELLS_TO_COMPARE); i++) {
        const char *bracket = strpbrk(csv->header->pdata[i], "([");
        if (bracket && pm_word_index(bracket + 1, "max)|max]|avg)|avg]|mean)|mean]") >= 0)
            return true;
    }
    return false;
}

static bool find_summary_word(const char *cell)
{
    bool is_punctuated = g_str_has_suffix(cell, ".") || g_str_has_suffix(cell, ":");
    g_autofree char *word = g_strndup(cell, strlen(cell) - is_punctuated);
    return pm_word_index(word, SUMMARY_WORDS) >= 0;
}

static PM_DEFINE_MEMO(bool, is_summary_word, find_summary_word);

bool pm_is_summary_label(const char *cell)
{
    return g_ascii_isalpha(*cell) && is_summary_word(cell);
}

bool pm_csv_skips_labelled_row(const PmCsvReader *csv, int rank, int required)
{
    bool is_summary = pm_is_summary_label(pm_csv_cell(csv, rank)) ||
                      (!*pm_csv_cell(csv, required) && pm_is_summary_label(pm_csv_cell(csv, 0)));
    if (is_summary)
        pm_note("%s:%zu: skipped a row that sums up others", csv->path, csv->line);
    return is_summary;
}

bool pm_csv_check_width(const PmCsvReader *csv, bool exactly, GError **error)
{
    size_t cells = csv->row->cells->len, named = csv->width;
    while (cells > named && !*pm_csv_record_cell(csv->row, cells - 1))
        cells--;
    if (named > cells)
        named = MAX(cells, named - csv->unnamed_at_end);
    if (cells == named || (cells < named && !exactly))
        return true;
    const char *advice =
        cells < named ? "is the file cut off?" : "put quotes around cells that hold the separator";
    if (csv->layout.separator == ' ')
        advice = "blanks separate them, so put quotes around names and cells of several words";
    return pm_fail(error, "%s:%zu: the row has %zu cell%s and %s %zu; %s", csv->path, csv->line, cells,
                   pm_plural(cells), csv->header ? "the header has" : "the others have", named, advice);
}

bool pm_refuse_cell(PmCellPlace at, const char *cell, PmCellKind kind, const char *wanted, GError **error)
{
    if (kind == PM_CELL_AMBIGUOUS)
        return pm_fail_usage(error,
                             "%s:%zu: '%s' may hold decimals or thousands; add --decimal-mark point or "
                             "--decimal-mark comma",
                             at.path, at.line, cell);
    g_autofree char *place =
        g_strdup_printf(*at.name ? "column %zu (%.60s)" : "column %zu%s", at.column + 1, at.name);
    if (!*cell)
        return pm_fail(error, "%s:%zu: %s is empty and must be %s; fill it in or remove the row", at.path,
                       at.line, place, wanted);
    return pm_fail(error, "%s:%zu: '%.60s' in %s is not %s; correct it or remove the row", at.path, at.line,
                   pm_shown_value(at.name, cell), place, wanted);
}

bool pm_csv_refuse_cell(const PmCsvReader *csv, int column, PmCellKind kind, const char *wanted,
                        GError **error)
{
    const char *name = csv->header && column < (int)csv->header->len ? csv->header->pdata[column] : "";
    return pm_refuse_cell((PmCellPlace){csv->path, csv->line, (size_t)column, name}, pm_csv_cell(csv, column),
                          kind, wanted, error);
}

bool pm_csv_forgive(bool skip_damaged, GError **error)
{
    if (!skip_damaged || (*error)->code != PM_ERROR_INPUT)
        return false;
    pm_warn("skipped %s", (*error)->message);
    g_clear_error(error);
    return true;
}

static inline bool read_id(const PmCsvReader *csv, int column, int *id, GError **error)
{
    uint64_t digits = 0;
    const char *cell = pm_csv_cell(csv, column), *end = pm_read_digits(cell, &digits);
    *id = (int)digits;
    if (column >= 0 && (*end || end == cell || end - cell > 9)) {
        double number;
        PmCellKind kind = pm_cell_number(cell, pm_csv_mark(csv, column), &number);
        if (kind != PM_CELL_NUMBER || number < 0 || number > G_MAXINT || number != floor(number))
            return pm_csv_refuse_cell(csv, column, kind, "the number of a rank or thread", error);
        *id = (int)number;
    }
    return true;
}

bool pm_csv_read_thread(const PmCsvReader *csv, int rank, int thread, PmThread *owner, GError **error)
{
    /* The rank in a row that is cut off may be only the start of its number. */
    return (csv->row->terminated || pm_csv_check_width(csv, true, error)) &&
           read_id(csv, rank, &owner->rank, error) && read_id(csv, thread, &owner->thread, error);
}

bool pm_csv_read_any_value(PmCsvReader *csv, int column, double seconds_a_unit, double *value, GError **error)
{
    const char *cell = pm_csv_cell(csv, column);
    char mark = pm_csv_mark(csv, column);
    PmCellKind kind = seconds_a_unit == 0 ? pm_cell_number(cell, mark, value)
                                          : pm_cell_seconds(cell, mark, seconds_a_unit, value);
    if (kind != PM_CELL_NUMBER)
        return pm_csv_refuse_cell(csv, column, kind, "a finite number up to 1e100", error);
    if (*value < 0 && !csv->saw_negative) {
        pm_warn(PM_NEGATIVE_VALUES, csv->path);
        csv->saw_negative = true;
    }
    return true;
}

bool pm_csv_refuse_repeated_name(const PmCsvReader *csv, const char *name, GError **error)
{
    return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one", csv->path,
                   csv->layout.line, name);
}
