/* TAU's default output: a text file for each thread, in a folder for each metric if there are several. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "core/parallel/processes.h"
#include "core/trial/trial_gather.h"
#include "loaders/formats/tau/leftovers.h"
#include "loaders/formats/tau/threads.h"
#include "loaders/io/listing.h"
#include "loaders/loader.h"

static bool is_metric_folder(const char *name)
{
    return g_str_has_prefix(name, "MULTI_");
}

static bool tau_owns_entry(const char *name)
{
    return pm_tau_is_thread_file(name) || is_metric_folder(name);
}

static PmMatch tau_probe(PmStream *stream)
{
    size_t length;
    const char *text = pm_stream_peek(stream, 64, &length);
    size_t digits = strspn(text, "0123456789");
    return digits && g_str_has_prefix(text + digits, " templated_functions") ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static void free_metric(void *data)
{
    PmTauMetric *metric = data;
    g_clear_pointer(&metric->folder, pm_tau_folder_free);
    g_string_free(metric->text, true);
    pm_tau_metadata_free(metric->metadata);
    g_free(metric->name);
    g_free(metric);
}

static PmTauMetric *add_metric(GPtrArray *metrics)
{
    PmTauMetric *metric = g_new0(PmTauMetric, 1);
    metric->text = g_string_new(NULL);
    metric->metadata = pm_tau_metadata_new();
    g_ptr_array_add(metrics, metric);
    return metric;
}

static bool describe_metric(PmTauMetric *metric, const char *path, GError **error)
{
    if (!pm_tau_file_open(&metric->first, metric->text, error)) {
        g_prefix_error(error, "%s:", path);
        return false;
    }
    if (!pm_tau_metadata_add_xml(metric->metadata, metric->first.metadata, metric->first.metadata_end))
        pm_warn("%s:2: some metadata is malformed and is left out; the timers are kept", path);
    const char *name = pm_tau_metadata_get(metric->metadata, "Metric Name");
    metric->name = name && *name ? g_strdup(name) : pm_tau_file_metric(&metric->first);
    return true;
}

static bool open_folder(GPtrArray *metrics, const char *path, const GPtrArray *names, bool skip_damaged,
                        GError **error)
{
    PmTauMetric *metric = add_metric(metrics);
    metric->folder = pm_tau_folder_open(path, names, error);
    for (size_t i = 0; metric->folder && i < (skip_damaged ? metric->folder->entries->len : 1); i++) {
        g_clear_error(error);
        g_autofree char *file = pm_tau_folder_path(metric->folder, i);
        if (pm_tau_folder_read(metric->folder, i, metric->text, error) &&
            describe_metric(metric, file, error))
            return true;
    }
    return false;
}

static int by_metric_name(const void *a, const void *b)
{
    return strcmp((*(PmTauMetric *const *)a)->name, (*(PmTauMetric *const *)b)->name);
}

/* A copy or a link, such as MULTI__TIME.old, would give a metric that no name can choose. */
static void drop_repeated_metrics(GPtrArray *sorted)
{
    for (unsigned i = sorted->len; i > 1; i--) {
        const PmTauMetric *earlier = sorted->pdata[i - 2], *later = sorted->pdata[i - 1];
        if (strcmp(earlier->name, later->name) != 0)
            continue;
        pm_warn("%s is left out, as %s measures %s too", later->folder->path, earlier->folder->path,
                later->name);
        g_ptr_array_remove_index(sorted, i - 1);
    }
}

static bool open_metrics(const PmSource *source, bool skip_damaged, GPtrArray *metrics, GError **error)
{
    if (source->stream) {
        PmTauMetric *metric = add_metric(metrics);
        return pm_tau_read_whole(source->stream, metric->text, error) &&
               describe_metric(metric, source->path, error);
    }

    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    bool has_files = false;
    for (size_t i = 0; i < source->entries->len; i++) {
        has_files = has_files || pm_tau_is_thread_file(source->entries->pdata[i]);
        if (is_metric_folder(source->entries->pdata[i]))
            g_ptr_array_add(folders, source->entries->pdata[i]);
    }
    if (has_files && folders->len)
        pm_note("%s: reading the files in it, and not its MULTI__ folders; name one of those to read it",
                source->path);
    if (has_files)
        return open_folder(metrics, source->path, source->entries, skip_damaged, error);

    g_ptr_array_sort(folders, pm_compare_natural_items);
    for (size_t i = 0; i < folders->len; i++) {
        g_autofree char *path = g_build_filename(source->path, folders->pdata[i], NULL);
        if (pm_path_type(path) == S_IFREG)
            continue;
        g_autoptr(PmListing) listing = pm_listing_read(path, error);
        if (!listing || !open_folder(metrics, path, listing->names, skip_damaged, error))
            return false;
    }
    g_ptr_array_sort(metrics, by_metric_name);
    drop_repeated_metrics(metrics);
    return metrics->len || pm_fail(error, "%s: holds no profile.N.C.T files", source->path);
}

