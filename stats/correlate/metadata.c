#include "stats/correlate/metadata.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/view/columns.h"
#include "core/vocabulary/key_kinds.h"
#include "stats/numeric/correlation.h"
#include "stats/study/metadata_columns.h"
#include "stats/study/run_events.h"

enum {
    FEWEST_POINTS = 3,
};

/* Keys whose numbers are names. */
#define LABEL_KEYS "host|Hostname|folder|CPUs Allowed List|Memories Allowed List"

typedef struct {
    const char *origin, *rows_are, *quantity;
    const GPtrArray *events, *key_columns;
    const PmMatrix *values;
    PmMetadataOptions options;
} Subject;

/* A key, ready to be related. */
typedef struct {
    const PmMetadataColumn *key_column;
    GPtrArray *levels; /* its different values */
    double *x;         /* by row: its number, or for a category the level; NAN if unknown */
    size_t known;
    bool numeric;
} Key;

typedef struct {
    size_t event;
    const Key *key;
    PmLine line;
    double r, p_value, explained, adjusted;
    size_t points;
    const char *highest;
} Relation;

static void free_key(void *data)
{
    Key *key = data;
    g_ptr_array_unref(key->levels);
    g_free(key->x);
    g_free(key);
}

static Key *read_key(const PmMetadataColumn *key_column, size_t rows)
{
    Key *key = g_new(Key, 1);
    *key = (Key){key_column, g_ptr_array_new(), g_new(double, rows), 0,
                 pm_word_index(key_column->key, LABEL_KEYS) < 0};
    g_autoptr(GHashTable) level_of = g_hash_table_new(NULL, NULL); /* from 1 */
    double number;
    for (size_t row = 0; row < rows; row++) {
        const char *value = key_column->values[row];
        if (value && !g_hash_table_contains(level_of, value)) {
            g_ptr_array_add(key->levels, (void *)value);
            g_hash_table_insert(level_of, (void *)value, GUINT_TO_POINTER(key->levels->len));
            key->numeric =
                key->numeric && pm_text_to_number(value, &number) && fabs(number) <= PM_LARGEST_VALUE;
        }
        key->x[row] = value ? GPOINTER_TO_UINT(g_hash_table_lookup(level_of, value)) - 1.0 : NAN;
        key->known += value != NULL;
    }
    for (size_t row = 0; key->numeric && row < rows; row++)
        if (key_column->values[row])
            pm_text_to_number(key_column->values[row], &key->x[row]);
    return key;
}

static bool is_named(const GPtrArray *typed, const char *key)
{
    for (size_t i = 0; i < typed->len; i++)
        if (g_ascii_strcasecmp(typed->pdata[i], key) == 0)
            return true;
    return false;
}

static bool check_named_keys(const Subject *subject, const GPtrArray *varying, GError **error)
{
    const GPtrArray *typed = subject->options.keys;
    for (size_t i = 0; typed && i < typed->len; i++) {
        if (is_named(varying, typed->pdata[i]))
            continue;
        g_autofree char *hint = varying->len ? pm_suggest(typed->pdata[i], varying) : g_strdup("none does");
        return pm_fail(error, "%s: no key '%s' differs between %s; %s", subject->origin,
                       (char *)typed->pdata[i], subject->rows_are, hint);
    }
    return true;
}

static GPtrArray *choose_keys(const Subject *subject, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(free_key);
    g_autoptr(GPtrArray) varying = g_ptr_array_new();
    g_autoptr(GPtrArray) noise = g_ptr_array_new();
    const GPtrArray *typed = subject->options.keys;
    for (size_t i = 0; i < subject->key_columns->len; i++) {
        Key *key = read_key(subject->key_columns->pdata[i], subject->values->rows.total);
        const char *name = key->key_column->key;
        bool varies = key->levels->len > 1;
        /* A category with a value for nearly every row explains anything. */
        bool is_noise = pm_key_kind(name) == PM_KEY_MOMENT || pm_key_kind(name) == PM_KEY_REPEAT ||
                        pm_word_index(name, "CPUs Allowed|Memories Allowed") >= 0 ||
                        key->known < FEWEST_POINTS ||
                        (!key->numeric && 4 * (size_t)key->levels->len > 3 * key->known);
        if (varies)
            g_ptr_array_add(varying, (void *)name);
        if (varies && !typed && is_noise)
            g_ptr_array_add(noise, (void *)name);
        if (varies && (typed ? is_named(typed, name) : !is_noise))
            g_ptr_array_add(keys, key);
        else
            free_key(key);
    }
    if (!check_named_keys(subject, varying, error))
        return NULL;
    g_autofree char *list = pm_join_some(noise, 6);
    if (!keys->len) {
        pm_fail(error,
                "%s: no metadata differs between %s%s%s; record some with TAU_METADATA(key, value), or add "
                "it to stored trials with 'perfmine tag'",
                subject->origin, subject->rows_are, noise->len ? " but " : "", list);
        return NULL;
    }
    if (noise->len)
        pm_note("left out as noise: %s; --key names one to keep", list);
    return g_steal_pointer(&keys);
}

