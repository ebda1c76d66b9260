#include "cmd/inputs/single_trial.h"
#include "cmd/inputs/source_table.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/view/view_build.h"
#include "stats/threads/summary.h"

enum {
    EVENTS_WITH_SOURCE = 10,
    LINES_AN_EVENT = 8,
};

typedef struct {
    PmSelection *selection;
    PmTable *table;
    PmTable *hottest;         /* the events to show with their source; NULL without --source */
    bool chooses_value;       /* the user has named none */
    const PmRequest *several; /* if it has more than one metric */
} Profile;

static bool add_hottest_samples(const Profile *profile, PmTrial *trial, GError **error)
{
    if (profile->selection->level != PM_LEVEL_FLAT || !(trial->events->kinds_seen & PM_KIND_SAMPLE))
        return true;
    PmSelection selection = *profile->selection;
    selection.level = PM_LEVEL_SAMPLE;
    g_autoptr(PmView) view = pm_view_new(trial, &selection, error);
    if (!view)
        return false;
    pm_view_limit(view, EVENTS_WITH_SOURCE);
    pm_profile_table_add(profile->hottest, view);
    return true;
}

static void explain_unknown_inclusive(const PmView *view)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t e = 0; pm_level_has_inclusive(view->selection->level) && e < view->n_events; e++) {
        uint32_t number = pm_events_find(view->trial->events, view->events[e].name);
        if (number != PM_NO_EVENT && pm_events_at(view->trial->events, number)->inclusive_unknown)
            g_ptr_array_add(names, (void *)view->events[e].name);
    }
    g_autofree char *list = pm_join_some(names, 3);
    if (names->len)
        pm_note("the inclusive value of %s is unknown, as no call paths tell how the calls nest; TAU records "
                "them with TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100",
                list);
}

/* One event is the whole run, and the timers that overlap are all there is to rank. */
static bool has_only_overlapping(const PmView *view)
{
    return view->n_events > 1 && view->events[0].percent > 99 && pm_summary_overlaps(view, &view->events[1]);
}

/* So that --top compares the same events under every metric. */
static void keep_same_events(PmView *view, const PmView *model)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t e = 0; e < view->n_events; e++)
        g_hash_table_insert(places, (void *)view->events[e].name, GSIZE_TO_POINTER(e));
    g_autofree size_t *kept = g_new(size_t, model->n_events + 1);
    size_t count = 0;
    for (size_t e = 0; e < model->n_events; e++)
        if (g_hash_table_contains(places, model->events[e].name))
            kept[count++] = GPOINTER_TO_SIZE(g_hash_table_lookup(places, model->events[e].name));
    pm_view_keep(view, kept, count);
}

static bool add_further_metrics(const Profile *profile, const PmView *first, const GPtrArray *metrics,
                                GError **error)
{
    for (size_t m = 1; metrics && m < metrics->len; m++) {
        PmSelection selection = *profile->selection;
        selection.metric = metrics->pdata[m];
        g_autoptr(PmView) view = pm_view_new(first->trial, &selection, error);
        if (!view)
            return false;
        if (pm_selection_limits_events(&selection))
            keep_same_events(view, first);
        pm_profile_table_add(profile->table, view);
    }
    return true;
}

static bool add_trial(PmTrial **trial, void *data, GError **error)
{
    const Profile *profile = data;
    g_autoptr(GPtrArray) metrics = profile->several ? pm_requested_metrics(*trial, profile->several) : NULL;
    if (metrics)
        profile->selection->metric = metrics->pdata[0];
    g_autoptr(PmView) view = pm_view_new(*trial, profile->selection, error);
    if (!view)
        return false;
    if (profile->chooses_value && !pm_table_height(profile->table) && has_only_overlapping(view)) {
        profile->selection->value = PM_INCLUSIVE;
        profile->table->pivot.value = "inclusive";
        pm_view_free(view);
        if (!(view = pm_view_new(*trial, profile->selection, error)))
            return false;
    }
    pm_view_limit(view, 0);
    pm_profile_table_add(profile->table, view);
    explain_unknown_inclusive(view);
    if (metrics)
        pm_profile_table_add(profile->table->plot_data, view);
    if (!add_further_metrics(profile, view, metrics, error))
        return false;
    if (!profile->hottest)
        return true;
    pm_view_limit(view, EVENTS_WITH_SOURCE);
    pm_profile_table_add(profile->hottest, view);
    return add_hottest_samples(profile, *trial, error);
}

