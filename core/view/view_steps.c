#include "core/view/view_steps.h"

#include <math.h>
#include <string.h>

#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/trial/rank_summary.h"

size_t pm_count_sources(const PmTrial *trial, const PmEventMap *map)
{
    return map->merges ? map->entries->len : pm_events_count(trial->events);
}

double *pm_view_sum_threads(const PmView *view, const PmEventMap *map, PmField field)
{
    size_t count = view->trial->share.count;
    double *sums = g_new(double, count);
#pragma omp parallel for num_threads(pm_workers()) if (count >= 1024)
    for (size_t t = 0; t < count; t++) {
        const PmRow *row = pm_view_row(view, t);
        double sum = field == PM_EXCLUSIVE ? row->rest : 0;
        if (row->count) {
            const double *cells = pm_row_field(view->values, row, field);
            for (size_t i = 0; i < row->count; i++) {
                PmEventTarget target = map->targets[row->events[i]];
                sum += (field == PM_CALLS ? target.in_thread_calls : target.in_thread_time) ? cells[i] : 0;
            }
        }
        sums[t] = sum;
    }
    return sums;
}

typedef struct {
    const double *times;
    double origin;
} TimeJob;

static void fold_thread_times(const void *data, size_t begin, size_t end, double *sum_and_max)
{
    const TimeJob *job = data;
    for (size_t t = begin; t < end; t++) {
        sum_and_max[0] += job->times[t] - job->origin;
        sum_and_max[1] = MAX(sum_and_max[1], job->times[t]);
    }
}

void pm_view_set_times(PmView *view, double *thread_times)
{
    double sum_and_max[2], threads = (double)view->trial->share.total;
    pm_reduce(view->trial->share, 1, 1, fold_thread_times, &(TimeJob){thread_times, 0}, sum_and_max);
    double mean = sum_and_max[0] / threads, max = sum_and_max[1];
    if (mean >= max || pm_range_is_narrow(mean, max)) { /* a plain sum can even pass the maximum */
        pm_reduce(view->trial->share, 1, 1, fold_thread_times, &(TimeJob){thread_times, max}, sum_and_max);
        mean = max + sum_and_max[0] / threads;
    }
    view->thread_times = thread_times;
    view->mean_time = view->mean_cost = mean;
    view->run_time = view->selection->mean_time ? mean : max;
}

static bool counts_towards_entry(PmEventTarget target, PmField field)
{
    return target.entry != PM_NO_EVENT && (field == PM_EXCLUSIVE || !target.exclusive_only);
}

static PmCell cell_for_entry(const PmValues *values, const PmRow *row, size_t index, PmEventTarget target)
{
    PmCell cell = {0};
    for (PmField field = 0; field < PM_FIELD_COUNT; field++)
        if ((values->by_thread & PM_FIELD(field)) && (field == PM_EXCLUSIVE || !target.exclusive_only))
            cell.field[field] = pm_row_field(values, row, field)[index];
    return cell;
}

/* `parts` is scratch. A part leaves its whole before that joins others, so that nothing left is exactly 0. */
static void merge_row(const PmValues *values, const PmRow *row, const PmEventTarget *targets,
                      PmCellSet *parts, PmCellSet *merged)
{
    parts->count = 0;
    for (size_t i = 0; i < row->count; i++) {
        PmEventTarget target = targets[row->events[i]];
        if (target.part_of == PM_NO_EVENT)
            continue;
        PmCell cell = cell_for_entry(values, row, i, target);
        pm_cell_set_add(parts, target.part_of, &cell);
    }
    for (size_t i = 0; i < row->count; i++) {
        uint32_t event = row->events[i];
        PmCell cell = cell_for_entry(values, row, i, targets[event]);
        bool has_part = pm_cell_set_has(parts, event);
        for (PmField field = 0; has_part && field < PM_FIELD_COUNT; field++)
            cell.field[field] -= parts->cells[parts->position[event]].field[field];
        if (targets[event].entry != PM_NO_EVENT && !(has_part && cell.field[PM_EXCLUSIVE] == 0))
            pm_cell_set_add(merged, targets[event].entry, &cell);
    }
}

static void add_sums(double *merged, PmEventTarget target, const double *sums, double sign)
{
    for (PmField field = 0; field < PM_FIELD_COUNT; field++)
        if (counts_towards_entry(target, field))
            merged[(size_t)target.entry * PM_FIELD_COUNT + field] += sign * sums[field];
}

