#include "core/view.h"

#include <math.h>
#include <string.h>

#include "core/levels.h"
#include "core/notes.h"
#include "core/text.h"

static const PmRow *held_row(const PmView *view, size_t index)
{
    return pm_values_row(view->values, view->trial->share.first + index);
}

static bool choose_metric(PmView *view, GError **error)
{
    const PmTrial *trial = view->trial;
    const PmSelection *selection = view->selection;
    if (trial->detail < PM_DETAIL_THREADS)
        return pm_fail(error,
                       "%s: a timing table has only run times, no events or threads; it serves "
                       "speedup and efficiency, without options that choose events",
                       trial->origin);
    view->metric = pm_trial_find_metric(trial, selection->metric, error);
    if (!view->metric)
        return false;
    view->values = view->metric->values;
    if (!trial->threads->len)
        return pm_fail(error, "%s: --ranks and --threads keep none of its %zu thread%s", trial->origin,
                       trial->all_threads, pm_plural(trial->all_threads));
    PmFields needed = PM_FIELD(selection->value) | (selection->region ? PM_FIELD(PM_INCLUSIVE) : 0);
    if (needed & ~trial->fields)
        return pm_fail(error, "%s: has no %s; leave out --value and --region", trial->origin,
                       needed & ~trial->fields & PM_FIELD(PM_CALLS) ? "call counts" : "inclusive values");
    bool named = selection->metric && g_ascii_strcasecmp(selection->metric, view->metric->name) == 0;
    if (!named && view->metric->kind != PM_METRIC_WALL_TIME)
        pm_note("no wall-clock time was measured; using %s", view->metric->name);
    return true;
}

/* Makes the region the only event in a thread's time. */
static bool narrow_to_region(const PmView *view, PmPattern *region, PmRole *roles, GError **error)
{
    const PmEvents *events = view->trial->events;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < pm_events_count(events); i++)
        if (pm_events_at(events, i)->kind == PM_KIND_FLAT)
            g_ptr_array_add(names, (void *)pm_events_at(events, i)->name);
    size_t picked;
    if (!pm_pattern_pick(region, names, view->trial->origin, &picked, error))
        return false;
    for (size_t i = 0; i < pm_events_count(events); i++)
        roles[i].in_thread_time = pm_events_at(events, i)->name == names->pdata[picked];
    if (view->selection->excluded->len)
        pm_warn("--exclude drops events from tables, but cannot take them out of a region's inclusive time");
    return true;
}

typedef struct {
    const PmView *view;
    const PmRole *roles;
} TimeJob;

static void fold_thread_times(const void *data, size_t begin, size_t end, double *sum_and_max)
{
    const TimeJob *job = data;
    const PmView *view = job->view;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = held_row(view, t);
        double time = row->rest;
        if (row->count) {
            const double *cells =
                pm_row_field(view->values, row, view->selection->region ? PM_INCLUSIVE : PM_EXCLUSIVE);
            for (size_t i = 0; i < row->count; i++)
                time += job->roles[row->events[i]].in_thread_time ? cells[i] : 0;
        }
        view->thread_times[t] = time;
        sum_and_max[0] += time;
        sum_and_max[1] = MAX(sum_and_max[1], time);
    }
}

static void time_threads(PmView *view, const PmRole *roles)
{
    PmShare share = view->trial->share;
    double sum_and_max[2];
    view->thread_times = g_new(double, share.count);
    pm_reduce(share, 1, 1, fold_thread_times, &(TimeJob){view, roles}, sum_and_max);
    view->mean_time = sum_and_max[0] / (double)share.total;
    view->run_time = view->selection->mean_time ? view->mean_time : sum_and_max[1];
}

static bool counts_towards_entry(PmRole role, PmField field)
{
    return role.entry != PM_NO_EVENT && (field == PM_EXCLUSIVE || !role.exclusive_only);
}

