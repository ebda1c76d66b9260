#include "mining/describe/coordinates.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

#define SUFFIX " Coords"
#define CRAY_KEYS "CRAY_PMI_X,CRAY_PMI_Y,CRAY_PMI_Z"
#define LARGEST_COORDINATE 1e9

typedef struct {
    PmTopology *topology;
    size_t placed, axes;
    bool varies;
} Reading;

static const char *own_value(const PmThread *thread, const char *key)
{
    return thread->extras ? pm_metadata_get(thread->extras->metadata, key) : NULL;
}

/* TAU leaves out what a thread shares with its rank's first thread, or a rank with rank 0. */
static const char *value_of(const PmTrial *trial, const PmThread *thread, const PmThread *leader,
                            const char *key)
{
    const PmThread *first = pm_trial_thread(trial, 0);
    const char *value = own_value(thread, key);
    if (!value && g_str_has_prefix(trial->format, "tau")) {
        value = own_value(leader, key);
        value = value || first->rank ? value : own_value(first, key);
    }
    return value ? value : pm_metadata_get(trial->metadata, key);
}

/* Adds the whole numbers of "(1,2,3)" or "7" to the `count` that `place` has, and drops those past its end.
 */
static bool add_numbers(const char *text, double *place, size_t *count)
{
    g_auto(GStrv) words = g_strsplit_set(text, "()[], ", -1);
    size_t before = *count;
    for (char **word = words; *word; word++) {
        double number;
        if (!**word)
            continue;
        if (!pm_text_to_number(*word, &number) || number != floor(number) ||
            fabs(number) > LARGEST_COORDINATE)
            return false;
        if (*count < PM_AXES)
            place[*count] = number;
        ++*count;
    }
    return *count > before;
}

static bool read_places(const PmTrial *trial, GStrv keys, Reading *reading, GError **error)
{
    const PmThread *leader = pm_trial_thread(trial, 0);
    const double *first = NULL;
    for (size_t t = 0; t < trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(trial, t);
        leader = thread->rank == leader->rank ? leader : thread;
        double place[PM_AXES] = {0};
        size_t axes = 0, k = 0;
        for (const char *value; keys[k] && (value = value_of(trial, thread, leader, keys[k])); k++)
            if (!add_numbers(value, place, &axes))
                return pm_fail(error,
                               "%s: rank %d has '%s' for %s, where whole numbers are needed; choose "
                               "other --coords, or a --grid",
                               trial->origin, thread->rank, value, keys[k]);
        if (keys[k])
            continue;
        memcpy(reading->topology->places[t], place, sizeof place);
        first = first ? first : reading->topology->places[t];
        for (size_t axis = 0; axis < PM_AXES; axis++)
            reading->varies |= place[axis] != first[axis];
        reading->axes = MAX(reading->axes, axes);
        reading->placed++;
    }
    return true;
}

static void add_names(const PmMetadata *metadata, const char *suffix, GHashTable *seen, GPtrArray *names)
{
    for (size_t i = 0; i < metadata->len; i++) {
        const char *key = pm_metadata_at(metadata, i).key;
        if (g_hash_table_add(seen, (void *)key) && g_str_has_suffix(key, suffix))
            g_ptr_array_add(names, g_strndup(key, strlen(key) - strlen(suffix)));
    }
}

/* The keys that end in `suffix`, without it. */
static GPtrArray *list_names(const PmTrial *trial, const char *suffix)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < trial->threads->len; t++)
        if (pm_trial_thread(trial, t)->extras)
            add_names(pm_trial_thread(trial, t)->extras->metadata, suffix, seen, names);
    add_names(trial->metadata, suffix, seen, names);
    return names;
}

static bool is_listed(const GPtrArray *names, const char *name)
{
    for (size_t i = 0; i < names->len; i++)
        if (g_ascii_strcasecmp(names->pdata[i], name) == 0)
            return true;
    return false;
}

