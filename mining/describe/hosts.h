/* Tests whether a cluster coincides with certain hosts, which points to the machine and not to the program.
 */
#pragma once

#include "core/trial/trial.h"
#include "mining/cluster/clustering.h"

/* For each cluster a phrase such as "all threads of host n7", or "" if it does not follow them. */
GStrv pm_describe_hosts(const PmTrial *trial, const PmClustering *clustering);
