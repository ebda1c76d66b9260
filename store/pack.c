#include "store/pack.h"

#include <math.h>
#include <string.h>

#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/trial/rank_summary.h"
#include "store/thread_chunks.h"

enum {
    /* A block ends with the thread that reaches either, so that a chunk is about a megabyte at most. */
    BLOCK_CELLS = 1 << 17,
    BLOCK_THREADS = 1 << 12,

    MOST_BLOCKS_IN_MEMORY = 16,
};

#define NO_ROW SIZE_MAX

/* The damaged threads are stored too, without rows, as they count as cores. */
typedef struct {
    PmPacked *packed;
    size_t *row_of;        /* by thread */
    uint32_t *position_of; /* by event, in packed->order */
    bool has_one_kind, spills;
} Plan;

/* A worker's latest chunk of a field. Calls and events are mostly the same in the next block. */
typedef struct {
    const PmChunk *chunk;
    double *numbers;
    size_t threads, count;
} Latest;

static const PmRow *row_at(const Plan *plan, const PmValues *values, size_t thread)
{
    static const PmRow none = {0};
    return plan->row_of[thread] == NO_ROW ? &none : pm_values_row(values, plan->row_of[thread]);
}

static void order_events(Plan *plan)
{
    PmPacked *packed = plan->packed;
    const PmEvents *events = packed->trial->events;
    g_autofree uint32_t *by_name = pm_events_by_name(events);
    packed->order = g_new(uint32_t, pm_events_count(events) + 1);
    plan->position_of = g_new(uint32_t, pm_events_count(events) + 1);
    uint32_t next = 0;
    for (unsigned kind = 0; kind < PM_KIND_COUNT; packed->starts[++kind] = next) {
        for (size_t i = 0; i < pm_events_count(events); i++) {
            if (pm_events_at(events, by_name[i])->kind == 1U << kind) {
                plan->position_of[by_name[i]] = next;
                packed->order[next++] = by_name[i];
            }
        }
    }
}

static void order_threads(Plan *plan)
{
    const PmTrial *trial = plan->packed->trial;
    plan->packed->threads = g_array_new(false, false, sizeof(PmThread));
    g_array_append_vals(plan->packed->threads, trial->threads->data, trial->threads->len);
    g_array_append_vals(plan->packed->threads, trial->damaged->data, trial->damaged->len);
    g_array_sort(plan->packed->threads, pm_thread_compare);
    plan->row_of = g_new(size_t, plan->packed->threads->len);
    for (size_t i = 0, row = 0; i < plan->packed->threads->len; i++) {
        PmThread *thread = &g_array_index(plan->packed->threads, PmThread, i);
        plan->row_of[i] = thread->state == PM_THREAD_DAMAGED ? NO_ROW : row++;
        thread->extras = thread->state == PM_THREAD_DAMAGED ? NULL : thread->extras;
    }
    plan->packed->has_gaps = trial->damaged->len || trial->missing->len;
}

/* In cells. A long text counts as several, or a chunk could grow past what its reader accepts. */
static size_t weigh_extras(const PmThreadExtras *extras)
{
    size_t bytes = 0;
    for (size_t i = 0; i < extras->metadata->len; i++)
        bytes += strlen(pm_metadata_at(extras->metadata, i).value);
    return extras->metadata->len + extras->counters->len + bytes / 256;
}

static void divide_into_blocks(Plan *plan)
{
    const PmTrial *trial = plan->packed->trial;
    plan->packed->block_starts = g_array_set_size(g_array_new(false, true, sizeof(size_t)), 1);
    for (size_t end = 1, cells = 0, threads = 0; end <= plan->packed->threads->len; end++) {
        const PmThreadExtras *extras = g_array_index(plan->packed->threads, PmThread, end - 1).extras;
        size_t longest = extras ? weigh_extras(extras) : 0;
        for (size_t m = 0; m < trial->metrics->len; m++)
            longest = MAX(longest, row_at(plan, pm_trial_metric(trial, m)->values, end - 1)->count);
        cells += longest;
        if (++threads < BLOCK_THREADS && cells < BLOCK_CELLS && end < plan->packed->threads->len)
            continue;
        g_array_append_val(plan->packed->block_starts, end);
        cells = threads = 0;
    }
    plan->packed->blocks = plan->packed->block_starts->len - 1;
}

