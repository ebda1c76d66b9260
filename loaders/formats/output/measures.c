#include "loaders/formats/output/measures.h"

#include <math.h>

#include "core/base/text.h"
#include "core/vocabulary/quantities.h"

#define WHOLE_WORDS "total|overall|wall|walltime|wallclock|elapsed|runtime|execution|solution"
#define PART_WORDS \
    "cpu|mpi|io|comm|communication|wait|setup|init|initialization|initialisation|startup|halo|output|input|" \
    "read|write|barrier|idle|transfer|copy|min|minimum|serial|sequential|job"

/* The greatest over the least, beyond which values are no repeats. */
#define CLOSE_REPEATS 2

/* The better comes later. */
typedef enum {
    DOUBTFUL,
    RATE,
    PART,
    AROUND_PROGRAM,
    WHOLE,
    CHOSEN,
} Merit;

/* One key in all the runs. */
typedef struct {
    const char *key, *first_cell;
    PmStatementOrigin origin;
    size_t runs, runs_by_rank;
    double sum;
    bool is_rate, varies, has_fractions, is_scattered, has_several_ranks;
} Survey;

static double count_in(const PmOutputFile *file, const PmOutputRun *run, const char *key)
{
    const char *count = pm_metadata_get(run->counts, key);
    count = count ? count : pm_metadata_get(file->name.counts, key);
    return count ? pm_output_value(count) : NAN;
}

static void add_to_survey(Survey *survey, const PmOutputFile *file, const PmOutputRun *run,
                          const PmOutputMeasure *measure)
{
    double statements = (double)measure->statements;
    bool is_by_rank = statements == count_in(file, run, "ranks") ||
                      statements == count_in(file, run, "cores") ||
                      statements == count_in(file, run, "threads");
    survey->origin = MAX(survey->origin, measure->origin);
    survey->runs++;
    survey->runs_by_rank += is_by_rank;
    survey->has_several_ranks |= is_by_rank && statements > 1;
    survey->sum += isfinite(measure->greatest_value) ? measure->greatest_value : 0;
    survey->varies |=
        measure->greatest != survey->first_cell || measure->greatest_value > measure->least_value;
    survey->has_fractions |= measure->greatest_value != floor(measure->greatest_value);
    survey->is_scattered |= measure->greatest_value > CLOSE_REPEATS * measure->least_value ||
                            measure->statements > measure->cells->len;
}

/* Calls `visit` for each measure of each run that has not failed. */
typedef void (*Visitor)(const PmOutputFile *file, const PmOutputRun *run, PmOutputMeasure *measure,
                        void *data);

static void visit_measures(const GPtrArray *files, Visitor visit, void *data)
{
    for (size_t f = 0; f < files->len; f++) {
        const PmOutputFile *file = files->pdata[f];
        for (size_t r = 0; r < file->runs->len; r++) {
            const PmOutputRun *run = file->runs->pdata[r];
            for (size_t i = 0; !run->failure && i < run->measures->len; i++)
                visit(file, run, run->measures->pdata[i], data);
        }
    }
}

typedef struct {
    GPtrArray *list;
    GHashTable *by_key;
    PmOutputLead *lead;
} Surveys;

static void survey_measure(const PmOutputFile *file, const PmOutputRun *run, PmOutputMeasure *measure,
                           void *data)
{
    Surveys *surveys = data;
    Survey *survey = g_hash_table_lookup(surveys->by_key, measure->key);
    if (!survey) {
        survey = g_new(Survey, 1);
        *survey = (Survey){measure->key, measure->greatest, .is_rate = measure->is_rate};
        g_ptr_array_add(surveys->list, survey);
        g_hash_table_insert(surveys->by_key, (void *)measure->key, survey);
    }
    add_to_survey(survey, file, run, measure);
}

/* In every run there are as many as workers. */
static bool is_by_rank(const Survey *survey)
{
    return survey->has_several_ranks && survey->runs_by_rank == survey->runs && !survey->is_rate;
}

static void settle_measure(G_GNUC_UNUSED const PmOutputFile *file, const PmOutputRun *run,
                           PmOutputMeasure *measure, void *data)
{
    const Surveys *surveys = data;
    if (is_by_rank(g_hash_table_lookup(surveys->by_key, measure->key))) {
        g_ptr_array_unref(measure->cells);
        g_ptr_array_add(measure->cells = g_ptr_array_new(), (void *)measure->greatest);
    }
    if (pm_output_run_find(run, surveys->lead->key))
        g_hash_table_remove(surveys->lead->others, measure->key);
}

