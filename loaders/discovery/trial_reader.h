/* Reads the trials of some inputs one after another, so that memory holds only a few at a time. */
#pragma once

#include "loaders/discovery/discover.h"

typedef struct {
    const GPtrArray *locations; /* from pm_discover */
    const PmRequest *request;
    const GPtrArray *conditions; /* of PmCondition; may be NULL */
} PmTrialReader;

/* May keep the trial by setting *trial to NULL. */
typedef bool (*PmVisitor)(PmTrial **trial, void *data, GError **error);

/* Visits, in order and on the calling thread, each trial that meets the conditions. Fails if none does. */
bool pm_trial_reader_visit(const PmTrialReader *reader, PmVisitor visit, void *data, GError **error);

/* The PmCatalogEntry of the locations that meet the conditions, none of which is read. All must be stored. */
GPtrArray *pm_trial_reader_entries(const PmTrialReader *reader, GError **error);

/* The one trial that meets the conditions. If there are several, the error lists them. */
PmTrial *pm_trial_reader_only_trial(const PmTrialReader *reader, GError **error);
