#include "cmd/inputs/study_input.h"

#include <string.h>

#include "core/base/text.h"
#include "core/trial/timing_only.h"
#include "stats/study/scaling_kind.h"
#include "stats/study/study_text.h"

static const PmOption STUDY_OPTIONS[] = {
    {"weak", .help = "the problem grows with the count, whatever the runs suggest"},
    {"strong", .help = "the problem is the same at every count, whatever the runs suggest"},
    {"repeats", .value = PM_REPEATS_NAMES, .help = "what stands for the runs at one count (default: mean)"},
    {"series", .value = "KEY", .repeats = true, .help = "a series for each value of this key or column"},
    {"by", .value = "COUNT", .repeats = true,
     .help =
         "what to count: cores (default), ranks, nodes, name (the number in the trials' names), a "
         "metadata key, a timing table's column, or a product such as nodes*gpus; model takes up to three"},
    {"role", .value = "KEY=ROLE", .repeats = true,
     .help = "give a key its role: resource, size, work, variant, revision, repeat, status or result"},
    {"pool", .value = "KEY", .repeats = true,
     .help = "take runs that differ in this key as repeats; 'all' for every key but those of --series"},
    {"higher-is-better", .help = "the metric is a rate, whatever its name suggests"},
    {"lower-is-better", .help = "the metric is a cost, as time is, whatever its name suggests"},
    {0},
};

const PmOptionGroup pm_study_options = {"Study", STUDY_OPTIONS};
const PmOptionGroup pm_series_options = {"Study", STUDY_OPTIONS + 3};

/* `choice` becomes 1 for the first flag, and 2 for the second. */
static bool read_either(const PmArguments *arguments, const char *first, const char *second, int *choice,
                        GError **error)
{
    *choice = pm_option_given(arguments, first) + 2 * pm_option_given(arguments, second);
    return *choice < 3 ||
           pm_fail_usage(error, "--%s and --%s contradict each other; give one", second, first);
}

static bool read_roles(const PmArguments *arguments, PmMetadata *roles, bool *pool_all, GError **error)
{
    const GPtrArray *given = pm_option_all(arguments, "role"), *pooled = pm_option_all(arguments, "pool");
    for (size_t i = 0; given && i < given->len; i++) {
        const char *text = given->pdata[i], *sign = strrchr(text, '=');
        if (!sign || sign == text || pm_word_index(sign + 1, PM_ROLE_NAMES) < 0)
            return pm_fail_usage(
                error, "--role takes KEY=ROLE, where ROLE is one of " PM_ROLE_NAMES ", not '%s'", text);
        g_autofree char *key = g_strndup(text, (size_t)(sign - text));
        pm_metadata_set(roles, key, sign + 1);
    }
    for (size_t i = 0; pooled && i < pooled->len; i++) {
        if (strcmp(pooled->pdata[i], "all") == 0)
            *pool_all = true;
        else
            pm_metadata_set(roles, pooled->pdata[i], pm_role_name(PM_ROLE_REPEAT));
    }
    return true;
}

static bool read_further_by(const PmInvocation *invocation, PmStudyOptions *options, GError **error)
{
    const GPtrArray *all = pm_option_all(invocation->arguments, "by");
    for (size_t i = 1; all && i < all->len; i++) {
        if (strcmp(all->pdata[i], options->by) == 0)
            continue;
        if (!invocation->command->takes_parameters)
            return pm_fail_usage(error, "--by is given twice, as '%s' and '%s'; give one", options->by,
                                 (char *)all->pdata[i]);
        options->further_by = (const char *const *)all->pdata + 1;
        options->n_further_by = all->len - 1;
    }
    return true;
}

