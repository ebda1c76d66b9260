#include "loaders/io/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "loaders/io/gunzip.h"

enum {
    SMALLEST_READ = 1 << 12,
    LARGEST_READ = 1 << 18,
};

struct PmStream {
    PmStreamBuffer buffer;
    PmFile file;
    bool is_whole;    /* the file can seek, and is read from its start */
    PmGunzip *gunzip; /* NULL unless it is gzipped */
    char *name;
    GError *fault;
    size_t capacity;
    size_t unbroken; /* the bytes read since the last newline */
    bool ended;
};

void pm_stream_refuse(PmStream *stream, const char *cause)
{
    stream->ended = true;
    stream->buffer.start = stream->buffer.end;
    if (!stream->fault)
        pm_fail(&stream->fault, "%s", cause);
}

static void refuse_long_line(PmStream *stream)
{
    stream->ended = true;
    if (!stream->fault)
        pm_fail(&stream->fault, "has a line or record of over %d MB, which is the limit; is it a profile?",
                PM_LONGEST_LINE >> 20);
}

/* The buffer grows with the data that arrives, never with a size that a file claims. */
static bool make_room(PmStream *stream, size_t step)
{
    size_t held = stream->buffer.end - stream->buffer.start;
    if (stream->buffer.start)
        memmove(stream->buffer.bytes, stream->buffer.bytes + stream->buffer.start, held);
    stream->buffer.start = 0;
    stream->buffer.end = held;
    if (held > PM_LARGEST_WHOLE_FILE)
        return pm_fail(&stream->fault,
                       "has over %d MB, the limit for a file that is held whole; is it a profile?",
                       PM_LARGEST_WHOLE_FILE >> 20);
    if (held + step <= stream->capacity)
        return true;
    stream->capacity = held + held / 2 + step;
    stream->buffer.bytes = g_realloc(stream->buffer.bytes, stream->capacity + 1);
    return true;
}

/* Adds a whole step unless the data ends, so that a pipe shows a probe what a file would. */
static void read_step(PmStream *stream, size_t step)
{
    for (size_t full = stream->buffer.end + step; stream->buffer.end < full && !stream->ended;) {
        char *space = stream->buffer.bytes + stream->buffer.end;
        size_t room = full - stream->buffer.end;
        ssize_t got = stream->gunzip
                          ? pm_gunzip_read(stream->gunzip, stream->file, space, room, &stream->fault)
                          : read(stream->file, space, room);
        if (got < 0 && !stream->fault)
            pm_fail(&stream->fault, "cannot be read: %s", g_strerror(errno));
        stream->ended = got <= 0;
        stream->buffer.end += (size_t)MAX(got, 0);
    }
}

static void read_more(PmStream *stream)
{
    size_t held = stream->buffer.end - stream->buffer.start;
    size_t step = CLAMP(stream->buffer.offset + held, SMALLEST_READ, LARGEST_READ);
    stream->ended = !make_room(stream, step);
    read_step(stream, step);

    /* A line of any length may pass through in pieces; only one that is held counts. */
    const char *fresh = stream->buffer.bytes + held, *end = stream->buffer.bytes + stream->buffer.end;
    const char *first = memchr(fresh, '\n', (size_t)(end - fresh));
    size_t line = MIN(stream->unbroken, held) + (size_t)((first ? first : end) - fresh);
    stream->unbroken = first ? (size_t)(end - (char *)memrchr(fresh, '\n', (size_t)(end - fresh))) - 1 : line;
    if (line > PM_LONGEST_LINE)
        refuse_long_line(stream);
}

PmStream *pm_stream_adopt(PmFile file, const char *name, GError **error)
{
    if (file < 0) {
        pm_fail(error, "%s: cannot be read: %s", name, g_strerror(errno));
        return NULL;
    }
    PmStream *stream = g_new(PmStream, 1);
    *stream = (PmStream){.file = file,
                         .is_whole = lseek(file, 0, SEEK_CUR) == 0,
                         .name = g_strdup(name),
                         .buffer.bytes = g_malloc0(1)};
    size_t length;
    const char *start = pm_stream_peek(stream, 2, &length);
    if (pm_is_gzip(start) && !stream->fault) {
        stream->gunzip = pm_gunzip_new(start, length);
        stream->buffer.end = stream->unbroken = 0;
        stream->ended = false;
    }
    pm_stream_skip(stream, pm_bom_length(pm_stream_peek(stream, 3, &length)));
    return stream;
}

