#include "loaders/parse/csv_record.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK_BYTES = 16
};

PmCsvRecord *pm_csv_record_new(void)
{
    PmCsvRecord *record = g_new0(PmCsvRecord, 1);
    record->cells = g_ptr_array_new();
    record->storage = g_string_new(NULL);
    return record;
}

void pm_csv_record_free(PmCsvRecord *record)
{
    g_ptr_array_unref(record->cells);
    g_string_free(record->storage, true);
    g_free(record);
}

typedef struct {
    const char *at, *end;
    char separator;
    char *out;
} Cursor;

static bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static bool ends_cell(char c, char separator)
{
    return c == separator || c == '\n' || c == '\r' || (c == '\t' && separator == ' ');
}

static void copy_quoted(Cursor *cursor, PmCsvRecord *record)
{
    for (cursor->at++; cursor->at < cursor->end; cursor->at++) {
        if (*cursor->at == '"' && (++cursor->at == cursor->end || *cursor->at != '"'))
            return;
        record->lines += *cursor->at == '\n';
        *cursor->out++ = *cursor->at;
    }
    record->open_quote = true;
}

/* Spreadsheets pad with no-break spaces too. */
static char *trim(char *start, char *end)
{
    static const char no_break[] = "\xc2\xa0";
    for (;;) {
        if (end > start && g_ascii_isspace(end[-1]))
            end--;
        else if (end - start >= 2 && memcmp(end - 2, no_break, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    while (g_ascii_isspace(*start) || (start[0] == no_break[0] && start[1] == no_break[1]))
        start += *start == no_break[0] ? 2 : 1;
    return start;
}

static bool starts_quoted_cell(const Cursor *cursor)
{
    const char *at = cursor->at;
    if (at == cursor->end || *at != '"')
        return false;
    if (cursor->separator != '|')
        return true;
    size_t quotes = 0;
    for (; at < cursor->end && !ends_cell(*at, '|'); at++)
        quotes += *at == '"';
    return quotes % 2 == 0 && at[-1] == '"';
}

static void read_cell(Cursor *cursor, PmCsvRecord *record)
{
    char *start = cursor->out, separator = cursor->separator;
    if (starts_quoted_cell(cursor))
        copy_quoted(cursor, record);
    const char *at = cursor->at;
    char *out = cursor->out;
    while (at < cursor->end && !ends_cell(*at, separator))
        *out++ = *at++;
    cursor->at = at;
    cursor->out = out + 1;
    char *cell = trim(start, out);
    record->filled += *cell != '\0';
    g_ptr_array_add(record->cells, cell);
    record->room = MAX(record->room, record->cells->len);
}

/* Copies a block, and returns a bit for each separator, line end, quote and NUL in it. Every x86-64 processor
 * has these instructions, and wider ones gain nothing on rows of a few dozen bytes. */
static inline unsigned copy_and_mark(char *copy, const char *text, char separator)
{
    memcpy(copy, text, BLOCK_BYTES);
#ifdef __SSE2__
    __m128i block = _mm_loadu_si128((const void *)text);
    __m128i ends =
        _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8('\n')), _mm_cmpeq_epi8(block, _mm_set1_epi8('\r')));
    __m128i others = _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8(separator)),
                                  _mm_cmpeq_epi8(block, _mm_set1_epi8('"')));
    others = _mm_or_si128(others, _mm_cmpeq_epi8(block, _mm_setzero_si128()));
    return (unsigned)_mm_movemask_epi8(_mm_or_si128(ends, others));
#else
    unsigned marks = 0;
    for (unsigned i = 0; i < BLOCK_BYTES; i++)
        marks |= (unsigned)(text[i] == separator || strchr("\n\r\"", text[i])) << i;
    return marks;
#endif
}

/* Takes the cells that need no unquoting or trimming, a block at a time. True if that reaches the line's end.
 */
