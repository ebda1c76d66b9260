/* Trials that have only statistics over ranks, as export writes them: a row for each event and metric, with
 * the trial's metadata in the further columns. A run without timers has one row, which names no event. */
#include <math.h>
#include <string.h>

#include "core/formula/open_values.h"
#include "core/table/cell_text.h"
#include "core/trial/rank_summary.h"
#include "loaders/loader.h"
#include "loaders/parse/csv_reader.h"

/* The columns of PM_STATISTICS_HEADER. */
enum {
    TRIAL,
    EVENT,
    METRIC,
    MEANS,
    EXTREMES = MEANS + PM_FIELD_COUNT,
    SLOWEST = EXTREMES + 3,
    GROUP,
    KEYS,
};

typedef struct {
    uint32_t event, metric;
    double numbers[GROUP]; /* by column; NAN where empty */
} Row;

typedef struct {
    PmCsvReader *csv;
    int columns[KEYS]; /* where the file has them */
} Reader;

static bool find_columns(const GPtrArray *names, int *columns)
{
    g_auto(GStrv) wanted = g_strsplit(PM_STATISTICS_HEADER, ",", -1);
    for (size_t i = 0; i < KEYS; i++)
        if ((columns[i] = pm_header_column(names, wanted[i])) < 0)
            return false;
    return true;
}

static bool is_statistics_header(const GPtrArray *names)
{
    int columns[KEYS];
    return pm_header_column(names, "slowest") >= 0 && find_columns(names, columns);
}

static PmMatch statistics_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find("", stream, is_statistics_header);
    return csv ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static const char *text_in(const Reader *reader, int which)
{
    return pm_cell_unguard(pm_csv_cell(reader->csv, reader->columns[which]));
}

static bool holds_metadata(const Reader *reader, int column)
{
    for (size_t i = 0; i < KEYS; i++)
        if (reader->columns[i] == column)
            return false;
    return true;
}

static size_t count_in(const PmTrial *trial, const char *key)
{
    double count;
    const char *text = pm_metadata_get(trial->metadata, key);
    return text && pm_text_to_number(text, &count) && count >= 1 && count <= G_MAXINT ? (size_t)count : 0;
}

static PmTrial *start_trial(const Reader *reader, const PmRequest *request)
{
    const PmCsvReader *csv = reader->csv;
    g_autofree char *origin = g_strdup_printf("%s, trial %s", csv->path, text_in(reader, TRIAL));
    PmTrial *trial = pm_trial_new(origin, request);
    trial->name = g_strdup(text_in(reader, TRIAL));
    for (int column = 0; column < (int)csv->header_cells->len; column++) {
        const char *text = pm_cell_unguard(pm_csv_cell(csv, column));
        g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
        double number;
        bool has_comma = pm_csv_mark(csv, column) == ',' && pm_text_to_number(with_point, &number);
        if (*text && holds_metadata(reader, column))
            pm_metadata_set(trial->metadata, pm_cell_unguard(csv->header_cells->pdata[column]),
                            has_comma ? with_point : text);
    }
    pm_trial_mark_statistics(trial, count_in(trial, "cores"), count_in(trial, "ranks"));
    return trial;
}

static bool read_row(const Reader *reader, PmTrial *trial, Row *row, GError **error)
{
    const char *event = text_in(reader, EVENT),
               *metric = *text_in(reader, METRIC) ? text_in(reader, METRIC) : "time";
    for (int column = MEANS; column < GROUP; column++) {
        row->numbers[column] = NAN;
        if ((*text_in(reader, column) || column == (*event ? MEANS : SLOWEST)) &&
            !pm_csv_read_value(reader->csv, reader->columns[column], 0, &row->numbers[column], error))
            return false;
    }
    row->metric = 0;
    while (row->metric < trial->metrics->len &&
           g_ascii_strcasecmp(pm_trial_metric(trial, row->metric)->name, metric) != 0)
        row->metric++;
    if (row->metric == trial->metrics->len)
        pm_trial_add_metric(trial, metric, pm_metric_kind(metric));
    row->event = *event ? pm_events_intern(trial->events, event, text_in(reader, GROUP)) : PM_NO_EVENT;
    return pm_csv_check_width(reader->csv, false, error) && pm_trial_check_limits(trial, error);
}

