/* Whatever the paths suggest, the events that are taken to be inside must add up to the region's own
 * inclusive value, thread by thread. */
#include "core/rewrite/region.h"

#include <math.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/rewrite/nesting.h"
#include "core/rewrite/remap.h"
#include "core/trial/rank_summary.h"

/* The part of the region by which its events may miss it: if paths place them, and if only the sum does. */
#define TOLERANCE 1e-3
#define EXACT 1e-9

typedef struct {
    PmTrial *trial;
    PmNesting *nesting;
    uint32_t event;
    const char *name; /* interned */
    bool *inside;     /* by event: those whose exclusive values make up the region */
    bool is_cut;      /* some path is only partly inside */
} Region;

static bool pick_region(Region *region, PmPattern *pattern, GError **error)
{
    const PmEvents *events = region->trial->events;
    g_autoptr(GPtrArray) names = pm_events_names(events, PM_KIND_FLAT);
    size_t picked;
    if (!pm_pattern_pick(pattern, names, region->trial->origin, &picked, error))
        return false;
    region->name = pm_intern(names->pdata[picked]);
    region->event = pm_events_find(events, region->name);
    if (!(region->trial->fields & PM_FIELD(PM_INCLUSIVE)))
        return pm_fail(error, "%s: has no inclusive values; leave out --region", region->trial->origin);
    return !pm_events_at(events, region->event)->inclusive_unknown ||
           pm_fail_unknown_inclusive(region->trial->origin, region->name, error);
}

static void mark_inside(Region *region)
{
    const PmEvents *events = region->trial->events;
    PmNesting *nesting = region->nesting;
    for (size_t i = 0; i < nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(nesting, i);
        if (path->routine == region->event || path->routine == PM_NO_EVENT)
            continue;
        PmWhere where = pm_nesting_where(nesting, path, region->name, NULL);
        region->inside[path->event] = where == PM_INSIDE;
        region->is_cut |= where == PM_EITHER;
    }
    /* Without paths, a region such as main may still hold all but the routines around it. */
    bool may_hold_all =
        !nesting->paths->len && nesting->facts[region->event].has_callees && nesting->inclusive;
    for (size_t e = 0; may_hold_all && e < pm_events_count(events); e++)
        region->inside[e] = pm_events_at(events, e)->kind == PM_KIND_FLAT &&
                            nesting->inclusive[e] <= nesting->inclusive[region->event];
    region->inside[region->event] = true;
}

/* Of one thread: the region's inclusive value, and what the marked events leave of it. */
typedef struct {
    double whole, rest;
    bool ran;
} Balance;

static Balance balance_row(const PmValues *values, const PmRow *row, uint32_t region, const bool *marked)
{
    Balance balance = {0};
    for (size_t i = 0; i < row->count; i++) {
        if (row->events[i] == region) {
            balance.whole = pm_row_field(values, row, PM_INCLUSIVE)[i];
            balance.ran = true;
        }
        balance.rest -= marked[row->events[i]] ? row->cells[i] : 0;
    }
    balance.rest += balance.whole;
    return balance;
}

enum {
    WHOLE,
    MISSING,
    SURPLUS,
    THREADS,
    SUM_COUNT,
};

typedef struct {
    const Region *region;
    const PmValues *values;
} BalanceJob;

static void fold_balances(const void *data, size_t begin, size_t end, double *sums)
{
    const BalanceJob *job = data;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_values_row(job->values, job->region->trial->share.first + t);
        Balance balance = balance_row(job->values, row, job->region->event, job->region->inside);
        sums[WHOLE] += fabs(balance.whole);
        sums[balance.rest < 0 ? SURPLUS : MISSING] += fabs(balance.rest);
        sums[THREADS] += balance.ran;
    }
}

static PmValues *values_with_inclusive(const PmTrial *trial, size_t metric)
{
    PmValues *values = pm_trial_metric(trial, metric)->values;
    return values && values->by_thread & PM_FIELD(PM_INCLUSIVE) ? values : NULL;
}

