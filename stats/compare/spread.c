#include "stats/compare/spread.h"

#include <math.h>

#include "core/base/text.h"

#define DEVIATIONS "stddev|stdev|std|sd|dev|deviation|sigma"
#define ERRORS "stderr|sem|error|err"
#define FILLERS "standard|s|sec|seconds|ms|us|ns"

enum {
    USUAL_REPEATS = 10, /* the fewest that common harnesses make */
    MOST_REPEATS = 1000000000,
};

static double leading_number(const char *text)
{
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

/* "stddev" and "time_std" belong to the measure `time`, and "memory_std" does not. A bare "error" is a
 * solver's, unless the measure is itself a statistic. */
static bool tells_spread(const char *key, const char *measure)
{
    if (!pm_has_word(key, DEVIATIONS "|" ERRORS))
        return false;
    g_auto(GStrv) words = pm_split_words(key);
    bool is_sure = pm_has_word(key, DEVIATIONS "|stderr|sem|standard") ||
                   pm_has_word(measure, "mean|avg|average|median|score");
    for (char **word = words; *word; word++) {
        if (pm_word_index(*word, DEVIATIONS "|" ERRORS "|" FILLERS) >= 0)
            continue;
        if (!pm_has_word(measure, *word))
            return false;
        is_sure = true;
    }
    return is_sure;
}

static double repeats_of(const PmRunSummary *run)
{
    for (size_t i = 0; i < run->metadata->len; i++) {
        PmPair pair = pm_metadata_at(run->metadata, i);
        if (pm_word_index(pair.key, "runs|rounds|repetitions|repeats|samples") >= 0)
            return fmin(floor(leading_number(pair.value)), MOST_REPEATS);
    }
    return NAN;
}

PmSample pm_run_own_sample(const PmRunSummary *run)
{
    for (size_t i = 0; run->from_table && i < run->metadata->len; i++) {
        PmPair pair = pm_metadata_at(run->metadata, i);
        if (!(leading_number(pair.value) > 0) || !tells_spread(pair.key, run->metric.name))
            continue;
        /* The spread is in the unit of the measure's cell, which `time` may have been converted from. */
        double cell = leading_number(pm_metadata_get(run->metadata, run->metric.name));
        double deviation = run->value * leading_number(pair.value) / (cell > 0 ? cell : run->time);
        double repeats = repeats_of(run), size = repeats >= 2 ? repeats : USUAL_REPEATS;
        /* Without their number, nothing shows that the mean is any surer than one of the repeats. */
        bool is_of_mean = pm_has_word(pair.key, ERRORS) || !(repeats >= 2);
        if (isfinite(deviation))
            return (PmSample){(size_t)size, run->value, is_of_mean ? deviation * sqrt(size) : deviation};
    }
    return (PmSample){1, run->value, NAN};
}
