#include "loaders/parse/csv_dialect.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "loaders/io/stream.h"
#include "loaders/parse/cell_number.h"

/* In order of preference; the blank stands for any run of blanks. */
#define SEPARATORS "\t;|, "

enum {
    RECORDS_TO_SEARCH = 100,
    COLUMNS_TO_SEARCH = 100,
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

static Scan scan_start(const char *text, size_t length, char separator)
{
    return (Scan){.text = text, .length = length, .separator = separator, .next_line = 1};
}

static bool scan_next(Scan *scan, PmCsvRecord *record)
{
    do {
        if (scan->end >= scan->length)
            return false;
        scan->start = scan->end;
        scan->end += pm_csv_record_split(record, scan->text + scan->start, scan->length - scan->start,
                                         scan->separator);
        scan->line = scan->next_line;
        scan->next_line += record->lines;
    } while (pm_csv_record_is_blank(record));
    scan->records++;
    return true;
}

static bool search_next(Scan *scan, PmCsvRecord *record)
{
    return scan->records < RECORDS_TO_SEARCH && scan_next(scan, record);
}

static size_t width_of(const PmCsvRecord *record)
{
    return MIN(record->cells->len, COLUMNS_TO_SEARCH);
}

size_t pm_count_numeric(const PmCsvRecord *record)
{
    size_t count = 0;
    for (size_t i = 0; i < width_of(record); i++) {
        const char *cell = pm_csv_record_cell(record, i);
        count += pm_cell_is_numeric(cell) || pm_cell_is_not_finite(cell);
    }
    return count;
}

static bool starts_with_hash(const PmCsvRecord *record)
{
    return *pm_csv_record_cell(record, 0) == '#';
}

static bool is_data(const PmCsvRecord *record)
{
    return !starts_with_hash(record) && pm_count_numeric(record) >= 2;
}

static bool opens_bracket(const char *cell)
{
    return *cell == '(' || *cell == '[';
}

/* "# cores time (s)" has two columns. */
static GPtrArray *split_at_blanks(const PmCsvRecord *header)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = strcmp(pm_csv_record_cell(header, 0), "#") == 0; i < header->cells->len;) {
        GString *name = g_string_new(pm_cell_unguard(pm_csv_record_cell(header, i++)));
        while (opens_bracket(pm_csv_record_cell(header, i)))
            g_string_append(g_string_append_c(name, ' '), pm_csv_record_cell(header, i++));
        g_ptr_array_add(names, g_string_free(name, false));
    }
    return names;
}

static GPtrArray *split_at_wide_gaps(const PmCsvRecord *header)
{
    g_autofree char *line = pm_csv_record_text(header);
    g_auto(GStrv) parts = g_regex_split_simple("\\s\\s+|\\t", line, G_REGEX_RAW, 0);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(names, g_strdup(*part));
    return names;
}

GPtrArray *pm_csv_layout_names(const PmCsvRecord *header, char separator, size_t width)
{
    if (separator == ' ') {
        g_autoptr(GPtrArray) words = split_at_blanks(header);
        g_autoptr(GPtrArray) phrases = width && words->len > width ? split_at_wide_gaps(header) : NULL;
        return phrases && phrases->len == width ? g_steal_pointer(&phrases) : g_steal_pointer(&words);
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < header->cells->len; i++)
        g_ptr_array_add(names, g_strdup(pm_cell_unguard(pm_csv_record_cell(header, i))));
    return names;
}

size_t pm_unnamed_at_end(const GPtrArray *names)
{
    size_t count = 0;
    while (count < names->len && !*(const char *)names->pdata[names->len - 1 - count])
        count++;
    return count;
}

/* Such as "-,ms" or "[count],[s]". */
static bool is_row_of_units(const PmCsvRecord *record)
{
    bool any = false;
    for (size_t i = 0; i < record->cells->len; i++) {
        const char *cell = pm_csv_record_cell(record, i);
        bool is_time = pm_seconds_in_bracketed_unit(cell) != 0;
        if (!is_time && strlen(cell) > strlen("count") && !opens_bracket(cell))
            return false;
        any |= is_time;
    }
    return any && !pm_count_numeric(record);
}

