/* A thread a row and an event a column: rank[,thread],EVENT... The cells are exclusive seconds. */
#include "core/notes.h"
#include "core/text.h"
#include "loaders/loader.h"
#include "loaders/sheet.h"

typedef struct {
    size_t position;
    uint32_t event; /* PM_NO_EVENT under an empty header cell */
    double seconds_a_unit;
} Column;

typedef struct {
    PmSheet *sheet;
    const PmRequest *request;
    PmTrial *trial;
    int rank_column, thread_column;
    GArray *columns;
    bool saw_negative;
} Reader;

static bool is_matrix_header(const PmRecord *record)
{
    size_t first = 0;
    while (first < record->cells->len &&
           (!*pm_record_cell(record, first) || g_str_equal(pm_record_cell(record, first), "#")))
        first++;
    return record->filled >= 2 && pm_word_index(pm_record_cell(record, first), "rank|#rank|# rank") >= 0;
}

static PmMatch matrix_probe(PmStream *stream)
{
    g_autoptr(PmSheet) sheet = pm_sheet_find("", stream, is_matrix_header);
    return sheet ? PM_MATCH_LIKELY : PM_MATCH_NO;
}

static bool define_events(Reader *reader, GError **error)
{
    const PmSheet *sheet = reader->sheet;
    PmEvents *events = reader->trial->events;
    events->all_flat = true;
    for (size_t i = (size_t)reader->rank_column + 1; i < sheet->header->len; i++) {
        if ((int)i == reader->thread_column)
            continue;
        g_autofree char *name = g_strdup(sheet->header->pdata[i]);
        double unit = pm_cut_unit(name);
        size_t known = pm_events_count(events);
        Column column = {i, *name ? pm_events_intern(events, name, "") : PM_NO_EVENT, unit == 0 ? 1 : unit};
        if (*name && pm_events_count(events) == known)
            return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one", sheet->path,
                           sheet->header_line, name);
        g_array_append_val(reader->columns, column);
    }
    return pm_events_count(events) ||
           pm_fail(error, "%s:%zu: no event follows rank and thread; a matrix has a column for each",
                   sheet->path, sheet->header_line);
}

/* An empty cell is an event that did not run on that thread. */
static bool read_cells(Reader *reader, PmCellSet *row, GError **error)
{
    const PmSheet *sheet = reader->sheet;
    if (!pm_sheet_check_width(sheet, true, error))
        return false;
    for (size_t i = 0; i < reader->columns->len; i++) {
        Column column = g_array_index(reader->columns, Column, i);
        if (!*pm_record_cell(sheet->row, column.position))
            continue;
        if (column.event == PM_NO_EVENT)
            return pm_fail(error, "%s:%zu: column %zu has a value but no name; name it in the header",
                           sheet->path, sheet->line, column.position + 1);
        PmCell cell = {0};
        if (!pm_sheet_read_value(sheet, column.position, column.seconds_a_unit, &cell.field[PM_EXCLUSIVE],
                                 error))
            return false;
        reader->saw_negative |= cell.field[PM_EXCLUSIVE] < 0;
        pm_cell_set_add(row, column.event, &cell);
    }
    return true;
}

static bool read_thread(Reader *reader, PmRowWriter *writer, GError **error)
{
    PmThread thread = {0};
    if (!pm_sheet_read_id(reader->sheet, reader->rank_column, &thread.rank, error) ||
        !pm_sheet_read_id(reader->sheet, reader->thread_column, &thread.thread, error))
        return false;
    if (pm_request_selects(reader->request, &thread) && !read_cells(reader, &writer->row, error)) {
        if (!reader->request->skip_damaged)
            return false;
        pm_warn("skipped %s", (*error)->message);
        g_clear_error(error);
        pm_row_writer_discard(writer);
        thread.state = PM_THREAD_DAMAGED;
    }
    pm_row_writer_commit(writer, reader->trial->threads->len);
    g_array_append_val(reader->trial->threads, thread);
    return true;
}

static bool matrix_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmSheet) sheet = pm_sheet_find(source->path, source->stream, is_matrix_header);
    if (!sheet)
        return pm_fail(error, "%s: has no header that starts with rank, as a matrix must", source->path);
    if (request->decimal_mark)
        sheet->decimal_mark = request->decimal_mark;
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    trial->fields = PM_FIELD(PM_EXCLUSIVE);
    pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    pm_trial_open_values(trial, request);

    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(Column));
    Reader reader = {
        sheet,   request, trial, pm_sheet_column(sheet, "rank"), pm_sheet_column(sheet, "thread"),
        columns, false};
    bool ok = define_events(&reader, error);
    PmRowWriter *writer = pm_row_writer_new(pm_trial_metric(trial, 0)->values);
    while (ok && pm_sheet_next(sheet, error))
        ok = read_thread(&reader, writer, error);
    pm_row_writer_free(writer);
    if (reader.saw_negative)
        pm_warn("%s: holds negative values, which are used as they are", source->path);
    return !*error && pm_trial_finish(trial, request, error);
}

const PmLoader pm_loader_csv_matrix = {
    .name = "csv-matrix",
    .summary = "rank[,thread], then an event a column",
    .probe = matrix_probe,
    .tabular = true,
    .load = matrix_load,
};
