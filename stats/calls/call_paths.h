/* A trial's call paths and roots as means over its threads. Their exclusive values hold its time once. */
#pragma once

#include "core/view/view.h"

typedef struct {
    char *name;
    const char **frames; /* interned; the outermost first */
    size_t length;
    const char *category;               /* NULL if the input has no row for its routine */
    double calls, exclusive, inclusive; /* NAN if not known */
    bool encloses_nothing;              /* a routine in a phase, whose callees are listed beside it */
    bool is_remainder; /* a root that is called too, and has what its paths leave of its flat values */
} PmCallPath;

typedef enum {
    PM_PATHS_OF_CALLS,
    PM_PATHS_OF_PHASES, /* "phase => routine", at any call depth */
    PM_PATHS_OF_SAMPLES,
} PmPathsKind;

typedef struct {
    GPtrArray *list; /* in an order that depends on the data alone */
    GHashTable *by_name;
    GHashTable *flat_inclusive; /* a double for each interned name of a timer */
    PmPathsKind kind;
    size_t longest;
    double total;
    const char *label, *unit;
} PmCallPaths;

/* What to load. Of the selection, only the metric, the threads and --level sample count. */
PmRequest pm_call_paths_request(PmRequest request, const PmSelection *selection);

PmCallPaths *pm_call_paths_new(PmTrial *trial, const PmSelection *selection, GError **error);
void pm_call_paths_free(PmCallPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCallPaths, pm_call_paths_free)

/* The name of the path without its last frame, whose callees it is one of. "" for a root. */
char *pm_call_path_head(const PmCallPath *path);

/* The name without the first frame, if the callees of the path may be recorded under that; else NULL. */
const char *pm_call_path_tail(const PmCallPaths *paths, const PmCallPath *path);

static inline const char *pm_call_path_leaf(const PmCallPath *path)
{
    return path->frames[path->length - 1];
}
