#include "loaders/tables/tables.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/tables/implied_columns.h"
#include "loaders/tables/measure_column.h"
#include "loaders/tables/reshape.h"
#include "loaders/tables/table_runs.h"
#include "loaders/tables/titles.h"

GPtrArray *pm_grids_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pm_grid_free);
}

/* "run1", "Trial 2". */
static bool is_numbered_repeat(const char *name)
{
    size_t start = strcspn(name, G_CSET_DIGITS);
    g_autofree char *stem =
        name[start] && !name[start + strspn(name + start, G_CSET_DIGITS)] ? g_strndup(name, start) : NULL;
    return stem && pm_word_index(g_strstrip(g_strdelimit(stem, "_-#", ' ')), PM_REPEAT_WORDS) >= 0;
}

bool pm_names_have_measure(const GPtrArray *names)
{
    bool has_start = false, has_end = false;
    size_t repeats = 0;
    for (size_t i = 0; i < names->len; i++) {
        if (pm_names_a_measure(names->pdata[i]))
            return true;
        has_start |= pm_word_index(names->pdata[i], PM_START_NAMES) >= 0;
        has_end |= pm_word_index(names->pdata[i], PM_END_NAMES) >= 0;
        repeats += is_numbered_repeat(names->pdata[i]);
    }
    return (has_start && has_end) || repeats > 1;
}

bool pm_names_have_count_and_measure(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++)
        if (pm_key_counts_workers(pm_key_kind(names->pdata[i])) &&
            !pm_count_name_is_singular(names->pdata[i]))
            return pm_names_have_measure(names);
    return false;
}

static size_t rows_of_numbers(const PmGrid *grid)
{
    size_t rows = 0;
    for (size_t row = 0; row < grid->rows->len && rows < 2; row++) {
        size_t numbers = 0;
        for (size_t i = 0; i < grid->columns->len; i++)
            numbers += pm_cell_is_amount(pm_grid_cell(pm_grid_column(grid, i), row));
        rows += numbers >= 2;
    }
    return rows;
}

static GPtrArray *names_in(const PmGrid *grid)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < grid->columns->len; i++)
        g_ptr_array_add(names, (void *)pm_grid_column(grid, i)->name);
    return names;
}

PmMatch pm_grids_match(const GPtrArray *grids)
{
    PmMatch match = PM_MATCH_NO;
    for (size_t i = 0; i < grids->len && match < PM_MATCH_LIKELY; i++) {
        const PmGrid *grid = grids->pdata[i];
        g_autoptr(GPtrArray) names = names_in(grid);
        size_t rows = rows_of_numbers(grid);
        if (rows && pm_names_have_count_and_measure(names))
            match = PM_MATCH_LIKELY;
        else if (rows > !grid->has_header || (grid->rows->len && pm_names_have_measure(names)))
            match = PM_MATCH_POSSIBLE;
    }
    return match;
}

static const char *label_of(const GPtrArray *grids, size_t index)
{
    const char *title = ((PmGrid *)grids->pdata[index])->title;
    for (size_t i = 0; title && i < grids->len; i++)
        if (i != index && ((PmGrid *)grids->pdata[i])->title == title)
            return pm_phrase("%s (table %zu)", title, index + 1);
    return title ? title : pm_phrase("table %zu", index + 1);
}

/* By its number, its title, or else a part of its title. */
static bool is_picked(const GPtrArray *grids, size_t index, const char *typed)
{
    double number;
    if (!typed || pm_text_to_number(typed, &number))
        return !typed || number == (double)index + 1;
    for (size_t i = 0; i < grids->len; i++)
        if (g_ascii_strcasecmp(label_of(grids, i), typed) == 0)
            return i == index;
    return strcasestr(label_of(grids, index), typed) != NULL;
}

/* One grid and how it was understood. */
typedef struct {
    PmTableRuns *runs;
    GError *fault; /* why it holds no runs */
    const char *label;
} Reading;

static void clear_reading(void *data)
{
    g_clear_pointer(&((Reading *)data)->runs, pm_table_runs_free);
    g_clear_error(&((Reading *)data)->fault);
}

/* With `lists_tables`, a trial stands for each table. */
static void list_table(const PmGrid *grid, size_t index, const Reading *reading, const PmRequest *request,
                       GPtrArray *trials)
{
    PmTrial *trial = pm_trial_new(grid->path, request);
    trial->detail = PM_DETAIL_RUN_TIME;
    pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    g_autoptr(GPtrArray) names = names_in(grid);
    g_autofree char *columns = pm_join_some(names, names->len);
    const char *const pairs[][2] = {
        {"table", pm_phrase("%zu", index + 1)},
        {"title", grid->title},
        {"line", pm_phrase("%zu", grid->line)},
        {"rows", pm_phrase("%u", grid->rows->len)},
        {"count", reading->fault ? NULL : reading->runs->count_name},
        {"measure", reading->fault ? NULL : reading->runs->measure.name},
        {"columns", columns},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][1])
            pm_metadata_set(trial->metadata, pairs[i][0], pairs[i][1]);
    g_ptr_array_add(trials, trial);
}

