/* A thread a row and an event a column: rank[,thread],EVENT... The cells are exclusive seconds. */
#include <math.h>

#include "core/base/numbering.h"
#include "core/formula/open_values.h"
#include "loaders/formats/csv/matrix_columns.h"
#include "loaders/loader.h"
#include "loaders/parse/csv_rows.h"

typedef struct {
    PmThread thread;
    size_t line;
    bool has_values;
} Row;

typedef struct {
    PmCsvReader *csv;
    const PmRequest *request;
    PmTrial *trial;
    int rank_column, thread_column;
    const PmMatrixColumns *columns;
    uint32_t *events; /* by column; PM_NO_EVENT for what is none */
    bool has_totals;

    /* The rows that wait to be added. */
    GArray *rows, *values; /* a value for each column */

    /* Only in the whole; a part has no writer. */
    PmRowWriter *writer;
    PmNumbering threads;
    GArray *line_of_thread;
    GError *fault; /* in the rows of a part */
} Reader;

static bool is_matrix_header(const GPtrArray *names)
{
    int rank = pm_header_column(names, "rank"), first = 0;
    while (first < rank && pm_matrix_is_margin(names->pdata[first]))
        first++;
    return rank >= 0 && names->len >= 2 && (rank == first || pm_header_column(names, "thread") >= 0);
}

static bool has_rank(const GPtrArray *names)
{
    return pm_header_column(names, "rank") > 0;
}

/* Keys before the rank, such as a size, make it a timing table. Numbers that change from rank 0 to rank 1 are
 * no keys. */
static PmCsvReader *find_matrix(const char *path, PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find(path, stream, is_matrix_header);
    if (csv || !(csv = pm_csv_find(path, stream, has_rank)))
        return g_steal_pointer(&csv);
    int rank = pm_csv_column(csv, "rank");
    size_t offset = 0;
    if (!pm_csv_look_ahead(csv, &offset, csv->row) || !g_str_equal(pm_csv_cell(csv, rank), "0"))
        return NULL;
    g_auto(GStrv) first = g_new0(char *, (size_t)rank + 1);
    for (int i = 0; i < rank; i++)
        first[i] = g_strdup(pm_csv_cell(csv, i));
    bool are_measured = pm_csv_look_ahead(csv, &offset, csv->row) && g_str_equal(pm_csv_cell(csv, rank), "1");
    for (int i = 0; i < rank; i++)
        are_measured &= g_ascii_isdigit(*first[i]) && !g_str_equal(first[i], pm_csv_cell(csv, i));
    return are_measured ? g_steal_pointer(&csv) : NULL;
}

static PmMatch matrix_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = find_matrix("", stream);
    if (!csv)
        return PM_MATCH_NO;
    if (pm_csv_is_result(csv))
        return PM_MATCH_POSSIBLE;
    /* Whatever the events are called, "rank,thread" starts no timing table. */
    if (pm_csv_column(csv, "rank") == 0 && pm_csv_column(csv, "thread") == 1 && csv->layout.line == 1)
        return PM_MATCH_CERTAIN;
    /* Any line of prose or code may hold the word. */
    bool has_rows = csv->layout.width && (csv->layout.width + 1 >= MIN(csv->width, 100));
    return has_rows || (csv->layout.line == 1 && csv->layout.separator != ' ') ? PM_MATCH_LIKELY
                                                                               : PM_MATCH_NO;
}

static bool define_events(Reader *reader, GError **error)
{
    PmEvents *events = reader->trial->events;
    events->all_flat = true;
    for (size_t i = 0; i < reader->columns->list->len; i++) {
        const PmTimerColumn *timer = &reader->columns->sample->columns[i];
        reader->has_totals |= timer->total != NULL;
        reader->events[i] = PM_NO_EVENT;
        if (!timer->name || timer->is_left_out)
            continue;
        size_t known = pm_events_count(events);
        reader->events[i] = pm_events_intern(events, timer->name, "");
        if (pm_events_count(events) == known)
            return pm_csv_refuse_repeated_name(reader->csv, timer->name, error);
    }
    return pm_events_count(events) ||
           pm_fail(error, "%s:%zu: no event follows rank and thread; a matrix has a column for each",
                   reader->csv->path, reader->csv->layout.line);
}

static void keep_property(const Reader *reader, const PmMatrixColumn *column, PmThread *thread)
{
    if (!reader->request->thread_extras)
        return;
    g_autofree char *value =
        pm_cell_plain(pm_csv_cell(reader->csv, column->position), pm_csv_mark(reader->csv, column->position));
    pm_metadata_set(pm_trial_extras(reader->trial, thread)->metadata, column->name, value);
}

/* An empty cell is an event that did not run on that thread. */
static bool read_cells(Reader *reader, PmThread *thread, double *values, GError **error)
{
    PmCsvReader *csv = reader->csv;
    if (!pm_csv_check_width(csv, true, error))
        return false;
    for (size_t i = 0; i < reader->columns->list->len; i++) {
        const PmMatrixColumn *column = pm_matrix_column(reader->columns, i);
        values[i] = NAN;
        if (!*pm_csv_cell(csv, column->position))
            continue;
        if (!*column->name)
            return pm_fail(error, "%s:%zu: column %d has a value but no name; name it in the header",
                           csv->path, csv->line, column->position + 1);
        if (column->is_property)
            keep_property(reader, column, thread);
        else if (!pm_csv_read_value(csv, column->position, column->seconds_a_unit, &values[i], error))
            return false;
    }
    if (reader->has_totals)
        pm_subtract_parts(reader->columns->sample, values);
    return true;
}