PmStream *pm_stream_of_bytes(const char *bytes, size_t length)
{
    PmStream *stream = g_new(PmStream, 1);
    *stream = (PmStream){.file = -1,
                         .name = g_strdup(""),
                         .buffer = {memcpy(g_malloc(length + 1), bytes, length), .end = length},
                         .ended = true};
    stream->buffer.bytes[length] = '\0';
    return stream;
}

void pm_stream_free(PmStream *stream)
{
    if (stream->file >= 0)
        close(stream->file);
    g_clear_pointer(&stream->gunzip, pm_gunzip_free);
    g_clear_error(&stream->fault);
    g_free(stream->name);
    g_free(stream->buffer.bytes);
    g_free(stream);
}

const char *pm_stream_fill(PmStream *stream, size_t wanted, size_t *available)
{
    size_t held = stream->buffer.end - stream->buffer.start;
    if (held < wanted && held > PM_LONGEST_LINE && wanted != SIZE_MAX && !stream->ended)
        refuse_long_line(stream);
    while (stream->buffer.end - stream->buffer.start < wanted && !stream->ended)
        read_more(stream);
    stream->buffer.bytes[stream->buffer.end] = '\0';
    *available = stream->buffer.end - stream->buffer.start;
    return stream->buffer.bytes + stream->buffer.start;
}

const void *pm_stream_take(PmStream *stream, size_t count)
{
    size_t available;
    const char *bytes = pm_stream_peek(stream, count, &available);
    if (available < count)
        return NULL;
    pm_stream_skip(stream, count);
    return bytes;
}

bool pm_stream_is_gzipped(const PmStream *stream)
{
    return stream->gunzip != NULL;
}

bool pm_stream_is_plain_file(const PmStream *stream)
{
    return stream->is_whole && !stream->gunzip;
}

static bool is_cut(const PmStream *stream)
{
    return stream->fault && g_str_equal(stream->fault->message, PM_GZIP_IS_CUT);
}

static PmFile copy_to_file(PmStream *stream, bool may_be_cut, GError **error)
{
    enum {
        SMALL_BYTES = 4 << 20
    };
    if (pm_stream_is_plain_file(stream)) {
        PmFile same = dup(stream->file);
        if (same < 0)
            pm_fail(error, "%s: cannot be read: %s", stream->name, g_strerror(errno));
        return same;
    }
    size_t length;
    const char *bytes = pm_stream_peek(stream, SMALL_BYTES, &length);
    PmFile copy = pm_scratch_open(stream->ended ? length : UINT64_MAX, stream->name, error);
    while (copy >= 0 && length && pm_scratch_write(copy, bytes, length, stream->name, error)) {
        pm_stream_skip(stream, length);
        bytes = pm_stream_peek(stream, 1, &length);
    }
    if (copy < 0 || (!length && ((may_be_cut && is_cut(stream)) || pm_stream_check(stream, error))))
        return copy;
    close(copy);
    return -1;
}

PmFile pm_stream_to_file(PmStream *stream, GError **error)
{
    return copy_to_file(stream, false, error);
}

PmFile pm_stream_salvage(PmStream *stream, GError **error)
{
    return copy_to_file(stream, true, error);
}

bool pm_stream_forgive_cut(PmStream *stream)
{
    bool was_cut = is_cut(stream);
    if (was_cut)
        g_clear_error(&stream->fault);
    return was_cut;
}

bool pm_stream_check(const PmStream *stream, GError **error)
{
    if (!stream->fault)
        return true;
    g_clear_error(error);
    return pm_fail(error, "%s: %s", stream->name, stream->fault->message);
}
