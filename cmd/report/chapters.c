/* A chapter is made by the very command line that it quotes, with preloaded data in place of the reading. */
#include <string.h>

#include "cmd/inputs/study_input.h"
#include "cmd/report/sentences.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/trial/condition.h"
#include "mining/diagnose/context/wording.h"
#include "store/catalog.h"

#define LEAST_PERCENT_IN_TREE "0.5"

enum {
    MOST_PARTS = 4,
    FEW_ROWS = 6,
    SOME_ROWS = 12,
    MANY_ROWS = 24,
    ALL_KEYS = 300,
    ALL_CALLS = 1000,
    FEWEST_THREADS_TO_MINE = 4,
};

typedef enum {
    FROM_READING, /* its tables were filled while the trials were read */
    FROM_RUNS,
    FROM_FOCUS,
    FROM_FILES, /* of the focus, which are read again for what would take too much memory the first time */
} Source;

typedef struct {
    const char *title, *command;
    Source source;
    bool (*applies)(const PmReport *report); /* NULL for always */
    PmPartPlan parts[MOST_PARTS + 1];
} ChapterPlan;

static bool scales(const PmReport *report)
{
    return report->study->kind == PM_STUDY_SCALING;
}

static bool scales_by_event(const PmReport *report)
{
    return scales(report) && report->study->has_events;
}

static bool compares_events(const PmReport *report)
{
    const PmStudy *study = report->study->compared;
    return report->study->has_events && study->counted && (scales(report) || study->all_series->len > 1);
}

static bool is_history(const PmReport *report)
{
    return report->study->kind == PM_STUDY_HISTORY || pm_option_given(report->invocation->arguments, "order");
}

static bool repeats(const PmReport *report)
{
    return report->study->kind == PM_STUDY_REPEATS && !is_history(report);
}

static bool has_focus(const PmReport *report)
{
    return report->focus != NULL;
}

static bool has_gpus(const PmReport *report)
{
    return has_focus(report) && report->focus->gpus;
}

static bool has_timeline(const PmReport *report)
{
    return has_focus(report) && report->focus->timeline;
}

static bool has_paths(const PmReport *report)
{
    return has_focus(report) && report->focus->events->kinds_seen & PM_KIND_PATH;
}

static bool has_counters(const PmReport *report)
{
    return has_focus(report) && pm_trial_has_counters(report->focus);
}

/* Threads that take turns differ by design. */
static bool has_threads(const PmReport *report)
{
    return has_focus(report) && report->focus->detail == PM_DETAIL_THREADS &&
           report->focus->threads->len > 1 &&
           !(pm_trial_takes_turns(report->focus) && pm_trial_is_threaded(report->focus));
}

static bool has_crowd(const PmReport *report)
{
    return has_threads(report) && report->focus->threads->len >= FEWEST_THREADS_TO_MINE;
}

#define PART(table, id, title, tell, ...) \
    { \
        table, id, title, tell, .most_rows = __VA_ARGS__ \
    }

