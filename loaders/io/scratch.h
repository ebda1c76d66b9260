/* Random access to files, and nameless temporary files for data that arrives piped or compressed. */
#pragma once

#include <unistd.h>

#include "core/base/error.h"

/* A descriptor that is closed at the end of its scope, unless it is -1. */
typedef int PmFile;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(PmFile, close, -1)

/* An empty file that goes when it is closed, or -1. It is in memory if `size` is small, and else in $TMPDIR.
 * An unknown size is UINT64_MAX. `owner` is the input that needs it, for messages. */
PmFile pm_scratch_open(uint64_t size, const char *owner, GError **error);

bool pm_scratch_write(PmFile scratch, const void *bytes, size_t count, const char *owner, GError **error);

/* Fails if the file has fewer bytes. Workers may call this at the same time. */
bool pm_read_at(PmFile file, uint64_t offset, void *bytes, size_t count, const char *owner, GError **error);
