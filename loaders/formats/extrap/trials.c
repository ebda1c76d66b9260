#include "loaders/formats/extrap/trials.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/trial/rank_summary.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/time_unit.h"
#include "loaders/build/call_tree.h"
#include "loaders/io/parts.h"

enum {
    MOST_FILLED = 1 << 20, /* of a point's values, beyond as many as it has */
    MOST_TRIALS = 100000,  /* all of a file are held at once, at some KB each */
};

typedef struct {
    const PmSource *source;
    const PmExtrap *experiment;
    const PmRequest *request;
    uint32_t *first_entries, *next_entries; /* of each point, and of the same point after each entry */
    GPtrArray *trials;
    size_t name_bytes;
} Maker;

/* The values of one call path and metric at a point. */
typedef struct {
    uint32_t path, metric; /* the metric as the point's trials number it */
    uint32_t node, count;
} Series;

typedef struct {
    const Maker *maker;
    PmExtrapCoordinates coordinates;
    GString *name; /* p8.size30 */
    PmNumbering metrics;
    GArray *series;
    size_t repetitions;
    double *values; /* so many for each series */
    GPtrArray *trials;
} Point;

static void set_parameters(PmTrial *trial, const PmExtrap *experiment, const PmExtrapCoordinates *point)
{
    double counts[PM_KEY_OTHER + 1] = {0};
    for (size_t i = 0; i < experiment->parameters->len; i++) {
        double value = point->values[i];
        PmKeyKind kind = pm_key_kind(experiment->parameters->pdata[i]);
        pm_metadata_set_number(trial->metadata, experiment->parameters->pdata[i], value);
        /* Of two of a kind, neither is plainly the count. */
        counts[kind] =
            counts[kind] == 0 && value >= 1 && value <= G_MAXINT && value == floor(value) ? value : -1;
    }
    double ranks = counts[PM_KEY_RANKS], threads = counts[PM_KEY_THREADS], cores = counts[PM_KEY_CORES];
    if (cores == 0 && ranks >= 0 && threads >= 0)
        cores = ranks > 0 ? ranks * MAX(threads, 1) : counts[PM_KEY_NODES] == 0 ? threads : 0;
    pm_trial_mark_statistics(trial, (size_t)MAX(cores, 0), (size_t)MAX(ranks, 0));
}

static const double *values_of(const PmExtrap *experiment, uint32_t entry, uint32_t *count)
{
    const PmExtrapEntry *entries = &g_array_index(experiment->entries, PmExtrapEntry, 0);
    uint32_t first = entry ? entries[entry - 1].end : 0;
    *count = entries[entry].end - first;
    return &g_array_index(experiment->values, double, first);
}

/* Returns the series of each of the point's entries. */
static GArray *find_series(Point *point, uint32_t first_entry)
{
    const Maker *maker = point->maker;
    g_auto(PmNumbering) known = {0};
    GArray *places = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t e = first_entry, count; e != PM_NO_NUMBER; e = maker->next_entries[e]) {
        PmExtrapEntry entry = g_array_index(maker->experiment->entries, PmExtrapEntry, e);
        const char *metric = pm_numbering_key(&maker->experiment->metrics, entry.metric);
        Series series = {entry.path, .metric = pm_numbering_add(&point->metrics, metric, strlen(metric))};
        uint32_t place = pm_numbering_add(&known, &series, offsetof(Series, node));
        if (place == point->series->len)
            g_array_append_val(point->series, series);
        values_of(maker->experiment, e, &count);
        count = g_array_index(point->series, Series, place).count += count;
        point->repetitions = MAX(point->repetitions, count);
        g_array_append_val(places, place);
    }
    return places;
}

/* Gives each series as many values as the longest, by repeating its mean, which that leaves as it is. */
static bool gather_values(Point *point, uint32_t first_entry, GError **error)
{
    const Maker *maker = point->maker;
    g_autoptr(GArray) places = find_series(point, first_entry);
    Series *series = (Series *)(void *)point->series->data;
    size_t given = 0, wanted = point->repetitions * point->series->len;
    for (size_t s = 0; s < point->series->len; s++) {
        given += series[s].count;
        series[s].count = 0;
    }
    if (wanted > 2 * given + MOST_FILLED)
        return pm_fail(error, "%s: at %s, few call paths have all %zu repetitions; give each about as many",
                       maker->source->path, point->name->str, point->repetitions);
    if (wanted > given)
        pm_note("%s: where a call path has fewer repetitions than others, its mean stands in for the rest",
                maker->source->path);
    point->values = g_new0(double, wanted + 1);
    for (uint32_t e = first_entry, i = 0, count; e != PM_NO_NUMBER; e = maker->next_entries[e]) {
        uint32_t place = g_array_index(places, uint32_t, i++);
        const double *values = values_of(maker->experiment, e, &count);
        memcpy(point->values + place * point->repetitions + series[place].count, values,
               count * sizeof *values);
        series[place].count += count;
    }
    for (size_t s = 0; wanted > given && s < point->series->len; s++) {
        double *values = point->values + s * point->repetitions, mean = 0;
        for (size_t i = 0; i < point->repetitions; i++)
            if (i < series[s].count)
                mean += values[i] / series[s].count;
            else
                values[i] = mean;
    }
    return true;
}

