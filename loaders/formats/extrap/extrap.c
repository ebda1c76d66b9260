/* Extra-P's input files: a trial for each point and repetition. */
#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/trial/rank_summary.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/time_unit.h"
#include "loaders/build/call_tree.h"
#include "loaders/formats/extrap/experiment.h"
#include "loaders/parse/json.h"

enum {
    PEEK_BYTES = 1 << 16,
    MOST_FILLED = 1 << 20, /* of a point's values, beyond as many as it has */
    MOST_TRIALS = 100000,  /* all of a file are held at once, at some KB each */
};

typedef bool (*Syntax)(PmExtrap *experiment, const PmSource *source, GError **error);

static bool starts_with_parameter(const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text += strcspn(text, "\n");
    return g_str_has_prefix(text, "PARAMETER") && g_ascii_isspace(text[strlen("PARAMETER")]);
}

/* NULL if the content is none of Extra-P's. */
static Syntax find_syntax(PmStream *stream)
{
    size_t length;
    if (starts_with_parameter(pm_stream_peek(stream, PEEK_BYTES, &length)))
        return pm_extrap_read_text;
    const char *text = pm_json_peek_object(stream, PEEK_BYTES);
    if (!text)
        return NULL;
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    if (strstr(line, "\"params\"") && strstr(line, "\"value\""))
        return pm_extrap_read_json_lines;
    bool is_legacy = strstr(text, "\"callpaths\"") || strstr(text, "\"parameter_value_pairs\"") ||
                     strstr(text, "\"coordinate_id\"");
    return is_legacy || (strstr(text, "\"measurements\"") && strstr(text, "\"point\"")) ? pm_extrap_read_json
                                                                                        : NULL;
}

static PmMatch extrap_probe(PmStream *stream)
{
    Syntax syntax = find_syntax(stream);
    size_t length;
    /* Fortran has lines that start with PARAMETER too. */
    if (syntax == pm_extrap_read_text && !strstr(pm_stream_peek(stream, PEEK_BYTES, &length), "POINTS"))
        return PM_MATCH_POSSIBLE;
    return syntax ? PM_MATCH_LIKELY : PM_MATCH_NO;
}

static void set_parameters(PmTrial *trial, const PmExtrap *experiment, const PmExtrapPoint *point)
{
    double counts[PM_KEY_OTHER + 1] = {0};
    for (size_t i = 0; i < experiment->parameters->len; i++) {
        double value = g_array_index(point->coordinates, double, i);
        PmKeyKind kind = pm_key_kind(experiment->parameters->pdata[i]);
        pm_metadata_set_number(trial->metadata, experiment->parameters->pdata[i], value);
        /* Of two of a kind, neither is plainly the count. */
        counts[kind] =
            counts[kind] == 0 && value >= 1 && value <= G_MAXINT && value == floor(value) ? value : -1;
    }
    double ranks = counts[PM_KEY_RANKS], threads = counts[PM_KEY_THREADS], cores = counts[PM_KEY_CORES];
    if (cores == 0 && ranks >= 0 && threads >= 0)
        cores = ranks > 0 ? ranks * MAX(threads, 1) : counts[PM_KEY_NODES] == 0 ? threads : 0;
    pm_trial_mark_statistics(trial, (size_t)MAX(cores, 0), (size_t)MAX(ranks, 0));
}

/* Gives each series as many values as the longest, by repeating its mean, which that leaves as it is. */
static bool even_out(const PmSource *source, const PmExtrapPoint *point, size_t *repetitions, GError **error)
{
    size_t given = 0;
    *repetitions = 0;
    for (size_t s = 0; s < point->series->len; s++) {
        size_t count = ((PmExtrapSeries *)point->series->pdata[s])->values->len;
        given += count;
        *repetitions = MAX(*repetitions, count);
    }
    if (*repetitions * point->series->len > 2 * given + MOST_FILLED)
        return pm_fail(error, "%s: at %s, few call paths have all %zu repetitions; give each about as many",
                       source->path, point->name, *repetitions);
    if (*repetitions * point->series->len > given)
        pm_note("%s: where a call path has fewer repetitions than others, its mean stands in for the rest",
                source->path);
    for (size_t s = 0; s < point->series->len; s++) {
        GArray *values = ((PmExtrapSeries *)point->series->pdata[s])->values;
        double mean = 0;
        for (size_t i = 0; i < values->len; i++)
            mean += g_array_index(values, double, i) / values->len;
        while (values->len < *repetitions)
            g_array_append_val(values, mean);
    }
    return true;
}

static uint32_t find_node(PmCallTree *tree, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "->", -1);
    uint32_t node = PM_NO_NODE;
    for (char **name = names; *name; name++)
        node = pm_call_tree_child(tree, node, *name, "");
    return node;
}

