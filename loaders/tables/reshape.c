#include "loaders/tables/reshape.h"

#include <string.h>

#include "core/base/grouping.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/tables/implied_columns.h"
#include "loaders/tables/labels.h"
#include "loaders/tables/run_parts.h"
#include "loaders/tables/titles.h"

#define UNIT_WORDS "unit|units|perf_unit"

enum {
    MOST_WORDS_IN_NAME = 12
};

bool pm_names_a_measure(const char *name)
{
    g_auto(GStrv) words = pm_split_words(name);
    return g_strv_length(words) <= MOST_WORDS_IN_NAME &&
           (pm_time_rank(name) != PM_NO_TIME ||
            (!strchr(name, ':') && pm_measures_speed(pm_measure_of(name).quantity)));
}

static const char *unused_name(const PmGrid *grid, const char *name)
{
    const char *unused = pm_intern(name);
    for (int number = 2; pm_grid_find(grid, unused); number++)
        unused = pm_phrase("%s %d", name, number);
    return unused;
}

static PmGridColumn *add_like(PmGrid *grid, const PmGridColumn *model, const char *name)
{
    PmGridColumn *column = pm_grid_add_column(grid, name);
    *column = (PmGridColumn){column->name, column->cells, model->mark, model->hint, model->seconds_a_unit};
    return column;
}

/* A grid with the columns that are not in `left_out`, and no rows. `kept` receives those of `grid`. */
static PmGrid *start_copy(const PmGrid *grid, GHashTable *left_out, GPtrArray *kept)
{
    PmGrid *copy = pm_grid_new(grid->path, grid->title, grid->line);
    copy->remarks = grid->remarks;
    copy->has_header = grid->has_header;
    for (size_t i = 0; i < grid->columns->len; i++) {
        if (g_hash_table_contains(left_out, pm_grid_column(grid, i)))
            continue;
        add_like(copy, pm_grid_column(grid, i), pm_grid_column(grid, i)->name);
        g_ptr_array_add(kept, pm_grid_column(grid, i));
    }
    return copy;
}

static bool copy_row(PmGrid *copy, const PmGrid *grid, const GPtrArray *kept, size_t row, GError **error)
{
    if (!pm_grid_add_row(copy, pm_grid_row(grid, row)->line, pm_grid_row(grid, row)->section, error))
        return false;
    for (size_t i = 0; i < kept->len; i++)
        pm_grid_column(copy, i)->cells->pdata[copy->rows->len - 1] =
            (void *)pm_grid_cell(kept->pdata[i], row);
    return true;
}

static void swap_grids(PmGrid *one, PmGrid *other)
{
    PmGrid held = *one;
    *one = *other;
    *other = held;
}

PmGridColumn *pm_grid_melt(PmGrid *grid, const GPtrArray *columns, const GPtrArray *labels, const char *key,
                           const char *value, GError **error)
{
    g_autoptr(GHashTable) left_out = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < columns->len; i++)
        g_hash_table_add(left_out, columns->pdata[i]);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(PmGrid) melted = start_copy(grid, left_out, kept);
    PmGridColumn *keys = pm_grid_add_column(melted, unused_name(melted, key));
    PmGridColumn *values = add_like(melted, columns->pdata[0], unused_name(melted, value));
    for (size_t i = 0; i < columns->len; i++) {
        const PmGridColumn *column = columns->pdata[i];
        values->mark = (char)(column->mark == '.' || column->mark == ',' ? column->mark : values->mark);
        for (size_t row = 0; row < grid->rows->len; row++) {
            if (pm_word_index(pm_grid_cell(column, row),
                              "|-|--|---|n/a|na|nan|x|\xe2\x80\x94|\xe2\x80\x93") >= 0)
                continue;
            if (!copy_row(melted, grid, kept, row, error))
                return NULL;
            pm_grid_change(keys, melted->rows->len - 1, labels->pdata[i]);
            pm_grid_change(values, melted->rows->len - 1, pm_grid_cell(column, row));
        }
    }
    swap_grids(grid, melted);
    return values;
}

