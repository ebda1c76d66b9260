/* A timing table: each row is a run, with a count, a time, and other columns that become its metadata.
 * Hand-kept tables, hyperfine's CSV and the output of `sacct -P` are all of this kind. */
#include <math.h>
#include <string.h>

#include "core/cell_text.h"
#include "core/notes.h"
#include "core/text.h"
#include "loaders/loader.h"
#include "loaders/timing_columns.h"

#define SUMMARY_WORDS "average|avg|mean|median|total|sum|min|max|stddev|stdev|std"

typedef enum {
    UNREADABLE,
    SUMMARY,
    JOB_STEP,
    JOB_NOT_COMPLETED,
    SKIP_REASONS,
} SkipReason;

static const char *const skip_reasons[] = {
    [UNREADABLE] = "without a count and a time",
    [SUMMARY] = "that sum up other rows",
    [JOB_STEP] = "for the steps of jobs",
    [JOB_NOT_COMPLETED] = "for jobs whose State is not COMPLETED",
};

typedef struct {
    PmSheet *sheet;
    const PmRequest *request;
    GPtrArray *names;
    PmTimingColumns columns;
    int job_id, state, run;        /* columns; -1 if absent */
    GArray *skipped[SKIP_REASONS]; /* ranges of lines */
    size_t n_skipped[SKIP_REASONS];
} Reader;

static PmMatch timings_probe(PmStream *stream)
{
    g_autoptr(PmSheet) sheet = pm_sheet_find("", stream, NULL);
    if (!sheet)
        return PM_MATCH_NO;
    g_autoptr(GPtrArray) names = pm_timing_column_names(sheet);
    return pm_timing_header_is_evident(names) ? PM_MATCH_LIKELY : PM_MATCH_POSSIBLE;
}

static const char *cell_in(const Reader *reader, int column)
{
    return column < 0 ? "" : pm_record_cell(reader->sheet->row, (size_t)column);
}

static bool skip_row(Reader *reader, SkipReason reason)
{
    pm_ranges_append(reader->skipped[reason], (int)MIN(reader->sheet->line, G_MAXINT));
    reader->n_skipped[reason]++;
    return true;
}

/* Returns true if the row is no run, and has been counted as skipped. */
static bool skip_unless_run(Reader *reader)
{
    if (strchr(cell_in(reader, reader->job_id), '.'))
        return skip_row(reader, JOB_STEP);
    if (reader->state >= 0 && g_ascii_strcasecmp(cell_in(reader, reader->state), "COMPLETED") != 0)
        return skip_row(reader, JOB_NOT_COMPLETED);
    if (pm_word_index(cell_in(reader, reader->run), SUMMARY_WORDS) >= 0)
        return skip_row(reader, SUMMARY);
    return false;
}

/* Numbers are spelled plainly, so that 1,5 and 1.50 are the same series and compare as numbers. */
static void set_cell(const Reader *reader, PmTrial *trial, const char *key, int column)
{
    const char *cell = cell_in(reader, column);
    double number;
    bool respelled = strpbrk(cell, ", '\xc2\xe2") || reader->sheet->decimal_mark == ',';
    if (respelled && pm_cell_number(cell, reader->sheet->decimal_mark, &number) == PM_CELL_NUMBER)
        pm_metadata_set_number(trial->metadata, key, number);
    else if (*cell && *key)
        pm_metadata_set(trial->metadata, key, pm_cell_unguard(cell));
}

