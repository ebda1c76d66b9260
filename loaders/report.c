#include "loaders/report.h"

#include <math.h>
#include <string.h>

#include "core/notes.h"
#include "core/text.h"
#include "loaders/call_tree.h"
#include "loaders/number.h"
#include "loaders/rank_files.h"

/* Far above any counter, and so far below PM_LARGEST_VALUE that products and sums stay there too. */
#define LARGEST_AMOUNT 1e30

/* Reports round their times, mpiP to three digits and GPTL to milliseconds. */
#define ROUNDING_SHARE 0.02
#define ROUNDING_SECONDS 0.01

typedef struct {
    uint32_t metric, region;
    double exclusive, inclusive, calls;
} Total;

struct PmReport {
    const PmSource *source;
    const PmRequest *request;
    PmReportReader read;
    PmTrial *trial;
    PmCallTree *tree;
    GHashTable *counters; /* their numbers, by name */
    GPtrArray *threads;
    bool overlap_is_told;
};

PmTrial *pm_report_trial(const PmReport *report)
{
    return report->trial;
}

void pm_report_describe(PmReport *report, const char *key, const char *value)
{
    if (value && *value && !pm_metadata_get(report->trial->metadata, key))
        pm_metadata_set(report->trial->metadata, key, value);
}

uint32_t pm_report_counter(PmReport *report, const char *name)
{
    if (!*name || g_ascii_strcasecmp(name, "time") == 0)
        name = *name ? "time counter" : "unnamed counter";
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(report->counters, name));
    if (!number) {
        number = report->trial->metrics->len;
        pm_trial_add_metric(report->trial, name, PM_METRIC_COUNT);
        g_hash_table_insert(report->counters, (void *)pm_intern(name), GUINT_TO_POINTER(number));
    }
    return number;
}

uint32_t pm_report_region(PmReport *report, uint32_t parent, const char *name)
{
    bool is_mpi = g_str_has_prefix(name, "MPI_") || g_str_equal(name, "MPI");
    return pm_call_tree_child(report->tree, parent, name, is_mpi ? "MPI" : "");
}

static void free_thread(void *thread)
{
    g_array_unref(((PmReportThread *)thread)->totals);
    g_free(thread);
}

PmReportThread *pm_report_thread(PmReport *report, int rank, int thread)
{
    PmReportThread *added = g_new(PmReportThread, 1);
    *added = (PmReportThread){.id = {.rank = rank, .thread = thread},
                              .totals = g_array_new(false, false, sizeof(Total))};
    g_ptr_array_add(report->threads, added);
    return added;
}

PmThreadFacts *pm_report_facts(PmReport *report, PmReportThread *thread)
{
    return report->request->thread_facts ? pm_trial_facts(report->trial, &thread->id) : NULL;
}

static int by_metric_and_region(const void *a, const void *b)
{
    const Total *left = a, *right = b;
    uint64_t first = (uint64_t)left->metric << 32 | left->region;
    uint64_t second = (uint64_t)right->metric << 32 | right->region;
    return (first > second) - (first < second);
}

static void merge_totals(PmReportThread *thread)
{
    g_array_sort(thread->totals, by_metric_and_region);
    Total *totals = (Total *)(void *)thread->totals->data;
    size_t kept = 0;
    for (size_t i = 0; i < thread->totals->len; i++) {
        if (!kept || by_metric_and_region(&totals[kept - 1], &totals[i]) != 0) {
            totals[kept++] = totals[i];
            continue;
        }
        totals[kept - 1].exclusive += totals[i].exclusive;
        totals[kept - 1].inclusive += totals[i].inclusive;
        totals[kept - 1].calls += totals[i].calls;
    }
    g_array_set_size(thread->totals, (unsigned)kept);
    thread->merged = kept;
}

void pm_report_add_cell(PmReportThread *thread, uint32_t metric, uint32_t region, PmCell cell)
{
    Total total = {metric, region, cell.field[PM_EXCLUSIVE], cell.field[PM_INCLUSIVE], cell.field[PM_CALLS]};
    g_array_append_val(thread->totals, total);
    /* So that memory follows the regions, however often a file repeats them. */
    if (thread->totals->len > 2 * thread->merged + 32)
        merge_totals(thread);
}

void pm_report_add(PmReportThread *thread, uint32_t metric, uint32_t region, double value, double calls)
{
    pm_report_add_cell(thread, metric, region, (PmCell){{value, value, calls}});
}

void pm_report_note_flat(const PmReport *report)
{
    if (pm_call_tree_size(report->tree) > 2)
        pm_note("%s: nesting is not recorded, so the run time is the sum of the regions; if some lie "
                "inside others, name the outermost with --region",
                report->source->path);
}

static void subtract_children(const PmCallTree *tree, PmCellSet *regions)
{
    bool has_root = pm_cell_set_has(regions, PM_REPORT_ROOT);
    if (!has_root)
        pm_cell_set_put(regions, PM_REPORT_ROOT, 0, 0, 1, 0);
    for (uint32_t i = 0; i < regions->count; i++) {
        uint32_t parent = pm_call_tree_parent(tree, regions->events[i]);
        double value = regions->cells[i].field[PM_INCLUSIVE];
        if (parent == PM_REPORT_ROOT && !has_root)
            pm_cell_set_put(regions, parent, 0, value, 0, 0);
        else if (pm_cell_set_has(regions, parent))
            pm_cell_set_put(regions, parent, -value, 0, 0, 0);
    }
    for (uint32_t i = 0; i < regions->count; i++)
        regions->cells[i].field[PM_EXCLUSIVE] = fmax(0, regions->cells[i].field[PM_EXCLUSIVE]);
}

