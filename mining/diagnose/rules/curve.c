/* What the run times of a scaling study say by themselves. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

#define SLOWER 1.02    /* times the fastest count's time */
#define LEAST_GAIN 1.2 /* the speedup for which doubling the count pays */
#define FLOOR 0.5      /* of efficiency */
#define EFFICIENT 0.8
#define SUPERLINEAR 1.1
#define RISING 1.5 /* times the serial fraction at half way */

/* A ratio of two points' times must exceed this to be more than chance. */
static double margin(const PmPoint *a, const PmPoint *b)
{
    return fmax(pm_ratio_margin(a->cost, b->cost), 1);
}

/* The first point after which no count is enough faster. */
static const PmPoint *find_knee(const PmSeriesContext *context)
{
    size_t count = context->series->points->len, p = 0;
    for (bool pays = true; pays; p += pays) {
        const PmPoint *from = pm_series_point(context->series, p);
        pays = false;
        for (size_t k = p + 1; k < count; k++) {
            const PmPoint *to = pm_series_point(context->series, k);
            pays |= from->cost.mean / to->cost.mean >= pow(LEAST_GAIN, log2(to->count / from->count));
        }
    }
    return pm_series_point(context->series, p);
}

static double running_time(const PmSeriesContext *context, const PmPoint *point)
{
    double sum = 0;
    for (size_t r = 0; r < point->runs->len; r++)
        sum += ((PmTimeBudget *)g_hash_table_lookup(context->all->budgets, point->runs->pdata[r]))->running;
    return sum / point->runs->len;
}

static const char *advise_limit(const PmSeriesContext *context, const PmPoint *most, const PmPoint *efficient,
                                const PmPoint *fastest)
{
    /* Fewer cores would solve a smaller problem. */
    if (pm_series_stays_level(context->series))
        return "Mend what grows with the count: the larger the problem, the more core hours each part of it "
               "costs.";
    return pm_phrase(
        "Until the causes are mended, use no more than %s%s.%s", pm_series_context_count(context, most),
        efficient->count < most->count
            ? pm_phrase(", or %s where core hours count", pm_series_context_count(context, efficient))
            : "",
        fastest == most
            ? ""
            : pm_phrase(" The fastest count is %s, with %s.", pm_series_context_count(context, fastest),
                        pm_series_context_value(context, fastest)));
}

void pm_rule_scaling_limit(const PmSeriesContext *context)
{
    if (!context->baseline || context->series->points->len < 2)
        return;
    PmTimeBudget *budget = context->budget;
    const PmPoint *last = pm_series_last(context->series), *fastest = last,
                  *efficient = context->series->baseline;
    for (size_t p = 0; p < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        fastest = point->cost.mean < fastest->cost.mean ? point : fastest;
        efficient = pm_series_efficiency(context->series, point) >= FLOOR ? point : efficient;
    }
    const PmPoint *knee = pm_series_stays_level(context->series) ? last : find_knee(context);
    bool slower = !pm_series_stays_level(context->series) &&
                  last->cost.mean / fastest->cost.mean > fmax(SLOWER, margin(last, fastest));
    bool flat = last->count >= 1.5 * knee->count;
    if (!slower && !flat && efficient == last)
        return;
    const PmPoint *limit = slower ? fastest : flat ? knee : efficient;
    PmFinding *finding =
        pm_finding_new(budget, NULL, advise_limit(context, flat ? knee : limit, efficient, fastest),
                       slower || flat ? "speedup" : "efficiency");
    finding->severity = slower ? PM_CRITICAL : PM_WARNING;
    if (slower || flat)
        pm_finding_explain(
            finding, "The run at %s is %s than at %s: %s against %s. ",
            pm_series_context_count(context, last),
            slower ? "slower"
            : last->cost.mean > 0.99 * limit->cost.mean
                ? "no faster"
                : pm_phrase("only %s shorter", pm_percent(1 - last->cost.mean / limit->cost.mean)),
            pm_series_context_count(context, limit), pm_series_context_value(context, last),
            pm_series_context_value(context, limit));
    if (slower && running_time(context, last) <= SLOWER * running_time(context, fastest))
        pm_finding_explain(
            finding,
            "That is due to MPI_Init and MPI_Finalize alone: without them it is %s against %s, so longer "
            "runs may differ. ",
            pm_amount(budget->metric, running_time(context, last)),
            pm_amount(budget->metric, running_time(context, fastest)));
    pm_finding_explain(finding, "Efficiency is %s at %s",
                       pm_percent(pm_series_efficiency(context->series, last)),
                       pm_series_context_count(context, last));
    pm_finding_explain(finding, "%s.",
                       efficient == last ? ""
                                         : pm_phrase(", and under %s past %s", pm_percent(FLOOR),
                                                     pm_series_context_count(context, efficient)));
    /* Where there are events, the findings on them have these seconds. */
    if (slower && !budget->n_events)
        pm_finding_charge(budget, finding, NULL,
                          budget->time - pm_series_context_spent(context, fastest->cost.mean));
}

