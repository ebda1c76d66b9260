#include "cmd/report/report.h"

#include <string.h>
#include <unistd.h>

#include "cmd/inputs/diagnosis_input.h"
#include "cmd/inputs/trial_listing.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"

typedef struct {
    const PmArguments *arguments;
    PmTrialListing listing;
    PmDiagnosis *diagnosis;
    PmPrivacy *privacy;
    PmTrial *focus;
} Reading;

/* The largest trial is examined, and of equals the last. */
static bool deserves_focus(const Reading *reading, const PmTrial *trial)
{
    const PmTrial *focus = reading->focus;
    const char *named = pm_option_text(reading->arguments, "trial");
    if (trial->detail == PM_DETAIL_RUN_TIME)
        return false;
    if (named || !focus)
        return !named || strcmp(named, trial->name) == 0;
    if (trial->detail != focus->detail)
        return trial->detail > focus->detail;
    if (trial->cores != focus->cores)
        return trial->cores > focus->cores;
    const char *key = pm_option_text(reading->arguments, "order");
    key = key ? key : pm_option_text(reading->arguments, "by");
    const char *own = key ? pm_metadata_get(trial->metadata, key) : NULL;
    const char *other = key ? pm_metadata_get(focus->metadata, key) : NULL;
    double a, b;
    if (!own || !other)
        return true;
    return pm_text_to_number(own, &a) && pm_text_to_number(other, &b) ? a >= b
                                                                      : pm_compare_natural(own, other) >= 0;
}

static bool read_trial(PmTrial **trial, void *data, GError **error)
{
    Reading *reading = data;
    pm_privacy_learn(reading->privacy, *trial);
    bool is_focus = deserves_focus(reading, *trial);
    if (is_focus)
        g_clear_pointer(&reading->focus, pm_trial_free);
    if (!pm_diagnosis_add(reading->diagnosis, *trial, error) ||
        !pm_list_trial(trial, &reading->listing, error))
        return false;
    if (is_focus)
        reading->focus = g_steal_pointer(trial);
    return true;
}

static bool check_output(const char *path, GError **error)
{
    if (!path)
        return !isatty(STDOUT_FILENO) || pm_process_index() > 0 ||
               pm_fail_usage(error, "a report is a web page; say where it goes, as in -o report.html");
    return strcmp(path, "-") == 0 || pm_report_goes_to_directory(path) ||
           pm_word_index(pm_extension_of(path), "html|htm") >= 0 ||
           pm_fail_usage(error, "-o '%s': end the name in .html, or in / for a directory", path);
}

static bool check_choices(const PmReport *report, GError **error)
{
    const GPtrArray *runs = report->study->runs;
    const char *named = pm_option_text(report->invocation->arguments, "trial");
    const char *order = pm_option_text(report->invocation->arguments, "order");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < runs->len; i++) {
        const PmRunSummary *run = runs->pdata[i];
        if (order && !pm_run_lookup(run, order, "--order", error))
            return false;
        if (!run->from_table)
            g_ptr_array_add(names, run->name);
    }
    if (!named || report->focus)
        return true;
    if (!names->len)
        return pm_fail_usage(error, "a timing table has no events or threads to examine; leave out --trial");
    g_autofree char *hint = pm_suggest(named, names);
    return pm_fail_usage(error, "--trial: no trial is named '%s'; %s", named, hint);
}

static bool report_run(PmInvocation *invocation, GError **error)
{
    const char *path = pm_option_text(invocation->arguments, "output");
    if (!pm_processes_agree(check_output(path, error), error))
        return false;
    PmRequest request = pm_invocation_request(invocation, 0, PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS));
    request.thread_extras = true;
    g_autoptr(PmDiagnosis) diagnosis = pm_invocation_new_diagnosis(invocation, &request, error);
    if (!diagnosis)
        return false;
    g_autoptr(PmPrivacy) privacy = pm_privacy_new();
    Reading reading = {invocation->arguments, pm_invocation_start_listing(invocation, true), diagnosis,
                       privacy, NULL};
    bool was_read = pm_invocation_visit(invocation, &request, read_trial, &reading, error);
    g_autoptr(PmTrial) focus = reading.focus;
    PmTable *findings = was_read ? pm_diagnosis_finish(diagnosis, error) : NULL;
    if (!findings)
        return false;
    pm_invocation_add(invocation, findings);
    PmReport report = {
        .invocation = invocation, .study = pm_diagnosis_study(diagnosis), .focus = focus, .privacy = privacy};
    report.metric = &((const PmRunSummary *)report.study->runs->pdata[0])->metric;
    if (!check_choices(&report, error))
        return false;
    g_autoptr(GPtrArray) chapters = pm_report_chapters(&report);
    report.chapters = chapters;
    path = g_strcmp0(path, "-") == 0 ? NULL : path;
    return pm_processes_agree(pm_process_index() > 0 || pm_report_write(&report, path, error), error);
}

const PmCommand pm_command_report = {
    .name = "report",
    .summary = "write one web page with the findings and every chart that applies",
    .description =
        "Writes a page that needs no other file and no network: the findings of diagnose, then the analyses "
        "that fit the input, each with its chart, its table, its CSV and the command that gives it. The "
        "threads of one trial are examined: the largest, and of equals the last.",
    .examples = "  perfmine report data/scaling -o report.html\n"
                "  perfmine report data/history --title 'Nightly runs' -o nightly/\n",
    .options =
        (const PmOption[]){
            {"output", 'o', "FILE|DIR/",
             .help = "write the page to FILE.html, or to DIR/index.html with every CSV, script and SVG"},
            {"title", .value = "TEXT", .help = "the page's heading (default: the inputs)"},
            {"trial", .value = "NAME", .help = "examine the threads of this trial"},
            {"order", .value = "KEY", .help = "the runs are a history, in the order of this metadata key"},
            {"decimal-comma", .help = "; between cells and , in numbers, in the CSV files"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_study_options, &pm_input_options,
                                             &pm_study_selection_options, &pm_general_options, NULL},
    .run = report_run,
};
