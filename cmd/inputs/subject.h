/* The one trial of a command that works on a matrix. */
#pragma once

#include "cmd/cli/call.h"

typedef struct {
    PmTrial *trial; /* NULL if the view is of a lent one */
    PmView *view;
    GPtrArray *further_views, *selections; /* of the metrics that follow from `view->next` */
} PmSubject;

/* The view has the selected value by thread, and is limited as pm_view_limit does it. */
PmSubject *pm_call_open_subject(PmCall *call, size_t default_top, GError **error);

/* The same with a view for each --metric, or for every metric under "--metric all". */
PmSubject *pm_call_open_metrics(PmCall *call, bool with_thread_extras, GError **error);

void pm_subject_free(PmSubject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSubject, pm_subject_free)
