#include "loaders/io/seekable.h"

#include <errno.h>
#include <fcntl.h>

#include "loaders/io/gunzip.h"

enum {
    PIECE = 1 << 16,
    FIRST_INTERVAL = 1 << 18,
    MOST_MARKS = 256,
};

struct PmSeekable {
    char *path;
    PmFile file;
    int serial;
    GPtrArray *marks; /* of PmGunzip; NULL unless it is gzipped */
    uint64_t interval, reached;
};

/* Where a worker last read. */
typedef struct {
    int serial;
    PmFile file;
    PmGunzip *at;
    uint8_t passed[PIECE];
} Cursor;

static void free_cursor(void *data)
{
    Cursor *cursor = data;
    close(cursor->file);
    g_clear_pointer(&cursor->at, pm_gunzip_free);
    g_free(cursor);
}

PmSeekable *pm_seekable_new(const char *path, PmFile file, bool gzipped)
{
    static int serials;
    PmSeekable *seekable = g_new(PmSeekable, 1);
    *seekable = (PmSeekable){g_strdup(path), file, ++serials, .interval = FIRST_INTERVAL};
    if (gzipped) {
        seekable->marks = g_ptr_array_new_with_free_func((GDestroyNotify)pm_gunzip_free);
        g_ptr_array_add(seekable->marks, pm_gunzip_new("", 0));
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

static PmGunzip *mark_before(const GPtrArray *marks, uint64_t offset)
{
    size_t index = marks->len - 1;
    while (pm_gunzip_unpacked(marks->pdata[index]) > offset)
        index--;
    return marks->pdata[index];
}

/* When there are too many marks, every second one goes. */
static void leave_mark(PmSeekable *seekable, PmGunzip *at)
{
    uint64_t offset = pm_gunzip_unpacked(at);
    if (offset <= seekable->reached)
        return;
    seekable->reached = offset;
    if (offset < pm_gunzip_unpacked(mark_before(seekable->marks, offset)) + seekable->interval)
        return;
    g_ptr_array_add(seekable->marks, pm_gunzip_copy(at));
    if (seekable->marks->len <= MOST_MARKS)
        return;
    for (unsigned i = 1; i < seekable->marks->len; i++)
        g_ptr_array_remove_index(seekable->marks, i);
    seekable->interval *= 2;
}

static ssize_t inflate_at(PmSeekable *seekable, Cursor *cursor, uint64_t offset, uint8_t *bytes, size_t count,
                          GError **error)
{
    PmGunzip *nearest = mark_before(seekable->marks, offset);
    uint64_t position = cursor->at ? pm_gunzip_unpacked(cursor->at) : UINT64_MAX;
    if (position > offset || position < pm_gunzip_unpacked(nearest)) {
        g_clear_pointer(&cursor->at, pm_gunzip_free);
        cursor->at = pm_gunzip_copy(nearest);
        lseek(cursor->file, (off_t)pm_gunzip_packed(nearest), SEEK_SET);
    }
    for (;;) {
        uint64_t gap = offset - pm_gunzip_unpacked(cursor->at);
        ssize_t got = pm_gunzip_read(cursor->at, cursor->file, gap ? cursor->passed : bytes,
                                     MIN(gap ? gap : count, PIECE), error);
        if (got > 0)
            leave_mark(seekable, cursor->at);
        if (got <= 0 || !gap)
            return got;
    }
}

ssize_t pm_seekable_read(PmSeekable *seekable, uint64_t offset, void *bytes, size_t count, GError **error)
{
    Cursor *cursor = own_cursor(seekable);
    g_autoptr(GError) fault = NULL;
    size_t done = 0;
    ssize_t got = cursor ? 1 : -1;
    while (got > 0 && done < count) {
        uint8_t *space = (uint8_t *)bytes + done;
        got = seekable->marks ? inflate_at(seekable, cursor, offset + done, space, count - done, &fault)
                              : pread(cursor->file, space, count - done, (off_t)(offset + done));
        done += (size_t)MAX(got, 0);
    }
    if (got >= 0)
        return (ssize_t)done;
    if (fault)
        pm_fail(error, "%s: %s", seekable->path, fault->message);
    else
        pm_fail(error, "%s: cannot be read: %s", seekable->path, g_strerror(errno));
    return -1;
}