static bool holds_numbers(const PmGridColumn *column)
{
    size_t numbers = 0, texts = 0;
    for (size_t row = 0; row < column->cells->len && numbers + texts < 20; row++) {
        bool is_number = pm_cell_is_numeric(pm_grid_cell(column, row));
        numbers += is_number;
        texts += !is_number && *pm_grid_cell(column, row);
    }
    return numbers > texts;
}

static bool has_column_of_counts(const PmGrid *grid)
{
    for (size_t i = 0; i < grid->columns->len; i++) {
        const PmGridColumn *column = pm_grid_column(grid, i);
        /* "CPU" also heads a time. */
        bool is_time = pm_count_name_is_singular(column->name) && grid->rows->len &&
                       strchr(pm_grid_cell(column, 0), '.');
        if (column->hint == PM_HINT_COUNT ||
            (pm_key_counts_workers(pm_key_kind(column->name)) && holds_numbers(column) && !is_time))
            return true;
    }
    return false;
}

/* A column of text in which some cell names a time or a rate. */
static PmGridColumn *column_of_metrics(const PmGrid *grid, const PmRequest *request)
{
    for (size_t i = 0; i < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        if (pm_word_index(column->name, UNIT_WORDS) >= 0 || pm_request_names_key(request, column->name) ||
            holds_numbers(column))
            continue;
        g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
        bool says_so = pm_word_index(column->name, "metric|metric name|metric_name|perf_var") >= 0;
        for (size_t row = 0; row < grid->rows->len && g_hash_table_size(met) < 100; row++)
            if (g_hash_table_add(met, (void *)pm_grid_cell(column, row)) &&
                (says_so || pm_names_a_measure(pm_grid_cell(column, row))))
                return column;
    }
    return NULL;
}

/* The headings of one template, such as "time # threads", and their counts. */
typedef struct {
    PmLabel label;
    GPtrArray *columns, *counts;
} Across;

static void clear_across(void *data)
{
    g_ptr_array_unref(((Across *)data)->columns);
    g_ptr_array_unref(((Across *)data)->counts);
}

static GArray *find_headings_with_counts(const PmGrid *grid)
{
    GArray *groups = g_array_sized_new(false, false, sizeof(Across), 1);
    g_array_set_clear_func(groups, clear_across);
    for (size_t i = 0; i < grid->columns->len && groups->len < 100; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        PmLabel label = pm_label_with_count(column->name, true);
        if (!label.count || !holds_numbers(column))
            continue;
        size_t k = 0;
        while (k < groups->len && g_array_index(groups, Across, k).label.rest != label.rest)
            k++;
        if (k == groups->len)
            g_array_append_vals(groups, &(Across){label, g_ptr_array_new(), g_ptr_array_new()}, 1);
        g_ptr_array_add(g_array_index(groups, Across, k).columns, column);
        g_ptr_array_add(g_array_index(groups, Across, k).counts, (void *)label.count);
    }
    return groups;
}

/* "threads" or "size/threads" above the labels names the counts beside it. */
static const char *count_named_in_corner(const PmGrid *grid)
{
    for (size_t i = 0; i < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        g_auto(GStrv) sides = g_strsplit_set(column->name, "/\\", 2);
        for (int side = 0; sides[0] && side < 2 && sides[side]; side++) {
            if (!pm_key_counts_workers(pm_key_kind(g_strstrip(sides[side]))))
                continue;
            column->name = pm_intern(sides[1] ? g_strstrip(sides[!side]) : "series");
            return pm_intern(sides[side]);
        }
    }
    return NULL;
}

static bool starts_at_one(const PmGridColumn *first)
{
    double number;
    for (size_t row = 0; row < first->cells->len; row++)
        if (pm_cell_number(pm_grid_cell(first, row), first->mark, &number) != PM_CELL_NUMBER || number != 1)
            return false;
    return true;
}

