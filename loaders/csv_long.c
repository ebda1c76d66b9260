/* A measurement a row, in any order:
 * [trial,]rank[,thread],event[,metric],exclusive[,inclusive,calls,child_calls,group] */
#include <string.h>

#include "core/cell_text.h"
#include "core/notes.h"
#include "core/text.h"
#include "loaders/loader.h"
#include "loaders/sheet.h"

#define FIELD_NAMES "exclusive|inclusive|calls|child_calls"

typedef struct {
    PmThread thread;
    uint32_t event, metric;
    size_t line;
    PmFields given;
    PmCell cell;
} Measurement;

typedef struct {
    PmSheet *sheet;
    const PmRequest *request;
    int trial, rank, thread, event, metric, group; /* columns; -1 if absent */
    int fields[PM_FIELD_COUNT];
    double seconds_a_unit[PM_FIELD_COUNT];
    GPtrArray *trials;
    GPtrArray *measurements; /* an array for each trial */
    GHashTable *position_of; /* by the trial's name, from 1 */
    bool saw_negative;
} Reader;

static bool is_long_header(const PmRecord *record)
{
    unsigned found = 0;
    for (size_t i = 0; i < record->cells->len; i++) {
        const char *cell = pm_record_cell(record, i);
        g_autofree char *name = g_strdup(cell + strspn(cell, "# "));
        pm_cut_unit(name);
        int index = pm_word_index(name, "rank|event|exclusive");
        found |= index < 0 ? 0 : 1U << index;
    }
    return found == 7;
}

static PmMatch long_probe(PmStream *stream)
{
    g_autoptr(PmSheet) sheet = pm_sheet_find("", stream, is_long_header);
    return sheet ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static bool find_columns(Reader *reader, GError **error)
{
    const PmSheet *sheet = reader->sheet;
    for (size_t field = 0; field < PM_FIELD_COUNT; field++)
        reader->fields[field] = -1;
    for (size_t i = 0; i < sheet->header->len; i++) {
        char *name = sheet->header->pdata[i];
        double unit = pm_cut_unit(name);
        int field = pm_word_index(g_strdelimit(name, " -", '_'), FIELD_NAMES);
        name += strspn(name, "#_");
        if (*name && pm_sheet_column(sheet, name) >= 0 && pm_sheet_column(sheet, name) < (int)i)
            return pm_fail(error, "%s:%zu: two columns are named '%s'; rename or remove one", sheet->path,
                           sheet->header_line, name);
        if (field >= 0) {
            reader->fields[field] = (int)i;
            reader->seconds_a_unit[field] = unit == 0 ? 1 : unit;
        } else if (*name && pm_word_index(name, "trial|rank|thread|event|metric|group") < 0) {
            pm_note("%s: the column '%s' is not used", sheet->path, name);
        }
        memmove(sheet->header->pdata[i], name, strlen(name) + 1);
    }
    reader->trial = pm_sheet_column(sheet, "trial");
    reader->rank = pm_sheet_column(sheet, "rank");
    reader->thread = pm_sheet_column(sheet, "thread");
    reader->event = pm_sheet_column(sheet, "event");
    reader->metric = pm_sheet_column(sheet, "metric");
    reader->group = pm_sheet_column(sheet, "group");
    return true;
}

static const char *text_in(const Reader *reader, int column)
{
    return column < 0 ? "" : pm_cell_unguard(pm_record_cell(reader->sheet->row, (size_t)column));
}

static size_t find_trial(Reader *reader)
{
    const char *name = text_in(reader, reader->trial);
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->position_of, name));
    if (position)
        return position - 1;
    g_autofree char *origin = g_strdup_printf(*name ? "%s, trial %s" : "%s%s", reader->sheet->path, name);
    PmTrial *trial = pm_trial_new(origin, reader->request);
    trial->name = *name ? g_strdup(name) : NULL;
    g_ptr_array_add(reader->trials, trial);
    g_ptr_array_add(reader->measurements, g_array_new(false, false, sizeof(Measurement)));
    g_hash_table_insert(reader->position_of, g_strdup(name), GSIZE_TO_POINTER(reader->trials->len));
    return reader->trials->len - 1;
}

static uint32_t find_metric(PmTrial *trial, const char *name)
{
    uint32_t index = 0;
    while (index < trial->metrics->len && strcmp(pm_trial_metric(trial, index)->name, name) != 0)
        index++;
    if (index == trial->metrics->len)
        pm_trial_add_metric(trial, name, pm_metric_kind(name));
    return index;
}

