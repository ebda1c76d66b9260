/* The chunks that only a trial with PM_DETAIL_STATISTICS has. */
#pragma once

#include "store/block_reader.h"
#include "store/pack.h"

void pm_pack_extremes(PmPacked *packed, size_t metric, unsigned kind);

/* Of every kind of event that is being loaded. */
bool pm_load_extremes(const PmLoading *loading, size_t metric, PmChunkReader *reader, GError **error);
