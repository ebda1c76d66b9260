#include "stats/correlate_metadata.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/notes.h"
#include "core/text.h"
#include "stats/columns.h"
#include "stats/correlation.h"
#include "stats/factors.h"
#include "stats/runs.h"

enum {
    FEWEST_POINTS = 3,
};

/* Keys whose numbers are names. */
#define LABEL_KEYS "host|Hostname|folder|CPUs Allowed List|Memories Allowed List"

typedef struct {
    const char *origin, *rows_are, *quantity;
    const GPtrArray *events, *factors;
    const PmMatrix *values;
    PmMetadataOptions options;
} Subject;

/* A key, ready to be related. */
typedef struct {
    const PmFactor *factor;
    GPtrArray *levels; /* its different values */
    double *x;         /* by row: its number, or for a category the level; NAN if unknown */
    size_t known;
    bool numeric;
} Key;

typedef struct {
    size_t event;
    const Key *key;
    double r, slope, intercept, p_value, explained, adjusted;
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

static Key *read_key(const PmFactor *factor, size_t rows)
{
    Key *key = g_new(Key, 1);
    *key =
        (Key){factor, g_ptr_array_new(), g_new(double, rows), 0, pm_word_index(factor->key, LABEL_KEYS) < 0};
    g_autoptr(GHashTable) level_of = g_hash_table_new(NULL, NULL); /* from 1 */
    double number;
    for (size_t row = 0; row < rows; row++) {
        const char *value = factor->values[row];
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
        if (factor->values[row])
            pm_text_to_number(factor->values[row], &key->x[row]);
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
    for (size_t i = 0; i < subject->factors->len; i++) {
        Key *key = read_key(subject->factors->pdata[i], subject->values->rows.total);
        const char *name = key->factor->key;
        bool varies = key->levels->len > 1;
        /* A category with a value for nearly every row explains anything. */
        bool is_noise = pm_key_is_noise(name) || key->known < FEWEST_POINTS ||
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

static bool varies(const double *values, size_t count)
{
    double low, high;
    gsl_stats_minmax(&low, &high, values, 1, count);
    return high - low > 1e-12 * fabs(high) + 1e-140;
}

static void fit_line(Relation *relation, const double *x, const double *y, bool spearman)
{
    size_t n = relation->points;
    double unused;
    gsl_fit_linear(x, 1, y, 1, n, &relation->intercept, &relation->slope, &unused, &unused, &unused, &unused);
    g_autofree double *work = spearman ? g_new(double, 2 * n) : NULL;
    double r = spearman ? gsl_stats_spearman(x, 1, y, 1, n, work) : gsl_stats_correlation(x, 1, y, 1, n);
    relation->r = fabs(r) > 1 - 4 * DBL_EPSILON ? copysign(1, r) : r;
    relation->explained = relation->r * relation->r;
    relation->p_value = pm_correlation_p_value(relation->r, n);
}

/* One-way analysis of variance. Returns the number of levels that occur. */
static size_t compare_levels(Relation *relation, const double *x, const double *y)
{
    const GPtrArray *levels = relation->key->levels;
    size_t n = relation->points, met = 0;
    g_autofree double *sums = g_new0(double, levels->len);
    g_autofree double *counts = g_new0(double, levels->len);
    double mean = gsl_stats_mean(y, 1, n), between = 0, highest = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        sums[(size_t)x[i]] += y[i] - mean;
        counts[(size_t)x[i]]++;
    }
    for (size_t level = 0; level < levels->len; level++) {
        if (counts[level] == 0)
            continue;
        met++;
        between += sums[level] * sums[level] / counts[level];
        if (sums[level] / counts[level] > highest) {
            highest = sums[level] / counts[level];
            relation->highest = levels->pdata[level];
        }
    }
    relation->explained = MIN(between / gsl_stats_tss_m(y, 1, n, mean), 1);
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
    if (n < FEWEST_POINTS || !varies(x, n) || !varies(y, n))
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
    double x = fmax(round(((const Relation *)a)->adjusted * 1e11), -1e30);
    double y = fmax(round(((const Relation *)b)->adjusted * 1e11), -1e30);
    return (x < y) - (x > y);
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
        pm_table_text(table, relation->key->factor->key);
        pm_table_put(table, relation->r, relation->slope, relation->intercept, relation->p_value,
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
            Relation relation = {e, keys->pdata[k], NAN, NAN, NAN, NAN, NAN, NAN, 0, NULL};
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
    g_autoptr(GPtrArray) factors = pm_thread_factors(view->trial);
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (size_t e = 0; e < view->n_events; e++)
        g_ptr_array_add(events, (void *)view->events[e].name);
    const char *quantity = pm_quantity_label(view->metric, view->selection->value);
    return correlate_metadata(
        &(Subject){view->trial->origin, "threads", quantity, events, factors, matrix, options}, error);
}

static int largest_first(const void *a, const void *b)
{
    const PmRunEvent *left = a, *right = b;
    if (left->percent != right->percent)
        return left->percent > right->percent ? -1 : 1;
    return pm_compare_natural(left->name, right->name);
}

/* Adds the events by their greatest share of any run. */
static void add_large_events(GPtrArray *events, const GPtrArray *runs, const PmSelection *selection,
                             size_t top)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(PmRunEvent));
    for (size_t r = 0; r < runs->len; r++) {
        const GArray *own = ((const PmRun *)runs->pdata[r])->events;
        g_array_append_vals(all, own->data, own->len);
    }
    g_array_sort(all, largest_first);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < all->len && (!top || g_hash_table_size(met) < top); i++) {
        PmRunEvent event = g_array_index(all, PmRunEvent, i);
        if (!(event.percent < selection->min_percent) && g_hash_table_add(met, (void *)event.name))
            g_ptr_array_add(events, (void *)event.name);
    }
}

static void fill_row(double *row, const GPtrArray *events, const PmRun *run)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < run->events->len; i++) {
        PmRunEvent *event = &g_array_index(run->events, PmRunEvent, i);
        g_hash_table_insert(by_name, (void *)event->name, event);
    }
    double if_absent = run->from_table || !pm_metric_adds_up(&run->metric) ? NAN : 0;
    for (size_t e = 0; e < events->len; e++) {
        const PmRunEvent *event = g_hash_table_lookup(by_name, events->pdata[e]);
        row[e] = event ? event->size : if_absent;
    }
}

