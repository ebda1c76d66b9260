/* The tables of info, filled a trial at a time. */
#pragma once

#include "cmd/cli/call.h"

typedef struct {
    PmSelection *selection;
    PmTable *trials, *metadata;
} PmTrialListing;

/* Adds the empty tables to the call. */
PmTrialListing pm_call_start_listing(PmCall *call, bool with_metadata);

/* A PmVisitor whose data is the listing. */
bool pm_list_trial(PmTrial **visited, void *data, GError **error);