/* Karp and Flatt's. */
static double serial_fraction(const PmSeriesContext *context, const PmPoint *point)
{
    return (1 / pm_series_efficiency(context->series, point) - 1) /
           (point->count / context->series->baseline->count - 1);
}

void pm_rule_lost_efficiency(const PmSeriesContext *context)
{
    PmTimeBudget *budget = context->budget;
    const PmPoint *first = context->series->baseline, *last = pm_series_last(context->series);
    if (!context->baseline || (budget->n_events && context->baseline->n_events) ||
        pm_series_efficiency(context->series, last) >= EFFICIENT)
        return;
    const PmMetric *measure = &context->all->study->measure;
    double ideal = first->cost.mean * pm_series_ideal_cost(context->series, last);
    double lost = budget->uncharged - pm_series_context_spent(context, ideal);
    if (lost < PM_NOTE_SHARE * budget->time)
        return;
    PmFinding *finding =
        pm_finding_new(budget, NULL,
                       "Run times alone cannot name the routine. Profile the smallest and the "
                       "largest count, and diagnose those.",
                       pm_series_stays_level(context->series) ? "efficiency" : "speedup");
    pm_finding_explain(finding,
                       "The run at %s %s %s, where ideal scaling from %s gives %s: an efficiency of %s.",
                       pm_series_context_count(context, last),
                       measure->direction == PM_HIGHER_IS_BETTER ? "reaches" : "takes",
                       pm_series_context_value(context, last), pm_series_context_count(context, first),
                       pm_amount(measure, pm_metric_cost(measure, ideal)),
                       pm_percent(pm_series_efficiency(context->series, last)));
    const PmPoint *middle = pm_series_point(context->series, context->series->points->len / 2);
    double early = serial_fraction(context, middle), late = serial_fraction(context, last);
    if (!pm_series_stays_level(context->series) && middle != last && early > 0 && late > RISING * early)
        pm_finding_explain(
            finding,
            " The serial fraction rises from %s at %s to %s, which points to a cost that grows with the "
            "count.",
            pm_percent(early), pm_series_context_count(context, middle), pm_percent(late));
    else if (!pm_series_stays_level(context->series) && middle != last && RISING * late > early &&
             early > 0 && late < 0.5)
        pm_finding_explain(finding, " The serial fraction stays near %s, which points to a serial section.",
                           pm_percent(late));
    pm_finding_charge(budget, finding, NULL, lost);
}

void pm_rule_superlinear(const PmSeriesContext *context)
{
    const PmPoint *first = context->series->baseline, *best = first;
    for (size_t p = 1; p < context->series->points->len; p++) {
        const PmPoint *point = pm_series_point(context->series, p);
        if (pm_series_efficiency(context->series, point) >
            fmax(pm_series_efficiency(context->series, best), fmax(SUPERLINEAR, margin(first, point))))
            best = point;
    }
    if (best == first || pm_series_stays_level(context->series))
        return;
    double ideal = best->count / first->count;
    PmFinding *finding = pm_finding_new(
        context->budget, NULL,
        "Either the data fit the caches only at larger counts, or the smallest run was disturbed or "
        "did other work. Its slowness flatters every efficiency; choose another with speedup --baseline.",
        "speedup");
    pm_finding_explain(finding, "The speedup from %s to %s is %s, where %s would be ideal.",
                       pm_series_context_count(context, first), pm_series_context_count(context, best),
                       pm_figure(ideal * pm_series_efficiency(context->series, best)), pm_figure(ideal));
}
