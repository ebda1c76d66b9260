/* Which events are the largest is known only when all threads are read. So that a large run need not be
 * held whole for that, a pilot reading of a few threads tells which events cannot be among them; those are
 * only summed. The sums then prove the pilot right, or else the run is read again in full. */
#include "cmd/inputs/single_trial.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/view/derived.h"
#include "core/view/event_map.h"
#include "core/view/view_build.h"

enum {
    PILOT_THREADS = 256,
    FEWEST_FILES_FOR_PILOT = 4096,
    SPARE_EVENTS = 8,
};

const PmOptionGroup *const pm_groups_but_metric[] = {&pm_input_options,   &pm_selection_options_but_metric,
                                                     &pm_output_options,  &pm_plot_options,
                                                     &pm_general_options, NULL};

static PmOpenTrial *new_opened(void)
{
    PmOpenTrial *opened = g_new0(PmOpenTrial, 1);
    opened->further_views = g_ptr_array_new_with_free_func((GDestroyNotify)pm_view_free);
    opened->selections = g_ptr_array_new_with_free_func(g_free);
    return opened;
}

void pm_open_trial_free(PmOpenTrial *opened)
{
    g_clear_pointer(&opened->view, pm_view_free);
    g_ptr_array_unref(opened->further_views);
    g_ptr_array_unref(opened->selections);
    g_clear_pointer(&opened->trial, pm_trial_free);
    g_free(opened);
}

GPtrArray *pm_requested_metrics(const PmTrial *trial, const PmRequest *request)
{
    GPtrArray *names = g_ptr_array_new();
    if (!request->all_metrics) {
        g_ptr_array_add(names, (void *)request->metric);
        for (size_t i = 0; request->further_metrics && i < request->further_metrics->len; i++)
            g_ptr_array_add(names, request->further_metrics->pdata[i]);
        return names;
    }
    const PmMetric *time = pm_trial_find_metric(trial, NULL, NULL);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmMetric *metric = pm_trial_metric(trial, m);
        g_ptr_array_insert(names, metric == time ? 0 : -1, (void *)metric->name);
    }
    return names;
}

static bool add_view(PmOpenTrial *opened, const PmSelection *selection, const char *metric, GError **error)
{
    PmSelection *own = g_new(PmSelection, 1); /* it borrows the patterns */
    *own = *selection;
    own->metric = metric;
    g_ptr_array_add(opened->selections, own);
    PmView *view = pm_view_new(opened->trial, own, error), **link = &opened->view;
    if (!view)
        return false;
    g_ptr_array_add(opened->further_views, view);
    for (; *link; link = &(*link)->next) {
        if ((*link)->metric->name == view->metric->name)
            return pm_fail_usage(error, "--metric names %s twice; give it once", view->metric->name);
        if (view->derivation || (*link)->derivation)
            view->shares_rows = (*link)->shares_rows = true;
    }
    *link = view;
    return true;
}

static PmOpenTrial *read_opened(PmInvocation *invocation, const GPtrArray *locations,
                                const PmRequest *request, GError **error)
{
    g_autoptr(PmOpenTrial) opened = new_opened();
    opened->trial =
        pm_trial_reader_only_trial(&(PmTrialReader){locations, request, invocation->conditions}, error);
    if (!opened->trial)
        return NULL;
    g_autoptr(GPtrArray) metrics = pm_requested_metrics(opened->trial, request);
    invocation->selection->metric = metrics->pdata[0];
    opened->view = pm_view_new(opened->trial, invocation->selection, error);
    for (size_t i = 1; opened->view && i < metrics->len; i++)
        if (!add_view(opened, invocation->selection, metrics->pdata[i], error))
            return NULL;
    return opened->view ? g_steal_pointer(&opened) : NULL;
}

static bool is_worth_a_pilot(const GPtrArray *locations, const PmSelection *selection, size_t default_top)
{
    const PmTrialLocation *location = locations->pdata[0];
    bool narrows = default_top || pm_selection_limits_events(selection) || selection->groups->len;
    bool plain = selection->level == PM_LEVEL_FLAT && selection->value != PM_CALLS && !selection->region &&
                 !selection->renames->len;
    /* A directory with few entries may be a large run in MULTI__ folders. */
    return narrows && plain && locations->len == 1 && location->listing &&
           (location->listing->names->len >= FEWEST_FILES_FOR_PILOT || location->listing->folders->len);
}