/* Adds the rows that wait in `from`. */
static bool add_rows(Reader *whole, const Reader *from, size_t first_line, GError **error)
{
    size_t width = whole->columns->list->len;
    for (size_t r = 0; r < from->rows->len; r++) {
        Row row = g_array_index(from->rows, Row, r);
        const int key[] = {row.thread.rank, row.thread.thread};
        uint32_t number = pm_numbering_add(&whole->threads, key, sizeof key);
        row.line += first_line;
        if (number < whole->line_of_thread->len)
            return pm_fail(
                error,
                "%s:%zu: rank %d, thread %d is on line %zu too; a matrix holds one run, a thread a row",
                whole->csv->path, row.line, key[0], key[1],
                g_array_index(whole->line_of_thread, size_t, number));
        g_array_append_val(whole->line_of_thread, row.line);
        const double *values = &g_array_index(from->values, double, r *width);
        for (size_t i = 0; row.has_values && i < width; i++)
            if (whole->events[i] != PM_NO_EVENT && !isnan(values[i]))
                pm_cell_set_put(&whole->writer->row, whole->events[i], values[i], 0, 0, 0);
        pm_row_writer_commit(whole->writer, g_array_append_val(whole->trial->threads, row.thread)->len - 1);
        if (!pm_trial_check_limits(whole->trial, error))
            return false;
    }
    return true;
}

/* Long CSV whose values are under another name passes for a matrix until its first row. */
static bool check_is_not_long(const PmCsvReader *csv, GError **error)
{
    const char *event = pm_csv_cell(csv, pm_csv_column(csv, "event"));
    return !*event || pm_cell_is_numeric(event) ||
           pm_fail(error, "%s:%zu: has an event a row, but no column 'exclusive'; give the values that name",
                   csv->path, csv->layout.line);
}

static bool read_row(void *data, GError **error)
{
    Reader *reader = data;
    const PmCsvReader *csv = reader->csv;
    Row row = {.line = csv->line};
    if (reader->fault)
        return false;
    if (pm_csv_skips_summary(csv, reader->rank_column, reader->rank_column) ||
        pm_csv_skips_summary(csv, reader->thread_column, reader->rank_column))
        return true;
    if (!pm_csv_read_thread(csv, reader->rank_column, reader->thread_column, &row.thread, error))
        return pm_csv_forgive(reader->request->skip_damaged, error);
    unsigned before = reader->writer ? g_array_set_size(reader->rows, 0)->len : reader->values->len;
    g_array_set_size(reader->values, before + reader->columns->list->len);
    row.has_values = pm_request_selects(reader->request, &row.thread);
    if (row.has_values &&
        !read_cells(reader, &row.thread, &g_array_index(reader->values, double, before), error)) {
        if (!pm_csv_forgive(reader->request->skip_damaged, error))
            return false;
        row.has_values = false;
        row.thread.state = PM_THREAD_DAMAGED;
    }
    g_array_append_val(reader->rows, row);
    return !reader->writer || add_rows(reader, reader, 0, error);
}

static void *new_part(const void *whole, PmCsvReader *csv)
{
    Reader *part = g_new(Reader, 1);
    *part = *(const Reader *)whole;
    part->csv = csv;
    part->writer = NULL;
    part->rows = g_array_new(false, false, sizeof(Row));
    part->values = g_array_new(false, false, sizeof(double));
    return part;
}

static void free_part(void *data)
{
    Reader *part = data;
    g_array_unref(part->rows);
    g_array_unref(part->values);
    g_free(part);
}

static bool merge_part(void *whole, void *part, size_t first_line)
{
    return add_rows(whole, part, first_line, &((Reader *)whole)->fault);
}

static bool matrix_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmCsvReader) csv = find_matrix(source->path, source->stream);
    if (!csv)
        return pm_fail(error, "%s: has no header that starts with rank, as a matrix must", source->path);
    g_autoptr(PmMatrixColumns) columns = pm_matrix_columns_find(csv, request, error);
    if (!columns || !pm_csv_first(csv, request->decimal_mark, error) || !check_is_not_long(csv, error))
        return false;
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    trial->fields = PM_FIELD(PM_EXCLUSIVE);
    pm_trial_add_metric(trial, columns->metric ? columns->metric : "time",
                        columns->metric ? PM_METRIC_COUNTER : PM_METRIC_WALL_TIME);
    trial->numbered_by_user = true;
    pm_trial_open_values(trial, request);

    g_autofree uint32_t *events = g_new0(uint32_t, columns->list->len + 1);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row)),
                      values = g_array_new(false, false, sizeof(double)),
                      line_of_thread = g_array_new(false, false, sizeof(size_t));
    Reader reader = {
        csv,     request, trial,        pm_csv_column(csv, "rank"), pm_csv_column(csv, "thread"),
        columns, events,  .rows = rows, .values = values,           .line_of_thread = line_of_thread};
    static const PmCsvRowReader row_reader = {read_row, new_part, merge_part, free_part};
    reader.writer = pm_row_writer_new(pm_trial_metric(trial, 0)->values);
    bool ok = define_events(&reader, error) && pm_csv_read_rows(csv, &row_reader, &reader, error);
    pm_row_writer_free(reader.writer);
    pm_numbering_clear(&reader.threads);
    if (reader.fault) {
        g_clear_error(error);
        g_propagate_error(error, reader.fault);
    }
    return ok && pm_trial_finish(trial, request, error);
}

const PmLoader pm_loader_csv_matrix = {
    .name = "csv-matrix",
    .probes_loosely = true,
    .summary = "rank[,thread], then an event a column",
    .probe = matrix_probe,
    .tabular = true,
    .load = matrix_load,
};
