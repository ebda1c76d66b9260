#include "loaders/formats/tau/threads.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/trial/trial_gather.h"

typedef enum {
    DAMAGE = 'D',
    OTHER_METRIC = 'O',
    NEGATIVE_VALUE = 'N',
    BAD_METADATA = 'M',
} FindingKind;

/* Workers meet these in any order; they are reported in the order of the threads. */
typedef struct {
    size_t thread;
    FindingKind kind;
    char *message;
} Finding;

typedef struct {
    const PmTauMetric *source;
    PmTrial *trial;
    bool skip_damaged, is_main, reads_extras;
    const size_t *order;       /* in which to read the share's threads; NULL for their own */
    atomic_size_t first_fatal; /* threads after it need not be read */
    GArray *findings;
    GMutex lock;
} Reading;

typedef struct {
    GString *text;
    PmTauParser *parser;
    PmRowWriter *writer;
} Worker;

static char *path_of(const Reading *reading, size_t thread)
{
    const PmTauFolder *folder = reading->source->folder;
    return folder ? pm_tau_folder_path(folder, thread) : g_strdup(reading->trial->origin);
}

static void add_finding(Reading *reading, size_t thread, FindingKind kind, char *message)
{
    g_mutex_lock(&reading->lock);
    g_array_append_vals(reading->findings, &(Finding){thread, kind, message}, 1);
    if (kind == DAMAGE && !reading->skip_damaged && thread < reading->first_fatal)
        reading->first_fatal = thread;
    g_mutex_unlock(&reading->lock);
}

/* Which file is the stranger cannot be told, so --skip-damaged does not apply. */
static void check_same_metric(Reading *reading, const PmTauFile *file, size_t thread)
{
    const PmTauFile *first = &reading->source->first;
    size_t length = (size_t)(file->tag_end - file->tag);
    if (length == (size_t)(first->tag_end - first->tag) && memcmp(file->tag, first->tag, length) == 0)
        return;
    g_autofree char *path = path_of(reading, thread);
    g_autofree char *metric = pm_tau_file_metric(file);
    g_autofree char *expected = pm_tau_file_metric(first);
    if (strcmp(metric, expected) != 0)
        add_finding(
            reading, thread, OTHER_METRIC,
            g_strdup_printf(
                "%s:1: measures %s, but the first file measures %s; keep each run in a folder of its own",
                path, metric, expected));
}

static bool read_thread(Reading *reading, Worker *worker, size_t thread, GError **error)
{
    const PmTauMetric *source = reading->source;
    if (source->folder && !pm_tau_folder_read(source->folder, thread, worker->text, error))
        return false;
    GString *text = source->folder ? worker->text : source->text;
    PmThread *owner = pm_trial_thread(reading->trial, thread);
    GArray *counters = reading->reads_extras ? pm_trial_extras(reading->trial, owner)->counters : NULL;
    PmTauFile file;
    size_t negative_line = 0;
    if (!pm_tau_file_open(&file, text, error) ||
        !pm_tau_parse_rows(worker->parser, &file, &worker->writer->row, counters, &negative_line, error)) {
        g_autofree char *path = path_of(reading, thread);
        g_prefix_error(error, "%s:", path);
        return false;
    }
    check_same_metric(reading, &file, thread);
    if (negative_line) {
        g_autofree char *path = path_of(reading, thread);
        add_finding(reading, thread, NEGATIVE_VALUE, g_strdup_printf("%s:%zu", path, negative_line));
    }
    if (reading->is_main &&
        !pm_tau_metadata_compare_xml(source->metadata, file.metadata, file.metadata_end, owner))
        add_finding(reading, thread, BAD_METADATA, path_of(reading, thread));
    pm_row_writer_commit(worker->writer, thread); /* now that the metadata has told its kind */
    return true;
}

static void read_batch(Reading *reading, Worker *worker, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        size_t thread = reading->order ? reading->order[i - reading->trial->share.first] : i;
        g_autoptr(GError) fault = NULL;
        if (thread >= reading->first_fatal ||
            pm_trial_thread(reading->trial, thread)->state != PM_THREAD_KEPT ||
            read_thread(reading, worker, thread, &fault))
            continue;
        pm_row_writer_discard(worker->writer);
        pm_trial_thread(reading->trial, thread)->state = PM_THREAD_DAMAGED;
        add_finding(reading, thread, DAMAGE, g_strdup(fault->message));
    }
    pm_row_writer_end_batch(worker->writer, begin);
}

