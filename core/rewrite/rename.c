/* A merged routine's inclusive value is the sum of its parts', less what one part spent inside another. */
#include "core/rewrite/rename.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/rewrite/nesting.h"
#include "core/rewrite/remap.h"
#include "core/rewrite/rules.h"
#include "core/trial/counters.h"

/* Of a new event. */
typedef struct {
    uint32_t parts;
    bool is_mixed;      /* its parts mean different things */
    bool hides_callees; /* a part calls something, and no path tells what */
    bool nests;         /* one part may run inside another */
} Merger;

typedef struct {
    const PmRewrite *rewrite;
    const PmEvents *old;
    PmRemap *remap;
    GHashTable *renamed; /* from frame to frame, both interned */
    uint32_t *target;    /* by old event */
    Merger *mergers;     /* by new event */
} Renaming;

static const char *rename_frame(const Renaming *renaming, const char *frame)
{
    const char *name = g_hash_table_lookup(renaming->renamed, frame);
    if (name)
        return name;
    size_t mark = pm_event_mark_length(frame);
    name = pm_event_rules_find(renaming->rewrite->renames, frame + mark);
    g_autofree char *marked = name ? g_strdup_printf("%.*s%s", (int)mark, frame, name) : NULL;
    name = marked ? pm_intern(marked) : frame;
    g_hash_table_insert(renaming->renamed, (void *)frame, (void *)name);
    return name;
}

static char *rename_path(const Renaming *renaming, const char *path)
{
    g_autoptr(GPtrArray) frames = pm_name_frames(path);
    for (size_t i = 0; i < frames->len; i++)
        frames->pdata[i] = (void *)rename_frame(renaming, frames->pdata[i]);
    return pm_name_of_frames((const char *const *)frames->pdata, frames->len);
}

static void copy_events(const Renaming *renaming)
{
    g_autofree uint32_t *order = pm_events_by_name(renaming->old);
    for (size_t i = 0; i < pm_events_count(renaming->old); i++) {
        const PmEvent *event = pm_events_at(renaming->old, order[i]);
        g_autofree char *name = event->kind & (PM_KIND_PATH | PM_KIND_OTHER)
                                    ? rename_path(renaming, event->name)
                                    : g_strdup(rename_frame(renaming, pm_intern(event->name)));
        uint32_t to = renaming->target[order[i]] = pm_remap_copy(renaming->remap, order[i], name);
        if (to != PM_NO_EVENT)
            renaming->mergers[to].parts++;
    }
}

static void rename_contexts(const Renaming *renaming, GArray *counters)
{
    for (size_t i = 0; i < counters->len; i++) {
        PmCounter *counter = &g_array_index(counters, PmCounter, i);
        const char *mark = strstr(counter->name, PM_CONTEXT_MARK);
        if (!mark)
            continue;
        g_autofree char *path = rename_path(renaming, mark + strlen(PM_CONTEXT_MARK));
        g_autofree char *name =
            g_strdup_printf("%.*s" PM_CONTEXT_MARK "%s", (int)(mark - counter->name), counter->name, path);
        counter->name = pm_counter_name(name);
    }
    pm_counters_merge(counters);
}

/* A new name that the table of categories knows has that meaning; any other keeps that of its parts. */
static void settle_meanings(const Renaming *renaming)
{
    const PmEvents *events = renaming->remap->events;
    for (size_t e = 0; e < pm_events_count(renaming->old); e++) {
        const PmEvent *part = pm_events_at(renaming->old, e);
        uint32_t to = renaming->target[e];
        if (to == PM_NO_EVENT || part->kind != PM_KIND_FLAT)
            continue;
        PmEvent *event = pm_events_at(events, to);
        PmMeaning named = pm_meaning_of(event->name, "");
        if (named.category == PM_CATEGORY_COMPUTE)
            renaming->mergers[to].is_mixed |=
                event->meaning.category == PM_CATEGORY_COMPUTE && part->meaning.activity != PM_ACTIVITY_WORK;
        else if (strcmp(event->name, part->name) != 0)
            event->meaning = named;
    }
    for (size_t e = 0; e < pm_events_count(events); e++) {
        const char *name = pm_events_at(events, e)->name;
        if (renaming->mergers[e].is_mixed && !pm_event_rules_find(renaming->rewrite->categories, name))
            pm_warn("--rename merges waiting with other time in '%s', which counts as compute; if it is not, "
                    "give it a --category",
                    name);
    }
}

typedef struct {
    const Renaming *renaming;
    const PmValues *values;
} MeetingJob;

/* Counts, for each new event, the threads that run several of its parts. */
static void fold_meetings(const void *data, size_t begin, size_t end, double *meetings)
{
    const MeetingJob *job = data;
    const PmRemap *remap = job->renaming->remap;
    g_autofree size_t *seen_on = g_new0(size_t, pm_events_count(remap->events) + 1); /* a thread, from 1 */
    for (size_t t = begin; t < end; t++) {
        const PmRow *row = pm_values_row(job->values, remap->trial->share.first + t);
        for (size_t i = 0; i < row->count; i++) {
            uint32_t to = job->renaming->target[row->events[i]];
            if (to == PM_NO_EVENT)
                continue;
            meetings[to] += seen_on[to] == t + 1;
            seen_on[to] = t + 1;
        }
    }
}

