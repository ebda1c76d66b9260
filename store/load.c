#include "store/load.h"

#include <omp.h>
#include <string.h>

#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/trial/trial_gather.h"
#include "store/block_reader.h"
#include "store/thread_chunks.h"

/* The columns were chosen at import. Another count can be taken from the metadata; a time has lost its unit.
 */
static bool load_run_time(const PmStoredTrial *stored, PmTrial *trial, const PmRequest *request,
                          GError **error)
{
    const char *by = request->count_column, *time = pm_trial_metric(trial, 0)->name;
    if (request->ranks || request->threads)
        return pm_fail_usage(
            error, "%s: %s has no threads for --ranks or --threads to keep; choose runs with --where",
            trial->origin, pm_timing_only_source(trial->metadata));
    bool is_row = pm_timing_only_is_row(trial->metadata);
    if (!pm_timing_only_wants_rate(trial->metadata, request->metric) &&
        !pm_trial_find_metric(trial, request->metric, is_row ? NULL : error))
        return is_row && pm_fail(error,
                                 "%s: its time was taken from the column '%s'; for '%s', import the table "
                                 "with that --metric",
                                 trial->origin, time, request->metric);
    trial->run_time = g_array_index(stored->metrics, PmStoredMetric, 0).totals.max;
    trial->count_name = stored->count_name;
    if (!by || !is_row || (stored->count_name && g_ascii_strcasecmp(by, stored->count_name) == 0))
        return true;
    trial->count_name = pm_intern(by);
    return pm_metadata_product(trial->metadata, by, &trial->cores) ||
           pm_fail(error, "%s: has no number for --by '%s'; 'perfmine info --show metadata' lists the keys",
                   trial->origin, by);
}

/* The stored sums and totals are over the default side, which with streams depends on the metric. */
static bool has_sums_for(const PmStoredTrial *stored, PmSide side)
{
    return stored->knows_kinds && !stored->streams &&
           (side == PM_SIDE_HOST || (side == PM_SIDE_ALL && !stored->helpers));
}

/* A trial that comes with a warning or a refusal is read in full, which gives it. */
static bool take_totals(const PmStoredTrial *stored, PmTrial *trial, const PmRequest *request)
{
    const PmMetric *metric =
        request->totals_suffice ? pm_trial_find_metric(trial, request->metric, NULL) : NULL;
    if (!metric || metric->kind != PM_METRIC_WALL_TIME || stored->has_gaps ||
        !has_sums_for(stored, request->side) || trial->detail != PM_DETAIL_THREADS)
        return false;
    PmTotals totals =
        g_array_index(stored->metrics, PmStoredMetric, metric - pm_trial_metric(trial, 0)).totals;
    if (!(totals.mean > 0))
        return false;
    trial->totals = totals;
    trial->totals_of = metric;
    trial->all_threads = stored->threads;
    trial->counts.helpers = stored->helpers;
    pm_explain_side(trial->origin, &trial->counts, PM_THREAD_HOST, false);
    return true;
}

static bool load_events(PmLoading *loading, GError **error)
{
    const PmStoredTrial *stored = loading->stored;
    PmEvents *events = loading->trial->events;
    events->kinds_seen = stored->kinds;
    bool is_sound = true;
    pm_store_begin_reading(stored->store);
    for (unsigned kind = 0; kind < PM_KIND_COUNT; loading->starts[++kind] = pm_events_count(events)) {
        if (!(loading->kinds & 1U << kind))
            continue;
        sqlite3_stmt *query = pm_sql_query(
            stored->store,
            "SELECT number, name, group_names, throttled, checksum FROM event WHERE trial_id = ?1 AND "
            "kind = ?2 ORDER BY number",
            PM_SQL_WHOLE(stored->id), PM_SQL_TEXT(pm_stored_event_kinds[kind]));
        while (pm_sql_next(stored->store, query)) {
            PmEvent event = {pm_sql_text(query, 1), pm_intern(pm_sql_text(query, 2)), 1U << kind,
                             .throttled = sqlite3_column_int(query, 3)};
            is_sound &= pm_event_checksum(&event) == sqlite3_column_int64(query, 4);
            is_sound &= pm_events_add(events, event) - loading->starts[kind] ==
                        (size_t)sqlite3_column_int64(query, 0);
        }
    }
    return pm_store_end(stored->store, error) &&
           (is_sound || pm_refuse_stored(stored, "its list of events", error));
}

