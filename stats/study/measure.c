#include "stats/study/measure.h"

#include <math.h>
#include <string.h>

#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/timing_only.h"

/* All are ratios of a greatest value to a least. */
#define EXACT_LIMIT 1.01 /* times this close are a limit, if a rate differs at all */
#define LOOSE_LIMIT 1.05 /* and these, if the rate differs clearly */
#define CLEARLY 1.25
#define SUPERLINEAR 1.5

bool pm_study_measure_run(const PmStudy *study, PmRunSummary *run, GError **error)
{
    const PmParameter *by = study->measured_by;
    const char *text = by ? pm_metadata_get(run->metadata, by->key) : NULL;
    double number = NAN;
    if (by && !(text && pm_text_to_number(text, &number) && number > 0))
        return pm_fail(
            error, "%s: has no number for '%s', by which the other runs are measured; add --role %s=result",
            run->origin, by->key, pm_quoted(by->key));
    run->value = !by ? run->time : by->role == PM_ROLE_WORK ? run->time / number : number;
    run->work = !by ? 1 : run->time / pm_metric_cost(&study->measure, run->value);
    return true;
}

static void apply(PmStudy *study, PmMetric measure, const PmParameter *by)
{
    study->measure = measure;
    study->measured_by = by;
    if (study->options.direction)
        study->measure.direction = study->options.direction;
    for (size_t r = 0; r < study->runs->len; r++)
        pm_study_measure_run(study, study->runs->pdata[r], NULL);
    for (size_t s = 0; s < study->all_series->len; s++)
        pm_series_summarise(pm_study_series(study, s), &study->measure, study->options.repeats);
}

static bool all_positive(const PmStudy *study, const PmParameter *parameter)
{
    for (size_t r = 0; parameter->numbers && r < study->runs->len; r++)
        if (!(parameter->numbers[r] > 0))
            return false;
    return parameter->numbers != NULL;
}

/* The greatest over the least, among the runs of a series. */
static double spread_of(const PmSeries *series, size_t offset)
{
    double least = INFINITY, most = 0;
    for (size_t r = 0; r < series->runs->len; r++) {
        least = fmin(least, G_STRUCT_MEMBER(double, series->runs->pdata[r], offset));
        most = fmax(most, G_STRUCT_MEMBER(double, series->runs->pdata[r], offset));
    }
    return most / least;
}

static double greatest_spread(const PmStudy *study, size_t offset)
{
    double most = 1;
    for (size_t s = 0; s < study->all_series->len; s++)
        most = fmax(most, spread_of(pm_study_series(study, s), offset));
    return most;
}

static double greatest_efficiency(const PmStudy *study)
{
    double most = 0;
    for (size_t s = 0; s < study->all_series->len; s++)
        for (size_t p = 0; p < pm_study_series(study, s)->points->len; p++)
            most = fmax(most, pm_series_efficiency(pm_study_series(study, s),
                                                   pm_series_point(pm_study_series(study, s), p)));
    return most;
}

/* With the rate applied: was the time fixed, or does it fail to fall where the rate clearly rises? */
static bool time_hides_rate(const PmSeries *series)
{
    double of_time = spread_of(series, offsetof(PmRunSummary, time)),
           of_rate = spread_of(series, offsetof(PmRunSummary, value));
    if (of_time < LOOSE_LIMIT && of_rate > (of_time < EXACT_LIMIT ? LOOSE_LIMIT : CLEARLY))
        return true;
    for (size_t p = 1; p < series->points->len; p++) {
        const PmPoint *before = pm_series_point(series, p - 1), *point = pm_series_point(series, p);
        if (before->cost.mean > CLEARLY * point->cost.mean &&
            before->time.mean < LOOSE_LIMIT * point->time.mean)
            return true;
    }
    return false;
}

/* `implied` is as add_implied_size returns it. */
static bool hides_rate_mostly(const PmStudy *study, const PmParameter *implied)
{
    size_t hiding = 0, judged = 0;
    for (size_t s = 0; s < study->all_series->len; s++) {
        judged += pm_study_series(study, s)->runs->len > 1;
        const PmRunSummary *run = pm_study_series(study, s)->runs->pdata[0];
        hiding += !(implied && implied->values[run->index]) && time_hides_rate(pm_study_series(study, s));
    }
    return hiding && 2 * hiding >= judged;
}