PmTable *pm_correlate_run_metadata(const GPtrArray *runs, const PmSelection *selection, size_t default_top,
                                   PmMetadataOptions options, GError **error)
{
    const PmRun *first = runs->pdata[0];
    bool with_total = !selection->events->len && !selection->groups->len;
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    if (with_total)
        g_ptr_array_add(events, (void *)"(whole run)");
    add_large_events(events, runs, selection,
                     pm_selection_limits_events(selection) ? selection->top : default_top);
    g_autoptr(PmMatrix) values = pm_matrix_new(pm_share_whole(runs->len), events->len, error);
    if (!values)
        return NULL;
    for (size_t r = 0; r < runs->len; r++) {
        const PmRun *run = runs->pdata[r];
        bool both_times =
            run->metric.kind == PM_METRIC_WALL_TIME && first->metric.kind == PM_METRIC_WALL_TIME;
        if (!both_times && g_ascii_strcasecmp(run->metric.name, first->metric.name) != 0) {
            pm_fail(error, "%s measures %s, but %s measures %s; name one with --metric", first->origin,
                    first->metric.name, run->origin, run->metric.name);
            return NULL;
        }
        fill_row(pm_matrix_row(values, r), events, run);
        if (with_total)
            pm_matrix_row(values, r)[0] = run->time;
    }
    g_autoptr(GPtrArray) factors = pm_run_factors(runs);
    const char *quantity =
        first->from_table ? "time (s)" : pm_quantity_label(&first->metric, selection->value);
    return correlate_metadata(&(Subject){"the input", "trials", quantity, events, factors, values, options},
                              error);
}
