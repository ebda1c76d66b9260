/* The tables of correlate: how events move together over the threads of one trial. */
#pragma once

#include "core/table/table.h"
#include "core/view/view.h"
#include "stats/numeric/correlation.h"

typedef struct {
    const PmView *view;
    PmMoments *of_values;
    PmMoments *of_ranks; /* for Spearman's r; NULL for Pearson's */
} PmCorrelation;

/* The table of pairs takes one more pass, and can be made only `with_pairs`. */
PmCorrelation *pm_correlation_new(const PmView *view, const PmMatrix *matrix, bool spearman, bool with_pairs,
                                  GError **error);
void pm_correlation_free(PmCorrelation *correlation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCorrelation, pm_correlation_free)

PmTable *pm_correlation_pairs_table(const PmCorrelation *correlation);
PmTable *pm_correlation_matrix_table(const PmCorrelation *correlation);