static uint32_t find_node(PmCallTree *tree, const char *path)
{
    uint32_t node = PM_NO_NODE;
    for (const char *end;; path = end + strlen("->")) {
        for (end = strchrnul(path, '-'); *end && end[1] != '>';)
            end = strchrnul(end + 1, '-');
        node = pm_call_tree_enter(tree, node, pm_call_tree_add_routine(tree, path, (size_t)(end - path), ""));
        if (!*end)
            return node;
    }
}

static uint32_t visits_of(const Point *point)
{
    return pm_numbering_find(&point->metrics, "visits", strlen("visits"));
}

static bool open_metrics(PmTrial *trial, const Point *point, GError **error)
{
    const PmRequest *request = point->maker->request;
    if (point->metrics.count > PM_MOST_METRICS)
        return pm_fail(error, "%s: has more than %d metrics, which is the limit; split the file",
                       trial->origin, PM_MOST_METRICS);
    for (uint32_t m = 0; m < point->metrics.count; m++)
        pm_trial_add_metric(trial, pm_numbering_key(&point->metrics, m),
                            pm_metric_kind(pm_numbering_key(&point->metrics, m)));
    if (visits_of(point) == PM_NO_NUMBER)
        trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    pm_trial_open_values(trial, request);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmMetric *metric = pm_trial_metric(trial, m);
        if (!metric->values || metric->kind == PM_METRIC_COUNTER)
            continue;
        double unit = pm_time_unit(metric->name) != 0 ? pm_time_unit(metric->name) : request->time_unit;
        if (unit > 0)
            metric->values->divisor = unit < 1 ? round(1 / unit) : 1 / unit;
        else
            pm_note(
                "Extra-P's files have no units, so times are taken as seconds; --time-unit overrides this");
    }
    return true;
}

/* The repetitions share one tree, with the paths of the metrics that `trial` has opened. */
static bool plant_tree(const Point *point, const PmTrial *trial, PmCallTree *tree, GError **error)
{
    uint32_t visits = visits_of(point);
    const Series *latest = NULL;
    for (size_t s = 0; s < point->series->len; s++) {
        Series *series = &g_array_index(point->series, Series, s);
        if (series->metric != visits && !pm_trial_metric(trial, series->metric)->values)
            continue;
        series->node =
            latest && latest->path == series->path
                ? latest->node
                : find_node(tree, pm_numbering_key(&point->maker->experiment->paths, series->path));
        latest = series;
    }
    return pm_call_tree_finish(tree, trial->origin, error);
}

static void add_mean_thread(PmTrial *trial, const Point *point, const PmCallTree *tree, size_t repetition,
                            PmCellSet *nodes)
{
    uint32_t visits = visits_of(point);
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    for (size_t m = 0; m < writers->len; m++) {
        if (!writers->pdata[m])
            continue;
        for (size_t s = 0; s < point->series->len; s++) {
            Series series = g_array_index(point->series, Series, s);
            double value = point->values[s * point->repetitions + repetition];
            if (series.metric == m || series.metric == visits)
                pm_cell_set_put(nodes, series.node, series.metric == m ? value : 0, 0,
                                series.metric == visits ? value : 0, 0);
        }
        pm_call_tree_add_up(tree, nodes);
        pm_call_tree_fold(tree, nodes, &((PmRowWriter *)writers->pdata[m])->row);
    }
    pm_trial_add_thread(trial, (PmThread){0}, writers, true);
}

static PmTrial *start_trial(const Point *point, size_t repetition)
{
    PmTrial *trial = pm_trial_new(point->maker->source->path, point->maker->request);
    g_ptr_array_add(point->trials, trial);
    trial->name = g_strdup_printf("%s.r%zu", point->name->str, repetition + 1);
    set_parameters(trial, point->maker->experiment, &point->coordinates);
    if (!pm_metadata_get(trial->metadata, "repetition"))
        pm_metadata_set_number(trial->metadata, "repetition", (double)repetition + 1);
    return trial;
}

