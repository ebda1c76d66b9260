/* A thread a row and an event a column: rank[,thread],EVENT... The cells are exclusive seconds. */
#include <math.h>

#include "core/formula/open_values.h"
#include "loaders/formats/csv/matrix_columns.h"
#include "loaders/loader.h"

typedef struct {
    PmCsvReader *csv;
    const PmRequest *request;
    PmTrial *trial;
    int rank_column, thread_column;
    const PmMatrixColumns *columns;
    uint32_t *events; /* by column; PM_NO_EVENT for what is none */
    double *values;   /* of the current row, by column */
    bool has_totals;
    GHashTable *line_of_thread;
} Reader;

static bool is_matrix_header(const GPtrArray *names)
{
    int rank = pm_header_column(names, "rank"), first = 0;
    while (first < rank && pm_matrix_is_margin(names->pdata[first]))
        first++;
    return rank >= 0 && names->len >= 2 && (rank == first || pm_header_column(names, "thread") >= 0);
}

static PmMatch matrix_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find("", stream, is_matrix_header);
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
static bool read_cells(Reader *reader, PmThread *thread, PmCellSet *row, GError **error)
{
    PmCsvReader *csv = reader->csv;
    if (!pm_csv_check_width(csv, true, error))
        return false;
    size_t count = reader->columns->list->len;
    for (size_t i = 0; i < count; i++) {
        const PmMatrixColumn *column = pm_matrix_column(reader->columns, i);
        reader->values[i] = NAN;
        if (!*pm_csv_cell(csv, column->position))
            continue;
        if (!*column->name)
            return pm_fail(error, "%s:%zu: column %d has a value but no name; name it in the header",
                           csv->path, csv->line, column->position + 1);
        if (column->is_property)
            keep_property(reader, column, thread);
        else if (!pm_csv_read_value(csv, column->position, column->seconds_a_unit, &reader->values[i], error))
            return false;
    }
    if (reader->has_totals)
        pm_subtract_parts(reader->columns->sample, reader->values);
    for (size_t i = 0; i < count; i++)
        if (reader->events[i] != PM_NO_EVENT && !isnan(reader->values[i]))
            pm_cell_set_put(row, reader->events[i], reader->values[i], 0, 0, 0);
    return true;
}

static bool check_thread_is_new(Reader *reader, PmThread thread, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    char *key = g_strdup_printf("%d,%d", thread.rank, thread.thread);
    size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->line_of_thread, key));
    g_hash_table_insert(reader->line_of_thread, key, GSIZE_TO_POINTER(csv->line));
    return !earlier ||
           pm_fail(error,
                   "%s:%zu: rank %d, thread %d is on line %zu too; a matrix holds one run, a thread a row",
                   csv->path, csv->line, thread.rank, thread.thread, earlier);
}

/* Long CSV whose values are under another name passes for a matrix until its first row. */
static bool check_is_not_long(const PmCsvReader *csv, GError **error)
{
    const char *event = pm_csv_cell(csv, pm_csv_column(csv, "event"));
    return !*event || pm_cell_is_numeric(event) ||
           pm_fail(error, "%s:%zu: has an event a row, but no column 'exclusive'; give the values that name",
                   csv->path, csv->layout.line);
}

static bool read_thread(Reader *reader, PmRowWriter *writer, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    PmThread thread = {0};
    if (pm_csv_skips_summary(csv, reader->rank_column, reader->rank_column) ||
        pm_csv_skips_summary(csv, reader->thread_column, reader->rank_column))
        return true;
    if (!pm_csv_read_thread(csv, reader->rank_column, reader->thread_column, &thread, error))
        return pm_csv_forgive(reader->request->skip_damaged, error);
    if (!check_thread_is_new(reader, thread, error))
        return false;
    if (pm_request_selects(reader->request, &thread) && !read_cells(reader, &thread, &writer->row, error)) {
        if (!pm_csv_forgive(reader->request->skip_damaged, error))
            return false;
        pm_row_writer_discard(writer);
        thread.state = PM_THREAD_DAMAGED;
    }
    pm_row_writer_commit(writer, g_array_append_val(reader->trial->threads, thread)->len - 1);
    return true;
}

static bool matrix_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find(source->path, source->stream, is_matrix_header);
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
    g_autofree double *values = g_new(double, columns->list->len + 1);
    g_autoptr(GHashTable) line_of_thread = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.csv = csv,
                     .request = request,
                     .trial = trial,
                     .rank_column = pm_csv_column(csv, "rank"),
                     .thread_column = pm_csv_column(csv, "thread"),
                     .columns = columns,
                     .events = events,
                     .values = values,
                     .line_of_thread = line_of_thread};
    bool ok = define_events(&reader, error);
    PmRowWriter *writer = pm_row_writer_new(pm_trial_metric(trial, 0)->values);
    while (ok)
        ok = read_thread(&reader, writer, error) && pm_trial_check_limits(trial, error) &&
             pm_csv_next(csv, error);
    pm_row_writer_free(writer);
    return !*error && pm_trial_finish(trial, request, error);
}

const PmLoader pm_loader_csv_matrix = {
    .name = "csv-matrix",
    .probes_loosely = true,
    .summary = "rank[,thread], then an event a column",
    .probe = matrix_probe,
    .tabular = true,
    .load = matrix_load,
};
