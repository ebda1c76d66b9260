/* What the run times of a scaling study say by themselves. */
#include <math.h>

#include "mining/diagnose/rules/rules.h"

#define SLOWER 1.02    /* times the fastest count's time */
#define LEAST_GAIN 1.2 /* the speedup for which doubling the count pays */
#define FLOOR 0.5      /* of efficiency */
#define EFFICIENT 0.8
#define SUPERLINEAR 1.1
#define RISING 1.5 /* times the serial fraction at half way */

static double efficiency_at(const PmCase *subject, const PmPoint *point)
{
    return subject->series->baseline->time.mean * pm_case_ideal(subject, point) / point->time.mean;
}

/* A ratio of two points' times must exceed this to be more than chance. */
static double margin(const PmPoint *a, const PmPoint *b)
{
    return fmax(pm_ratio_margin(a->time, b->time), 1);
}

/* The first point after which no count is enough faster. */
static const PmPoint *find_knee(const PmCase *subject)
{
    size_t count = subject->series->points->len, p = 0;
    for (bool pays = true; pays; p += pays) {
        const PmPoint *from = pm_case_point(subject, p);
        pays = false;
        for (size_t k = p + 1; k < count; k++) {
            const PmPoint *to = pm_case_point(subject, k);
            pays |= from->time.mean / to->time.mean >= pow(LEAST_GAIN, log2(to->count / from->count));
        }
    }
    return pm_case_point(subject, p);
}

static double running_time(const PmCase *subject, const PmPoint *point)
{
    double sum = 0;
    for (size_t r = 0; r < point->runs->len; r++)
        sum += ((PmLedger *)g_hash_table_lookup(subject->all->ledgers, point->runs->pdata[r]))->running;
    return sum / point->runs->len;
}

static const char *advise_limit(const PmCase *subject, const PmPoint *most, const PmPoint *efficient,
                                const PmPoint *fastest)
{
    /* Fewer cores would solve a smaller problem. */
    if (subject->weak)
        return "Mend what grows with the count: the larger the problem, the more core hours each part of it "
               "costs.";
    return pm_phrase(
        "Until the causes are mended, use no more than %s%s.%s", pm_case_count(subject, most->count),
        efficient->count < most->count
            ? pm_phrase(", or %s where core hours count", pm_case_count(subject, efficient->count))
            : "",
        fastest == most
            ? ""
            : pm_phrase(" The fastest count is %s, with %s.", pm_case_count(subject, fastest->count),
                        pm_amount(subject->ledger, fastest->time.mean)));
}

void pm_rule_scaling_limit(const PmCase *subject)
{
    if (!subject->baseline)
        return;
    PmLedger *ledger = subject->ledger;
    const PmPoint *last = pm_case_last(subject), *fastest = last, *efficient = subject->series->baseline;
    for (size_t p = 0; p < subject->series->points->len; p++) {
        const PmPoint *point = pm_case_point(subject, p);
        fastest = point->time.mean < fastest->time.mean ? point : fastest;
        efficient = efficiency_at(subject, point) >= FLOOR ? point : efficient;
    }
    const PmPoint *knee = subject->weak ? last : find_knee(subject);
    bool slower =
        !subject->weak && last->time.mean / fastest->time.mean > fmax(SLOWER, margin(last, fastest));
    bool flat = last->count >= 1.5 * knee->count;
    if (!slower && !flat && efficient == last)
        return;
    const PmPoint *limit = slower ? fastest : flat ? knee : efficient;
    PmFinding *finding = pm_find(ledger, NULL, advise_limit(subject, flat ? knee : limit, efficient, fastest),
                                 slower || flat ? "speedup" : "efficiency");
    finding->severity = slower ? PM_CRITICAL : PM_WARNING;
    if (slower || flat)
        pm_say(finding, "The run at %s is %s than at %s: %s against %s. ",
               pm_case_count(subject, last->count),
               slower ? "slower"
               : last->time.mean > 0.99 * limit->time.mean
                   ? "no faster"
                   : pm_phrase("only %s shorter", pm_percent(1 - last->time.mean / limit->time.mean)),
               pm_case_count(subject, limit->count), pm_amount(ledger, last->time.mean),
               pm_amount(ledger, limit->time.mean));
    if (slower && running_time(subject, last) <= SLOWER * running_time(subject, fastest))
        pm_say(finding,
               "That is due to MPI_Init and MPI_Finalize alone: without them it is %s against %s, so longer "
               "runs may differ. ",
               pm_amount(ledger, running_time(subject, last)),
               pm_amount(ledger, running_time(subject, fastest)));
    pm_say(finding, "Efficiency is %s at %s", pm_percent(efficiency_at(subject, last)),
           pm_case_count(subject, last->count));
    pm_say(finding, "%s.",
           efficient == last ? ""
                             : pm_phrase(", and under %s past %s", pm_percent(FLOOR),
                                         pm_case_count(subject, efficient->count)));
    /* Where there are events, the findings on them have these seconds. */
    if (slower && !ledger->n_accounts)
        pm_claim(ledger, finding, NULL, ledger->time - fastest->time.mean);
}

