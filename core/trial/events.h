/* The events of a trial, numbered as they are met. With several workers that order is arbitrary, so no
 * result may depend on an event's number. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/trial/category.h"

#define PM_NO_EVENT UINT32_MAX

/* In a name as it is given, this sets the flag `throttled`. */
#define PM_THROTTLED_MARK " [THROTTLED]"

/* Before a routine's name, this makes the event of kind PM_KIND_BELOW_MPI. */
#define PM_BELOW_MPI_MARK "[BELOW MPI] "

/* Calls a root in a path, where the root's flat event cannot stand for it because it is called too. */
#define PM_ROOT_FRAME "<root>"

/* The names of deep paths would take far more than their input. So where the events `link_paths`, a path may
 * be named by this mark, the number of its caller's event, an arrow and its routine. */
#define PM_LINK_MARK "\1"

/* Flags, so that a set of kinds can be asked for. */
typedef enum {
    PM_KIND_FLAT = 1 << 0,      /* these add up to the run time */
    PM_KIND_PATH = 1 << 1,      /* a flat event under a chain of callers */
    PM_KIND_SAMPLE = 1 << 2,    /* a sampled source line */
    PM_KIND_OTHER = 1 << 3,     /* parameters, call sites, and what surrounds samples */
    PM_KIND_BELOW_MPI = 1 << 4, /* the part of a flat event that was sampled inside MPI calls */
} PmEventKind;

#define PM_ALL_KINDS (PM_KIND_FLAT | PM_KIND_PATH | PM_KIND_SAMPLE | PM_KIND_OTHER | PM_KIND_BELOW_MPI)

typedef struct {
    const char *name;
    const char *groups; /* interned; sorted and joined by '|' */
    PmEventKind kind;
    bool throttled;
    bool inclusive_unknown; /* it was merged from calls that may nest; such values are NAN */
    PmMeaning meaning;      /* not set for paths, which far outnumber routines; see pm_events_meaning */
} PmEvent;

typedef struct {
    GArray *list;
    unsigned kinds_wanted, kinds_seen;
    bool link_paths;
    bool all_flat;             /* the input has a single level, whatever its names look like */
    const char *region;        /* interned: the routine that --region has narrowed them to, or NULL */
    bool has_only_region_time; /* what runs inside that is not known */
    GHashTable *by_name;
    GStringChunk *names;
    size_t name_bytes;
    size_t sharers; /* beyond their first owner; each frees them */
    GMutex lock;
} PmEvents;

PmEvents *pm_events_new(unsigned kinds_wanted);
void pm_events_free(PmEvents *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmEvents, pm_events_free)

/* The number of the event with this name, once cleaned, or PM_NO_EVENT if its kind is not wanted, or
 * if it is new and the events are past their limits, for which pm_trial_finish then fails.
 * `groups` are joined by '|' and add to those it has. Workers may call this at the same time. */
uint32_t pm_events_intern(PmEvents *events, const char *name, const char *groups);

/* Adds an event whose name is clean and whose kind is known, gives it its meaning, and returns its number. */
uint32_t pm_events_add(PmEvents *events, PmEvent event);

/* The same for an event that has its meaning already. */
uint32_t pm_events_append(PmEvents *events, PmEvent event);

/* Does that, or makes one of it and the event of its name and kind. */
uint32_t pm_events_join(PmEvents *events, PmEvent event);

/* Of an event of any kind. A call path has that of its last routine, unless it was sampled inside MPI. */
PmMeaning pm_events_meaning(const PmEvents *events, const PmEvent *event);

bool pm_events_exceed_limits(const PmEvents *events);

/* Safe while other workers add events. */
PmEvent pm_events_get(PmEvents *events, uint32_t number);

/* By cleaned name; PM_NO_EVENT if there is none. */
uint32_t pm_events_find(const PmEvents *events, const char *name);

/* All event numbers, in the order of their names. */
uint32_t *pm_events_by_name(const PmEvents *events);

/* The names of the events of some kinds, which the events own. */
GPtrArray *pm_events_names(const PmEvents *events, unsigned kinds);

/* The flat event that one of kind PM_KIND_BELOW_MPI is a part of; PM_NO_EVENT for any other. */
uint32_t pm_events_whole_of(const PmEvents *events, const PmEvent *event);

/* The length of a mark such as "[SAMPLE] " before a routine's name, or 0. */
size_t pm_event_mark_length(const char *name);

/* For whoever cannot do without the inclusive value of an event that has `inclusive_unknown`. */
bool pm_fail_unknown_inclusive(const char *origin, const char *event, GError **error);

static inline size_t pm_events_count(const PmEvents *events)
{
    return events->list->len;
}

static inline PmEvent *pm_events_at(const PmEvents *events, size_t index)
{
    return &g_array_index(events->list, PmEvent, index);
}

/* In any letter case. The group MPI goes by the meaning, whatever the profile says. */
bool pm_event_in_group(const PmEvent *event, const char *group);

/* The one group that stands for the event where groups must add up to the run time. Interned. */
const char *pm_event_main_group(const PmEvent *event);
