#include "core/trial/events.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/names.h"
#include "core/base/text.h"

PmEvents *pm_events_new(unsigned kinds_wanted)
{
    PmEvents *events = g_new0(PmEvents, 1);
    events->list = g_array_new(false, false, sizeof(PmEvent));
    events->kinds_wanted = kinds_wanted;
    events->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    events->names = g_string_chunk_new(1024);
    g_mutex_init(&events->lock);
    return events;
}

void pm_events_free(PmEvents *events)
{
    if (events->sharers-- > 0)
        return;
    g_array_unref(events->list);
    g_hash_table_unref(events->by_name);
    g_string_chunk_free(events->names);
    g_mutex_clear(&events->lock);
    g_free(events);
}

static char *clean_name(const char *name, bool *throttled)
{
    *throttled = strstr(name, PM_THROTTLED_MARK) != NULL;
    g_auto(GStrv) parts = *throttled ? g_strsplit(name, PM_THROTTLED_MARK, -1) : NULL;
    return pm_squeeze_spaces(parts ? g_strjoinv("", parts) : g_strdup(name));
}

size_t pm_event_mark_length(const char *name)
{
    static const char *const marks[] = {"[SAMPLE] ",  "[CONTEXT] ",  "[INTERMEDIATE] ", "[UNWIND] ",
                                        "[SUMMARY] ", "[CALLSITE] ", PM_BELOW_MPI_MARK};
    for (size_t i = 0; *name == '[' && i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(name, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static bool repeats_other_rows(const char *leaf)
{
    if (pm_event_mark_length(leaf))
        return true;
    const char *parameter = strstr(leaf, " [ <");
    return parameter && strstr(parameter, "> = <");
}

static PmEventKind classify(const char *name, const char *groups)
{
    const char *leaf = pm_name_leaf(name);
    if (g_str_has_prefix(name, PM_BELOW_MPI_MARK))
        return PM_KIND_BELOW_MPI;
    if (leaf == name && g_str_has_prefix(name, "[SAMPLE] "))
        return PM_KIND_SAMPLE;
    if (repeats_other_rows(leaf) || strstr(groups, "TAU_CALLPATH_DERIVED"))
        return PM_KIND_OTHER;
    if (leaf != name)
        return PM_KIND_PATH;
    return strstr(groups, "TAU_PARAM") && strstr(name, " = ") ? PM_KIND_OTHER : PM_KIND_FLAT;
}

static const char *unite_groups(const char *known, const char *more)
{
    if (strcmp(known, more) == 0)
        return known;
    if (!*known && !strpbrk(more, "| \t"))
        return pm_intern(more);
    g_autofree char *both = g_strconcat(known, "|", more, NULL);
    g_auto(GStrv) groups = g_strsplit(both, "|", -1);
    size_t count = g_strv_length(groups);
    for (size_t i = 0; i < count; i++)
        g_strstrip(groups[i]);
    qsort(groups, count, sizeof *groups, pm_compare_natural_items);
    g_autoptr(GString) united = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        if (*groups[i] && (i == 0 || strcmp(groups[i], groups[i - 1]) != 0))
            g_string_append(united->len ? g_string_append_c(united, '|') : united, groups[i]);
    return pm_intern(united->str);
}

static bool has_own_meaning(const PmEvent *event)
{
    return !(event->kind & (PM_KIND_PATH | PM_KIND_OTHER));
}

static PmMeaning find_meaning(const PmEvent *event)
{
    return has_own_meaning(event) ? pm_meaning_of(event->name, event->groups) : (PmMeaning){0};
}

PmMeaning pm_events_meaning(const PmEvents *events, const PmEvent *event)
{
    if (has_own_meaning(event))
        return event->meaning;
    uint32_t number = pm_events_find(events, pm_name_leaf(event->name));
    if (number == PM_NO_EVENT)
        return pm_meaning_of(event->name, event->groups);
    const PmEvent *routine = pm_events_at(events, number);
    bool is_below_mpi = pm_word_index("MPI", event->groups) >= 0 && pm_word_index("MPI", routine->groups) < 0;
    if (!is_below_mpi || routine->meaning.in_mpi)
        return routine->meaning;
    PmMeaning meaning = pm_meaning_plain(PM_CATEGORY_MPI);
    return routine->meaning.given ? pm_meaning_given(meaning, routine->meaning.given) : meaning;
}

uint32_t pm_events_append(PmEvents *events, PmEvent event)
{
    events->name_bytes += strlen(event.name);
    event.name = g_string_chunk_insert(events->names, event.name);
    g_array_append_val(events->list, event);
    g_hash_table_insert(events->by_name, (void *)event.name, GUINT_TO_POINTER(events->list->len));
    return events->list->len - 1;
}

uint32_t pm_events_add(PmEvents *events, PmEvent event)
{
    event.meaning = find_meaning(&event);
    return pm_events_append(events, event);
}

uint32_t pm_events_join(PmEvents *events, PmEvent event)
{
    g_autoptr(GString) name = g_string_new(event.name);
    uint32_t number;
    while ((number = pm_events_find(events, name->str)) != PM_NO_EVENT &&
           pm_events_at(events, number)->kind != event.kind)
        g_string_append_c(name, '\'');
    event.name = name->str;
    if (number == PM_NO_EVENT)
        return pm_events_append(events, event);
    PmEvent *known = pm_events_at(events, number);
    known->groups = unite_groups(known->groups, event.groups);
    known->throttled |= event.throttled;
    known->meaning = pm_meaning_join(known->meaning, event.meaning);
    return number;
}

bool pm_events_exceed_limits(const PmEvents *events)
{
    return pm_events_count(events) > PM_MOST_EVENTS || events->name_bytes > PM_MOST_NAME_BYTES;
}

uint32_t pm_events_intern(PmEvents *events, const char *name, const char *groups)
{
    bool throttled;
    g_autofree char *cleaned = clean_name(name, &throttled);
    PmEventKind kind = events->all_flat ? PM_KIND_FLAT : classify(cleaned, groups);

    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&events->lock);
    events->kinds_seen |= kind;
    if (!(events->kinds_wanted & kind))
        return PM_NO_EVENT;
    uint32_t number = pm_events_find(events, cleaned);
    if (pm_events_exceed_limits(events))
        return number;
    const char *known = number == PM_NO_EVENT ? "" : pm_events_at(events, number)->groups;
    const char *united = unite_groups(known, groups);
    events->name_bytes += united == known ? 0 : strlen(united); /* each version is kept */
    if (number == PM_NO_EVENT)
        number = pm_events_add(events, (PmEvent){.name = cleaned, .groups = united, .kind = kind});
    PmEvent *event = pm_events_at(events, number);
    if (event->groups != united) {
        event->groups = united;
        event->meaning = find_meaning(event);
    }
    event->throttled |= throttled || strstr(groups, "TAU_DISABLE");
    return number;
}

PmEvent pm_events_get(PmEvents *events, uint32_t number)
{
    g_mutex_lock(&events->lock);
    PmEvent event = *pm_events_at(events, number);
    g_mutex_unlock(&events->lock);
    return event;
}

uint32_t pm_events_find(const PmEvents *events, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(events->by_name, name)) - 1;
}

static int by_name(const void *a, const void *b, void *events)
{
    return strcmp(pm_events_at(events, *(const uint32_t *)a)->name,
                  pm_events_at(events, *(const uint32_t *)b)->name);
}

uint32_t *pm_events_by_name(const PmEvents *events)
{
    uint32_t *order = g_new(uint32_t, pm_events_count(events) + 1);
    for (uint32_t i = 0; i < pm_events_count(events); i++)
        order[i] = i;
    g_qsort_with_data(order, (int)pm_events_count(events), sizeof *order, by_name, (void *)events);
    return order;
}

GPtrArray *pm_events_names(const PmEvents *events, unsigned kinds)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < pm_events_count(events); i++)
        if (pm_events_at(events, i)->kind & kinds)
            g_ptr_array_add(names, (void *)pm_events_at(events, i)->name);
    return names;
}

