#include "stats/threads/imbalance.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/rounding.h"
#include "core/parallel/processes.h"
#include "core/trial/rank_summary.h"
#include "core/view/columns.h"
#include "stats/threads/wait_causes.h"

enum {
    LONGEST_LIST = 200
};

/* The slowest threads are within a tenth of the way from the maximum to the mean, whatever the rounding. */
#define NEAR_MAX (0.1 + 1e-10)

typedef struct {
    size_t event;
    double mean, max, lost;
    uint32_t role; /* that of the slowest thread */
    double role_lost;
    GArray *slowest; /* of uint32_t: threads that this process holds */
} Loss;

PmImbalanceTables pm_imbalance_tables_new(void)
{
    PmImbalanceTables tables = {pm_table_new("events"), pm_table_new("causes"), pm_table_new("roles")};
    pm_table_columns(tables.events, PM_TEXT, "trial");
    pm_table_columns(tables.events, PM_EVENT, "event");
    pm_table_columns(tables.events, PM_NUMBER, "mean,max,imbalance,lost");
    pm_table_columns(tables.events, PM_TEXT, "slowest,kind");
    pm_table_columns(tables.events, PM_EVENT, "cause");
    pm_table_columns(tables.events, PM_NUMBER, "role,role_lost");
    tables.events->pivot = (PmPivot){"trial", "event", "lost"};

    pm_table_columns(tables.causes, PM_TEXT, "trial");
    pm_table_columns(tables.causes, PM_EVENT, "event,cause");
    pm_table_columns(tables.causes, PM_NUMBER, "seconds,waiting,r,role,cause_role");

    pm_table_columns(tables.roles, PM_TEXT, "trial");
    pm_table_columns(tables.roles, PM_NUMBER, "role,size,work,max_work,lost,waiting");
    pm_table_columns(tables.roles, PM_EVENT, "event");
    pm_table_columns(tables.roles, PM_TEXT, "members");
    return tables;
}

static int most_lost_first(const void *a, const void *b)
{
    return pm_compare_falling(((const Loss *)a)->lost, ((const Loss *)b)->lost);
}

/* Close to the maximum, the loss tells the mean better than a plain sum does. */
static double mean_given_loss(double mean, double max, double lost)
{
    return lost <= 1e-6 * fabs(max) ? max - lost : mean;
}

static Loss measure_loss(const PmView *view, const PmRoles *roles, const PmRoleValue *values,
                         const double *role_losses, size_t event)
{
    Loss loss = {.event = event, .max = -INFINITY};
    for (uint32_t role = 0; role < roles->count; role++) {
        size_t cell = role * view->n_events + event;
        if (values[cell].max > loss.max) {
            loss.max = values[cell].max;
            loss.role = role;
            loss.role_lost = role_losses[cell];
        }
    }
    for (uint32_t role = 0; role < roles->count; role++) {
        size_t cell = role * view->n_events + event;
        double share = (double)roles->sizes[role] / (double)view->trial->share.total;
        loss.lost += share * (loss.max - values[cell].max + role_losses[cell]);
    }
    loss.mean = mean_given_loss(view->events[event].size, loss.max, loss.lost);
    return loss;
}

/* From a mean and a maximum alone. The loss is NAN where the input does not tell both. */
static Loss loss_of_statistics(const PmView *view, size_t e)
{
    const PmEventSummary *event = &view->events[e];
    double max = view->selection->value == PM_EXCLUSIVE ? event->max : NAN;
    return (Loss){
        .event = e, .mean = event->size, .max = max, .lost = isnan(max) ? NAN : fmax(max - event->size, 0)};
}

/* `roles` is NULL for a trial that has only statistics. */
static GArray *rank_losses(const PmView *view, const PmRoles *roles)
{
    g_autofree PmRoleValue *values = roles ? pm_role_values(roles, view) : NULL;
    g_autofree double *role_losses = roles ? pm_role_losses(roles, view, values) : NULL;
    GArray *losses = g_array_new(false, false, sizeof(Loss));
    double whole = view->selection->value == PM_CALLS ? 0 : view->mean_time;
    for (size_t e = 0; view->selection->value == PM_CALLS && e < view->n_events; e++)
        whole += view->events[e].size;
    for (size_t e = 0; e < view->n_events; e++) {
        Loss loss = roles ? measure_loss(view, roles, values, role_losses, e) : loss_of_statistics(view, e);
        if ((roles || !isnan(loss.lost)) && !(100 * loss.lost < view->selection->min_percent * whole))
            g_array_append_val(losses, loss);
    }
    g_array_sort(losses, most_lost_first);
    if (view->selection->top)
        g_array_set_size(losses, (unsigned)MIN(losses->len, view->selection->top));
    return losses;
}

static bool is_near_max(const Loss *loss, double value)
{
    return loss->max - value <= NEAR_MAX * loss->lost;
}