/* clang-format off */
static const ChapterPlan PLANS[] = {
    {"Findings", "diagnose", FROM_READING, NULL,
     {PART("findings", "findings", NULL, pm_tell_findings, MANY_ROWS)}},
    {"Speedup", "speedup", FROM_RUNS, scales, {PART("total", "speedup", NULL, pm_tell_speedup, MANY_ROWS)}},
    {"Efficiency", "efficiency", FROM_RUNS, scales,
     {PART("total", "efficiency", NULL, pm_tell_efficiency, MANY_ROWS)}},
    {"POP efficiencies", "efficiency", FROM_RUNS, scales_by_event,
     {PART("pop", "pop", NULL, pm_tell_pop, MANY_ROWS)}},
    {"Breakdown", "breakdown", FROM_RUNS, compares_events,
     {PART("events", "breakdown", NULL, pm_tell_breakdown, SOME_ROWS)}},
    {"Losses", "speedup", FROM_RUNS, scales_by_event, {PART("events", "losses", NULL, pm_tell_losses, SOME_ROWS)}},
    {"Model", "model", FROM_RUNS, scales,
     {PART("models", "model", NULL, pm_tell_model, SOME_ROWS),
      PART("predictions", "predictions", "Predictions", pm_tell_predictions, FEW_ROWS, .without_chart = true)}},
    {"History", "regress", FROM_RUNS, is_history,
     {PART("changes", "history", NULL, pm_tell_history, SOME_ROWS),
      PART("gate", "gate", "The gate", pm_tell_gate, SOME_ROWS),
      PART("metadata", "changed-settings", "What changed with it", pm_tell_changed_settings, SOME_ROWS)}},
    {"Repeats", "regress", FROM_RUNS, repeats, {PART("levels", "repeats", NULL, pm_tell_repeats, MANY_ROWS)}},
    {"GPU", "gpu", FROM_FOCUS, has_gpus,
     {PART("ranks", "gpu", NULL, pm_tell_gpu_ranks, SOME_ROWS),
      PART("idle", "gpu-idle", "Why the GPUs are idle", pm_tell_gpu_idle, FEW_ROWS),
      PART("kernels", "gpu-kernels", "Kernels", pm_tell_gpu_kernels, SOME_ROWS),
      PART("copies", "gpu-copies", "Copies", pm_tell_gpu_copies, FEW_ROWS)}},
    {"Profile", "profile", FROM_FOCUS, has_focus, {PART("events", "profile", NULL, pm_tell_profile, SOME_ROWS)}},
    {"Call tree", "tree", FROM_FILES, has_paths, {PART("tree", "tree", NULL, pm_tell_tree, ALL_CALLS)}},
    {"Over time", "timeline", FROM_FOCUS, has_timeline,
     {PART("phases", "phases", NULL, pm_tell_phases, SOME_ROWS),
      PART("ranks", "ranks-in-time", "The ranks over time", pm_tell_ranks_in_time, FEW_ROWS)}},
    {"Imbalance", "imbalance", FROM_FOCUS, has_threads,
     {PART("events", "imbalance", NULL, pm_tell_imbalance, SOME_ROWS),
      PART("causes", "causes", "Who waits for what", pm_tell_causes, FEW_ROWS),
      PART("roles", "roles", "Roles", pm_tell_roles, SOME_ROWS)}},
    {"Counters", "counters", FROM_FOCUS, has_counters,
     {PART("counters", "counters", NULL, pm_tell_counters, SOME_ROWS),
      PART("messages", "messages", "Messages", pm_tell_messages, FEW_ROWS),
      PART("io", "io", "Files", pm_tell_io, FEW_ROWS),
      PART("memory", "memory", "Memory", pm_tell_memory, FEW_ROWS)}},
    {"Clusters", "cluster", FROM_FOCUS, has_crowd,
     {PART("summary", "clusters", NULL, pm_tell_clusters, SOME_ROWS),
      PART("centroids", "centroids", "What each cluster does", pm_tell_centroids, SOME_ROWS),
      PART("topology", "topology", "Topology", pm_tell_topology, FEW_ROWS),
      PART("outliers", "outliers", "Outliers", pm_tell_outliers, FEW_ROWS, .without_chart = true)}},
    {"Principal components", "pca", FROM_FOCUS, has_crowd,
     {PART("variance", "pca", NULL, pm_tell_variance, FEW_ROWS),
      PART("loadings", "loadings", "What the components are made of", pm_tell_loadings, FEW_ROWS)}},
    {"Correlation", "correlate", FROM_FOCUS, has_crowd,
     {PART("pairs", "correlation", NULL, pm_tell_correlation, FEW_ROWS)}},
    {"Trials and metadata", "info", FROM_READING, NULL,
     {PART("trials", "trials", NULL, pm_tell_trials, MANY_ROWS),
      PART("metadata", "metadata", "Metadata", pm_tell_metadata, ALL_KEYS)}},
};
/* clang-format on */

