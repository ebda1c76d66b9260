/* Caliper's .cali and json-split: from their records to a trial. */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/trial/missing_ranks.h"
#include "core/trial/rank_summary.h"
#include "loaders/formats/caliper/spot.h"
#include "loaders/formats/caliper/workers.h"
#include "loaders/parse/json.h"

enum {
    FIRST_PEEK = 1 << 16
};

/* The keys that tell json-split from other JSON mostly follow all the data. */
static PmMatch probe_json(PmStream *stream)
{
    const char *text = pm_json_peek_object(stream, 64) ? pm_json_peek_object(stream, FIRST_PEEK) : NULL;
    if (!text)
        return PM_MATCH_NO;
    if (strstr(text, "\"column_metadata\"") || strstr(text, "\"cali.caliper.version\""))
        return PM_MATCH_CERTAIN;
    g_autofree char *start = g_strndup(text, 256);
    if (!pm_text_matches("^{\\s*\"(data\"\\s*:\\s*\\[\\s*\\[|nodes\"\\s*:\\s*\\[\\s*{\\s*\"(label|column)\")",
                         start))
        return PM_MATCH_NO;
    size_t length = strlen(text);
    bool is_whole = length < FIRST_PEEK / 2 && memchr(text + length - MIN(length, 3), '}', MIN(length, 3));
    return is_whole ? PM_MATCH_POSSIBLE : PM_MATCH_LIKELY;
}

static PmMatch caliper_probe(PmStream *stream)
{
    size_t length;
    const char *text = pm_stream_peek(stream, 16, &length);
    return g_str_has_prefix(text, "__rec=") ? PM_MATCH_CERTAIN : probe_json(stream);
}

typedef struct {
    const PmCaliper *caliper;
    PmTrial *trial;
    const GArray *metrics;
    const PmCaliperAttribute *calls;
    double ranks; /* that a record sums over */
    PmCellSet nodes;
} Filling;

static void fill_row(Filling *filling, const PmCaliperThread *thread, const PmCaliperMetric *metric,
                     PmCellSet *row)
{
    bool sound = true;
    for (size_t i = 0; i < thread->slots->len; i++) {
        const PmCaliperSlot *slot = &g_array_index(thread->slots, PmCaliperSlot, i);
        double value = pm_caliper_sum(metric->stated, slot) / (metric->is_mean ? 1 : filling->ranks);
        double calls = fmax(pm_caliper_sum(filling->calls, slot) / filling->ranks, 0);
        if (value < 0 && metric->kind != PM_METRIC_COUNTER) {
            sound = false;
            value = 0;
        }
        if (metric->is_inclusive)
            pm_cell_set_put(&filling->nodes, slot->node, 0, value, calls, 0);
        else
            pm_cell_set_put(&filling->nodes, slot->node, isnan(value) ? 0 : value, 0, calls, 0);
    }
    if (metric->is_inclusive)
        sound &= pm_call_tree_subtract(filling->caliper->tree, &filling->nodes);
    else
        pm_call_tree_add_up(filling->caliper->tree, &filling->nodes);
    if (!sound)
        pm_warn("%s: some exclusive values of %s are negative, and count as 0", filling->trial->origin,
                metric->name);
    pm_call_tree_fold(filling->caliper->tree, &filling->nodes, row);
}

static void add_threads(Filling *filling, const PmRequest *request)
{
    PmTrial *trial = filling->trial;
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    for (size_t t = 0; t < filling->caliper->threads->len; t++) {
        const PmCaliperThread *thread = filling->caliper->threads->pdata[t];
        if (thread->rank < 0 && filling->caliper->has_ranks) {
            if (thread->slots->len)
                pm_warn("%s: records without mpi.rank are left out, as the others have one", trial->origin);
            continue;
        }
        for (size_t m = 0; m < writers->len; m++)
            if (writers->pdata[m])
                fill_row(filling, thread, &g_array_index(filling->metrics, PmCaliperMetric, m),
                         &((PmRowWriter *)writers->pdata[m])->row);
        PmThread own = {.rank = MAX(thread->rank, 0), .thread = thread->thread};
        pm_trial_add_thread(trial, own, writers, pm_request_selects(request, &own));
    }
    pm_cell_set_clear(&filling->nodes);
}

