#include "stats/study/metadata_columns.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/vocabulary/key_kinds.h"
#include "stats/study/runs.h"

#define HOST_KEYS "Hostname|Node Name|MPI Processor Name"

static void free_key_column(void *data)
{
    PmMetadataColumn *key_column = data;
    g_free((void *)key_column->values);
    g_free(key_column);
}

typedef struct {
    GPtrArray *key_columns;
    GHashTable *by_key;
    size_t rows;
} Collection;

static Collection start_collection(size_t rows)
{
    return (Collection){g_ptr_array_new_with_free_func(free_key_column), g_hash_table_new(NULL, NULL), rows};
}

/* Both texts are interned. */
static void collect(const Collection *collection, size_t row, const char *key, const char *value)
{
    PmMetadataColumn *key_column = g_hash_table_lookup(collection->by_key, key);
    if (!key_column) {
        key_column = g_new(PmMetadataColumn, 1);
        *key_column = (PmMetadataColumn){key, g_new0(const char *, collection->rows)};
        g_hash_table_insert(collection->by_key, (void *)key_column->key, key_column);
        g_ptr_array_add(collection->key_columns, key_column);
    }
    key_column->values[row] = *value ? value : NULL;
}

static void pack_pair(GString *packed, const char *key, const char *value)
{
    g_string_append_len(packed, key, (gssize)strlen(key) + 1);
    g_string_append_len(packed, value, (gssize)strlen(value) + 1);
}

/* A process knows the extras of its own threads alone. Each thread's keys and values end with an empty key.
 */
static char *pack_all_threads(const PmTrial *trial)
{
    GString *packed = g_string_new(NULL);
    for (size_t t = 0; t < trial->share.count; t++) {
        const PmThread *thread = pm_trial_thread(trial, trial->share.first + t);
        if (thread->host)
            pack_pair(packed, "host", thread->host);
        for (size_t i = 0; thread->extras && i < thread->extras->metadata->len; i++) {
            PmPair pair = pm_metadata_at(thread->extras->metadata, i);
            if (*pair.key && !(thread->host && pm_word_index(pair.key, HOST_KEYS) >= 0))
                pack_pair(packed, pair.key, pair.value);
        }
        g_string_append_c(packed, '\0');
    }
    size_t length = packed->len;
    char *bytes = g_string_free(packed, false);
    return trial->share.spread ? pm_processes_join(bytes, length, 1, NULL) : bytes;
}

/* A thread has what its rank's first thread states. TAU also leaves out what equals rank 0's value, which can
 * be the case here only if no other rank repeats that value. Returns whether a rank got its value so. */
static bool fill_gaps(const PmTrial *trial, const char **values)
{
    const PmThread *threads = pm_trial_thread(trial, 0);
    const char *implied = threads[0].rank == 0 && threads[0].thread == 0 ? values[0] : NULL;
    for (size_t t = 1; t < trial->share.total; t++)
        if (threads[t].rank != 0 && values[t] == implied)
            implied = NULL;
    bool used = false;
    for (size_t t = 1, first = 0; t < trial->share.total; t++) {
        first = threads[t].rank == threads[first].rank ? first : t;
        used |= !values[t] && t == first && implied;
        if (!values[t])
            values[t] = t == first ? implied : values[first];
    }
    return used;
}

GPtrArray *pm_thread_metadata_columns(const PmTrial *trial)
{
    Collection collection = start_collection(trial->share.total);
    g_autofree char *packed = pack_all_threads(trial);
    const char *key = packed;
    for (size_t t = 0; t < trial->share.total; t++, key++) {
        while (*key) {
            const char *value = key + strlen(key) + 1;
            collect(&collection, t, pm_intern(key), pm_intern(value));
            key = value + strlen(value) + 1;
        }
    }
    g_autoptr(GPtrArray) filled = g_ptr_array_new();
    for (size_t i = 0; i < collection.key_columns->len; i++) {
        const PmMetadataColumn *key_column = collection.key_columns->pdata[i];
        if (fill_gaps(trial, key_column->values) && !pm_key_is_incidental(pm_key_kind(key_column->key)))
            g_ptr_array_add(filled, (void *)key_column->key);
    }
    g_autofree char *list = pm_join_some(filled, 4);
    if (filled->len)
        pm_note("ranks that state no value have that of rank 0, as TAU means it: %s", list);
    g_hash_table_unref(collection.by_key);
    return collection.key_columns;
}

GPtrArray *pm_run_metadata_columns(const GPtrArray *runs)
{
    Collection collection = start_collection(runs->len);
    for (size_t r = 0; r < runs->len; r++) {
        const PmRunSummary *run = runs->pdata[r];
        const PmMetadata *metadata = run->metadata;
        bool has_hostname = pm_metadata_get(metadata, "Hostname") != NULL;
        for (size_t i = 0; i < metadata->len; i++) {
            PmPair pair = pm_metadata_at(metadata, i);
            bool is_result = run->from_table && pair.key == run->metric.name;
            if (!is_result && (!has_hostname || pm_word_index(pair.key, HOST_KEYS) <= 0))
                collect(&collection, r, pair.key, pair.value);
        }
    }
    g_hash_table_unref(collection.by_key);
    return collection.key_columns;
}
