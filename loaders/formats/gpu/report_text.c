#include "loaders/formats/gpu/report_text.h"

#include "core/base/text.h"
#include "loaders/parse/csv_reader.h"

enum {
    LONGEST_HEADER = 1 << 16,
    FEWEST_COLUMNS = 3,
};

PmReportText pm_report_text(const PmSource *file, const char *header_word, PmHeaderTest is_header,
                            bool has_prose)
{
    return (PmReportText){.file = file,
                          .header_word = header_word,
                          .is_header = is_header,
                          .has_prose = has_prose,
                          .row = pm_csv_record_new(),
                          .ends = g_array_new(false, false, sizeof(size_t)),
                          .next_line = 1};
}

void pm_report_text_clear(PmReportText *text)
{
    g_clear_pointer(&text->header, g_ptr_array_unref);
    pm_csv_record_free(text->row);
    g_array_unref(text->ends);
}

static size_t length_of_line(const char *line, size_t available)
{
    size_t length = strcspn(line, "\r\n");
    while (length < available && !line[length])
        length += 1 + strcspn(line + length + 1, "\r\n");
    return length;
}

static size_t length_of_break(const char *at)
{
    return g_str_has_prefix(at, "\r\r\n") ? 3 : g_str_has_prefix(at, "\r\n") ? 2 : *at != '\0';
}

/* Shows at least this many whole lines, if there are any. */
static const char *peek_lines(PmStream *stream, int count, size_t *available)
{
    for (size_t wanted = 1;; wanted = 2 * *available) {
        const char *start = pm_stream_peek(stream, wanted, available);
        size_t end = 0;
        for (int i = 0; i < count && end < *available; i++) {
            end += length_of_line(start + end, *available - end);
            end += length_of_break(start + end);
        }
        if (end + 1 < *available || *available < wanted || !*available)
            return start;
    }
}

/* False if the line is not runs of dashes. */
static bool measure_columns(const char *line, GArray *ends)
{
    size_t length = strspn(line, "- ");
    g_array_set_size(ends, 0);
    for (size_t end = 1; end <= length; end++)
        if (line[end - 1] == '-' && line[end] != '-')
            g_array_append_val(ends, end);
    return ends->len >= FEWEST_COLUMNS && strchr("\r\n", line[length]);
}

/* False if the line does not have blanks between the columns. The last takes the rest of the line. */
static bool split_aligned(PmCsvRecord *row, const char *line, size_t length, const GArray *ends)
{
    g_string_set_size(row->storage, length + ends->len);
    g_ptr_array_set_size(row->cells, 0);
    *row = (PmCsvRecord){.cells = row->cells,
                         .storage = row->storage,
                         .text = line,
                         .lines = 1,
                         .length = length + length_of_break(line + length),
                         .terminated = line[length] != '\0'};
    char *out = row->storage->str;
    bool fits = true;
    for (size_t column = 0, at = 0, characters = 0; column < ends->len && at < length; column++) {
        size_t start = at, end = column + 1 < ends->len ? g_array_index(ends, size_t, column) : SIZE_MAX;
        for (; at < length && (characters < end || (line[at] & 0xc0) == 0x80); at++)
            characters += (line[at] & 0xc0) != 0x80;
        fits &= at == length || line[at] == ' ';
        memcpy(out, line + start, at - start);
        out[at - start] = '\0';
        g_ptr_array_add(row->cells, g_strstrip(out));
        row->filled += *out != '\0';
        out += at - start + 1;
    }
    return fits;
}

static bool has_header_word(const PmReportText *text, const char *line, size_t length)
{
    for (const char *word = text->header_word; *word; word += *word == '|') {
        size_t letters = strcspn(word, "|");
        for (size_t at = 0; at + letters <= length; at++)
            if ((line[at] | 0x20) == (*word | 0x20) && g_ascii_strncasecmp(line + at, word, letters) == 0)
                return true;
        word += letters;
    }
    return false;
}

/* Leaves the names in `row`. The next line must be whole too. */
static bool find_header(PmReportText *text, const char *line, size_t length, char *separator, GArray *ends)
{
    if (length > LONGEST_HEADER || !has_header_word(text, line, length))
        return false;
    for (const char *tried = ",;\t|"; (*separator = *tried); tried++) {
        pm_csv_record_split(text->row, line, length, *tried);
        if (text->row->filled >= FEWEST_COLUMNS && text->is_header(text->row->cells))
            return true;
    }
    return measure_columns(line + length + length_of_break(line + length), ends) &&
           split_aligned(text->row, line, length, ends) && text->is_header(text->row->cells);
}

bool pm_report_text_has_header(PmReportText *text, size_t bytes)
{
    size_t available;
    const char *start = pm_stream_peek(text->file->stream, bytes, &available);
    for (const char *line = start; *line && line < start + bytes;) {
        size_t length = strcspn(line, "\r\n");
        if (find_header(text, line, length, &text->separator, text->ends))
            return true;
        line += length + length_of_break(line + length);
    }
    return false;
}

static bool repeats_header(const PmReportText *text)
{
    for (size_t i = 0; text->header && i < MAX(text->header->len, text->row->cells->len); i++)
        if (strcmp(pm_csv_record_cell(text->row, i), i < text->header->len ? text->header->pdata[i] : "") !=
            0)
            return false;
    return text->header != NULL;
}

