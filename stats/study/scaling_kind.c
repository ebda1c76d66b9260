#include "stats/study/scaling_kind.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/size_trend.h"

/* Work that stays above this part of the baseline's, over this span of counts, was not divided. */
#define MOST_GROWTH 4 /* of a log's work; beyond it, the runs are rather different problems */
#define LEVEL 0.8
#define WIDE_SPAN 4

/* Sizes are whole numbers, so they follow the count only to within this fraction. */
#define IN_STEP 0.05

/* The calls of a rank may differ by this factor, as a rank with more neighbours makes more. */
#define SAME_CALLS 2

/* An event with this part of the baseline, and within this factor of ideal strong scaling, was divided. */
#define LARGE_EVENT 0.1
#define NEAR_IDEAL 1.5

typedef struct {
    const PmStudy *study;
    const PmPoint *first, *last; /* of all the series that share a baseline */
} Span;

static const PmRunSummary *run_of(const PmPoint *point)
{
    return point->runs->pdata[0];
}

/* The worst run at the last count over the best at the first, so that no odd repeat denies weak scaling. */
static double growth_of_cost(const PmMetric *measure, const PmPoint *first, const PmPoint *last)
{
    double before = INFINITY, after = 0;
    for (size_t r = 0; r < first->repeats->len; r++)
        before = fmin(before, pm_metric_cost(measure, ((PmRunSummary *)first->repeats->pdata[r])->value));
    for (size_t r = 0; r < last->repeats->len; r++)
        after = fmax(after, pm_metric_cost(measure, ((PmRunSummary *)last->repeats->pdata[r])->value));
    return after / before;
}

/* The cost falls by less than the root of the count, so it is nearer to level than to ideal strong scaling. A
 * throughput rises under both. */
static bool times_agree(const PmMetric *measure, const PmPoint *first, const PmPoint *last)
{
    return measure->basis != PM_OF_PROBLEM ||
           !(growth_of_cost(measure, first, last) * sqrt(last->count / first->count) <= 1);
}

typedef struct {
    const char *weak, *constant; /* what the sizes say; NULL for nothing */
} SizeEvidence;

/* A batch is the size of a training step, but not of an epoch. */
static bool is_size_of_step(const PmStudy *study, const PmParameter *parameter)
{
    return parameter->kind == PM_KEY_VARIANT && !parameter->is_given &&
           pm_has_word(parameter->key, "batch") &&
           pm_has_word(study->measure.name, "step|steps|iteration|iterations|iter|it|batch");
}

static bool is_size(const PmStudy *study, const PmParameter *parameter)
{
    return parameter->numbers && parameter->kind != PM_KEY_EXTENT && !parameter->is_count &&
           (parameter->role == PM_ROLE_SIZE || is_size_of_step(study, parameter));
}

static const char *growing(const PmParameter *size, double first, double last)
{
    return pm_phrase("%s grows with the count, from %.15g to %.15g", size->key, first, last);
}

static const char *staying(const PmParameter *size, double first, double last)
{
    return pm_phrase("the size is %sthe same at every count%s", last == first ? "" : "about ",
                     size->makes_series ? "" : pm_phrase(" (%s %.15g)", size->key, first));
}

static SizeEvidence evidence_of_sizes(Span span)
{
    SizeEvidence evidence = {0};
    const char *level_share = NULL;
    bool share_falls = false;
    double growth = span.last->count / span.first->count;
    const PmMetric *measure = &span.study->measure;
    double cost = measure->basis == PM_OF_PROBLEM ? growth_of_cost(measure, span.first, span.last) : NAN;
    for (size_t i = 0; i < span.study->parameters->len && !evidence.weak; i++) {
        const PmParameter *size = span.study->parameters->pdata[i];
        if (!is_size(span.study, size))
            continue;
        double first = size->numbers[run_of(span.first)->index],
               last = size->numbers[run_of(span.last)->index];
        if (size->kind == PM_KEY_SIZE_PER_WORKER) {
            share_falls |= last < LEVEL * first || last * sqrt(growth) <= first;
            if (last > 0 && !level_share)
                level_share = pm_phrase("%s stays at about %.15g", size->key, first);
        } else if (pm_size_trend(last / first, growth, cost) != PM_SIZE_STAYS) {
            evidence.weak = last > first ? growing(size, first, last) : NULL;
        } else if (!evidence.constant && size->role == PM_ROLE_SIZE) {
            evidence.constant = staying(size, first, last);
        }
    }
    /* A strong study may divide only one axis. */
    evidence.weak = evidence.weak || share_falls ? evidence.weak : level_share;
    return evidence;
}

