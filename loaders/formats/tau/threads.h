/* Reads the threads' files of one TAU metric into a trial, on all workers of all processes. */
#pragma once

#include "loaders/formats/tau/file.h"
#include "loaders/formats/tau/folder.h"
#include "loaders/formats/tau/metadata.h"

/* One metric of a run, as its first file describes it. */
typedef struct {
    PmTauFolder *folder; /* NULL if `text` is the only file */
    GString *text;       /* of the first file that can be read */
    PmTauFile first;
    PmTauMetadata *metadata;
    char *name;
} PmTauMetric;

/* The trial's threads are those of the folder, already ordered, and trial->share says which to read. Only the
 * main metric gives them their extras. */
bool pm_tau_read_threads(const PmTauMetric *source, PmTrial *trial, const PmMetric *metric, bool is_main,
                         const PmRequest *request, GError **error);
