/* A trial's call paths and roots as means over its threads. Their exclusive values hold its time once. */
#pragma once

#include "core/base/numbering.h"
#include "core/view/view.h"

/* Frames in a row, as the last of them and those before it. Equal rows are one object. */
typedef struct PmFrames {
    const struct PmFrames *head; /* NULL if there is one frame */
    const char *leaf;            /* interned */
    size_t length;
    bool recurs;             /* the leaf is in the head too */
    struct PmCallPath *path; /* NULL if they are no path, but only start one */
} PmFrames;

typedef struct PmCallPath {
    const PmFrames *frames;
    const PmFrames
        *tail; /* without the first frame, if the path may be cut and its callees be recorded under that */
    uint32_t event;                     /* that names it, or PM_NO_EVENT */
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
    GPtrArray *all_frames;
    PmNumbering frame_numbers;  /* by head and leaf */
    GHashTable *routines;       /* the set of their leaves */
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

/* "a => b". */
char *pm_frames_name(const PmFrames *frames);