static void fit_line(Relation *relation, const double *x, const double *y, bool spearman)
{
    relation->r = pm_correlate_values(x, y, relation->points, spearman, &relation->line);
    relation->explained = relation->r * relation->r;
    relation->p_value = pm_correlation_p_value(relation->r, relation->points);
}

/* One-way analysis of variance. Returns the number of levels that occur. */
static size_t compare_levels(Relation *relation, const double *x, double *y)
{
    const GPtrArray *levels = relation->key->levels;
    size_t n = relation->points, met = 0;
    g_autofree double *sums = g_new0(double, levels->len);
    g_autofree double *counts = g_new0(double, levels->len);
    double between = 0, highest = -INFINITY;
    pm_centre_values(y, n);
    for (size_t i = 0; i < n; i++) {
        sums[(size_t)x[i]] += y[i];
        counts[(size_t)x[i]]++;
    }
    for (size_t level = 0; level < levels->len; level++) {
        if (counts[level] == 0)
            continue;
        met++;
        between += sums[level] * sums[level] / counts[level];
        int order = pm_compare_falling(sums[level] / counts[level], highest);
        if (order < 0 || (order == 0 && pm_compare_natural(levels->pdata[level], relation->highest) < 0)) {
            highest = sums[level] / counts[level];
            relation->highest = levels->pdata[level];
        }
    }
    relation->explained = MIN(between / gsl_stats_tss_m(y, 1, n, 0), 1);
    if (n > met)
        relation->p_value =
            gsl_cdf_beta_P(1 - relation->explained, (double)(n - met) / 2, (double)(met - 1) / 2);
    return met;
}

/* False if the event or the key is the same on all rows that have both. */
static bool relate(Relation *relation, const double *values, size_t rows, bool spearman)
{
    const Key *key = relation->key;
    g_autofree double *x = g_new(double, rows);
    g_autofree double *y = g_new(double, rows);
    size_t n = 0, parameters = 2;
    for (size_t row = 0; row < rows; row++) {
        x[n] = key->x[row];
        y[n] = values[row];
        n += !isnan(x[n]) && !isnan(y[n]);
    }
    relation->points = n;
    if (n < FEWEST_POINTS || !pm_values_vary(x, n) || !pm_values_vary(y, n))
        return false;
    if (key->numeric)
        fit_line(relation, x, y, spearman);
    else
        parameters = compare_levels(relation, x, y);
    if (n > parameters)
        relation->adjusted = 1 - (1 - relation->explained) * (double)(n - 1) / (double)(n - parameters);
    return true;
}

/* Relations that differ only by rounding keep the order of their events' sizes. */
static int strongest_first(const void *a, const void *b)
{
    return pm_compare_strengths(((const Relation *)a)->adjusted, ((const Relation *)b)->adjusted);
}

/* For the plot of a single relation. The plot data of a category are its values. */
static PmTable *points_table(const Subject *subject, const Relation *relation)
{
    PmTable *table = pm_table_new("points");
    table->value_label = subject->quantity;
    pm_table_columns(table, PM_NUMBER, "x,y");
    g_autofree double *values = pm_matrix_whole_column(subject->values, relation->event);
    for (size_t row = 0; row < subject->values->rows.total; row++)
        pm_table_put(table, relation->key->x[row], values[row]);
    if (relation->key->numeric)
        return table;
    table->plot_data = pm_table_new("levels");
    pm_table_columns(table->plot_data, PM_TEXT, "value");
    for (size_t level = 0; level < relation->key->levels->len; level++)
        pm_table_text(table->plot_data, relation->key->levels->pdata[level]);
    return table;
}

