#include "mining/diagnose/context/slowness.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "stats/numeric/correlation.h"
#include "stats/study/metadata_columns.h"

enum {
    MOST_SPLITS = 20
};

#define MOSTLY 0.5      /* of the extra time, for a count to account for it */
#define OUT_OF_STEP 1.5 /* times what more work would make of a memory counter */
#define STRONG 0.8      /* correlation with a key of the metadata */
#define BY_CHANCE 0.001 /* its p-value, which is strict as there are many keys */

const PmTellingCounter pm_telling_counters[] = {
    {"PAPI_TOT_INS", PM_CAUSE_MORE_WORK}, {"instructions", PM_CAUSE_MORE_WORK},
    {"PAPI_FP_OPS", PM_CAUSE_MORE_WORK},  {"PAPI_DP_OPS", PM_CAUSE_MORE_WORK},
    {"PAPI_SP_OPS", PM_CAUSE_MORE_WORK},  {"PAPI_FP_INS", PM_CAUSE_MORE_WORK},
    {"PAPI_LST_INS", PM_CAUSE_MORE_WORK}, {"PAPI_LD_INS", PM_CAUSE_MORE_WORK},
    {"PAPI_L1_DCA", PM_CAUSE_MORE_WORK},  {"PAPI_L1_DCM", PM_CAUSE_MEMORY},
    {"PAPI_L1_TCM", PM_CAUSE_MEMORY},     {"PAPI_L2_DCA", PM_CAUSE_MEMORY},
    {"PAPI_L2_DCM", PM_CAUSE_MEMORY},     {"PAPI_L2_TCM", PM_CAUSE_MEMORY},
    {"PAPI_L3_DCA", PM_CAUSE_MEMORY},     {"PAPI_L3_TCA", PM_CAUSE_MEMORY},
    {"PAPI_L3_DCM", PM_CAUSE_MEMORY},     {"PAPI_L3_TCM", PM_CAUSE_MEMORY},
    {"PAPI_L3_LDM", PM_CAUSE_MEMORY},     {"PAPI_TLB_DM", PM_CAUSE_MEMORY},
    {"cache-misses", PM_CAUSE_MEMORY},    {"PAPI_TOT_CYC", PM_CAUSE_CLOCK},
    {"cycles", PM_CAUSE_CLOCK},           {0},
};

void pm_contrast_clear(PmContrast *contrast)
{
    g_clear_pointer(&contrast->slow, g_free);
    g_clear_pointer(&contrast->usual, g_free);
}

/* Half way between the means of the values above and below it: k-means with two centres. NAN if there is no
 * such value. Values that are NAN do not count. */
static double find_divide(const double *values, size_t count)
{
    double divide = INFINITY;
    for (int step = 0; step < MOST_SPLITS; step++) {
        double sums[2] = {0}, counts[2] = {0};
        for (size_t t = 0; t < count; t++) {
            if (isnan(values[t]))
                continue;
            bool above = step && pm_exceeds(values[t], divide);
            sums[above] += values[t];
            counts[above]++;
        }
        if (step && counts[1] == 0)
            return NAN;
        divide = step ? (sums[0] / counts[0] + sums[1] / counts[1]) / 2 : sums[0] / counts[0];
    }
    return divide;
}

PmContrast pm_contrast_in(const PmTrialContext *context, size_t event)
{
    size_t count = context->trial->threads->len, slowest = 0;
    g_autofree double *values = pm_trial_context_column(context, event);
    for (size_t t = 0; t < count; t++)
        slowest = values[t] > values[slowest] ? t : slowest;
    for (size_t t = 0; context->budget->rank_roles > 1 && t < count; t++)
        values[t] = context->roles->labels[t] == context->roles->labels[slowest] ? values[t] : NAN;
    double divide = find_divide(values, count);
    if (isnan(divide))
        return (PmContrast){0};
    PmContrast contrast = {g_new(bool, count), g_new(bool, count)};
    for (size_t t = 0; t < count; t++) {
        contrast.slow[t] = !isnan(values[t]) && pm_exceeds(values[t], divide);
        contrast.usual[t] = !isnan(values[t]) && !contrast.slow[t];
    }
    return contrast;
}

/* Of two arrays by event, which it frees. NAN unless both have a value. */
static double ratio_of(double *slow, double *usual, size_t event)
{
    double ratio = slow && usual && slow[event] > 0 && usual[event] > 0 ? slow[event] / usual[event] : NAN;
    g_free(slow);
    g_free(usual);
    return ratio;
}

typedef struct {
    const char *name;
    double ratio; /* of the slow threads' count to the others'; NAN if there is none */
} Count;

/* The counter for a cause in which the slow threads are furthest ahead. */
static Count largest_count(const PmTrialContext *context, size_t event, PmContrast contrast,
                           PmSlowCause cause)
{
    Count largest = {NULL, NAN};
    for (const PmTellingCounter *counter = pm_telling_counters; counter->name; counter++) {
        if (counter->cause != cause)
            continue;
        double *slow = pm_trial_context_counts(context, counter->name, contrast.slow);
        double ratio = ratio_of(slow, pm_trial_context_counts(context, counter->name, contrast.usual), event);
        if (!isnan(ratio) && !(ratio <= largest.ratio))
            largest = (Count){counter->name, ratio};
    }
    return largest;
}

