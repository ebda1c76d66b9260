/* Tables that go rank by rank: whom each sent messages to, and the memory it used. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "stats/counters/names.h"
#include "stats/counters/tables.h"

enum {
    MOST_WIDE_RANKS = 4096
};

typedef struct {
    int key;
    const PmCounter *counter;
} Row;

/* Reads each name once. `key_of` gives -1 for a counter that is of no interest. */
static GHashTable *keys_by_name(const PmCounterSums *sums, int (*key_of)(const char *name))
{
    GHashTable *keys = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        int key = sum->context ? -1 : key_of(sum->name);
        if (key >= 0)
            g_hash_table_insert(keys, (void *)sum->name, GINT_TO_POINTER(key));
    }
    return keys;
}

/* Sets `rows` to those of one rank's threads that have a key, and returns the next rank's first thread. */
static size_t collect_rank(const PmTrial *trial, size_t first, GHashTable *keys, GArray *rows)
{
    size_t end = pm_rank_end(trial, first);
    g_array_set_size(rows, 0);
    for (size_t t = first; t < end; t++) {
        const PmCounter *counters;
        void *key;
        for (size_t i = 0, count = pm_thread_counters(trial, t, &counters); i < count; i++)
            if (counters[i].count != 0 && g_hash_table_lookup_extended(keys, counters[i].name, NULL, &key))
                g_array_append_vals(rows, &(Row){GPOINTER_TO_INT(key), &counters[i]}, 1);
    }
    return end;
}

static int by_key(const void *a, const void *b)
{
    return ((const Row *)a)->key - ((const Row *)b)->key;
}

PmTable *pm_messages_table(const PmCounterSums *sums, const char *weight)
{
    const PmTrial *trial = sums->trial;
    PmTable *table = pm_table_new("messages");
    pm_table_columns(table, PM_NUMBER, "sender,receiver,messages,bytes,mean,min,max");
    pm_table_set_unit(table, "mean,min,max", "bytes");
    table->value_label = weight;
    g_autoptr(GHashTable) receivers = keys_by_name(sums, pm_counter_receiver);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row));
    for (size_t t = 0; t < trial->threads->len;) {
        int sender = pm_trial_thread(trial, t)->rank;
        t = collect_rank(trial, t, receivers, rows);
        g_array_sort(rows, by_key);
        for (size_t i = 0; i < rows->len;) {
            int receiver = g_array_index(rows, Row, i).key;
            PmSamples sent = {0};
            for (; i < rows->len && g_array_index(rows, Row, i).key == receiver; i++)
                pm_samples_add(&sent, g_array_index(rows, Row, i).counter);
            pm_table_put(table, sender, receiver, sent.count, round(sent.total), pm_samples_mean(&sent),
                         sent.min, sent.max);
        }
    }
    return table;
}

PmTable *pm_messages_matrix(const PmTable *messages, GError **error)
{
    size_t height = pm_table_height(messages), ranks = 0;
    for (size_t row = 0; row < height; row++)
        ranks = MAX(ranks, 1 + (size_t)fmax(pm_table_number_at(messages, row, "sender"),
                                            pm_table_number_at(messages, row, "receiver")));
    if (ranks > MOST_WIDE_RANKS) {
        pm_fail(error, "--wide gives the messages of up to %d ranks, and there are %zu; leave it out",
                MOST_WIDE_RANKS, ranks);
        return NULL;
    }
    g_autofree double *cells = g_new0(double, ranks *ranks + 1);
    g_autofree bool *sends = g_new0(bool, ranks + 1);
    for (size_t row = 0; row < height; row++) {
        size_t sender = (size_t)pm_table_number_at(messages, row, "sender");
        cells[sender * ranks + (size_t)pm_table_number_at(messages, row, "receiver")] =
            pm_table_number_at(messages, row, messages->value_label);
        sends[sender] = true;
    }
    PmTable *table = pm_table_new(messages->name);
    pm_table_columns(table, PM_NUMBER, "sender");
    for (size_t rank = 0; rank < ranks; rank++) {
        g_autofree char *name = g_strdup_printf("%zu", rank);
        pm_table_columns(table, PM_NUMBER, name);
    }
    for (size_t rank = 0; rank < ranks; rank++) {
        if (sends[rank]) {
            pm_table_put(table, (double)rank);
            pm_table_numbers(table, cells + rank * ranks, ranks);
        }
    }
    return table;
}

typedef enum {
    HEAP,
    RESIDENT,
    ALLOCATED,
    FREED,
    MEMORY_KINDS,
} MemoryKind;

static int memory_kind(const char *name)
{
    if (pm_word_index(name, "Heap Memory Used (KB)|Heap Memory Used (KB) at Entry|"
                            "Heap Memory Used (KB) at Exit") >= 0)
        return HEAP;
    if (pm_word_index(name, "Memory Footprint (VmRSS) (KB)|"
                            "Peak Memory Usage Resident Set Size (VmHWM) (KB)") >= 0)
        return RESIDENT;
    if (pm_counter_file_suffix(name, "Heap Allocate"))
        return ALLOCATED;
    return pm_counter_file_suffix(name, "Heap Free") ? FREED : -1;
}

/* The first column that tells how much memory some rank took. */
static const char *memory_size(const PmTable *table)
{
    static const char *const columns[] = {"heap_peak", "resident_peak"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        for (size_t row = 0; row < pm_table_height(table); row++)
            if (!isnan(pm_table_number_at(table, row, columns[i])))
                return columns[i];
    return "allocated";
}

/* A rank's threads share its heap, so a level is the highest that any of them saw. */
PmTable *pm_memory_table(const PmCounterSums *sums)
{
    const PmTrial *trial = sums->trial;
    PmTable *table = pm_table_new("memory");
    pm_table_columns(table, PM_NUMBER, "rank,heap_peak,resident_peak,allocations,allocated,frees,freed");
    pm_table_set_unit(table, "heap_peak,resident_peak,allocated,freed", "bytes");
    g_autoptr(GHashTable) kinds = keys_by_name(sums, memory_kind);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row));
    for (size_t t = 0; g_hash_table_size(kinds) && t < trial->threads->len;) {
        int rank = pm_trial_thread(trial, t)->rank;
        t = collect_rank(trial, t, kinds, rows);
        PmSamples of[MEMORY_KINDS] = {0};
        for (size_t i = 0; i < rows->len; i++)
            pm_samples_add(&of[g_array_index(rows, Row, i).key], g_array_index(rows, Row, i).counter);
        for (size_t kind = 0; kind < MEMORY_KINDS; kind++)
            if (of[kind].count == 0)
                of[kind] = PM_NO_SAMPLES;
        pm_table_put(table, rank, round(1024 * of[HEAP].max), round(1024 * of[RESIDENT].max),
                     of[ALLOCATED].count, round(of[ALLOCATED].total), of[FREED].count,
                     round(of[FREED].total));
    }
    table->value_label = memory_size(table);
    return table;
}
