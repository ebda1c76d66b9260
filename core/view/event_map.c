#include "core/view/event_map.h"

#include <string.h>

#include "core/base/names.h"

typedef struct {
    const PmEvents *events;
    GHashTable *callees;     /* the names in which some path ends */
    const bool *is_category; /* for each --group */
} Context;

/* Each level names the entry of an event, or leaves the name NULL. */
typedef PmEntry (*Placer)(const Context *context, const PmEvent *event);

static const PmEvent *find_event(const Context *context, const char *name)
{
    uint32_t number = pm_events_find(context->events, name);
    return number == PM_NO_EVENT ? NULL : pm_events_at(context->events, number);
}

static PmEntry itself_if(bool condition, const PmEvent *event)
{
    return condition ? (PmEntry){event->name, event->groups, event->meaning} : (PmEntry){0};
}

static PmEntry place_flat(G_GNUC_UNUSED const Context *context, const PmEvent *event)
{
    return itself_if(event->kind == PM_KIND_FLAT, event);
}

static PmEntry place_sample(G_GNUC_UNUSED const Context *context, const PmEvent *event)
{
    return itself_if(event->kind == PM_KIND_SAMPLE, event);
}

/* A root has no path of its own, so its flat row stands in. */
static PmEntry place_path(const Context *context, const PmEvent *event)
{
    return itself_if(event->kind == PM_KIND_PATH || !g_hash_table_contains(context->callees, event->name),
                     event);
}

static bool is_phase(const PmEvent *event)
{
    return event && event->kind == PM_KIND_FLAT && pm_event_in_group(event, "TAU_PHASE");
}

/* A phase owns its own exclusive value and that of each "phase => routine". */
static PmEntry place_phase(const Context *context, const PmEvent *event)
{
    if (event->kind == PM_KIND_FLAT)
        return itself_if(is_phase(event), event);
    g_autofree char *root = pm_name_root(event->name);
    const PmEvent *phase = find_event(context, root);
    return itself_if(is_phase(phase) && !is_phase(find_event(context, pm_name_leaf(event->name))), phase);
}

/* Paths and samples repeat the time of these. */
static bool is_routine_or_part(const PmEvent *event)
{
    return event->kind & (PM_KIND_FLAT | PM_KIND_BELOW_MPI);
}

static PmEntry place_group(G_GNUC_UNUSED const Context *context, const PmEvent *event)
{
    const char *group = is_routine_or_part(event) ? pm_event_main_group(event) : NULL;
    return (PmEntry){group, group, event->meaning};
}

static PmEntry place_category(G_GNUC_UNUSED const Context *context, const PmEvent *event)
{
    return (PmEntry){is_routine_or_part(event) ? pm_category_name(event->meaning) : NULL, "", event->meaning};
}

static const struct {
    Placer place;
    bool merges;
    unsigned needs;
    const char *if_absent;
} levels[] = {
    [PM_LEVEL_FLAT] = {place_flat, false, PM_KIND_FLAT,
                       "has no flat events; try --level callpath or --level sample"},
    [PM_LEVEL_CALLPATH] = {place_path, false, PM_KIND_PATH,
                           "has no call paths; record them, in TAU with TAU_CALLPATH=1"},
    [PM_LEVEL_PHASE] = {place_phase, true, PM_KIND_FLAT,
                        "has no phases; mark them with TAU_PHASE, in a TAU built with -PROFILEPHASE"},
    [PM_LEVEL_SAMPLE] =
        {place_sample, false, PM_KIND_SAMPLE,
         "has no sampled source lines, which only TAU_SAMPLING=1 gives; try --level callpath"},
    [PM_LEVEL_GROUP] = {place_group, true, PM_KIND_FLAT, "has no flat events to put in groups"},
    [PM_LEVEL_CATEGORY] = {place_category, true, PM_KIND_FLAT, "has no flat events to put in categories"},
};

/* Tries every pattern, so that each learns whether it matched. */
static bool any_matches(const GPtrArray *patterns, const PmEvent *event, const char *routine, PmEntry entry)
{
    bool any = false;
    for (size_t i = 0; i < patterns->len; i++) {
        any |= pm_pattern_matches(patterns->pdata[i], event->name, routine);
        if (entry.name && entry.name != event->name)
            any |= pm_pattern_matches(patterns->pdata[i], entry.name, entry.name);
    }
    return any;
}

/* --group takes the name of a category where the profile has no group of that name. */
static bool *find_categories(const GPtrArray *groups, const PmEvents *events)
{
    bool *is_category = g_new(bool, groups->len + 1);
    for (size_t i = 0; i < groups->len; i++) {
        is_category[i] = true;
        for (size_t e = 0; is_category[i] && e < pm_events_count(events); e++)
            is_category[i] =
                !pm_event_in_group(pm_events_at(events, e), ((PmPattern *)groups->pdata[i])->text);
    }
    return is_category;
}

