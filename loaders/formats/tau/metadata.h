/* Parses TAU's metadata, which it keeps by thread. A pair belongs to the trial if the first thread has it and
 * no other thread gives its key another value. */
#pragma once

#include "core/trial/trial.h"

/* In order of preference. */
#define PM_TAU_HOST_KEYS "Hostname|Node Name|MPI Processor Name"
#define PM_TAU_GPU_KEYS PM_TAU_DEVICE_KEYS "|CUDA Context|CUDA Stream|ROCM_QUEUE_ID|OpenCL Command Queue"
#define PM_TAU_DEVICE_KEYS PM_TAU_DEVICE_KEY "|ROCM_GPU_ID|OpenCL Device"
#define PM_TAU_DEVICE_KEY "CUDA Device"

#define PM_TAU_TOO_MANY_PAIRS "a thread has over %d pairs of metadata, which is the limit; record fewer"

typedef struct PmTauMetadata PmTauMetadata;

PmTauMetadata *pm_tau_metadata_new(void);
void pm_tau_metadata_free(PmTauMetadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTauMetadata, pm_tau_metadata_free)

/* Adds a pair of the first thread. */
void pm_tau_metadata_add(PmTauMetadata *metadata, const char *key, const char *value);
const char *pm_tau_metadata_get(const PmTauMetadata *metadata, const char *key);
const char *pm_tau_metadata_host(const PmTauMetadata *metadata);

/* Makes the thread a GPU stream if this key of its metadata says so. */
void pm_tau_mark_stream(PmThread *thread, PmPair pair);

/* Sets a pair of `thread` against the first thread's, and notes the thread's host and whether it is a GPU
 * stream. If the thread has extras, the pair is added to them, in a form that only
 * pm_tau_metadata_apply can read. Workers may call this at the same time. */
void pm_tau_metadata_compare(PmTauMetadata *metadata, const char *key, const char *value, PmThread *thread);

/* The same two for a run of <attribute> elements. They return false if some could not be read. */
bool pm_tau_metadata_add_xml(PmTauMetadata *metadata, const char *xml, const char *end);
bool pm_tau_metadata_compare_xml(PmTauMetadata *metadata, const char *xml, const char *end, PmThread *thread);

/* False for a key that is no metadata of a trial or a thread. */
bool pm_tau_is_worth_keeping(const char *key);

/* Gives the trial its pairs and takes them from the threads' extras. Gives each of its ordered threads a host
 * if it has none of its own. Fails if there were too many pairs. */
bool pm_tau_metadata_apply(const PmTauMetadata *metadata, PmTrial *trial, GError **error);

/* What to divide a metric's stored values by: TAU counts time in microseconds. */
static inline double pm_tau_divisor(const PmMetric *metric)
{
    return metric->kind == PM_METRIC_COUNTER ? 1 : 1e6;
}
