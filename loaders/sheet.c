#include "loaders/sheet.h"

#include <math.h>
#include <string.h>

#include "core/cell_text.h"
#include "core/text.h"

/* In order of preference; the blank stands for any run of blanks. */
#define SEPARATORS "\t;|, "

enum {
    SAMPLE_BYTES = 1 << 18,
    RECORDS_TO_SEARCH = 100,
    CELLS_TO_SAMPLE = 20000,
};

/* A walk over the records at the start of the text. */
typedef struct {
    const char *text;
    size_t length;
    char separator;
    size_t start, end; /* of the current record */
    size_t line, next_line, records;
} Scan;

static bool scan_next(Scan *scan, PmRecord *record)
{
    do {
        if (scan->end >= scan->length)
            return false;
        scan->start = scan->end;
        scan->end +=
            pm_record_split(record, scan->text + scan->start, scan->length - scan->start, scan->separator);
        scan->line = scan->next_line;
        scan->next_line += record->lines;
    } while (!record->filled);
    scan->records++;
    return true;
}

static Scan scan_start(const char *text, size_t length, char separator)
{
    return (Scan){
        .text = text, .length = length, .separator = separator, .end = pm_bom_length(text), .next_line = 1};
}

static size_t count_numeric(const PmRecord *record)
{
    size_t count = 0;
    for (size_t i = 0; i < MIN(record->cells->len, RECORDS_TO_SEARCH); i++)
        count += pm_cell_is_numeric(pm_record_cell(record, i));
    return count;
}

static bool is_data(const PmRecord *record)
{
    return *pm_record_cell(record, 0) != '#' && count_numeric(record) >= 2;
}

/* Where a table lies. A scan with no text marks a missing header. */
typedef struct {
    Scan header, data;
    size_t score;
} Layout;

static Layout find_by_header(Scan scan, PmRecord *record, PmHeaderTest is_header)
{
    while (scan.records < RECORDS_TO_SEARCH && scan_next(&scan, record))
        if (is_header(record))
            return (Layout){scan, scan, 1};
    return (Layout){0};
}

/* The width that most rows of numbers have; a title such as "nodes,4,cores,8" has another. */
static size_t usual_width(Scan scan, PmRecord *record, size_t *score)
{
    size_t numbers_at_width[RECORDS_TO_SEARCH + 1] = {0}, usual = 0;
    while (scan.records < RECORDS_TO_SEARCH && scan_next(&scan, record)) {
        size_t width = MIN(record->cells->len, RECORDS_TO_SEARCH);
        if (is_data(record))
            numbers_at_width[width] += count_numeric(record);
        if (numbers_at_width[width] > numbers_at_width[usual])
            usual = width;
    }
    *score = numbers_at_width[usual];
    return usual;
}

/* The header is the last of the widest rows of words above the numbers. */
static Layout find_by_numbers(Scan scan, PmRecord *record)
{
    Layout layout = {.data = scan};
    size_t width = usual_width(scan, record, &layout.score), most_words = 2;
    while (layout.score && scan_next(&scan, record)) {
        size_t cells = MIN(record->cells->len, RECORDS_TO_SEARCH);
        if (is_data(record) && (cells == width || layout.header.text))
            break;
        bool comment = scan.separator == ' ' && strcmp(pm_record_cell(record, 0), "#") == 0;
        size_t words = MIN(record->filled - comment, width);
        if (words >= most_words && cells + 1 >= width && !count_numeric(record)) {
            layout.header = layout.data = scan;
            most_words = words;
        }
    }
    /* Decimal commas also split into numbers, but not under a header of the same width. */
    layout.score *= layout.header.text ? 4 : 1;
    return layout;
}

static char find_decimal_mark(Scan scan, PmRecord *record)
{
    bool point = false, comma = false, has_comma = false;
    for (size_t cells = 0; cells < CELLS_TO_SAMPLE && scan_next(&scan, record); cells += record->cells->len) {
        for (size_t i = 0; i < record->cells->len; i++) {
            const char *cell = pm_record_cell(record, i);
            char mark = pm_cell_decimal_mark(cell);
            point |= mark == '.';
            comma |= mark == ',';
            has_comma |= strchr(cell, ',') && pm_cell_is_numeric(cell);
        }
    }
    if (point != comma)
        return point ? '.' : ',';
    if (!has_comma)
        return '.';
    /* Spreadsheets separate with semicolons because the comma is their decimal mark. */
    return !point && scan.separator == ';' ? ',' : 0;
}

/* In aligned text, "# cores  time (s)" has two columns. */
static void mend_blank_header(GPtrArray *header)
{
    for (unsigned i = header->len; i-- > 0;) {
        const char *name = header->pdata[i];
        if (i > 0 && (*name == '(' || *name == '[')) {
            g_autofree char *before = header->pdata[i - 1];
            header->pdata[i - 1] = g_strconcat(before, " ", name, NULL);
            g_ptr_array_remove_index(header, i);
        } else if (i == 0 && strcmp(name, "#") == 0) {
            g_ptr_array_remove_index(header, i);
        }
    }
}

/* The header may be longer than the sample, so it is read from the stream. */
static size_t split_at(PmSheet *sheet, size_t offset)
{
    for (size_t wanted = offset + 1;;) {
        size_t available;
        const char *text = pm_stream_peek(sheet->stream, wanted, &available);
        size_t used = pm_record_split(sheet->row, text + offset, available - offset, sheet->separator);
        if (offset + used < available || available < wanted)
            return used;
        wanted = 2 * available + 1;
    }
}