static const char *name_of_values(const PmGrid *grid, const Across *across, const PmRequest *request)
{
    if (pm_names_a_measure(across->label.rest))
        return across->label.rest;
    if (column_of_metrics(grid, request))
        return "value";
    if (starts_at_one(across->columns->pdata[0]))
        return "relative speed";
    return "value";
}

/* Where counts run across, what is a column elsewhere is a row: "Run 1", "Run 2" and "Speedup". */
static void sort_out_rows(PmGrid *grid)
{
    PmGridColumn *labels = pm_grid_column(grid, 0);
    g_autofree bool *keep = g_new(bool, grid->rows->len + 1);
    size_t kept = 0, repeats = 0;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *label = pm_grid_cell(labels, row);
        g_autofree char *stem = g_strndup(label, strcspn(label, "#0123456789"));
        keep[row] = !pm_has_word(label, "speedup|efficiency|ideal|std|stddev|stdev|deviation");
        kept += keep[row];
        repeats += keep[row] && pm_key_kind(stem) == PM_KEY_REPEAT;
    }
    if (kept && kept == repeats)
        labels->name = unused_name(grid, "run");
    if (kept)
        pm_grid_keep_rows(grid, keep);
}

static bool turn_counts_across(PmGrid *grid, const PmRequest *request, GError **error)
{
    if (!grid->has_header || has_column_of_counts(grid))
        return true;
    g_autoptr(GArray) groups = find_headings_with_counts(grid);
    const Across *best = NULL;
    for (const Across *group = (void *)groups->data; group < &g_array_index(groups, Across, groups->len);
         group++) {
        bool is_derived = pm_measure_of(group->label.rest).quantity == PM_QUANTITY_RATIO;
        if (group->columns->len >= 2 && (!best || (!is_derived && !pm_names_a_measure(best->label.rest))))
            best = group;
    }
    if (!best || (request->metric && pm_grid_find(grid, request->metric) && request->count_column))
        return true;
    const char *noun = best->label.noun ? best->label.noun : count_named_in_corner(grid);
    if (!noun && best->columns->len < 3)
        return true;
    for (const Across *group = (void *)groups->data; group < &g_array_index(groups, Across, groups->len);
         group++)
        for (size_t i = 0; group != best && group->columns->len >= 2 && i < group->columns->len; i++)
            pm_grid_remove_column(grid, group->columns->pdata[i]);
    PmGridColumn *serial = pm_grid_find(grid, "serial|sequential");
    if (serial && holds_numbers(serial)) {
        bool has_one = strcmp(best->counts->pdata[0], "1") == 0;
        g_ptr_array_insert(best->columns, 0, serial);
        g_ptr_array_insert(best->counts, 0, (void *)pm_intern(has_one ? "serial" : "1"));
    }
    if (!column_of_metrics(grid, request))
        sort_out_rows(grid);
    return pm_grid_melt(grid, best->columns, best->counts, noun ? noun : "cores",
                        name_of_values(grid, best, request), error);
}

static const char *with_unit(const char *name, const char *unit)
{
    return pm_word_index(unit, "|-|null|none") >= 0 || strstr(name, pm_phrase("(%s)", unit))
               ? name
               : pm_phrase("%s (%s)", name, unit);
}

static PmGrouping *grouping_of(const PmGridColumn *column)
{
    return pm_grouping_of_texts((const char **)column->cells->pdata, column->cells->len);
}

