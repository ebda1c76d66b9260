/* Loads the one trial of a command that works on a matrix, and makes its view. */
#pragma once

#include "cmd/cli/invocation.h"

typedef struct {
    PmTrial *trial; /* NULL if the view is of a preloaded one */
    PmView *view;
    GPtrArray *further_views, *selections; /* of the metrics that follow from `view->next` */
} PmOpenTrial;

/* For PmCommand.groups, where the command has a --metric that may be repeated. */
extern const PmOptionGroup *const pm_groups_but_metric[];

/* Widens a request to each --metric, or to all. It then borrows the empty array `further`. */
bool pm_request_typed_metrics(const PmArguments *arguments, PmRequest *request, GPtrArray *further,
                              GError **error);

/* The names of such a request's metrics, as typed. Of all metrics, time comes first. */
GPtrArray *pm_requested_metrics(const PmTrial *trial, const PmRequest *request);

/* The view has the selected value by thread, and is limited as pm_view_limit does it. */
PmOpenTrial *pm_invocation_open_trial(PmInvocation *invocation, size_t default_top, GError **error);

/* The same with a view for each --metric, or for every metric under "--metric all". */
PmOpenTrial *pm_invocation_open_metrics(PmInvocation *invocation, bool with_thread_extras, GError **error);

void pm_open_trial_free(PmOpenTrial *opened);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmOpenTrial, pm_open_trial_free)