/* Writes the rows again with an entry in place of each event, and adds the loader's sums likewise. */
static void merge_events(PmView *view, const PmEventMap *map)
{
    const PmValues *values = view->values;
    PmValues *merged = pm_values_new(values->by_thread, 0, values->rows->len);
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(merged);
    g_auto(PmCellSet) parts = {0};
    for (size_t t = 0; t < view->trial->share.count; t++) {
        merge_row(values, pm_view_row(view, t), map->targets, &parts, &writer->row);
        pm_row_writer_commit(writer, view->trial->share.first + t);
    }

    /* In the order of the names, because that of the numbers depends on the workers. */
    size_t n_events = pm_events_count(view->trial->events);
    g_autofree uint32_t *order = pm_events_by_name(view->trial->events);
    merged->summed = values->summed;
    merged->sums = g_new0(double, (size_t)PM_FIELD_COUNT * map->entries->len);
    for (size_t i = 0; values->summed && i < n_events; i++) {
        PmEventTarget target = map->targets[order[i]];
        const double *sums = values->sums + (size_t)order[i] * PM_FIELD_COUNT;
        add_sums(merged->sums, target, sums, 1);
        if (target.part_of != PM_NO_EVENT)
            add_sums(merged->sums, map->targets[target.part_of], sums, -1);
    }
    view->values = view->merged = merged;
}

typedef struct {
    const PmView *view;
    size_t width, n_fields;
} SummaryJob;

/* The values of so many rows that list the same events, a few of those at a time. */
static void fold_run(const SummaryJob *job, const PmRow *rows, size_t n_rows, double *partial)
{
    double *present = partial, *sums = present + job->width;
    double *highest = sums + job->n_fields * job->width, *minus_lowest = highest + job->width;
    for (size_t first = 0; first < rows->count; first += PM_CELLS_A_STRIP) {
        const uint32_t *events = rows->events + first;
        size_t count = MIN(rows->count - first, PM_CELLS_A_STRIP);
        double sum[PM_CELLS_A_STRIP], high[PM_CELLS_A_STRIP], low[PM_CELLS_A_STRIP];
        for (size_t i = 0; i < count; i++) {
            sum[i] = sums[events[i]];
            high[i] = highest[events[i]];
            low[i] = -minus_lowest[events[i]];
        }
        for (const PmRow *row = rows; row < rows + n_rows; row++) {
            const double *cells = row->cells + first;
            for (size_t i = 0; i < count; i++) {
                sum[i] += cells[i];
                high[i] = MAX(high[i], cells[i]);
                low[i] = MIN(low[i], cells[i]);
            }
        }
        for (size_t i = 0; i < count; i++) {
            present[events[i]] += (double)n_rows;
            sums[events[i]] = sum[i];
            highest[events[i]] = high[i];
            minus_lowest[events[i]] = -low[i];
        }
    }
    for (const PmRow *row = rows; row < rows + n_rows; row++)
        for (size_t field = 1; field < job->n_fields; field++)
            for (size_t i = 0; i < row->count; i++)
                sums[field * job->width + row->events[i]] += row->cells[field * row->count + i];
}

/* A run of `width` for each of: presence, the sum of each field, the maximum, minus the minimum. */
static void fold_summaries(const void *data, size_t begin, size_t end, double *partial)
{
    const SummaryJob *job = data;
    size_t first = job->view->trial->share.first;
    for (size_t t = begin, count; t < end; t += count) {
        count = pm_values_run_length(job->view->values, first + t, first + end);
        fold_run(job, pm_view_row(job->view, t), count, partial);
    }
}

static PmEventSummary summarise(const SummaryJob *job, const double *folded, uint32_t source)
{
    const PmValues *values = job->view->values;
    size_t threads = job->view->trial->share.total;
    const double *next = folded + source;
    PmEventSummary summary = {.source = source, .present = (size_t)*next};
    for (size_t field = 0; field < PM_FIELD_COUNT; field++) {
        double sum = NAN;
        if (values->by_thread & PM_FIELD(field))
            sum = *(next += job->width);
        else if (values->summed & PM_FIELD(field))
            sum = values->sums[(size_t)source * PM_FIELD_COUNT + field];
        summary.mean[field] = sum / (double)threads;
    }
    summary.max = next[job->width];
    summary.min = -next[2 * job->width];
    if (summary.present < threads) {
        summary.max = MAX(summary.max, 0);
        summary.min = MIN(summary.min, 0);
    }
    if (!pm_level_has_inclusive(job->view->selection->level))
        summary.mean[PM_INCLUSIVE] = NAN;
    if (summary.min == summary.max)
        summary.mean[PM_EXCLUSIVE] = summary.max;
    summary.size = summary.cost = summary.mean[job->view->selection->value];
    return summary;
}

