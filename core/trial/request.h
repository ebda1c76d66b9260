/* A request tells a loader which metrics, events, fields and threads a command needs, so that it builds
 * nothing else. */
#pragma once

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/trial/threads.h"
#include "core/trial/timeline.h"
#include "core/trial/values.h"

/* How much an input tells; each includes the ones before it. */
typedef enum {
    PM_DETAIL_RUN_TIME,
    PM_DETAIL_STATISTICS, /* see core/trial/rank_summary.h */
    PM_DETAIL_THREADS,
} PmDetail;

/* What a command does with events, besides adding them up to the run time. */
typedef enum {
    PM_EVENTS_NEEDED, /* an input that cannot give them is an error */
    PM_EVENTS_IF_ANY,
    PM_EVENTS_UNUSED,
} PmEventUse;

/* How the events are changed once they are loaded; see core/rewrite/rewrite.h. Any member may be NULL. */
typedef struct {
    const GPtrArray *renames, *categories; /* of PmEventRule */
    PmPattern *region;
    const GPtrArray *excluded; /* of PmPattern */
    bool chooses_events;       /* the user has named some, or a level */
} PmRewrite;

typedef struct {
    const char *metric;               /* as typed; NULL for the default */
    const GPtrArray *further_metrics; /* as typed; may be NULL */
    bool totals_suffice;              /* an input that has PmTotals at hand may give those alone */
    bool statistics_suffice;          /* otherwise a trial with PM_DETAIL_STATISTICS is refused */
    bool all_metrics;
    bool thread_extras; /* see PmThreadExtras */
    bool gpus;          /* see PmTrial; it needs `thread_extras` */
    PmFields by_thread, summed;
    PmRewrite rewrite;
    PmEventUse event_use;
    unsigned kinds;                /* of PmEventKind */
    const GArray *ranks, *threads; /* of PmRange; NULL for all */
    PmSide side;
    PmTimeRequest time;
    size_t sample;       /* if not 0, about this many of those threads are enough */
    GHashTable *storage; /* the PmStorage of events by name, where it is not PM_STORE_CELLS; may be NULL */
    bool sums_suffice;   /* a loader may keep no cells by thread; see `only_sums` in PmValues */
    bool links_paths;    /* call paths may be named as PM_LINK_MARK says */
    bool may_spill;      /* with pm_request_everything: the command copes with pm_values_spill */
    bool skip_damaged;
    bool one_run;                 /* a folder's files are of one run, whatever they say */
    bool unmasked;                /* the caller masks the secrets in metadata itself */
    const GPtrArray *series_keys; /* whose values stay distinct though masked; may be NULL */
    double time_unit;             /* in seconds, of an input that states none; 0 to guess */
    char decimal_mark;            /* of CSV input; 0 to go by the file */
    const char *table;            /* the one to read, where a file holds several; NULL for all */
    bool lists_tables;            /* each table of a file is a trial that describes it */
    const GPtrArray *extractions; /* of --extract, as typed; may be NULL */
    const char *count_column;     /* of a timing table; NULL to go by the header */
    bool count_optional;          /* a timing table that names no count has runs of one core */
    bool lists_failed;            /* a log's run that failed is wanted even if it has no timers, or no time */
    bool keeps_failed;      /* a row without a result is a trial too, whose `status` says that it failed */
    const char *named_keys; /* those that the user chooses or parts runs by, as "a|b"; may be NULL */
} PmRequest;

static inline PmEventUse pm_request_event_use(const PmRequest *request)
{
    return request->rewrite.chooses_events ? PM_EVENTS_NEEDED : request->event_use;
}

/* A loader neither joins nor drops rows by such a key. */
static inline bool pm_request_names_key(const PmRequest *request, const char *key)
{
    return request->named_keys && pm_word_index(key, request->named_keys) >= 0;
}

/* Every value of every metric and kind of event, and all that is known of the threads. */
static inline void pm_request_everything(PmRequest *request)
{
    request->all_metrics = request->thread_extras = true;
    request->by_thread = request->summed = PM_ALL_FIELDS;
    request->kinds = PM_ALL_KINDS;
    request->side = PM_SIDE_ALL;
}

static inline bool pm_request_selects(const PmRequest *request, const PmThread *thread)
{
    return pm_ranges_contain(request->ranks, thread->rank) &&
           pm_ranges_contain(request->threads, thread->thread);
}