/* Its cells are speedups or the like, by its title or because they start at 1. */
static bool is_derived(const Reading *reading)
{
    const PmMeasureColumn *measure = &reading->runs->measure;
    return strcmp(measure->name, "relative speed") == 0 ||
           (measure->kind == PM_METRIC_COUNTER && !pm_names_a_measure(measure->name) &&
            pm_grid_subject(reading->runs->grid, NULL) == PM_ABOUT_OTHER);
}

static bool names_its_count(const Reading *reading)
{
    const PmTableRuns *runs = reading->runs;
    return runs->count.n_factors && pm_key_counts_workers(runs->survey->columns[runs->count.factors[0]].kind);
}

static int merit_of(const Reading *reading)
{
    if (reading->fault)
        return 0;
    const PmMeasureColumn *measure = &reading->runs->measure;
    return 1 + 16 * reading->runs->has_several_counts + 8 * !is_derived(reading) +
           4 * names_its_count(reading) +
           (measure->kind != PM_METRIC_COUNTER ? 2 : pm_names_a_measure(measure->name));
}

/* Beside a table that names its count, one that does not is about something else. */
static bool measures_the_same(const Reading *one, const Reading *other)
{
    const PmMeasureColumn *a = &one->runs->measure, *b = &other->runs->measure;
    return a->kind == b->kind && is_derived(one) == is_derived(other) &&
           names_its_count(one) == names_its_count(other) &&
           (a->kind != PM_METRIC_COUNTER || g_ascii_strcasecmp(a->name, b->name) == 0);
}

/* The largest is the likeliest to be meant, and its offers are to be shown. */
static bool refuse_all(const GArray *readings, GError **error)
{
    const Reading *largest = &g_array_index(readings, Reading, 0);
    for (const Reading *reading = largest; reading < &g_array_index(readings, Reading, readings->len);
         reading++)
        largest = reading->runs->grid->rows->len > largest->runs->grid->rows->len ? reading : largest;
    pm_table_runs_offer(largest->runs);
    g_propagate_error(error, g_error_copy(largest->fault));
    return false;
}

static bool read_all(const GArray *readings, bool has_several, GPtrArray *trials, GError **error)
{
    const Reading *first = &g_array_index(readings, Reading, 0), *end = first + readings->len, *best = first;
    for (const Reading *reading = first; reading < end; reading++)
        best = merit_of(reading) > merit_of(best) ? reading : best;
    if (best->fault)
        return refuse_all(readings, error);
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    for (const Reading *reading = first; reading < end; reading++) {
        bool shows_title = has_several || pm_has_word(reading->label, "weak");
        if (reading->fault || !measures_the_same(reading, best))
            g_ptr_array_add(unread, (void *)reading->label);
        else if (!pm_table_runs_add_trials(reading->runs, shows_title ? reading->label : NULL, trials, error))
            return false;
    }
    if (unread->len)
        pm_note("%s: not read, for having no count and %s: %s (see info --show tables)",
                best->runs->grid->path,
                best->runs->measure.kind == PM_METRIC_COUNTER ? best->runs->measure.name : "time",
                pm_listed(unread));
    return true;
}

bool pm_tables_load(PmGridFinder find, const PmSource *source, const PmRequest *request, GPtrArray *trials,
                    GError **error)
{
    if (request->ranks || request->threads)
        return pm_fail_usage(error,
                             "%s: a timing table has no threads for --ranks or --threads to keep; choose "
                             "rows with --where",
                             source->path);
    g_autoptr(GPtrArray) grids = pm_grids_new();
    if (!find(source, request, grids, error))
        return false;
    if (grids->len > PM_MOST_TABLES)
        return pm_fail(error, "%s: holds more than the limit of %d tables; split it", source->path,
                       PM_MOST_TABLES);
    g_autoptr(GArray) readings = g_array_new(false, false, sizeof(Reading));
    g_array_set_clear_func(readings, clear_reading);
    for (size_t i = 0; i < grids->len; i++) {
        PmGrid *grid = grids->pdata[i];
        if (grid->is_too_large)
            return pm_grid_add_row(grid, grid->line, NULL, error);
        if (!is_picked(grids, i, request->table))
            continue;
        Reading reading = {pm_table_runs_new(grid, request), NULL, label_of(grids, i)};
        pm_table_runs_understand(reading.runs, &reading.fault);
        g_array_append_val(readings, reading);
        if (request->lists_tables)
            list_table(grid, i, &reading, request, trials);
    }
    if (!grids->len)
        return pm_fail(error, "%s: has no rows with a count and a time, as a timing table must",
                       source->path);
    if (!readings->len)
        return pm_fail(error, "%s: has no table '%s'; 'perfmine info --show tables' lists them", source->path,
                       request->table);
    size_t readable = 0;
    for (size_t i = 0; i < readings->len; i++)
        readable += !g_array_index(readings, Reading, i).fault;
    return request->lists_tables || read_all(readings, readable > 1, trials, error);
}
