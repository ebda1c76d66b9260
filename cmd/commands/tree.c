#include <math.h>

#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "stats/calls/call_tables.h"

enum {
    MOST_ROWS_TO_READ = 60,
    FEWEST_ROWS_TO_READ = 10,
};

static size_t count_large_nodes(const PmPathTree *tree, double percent)
{
    size_t count = 0;
    for (size_t i = 1; i < tree->nodes->len; i++)
        count += 100 * ((PmCallNode *)tree->nodes->pdata[i])->inclusive >= percent * tree->paths->total;
    return count;
}

/* People read these formats, so a large tree is cut short in them unless the user says how. */
static double choose_min_percent(const PmInvocation *invocation, const PmPathTree *tree)
{
    if (!isnan(invocation->selection->min_percent))
        return invocation->selection->min_percent;
    if (tree->nodes->len <= MOST_ROWS_TO_READ || pm_option_given(invocation->arguments, "depth") ||
        pm_word_index(invocation->destination->format->name, "table|dot|markdown|latex") < 0 ||
        !(pm_invocation_wants(invocation, "tree") || pm_invocation_wants(invocation, "graph")))
        return 0;
    double percent = 1;
    while (percent > 0.01 && count_large_nodes(tree, percent) < FEWEST_ROWS_TO_READ)
        percent /= 2;
    pm_note("calls under %.2g%% are not shown singly; --min-percent 0 shows all %u paths", percent,
            tree->paths->list->len);
    return percent;
}

static bool check_options(PmInvocation *invocation, GError **error)
{
    bool has_routine = pm_option_given(invocation->arguments, "routine");
    if (has_routine && !pm_destination_prefer(invocation->destination, "routine", error))
        return false;
    if (has_routine ? !pm_invocation_wants(invocation, "routine")
                    : pm_invocation_shows(invocation, "routine"))
        return pm_fail_usage(error, "the table routine and --routine RE go together; give both or neither");
    if (pm_option_given(invocation->arguments, "depth") && !pm_invocation_wants(invocation, "tree"))
        return pm_fail_usage(error, "--depth is for the table tree; leave it out");
    if (!isnan(invocation->selection->min_percent) && !pm_invocation_wants(invocation, "tree") &&
        !pm_invocation_wants(invocation, "graph"))
        return pm_fail_usage(error, "--min-percent is for the tables tree and graph; leave it out");
    int level = 0;
    return pm_option_choice(invocation->arguments, "level", "callpath|sample", &level, error);
}

static bool add_routine(PmInvocation *invocation, const PmPathTree *tree, const char *origin, GError **error)
{
    if (tree->paths->kind == PM_PATHS_OF_PHASES)
        return pm_fail(error, "%s: a phase profile does not tell who calls whom; record with TAU_CALLPATH=1",
                       origin);
    g_autoptr(PmPattern) routine =
        pm_pattern_new("--routine", pm_option_text(invocation->arguments, "routine"));
    PmTable *table = pm_routine_table(tree, routine, origin, error);
    return table && pm_invocation_add(invocation, table);
}

static bool tree_run(PmInvocation *invocation, GError **error)
{
    size_t depth = SIZE_MAX;
    if (!check_options(invocation, error) ||
        !pm_option_whole(invocation->arguments, "depth", 0, G_MAXINT, &depth, error))
        return false;
    g_autoptr(GPtrArray) places = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    PmRequest request = pm_call_paths_request(pm_invocation_request(invocation, 0, 0), invocation->selection);
    request.statistics_suffice = true;
    g_autoptr(PmTrial) trial =
        places ? pm_trial_reader_only_trial(&(PmTrialReader){places, &request, invocation->conditions}, error)
               : NULL;
    if (!trial || !pm_selection_check_patterns(invocation->selection, error))
        return false;
    pm_progress_stage("analysing");
    g_autoptr(PmCallPaths) paths = pm_call_paths_new(trial, invocation->selection, error);
    if (!paths)
        return false;
    g_autoptr(PmPathTree) tree = pm_path_tree_new(paths);
    double min_percent = choose_min_percent(invocation, tree);
    pm_path_tree_explain(tree,
                         pm_invocation_wants(invocation, "tree") || pm_invocation_wants(invocation, "hot"));
    if (pm_invocation_wants(invocation, "tree")) {
        PmTable *table = pm_invocation_add(invocation, pm_tree_table(tree, min_percent, depth));
        /* The plot does not depend on the format of the table. */
        if (min_percent > 0 && isnan(invocation->selection->min_percent) &&
            pm_invocation_wants_plot(invocation, "tree"))
            table->plot_data = pm_tree_table(tree, 0, depth);
    }
    if (pm_invocation_wants(invocation, "hot"))
        pm_invocation_add(invocation, pm_hot_path_table(tree));
    if (pm_invocation_wants(invocation, "graph"))
        pm_invocation_add(invocation, pm_call_graph_table(tree, min_percent));
    return !pm_option_given(invocation->arguments, "routine") ||
           add_routine(invocation, tree, trial->origin, error);
}

static const PmOptionGroup selection_options = {
    "Selection",
    (const PmOption[]){
        {"metric", 'm', "NAME", .help = "a metric, or a formula that adds up (default: wall-clock time)"},
        {"level", .value = "LEVEL", .choices = "callpath|sample",
         .help = "callpath (default), or sample for the tree of TAU's samples"},
        PM_REGION_OPTION,
        PM_RENAME_OPTION,
        PM_CATEGORY_OPTION,
        PM_THREAD_OPTIONS,
        {0},
    },
};

const PmCommand pm_command_tree = {
    .name = "tree",
    .summary = "show the call tree, its hot path, and who calls a routine",
    .description =
        "Joins one trial's call paths into a tree of means over its threads. Besides the usual formats, "
        "--format dot or -o FILE.dot writes the tree or the graph for Graphviz, and --format folded or "
        "-o FILE.folded writes the tree as stacks for a flame graph.",
    .examples = "  perfmine tree data/callpath --plot tree.svg\n"
                "  perfmine tree data/callpath --routine 'MPI Collective Sync'\n"
                "  perfmine tree data/callpath --show graph -o calls.dot\n"
                "  perfmine tree data/callpath --ranks 0 -o rank0.folded\n",
    .options =
        (const PmOption[]){
            {"routine", .value = "RE", .help = "show the callers and callees of this one routine"},
            {"depth", .value = "N", .help = "merge what is more than N calls below a root"},
            {"min-percent", .value = "P",
             .help =
                 "merge calls under P percent (default: up to 1 for a large tree that people read, else 0)"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_input_options, &selection_options, &pm_output_options,
                                             &pm_plot_options, &pm_general_options, NULL},
    .tables =
        (const PmTableKind[]){
            {"tree", "each call path under its caller, the largest first", pm_plot_icicle},
            {"hot", "the hot path: from the root, always into the largest callee", pm_plot_calls},
            {"graph", "each pair of caller and callee, over all paths", NULL},
            {"routine", "the callers and callees of --routine", pm_plot_calls},
            {0},
        },
    .formats =
        (const PmTableFormat[]){
            {"tree", {"table", "txt", pm_write_indented}},
            {"tree", {"dot", "dot", pm_write_tree_dot}},
            {"tree", {"folded", "folded", pm_write_folded}},
            {"hot", {"table", "txt", pm_write_indented}},
            {"hot", {"dot", "dot", pm_write_tree_dot}},
            {"graph", {"dot", "dot", pm_write_graph_dot}},
            {0},
        },
    .run = tree_run,
};
