/* A routine that loses samples is added up again from its other paths, since a difference would not be
 * exactly 0. Sampled paths are whole. */
#include "core/rewrite/below_mpi.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/rewrite/nesting.h"
#include "core/rewrite/remap.h"

/* Paths far outnumber routines, so they are not loaded for every pattern. */
bool pm_may_exclude_mpi(const GPtrArray *excluded)
{
    for (size_t i = 0; excluded && i < excluded->len; i++)
        if (strcasestr(((const PmPattern *)excluded->pdata[i])->text, "mpi"))
            return true;
    return false;
}

/* A set of interned names. */
static GHashTable *find_excluded_calls(const PmEvents *events, const GPtrArray *excluded)
{
    GHashTable *calls = g_hash_table_new(NULL, NULL);
    for (size_t e = 0; e < pm_events_count(events); e++) {
        const PmEvent *event = pm_events_at(events, e);
        g_autofree char *routine =
            event->kind == PM_KIND_FLAT && event->meaning.in_mpi ? pm_name_routine(event->name) : NULL;
        for (size_t i = 0; routine && i < excluded->len; i++)
            if (pm_pattern_matches(excluded->pdata[i], event->name, routine))
                g_hash_table_add(calls, (void *)pm_intern(event->name));
    }
    return calls;
}

static bool is_below(const PmNestedPath *path, GHashTable *calls)
{
    for (size_t i = 0; i + 1 < path->frames->len; i++)
        if (g_hash_table_contains(calls, path->frames->pdata[i]))
            return true;
    return false;
}

void pm_trial_drop_below_mpi(PmTrial *trial, const GPtrArray *excluded, unsigned kinds)
{
    const PmEvents *events = trial->events;
    if (!(events->kinds_seen & PM_KIND_BELOW_MPI))
        return;
    g_autoptr(GHashTable) calls = find_excluded_calls(events, excluded);
    g_autoptr(PmNesting) nesting = pm_nesting_new(trial);
    size_t count = pm_events_count(events);
    g_autofree bool *loses = g_new0(bool, count + 1);
    for (size_t i = 0; i < nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(nesting, i);
        if (path->routine != PM_NO_EVENT && is_below(path, calls))
            loses[path->event] = loses[path->routine] = true;
    }

    g_autoptr(PmRemap) remap = pm_remap_new(trial, kinds);
    g_autofree uint32_t *order = pm_events_by_name(events);
    for (size_t i = 0; i < count; i++) {
        const PmEvent *event = pm_events_at(events, order[i]);
        uint32_t whole = pm_events_whole_of(events, event);
        if (!loses[whole == PM_NO_EVENT ? order[i] : whole])
            pm_remap_copy(remap, order[i], event->name);
    }
    for (size_t i = 0; i < nesting->paths->len; i++) {
        const PmNestedPath *path = pm_nesting_path(nesting, i);
        if (path->routine != PM_NO_EVENT && loses[path->routine] && !loses[path->event])
            pm_remap_add_path(remap, path, pm_nesting_where(nesting, path, pm_nested_leaf(path), NULL));
    }
    pm_remap_apply(remap);
}
