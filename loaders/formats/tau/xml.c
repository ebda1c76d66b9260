/* TAU's XML profiles: one merged file, or a file of snapshots for each thread. */
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/number.h"
#include "core/base/text.h"
#include "core/formula/open_values.h"
#include "loaders/formats/tau/folder.h"
#include "loaders/formats/tau/metadata.h"
#include "loaders/formats/tau/snapshots.h"
#include "loaders/formats/tau/xml_reader.h"
#include "loaders/io/open.h"
#include "loaders/loader.h"

typedef struct {
    PmTrial *trial;
    const PmRequest *request;
    GPtrArray *writers; /* from the first profile on, when the metrics are known */
    PmSnapshots snapshots;
    bool saw_negative, saw_early_end;
} Builder;

#define BAD_NUMBER "a number is missing, or is not finite and of a plausible size"

static bool take_number(const char **at, double *number)
{
    const char *end = pm_parse_number(*at, number);
    if (!end || (*end && !g_ascii_isspace(*end)))
        return false;
    for (*at = end; g_ascii_isspace(**at);)
        ++*at;
    return true;
}

/* These three return what is wrong, or NULL. */
static const char *list_writers(const Builder *builder, const PmTauXmlProfile *profile, GPtrArray *listed)
{
    double id;
    uint32_t metric;
    for (const char *at = profile->metrics->str + strspn(profile->metrics->str, " "); *at;) {
        if (!take_number(&at, &id) || !pm_tau_xml_look_up(profile->ids->metrics, id, &metric))
            return "a metric is not defined";
        if (listed->len == PM_MOST_METRICS)
            return "its list of metrics repeats itself";
        PmRowWriter *writer = builder->writers->pdata[metric];
        g_ptr_array_add(listed, g_ptr_array_find(listed, writer, NULL) ? NULL : writer);
    }
    for (size_t m = 0; profile->timers->len && m < builder->writers->len; m++)
        if (builder->writers->pdata[m] && !g_ptr_array_find(listed, builder->writers->pdata[m], NULL))
            return "a metric of the other threads is missing";
    return NULL;
}

static const char *read_timers(Builder *builder, const PmTauXmlProfile *profile)
{
    g_autoptr(GPtrArray) writers = g_ptr_array_new();
    const char *fault = list_writers(builder, profile, writers);
    for (const char *at = profile->timers->str; !fault && *at;) {
        double id, calls, child_calls, exclusive, inclusive;
        uint32_t event;
        if (!take_number(&at, &id) || !take_number(&at, &calls) || !take_number(&at, &child_calls))
            return BAD_NUMBER;
        if (!pm_tau_xml_look_up(profile->ids->events, id, &event))
            return "a timer is not defined";
        for (size_t m = 0; m < writers->len; m++) {
            PmRowWriter *writer = writers->pdata[m];
            if (!take_number(&at, &exclusive) || !take_number(&at, &inclusive))
                return BAD_NUMBER;
            if (!writer || event == PM_NO_EVENT)
                continue;
            builder->saw_negative |= exclusive < 0 || inclusive < 0;
            pm_cell_set_put(&writer->row, event, exclusive, inclusive, calls, child_calls);
        }
    }
    return fault;
}

static const char *read_counters(const PmTauXmlProfile *profile, GArray *counters)
{
    for (char *at = profile->counters->str; *at;) {
        double id;
        PmCounter counter;
        double *numbers[] = {&id,          &counter.count, &counter.max,
                             &counter.min, &counter.mean,  &counter.sum_of_squares};
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
            const char *start = at;
            *numbers[i] = g_ascii_strtod(start, &at);
            if (at == start)
                return "a user event lacks a number";
        }
        counter.name = id >= 0 && id <= G_MAXINT
                           ? g_hash_table_lookup(profile->ids->counters, GINT_TO_POINTER((int)id))
                           : NULL;
        if (!counter.name)
            return "a user event is not defined";
        g_array_append_val(counters, counter);
    }
    pm_counters_merge(counters);
    return NULL;
}

static bool add_thread(Builder *builder, PmTauXmlThread *owner, const char *fault, GError **error)
{
    PmThread *thread = &owner->thread;
    bool selected = pm_ranges_contain(builder->request->ranks, thread->rank);
    if (fault && selected && !builder->request->skip_damaged)
        return pm_fail(error, "%s: rank %d, thread %d: %s (--skip-damaged goes on without that thread)",
                       builder->trial->origin, thread->rank, thread->thread, fault);
    thread->state = fault ? PM_THREAD_DAMAGED : PM_THREAD_KEPT;
    for (size_t i = 0; i < owner->pairs->len; i++)
        pm_tau_mark_stream(thread, pm_metadata_at(owner->pairs, i));
    owner->position = builder->trial->threads->len;
    pm_trial_add_thread(builder->trial, *thread, builder->writers, selected);
    return true;
}

static void open_writers(Builder *builder)
{
    PmTrial *trial = builder->trial;
    if (builder->writers)
        return;
    pm_trial_open_values(trial, builder->request);
    for (size_t m = 0; m < trial->metrics->len; m++)
        if (pm_trial_metric(trial, m)->values)
            pm_trial_metric(trial, m)->values->divisor = pm_tau_divisor(pm_trial_metric(trial, m));
    builder->writers = pm_trial_writers(trial);
}

