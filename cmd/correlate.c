#include "stats/correlate.h"
#include "cmd/scaling_study.h"
#include "cmd/subject.h"
#include "core/dense.h"
#include "stats/correlate_total.h"
#include "stats/summary.h"

enum {
    DEFAULT_EVENTS = 20
};

static bool keep_pair(PmView *view, const GPtrArray *pair, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < view->n_events; i++)
        g_ptr_array_add(names, (void *)view->events[i].name);
    size_t picked[2];
    for (size_t i = 0; i < G_N_ELEMENTS(picked); i++) {
        g_autoptr(PmPattern) pattern = pm_pattern_new("--pair", pair->pdata[i]);
        if (!pm_pattern_pick(pattern, names, view->trial->origin, &picked[i], error))
            return false;
    }
    if (picked[0] == picked[1])
        return pm_fail_usage(error, "--pair names %s twice; give two different events",
                             view->events[picked[0]].name);
    pm_view_keep(view, picked, G_N_ELEMENTS(picked));
    return true;
}

static bool correlate_trials(PmCall *call, bool spearman, GError **error)
{
    if (pm_option_given(call->arguments, "pair"))
        return pm_fail_usage(
            error, "the table total pairs each event with the run time; in place of --pair, use --events");
    g_autoptr(PmScalingStudy) study = pm_call_open_runs(call, PM_EVENTS_NEEDED, error);
    PmTable *total =
        study && pm_scaling_study_adds_up(study, "the table total", error) ? pm_correlate_total_table(&study->scaling, DEFAULT_EVENTS, spearman, error) : NULL;
    return total && pm_call_add(call, total);
}

static bool correlate_run(PmCall *call, GError **error)
{
    const GPtrArray *pair = pm_option_all(call->arguments, "pair");
    int spearman = false;
    if (!pm_option_choice(call->arguments, "method", "pearson|spearman", &spearman, error))
        return false;
    if (pm_call_shows(call, "total"))
        return correlate_trials(call, spearman, error);
    for (const PmOption *option = pm_scaling_options.options; option->name; option++)
        if (pm_option_given(call->arguments, option->name))
            return pm_fail_usage(error, "--%s applies across trials; add --show total", option->name);
    if (pair && pair->len != 2)
        return pm_fail_usage(error, "give --pair twice, once for each event: --pair A --pair B");
    for (size_t i = 0; pair && i < pair->len; i++)
        g_ptr_array_add(call->selection->events, pm_pattern_new("--pair", pair->pdata[i]));
    g_autoptr(PmSubject) subject = pm_call_open_subject(call, DEFAULT_EVENTS, error);
    if (!subject || (pair && !keep_pair(subject->view, pair, error)))
        return false;
    g_autoptr(PmMatrix) matrix = pm_view_take_matrix(subject->view, error);
    g_autoptr(PmCorrelation) correlation =
        matrix ? pm_correlation_new(subject->view, matrix, spearman, pm_call_wants(call, "pairs"), error)
               : NULL;
    if (!correlation)
        return false;

    if (pm_call_wants(call, "pairs")) {
        PmTable *pairs = pm_call_add(call, pm_correlation_pairs_table(correlation));
        if (pm_call_wants_plot(call, "pairs"))
            pairs->plot_data =
                pair ? pm_matrix_table(subject->view, matrix) : pm_correlation_matrix_table(correlation);
    }
    if (pm_call_wants(call, "matrix"))
        pm_call_add(call, pm_correlation_matrix_table(correlation));
    return true;
}

const PmCommand pm_command_correlate = {
    .name = "correlate",
    .summary = "find events that rise and fall together across threads",
    .description =
        "Correlates the 20 largest events of one trial over its threads. A strong negative r often pairs "
        "uneven work with the place where other threads wait for it. A pair whose r rests on a single "
        "thread is marked, and listed after the others. The table total takes several trials instead, and "
        "correlates each event with the run time across them.",
    .examples = "  perfmine correlate data/scaling/p64 --plot correlation.svg\n"
                "  perfmine correlate data/scaling/p64 --pair refine_mesh --pair MPI_Barrier\n"
                "  perfmine correlate data/history --show total\n",
    .options =
        (const PmOption[]){
            {"method", .value = "METHOD",
             .help = "pearson (default), or spearman for the correlation of ranks"},
            {"pair", .value = "RE", .repeats = true,
             .help = "give it twice to pick one pair; its plot is the scatter"},
            {0},
        },
    .groups = pm_scaling_groups,
    .tables =
        (const PmTableKind[]){
            {"pairs", "r, the fitted line and the p-value of each pair, strongest first", pm_plot_pairs},
            {"matrix", "r for all events against all", pm_plot_correlations},
            {"total", "r and the line of each event against the run time, across trials",
             pm_plot_total_correlation},
            {0},
        },
    .run = correlate_run,
};