/* Passes a line that is no row. Returns true if it is a header. */
static bool pass_line(PmReportText *text)
{
    size_t available;
    const char *line = peek_lines(text->file->stream, 2, &available);
    size_t mark = pm_bom_length(line), length = length_of_line(line, available);
    char separator;
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(size_t));
    bool is_header = find_header(text, line + mark, length - mark, &separator, ends);
    /* As where files were joined with cat. */
    if (is_header &&
        !(separator && separator == text->separator && !text->follows_gap && repeats_header(text))) {
        g_clear_pointer(&text->header, g_ptr_array_unref);
        text->header = g_ptr_array_new_with_free_func(g_free);
        for (size_t i = 0; i < text->row->cells->len - pm_unnamed_at_end(text->row->cells); i++)
            g_ptr_array_add(text->header, g_strdup(text->row->cells->pdata[i]));
        text->separator = separator;
        g_array_append_vals(g_array_set_size(text->ends, 0), ends->data, ends->len);
        text->is_new_table = true;
    }
    text->follows_gap = !is_header;
    pm_stream_skip(text->file->stream, length + length_of_break(line + length));
    text->next_line++;
    return is_header;
}

/* Splits the next record as the table's, and consumes nothing. False if it is not aligned as the table is. */
static bool split_row(PmReportText *text)
{
    size_t available;
    const char *line = peek_lines(text->file->stream, 1, &available);
    if (!text->separator)
        return split_aligned(text->row, line, length_of_line(line, available), text->ends);
    /* A name in quotes may go on in the next line. */
    while (pm_csv_record_split(text->row, line, available, text->separator) == available &&
           text->row->open_quote && !text->row->too_long) {
        size_t before = available;
        line = pm_stream_peek(text->file->stream, 2 * available, &available);
        if (available == before)
            return pm_csv_record_split(text->row, line, available, text->separator) > 0;
    }
    return true;
}

static bool has_number(const PmCsvRecord *row)
{
    for (size_t i = 0; i < row->cells->len; i++) {
        const char *cell = row->cells->pdata[i];
        if (g_ascii_isdigit(*cell) && (!cell[strspn(cell, G_CSET_DIGITS)] || pm_cell_is_numeric(cell)))
            return true;
    }
    return false;
}

/* A spreadsheet's user may add a row of sums, which leaves other cells empty or has no event's name. */
static bool is_added_by_hand(const PmReportText *text)
{
    const char *first = pm_csv_record_cell(text->row, 0);
    return (*first == '#' && (first[1] == ' ' || text->row->filled < text->header->len)) ||
           (pm_is_summary_label(first) && (g_ascii_isupper(*first) || text->row->filled < text->header->len));
}

static bool refuse(const PmReportText *text, const char *cause, GError **error)
{
    return pm_fail(error, "%s:%zu: %s", text->file->path, text->line, cause);
}

/* For a line within a table that has no numbers, or lies out of its columns. */
static bool pass_other_line(PmReportText *text, GError **error)
{
    bool is_blank = pm_csv_record_is_blank(text->row), is_empty = !text->row->filled;
    bool is_remark = text->separator && text->row->filled < FEWEST_COLUMNS;
    bool follows_gap = text->follows_gap, is_last = !text->row->terminated;
    if (pass_line(text))
        return true;
    if (is_blank || is_remark) {
        text->follows_gap = !is_blank || is_empty;
        text->is_cut |= is_last && !is_blank && !follows_gap;
        return is_blank || is_last || follows_gap || text->has_prose ||
               refuse(text, "is no row of the table above it; is the file damaged?", error);
    }
    if (!text->has_prose || !(follows_gap || text->separator))
        return refuse(text, "does not fit the table above it; is the file damaged?", error);
    g_clear_pointer(&text->header, g_ptr_array_unref);
    return true;
}

static bool check_row(PmReportText *text, GError **error)
{
    const PmCsvRecord *row = text->row;
    if (row->too_long || (row->open_quote && row->lines))
        return refuse(text, "a quote is never closed; is the file damaged?", error);
    if (memchr(row->text, '\0', row->length))
        return refuse(text, "holds NUL bytes; was the file damaged?", error);
    if (!row->terminated && (row->open_quote || row->cells->len < text->header->len)) {
        text->is_cut = true;
        return false;
    }
    size_t cells = row->cells->len;
    while (cells > text->header->len && !*pm_csv_record_cell(row, cells - 1))
        cells--;
    return cells == text->header->len ||
           pm_fail(error, "%s:%zu: has %zu cells, and the header %u; is the file damaged?", text->file->path,
                   text->line, cells, text->header->len);
}

bool pm_report_text_next(PmReportText *text, GError **error)
{
    text->is_new_table = false;
    for (size_t available; pm_stream_peek(text->file->stream, 1, &available), available;) {
        text->line = text->next_line;
        if (!text->header) {
            pass_line(text);
            continue;
        }
        bool fits = split_row(text);
        if (is_added_by_hand(text)) {
            pass_line(text);
        } else if (!fits || !has_number(text->row) ||
                   (!text->separator && text->follows_gap && text->row->filled < FEWEST_COLUMNS)) {
            if (!pass_other_line(text, error))
                return false;
        } else {
            bool ok = check_row(text, error);
            pm_stream_skip(text->file->stream, text->row->length);
            text->next_line += text->row->lines;
            text->follows_gap = false;
            return ok;
        }
    }
    return false;
}
