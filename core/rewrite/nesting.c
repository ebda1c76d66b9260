#include "core/rewrite/nesting.h"

#include <math.h>

#include "core/base/names.h"
#include "core/base/text.h"

/* The part of a value that an input's rounding explains. */
#define ROUNDING 1e-6

/* All but the last frame of the longest paths. */
struct PmPathHead {
    GPtrArray *callers; /* the longest paths that end in these frames */
    bool is_whole;      /* they also stand at the top of some thread */
    unsigned search;    /* the last that came by */
};

static void free_head(void *head)
{
    g_ptr_array_unref(((PmPathHead *)head)->callers);
    g_free(head);
}

typedef struct {
    const PmValues *values;
    size_t first_row;
} TotalJob;

static void fold_totals(const void *data, size_t begin, size_t end, double *totals)
{
    const TotalJob *job = data;
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_values_row(job->values, job->first_row + t);
        for (PmField field = 0; row->count && field < PM_FIELD_COUNT; field++) {
            if (!(job->values->by_thread & PM_FIELD(field)))
                continue;
            const double *cells = pm_row_field(job->values, row, field);
            for (size_t i = 0; i < row->count; i++)
                totals[(size_t)row->events[i] * PM_FIELD_COUNT + field] += cells[i];
        }
    }
}

/* By event and field, over all threads; 0 for a field that was not loaded. */
static double *total_values(const PmTrial *trial, const PmValues *values)
{
    size_t count = pm_events_count(trial->events) * PM_FIELD_COUNT;
    double *totals = g_new0(double, count + 1);
    pm_reduce(trial->share, count, 0, fold_totals, &(TotalJob){values, trial->share.first}, totals);
    for (size_t i = 0; values->sums && i < count; i++)
        if (values->summed & ~values->by_thread & PM_FIELD(i % PM_FIELD_COUNT))
            totals[i] = values->sums[i];
    return totals;
}

static void learn_from_metric(PmNesting *nesting, const PmTrial *trial, const PmValues *values)
{
    size_t count = pm_events_count(trial->events);
    g_autofree double *totals = total_values(trial, values),
                      *in_paths = g_new0(double, (count + 1) * PM_FIELD_COUNT);
    for (size_t i = 0; i < nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(nesting, i);
        for (size_t field = 0; path->routine != PM_NO_EVENT && field < PM_FIELD_COUNT; field++)
            in_paths[(size_t)path->routine * PM_FIELD_COUNT + field] +=
                totals[(size_t)path->event * PM_FIELD_COUNT + field];
    }
    bool has_inclusive = (values->by_thread | values->summed) & PM_FIELD(PM_INCLUSIVE);
    bool is_first = has_inclusive && !nesting->inclusive;
    if (is_first)
        nesting->inclusive = g_new0(double, count + 1);
    for (size_t e = 0; e < count; e++) {
        const double *own = totals + e * PM_FIELD_COUNT, *listed = in_paths + e * PM_FIELD_COUNT;
        nesting->facts[e].has_callees |= !has_inclusive || !(fabs(own[PM_INCLUSIVE] - own[PM_EXCLUSIVE]) <=
                                                             1e-12 * fabs(own[PM_INCLUSIVE]));
        for (size_t field = 0; field <= PM_CALLS; field++)
            nesting->facts[e].is_root |= own[field] - listed[field] > ROUNDING * fabs(own[field]);
        if (is_first)
            nesting->inclusive[e] = own[PM_INCLUSIVE];
    }
}

static uint32_t find_routine(const PmEvents *events, const char *name)
{
    uint32_t number = pm_events_find(events, name);
    return number != PM_NO_EVENT && pm_events_at(events, number)->kind == PM_KIND_FLAT ? number : PM_NO_EVENT;
}

static void list_paths(PmNesting *nesting, const PmEvents *events)
{
    g_autofree uint32_t *order = pm_events_by_name(events);
    for (size_t i = 0; i < pm_events_count(events); i++) {
        const PmEvent *event = pm_events_at(events, order[i]);
        if (event->kind != PM_KIND_PATH)
            continue;
        PmNestedPath path = {order[i], find_routine(events, pm_name_leaf(event->name)),
                             .frames = pm_name_frames(event->name)};
        g_array_append_val(nesting->paths, path);
        nesting->longest = MAX(nesting->longest, path.frames->len);
        uint32_t caller = path.frames->len > 1
                              ? find_routine(events, path.frames->pdata[path.frames->len - 2])
                              : PM_NO_EVENT;
        if (caller != PM_NO_EVENT)
            nesting->facts[caller].lists_callees = true;
    }
}

