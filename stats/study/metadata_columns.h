/* Arranges metadata as a column for each key, over threads or over trials, for correlation. */
#pragma once

#include "core/trial/trial.h"

typedef struct {
    const char *key;
    const char **values; /* interned, by row; NULL where it is unknown */
} PmMetadataColumn;

/* Both return an array of PmMetadataColumn, the same on every process. The trial must have its threads'
 * extras; their hosts are the key `host`. */
GPtrArray *pm_thread_metadata_columns(const PmTrial *trial);
GPtrArray *pm_run_metadata_columns(const GPtrArray *runs);