/* The width that most rows of numbers have; a title such as "nodes,4,cores,8" has another. */
static size_t usual_width(Scan scan, PmCsvRecord *record, size_t *numbers)
{
    size_t numbers_at_width[COLUMNS_TO_SEARCH + 1] = {0}, usual = 0;
    while (search_next(&scan, record)) {
        size_t width = width_of(record);
        if (is_data(record))
            numbers_at_width[width] += pm_count_numeric(record);
        if (numbers_at_width[width] > numbers_at_width[usual])
            usual = width;
    }
    *numbers = numbers_at_width[usual];
    return usual;
}

void pm_marks_add(PmMarks *marks, const char *cell, size_t position)
{
    uint64_t column = pm_column_bit(position);
    if (strchr(cell, ':') || !pm_cell_is_numeric(cell))
        return;
    char proven = pm_cell_decimal_mark(cell);
    marks->prove_point |= proven == '.' ? column : 0;
    marks->prove_comma |= proven == ',' ? column : 0;
    marks->have_point |= strchr(cell, '.') ? column : 0;
    marks->have_comma |= strchr(cell, ',') ? column : 0;
    marks->have_neither |= strpbrk(cell, ".,") ? 0 : column;
    size_t digits = strspn(cell, G_CSET_DIGITS);
    marks->have_hundreds |= digits == 3 && !cell[3] ? column : 0;
    marks->have_low_mark |= digits <= 2 && (cell[digits] == '.' || cell[digits] == ',') ? column : 0;
}

static PmMarks sample_marks(Scan scan, PmCsvRecord *record, size_t width)
{
    PmMarks marks = {0};
    for (size_t cells = 0; cells < CELLS_TO_SAMPLE && scan_next(&scan, record); cells += record->cells->len) {
        bool is_prose = scan.separator == ' ' && (starts_with_hash(record) || width_of(record) != width);
        for (size_t i = 0; !is_prose && i < record->cells->len; i++)
            pm_marks_add(&marks, pm_csv_record_cell(record, i), i);
    }
    return marks;
}

/* Spreadsheets separate with semicolons where the comma is the decimal mark. What one column proves may be a
 * version (1.2) or a list (0,1), so it makes thousands in another only if it is the mark that goes with the
 * separator. Between semicolons, 1.500 above 800 may well be thousands. */
void pm_csv_layout_choose_mark(PmCsvLayout *layout, PmMarks marks)
{
    bool semicolons = layout->separator == ';';
    bool suggests_thousands = layout->separator != ',' && (marks.have_hundreds & marks.have_low_mark);
    layout->point_columns = marks.prove_point & ~marks.prove_comma;
    layout->comma_columns = layout->separator == ',' ? 0 : marks.prove_comma & ~marks.prove_point;
    if (marks.prove_comma && marks.prove_point) {
        layout->decimal_mark = PM_MARK_UNKNOWN;
        return;
    }
    if (marks.prove_comma) {
        bool makes_thousands = marks.have_point & ~marks.prove_comma;
        layout->decimal_mark = makes_thousands && !semicolons ? PM_MARK_UNKNOWN : ',';
        layout->mark_is_assumed = makes_thousands && semicolons;
    } else if (marks.prove_point) {
        bool makes_thousands = marks.have_comma & ~marks.prove_point;
        layout->decimal_mark = makes_thousands && semicolons ? PM_MARK_UNKNOWN : '.';
        layout->mark_is_assumed = makes_thousands && !semicolons && layout->separator != ',';
    } else if (marks.have_comma) {
        layout->decimal_mark = semicolons && !marks.have_point ? ',' : PM_MARK_UNKNOWN;
        layout->mark_is_assumed = layout->decimal_mark == ',' && suggests_thousands;
    } else if (suggests_thousands || (semicolons && (marks.have_point & marks.have_neither))) {
        layout->decimal_mark = PM_MARK_UNKNOWN;
    } else {
        layout->decimal_mark = PM_MARK_NO_COMMA_SEEN;
        layout->mark_is_assumed = semicolons && marks.have_point;
    }
}