/* The head that is a longest path without its last frame, or for `skipped` 1 without its first. */
static PmPathHead *find_head(const PmNesting *nesting, const PmEvents *events, const PmNestedPath *path,
                             size_t skipped)
{
    g_autofree char *name =
        pm_name_of_frames((const char *const *)path->frames->pdata + skipped, path->frames->len - 1);
    PmPathHead *head = g_hash_table_lookup(nesting->heads, name);
    if (head)
        return head;
    uint32_t same = pm_events_find(events, name);
    head = g_new(PmPathHead, 1);
    *head =
        (PmPathHead){g_ptr_array_new(), .is_whole = same != PM_NO_EVENT &&
                                                    (nesting->longest > 2 || nesting->facts[same].is_root)};
    g_hash_table_insert(nesting->heads, g_steal_pointer(&name), head);
    return head;
}

/* A path that spent nothing in callees leads nowhere, which keeps whole paths from being taken for cut ones.
 */
static void join_paths(const PmNesting *nesting, const PmEvents *events)
{
    for (size_t i = 0; nesting->longest > 1 && i < nesting->paths->len; i++) {
        PmNestedPath *path = &g_array_index(nesting->paths, PmNestedPath, i);
        if (path->frames->len < nesting->longest)
            continue;
        path->head = find_head(nesting, events, path, 0);
        if (nesting->facts[path->event].has_callees)
            g_ptr_array_add(find_head(nesting, events, path, 1)->callers, path);
    }
}

PmNesting *pm_nesting_new(const PmTrial *trial)
{
    PmNesting *nesting = g_new(PmNesting, 1);
    *nesting = (PmNesting){.paths = g_array_new(false, false, sizeof(PmNestedPath)),
                           .facts = g_new0(PmEventFacts, pm_events_count(trial->events) + 1),
                           .heads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_head)};
    list_paths(nesting, trial->events);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmValues *values = pm_trial_metric(trial, m)->values;
        if (values && values->by_thread)
            learn_from_metric(nesting, trial, values);
    }
    join_paths(nesting, trial->events);
    return nesting;
}

void pm_nesting_free(PmNesting *nesting)
{
    for (size_t i = 0; i < nesting->paths->len; i++)
        g_ptr_array_unref(pm_nesting_path(nesting, i)->frames);
    g_array_unref(nesting->paths);
    g_hash_table_unref(nesting->heads);
    g_free(nesting->facts);
    g_free(nesting->inclusive);
    g_free(nesting);
}

bool pm_nesting_is_cut(const PmNestedPath *path)
{
    return path->head && path->head->callers->len;
}

static bool is_routine(const char *frame, const char *routine, GHashTable *renamed)
{
    return (renamed ? g_hash_table_lookup(renamed, frame) : frame) == routine;
}

PmWhere pm_nesting_where_above(PmNesting *nesting, const PmNestedPath *path, const char *routine,
                               GHashTable *renamed)
{
    if (!pm_nesting_is_cut(path))
        return PM_OUTSIDE;
    unsigned where = 0;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_ptr_array_add(open, path->head);
    path->head->search = ++nesting->search;
    while (open->len && where != PM_EITHER) {
        const PmPathHead *head = g_ptr_array_remove_index(open, open->len - 1);
        where |= head->is_whole || !head->callers->len ? PM_OUTSIDE : 0;
        for (size_t i = 0; i < head->callers->len; i++) {
            const PmNestedPath *caller = head->callers->pdata[i];
            if (is_routine(caller->frames->pdata[0], routine, renamed)) {
                where |= PM_INSIDE;
            } else if (caller->head->search != nesting->search) {
                caller->head->search = nesting->search;
                g_ptr_array_add(open, caller->head);
            }
        }
    }
    return where ? (PmWhere)where : PM_OUTSIDE;
}

PmWhere pm_nesting_where(PmNesting *nesting, const PmNestedPath *path, const char *routine,
                         GHashTable *renamed)
{
    for (size_t i = 0; i + 1 < path->frames->len; i++)
        if (is_routine(path->frames->pdata[i], routine, renamed))
            return PM_INSIDE;
    return pm_nesting_where_above(nesting, path, routine, renamed);
}
