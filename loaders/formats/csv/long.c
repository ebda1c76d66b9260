/* A measurement a row, in any order:
 * [trial,]rank[,thread],event[,metric],exclusive[,inclusive,calls,child_calls,group,side,device] */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/table/cell_text.h"
#include "core/vocabulary/quantities.h"
#include "loaders/build/totals.h"
#include "loaders/loader.h"
#include "loaders/parse/csv_reader.h"

#define FIELD_NAMES "exclusive|inclusive|calls|child_calls"
#define TIMER_NAMES "event|timer|region|routine|function|phase|name"
#define LABEL_NAMES "trial|rank|thread|event|metric|group|unit|side|device"

typedef struct {
    PmThread thread;
    uint32_t event, metric;
    size_t line;
    PmFields given;
    PmCell cell;
} Measurement;

typedef struct {
    PmCsvReader *csv;
    const PmRequest *request;
    int trial, rank, thread, event, metric, group, unit, side, device; /* columns; -1 if absent */
    int fields[PM_FIELD_COUNT];
    double seconds_a_unit[PM_FIELD_COUNT];
    double default_unit;       /* from the title or the user; 0 if there is none */
    const char *latest_metric; /* interned; taking a name apart for each row would be slow */
    double latest_unit;
    GPtrArray *trials;
    GPtrArray *measurements; /* an array for each trial */
    GHashTable *position_of; /* by the trial's name, from 1 */
} Reader;

/* "Child Calls" gives child_calls, and "Exclusive Time (ms)" or "exclusive_ms" gives exclusive and a unit. */
static char *plain_name(const char *name, double *seconds_a_unit)
{
    g_auto(GStrv) words = pm_split_words(name);
    bool is_time = words[0] && pm_word_index(words[0], "exclusive|inclusive") >= 0;
    *seconds_a_unit = is_time ? pm_time_unit(name) : 0;
    for (size_t i = 1; is_time && words[i]; i++) {
        bool of_unit = pm_seconds_in_unit(words[i]) != 0 || pm_word_index(words[i], "in|hh|m|mm|ss") >= 0;
        is_time = strcmp(words[i], "time") == 0 || (of_unit && *seconds_a_unit != 0);
    }
    if (is_time)
        return g_strdup(words[0]);
    /* "eVENT" falls into two words. */
    g_autofree char *fused = g_strjoinv("", words);
    return pm_word_index(fused, FIELD_NAMES "|" LABEL_NAMES) >= 0 ? g_steal_pointer(&fused)
                                                                  : g_strjoinv("_", words);
}

/* A program's own timers are written as rank,timer,seconds. Any other column could tell runs apart. */
static bool are_timers_by_rank(const GPtrArray *names)
{
    size_t known = 0, times = 0;
    for (size_t i = 0; i < names->len; i++) {
        known += pm_word_index(names->pdata[i], "rank|thread|calls|" TIMER_NAMES) >= 0;
        times += pm_time_rank(names->pdata[i]) == PM_RUN_TIME;
    }
    return times == 1 && known + 1 == names->len && pm_header_column(names, "rank") >= 0 &&
           pm_header_column(names, TIMER_NAMES) >= 0;
}

static bool is_long_header(const GPtrArray *names)
{
    if (are_timers_by_rank(names))
        return true;
    if (pm_header_column(names, "event") < 0)
        return false;
    for (size_t i = 0; i < names->len; i++) {
        double unit;
        g_autofree char *name = plain_name(names->pdata[i], &unit);
        if (strcmp(name, "exclusive") == 0)
            return true;
    }
    return false;
}

static PmMatch long_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find("", stream, is_long_header);
    if (!csv)
        return PM_MATCH_NO;
    bool has_rank = pm_csv_column(csv, "rank") >= 0;
    /* Any line of prose or code may hold the words. */
    bool leads = csv->layout.line == 1 && csv->layout.separator != ' ';
    bool has_rows = csv->layout.width && csv->layout.width + 1 >= csv->width;
    if (has_rank)
        return leads || has_rows ? PM_MATCH_CERTAIN : PM_MATCH_NO;
    return leads ? PM_MATCH_POSSIBLE : PM_MATCH_NO;
}

