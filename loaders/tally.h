/* Adds up values by thread, metric and node of a call tree, for the formats that have a file for each rank
 * and tell their metrics and threads only as they are read. A flat format makes every routine a root. */
#pragma once

#include "loaders/call_tree.h"
#include "loaders/line_reader.h"

typedef struct PmTally PmTally;

/* Reads one file. Its errors get the file and line put before them. */
typedef bool (*PmTallyReader)(PmTally *tally, PmLineReader *lines, GError **error);

/* A loader's `load`. With `sampled`, only exclusive values are added, and the inclusive ones follow. */
bool pm_tally_load(const PmSource *source, const PmRequest *request, PmTallyReader read, bool sampled,
                   GPtrArray *trials, GError **error);

PmCallTree *pm_tally_tree(const PmTally *tally);

/* Says that this file has these fields. The trial has those that all files have. */
void pm_tally_set_fields(PmTally *tally, PmFields fields);

/* Keeps inclusive values within their thread's total, for a format in which recursion may count them twice.
 */
void pm_tally_cap_inclusive(PmTally *tally);

/* The first file's value is the trial's. The key "hostname" sets the host of this file's threads too. */
void pm_tally_describe(PmTally *tally, const char *key, const char *value);

/* The number of a metric, added on first use. Its values will be divided by `divisor`. */
uint32_t pm_tally_metric(PmTally *tally, const char *name, PmMetricKind kind, double divisor);

/* Chooses the thread that values go to. A rank's threads are numbered in the order of their ids. */
void pm_tally_thread(PmTally *tally, int64_t id);

void pm_tally_add(PmTally *tally, uint32_t metric, uint32_t node, PmCell cell);