/* At every point it is a whole number whose power `axes` is in proportion to the count. With no axes it is an
 * exponent of 2, as Graph500's scale is; the number of a row is smaller than those, and a job's id larger. */
static bool follows_count(const PmSeries *series, const PmParameter *parameter, int axes)
{
    const PmPoint *first = pm_series_point(series, 0);
    for (size_t p = 0; p < series->points->len; p++) {
        const PmPoint *point = pm_series_point(series, p);
        double number = parameter->numbers[run_of(point)->index];
        double start = parameter->numbers[run_of(first)->index], growth = point->count / first->count;
        double ratio = axes ? number / start / pow(growth, 1.0 / axes) : exp2(number - start) / growth;
        if (number != floor(number) || !(fabs(ratio - 1) < IN_STEP) || (!axes && (start < 10 || start > 50)))
            return false;
    }
    return true;
}

/* No list has every name for a size: neurons, files, M. But a column could as well count other workers, so
 * the cost must stay level. */
static const char *evidence_of_unknown_columns(const PmSeries *series, Span span)
{
    double growth = span.last->count / span.first->count, cost = span.last->cost.mean / span.first->cost.mean;
    if (!pm_run_is_row(run_of(span.last)) || span.study->measure.basis != PM_OF_PROBLEM ||
        series->points->len < 3 || growth < WIDE_SPAN || !(cost > LEVEL && cost < sqrt(growth)))
        return NULL;
    for (size_t i = 0; i < span.study->parameters->len; i++) {
        const PmParameter *column = span.study->parameters->pdata[i];
        for (int axes = 0; column->kind == PM_KEY_OTHER && column->numbers && axes <= 3; axes++)
            if (follows_count(series, column, axes))
                return growing(column, column->numbers[run_of(span.first)->index],
                               column->numbers[run_of(span.last)->index]);
    }
    return NULL;
}

/* The innermost part of a path that has one of the two words decides. */
static PmScalingChoice scaling_named_in(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    for (size_t i = g_strv_length(parts); i-- > 0;) {
        bool weak = pm_has_word(parts[i], "weak|weakscaling|weakscale"),
             strong = pm_has_word(parts[i], "strong|strongscaling|strongscale");
        if (weak != strong)
            return weak ? PM_SCALING_WEAK : PM_SCALING_STRONG;
    }
    return PM_SCALING_UNSAID;
}

/* A run's own keys say more than the file or folder that it lies in. */
static PmScalingChoice scaling_named(const PmRunSummary *run, const char **why)
{
    PmScalingChoice named = PM_SCALING_UNSAID;
    for (size_t i = 0; i < run->metadata->len && !named; i++) {
        PmPair pair = pm_metadata_at(run->metadata, i);
        bool is_path = strchr(pair.value, '/') && pm_word_index(pair.key, "table|section") < 0;
        if (is_path || pm_word_index(pair.key, "file|folder|cwd") >= 0)
            continue;
        named = scaling_named_in(pm_word_index(pair.value, "true|yes|on|1") >= 0 ? pair.key : pair.value);
        if (named && strcmp(pair.key, "trial") == 0)
            *why = pm_phrase("its name says %s", named == PM_SCALING_WEAK ? "weak" : "strong");
        else if (named)
            *why = pm_phrase("%s is '%.40s'", pair.key, pair.value);
    }
    if (!named && (named = scaling_named_in(run->origin)))
        *why = pm_phrase("its path says %s", named == PM_SCALING_WEAK ? "weak" : "strong");
    return named;
}

static bool spans_many_ranks(const PmPoint *first, const PmPoint *last)
{
    return run_of(last)->ranks >= WIDE_SPAN * MAX(run_of(first)->ranks, 1);
}

/* By its maximum, since the mean of what one rank does alone falls in a weak study too. */
static bool divides_an_event(Span span)
{
    const PmRunSummary *first = run_of(span.first), *last = run_of(span.last);
    double ideal = span.first->count / span.last->count * last->work / first->work;
    for (size_t i = 0; last->work_events && i < first->work_events->len; i++) {
        const PmWorkEvent *before = &g_array_index(first->work_events, PmWorkEvent, i);
        for (size_t k = 0; before->mean >= LARGE_EVENT * first->mean_time && k < last->work_events->len;
             k++) {
            const PmWorkEvent *after = &g_array_index(last->work_events, PmWorkEvent, k);
            if (after->name == before->name && after->max <= NEAR_IDEAL * ideal * before->max)
                return true;
        }
    }
    return false;
}