/* Copies what the row has of one kind of event: a field or, for PM_FIELD_COUNT, the events' numbers. */
static size_t gather(const Plan *plan, const PmValues *values, const PmRow *row, unsigned kind, PmField field,
                     double *out)
{
    size_t first = plan->packed->starts[kind], end = plan->packed->starts[kind + 1], count = 0;
    const double *cells = field < PM_FIELD_COUNT && row->count ? pm_row_field(values, row, field) : NULL;
    if (cells && plan->has_one_kind && end > first) {
        memcpy(out, cells, row->count * sizeof *out);
        return row->count;
    }
    for (size_t i = 0; i < row->count; i++) {
        size_t position = plan->position_of[row->events[i]];
        if (position >= first && position < end)
            out[count++] = cells ? cells[i] : (double)(position - first);
    }
    return count;
}

/* A row keeps its order, so that its values add up to the same bits as when they are read from the files. */
static void pack_cells(const Plan *plan, GPtrArray *chunks, PmChunkKey key, unsigned kind, PmField field,
                       Latest *latest)
{
    bool of_events = field == PM_FIELD_COUNT;
    const PmValues *values = pm_values_holding(
        pm_trial_metric(plan->packed->trial, (size_t)key.metric)->values, of_events ? PM_EXCLUSIVE : field);
    if (!values)
        return;
    size_t first = g_array_index(plan->packed->block_starts, size_t, key.block), most = 1, count = 0;
    size_t threads = g_array_index(plan->packed->block_starts, size_t, key.block + 1) - first;
    for (size_t t = 0; t < threads; t++)
        most += row_at(plan, values, first + t)->count;
    double *lengths = g_new(double, threads + most), *numbers = lengths + threads;
    for (size_t t = 0; t < threads; t++) {
        size_t length = gather(plan, values, row_at(plan, values, first + t), kind, field, numbers + count);
        lengths[t] = (double)length;
        count += length;
    }
    key.content = of_events ? "events" : pm_stored_fields[field];
    if (latest->chunk && latest->threads == threads && latest->count == count &&
        memcmp(latest->numbers, lengths, (threads + count) * sizeof *lengths) == 0) {
        pm_chunk_repeat(chunks, key, latest->chunk);
    } else {
        PmChunk *chunk = pm_chunk_start(chunks, key);
        if (of_events)
            pm_chunk_put_numbers(chunk, lengths, threads);
        pm_chunk_put_numbers(chunk, numbers, count);
        pm_chunk_seal(chunk);
    }
    g_free(latest->numbers);
    *latest = (Latest){chunks->pdata[chunks->len - 1], lengths, threads, count};
    if (field <= PM_INCLUSIVE) {
        g_free(lengths);
        *latest = (Latest){0};
    }
}

static GPtrArray *pack_block(const Plan *plan, size_t block, Latest *latest)
{
    const PmTrial *trial = plan->packed->trial;
    size_t first = g_array_index(plan->packed->block_starts, size_t, block);
    size_t end = g_array_index(plan->packed->block_starts, size_t, block + 1);
    GPtrArray *chunks = g_ptr_array_new();
    pm_pack_threads(chunks, block, &g_array_index(plan->packed->threads, PmThread, first), end - first);
    if (trial->counts.helpers)
        pm_pack_helpers(chunks, block, &g_array_index(plan->packed->threads, PmThread, first), end - first);
    if (trial->counts.streams)
        pm_pack_devices(chunks, block, &g_array_index(plan->packed->threads, PmThread, first), end - first);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++)
            for (PmField field = 0; trial->events->kinds_seen & 1U << kind && field <= PM_FIELD_COUNT;
                 field++)
                pack_cells(plan, chunks, (PmChunkKey){NULL, block, (int)m, pm_stored_event_kinds[kind]}, kind,
                           field, &latest[field]);
        for (const PmValues *values = pm_trial_metric(trial, m)->values; values; values = values->spilled)
            for (size_t t = first; t < end; t++)
                if (plan->row_of[t] != NO_ROW)
                    pm_row_release(pm_values_row(values, plan->row_of[t]));
    }
    for (size_t i = 0; plan->spills && i < chunks->len; i++)
        pm_chunk_spill(chunks->pdata[i]);
    return chunks;
}

