#include "stats/threads/summary.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/parallel/processes.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/vocabulary/key_kinds.h"

PmTable *pm_trials_table_new(bool with_addresses)
{
    PmTable *table = pm_table_new("trials");
    pm_table_columns(table, PM_TEXT, "trial,format");
    pm_table_columns(table, PM_NUMBER, "cores,ranks,threads,events");
    pm_table_columns(table, PM_TEXT, "metrics");
    pm_table_columns(table, PM_NUMBER, "time");
    if (with_addresses)
        pm_table_columns(table, PM_TEXT, "app,experiment");
    pm_table_columns(table, PM_NUMBER, "rate");
    pm_table_columns(table, PM_TEXT, "rate_unit");
    return table;
}

static size_t count_flat_events(const PmTrial *trial)
{
    size_t count = trial->totals.events;
    for (size_t i = 0; i < pm_events_count(trial->events); i++)
        count += pm_events_at(trial->events, i)->kind == PM_KIND_FLAT;
    return count;
}

/* An input without threads may not say how many there were. */
static double if_known(const PmTrial *trial, double count)
{
    return count == 0 && trial->detail < PM_DETAIL_THREADS ? NAN : count;
}

/* A row's measure if that is a rate, or else the first key that holds one. In the metadata of a profile, such
 * a name is rather a setting of the tool. */
static void put_rate(PmTable *table, const PmTrial *trial)
{
    double rate = trial->run_time;
    PmMetric metric = {0};
    if (trial->detail == PM_DETAIL_RUN_TIME)
        metric = pm_timing_only_metric(pm_trial_metric(trial, 0), trial->metadata, &rate);
    for (size_t i = 0;
         trial->detail < PM_DETAIL_THREADS && !pm_measures_speed(metric.quantity) && i < trial->metadata->len;
         i++) {
        PmPair pair = pm_metadata_at(trial->metadata, i);
        if (pm_text_to_number(pair.value, &rate))
            metric = pm_metric_of_key(pair.key);
    }
    bool has_rate = pm_measures_speed(metric.quantity);
    pm_table_put(table, has_rate ? rate : NAN);
    pm_table_text(table, has_rate ? pm_quantity_unit(&metric, PM_EXCLUSIVE) : NULL);
}

void pm_trials_table_add(PmTable *table, const PmTrial *trial, const PmView *view,
                         const PmSelection *selection)
{
    g_autoptr(GString) metrics = g_string_new(NULL);
    for (size_t i = 0; i < trial->metrics->len; i++)
        g_string_append_printf(metrics, "%s%s", i ? ";" : "", pm_trial_metric(trial, i)->name);
    bool only_time = trial->detail == PM_DETAIL_RUN_TIME;
    pm_table_text(table, trial->name);
    pm_table_text(table, trial->format);
    pm_table_put(table, if_known(trial, trial->cores), if_known(trial, (double)trial->ranks));
    if (only_time)
        pm_table_put(table, NAN, NAN);
    else
        pm_table_put(table, if_known(trial, (double)trial->all_threads),
                     trial->events->has_only_region_time
                         ? NAN
                         : (double)(view ? view->n_events : count_flat_events(trial)));
    pm_table_text(table, metrics->str);
    double time =
        only_time && (trial->run_time > 0 || pm_timing_only_is_row(trial->metadata)) ? trial->run_time : NAN;
    if (only_time && selection->mean_time)
        time = pm_timing_only_mean(trial->metadata, time);
    if (only_time &&
        pm_timing_only_metric(pm_trial_metric(trial, 0), trial->metadata, &time).quantity == PM_QUANTITY_RATE)
        time = NAN;
    if (trial->totals_of)
        time = selection->mean_time ? trial->totals.mean : trial->totals.max;
    pm_table_put(table, view ? view->run_time : time);
    if (view || only_time)
        pm_table_set_unit(table, "time", view ? pm_quantity_unit(view->metric, PM_EXCLUSIVE) : "s");
    if (view)
        pm_view_explain_time(view);
    if ((table->n_cells + 2) % pm_table_width(table)) {
        pm_table_text(table, trial->address.app);
        pm_table_text(table, trial->address.experiment);
    }
    put_rate(table, trial);
}

PmTable *pm_metadata_table_new(void)
{
    PmTable *table = pm_table_new("metadata");
    pm_table_columns(table, PM_TEXT, "trial,key,value");
    table->pivot = (PmPivot){.keys = "trial", .across = "key", .value = "value"};
    return table;
}

void pm_metadata_table_add(PmTable *table, const PmTrial *trial)
{
    for (size_t i = 0; i < trial->metadata->len; i++) {
        pm_table_text(table, trial->name);
        pm_table_text(table, pm_metadata_at(trial->metadata, i).key);
        pm_table_text(table, pm_metadata_at(trial->metadata, i).value);
    }
}

