#include <math.h>

#include "cmd/inputs/study_input.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/trial/condition.h"
#include "stats/compare/diff_tables.h"
#include "stats/study/study_text.h"

typedef struct {
    PmSelection *selection;
    GPtrArray *runs;
    const GPtrArray *conditions[2]; /* of --where, and of this side's own option */
    GPtrArray *keys;                /* of the trials on both sides */
} Collection;

static bool collect_run(PmTrial **trial, void *data, GError **error)
{
    const Collection *collection = data;
    bool kept = true;
    for (size_t list = 0; list < G_N_ELEMENTS(collection->conditions); list++)
        for (size_t i = 0; i < collection->conditions[list]->len; i++)
            kept &= pm_condition_holds(collection->conditions[list]->pdata[i], (*trial)->metadata);
    pm_metadata_collect_keys((*trial)->metadata, collection->keys);
    return !kept || pm_runs_add(collection->runs, *trial, collection->selection, true, error);
}

static bool read_conditions(const PmInvocation *invocation, const char *option, GPtrArray *conditions,
                            GError **error)
{
    const GPtrArray *texts = pm_option_all(invocation->arguments, option);
    for (size_t i = 0; texts && i < texts->len; i++) {
        PmCondition *condition = pm_condition_parse(texts->pdata[i], error);
        if (!condition)
            return false;
        g_ptr_array_add(conditions, condition);
    }
    return true;
}

static gboolean is_same_key(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

/* A mistyped key would keep nothing or, with !=, everything. */
static bool check_keys(const GPtrArray *conditions, const char *option, GPtrArray *keys, GError **error)
{
    for (size_t i = 0; i < conditions->len; i++) {
        const char *key = ((PmCondition *)conditions->pdata[i])->key;
        if (!g_ptr_array_find_with_equal_func(keys, key, is_same_key, NULL)) {
            g_autofree char *hint = pm_suggest(key, keys);
            return pm_fail(error, "--%s: no trial has the key '%s'; %s", option, key, hint);
        }
    }
    return true;
}

/* Adds the runs of the side that `option` names: "before" or "after". */
static bool load_side(PmInvocation *invocation, const char *option, const char *input, GPtrArray *runs,
                      GPtrArray *keys, GError **error)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)pm_condition_free);
    Collection collection = {invocation->selection, runs, {invocation->conditions, own}, keys};
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.count_optional = request.statistics_suffice = true;
    request.event_use = PM_EVENTS_IF_ANY;
    if (!read_conditions(invocation, option, own, error) ||
        !pm_invocation_visit_path(invocation, input, &request, collect_run, &collection, error) ||
        !check_keys(own, option, keys, error))
        return false;
    return runs->len ||
           (check_keys(invocation->conditions, "where", keys, error) &&
            pm_fail(error, "%s: --%s keeps no trial; 'perfmine info --show metadata' lists the values", input,
                    own->len ? option : "where"));
}

static bool check_operands(const PmArguments *arguments, GError **error)
{
    const GPtrArray *inputs = arguments->inputs;
    bool parted = pm_option_given(arguments, "before") && pm_option_given(arguments, "after");
    if (inputs->len > 2)
        return pm_fail_usage(error,
                             "diff compares two inputs, not %u; give a folder of repeats for each side, or "
                             "use regress for a history",
                             inputs->len);
    if (inputs->len == 1 && !parted)
        return pm_fail_usage(error, "diff needs two inputs, BEFORE and AFTER, or one with --before and "
                                    "--after to pick its trials");
    if (g_str_equal(inputs->pdata[0], "-") && g_str_equal(inputs->pdata[inputs->len - 1], "-"))
        return pm_fail_usage(error, "standard input can serve only one side; give a file");
    return true;
}

static bool read_options(PmInvocation *invocation, PmDiffOptions *options, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    *options = (PmDiffOptions){.trim = PM_TRIMMED, .threshold = NAN};
    if (!check_operands(arguments, error) ||
        !pm_invocation_study_options(invocation, PM_ACROSS_REPEATS, &options->study, error))
        return false;
    if (pm_option_given(arguments, "repeats") && options->study.repeats == PM_REPEATS_MEAN)
        options->trim = 0;
    return pm_option_number(arguments, "threshold", 0, 1e5, &options->threshold, error);
}