static bool name_column(Reader *reader, GPtrArray *names, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    const char *written = csv->header->pdata[names->len];
    double unit;
    char *name = plain_name(written, &unit);
    bool is_time = pm_time_rank(written) == PM_RUN_TIME;
    if ((is_time || pm_word_index(written, TIMER_NAMES) >= 0) && are_timers_by_rank(csv->header)) {
        g_free(name);
        name = g_strdup(is_time ? "exclusive" : "event");
        unit = is_time ? pm_time_unit(written) : 0;
    }
    g_ptr_array_add(names, name);
    int field = pm_word_index(name, FIELD_NAMES);
    if (field < 0 && pm_word_index(name, LABEL_NAMES) < 0) {
        if (*name)
            pm_note("%s: the column '%s' is not used", csv->path, written);
    } else if (pm_header_column(names, name) < (int)names->len - 1) {
        return pm_csv_refuse_repeated_name(csv, name, error);
    } else if (field >= 0) {
        reader->fields[field] = (int)names->len - 1;
        reader->seconds_a_unit[field] = unit;
    }
    return true;
}

/* Both are the same quantity, and a header often names the unit once. */
static void share_unit(Reader *reader)
{
    double *units = reader->seconds_a_unit;
    if (reader->fields[PM_INCLUSIVE] < 0 || reader->unit >= 0 ||
        (units[PM_EXCLUSIVE] == 0) == (units[PM_INCLUSIVE] == 0))
        return;
    units[PM_EXCLUSIVE] = units[PM_INCLUSIVE] = MAX(units[PM_EXCLUSIVE], units[PM_INCLUSIVE]);
    pm_note("%s: only one of exclusive and inclusive names a unit, which is taken for both",
            reader->csv->path);
}

static bool find_columns(Reader *reader, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    for (size_t field = 0; field < PM_FIELD_COUNT; field++)
        reader->fields[field] = -1;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    while (names->len < csv->header->len)
        if (!name_column(reader, names, error))
            return false;
    reader->trial = pm_header_column(names, "trial");
    reader->rank = pm_header_column(names, "rank");
    reader->thread = pm_header_column(names, "thread");
    reader->event = pm_header_column(names, "event");
    reader->metric = pm_header_column(names, "metric");
    reader->group = pm_header_column(names, "group");
    reader->unit = pm_header_column(names, "unit");
    reader->side = pm_header_column(names, "side");
    reader->device = pm_header_column(names, "device");
    share_unit(reader);
    return reader->rank >= 0 ||
           pm_fail(error,
                   "%s:%zu: has events but no column 'rank'; long CSV has a row for each rank and event",
                   csv->path, csv->layout.line);
}

static const char *text_in(const Reader *reader, int column)
{
    return pm_cell_unguard(pm_csv_cell(reader->csv, column));
}

static size_t find_trial(Reader *reader)
{
    const char *name = text_in(reader, reader->trial);
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->position_of, name));
    if (position)
        return position - 1;
    g_autofree char *origin = g_strdup_printf(*name ? "%s, trial %s" : "%s%s", reader->csv->path, name);
    PmTrial *trial = pm_trial_new(origin, reader->request);
    trial->name = *name ? g_strdup(name) : NULL;
    g_ptr_array_add(reader->trials, trial);
    g_ptr_array_add(reader->measurements, g_array_new(false, false, sizeof(Measurement)));
    g_hash_table_insert(reader->position_of, g_strdup(name), GSIZE_TO_POINTER(reader->trials->len));
    return reader->trials->len - 1;
}

/* A name such as "elapsed" says nothing to pm_metric_kind, but a unit of time does. */
static PmMetricKind kind_of_metric(const Reader *reader, const char *name)
{
    PmMetricKind kind = pm_metric_kind(name);
    bool has_time_unit = pm_seconds_in_bracketed_unit(text_in(reader, reader->unit)) != 0;
    return kind == PM_METRIC_COUNTER && has_time_unit ? PM_METRIC_OTHER_TIME : kind;
}

static bool find_metric(const Reader *reader, PmTrial *trial, const char *name, uint32_t *index,
                        GError **error)
{
    for (*index = 0; *index < trial->metrics->len; ++*index)
        if (g_ascii_strcasecmp(pm_trial_metric(trial, *index)->name, name) == 0)
            return true;
    if (*index == PM_MOST_METRICS)
        return pm_fail(error,
                       "%s: has more than %d metrics, which is the limit; is 'metric' the right column?",
                       trial->origin, PM_MOST_METRICS);
    pm_trial_add_metric(trial, name, kind_of_metric(reader, name));
    return true;
}