static void mark_mpi_events(PmEvents *events)
{
    for (size_t e = 0; e < pm_events_count(events); e++)
        if (pm_events_meaning(events, pm_events_at(events, e)).in_mpi)
            pm_events_at(events, e)->groups = pm_intern("MPI");
}

static void warn_of_other_ranks(const PmTrial *trial, const PmRequest *request)
{
    size_t size = pm_recorded_ranks(trial->metadata), present = trial->counts.all_ranks;
    if (!request->ranks && !request->threads && present && size > present)
        pm_warn("%s: tells %zu of the run's %zu ranks apart; for all in one file, record with "
                "CALI_CONFIG=hatchet-region-profile",
                trial->origin, present, size);
}

static bool build_trial(PmCaliper *caliper, PmTrial *trial, const PmRequest *request, GError **error)
{
    if (!pm_call_tree_size(caliper->tree))
        return pm_fail(error,
                       "%s: has no record of a region or a call stack; is the program annotated, and the "
                       "file whole?",
                       trial->origin);
    if (!pm_call_tree_finish(caliper->tree, trial->origin, error))
        return false;
    g_autoptr(GArray) metrics = pm_caliper_metrics(caliper, request);
    if (!metrics->len)
        return pm_fail(error, "%s: has regions, but no times; add Caliper's timer service", trial->origin);
    const PmCaliperMetric *metric = &g_array_index(metrics, PmCaliperMetric, 0);
    size_t ranks = pm_caliper_has_statistics(caliper) ? pm_caliper_count_ranks(caliper, metric) : 1;
    if (!ranks)
        return pm_fail(error,
                       "%s: has statistics over ranks, but no mpi.world.size or jobsize; is it cut off?",
                       trial->origin);
    pm_caliper_drop_workers(caliper, trial, metric, ranks);
    Filling filling = {caliper, trial, metrics, pm_caliper_calls(caliper), (double)ranks, {0}};
    if (!filling.calls)
        trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    if (ranks > 1)
        pm_trial_mark_statistics(trial, ranks, ranks);
    if (pm_metadata_get(trial->metadata, "numhosts"))
        pm_metadata_set(trial->metadata, "nodes", pm_metadata_get(trial->metadata, "numhosts"));
    mark_mpi_events(trial->events);
    for (size_t m = 0; m < metrics->len; m++)
        pm_trial_add_metric(trial, metric[m].name, metric[m].kind);
    trial->metrics_are_sparse = caliper->has_thread_ids && ranks == 1;
    pm_trial_open_values(trial, request);
    for (size_t m = 0; m < metrics->len; m++) {
        PmValues *values = pm_trial_metric(trial, m)->values;
        if (values)
            values->divisor = metric[m].per_second;
        if (values && ranks > 1)
            pm_caliper_find_extremes(caliper, &metric[m], ranks, values);
    }
    add_threads(&filling, request);
    if (!pm_trial_finish(trial, request, error))
        return false;
    warn_of_other_ranks(trial, request);
    return true;
}

static bool caliper_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    g_autoptr(PmCaliper) caliper = pm_caliper_new(trial);
    bool ok = pm_json_peek_object(source->stream, 64) ? pm_caliper_read_json(caliper, source, error)
                                                      : pm_caliper_read_cali(caliper, source, error);
    return ok && build_trial(caliper, trial, request, error);
}

const PmLoader pm_loader_caliper = {
    .name = "caliper",
    .summary = "Caliper's .cali or json-split, by rank or as Spot's statistics",
    .probe = caliper_probe,
    .suffix = ".cali",
    .remedy = "record with CALI_CONFIG=hatchet-region-profile,profile.mpi in place of spot",
    .load = caliper_load,
};
