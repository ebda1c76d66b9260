#include "store/thread_chunks.h"

enum {
    IS_GPU = 1 << 0,
    IS_DAMAGED = 1 << 1,
    FLAG_LIMIT = 1 << 2,
};

static const size_t counter_numbers[] = {offsetof(PmCounter, count), offsetof(PmCounter, min),
                                         offsetof(PmCounter, max), offsetof(PmCounter, mean),
                                         offsetof(PmCounter, sum_of_squares)};

static GArray *new_numbers(void)
{
    return g_array_new(false, false, sizeof(double));
}

static GArray *new_indices(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

static void add(GArray *numbers, double number)
{
    g_array_append_val(numbers, number);
}

/* Interned texts, as the distinct ones and an index for each. */
static void put_words(PmChunk *chunk, const GPtrArray *words)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    g_autoptr(GArray) indices = new_numbers();
    for (size_t i = 0; i < words->len; i++) {
        if (!g_hash_table_contains(positions, words->pdata[i])) {
            g_hash_table_insert(positions, words->pdata[i], GUINT_TO_POINTER(distinct->len));
            g_ptr_array_add(distinct, words->pdata[i]);
        }
        add(indices, GPOINTER_TO_UINT(g_hash_table_lookup(positions, words->pdata[i])));
    }
    pm_chunk_put_texts(chunk, distinct);
    pm_chunk_put_array(chunk, indices);
}

static GPtrArray *take_words(PmChunkReader *reader, size_t count)
{
    g_autoptr(GPtrArray) distinct = pm_chunk_take_texts(reader);
    g_autoptr(GArray) indices = new_indices();
    GPtrArray *words = g_ptr_array_new();
    if (pm_chunk_take_indices(reader, count, distinct->len, indices))
        for (size_t i = 0; i < count; i++)
            g_ptr_array_add(words, distinct->pdata[g_array_index(indices, uint32_t, i)]);
    return words;
}

static void put_identities(PmChunk *chunk, const PmThread *threads, size_t count)
{
    g_autoptr(GArray) ranks = new_numbers();
    g_autoptr(GArray) numbers = new_numbers();
    g_autoptr(GArray) flags = new_numbers();
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    for (const PmThread *thread = threads; thread < threads + count; thread++) {
        add(ranks, thread->rank);
        add(numbers, thread->thread);
        add(flags, (thread->kind == PM_THREAD_DEVICE ? IS_GPU : 0) |
                       (thread->state == PM_THREAD_DAMAGED ? IS_DAMAGED : 0));
        g_ptr_array_add(hosts, (void *)(thread->host ? thread->host : ""));
    }
    pm_chunk_put_array(chunk, ranks);
    pm_chunk_put_array(chunk, numbers);
    pm_chunk_put_array(chunk, flags);
    put_words(chunk, hosts);
}

void pm_unpack_threads(PmChunkReader *reader, GArray *threads)
{
    size_t count = pm_chunk_peek_count(reader);
    g_autoptr(GArray) ranks = new_indices();
    g_autoptr(GArray) numbers = new_indices();
    g_autoptr(GArray) flags = new_indices();
    pm_chunk_take_indices(reader, count, (size_t)G_MAXINT + 1, ranks);
    pm_chunk_take_indices(reader, count, (size_t)G_MAXINT + 1, numbers);
    pm_chunk_take_indices(reader, count, FLAG_LIMIT, flags);
    g_autoptr(GPtrArray) hosts = take_words(reader, count);
    for (size_t i = 0; !reader->damaged && i < count; i++) {
        const char *host = hosts->pdata[i];
        PmThread thread = {
            .rank = g_array_index(ranks, int, i),
            .thread = g_array_index(numbers, int, i),
            .state = g_array_index(flags, uint32_t, i) & IS_DAMAGED ? PM_THREAD_DAMAGED : PM_THREAD_KEPT,
            .kind = g_array_index(flags, uint32_t, i) & IS_GPU ? PM_THREAD_DEVICE : PM_THREAD_HOST,
            .host = *host ? host : NULL};
        /* The rows are in this order, so sorting must not move a thread. */
        reader->damaged =
            threads->len &&
            pm_thread_compare(&g_array_index(threads, PmThread, threads->len - 1), &thread) >= 0;
        g_array_append_val(threads, thread);
    }
}

static void put_metadata(PmChunk *chunk, const PmThread *threads, size_t count)
{
    g_autoptr(GArray) lengths = new_numbers();
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (const PmThread *thread = threads; thread < threads + count; thread++) {
        unsigned length = thread->extras ? thread->extras->metadata->len : 0;
        add(lengths, length);
        for (size_t i = 0; i < length; i++) {
            g_ptr_array_add(keys, (void *)pm_metadata_at(thread->extras->metadata, i).key);
            g_ptr_array_add(values, (void *)pm_metadata_at(thread->extras->metadata, i).value);
        }
    }
    pm_chunk_put_array(chunk, lengths);
    put_words(chunk, keys);
    put_words(chunk, values);
}

