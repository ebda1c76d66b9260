#include "stats/study/study_text.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/scaling_kind.h"

enum {
    MOST_VALUES = 4,
    MOST_LAYOUTS = 12,
    FEWEST_FOR_OUTLIER = 3,
};

/* A repeat is far from the median by this factor, and by this many of the median distances from it. */
#define FAR 1.25
#define DEVIATIONS 8
#define FAR_PAIR 2

const char *pm_study_own_series_keys(const PmStudy *study)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    const GPtrArray *given = study->options.series_keys;
    for (size_t k = 0; k < study->series_keys->len; k++)
        if (!given || !g_ptr_array_find_with_equal_func((GPtrArray *)given, study->series_keys->pdata[k],
                                                        g_str_equal, NULL))
            g_ptr_array_add(keys, study->series_keys->pdata[k]);
    return keys->len ? pm_listed(keys) : NULL;
}

/* A table without a header has numbers for names. */
static const char *column_prefix(const char *name)
{
    return name[strspn(name, "0123456789")] ? "" : "column ";
}

static void describe_count(GString *text, const PmStudy *study)
{
    const PmRunSummary *first = study->runs->pdata[0];
    const char *column = pm_run_is_row(first) ? first->count_name : NULL;
    g_auto(GStrv) factors = g_strsplit(column ? column : study->count_label, "*", -1);
    g_autofree char *product = g_strjoinv("' times '", factors);
    bool is_hybrid = false;
    for (size_t r = 0; !study->options.by && r < study->runs->len; r++) {
        const PmRunSummary *run = study->runs->pdata[r];
        is_hybrid |= !run->from_table && !run->remedy && !run->workers && run->cores > run->ranks;
    }
    if (column || !pm_run_is_row(first))
        g_string_append_printf(text, "the count is %s'%s'%s and ", column_prefix(product), product,
                               is_hybrid ? " (ranks times threads)" : "");
}

static void describe_measure(GString *text, const PmStudy *study)
{
    const PmMetric *measure = &study->measure;
    const PmParameter *by = study->measured_by;
    g_string_append_printf(text, "the measure is %s'%s'%s", column_prefix(measure->name), measure->name,
                           measure->direction == PM_HIGHER_IS_BETTER ? ", of which more is better"
                           : measure->quantity == PM_QUANTITY_UNKNOWN && measure->direction
                               ? ", of which less is better"
                               : "");
    if (by && by->role == PM_ROLE_WORK)
        g_string_append_printf(text, ", as the runs differ in '%s'", by->key);
    else if (by)
        g_string_append(text, ", as the time is a limit or is that of different work");
}

static void describe_scaling(GString *text, const PmStudy *study)
{
    size_t curves = pm_study_curves(study, false), weak = pm_study_curves(study, true);
    const PmSeries *example = NULL;
    bool in_doubt = false, reasons_differ = false;
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        if (!example && series->why && series->weak == (weak > 0) && !study->options.scaling)
            example = series;
        reasons_differ |= series->why != pm_study_series(study, 0)->why;
        in_doubt |= pm_series_may_be_weak(series);
    }
    if (!curves || study->options.comparison != PM_ACROSS_COUNTS ||
        pm_key_is_size(pm_key_kind(study->count_label)))
        return;
    if (weak && weak < curves)
        g_string_append_printf(text, "; the scaling is weak in %zu of %zu series", weak, curves);
    else
        g_string_append_printf(text, "; the scaling is %s", weak ? "weak" : "strong");
    if (example)
        g_string_append_printf(text, ", as %s%s", reasons_differ ? pm_phrase("in '%s' ", example->name) : "",
                               example->why);
    if (in_doubt && pm_metric_has_direction(&study->measure))
        g_string_append(text, " (the runs get no faster; if the problem grows with the count, add --weak)");
}