static bool load_about_threads(PmLoading *loading, PmChunkKey key,
                               void (*unpack)(PmChunkReader *, GArray *, size_t), size_t first,
                               PmChunkReader *reader, GError **error)
{
    if (!pm_fetch_chunk(loading->stored, key, reader, error))
        return false;
    unpack(reader, loading->trial->threads, first);
    return pm_check_chunk(loading->stored, key, reader, error);
}

static bool load_threads(PmLoading *loading, PmChunkReader *reader, GError **error)
{
    GArray *threads = loading->trial->threads;
    for (size_t block = 0; block < loading->stored->blocks; block++) {
        if (!pm_fetch_chunk(loading->stored, PM_THREADS_KEY(block), reader, error))
            return false;
        size_t first = threads->len;
        pm_unpack_threads(reader, threads);
        if (!pm_check_chunk(loading->stored, PM_THREADS_KEY(block), reader, error))
            return false;
        if (loading->stored->helpers &&
            !load_about_threads(loading, PM_HELPERS_KEY(block), pm_unpack_helpers, first, reader, error))
            return false;
        if (loading->stored->streams &&
            !load_about_threads(loading, PM_DEVICES_KEY(block), pm_unpack_devices, first, reader, error))
            return false;
        g_array_append_vals(loading->block_starts, &(size_t){threads->len}, 1);
    }
    size_t readable = 0;
    for (size_t i = 0; i < threads->len; i++)
        readable += g_array_index(threads, PmThread, i).state == PM_THREAD_KEPT;
    return readable == (loading->trial->detail == PM_DETAIL_STATISTICS ? 1 : loading->stored->threads) ||
           pm_refuse_stored(loading->stored, "its list of threads", error);
}

static bool load_sums(const PmLoading *loading, size_t metric, PmChunkReader *reader, GError **error)
{
    PmValues *values = pm_trial_metric(loading->trial, metric)->values;
    values->sums = g_new0(double, (pm_events_count(loading->trial->events) + 1) * PM_FIELD_COUNT);
    g_autoptr(GArray) sums = g_array_new(false, false, sizeof(double));
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++) {
        if (!(loading->kinds & 1U << kind))
            continue;
        PmChunkKey key = {"sums", 0, (int)metric, pm_stored_event_kinds[kind]};
        size_t first = loading->starts[kind], count = loading->starts[kind + 1] - first;
        if (!pm_fetch_chunk(loading->stored, key, reader, error))
            return false;
        for (PmField field = 0; field < PM_FIELD_COUNT && pm_take_measurements(reader, count, sums); field++)
            for (size_t i = 0; i < count; i++)
                values->sums[(first + i) * PM_FIELD_COUNT + field] = g_array_index(sums, double, i);
        if (!pm_check_chunk(loading->stored, key, reader, error))
            return false;
    }
    return true;
}

/* Of several faults, the first block's is reported, whichever worker meets it. */
static bool load_blocks(const PmLoading *loading, GError **error)
{
    size_t blocks = loading->stored->blocks, first_failed = SIZE_MAX;
    GError *fault = NULL;
    bool shows_progress = !omp_in_parallel();
    if (shows_progress)
        pm_progress_expect(blocks);
#pragma omp parallel num_threads(pm_workers()) if (blocks > 1)
    {
        g_autoptr(PmBlockReader) reader = pm_block_reader_new(loading);
        g_autoptr(GError) own = NULL;
#pragma omp for schedule(dynamic) nowait
        for (size_t block = 0; block < blocks; block++) {
            if (!own && !pm_read_block(reader, block, &own)) {
#pragma omp critical(block_fault)
                if (block < first_failed) {
                    first_failed = block;
                    g_clear_error(&fault);
                    fault = g_error_copy(own);
                }
            }
            if (shows_progress)
                pm_progress_advance(1);
        }
    }
    if (fault)
        g_propagate_error(error, fault);
    return !fault;
}

