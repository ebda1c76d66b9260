/* A job from ClusterCockpit's archive: meta.json, and beside it the samples of each node in data.json. */
#include <math.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/build/trial_builder.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"
#include "loaders/parse/json.h"
#include "loaders/parse/json_tokens.h"

#define SAMPLES_FILE "data.json"

/* How deep each key lies in data.json. */
enum {
    METRIC = 1,
    SCOPE,
    OF_SCOPE,
    OF_UNIT,
    OF_SERIES,
    SAMPLES
};

/* Below a node, the series of these are averaged, and all others are added. */
#define AVERAGED_WORDS "ipc|cpi|clock|freq|frequency|util|utilization|temp|temperature|user|ratio"

typedef struct {
    const char *host; /* interned */
    GArray *samples;  /* of double; NAN where one is missing */
} Series;

typedef struct {
    const char *name, *prefix, *base; /* interned */
    bool is_of_nodes;
    double timestep;
    GArray *series;
} Scope;

typedef struct {
    PmJsonTokens tokens;
    PmTrialBuilder *builder;
    uint32_t job;      /* the one event's node */
    GHashTable *nodes; /* PmBuilderThread by interned host */
    double duration;
    const char *shown; /* the metric of the timeline, as typed or once it is chosen */
    size_t depth;
    const char *keys[SAMPLES]; /* interned */
    Scope reading, best;       /* of the current metric */
} Reader;

static void clear_series(void *series)
{
    g_array_unref(((Series *)series)->samples);
}

static Scope new_scope(void)
{
    Scope scope = {"", "", "", .series = g_array_new(false, false, sizeof(Series))};
    g_array_set_clear_func(scope.series, clear_series);
    return scope;
}

/* Of the samples from `from` up to `to` seconds, or of the one before if none was due; NAN if all are
 * missing. */
static double mean_between(const Scope *scope, const Series *series, double from, double to)
{
    double sum = 0, count = 0, end = fmin(ceil(to / scope->timestep), series->samples->len);
    if (floor(from / scope->timestep) > end)
        return NAN;
    for (size_t i = (size_t)fmax(fmin(ceil(from / scope->timestep), end - 1), 0); i < (size_t)end; i++) {
        double sample = g_array_index(series->samples, double, i);
        sum += isnan(sample) ? 0 : sample;
        count += !isnan(sample);
    }
    return sum / count;
}

static void add_slices(const Reader *reader, const Scope *scope, const Series *series, int rank,
                       double weight)
{
    PmTimeline *timeline = reader->builder->trial->timeline;
    for (uint32_t s = 0; s < timeline->slices->len; s++) {
        PmSlice slice = g_array_index(timeline->slices, PmSlice, s);
        double mean = mean_between(scope, series, slice.start, slice.end);
        PmTimelineCell cell = {s, pm_call_tree_routine(reader->builder->tree, reader->job), rank,
                               .value = weight * mean};
        if (!isnan(mean))
            g_array_append_val(timeline->cells, cell);
    }
}

/* A node whose collector failed was not idle, so it gets the mean of those that were `sampled`. */
static void fill_silent_nodes(const Reader *reader, GHashTable *sampled, uint32_t metric, double sum,
                              bool is_shown)
{
    const PmTrial *trial = reader->builder->trial;
    unsigned count = g_hash_table_size(sampled), silent = g_hash_table_size(reader->nodes) - count;
    if (!silent)
        return;
    const char *name = pm_trial_metric(trial, metric)->name;
    if (!count) {
        pm_warn("%s: %s has no sample on any node", trial->origin, name);
        return;
    }
    pm_warn("%s: %s has no sample on %u node%s, where the mean of the others stands in", trial->origin, name,
            silent, pm_plural(silent));
    size_t slices = is_shown ? trial->timeline->slices->len : 0;
    g_autofree double *of_slice = g_new0(double, slices + 1);
    const PmTimelineCell *cells = (const void *)trial->timeline->cells->data;
    for (size_t i = 0; slices && i < trial->timeline->cells->len; i++)
        of_slice[cells[i].slice] += cells[i].value / count;
    uint32_t job = pm_call_tree_routine(reader->builder->tree, reader->job);
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, reader->nodes);
    for (void *host, *node; g_hash_table_iter_next(&nodes, &host, &node);) {
        if (g_hash_table_contains(sampled, host))
            continue;
        pm_builder_add(node, metric, reader->job, (PmCell){{sum / count, sum / count}});
        for (uint32_t s = 0; s < slices; s++)
            g_array_append_vals(
                trial->timeline->cells,
                &(PmTimelineCell){s, job, ((PmBuilderThread *)node)->id.rank, .value = of_slice[s]}, 1);
    }
}