static void take_metadata(PmChunkReader *reader, PmTrial *trial, size_t first, size_t count)
{
    g_autoptr(GArray) lengths = new_indices();
    size_t total = pm_chunk_take_lengths(reader, count, lengths);
    g_autoptr(GPtrArray) keys = take_words(reader, total);
    g_autoptr(GPtrArray) values = take_words(reader, total);
    for (size_t t = 0, next = 0; !reader->damaged && t < count; t++) {
        PmMetadata *metadata = pm_trial_extras(trial, pm_trial_thread(trial, first + t))->metadata;
        for (size_t end = next + g_array_index(lengths, uint32_t, t); next < end; next++)
            g_array_append_vals(metadata, &(PmPair){keys->pdata[next], values->pdata[next]}, 1);
    }
}

static void put_counters(PmChunk *chunk, const PmThread *threads, size_t count)
{
    g_autoptr(GArray) lengths = new_numbers();
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(PmCounter));
    for (const PmThread *thread = threads; thread < threads + count; thread++) {
        add(lengths, thread->extras ? thread->extras->counters->len : 0);
        if (thread->extras)
            g_array_append_vals(all, thread->extras->counters->data, thread->extras->counters->len);
    }
    pm_chunk_put_array(chunk, lengths);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < all->len; i++)
        g_ptr_array_add(names, (void *)g_array_index(all, PmCounter, i).name);
    put_words(chunk, names);
    for (size_t n = 0; n < G_N_ELEMENTS(counter_numbers); n++) {
        g_autoptr(GArray) numbers = new_numbers();
        for (size_t i = 0; i < all->len; i++)
            add(numbers, G_STRUCT_MEMBER(double, &g_array_index(all, PmCounter, i), counter_numbers[n]));
        pm_chunk_put_array(chunk, numbers);
    }
}

static void take_counters(PmChunkReader *reader, PmTrial *trial, size_t first, size_t count)
{
    g_autoptr(GArray) lengths = new_indices();
    size_t total = pm_chunk_take_lengths(reader, count, lengths);
    g_autoptr(GPtrArray) names = take_words(reader, total);
    g_autofree PmCounter *all = g_new(PmCounter, names->len + 1);
    for (size_t i = 0; i < names->len; i++)
        all[i].name = names->pdata[i];
    g_autoptr(GArray) numbers = new_numbers();
    for (size_t n = 0; n < G_N_ELEMENTS(counter_numbers) && pm_chunk_take_numbers(reader, total, numbers);
         n++)
        for (size_t i = 0; i < total; i++)
            G_STRUCT_MEMBER(double, &all[i], counter_numbers[n]) = g_array_index(numbers, double, i);
    for (size_t t = 0, next = 0; !reader->damaged && t < count; next += g_array_index(lengths, uint32_t, t++))
        g_array_append_vals(pm_trial_extras(trial, pm_trial_thread(trial, first + t))->counters, all + next,
                            g_array_index(lengths, uint32_t, t));
}

void pm_pack_threads(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count)
{
    PmChunk *chunk = pm_chunk_start(chunks, PM_THREADS_KEY(block));
    put_identities(chunk, threads, count);
    pm_chunk_seal(chunk);
    pm_pack_extras(chunks, block, threads, count);
}

void pm_pack_extras(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count)
{
    PmChunk *chunk = pm_chunk_start(chunks, PM_EXTRAS_KEY(block));
    put_metadata(chunk, threads, count);
    put_counters(chunk, threads, count);
    pm_chunk_seal(chunk);
}

void pm_unpack_extras(PmChunkReader *reader, PmTrial *trial, size_t first, size_t count)
{
    take_metadata(reader, trial, first, count);
    take_counters(reader, trial, first, count);
}

void pm_pack_helpers(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count)
{
    g_autoptr(GArray) flags = new_numbers();
    for (size_t i = 0; i < count; i++)
        add(flags, threads[i].kind == PM_THREAD_HELPER);
    PmChunk *chunk = pm_chunk_start(chunks, PM_HELPERS_KEY(block));
    pm_chunk_put_array(chunk, flags);
    pm_chunk_seal(chunk);
}

void pm_unpack_helpers(PmChunkReader *reader, GArray *threads, size_t first)
{
    g_autoptr(GArray) flags = new_indices();
    if (!pm_chunk_take_indices(reader, threads->len - first, 2, flags))
        return;
    for (size_t i = first; i < threads->len; i++)
        if (g_array_index(flags, uint32_t, i - first))
            g_array_index(threads, PmThread, i).kind = PM_THREAD_HELPER;
}

void pm_pack_devices(GPtrArray *chunks, size_t block, const PmThread *threads, size_t count)
{
    g_autoptr(GArray) devices = new_numbers();
    for (size_t i = 0; i < count; i++)
        add(devices, threads[i].device);
    PmChunk *chunk = pm_chunk_start(chunks, PM_DEVICES_KEY(block));
    pm_chunk_put_array(chunk, devices);
    pm_chunk_seal(chunk);
}

void pm_unpack_devices(PmChunkReader *reader, GArray *threads, size_t first)
{
    g_autoptr(GArray) devices = new_indices();
    if (!pm_chunk_take_indices(reader, threads->len - first, (size_t)G_MAXINT + 1, devices))
        return;
    for (size_t i = first; i < threads->len; i++)
        g_array_index(threads, PmThread, i).device = g_array_index(devices, int, i - first);
}