static void pack_blocks(const Plan *plan)
{
    PmPacked *packed = plan->packed;
    g_autofree GPtrArray **by_block = g_new(GPtrArray *, packed->blocks);
    pm_progress_expect(packed->blocks);
#pragma omp parallel num_threads(pm_workers()) if (packed->blocks > 1)
    {
        Latest latest[PM_FIELD_COUNT + 1] = {0};
#pragma omp for schedule(dynamic) nowait
        for (size_t block = 0; block < packed->blocks; block++) {
            by_block[block] = pack_block(plan, block, latest);
            pm_progress_advance(1);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(latest); i++)
            g_free(latest[i].numbers);
    }
    for (size_t block = 0; block < packed->blocks; block++) {
        for (size_t i = 0; i < by_block[block]->len; i++)
            g_ptr_array_add(packed->chunks, by_block[block]->pdata[i]);
        g_ptr_array_unref(by_block[block]);
    }
}

static void pack_sums(PmPacked *packed, size_t metric, unsigned kind)
{
    const PmTrial *trial = packed->trial;
    const PmPackedSummary *summaries = packed->summaries + metric * pm_events_count(trial->events);
    size_t first = packed->starts[kind], count = packed->starts[kind + 1] - first;
    g_autofree double *sums = g_new(double, count + 1);
    PmChunk *chunk =
        pm_chunk_start(packed->chunks, (PmChunkKey){"sums", 0, (int)metric, pm_stored_event_kinds[kind]});
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        for (size_t i = 0; i < count; i++)
            sums[i] = summaries[packed->order[first + i]].sums[field];
        pm_chunk_put_numbers(chunk, sums, count);
    }
    pm_chunk_seal(chunk);
}

static void add_line(GChecksum *checksum, const char *first, const char *second)
{
    g_checksum_update(checksum, (const guchar *)first, (gssize)strlen(first) + 1);
    g_checksum_update(checksum, (const guchar *)second, (gssize)strlen(second) + 1);
}

static char *take_fingerprint(const PmPacked *packed)
{
    const PmTrial *trial = packed->trial;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *numbers = g_strdup_printf("%.17g %.17g", trial->cores, trial->run_time);
    add_line(checksum, pm_stored_details[trial->detail], numbers);
    for (size_t m = 0; m < trial->metrics->len; m++)
        add_line(checksum, pm_trial_metric(trial, m)->name,
                 pm_stored_metric_kinds[pm_trial_metric(trial, m)->kind]);
    for (size_t i = 0; i < packed->starts[PM_KIND_COUNT]; i++) {
        const PmEvent *event = pm_events_at(trial->events, packed->order[i]);
        add_line(checksum, event->name, event->groups);
    }
    for (size_t i = 0; i < trial->metadata->len; i++) {
        PmPair pair = pm_metadata_at(trial->metadata, i);
        if (pm_word_index(pair.key, "trial|folder|file|app|experiment") < 0)
            add_line(checksum, pair.key, pair.value);
    }
    for (size_t i = 0; i < packed->chunks->len; i++) {
        const PmChunk *chunk = packed->chunks->pdata[i];
        if (pm_word_index(chunk->key.content, "sums|helpers|devices") < 0) /* which are worked out */
            g_checksum_update(checksum, chunk->digest, sizeof chunk->digest);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

static void pack_extremes(PmPacked *packed, size_t metric, unsigned kind)
{
    const PmValues *values = pm_trial_metric(packed->trial, metric)->values;
    size_t first = packed->starts[kind], count = packed->starts[kind + 1] - first;
    g_autofree double *numbers = g_new(double, count + 1);
    PmChunk *chunk = pm_chunk_start(packed->chunks, PM_EXTREMES_KEY(metric, kind));
    pm_chunk_put_numbers(chunk, &(double){values->extremes ? values->slowest : NAN}, 1);
    for (size_t m = 0; m < PM_EXTREMES_MEMBERS; m++) {
        for (size_t i = 0; i < count; i++) {
            PmExtremes extremes = pm_extremes_of(values, packed->order[first + i]);
            numbers[i] = G_STRUCT_MEMBER(double, &extremes, pm_stored_extremes[m]);
        }
        pm_chunk_put_numbers(chunk, numbers, count);
    }
    pm_chunk_seal(chunk);
}

static void pack_threads_and_values(PmPacked *packed, PmTrial *trial)
{
    Plan plan = {.packed = packed};
    order_events(&plan);
    order_threads(&plan);
    divide_into_blocks(&plan);
    size_t n_events = pm_events_count(trial->events);
    plan.spills = packed->blocks > MOST_BLOCKS_IN_MEMORY;
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++)
        plan.has_one_kind |= packed->starts[kind + 1] - packed->starts[kind] == n_events;
    packed->summaries = g_new0(PmPackedSummary, trial->metrics->len * n_events + 1);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        packed->totals[m] = pm_summarise_metric(trial, m, packed->summaries + m * n_events);
        for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++) {
            if (!(trial->events->kinds_seen & 1U << kind))
                continue;
            pack_sums(packed, m, kind);
            if (trial->detail == PM_DETAIL_STATISTICS)
                pack_extremes(packed, m, kind);
        }
    }
    pack_blocks(&plan);
    g_free(plan.row_of);
    g_free(plan.position_of);
}