static void add_metric(Reader *reader, const Scope *scope)
{
    PmTrialBuilder *builder = reader->builder;
    PmTimeline *timeline = builder->trial->timeline;
    uint32_t metric = pm_builder_metric(builder, scope->name, PM_METRIC_COUNTER, 1);
    const char *unit = pm_trial_metric(builder->trial, metric)->unit =
        pm_phrase("%s%s", scope->prefix, scope->base);
    bool is_shown = reader->shown ? g_ascii_strcasecmp(reader->shown, scope->name) == 0
                                  : !timeline->level || g_str_equal(scope->name, "flops_any");
    if (is_shown) {
        timeline->level = *unit ? pm_phrase("%s (%s)", scope->name, unit) : scope->name;
        g_array_set_size(timeline->cells, 0);
    }
    const PmTimeRequest *time = &builder->request->time;
    g_autofree double *means = g_new(double, scope->series->len + 1);
    g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < scope->series->len; i++) {
        const Series *series = &g_array_index(scope->series, Series, i);
        means[i] = mean_between(scope, series, time->from, time->has_window ? time->to : INFINITY);
        if (!isnan(means[i]) && g_hash_table_contains(reader->nodes, series->host))
            g_hash_table_insert(
                parts, (void *)series->host,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(parts, series->host)) + 1));
    }
    double sum = 0;
    for (size_t i = 0; i < scope->series->len; i++) {
        const Series *series = &g_array_index(scope->series, Series, i);
        PmBuilderThread *node = g_hash_table_lookup(reader->nodes, series->host);
        if (!node || isnan(means[i]))
            continue;
        double weight = pm_has_word(scope->name, AVERAGED_WORDS)
                            ? 1.0 / GPOINTER_TO_UINT(g_hash_table_lookup(parts, series->host))
                            : 1;
        double mean = weight * means[i];
        pm_builder_add(node, metric, reader->job, (PmCell){{mean, mean}});
        sum += mean;
        if (is_shown)
            add_slices(reader, scope, series, node->id.rank, weight);
    }
    fill_silent_nodes(reader, parts, metric, sum, is_shown);
}

static bool has_key(const Reader *reader, size_t depth, const char *key)
{
    return reader->depth >= depth && g_strcmp0(reader->keys[depth], key) == 0;
}

static Series *last_series(const Reader *reader)
{
    GArray *series = reader->reading.series;
    return series->len && has_key(reader, OF_SCOPE, "series")
               ? &g_array_index(series, Series, series->len - 1)
               : NULL;
}

static int on_number(void *data, const char *bytes, size_t length)
{
    Reader *reader = data;
    g_autofree char *text = g_strndup(bytes, length);
    double number = text ? g_ascii_strtod(text, NULL) : NAN;
    reader->tokens.count++;
    if (fabs(number) > PM_LARGEST_VALUE / 0x1p64)
        reader->tokens.fault = "a number is of no plausible size; is the file damaged?";
    if (reader->depth == SAMPLES && has_key(reader, OF_SERIES, "data") && last_series(reader))
        g_array_append_val(last_series(reader)->samples, number);
    else if (reader->depth == OF_SCOPE && has_key(reader, OF_SCOPE, "timestep"))
        reader->reading.timestep = number;
    return !reader->tokens.fault;
}

static int on_null(void *data)
{
    return on_number(data, NULL, 0);
}

static const char *interned(const unsigned char *bytes, size_t length)
{
    return pm_phrase("%.*s", (int)length, (const char *)bytes);
}

