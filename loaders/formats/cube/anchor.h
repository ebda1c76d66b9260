/* Parses the anchor.xml of a .cubex file, which defines its metrics, call tree and threads. All texts are
 * interned, and "" where the file has none. */
#pragma once

#include "core/trial/threads.h"
#include "loaders/build/call_tree.h"
#include "loaders/formats/cube/members.h"

typedef struct {
    int id;
    const char *name, *type, *value_type, *unit;
    bool hidden;
} PmCubeMetric;

typedef struct {
    int id;
    uint32_t parent;  /* PM_NO_NODE for a root */
    uint32_t node;    /* in the call tree; PM_NO_NODE for the stub of a task */
    bool holds_tasks; /* its values are no part of its parent's */
} PmCubeCall;

typedef struct {
    PmThread thread;
    int id, group, machine_part; /* the last two are ids that a topology may place instead */
    const char *full_host;       /* with the names of the parts around it; interned */
} PmCubeLocation;

/* A pair of metadata for the locations that have this id. */
typedef struct {
    enum {
        PM_CUBE_LOCATION,
        PM_CUBE_GROUP,
        PM_CUBE_MACHINE_PART,
        PM_CUBE_OWNERS,
    } owner;
    int id;
    PmPair pair;
} PmCubeExtra;

typedef struct {
    GArray *metrics;
    GArray *calls;     /* in the order of the document, so a parent comes before its children */
    GArray *locations; /* in the order of their threads; the ids are 0, 1, ... in some order */
    GArray *extras;    /* empty unless they were asked for */
    PmCallTree *tree;
} PmCubeAnchor;

/* Adds the trial's pairs to `metadata`, and the routines and call paths to `events`. */
PmCubeAnchor *pm_cube_anchor_read(const PmCubeMembers *members, PmMetadata *metadata, PmEvents *events,
                                  bool with_extras, GError **error);
void pm_cube_anchor_free(PmCubeAnchor *anchor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCubeAnchor, pm_cube_anchor_free)

static inline const PmCubeCall *pm_cube_call(const PmCubeAnchor *anchor, size_t index)
{
    return &g_array_index(anchor->calls, PmCubeCall, index);
}