static void note_understanding(const PmStudy *study)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *keys = pm_study_own_series_keys(study);
    if (study->counted && study->options.comparison == PM_ACROSS_COUNTS)
        describe_count(text, study);
    describe_measure(text, study);
    describe_scaling(text, study);
    if (keys)
        g_string_append_printf(text, "; the runs differ in %s, which makes %u series", keys,
                               study->all_series->len);
    for (size_t i = 0; i < study->parameters->len; i++)
        if (((PmParameter *)study->parameters->pdata[i])->role == PM_ROLE_PART)
            g_string_append_printf(text, "; the rows for each '%s' are parts of one run",
                                   ((PmParameter *)study->parameters->pdata[i])->key);
    bool is_plain = study->options.comparison != PM_ACROSS_COUNTS && !keys && !study->measured_by &&
                    !pm_run_is_row(study->runs->pdata[0]);
    if (!is_plain)
        pm_note("%s (see info --show parameters)", text->str);
}

typedef struct {
    const PmSeries *series;
    const PmPoint *point;
} Layout;

static int by_count_and_cost(const void *a, const void *b)
{
    const PmPoint *left = ((const Layout *)a)->point, *right = ((const Layout *)b)->point;
    return left->count != right->count
               ? (left->count > right->count) - (left->count < right->count)
               : (left->cost.mean > right->cost.mean) - (left->cost.mean < right->cost.mean);
}

/* For the series from `first` on that share its baseline. Returns the next. */
static size_t note_best_layouts(const PmStudy *study, size_t first)
{
    g_autoptr(GArray) layouts = g_array_new(false, false, sizeof(Layout));
    size_t end = first;
    for (; end < study->all_series->len &&
           pm_study_series(study, end)->baseline == pm_study_series(study, first)->baseline;
         end++)
        for (size_t p = 0; p < pm_study_series(study, end)->points->len; p++)
            g_array_append_vals(
                layouts,
                &(Layout){pm_study_series(study, end), pm_series_point(pm_study_series(study, end), p)}, 1);
    g_array_sort(layouts, by_count_and_cost);
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    for (size_t i = 0; i + 1 < layouts->len; i++) {
        const Layout *layout = &g_array_index(layouts, Layout, i);
        if (layout[1].point->count == layout->point->count &&
            (!i || layout[-1].point->count < layout->point->count))
            g_ptr_array_add(
                best, (void *)pm_phrase("%s at %s",
                                        *layout->series->name ? layout->series->name : "the unnamed one",
                                        pm_counted(layout->point->count, study->count_label)));
    }
    g_autofree char *list = pm_join_some(best, MOST_LAYOUTS);
    if (best->len)
        pm_note("the layouts share one baseline, and the best are %s", list);
    return end;
}

void pm_warn_of_far_repeats(const PmStudy *study, const GPtrArray *repeats)
{
    size_t count = repeats->len;
    if (count < FEWEST_FOR_OUTLIER || study->options.repeats != PM_REPEATS_MEAN)
        return;
    g_autofree double *logs = g_new(double, count), *work = g_new(double, count);
    for (size_t r = 0; r < count; r++)
        work[r] = logs[r] = log(((PmRunSummary *)repeats->pdata[r])->value);
    if (!isfinite(gsl_stats_mean(logs, 1, count)))
        return;
    double middle = gsl_stats_median(work, 1, count), spread = gsl_stats_mad0(logs, 1, count, work);
    for (size_t r = 0; r < count; r++) {
        const PmRunSummary *run = repeats->pdata[r];
        if (fabs(logs[r] - middle) > fmax(log(FAR), DEVIATIONS * spread))
            pm_warn("%s has %s, far from the median of its repeats, %s; to keep such runs out of the result, "
                    "add --repeats median",
                    run->origin, pm_amount(&study->measure, run->value),
                    pm_amount(&study->measure, exp(middle)));
    }
}