/* Of the times whose header and row name no unit. */
static double unit_of_metric(Reader *reader, const char *name)
{
    if (name != reader->latest_metric) {
        double unit = pm_time_unit(name);
        reader->latest_metric = name;
        reader->latest_unit = unit != 0 ? unit : reader->default_unit != 0 ? reader->default_unit : 1;
        if (unit != 0 && unit != 1)
            pm_note("%s: the metric '%s' is converted to seconds", reader->csv->path, name);
    }
    return reader->latest_unit;
}

/* The unit of a time is the header's, or else the row's, or else its metric's. */
static bool read_field(Reader *reader, PmField field, const PmMetric *metric, double *value, GError **error)
{
    bool is_time = metric->kind != PM_METRIC_COUNTER && field <= PM_INCLUSIVE;
    double unit = is_time ? reader->seconds_a_unit[field] : 0;
    if (is_time && unit == 0) {
        const char *written = text_in(reader, reader->unit);
        unit = *written ? pm_seconds_in_bracketed_unit(written) : unit_of_metric(reader, metric->name);
        if (unit == 0)
            return pm_csv_refuse_cell(reader->csv, reader->unit, PM_CELL_TEXT, "a unit of time", error);
    }
    return pm_csv_read_value(reader->csv, reader->fields[field], unit, value, error);
}

static bool read_fields(Reader *reader, PmTrial *trial, Measurement *measurement, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    if (!pm_csv_check_width(csv, true, error))
        return false;
    const char *event = text_in(reader, reader->event), *metric = text_in(reader, reader->metric);
    if (!*event)
        return pm_csv_refuse_cell(csv, reader->event, PM_CELL_TEXT, "the name of an event", error);
    if (!find_metric(reader, trial, *metric ? metric : "time", &measurement->metric, error))
        return false;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        if (field != PM_EXCLUSIVE && !*text_in(reader, reader->fields[field]))
            continue;
        if (!read_field(reader, field, pm_trial_metric(trial, measurement->metric),
                        &measurement->cell.field[field], error))
            return false;
        measurement->given |= PM_FIELD(field);
    }
    measurement->event = pm_events_intern(trial->events, event, text_in(reader, reader->group));
    return true;
}

static bool read_owner(const Reader *reader, PmThread *thread, GError **error)
{
    if (!pm_csv_read_thread(reader->csv, reader->rank, reader->thread, thread, error))
        return false;
    if (g_ascii_strcasecmp(text_in(reader, reader->side), "device") == 0) {
        thread->kind = PM_THREAD_DEVICE;
        thread->device = (int)MIN(g_ascii_strtoull(text_in(reader, reader->device), NULL, 10), G_MAXINT);
    }
    /* As under merged cells, where the rest of a trial would pass for another. */
    bool others_are_named = reader->trials->len && ((PmTrial *)reader->trials->pdata[0])->name;
    return !others_are_named || *text_in(reader, reader->trial) ||
           pm_csv_refuse_cell(reader->csv, reader->trial, PM_CELL_TEXT, "the name of a trial", error);
}

static bool read_measurement(Reader *reader, GError **error)
{
    const PmCsvReader *csv = reader->csv;
    if (pm_csv_skips_summary(csv, reader->rank, reader->event) ||
        pm_csv_skips_summary(csv, reader->rank, reader->rank) ||
        pm_csv_skips_summary(csv, reader->thread, reader->rank))
        return true;
    Measurement measurement = {.line = csv->line, .event = PM_NO_EVENT};
    if (!read_owner(reader, &measurement.thread, error))
        return pm_csv_forgive(reader->request->skip_damaged, error);
    size_t position = find_trial(reader);
    if (!read_fields(reader, reader->trials->pdata[position], &measurement, error)) {
        if (!pm_csv_forgive(reader->request->skip_damaged, error))
            return false;
        measurement.thread.state = PM_THREAD_DAMAGED;
    }
    g_array_append_val((GArray *)reader->measurements->pdata[position], measurement);
    return pm_trial_check_limits(reader->trials->pdata[position], error);
}