void pm_csv_layout_note_mark(const PmCsvLayout *layout, const char *path)
{
    bool comma = layout->decimal_mark == ',';
    if (layout->mark_is_assumed)
        pm_note("%s: a %s is read as the decimal mark; if it is not, add --decimal-mark %s", path,
                comma ? "comma" : "point", comma ? "point" : "comma");
}

static const char *title_above(Scan header, PmCsvRecord *record)
{
    Scan scan = scan_start(header.text, header.start, header.separator);
    g_autofree char *title = NULL;
    while (scan_next(&scan, record)) {
        g_free(title);
        title = pm_csv_record_text(record);
    }
    return pm_intern(title);
}

/* `top` is at the header or, having read no record, at the start of a table without one. */
static PmCsvLayout describe(Scan top, PmCsvRecord *record)
{
    PmCsvLayout layout = {
        .separator = top.separator, .offset = top.end, .line = 1, .has_header = top.records};
    size_t numbers;
    layout.width = usual_width(top, record, &numbers);
    pm_csv_layout_choose_mark(&layout, sample_marks(top, record, layout.width));
    if (layout.has_header) {
        layout.offset = top.start;
        layout.line = top.line;
        layout.title = title_above(top, record);
        layout.has_units = scan_next(&top, record) && is_row_of_units(record);
    }
    return layout;
}

static bool may_separate(const char *text, size_t length, char separator)
{
    return separator == ' ' || memchr(text, separator, length);
}

static bool fits_next_row(Scan scan, const PmCsvRecord *header)
{
    g_autoptr(PmCsvRecord) row = pm_csv_record_new();
    if (!scan_next(&scan, row))
        return false;
    g_autoptr(GPtrArray) names = pm_csv_layout_names(header, scan.separator, row->cells->len);
    return row->filled <= names->len && row->cells->len + pm_unnamed_at_end(names) >= names->len;
}

/* Every header has a word, and it takes long to test a wide row of numbers. */
static bool has_word_in(const Scan *scan)
{
    for (const char *at = scan->text + scan->start; at < scan->text + scan->end; at++)
        if ((g_ascii_isalpha(*at) && *at != 'e' && *at != 'E') || (guchar)*at >= 0x80)
            return true;
    return false;
}

/* Moves to a header that fits the row below it, and keeps the `first` of any that pass the test. Numbers
 * below that end the search, or damaged rows would pass for the title of a header that recurs. */
static bool seek_header(Scan *scan, PmCsvRecord *record, PmHeaderTest is_header, size_t most_records,
                        Scan *first)
{
    while (scan->records < most_records && scan_next(scan, record)) {
        bool has_word = has_word_in(scan);
        g_autoptr(GPtrArray) names = has_word ? pm_csv_layout_names(record, scan->separator, 0) : NULL;
        bool passes = has_word && is_header(names);
        if (passes && fits_next_row(*scan, record))
            return true;
        if (passes && !first->records)
            *first = *scan;
        if (!passes && first->records && scan->start > first->start && pm_count_numeric(record))
            break;
    }
    return false;
}

static PmCsvLayout find_header(const char *text, size_t length, PmHeaderTest is_header,
                               const char *separators, size_t most_records)
{
    g_autoptr(PmCsvRecord) record = pm_csv_record_new();
    Scan first = {0};
    for (const char *separator = separators; *separator; separator++) {
        Scan scan = scan_start(text, length, *separator);
        if (may_separate(text, length, *separator) &&
            seek_header(&scan, record, is_header, most_records, &first))
            return describe(scan, record);
    }
    return first.records ? describe(first, record) : (PmCsvLayout){0};
}

PmCsvLayout pm_csv_layout_by_header(const char *text, size_t length, PmHeaderTest is_header)
{
    return find_header(text, length, is_header, SEPARATORS, RECORDS_TO_SEARCH);
}

/* One way to read the text, by one separator. */
typedef struct {
    Scan top;
    size_t width, numbers;
    size_t header_score; /* 0 without a header */
    bool evident;        /* the header passes the test */
    bool attached;       /* the rows are as wide as the header and start right under it */
    bool regular;
} Reading;