PmTable *pm_profile_table_new(PmField value, bool names_metrics)
{
    static const char *const columns[] = {
        [PM_EXCLUSIVE] = "exclusive", [PM_INCLUSIVE] = "inclusive", [PM_CALLS] = "calls"};
    PmTable *table = pm_table_new("events");
    pm_table_columns(table, PM_TEXT, names_metrics ? "trial,metric" : "trial");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_TEXT, "group");
    pm_table_columns(table, PM_NUMBER, "calls,exclusive,inclusive,percent,min,max,stddev,present");
    pm_table_columns(table, PM_TEXT, "category");
    pm_table_add_column(table, (PmColumn){"total", PM_NUMBER, .is_spare = true});
    pm_table_add_column(table, (PmColumn){"total_calls", PM_NUMBER, .is_spare = true});
    pm_table_add_column(table, (PmColumn){"mean_present", PM_NUMBER, .is_spare = true});
    if (names_metrics)
        pm_table_columns(table, PM_TEXT, "unit");
    table->pivot = names_metrics ? (PmPivot){"trial,event", "metric", columns[value]}
                                 : (PmPivot){"trial", "event", columns[value]};
    return table;
}

/* A whole sum stays whole, though its mean was rounded. */
static double total_of(const PmView *view, double mean)
{
    double threads = view->trial->detail == PM_DETAIL_THREADS ? (double)view->trial->share.total : NAN;
    return round(mean * threads) / threads == mean ? round(mean * threads) : mean * threads;
}

/* A formula that does not add up cannot be scaled to fewer threads. */
static double mean_where_present(const PmView *view, const PmEventSummary *event)
{
    if (view->trial->detail != PM_DETAIL_THREADS || !event->present)
        return NAN;
    double mean = event->mean[PM_EXCLUSIVE];
    return pm_metric_adds_up(view->metric) ? mean * (double)view->trial->share.total / (double)event->present
           : event->present == view->trial->share.total ? mean
                                                        : NAN;
}

void pm_profile_table_add(PmTable *table, const PmView *view)
{
    const char *status = pm_metadata_get(view->trial->metadata, "status");
    if (status && pm_status_is_failure("status", status))
        pm_warn("%s has the status %.40s, so its timers may cover only a part of the run", view->trial->name,
                status);
    g_autofree double *deviations = pm_view_deviations(view);
    table->value_label = pm_quantity_label(view->metric, view->selection->value);
    table->of_ratios = !pm_metric_adds_up(view->metric);
    const char *unit = pm_quantity_unit(view->metric, PM_EXCLUSIVE);
    pm_table_set_unit(table, "exclusive,inclusive,min,max,stddev,total,mean_present", unit);
    pm_view_explain_order(view);
    bool is_of_routines =
        view->selection->level != PM_LEVEL_GROUP && view->selection->level != PM_LEVEL_PHASE;
    for (size_t i = 0; i < view->n_events; i++) {
        const PmEventSummary *event = &view->events[i];
        pm_table_text(table, view->trial->name);
        if (pm_table_has(table, "metric"))
            pm_table_text(table, view->metric->name);
        pm_table_text(table, event->name);
        pm_table_text(table, event->groups);
        bool overlaps = pm_summary_overlaps(view, event);
        if (overlaps && view->selection->value == PM_EXCLUSIVE)
            pm_note("timers of the group %s have only an inclusive time; --value inclusive ranks by that",
                    PM_OVERLAPPING_GROUP);
        /* A report may count the calls of only some of its timers. */
        bool lacks_calls = !pm_timing_only_is_row(view->trial->metadata) && event->mean[PM_CALLS] == 0 &&
                           event->mean[PM_INCLUSIVE] > 0;
        pm_table_put(table, lacks_calls ? NAN : event->mean[PM_CALLS],
                     overlaps ? NAN : event->mean[PM_EXCLUSIVE], event->mean[PM_INCLUSIVE],
                     overlaps && view->selection->value == PM_EXCLUSIVE ? NAN : event->percent, event->min,
                     event->max, deviations[i],
                     view->trial->detail == PM_DETAIL_THREADS ? (double)event->present : NAN);
        pm_table_text(table, is_of_routines ? pm_category_name(event->meaning) : NULL);
        pm_table_put(table, overlaps || table->of_ratios ? NAN : total_of(view, event->mean[PM_EXCLUSIVE]),
                     total_of(view, event->mean[PM_CALLS]), overlaps ? NAN : mean_where_present(view, event));
        if (pm_table_has(table, "unit"))
            pm_table_text(table, g_str_equal(unit, view->metric->name) ? NULL : unit);
    }
}

void pm_table_put_thread(PmTable *table, const PmTrial *trial, size_t thread)
{
    pm_table_put(table, pm_trial_thread(trial, thread)->rank, pm_trial_thread(trial, thread)->thread);
}

void pm_table_put_matrix(PmTable *table, const PmTrial *trial, const PmMatrix *matrix)
{
    g_autoptr(PmMatrix) gathered = pm_process_count() > 1 ? pm_matrix_gather(matrix, matrix->columns) : NULL;
    const PmMatrix *whole = gathered ? gathered : matrix;
    for (size_t row = 0; row < whole->rows.count; row++) {
        pm_table_put_thread(table, trial, row);
        pm_table_numbers(table, pm_matrix_row(whole, row), whole->columns);
    }
}

PmTable *pm_matrix_table(const PmView *view, const PmMatrix *matrix)
{
    PmTable *table = pm_table_new("matrix");
    table->value_label = pm_quantity_label(view->metric, view->selection->value);
    pm_table_columns(table, PM_NUMBER, "rank,thread");
    for (size_t i = 0; i < view->n_events; i++)
        pm_table_add_column(table,
                            (PmColumn){view->events[i].name, PM_NUMBER, .named_after_event = true,
                                       .unit = pm_quantity_unit(view->metric, view->selection->value)});
    pm_table_put_matrix(table, view->trial, matrix);
    return table;
}
