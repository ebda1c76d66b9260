/* Tar files as directories. Once one is mounted, its members have the paths ARCHIVE/MEMBER, which
 * pm_stream_open, pm_listing_read and pm_path_status understand. */
#pragma once

#include <sys/stat.h>

#include "loaders/io/stream.h"

typedef struct PmArchive PmArchive;

typedef struct {
    PmArchive *archive;
    mode_t type; /* S_IFREG, S_IFDIR, or S_IFLNK for whatever cannot be read */
    uint64_t offset, size;
    GPtrArray *names; /* of a directory's members */
} PmMember;

/* Lists the tar file that `stream` has only peeked at, and keeps the list until the program ends. A regular
 * file is read again at `path` when a member is needed. Not for workers. */
bool pm_archive_mount(const char *path, PmStream *stream, bool is_regular, GError **error);

/* For a program whose files change between its inputs. No member may be in use. */
void pm_archive_unmount_all(void);

/* NULL if the path leads to no member of a mounted archive. */
const PmMember *pm_archive_find(const char *path);

/* `name` is that of a member in the directory. */
const PmMember *pm_member_in(const PmMember *directory, const char *name);

/* True if reading members out of the archive's order is slow. */
bool pm_member_is_gzipped(const PmMember *member);

/* Reads a part of a regular member. Workers may call this at the same time. */
bool pm_member_read(const PmMember *member, uint64_t offset, void *bytes, size_t count, GError **error);

/* A scratch file with at most `most` bytes of a regular member, or -1. */
PmFile pm_member_copy(const PmMember *member, uint64_t most, GError **error);

/* stat(), for members too: their type, size and identity. */
bool pm_path_status(const char *path, struct stat *status);

/* S_IFREG, S_IFDIR or the like; 0 if there is no such path. */
mode_t pm_path_type(const char *path);

/* For a path that was found and not named. Fails for a pipe or a device, whose reading might never end, and
 * for a member that cannot be read. */
bool pm_path_check_plain(const char *path, GError **error);
