/* Writes long CSV, and tables of the inputs that have only statistics or only a run time. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "loaders/export/export.h"

#define HEADER "trial,rank,thread,event,metric,exclusive,inclusive,calls,child_calls,group,side,device\n"

enum {
    THREADS_A_WAVE = 64,
    STATISTICS = PM_FIELD_COUNT + 4, /* the means, three extremes and the run time */
};

static char *as_cell(const PmCsvOutput *output, const char *text)
{
    GString *cell = g_string_new(NULL);
    pm_cell_append(cell, text, output->dialect);
    return g_string_free(cell, false);
}

static GPtrArray *as_cells(const PmCsvOutput *output, const GPtrArray *texts)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < texts->len; i++)
        g_ptr_array_add(cells, as_cell(output, texts->pdata[i]));
    return cells;
}

/* `before` parts it from the previous cell. */
static void append_number(GString *text, char before, double number, PmDialect dialect)
{
    char digits[PM_NUMBER_TEXT_SIZE];
    size_t length = pm_format_exact(digits, number);
    g_string_append_len(g_string_append_c(text, before),
                        dialect.decimal_comma ? g_strdelimit(digits, ".", ',') : digits, (gssize)length);
}

typedef struct {
    const PmCsvOutput *output;
    const PmExport *export;
    const char *trial;
    const GPtrArray *names, *groups;
} Cells;

static GString *format_thread(const Cells *cells, size_t index)
{
    const PmThread *thread = pm_trial_thread(cells->export->trial, index);
    char separator = cells->output->dialect.separator;
    g_autofree char *lead = g_strdup_printf("%s%c%d%c%d%c", cells->trial, separator, thread->rank, separator,
                                            thread->thread, separator);
    g_autofree char *side = thread->kind == PM_THREAD_DEVICE
                                ? g_strdup_printf("%cdevice%c%d\n", separator, separator, thread->device)
                                : g_strdup_printf("%chost%c\n", separator, separator);
    GString *text = g_string_new(NULL);
    for (size_t m = 0; m < cells->export->metrics->len; m++) {
        const PmValues *values = pm_export_metric(cells->export, m)->values;
        g_autofree char *metric = as_cell(cells->output, pm_export_metric(cells->export, m)->name);
        const PmRow *row = pm_values_row(values, index);
        g_autofree uint32_t *order = pm_export_row_order(cells->export, row);
        for (size_t k = 0; k < row->count; k++) {
            size_t i = order[k];
            g_string_append(g_string_append(text, lead), cells->names->pdata[row->events[i]]);
            g_string_append(g_string_append_c(text, separator), metric);
            for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
                if (values->by_thread & PM_FIELD(field))
                    append_number(text, separator, pm_row_field(values, row, field)[i],
                                  cells->output->dialect);
                else
                    g_string_append_c(text, separator);
            }
            g_string_append(g_string_append_c(text, separator), cells->groups->pdata[row->events[i]]);
            g_string_append(text, side);
        }
    }
    return text;
}

/* Workers format a wave of threads; one writes, so that errno is the caller's to read. */
static void write_threads(const Cells *cells)
{
    size_t total = cells->export->trial->threads->len;
    for (size_t first = 0; first < total && !ferror(cells->output->file); first += THREADS_A_WAVE) {
        size_t count = MIN(THREADS_A_WAVE, total - first);
        GString *texts[THREADS_A_WAVE];
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (total > THREADS_A_WAVE)
        for (size_t i = 0; i < count; i++)
            texts[i] = format_thread(cells, first + i);
        for (size_t i = 0; i < count; i++) {
            fwrite(texts[i]->str, 1, texts[i]->len, cells->output->file);
            g_string_free(texts[i], true);
        }
    }
}

static size_t count_idle_threads(const PmExport *export)
{
    size_t idle = 0;
    for (size_t t = 0; t < export->trial->threads->len; t++) {
        size_t rows = 0;
        for (size_t m = 0; m < export->metrics->len; m++)
            rows += pm_values_row(pm_export_metric(export, m)->values, t)->count;
        /* A helper is in no mean. */
        idle += !rows && pm_trial_thread(export->trial, t)->kind != PM_THREAD_HELPER;
    }
    return idle;
}

