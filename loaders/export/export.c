#include "loaders/export/export.h"

#include <errno.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/vocabulary/time_unit.h"

void pm_export_free(PmExport *export)
{
    g_array_unref(export->metrics);
    g_ptr_array_unref(export->names);
    g_ptr_array_unref(export->groups);
    g_hash_table_unref(export->metadata);
    g_hash_table_unref(export->respelled);
    g_free(export);
}

char *pm_export_text(PmExport *export, const char *text, PmSpelling spell)
{
    char *spelled = g_strstrip(spell(text));
    if (strcmp(spelled, text) != 0)
        g_hash_table_add(export->respelled, g_strdup(text));
    return spelled;
}

static bool has_converting_unit(const char *name)
{
    return pm_time_unit(name) != 0 && pm_time_unit(name) != 1;
}

/* In all these formats only the name tells whether a metric is a time, and which. */
static char *name_with_kind(const char *name, PmMetricKind kind)
{
    static const char *const times[] = {
        [PM_METRIC_WALL_TIME] = "TIME", [PM_METRIC_OTHER_TIME] = "(TIME)", [PM_METRIC_CPU_TIME] = "CPU_TIME"};
    /* A unit in the name would be applied once more on reading. */
    g_autofree char *bare = g_strdup(name);
    if (kind != PM_METRIC_COUNTER && has_converting_unit(name)) {
        pm_cut_unit(bare, true);
        name = has_converting_unit(bare) ? times[kind] : bare;
    }
    if (*name && pm_metric_kind(name) == kind)
        return g_strdup(name);
    if (kind == PM_METRIC_COUNTER)
        return g_strconcat("count/", name, NULL);
    g_autofree char *longer = g_strconcat(name, "_", times[kind], NULL);
    return g_strdup(pm_metric_kind(longer) == kind ? longer : times[kind]);
}

static bool add_metric(PmExport *export, PmMetric metric, PmSpelling spell, GError **error)
{
    g_autofree char *spelled = pm_export_text(export, metric.name, spell);
    g_autofree char *name = name_with_kind(spelled, metric.kind);
    if (strcmp(name, spelled) != 0)
        pm_note("the metric '%s' is written as '%s', since %s tells a metric's kind and unit by its name",
                metric.name, name, export->format);
    for (size_t m = 0; m < export->metrics->len; m++)
        if (g_ascii_strcasecmp(pm_export_metric(export, m)->name, name) == 0)
            return pm_fail(error, "%s: two metrics would be named '%s'; export one at a time with --metric",
                           export->trial->origin, name);
    metric.name = pm_intern(name);
    g_array_append_val(export->metrics, metric);
    return true;
}

static char *name_event(PmExport *export, const PmEvent *event, PmSpelling spell)
{
    bool needs_mark = event->throttled && !strstr(event->groups, "TAU_DISABLE");
    if (!*event->name)
        pm_warn("%s: an event with no name is written as 'unnamed'", export->trial->origin);
    g_autofree char *name =
        g_strconcat(*event->name ? event->name : "unnamed", needs_mark ? PM_THROTTLED_MARK : "", NULL);
    return pm_export_text(export, name, spell);
}

/* Reads the names back as a loader will, to find those that would merge or change their kind. */
static bool name_events(PmExport *export, PmSpelling spell, GError **error)
{
    const PmTrial *trial = export->trial;
    g_autofree uint32_t *order = pm_events_by_name(trial->events);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    PmEvents *read_back = pm_events_new(PM_ALL_KINDS);
    bool ok = true;
    for (size_t i = 0; ok && i < export->names->len; i++) {
        const PmEvent *event = pm_events_at(trial->events, order[i]);
        const char *name = export->names->pdata[order[i]] = name_event(export, event, spell);
        const char *groups = export->groups->pdata[order[i]] = pm_export_text(export, event->groups, spell);
        if (pm_events_intern(read_back, name, groups) != i)
            ok = pm_fail(error, "%s: in %s two events would be named '%.80s'; choose another --format",
                         trial->origin, export->format, name);
        else if (pm_events_at(read_back, i)->kind != event->kind)
            g_ptr_array_add(changed, (void *)event->name);
    }
    pm_events_free(read_back);
    if (changed->len) {
        g_autofree char *list = pm_join_some(changed, 3);
        pm_warn("%s: names such as those of call paths or samples will be read back as such, outside the "
                "flat profile: %s",
                trial->origin, list);
    }
    return ok;
}

