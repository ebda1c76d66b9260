/* For the loaders of formats that have a file for each rank. */
#pragma once

#include "loaders/loader.h"

/* Reads one file, which is `file->path` and `file->stream`. Several in a row may have the same rank. */
typedef bool (*PmRankReader)(const PmSource *file, int rank, void *data, GError **error);

/* Calls `read` for each file of the source, by ascending rank; a lone file is rank 0.
 * Under --skip-damaged a rank whose file fails is added to `damaged`, an array of int, and the rest are read.
 * The caller drops what it has of those ranks, and gives each a thread in the state PM_THREAD_DAMAGED. */
bool pm_read_rank_files(const PmSource *source, const PmRequest *request, PmRankReader read, void *data,
                        GArray *damaged, GError **error);