static void tell_of_lost_extras(const PmTrial *trial)
{
    bool has_metadata = false, has_counters = false;
    for (size_t i = 0; i < trial->metadata->len; i++)
        has_metadata |= !pm_export_is_derived(trial, pm_metadata_at(trial->metadata, i).key);
    for (size_t t = 0; t < trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(trial, t);
        has_metadata |= thread->host || (thread->extras && thread->extras->metadata->len);
        has_counters |= thread->extras && thread->extras->counters->len;
    }
    if (has_metadata || has_counters)
        pm_note("CSV leaves out the %s%s%s; TAU text and .ppk hold everything",
                has_metadata ? "metadata" : "", has_metadata && has_counters ? " and " : "",
                has_counters ? "counters" : "");
}

static char *spell_trial(const char *name)
{
    return g_strconcat(*name == '#' ? "_" : "", name, NULL); /* or its rows would pass for comments */
}

static char *spell_as_it_is(const char *text)
{
    return g_strdup(text);
}

bool pm_export_csv_long(PmCsvOutput *output, const PmTrial *trial, const char *metric, GError **error)
{
    g_autoptr(PmExport) export = pm_export_new(trial, metric, "CSV", spell_as_it_is, error);
    if (!export)
        return false;
    size_t idle = count_idle_threads(export);
    if (idle == trial->threads->len)
        return pm_fail(error, "%s: has no measurements, so CSV would have no rows; choose another --format",
                       trial->origin);
    if (idle)
        pm_warn("%s: CSV leaves out %zu thread%s with no events, which changes the means", trial->origin,
                idle, pm_plural(idle));
    if (!output->has_header) {
        char header[] = HEADER;
        fputs(g_strdelimit(header, ",", output->dialect.separator), output->file);
        output->has_header = true;
    }
    g_autofree char *name = pm_export_text(export, trial->name, spell_trial);
    g_autofree char *name_cell = as_cell(output, name);
    g_autoptr(GPtrArray) names = as_cells(output, export->names);
    g_autoptr(GPtrArray) groups = as_cells(output, export->groups);
    tell_of_lost_extras(trial);
    pm_export_note_idle_events(export);
    pm_export_report(export);
    write_threads(&(Cells){output, export, name_cell, names, groups});
    return true;
}

/* The first two columns stand for the count and the time, whatever the input called them. */
static PmMetadata *other_columns(const PmTrial *trial)
{
    PmMetadata *columns = pm_metadata_new();
    for (size_t i = 0; i < trial->metadata->len; i++) {
        PmPair pair = pm_metadata_at(trial->metadata, i);
        double number;
        bool is_count = g_ascii_strcasecmp(pair.key, "cores") == 0 &&
                        pm_text_to_number(pair.value, &number) && number == trial->cores;
        bool is_name = strcmp(pair.key, "trial") == 0 && strcmp(pair.value, trial->name) == 0;
        if (is_count || is_name || strcmp(pair.key, "folder") == 0 ||
            pair.key == pm_trial_metric(trial, 0)->name)
            continue;
        if (pm_word_index(pair.key, "cores|time") >= 0)
            pm_warn("the input's own column '%s' is left out, as the chosen column takes that name",
                    pair.key);
        else
            g_array_append_val(columns, pair);
    }
    return columns;
}

static void append_cell(GString *line, const PmCsvOutput *output, const char *text)
{
    pm_cell_append_setting(g_string_append_c(line, output->dialect.separator), text ? text : "",
                           output->dialect);
}

void pm_export_csv_timings(PmCsvOutput *output, const GPtrArray *trials)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t t = 0; t < trials->len; t++) {
        g_ptr_array_add(rows, other_columns(trials->pdata[t]));
        pm_metadata_collect_keys(rows->pdata[t], keys);
    }
    g_autoptr(GString) text = g_string_new("cores");
    const PmTrial *first = trials->pdata[0];
    double value;
    PmMetric metric = pm_timing_only_metric(pm_trial_metric(first, 0), first->metadata, &value);
    append_cell(text, output, pm_metric_in_seconds(&metric) ? "time" : metric.name);
    for (size_t k = 0; k < keys->len; k++) {
        /* A column without a header is known by its position, and numbers in a header would pass for a run.
         */
        const char *key = keys->pdata[k];
        g_autofree char *name = g_strconcat(key[strspn(key, "0123456789")] ? "" : "column ", key, NULL);
        append_cell(text, output, name);
    }
    for (size_t t = 0; t < trials->len; t++) {
        const PmTrial *trial = trials->pdata[t];
        append_number(text, '\n', trial->cores, output->dialect);
        value = trial->run_time;
        pm_timing_only_metric(pm_trial_metric(trial, 0), trial->metadata, &value);
        append_number(text, output->dialect.separator, value, output->dialect);
        for (size_t k = 0; k < keys->len; k++)
            append_cell(text, output, pm_metadata_get(rows->pdata[t], keys->pdata[k]));
    }
    fprintf(output->file, "%s\n", text->str);
    pm_note("the input has only run times, so it is written as a timing table%s",
            pm_metric_in_seconds(&metric) ? ", in seconds" : "");
}