static bool in_any_group(const Context *context, const GPtrArray *groups, const PmEvent *event)
{
    bool any = false;
    for (size_t i = 0; i < groups->len; i++) {
        PmPattern *group = groups->pdata[i];
        bool member = context->is_category[i] ? pm_category_is_named(event->meaning, group->text)
                                              : pm_event_in_group(event, group->text);
        group->matched |= member;
        any |= member;
    }
    return any;
}

static void offer_to_all(const GPtrArray *patterns, const GPtrArray *names)
{
    for (size_t i = 0; i < patterns->len; i++)
        pm_pattern_offer(patterns->pdata[i], names);
}

static void offer_groups(const GPtrArray *patterns, const PmEvents *events)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (size_t i = 0; patterns->len && i < pm_events_count(events); i++)
        g_ptr_array_add(groups, (void *)pm_event_main_group(pm_events_at(events, i)));
    offer_to_all(patterns, groups);
}

static uint32_t entry_number(PmEventMap *map, GHashTable *numbers, PmEntry entry)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, entry.name)) - 1;
    if (number != PM_NO_EVENT) {
        PmMeaning *meaning = &g_array_index(map->entries, PmEntry, number).meaning;
        *meaning = pm_meaning_join(*meaning, entry.meaning);
        return number;
    }
    g_array_append_val(map->entries, entry);
    if (map->merges)
        g_hash_table_insert(numbers, (void *)entry.name, GUINT_TO_POINTER(map->entries->len));
    return map->entries->len - 1;
}

/* What a routine spends below MPI goes to that group, and stands for the routine under --group MPI. */
static PmEntry place_part(const Context *context, const PmSelection *selection, const PmEvent *part,
                          const PmEvent *whole)
{
    if (!pm_level_has_inclusive(selection->level))
        return levels[selection->level].place(context, part);
    if (selection->level == PM_LEVEL_FLAT && selection->splits_mpi)
        return itself_if(true, part);
    bool stands_in = selection->level == PM_LEVEL_FLAT && selection->groups->len &&
                     !in_any_group(context, selection->groups, whole);
    return stands_in ? (PmEntry){whole->name, part->groups, part->meaning} : (PmEntry){0};
}

PmEventMap *pm_event_map_new(const PmTrial *trial, PmSelection *selection, GError **error)
{
    size_t count = pm_events_count(trial->events), placed = 0;
    g_autoptr(GHashTable) callees = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        if (pm_events_at(trial->events, i)->kind == PM_KIND_PATH)
            g_hash_table_add(callees, (void *)pm_name_leaf(pm_events_at(trial->events, i)->name));
    g_autofree bool *is_category = find_categories(selection->groups, trial->events);
    Context context = {trial->events, callees, is_category};
    const char *region = trial->events->region;

    bool merges =
        levels[selection->level].merges || (selection->level == PM_LEVEL_FLAT && selection->splits_mpi &&
                                            trial->events->kinds_seen & PM_KIND_BELOW_MPI);
    g_autoptr(PmEventMap) map = g_new(PmEventMap, 1);
    *map = (PmEventMap){g_new(PmEventTarget, count), g_array_new(false, false, sizeof(PmEntry)), merges};
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) routines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        PmEvent own = *pm_events_at(trial->events, i);
        own.meaning = pm_events_meaning(trial->events, &own);
        const PmEvent *event = &own;
        uint32_t part_of = pm_events_whole_of(trial->events, event);
        const PmEvent *whole = part_of == PM_NO_EVENT ? event : pm_events_at(trial->events, part_of);
        PmEntry entry = whole != event ? place_part(&context, selection, event, whole)
                                       : levels[selection->level].place(&context, event);
        char *routine = NULL;
        if (selection->events->len || selection->excluded->len) {
            routine = pm_name_routine(whole->name);
            g_ptr_array_add(routines, routine);
        }
        bool excluded = any_matches(selection->excluded, whole, routine, entry);
        bool named =
            entry.name && (!selection->events->len || any_matches(selection->events, whole, routine, entry));
        bool grouped =
            entry.name && (!selection->groups->len || in_any_group(&context, selection->groups, event));
        placed += entry.name != NULL;
        map->targets[i] = (PmEventTarget){
            .entry = named && grouped && !excluded && !trial->events->has_only_region_time
                         ? entry_number(map, numbers, entry)
                         : PM_NO_EVENT,
            .exclusive_only = map->merges && event->kind == PM_KIND_PATH,
            .in_thread_time = event->kind == PM_KIND_FLAT && !excluded,
            .in_thread_calls =
                event->kind == PM_KIND_FLAT && !excluded && (!region || g_strcmp0(event->name, region) == 0),
            .part_of = part_of,
        };
    }
    if (!placed || !(trial->events->kinds_seen & levels[selection->level].needs)) {
        pm_fail(error, "%s: %s", trial->origin,
                trial->events->kinds_seen ? levels[selection->level].if_absent : "has no events");
        return NULL;
    }
    offer_to_all(selection->events, routines);
    offer_to_all(selection->excluded, routines);
    offer_groups(selection->groups, trial->events);
    return g_steal_pointer(&map);
}

void pm_event_map_free(PmEventMap *map)
{
    g_free(map->targets);
    g_array_unref(map->entries);
    g_free(map);
}
