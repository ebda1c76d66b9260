/* What a trial's call paths tell of which calls run inside which routines.
 *
 * A profiler may keep only the last few routines of each path. The calls further up are then found by joining
 * paths that overlap, and some paths may have been reached in several ways.
 */
#pragma once

#include "core/trial/trial.h"

typedef enum {
    PM_OUTSIDE = 1,
    PM_INSIDE = 2,
    PM_EITHER = PM_OUTSIDE | PM_INSIDE, /* some of its calls, and the paths do not tell which */
} PmWhere;

typedef struct PmPathHead PmPathHead;

typedef struct {
    uint32_t event;
    uint32_t routine;  /* the flat event of its last frame, or PM_NO_EVENT */
    GPtrArray *frames; /* interned names; the outermost first */
    PmPathHead *head;  /* NULL unless the path may be cut */
} PmNestedPath;

typedef struct {
    bool has_callees;   /* it has more inclusive than exclusive value, or there are no inclusive values */
    bool lists_callees; /* some path goes on from this routine */
    bool is_root;       /* no path holds some of this routine's calls */
} PmEventFacts;

typedef struct {
    GArray *paths;       /* of PmNestedPath, by name */
    PmEventFacts *facts; /* by event */
    double *inclusive;   /* by event: over all threads, in the first metric that has such values */
    size_t longest;
    GHashTable *heads;
    unsigned search;
} PmNesting;

PmNesting *pm_nesting_new(const PmTrial *trial);
void pm_nesting_free(PmNesting *nesting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmNesting, pm_nesting_free)

static inline const PmNestedPath *pm_nesting_path(const PmNesting *nesting, size_t index)
{
    return &g_array_index(nesting->paths, PmNestedPath, index);
}

static inline const char *pm_nested_leaf(const PmNestedPath *path)
{
    return path->frames->pdata[path->frames->len - 1];
}

/* Where the calls of a path run with respect to the routine of an interned name. If `renamed` is not NULL, it
 * maps each frame to the name that counts. */
PmWhere pm_nesting_where(PmNesting *nesting, const PmNestedPath *path, const char *routine,
                         GHashTable *renamed);

/* The same for the callers that the path does not name. */
PmWhere pm_nesting_where_above(PmNesting *nesting, const PmNestedPath *path, const char *routine,
                               GHashTable *renamed);

/* True if there are such callers. */
bool pm_nesting_is_cut(const PmNestedPath *path);