static void free_part(void *data)
{
    PmReportPart *part = data;
    pm_table_free(part->table);
    g_string_free(part->sentence, true);
    g_clear_pointer(&part->excerpt, pm_table_free);
    g_free(part->command);
    g_free(part->charts[0].svg);
    g_free(part->charts[1].svg);
    g_free(part);
}

static void free_chapter(void *data)
{
    PmReportChapter *chapter = data;
    g_ptr_array_unref(chapter->parts);
    g_ptr_array_unref(chapter->remarks);
    g_free(chapter->obstacle);
    g_free(chapter);
}

/* Stored trials of different experiments may have one name. */
static void single_out_focus(GPtrArray *words, const PmReport *report)
{
    static const char *const keys[] = {"trial", "experiment", "app", "folder"};
    g_autoptr(GPtrArray) alike = pm_runs_borrow(report->study->runs);
    for (size_t k = 0; k < G_N_ELEMENTS(keys) && alike->len > 1; k++) {
        const char *value = pm_metadata_get(report->focus->metadata, keys[k]);
        unsigned before = alike->len;
        for (unsigned i = before; value && i-- > 0;)
            if (g_strcmp0(pm_metadata_get(((PmRunSummary *)alike->pdata[i])->metadata, keys[k]), value) != 0)
                g_ptr_array_remove_index_fast(alike, i);
        if (!value || alike->len == before)
            continue;
        g_autofree char *condition = pm_condition_equal(keys[k], value);
        pm_add_option_words(words, "where", condition);
    }
}

/* The command, the inputs, and those options of the report that the command has too. */
static GPtrArray *chapter_words(const PmReport *report, const ChapterPlan *plan)
{
    const PmArguments *arguments = report->invocation->arguments;
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(plan->command));
    for (size_t i = 0; i < arguments->inputs->len; i++) {
        const char *input = arguments->inputs->pdata[i];
        g_ptr_array_add(words, g_strconcat(input[0] == '-' && input[1] ? "./" : "", input, NULL));
    }
    if (plan->source >= FROM_FOCUS)
        single_out_focus(words, report);
    if (g_str_equal(plan->command, "tree"))
        pm_add_option_words(words, "min-percent", LEAST_PERCENT_IN_TREE);
    pm_invocation_pass_on(report->invocation, pm_command_named(plan->command, NULL),
                          plan->source >= FROM_FOCUS ? PM_STUDY_OPTION_NAMES : "", words);
    return words;
}

static char *command_line(const GPtrArray *words, const PmCommand *command, const PmReportPart *part)
{
    GString *line = g_string_new("perfmine");
    for (size_t i = 0; i < words->len; i++)
        g_string_append_printf(line, " %s", pm_quoted(words->pdata[i]));
    if (strcmp(part->plan->table, command->tables->name) != 0)
        g_string_append_printf(line, " --show %s", part->plan->table);
    if (part->plot)
        g_string_append_printf(line, " --plot %s.svg", part->plan->id);
    return g_string_free(line, false);
}

static PmTable *take_table(GPtrArray *tables, const char *name)
{
    for (size_t i = 0; i < tables->len; i++)
        if (tables->pdata[i] && strcmp(((PmTable *)tables->pdata[i])->name, name) == 0)
            return g_steal_pointer(&tables->pdata[i]);
    return NULL;
}

static void add_parts(PmReportChapter *chapter, const PmReport *report, const ChapterPlan *plan,
                      const GPtrArray *words, GPtrArray *tables)
{
    const PmCommand *command = pm_command_named(plan->command, NULL);
    for (const PmPartPlan *planned = plan->parts; planned->table; planned++) {
        PmReportPart *part = g_new(PmReportPart, 1);
        *part = (PmReportPart){
            .plan = planned, .table = take_table(tables, planned->table), .sentence = g_string_new(NULL)};
        if (!part->table || !planned->tell(part, report)) {
            free_part(part);
            continue;
        }
        pm_report_make_private(part, report);
        PmPlotter plot = pm_command_table(command, planned->table, NULL)->plot;
        if (plot && !planned->without_chart && (pm_table_height(part->table) || part->table->plot_data))
            part->plot = plot;
        part->command = command_line(words, command, part);
        g_ptr_array_add(chapter->parts, part);
    }
}

