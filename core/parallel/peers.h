/* The processes that share one analysis. peers_alone.c serves a single process and peers_mpi.c an MPI
 * job; a program links one of them. Every process must make the same calls in the same order. */
#pragma once

#include "core/base/error.h"

void pm_peers_start(void);
void pm_peers_stop(void);

size_t pm_peer_count(void);

/* From 0. Process 0 writes the output. */
size_t pm_peer_index(void);

/* True if a launcher passes the output on, and may make a pipe look like a terminal. */
bool pm_peers_relay_output(void);

/* Replace each element by its sum, or its maximum, over all processes. All get the same bits. */
void pm_peers_sum(double *values, size_t count);
void pm_peers_max(double *values, size_t count);

/* Takes this process's `count` items, allocated by GLib, and returns those of all processes in process
 * order. `total` may be NULL. */
void *pm_peers_join(void *items, size_t count, size_t item_size, size_t *total);

/* True if `ok` is true everywhere. Otherwise every process gets the error of the first that failed. */
bool pm_peers_agree(bool ok, GError **error);