static int on_text(void *data, const unsigned char *bytes, size_t length)
{
    Reader *reader = data;
    reader->tokens.count++;
    if (has_key(reader, OF_SCOPE, "unit"))
        *(has_key(reader, OF_UNIT, "prefix") ? &reader->reading.prefix : &reader->reading.base) =
            interned(bytes, length);
    else if (has_key(reader, OF_SERIES, "hostname") && last_series(reader))
        last_series(reader)->host = interned(bytes, length);
    return true;
}

static int on_key(void *data, const unsigned char *bytes, size_t length)
{
    Reader *reader = data;
    if (reader->depth < SAMPLES)
        reader->keys[reader->depth] = interned(bytes, length);
    return true;
}

static int on_open(void *data)
{
    Reader *reader = data;
    if (++reader->depth < SAMPLES)
        reader->keys[reader->depth] = NULL;
    if (reader->depth == OF_SERIES && has_key(reader, OF_SCOPE, "series"))
        g_array_append_vals(reader->reading.series,
                            &(Series){NULL, g_array_new(false, false, sizeof(double))}, 1);
    if (reader->depth > PM_DEEPEST_NESTING)
        reader->tokens.fault = "its values are nested too deep; is it damaged?";
    return !reader->tokens.fault;
}

static void replace_scope(Scope *scope, Scope by)
{
    g_array_unref(scope->series);
    *scope = by;
}

/* Of a metric's scopes, that of the nodes counts, or else the first. File systems have no scopes. */
static int on_close(void *data)
{
    Reader *reader = data;
    if (reader->depth == OF_SCOPE) {
        Scope scope = reader->reading;
        scope.name = reader->keys[METRIC];
        scope.is_of_nodes = has_key(reader, SCOPE, "node");
        reader->reading = new_scope();
        if (scope.name && reader->keys[SCOPE] && scope.timestep > 0 &&
            (scope.is_of_nodes || !reader->best.series->len))
            replace_scope(&reader->best, scope);
        else
            g_array_unref(scope.series);
    } else if (reader->depth == SCOPE && reader->best.series->len) {
        add_metric(reader, &reader->best);
        replace_scope(&reader->best, new_scope());
    }
    reader->depth--;
    return true;
}

static bool read_samples(Reader *reader, const char *meta_path, GError **error)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_number = on_number,
                                             .yajl_string = on_text,
                                             .yajl_start_map = on_open,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open,
                                             .yajl_end_array = on_close};
    g_autofree char *folder = g_path_get_dirname(meta_path),
                    *plain = g_build_filename(folder, SAMPLES_FILE, NULL);
    const char *path = pm_path_type(plain) == S_IFREG ? plain : pm_phrase("%s.gz", plain);
    if (pm_path_type(path) != S_IFREG)
        return pm_fail(error, "%s: has no data.json beside it; copy the job's whole folder from the archive",
                       meta_path);
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    if (!stream)
        return false;
    reader->reading = new_scope();
    reader->best = new_scope();
    bool ok =
        pm_json_read_tokens(&(PmSource){.path = path, .stream = stream}, &callbacks, &reader->tokens, error);
    g_array_unref(reader->reading.series);
    g_array_unref(reader->best.series);
    if (pm_stream_forgive_cut(stream) || reader->tokens.is_cut)
        pm_warn("%s: is cut off, so some metrics are missing; copy it again", path);
    return pm_stream_check(stream, error) && ok;
}

static void describe_job(PmTrialBuilder *builder, const json_t *job)
{
    static const char *const keys[] = {"jobId", "cluster",  "subCluster", "partition",    "project",
                                       "user",  "jobState", "startTime",  "numHwthreads", "numAcc"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *value = json_object_get(job, keys[i]);
        pm_builder_describe(builder, g_str_equal(keys[i], "user") ? "username" : keys[i],
                            json_is_number(value) ? pm_number_phrase(json_number_value(value))
                                                  : json_string_value(value));
    }
}

