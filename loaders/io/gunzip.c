#include "loaders/io/gunzip.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "core/base/limits.h"

enum {
    PIECE = 1 << 16,
    GZIP_WINDOW = 16 + MAX_WBITS,
};

/* Not zlib's gzFile, which can neither be copied nor tell how much it has taken from a pipe. */
struct PmGunzip {
    z_stream zlib;
    uint64_t packed, unpacked;
    bool ended; /* one gzip stream has; another may follow */
    uint8_t *input;
};

/* So that a lack of memory ends as it does anywhere else, and does not pass for damage. */
static void *allocate(G_GNUC_UNUSED void *data, unsigned count, unsigned size)
{
    return g_malloc_n(count, size);
}

static void release(G_GNUC_UNUSED void *data, void *memory)
{
    g_free(memory);
}

PmGunzip *pm_gunzip_new(const void *start, size_t length)
{
    PmGunzip *gunzip = g_new(PmGunzip, 1);
    uint8_t *input = memcpy(g_malloc(MAX(length, PIECE)), start, length);
    *gunzip =
        (PmGunzip){{.next_in = input, .avail_in = (unsigned)length, .zalloc = allocate, .zfree = release},
                   .input = input};
    inflateInit2(&gunzip->zlib, GZIP_WINDOW);
    return gunzip;
}

PmGunzip *pm_gunzip_copy(PmGunzip *gunzip)
{
    PmGunzip *copy = g_new(PmGunzip, 1);
    *copy = *gunzip;
    inflateCopy(&copy->zlib, &gunzip->zlib);
    copy->zlib.avail_in = 0;
    copy->input = NULL;
    return copy;
}

void pm_gunzip_free(PmGunzip *gunzip)
{
    inflateEnd(&gunzip->zlib);
    g_free(gunzip->input);
    g_free(gunzip);
}

uint64_t pm_gunzip_packed(const PmGunzip *gunzip)
{
    return gunzip->packed;
}

uint64_t pm_gunzip_unpacked(const PmGunzip *gunzip)
{
    return gunzip->unpacked;
}

static bool fill_input(PmGunzip *gunzip, PmFile file, GError **error)
{
    if (!gunzip->input)
        gunzip->input = g_malloc(PIECE);
    ssize_t got = read(file, gunzip->input, PIECE);
    gunzip->zlib.next_in = gunzip->input;
    gunzip->zlib.avail_in = (unsigned)MAX(got, 0);
    return got >= 0 || pm_fail(error, "cannot be read: %s", g_strerror(errno));
}

static bool inflate_input(PmGunzip *gunzip, GError **error)
{
    z_stream *zlib = &gunzip->zlib;
    unsigned offered = zlib->avail_in, room = zlib->avail_out;
    if (gunzip->ended)
        inflateReset(zlib);
    int code = inflate(zlib, Z_NO_FLUSH);
    gunzip->packed += offered - zlib->avail_in;
    gunzip->unpacked += room - zlib->avail_out;
    gunzip->ended = code == Z_STREAM_END;
    if (code != Z_OK && !gunzip->ended)
        return pm_fail(error,
                       offered ? "the compressed data is damaged; copy the file again" : PM_GZIP_IS_CUT);
    return gunzip->unpacked <= MAX(PM_FREELY_INFLATED, gunzip->packed * PM_MOST_INFLATION) ||
           pm_fail(error,
                   "inflates to over %d MB and over %d times its size, which is the limit; if it is a "
                   "profile, unpack it first",
                   PM_FREELY_INFLATED >> 20, PM_MOST_INFLATION);
}

ssize_t pm_gunzip_read(PmGunzip *gunzip, PmFile file, void *bytes, size_t count, GError **error)
{
    z_stream *zlib = &gunzip->zlib;
    zlib->next_out = bytes;
    zlib->avail_out = (unsigned)count;
    while (zlib->avail_out == count) {
        if (!zlib->avail_in && !fill_input(gunzip, file, error))
            return -1;
        /* As for gzip itself, padding may follow. */
        if (gunzip->ended && (!zlib->avail_in || *zlib->next_in != 0x1f))
            return 0;
        if (!inflate_input(gunzip, error))
            return -1;
    }
    return (ssize_t)(count - zlib->avail_out);
}