/* Numbers that are not known stay empty. */
static void append_statistics(GString *text, const PmCsvOutput *output, const char *event, const char *metric,
                              const double numbers[static STATISTICS], const char *groups)
{
    pm_cell_append(g_string_append_c(text, output->dialect.separator), event, output->dialect);
    pm_cell_append(g_string_append_c(text, output->dialect.separator), metric, output->dialect);
    for (size_t i = 0; i < STATISTICS; i++) {
        if (isnan(numbers[i]))
            g_string_append_c(text, output->dialect.separator);
        else
            append_number(text, output->dialect.separator, numbers[i], output->dialect);
    }
    pm_cell_append(g_string_append_c(text, output->dialect.separator), groups, output->dialect);
}

static void write_statistics(const PmCsvOutput *output, const PmExport *export, const char *name,
                             const char *settings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t m = 0; m < export->metrics->len; m++) {
        const PmMetric *metric = pm_export_metric(export, m);
        if (export->trial->detail == PM_DETAIL_RUN_TIME) {
            double numbers[] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, export->trial->run_time};
            append_statistics(g_string_assign(text, name), output, "", metric->name, numbers, "");
            fprintf(output->file, "%s%s\n", text->str, settings);
            continue;
        }
        const PmValues *values = metric->values;
        const PmRow *row = pm_values_row(values, 0);
        g_autofree uint32_t *order = pm_export_row_order(export, row);
        for (size_t k = 0; k < row->count; k++) {
            uint32_t event = row->events[order[k]];
            PmExtremes extremes = pm_extremes_of(values, event);
            double numbers[] = {NAN,
                                NAN,
                                NAN,
                                NAN,
                                extremes.min,
                                extremes.max,
                                extremes.inclusive_max,
                                values->extremes ? values->slowest : NAN};
            for (PmField field = 0; field < PM_FIELD_COUNT; field++)
                if (values->by_thread & PM_FIELD(field))
                    numbers[field] = pm_row_field(values, row, field)[order[k]];
            append_statistics(g_string_assign(text, name), output, export->names->pdata[event], metric->name,
                              numbers, export->groups->pdata[event]);
            fprintf(output->file, "%s%s\n", text->str, settings);
        }
    }
}

bool pm_export_csv_statistics(PmCsvOutput *output, const GPtrArray *trials, const char *metric,
                              GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t t = 0; t < trials->len; t++)
        pm_metadata_collect_keys(((PmTrial *)trials->pdata[t])->metadata, keys);
    for (unsigned k = keys->len; k-- > 0;)
        if (pm_word_index(keys->pdata[k], "trial|folder") >= 0)
            g_ptr_array_remove_index(keys, k);
    char header[] = PM_STATISTICS_HEADER;
    g_autoptr(GString) text = g_string_new(g_strdelimit(header, ",", output->dialect.separator));
    for (size_t k = 0; k < keys->len; k++)
        append_cell(text, output, keys->pdata[k]);
    fprintf(output->file, "%s\n", text->str);
    for (size_t t = 0; t < trials->len; t++) {
        const PmTrial *trial = trials->pdata[t];
        g_autoptr(PmExport) export = pm_export_new(trial, metric, "CSV", spell_as_it_is, error);
        if (!export)
            return false;
        g_autofree char *name = pm_export_text(export, trial->name, spell_trial),
                        *name_cell = as_cell(output, name);
        g_string_truncate(text, 0);
        for (size_t k = 0; k < keys->len; k++)
            append_cell(text, output, pm_metadata_get(trial->metadata, keys->pdata[k]));
        write_statistics(output, export, name_cell, text->str);
        pm_export_report(export);
    }
    return true;
}
