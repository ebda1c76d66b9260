/* HPCToolkit's meta.db: the metrics, and the call tree that the values of profile.db refer to. */
#pragma once

#include "core/trial/trial.h"
#include "loaders/build/call_tree.h"
#include "loaders/formats/hpctoolkit/file.h"

typedef struct {
    uint16_t id[2]; /* of the values at PM_EXCLUSIVE and PM_INCLUSIVE */
    double divisor;
} PmHpcMetric;

/* Adds the metrics to the trial, and returns a PmHpcMetric for each. */
GArray *pm_hpc_read_metrics(PmHpcFile *meta, PmTrial *trial, GError **error);

/* Fills and finishes the tree, and returns 1 + the node of each frame by its context id. */
GHashTable *pm_hpc_read_contexts(PmHpcFile *meta, PmCallTree *tree, GError **error);