/* Of two, nothing tells which is the odd one. */
static void warn_of_far_pair(const PmStudy *study, const PmPoint *point)
{
    const PmRunSummary *a = point->repeats->pdata[0], *b = point->repeats->pdata[1];
    if (fabs(log(a->value / b->value)) > log(FAR_PAIR))
        pm_warn("%s has %s and its repeat %s has %s; run it again, or keep the better one with --repeats min",
                a->origin, pm_amount(&study->measure, a->value), b->origin,
                pm_amount(&study->measure, b->value));
}

static void warn_of_far_runs(const PmStudy *study, const PmSeries *series)
{
    for (size_t p = 0; p < series->points->len && study->options.repeats == PM_REPEATS_MEAN; p++) {
        const PmPoint *point = pm_series_point(series, p);
        pm_warn_of_far_repeats(study, point->repeats);
        if (point->repeats->len == 2 && series->points->len > 1)
            warn_of_far_pair(study, point);
    }
}

void pm_study_explain(const PmStudy *study)
{
    note_understanding(study);
    if (study->options.comparison != PM_ACROSS_COUNTS)
        return;
    for (size_t s = 0; study->first_layout < study->series_keys->len && s < study->all_series->len;)
        s = note_best_layouts(study, s);
    for (size_t s = 0; s < study->all_series->len; s++)
        warn_of_far_runs(study, pm_study_series(study, s));
}

static char *some_values(const PmParameter *parameter, size_t n_runs)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < n_runs; r++)
        if (parameter->values[r] && g_hash_table_add(met, (void *)parameter->values[r]))
            g_ptr_array_add(values, (void *)parameter->values[r]);
    g_ptr_array_sort(values, pm_compare_natural_items);
    return pm_join_some(values, MOST_VALUES);
}

static void add_parameter(PmTable *table, const PmStudy *study, const PmParameter *parameter)
{
    g_autofree char *values = some_values(parameter, study->runs->len);
    bool is_idle = parameter->distinct < 2 && !parameter->is_count && !parameter->is_given &&
                   parameter->role != PM_ROLE_PART && !parameter->makes_series;
    pm_table_text(table, parameter->key);
    pm_table_text(table, pm_role_name(parameter->role));
    pm_table_put(table, parameter->makes_series, (double)parameter->distinct);
    pm_table_text(table, values);
    pm_table_text(table, is_idle ? "it is the same in all runs" : parameter->reason);
}

PmTable *pm_parameters_table(const PmStudy *study)
{
    PmTable *table = pm_table_new("parameters");
    pm_table_columns(table, PM_TEXT, "key,role");
    pm_table_columns(table, PM_NUMBER, "makes_series,distinct");
    pm_table_columns(table, PM_TEXT, "values");
    pm_table_columns(table, PM_PROSE, "reason");
    const PmRunSummary *first = study->runs->pdata[0];
    if (pm_run_is_row(first)) {
        g_autofree const char **values = g_new(const char *, study->runs->len);
        for (size_t r = 0; r < study->runs->len; r++)
            values[r] = pm_phrase("%.10g", ((PmRunSummary *)study->runs->pdata[r])->time);
        g_autoptr(PmGrouping) distinct = pm_grouping_of_texts(values, study->runs->len);
        bool is_replaced = study->measured_by && study->measured_by->role != PM_ROLE_WORK;
        add_parameter(
            table, study,
            &(PmParameter){.key = first->metric.name,
                           .role = PM_ROLE_RESULT,
                           .reason = is_replaced ? "a rate says more than this time" : "it is the measure",
                           .is_given = true,
                           .values = values,
                           .distinct = distinct->distinct});
    }
    /* The keys that differ come first. */
    for (int varying = 1; varying >= 0; varying--)
        for (size_t i = 0; i < study->parameters->len; i++)
            if ((((PmParameter *)study->parameters->pdata[i])->distinct > 1) == varying)
                add_parameter(table, study, study->parameters->pdata[i]);
    return table;
}