bool pm_invocation_study_options(PmInvocation *invocation, PmComparison comparison, PmStudyOptions *options,
                                 GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    *options = (PmStudyOptions){.comparison = comparison,
                                .selection = invocation->selection,
                                .by = pm_option_text(arguments, "by"),
                                .series_keys = pm_option_all(arguments, "series"),
                                .roles = invocation->roles};
    int scaling, direction, repeats = PM_REPEATS_MEAN;
    if (!read_further_by(invocation, options, error) ||
        !read_either(arguments, "strong", "weak", &scaling, error) ||
        !read_either(arguments, "lower-is-better", "higher-is-better", &direction, error) ||
        !pm_option_choice(arguments, "repeats", PM_REPEATS_NAMES, &repeats, error) ||
        !read_roles(arguments, invocation->roles, &options->pool_all, error))
        return false;
    options->scaling = (PmScalingChoice)scaling;
    options->direction = (PmDirection)direction;
    options->repeats = (PmRepeats)repeats;
    return true;
}

typedef struct {
    GPtrArray *runs;
    PmSelection *selection;
    PmEventUse events;
    bool refuses_tables;
} Collection;

static bool collect_run(PmTrial **trial, void *data, GError **error)
{
    const Collection *collection = data;
    if (collection->refuses_tables && (*trial)->detail == PM_DETAIL_RUN_TIME)
        return pm_fail(error,
                       "%s: %s has no events; use profiles, or the table total of speedup or efficiency",
                       (*trial)->origin, pm_timing_only_source((*trial)->metadata));
    if (collection->refuses_tables && pm_selection_wants_rate(collection->selection, *trial))
        return pm_fail(error, "%s: its %s is that of the whole run, and has no events; leave out --metric",
                       (*trial)->origin, collection->selection->metric);
    return pm_runs_add(collection->runs, *trial, collection->selection,
                       collection->events != PM_EVENTS_UNUSED, error);
}

GPtrArray *pm_invocation_read_runs(PmInvocation *invocation, const char *path, PmEventUse events,
                                   bool needs_counts, GError **error)
{
    if (!path && invocation->preloaded.runs)
        return pm_runs_borrow(invocation->preloaded.runs);
    PmRequest request = pm_invocation_request(invocation, 0, PM_FIELD(PM_CALLS));
    request.count_optional = !needs_counts;
    request.statistics_suffice = true;
    request.event_use = events;
    request.totals_suffice = events == PM_EVENTS_UNUSED && pm_selection_keeps_totals(invocation->selection);
    g_autoptr(GPtrArray) runs = pm_runs_new();
    Collection collection = {runs, invocation->selection, events,
                             events == PM_EVENTS_NEEDED && !pm_option_given(invocation->arguments, "gate")};
    bool ok = path ? pm_invocation_visit_path(invocation, path, &request, collect_run, &collection, error)
                   : pm_invocation_visit(invocation, &request, collect_run, &collection, error);
    return ok ? g_steal_pointer(&runs) : NULL;
}

static PmStudy *read_study(PmInvocation *invocation, PmStudyOptions options, PmEventUse events,
                           GError **error)
{
    g_autoptr(GPtrArray) runs =
        pm_invocation_read_runs(invocation, NULL, events, options.comparison == PM_ACROSS_COUNTS, error);
    return runs ? pm_study_new(runs, options, error) : NULL;
}

PmStudy *pm_invocation_open_study(PmInvocation *invocation, PmComparison comparison, PmEventUse events,
                                  GError **error)
{
    PmStudyOptions options;
    g_autoptr(PmStudy) study = pm_invocation_study_options(invocation, comparison, &options, error)
                                   ? read_study(invocation, options, events, error)
                                   : NULL;
    if (study && pm_study_verdict_needs_events(study)) {
        pm_study_free(study);
        study = read_study(invocation, options, PM_EVENTS_IF_ANY, error);
    }
    if (study)
        pm_study_explain(study);
    return g_steal_pointer(&study);
}

bool pm_study_adds_up(const PmStudy *study, const char *what, GError **error)
{
    const PmMetric *metric = pm_study_run_metric(study);
    return pm_metric_adds_up(metric) ||
           pm_fail_usage(error,
                         "%s needs values that add up, and %s does not; use a metric or a sum of metrics",
                         what, metric->name);
}
