#include "stats/study/series.h"

#include <math.h>
#include <string.h>

#include "core/base/numbering.h"
#include "core/base/text.h"

/* The runs of one series at one count. */
typedef struct {
    GPtrArray *values; /* of the series' keys */
    double count;
    GPtrArray *runs;
} Member;

static void clear_member(void *member)
{
    g_ptr_array_unref(((Member *)member)->values);
    g_ptr_array_unref(((Member *)member)->runs);
}

static int compare_series_of(const Member *left, const Member *right)
{
    for (size_t i = 0; i < left->values->len; i++) {
        const char *a = left->values->pdata[i], *b = right->values->pdata[i];
        if (a == b)
            continue;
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
    return order ? order : (left->count > right->count) - (left->count < right->count);
}

static void free_point(void *data)
{
    g_ptr_array_unref(((PmPoint *)data)->repeats);
    g_ptr_array_unref(((PmPoint *)data)->runs);
    g_free(data);
}

static void free_series(void *data)
{
    PmSeries *series = data;
    g_free(series->name);
    g_ptr_array_unref(series->labels);
    g_ptr_array_unref(series->points);
    g_ptr_array_unref(series->runs);
    g_free(series);
}

static PmSeries *add_series(GPtrArray *all_series, GPtrArray *values)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < values->len; i++)
        if (*(const char *)values->pdata[i])
            g_string_append_printf(name, "%s%s", name->len ? ";" : "", (const char *)values->pdata[i]);
    PmSeries *series = g_new(PmSeries, 1);
    *series = (PmSeries){.name = g_string_free(name, false),
                         .labels = g_ptr_array_ref(values),
                         .points = g_ptr_array_new_with_free_func(free_point),
                         .runs = g_ptr_array_new()};
    g_ptr_array_add(all_series, series);
    return series;
}

static void add_point(PmSeries *series, const Member *member)
{
    PmPoint *point = g_new(PmPoint, 1);
    *point = (PmPoint){
        .count = member->count, .repeats = g_ptr_array_ref(member->runs), .runs = g_ptr_array_new()};
    for (size_t i = 0; i < member->runs->len; i++)
        g_ptr_array_add(series->runs, member->runs->pdata[i]);
    g_ptr_array_add(series->points, point);
    series->baseline = series->points->pdata[0];
}

typedef union {
    void *label;
    double count;
} KeyPart;

/* The key is the labels of a series, and then the count. */
static void add_to_member(GArray *members, PmNumbering *places, const KeyPart *key, size_t n_labels,
                          PmRunSummary *run)
{
    uint32_t place = pm_numbering_add(places, key, (n_labels + 1) * sizeof *key);
    if (place == members->len) {
        Member member = {g_ptr_array_new(), run->count, g_ptr_array_new()};
        for (size_t k = 0; k < n_labels; k++)
            g_ptr_array_add(member.values, key[k].label);
        g_array_append_val(members, member);
    }
    g_ptr_array_add(g_array_index(members, Member, place).runs, run);
}

GPtrArray *pm_series_group(const GPtrArray *runs, const GPtrArray *labels)
{
    return pm_series_group_crossing(runs, labels, NULL);
}

GPtrArray *pm_series_group_crossing(const GPtrArray *runs, const GPtrArray *labels, const GPtrArray *also)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(Member));
    g_array_set_clear_func(members, clear_member);
    g_auto(PmNumbering) places = {0};
    g_autofree KeyPart *key = g_new0(KeyPart, labels->len + 1);
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        for (size_t k = 0; k < labels->len; k++)
            key[k].label = ((void **)labels->pdata[k])[r];
        key[labels->len].count = run->count;
        add_to_member(members, &places, key, labels->len, run);
        for (size_t k = 0; also && k < also->len; k++) {
            void **second = also->pdata[k];
            if (!second || !second[r])
                continue;
            key[k].label = second[r];
            add_to_member(members, &places, key, labels->len, run);
            key[k].label = ((void **)labels->pdata[k])[r];
        }
    }
    g_array_sort(members, by_series_and_count);

    GPtrArray *all_series = g_ptr_array_new_with_free_func(free_series);
    PmSeries *series = NULL;
    for (size_t i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        if (!series || compare_series_of(member - 1, member) != 0)
            series = add_series(all_series, member->values);
        add_point(series, member);
    }
    return all_series;
}

static int by_cost(const void *a, const void *b, void *measure)
{
    double left = pm_metric_cost(measure, (*(PmRunSummary *const *)a)->value),
           right = pm_metric_cost(measure, (*(PmRunSummary *const *)b)->value);
    return (left > right) - (left < right);
}

static PmSample sample_of_member(const GPtrArray *runs, size_t offset)
{
    g_autofree double *values = g_new(double, runs->len);
    for (size_t r = 0; r < runs->len; r++)
        values[r] = G_STRUCT_MEMBER(double, runs->pdata[r], offset);
    return pm_sample_of(values, runs->len);
}

static PmSample sample_at(const PmPoint *point, size_t offset)
{
    PmSample sample = sample_of_member(point->repeats, offset);
    sample.mean = sample_of_member(point->runs, offset).mean;
    return sample;
}

static void summarise_point(PmPoint *point, const PmMetric *measure, PmRepeats repeats)
{
    unsigned count = point->repeats->len;
    g_ptr_array_unref(point->runs);
    point->runs = pm_runs_borrow(point->repeats);
    if (repeats != PM_REPEATS_MEAN) {
        g_ptr_array_sort_with_data(point->runs, by_cost, (void *)measure);
        g_ptr_array_set_size(point->runs, repeats == PM_REPEATS_BEST ? 1 : (int)count / 2 + 1);
        g_ptr_array_remove_range(point->runs, 0, repeats == PM_REPEATS_BEST ? 0 : (count - 1) / 2);
    }
    point->time = sample_at(point, offsetof(PmRunSummary, time));
    point->cost = point->value = sample_at(point, offsetof(PmRunSummary, value));
    point->work = sample_at(point, offsetof(PmRunSummary, work)).mean;
    if (measure->direction == PM_HIGHER_IS_BETTER) {
        point->cost.mean = pm_metric_cost(measure, point->value.mean);
        point->cost.deviation *= point->cost.mean / point->value.mean;
    }
}

void pm_series_summarise(PmSeries *series, const PmMetric *measure, PmRepeats repeats)
{
    series->basis = measure->basis;
    for (size_t p = 0; p < series->points->len; p++)
        summarise_point(pm_series_point(series, p), measure, repeats);
}

double pm_series_ideal_cost(const PmSeries *series, const PmPoint *point)
{
    double growth = point->count / series->baseline->count;
    if (series->basis == PM_OF_ALLOCATION && series->weak)
        return growth;
    return pm_series_stays_level(series) ? 1 : series->baseline->count / point->count;
}

double pm_series_ideal_time(const PmSeries *series, const PmPoint *point)
{
    return pm_series_ideal_cost(series, point) * point->work / series->baseline->work;
}

const char *pm_series_subject(const PmSeries *series)
{
    g_autofree char *named = g_strdup_printf("the series '%s'", series->name);
    return *series->name ? pm_intern(named) : "the input";
}
