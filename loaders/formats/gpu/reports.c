#include "loaders/formats/gpu/reports.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/gpu/report_text.h"
#include "loaders/parse/cell_number.h"

enum {
    PROBED_BYTES = 1 << 12,
    PROBED_BYTES_OF_PROSE = 1 << 18,
    SUMMARY_GRADE = 128,
};

static const struct {
    const char *name;
    double bytes;
} SIZE_UNITS[] = {{"B", 1},        {"KB", 1e3},     {"MB", 1e6},    {"GB", 1e9},
                  {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};

typedef struct {
    const PmReportFormat *format;
    PmTracePiece *piece;
    PmReportText text;
    GError *fault; /* of a cell */
    size_t timeless, first_timeless_line;
    const PmReportKind *kind_of[PM_DOMAINS]; /* the table that last gave each, and its number */
    int64_t table_of[PM_DOMAINS];
    size_t width_of[PM_DOMAINS];

    /* The current table. */
    const PmReportKind *kind;
    int64_t table;
    PmDomain domain;
    int columns[PM_REPORT_FIELDS];  /* -1 if absent */
    double units[PM_REPORT_FIELDS]; /* in nanoseconds or bytes */
    GArray *counter_columns;
    GHashTable *launches;
    char mark;
} Reader;

/* `names` ends at a comma. A column's name may be followed by a unit in brackets. */
static int find_column(const GPtrArray *header, const char *names)
{
    for (size_t length; names && *names && *names != ','; names += length + (names[length] == '|')) {
        length = strcspn(names, "|,");
        for (size_t i = 0; i < header->len; i++) {
            const char *name = header->pdata[i];
            if (g_ascii_strncasecmp(name, names, length) == 0 &&
                strchr("(", name[length + strspn(name + length, " ")]))
                return (int)i;
        }
    }
    return -1;
}

const PmReportKind *pm_report_kind(const PmReportFormat *format, const GPtrArray *header)
{
    for (const PmReportKind *kind = format->kinds; kind->columns; kind++) {
        const char *names = kind->columns;
        while (*names && find_column(header, names) >= 0) {
            names += strcspn(names, ",");
            names += *names == ',';
        }
        if (!*names)
            return kind;
    }
    return NULL;
}

PmMatch pm_reports_probe(const PmReportFormat *format, PmStream *stream)
{
    const PmSource file = {.path = "", .stream = stream};
    g_auto(PmReportText) text =
        pm_report_text(&file, format->header_word, format->is_header, format->has_prose);
    return pm_report_text_has_header(&text, format->has_prose ? PROBED_BYTES_OF_PROSE : PROBED_BYTES)
               ? PM_MATCH_CERTAIN
               : PM_MATCH_NO;
}

static const char *cell_of(const Reader *reader, PmReportField field)
{
    return reader->columns[field] < 0 ? ""
                                      : pm_csv_record_cell(reader->text.row, (size_t)reader->columns[field]);
}

static void refuse_cell(Reader *reader, int column, const char *cause)
{
    if (!reader->fault)
        pm_fail(&reader->fault, "%s:%zu: '%.40s' in the column '%.40s' %s", reader->text.file->path,
                reader->text.line, pm_csv_record_cell(reader->text.row, (size_t)column),
                (char *)reader->text.header->pdata[column], cause);
}

static double unit_of(Reader *reader, PmReportField field)
{
    const char *bracket = strchr(reader->text.header->pdata[reader->columns[field]], '(');
    if (!bracket)
        return 1;
    g_autofree char *unit = g_strndup(bracket + 1, strcspn(bracket + 1, ")"));
    for (size_t i = 0; i < G_N_ELEMENTS(SIZE_UNITS); i++)
        if (g_ascii_strcasecmp(unit, SIZE_UNITS[i].name) == 0)
            return SIZE_UNITS[i].bytes;
    if (pm_seconds_in_unit(unit) == 0)
        refuse_cell(reader, reader->columns[field],
                    "has a unit that perfmine does not know; write the report in ns");
    return round(pm_seconds_in_unit(unit) * 1e9);
}

static void start_table(Reader *reader)
{
    const PmReportFormat *format = reader->format;
    const GPtrArray *header = reader->text.header;
    const PmReportKind *kind = reader->kind = pm_report_kind(format, header);
    g_assert(kind); /* the header has passed that test */
    /* Aligned text has its long names cut short. */
    unsigned grade = (kind->is_summary ? SUMMARY_GRADE : 0) + 2 * (unsigned)(kind - format->kinds) +
                     !reader->text.separator;
    reader->table = pm_ledger_new_table(reader->piece, reader->text.file->path, grade);
    reader->domain = !kind->domain && format->domain_of_file ? format->domain_of_file(reader->text.file->path)
                                                             : kind->domain;
    reader->mark = 0;
    for (PmReportField field = 0; field < PM_REPORT_FIELDS; field++) {
        reader->columns[field] = find_column(header, format->columns[field]);
        reader->units[field] = reader->columns[field] < 0 ? 1 : unit_of(reader, field);
    }
    if (kind->domain == PM_DOMAIN_KERNELS && !kind->is_summary && reader->columns[PM_REPORT_START] < 0)
        pm_piece_note(reader->piece, "%s: has no times; choose a counter with --metric",
                      reader->text.file->path);
    g_hash_table_remove_all(reader->launches);
    g_array_set_size(reader->counter_columns, 0);
    for (int column = find_column(header, kind->counters_follow) + 1; column && column < (int)header->len;
         column++)
        if (pm_word_index(header->pdata[column], format->other_columns) < 0)
            g_array_append_val(reader->counter_columns, column);
}

/* Numbers follow the user's locale. A share or a mean in the same row shows which that is. */
static char decimal_mark(Reader *reader)
{
    for (size_t i = 0; !reader->mark && i < reader->text.row->cells->len; i++)
        if ((int)i != reader->columns[PM_REPORT_NAME])
            reader->mark = pm_cell_decimal_mark(pm_csv_record_cell(reader->text.row, i));
    char given = reader->piece->request->decimal_mark;
    return (char)(given                           ? given
                  : reader->mark                  ? reader->mark
                  : reader->text.separator == ',' ? '.'
                                                  : PM_MARK_UNKNOWN);
}

/* False unless the text is digits, alone or in groups of three, that fit into 63 bits. */
static bool read_whole(const char *text, bool may_be_grouped, int64_t *whole)
{
    size_t digits = 0, in_group = 0;
    bool is_grouped = false;
    for (*whole = 0; g_ascii_isdigit(*text) || (may_be_grouped && (*text == ',' || *text == '.')); text++) {
        if (!g_ascii_isdigit(*text)) {
            if (is_grouped ? in_group != 3 : !in_group || in_group > 3)
                return false;
            is_grouped = true;
            in_group = 0;
        } else if (*whole > (INT64_MAX - 9) / 10) {
            return false;
        } else {
            *whole = *whole * 10 + (*text - '0');
            digits++;
            in_group++;
        }
    }
    return digits && !*text && (!is_grouped || in_group == 3);
}

static double number_in(Reader *reader, int column, bool is_whole)
{
    const char *cell = pm_csv_record_cell(reader->text.row, (size_t)column);
    int64_t whole;
    if (read_whole(cell, false, &whole))
        return (double)whole;
    double number = 0;
    PmCellKind kind = pm_cell_number(cell, decimal_mark(reader), &number);
    if (kind == PM_CELL_AMBIGUOUS && is_whole && read_whole(cell, true, &whole))
        return (double)whole;
    if (kind == PM_CELL_AMBIGUOUS)
        refuse_cell(reader, column, "can be read in two ways; add --decimal-mark point or comma");
    else if (kind != PM_CELL_NUMBER)
        refuse_cell(reader, column, "is no number; is the file damaged?");
    return number;
}

static double amount_of(Reader *reader, PmReportField field)
{
    int column = reader->columns[field];
    double amount =
        column < 0 ? 0 : number_in(reader, column, reader->units[field] == 1) * reader->units[field];
    if (amount >= 0 && amount <= 0x1p62)
        return amount;
    refuse_cell(reader, column, "is negative or far too large; is the file damaged?");
    return 0;
}

/* A double cannot hold the nanoseconds since a machine started. */
static int64_t time_of(Reader *reader, PmReportField field)
{
    const char *cell = cell_of(reader, field);
    int64_t time;
    bool is_early = *cell == '-';
    if (reader->units[field] == 1 && read_whole(cell + is_early, strlen(cell) > strlen("-123,456"), &time) &&
        pm_trace_time_is_plausible(is_early ? -time : time))
        return is_early ? -time : time;
    if (field != PM_REPORT_DURATION && strchr(cell, '+') && strlen(cell) < strlen("1.234567890E+15"))
        refuse_cell(reader, reader->columns[field],
                    "has lost digits, as in a spreadsheet; give the profiler's own file");
    double number =
        number_in(reader, reader->columns[field], reader->units[field] == 1) * reader->units[field];
    if (fabs(number) < 1e18)
        return llround(number);
    refuse_cell(reader, reader->columns[field], "is beyond any clock; is the file damaged?");
    return 0;
}

/* The last number in a cell such as "Agent 1" or "NVIDIA A100 (0)". */
static int64_t id_of(Reader *reader, PmReportField field)
{
    const char *cell = cell_of(reader, field), *end = cell + strlen(cell);
    if (!*cell)
        return PM_NOT_STATED;
    if (g_ascii_isdigit(*cell)) {
        int64_t id;
        return read_whole(cell, false, &id) ? id : (int64_t)amount_of(reader, field);
    }
    end -= end[-1] == ')';
    const char *start = end;
    while (start > cell && g_ascii_isdigit(start[-1]))
        start--;
    return start < end ? (int64_t)MIN(g_ascii_strtoull(start, NULL, 10), G_MAXINT) : PM_NOT_STATED;
}

static PmLedgerPage *page_of_row(Reader *reader, PmDomain domain, const char *name)
{
    PmLedgerKey key = {reader->table, domain, PM_NOT_STATED, PM_NOT_STATED, PM_NOT_STATED, PM_NOT_STATED};
    if (!reader->kind->is_summary) {
        key.process = id_of(reader, PM_REPORT_PROCESS);
        key.thread = id_of(reader, PM_REPORT_THREAD);
    }
    if (!reader->kind->is_summary && domain < PM_DOMAIN_CUDA) {
        bool comes_back = reader->columns[PM_REPORT_SOURCE] >= 0 && g_str_has_suffix(name, "TO_HOST");
        key.device = id_of(reader, comes_back ? PM_REPORT_SOURCE : PM_REPORT_DEVICE);
        key.stream = id_of(reader, PM_REPORT_STREAM);
    }
    return pm_ledger_page(reader->piece, key);
}

static void add_sizes(Reader *reader, PmLedgerPage *page, const char *name)
{
    double count = amount_of(reader, PM_REPORT_CALLS), deviation = amount_of(reader, PM_REPORT_DEVIATION);
    double mean = count > 0 ? amount_of(reader, PM_REPORT_BYTES) / fmax(count, 1) : 0;
    PmCounter counter = {pm_phrase(PM_BYTES_OF "%s", name),
                         count,
                         amount_of(reader, PM_REPORT_LEAST),
                         amount_of(reader, PM_REPORT_MOST),
                         mean,
                         count * mean * mean + fmax(count - 1, 0) * deviation * deviation};
    g_array_append_val(page->counters, counter);
}

static void add_reading(Reader *reader, PmLedgerPage *page, const PmInterval *event, const char *counter,
                        int column)
{
    const char *cell = pm_csv_record_cell(reader->text.row, (size_t)column);
    if (!*cell || pm_cell_is_not_finite(cell))
        return;
    PmLedgerReading reading = {event->start, event->name, pm_intern(counter),
                               counter ? number_in(reader, column, false)
                                       : amount_of(reader, PM_REPORT_BYTES)};
    g_array_append_val(page->readings, reading);
}

static void add_readings(Reader *reader, PmLedgerPage *page, const PmInterval *event)
{
    if (page->key.domain == PM_DOMAIN_COPIES && reader->columns[PM_REPORT_BYTES] >= 0)
        add_reading(reader, page, event, NULL, reader->columns[PM_REPORT_BYTES]);
    if (*cell_of(reader, PM_REPORT_COUNTER) && reader->columns[PM_REPORT_VALUE] >= 0)
        add_reading(reader, page, event, cell_of(reader, PM_REPORT_COUNTER),
                    reader->columns[PM_REPORT_VALUE]);
    for (size_t i = 0; i < reader->counter_columns->len; i++) {
        int column = g_array_index(reader->counter_columns, int, i);
        add_reading(reader, page, event, reader->text.header->pdata[column], column);
    }
}

/* A call has a second, longer row for its backtrace, and an MPI call one for each request. */
static bool merge_repeat(PmLedgerPage *page, PmInterval event)
{
    PmInterval *last =
        page->intervals->len ? &g_array_index(page->intervals, PmInterval, page->intervals->len - 1) : NULL;
    if (!last || last->name != event.name)
        return false;
    if (page->key.domain == PM_DOMAIN_MPI)
        return last->start == event.start && last->end == event.end;
    if (page->key.domain != PM_DOMAIN_CUDA || last->link != event.link || event.start >= last->end ||
        event.end <= last->start)
        return false;
    *last = event.end - event.start < last->end - last->start ? event : *last;
    return true;
}

/* False if it has no usable times. */
static bool read_times(Reader *reader, PmInterval *event)
{
    event->start = time_of(reader, PM_REPORT_START);
    event->end = reader->columns[PM_REPORT_END] >= 0 ? time_of(reader, PM_REPORT_END)
                                                     : event->start + time_of(reader, PM_REPORT_DURATION);
    /* rocprof has zeros for a kernel that had not ended. */
    if (event->end >= event->start && event->end && (event->start || event->end < INT64_C(1) << 40))
        return true;
    if (!reader->text.row->terminated)
        reader->text.is_cut = true;
    else if (!reader->timeless++)
        reader->first_timeless_line = reader->text.line;
    return false;
}

static void add_event(Reader *reader, PmDomain domain, const char *name)
{
    int64_t link = id_of(reader, PM_REPORT_LINK);
    PmInterval event = {.link = (uint32_t)MAX(link, 0)};
    bool has_times = reader->columns[PM_REPORT_START] >= 0 &&
                     (reader->columns[PM_REPORT_END] >= 0 || reader->columns[PM_REPORT_DURATION] >= 0);
    /* A range without a length is a mark. */
    if (has_times &&
        (!read_times(reader, &event) || (domain == PM_DOMAIN_RANGES && event.start == event.end)))
        return;
    event.name = pm_ledger_name(reader->piece, domain, name);
    PmLedgerPage *page = page_of_row(reader, domain, name);
    add_readings(reader, page, &event);
    if (reader->columns[PM_REPORT_COUNTER] >= 0) {
        uint64_t launch = (uint64_t)id_of(reader, PM_REPORT_LAUNCH) ^ (uint64_t)page->key.process << 40;
        if (!g_hash_table_add(reader->launches, (void *)(uintptr_t)launch))
            return;
    }
    if (!has_times)
        g_array_append_vals(page->totals, &(PmLedgerTotal){event.name, 0, 1}, 1);
    else if (!merge_repeat(page, event))
        g_array_append_val(page->intervals, event);
}

/* Nothing says whether two such tables are of two ranks or of two runs. */
static void check_first_of_its_kind(Reader *reader, PmDomain domain)
{
    if (domain <= PM_DOMAIN_CUDA && reader->kind_of[domain] == reader->kind &&
        reader->table_of[domain] != reader->table && reader->width_of[domain] == reader->text.header->len &&
        reader->format->has_prose && !reader->fault)
        pm_fail(&reader->fault,
                "%s:%zu: is a second report of the same kind; give each recording's reports a file",
                reader->text.file->path, reader->text.line);
    reader->kind_of[domain] = reader->kind;
    reader->table_of[domain] = reader->table;
    reader->width_of[domain] = reader->text.header->len;
}

static void add_row(Reader *reader)
{
    const char *name = cell_of(reader, PM_REPORT_NAME);
    if (reader->kind->key && *name && g_str_equal(cell_of(reader, PM_REPORT_KIND), "GPU"))
        pm_metadata_set(reader->piece->metadata, reader->kind->key, name);
    PmDomain domain = reader->format->domain_of_row(reader->domain, cell_of(reader, PM_REPORT_KIND), &name);
    if (domain <= PM_DOMAIN_UNUSED)
        return;
    if (!*name && domain != PM_DOMAIN_RANGES) {
        reader->text.is_cut |= !reader->text.row->terminated;
        if (reader->text.row->terminated)
            refuse_cell(reader, reader->columns[PM_REPORT_NAME], "is no name; is the file damaged?");
        return;
    }
    check_first_of_its_kind(reader, domain);
    if (domain == PM_DOMAIN_COPY_SIZES) {
        add_sizes(reader, page_of_row(reader, domain, name), name);
    } else if (reader->kind->is_summary) {
        PmLedgerTotal total = {pm_ledger_name(reader->piece, domain, name),
                               amount_of(reader, PM_REPORT_TOTAL), amount_of(reader, PM_REPORT_CALLS)};
        g_array_append_val(page_of_row(reader, domain, name)->totals, total);
    } else {
        add_event(reader, domain, name);
    }
}

bool pm_reports_read(const PmReportFormat *format, PmTracePiece *piece, const PmSource *file, GError **error)
{
    g_autoptr(GArray) counter_columns = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) launches = g_hash_table_new(NULL, NULL);
    Reader reader = {format, piece,
                     pm_report_text(file, format->header_word, format->is_header, format->has_prose),
                     .counter_columns = counter_columns, .launches = launches};
    size_t open_line = 0;
    while (!reader.fault && !piece->fault && pm_report_text_next(&reader.text, &reader.fault)) {
        if (reader.text.is_new_table)
            start_table(&reader);
        add_row(&reader);
        open_line = reader.text.row->terminated ? 0 : reader.text.line;
    }
    if (!reader.fault && !reader.kind && !reader.text.header)
        pm_fail(&reader.fault, "%s: holds no table of %s", file->path, format->wanted);
    if (reader.text.is_cut)
        pm_piece_warn(piece, "%s: " PM_TRACE_IS_CUT, file->path);
    else if (open_line)
        pm_piece_note(piece, "%s:%zu: the last line has no line end; check that the file is not cut off",
                      file->path, open_line);
    if (reader.timeless)
        pm_piece_warn(piece,
                      "%s:%zu: left out %zu row%s whose times are 0 or run backwards; did the program end "
                      "before its kernels?",
                      file->path, reader.first_timeless_line, reader.timeless, pm_plural(reader.timeless));
    pm_report_text_clear(&reader.text);
    if (reader.fault)
        g_propagate_error(error, reader.fault);
    return !reader.fault;
}
