/* The worker threads, and a parallel reduction over rows whose result does not depend on their number. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* There are fewer if `ulimit -v` or `-u` leaves no room for so many. The default is the usable cores, which
 * honours the CPU affinity and OMP_NUM_THREADS. */
void pm_set_workers(int count);
int pm_workers(void);

/* The part of `total` rows that one process holds. */
typedef struct {
    size_t first, count, total;
    bool spread; /* other processes hold the rest, and take part in every sum */
} PmRowRange;

/* All rows, held here and summed without the other processes. */
PmRowRange pm_row_range_whole(size_t total);

/* This process's part of an even split. */
PmRowRange pm_row_range_even(size_t total);

/* For work that the processes may not all come to, as when one host lacks a folder: the even split if each
 * asks for the same total, and otherwise the whole. Each calls pm_row_range_stop_asking after its last. */
PmRowRange pm_row_range_ask(size_t total);
void pm_row_range_stop_asking(void);

/* Takes one item for each row held and returns one for each row of the whole. */
void *pm_row_range_join(PmRowRange share, void *items, size_t item_size);

/* Folds rows [begin, end), counted from the start of the share, into `partial`. */
typedef void (*PmFold)(const void *job, size_t begin, size_t end, double *partial);

/* Computes n_sums sums followed by n_maxima maxima over all rows; they start at 0 and -INFINITY.
 *
 * The rows are cut into slices by their number and the result's size alone, and the slices are combined
 * in order, so the result is bit for bit the same on any number of workers.
 */
void pm_reduce(PmRowRange share, size_t n_sums, size_t n_maxima, PmFold fold, const void *job,
               double *result);
