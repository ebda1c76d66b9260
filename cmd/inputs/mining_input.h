/* The options for scaling and clustering that several commands share, and the matrix that they start from. */
#pragma once

#include "cmd/inputs/single_trial.h"
#include "mining/cluster/clustering.h"
#include "mining/pca/features.h"
#include "mining/pca/pca.h"

#define PM_SCALE_OPTION \
    { \
        "scale", .value = "SCALE", .choices = PM_SCALE_NAMES, \
                 .help = "how values are scaled: sqrt (default), none, zscore, range, log or fraction" \
    }

#define PM_METRICS_OPTION \
    { \
        "metric", 'm', "NAME", \
            .repeats = true, \
            .help = "a metric, a formula such as time/calls, or all; several count alike, whatever their " \
                    "units (default: wall-clock time)" \
    }

bool pm_option_scale(const PmArguments *arguments, PmScale *scale, GError **error);

/* A whole number of components, or the fraction of the variance that they must explain. */
bool pm_option_components(const PmArguments *arguments, const char *name, PmComponents *components,
                          GError **error);

/* The matrix of the selected events or, if that would be too large, of the largest that fit. The
 * columns of further metrics follow. */
PmMatrix *pm_take_mining_matrix(PmView *view, GError **error);

/* For pm_features_of_metrics, once the matrix is taken. NULL for one metric. */
GArray *pm_metric_ends(const PmView *view);

#define PM_CLUSTERS_OPTION \
    { \
        "clusters", 'k', "N", .help = "the number of clusters (default: chosen)" \
    }

/* Reads -k, --scale and --seed. */
bool pm_invocation_cluster_options(const PmInvocation *invocation, PmClusterOptions *options, GError **error);

/* Clusters the matrix that pm_take_mining_matrix made of the view. */
PmClustering *pm_cluster_view(const PmView *view, const PmMatrix *values, PmClusterOptions options,
                              GError **error);
