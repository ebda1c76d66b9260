/* Synthetic matrices with known groups of threads. */
#pragma once

#include <stdint.h>

#include "core/parallel/matrix.h"

typedef struct {
    PmMatrix *seconds;
    uint32_t *groups; /* by thread */
} Planted;

/* `sizes` ends with 0. Groups differ by log-normal factors of width `contrast`, and the threads of a group
 * by `noise`. The threads are shuffled. */
Planted *plant(const size_t *sizes, size_t events, double contrast, double noise, unsigned long seed);
void planted_free(Planted *planted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Planted, planted_free)

/* True if the labels divide the threads as the groups do. */
bool recovers(const Planted *planted, const uint32_t *labels);