/* Without paths, parts are known not to nest only if none calls anything, or if no thread runs two of them.
 */
static void forget_hidden_nesting(const Renaming *renaming, const PmNesting *nesting)
{
    for (size_t e = 0; e < pm_events_count(renaming->old); e++)
        if (pm_events_at(renaming->old, e)->kind == PM_KIND_FLAT && renaming->target[e] != PM_NO_EVENT)
            renaming->mergers[renaming->target[e]].hides_callees |=
                nesting->facts[e].has_callees && !nesting->facts[e].lists_callees;
    const PmTrial *trial = renaming->remap->trial;
    size_t count = pm_events_count(renaming->remap->events);
    g_autofree double *meetings = g_new0(double, count + 1);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmValues *values = pm_trial_metric(trial, m)->values;
        if (!values)
            continue;
        pm_reduce(trial->share, count, 0, fold_meetings, &(MeetingJob){renaming, values}, meetings);
        for (uint32_t to = 0; to < count; to++)
            if (renaming->mergers[to].hides_callees && meetings[to] > 0)
                pm_remap_forget_inclusive(renaming->remap, to);
    }
}

static void subtract_nested_calls(const Renaming *renaming, PmNesting *nesting)
{
    for (size_t i = 0; i < nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(nesting, i);
        const char *leaf = pm_nested_leaf(path);
        uint32_t routine = path->routine == PM_NO_EVENT ? PM_NO_EVENT : renaming->target[path->routine];
        if (routine == PM_NO_EVENT || renaming->mergers[routine].parts < 2)
            continue;
        PmWhere now = pm_nesting_where(nesting, path, rename_frame(renaming, leaf), renaming->renamed);
        if (now == PM_OUTSIDE)
            continue;
        renaming->mergers[routine].nests = true;
        /* Cut paths that coincide may lie on one stack. */
        uint32_t merged_path = renaming->target[path->event];
        if (merged_path != PM_NO_EVENT && renaming->mergers[merged_path].parts > 1 && pm_nesting_is_cut(path))
            pm_remap_forget_inclusive(renaming->remap, merged_path);
        /* The profiler has left recursive calls out already. */
        PmWhere before = pm_nesting_where(nesting, path, leaf, NULL);
        if (before == PM_OUTSIDE && now == PM_INSIDE)
            pm_remap_add(renaming->remap, path->event, routine, -1, 0);
        else if (before != PM_INSIDE)
            pm_remap_forget_inclusive(renaming->remap, routine);
    }
}

/* Under a phase stand its routines at any depth, so two of them may nest although neither path shows it. */
static void forget_nesting_in_phases(const Renaming *renaming, const PmNesting *nesting)
{
    for (size_t i = 0; nesting->longest == 2 && i < nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(nesting, i);
        uint32_t phase = pm_events_find(renaming->old, path->frames->pdata[0]),
                 to = renaming->target[path->event];
        if (phase != PM_NO_EVENT && pm_event_in_group(pm_events_at(renaming->old, phase), "TAU_PHASE") &&
            to != PM_NO_EVENT && renaming->mergers[to].parts > 1 && path->routine != PM_NO_EVENT &&
            pm_events_at(renaming->remap->events, renaming->target[path->routine])->inclusive_unknown)
            pm_remap_forget_inclusive(renaming->remap, to);
    }
}

static void forget_nested_parts(const Renaming *renaming)
{
    const PmEvents *events = renaming->remap->events;
    for (uint32_t e = 0; e < pm_events_count(events); e++) {
        uint32_t whole = pm_events_whole_of(events, pm_events_at(events, e));
        if (whole != PM_NO_EVENT && renaming->mergers[whole].nests && renaming->mergers[e].parts > 1)
            pm_remap_forget_inclusive(renaming->remap, e);
    }
}

void pm_trial_rename(PmTrial *trial, const PmRewrite *rewrite, unsigned kinds)
{
    size_t count = pm_events_count(trial->events);
    g_autoptr(PmRemap) remap = pm_remap_new(trial, kinds);
    g_autoptr(GHashTable) renamed = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *target = g_new(uint32_t, count + 1);
    g_autofree Merger *mergers = g_new0(Merger, count + 1);
    Renaming renaming = {rewrite, trial->events, remap, renamed, target, mergers};
    copy_events(&renaming);
    settle_meanings(&renaming);
    for (size_t i = 0; i < trial->extras->len; i++)
        rename_contexts(&renaming, ((PmThreadExtras *)trial->extras->pdata[i])->counters);
    g_autoptr(PmNesting) nesting = pm_nesting_new(trial);
    if (nesting->inclusive) {
        forget_hidden_nesting(&renaming, nesting);
        subtract_nested_calls(&renaming, nesting);
        forget_nesting_in_phases(&renaming, nesting);
        forget_nested_parts(&renaming);
    }
    pm_remap_apply(remap);
}