PmExport *pm_export_new(const PmTrial *trial, const char *metric, const char *format, PmSpelling spell,
                        GError **error)
{
    const PmMetric *only = metric ? pm_trial_find_metric(trial, metric, error) : NULL;
    if (metric && !only)
        return NULL;
    g_autoptr(PmExport) export = g_new(PmExport, 1);
    *export = (PmExport){.trial = trial,
                         .format = format,
                         .metrics = g_array_new(false, false, sizeof(PmMetric)),
                         .names = g_ptr_array_new_with_free_func(g_free),
                         .groups = g_ptr_array_new_with_free_func(g_free),
                         .metadata = pm_metadata_index(trial->metadata),
                         .respelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_ptr_array_set_size(export->names, (int)pm_events_count(trial->events));
    g_ptr_array_set_size(export->groups, (int)pm_events_count(trial->events));
    for (size_t m = 0; m < trial->metrics->len; m++)
        if ((!only || only == pm_trial_metric(trial, m)) &&
            !add_metric(export, *pm_trial_metric(trial, m), spell, error))
            return NULL;
    return name_events(export, spell, error) ? g_steal_pointer(&export) : NULL;
}

uint32_t *pm_export_row_order(const PmExport *export, const PmRow *row)
{
    uint32_t *order = g_new(uint32_t, row->count + 1);
    size_t placed = 0;
    for (unsigned kind = PM_KIND_FLAT; placed < row->count; kind <<= 1)
        for (uint32_t i = 0; i < row->count; i++)
            if (pm_events_at(export->trial->events, row->events[i])->kind == kind)
                order[placed++] = i;
    return order;
}

bool pm_export_refuse_write(const char *shown, GError **error)
{
    return pm_fail(error, "%s: cannot be written: %s", shown, g_strerror(errno));
}

void pm_export_note_idle_events(const PmExport *export)
{
    const PmTrial *trial = export->trial;
    if (trial->threads->len < trial->all_threads || export->metrics->len < trial->metrics->len)
        return; /* the user has left them out */
    size_t idle = export->names->len;
    g_autofree bool *ran = g_new0(bool, idle + 1);
    for (size_t m = 0; m < export->metrics->len; m++) {
        for (size_t t = 0; idle && t < trial->threads->len; t++) {
            const PmRow *row = pm_values_row(pm_export_metric(export, m)->values, t);
            for (size_t i = 0; i < row->count; i++) {
                idle -= !ran[row->events[i]];
                ran[row->events[i]] = true;
            }
        }
    }
    if (idle)
        pm_note("%s: %s leaves out %zu event%s that ran on no thread", trial->origin, export->format, idle,
                pm_plural(idle));
}

void pm_export_report(const PmExport *export)
{
    if (export->rounded)
        pm_note("%s: in microseconds, %zu time%s will read back different in the last bit; CSV is exact",
                export->trial->origin, export->rounded, pm_plural(export->rounded));
    size_t count = g_hash_table_size(export->respelled);
    if (!count)
        return;
    g_autoptr(GList) texts = g_list_sort(g_hash_table_get_keys(export->respelled), (GCompareFunc)strcmp);
    g_autofree char *example = pm_printable(texts->data);
    g_autofree char *shown = pm_elide(example, 60);
    pm_warn("%s: changed %zu text%s with characters or a length that %s cannot hold, such as '%s'",
            export->trial->origin, count, pm_plural(count), export->format, shown);
}

bool pm_export_is_derived(const PmTrial *trial, const char *key)
{
    static const char *const always[] = {"trial", "folder", "cores", "ranks", NULL};
    if (strcmp(key, "nodes") != 0)
        return g_strv_contains(always, key);
    for (size_t t = 0; t < trial->threads->len; t++)
        if (pm_trial_thread(trial, t)->host)
            return true;
    return false;
}
