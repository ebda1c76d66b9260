/* What `perfmine PATH` does without a command: it says what is there, and what to try on it. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cmd/cli/terminal.h"
#include "cmd/inputs/diagnosis_input.h"
#include "core/base/phrases.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/trial/condition.h"
#include "stats/scaling/cost.h"

enum {
    WIDEST = 100,
};

/* What an input has, and a command needs. */
enum {
    SCALING = 1,
    HISTORY = 1 << 1,
    COSTS = 1 << 2,
    STUDY = 1 << 3, /* the runs could be diagnosed */
    EVENTS = 1 << 4,
    THREADS = 1 << 5,
    CROWD = 1 << 6,
    PATHS = 1 << 7,
    GPUS = 1 << 8,
    TIMELINE = 1 << 9,
    COUNTERS = 1 << 10,
    OF_ONE_RUN = EVENTS | THREADS | CROWD | PATHS | GPUS | TIMELINE | COUNTERS,
};

static const struct {
    const char *command, *options, *purpose;
    unsigned needs;
} SUGGESTIONS[] = {
    {"diagnose", "", "what to fix first", STUDY},
    {"speedup", " --plot speedup.pdf", "how it scales, as a table and a chart", SCALING},
    {"cost", "", "what each count costs, and which to ask for", SCALING | COSTS},
    {"regress", "", "when it became slower", HISTORY},
    {"profile", " --top 10", "where the time goes", EVENTS},
    {"tree", "", "who calls what", PATHS},
    {"imbalance", "", "which ranks are slow, and in what", THREADS},
    {"cluster", "", "which threads behave alike", CROWD},
    {"gpu", "", "how busy the GPUs are", GPUS},
    {"timeline", " --plot timeline.pdf", "what it did over time", TIMELINE},
    {"counters", "", "messages, I/O and memory", COUNTERS},
    {"report", " -o report.html", "all of this on one web page", STUDY},
    {"info", "", "the runs, one by one", 0},
};

typedef struct {
    PmDiagnosis *diagnosis;
    GError *obstacle; /* to the diagnosis */
    size_t runs;
    GPtrArray *formats;
    GHashTable *names;
    const char *largest; /* the run that the commands for one run get; NULL if there are only run times */
    double its_cores;
    bool is_namesake; /* of another run */
    unsigned features;
} Survey;

static unsigned features_of(const PmTrial *trial)
{
    size_t threads = trial->detail == PM_DETAIL_THREADS ? trial->threads->len : 0;
    return EVENTS | (threads > 1 ? THREADS : 0) | (threads > 3 ? CROWD : 0) |
           (trial->events->kinds_seen & PM_KIND_PATH ? PATHS : 0) | (trial->gpus ? GPUS : 0) |
           (trial->timeline ? TIMELINE : 0) | (pm_trial_has_counters(trial) ? COUNTERS : 0);
}

static bool survey_trial(PmTrial **visited, void *data, G_GNUC_UNUSED GError **error)
{
    Survey *survey = data;
    PmTrial *trial = *visited;
    survey->runs++;
    if (!g_ptr_array_find(survey->formats, pm_intern(trial->format), NULL))
        g_ptr_array_add(survey->formats, (void *)pm_intern(trial->format));
    if (trial->detail > PM_DETAIL_RUN_TIME) {
        const char *name = pm_intern(trial->name);
        bool is_new = g_hash_table_add(survey->names, (void *)name);
        survey->is_namesake |= name == survey->largest;
        if (!survey->largest || trial->cores >= survey->its_cores) {
            survey->largest = name;
            survey->its_cores = trial->cores;
            survey->is_namesake = !is_new;
            survey->features = features_of(trial);
        }
    }
    if (!survey->obstacle)
        pm_diagnosis_add(survey->diagnosis, trial, &survey->obstacle);
    return true;
}

