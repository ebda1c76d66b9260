/* Which events are the largest is known only when all threads are read. So that a large run need not be
 * held whole for that, a pilot reading of a few threads tells which events cannot be among them; those are
 * only summed. The sums then prove the pilot right, or else the run is read again in full. */
#include "cmd/inputs/subject.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/view/derived.h"
#include "core/view/event_map.h"

enum {
    PILOT_THREADS = 256,
    FEWEST_FILES_FOR_PILOT = 4096,
    SPARE_EVENTS = 8,
};

static PmSubject *new_subject(void)
{
    PmSubject *subject = g_new0(PmSubject, 1);
    subject->further_views = g_ptr_array_new_with_free_func((GDestroyNotify)pm_view_free);
    subject->selections = g_ptr_array_new_with_free_func(g_free);
    return subject;
}

void pm_subject_free(PmSubject *subject)
{
    g_clear_pointer(&subject->view, pm_view_free);
    g_ptr_array_unref(subject->further_views);
    g_ptr_array_unref(subject->selections);
    g_clear_pointer(&subject->trial, pm_trial_free);
    g_free(subject);
}

/* As typed. For all metrics, time comes first. */
static GPtrArray *list_metrics(const PmTrial *trial, const PmRequest *request)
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

static bool add_view(PmSubject *subject, const PmSelection *selection, const char *metric, GError **error)
{
    PmSelection *own = g_new(PmSelection, 1); /* it borrows the patterns */
    *own = *selection;
    own->metric = metric;
    g_ptr_array_add(subject->selections, own);
    PmView *view = pm_view_new(subject->trial, own, error), **link = &subject->view;
    if (!view)
        return false;
    g_ptr_array_add(subject->further_views, view);
    for (; *link; link = &(*link)->next) {
        if ((*link)->metric->name == view->metric->name)
            return pm_fail_usage(error, "--metric names %s twice; give it once", view->metric->name);
        if (view->derivation || (*link)->derivation)
            view->shares_rows = (*link)->shares_rows = true;
    }
    *link = view;
    return true;
}

static PmSubject *read_subject(PmCall *call, const GPtrArray *locations, const PmRequest *request,
                               GError **error)
{
    g_autoptr(PmSubject) subject = new_subject();
    subject->trial =
        pm_trial_reader_only_trial(&(PmTrialReader){locations, request, call->conditions}, error);
    if (!subject->trial)
        return NULL;
    g_autoptr(GPtrArray) metrics = list_metrics(subject->trial, request);
    call->selection->metric = metrics->pdata[0];
    subject->view = pm_view_new(subject->trial, call->selection, error);
    for (size_t i = 1; subject->view && i < metrics->len; i++)
        if (!add_view(subject, call->selection, metrics->pdata[i], error))
            return NULL;
    return subject->view ? g_steal_pointer(&subject) : NULL;
}

static bool is_worth_a_pilot(const GPtrArray *locations, const PmSelection *selection, size_t default_top)
{
    const PmTrialLocation *location = locations->pdata[0];
    bool narrows = default_top || pm_selection_limits_events(selection) || selection->groups->len;
    bool plain = selection->level == PM_LEVEL_FLAT && selection->value != PM_CALLS && !selection->region;
    /* A directory with few entries may be a large run in MULTI__ folders. */
    return narrows && plain && locations->len == 1 && location->listing &&
           (location->listing->names->len >= FEWEST_FILES_FOR_PILOT || location->listing->folders->len);
}

/* For PmRequest.storage; NULL if there is nothing to gain. */
static GHashTable *run_pilot(PmCall *call, const GPtrArray *locations, PmRequest request, size_t default_top)
{
    request.sample = PILOT_THREADS;
    g_autoptr(GError) ignored = NULL; /* the full reading meets it again */
    g_autoptr(PmSubject) pilot = read_subject(call, locations, &request, &ignored);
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

    g_autoptr(PmEventMap) map = pm_event_map_new(pilot->trial, call->selection, NULL);
    GHashTable *storage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < pm_events_count(pilot->trial->events); i++)
        if (view->column_of[i] >= likely)
            g_hash_table_insert(
                storage, g_strdup(pm_events_at(pilot->trial->events, i)->name),
                GINT_TO_POINTER(map->targets[i].in_thread_time ? PM_STORE_IN_REST : PM_STORE_SUM));
    return storage;
}

static PmSubject *borrow_subject(PmCall *call, size_t default_top, GError **error)
{
    g_autoptr(PmSubject) subject = new_subject();
    subject->view = pm_view_new(call->loan.trial, call->selection, error);
    if (!subject->view || !pm_selection_check_patterns(call->selection, error))
        return NULL;
    subject->view->shares_rows = true;
    pm_view_limit(subject->view, default_top);
    return g_steal_pointer(&subject);
}

static PmSubject *open_subject(PmCall *call, PmRequest request, size_t default_top, GError **error)
{
    if (call->loan.trial)
        return borrow_subject(call, default_top, error);
    g_autoptr(GPtrArray) locations = pm_call_discover(call, call->arguments->inputs, error);
    if (!locations)
        return NULL;
    /* Each metric has largest events of its own. */
    bool one_metric = !request.further_metrics && !request.all_metrics;
    g_autoptr(GHashTable) storage = one_metric && is_worth_a_pilot(locations, call->selection, default_top)
                                        ? run_pilot(call, locations, request, default_top)
                                        : NULL;
    for (request.storage = storage;; request.storage = NULL) {
        g_autoptr(PmSubject) subject = read_subject(call, locations, &request, error);
        if (!subject || !pm_selection_check_patterns(call->selection, error))
            return NULL;
        pm_progress_stage("analysing");
        for (PmView *further = subject->view->next; further; further = further->next)
            pm_view_limit(further, default_top);
        if (pm_view_limit(subject->view, default_top))
            return g_steal_pointer(&subject);
    }
}

PmSubject *pm_call_open_subject(PmCall *call, size_t default_top, GError **error)
{
    return open_subject(call, pm_call_request(call, PM_FIELD(call->selection->value), 0), default_top, error);
}

PmSubject *pm_call_open_metrics(PmCall *call, bool with_thread_extras, GError **error)
{
    PmRequest request = pm_call_request(call, PM_FIELD(call->selection->value), 0);
    request.thread_extras = with_thread_extras;
    const GPtrArray *typed = pm_option_all(call->arguments, "metric");
    g_autoptr(GPtrArray) further = g_ptr_array_new();
    for (size_t i = 0; typed && i < typed->len; i++) {
        request.all_metrics |= g_ascii_strcasecmp(typed->pdata[i], "all") == 0;
        if (strcmp(typed->pdata[i], request.metric) != 0)
            g_ptr_array_add(further, typed->pdata[i]);
    }
    if (request.all_metrics && further->len) {
        pm_fail_usage(error, "--metric all goes with no other --metric; name each one instead");
        return NULL;
    }
    request.metric = request.all_metrics ? NULL : request.metric;
    request.further_metrics = further->len ? further : NULL;
    return open_subject(call, request, 0, error);
}