/* A name is written once, but each repetition gets a copy. */
static bool check_room(const Maker *maker, size_t trials, size_t name_bytes, GError **error)
{
    if (maker->trials->len + trials > MOST_TRIALS)
        return pm_fail(
            error,
            "%s: its points and repetitions make more than %d trials, which is the limit; split the file",
            maker->source->path, MOST_TRIALS);
    return maker->name_bytes + trials * name_bytes <= PM_MOST_NAME_BYTES ||
           pm_fail(
               error,
               "%s: the names in its trials would take more than %d MB, which is the limit; split the file",
               maker->source->path, PM_MOST_NAME_BYTES >> 20);
}

static bool make_repetitions(const Point *point, GError **error)
{
    const PmRequest *request = point->maker->request;
    g_autoptr(PmEvents) events = NULL;
    g_autoptr(PmCallTree) tree = NULL;
    g_auto(PmCellSet) nodes = {0};
    for (size_t r = 0; r < point->repetitions; r++) {
        PmTrial *trial = start_trial(point, r);
        if (!open_metrics(trial, point, error))
            return false;
        if (!tree) {
            tree = pm_call_tree_new(events = pm_events_new(trial->events->kinds_wanted));
            if (!plant_tree(point, trial, tree, error) ||
                !check_room(point->maker, point->repetitions, events->name_bytes, error))
                return false;
        }
        for (size_t e = 0; e < pm_events_count(events); e++)
            pm_events_append(trial->events, *pm_events_at(events, e));
        trial->events->kinds_seen = events->kinds_seen;
        add_mean_thread(trial, point, tree, r, &nodes);
        if (!pm_trial_finish(trial, request, error))
            return false;
    }
    return true;
}

static void clear_point(Point *point)
{
    g_string_free(point->name, true);
    pm_numbering_clear(&point->metrics);
    g_array_unref(point->series);
    g_free(point->values);
    g_clear_pointer(&point->trials, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Point, clear_point)

static GPtrArray *trials_of_point(const Maker *maker, size_t index, GError **error)
{
    const GPtrArray *parameters = maker->experiment->parameters;
    g_auto(Point) point = {maker, pm_extrap_coordinates(maker->experiment, (uint32_t)index),
                           g_string_new(NULL), .series = g_array_new(false, false, sizeof(Series)),
                           .trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free)};
    for (size_t i = 0; i < parameters->len; i++)
        g_string_append_printf(point.name, "%s%s%.15g", i ? "." : "", (char *)parameters->pdata[i],
                               point.coordinates.values[i]);
    bool ok = gather_values(&point, maker->first_entries[index], error) && make_repetitions(&point, error);
    return ok ? g_steal_pointer(&point.trials) : NULL;
}

static void *read_part(const void *maker, size_t index)
{
    return trials_of_point(maker, index, NULL);
}

static bool merge_part(void *whole, void *part)
{
    Maker *maker = whole;
    GPtrArray *trials = part;
    size_t name_bytes = trials->len ? ((PmTrial *)trials->pdata[0])->events->name_bytes : 0;
    if (!check_room(maker, trials->len, name_bytes, NULL))
        return false;
    maker->name_bytes += trials->len * name_bytes;
    for (size_t i = 0; i < trials->len; i++)
        g_ptr_array_add(maker->trials, g_steal_pointer(&trials->pdata[i]));
    return true;
}

bool pm_extrap_make_trials(const PmSource *source, const PmExtrap *experiment, const PmRequest *request,
                           GPtrArray *trials, GError **error)
{
    static const PmPartReader parts = {read_part, merge_part, (GDestroyNotify)g_ptr_array_unref};
    size_t count = experiment->points.count;
    g_autofree uint32_t *first = g_new(uint32_t, count + 1),
                        *next = g_new(uint32_t, experiment->entries->len + 1);
    memset(first, 0xff, count * sizeof *first);
    for (uint32_t e = experiment->entries->len; e-- > 0;) {
        uint32_t point = g_array_index(experiment->entries, PmExtrapEntry, e).point;
        next[e] = first[point];
        first[point] = e;
    }
    Maker maker = {source, experiment, request, first, next, trials, 0};
    for (size_t p = 0; (p = pm_read_parts(&parts, &maker, p, count)) < count; p++) {
        g_autoptr(GPtrArray) own = trials_of_point(&maker, p, error);
        if (!own)
            return false;
        merge_part(&maker, own);
    }
    return trials->len || pm_fail(error, "%s: has no measurements; is the file cut off?", source->path);
}