static bool add_means(PmTrial *trial, const GArray *rows, const PmRequest *request, GError **error)
{
    const Row *first = &g_array_index(rows, Row, 0), *end = first + rows->len;
    for (const Row *row = first; row < end; row++)
        for (PmField field = 0; row->event != PM_NO_EVENT && field < PM_FIELD_COUNT; field++)
            trial->fields &= isnan(row->numbers[MEANS + field]) ? ~PM_FIELD(field) : PM_ALL_FIELDS;
    pm_trial_open_values(trial, request);
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    for (const Row *row = first; row < end; row++) {
        PmRowWriter *writer = writers->pdata[row->metric];
        if (!writer || row->event == PM_NO_EVENT)
            continue;
        if (pm_cell_set_has(&writer->row, row->event))
            return pm_fail(error, "%s: %.80s occurs twice; tell runs apart in the column trial",
                           trial->origin, pm_events_at(trial->events, row->event)->name);
        PmCell cell = {0};
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            cell.field[field] = trial->fields & PM_FIELD(field) ? row->numbers[MEANS + field] : 0;
        pm_cell_set_add(&writer->row, row->event, &cell);
    }
    pm_trial_add_thread(trial, (PmThread){0}, writers, true);
    return true;
}

static bool finish_trial(PmTrial *trial, const GArray *rows, const PmRequest *request, GError **error)
{
    const Row *first = &g_array_index(rows, Row, 0);
    if (rows->len == 1 && first->event == PM_NO_EVENT) {
        trial->detail = PM_DETAIL_RUN_TIME;
        trial->run_time = first->numbers[SLOWEST];
        return pm_trial_find_metric(trial, request->metric, error) != NULL;
    }
    if (!add_means(trial, rows, request, error) || !pm_trial_finish(trial, request, error))
        return false;
    for (const Row *row = first; row < first + rows->len; row++) {
        PmValues *values = pm_trial_metric(trial, row->metric)->values;
        if (!values || row->event == PM_NO_EVENT)
            continue;
        if (!values->extremes)
            pm_values_open_extremes(values, pm_events_count(trial->events));
        const double *extremes = &row->numbers[EXTREMES];
        values->extremes[row->event] = (PmExtremes){extremes[0], extremes[1], extremes[2]};
        values->slowest = row->numbers[SLOWEST];
    }
    return true;
}

static bool statistics_load(const PmSource *source, const PmRequest *request, GPtrArray *trials,
                            GError **error)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find(source->path, source->stream, is_statistics_header);
    Reader reader = {.csv = csv};
    if (!csv || !find_columns(csv->header, reader.columns))
        return pm_fail(error, "%s: has no header with the columns " PM_STATISTICS_HEADER, source->path);
    if (request->ranks || request->threads)
        return pm_fail_usage(error, "%s: has no single ranks or threads for --ranks or --threads to keep",
                             source->path);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_row = pm_csv_check_key_count(csv, error) && pm_csv_first(csv, request->decimal_mark, error);
    while (has_row) {
        PmTrial *trial = start_trial(&reader, request);
        g_ptr_array_add(trials, trial);
        if (!g_hash_table_add(names, trial->name))
            return pm_fail(error, "%s:%zu: the rows of the trial '%.80s' lie apart; sort the table by trial",
                           source->path, csv->line, trial->name);
        g_array_set_size(rows, 0);
        for (; has_row && g_str_equal(trial->name, text_in(&reader, TRIAL));
             has_row = pm_csv_next(csv, error)) {
            g_array_set_size(rows, rows->len + 1);
            if (!read_row(&reader, trial, &g_array_index(rows, Row, rows->len - 1), error))
                return false;
        }
        if (*error || !finish_trial(trial, rows, request, error))
            return false;
    }
    return !*error;
}

const PmLoader pm_loader_csv_statistics = {
    .name = "csv-statistics",
    .summary = "means and extremes over ranks, as export writes them",
    .probe = statistics_probe,
    .tabular = true,
    .load = statistics_load,
};