static void warn_of_missing_metrics(const PmTrial *trial, PmThread thread, const bool *has_metric)
{
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmValues *values = pm_trial_metric(trial, m)->values;
        if (!has_metric[m] && values && (values->by_thread || values->summed))
            pm_warn("%s: rank %d, thread %d has rows for other metrics only, and counts as 0", trial->origin,
                    thread.rank, thread.thread);
    }
}

/* Adds the thread of measurements[0] and returns how many of them are its own, or 0 on an error. */
static size_t add_thread(const Reader *reader, PmTrial *trial, const Measurement *measurements, size_t count,
                         const GPtrArray *writers, GError **error)
{
    PmThread thread = measurements->thread;
    size_t own = 0;
    g_autofree bool *has_metric = g_new0(bool, writers->len);
    for (; own < count && pm_thread_compare(&measurements[own].thread, &thread) == 0; own++) {
        const Measurement *next = &measurements[own];
        thread.state = MAX(thread.state, next->thread.state);
        PmRowWriter *writer = writers->pdata[next->metric];
        has_metric[next->metric] = true;
        if (next->event == PM_NO_EVENT || !writer)
            continue;
        if (pm_cell_set_has(&writer->row, next->event)) {
            pm_fail(error,
                    "%s:%zu: %s occurs again for rank %d, thread %d; tell runs apart in a column named trial",
                    reader->csv->path, next->line, pm_events_at(trial->events, next->event)->name,
                    thread.rank, thread.thread);
            return 0;
        }
        pm_cell_set_add(&writer->row, next->event, &next->cell);
    }
    bool selected = pm_request_selects(reader->request, &thread);
    if (selected && thread.state == PM_THREAD_KEPT)
        warn_of_missing_metrics(trial, thread, has_metric);
    pm_trial_add_thread(trial, thread, writers, selected);
    return own;
}

/* A field that only some rows give would make wrong means, so the trial goes without it. */
static void find_whole_fields(PmTrial *trial, const GArray *measurements)
{
    PmFields in_some = 0;
    trial->fields = PM_ALL_FIELDS;
    for (size_t i = 0; i < measurements->len; i++) {
        const Measurement *measurement = &g_array_index(measurements, Measurement, i);
        if (measurement->event != PM_NO_EVENT) {
            in_some |= measurement->given;
            trial->fields &= measurement->given;
        }
    }
    if (in_some & ~trial->fields)
        pm_warn("%s: inclusive, calls or child_calls is empty in some rows; such a column is not used",
                trial->origin);
}

/* Rows that tell inclusive from exclusive values come from a profiler, which writes no totals. */
static bool may_have_totals(const Reader *reader, const GArray *measurements)
{
    if (reader->fields[PM_CHILD_CALLS] >= 0)
        return false;
    for (size_t i = 0; i < measurements->len; i++) {
        const Measurement *row = &g_array_index(measurements, Measurement, i);
        if (row->given & PM_FIELD(PM_INCLUSIVE) &&
            row->cell.field[PM_INCLUSIVE] != row->cell.field[PM_EXCLUSIVE])
            return false;
    }
    return true;
}

/* Spreads the rows of one thread, from `first` on, over the columns. Returns where the next thread starts. */
static size_t spread_thread(const GPtrArray *rows, size_t first, const PmCellSet *columns, double *values)
{
    size_t end = first;
    for (; end < rows->len && pm_thread_compare(rows->pdata[end], rows->pdata[first]) == 0; end++) {
        const Measurement *row = rows->pdata[end];
        values[columns->position[row->event]] = row->cell.field[PM_EXCLUSIVE];
    }
    return end;
}

static void subtract_parts(PmTrial *trial, const GPtrArray *rows, const PmCellSet *columns,
                           const PmTimerSample *sample)
{
    g_autofree double *values = g_new(double, columns->count);
    for (size_t i = 0; i < rows->len;) {
        for (size_t c = 0; c < columns->count; c++)
            values[c] = NAN;
        size_t end = spread_thread(rows, i, columns, values);
        pm_subtract_parts(sample, values);
        for (; i < end; i++) {
            Measurement *row = rows->pdata[i];
            size_t column = columns->position[row->event];
            row->cell.field[PM_EXCLUSIVE] = values[column];
            if (sample->columns[column].is_left_out)
                row->event = PM_NO_EVENT;
            else if (pm_names_profile_root(sample->columns[column].name))
                row->event = pm_events_intern(trial->events, PM_UNTIMED_REST, "");
        }
    }
}