/* Its topology is NULL on failure. */
static Reading read_topology(const PmTrial *trial, const char *name, bool is_tuple, GError **error)
{
    g_autofree char *tuple_key = g_strconcat(name, SUFFIX, NULL),
                    *size_key = g_strconcat(name, " Size", NULL);
    g_auto(GStrv) keys = g_strsplit(name, ",", -1);
    for (char **key = keys; *key; key++)
        g_strstrip(*key);
    Reading reading = {.topology = pm_topology_new(name, trial->threads->len)};
    const char *size = is_tuple ? pm_metadata_get(trial->metadata, size_key) : NULL;
    if (size)
        add_numbers(size, reading.topology->sizes, &(size_t){0});
    if (!read_places(trial, is_tuple ? (char *[]){tuple_key, NULL} : keys, &reading, error))
        g_clear_pointer(&reading.topology, pm_topology_free);
    return reading;
}

static PmTopology *accept_reading(const PmTrial *trial, Reading reading)
{
    if (reading.placed < trial->threads->len)
        pm_warn("%s gives no place to %zu of the %u threads, which are not drawn", reading.topology->name,
                trial->threads->len - reading.placed, trial->threads->len);
    if (reading.axes > PM_AXES)
        pm_note("%s has %zu dimensions; threads that differ only after the third share a place",
                reading.topology->name, reading.axes);
    return reading.topology;
}

static void refuse_name(const PmTrial *trial, const char *name, const GPtrArray *tuples, GError **error)
{
    g_autoptr(GPtrArray) keys = list_names(trial, "");
    g_auto(GStrv) typed = g_strsplit(name, ",", -1);
    for (size_t i = 0; i < tuples->len; i++)
        g_ptr_array_insert(keys, (int)i, g_strdup(tuples->pdata[i]));
    const char *missing = name;
    for (char **key = typed; *key; key++)
        missing = is_listed(keys, g_strstrip(*key)) ? missing : *key;
    g_autofree char *hint = pm_suggest(missing, keys);
    pm_fail(error, "%s: no thread has coordinates under '%s'; %s", trial->origin, missing, hint);
}

PmTopology *pm_topology_named(const PmTrial *trial, const char *name, GError **error)
{
    g_autoptr(GPtrArray) tuples = list_names(trial, SUFFIX);
    Reading reading = read_topology(trial, name, is_listed(tuples, name), error);
    if (!reading.topology)
        return NULL;
    if (reading.placed && reading.axes)
        return accept_reading(trial, reading);
    pm_topology_free(reading.topology);
    refuse_name(trial, name, tuples, error);
    return NULL;
}

PmTopology *pm_topology_recorded(const PmTrial *trial)
{
    g_autoptr(GPtrArray) names = list_names(trial, SUFFIX);
    g_autoptr(GPtrArray) usable = g_ptr_array_new();
    g_autoptr(GPtrArray) stems = list_names(trial, " Column");
    size_t tuples = names->len;
    for (size_t i = 0; i < stems->len; i++)
        g_ptr_array_add(names, g_strconcat(stems->pdata[i], " Column,", stems->pdata[i], " Row", NULL));
    g_ptr_array_add(names, g_strdup(CRAY_KEYS));
    Reading best = {0};
    for (size_t i = 0; i < names->len; i++) {
        g_autoptr(GError) fault = NULL;
        Reading reading = read_topology(trial, names->pdata[i], i < tuples, &fault);
        g_autoptr(PmTopology) unused = reading.topology;
        if (fault)
            pm_warn("%s", fault->message);
        if (fault || !reading.varies)
            continue;
        g_ptr_array_add(usable, names->pdata[i]);
        if (reading.placed > best.placed) {
            unused = best.topology;
            best = reading;
        }
    }
    if (!best.topology)
        return NULL;
    g_autofree char *choices = pm_join_some(usable, 8);
    pm_note("placing threads by the recorded coordinates '%s'%s%s", best.topology->name,
            usable->len > 1 ? "; --coords chooses from " : "", usable->len > 1 ? choices : "");
    return accept_reading(trial, best);
}