static void warn_of_overlap(PmReport *report, const PmThread *thread, const PmCellSet *regions)
{
    double parts = 0, whole = regions->cells[regions->position[PM_REPORT_ROOT]].field[PM_INCLUSIVE];
    for (uint32_t i = 0; i < regions->count; i++)
        parts += regions->cells[i].field[PM_EXCLUSIVE];
    if (report->overlap_is_told || parts <= whole * (1 + ROUNDING_SHARE) + ROUNDING_SECONDS)
        return;
    report->overlap_is_told = true;
    pm_warn("%s: timers overlap: those of rank %d add up to %.4g s in %.4g s; for the true run time, add "
            "--region .application",
            report->source->path, thread->rank, parts, whole);
}

static void write_thread(PmReport *report, PmReportThread *thread, PmCellSet *regions,
                         const GPtrArray *writers)
{
    merge_totals(thread);
    for (size_t i = 0; i < thread->totals->len; i++) {
        const Total *total = &g_array_index(thread->totals, Total, i);
        PmRowWriter *writer = writers->pdata[total->metric];
        if (!writer)
            continue;
        pm_cell_set_put(regions, total->region, total->exclusive, total->inclusive, total->calls, 0);
        if (i + 1 < thread->totals->len && total[1].metric == total->metric)
            continue;
        if (!thread->has_exclusive)
            subtract_children(report->tree, regions);
        if (total->metric == PM_REPORT_TIME)
            warn_of_overlap(report, &thread->id, regions);
        pm_call_tree_fold(report->tree, regions, &writer->row);
    }
    g_array_unref(thread->totals);
    thread->totals = g_array_new(false, false, sizeof(Total));
    if (thread->id.facts)
        pm_counters_merge(thread->id.facts->counters);
    pm_trial_add_thread(report->trial, thread->id, writers, pm_request_selects(report->request, &thread->id));
}

static void write_threads(PmReport *report, const GArray *damaged)
{
    for (size_t i = 0; i < damaged->len; i++)
        pm_report_thread(report, g_array_index(damaged, int, i), 0)->id.state = PM_THREAD_DAMAGED;
    pm_trial_open_values(report->trial, report->request);
    g_autoptr(GPtrArray) writers = pm_trial_writers(report->trial);
    g_auto(PmCellSet) regions = {0};
    for (size_t i = 0; i < report->threads->len; i++)
        write_thread(report, report->threads->pdata[i], &regions, writers);
}

static bool read_file(const PmSource *file, int rank, void *data, GError **error)
{
    PmReport *report = data;
    unsigned before = report->threads->len;
    if (!report->read(report, file, report->source->rank_files ? rank : -1, error)) {
        g_ptr_array_set_size(report->threads, (int)before);
        return false;
    }
    return report->threads->len > before || report->trial->detail == PM_DETAIL_RUN_TIME ||
           pm_fail(error, "%s: holds no measurements; did the program enter a timed region?", file->path);
}

bool pm_report_load(const PmSource *source, const PmRequest *request, PmReportReader read, GPtrArray *trials,
                    GError **error)
{
    PmTrial *trial = pm_trial_new(source->path, request);
    g_ptr_array_add(trials, trial);
    pm_trial_add_metric(trial, "TIME", PM_METRIC_WALL_TIME);
    g_autoptr(PmCallTree) tree = pm_call_tree_new(trial->events);
    pm_call_tree_child(tree, PM_NO_NODE, ".application", "");
    g_autoptr(GHashTable) counters = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(free_thread);
    g_autoptr(GArray) damaged = g_array_new(false, false, sizeof(int));
    PmReport report = {source, request, read, trial, tree, counters, threads, false};
    if (!pm_read_rank_files(source, request, read_file, &report, damaged, error))
        return false;
    if (trial->detail == PM_DETAIL_RUN_TIME)
        return true;
    write_threads(&report, damaged);
    return pm_trial_finish(trial, request, error);
}

bool pm_report_amount(const char *text, double *amount)
{
    const char *end = text ? pm_parse_number(text, amount) : NULL;
    return end && !*end && *amount >= 0 && *amount <= LARGEST_AMOUNT;
}

bool pm_report_index(const char *text, int *index)
{
    guint64 number = 0;
    bool ok = text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT - 1, &number, NULL);
    *index = (int)number;
    return ok;
}

void pm_report_split(char *line, GPtrArray *words)
{
    g_ptr_array_set_size(words, 0);
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t\r", &rest); word; word = strtok_r(NULL, " \t\r", &rest))
        g_ptr_array_add(words, word);
}

const char *pm_report_peek(PmStream *stream, size_t bytes)
{
    size_t available;
    const char *text = pm_stream_peek(stream, bytes, &available);
    return text + pm_bom_length(text);
}