static bool add_nodes(Reader *reader, const json_t *resources, GError **error)
{
    PmTrialBuilder *builder = reader->builder;
    const PmTimeRequest *time = &builder->request->time;
    double from = time->from, to = time->has_window ? fmin(time->to, reader->duration) : reader->duration;
    if (time->has_window && from >= to)
        return pm_fail(error, "%s: ends after %.6g s, so nothing lies in that part; change --between",
                       builder->trial->origin, to);
    PmTimeline *timeline = builder->trial->timeline = pm_timeline_new(from, to);
    for (size_t s = 0; !time->iterations && s < time->slices; s++)
        pm_timeline_add_slice(timeline, s, from + (to - from) * (double)s / (double)time->slices,
                              from + (to - from) * (double)(s + 1) / (double)time->slices);
    uint32_t metric = pm_builder_metric(builder, "time", PM_METRIC_WALL_TIME, 1);
    for (size_t i = 0; i < json_array_size(resources); i++) {
        PmBuilderThread *node = pm_builder_add_thread(builder, (int)i, 0);
        node->id.host = pm_intern(pm_json_text(json_array_get(resources, i), "hostname"));
        g_hash_table_insert(reader->nodes, (void *)node->id.host, node);
        pm_builder_add(node, metric, reader->job, (PmCell){{to - from, to - from}});
    }
    return true;
}

static PmMatch cockpit_probe(PmStream *stream)
{
    const char *text = pm_json_peek_object(stream, 1 << 16);
    if (text && strstr(text, "\"timestep\"") && strstr(text, "\"series\"") && strstr(text, "\"hostname\""))
        return PM_MATCH_UNUSABLE;
    /* The list of a large job's nodes may push the other keys out of sight. */
    bool has_nodes = text && strstr(text, "\"resources\"") && strstr(text, "\"hostname\"");
    return has_nodes && (strstr(text, "\"jobId\"") || strstr(text, "\"numNodes\"") ||
                         strstr(text, "\"hwthreads\""))
               ? PM_MATCH_CERTAIN
               : PM_MATCH_NO;
}

static bool cockpit_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    if (cockpit_probe(source->stream) == PM_MATCH_UNUSABLE)
        return pm_fail(error,
                       "%s: holds only the samples of a ClusterCockpit job; give its folder, with meta.json",
                       source->path);
    g_autoptr(json_t) job = pm_json_document_read(source, 0, error);
    if (!job)
        return false;
    const json_t *duration = json_object_get(job, "duration"), *resources = json_object_get(job, "resources");
    if (!json_is_number(duration) ||
        !(json_number_value(duration) >= 0 && json_number_value(duration) < 1e12) ||
        !json_array_size(resources))
        return pm_fail(error, "%s: lacks the job's duration or its resources; was the job still running?",
                       source->path);
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    builder->trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    describe_job(builder, job);
    Reader reader = {.builder = builder,
                     .job = pm_call_tree_child(builder->tree, PM_NO_NODE, "job", ""),
                     .nodes = nodes,
                     .duration = json_number_value(duration),
                     .shown = request->metric};
    if (!add_nodes(&reader, resources, error) || !read_samples(&reader, source->path, error))
        return false;
    PmTimeline *timeline = builder->trial->timeline;
    if (timeline->slices->len && !timeline->level && request->metric &&
        !pm_trial_find_metric(builder->trial, request->metric, error))
        return false;
    /* Nothing was sampled of that metric, so it is the time, all of which is in the job. */
    for (uint32_t s = 0; !timeline->level && s < timeline->slices->len; s++)
        for (int rank = 0; rank < (int)json_array_size(resources); rank++) {
            PmSlice slice = g_array_index(timeline->slices, PmSlice, s);
            PmTimelineCell cell = {s, pm_call_tree_routine(builder->tree, reader.job), rank,
                                   .value = slice.end - slice.start};
            g_array_append_val(timeline->cells, cell);
        }
    return pm_builder_finish(builder, NULL, error);
}

const PmLoader pm_loader_clustercockpit = {
    .name = "clustercockpit",
    .summary = "a job from ClusterCockpit's archive",
    .probe = cockpit_probe,
    .companion = SAMPLES_FILE,
    .load = cockpit_load,
};
