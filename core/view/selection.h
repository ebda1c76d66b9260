/* The user's choice of metric, events, level and threads. One selection serves all trials of a command. */
#pragma once

#include "core/base/pattern.h"
#include "core/trial/request.h"

typedef enum {
    PM_LEVEL_FLAT,
    PM_LEVEL_CALLPATH,
    PM_LEVEL_PHASE,
    PM_LEVEL_SAMPLE,
    PM_LEVEL_GROUP,
    PM_LEVEL_CATEGORY,
} PmLevel;

#define PM_LEVEL_NAMES "flat|callpath|phase|sample|group|category"
#define PM_VALUE_NAMES "exclusive|inclusive|calls"

typedef struct {
    const char *metric; /* NULL for the default */
    PmField value;
    PmLevel level;
    GPtrArray *events, *excluded, *groups; /* of PmPattern */
    GPtrArray *renames, *categories; /* of PmEventRule; these and the region apply as a trial is loaded */
    PmPattern *region;
    size_t top;              /* 0 if not given */
    double min_percent;      /* NAN if not given */
    GArray *ranks, *threads; /* of PmRange; NULL for all */
    PmSide side;
    bool mean_time;  /* a run takes as long as its mean thread, not its slowest */
    bool splits_mpi; /* at the flat level, what a routine spends below MPI calls is an event of its own */
} PmSelection;

/* The routines of a group or a category call one another. */
static inline bool pm_level_has_inclusive(PmLevel level)
{
    return level != PM_LEVEL_GROUP && level != PM_LEVEL_CATEGORY;
}

PmSelection *pm_selection_new(void);
void pm_selection_free(PmSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmSelection, pm_selection_free)

/* What to load for a view that has `by_thread` for each thread and `summed` as means. */
PmRequest pm_selection_request(const PmSelection *selection, PmFields by_thread, PmFields summed);

/* True if the user has said which events to keep, or how many. */
bool pm_selection_limits_events(const PmSelection *selection);

/* True if the selection means nothing to an input that has only run times. */
bool pm_selection_needs_events(const PmSelection *selection);

/* True if it leaves a trial's PmTotals as they are. */
bool pm_selection_keeps_totals(const PmSelection *selection);

/* After the last trial: fails if a pattern matched in none of them. */
bool pm_selection_check_patterns(const PmSelection *selection, GError **error);