static bool read_plain_cells(Cursor *cursor, PmCsvRecord *record)
{
    const char *text = cursor->at;
    char *copy = cursor->out, separator = cursor->separator;
    void **cells = record->cells->pdata;
    size_t start = 0, length = (size_t)(cursor->end - text), count = record->cells->len, room = record->room,
           empty = 0;
    bool is_plain = true, ends = false;
    for (size_t at = 0; is_plain && at + BLOCK_BYTES <= length; at += BLOCK_BYTES) {
        for (unsigned marks = copy_and_mark(copy + at, text + at, separator); marks; marks &= marks - 1) {
            size_t end = at + (size_t)__builtin_ctz(marks);
            bool is_bare =
                end == start || ((signed char)text[start] > ' ' && (signed char)text[end - 1] > ' ');
            if (!(is_plain = is_bare && text[end] != '"' && text[end] && count < room))
                break;
            copy[end] = '\0';
            cells[count++] = copy + start;
            empty += end == start;
            start = end + 1;
            if ((ends = text[end] != separator)) {
                is_plain = false;
                break;
            }
        }
    }
    record->filled += count - record->cells->len - empty;
    record->cells->len = (unsigned)count;
    cursor->at = text + start - ends;
    cursor->out = copy + start;
    return ends;
}

/* Python's csv module writes CR CR LF on Windows. */
static size_t line_end_length(const Cursor *cursor)
{
    static const char *const line_ends[] = {"\r\n", "\r\r\n", "\r"};
    if (cursor->at < cursor->end && *cursor->at == '\n')
        return 1;
    for (size_t i = 0; i < G_N_ELEMENTS(line_ends); i++) {
        size_t length = strlen(line_ends[i]);
        if (length <= (size_t)(cursor->end - cursor->at) && memcmp(cursor->at, line_ends[i], length) == 0)
            return length;
    }
    return 0;
}

static bool at_line_end(const Cursor *cursor)
{
    return cursor->at == cursor->end || *cursor->at == '\n' || *cursor->at == '\r';
}

size_t pm_csv_record_split(PmCsvRecord *record, const char *text, size_t length, char separator)
{
    length = MIN(length, PM_LONGEST_LINE + 1);
    /* Room for the longest record, so that the cells never move. */
    if (record->storage->len <= length)
        g_string_set_size(record->storage, length + 1);
    record->cells->len = 0;
    *record =
        (PmCsvRecord){.cells = record->cells, .room = record->room, .storage = record->storage, .text = text};
    Cursor cursor = {text, text + length, separator, record->storage->str};
    bool is_plain = true;
    for (; separator == ' ' || !read_plain_cells(&cursor, record); cursor.at++) {
        is_plain = false;
        while (cursor.at < cursor.end && is_padding(*cursor.at, separator))
            cursor.at++;
        if (separator != ' ' || !at_line_end(&cursor))
            read_cell(&cursor, record);
        if (at_line_end(&cursor) || record->cells->len > PM_MOST_CELLS)
            break;
    }
    size_t line_end = line_end_length(&cursor);
    record->terminated = line_end > 0;
    record->lines += record->terminated;
    record->length = (size_t)(cursor.at - text) + line_end;
    record->has_nul = !is_plain && memchr(text, '\0', record->length);
    record->too_long = record->length > PM_LONGEST_LINE || record->cells->len > PM_MOST_CELLS;
    return record->length;
}

bool pm_csv_record_is_blank(const PmCsvRecord *record)
{
    for (size_t i = 0; i < record->cells->len; i++) {
        const char *cell = pm_csv_record_cell(record, i);
        if (g_ascii_isalnum(*cell) || (cell[strspn(cell, "-=:+_ ")] && !g_str_has_prefix(cell, "```")))
            return false;
    }
    return true;
}

char *pm_csv_record_text(const PmCsvRecord *record)
{
    size_t start = 0, end = record->length;
    while (start < end && strchr("# \t", record->text[start]))
        start++;
    while (end > start && strchr(",;| \t\r\n", record->text[end - 1]))
        end--;
    return g_strndup(record->text + start, end - start);
}