/* What the table of one pair's events does not show. */
static void note_only_pair(const PmInvocation *invocation, const PmComparedPair *pair)
{
    size_t n_before = pair->runs->runs[PM_BEFORE]->len, n_after = pair->runs->runs[PM_AFTER]->len;
    const PmDiffRow *total = pm_pair_row(pair, 0);
    if (n_before + n_after > 2)
        pm_note("%zu run%s before and %zu after", n_before, pm_plural(n_before), n_after);
    if (!pm_invocation_wants(invocation, "total") && pair->rows->len > 1 &&
        isfinite(total->after / total->before))
        pm_note("the whole run goes from %.4g to %.4g, %+.1f%% (--show total)", total->before, total->after,
                100 * (total->after / total->before - 1));
}

static bool diff_run(PmInvocation *invocation, GError **error)
{
    const GPtrArray *inputs = invocation->arguments->inputs;
    g_autoptr(GPtrArray) before = pm_runs_new(), after = pm_runs_new(), keys = g_ptr_array_new();
    PmDiffOptions options;
    invocation->keeps_failed = true;
    if (!read_options(invocation, &options, error) ||
        !load_side(invocation, "before", inputs->pdata[0], before, keys, error) ||
        !load_side(invocation, "after", inputs->pdata[inputs->len - 1], after, keys, error) ||
        !check_keys(invocation->conditions, "where", keys, error) ||
        !pm_selection_check_patterns(invocation->selection, error))
        return false;
    g_autoptr(PmDiff) diff = pm_diff_new(before, after, options, error);
    if (!diff)
        return false;
    pm_study_explain(diff->first);
    if (diff->pairs->len == 1)
        note_only_pair(invocation, pm_diff_pair(diff, 0));
    pm_diff_remark(diff);
    pm_invocation_add(invocation, pm_diff_events_table(diff));
    pm_invocation_add(invocation, pm_diff_total_table(diff));
    if (invocation->selection->value != PM_EXCLUSIVE)
        pm_note("--value applies to the events; total stays the run time");
    if (pm_invocation_wants(invocation, "metadata"))
        pm_invocation_add(invocation, pm_diff_metadata_table(diff));
    else
        pm_diff_note_metadata(diff);
    pm_invocation_add(invocation, pm_diff_summary_table(diff));
    invocation->status = diff->fails ? PM_STATUS_REGRESSION : 0;
    return true;
}

const PmCommand pm_command_diff = {
    .name = "diff",
    .summary = "compare two runs or two builds; check a pull request",
    .description =
        "Gives a row for each benchmark, series and core count, or where there is only one, for each of its "
        "events, the largest change first. Repeats count by their trimmed mean, and Yuen's test tells a "
        "change from noise. With --threshold, exits with status 3 if the run time is worse by more than "
        "that, and beyond the noise.",
    .examples = "  perfmine diff data/history/r5 data/history/r6 --top 5 --plot diff.svg\n"
                "  perfmine diff data/history --before Version=1.0 --after Version=1.1 --threshold 10\n",
    .operands = "BEFORE AFTER",
    .options =
        (const PmOption[]){
            {"before", .value = "'KEY OP VALUE'", .repeats = true, .help = "like --where, for BEFORE alone"},
            {"after", .value = "'KEY OP VALUE'", .repeats = true,
             .help = "the same for AFTER; with both, one input can serve both sides"},
            {"threshold", .value = "P", .help = "fail on a slowdown of more than P percent"},
            {"repeats", .value = PM_REPEATS_NAMES,
             .help = "what stands for the repeats (default: their trimmed mean)"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_series_options, PM_ANALYSIS_OPTIONS, NULL},
    .tables =
        (const PmTableKind[]){
            {"events", "before, after and change of each event, or of each series and count", pm_plot_diff},
            {"total", "the same for the run time", NULL},
            {"metadata", "the settings that differ", NULL},
            {"summary", "how many are worse and better, and their geometric mean", NULL},
            {0},
        },
    .run = diff_run,
};
