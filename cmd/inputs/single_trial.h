/* Loads the one trial of a command that works on a matrix, and makes its view. */
#pragma once

#include "cmd/cli/invocation.h"

typedef struct {
    PmTrial *trial; /* NULL if the view is of a preloaded one */
    PmView *view;
    GPtrArray *further_views, *selections; /* of the metrics that follow from `view->next` */
} PmOpenTrial;

/* The view has the selected value by thread, and is limited as pm_view_limit does it. */
PmOpenTrial *pm_invocation_open_trial(PmInvocation *invocation, size_t default_top, GError **error);

/* The same with a view for each --metric, or for every metric under "--metric all". */
PmOpenTrial *pm_invocation_open_metrics(PmInvocation *invocation, bool with_thread_extras, GError **error);

void pm_open_trial_free(PmOpenTrial *opened);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmOpenTrial, pm_open_trial_free)