uint32_t pm_events_whole_of(const PmEvents *events, const PmEvent *event)
{
    return event->kind == PM_KIND_BELOW_MPI ? pm_events_find(events, event->name + strlen(PM_BELOW_MPI_MARK))
                                            : PM_NO_EVENT;
}

bool pm_fail_unknown_inclusive(const char *origin, const char *event, GError **error)
{
    return pm_fail(
        error,
        "%s: the inclusive value of '%s' is unknown, as no call paths tell how its calls nest; use "
        "exclusive values, or record whole paths, in TAU with TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100",
        origin, event);
}

bool pm_event_in_group(const PmEvent *event, const char *group)
{
    return g_ascii_strcasecmp(group, "MPI") == 0 ? event->meaning.in_mpi
                                                 : pm_word_index(group, event->groups) >= 0;
}

const char *pm_event_main_group(const PmEvent *event)
{
    if (event->meaning.in_mpi)
        return pm_intern("MPI");
    if (pm_word_index("MPI", event->groups) >= 0) /* the user has taken it out of MPI */
        return pm_category_name(event->meaning);
    g_auto(GStrv) groups = g_strsplit(event->groups, "|", -1);
    for (char **group = groups; *group; group++)
        if (pm_word_index(*group, "TAU_DEFAULT|TAU_USER|TAU_DISABLE|TAU_PHASE|TAU_CALLPATH") < 0)
            return pm_intern(*group);
    /* Throttling replaces the group, so another thread's is the better one. */
    bool prefers_next = *groups && groups[1] && strcmp(*groups, "TAU_DISABLE") == 0;
    return pm_intern(*groups ? groups[prefers_next] : "ungrouped");
}