/* Gives each loss its array of the slowest threads, in one pass over the rows. */
static void find_slowest(const PmView *view, GArray *losses)
{
    g_autofree Loss **loss_of = g_new0(Loss *, view->n_events + 1);
    g_autofree uint32_t *seen_on = g_new0(uint32_t, view->n_events + 1); /* a thread, from 1 */
    /* A thread without one of these events is among its slowest. */
    g_autoptr(GPtrArray) negative = g_ptr_array_new();
    for (size_t i = 0; i < losses->len; i++) {
        Loss *loss = &g_array_index(losses, Loss, i);
        loss->slowest = g_array_new(false, false, sizeof(uint32_t));
        loss_of[loss->event] = loss->lost > 0 ? loss : NULL;
        if (loss->lost > 0 && is_near_max(loss, 0))
            g_ptr_array_add(negative, loss);
    }
    for (size_t t = 0; t < view->trial->share.count; t++) {
        const PmRow *row = pm_view_row(view, t);
        const double *values = row->count ? pm_row_field(view->values, row, view->selection->value) : NULL;
        uint32_t thread = (uint32_t)(view->trial->share.first + t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            if (e >= view->n_events || !loss_of[e])
                continue;
            seen_on[e] = thread + 1;
            if (is_near_max(loss_of[e], values[i]))
                g_array_append_val(loss_of[e]->slowest, thread);
        }
        for (size_t i = 0; i < negative->len; i++)
            if (seen_on[((Loss *)negative->pdata[i])->event] != thread + 1)
                g_array_append_val(((Loss *)negative->pdata[i])->slowest, thread);
    }
}

/* Takes the array over. */
static char *format_slowest(const PmTrial *trial, GArray *slowest, bool threaded)
{
    size_t count = slowest->len;
    g_autofree uint32_t *numbers = (uint32_t *)(void *)g_array_free(slowest, false);
    if (trial->share.spread)
        numbers = pm_processes_join(numbers, count, sizeof *numbers, &count);
    g_autofree PmThread *threads = g_new(PmThread, count + 1);
    for (size_t i = 0; i < count; i++)
        threads[i] = *pm_trial_thread(trial, numbers[i]);
    return count ? pm_threads_format(threads, count, threaded, LONGEST_LIST) : NULL;
}

static const char *main_cause(const PmView *all, const GArray *causes, const char *wait)
{
    for (size_t i = 0; i < causes->len; i++)
        if (strcmp(all->events[g_array_index(causes, PmWaitCause, i).wait].name, wait) == 0)
            return all->events[g_array_index(causes, PmWaitCause, i).work].name;
    return NULL;
}

static const char *kind_of(const PmEventSummary *event, bool on_worker)
{
    return pm_total_holds(PM_TOTAL_WORK, event, on_worker)      ? "work"
           : pm_total_holds(PM_TOTAL_WAITING, event, on_worker) ? "wait"
                                                                : "startup";
}

static void add_events(PmTable *table, const PmView *view, const PmView *all, const PmRoles *roles,
                       const GArray *causes)
{
    g_autoptr(GArray) losses = rank_losses(view, roles);
    find_slowest(view, losses);
    bool threaded = pm_trial_is_threaded(view->trial);
    for (size_t i = 0; i < losses->len; i++) {
        Loss loss = g_array_index(losses, Loss, i);
        const PmEventSummary *event = &view->events[loss.event];
        g_autofree char *slowest = format_slowest(view->trial, loss.slowest, threaded);
        pm_table_text(table, view->trial->name);
        pm_table_text(table, event->name);
        pm_table_put(table, loss.mean, loss.max, loss.mean > 0 ? loss.max / loss.mean : NAN, loss.lost);
        pm_table_text(table, slowest);
        pm_table_text(table, kind_of(event, roles->of_workers[loss.role]));
        pm_table_text(table, main_cause(all, causes, event->name));
        pm_table_put(table, loss.role + 1, loss.role_lost);
    }
}

static bool add_statistics(PmTable *table, const PmView *view, GError **error)
{
    if (view->selection->value != PM_EXCLUSIVE)
        return pm_trial_require_threads(view->trial, "imbalance --value", error);
    bool has_maxima = !view->n_events;
    for (size_t e = 0; e < view->n_events; e++)
        has_maxima |= !isnan(view->events[e].max);
    if (!has_maxima)
        return pm_fail(error, "%s: tells no event's mean together with its maximum over the ranks; %s",
                       view->trial->origin, view->trial->remedy);
    pm_note("statistics over ranks tell neither the slowest ranks nor the causes of waits");
    table->value_label = pm_quantity_label(view->metric, PM_EXCLUSIVE);
    pm_table_set_unit(table, "mean,max,lost", pm_quantity_unit(view->metric, PM_EXCLUSIVE));
    g_autoptr(GArray) losses = rank_losses(view, NULL);
    for (size_t i = 0; i < losses->len; i++) {
        Loss loss = g_array_index(losses, Loss, i);
        pm_table_text(table, view->trial->name);
        pm_table_text(table, view->events[loss.event].name);
        pm_table_put(table, loss.mean, loss.max, loss.mean > 0 ? loss.max / loss.mean : NAN, loss.lost);
        pm_table_text(table, NULL);
        pm_table_text(table, kind_of(&view->events[loss.event], false));
        pm_table_text(table, NULL);
        pm_table_put(table, NAN, NAN);
    }
    return true;
}

