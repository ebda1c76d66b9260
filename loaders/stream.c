#include "loaders/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "loaders/archive.h"

enum {
    SMALLEST_READ = 1 << 12,
    LARGEST_READ = 1 << 18,
    LARGEST_PROBE = 1 << 20,
    LARGEST_PEEK = 1 << 30,
};

struct PmStream {
    gzFile file;
    PmFile whole; /* that of `file`, if it can seek and is read from its start; else -1 */
    char *name, *fault;
    char *buffer;
    size_t capacity, start, end, offset;
    bool ended;
};

PmStream *pm_stream_adopt(PmFile file, const char *name, GError **error)
{
    if (file < 0) {
        pm_fail(error, "%s: cannot be read: %s", name, g_strerror(errno));
        return NULL;
    }
    PmStream *stream = g_new0(PmStream, 1);
    stream->whole = lseek(file, 0, SEEK_CUR) == 0 ? file : -1;
    stream->file = gzdopen(file, "rb");
    stream->name = g_strdup(name);
    stream->buffer = g_malloc0(1);
    return stream;
}

static PmStream *open_path(const char *path, uint64_t most, GError **error)
{
    if (strcmp(path, "-") == 0)
        return pm_stream_adopt(dup(STDIN_FILENO), "standard input", error);
    const PmMember *member = pm_archive_find(path);
    if (!member || member->type != S_IFREG)
        return pm_stream_adopt(open(path, O_RDONLY | O_CLOEXEC), path, error);
    PmFile copy = pm_member_copy(member, most, error);
    return copy < 0 ? NULL : pm_stream_adopt(copy, path, error);
}

PmStream *pm_stream_open(const char *path, GError **error)
{
    return open_path(path, UINT64_MAX, error);
}

PmStream *pm_stream_open_start(const char *path, GError **error)
{
    return open_path(path, LARGEST_PROBE, error);
}

void pm_stream_free(PmStream *stream)
{
    gzclose(stream->file);
    g_free(stream->name);
    g_free(stream->fault);
    g_free(stream->buffer);
    g_free(stream);
}

static void note_end(PmStream *stream)
{
    int saved = errno, code;
    gzerror(stream->file, &code);
    stream->ended = true;
    if (code == Z_ERRNO)
        stream->fault = g_strdup_printf("cannot be read: %s", g_strerror(saved));
    else if (code == Z_BUF_ERROR)
        stream->fault = g_strdup("the compressed data ends early; the file is cut off, so copy it again");
    else if (code != Z_OK)
        stream->fault = g_strdup("the compressed data is damaged; copy the file again");
}

/* The buffer grows with the data that arrives, never with a size that a file claims. */
static void read_more(PmStream *stream)
{
    size_t held = stream->end - stream->start;
    size_t step = CLAMP(stream->offset + held, SMALLEST_READ, LARGEST_READ);
    if (stream->start)
        memmove(stream->buffer, stream->buffer + stream->start, held);
    stream->start = 0;
    stream->end = held;
    if (held + step > stream->capacity) {
        char *larger = held < LARGEST_PEEK ? g_try_realloc(stream->buffer, 2 * held + step + 1) : NULL;
        if (!larger) {
            stream->ended = true;
            stream->fault = g_strdup_printf("memory is short for a record of over %zu MB", held >> 20);
            return;
        }
        stream->buffer = larger;
        stream->capacity = 2 * held + step;
    }
    int got = gzread(stream->file, stream->buffer + held, (unsigned)step);
    if (got < (int)step)
        note_end(stream);
    stream->end += (size_t)MAX(got, 0);
}

const char *pm_stream_peek(PmStream *stream, size_t wanted, size_t *available)
{
    while (stream->end - stream->start < wanted && !stream->ended)
        read_more(stream);
    stream->buffer[stream->end] = '\0';
    *available = stream->end - stream->start;
    return stream->buffer + stream->start;
}

void pm_stream_skip(PmStream *stream, size_t count)
{
    stream->start += count;
    stream->offset += count;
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

size_t pm_stream_offset(const PmStream *stream)
{
    return stream->offset;
}

bool pm_stream_is_gzipped(const PmStream *stream)
{
    return !gzdirect(stream->file);
}

PmFile pm_stream_to_file(PmStream *stream, GError **error)
{
    enum {
        SMALL_BYTES = 4 << 20
    };
    if (stream->whole >= 0 && !pm_stream_is_gzipped(stream)) {
        PmFile same = dup(stream->whole);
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
    if (copy < 0 || (!length && pm_stream_check(stream, error)))
        return copy;
    close(copy);
    return -1;
}

bool pm_stream_check(const PmStream *stream, GError **error)
{
    if (!stream->fault)
        return true;
    g_clear_error(error);
    return pm_fail(error, "%s: %s", stream->name, stream->fault);
}