static bool turn_metric_rows(PmGrid *grid, const PmRequest *request, GError **error)
{
    PmGridColumn *values = pm_grid_find(grid, PM_VALUE_WORDS), *units = pm_grid_find(grid, UNIT_WORDS);
    PmGridColumn *metrics = values && holds_numbers(values) ? column_of_metrics(grid, request) : NULL;
    if (!metrics || (request->metric && pm_grid_find(grid, request->metric) == values))
        return true;
    g_autoptr(GHashTable) left_out = g_hash_table_new(NULL, NULL);
    g_hash_table_add(left_out, values);
    g_hash_table_add(left_out, metrics);
    g_hash_table_add(left_out, units);
    g_autoptr(PmGrouping) parts = grouping_of(metrics), settings = pm_grouping_new(grid->rows->len);
    g_autoptr(PmRunFinder) finder = pm_run_finder_new(parts, settings);
    for (size_t i = 0; i < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        g_autoptr(PmGrouping) own = grouping_of(column);
        if (!g_hash_table_contains(left_out, column) &&
            !pm_run_finder_try(finder, own, pm_key_kind(column->name)))
            g_hash_table_add(left_out, column);
    }
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(PmGrid) wide = start_copy(grid, left_out, kept);
    for (size_t row = 0; row < grid->rows->len; row++) {
        size_t run = finder->runs->of[row];
        if (run == wide->rows->len && !copy_row(wide, grid, kept, row, error))
            return false;
        const char *name = with_unit(pm_grid_cell(metrics, row), pm_grid_cell(units, row));
        PmGridColumn *column = g_hash_table_lookup(wide->by_name, name);
        if (!column && !pm_grid_has_room(wide, 0, 1))
            return pm_grid_add_row(wide, pm_grid_row(grid, row)->line, NULL, error);
        pm_grid_change(column ? column : add_like(wide, values, name), run, pm_grid_cell(values, row));
    }
    swap_grids(grid, wide);
    return true;
}

/* "flops_value" beside "flops_unit" becomes "flops (Gflop/s)", and "value" beside one "unit" likewise. */
/* JMH's score is a rate or a cost, as its scoreUnit says. */
static const PmGridColumn *units_of_speed(const PmGrid *grid, const char *name)
{
    const PmGridColumn *units = pm_grid_find(grid, pm_phrase("%sunit|%s_unit|%s unit", name, name, name));
    return pm_measures_speed(pm_measure_of(pm_grid_cell(units, 0)).quantity) ? units : NULL;
}

static void join_values_and_units(PmGrid *grid)
{
    for (size_t i = 0; grid->rows->len && i < grid->columns->len; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        size_t stem =
            strlen(column->name) - (g_str_has_suffix(column->name, "_value") ? strlen("_value") : 0);
        const PmGridColumn *units =
            column->name[stem] ? pm_grid_find(grid, pm_phrase("%.*s_unit", (int)stem, column->name))
            : pm_word_index(column->name, PM_VALUE_WORDS) >= 0 ? pm_grid_find(grid, UNIT_WORDS)
            : grid->columns->len < 100                         ? units_of_speed(grid, column->name)
                                                               : NULL;
        g_autoptr(PmGrouping) distinct = units ? grouping_of(units) : NULL;
        if (!distinct || distinct->distinct > 1 ||
            pm_seconds_in_unit(pm_grid_cell(units, 0)) * !column->name[stem] != 0)
            continue;
        column->name = with_unit(pm_phrase("%.*s", (int)stem, column->name), pm_grid_cell(units, 0));
    }
}

bool pm_grid_reshape(PmGrid *grid, const PmRequest *request, GError **error)
{
    if (grid->is_in_shape)
        return true;
    if (!turn_counts_across(grid, request, error) || !turn_metric_rows(grid, request, error))
        return false;
    join_values_and_units(grid);
    pm_grid_take_times_from_moments(grid);
    if (!has_column_of_counts(grid))
        pm_grid_take_counts_from_layouts(grid);
    if (!has_column_of_counts(grid))
        pm_grid_take_counts_from_labels(grid, request->count_column);
    if (!has_column_of_counts(grid) && grid->has_header)
        pm_grid_take_counts_from_sections(grid);
    if (!has_column_of_counts(grid) && grid->has_header)
        pm_grid_take_counts_from_path(grid);
    return true;
}