static bool open_metrics(PmTrial *trial, const PmExtrapPoint *point, const PmRequest *request, GError **error)
{
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (size_t s = 0; s < point->series->len; s++) {
        const char *name = ((PmExtrapSeries *)point->series->pdata[s])->metric;
        if (g_hash_table_add(added, (void *)name))
            pm_trial_add_metric(trial, name, pm_metric_kind(name));
    }
    if (trial->metrics->len > PM_MOST_METRICS)
        return pm_fail(error, "%s: has more than %d metrics, which is the limit; split the file",
                       trial->origin, PM_MOST_METRICS);
    if (!g_hash_table_contains(added, pm_intern("visits")))
        trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    pm_trial_open_values(trial, request);
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmMetric *metric = pm_trial_metric(trial, m);
        if (!metric->values || metric->kind == PM_METRIC_COUNTER)
            continue;
        double unit = pm_time_unit(metric->name) != 0 ? pm_time_unit(metric->name) : request->time_unit;
        if (unit > 0)
            metric->values->divisor = unit < 1 ? round(1 / unit) : 1 / unit;
        else
            pm_note(
                "Extra-P's files have no units, so times are taken as seconds; --time-unit overrides this");
    }
    return true;
}

static bool add_mean_thread(PmTrial *trial, const PmExtrapPoint *point, size_t repetition, GError **error)
{
    g_autoptr(PmCallTree) tree = pm_call_tree_new(trial->events);
    const char *visits = pm_intern("visits");
    g_autofree uint32_t *node_of = g_new(uint32_t, point->series->len);
    for (size_t s = 0; s < point->series->len; s++) {
        const PmExtrapSeries *series = point->series->pdata[s];
        bool wanted = series->metric == visits || pm_trial_find_metric(trial, series->metric, NULL)->values;
        node_of[s] = wanted ? find_node(tree, series->path) : PM_NO_NODE;
    }
    if (!pm_call_tree_finish(tree, trial->origin, error))
        return false;
    g_autoptr(GPtrArray) writers = pm_trial_writers(trial);
    g_auto(PmCellSet) nodes = {0};
    for (size_t m = 0; m < writers->len; m++) {
        if (!writers->pdata[m])
            continue;
        const char *metric = pm_trial_metric(trial, m)->name;
        for (size_t s = 0; s < point->series->len; s++) {
            const PmExtrapSeries *series = point->series->pdata[s];
            double value = g_array_index(series->values, double, repetition);
            if (series->metric == metric)
                pm_cell_set_put(&nodes, node_of[s], value, 0, 0, 0);
            if (series->metric == visits)
                pm_cell_set_put(&nodes, node_of[s], 0, 0, value, 0);
        }
        pm_call_tree_add_up(tree, &nodes);
        pm_call_tree_fold(tree, &nodes, &((PmRowWriter *)writers->pdata[m])->row);
    }
    pm_trial_add_thread(trial, (PmThread){0}, writers, true);
    return true;
}

static bool fill_trial(PmTrial *trial, const PmExtrap *experiment, const PmExtrapPoint *point,
                       size_t repetition, const PmRequest *request, GError **error)
{
    trial->name = g_strdup_printf("%s.r%zu", point->name, repetition + 1);
    set_parameters(trial, experiment, point);
    if (!pm_metadata_get(trial->metadata, "repetition"))
        pm_metadata_set_number(trial->metadata, "repetition", (double)repetition + 1);
    return open_metrics(trial, point, request, error) && add_mean_thread(trial, point, repetition, error) &&
           pm_trial_finish(trial, request, error);
}

static size_t name_bytes_of(const PmTrial *trial)
{
    size_t bytes = 0;
    for (size_t e = 0; e < pm_events_count(trial->events); e++)
        bytes += strlen(pm_events_at(trial->events, e)->name);
    return bytes;
}

static bool add_trials(const PmSource *source, const PmExtrap *experiment, const PmRequest *request,
                       GPtrArray *trials, GError **error)
{
    size_t name_bytes = 0;
    for (size_t p = 0; p < experiment->points->len; p++) {
        const PmExtrapPoint *point = experiment->points->pdata[p];
        size_t repetitions;
        if (!even_out(source, point, &repetitions, error))
            return false;
        if (trials->len + repetitions > MOST_TRIALS)
            return pm_fail(
                error,
                "%s: its points and repetitions make more than %d trials, which is the limit; split the file",
                source->path, MOST_TRIALS);
        for (size_t r = 0; r < repetitions; r++) {
            PmTrial *trial = pm_trial_new(source->path, request);
            g_ptr_array_add(trials, trial);
            if (!fill_trial(trial, experiment, point, r, request, error))
                return false;
            /* A name is written once, but each repetition gets a copy. */
            if (r == 0 && (name_bytes += repetitions * name_bytes_of(trial)) > PM_MOST_NAME_BYTES)
                return pm_fail(error,
                               "%s: the names in its trials would take more than %d MB, which is the limit; "
                               "split the file",
                               source->path, PM_MOST_NAME_BYTES >> 20);
        }
    }
    return trials->len || pm_fail(error, "%s: has no measurements; is the file cut off?", source->path);
}

static bool extrap_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmExtrap) experiment = pm_extrap_new();
    Syntax syntax = find_syntax(source->stream);
    if (!syntax)
        syntax = pm_json_peek_object(source->stream, 64) ? pm_extrap_read_json : pm_extrap_read_text;
    return syntax(experiment, source, error) && add_trials(source, experiment, request, trials, error);
}

const PmLoader pm_loader_extrap = {
    .name = "extrap",
    .summary = "Extra-P's text, JSON or JSON Lines: means at each point of a study",
    .probe = extrap_probe,
    .tabular = true,
    .remedy = "give the profiles that the Extra-P file was made from",
    .load = extrap_load,
};
