/* The tar container of a .cubex file. Some releases of its writer get the checksums wrong, which libarchive
 * does not forgive, so the headers are read here. */
#pragma once

#include "loaders/io/stream.h"

#define PM_CUBE_ANCHOR "anchor.xml"
#define PM_CUBE_ADVICE "; copy or record it again"

typedef struct {
    uint64_t offset, size;
} PmCubeMember;

typedef struct {
    const char *path;
    PmFile file;
    GHashTable *by_name;
} PmCubeMembers;

/* True for a tar file with a member of a CUBE file near its start. Consumes nothing. */
bool pm_cube_members_probe(PmStream *stream);

/* Reads the headers alone. Fails unless there is an anchor. */
PmCubeMembers *pm_cube_members_list(PmStream *stream, const char *path, GError **error);
void pm_cube_members_free(PmCubeMembers *members);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCubeMembers, pm_cube_members_free)

/* The member ID.ENDING of a metric, or NULL. */
const PmCubeMember *pm_cube_member(const PmCubeMembers *members, int id, const char *ending);
