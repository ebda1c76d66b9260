#include "loaders/formats/csv/timing_rows.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/threads.h"
#include "core/trial/trial.h"
#include "loaders/formats/csv/timing_survey.h"

#define JOB_STATES \
    "COMPLETED|CANCELLED|FAILED|TIMEOUT|RUNNING|PENDING|OUT_OF_MEMORY|NODE_FAIL|PREEMPTED|REQUEUED|" \
    "SUSPENDED|DEADLINE|BOOT_FAIL"

static const char *const reasons[] = {
    [PM_SKIP_UNREADABLE] = "without a count and a time",
    [PM_SKIP_FAILED] = "marked as failed",
    [PM_SKIP_ZERO] = "with a result of 0, which marks a run that did not finish",
    [PM_SKIP_NOT_COMPLETED] = "for jobs whose State is not COMPLETED",
    [PM_SKIP_SUMMARY] = "summing up others",
    [PM_SKIP_JOB_STEP] = "for the steps of jobs",
    [PM_SKIP_COMMENTED] = "commented out",
    [PM_SKIP_TITLE] = "with only a title",
};

static int column_with_job_state(const PmCsvReader *csv)
{
    for (int i = 0; i < (int)csv->row->cells->len; i++) {
        g_autofree char *word = g_strndup(pm_csv_cell(csv, i), strcspn(pm_csv_cell(csv, i), " +"));
        if (pm_word_index(word, JOB_STATES) >= 0)
            return i;
    }
    return -1;
}

static void find_job_columns(PmSkips *skips, bool request_names_first)
{
    const PmCsvReader *csv = skips->csv;
    if (csv->header) {
        skips->job_id = pm_csv_column(csv, "JobID|JobIDRaw|Job ID|Job_ID");
        skips->job_name = pm_csv_column(csv, "JobName");
        skips->job_state = pm_csv_column(csv, "State");
    } else {
        skips->job_id = !request_names_first && g_ascii_isdigit(*pm_csv_cell(csv, 0)) ? 0 : -1;
        skips->job_state = column_with_job_state(csv);
    }
    if (skips->job_state < 0)
        pm_warn("%s: has no column State, so failed jobs count too; add it to sacct's --format", csv->path);
    if (skips->job_id < 0)
        pm_warn("%s: has no column JobID, so steps may count as jobs; add it, or sacct's -X", csv->path);
}

PmSkips *pm_skips_new(const PmCsvReader *csv, const PmRequest *request)
{
    /* Then the first column is no job's id. */
    bool request_names_first = !g_strcmp0(request->count_column, "1") || !g_strcmp0(request->metric, "1");
    PmSkips *skips = g_new(PmSkips, 1);
    *skips = (PmSkips){.csv = csv,
                       .job_id = -1,
                       .job_name = -1,
                       .job_state = -1,
                       .statuses = g_array_new(false, false, sizeof(int)),
                       .run = pm_csv_column(csv, "run|try|repeat|rep|repetition|trial|epoch|iteration")};
    for (PmSkipReason reason = 0; reason < PM_SKIP_REASONS; reason++)
        skips->lines[reason] = g_array_new(false, false, sizeof(int));
    for (int i = 0; csv->header && i < (int)csv->header->len; i++)
        if (pm_key_kind(csv->header->pdata[i]) == PM_KEY_STATUS &&
            !pm_request_names_key(request, csv->header->pdata[i]))
            g_array_append_val(skips->statuses, i);
    if (pm_timing_is_sacct(csv))
        find_job_columns(skips, request_names_first);
    return skips;
}

void pm_skips_free(PmSkips *skips)
{
    for (PmSkipReason reason = 0; reason < PM_SKIP_REASONS; reason++)
        g_array_unref(skips->lines[reason]);
    g_array_unref(skips->statuses);
    g_free(skips->first_unreadable);
    g_free(skips);
}

void pm_skips_add(PmSkips *skips, PmSkipReason reason, size_t line)
{
    int number = (int)MIN(line, G_MAXINT);
    g_array_append_val(skips->lines[reason], number);
    if (reason == PM_SKIP_UNREADABLE && !skips->first_unreadable)
        skips->first_unreadable = pm_csv_row_for_message(skips->csv);
}

/* PM_SKIP_REASONS if there is none. */
static PmSkipReason reason_in_row(PmSkips *skips)
{
    const PmCsvReader *csv = skips->csv;
    const char *first = pm_csv_cell(csv, 0);
    bool is_spreadsheet_error = g_str_has_suffix(first, "!") || strcmp(first, "#N/A") == 0;
    if (*first == '#' && !is_spreadsheet_error && !(skips->run == 0 && g_ascii_isdigit(first[1])))
        return PM_SKIP_COMMENTED;
    if (strchr(pm_csv_cell(csv, skips->job_id), '.') ||
        (skips->job_id < 0 && pm_word_index(pm_csv_cell(csv, skips->job_name), "batch|extern") >= 0))
        return PM_SKIP_JOB_STEP;
    if (skips->job_state >= 0 && g_ascii_strcasecmp(pm_csv_cell(csv, skips->job_state), "COMPLETED") != 0)
        return PM_SKIP_NOT_COMPLETED;
    for (size_t i = 0; i < skips->statuses->len; i++) {
        int column = g_array_index(skips->statuses, int, i);
        const char *key = csv->header->pdata[column], *value = pm_csv_cell(csv, column);
        if (!pm_status_is_failure(key, value))
            continue;
        skips->first_failure =
            skips->first_failure ? skips->first_failure : pm_phrase(", such as by %s %.40s", key, value);
        return PM_SKIP_FAILED;
    }
    return pm_is_summary_label(pm_csv_cell(csv, skips->run)) ? PM_SKIP_SUMMARY : PM_SKIP_REASONS;
}

