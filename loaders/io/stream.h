/* Buffered reading of a file or of standard input, gzipped or not.
 *
 * A read that fails looks like the end of the data, and pm_stream_check then says why. So a loader
 * checks once, whatever its own verdict.
 */
#pragma once

#include <string.h>

#include "loaders/io/scratch.h"

typedef struct PmStream PmStream;

/* A stream starts with this, so that the parsers' many small steps need no call. */
typedef struct {
    char *bytes;
    size_t start, end; /* of the unread ones, which a NUL follows */
    size_t offset;
} PmStreamBuffer;

/* The case of pm_stream_peek that has to read. */
const char *pm_stream_fill(PmStream *stream, size_t wanted, size_t *available);

/* Takes the file over, and reads from where it stands, past a byte-order mark. Fails with errno's text if it
 * is -1. */
PmStream *pm_stream_adopt(PmFile file, const char *name, GError **error);

/* Reads a copy of the bytes, just as they are. */
PmStream *pm_stream_of_bytes(const char *bytes, size_t length);

void pm_stream_free(PmStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmStream, pm_stream_free)

/* The unread bytes: at least `wanted` unless the data ends first, and then a NUL. They stay valid until
 * the next peek. SIZE_MAX asks for the whole file.
 *
 * The read fails if it would hold a line over PM_LONGEST_LINE, or if more than that is held already and more
 * still is wanted. So a parser may widen its peek until it sees the end of a record. */
static inline const char *pm_stream_peek(PmStream *stream, size_t wanted, size_t *available)
{
    const PmStreamBuffer *buffer = (PmStreamBuffer *)stream;
    *available = buffer->end - buffer->start;
    return *available > wanted ? buffer->bytes + buffer->start : pm_stream_fill(stream, wanted, available);
}

/* Passes bytes that a peek has shown. */
static inline void pm_stream_skip(PmStream *stream, size_t count)
{
    ((PmStreamBuffer *)stream)->start += count;
    ((PmStreamBuffer *)stream)->offset += count;
}

/* The next `count` bytes, or NULL if fewer are left. They stay valid until the next peek or take. */
const void *pm_stream_take(PmStream *stream, size_t count);

/* The bytes passed so far, after unpacking. */
static inline size_t pm_stream_offset(const PmStream *stream)
{
    return ((const PmStreamBuffer *)stream)->offset;
}

bool pm_stream_is_gzipped(const PmStream *stream);

/* In place of reading the stream: a file of its content for pm_read_at, or -1. What is piped or gzipped is
 * copied to a scratch file. */
PmFile pm_stream_to_file(PmStream *stream, GError **error);

/* The same, but gzipped data that ends early gives what it has, and pm_stream_forgive_cut is left to tell. */
PmFile pm_stream_salvage(PmStream *stream, GError **error);

/* True if those two copy nothing, and consume nothing. */
bool pm_stream_is_plain_file(const PmStream *stream);

/* Ends the data for a reason of the caller's, as a read that fails would. */
void pm_stream_refuse(PmStream *stream, const char *cause);

/* True if gzipped data has ended early, which is then no failure. */
bool pm_stream_forgive_cut(PmStream *stream);

/* Fails if a read has failed, replacing any error that the missing data has caused since. */
bool pm_stream_check(const PmStream *stream, GError **error);

/* True if the bytes start with the header of a tar file. */
static inline bool pm_is_tar(const char *bytes, size_t length)
{
    return length >= 262 && memcmp(bytes + 257, "ustar", 5) == 0 && memchr(bytes, '\0', 257);
}

/* The length of a UTF-8 byte-order mark at the start of `text`, or 0. */
static inline size_t pm_bom_length(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf' ? 3 : 0;
}
