#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/view.h"
#include "stats/timeline/iterations.h"
#include "stats/timeline/phases.h"

enum {
    DEFAULT_PARTS = 20,
    MOST_SLICES = 10000,
    EVENTS_COMPARED = 30, /* to tell phases and iterations apart */
};

static bool check_selection(const PmSelection *selection, GError **error)
{
    if (selection->region)
        return pm_fail_usage(
            error, "timeline shows whole threads; in place of --region, use --iterations or --between");
    return (selection->value == PM_EXCLUSIVE &&
            (selection->level == PM_LEVEL_FLAT || !pm_level_has_inclusive(selection->level))) ||
           pm_fail_usage(error, "timeline divides the time among routines, groups or categories; leave out "
                                "--value and --level");
}

static bool check_timeline(const PmTrial *trial, const PmRequest *request, GError **error)
{
    const PmTimeline *timeline = trial->timeline;
    PmPattern *iterations = request->time.iterations;
    if (!timeline)
        return pm_fail(error,
                       "%s: does not tell when things happened; give the files of a trace, TAU's snapshots "
                       "or a monitored job",
                       trial->origin);
    if (!timeline->level && request->metric && g_ascii_strcasecmp(request->metric, "time") != 0)
        return pm_fail_usage(
            error, "%s: only its time is known by slice; leave out --metric, or use 'profile --between'",
            trial->origin);
    if (timeline->of_first_threads && !pm_ranges_contain(request->threads, 0))
        return pm_fail_usage(
            error, "%s: only the snapshots of each rank's thread 0 are compared; leave out --threads",
            trial->origin);
    if (timeline->slices->len || !iterations)
        return pm_trial_check_threads(trial, error);
    g_autoptr(GPtrArray) names = pm_events_names(trial->events, PM_KIND_FLAT);
    for (size_t i = 0; i < names->len; i++)
        if (pm_pattern_matches(iterations, names->pdata[i], names->pdata[i]))
            return pm_fail(error,
                           "--iterations: the calls of '%s' mark no whole iteration; name a routine that "
                           "each step calls%s",
                           iterations->text, request->time.has_window ? ", or widen --between" : "");
    g_autofree char *hint = pm_suggest(iterations->text, names);
    return pm_fail(error, "--iterations: no call of '%s' marks a whole iteration; %s", iterations->text,
                   hint);
}

static bool wants_iterations(const PmInvocation *invocation)
{
    return pm_invocation_wants(invocation, "iterations") || pm_invocation_wants(invocation, "typical");
}

/* By category, unless the user speaks of routines or there is only one. */
static PmSliced *slice_as_shown(PmInvocation *invocation, const PmTrial *trial, GError **error)
{
    PmSelection selection = *invocation->selection;
    size_t most = selection.top ? selection.top : PM_COLOURS;
    if (!pm_option_given(invocation->arguments, "level") && !pm_selection_limits_events(&selection)) {
        selection.level = PM_LEVEL_CATEGORY;
        g_autoptr(PmSliced) sliced = pm_sliced_new(trial, &selection, most, error);
        if (!sliced || sliced->n_events > 1)
            return g_steal_pointer(&sliced);
    }
    return pm_sliced_new(trial, invocation->selection, most, error);
}

static bool add_tables(PmInvocation *invocation, const PmTrial *trial, GError **error)
{
    g_autoptr(PmSliced) shown = slice_as_shown(invocation, trial, error);
    g_autoptr(PmSliced) fine =
        shown ? pm_sliced_new(trial, invocation->selection, EVENTS_COMPARED, error) : NULL;
    if (!fine || !pm_selection_check_patterns(invocation->selection, error))
        return false;
    if (!fine->n_events)
        return pm_fail(error, "%s: " PM_NO_EVENT_LEFT, trial->origin);
    if (pm_invocation_wants(invocation, "events"))
        pm_invocation_add(invocation, pm_timeline_events_table(shown));
    if (pm_invocation_wants(invocation, "ranks"))
        pm_invocation_add(invocation, pm_timeline_ranks_table(shown));
    if (pm_invocation_wants(invocation, "phases"))
        pm_invocation_add(invocation, pm_timeline_phases_table(fine));
    if (trial->timeline->level && !invocation->selection->metric)
        pm_note("showing %s; --metric picks another", trial->timeline->level);
    if (!trial->timeline->parts)
        return invocation->destination->directory || invocation->destination->is_workbook ||
               !wants_iterations(invocation) ||
               pm_fail_usage(error, "this table needs --iterations, with the routine that starts each one");
    g_auto(PmIterations) iterations = pm_iterations(fine);
    pm_note("%s", pm_iterations_summary(&iterations));
    if (pm_invocation_wants(invocation, "iterations"))
        pm_invocation_add(invocation, pm_timeline_iterations_table(&iterations));
    if (pm_invocation_wants(invocation, "typical"))
        pm_invocation_add(invocation, pm_timeline_typical_table(&iterations));
    return true;
}

static bool timeline_run(PmInvocation *invocation, GError **error)
{
    const char *marker = pm_option_text(invocation->arguments, "iterations");
    g_autoptr(PmPattern) iterations = marker ? pm_pattern_new("--iterations", marker) : NULL;
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.time.iterations = iterations;
    request.time.slices = iterations ? DEFAULT_PARTS : PM_DEFAULT_SLICES;
    if (!check_selection(invocation->selection, error) ||
        !pm_option_whole(invocation->arguments, "slices", 1, MOST_SLICES, &request.time.slices, error))
        return false;
    if (iterations && !pm_invocation_wants(invocation, "typical"))
        request.time.slices = 1;
    const PmTrial *preloaded = invocation->preloaded.trial;
    if (preloaded)
        return check_timeline(preloaded, &request, error) && add_tables(invocation, preloaded, error);
    g_autoptr(GPtrArray) locations = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    g_autoptr(PmTrial) trial =
        locations
            ? pm_trial_reader_only_trial(&(PmTrialReader){locations, &request, invocation->conditions}, error)
            : NULL;
    return trial && check_timeline(trial, &request, error) && add_tables(invocation, trial, error);
}

const PmCommand pm_command_timeline = {
    .name = "timeline",
    .summary = "show what a run did over time, its phases and its iterations",
    .description =
        "Cuts a trace into slices of equal length, or into its iterations, and gives the mean thread's "
        "time in each category of events; --level flat gives the routines. It also takes TAU's snapshots "
        "and ClusterCockpit's samples.",
    .examples = "  perfmine timeline data/trace --plot timeline.svg\n"
                "  perfmine timeline data/trace --show phases\n"
                "  perfmine timeline data/trace --iterations step --show iterations\n",
    .options =
        (const PmOption[]){
            {"slices", .value = "N",
             .help = "cut the run, or the typical iteration, into N slices (default: 100, or 20)"},
            {"iterations", .value = "RE", .help = "start an iteration at each call of this routine"},
            {0}},
    .tables =
        (const PmTableKind[]){
            {"events", "the time of each category or event in each slice", pm_plot_timeline},
            {"ranks", "each rank's work in each slice", pm_plot_ranks_in_time},
            {"phases", "the stretches in which the run behaves alike", pm_plot_phases},
            {"iterations", "each iteration, and whether it strays from the typical one", pm_plot_iterations},
            {"typical", "the iterations laid over each other", pm_plot_typical_iteration},
            {0},
        },
    .run = timeline_run,
};
