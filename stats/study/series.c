#include "stats/study/series.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

typedef struct {
    PmRunSummary *run;
    GPtrArray *values; /* of the series' keys */
} Member;

static void clear_member(void *member)
{
    g_ptr_array_unref(((Member *)member)->values);
}

static int compare_series_of(const Member *left, const Member *right)
{
    for (size_t i = 0; i < left->values->len; i++) {
        const char *a = left->values->pdata[i], *b = right->values->pdata[i];
        double x = 0, y = 0;
        bool a_numeric = pm_text_to_number(a, &x), b_numeric = pm_text_to_number(b, &y);
        if (a_numeric != b_numeric)
            return a_numeric ? -1 : 1;
        /* 1.1 and 1.10 may be two versions, so equal numbers are still told apart by their spelling. */
        int order = a_numeric && x != y ? (x > y) - (x < y) : pm_compare_natural(a, b);
        if (order)
            return order;
    }
    return 0;
}

static int by_series_and_count(const void *a, const void *b)
{
    const Member *left = a, *right = b;
    int order = compare_series_of(left, right);
    return order ? order : (left->run->count > right->run->count) - (left->run->count < right->run->count);
}

static void free_point(void *data)
{
    g_ptr_array_unref(((PmPoint *)data)->runs);
    g_free(data);
}

static void free_series(void *data)
{
    PmSeries *series = data;
    g_free(series->name);
    g_ptr_array_unref(series->points);
    g_ptr_array_unref(series->runs);
    g_free(series);
}

static PmSeries *add_series(GPtrArray *all_series, const GPtrArray *values)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < values->len; i++)
        g_string_append_printf(name, "%s%s", i ? ";" : "", (const char *)values->pdata[i]);
    PmSeries *series = g_new(PmSeries, 1);
    *series = (PmSeries){g_string_free(name, false), g_ptr_array_new_with_free_func(free_point),
                         g_ptr_array_new(), NULL};
    g_ptr_array_add(all_series, series);
    return series;
}

/* Returns how many of the members are repeats of the first. */
static size_t add_point(PmSeries *series, const Member *members, size_t count)
{
    PmPoint *point = g_new(PmPoint, 1);
    *point = (PmPoint){.count = members->run->count, .runs = g_ptr_array_new()};
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count && by_series_and_count(members, members + i) == 0; i++) {
        g_ptr_array_add(point->runs, members[i].run);
        g_ptr_array_add(series->runs, members[i].run);
        g_array_append_val(times, members[i].run->time);
    }
    point->time = pm_sample_of(&g_array_index(times, double, 0), times->len);
    g_ptr_array_add(series->points, point);
    series->baseline = series->points->pdata[0];
    return times->len;
}

static GArray *new_members(const GPtrArray *runs)
{
    GArray *members = g_array_new(false, false, sizeof(Member));
    g_array_set_clear_func(members, clear_member);
    for (size_t r = 0; r < runs->len; r++)
        g_array_append_vals(members, &(Member){runs->pdata[r], g_ptr_array_new()}, 1);
    return members;
}

static GPtrArray *group_members(GArray *members)
{
    g_array_sort(members, by_series_and_count);

    GPtrArray *all_series = g_ptr_array_new_with_free_func(free_series);
    PmSeries *series = NULL;
    for (size_t i = 0; i < members->len;) {
        const Member *member = &g_array_index(members, Member, i);
        if (!series || compare_series_of(member - 1, member) != 0)
            series = add_series(all_series, member->values);
        i += add_point(series, member, members->len - i);
    }
    return all_series;
}

GPtrArray *pm_series_group(const GPtrArray *runs, const GPtrArray *keys, GError **error)
{
    g_autoptr(GArray) members = new_members(runs);
    for (size_t r = 0; r < runs->len; r++) {
        for (size_t k = 0; keys && k < keys->len; k++) {
            const char *value = pm_run_lookup(runs->pdata[r], keys->pdata[k], "--series", error);
            if (!value)
                return NULL;
            g_ptr_array_add(g_array_index(members, Member, r).values, (void *)value);
        }
    }
    return group_members(members);
}

GPtrArray *pm_series_by_experiment(const GPtrArray *runs)
{
    g_autofree const char **names = pm_runs_experiments(runs);
    g_autoptr(GArray) members = new_members(runs);
    for (size_t r = 0; r < runs->len; r++)
        g_ptr_array_add(g_array_index(members, Member, r).values, (void *)names[r]);
    return group_members(members);
}

bool pm_series_baseline_at(const GPtrArray *all_series, double count, GError **error)
{
    for (size_t s = 0; s < all_series->len; s++) {
        PmSeries *series = all_series->pdata[s];
        g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
        for (size_t p = 0; p < series->points->len; p++) {
            const PmPoint *point = series->points->pdata[p];
            g_ptr_array_add(counts, g_strdup_printf("%.15g", point->count));
            if (point->count == count)
                series->baseline = point;
        }
        if (series->baseline->count != count) {
            g_autofree char *list = pm_join_some(counts, 16);
            return pm_fail(error, "--baseline: %s%s has no run at %.15g; choose from %s",
                           *series->name ? "the series " : "the input", series->name, count, list);
        }
    }
    return true;
}

void pm_series_share_baseline(const GPtrArray *all_series, const PmPoint *baseline)
{
    for (size_t s = 0; s < all_series->len; s++)
        ((PmSeries *)all_series->pdata[s])->baseline = baseline;
}

/* One formula may stand for different counters in different trials. */
bool pm_series_check_metrics(const GPtrArray *all_series, GError **error)
{
    const PmPoint *first = ((PmSeries *)all_series->pdata[0])->baseline;
    for (size_t s = 0; s < all_series->len; s++)
        if (!pm_runs_check_metric(((PmSeries *)all_series->pdata[s])->runs, first->runs->pdata[0], error))
            return false;
    return true;
}

bool pm_series_check_counts(const GPtrArray *all_series, GError **error)
{
    const PmPoint *first = ((PmSeries *)all_series->pdata[0])->baseline;
    bool compares = false;
    for (size_t s = 0; s < all_series->len; s++) {
        const PmSeries *series = all_series->pdata[s];
        for (size_t p = 0; p < series->points->len; p++)
            compares |= series->points->pdata[p] != series->baseline;
        if (series->points->len == 1 && series->points->pdata[0] == series->baseline && *series->name)
            pm_note("the series '%s' has one count; --baseline '%s' measures the others against it",
                    series->name, series->name);
    }
    if (compares)
        return true;
    if (all_series->len > 1)
        return pm_fail(
            error, "each series has runs at one count only, and scaling needs two; change --series or --by");
    return pm_fail(error,
                   "every run has the count %.15g, and scaling needs two; give more trials, or another --by",
                   first->count);
}

const char *pm_series_subject(const PmSeries *series)
{
    g_autofree char *named = g_strdup_printf("the series '%s'", series->name);
    return *series->name ? pm_intern(named) : "the input";
}
