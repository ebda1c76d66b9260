/* A coreset: a few thousand weighted rows that stand for all, rare ones included. Searches run on these, and
 * only their result is taken to the whole matrix. */
#pragma once

#include "mining/kmeans/points.h"

typedef struct {
    PmPoints *points; /* every process has all of them */
    size_t *rows;     /* where each lies in the whole matrix; their order depends on their values alone */
    bool complete;    /* they are all the rows */
    PmMatrix *matrix;
    double *weights;
} PmCoreset;

/* Sensitivity sampling (Bachem, Lucic and Krause 2017): a row's chance grows with its distance from some
 * rough centres and with the smallness of its centre's crowd, and its weight is one over its chance. A lone
 * row far from the others is certain to be there. `k` is the most clusters that will be sought. */
PmCoreset *pm_coreset_new(const PmPoints *all, size_t k, unsigned long seed);
void pm_coreset_free(PmCoreset *coreset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCoreset, pm_coreset_free)
