/* Settles the count of runs, from what their outputs state and from the numbers in their paths. */
#pragma once

#include "loaders/formats/output/files.h"

/* A run that finished. */
typedef struct {
    const PmOutputFile *file;
    PmOutputRun *run;
    const PmOutputMeasure *lead;
} PmFinishedRun;

/* Completes the counts and settings of these runs, an array of PmFinishedRun. Where no word names the count,
 * `unnamed` receives the key that is evidently it. Fails, with offers, if the request needs a count and none
 * is evident. */
bool pm_output_settle_counts(const GArray *finished, const char *path, const PmRequest *request,
                             const char **unnamed, GError **error);