/* Of the rows of words above the numbers, the header is an evident one, or else the last of the widest. */
static void consider_header(Reading *reading, Scan scan, const PmCsvRecord *record, PmHeaderTest is_evident)
{
    size_t numbers = pm_count_numeric(record), words = record->filled - numbers;
    bool under_header = reading->header_score && scan.records == reading->top.records + 1;
    if (words < 2 || (numbers && reading->header_score))
        return;
    g_autoptr(GPtrArray) names = pm_csv_layout_names(record, scan.separator, reading->width);
    bool evident = is_evident(names), fits = MIN(names->len, COLUMNS_TO_SEARCH) == reading->width;
    if (under_header && !evident && is_row_of_units(record))
        return;
    /* Any sentence splits at blanks. */
    bool may_be_title = scan.separator == ' ' ? !fits : names->len + 1 < reading->width;
    if (may_be_title && (!evident || starts_with_hash(record)))
        return;
    size_t score = may_be_title ? 1 : MIN(words, reading->width) + (evident ? COLUMNS_TO_SEARCH : 0);
    if (score >= reading->header_score) {
        reading->top = scan;
        reading->header_score = score;
        reading->evident = evident;
        reading->attached = fits;
    }
}

static void choose_header(Reading *reading, PmCsvRecord *record, PmHeaderTest is_evident)
{
    Scan scan = reading->top;
    while (search_next(&scan, record)) {
        if (!is_data(record))
            consider_header(reading, scan, record, is_evident);
        else if (width_of(record) == reading->width || reading->evident)
            break;
    }
    reading->attached &= scan.records <= reading->top.records + 3;
    if (scan.separator == ' ')
        reading->attached &=
            search_next(&scan, record) && is_data(record) && width_of(record) == reading->width;
}

static bool is_markup(const PmCsvRecord *record)
{
    g_autofree char *text = pm_csv_record_text(record);
    return *text && (strchr("<{", *text) || strchr("{[", text[strlen(text) - 1]));
}

/* Only a header and a true separator vouch for rows that are ragged or mostly words. */
static bool is_row(const Reading *reading, const PmCsvRecord *record)
{
    bool aligned = reading->top.separator == ' ';
    if (!is_data(record) || (width_of(record) != reading->width && (aligned || !reading->header_score)))
        return false;
    return !aligned || reading->header_score || 2 * pm_count_numeric(record) > reading->width;
}

/* Source code, prose and logs have rows with two numbers too, but few of them, or mostly words in each. */
static bool is_mostly_table(const Reading *reading, PmCsvRecord *record)
{
    Scan scan = scan_start(reading->top.text, reading->top.length, reading->top.separator);
    size_t rows = 0, others = 0;
    while (search_next(&scan, record)) {
        if (starts_with_hash(record) || scan.records == reading->top.records)
            continue;
        if (is_markup(record) && !reading->evident)
            return false;
        if (is_row(reading, record))
            rows++;
        else
            others++;
    }
    return rows && rows + (reading->header_score > 0) > others;
}

/* Decimal commas also split into numbers, but not under a header of the same width. */
static size_t score_of(const Reading *reading)
{
    bool is_at_top = reading->top.records == 1 && reading->top.separator != ' ';
    if (!reading->regular && !(reading->evident && (reading->attached || is_at_top)))
        return 0;
    return reading->numbers * (reading->header_score > 1 ? 4 : 1) * (reading->evident ? 4 : 1);
}

PmCsvLayout pm_csv_layout_by_numbers(const char *text, size_t length, PmHeaderTest is_evident)
{
    g_autoptr(PmCsvRecord) record = pm_csv_record_new();
    Reading best = {0};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        Reading reading = {.top = scan_start(text, length, *separator)};
        if (may_separate(text, length, *separator))
            reading.width = usual_width(reading.top, record, &reading.numbers);
        if (!reading.numbers)
            continue;
        choose_header(&reading, record, is_evident);
        reading.regular = is_mostly_table(&reading, record);
        if (score_of(&reading) > score_of(&best))
            best = reading;
    }
    /* A table whose numbers are missing is still one, so that its loader can say what it lacks. */
    if (!score_of(&best))
        return find_header(text, length, is_evident, "\t;|,", 1);
    PmCsvLayout layout = describe(best.top, record);
    layout.regular = best.regular;
    return layout;
}