PmPacked *pm_pack(PmTrial *trial)
{
    PmPacked *packed = g_new(PmPacked, 1);
    *packed = (PmPacked){
        .trial = trial, .totals = g_new0(PmTotals, trial->metrics->len), .chunks = pm_chunks_new()};
    if (trial->detail == PM_DETAIL_RUN_TIME)
        packed->totals[0] = (PmTotals){.max = trial->run_time, .mean = trial->run_time};
    else
        pack_threads_and_values(packed, trial);
    packed->fingerprint = trial->fingerprint ? g_strdup(trial->fingerprint) : take_fingerprint(packed);
    return packed;
}

static void swap_chunks(const GPtrArray *chunks, const GArray *places, const GPtrArray *others)
{
    for (size_t i = 0; i < places->len; i++) {
        void **place = &chunks->pdata[g_array_index(places, unsigned, i)], *chunk = *place;
        *place = others->pdata[i];
        others->pdata[i] = chunk;
    }
}

const char *pm_pack_metadata_again(PmPacked *packed, bool keeps_former)
{
    g_autoptr(GPtrArray) others = pm_chunks_new();
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < packed->chunks->len; i++) {
        PmChunkKey key = ((PmChunk *)packed->chunks->pdata[i])->key;
        if (strcmp(key.content, PM_EXTRAS_KEY(0).content) != 0)
            continue;
        const size_t *starts = &g_array_index(packed->block_starts, size_t, key.block);
        pm_pack_extras(others, key.block, &g_array_index(packed->threads, PmThread, starts[0]),
                       starts[1] - starts[0]);
        g_array_append_val(places, i);
    }
    swap_chunks(packed->chunks, places, others);
    g_autofree char *other =
        packed->trial->fingerprint ? g_strdup(packed->fingerprint) : take_fingerprint(packed);
    if (keeps_former) {
        swap_chunks(packed->chunks, places, others);
        return pm_intern(other);
    }
    const char *earlier = pm_intern(packed->fingerprint);
    g_free(packed->fingerprint);
    packed->fingerprint = g_steal_pointer(&other);
    return earlier;
}

void pm_packed_free(PmPacked *packed)
{
    g_clear_pointer(&packed->threads, g_array_unref);
    g_clear_pointer(&packed->block_starts, g_array_unref);
    g_ptr_array_unref(packed->chunks);
    g_free(packed->order);
    g_free(packed->summaries);
    g_free(packed->totals);
    g_free(packed->fingerprint);
    g_free(packed);
}
