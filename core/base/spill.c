#include "core/base/spill.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/memory.h"

void *pm_spillable_new(size_t bytes)
{
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        pm_out_of_memory();
    pm_prefer_large_pages(block, bytes);
    return block;
}

void pm_spillable_free(void *block, size_t bytes)
{
    munmap(block, bytes);
}

/* Other users need the folder too, and the store may be on the same disk. */
static bool has_room(int file)
{
    const double least_free = 4e9;
    struct statvfs status;
    return fstatvfs(file, &status) == 0 && (double)status.f_bavail * (double)status.f_frsize > least_free;
}

bool pm_spill(void *block, size_t bytes)
{
    int file = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool is_written = has_room(file) && write(file, block, bytes) == (ssize_t)bytes;
    /* A mapping that fails may have taken the old one with it. */
    if (is_written && mmap(block, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0) != block)
        pm_out_of_memory();
    close(file);
    return is_written;
}

void pm_spill_again(void *block, size_t bytes)
{
    madvise(block, bytes, MADV_DONTNEED);
}