static void read_header(PmSheet *sheet, Scan at)
{
    sheet->data_offset = at.start + split_at(sheet, at.start);
    sheet->header_line = at.line;
    sheet->next_line = at.line + sheet->row->lines;
    sheet->header = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < sheet->row->cells->len; i++)
        g_ptr_array_add(sheet->header, g_strdup(pm_cell_unguard(pm_record_cell(sheet->row, i))));
    if (sheet->separator == ' ')
        mend_blank_header(sheet->header);
    sheet->width = sheet->header->len;
}

PmSheet *pm_sheet_find(const char *path, PmStream *stream, PmHeaderTest is_header)
{
    size_t length;
    const char *text = pm_stream_peek(stream, SAMPLE_BYTES, &length);
    if (memchr(text, '\0', length))
        return NULL;
    g_autoptr(PmRecord) record = pm_record_new();
    Layout best = {0};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if (*separator != ' ' && !memchr(text, *separator, length))
            continue;
        Scan scan = scan_start(text, length, *separator);
        Layout layout = is_header ? find_by_header(scan, record, is_header) : find_by_numbers(scan, record);
        if (layout.score > best.score)
            best = layout;
    }
    if (!best.score)
        return NULL;

    PmSheet *sheet = g_new(PmSheet, 1);
    *sheet = (PmSheet){.path = path,
                       .stream = stream,
                       .separator = best.data.separator,
                       .next_line = 1,
                       .decimal_mark = find_decimal_mark(best.data, record),
                       .data_offset = best.data.end};
    size_t score;
    if (!best.header.text)
        sheet->width = usual_width(best.data, record, &score);
    sheet->row = g_steal_pointer(&record);
    if (best.header.text)
        read_header(sheet, best.header);
    return sheet;
}

void pm_sheet_free(PmSheet *sheet)
{
    g_clear_pointer(&sheet->header, g_ptr_array_unref);
    pm_record_free(sheet->row);
    g_free(sheet);
}

/* As in files that were joined with cat. */
static bool repeats_header(const PmSheet *sheet)
{
    for (size_t i = 0; sheet->header && i < MIN(sheet->header->len, 2); i++) {
        const char *cell = pm_record_cell(sheet->row, i);
        if (strcmp(cell + pm_bom_length(cell), sheet->header->pdata[i]) != 0)
            return false;
    }
    return sheet->header && !count_numeric(sheet->row);
}

bool pm_sheet_next(PmSheet *sheet, GError **error)
{
    pm_stream_skip(sheet->stream, sheet->data_offset);
    sheet->data_offset = 0;
    for (size_t used; (used = split_at(sheet, 0));) {
        const char *bytes = pm_stream_take(sheet->stream, used);
        sheet->line = sheet->next_line;
        sheet->next_line += sheet->row->lines;
        if (memchr(bytes, '\0', used))
            return pm_fail(error, "%s:%zu: holds NUL bytes; was the file damaged?", sheet->path, sheet->line);
        if (sheet->row->open_quote)
            return pm_fail(error, "%s:%zu: a quote is never closed; is the file cut off?", sheet->path,
                           sheet->line);
        bool comment =
            *pm_record_cell(sheet->row, 0) == '#' && !g_ascii_isdigit(pm_record_cell(sheet->row, 0)[1]);
        if (sheet->row->filled && !comment && !repeats_header(sheet))
            return true;
    }
    return false;
}

int pm_sheet_column(const PmSheet *sheet, const char *names)
{
    for (size_t i = 0; sheet->header && i < sheet->header->len; i++) {
        const char *name = sheet->header->pdata[i];
        if (pm_word_index(name + strspn(name, "# "), names) >= 0)
            return (int)i;
    }
    return -1;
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
    return pm_fail(error, "%s:%zu: the row has %zu cells and the %s has %zu; %s", sheet->path, sheet->line,
                   cells, sheet->header ? "header" : "first row", named,
                   cells < named ? "is the file cut off?"
                                 : "put quotes around cells that hold the separator");
}

bool pm_sheet_refuse_cell(const PmSheet *sheet, size_t column, PmCellKind kind, const char *wanted,
                          GError **error)
{
    const char *cell = pm_record_cell(sheet->row, column);
    if (kind == PM_CELL_AMBIGUOUS)
        return pm_fail(error,
                       "%s:%zu: '%s' may hold decimals or thousands; add --decimal-mark point or "
                       "--decimal-mark comma",
                       sheet->path, sheet->line, cell);
    return pm_fail(error, "%s:%zu: '%.60s' in column %zu is not %s; correct it or remove the row",
                   sheet->path, sheet->line, cell, column + 1, wanted);
}

bool pm_sheet_read_id(const PmSheet *sheet, int column, int *id, GError **error)
{
    double number = 0;
    if (column >= 0) {
        const char *cell = pm_record_cell(sheet->row, (size_t)column);
        PmCellKind kind = pm_cell_number(cell, sheet->decimal_mark, &number);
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
    PmCellKind kind = seconds_a_unit == 0 ? pm_cell_number(cell, sheet->decimal_mark, value)
                                          : pm_cell_seconds(cell, sheet->decimal_mark, seconds_a_unit, value);
    return kind == PM_CELL_NUMBER ||
           pm_sheet_refuse_cell(sheet, column, kind, "a finite number of a plausible size", error);
}