static const char *explain_gap(const Region *region, const double *sums)
{
    if (!region->nesting->paths->len)
        return "has no call paths; record them, in TAU with TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100";
    if (sums[SURPLUS] > sums[MISSING])
        return "gives the routines in it more than it has itself; record timers that nest, and see 'perfmine "
               "tree'";
    return region->is_cut
               ? "has paths that are cut short; record whole ones, in TAU with TAU_CALLPATH_DEPTH=100"
               : "has paths for only part of it; record them all, in TAU with TAU_CALLPATH=1 "
                 "TAU_CALLPATH_DEPTH=100";
}

/* NULL if the marked events make up the region in every metric. */
static const char *find_gap(const Region *region, size_t *threads)
{
    const PmTrial *trial = region->trial;
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmValues *values = values_with_inclusive(trial, m);
        if (!values)
            continue;
        double sums[SUM_COUNT];
        pm_reduce(trial->share, SUM_COUNT, 0, fold_balances, &(BalanceJob){region, values}, sums);
        *threads = MAX(*threads, (size_t)sums[THREADS]);
        if (!(sums[MISSING] + sums[SURPLUS] <=
              (region->nesting->paths->len ? TOLERANCE : EXACT) * sums[WHOLE]))
            return explain_gap(region, sums);
    }
    return NULL;
}

/* The index of the region's first frame in a path, or the path's length. */
static size_t find_frame(const GPtrArray *frames, size_t from, const char *name)
{
    while (from < frames->len && frames->pdata[from] != name)
        from++;
    return from;
}

/* How many of an inside path's frames lie above the region. */
static size_t frames_above(const Region *region, const PmNestedPath *path)
{
    size_t first = find_frame(path->frames, 0, region->name);
    bool starts_inside = first == path->frames->len ||
                         pm_nesting_where_above(region->nesting, path, region->name, NULL) == PM_INSIDE;
    return starts_inside ? 0 : first;
}

/* Those of the region's calls that nothing inside it made are its root, which needs a path only if there are
 * others. */
static void copy_paths(const Region *region, PmRemap *remap)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(uint32_t));
    bool recurs = false;
    for (size_t i = 0; i < region->nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(region->nesting, i);
        bool is_region = path->routine == region->event;
        if (is_region && pm_nesting_where(region->nesting, path, region->name, NULL) != PM_INSIDE) {
            g_array_append_val(entries, path->event);
        } else if (is_region || region->inside[path->event]) {
            size_t above = frames_above(region, path);
            g_autofree char *name = pm_name_of_frames((const char *const *)path->frames->pdata + above,
                                                      path->frames->len - above);
            pm_remap_copy(remap, path->event, name);
            recurs |= is_region;
        }
    }
    g_autofree char *root = pm_name_of_frames((const char *const[]){PM_ROOT_FRAME, region->name}, 2);
    for (size_t i = 0; recurs && i < entries->len; i++)
        pm_remap_copy(remap, g_array_index(entries, uint32_t, i), root);
}

/* Whether a path's calls are inside other calls of its routine that are themselves in the region. */
static PmWhere find_recursion(const Region *region, const PmNestedPath *path)
{
    const char *leaf = pm_nested_leaf(path);
    size_t above = frames_above(region, path);
    if (find_frame(path->frames, above, leaf) + 1 < path->frames->len)
        return PM_INSIDE;
    if (find_frame(path->frames, 0, leaf) < above &&
        pm_nesting_where_above(region->nesting, path, region->name, NULL) == PM_EITHER)
        return PM_EITHER;
    return pm_nesting_where_above(region->nesting, path, leaf, NULL) == PM_OUTSIDE ? PM_OUTSIDE : PM_EITHER;
}

