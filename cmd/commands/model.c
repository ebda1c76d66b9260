#include <math.h>
#include <string.h>

#include "cmd/inputs/scaling_study.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/scaling/model_tables.h"
#include "stats/study/measure.h"

static bool parse_count(char *word, double *count)
{
    return pm_text_to_number(g_strstrip(word), count) && *count >= 1e-30 && *count <= 1e30;
}

static GArray *parse_counts(const GPtrArray *lists, GError **error)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < lists->len; i++) {
        const char *list = lists->pdata[i];
        g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
        for (char **word = words; *word; word++) {
            double count;
            if (!parse_count(*word, &count)) {
                pm_fail_usage(error, "--predict: '%s' is no count above 0; write a list such as 128,256",
                              *word);
                return NULL;
            }
            g_array_append_val(counts, count);
        }
    }
    return g_steal_pointer(&counts);
}

static bool parse_setting(const PmModelPlan *plan, char *setting, PmPlace *place, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    char *sign = strrchr(setting, '=');
    double value = sign ? pm_size_number(g_strstrip(sign + 1)) : NAN;
    if (!(value >= 1e-30 && value <= 1e30))
        return pm_fail_usage(error, "--at takes KEY=NUMBER with a number above 0, as in %s=256, not '%s'",
                             pm_plan_key(plan, 0), setting);
    *sign = '\0';
    g_strstrip(setting);
    for (size_t p = 0; p < pm_plan_parameters(plan); p++) {
        const char *key = p || !plan->study->options.by ? pm_plan_key(plan, p) : plan->study->options.by;
        g_ptr_array_add(keys, (void *)key);
        if (g_ascii_strcasecmp(setting, key) != 0)
            continue;
        if (place->of[p] > 0)
            return pm_fail_usage(error, "--at has '%s' twice; give --at again for another prediction", key);
        place->of[p] = value;
        return true;
    }
    return pm_fail_usage(error, "--at: the model has no parameter '%s', only %s; add it with --by", setting,
                         pm_listed(keys));
}

static GArray *parse_places(const PmModelPlan *plan, const GPtrArray *lists, GError **error)
{
    g_autoptr(GArray) places = g_array_new(false, true, sizeof(PmPlace));
    g_array_set_size(places, lists->len);
    for (size_t i = 0; i < lists->len; i++) {
        const char *list = lists->pdata[i];
        g_auto(GStrv) settings = g_strsplit(*list ? list : ",", ",", -1);
        for (char **setting = settings; *setting; setting++)
            if (!parse_setting(plan, *setting, &g_array_index(places, PmPlace, i), error))
                return NULL;
    }
    return g_steal_pointer(&places);
}

/* Twice over, since a first run may be slow only because it was cold. */
static bool keeps_getting_faster(const GPtrArray *all_series)
{
    for (size_t s = 0; s < all_series->len; s++) {
        const GPtrArray *points = ((PmSeries *)all_series->pdata[s])->points;
        double level = ((PmPoint *)points->pdata[0])->cost.mean;
        int falls = 0;
        for (size_t p = 1; p < points->len; p++) {
            double time = ((PmPoint *)points->pdata[p])->cost.mean;
            falls += time < 0.85 * level;
            level = time < 0.85 * level ? time : level;
        }
        if (falls >= 2)
            return true;
    }
    return false;
}

static bool same_cores(const GPtrArray *runs)
{
    for (size_t i = 1; i < runs->len; i++)
        if (((PmRunSummary *)runs->pdata[i])->cores != ((PmRunSummary *)runs->pdata[0])->cores)
            return false;
    return true;
}

/* A key counts workers if its name says so, or if more of it makes runs clearly faster. */
static bool counts_a_size(PmStudy *study, const PmArguments *arguments, PmLawFamily family)
{
    const char *by = study->options.by;
    if (pm_option_given(arguments, "size") || study->options.scaling)
        return !study->options.scaling;
    if (by && g_ascii_strcasecmp(by, "name") == 0 && same_cores(study->runs))
        study->count_label = "the number in the name";
    if (!by || pm_key_counts_workers(pm_key_kind(study->count_label)))
        return false;
    if (study->options.n_further_by)
        return !keeps_getting_faster(study->all_series);
    if (keeps_getting_faster(study->all_series) || pm_is_law_of_workers(family)) {
        pm_note("p is %s, taken as a number of workers; for a problem size add --size", study->count_label);
        return false;
    }
    pm_note("n is %s, taken as a size and not as a number of workers", study->count_label);
    return true;
}