/* The first that is of the whole run, or else the first. */
static PmParameter *find_rate(const PmStudy *study)
{
    PmParameter *best = NULL;
    for (size_t i = 0; i < study->parameters->len; i++) {
        PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->kind != PM_KEY_RESULT || parameter->is_given || parameter->makes_series ||
            parameter->distinct < 2 || !all_positive(study, parameter))
            continue;
        PmMeasure measure = pm_measure_of(parameter->key);
        if (pm_measures_speed(measure.quantity) && !pm_basis_is_per_worker(measure.basis))
            return parameter;
        best = best || !pm_measures_speed(measure.quantity) ? best : parameter;
    }
    return best;
}

static const PmParameter *find_run_time(const PmStudy *study)
{
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        if (pm_time_rank(parameter->key) == PM_RUN_TIME && all_positive(study, parameter))
            return parameter;
    }
    return NULL;
}

/* The greatest over the least within a series, of numbers by run that are divided by a power of the count. */
static double spread_among(const PmSeries *series, const double *numbers, double power)
{
    double least = INFINITY, most = 0;
    for (size_t r = 0; r < series->runs->len; r++) {
        const PmRunSummary *run = series->runs->pdata[r];
        least = fmin(least, numbers[run->index] / pow(run->count, power));
        most = fmax(most, numbers[run->index] / pow(run->count, power));
    }
    return most / least;
}

/* A time multiplied by a throughput is the work done. If that is in proportion to the count, and more exactly
 * so than the time is level, then the series is weak and its time is no limit. Returns the size of the runs
 * in such series, or NULL. */
static const PmParameter *add_implied_size(PmStudy *study)
{
    const PmMetric *own = pm_study_run_metric(study);
    bool of_time = pm_metric_in_seconds(own);
    const PmParameter *other = of_time ? find_rate(study) : find_run_time(study);
    PmMetric rate = of_time && other ? pm_metric_of_key(other->key) : *own;
    if (!other || rate.basis != PM_OF_PIECE)
        return NULL;
    size_t count = study->runs->len;
    g_autofree double *times = g_new(double, count), *work = g_new(double, count),
                      *size = g_new(double, count);
    for (size_t r = 0; r < count; r++) {
        double value = ((PmRunSummary *)study->runs->pdata[r])->value;
        times[r] = of_time ? value : other->numbers[r];
        work[r] = times[r] / pm_metric_cost(&rate, of_time ? other->numbers[r] : value);
        size[r] = NAN;
    }
    bool any = false;
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        double of_share = spread_among(series, work, 1);
        if (of_share >= LOOSE_LIMIT || spread_among(series, work, 0) <= CLEARLY ||
            spread_among(series, times, 0) <= EXACT_LIMIT * of_share)
            continue;
        any = true;
        for (size_t r = 0; r < series->runs->len; r++) {
            size_t index = ((PmRunSummary *)series->runs->pdata[r])->index;
            size[index] = g_ascii_strtod(pm_phrase("%.4g", work[index]), NULL);
        }
    }
    if (!any)
        return NULL;
    const char *key = pm_phrase("time%c%s", rate.direction == PM_HIGHER_IS_BETTER ? '*' : '/', rate.name);
    PmParameter *implied = pm_parameters_add_numbers(study->parameters, key, PM_KEY_SIZE, size, count);
    implied->reason = "it is the work done, and is in proportion to the count";
    return implied;
}

static PmMetric per_step(const PmMetric *metric, const PmParameter *steps)
{
    PmMetric measure = *metric;
    PmKeyKind kind = pm_key_kind(steps->key);
    const char *step = kind == PM_KEY_ITERATIONS           ? "iteration"
                       : kind != PM_KEY_STEPS              ? steps->key
                       : pm_has_word(steps->key, "epochs") ? "epoch"
                                                           : "step";
    measure.name = pm_phrase("%s per %s", metric->kind == PM_METRIC_WALL_TIME ? "time" : metric->name, step);
    measure.unit = pm_phrase("%s/%s", *metric->unit ? metric->unit : metric->name, step);
    measure.quantity = PM_QUANTITY_UNIT_COST;
    measure.adds_up = false;
    return measure;
}