bool pm_skips_take_row(PmSkips *skips)
{
    PmSkipReason reason = reason_in_row(skips);
    if (reason != PM_SKIP_REASONS)
        pm_skips_add(skips, reason, skips->csv->line);
    return reason != PM_SKIP_REASONS;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static char *describe(const PmSkips *skips, PmSkipReason reason)
{
    GArray *lines = skips->lines[reason];
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(PmRange));
    g_array_sort(lines, compare_ints);
    for (size_t i = 0; i < lines->len; i++)
        pm_ranges_append(ranges, g_array_index(lines, int, i));
    g_autofree char *list = pm_ranges_format(ranges, 60);
    const char *plural = pm_plural(lines->len);
    g_autofree char *example =
        reason == PM_SKIP_UNREADABLE ? g_strdup_printf(", such as '%.60s'", skips->first_unreadable) : NULL;
    return g_strdup_printf("%u row%s %s (line%s %s)%s", lines->len, plural, reasons[reason], plural, list,
                           example                    ? example
                           : reason == PM_SKIP_FAILED ? skips->first_failure
                                                      : "");
}

bool pm_skips_report(const PmSkips *skips, bool any_run, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    bool run_is_lost = false;
    for (PmSkipReason reason = 0; reason < PM_SKIP_REASONS; reason++) {
        if (!skips->lines[reason]->len)
            continue;
        g_ptr_array_add(parts, describe(skips, reason));
        run_is_lost |= reason <= PM_SKIP_NOT_COMPLETED;
    }
    g_autofree char *list = pm_join_some(parts, parts->len);
    if (!any_run)
        return pm_fail(error, "%s: no run is left after skipping %s; scaling needs finished runs with a time",
                       skips->csv->path, list);
    if (run_is_lost)
        pm_warn("%s: skipped %s", skips->csv->path, list);
    else if (parts->len)
        pm_note("%s: skipped %s", skips->csv->path, list);
    return true;
}

static PmRunContext context_of(const GArray *contexts, size_t trial)
{
    return g_array_index(contexts, PmRunContext, trial);
}

static void set_unless_column(PmTrial *trial, const char *key, const char *value)
{
    if (!pm_metadata_get(trial->metadata, key))
        pm_metadata_set(trial->metadata, key, value);
}

void pm_drop_lone_summaries(GPtrArray *trials, GArray *contexts, PmSkips *skips)
{
    g_autoptr(GHashTable) rows_with = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < trials->len; t++) {
        void *label = (void *)context_of(contexts, t).summary_label;
        size_t rows = GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, label));
        g_hash_table_insert(rows_with, label, GSIZE_TO_POINTER(rows + 1));
    }
    for (unsigned t = trials->len; g_hash_table_contains(rows_with, NULL) && t-- > 0;) {
        PmRunContext context = context_of(contexts, t);
        if (!context.summary_label ||
            GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, context.summary_label)) > 1)
            continue;
        pm_skips_add(skips, PM_SKIP_SUMMARY, context.line);
        g_ptr_array_remove_index(trials, t);
        g_array_remove_index(contexts, t);
    }
}

void pm_name_sections_and_serial_runs(const GPtrArray *trials, const GArray *contexts)
{
    bool any_section = false, any_serial = false;
    for (size_t t = 0; t < trials->len; t++) {
        any_section |= context_of(contexts, t).section != context_of(contexts, 0).section;
        any_serial |= context_of(contexts, t).serial;
    }
    for (size_t t = 0; t < trials->len; t++) {
        PmRunContext context = context_of(contexts, t);
        if (any_section)
            set_unless_column(trials->pdata[t], "section", context.section ? context.section : "untitled");
        if (any_serial)
            set_unless_column(trials->pdata[t], "variant", context.serial ? "serial" : "parallel");
    }
}

void pm_name_hyperfine_variants(const GPtrArray *trials, const GPtrArray *column_names)
{
    g_autoptr(GHashTable) runs_of_setting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    for (size_t t = 0; t < trials->len; t++) {
        PmMetadata *metadata = ((PmTrial *)trials->pdata[t])->metadata;
        GString *setting = g_string_new(NULL);
        for (size_t i = 0; i < column_names->len; i++)
            if (g_str_has_prefix(column_names->pdata[i], "parameter"))
                g_string_append_printf(setting, "%p,",
                                       (void *)pm_metadata_get(metadata, column_names->pdata[i]));
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(runs_of_setting, setting->str));
        g_hash_table_insert(runs_of_setting, g_string_free(setting, false), GSIZE_TO_POINTER(earlier + 1));
        if (earlier == variants->len)
            g_ptr_array_add(variants, (void *)pm_metadata_get(metadata, "command"));
        if (variants->pdata[earlier])
            pm_metadata_set(metadata, "variant", variants->pdata[earlier]);
    }
}