static bool read_fields(Reader *reader, PmTrial *trial, Measurement *measurement, GError **error)
{
    const PmSheet *sheet = reader->sheet;
    if (!pm_sheet_check_width(sheet, true, error))
        return false;
    if (!*text_in(reader, reader->event))
        return pm_sheet_refuse_cell(sheet, (size_t)reader->event, PM_CELL_TEXT, "the name of an event",
                                    error);
    const char *metric = text_in(reader, reader->metric);
    measurement->metric = find_metric(trial, *metric ? metric : "time");
    bool timed = pm_trial_metric(trial, measurement->metric)->kind != PM_METRIC_COUNT;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        if (field != PM_EXCLUSIVE && !*text_in(reader, reader->fields[field]))
            continue;
        double *value = &measurement->cell.field[field];
        if (!pm_sheet_read_value(sheet, (size_t)reader->fields[field],
                                 timed && field <= PM_INCLUSIVE ? reader->seconds_a_unit[field] : 0, value,
                                 error))
            return false;
        reader->saw_negative |= *value < 0;
        measurement->given |= PM_FIELD(field);
    }
    measurement->event =
        pm_events_intern(trial->events, text_in(reader, reader->event), text_in(reader, reader->group));
    return true;
}

static bool read_measurement(Reader *reader, GError **error)
{
    Measurement measurement = {.line = reader->sheet->line, .event = PM_NO_EVENT};
    if (!pm_sheet_read_id(reader->sheet, reader->rank, &measurement.thread.rank, error) ||
        !pm_sheet_read_id(reader->sheet, reader->thread, &measurement.thread.thread, error))
        return false;
    size_t position = find_trial(reader);
    if (!read_fields(reader, reader->trials->pdata[position], &measurement, error)) {
        if (!reader->request->skip_damaged)
            return false;
        pm_warn("skipped %s", (*error)->message);
        g_clear_error(error);
        measurement.thread.state = PM_THREAD_DAMAGED;
    }
    g_array_append_val((GArray *)reader->measurements->pdata[position], measurement);
    return true;
}

/* Adds the thread of measurements[0] and returns how many of them are its own, or 0 on an error. */
static size_t add_thread(const Reader *reader, PmTrial *trial, const Measurement *measurements, size_t count,
                         PmRowWriter *writer, GError **error)
{
    PmThread thread = measurements->thread;
    size_t own = 0;
    for (; own < count && pm_thread_compare(&measurements[own].thread, &thread) == 0; own++) {
        const Measurement *next = &measurements[own];
        thread.state = MAX(thread.state, next->thread.state);
        if (next->event == PM_NO_EVENT || pm_trial_metric(trial, next->metric)->values != writer->values)
            continue;
        if (pm_cell_set_has(&writer->row, next->event)) {
            pm_fail(error,
                    "%s:%zu: %s occurs again for rank %d, thread %d; tell runs apart in a column named trial",
                    reader->sheet->path, next->line, pm_events_at(trial->events, next->event)->name,
                    thread.rank, thread.thread);
            return 0;
        }
        pm_cell_set_add(&writer->row, next->event, &next->cell);
    }
    if (thread.state != PM_THREAD_KEPT || !pm_request_selects(reader->request, &thread))
        pm_row_writer_discard(writer);
    pm_row_writer_commit(writer, trial->threads->len);
    g_array_append_val(trial->threads, thread);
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

static bool build_trial(const Reader *reader, PmTrial *trial, GArray *measurements, GError **error)
{
    if (!trial->metrics->len)
        find_metric(trial, "time");
    find_whole_fields(trial, measurements);
    g_array_sort(measurements, pm_thread_compare);
    size_t metric = pm_trial_open_values(trial, reader->request), own = 1;
    PmRowWriter *writer = pm_row_writer_new(pm_trial_metric(trial, metric)->values);
    for (size_t i = 0; own && i < measurements->len; i += own)
        own = add_thread(reader, trial, &g_array_index(measurements, Measurement, i), measurements->len - i,
                         writer, error);
    pm_row_writer_free(writer);
    return own && pm_trial_finish(trial, reader->request, error);
}

static bool long_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmSheet) sheet = pm_sheet_find(source->path, source->stream, is_long_header);
    if (!sheet)
        return pm_fail(error, "%s: has no header with rank, event and exclusive, as long CSV must",
                       source->path);
    if (request->decimal_mark)
        sheet->decimal_mark = request->decimal_mark;
    g_autoptr(GPtrArray) measurements = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) position_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {.sheet = sheet,
                     .request = request,
                     .trials = trials,
                     .measurements = measurements,
                     .position_of = position_of};
    bool ok = find_columns(&reader, error);
    while (ok && pm_sheet_next(sheet, error))
        ok = read_measurement(&reader, error);
    if (*error)
        return false;
    if (reader.saw_negative)
        pm_warn("%s: holds negative values, which are used as they are", source->path);
    for (size_t i = 0; i < trials->len; i++)
        if (!build_trial(&reader, trials->pdata[i], measurements->pdata[i], error))
            return false;
    return trials->len || pm_fail(error, "%s: has a header but no rows; is the file cut off?", source->path);
}

const PmLoader pm_loader_csv_long = {
    .name = "csv-long",
    .summary = "[trial,]rank[,thread],event[,metric],exclusive[,inclusive,...]",
    .probe = long_probe,
    .tabular = true,
    .load = long_load,
};