static const char *evidence_of_profiles(const PmSeries *series, Span span)
{
    const PmRunSummary *first = run_of(span.first), *last = run_of(span.last);
    if (!spans_many_ranks(span.first, span.last) || !(first->compute > 0) || divides_an_event(span))
        return NULL;
    for (size_t p = 0; p < series->points->len; p++) {
        const PmRunSummary *run = run_of(pm_series_point(series, p));
        double work = run->work / first->work, calls = run->compute_calls / first->compute_calls / work;
        if (!(run->compute >= LEVEL * first->compute * work) || calls * SAME_CALLS < 1 ||
            (pm_run_is_report(run) && run->compute > MOST_GROWTH * first->compute * work))
            return NULL;
    }
    return pm_phrase(
        "a rank's work stays level, with %s at %s and %s at %s", pm_amount(&first->metric, first->compute),
        pm_counted(first->count, span.study->count_label), pm_amount(&last->metric, last->compute),
        pm_counted(last->count, span.study->count_label));
}

static void judge(const PmStudy *study, PmSeries *series)
{
    Span span = {study, series->baseline, pm_series_last(series)};
    PmScalingChoice given = study->options.scaling;
    series->weak = given == PM_SCALING_WEAK;
    series->why = given ? "you said so" : NULL;
    if (!(span.last->count > span.first->count) || given == PM_SCALING_STRONG)
        return;
    SizeEvidence sizes = evidence_of_sizes(span);
    bool agree = times_agree(&study->measure, span.first, span.last);
    /* An application's timers mix work with messages, and the size that it prints is the whole problem's. */
    bool knows_size = sizes.constant && pm_run_is_report(run_of(span.last));
    const char *of_name = NULL, *of_profiles = knows_size ? NULL : evidence_of_profiles(series, span);
    PmScalingChoice named = scaling_named(run_of(span.last), &of_name);
    if (given) {
        if (sizes.constant && !sizes.weak && !of_profiles && !agree)
            pm_warn("--weak takes the problem to grow with the count, but %s and the runs get faster; leave "
                    "out --weak",
                    sizes.constant);
        return;
    }
    /* A recorded size may be that of one rank, so a name or a profile counts for more than a constant one. */
    const char *of_weak = sizes.weak                 ? sizes.weak
                          : named == PM_SCALING_WEAK ? of_name
                          : named                    ? NULL
                                                     : of_profiles;
    if (!of_weak && !named && !sizes.constant)
        of_weak = evidence_of_unknown_columns(series, span);
    series->weak = of_weak && agree;
    series->why = series->weak ? of_weak : named == PM_SCALING_STRONG ? of_name : sizes.constant;
}

void pm_study_judge_scaling(PmStudy *study)
{
    for (size_t s = 0; s < study->all_series->len; s++) {
        PmSeries *series = pm_study_series(study, s), alone = *series;
        judge(study, series);
        if (series->weak || series->baseline == pm_series_point(series, 0))
            continue;
        /* Where each rank has its fixed work, another layout solves another problem. */
        alone.baseline = pm_series_point(series, 0);
        judge(study, &alone);
        *series = alone.weak ? alone : *series;
    }
}

bool pm_study_verdict_needs_events(const PmStudy *study)
{
    for (size_t s = 0; s < study->all_series->len && !study->options.scaling; s++) {
        const PmSeries *series = pm_study_series(study, s);
        const PmPoint *first = series->baseline, *last = pm_series_last(series);
        if (!series->weak && (run_of(first)->from_totals || run_of(last)->from_totals) &&
            spans_many_ranks(first, last) && times_agree(&study->measure, first, last))
            return true;
    }
    return false;
}

bool pm_series_may_be_weak(const PmSeries *series)
{
    const PmPoint *first = series->baseline, *last = pm_series_last(series);
    return !series->weak && !series->why && series->basis == PM_OF_PROBLEM &&
           last->count >= WIDE_SPAN * first->count && last->cost.mean >= LEVEL * first->cost.mean;
}