/* A solver's iterations are a result, and a harness's go with a time that is already that of one. */
static bool try_steps(PmStudy *study, PmParameter *steps)
{
    const PmMetric *metric = pm_study_run_metric(study);
    bool is_sure = steps->is_given || steps->kind == PM_KEY_STEPS;
    if (!is_sure && (!pm_parameter_is_round(steps, study->runs->len) ||
                     pm_has_word(metric->name, "mean|avg|average|median"))) {
        pm_parameter_decide(steps, PM_ROLE_RESULT,
                            "its values are those that a solver or a harness arrives at");
        return false;
    }
    double whole = greatest_efficiency(study);
    apply(study, per_step(metric, steps), steps);
    bool differ = greatest_spread(study, offsetof(PmRunSummary, work)) > 1 + 1e-9 ||
                  study->options.comparison == PM_ACROSS_REPEATS;
    bool is_per_step_already = !is_sure && greatest_efficiency(study) > SUPERLINEAR * fmax(whole, 1);
    if (differ && !is_per_step_already) {
        pm_parameter_decide(steps, PM_ROLE_WORK, "the runs differ in it, so they compare by what one takes");
        return true;
    }
    if (differ)
        pm_parameter_decide(steps, PM_ROLE_RESULT,
                            "the time does not grow with it, so it seems to be that of one");
    apply(study, *metric, NULL);
    return false;
}

static bool try_all_steps(PmStudy *study)
{
    const PmMetric *metric = pm_study_run_metric(study);
    for (size_t i = 0; metric->adds_up && metric->quantity != PM_QUANTITY_BYTES && i < study->parameters->len;
         i++) {
        PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->role == PM_ROLE_WORK && !parameter->is_count && parameter->distinct > 1 &&
            all_positive(study, parameter) && try_steps(study, parameter))
            return true;
    }
    return false;
}

static bool names_a_share(const char *name)
{
    const char *slash = strrchr(name, '/');
    return pm_has_word(name, "per") || (slash && pm_key_counts_workers(pm_key_kind(slash + 1)));
}

/* A column of unknown meaning that does not rise with the count is no rate, unless it is one per worker. */
static bool behaves_as_cost(const PmStudy *study)
{
    size_t rising = 0;
    for (size_t s = 0; s < study->all_series->len; s++) {
        const PmSeries *series = pm_study_series(study, s);
        rising += pm_series_last(series)->value.mean > CLEARLY * pm_series_point(series, 0)->value.mean;
    }
    return 2 * rising < pm_study_curves(study, false) && !names_a_share(study->measure.name);
}

void pm_study_choose_measure(PmStudy *study)
{
    const PmMetric *metric = pm_study_run_metric(study);
    PmMetric own = *metric;
    /* What the user calls better when higher is a throughput, unless its name says more. */
    if (study->options.direction == PM_HIGHER_IS_BETTER && !pm_measures_speed(own.quantity))
        own.basis = metric->definition || names_a_share(own.name) || pm_has_word(own.name, "efficiency")
                        ? PM_OF_WORKER
                        : PM_OF_PIECE;
    apply(study, own, NULL);
    if (own.quantity == PM_QUANTITY_UNKNOWN && !study->options.direction && behaves_as_cost(study))
        study->measure.direction = own.direction = PM_LOWER_IS_BETTER;
    bool is_cost = study->measure.direction == PM_LOWER_IS_BETTER && pm_metric_adds_up(metric);
    bool runs_differ = is_cost && pm_metric_has_direction(metric) && try_all_steps(study);
    const PmParameter *implied = add_implied_size(study);
    if (!is_cost)
        return;
    const PmSelection *selection = study->selection;
    PmParameter *rate = pm_metric_in_seconds(metric) && !selection->metric &&
                                !pm_selection_needs_events(selection) && !study->options.direction
                            ? find_rate(study)
                            : NULL;
    if (!rate)
        return;
    PmMetric before = study->measure;
    const PmParameter *steps = study->measured_by;
    apply(study, pm_metric_of_key(rate->key), rate);
    const PmParameter *advice = pm_parameters_find(study->parameters, PM_COMPARED_BY);
    if (advice && g_strcmp0(advice->values[0], rate->key) == 0)
        rate->reason = "it is the measure, as this program's time is not that of a fixed amount of work";
    else if (runs_differ || hides_rate_mostly(study, implied))
        rate->reason = runs_differ ? "it is the measure, as the runs differ in their work"
                                   : "it is the measure, as the time is a limit or is that of different work";
    else
        apply(study, before, steps);
}

bool pm_study_require_direction(const PmStudy *study, const char *what, GError **error)
{
    if (pm_metric_has_direction(&study->measure))
        return true;
    pm_offer("if it is a time or another cost", "--lower-is-better");
    pm_offer("if it is a rate", "--higher-is-better");
    return pm_fail_usage(
        error, "%s must know whether more of '%s' is better; add --lower-is-better or --higher-is-better",
        what, study->measure.name);
}
