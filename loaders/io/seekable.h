/* Reads a file's content at any offset, gzipped or not. zlib's state is saved at intervals on the first pass,
 * so a later read inflates only from the nearest such mark. */
#pragma once

#include "loaders/io/scratch.h"

typedef struct PmSeekable PmSeekable;

/* `path` is opened when it is read, unless `file` is not -1; that one is taken over, and is not gzipped. */
PmSeekable *pm_seekable_new(const char *path, PmFile file, bool gzipped);
void pm_seekable_free(PmSeekable *seekable);

/* Returns the number of bytes read, which falls short only at the end, or -1. Once the end has been reached,
 * workers may call this at the same time. Each does best to read in ascending order. */
ssize_t pm_seekable_read(PmSeekable *seekable, uint64_t offset, void *bytes, size_t count, GError **error);