static bool load_extremes(const PmLoading *loading, size_t metric, PmChunkReader *reader, GError **error)
{
    PmValues *values = pm_trial_metric(loading->trial, metric)->values;
    pm_values_open_extremes(values, pm_events_count(loading->trial->events));
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++) {
        if (!(loading->kinds & 1U << kind))
            continue;
        size_t first = loading->starts[kind], count = loading->starts[kind + 1] - first;
        if (!pm_fetch_chunk(loading->stored, PM_EXTREMES_KEY(metric, kind), reader, error))
            return false;
        if (pm_chunk_take_numbers(reader, 1, numbers))
            values->slowest = g_array_index(numbers, double, 0);
        for (size_t m = 0; m < PM_EXTREMES_MEMBERS && pm_chunk_take_numbers(reader, count, numbers); m++)
            for (size_t i = 0; i < count; i++)
                G_STRUCT_MEMBER(double, &values->extremes[first + i], pm_stored_extremes[m]) =
                    g_array_index(numbers, double, i);
        if (!pm_check_chunk(loading->stored, PM_EXTREMES_KEY(metric, kind), reader, error))
            return false;
    }
    return true;
}

static bool load_values(const PmStoredTrial *stored, PmTrial *trial, const PmRequest *request, GError **error)
{
    g_autoptr(GArray) block_starts = g_array_set_size(g_array_new(false, true, sizeof(size_t)), 1);
    g_autoptr(PmChunkReader) reader = pm_chunk_reader_new();
    trial->knows_helpers = stored->knows_kinds;
    trial->metrics_are_sparse = !stored->knows_kinds && !g_str_has_prefix(stored->format, "tau-");
    trial->numbered_by_user = g_str_has_prefix(stored->format, "csv-");
    if (stored->knows_kinds)
        trial->events->kinds_wanted = request->kinds;
    PmLoading loading = {.stored = stored,
                         .trial = trial,
                         .kinds = stored->kinds & trial->events->kinds_wanted,
                         .as_files = !has_sums_for(stored, request->side) &&
                                     (trial->detail == PM_DETAIL_THREADS || !stored->knows_kinds),
                         .with_extras = request->thread_extras,
                         .block_starts = block_starts};
    pm_trial_open_values(trial, request);
    if (!load_events(&loading, error) || !load_threads(&loading, reader, error) ||
        !pm_trial_order_threads(trial, request, error))
        return false;
    /* What the rows tell of their threads is not passed between processes. */
    trial->share =
        loading.as_files ? pm_row_range_whole(trial->threads->len) : pm_gather_assign_rows(trial, request);
    for (size_t m = 0; !loading.as_files && m < trial->metrics->len; m++) {
        PmValues *values = pm_trial_metric(trial, m)->values;
        if (values && (request->ranks || request->threads))
            values->summed = 0; /* the stored sums are over all threads; these fields are read by thread */
        if (values && values->summed && !load_sums(&loading, m, reader, error))
            return false;
        if (values && trial->detail == PM_DETAIL_STATISTICS && !load_extremes(&loading, m, reader, error))
            return false;
    }
    if (trial->detail == PM_DETAIL_STATISTICS)
        trial->all_threads = stored->threads;
    return load_blocks(&loading, error) && pm_trial_finish(trial, request, error);
}

PmTrial *pm_store_load(const PmCatalogEntry *listed, const PmRequest *request, GError **error)
{
    const PmStoredTrial *stored = (const PmStoredTrial *)listed;
    if (listed->is_damaged) {
        pm_refuse_stored(stored, "its description", error);
        return NULL;
    }
    g_autoptr(PmTrial) trial = pm_trial_new(listed->origin, request);
    for (size_t m = 0; m < stored->metrics->len; m++) {
        const PmStoredMetric *metric = &g_array_index(stored->metrics, PmStoredMetric, m);
        pm_trial_add_metric(trial, metric->name, metric->kind);
    }
    trial->fingerprint = stored->fingerprint;
    trial->address = listed->address;
    trial->format = stored->format;
    trial->detail = stored->detail;
    trial->fields = stored->fields;
    trial->cores = stored->cores;
    trial->ranks = stored->ranks;
    g_array_append_vals(trial->metadata, listed->metadata->data, listed->metadata->len);
    if (trial->detail == PM_DETAIL_RUN_TIME)
        return load_run_time(stored, trial, request, error) ? g_steal_pointer(&trial) : NULL;
    if (!take_totals(stored, trial, request) && !load_values(stored, trial, request, error))
        return NULL;
    if (request->ranks || request->threads)
        return g_steal_pointer(&trial);
    /* Otherwise the stored counts hold where nothing has changed them; they may be the user's own. */
    g_array_append_vals(g_array_set_size(trial->metadata, 0), listed->metadata->data, listed->metadata->len);
    if (trial->cores != stored->cores || trial->ranks != stored->ranks)
        pm_trial_set_resources(trial, (PmResources){trial->cores, trial->ranks});
    return g_steal_pointer(&trial);
}