static void read_share(Reading *reading, PmValues *values, size_t batch)
{
    PmTrial *trial = reading->trial;
    size_t begin = trial->share.first, end = begin + trial->share.count;
    bool shows_progress = !omp_in_parallel();
    if (shows_progress)
        pm_progress_expect(trial->share.count);

#pragma omp parallel num_threads(pm_workers()) if (end - begin > batch)
    {
        Worker worker = {g_string_new(NULL), pm_tau_parser_new(trial->events), pm_row_writer_new(values)};
#pragma omp for schedule(dynamic) nowait
        for (size_t first = begin; first < end; first += batch) {
            read_batch(reading, &worker, first, MIN(first + batch, end));
            if (shows_progress)
                pm_progress_advance(batch);
        }
        g_string_free(worker.text, true);
        pm_tau_parser_free(worker.parser);
        pm_row_writer_free(worker.writer);
    }
}

/* Rows that were read out of order are summed in the batches of their threads, and so to the same bits. */
static void commit_in_order(PmValues *held, PmValues *values, PmRowRange share, size_t batch)
{
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(values);
    for (size_t i = 0; i < share.count; i++) {
        PmRow *row = pm_values_row(held, share.first + i);
        pm_cell_set_add_row(&writer->row, held, row);
        pm_row_release(row);
        pm_row_writer_commit(writer, share.first + i);
        if ((i + 1) % batch == 0 || i + 1 == share.count)
            pm_row_writer_end_batch(writer, share.first + i / batch * batch);
    }
}

static int by_thread(const void *a, const void *b)
{
    const Finding *left = a, *right = b;
    return (left->thread > right->thread) - (left->thread < right->thread);
}

/* Every process reports the findings of all, and so all fail alike. */
static bool report_findings(Reading *reading, GError **error)
{
    g_array_sort(reading->findings, by_thread);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < reading->findings->len; i++) {
        Finding finding = g_array_index(reading->findings, Finding, i);
        g_ptr_array_add(own, g_strdup_printf("%c%s", finding.kind, finding.message));
    }
    g_autoptr(GPtrArray) all = pm_gather_texts(own);
    for (size_t i = 0; i < all->len; i++) {
        const char *kind = all->pdata[i], *message = kind + 1;
        if (*kind == NEGATIVE_VALUE)
            pm_warn("%s: a negative value, from a clock or counter glitch, counts as 0", message);
        else if (*kind == BAD_METADATA)
            pm_warn("%s:2: some metadata is malformed and is left out; the timers are kept", message);
        else if (*kind == OTHER_METRIC)
            return pm_fail(error, "%s", message);
        else if (reading->skip_damaged)
            pm_warn("skipped %s", message);
        else
            return pm_fail(error, "%s%s", message,
                           reading->trial->threads->len > 1 ? " (--skip-damaged goes on without it)" : "");
    }
    return true;
}

static void clear_finding(void *finding)
{
    g_free(((Finding *)finding)->message);
}

bool pm_tau_read_threads(const PmTauMetric *source, PmTrial *trial, const PmMetric *metric, bool is_main,
                         const PmRequest *request, GError **error)
{
    g_autoptr(GArray) findings = g_array_new(false, false, sizeof(Finding));
    g_array_set_clear_func(findings, clear_finding);
    Reading reading = {.source = source,
                       .trial = trial,
                       .skip_damaged = request->skip_damaged,
                       .is_main = is_main,
                       .reads_extras = is_main && request->thread_extras,
                       .first_fatal = SIZE_MAX,
                       .findings = findings};
    g_mutex_init(&reading.lock);
    PmValues *values = metric->values;
    values->divisor = pm_tau_divisor(metric);
    PmRowRange share = trial->share;
    size_t batch = CLAMP(share.count / 256, 4, 256);
    g_autofree size_t *order =
        source->folder ? pm_tau_folder_order(source->folder, share.first, share.count) : NULL;
    reading.order = order;
    /* Long stretches of a gzipped archive, since a worker inflates some of what lies before each. */
    size_t stretch = MAX(batch, share.count / (4 * (size_t)pm_workers()) + 1);
    if (order && values->summed) {
        PmFields fields = values->by_thread | values->summed | PM_FIELD(PM_EXCLUSIVE);
        /* Calls show that an event ran, where its value is 0. */
        fields |= pm_trial_is_threaded(trial) ? PM_FIELD(PM_CALLS) : 0;
        g_autoptr(PmValues) held = pm_values_new(fields, 0, trial->threads->len);
        read_share(&reading, held, stretch);
        commit_in_order(held, values, share, batch);
    } else {
        read_share(&reading, values, order ? stretch : batch);
    }
    g_mutex_clear(&reading.lock);
    return report_findings(&reading, error);
}
