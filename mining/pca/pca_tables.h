/* The tables of pca. */
#pragma once

#include "core/table/table.h"
#include "core/view/view.h"
#include "mining/pca/features.h"
#include "mining/pca/pca.h"

/* Lists the first `count` components. */
PmTable *pm_variance_table(const PmPca *pca, size_t count);

PmTable *pm_loadings_table(const PmPca *pca, const PmView *view, const PmFeatures *features);

/* `scores` is the projected matrix. */
PmTable *pm_scores_table(const PmPca *pca, const PmView *view, const PmMatrix *scores);
