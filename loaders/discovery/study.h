/* Reads the trials of some inputs one after another, so that memory holds only a few at a time. */
#pragma once

#include "loaders/discovery/discover.h"

typedef struct {
    const GPtrArray *places; /* from pm_discover */
    const PmRequest *request;
    const GPtrArray *conditions; /* of PmCondition; may be NULL */
} PmStudy;

/* May keep the trial by setting *trial to NULL. */
typedef bool (*PmVisitor)(PmTrial **trial, void *data, GError **error);

/* Visits, in order and on the calling thread, each trial that meets the conditions. Fails if none does. */
bool pm_study_visit(const PmStudy *study, PmVisitor visit, void *data, GError **error);

/* The PmCatalogEntry of the places that meet the conditions, none of which is read. All must be stored. */
GPtrArray *pm_study_listed(const PmStudy *study, GError **error);

/* The one trial that meets the conditions. If there are several, the error lists them. */
PmTrial *pm_study_only_trial(const PmStudy *study, GError **error);