/* For PmRequest.storage; NULL if there is nothing to gain. */
static GHashTable *run_pilot(PmInvocation *invocation, const GPtrArray *locations, PmRequest request,
                             size_t default_top)
{
    request.sample = PILOT_THREADS;
    g_autoptr(GError) ignored = NULL; /* the full reading meets it again */
    g_autoptr(PmOpenTrial) pilot = read_opened(invocation, locations, &request, &ignored);
    pm_notes_withdraw(1);
    if (!pilot || pilot->trial->all_threads < FEWEST_FILES_FOR_PILOT)
        return NULL;
    PmView *view = pilot->view;
    /* A thread's rest holds no calls, and sums cannot lose a thread that proves damaged in a later metric. */
    if (view->derivation && (view->derivation->formula->uses_calls || request.skip_damaged))
        return NULL;
    size_t available = view->n_events;
    pm_view_limit(view, default_top);
    size_t likely = MIN(view->n_events + view->n_events / 8 + SPARE_EVENTS, available);

    g_autoptr(PmEventMap) map = pm_event_map_new(pilot->trial, invocation->selection, NULL);
    GHashTable *storage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < pm_events_count(pilot->trial->events); i++)
        if (view->column_of[i] >= likely)
            g_hash_table_insert(
                storage, g_strdup(pm_events_at(pilot->trial->events, i)->name),
                GINT_TO_POINTER(map->targets[i].in_thread_time ? PM_STORE_IN_REST : PM_STORE_SUM));
    return storage;
}

static PmOpenTrial *borrow_opened(PmInvocation *invocation, size_t default_top, GError **error)
{
    g_autoptr(PmOpenTrial) opened = new_opened();
    opened->view = pm_view_new(invocation->preloaded.trial, invocation->selection, error);
    if (!opened->view || !pm_selection_check_patterns(invocation->selection, error))
        return NULL;
    opened->view->shares_rows = true;
    pm_view_limit(opened->view, default_top);
    return g_steal_pointer(&opened);
}

static PmOpenTrial *open_opened(PmInvocation *invocation, PmRequest request, size_t default_top,
                                GError **error)
{
    if (invocation->preloaded.trial)
        return borrow_opened(invocation, default_top, error);
    g_autoptr(GPtrArray) locations = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    if (!locations)
        return NULL;
    /* Each metric has largest events of its own. */
    bool one_metric = !request.further_metrics && !request.all_metrics;
    g_autoptr(GHashTable) storage =
        one_metric && is_worth_a_pilot(locations, invocation->selection, default_top)
            ? run_pilot(invocation, locations, request, default_top)
            : NULL;
    for (request.storage = storage;; request.storage = NULL) {
        g_autoptr(PmOpenTrial) opened = read_opened(invocation, locations, &request, error);
        if (!opened || !pm_selection_check_patterns(invocation->selection, error))
            return NULL;
        pm_progress_stage("analysing");
        for (PmView *further = opened->view->next; further; further = further->next)
            pm_view_limit(further, default_top);
        if (pm_view_limit(opened->view, default_top))
            return g_steal_pointer(&opened);
    }
}

PmOpenTrial *pm_invocation_open_trial(PmInvocation *invocation, size_t default_top, GError **error)
{
    return open_opened(invocation,
                       pm_invocation_request(invocation, PM_FIELD(invocation->selection->value), 0),
                       default_top, error);
}

bool pm_request_typed_metrics(const PmArguments *arguments, PmRequest *request, GPtrArray *further,
                              GError **error)
{
    const GPtrArray *typed = pm_option_all(arguments, "metric");
    for (size_t i = 0; typed && i < typed->len; i++) {
        request->all_metrics |= g_ascii_strcasecmp(typed->pdata[i], "all") == 0;
        if (strcmp(typed->pdata[i], request->metric) != 0)
            g_ptr_array_add(further, typed->pdata[i]);
    }
    request->metric = request->all_metrics ? NULL : request->metric;
    request->further_metrics = further->len ? further : NULL;
    return !request->all_metrics || !further->len ||
           pm_fail_usage(error, "--metric all goes with no other --metric; name each one instead");
}

PmOpenTrial *pm_invocation_open_metrics(PmInvocation *invocation, bool with_thread_extras, GError **error)
{
    PmRequest request =
        pm_invocation_request(invocation, PM_FIELD(invocation->selection->value), PM_FIELD(PM_INCLUSIVE));
    request.thread_extras = with_thread_extras;
    g_autoptr(GPtrArray) further = g_ptr_array_new();
    return pm_request_typed_metrics(invocation->arguments, &request, further, error)
               ? open_opened(invocation, request, 0, error)
               : NULL;
}