static PmTrial *make_trial(const Reader *reader, double cores, double seconds)
{
    const PmTimingColumns *columns = &reader->columns;
    g_autofree char *origin = g_strdup_printf("%s:%zu", reader->sheet->path, reader->sheet->line);
    PmTrial *trial = pm_trial_new(origin, reader->request);
    trial->name = g_strdup_printf("%zu", reader->sheet->line);
    trial->detail = PM_DETAIL_RUN_TIME;
    trial->cores = cores;
    trial->run_time = seconds;
    trial->count_name = columns->factor < 0 && reader->sheet->header
                            ? g_intern_string(reader->names->pdata[columns->count])
                            : NULL;
    pm_trial_add_metric(trial, reader->names->pdata[columns->time], PM_METRIC_WALL_TIME);
    for (int i = 0; i < (int)reader->names->len; i++)
        set_cell(reader, trial, reader->names->pdata[i], i);
    if (!pm_metadata_get(trial->metadata, "cores"))
        pm_metadata_set_number(trial->metadata, "cores", cores);
    if (!pm_metadata_get(trial->metadata, "nodes"))
        set_cell(reader, trial, "nodes", columns->nodes);
    double ranks;
    if (pm_cell_count(cell_in(reader, columns->ranks), reader->sheet->decimal_mark, &ranks) ==
            PM_CELL_NUMBER &&
        ranks > 0 && ranks <= G_MAXINT) {
        trial->ranks = (size_t)ranks;
        if (!pm_metadata_get(trial->metadata, "ranks"))
            pm_metadata_set_number(trial->metadata, "ranks", ranks);
    }
    return trial;
}

static bool is_not_finite(const char *cell)
{
    char *end;
    double number = g_ascii_strtod(cell, &end);
    return !*end && !(fabs(number) <= PM_LARGEST_VALUE);
}

static bool read_run(Reader *reader, GPtrArray *trials, GError **error)
{
    const PmSheet *sheet = reader->sheet;
    const PmTimingColumns *columns = &reader->columns;
    if (skip_unless_run(reader))
        return true;
    const int used[] = {columns->time, columns->count, columns->factor};
    double numbers[] = {0, 0, 1};
    PmCellKind kinds[] = {
        pm_cell_seconds(cell_in(reader, used[0]), sheet->decimal_mark, columns->seconds_a_unit, &numbers[0]),
        pm_cell_count(cell_in(reader, used[1]), sheet->decimal_mark, &numbers[1]),
        used[2] < 0 ? PM_CELL_NUMBER
                    : pm_cell_count(cell_in(reader, used[2]), sheet->decimal_mark, &numbers[2]),
    };
    bool lenient = reader->request->skip_damaged;
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        if (kinds[i] == PM_CELL_TEXT && (lenient || !is_not_finite(cell_in(reader, used[i]))))
            return skip_row(reader, UNREADABLE);
    if (!pm_sheet_check_width(sheet, false, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++) {
        /* A count of 1.024 is a thousand in some countries. */
        bool fractional = i > 0 && numbers[i] != floor(numbers[i]) && !reader->request->count_column;
        if (kinds[i] == PM_CELL_NUMBER && numbers[i] > 0 && !fractional)
            continue;
        if (lenient && kinds[i] != PM_CELL_AMBIGUOUS)
            return skip_row(reader, UNREADABLE);
        return pm_sheet_refuse_cell(sheet, (size_t)used[i], kinds[i],
                                    i ? "a whole count above 0" : "a finite time above 0", error);
    }
    g_ptr_array_add(trials, make_trial(reader, numbers[1] * numbers[2], numbers[0]));
    return true;
}

static bool report_skipped(const Reader *reader, bool any_run, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++) {
        size_t count = reader->n_skipped[reason];
        g_autofree char *lines = pm_ranges_format(reader->skipped[reason], 60);
        if (count)
            g_ptr_array_add(parts, g_strdup_printf("%zu row%s %s (line%s %s)", count, pm_plural(count),
                                                   skip_reasons[reason], pm_plural(count), lines));
    }
    g_autofree char *list = pm_join_some(parts, parts->len);
    if (!any_run)
        return pm_fail(error, "%s: no run is left after skipping %s", reader->sheet->path, list);
    if (reader->n_skipped[UNREADABLE] || reader->n_skipped[JOB_NOT_COMPLETED])
        pm_warn("%s: skipped %s", reader->sheet->path, list);
    else if (parts->len)
        pm_note("%s: skipped %s", reader->sheet->path, list);
    return true;
}

static size_t count_numbers(const PmRecord *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->cells->len; i++)
        count += pm_cell_is_numeric(pm_record_cell(row, i));
    return count;
}