static PmTable *relations_table(const Subject *subject, const GArray *relations)
{
    PmTable *table = pm_table_new("metadata");
    table->count_label = subject->rows_are;
    table->pivot = (PmPivot){"event", "key", "explained"};
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "key");
    pm_table_columns(table, PM_NUMBER, "r,slope,intercept,p_value,explained,adjusted,points,values");
    pm_table_columns(table, PM_TEXT, "highest");
    for (size_t i = 0; i < relations->len; i++) {
        const Relation *relation = &g_array_index(relations, Relation, i);
        pm_table_text(table, subject->events->pdata[relation->event]);
        pm_table_text(table, relation->key->key_column->key);
        pm_table_put(table, relation->r, relation->line.slope, relation->line.intercept, relation->p_value,
                     relation->explained, relation->adjusted, (double)relation->points,
                     relation->key->levels->len);
        pm_table_text(table, relation->highest);
    }
    if (relations->len == 1)
        table->plot_data = points_table(subject, &g_array_index(relations, Relation, 0));
    return table;
}

static PmTable *correlate_metadata(const Subject *subject, GError **error)
{
    size_t rows = subject->values->rows.total;
    if (rows < FEWEST_POINTS) {
        pm_fail(error, "%s: correlation needs at least %d %s, not %zu; give more", subject->origin,
                FEWEST_POINTS, subject->rows_are, rows);
        return NULL;
    }
    g_autoptr(GPtrArray) keys = choose_keys(subject, error);
    if (!keys)
        return NULL;
    g_autoptr(GArray) relations = g_array_new(false, false, sizeof(Relation));
    for (size_t e = 0; e < subject->events->len; e++) {
        g_autofree double *values = pm_matrix_whole_column(subject->values, e);
        for (size_t k = 0; k < keys->len; k++) {
            Relation relation = {e, keys->pdata[k], {NAN, NAN}, NAN, NAN, NAN, NAN, 0, NULL};
            if (relate(&relation, values, rows, subject->options.spearman))
                g_array_append_val(relations, relation);
        }
    }
    if (!relations->len) {
        pm_fail(error, "%s: no event varies over %d or more %s that have a key; choose others with --events",
                subject->origin, FEWEST_POINTS, subject->rows_are);
        return NULL;
    }
    if (relations->len < subject->events->len * keys->len)
        pm_note("an event that is the same on all %s that have a key gets no row for that key",
                subject->rows_are);
    g_array_sort(relations, strongest_first);
    return relations_table(subject, relations);
}

PmTable *pm_correlate_thread_metadata(const PmView *view, const PmMatrix *matrix, PmMetadataOptions options,
                                      GError **error)
{
    g_autoptr(GPtrArray) key_columns = pm_thread_metadata_columns(view->trial);
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (size_t e = 0; e < view->n_events; e++)
        g_ptr_array_add(events, (void *)view->events[e].name);
    const char *quantity = pm_quantity_label(view->metric, view->selection->value);
    return correlate_metadata(
        &(Subject){view->trial->origin, "threads", quantity, events, key_columns, matrix, options}, error);
}

PmTable *pm_correlate_run_metadata(const GPtrArray *runs, const PmSelection *selection, size_t default_top,
                                   PmMetadataOptions options, GError **error)
{
    const PmRunSummary *first = runs->pdata[0];
    if (!pm_runs_check_metric(runs, first, false, error))
        return NULL;
    g_autoptr(GPtrArray) events = pm_large_events(&runs, 1, selection, default_top);
    bool with_total = !selection->events->len && !selection->groups->len;
    if (with_total)
        g_ptr_array_insert(events, 0, (void *)"(whole run)");
    g_autoptr(PmMatrix) values = pm_matrix_new(pm_row_range_whole(runs->len), events->len, error);
    if (!values)
        return NULL;
    g_autofree double *by_event = pm_event_values(runs, events, false);
    for (size_t r = 0; r < runs->len; r++)
        for (size_t e = 0; e < events->len; e++)
            pm_matrix_row(values, r)[e] = with_total && e == 0 ? ((const PmRunSummary *)runs->pdata[r])->time
                                                               : by_event[e * runs->len + r];
    g_autoptr(GPtrArray) key_columns = pm_run_metadata_columns(runs);
    const char *quantity =
        first->from_table ? "time (s)" : pm_quantity_label(&first->metric, selection->value);
    return correlate_metadata(
        &(Subject){"the input", "trials", quantity, events, key_columns, values, options}, error);
}
