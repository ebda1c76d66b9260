/* The global definitions of an OTF2 trace, which say what the ids in its events stand for. */
#pragma once

#include "core/trial/threads.h"
#include "loaders/formats/otf2/archive.h"

typedef struct {
    OTF2_StringRef name;
    const char *group;
    bool is_named; /* for the folding: it has a number among the names of the piece */
    uint32_t number;
} PmOtf2Region;

typedef struct {
    OTF2_RegionRef region;
    OTF2_CallingContextRef parent;
    uint32_t node; /* for the folding; PM_NO_NODE at first */
} PmOtf2Context;

typedef struct {
    OTF2_StringRef name, unit;
    double scale;
    bool accumulates;
    bool is_counter; /* it accumulates, and threads record it with their events */
    uint32_t metric; /* for the folding: its number in the piece, or 0 if it is not wanted */
} PmOtf2Member;

typedef struct {
    OTF2_LocationRef id;
    OTF2_StringRef name;
    OTF2_LocationGroupRef group;
    uint64_t events;
    PmThread thread;
} PmOtf2Location;

/* The tables are by id. */
typedef struct {
    double ticks_per_second;
    uint64_t start, length; /* in ticks */
    GPtrArray *locations;   /* those that are threads, in ascending order of these */
    GPtrArray *members;
    GHashTable *regions, *contexts;
    GHashTable *classes; /* each a GPtrArray of its members */
    GHashTable *strings, *communicators, *groups;
    GArray *world; /* the location of each MPI rank; NULL without MPI */
} PmOtf2Definitions;

PmOtf2Definitions *pm_otf2_definitions_read(PmOtf2Archive *archive, const char *origin, GError **error);
void pm_otf2_definitions_free(PmOtf2Definitions *definitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmOtf2Definitions, pm_otf2_definitions_free)

static inline void *pm_otf2_find(GHashTable *table, uint32_t id)
{
    return g_hash_table_lookup(table, GUINT_TO_POINTER(id));
}

/* "" if it is not defined. */
const char *pm_otf2_string(const PmOtf2Definitions *definitions, OTF2_StringRef id);

/* The trial's rank of the process that `own_rank` knows as `peer` in a communicator, or -1. */
int pm_otf2_peer(const PmOtf2Definitions *definitions, OTF2_CommRef communicator, int own_rank,
                 uint32_t peer);

/* The number of processes in a communicator; 0 if it is not defined. */
uint32_t pm_otf2_communicator_size(const PmOtf2Definitions *definitions, OTF2_CommRef communicator);