static const char *times_the(Count count)
{
    return fabs(count.ratio - 1) < 0.02 ? pm_phrase("the same %s", count.name)
                                        : pm_phrase("%s times the %s", pm_figure(count.ratio), count.name);
}

static bool accounts_for(Count count, double longer)
{
    return count.ratio - 1 >= MOSTLY * (longer - 1);
}

static PmSlowness weigh_counts(const PmTrialContext *context, size_t event, PmContrast contrast)
{
    double *times = pm_trial_context_means(context, contrast.slow);
    double longer = ratio_of(times, pm_trial_context_means(context, contrast.usual), event);
    if (!(longer > 1))
        return (PmSlowness){PM_CAUSE_UNKNOWN, ""};
    double *called = pm_trial_context_calls(context, contrast.slow);
    Count calls = {"calls", ratio_of(called, pm_trial_context_calls(context, contrast.usual), event)};
    Count work = largest_count(context, event, contrast, PM_CAUSE_MORE_WORK);
    Count memory = largest_count(context, event, contrast, PM_CAUSE_MEMORY);
    Count cycles = largest_count(context, event, contrast, PM_CAUSE_CLOCK);
    /* Equal calls prove nothing, as a call may have more to do. */
    Count done = work.name ? work : calls;
    const char *start = pm_phrase(" The slower threads take %s times as long as the rest", pm_figure(longer));
    if (accounts_for(done, longer))
        return (PmSlowness){PM_CAUSE_MORE_WORK,
                            pm_phrase("%s, and have %s: they do more work.", start, times_the(done))};
    const char *with = isnan(done.ratio) ? "" : pm_phrase("%s and ", times_the(done));
    if (cycles.name && !accounts_for(cycles, longer) && pm_time_budget_in_seconds(context->budget))
        return (PmSlowness){PM_CAUSE_CLOCK, pm_phrase("%s, with %s%s: their cores are slower, or shared.",
                                                      start, with, times_the(cycles))};
    if (memory.ratio >= OUT_OF_STEP * (work.name ? work.ratio : longer))
        return (PmSlowness){PM_CAUSE_MEMORY, pm_phrase("%s, with %s%s: they seem to wait for memory.", start,
                                                       with, times_the(memory))};
    if (work.name)
        return (PmSlowness){PM_CAUSE_SAME_WORK, pm_phrase("%s, with %s: more work is not the main cause.",
                                                          start, times_the(work))};
    return (PmSlowness){PM_CAUSE_UNKNOWN, ""};
}

/* Of a key's numbers with the times, over the threads of the contrast that have one. 0 unless it is beyond
 * chance. */
static double correlate_key(const PmMetadataColumn *key, const double *times, PmContrast contrast,
                            size_t count)
{
    PmKeyKind kind = pm_key_kind(key->key);
    if (!pm_key_is_size(kind) && kind != PM_KEY_ITERATIONS && kind != PM_KEY_OTHER)
        return 0;
    g_autofree double *x = g_new(double, count), *y = g_new(double, count);
    size_t known = 0;
    for (size_t t = 0; t < count; t++)
        if ((contrast.slow[t] || contrast.usual[t]) && key->values[t] &&
            pm_text_to_number(key->values[t], &x[known]) && fabs(x[known]) <= PM_LARGEST_VALUE)
            y[known++] = times[t];
    if (known < 3 || !pm_values_vary(x, known) || !pm_values_vary(y, known))
        return 0;
    PmLine line;
    double r = pm_correlate_values(x, y, known, false, &line);
    return pm_correlation_p_value(r, known) < BY_CHANCE ? r : 0;
}

static const char *weigh_metadata(const PmTrialContext *context, size_t event, PmContrast contrast)
{
    g_autoptr(GPtrArray) keys = pm_thread_metadata_columns(context->trial);
    g_autofree double *times = pm_trial_context_column(context, event);
    const char *sentence = "";
    double strongest = STRONG;
    for (size_t k = 0; k < keys->len; k++) {
        const PmMetadataColumn *key = keys->pdata[k];
        double r = correlate_key(key, times, contrast, context->trial->threads->len);
        if (!pm_exceeds(r, strongest))
            continue;
        strongest = r;
        sentence = pm_phrase(" Its time rises with %s in the ranks' metadata (r = %.2f).", key->key, r);
    }
    return sentence;
}

PmSlowness pm_explain_slowness(const PmTrialContext *context, size_t event, PmContrast contrast)
{
    PmSlowness slowness = weigh_counts(context, event, contrast);
    slowness.evidence = pm_phrase("%s%s", slowness.evidence, weigh_metadata(context, event, contrast));
    return slowness;
}