static void fold_shortfalls(const void *data, size_t begin, size_t end, double *sums)
{
    const PmView *view = data;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            if (e < view->n_events)
                sums[e] += view->events[e].max - row->cells[i];
        }
    }
}

/* An event with a narrow range ran on every thread. */
static void refine_narrow_means(PmView *view)
{
    g_autofree double *shortfalls = NULL;
    for (size_t e = 0; e < view->n_events; e++) {
        PmEventSummary *event = &view->events[e];
        if (!pm_range_is_narrow(event->min, event->max))
            continue;
        if (!shortfalls) {
            shortfalls = g_new(double, view->n_events);
            pm_reduce(view->trial->share, view->n_events, 0, fold_shortfalls, view, shortfalls);
        }
        event->mean[PM_EXCLUSIVE] = event->max - shortfalls[e] / (double)view->trial->share.total;
        event->size = event->cost = event->mean[view->selection->value];
    }
}

static double overlapping_time(const PmEventSummary *event)
{
    return event->groups && strstr(event->groups, PM_OVERLAPPING_GROUP) ? fmax(event->mean[PM_INCLUSIVE], 0)
                                                                        : 0;
}

static int largest_first(const void *a, const void *b)
{
    const PmEventSummary *left = a, *right = b;
    if (left->cost != right->cost)
        return left->cost > right->cost ? -1 : 1;
    /* Timers that overlap have nothing else to go by. */
    double times[] = {overlapping_time(left), overlapping_time(right)};
    if (times[0] != times[1])
        return times[0] > times[1] ? -1 : 1;
    return pm_compare_natural(left->name, right->name);
}

static void note_unstored(PmView *view, uint32_t event, const char *name)
{
    double sum = view->values->sums[(size_t)event * PM_FIELD_COUNT + view->selection->value];
    /* Its sum was rounded in another order than the others', so a near tie counts against it. */
    if (g_hash_table_contains(view->values->storage, name))
        view->largest_unstored =
            fmax(view->largest_unstored, (sum + 1e-9 * fabs(sum)) / (double)view->trial->share.total);
}

void pm_view_summarise_events(PmView *view, const PmEventMap *map)
{
    SummaryJob job = {view, pm_count_sources(view->trial, map),
                      (size_t)__builtin_popcount(view->values->by_thread)};
    g_autofree double *folded = g_new(double, (job.n_fields + 3) * job.width + 1);
    pm_reduce(view->trial->share, (job.n_fields + 1) * job.width, 2 * job.width, fold_summaries, &job,
              folded);

    view->events = g_new0(PmEventSummary, map->entries->len + 1);
    view->column_of = g_new(uint32_t, job.width);
    for (uint32_t source = 0; source < job.width; source++) {
        view->column_of[source] = PM_NO_EVENT;
        uint32_t number = map->merges ? source : map->targets[source].entry;
        if (number != PM_NO_EVENT && folded[source] == 0 && view->values->storage)
            note_unstored(view, source, g_array_index(map->entries, PmEntry, number).name);
        if (number == PM_NO_EVENT || folded[source] == 0)
            continue;
        view->column_of[source] = (uint32_t)view->n_events;
        PmEventSummary *summary = &view->events[view->n_events++];
        *summary = summarise(&job, folded, source);
        summary->name = g_array_index(map->entries, PmEntry, number).name;
        summary->groups = g_array_index(map->entries, PmEntry, number).groups;
        summary->meaning = g_array_index(map->entries, PmEntry, number).meaning;
    }
    refine_narrow_means(view);
}

void pm_view_rank_events(PmView *view)
{
    qsort(view->events, view->n_events, sizeof *view->events, largest_first);

    bool calls = view->selection->value == PM_CALLS;
    double whole = calls ? 0 : view->mean_cost;
    for (size_t i = 0; calls && i < view->n_events; i++)
        whole += view->events[i].size;
    for (uint32_t i = 0; i < view->n_events; i++) {
        view->column_of[view->events[i].source] = i;
        view->events[i].percent = whole > 0 ? 100 * view->events[i].cost / whole : NAN;
    }
}

void pm_view_measure(PmView *view, const PmEventMap *map)
{
    pm_view_set_times(view, pm_view_sum_threads(view, map, PM_EXCLUSIVE));
    if (map->merges)
        merge_events(view, map);
    pm_view_summarise_events(view, map);
    pm_view_rank_events(view);
}

void pm_view_free_measured(PmView *view)
{
    g_clear_pointer(&view->merged, pm_values_free);
    g_free(view->events);
    g_free(view->thread_times);
    g_free(view->column_of);
    g_free(view);
}
