#include "loaders/io/open.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "loaders/io/archive.h"

enum {
    LARGEST_PROBE = 1 << 20
};

static PmStream *open_path(const char *path, uint64_t most, GError **error)
{
    if (strcmp(path, "-") == 0)
        return pm_stream_adopt(dup(STDIN_FILENO), "standard input", error);
    const PmMember *member = pm_archive_find(path);
    if (!member || member->type == S_IFDIR)
        return pm_stream_adopt(open(path, O_RDONLY | O_CLOEXEC), path, error);
    PmFile copy = pm_path_check_plain(path, error) ? pm_member_copy(member, most, error) : -1;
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
