#include "loaders/seekable.h"

#include <errno.h>
#include <fcntl.h>
#include <zlib.h>

enum {
    PIECE = 1 << 16,
    FIRST_INTERVAL = 1 << 18,
    MOST_MARKS = 256, /* of 40 kB each */
    GZIP_WINDOW = 16 + MAX_WBITS,
};

typedef struct {
    z_stream zlib;
    uint64_t packed, unpacked; /* the offsets in the file and in its content */
    bool ended;                /* one gzip stream has; another may follow */
} Mark;

struct PmSeekable {
    char *path;
    PmFile file;
    int serial;
    GPtrArray *marks; /* NULL unless it is gzipped */
    uint64_t interval, reached;
};

/* Where a worker last read. */
typedef struct {
    int serial;
    PmFile file;
    Mark *at;
    uint8_t input[PIECE], passed[PIECE];
} Cursor;

static void free_mark(void *mark)
{
    inflateEnd(&((Mark *)mark)->zlib);
    g_free(mark);
}

static Mark *copy_mark(Mark *mark)
{
    Mark *copy = g_new(Mark, 1);
    *copy = *mark;
    if (inflateCopy(&copy->zlib, &mark->zlib) != Z_OK)
        g_error("no memory for zlib");
    copy->zlib.avail_in = 0;
    return copy;
}

static void free_cursor(void *data)
{
    Cursor *cursor = data;
    close(cursor->file);
    g_clear_pointer(&cursor->at, free_mark);
    g_free(cursor);
}

PmSeekable *pm_seekable_new(const char *path, PmFile file, bool gzipped)
{
    static int serials;
    PmSeekable *seekable = g_new(PmSeekable, 1);
    *seekable = (PmSeekable){g_strdup(path), file, ++serials, .interval = FIRST_INTERVAL};
    if (gzipped) {
        Mark *start = g_new0(Mark, 1);
        if (inflateInit2(&start->zlib, GZIP_WINDOW) != Z_OK)
            g_error("no memory for zlib");
        seekable->marks = g_ptr_array_new_with_free_func(free_mark);
        g_ptr_array_add(seekable->marks, start);
    }
    return seekable;
}

void pm_seekable_free(PmSeekable *seekable)
{
    if (seekable->file >= 0)
        close(seekable->file);
    g_clear_pointer(&seekable->marks, g_ptr_array_unref);
    g_free(seekable->path);
    g_free(seekable);
}

static Cursor *own_cursor(const PmSeekable *seekable)
{
    static GPrivate own = G_PRIVATE_INIT(free_cursor);
    Cursor *cursor = g_private_get(&own);
    if (cursor && cursor->serial == seekable->serial)
        return cursor;
    PmFile file = seekable->file >= 0 ? dup(seekable->file) : open(seekable->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    cursor = g_new0(Cursor, 1);
    cursor->serial = seekable->serial;
    cursor->file = file;
    g_private_replace(&own, cursor);
    return cursor;
}

static Mark *mark_before(const GPtrArray *marks, uint64_t offset)
{
    size_t index = marks->len - 1;
    while (((Mark *)marks->pdata[index])->unpacked > offset)
        index--;
    return marks->pdata[index];
}

/* When there are too many marks, every second one goes. */
static void leave_mark(PmSeekable *seekable, Mark *at)
{
    if (at->unpacked <= seekable->reached)
        return;
    seekable->reached = at->unpacked;
    if (at->unpacked < mark_before(seekable->marks, at->unpacked)->unpacked + seekable->interval)
        return;
    g_ptr_array_add(seekable->marks, copy_mark(at));
    if (seekable->marks->len <= MOST_MARKS)
        return;
    for (unsigned i = 1; i < seekable->marks->len; i++)
        g_ptr_array_remove_index(seekable->marks, i);
    seekable->interval *= 2;
}

/* Returns 0 at the end, and -1 with a `cause` on failure. */
static ssize_t inflate_some(Cursor *cursor, uint8_t *bytes, size_t count, const char **cause)
{
    Mark *at = cursor->at;
    z_stream *zlib = &at->zlib;
    zlib->next_out = bytes;
    zlib->avail_out = (unsigned)count;
    while (zlib->avail_out == count) {
        if (!zlib->avail_in) {
            ssize_t got = pread(cursor->file, cursor->input, PIECE, (off_t)at->packed);
            if (got < 0)
                return -1;
            zlib->next_in = cursor->input;
            zlib->avail_in = (unsigned)got;
        }
        if (at->ended && (!zlib->avail_in || *zlib->next_in != 0x1f))
            return 0;
        if (at->ended)
            inflateReset(zlib);
        unsigned offered = zlib->avail_in;
        int code = inflate(zlib, Z_NO_FLUSH);
        at->packed += offered - zlib->avail_in;
        at->ended = code == Z_STREAM_END;
        if (code != Z_OK && !at->ended) {
            *cause = offered ? "the compressed data is damaged; copy the file again"
                             : "the compressed data ends early; the file is cut off, so copy it again";
            return -1;
        }
    }
    at->unpacked += count - zlib->avail_out;
    return (ssize_t)(count - zlib->avail_out);
}

static ssize_t read_some(PmSeekable *seekable, Cursor *cursor, uint64_t offset, uint8_t *bytes, size_t count,
                         const char **cause)
{
    if (!seekable->marks)
        return pread(cursor->file, bytes, count, (off_t)offset);
    Mark *nearest = mark_before(seekable->marks, offset);
    if (!cursor->at || cursor->at->unpacked > offset || cursor->at->unpacked < nearest->unpacked) {
        g_clear_pointer(&cursor->at, free_mark);
        cursor->at = copy_mark(nearest);
    }
    for (;;) {
        uint64_t gap = offset - cursor->at->unpacked;
        ssize_t got =
            inflate_some(cursor, gap ? cursor->passed : bytes, MIN(gap ? gap : count, PIECE), cause);
        if (got > 0)
            leave_mark(seekable, cursor->at);
        if (got <= 0 || !gap)
            return got;
    }
}

ssize_t pm_seekable_read(PmSeekable *seekable, uint64_t offset, void *bytes, size_t count, GError **error)
{
    Cursor *cursor = own_cursor(seekable);
    const char *cause = NULL;
    size_t done = 0;
    ssize_t got = cursor ? 1 : -1;
    while (got > 0 && done < count) {
        got = read_some(seekable, cursor, offset + done, (uint8_t *)bytes + done, count - done, &cause);
        done += (size_t)MAX(got, 0);
    }
    if (got >= 0)
        return (ssize_t)done;
    pm_fail(error, "%s: %s%s", seekable->path,
            cause ? "" : "cannot be read: ", cause ? cause : g_strerror(errno));
    return -1;
}
