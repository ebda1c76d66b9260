/* Which events are the largest is known only when all threads are read. So that a large run need not be
 * held whole for that, a pilot reading of a few threads tells which events cannot be among them; those are
 * only summed. The sums then prove the pilot right, or else the run is read again in full. */
#include "cmd/subject.h"

#include "core/derived.h"
#include "core/levels.h"
#include "core/notes.h"
#include "core/progress.h"

enum {
    PILOT_THREADS = 256,
    FEWEST_FILES_FOR_PILOT = 4096,
    SPARE_EVENTS = 8,
};

void pm_subject_free(PmSubject *subject)
{
    g_clear_pointer(&subject->view, pm_view_free);
    pm_trial_free(subject->trial);
    g_free(subject);
}

static PmSubject *read_subject(PmCall *call, const GPtrArray *places, const PmRequest *request,
                               GError **error)
{
    g_autoptr(PmSubject) subject = g_new0(PmSubject, 1);
    subject->trial = pm_study_only_trial(&(PmStudy){places, request, call->conditions}, error);
    subject->view = subject->trial ? pm_view_new(subject->trial, call->selection, error) : NULL;
    return subject->view ? g_steal_pointer(&subject) : NULL;
}

static bool is_worth_a_pilot(const GPtrArray *places, const PmSelection *selection, size_t default_top)
{
    const PmPlace *place = places->pdata[0];
    bool narrows = default_top || pm_selection_limits_events(selection) || selection->groups->len;
    bool plain = selection->level == PM_LEVEL_FLAT && selection->value != PM_CALLS && !selection->region;
    /* A directory with few entries may be a large run in MULTI__ folders. */
    return narrows && plain && places->len == 1 && place->listing &&
           (place->listing->names->len >= FEWEST_FILES_FOR_PILOT || place->listing->folders->len);
}

/* For PmRequest.storage; NULL if there is nothing to gain. */
static GHashTable *run_pilot(PmCall *call, const GPtrArray *places, PmRequest request, size_t default_top)
{
    request.sample = PILOT_THREADS;
    g_autoptr(GError) ignored = NULL; /* the full reading meets it again */
    g_autoptr(PmSubject) pilot = read_subject(call, places, &request, &ignored);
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

    g_autoptr(PmAssignment) assignment = pm_assign_events(pilot->trial, call->selection, NULL);
    GHashTable *storage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < pm_events_count(pilot->trial->events); i++)
        if (view->column_of[i] >= likely)
            g_hash_table_insert(
                storage, g_strdup(pm_events_at(pilot->trial->events, i)->name),
                GINT_TO_POINTER(assignment->roles[i].in_thread_time ? PM_STORE_IN_REST : PM_STORE_SUM));
    return storage;
}

PmSubject *pm_call_open_subject(PmCall *call, size_t default_top, GError **error)
{
    g_autoptr(GPtrArray) places = pm_call_discover(call, call->arguments->inputs, error);
    if (!places)
        return NULL;
    PmRequest request = pm_call_request(call, PM_FIELD(call->selection->value), 0);
    g_autoptr(GHashTable) storage = is_worth_a_pilot(places, call->selection, default_top)
                                        ? run_pilot(call, places, request, default_top)
                                        : NULL;
    for (request.storage = storage;; request.storage = NULL) {
        g_autoptr(PmSubject) subject = read_subject(call, places, &request, error);
        if (!subject || !pm_selection_check_patterns(call->selection, error))
            return NULL;
        pm_progress_stage("analysing");
        if (pm_view_limit(subject->view, default_top))
            return g_steal_pointer(&subject);
    }
}