static unsigned describe_study(GString *text, const PmDiagnosedStudy *study)
{
    const PmStudy *compared = study->compared;
    double least = INFINITY, most = 0;
    for (size_t s = 0; s < compared->all_series->len; s++) {
        least = fmin(least, pm_series_point(pm_study_series(compared, s), 0)->count);
        most = fmax(most, pm_series_last(pm_study_series(compared, s))->count);
    }
    if (study->kind == PM_STUDY_SCALING)
        g_string_append_printf(text, " They are a scaling study from %s to %s",
                               pm_counted(least, compared->count_label),
                               pm_counted(most, compared->count_label));
    else if (study->kind == PM_STUDY_HISTORY || study->kind == PM_STUDY_REPEATS)
        g_string_append(text, study->kind == PM_STUDY_HISTORY ? " They are a history"
                                                              : " They are repeats of one run");
    else
        g_string_append(text, study->runs->len > 1 ? " They are judged one by one" : " It is one run");
    if (compared->all_series->len > 1)
        g_string_append_printf(text, ", in %u series by %s", compared->all_series->len,
                               compared->series_label ? compared->series_label : "name");
    g_string_append_printf(text, ", measured by %s.", compared->measure.name);
    bool has_costs = pm_is_elapsed_time(pm_study_run_metric(compared)) && pm_study_tells_cost(compared);
    return STUDY | (study->kind == PM_STUDY_SCALING ? SCALING : 0) |
           (study->kind == PM_STUDY_HISTORY ? HISTORY : 0) | (has_costs ? COSTS : 0);
}

static void print_suggestion(const PmInvocation *invocation, const Survey *survey, size_t index)
{
    bool of_one_run = SUGGESTIONS[index].needs & OF_ONE_RUN;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < invocation->arguments->inputs->len; i++)
        g_ptr_array_add(words, g_strdup(invocation->arguments->inputs->pdata[i]));
    if (of_one_run && survey->runs > 1) {
        g_autofree char *condition = pm_condition_equal("trial", survey->largest);
        pm_add_option_words(words, "where", condition);
    }
    pm_invocation_pass_on(invocation, pm_command_named(SUGGESTIONS[index].command, NULL),
                          of_one_run ? PM_STUDY_OPTION_NAMES : "", words);
    g_autoptr(GString) line = g_string_new(SUGGESTIONS[index].command);
    for (size_t i = 0; i < words->len; i++)
        g_string_append_printf(line, " %s", pm_quoted(words->pdata[i]));
    g_autofree char *printable = pm_printable(pm_shown_message(line->str));
    printf("\n  # %s\n  perfmine %s%s\n", SUGGESTIONS[index].purpose, printable, SUGGESTIONS[index].options);
}

static void print_overview(const PmInvocation *invocation, const Survey *survey, const PmTable *findings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Found %zu run%s in the format%s %s.", survey->runs, pm_plural(survey->runs),
                    pm_plural(survey->formats->len), pm_listed(survey->formats));
    unsigned features = survey->is_namesake ? 0 : survey->features;
    if (findings)
        features |= describe_study(text, pm_diagnosis_study(survey->diagnosis));
    g_string_append(
        text, survey->largest ? "" : " There are only run times; a profile would show where the time goes.");
    size_t width = pm_terminal_width(STDOUT_FILENO);
    width = width ? MIN(width, WIDEST) : WIDEST;
    pm_write_paragraph(stdout, NULL, pm_shown_message(text->str), width);
    const char *verdict = findings ? findings->summary
                                   : pm_phrase("They cannot be compared yet: %s.", survey->obstacle->message);
    if (verdict) {
        putchar('\n');
        pm_write_paragraph(stdout, NULL, pm_shown_message(verdict), width);
    }
    puts("\nCommands to try:");
    for (size_t i = 0; i < G_N_ELEMENTS(SUGGESTIONS); i++)
        if ((SUGGESTIONS[i].needs & features) == SUGGESTIONS[i].needs)
            print_suggestion(invocation, survey, i);
}

static bool overview_run(PmInvocation *invocation, GError **error)
{
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    g_autoptr(PmDiagnosis) diagnosis = pm_invocation_new_diagnosis(invocation, &request, error);
    g_autoptr(GPtrArray) formats = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Survey survey = {diagnosis, .formats = formats, .names = names};
    bool ok = diagnosis && pm_invocation_visit(invocation, &request, survey_trial, &survey, error);
    g_autoptr(PmTable) findings =
        ok && !survey.obstacle ? pm_diagnosis_finish(diagnosis, &survey.obstacle) : NULL;
    if (ok && pm_process_index() == 0)
        print_overview(invocation, &survey, findings);
    g_clear_error(&survey.obstacle);
    return ok;
}

const PmCommand pm_command_overview = {
    .name = "",
    .description =
        "Without a command, perfmine says what it finds in the inputs, and which commands to try on them.",
    .examples = "  perfmine data/scaling\n",
    .groups = (const PmOptionGroup *const[]){&pm_study_options, &pm_input_options,
                                             &pm_study_selection_options, &pm_general_options, NULL},
    .run = overview_run,
};
