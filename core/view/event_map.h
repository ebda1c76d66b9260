/* Maps each event of a trial to the entry of a view that it counts towards, given --level and the patterns.
 */
#pragma once

#include "core/trial/trial.h"
#include "core/view/selection.h"

typedef struct {
    uint32_t entry;      /* the entry that it adds to, or PM_NO_EVENT */
    bool exclusive_only; /* its calls and inclusive value are no part of the entry's */
    bool in_thread_time;
    bool in_thread_calls; /* under a region only its own count, so that time/calls is the time of one */
    uint32_t part_of;     /* the event whose values include this one's, or PM_NO_EVENT */
} PmEventTarget;

/* An entry is what a table calls an event: a routine, a call path, a sample, a phase, a group or a category.
 */
typedef struct {
    const char *name, *groups;
    PmMeaning meaning;
} PmEntry;

typedef struct {
    PmEventTarget *targets; /* by event */
    GArray *entries;
    bool merges; /* several events may add to one entry */
} PmEventMap;

PmEventMap *pm_event_map_new(const PmTrial *trial, PmSelection *selection, GError **error);
void pm_event_map_free(PmEventMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmEventMap, pm_event_map_free)
