#include "stats/compare/event_history.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

static PmEventHistory *add_event_history(GPtrArray *event_histories, const GPtrArray *runs, size_t first_run)
{
    PmEventHistory *event_history = g_new(PmEventHistory, 1);
    *event_history = (PmEventHistory){.values = g_new(double, runs->len), .first_run = first_run};
    for (size_t r = 0; r < runs->len; r++)
        event_history->values[r] = pm_metric_adds_up(&((PmRunSummary *)runs->pdata[r])->metric) ? 0 : NAN;
    g_ptr_array_add(event_histories, event_history);
    return event_history;
}

static void free_event_history(void *data)
{
    g_free(((PmEventHistory *)data)->values);
    g_free(data);
}

static char *without_location(const char *name)
{
    const char *location = strstr(name, " [{");
    return location ? g_strndup(name, (size_t)(location - name)) : g_strdup(name);
}

typedef char *(*Simplifier)(const char *name);

static const char *simplify_path(const char *name, Simplifier simplify)
{
    g_auto(GStrv) parts = g_strsplit(name, " => ", -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *whole = *part;
        *part = simplify(whole);
    }
    g_autofree char *joined = g_strjoinv(" => ", parts);
    return pm_intern(joined);
}

/* Gives each name that has no key yet its simple form as one, unless a run has two names of that form. */
static void assign_keys(const GPtrArray *runs, Simplifier simplify, GHashTable *key_of)
{
    g_autoptr(GHashTable) form_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) last_met_in = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        for (size_t e = 0; e < run->events->len; e++) {
            void *name = (void *)g_array_index(run->events, PmRunEvent, e).name;
            void *form = g_hash_table_lookup(form_of, name);
            if (!form) {
                form = (void *)simplify_path(name, simplify);
                g_hash_table_insert(form_of, name, form);
            }
            if (g_hash_table_lookup(last_met_in, form) == run)
                g_hash_table_add(ambiguous, form);
            g_hash_table_insert(last_met_in, form, run);
        }
    }
    GHashTableIter names;
    g_hash_table_iter_init(&names, form_of);
    for (void *name, *form; g_hash_table_iter_next(&names, &name, &form);)
        if (!g_hash_table_contains(ambiguous, form) && !g_hash_table_contains(key_of, name))
            g_hash_table_insert(key_of, name, form);
}

static void add_events(GPtrArray *event_histories, const GPtrArray *runs)
{
    g_autoptr(GHashTable) key_of = g_hash_table_new(NULL, NULL);
    assign_keys(runs, pm_name_routine, key_of);
    assign_keys(runs, without_location, key_of);
    g_autoptr(GHashTable) event_history_of = g_hash_table_new(NULL, NULL);
    bool noted = false;
    for (size_t r = 0; r < runs->len; r++) {
        const GArray *events = ((PmRunSummary *)runs->pdata[r])->events;
        for (size_t e = 0; e < events->len; e++) {
            const PmRunEvent *event = &g_array_index(events, PmRunEvent, e);
            void *key = g_hash_table_lookup(key_of, event->name);
            key = key ? key : (void *)event->name;
            PmEventHistory *event_history = g_hash_table_lookup(event_history_of, key);
            if (!event_history) {
                event_history = add_event_history(event_histories, runs, r);
                g_hash_table_insert(event_history_of, key, event_history);
            } else if (event_history->name != event->name && !noted) {
                pm_note("events are matched by routine where their names differ, as '%s' and '%s' do",
                        event_history->name, event->name);
                noted = true;
            }
            event_history->name = event->name;
            event_history->values[r] = event->size / ((PmRunSummary *)runs->pdata[r])->work;
            event_history->last_run = r;
            event_history->percent = fmax(event_history->percent, event->percent);
        }
    }
    for (size_t t = 1; t < event_histories->len; t++)
        if (strcmp(((PmEventHistory *)event_histories->pdata[t])->name, PM_TOTAL) == 0)
            ((PmEventHistory *)event_histories->pdata[t])->name = pm_intern(PM_TOTAL " (event)");
}

GPtrArray *pm_event_histories_new(const GPtrArray *runs)
{
    GPtrArray *event_histories = g_ptr_array_new_with_free_func(free_event_history);
    PmEventHistory *total = add_event_history(event_histories, runs, 0);
    *total = (PmEventHistory){pm_intern(PM_TOTAL), total->values, 0, runs->len - 1, 100};
    size_t from_tables = 0, lacking = 0;
    for (size_t r = 0; r < runs->len; r++) {
        total->values[r] = ((PmRunSummary *)runs->pdata[r])->value;
        from_tables += ((PmRunSummary *)runs->pdata[r])->from_table;
        lacking += ((PmRunSummary *)runs->pdata[r])->lacks_events;
    }
    if (!lacking)
        add_events(event_histories, runs);
    else if (from_tables && from_tables < runs->len)
        pm_note("a timing table or a concise report has no events, so only run times are compared");
    return event_histories;
}

const char *pm_event_history_label(const PmStudy *study, bool of_total)
{
    const PmRunSummary *run = study->runs->pdata[0];
    if (of_total || run->from_table)
        return pm_metric_label(&study->measure);
    const char *label = pm_quantity_label(&run->metric, study->selection->value);
    return study->measured_by ? pm_phrase("%s per unit of work", label) : label;
}