static bool is_selected(const PmView *view, const char *event)
{
    for (size_t e = 0; e < view->n_events; e++)
        if (strcmp(view->events[e].name, event) == 0)
            return true;
    return false;
}

static void add_causes(PmTable *table, const PmView *view, const PmView *all, const GArray *causes)
{
    pm_table_set_unit(table, "waiting", pm_quantity_unit(view->metric, PM_EXCLUSIVE));
    size_t room = view->selection->top ? view->selection->top : SIZE_MAX;
    for (size_t i = 0; i < causes->len && room; i++) {
        PmWaitCause cause = g_array_index(causes, PmWaitCause, i);
        const char *wait = all->events[cause.wait].name, *work = all->events[cause.work].name;
        if (!(is_selected(view, wait) || is_selected(view, work)) ||
            100 * cause.seconds < view->selection->min_percent * all->mean_time)
            continue;
        room--;
        pm_table_text(table, view->trial->name);
        pm_table_text(table, wait);
        pm_table_text(table, work);
        pm_table_put(table, cause.seconds, cause.waiting, cause.r, cause.role + 1, cause.work_role + 1);
    }
}

static void add_roles(PmTable *table, const PmView *all, const PmRoles *roles)
{
    const PmTrial *trial = all->trial;
    table->value_label = pm_quantity_label(all->metric, PM_EXCLUSIVE);
    pm_table_set_unit(table, "work,max_work,lost,waiting", pm_quantity_unit(all->metric, PM_EXCLUSIVE));
    g_autofree PmRoleValue *values = pm_role_values(roles, all);
    g_autofree PmRoleValue *work = pm_role_totals(roles, all, PM_TOTAL_WORK);
    g_autofree double *lost = pm_role_total_losses(roles, all, PM_TOTAL_WORK, work);
    g_autofree PmRoleValue *waiting = pm_role_totals(roles, all, PM_TOTAL_WAITING);
    g_autofree PmThread *threads = g_new(PmThread, trial->share.total);
    for (size_t role = 0; role < roles->count; role++) {
        const char *largest = NULL;
        double size = 0;
        for (size_t e = 0; e < all->n_events; e++) {
            double mean = values[role * all->n_events + e].mean;
            if (pm_compare_falling(mean, size) < 0 &&
                pm_total_holds(PM_TOTAL_WORK, &all->events[e], roles->of_workers[role])) {
                largest = all->events[e].name;
                size = mean;
            }
        }
        size_t count = 0;
        for (size_t t = 0; t < trial->share.total; t++)
            if (roles->labels[t] == role)
                threads[count++] = *pm_trial_thread(trial, t);
        g_autofree char *members = pm_threads_format(threads, count, pm_trial_is_threaded(trial), SIZE_MAX);
        pm_table_text(table, trial->name);
        pm_table_put(table, (double)role + 1, (double)count,
                     mean_given_loss(work[role].mean, work[role].max, lost[role]), work[role].max, lost[role],
                     waiting[role].mean);
        pm_table_text(table, largest);
        pm_table_text(table, members);
    }
}

bool pm_imbalance_add(const PmImbalanceTables *tables, const PmView *view, GError **error)
{
    const PmSelection *selection = view->selection;
    if (!pm_metric_adds_up(view->metric))
        return pm_fail_usage(
            error, "imbalance needs values that add up, and %s does not; histogram shows its spread",
            view->metric->name);
    if (view->trial->detail == PM_DETAIL_STATISTICS)
        return add_statistics(tables->events, view, error);
    g_autoptr(PmWideView) wide =
        pm_wide_view_new(view->trial, selection, selection->metric, PM_EXCLUSIVE, error);
    if (!wide)
        return false;
    g_autoptr(PmRoles) roles = pm_roles_new(wide->view);
    bool is_time = pm_metric_in_seconds(view->metric);
    g_autoptr(GArray) causes =
        is_time ? pm_wait_causes(wide->view, roles, error) : g_array_new(false, false, sizeof(PmWaitCause));
    if (!causes)
        return false;
    if (!is_time)
        pm_note("%s is no time, so waits get no cause", view->metric->name);
    if (view->trial->share.total == 1)
        pm_note("%s: has one thread, so nothing is uneven", view->trial->name);
    if (pm_trial_takes_turns(view->trial) && pm_trial_is_threaded(view->trial))
        pm_note(
            "%s: the threads of a rank take turns, so they differ by design; --threads 0 compares the ranks",
            view->trial->name);
    if (roles->count > 1)
        pm_note("%s: its threads have %zu roles (--show roles); lost compares all threads, and role_lost "
                "those of one role",
                view->trial->name, roles->count);
    tables->events->value_label = pm_quantity_label(view->metric, selection->value);
    pm_table_set_unit(tables->events, "mean,max,lost,role_lost",
                      pm_quantity_unit(view->metric, selection->value));
    add_events(tables->events, view, wide->view, roles, causes);
    add_causes(tables->causes, view, wide->view, causes);
    if (tables->roles)
        add_roles(tables->roles, wide->view, roles);
    return true;
}