static Merit merit_by_name(const Survey *survey)
{
    if (survey->is_rate)
        return RATE;
    if (survey->origin == PM_BY_TIMER)
        return AROUND_PROGRAM;
    bool is_whole = pm_time_rank(survey->key) == PM_RUN_TIME ||
                    (pm_has_word(survey->key, WHOLE_WORDS) && !pm_has_word(survey->key, PART_WORDS));
    return is_whole ? WHOLE : PART;
}

/* A time that is the same in all runs is a limit, or the time that was simulated. */
static bool is_constant(const Survey *survey)
{
    return survey->runs > 1 && !survey->varies;
}

static Merit merit_of(const Survey *survey, const char *typed)
{
    if (typed && g_ascii_strcasecmp(survey->key, typed) == 0)
        return CHOSEN;
    /* A scheduler's summary gives the whole job, in whole seconds. */
    if (is_constant(survey) || (pm_has_word(survey->key, "job") && !survey->has_fractions) ||
        (survey->is_scattered && !is_by_rank(survey) && survey->origin != PM_BY_USER))
        return DOUBTFUL;
    return merit_by_name(survey);
}

/* A scheduler's time is in whole seconds. Otherwise the longer holds the shorter. */
static bool is_better(const Survey *one, const Survey *other, const char *typed)
{
    Merit merits[] = {merit_of(one, typed), merit_of(other, typed)};
    if (merits[0] != merits[1])
        return merits[0] > merits[1];
    if (one->has_fractions != other->has_fractions)
        return one->has_fractions;
    return one->origin != other->origin && merits[0] == WHOLE ? one->origin > other->origin
                                                              : one->sum > other->sum;
}

PmOutputLead pm_output_choose_lead(const GPtrArray *files, const PmRequest *request)
{
    PmOutputLead lead = {.columns = g_hash_table_new(NULL, NULL), .others = g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    Surveys surveys = {list, by_key, &lead};
    visit_measures(files, survey_measure, &surveys);
    size_t most_runs = 0;
    for (size_t i = 0; i < list->len; i++)
        most_runs = MAX(most_runs, ((Survey *)list->pdata[i])->runs);
    const Survey *best = NULL;
    for (size_t i = 0; i < list->len; i++) {
        const Survey *survey = list->pdata[i];
        /* What only a few files state is of a build or another program. */
        if (2 * survey->runs <= most_runs && merit_of(survey, request->metric) != CHOSEN)
            continue;
        best = !best || is_better(survey, best, request->metric) ? survey : best;
        if (merit_of(survey, request->metric) != DOUBTFUL)
            g_hash_table_add(lead.columns, (void *)survey->key);
    }
    if (!best)
        return lead;
    Merit merit = merit_of(best, request->metric);
    lead.key = best->key;
    lead.is_whole_time =
        !best->is_rate && (merit >= AROUND_PROGRAM || merit == DOUBTFUL) && strcmp(best->key, "value") != 0;
    lead.is_ambiguous = merit == DOUBTFUL && best->is_scattered;
    g_hash_table_add(lead.columns, (void *)best->key);
    for (size_t i = 0; merit != CHOSEN && i < list->len; i++) {
        const Survey *survey = list->pdata[i];
        if (survey->is_rate == best->is_rate && survey->origin != PM_BY_TIMER &&
            merit_of(survey, NULL) != DOUBTFUL)
            g_hash_table_add(lead.others, (void *)survey->key);
    }
    visit_measures(files, settle_measure, &surveys);
    return lead;
}

void pm_output_lead_clear(PmOutputLead *lead)
{
    g_hash_table_unref(lead->columns);
    g_hash_table_unref(lead->others);
}

const PmOutputMeasure *pm_output_lead_of(const PmOutputLead *lead, const PmOutputRun *run)
{
    const PmOutputMeasure *found = pm_output_run_find(run, lead->key);
    for (size_t i = 0; !(found && found->key == lead->key) && i < run->measures->len; i++) {
        const PmOutputMeasure *measure = run->measures->pdata[i];
        if (g_hash_table_contains(lead->others, measure->key) &&
            (!found || measure->greatest_value > found->greatest_value))
            found = measure;
    }
    return found;
}
