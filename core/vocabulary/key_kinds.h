/* Classifies metadata keys and the columns of tables by their names. The study model (stats/study/) weighs
 * this against how a key's values behave. */
#pragma once

#include <stdbool.h>

typedef enum {
    /* Numbers of workers, in order of preference as the count. */
    PM_KEY_CORES,
    PM_KEY_RANKS,
    PM_KEY_THREADS, /* of a rank */
    PM_KEY_NODES,
    PM_KEY_GPUS,
    PM_KEY_RANKS_PER_NODE,
    PM_KEY_CORES_PER_NODE,
    PM_KEY_GPUS_PER_NODE,
    PM_KEY_GPUS_PER_RANK,
    PM_KEY_LAYOUT, /* how the workers are arranged */

    PM_KEY_SIZE,
    PM_KEY_EXTENT, /* the size along one axis */
    PM_KEY_SIZE_PER_WORKER,
    PM_KEY_STEPS,
    PM_KEY_ITERATIONS, /* the user's choice, or what a solver needed */

    PM_KEY_PROGRAM,
    PM_KEY_MACHINE,
    PM_KEY_VARIANT,
    PM_KEY_COMMAND,
    PM_KEY_REVISION,

    PM_KEY_LABEL, /* a file or the like, which may name a variant or a repeat */
    PM_KEY_HOST,
    PM_KEY_REPEAT,
    PM_KEY_MOMENT,       /* a date or a process id, which differs between any two runs */
    PM_KEY_CIRCUMSTANCE, /* where and by whom a run was made */

    PM_KEY_STATUS,
    PM_KEY_RANK, /* which one, in a row for each */
    PM_KEY_PHASE,
    PM_KEY_RESULT,
    PM_KEY_OTHER,
} PmKeyKind;

#define PM_WORKER_KINDS PM_KEY_LAYOUT

PmKeyKind pm_key_kind(const char *name);

static inline bool pm_key_counts_workers(PmKeyKind kind)
{
    return kind < PM_WORKER_KINDS;
}

static inline bool pm_key_is_size(PmKeyKind kind)
{
    return kind >= PM_KEY_SIZE && kind <= PM_KEY_SIZE_PER_WORKER;
}

/* True if the key says where, when or by whom a run was made, and not what was run. */
static inline bool pm_key_is_incidental(PmKeyKind kind)
{
    return kind >= PM_KEY_LABEL && kind <= PM_KEY_CIRCUMSTANCE;
}

/* Whose share a size per worker is: that of one of the cores, ranks, nodes or GPUs. */
PmKeyKind pm_worker_of_size(const char *name);
/* True for the name of a count, also as one side of "size/threads". */
bool pm_names_count_in(const char *name);

/* True for px, npcol and the like. */
bool pm_key_is_side_of_process_grid(const char *name);

/* Of the keys that tell a revision, these change with every edit. A version may hold for months. */
bool pm_key_names_commit(const char *name);

/* True for a table's column whose values are different things to time, however alike their times are. */
bool pm_column_names_benchmark(const char *name);

/* "cpu" or "node" may count them, or say which one. */
bool pm_count_name_is_singular(const char *name);

/* True for a value such as "serial" or "app_seq", which names the version that runs on one core. */
bool pm_names_serial_version(const char *value);

/* True if the value of a key that tells a run's status says that it failed. */
bool pm_status_is_failure(const char *key, const char *value);
