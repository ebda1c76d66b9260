#include "loaders/parse/column_names.h"

#include <string.h>

#include "core/base/text.h"
#include "loaders/parse/time_unit.h"

/* Words that say "the number of". */
#define COUNT_FILLERS "n|num|no|nb|nr|number|of|total|count|mpi|omp|openmp|parameter|alloc|used|anzahl"

#define THREADS_OF_A_RANK \
    "threads per rank|threads per task|threads per process|threads rank|cpus per task|cores per task|" \
    "cores per rank|omp|openmp|nt"

#define TIME_WORDS \
    "time|times|timing|timings|elapsed|duration|wall|walltime|wallclock|runtime|real|tempo|" \
    "tiempo|temps|zeit|laufzeit|dauer"
#define AVERAGE_WORDS "mean|avg|average"

/* Words that leave a time the time of the whole run. */
#define TIME_FILLERS "total|clock|execution|exec|run|running|taken|raw|in|overall|the|of|hh|mm|ss"

/* Words that make a time something else: a spread, a limit, a moment, a rate, a cost or another run's. */
#define NOT_RUN_TIME \
    "stddev|std|stdev|sd|dev|deviation|var|variance|err|error|ci|limit|timelimit|stamp|" \
    "timestamp|date|start|end|submit|step|steps|timestep|timesteps|per|bytes|speedup|" \
    "efficiency|cost|ideal|queue|queued|serial|sequential|unit|units|percent|" \
    "kb|mb|gb|mib|gib|flop|flops|mflop|gflop|tflop|ops"

static PmCountKind count_kind_of_word(const char *word)
{
    static const char *const nouns[] = {
        [PM_COUNT_CORES] = "cores|core|cpus|cpu|processors|kerne",
        [PM_COUNT_RANKS] = "ranks|procs|proc|processes|tasks|p|pes|workers|slaves|prozesse",
        [PM_COUNT_THREADS] = "threads|thread",
        [PM_COUNT_NODES] = "nodes|node|knoten",
    };
    static const char *const prefixes[] = {"", "n", "num", "alloc", "mpi", "omp"};
    for (size_t p = 0; p < G_N_ELEMENTS(prefixes); p++)
        for (PmCountKind kind = 0; g_str_has_prefix(word, prefixes[p]) && kind < PM_NOT_A_COUNT; kind++)
            if (pm_word_index(word + strlen(prefixes[p]), nouns[kind]) >= 0)
                return kind;
    return PM_NOT_A_COUNT;
}

/* A count's name is one noun and fillers, so "Threads per Block" and "MB/CPU" are none. The noun's symbol
 * may follow, as in "Processors (p)". */
static PmCountKind count_kind_of_words(GStrv words)
{
    PmCountKind kind = PM_NOT_A_COUNT;
    for (char **word = words; *word; word++) {
        if (pm_word_index(*word, COUNT_FILLERS) >= 0 || (kind != PM_NOT_A_COUNT && strcmp(*word, "p") == 0))
            continue;
        if (kind != PM_NOT_A_COUNT || count_kind_of_word(*word) == PM_NOT_A_COUNT) {
            /* "NCPUs" falls into words in the wrong place. */
            g_autofree char *fused = g_strjoinv("", words);
            return count_kind_of_word(fused);
        }
        kind = count_kind_of_word(*word);
    }
    return kind;
}

PmCountKind pm_count_kind(const char *name)
{
    g_auto(GStrv) words = pm_split_words(name);
    g_autofree char *joined = g_strjoinv(" ", words);
    if (strchr(name, '%'))
        return PM_NOT_A_COUNT;
    if (pm_word_index(joined, THREADS_OF_A_RANK) >= 0)
        return PM_COUNT_THREADS;
    if (pm_word_index(joined, "mpi|mpi size|world size") >= 0)
        return PM_COUNT_RANKS;
    if (strcmp(joined, "total cpu") == 0 || strcmp(joined, "totalcpu") == 0) /* a time, in sacct */
        return PM_NOT_A_COUNT;
    PmCountKind kind = count_kind_of_words(words);
    /* All the threads of a run are not to be multiplied by its ranks. */
    return kind == PM_COUNT_THREADS && pm_has_word(name, "total") ? PM_COUNT_CORES : kind;
}

bool pm_count_name_is_singular(const char *name)
{
    return pm_word_index(name, "thread|node|core|cpu|proc|mpi|omp|openmp") >= 0;
}

static bool is_rate_or_cost(const char *name)
{
    const char *slash = strchr(name, '/');
    if (slash) /* but "time / s" is how physicists write a unit */
        return !pm_has_word(name, TIME_WORDS "|t") ||
               pm_seconds_in_unit(slash + 1 + strspn(slash + 1, " ")) == 0;
    return strchr(name, '%') || (pm_has_word(name, "core|cpu|node|gpu") && pm_time_unit(name) == 3600 &&
                                 !pm_has_word(name, TIME_WORDS));
}

PmTimeRank pm_time_rank(const char *name)
{
    if (is_rate_or_cost(name) || pm_has_word(name, NOT_RUN_TIME))
        return PM_NO_TIME;
    g_auto(GStrv) words = pm_split_words(name);
    double unit = pm_time_unit(name);
    bool timed = unit != 0, qualified = false;
    for (char **word = words; *word; word++) {
        bool says_time = pm_word_index(*word, TIME_WORDS "|totaltime|elapsedtime") >= 0;
        bool says_unit = unit != 0 && (pm_seconds_in_unit(*word) == unit || pm_word_index(*word, "m|h") >= 0);
        timed |= says_time || g_str_has_suffix(*word, "time");
        qualified |=
            !says_time && !says_unit && pm_word_index(*word, TIME_FILLERS "|" AVERAGE_WORDS "|t") < 0;
    }
    if (!timed && !(words[0] && !words[1] && pm_word_index(words[0], AVERAGE_WORDS "|total|t") >= 0))
        return PM_NO_TIME;
    if (qualified)
        return PM_PART_OF_TIME;
    return g_ascii_strcasecmp(name, "walltime") == 0 ? PM_LIMIT_OR_TIME : PM_RUN_TIME;
}

bool pm_timing_header_is_evident(const GPtrArray *names)
{
    bool count = false, time = false;
    for (size_t i = 0; i < names->len && !(count && time); i++) {
        count = count || (pm_count_kind(names->pdata[i]) != PM_NOT_A_COUNT &&
                          !pm_count_name_is_singular(names->pdata[i]));
        time = time || pm_time_rank(names->pdata[i]) != PM_NO_TIME;
    }
    return count && time;
}