/* `rows` are those of one metric's flat events, by thread. */
static bool take_out_totals_of(PmTrial *trial, const GPtrArray *rows, GError **error)
{
    g_auto(PmCellSet) columns = {0};
    for (size_t i = 0; i < rows->len; i++)
        pm_cell_set_put(&columns, ((const Measurement *)rows->pdata[i])->event, 0, 0, 0, 0);
    g_autoptr(PmTimerSample) sample = pm_timer_sample_new(columns.count);
    for (size_t c = 0; c < columns.count; c++)
        sample->columns[c].name = pm_events_at(trial->events, columns.events[c])->name;
    double *values;
    for (size_t i = 0; i < rows->len && (values = pm_timer_sample_add_row(sample));)
        i = spread_thread(rows, i, &columns, values);
    if (!pm_find_totals(sample, trial->origin, error))
        return false;
    bool found = false;
    for (size_t c = 0; c < columns.count; c++)
        found |= sample->columns[c].is_left_out || sample->columns[c].total;
    if (found)
        subtract_parts(trial, rows, &columns, sample);
    return true;
}

static bool take_out_totals(PmTrial *trial, GArray *measurements, GError **error)
{
    g_autoptr(GPtrArray) by_metric = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (by_metric->len < trial->metrics->len)
        g_ptr_array_add(by_metric, g_ptr_array_new());
    for (size_t i = 0; i < measurements->len; i++) {
        Measurement *row = &g_array_index(measurements, Measurement, i);
        if (row->event != PM_NO_EVENT && pm_events_at(trial->events, row->event)->kind == PM_KIND_FLAT)
            g_ptr_array_add(by_metric->pdata[row->metric], row);
    }
    for (size_t m = 0; m < by_metric->len; m++)
        if (!take_out_totals_of(trial, by_metric->pdata[m], error))
            return false;
    return true;
}

static bool build_trial(const Reader *reader, PmTrial *trial, GArray *measurements, GError **error)
{
    if (!trial->metrics->len)
        pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    g_array_sort(measurements, pm_thread_compare);
    if (may_have_totals(reader, measurements) && !take_out_totals(trial, measurements, error))
        return false;
    find_whole_fields(trial, measurements);
    trial->numbered_by_user = trial->metrics_are_sparse = true;
    pm_trial_open_values(trial, reader->request);
    GPtrArray *writers = pm_trial_writers(trial);
    size_t own = 1;
    for (size_t i = 0; own && i < measurements->len; i += own)
        own = add_thread(reader, trial, &g_array_index(measurements, Measurement, i), measurements->len - i,
                         writers, error);
    g_ptr_array_unref(writers);
    return own && pm_trial_finish(trial, reader->request, error);
}

static bool long_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find(source->path, source->stream, is_long_header);
    if (!csv)
        return pm_fail(error, "%s: has no header with rank, event and exclusive, as long CSV must",
                       source->path);
    g_autoptr(GPtrArray) measurements = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) position_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.csv = csv,
                     .request = request,
                     .default_unit = pm_csv_take_time_unit(csv, request->time_unit),
                     .trials = trials,
                     .measurements = measurements,
                     .position_of = position_of};
    bool ok = pm_csv_first(csv, request->decimal_mark, error) && find_columns(&reader, error);
    while (ok)
        ok = read_measurement(&reader, error) && pm_csv_next(csv, error);
    if (*error)
        return false;
    for (size_t i = 0; i < trials->len; i++)
        if (!build_trial(&reader, trials->pdata[i], measurements->pdata[i], error))
            return false;
    return trials->len ||
           pm_fail(error, "%s: no row is a measurement; each needs a rank, an event and a value",
                   source->path);
}

const PmLoader pm_loader_csv_long = {
    .name = "csv-long",
    .summary = "[trial,]rank[,thread],event[,metric],exclusive[,inclusive,...]",
    .probe = long_probe,
    .tabular = true,
    .load = long_load,
};
