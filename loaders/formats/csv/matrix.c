/* A thread a row and an event a column: rank[,thread],EVENT... The cells are exclusive seconds. */
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/loader.h"
#include "loaders/parse/csv_reader.h"

typedef struct {
    int position;
    uint32_t event; /* PM_NO_EVENT under an empty header cell */
    double seconds_a_unit;
} Column;

typedef struct {
    PmCsvReader *csv;
    const PmRequest *request;
    PmTrial *trial;
    int rank_column, thread_column;
    GArray *columns;
    GHashTable *line_of_thread;
} Reader;

/* A spreadsheet's margin, or row numbers from pandas or R. */
static bool is_unnamed(const char *name)
{
    return !*name || g_str_equal(name, "#");
}

static bool is_matrix_header(const GPtrArray *names)
{
    int rank = pm_header_column(names, "rank"), first = 0;
    while (first < rank && is_unnamed(names->pdata[first]))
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

static double loose_unit(const char *name)
{
    g_autofree char *copy = g_strdup(name);
    return pm_cut_unit(copy, true);
}

/* A routine may be called sleep_ms, but hardly all of them. */
static bool all_end_in_units(const Reader *reader)
{
    for (size_t i = 0; i < reader->columns->len; i++) {
        const char *name = reader->csv->header->pdata[g_array_index(reader->columns, Column, i).position];
        if (*name && loose_unit(name) == 0)
            return false;
    }
    return true;
}

static double cut_unit(const PmCsvReader *csv, char *name, bool loosely)
{
    if (loose_unit(name) == 60 && pm_csv_has_statistics(csv))
        return 1;
    g_autofree char *written = g_strdup(name);
    double unit = pm_cut_unit(name, loosely), unapplied = unit == 0 ? loose_unit(name) : 0;
    if (unit != 0 && unit != 1)
        pm_note("%s: '%s' is converted to seconds", csv->path, written);
    if (unapplied != 0 && unapplied != 1)
        pm_note("%s: '%s' is read as seconds; write a unit as in 'solve (ms)'", csv->path, written);
    return unit == 0 ? 1 : unit;
}

static bool define_event(Reader *reader, Column *column, bool loose_units, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    PmEvents *events = reader->trial->events;
    g_autofree char *name = g_strdup(csv->header->pdata[column->position]);
    if (!*name)
        return true;
    column->seconds_a_unit = cut_unit(csv, name, loose_units);
    if ((size_t)column->position + 1 + csv->unnamed_at_end == csv->width && pm_is_summary_label(name))
        pm_warn("%s: the last column, '%s', counts as an event; remove it if it sums up the others",
                csv->path, name);
    size_t known = pm_events_count(events);
    column->event = pm_events_intern(events, name, "");
    return pm_events_count(events) > known || pm_csv_refuse_repeated_name(csv, name, error);
}

/* Goes by the first row, since an event may have such a name too. */
static bool holds_remarks(const PmCsvReader *csv, int column)
{
    const char *name = csv->header->pdata[column];
    if (pm_word_index(name, "host|hostname|node|remark|remarks|note|notes|comment|comments") < 0 ||
        pm_cell_is_numeric(pm_csv_cell(csv, column)))
        return false;
    pm_note("%s: the column '%s' is not used", csv->path, name);
    return true;
}

static bool define_events(Reader *reader, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    reader->trial->events->all_flat = true;
    for (int i = 0; i < (int)csv->header->len; i++) {
        bool is_event = i != reader->rank_column && i != reader->thread_column &&
                        !(i < reader->rank_column && is_unnamed(csv->header->pdata[i]));
        Column column = {.position = i, .event = PM_NO_EVENT};
        if (is_event && !holds_remarks(csv, i))
            g_array_append_val(reader->columns, column);
    }
    bool loose_units = all_end_in_units(reader);
    for (size_t i = 0; i < reader->columns->len; i++)
        if (!define_event(reader, &g_array_index(reader->columns, Column, i), loose_units, error))
            return false;
    return pm_events_count(reader->trial->events) ||
           pm_fail(error, "%s:%zu: no event follows rank and thread; a matrix has a column for each",
                   csv->path, csv->layout.line);
}

/* An empty cell is an event that did not run on that thread. */
static bool read_cells(Reader *reader, PmCellSet *row, GError **error)
{
    PmCsvReader *csv = reader->csv;
    if (!pm_csv_check_width(csv, true, error))
        return false;
    for (size_t i = 0; i < MIN(reader->columns->len, csv->row->cells->len); i++) {
        Column column = g_array_index(reader->columns, Column, i);
        if (!*pm_csv_cell(csv, column.position))
            continue;
        if (column.event == PM_NO_EVENT)
            return pm_fail(error, "%s:%zu: column %d has a value but no name; name it in the header",
                           csv->path, csv->line, column.position + 1);
        PmCell cell = {0};
        if (!pm_csv_read_value(csv, column.position, column.seconds_a_unit, &cell.field[PM_EXCLUSIVE], error))
            return false;
        pm_cell_set_add(row, column.event, &cell);
    }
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
    if (pm_csv_skips_summary(csv, reader->rank_column, reader->rank_column))
        return true;
    if (!pm_csv_read_thread(csv, reader->rank_column, reader->thread_column, &thread, error))
        return pm_csv_forgive(reader->request->skip_damaged, error);
    if (!check_thread_is_new(reader, thread, error))
        return false;
    if (pm_request_selects(reader->request, &thread) && !read_cells(reader, &writer->row, error)) {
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
    if (!pm_csv_first(csv, request->decimal_mark, error) || !check_is_not_long(csv, error))
        return false;
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    trial->fields = PM_FIELD(PM_EXCLUSIVE);
    pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    trial->numbered_by_user = true;
    pm_trial_open_values(trial, request);

    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(Column));
    g_autoptr(GHashTable) line_of_thread = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.csv = csv,
                     .request = request,
                     .trial = trial,
                     .rank_column = pm_csv_column(csv, "rank"),
                     .thread_column = pm_csv_column(csv, "thread"),
                     .columns = columns,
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
    .summary = "rank[,thread], then an event a column",
    .probe = matrix_probe,
    .tabular = true,
    .load = matrix_load,
};
