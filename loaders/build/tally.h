/* Adds up values by thread, metric and node of a call tree, for the formats that tell their metrics and
 * threads only as they are read. A flat format makes every routine a root.
 *
 * A loader makes a tally, fills it directly or file by file with pm_tally_read, and finishes it. */
#pragma once

#include "loaders/build/call_tree.h"
#include "loaders/parse/line_reader.h"

/* A loader may set the host. */
typedef struct {
    PmThread id;
    int64_t key;    /* orders the threads of a rank */
    GArray *sums;   /* NULL if --ranks leaves the thread out */
    size_t n_apart; /* how many sums were left when equal ones were last joined */
} PmTallyThread;

typedef struct PmTally {
    const PmSource *source;
    const PmRequest *request;
    PmTrial *trial;
    PmCallTree *tree;
    int rank; /* of the file that is being read; 0 for a lone one */

    /* If set, sees each thread's completed values of the first metric. */
    void (*inspect)(struct PmTally *tally, const PmThread *thread, const PmCellSet *nodes);

    GHashTable *metric_numbers; /* by interned name */
    GArray *divisors;
    GPtrArray *threads;
    GHashTable *by_key; /* the threads of this rank */
} PmTally;

/* Appends its trial to `trials`. */
PmTally *pm_tally_new(const PmSource *source, const PmRequest *request, GPtrArray *trials);
void pm_tally_free(PmTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTally, pm_tally_free)

/* Reads one file. Its errors get the file put before them, and the line once one has been read. */
typedef bool (*PmTallyReader)(PmTally *tally, PmLineReader *lines, GError **error);

/* Calls `read` for each file of the source, by ascending rank; a rank may have several. Under --skip-damaged,
 * a rank with a file that fails becomes one damaged thread. */
bool pm_tally_read(PmTally *tally, PmTallyReader read, GError **error);

/* Sets the trial's metadata, unless the value is empty or NULL, or the key has one. */
void pm_tally_describe(PmTally *tally, const char *key, const char *value);

/* The number of a metric, added on first use. Its values will be divided by `divisor`. */
uint32_t pm_tally_metric(PmTally *tally, const char *name, PmMetricKind kind, double divisor);

/* Adds a thread whose file gives its number. */
PmTallyThread *pm_tally_add_thread(PmTally *tally, int rank, int number);

/* A thread of the current rank, added on first use. Such threads are numbered in the order of their keys. */
PmTallyThread *pm_tally_thread_by_key(PmTally *tally, int64_t key);

/* NULL unless the command wants them. */
PmThreadExtras *pm_tally_extras(PmTally *tally, PmTallyThread *thread);

void pm_tally_add(PmTallyThread *thread, uint32_t metric, uint32_t node, PmCell cell);

/* Works out what a format leaves out of one thread's values of one metric, as pm_call_tree_add_up does. */
typedef void (*PmTallyCompleter)(const PmCallTree *tree, PmCellSet *nodes);

/* Gives the trial its threads, and finishes it. `complete` may be NULL. */
bool pm_tally_finish(PmTally *tally, PmTallyCompleter complete, GError **error);