static bool check_source_options(PmInvocation *invocation, GError **error)
{
    if (!pm_option_given(invocation->arguments, "source"))
        return (!pm_invocation_shows(invocation, "source") &&
                !pm_option_given(invocation->arguments, "lines")) ||
               pm_fail_usage(error, "say where the source files are, with --source DIR");
    return pm_destination_prefer(invocation->destination, "source", error) &&
           (pm_invocation_wants(invocation, "source") ||
            pm_fail_usage(error, "--source is for the table source; leave out --show"));
}

static bool profile_run(PmInvocation *invocation, GError **error)
{
    const char *directory = pm_option_text(invocation->arguments, "source");
    size_t lines = LINES_AN_EVENT;
    if (!check_source_options(invocation, error) ||
        !pm_option_whole(invocation->arguments, "lines", 1, G_MAXINT, &lines, error))
        return false;
    g_autoptr(PmSourceFiles) sources = directory ? pm_source_files_open(directory, error) : NULL;
    if (directory && !pm_processes_agree(sources != NULL, error))
        return false;
    g_autoptr(PmTable) hottest = sources ? pm_profile_table_new(invocation->selection->value, false) : NULL;
    PmRequest request = pm_invocation_request(invocation, 0, PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS));
    g_autoptr(GPtrArray) further = g_ptr_array_new();
    if (!pm_request_typed_metrics(invocation->arguments, &request, further, error))
        return false;
    bool has_several = request.all_metrics || further->len;
    Profile profile = {
        invocation->selection,
        pm_invocation_add(invocation, pm_profile_table_new(invocation->selection->value, has_several)),
        hottest, !has_several && !pm_option_given(invocation->arguments, "value"),
        has_several ? &request : NULL};
    if (has_several)
        profile.table->plot_data = pm_profile_table_new(invocation->selection->value, false);
    request.statistics_suffice = request.count_optional = true;
    request.kinds |= sources ? PM_KIND_SAMPLE : 0;
    if (!pm_invocation_visit(invocation, &request, add_trial, &profile, error))
        return false;
    if (!pm_table_height(hottest ? hottest : profile.table))
        return pm_fail(error, PM_NO_EVENT_LEFT);
    const PmTable *quoted =
        sources ? pm_invocation_add(invocation, pm_source_table(g_steal_pointer(&hottest), sources, lines))
                : NULL;
    for (size_t row = 0; quoted && row < pm_table_height(quoted); row++)
        g_ptr_array_add(invocation->read_files,
                        g_build_filename(directory, pm_table_text_at(quoted, row, "file"), NULL));
    return true;
}

/* Of several metrics, the first is drawn. */
static void plot_events(PmScript *script, const PmTable *table)
{
    pm_plot_profile(script, table->plot_data ? table->plot_data : table);
}

const PmCommand pm_command_profile = {
    .name = "profile",
    .summary = "show where the time goes, and how evenly",
    .description =
        "Lists each trial's events, the largest first, with their means over all threads and the spread "
        "of their exclusive value. An event that did not run on a thread counts as 0 there.",
    .examples = "  perfmine profile data/scaling/p64 --top 10 --plot profile.svg\n"
                "  perfmine profile data/callpath --level callpath --value inclusive\n"
                "  perfmine profile data/counters -m all --wide\n"
                "  perfmine profile data/scaling/p64 --source data --top 4\n",
    .options =
        (const PmOption[]){
            {"metric", 'm', "NAME", .repeats = true,
             .help = "a metric, a formula such as time/calls or mflops, or all (default: wall-clock time)"},
            {"source", .value = "DIR",
             .help = "show the largest events (default: 10) beside their lines in the files under DIR"},
            {"lines", .value = "N", .help = "at most N source lines for each (default: 8)"},
            {0},
        },
    .groups = pm_groups_but_metric,
    .tables =
        (const PmTableKind[]){
            {"events", "calls, exclusive and inclusive value, share and spread", plot_events},
            {"source", "with --source: the largest events, and their source lines", plot_events},
            {0},
        },
    .formats = (const PmTableFormat[]){{"source", {"table", "txt", pm_write_source}}, {0}},
    .run = profile_run,
};
