/* The table metadata of correlate: events against the keys that differ between threads or between trials. */
#pragma once

#include "core/parallel/matrix.h"
#include "core/table/table.h"
#include "core/view/view.h"

typedef struct {
    const GPtrArray *keys; /* as typed; NULL for all that are not noise */
    bool spearman;
} PmMetadataOptions;

/* The matrix holds the view's events and may have gaps. The trial must have its threads' extras. */
PmTable *pm_correlate_thread_metadata(const PmView *view, const PmMatrix *matrix, PmMetadataOptions options,
                                      GError **error);

/* Relates the run time and the largest events of some PmRunSummary; `default_top` holds if the selection sets
 * no limit. */
PmTable *pm_correlate_run_metadata(const GPtrArray *runs, const PmSelection *selection, size_t default_top,
                                   PmMetadataOptions options, GError **error);