/* Writes the rows again with an entry in place of each event, and adds the loader's sums likewise. */
static void merge_events(PmView *view, const PmAssignment *assignment)
{
    const PmValues *values = view->values;
    PmValues *merged = pm_values_new(values->by_thread, 0, values->rows->len);
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(merged);
    for (size_t t = 0; t < view->trial->share.count; t++) {
        const PmRow *row = held_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            PmRole role = assignment->roles[row->events[i]];
            PmCell cell = {0};
            for (PmField field = 0; field < PM_FIELD_COUNT; field++)
                if ((values->by_thread & PM_FIELD(field)) && counts_towards_entry(role, field))
                    cell.field[field] = pm_row_field(values, row, field)[i];
            if (role.entry != PM_NO_EVENT)
                pm_cell_set_add(&writer->row, role.entry, &cell);
        }
        pm_row_writer_commit(writer, view->trial->share.first + t);
    }

    /* In the order of the names, because that of the numbers depends on the workers. */
    size_t n_events = pm_events_count(view->trial->events);
    g_autofree uint32_t *order = pm_events_by_name(view->trial->events);
    merged->summed = values->summed;
    merged->sums = g_new0(double, (size_t)PM_FIELD_COUNT * assignment->entries->len);
    for (size_t i = 0; values->summed && i < n_events; i++) {
        PmRole role = assignment->roles[order[i]];
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            if (counts_towards_entry(role, field))
                merged->sums[(size_t)role.entry * PM_FIELD_COUNT + field] +=
                    values->sums[(size_t)order[i] * PM_FIELD_COUNT + field];
    }
    view->values = view->merged = merged;
}

typedef struct {
    const PmView *view;
    size_t width, n_fields;
} SummaryJob;

/* A run of `width` for each of: presence, the sum of each field, the maximum, minus the minimum. */
static void fold_summaries(const void *data, size_t begin, size_t end, double *partial)
{
    const SummaryJob *job = data;
    double *present = partial, *sums = present + job->width;
    double *highest = sums + job->n_fields * job->width, *minus_lowest = highest + job->width;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = held_row(job->view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t event = row->events[i];
            double exclusive = row->cells[i];
            present[event]++;
            sums[event] += exclusive;
            highest[event] = MAX(highest[event], exclusive);
            minus_lowest[event] = MAX(minus_lowest[event], -exclusive);
        }
        for (size_t field = 1; field < job->n_fields; field++)
            for (size_t i = 0; i < row->count; i++)
                sums[field * job->width + row->events[i]] += row->cells[field * row->count + i];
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
    if (job->view->selection->level == PM_LEVEL_GROUP)
        summary.mean[PM_INCLUSIVE] = NAN; /* its routines call one another */
    summary.size = summary.mean[job->view->selection->value];
    return summary;
}

static int largest_first(const void *a, const void *b)
{
    const PmEventSummary *left = a, *right = b;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return pm_compare_natural(left->name, right->name);
}

static void note_unstored(PmView *view, uint32_t event, const char *name)
{
    double sum = view->values->sums[(size_t)event * PM_FIELD_COUNT + view->selection->value];
    /* Its sum was rounded in another order than the others', so a near tie counts against it. */
    if (g_hash_table_contains(view->values->storage, name))
        view->largest_unstored =
            fmax(view->largest_unstored, (1 + 1e-9) * sum / (double)view->trial->share.total);
}

static void summarise_events(PmView *view, const PmAssignment *assignment)
{
    SummaryJob job = {view, view->merged ? assignment->entries->len : pm_events_count(view->trial->events),
                      (size_t)__builtin_popcount(view->values->by_thread)};
    g_autofree double *folded = g_new(double, (job.n_fields + 3) * job.width + 1);
    pm_reduce(view->trial->share, (job.n_fields + 1) * job.width, 2 * job.width, fold_summaries, &job,
              folded);

    view->events = g_new(PmEventSummary, assignment->entries->len + 1);
    view->column_of = g_new(uint32_t, job.width);
    for (uint32_t source = 0; source < job.width; source++) {
        view->column_of[source] = PM_NO_EVENT;
        uint32_t number = view->merged ? source : assignment->roles[source].entry;
        if (number != PM_NO_EVENT && folded[source] == 0 && view->values->storage)
            note_unstored(view, source, g_array_index(assignment->entries, PmEntry, number).name);
        if (number == PM_NO_EVENT || folded[source] == 0)
            continue;
        PmEventSummary *summary = &view->events[view->n_events++];
        *summary = summarise(&job, folded, source);
        summary->name = g_array_index(assignment->entries, PmEntry, number).name;
        summary->groups = g_array_index(assignment->entries, PmEntry, number).groups;
    }
    qsort(view->events, view->n_events, sizeof *view->events, largest_first);

    bool calls = view->selection->value == PM_CALLS;
    double whole = calls ? 0 : view->mean_time;
    for (size_t i = 0; calls && i < view->n_events; i++)
        whole += view->events[i].size;
    for (uint32_t i = 0; i < view->n_events; i++) {
        view->column_of[view->events[i].source] = i;
        view->events[i].percent = 100 * view->events[i].size / whole;
    }
}