/* The wall-clock time decides for all metrics, as only its files always tell when a process ended. */
static bool drop_leftovers(const GPtrArray *metrics, const PmRequest *request, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (size_t i = 0; i < metrics->len; i++) {
        const PmTauMetric *metric = metrics->pdata[i];
        if (metric->folder)
            g_ptr_array_insert(folders, pm_metric_kind(metric->name) == PM_METRIC_WALL_TIME ? 0 : -1,
                               metric->folder);
    }
    return !folders->len || pm_tau_drop_leftovers(folders, request, error);
}

/* The metrics that are read together must have the same threads. */
static void align_folders(const PmTrial *trial, const GPtrArray *metrics, PmTauFolder *chosen)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (size_t i = 0; i < metrics->len; i++) {
        PmTauFolder *folder = ((PmTauMetric *)metrics->pdata[i])->folder;
        if (folder != chosen && pm_trial_metric(trial, i)->values) {
            pm_tau_folder_expect(chosen, folder);
            g_ptr_array_add(others, folder);
        }
    }
    for (size_t i = 0; i < others->len; i++)
        pm_tau_folder_expect(others->pdata[i], chosen);
}

static void add_threads(PmTrial *trial, const PmTauMetric *chosen, const GPtrArray *metrics)
{
    if (!chosen->folder) {
        g_array_append_vals(trial->threads, &(PmThread){0}, 1);
        return;
    }
    align_folders(trial, metrics, chosen->folder);
    for (size_t i = 0; i < chosen->folder->entries->len; i++)
        g_array_append_vals(trial->threads, &pm_tau_folder_entry(chosen->folder, i)->thread, 1);
    for (size_t i = 0; i < metrics->len; i++) {
        const PmTauFolder *other = ((PmTauMetric *)metrics->pdata[i])->folder;
        if (other->entries->len > trial->threads->len)
            pm_warn("%s has %u files but %s has %u; the missing threads are not counted",
                    chosen->folder->path, trial->threads->len, other->path, other->entries->len);
    }
}

static bool tau_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new_with_free_func(free_metric);
    bool ok = open_metrics(source, request->skip_damaged, metrics, error) &&
              drop_leftovers(metrics, request, error);
    if (!pm_processes_agree(ok, error))
        return false;
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    for (size_t i = 0; i < metrics->len; i++) {
        const char *name = ((PmTauMetric *)metrics->pdata[i])->name;
        pm_trial_add_metric(trial, name, pm_metric_kind(name));
    }
    size_t chosen = pm_trial_open_values(trial, request);
    const PmTauMetric *metric = metrics->pdata[chosen];
    add_threads(trial, metric, metrics);
    if (!pm_trial_order_threads(trial, request, error))
        return false;
    pm_trial_allow_spilling(trial, request);
    trial->share = pm_gather_assign_rows(trial, request);
    for (size_t i = 0; i < metrics->len; i++)
        if (pm_trial_metric(trial, i)->values &&
            !pm_tau_read_threads(metrics->pdata[i], trial, pm_trial_metric(trial, i), i == chosen, request,
                                 error))
            return false;
    pm_gather_trial(trial);
    return pm_tau_metadata_apply(metric->metadata, trial, error) && pm_trial_finish(trial, request, error);
}

const PmLoader pm_loader_tau_text = {
    .name = "tau-text",
    .summary = "TAU's profile.N.C.T files, or MULTI__ folders of them",
    .probe = tau_probe,
    .owns_entry = tau_owns_entry,
    .load = tau_load,
};