/* Karp and Flatt's. */
static double serial_fraction(const PmCase *subject, const PmPoint *point)
{
    return (1 / efficiency_at(subject, point) - 1) / (point->count / subject->series->baseline->count - 1);
}

void pm_rule_lost_efficiency(const PmCase *subject)
{
    PmLedger *ledger = subject->ledger;
    const PmPoint *first = subject->series->baseline, *last = pm_case_last(subject);
    if (!subject->baseline || (ledger->n_accounts && subject->baseline->n_accounts) ||
        efficiency_at(subject, last) >= EFFICIENT)
        return;
    double ideal = first->time.mean * pm_case_ideal(subject, last);
    if (ledger->unclaimed - ideal < PM_NOTE_SHARE * ledger->time)
        return;
    PmFinding *finding = pm_find(ledger, NULL,
                                 "Run times alone cannot name the routine. Profile the smallest and the "
                                 "largest count, and diagnose those.",
                                 subject->weak ? "efficiency" : "speedup");
    pm_say(finding, "The run at %s takes %s, where ideal scaling from %s gives %s: an efficiency of %s.",
           pm_case_count(subject, last->count), pm_amount(ledger, last->time.mean),
           pm_case_count(subject, first->count), pm_amount(ledger, ideal),
           pm_percent(efficiency_at(subject, last)));
    const PmPoint *middle = pm_case_point(subject, subject->series->points->len / 2);
    double early = serial_fraction(subject, middle), late = serial_fraction(subject, last);
    if (!subject->weak && middle != last && early > 0 && late > RISING * early)
        pm_say(finding,
               " The serial fraction rises from %s at %s to %s, which points to a cost that grows with the "
               "count.",
               pm_percent(early), pm_case_count(subject, middle->count), pm_percent(late));
    else if (!subject->weak && middle != last && RISING * late > early && early > 0 && late < 0.5)
        pm_say(finding, " The serial fraction stays near %s, which points to a serial section.",
               pm_percent(late));
    pm_claim(ledger, finding, NULL, ledger->unclaimed - ideal);
}

void pm_rule_superlinear(const PmCase *subject)
{
    const PmPoint *first = subject->series->baseline, *best = first;
    for (size_t p = 1; p < subject->series->points->len; p++) {
        const PmPoint *point = pm_case_point(subject, p);
        if (efficiency_at(subject, point) >
            fmax(efficiency_at(subject, best), fmax(SUPERLINEAR, margin(first, point))))
            best = point;
    }
    if (best == first || subject->weak)
        return;
    double ideal = best->count / first->count;
    PmFinding *finding = pm_find(
        subject->ledger, NULL,
        "Either the data fit the caches only at larger counts, or the smallest run was disturbed or "
        "did other work. Its slowness flatters every efficiency; choose another with speedup --baseline.",
        "speedup");
    pm_say(finding, "The speedup from %s to %s is %s, where %s would be ideal.",
           pm_case_count(subject, first->count), pm_case_count(subject, best->count),
           pm_figure(ideal * efficiency_at(subject, best)), pm_figure(ideal));
}
