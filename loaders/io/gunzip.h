/* Inflates gzip, of one stream or several in a row, and refuses data that swells beyond all real profiles. */
#pragma once

#include "loaders/io/scratch.h"

#define PM_GZIP_IS_CUT "the compressed data ends early; the file is cut off, so copy it again"

typedef struct PmGunzip PmGunzip;

static inline bool pm_is_gzip(const char *text)
{
    return text[0] == '\x1f' && text[1] == '\x8b';
}

/* `start` is what has been read of the file already. */
PmGunzip *pm_gunzip_new(const void *start, size_t length);

/* The copy takes 40 kB, and goes on from a file that stands at pm_gunzip_packed. */
PmGunzip *pm_gunzip_copy(PmGunzip *gunzip);
void pm_gunzip_free(PmGunzip *gunzip);

/* The bytes taken, and given, so far. */
uint64_t pm_gunzip_packed(const PmGunzip *gunzip);
uint64_t pm_gunzip_unpacked(const PmGunzip *gunzip);

/* As read(), for a count below 4 GB. The error does not name the file. */
ssize_t pm_gunzip_read(PmGunzip *gunzip, PmFile file, void *bytes, size_t count, GError **error);
