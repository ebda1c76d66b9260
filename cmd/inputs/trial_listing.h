/* The tables of info, filled a trial at a time. */
#pragma once

#include "cmd/cli/invocation.h"

typedef struct {
    PmSelection *selection;
    PmTable *trials, *metadata;
} PmTrialListing;

/* Adds the empty tables to the invocation. */
PmTrialListing pm_invocation_start_listing(PmInvocation *invocation, bool with_metadata);

/* A PmVisitor whose data is the listing. */
bool pm_list_trial(PmTrial **visited, void *data, GError **error);
