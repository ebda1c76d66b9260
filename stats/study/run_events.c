#include "stats/study/run_events.h"

#include <math.h>

#include "core/base/rounding.h"
#include "core/base/text.h"

/* 1%, and enough more that rounding cannot carry an event over it. */
#define DEFAULT_MIN_PERCENT (1 + 1e-9)

/* `largest` has a PmRunEvent for each name. */
static void keep_if_larger(GHashTable *largest, PmRunEvent *event)
{
    const PmRunEvent *known = g_hash_table_lookup(largest, event->name);
    if (!known || event->percent > known->percent)
        g_hash_table_insert(largest, (void *)event->name, event);
}

static int by_share(const void *a, const void *b)
{
    const PmRunEvent *left = a, *right = b;
    int order = pm_compare_falling(left->percent, right->percent);
    return order ? order : pm_compare_natural(left->name, right->name);
}

static void choose_events(const GPtrArray *runs, const PmSelection *selection, size_t default_top,
                          GHashTable *chosen)
{
    g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < runs->len; r++) {
        const GArray *events = ((const PmRunSummary *)runs->pdata[r])->events;
        for (size_t i = 0; i < events->len; i++)
            keep_if_larger(largest, &g_array_index(events, PmRunEvent, i));
    }
    bool limited = pm_selection_limits_events(selection);
    size_t top = limited ? selection->top : default_top, count = 0;
    g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(largest), by_share);
    for (const GList *link = ranked; link && (!top || count < top); link = link->next, count++) {
        PmRunEvent *event = link->data;
        if (limited ? event->percent < selection->min_percent : !top && event->percent <= DEFAULT_MIN_PERCENT)
            break;
        keep_if_larger(chosen, event);
    }
}

GPtrArray *pm_large_events(const GPtrArray *const *run_lists, size_t count, const PmSelection *selection,
                           size_t default_top)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++)
        choose_events(run_lists[i], selection, default_top, chosen);
    g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(chosen), by_share);
    GPtrArray *names = g_ptr_array_new();
    for (const GList *link = ranked; link; link = link->next)
        g_ptr_array_add(names, (void *)((const PmRunEvent *)link->data)->name);
    return names;
}

double *pm_event_values(const GPtrArray *runs, const GPtrArray *names, bool exclusive)
{
    double *values = g_new(double, (size_t)names->len * runs->len + 1);
    g_autoptr(GHashTable) row_of = g_hash_table_new(NULL, NULL);
    for (size_t e = 0; e < names->len; e++)
        g_hash_table_insert(row_of, names->pdata[e], values + e * runs->len);
    for (size_t r = 0; r < runs->len; r++) {
        const PmRunSummary *run = runs->pdata[r];
        for (size_t e = 0; e < names->len; e++)
            values[e * runs->len + r] = run->from_table || !pm_metric_adds_up(&run->metric) ? NAN : 0;
        for (size_t i = 0; i < run->events->len; i++) {
            const PmRunEvent *event = &g_array_index(run->events, PmRunEvent, i);
            double *row = g_hash_table_lookup(row_of, event->name);
            if (row)
                row[r] = exclusive ? event->exclusive : event->size;
        }
    }
    return values;
}
