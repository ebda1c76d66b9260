/* What cluster and pca share: their options, and the matrix they start from. */
#pragma once

#include "cmd/subject.h"
#include "mining/features.h"
#include "mining/pca.h"

#define PM_SCALE_OPTION \
    { \
        "scale", .value = "SCALE", \
                 .help = "how values are scaled: sqrt (default), none, zscore, range, log or fraction" \
    }

bool pm_option_scale(const PmArguments *arguments, PmScale *scale, GError **error);

/* A whole number of components, or the fraction of the variance that they must explain. */
bool pm_option_components(const PmArguments *arguments, const char *name, PmComponents *components,
                          GError **error);

/* The matrix of the selected events or, if that would be too large, of the largest that fit. */
PmMatrix *pm_take_mining_matrix(PmView *view, GError **error);