static bool check_plan(const PmModelPlan *plan, GError **error)
{
    PmLawFamily family = plan->family;
    if (pm_plan_parameters(plan) > PM_MOST_PARAMETERS)
        return pm_fail_usage(error, "a model has at most %d parameters; name the others with --series",
                             PM_MOST_PARAMETERS);
    if (pm_plan_parameters(plan) > 1 && family != PM_LAW_FAMILIES && family != PM_LAW_EXTRAP &&
        family != PM_LAW_CONSTANT)
        return pm_fail_usage(error, "--law %s has one parameter; name the others with --series, not --by",
                             pm_law_name(family));
    if (family == PM_LAW_GUSTAFSON && (plan->of_size || !pm_study_is_weak(plan->study)))
        return pm_fail_usage(error, "--law gustafson is for a problem that grows with the count; add --weak");
    if (pm_is_law_of_workers(family) && (plan->of_size || plan->study->options.scaling == PM_SCALING_WEAK))
        return pm_fail_usage(error,
                             "--law %s is for one problem on more and more workers; leave out --law or %s",
                             pm_law_name(family), plan->of_size ? "--size" : "--weak");
    return true;
}

static void add_with_curves(PmInvocation *invocation, PmTable *table, const PmModelPlan *plan,
                            const GArray *all_modelled)
{
    if (pm_invocation_wants_plot(invocation, table->name))
        table->plot_data = pm_model_curves(plan, all_modelled);
    pm_invocation_add(invocation, table);
}

static bool model_run(PmInvocation *invocation, GError **error)
{
    if (pm_option_given(invocation->arguments, "size") &&
        (pm_option_given(invocation->arguments, "weak") || pm_option_given(invocation->arguments, "strong")))
        return pm_fail_usage(
            error, "--size models a problem's size, and --weak or --strong a count of workers; give one");
    const GPtrArray *lists = pm_option_all(invocation->arguments, "predict");
    g_autoptr(GArray) counts = lists ? parse_counts(lists, error) : NULL;
    int family = PM_LAW_FAMILIES;
    if ((lists && !counts) || !pm_option_choice(invocation->arguments, "law", PM_LAW_NAMES, &family, error))
        return false;
    g_autoptr(PmStudy) study = pm_invocation_open_counts(invocation, PM_EVENTS_IF_ANY, error);
    if (!study || !pm_study_require_direction(study, "model", error))
        return false;
    PmModelPlan plan = {.study = study,
                        .of_size = counts_a_size(study, invocation->arguments, (PmLawFamily)family),
                        .with_events = pm_study_has_events(study),
                        .family = (PmLawFamily)family,
                        .counts = counts};
    const GPtrArray *at = pm_option_all(invocation->arguments, "at");
    g_autoptr(GArray) places = NULL;
    if (!check_plan(&plan, error) || (at && !(plan.places = places = parse_places(&plan, at, error))))
        return false;
    g_autoptr(GArray) all_modelled = pm_model_study(&plan, error);
    if (!all_modelled)
        return false;
    if (plan.with_events && invocation->selection->value != PM_EXCLUSIVE)
        pm_note("--value applies to the events; total stays the run time");
    if (counts || places || pm_invocation_wants(invocation, "predictions") || invocation->destination->plot)
        pm_note_hidden_growth(&plan, all_modelled);
    if (pm_invocation_wants(invocation, "models"))
        add_with_curves(invocation, pm_models_table(&plan, all_modelled), &plan, all_modelled);
    if (pm_invocation_wants(invocation, "predictions"))
        add_with_curves(invocation, pm_predictions_table(&plan, all_modelled), &plan, all_modelled);
    else if (counts || places)
        pm_note_predictions(&plan, all_modelled);
    if (pm_invocation_wants(invocation, "candidates"))
        pm_invocation_add(invocation, pm_candidates_table(&plan, all_modelled));
    return true;
}

const PmCommand pm_command_model = {
    .name = "model",
    .summary = "fit scaling laws and predict other counts",
    .description =
        "Fits the laws of Amdahl, Gunther (USL), Gustafson and Extra-P to the run time and to each event "
        "over 1%, and chooses by cross-validation. The inputs are profiles or a table of timings, at "
        "three counts or more. With --by two or three times, the laws have that many parameters. low and "
        "high give the 95% interval for a run, with the doubt about the law.",
    .examples = "  perfmine model data/scaling\n"
                "  perfmine model data/scaling --predict 128,256 --show predictions --plot model.svg\n"
                "  perfmine model data/scaling --law amdahl --top 3\n",
    .options =
        (const PmOption[]){
            {"predict", .value = "COUNTS", .repeats = true,
             .help = "the counts to predict, such as 128,256 (default: twice and four times the largest)"},
            {"at", .value = "KEY=N,...", .repeats = true,
             .help = "predict at these values of the keys of --by, such as ranks=256,size=64000"},
            {"law", .value = "NAME", .choices = PM_LAW_NAMES,
             .help = "use only constant, amdahl, amdahl+comm, usl, gustafson or extrap"},
            {"size", .help = "--by names a problem size, whatever it looks like"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_study_options, PM_ANALYSIS_OPTIONS, NULL},
    .tables =
        (const PmTableKind[]){
            {"models", "the chosen law, its error, the serial fraction and where speedup peaks",
             pm_plot_models},
            {"predictions", "the time at other counts, with its 95% interval", pm_plot_models},
            {"candidates", "the best law of each kind, and any other that is likely", NULL},
            {0},
        },
    .takes_parameters = true,
    .run = model_run,
};