/* What is wrong with a thread's last one is reported when that is taken. */
static void pass_snapshot(const PmTauXmlProfile *profile, void *data)
{
    Builder *builder = data;
    const PmTrial *trial = builder->trial;
    bool is_only_one = !profile->is_early && builder->snapshots.owner != &profile->owner->thread;
    if (!trial->metrics->len || is_only_one)
        return;
    open_writers(builder);
    const PmRowWriter *writer = builder->writers->pdata[trial->main_metric];
    if (!read_timers(builder, profile) && pm_metric_in_seconds(pm_trial_metric(trial, trial->main_metric)))
        pm_snapshots_add(&builder->snapshots, trial->events, &profile->owner->thread, &writer->row);
    for (size_t m = 0; m < builder->writers->len; m++)
        if (builder->writers->pdata[m])
            pm_row_writer_discard(builder->writers->pdata[m]);
}

static bool take_profile(const PmTauXmlProfile *profile, void *data, GError **error)
{
    Builder *builder = data;
    PmTrial *trial = builder->trial;
    if (!trial->metrics->len)
        return pm_fail(error, "%s: defines no metric; was the file edited?", trial->origin);
    open_writers(builder);
    builder->saw_early_end |= profile->is_early;
    const char *fault = read_timers(builder, profile);
    if (!fault && builder->request->thread_extras)
        fault = read_counters(profile, pm_trial_extras(trial, &profile->owner->thread)->counters);
    return add_thread(builder, profile->owner, fault, error);
}

static bool is_snapshot(const char *name)
{
    return pm_tau_parse_name(name, "snapshot", &(PmThread){0});
}

static bool read_files(const PmSource *source, PmTauXml *run, GError **error)
{
    if (source->stream)
        return pm_tau_xml_read(run, source->path, source->stream, error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < source->entries->len; i++)
        if (is_snapshot(source->entries->pdata[i]))
            g_ptr_array_add(paths, g_build_filename(source->path, source->entries->pdata[i], NULL));
    g_ptr_array_sort(paths, pm_compare_natural_items);
    for (size_t i = 0; i < paths->len; i++) {
        g_autoptr(PmStream) stream =
            pm_path_check_plain(paths->pdata[i], error) ? pm_stream_open(paths->pdata[i], error) : NULL;
        if (!stream || !pm_tau_xml_read(run, paths->pdata[i], stream, error))
            return false;
    }
    return true;
}

/* Rank 0, whose pairs the others are set against, mostly comes last in the file. */
static void compare_metadata(const PmTauXml *run, PmTauMetadata *metadata)
{
    const PmTauXmlThread *first = run->threads->pdata[0];
    for (size_t t = 0; t < run->threads->len; t++) {
        const PmTauXmlThread *owner = run->threads->pdata[t];
        pm_metadata_join_repeats(owner->pairs);
        first = pm_thread_compare(owner, first) < 0 ? owner : first;
    }
    for (size_t i = 0; i < first->pairs->len; i++)
        pm_tau_metadata_add(metadata, pm_metadata_at(first->pairs, i).key,
                            pm_metadata_at(first->pairs, i).value);
    for (size_t t = 0; t < run->threads->len; t++) {
        const PmTauXmlThread *owner = run->threads->pdata[t];
        for (size_t i = 0; i < owner->pairs->len; i++) {
            PmPair pair = pm_metadata_at(owner->pairs, i);
            pm_tau_metadata_compare(metadata, pair.key, pair.value,
                                    pm_trial_thread(run->trial, owner->position));
        }
    }
}

static bool add_threads_without_values(Builder *builder, const PmTauXml *run, GError **error)
{
    if (!builder->writers)
        return pm_fail(error,
                       run->has_statistics
                           ? "%s: has only statistics over the threads; record without TAU_SUMMARY"
                           : "%s: holds no whole profile; did the job hit its time limit?",
                       run->trial->origin);
    for (size_t t = 0; t < run->threads->len; t++) {
        PmTauXmlThread *owner = run->threads->pdata[t];
        if (owner->position == SIZE_MAX &&
            !add_thread(builder, owner, "it is declared, but has no profile", error))
            return false;
    }
    return true;
}

static bool xml_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    Builder builder = {.trial = trial, .request = request};
    g_auto(PmTauXml)
        run = {.trial = trial, .skip_damaged = request->skip_damaged, .take = take_profile, .data = &builder};
    run.pass = request->time.slices && !request->time.has_window ? pass_snapshot : NULL;
    pm_tau_xml_init(&run);
    bool ok = read_files(source, &run, error) && add_threads_without_values(&builder, &run, error);
    g_clear_pointer(&builder.writers, g_ptr_array_unref);
    pm_snapshots_finish(&builder.snapshots, trial);
    pm_snapshots_clear(&builder.snapshots);
    if (!ok)
        return false;
    if (builder.saw_negative)
        pm_warn(PM_NEGATIVE_VALUES, source->path);
    if (builder.saw_early_end)
        pm_warn("%s: some thread's last snapshot is not its final one, so it covers only a part of the run",
                source->path);
    g_autoptr(PmTauMetadata) metadata = pm_tau_metadata_new();
    compare_metadata(&run, metadata);
    return pm_trial_order_threads(trial, request, error) && pm_tau_metadata_apply(metadata, trial, error) &&
           pm_trial_finish(trial, request, error);
}

static PmMatch xml_probe(PmStream *stream)
{
    size_t length;
    const char *text = pm_stream_peek(stream, 256, &length);
    const char *block = memmem(text, MIN(length, 256), "<profile_xml>", strlen("<profile_xml>"));
    bool starts_line = block && (block == text || block[-1] == '\n' || block[-1] == '>' || !block[-1]);
    return starts_line ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

const PmLoader pm_loader_tau_xml = {
    .name = "tau-xml",
    .summary = "TAU's merged tauprofile.xml",
    .probe = xml_probe,
    .load = xml_load,
};

const PmLoader pm_loader_tau_snapshot = {
    .name = "tau-snapshot",
    .summary = "TAU's snapshot.N.C.T files",
    .probe = xml_probe,
    .owns_entry = is_snapshot,
    .load = xml_load,
};
