/* Collective operations among the processes that share one analysis. A program links processes_alone.c for a
 * single process or processes_mpi.c for an MPI job. Every process must make the same calls in the same order.
 */
#pragma once

#include "core/base/error.h"

void pm_processes_start(void);
void pm_processes_stop(void);

size_t pm_process_count(void);

/* From 0. Process 0 writes the output. */
size_t pm_process_index(void);

/* True if a launcher passes the output on, and may make a pipe look like a terminal. */
bool pm_processes_relay_output(void);

/* Replace each element by its sum, or its maximum, over all processes. All get the same bits. */
void pm_processes_sum(double *values, size_t count);
void pm_processes_max(double *values, size_t count);

/* Takes this process's `count` items, allocated by GLib, and returns those of all processes in process
 * order. `total` may be NULL. */
void *pm_processes_join(void *items, size_t count, size_t item_size, size_t *total);

/* The same in place: `all` has room for the items of all, and holds this process's where they belong. */
void pm_processes_fill(void *all, size_t count, size_t item_size);

/* True if `ok` is true everywhere. Otherwise every process gets the error of the first that failed. */
bool pm_processes_agree(bool ok, GError **error);
