/* Metadata as the columns of a table whose rows are threads or trials. */
#pragma once

#include "core/trial/trial.h"

typedef struct {
    const char *key;
    const char **values; /* interned, by row; NULL where it is unknown */
} PmFactor;

/* Both return an array of PmFactor, the same on every process. The trial must have its threads' extras; their
 * hosts are the key `host`. */
GPtrArray *pm_thread_factors(const PmTrial *trial);
GPtrArray *pm_run_factors(const GPtrArray *runs);