static bool check_readable_again(const GPtrArray *inputs, GError **error)
{
    for (size_t i = 0; i < inputs->len; i++)
        if (!g_file_test(inputs->pdata[i], G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) &&
            !pm_names_store(inputs->pdata[i]))
            return pm_fail(error, "it needs a second reading, which a pipe does not allow; give a file");
    return true;
}

/* The tables of all the chapter's parts, with what their plots need. */
static GPtrArray *run_on_preloaded(const PmReport *report, const ChapterPlan *plan, const GPtrArray *words,
                                   const PmOptionGroup *const *groups, GError **error)
{
    g_autofree char **argv = g_new0(char *, words->len + 1);
    memcpy(argv, words->pdata, words->len * sizeof *argv);
    g_autoptr(PmArguments) arguments = pm_arguments_parse((int)words->len, argv, groups, error);
    g_autoptr(PmInvocation) invocation =
        arguments ? pm_invocation_new(pm_command_named(plan->command, NULL), arguments, error) : NULL;
    if (!invocation)
        return NULL;
    g_autoptr(GString) tables = g_string_new(plan->parts[0].table);
    for (const PmPartPlan *part = plan->parts + 1; part->table; part++)
        g_string_append_printf(tables, "|%s", part->table);
    invocation->destination->plot = "chart.svg";
    invocation->preloaded =
        (PmPreloaded){plan->source == FROM_FOCUS ? report->focus : NULL,
                      plan->source == FROM_RUNS ? report->study->runs : NULL, tables->str};
    if (plan->source == FROM_FILES && !check_readable_again(arguments->inputs, error))
        return NULL;
    return invocation->command->run(invocation, error) ? g_ptr_array_ref(invocation->tables) : NULL;
}

static PmReportChapter *make_chapter(const PmReport *report, const ChapterPlan *plan)
{
    PmOptionGroup own;
    const PmOptionGroup *groups[PM_MOST_OPTION_GROUPS + 1];
    pm_command_options(pm_command_named(plan->command, NULL), &own, groups);
    g_autoptr(GPtrArray) words = chapter_words(report, plan);

    PmReportChapter *chapter = g_new(PmReportChapter, 1);
    *chapter = (PmReportChapter){.title = plan->title,
                                 .of_focus = plan->source >= FROM_FOCUS,
                                 .parts = g_ptr_array_new_with_free_func(free_part)};
    pm_progress_stage("analysing: %s", plan->command);
    g_autoptr(GError) obstacle = NULL;
    g_autoptr(GPtrArray) tables = plan->source == FROM_READING
                                      ? g_ptr_array_ref(report->invocation->tables)
                                      : run_on_preloaded(report, plan, words, groups, &obstacle);
    if (tables)
        add_parts(chapter, report, plan, words, tables);
    else if (obstacle)
        chapter->obstacle = g_strdup(obstacle->message);
    chapter->remarks = pm_notes_take(false);
    return chapter;
}

/* Several commands make the same remark, and the first chapter keeps it. */
static void drop_repeated_remarks(GPtrArray *remarks, GHashTable *seen)
{
    for (unsigned i = remarks->len; i-- > 0;)
        if (!g_hash_table_add(seen, g_strdup(remarks->pdata[i])))
            g_ptr_array_remove_index(remarks, i);
}

GPtrArray *pm_report_chapters(const PmReport *report)
{
    GPtrArray *chapters = g_ptr_array_new_with_free_func(free_chapter);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const ChapterPlan *plan = PLANS; plan < PLANS + G_N_ELEMENTS(PLANS); plan++) {
        if (plan->applies && !plan->applies(report))
            continue;
        PmReportChapter *chapter = make_chapter(report, plan);
        if (!chapter->parts->len)
            g_ptr_array_set_size(chapter->remarks, 0);
        drop_repeated_remarks(chapter->remarks, seen);
        g_ptr_array_add(chapters, chapter);
    }
    return chapters;
}
