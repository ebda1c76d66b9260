/* Builds a trial by adding up values by thread, metric and node of a call tree, for the formats that tell
 * their metrics and threads only as they are read. A flat format makes every routine a root.
 *
 * A loader makes a builder, fills it directly or through builder_files.h, and finishes it. */
#pragma once

#include "core/base/numbering.h"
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

    bool is_part;
    bool keeps_repeats; /* of a piece of a file, whose threads go on in the whole and are added up there */
    PmNumbering metric_numbers;
    GArray *divisors;
    GPtrArray *threads;
    GHashTable *by_key; /* the threads of this rank */
} PmTrialBuilder;

/* Appends its trial to `trials`. */
PmTrialBuilder *pm_builder_new(const PmSource *source, const PmRequest *request, GPtrArray *trials);
void pm_builder_free(PmTrialBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTrialBuilder, pm_builder_free)

/* A builder for a worker, which starts with the metrics and the call tree of `whole`. */
PmTrialBuilder *pm_builder_part(const PmTrialBuilder *whole);

/* Gives `whole` what it would have had by reading the part itself. The part can then only be freed. */
void pm_builder_merge(PmTrialBuilder *whole, PmTrialBuilder *part);

/* The threads from this one on are complete, and their keys are free for the next rank. */
void pm_builder_end_rank(PmTrialBuilder *builder, size_t first_thread);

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

/* Adds what the thread has of one metric so far to `nodes`. */
void pm_builder_collect(const PmBuilderThread *thread, uint32_t metric, PmCellSet *nodes);

/* Makes the thread's values of the siblings of a node, which call nothing, those of its children. */
void pm_builder_move_below(PmTrialBuilder *builder, PmBuilderThread *thread, uint32_t outer);

/* Works out what a format leaves out of one thread's values of one metric, as pm_call_tree_add_up does. */
typedef void (*PmBuilderCompleter)(const PmCallTree *tree, PmCellSet *nodes);

/* Gives the trial its threads, and finishes it. `complete` may be NULL. */
bool pm_builder_finish(PmTrialBuilder *builder, PmBuilderCompleter complete, GError **error);
