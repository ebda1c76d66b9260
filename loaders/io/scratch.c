#include "loaders/io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "core/base/limits.h"

enum {
    LARGEST_IN_MEMORY = 8 << 20
};

static bool refuse(const char *owner, GError **error)
{
    const char *cause = g_strerror(errno);
    return pm_fail(error, "%s: needs a temporary file in %s: %s; set TMPDIR to a folder with room", owner,
                   g_get_tmp_dir(), cause);
}

static bool check_size(uint64_t size, const char *owner, GError **error)
{
    return size <= (uint64_t)PM_LARGEST_SCRATCH_GB << 30 ||
           pm_fail(error, "%s: needs a temporary file of over %d GB, which is the limit; unpack it first",
                   owner, PM_LARGEST_SCRATCH_GB);
}

PmFile pm_scratch_open(uint64_t size, const char *owner, GError **error)
{
    if (size != UINT64_MAX && !check_size(size, owner, error))
        return -1;
    PmFile file = size <= LARGEST_IN_MEMORY ? memfd_create("perfmine", MFD_CLOEXEC) : -1;
    if (file >= 0)
        return file;
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "perfmine-XXXXXX", NULL);
    file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        refuse(owner, error);
    else
        unlink(path);
    return file;
}

bool pm_scratch_write(PmFile scratch, const void *bytes, size_t count, const char *owner, GError **error)
{
    if (!check_size((uint64_t)lseek(scratch, 0, SEEK_CUR) + count, owner, error))
        return false;
    for (size_t done = 0; done < count;) {
        ssize_t written = write(scratch, (const char *)bytes + done, count - done);
        if (written <= 0)
            return refuse(owner, error);
        done += (size_t)written;
    }
    return true;
}

bool pm_read_at(PmFile file, uint64_t offset, void *bytes, size_t count, const char *owner, GError **error)
{
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(file, (char *)bytes + done, count - done, (off_t)(offset + done));
        if (got <= 0)
            return pm_fail(error, "%s: cannot be read: %s", owner, got ? g_strerror(errno) : "it ends early");
        done += (size_t)got;
    }
    return true;
}