/* A routine that runs nowhere else keeps its flat values, and any other gets those of its paths inside. */
static void copy_routines(const Region *region, PmRemap *remap)
{
    const PmEvents *events = region->trial->events;
    size_t count = pm_events_count(events);
    g_autofree unsigned *where = g_new0(unsigned, count + 1);
    for (size_t i = 0; i < region->nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(region->nesting, i);
        if (path->routine != PM_NO_EVENT)
            where[path->routine] |= (region->inside[path->event] ? PM_INSIDE : PM_OUTSIDE) |
                                    (region->nesting->facts[path->routine].is_root ? PM_OUTSIDE : 0);
    }
    g_autofree uint32_t *order = pm_events_by_name(events);
    for (size_t i = 0; i < count; i++) {
        const PmEvent *event = pm_events_at(events, order[i]);
        uint32_t whole = pm_events_whole_of(events, event), routine = whole == PM_NO_EVENT ? order[i] : whole;
        if (event->kind != PM_KIND_PATH && (region->inside[routine] || where[routine] == PM_INSIDE))
            pm_remap_copy(remap, order[i], event->name);
    }
    for (size_t i = 0; i < region->nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(region->nesting, i);
        if (region->inside[path->event] && where[path->routine] != PM_INSIDE)
            pm_remap_add_path(remap, path, find_recursion(region, path));
    }
}

/* What no event holds goes into each row's rest, so that a thread's time is the region's. */
static void complete_times(PmTrial *trial)
{
    const PmEvents *events = trial->events;
    uint32_t region = pm_events_find(events, events->region);
    g_autofree bool *is_flat = g_new0(bool, pm_events_count(events) + 1);
    for (size_t e = 0; e < pm_events_count(events); e++)
        is_flat[e] = pm_events_at(events, e)->kind == PM_KIND_FLAT;
    for (size_t m = 0; m < trial->metrics->len; m++) {
        PmValues *values = values_with_inclusive(trial, m);
        if (!values)
            continue;
        values->slowest = pm_extremes_of(values, region).inclusive_max;
        for (size_t t = 0; t < values->rows->len; t++) {
            PmRow *row = pm_values_row(values, t);
            double rest = balance_row(values, row, region, is_flat).rest;
            row->rest = events->has_only_region_time ? rest : MAX(rest, 0);
        }
    }
}

bool pm_trial_narrow(PmTrial *trial, const PmRequest *request, GError **error)
{
    Region region = {.trial = trial};
    if (!pick_region(&region, request->rewrite.region, error))
        return false;
    g_autoptr(PmNesting) nesting = pm_nesting_new(trial);
    g_autofree bool *inside = g_new0(bool, pm_events_count(trial->events) + 1);
    region.nesting = nesting;
    region.inside = inside;
    PmEventUse need = pm_request_event_use(request);
    mark_inside(&region);
    size_t threads = 0;
    const char *gap = find_gap(&region, &threads);
    if (gap && need == PM_EVENTS_NEEDED)
        return pm_fail(error, "%s: does not tell which events run inside --region %s, as it %s",
                       trial->origin, request->rewrite.region->text, gap);
    if (gap && need == PM_EVENTS_IF_ANY)
        pm_note("only the time of --region %s is used, and no events, as a profile %s",
                request->rewrite.region->text, gap);
    if (threads < trial->share.total)
        pm_note("%s: %zu of its %zu threads do not enter --region %s, and count with 0", trial->origin,
                trial->share.total - threads, trial->share.total, request->rewrite.region->text);

    g_autoptr(PmRemap) remap = pm_remap_new(trial, request->kinds);
    remap->events->kinds_seen &= ~(unsigned)(PM_KIND_SAMPLE | PM_KIND_OTHER);
    remap->events->region = region.name;
    remap->events->has_only_region_time = gap || need == PM_EVENTS_UNUSED;
    if (remap->events->has_only_region_time) {
        pm_remap_copy(remap, region.event, region.name);
    } else {
        copy_routines(&region, remap);
        copy_paths(&region, remap);
    }
    pm_remap_apply(remap);
    complete_times(trial);
    return true;
}