PmView *pm_view_new(PmTrial *trial, PmSelection *selection, GError **error)
{
    g_autoptr(PmView) view = g_new0(PmView, 1);
    view->trial = trial;
    view->largest_unstored = NAN;
    view->selection = selection;
    if (!choose_metric(view, error))
        return NULL;
    g_autoptr(PmAssignment) assignment = pm_assign_events(trial, selection, error);
    if (!assignment ||
        (selection->region && !narrow_to_region(view, selection->region, assignment->roles, error)))
        return NULL;
    time_threads(view, assignment->roles);
    if (assignment->merges)
        merge_events(view, assignment);
    summarise_events(view, assignment);
    return g_steal_pointer(&view);
}

void pm_view_free(PmView *view)
{
    g_clear_pointer(&view->merged, pm_values_free);
    g_free(view->events);
    g_free(view->thread_times);
    g_free(view->column_of);
    g_free(view);
}

bool pm_view_limit(PmView *view, size_t default_top)
{
    size_t top = pm_selection_limits_events(view->selection) ? view->selection->top : default_top;
    if (top)
        view->n_events = MIN(view->n_events, top);
    while (view->n_events && view->events[view->n_events - 1].percent < view->selection->min_percent)
        view->n_events--;
    return isnan(view->largest_unstored) ||
           (top && view->n_events == top && view->events[top - 1].size > view->largest_unstored) ||
           100 * view->largest_unstored / view->mean_time < view->selection->min_percent;
}

void pm_view_keep(PmView *view, const size_t *events, size_t count)
{
    g_autofree PmEventSummary *all = view->events;
    for (size_t i = 0; i < view->n_events; i++)
        view->column_of[all[i].source] = PM_NO_EVENT;
    view->events = g_new(PmEventSummary, count + 1);
    view->n_events = count;
    for (uint32_t i = 0; i < count; i++) {
        view->events[i] = all[events[i]];
        view->column_of[view->events[i].source] = i;
    }
}

static void fold_squared_deviations(const void *data, size_t begin, size_t end, double *squares)
{
    const PmView *view = data;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = held_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t column = view->column_of[row->events[i]];
            if (column < view->n_events) {
                double deviation = row->cells[i] - view->events[column].mean[PM_EXCLUSIVE];
                squares[column] += deviation * deviation;
            }
        }
    }
}

double *pm_view_deviations(const PmView *view)
{
    size_t threads = view->trial->share.total;
    double *deviations = g_new(double, view->n_events + 1);
    pm_reduce(view->trial->share, view->n_events, 0, fold_squared_deviations, view, deviations);
    for (size_t i = 0; i < view->n_events; i++) {
        const PmEventSummary *event = &view->events[i];
        double of_absent = (double)(threads - event->present) * pow(event->mean[PM_EXCLUSIVE], 2);
        deviations[i] = event->min == event->max ? 0 : sqrt((deviations[i] + of_absent) / (double)threads);
    }
    return deviations;
}

const char *pm_quantity_label(const PmMetric *metric, PmField field)
{
    if (field == PM_CALLS)
        return "calls";
    g_autofree char *label = g_strdup_printf("%s %s%s", field == PM_INCLUSIVE ? "inclusive" : "exclusive",
                                             metric->kind == PM_METRIC_WALL_TIME ? "time" : metric->name,
                                             metric->kind == PM_METRIC_COUNT ? "" : " (s)");
    return pm_intern(label);
}

const char *pm_quantity_unit(const PmMetric *metric, PmField field)
{
    if (field == PM_CALLS)
        return "calls";
    return metric->kind == PM_METRIC_COUNT ? metric->name : "s";
}
