/* Builds a trial by adding up values by thread, metric and node of a call tree, for the formats that tell
 * their metrics and threads only as they are read. A flat format makes every routine a root.
 *
 * A loader makes a builder, fills it directly or file by file with pm_builder_read, and finishes it. */
#pragma once

#include "loaders/build/call_tree.h"
#include "loaders/parse/line_reader.h"

/* A loader may set the host. */
typedef struct {
    PmThread id;
    int64_t key;    /* orders the threads of a rank */
    GArray *sums;   /* NULL if --ranks leaves the thread out */
    size_t n_apart; /* how many sums were left when equal ones were last joined */
} PmBuilderThread;

typedef struct PmTrialBuilder {
    const PmSource *source;
    const PmRequest *request;
    PmTrial *trial;
    PmCallTree *tree;
    int rank; /* of the file that is being read; 0 for a lone one */

    /* If set, may mend each thread's completed values of the first metric. */
    void (*inspect)(struct PmTrialBuilder *builder, const PmThread *thread, PmCellSet *nodes);

    GHashTable *metric_numbers; /* by interned name */
    GArray *divisors;
    GPtrArray *threads;
    GHashTable *by_key; /* the threads of this rank */
} PmTrialBuilder;

/* Appends its trial to `trials`. */
PmTrialBuilder *pm_builder_new(const PmSource *source, const PmRequest *request, GPtrArray *trials);
void pm_builder_free(PmTrialBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTrialBuilder, pm_builder_free)

/* Reads one file. Its errors get the file put before them, and the line once one has been read. */
typedef bool (*PmBuilderReader)(PmTrialBuilder *builder, PmLineReader *lines, GError **error);

/* Calls `read` for each file of the source, by ascending rank; a rank may have several. Under --skip-damaged,
 * a rank with a file that fails becomes one damaged thread. */
bool pm_builder_read(PmTrialBuilder *builder, PmBuilderReader read, GError **error);

/* Sets the trial's metadata, unless the value is empty or NULL, or the key has one. */
void pm_builder_describe(PmTrialBuilder *builder, const char *key, const char *value);

/* The number of a metric, added on first use. Its values will be divided by `divisor`. */
uint32_t pm_builder_metric(PmTrialBuilder *builder, const char *name, PmMetricKind kind, double divisor);

/* Adds a thread whose file gives its number. */
PmBuilderThread *pm_builder_add_thread(PmTrialBuilder *builder, int rank, int number);

/* A thread of the current rank, added on first use. Such threads are numbered in the order of their keys. */
PmBuilderThread *pm_builder_thread_by_key(PmTrialBuilder *builder, int64_t key);

/* NULL unless the command wants them. */
PmThreadExtras *pm_builder_extras(PmTrialBuilder *builder, PmBuilderThread *thread);

void pm_builder_add(PmBuilderThread *thread, uint32_t metric, uint32_t node, PmCell cell);

static inline const char *pm_builder_name(const PmTrialBuilder *builder, uint32_t node)
{
    return pm_events_at(builder->trial->events, pm_call_tree_routine(builder->tree, node))->name;
}

/* Adds what the thread has of one metric so far to `nodes`. */
void pm_builder_collect(const PmBuilderThread *thread, uint32_t metric, PmCellSet *nodes);

/* Makes the thread's values of the siblings of a node, which call nothing, those of its children. */
void pm_builder_move_below(PmTrialBuilder *builder, PmBuilderThread *thread, uint32_t outer);

/* Works out what a format leaves out of one thread's values of one metric, as pm_call_tree_add_up does. */
typedef void (*PmBuilderCompleter)(const PmCallTree *tree, PmCellSet *nodes);

/* Gives the trial its threads, and finishes it. `complete` may be NULL. */
bool pm_builder_finish(PmTrialBuilder *builder, PmBuilderCompleter complete, GError **error);
