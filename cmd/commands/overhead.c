#include <sys/stat.h>

#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "stats/counters/overhead.h"

/* Neither file need exist yet. */
static bool is_same_place(const char *path, const char *other)
{
    if (!other)
        return false;
    g_autofree char *name = g_path_get_basename(path), *other_name = g_path_get_basename(other);
    g_autofree char *folder = g_path_get_dirname(path), *other_folder = g_path_get_dirname(other);
    struct stat one, two;
    return g_str_equal(name, other_name) && stat(folder, &one) == 0 && stat(other_folder, &two) == 0 &&
           one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

static PmTrial *load_calls(PmInvocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) places = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    if (!places)
        return NULL;
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.by_thread = PM_OVERHEAD_FIELDS;
    request.summed = 0;
    PmTrialReader study = {places, &request, invocation->conditions};
    PmTrial *trial = pm_trial_reader_only_trial(&study, error);
    if (!trial || !trial->metrics->len || pm_trial_find_metric(trial, NULL, NULL))
        return trial;
    /* With no time among several metrics nothing was loaded, but any of them has the calls. */
    request.metric = pm_trial_metric(trial, 0)->name;
    pm_trial_free(trial);
    return pm_trial_reader_only_trial(&study, error);
}

static bool overhead_run(PmInvocation *invocation, GError **error)
{
    PmOverheadLimits limits = PM_OVERHEAD_LIMITS;
    const char *select_file = pm_option_text(invocation->arguments, "select-file");
    if (!pm_option_number(invocation->arguments, "calls", 0, 1e15, &limits.calls, error) ||
        !pm_option_number(invocation->arguments, "microseconds", 0, 1e15, &limits.microseconds, error))
        return false;
    if (select_file && (!*select_file || g_str_equal(select_file, "-")))
        return pm_fail_usage(error, "--select-file needs a file's name, such as select.tau");
    if (select_file && (is_same_place(select_file, invocation->destination->file) ||
                        is_same_place(select_file, invocation->destination->plot)))
        return pm_fail_usage(error, "%s: is named for two outputs; choose another name", select_file);
    if (select_file && invocation->selection->renames->len)
        return pm_fail_usage(error, "--select-file needs the names that TAU knows; leave out --rename");
    g_autoptr(PmTrial) trial = load_calls(invocation, error);
    if (!trial)
        return false;
    pm_progress_stage("analysing");
    PmTable *table = pm_overhead_table(trial, invocation->selection, limits, error);
    if (!table)
        return false;
    if (!pm_table_height(pm_invocation_add(invocation, table)))
        pm_note("found no routine that is throttled, or has over %.15g calls of under %g microseconds on a "
                "thread",
                limits.calls, limits.microseconds);
    if (select_file) {
        invocation->extra_path = select_file;
        invocation->extra_text = pm_select_file_text(table, trial);
    }
    return pm_selection_check_patterns(invocation->selection, error);
}

static const PmOptionGroup selection_options = {
    "Selection",
    (const PmOption[]){
        {"events", .value = "RE", .repeats = true, .help = "list only routines whose whole name matches"},
        {"exclude", .value = "RE", .repeats = true, .help = "never list these routines"},
        PM_RENAME_OPTION,
        PM_CATEGORY_OPTION,
        PM_THREAD_OPTIONS,
        {0},
    },
};

const PmCommand pm_command_overhead = {
    .name = "overhead",
    .summary = "find routines whose measurement distorts the run",
    .description =
        "Lists the routines that TAU throttled, and those with very many short calls on some thread. "
        "MPI calls are never listed.",
    .examples = "  perfmine overhead data/scaling/p08 --select-file select.tau\n"
                "  perfmine overhead data/memory-io --calls 3 --microseconds 100\n",
    .options =
        (const PmOption[]){
            {"calls", .value = "N", .help = "list a routine with over N calls on a thread (default: 100000)"},
            {"microseconds", .value = "T", .help = "if they take under T microseconds each (default: 10)"},
            {"select-file", .value = "FILE", .help = "write the routines as an exclude list for TAU"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_input_options, &selection_options, &pm_output_options,
                                             &pm_plot_options, &pm_general_options, NULL},
    .tables =
        (const PmTableKind[]){
            {"routines", "their calls and the time of each, the most called first", pm_plot_overhead},
            {0},
        },
    .run = overhead_run,
};