/* A row such as ",ms" under the header gives the columns' units. */
static bool take_units(Reader *reader)
{
    bool any = false;
    for (int i = 0; reader->sheet->header && i < (int)reader->names->len; i++) {
        g_autofree char *unit = g_strstrip(g_strdelimit(g_strdup(cell_in(reader, i)), "()[]", ' '));
        if (pm_seconds_in_unit(unit) == 0 || count_numbers(reader->sheet->row))
            continue;
        g_autofree char *bare = reader->names->pdata[i];
        reader->names->pdata[i] = g_strdup_printf("%s (%s)", bare, unit);
        any = true;
    }
    return any;
}

static bool read_runs(Reader *reader, GPtrArray *trials, GError **error)
{
    bool chosen = false;
    while (pm_sheet_next(reader->sheet, error)) {
        if (!chosen && count_numbers(reader->sheet->row) < 2) {
            if (!take_units(reader) && !skip_unless_run(reader))
                skip_row(reader, UNREADABLE);
            continue;
        }
        if (!chosen && !pm_timing_choose_columns(reader->sheet, reader->names, reader->sheet->row,
                                                 reader->request, &reader->columns, error))
            return false;
        chosen = true;
        if (!read_run(reader, trials, error))
            return false;
    }
    return !*error && report_skipped(reader, trials->len > 0, error);
}

/* hyperfine fills the parameters into `command`, which is then no series. It runs its commands in the same
 * order for each setting of the parameters, so the order tells them apart. */
static void name_hyperfine_variants(const Reader *reader, const GPtrArray *trials)
{
    g_autoptr(GHashTable) runs_of_setting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    for (size_t t = 0; t < trials->len; t++) {
        PmMetadata *metadata = ((PmTrial *)trials->pdata[t])->metadata;
        GString *setting = g_string_new(NULL);
        for (size_t i = 0; i < reader->names->len; i++)
            if (g_str_has_prefix(reader->names->pdata[i], "parameter"))
                g_string_append_printf(setting, "%p,",
                                       (void *)pm_metadata_get(metadata, reader->names->pdata[i]));
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(runs_of_setting, setting->str));
        g_hash_table_insert(runs_of_setting, g_string_free(setting, false), GSIZE_TO_POINTER(earlier + 1));
        if (earlier == variants->len)
            g_ptr_array_add(variants, (void *)pm_metadata_get(metadata, "command"));
        if (variants->pdata[earlier])
            pm_metadata_set(metadata, "variant", variants->pdata[earlier]);
    }
}

static bool timings_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmSheet) sheet = pm_sheet_find(source->path, source->stream, NULL);
    if (!sheet)
        return pm_fail(error, "%s: has no rows with a count and a time, as a timing table must",
                       source->path);
    if (request->ranks || request->threads)
        return pm_fail_usage(error,
                             "%s: a timing table has no threads for --ranks or --threads to keep; choose "
                             "rows with --where",
                             source->path);
    if (request->decimal_mark)
        sheet->decimal_mark = request->decimal_mark;
    g_autoptr(GPtrArray) names = pm_timing_column_names(sheet);
    Reader reader = {.sheet = sheet,
                     .request = request,
                     .names = names,
                     .job_id = pm_sheet_column(sheet, "JobID|JobIDRaw"),
                     .run = pm_sheet_column(sheet, "run|try|repeat|rep|repetition|trial|epoch")};
    reader.state = reader.job_id >= 0 || sheet->separator == '|' ? pm_sheet_column(sheet, "State") : -1;
    if (reader.job_id >= 0 && reader.state < 0)
        pm_warn("%s: has no column State, so failed jobs count too; add it to sacct's --format",
                source->path);
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++)
        reader.skipped[reason] = g_array_new(false, false, sizeof(PmRange));
    bool ok = read_runs(&reader, trials, error);
    if (pm_sheet_column(sheet, "command") == 0 && pm_sheet_column(sheet, "mean") == 1)
        name_hyperfine_variants(&reader, trials);
    for (SkipReason reason = 0; reason < SKIP_REASONS; reason++)
        g_array_unref(reader.skipped[reason]);
    return ok;
}

const PmLoader pm_loader_csv_timings = {
    .name = "csv-timings",
    .summary = "a run a row, with a count and a time; also hyperfine and sacct -P",
    .probe = timings_probe,
    .tabular = true,
    .load = timings_load,
};
