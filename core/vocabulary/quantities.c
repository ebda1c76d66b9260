#include "core/vocabulary/quantities.h"

#include <string.h>

#include "core/base/memo.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/time_unit.h"

#define DATA_WORDS \
    "kb|mb|gb|tb|kib|mib|gib|flop|mflop|gflop|tflop|ops|mops|items|msgs|req|events|samples|tokens|images"
#define WORKER_WORDS "core|cpu|thread|rank|task|proc|process|node|gpu|gcd|device|worker|socket"

/* Units of work that do not grow with the problem. */
#define STEP_WORDS \
    "step|steps|timestep|timesteps|iteration|iterations|iter|iters|it|epoch|epochs|frame|frames|fps|sypd|" \
    "sdpd|fs|ps|ns|us|tau|day|days|year|years"
#define PIECE_WORDS \
    "cell|cells|zone|zones|atom|atoms|particle|particles|element|elements|point|points|site|dof|dofs|" \
    "unknown|unknowns|item|byte|op|flop|sample|token"
#define PERIOD_WORDS "s|sec|secs|second|seconds|ms|us|usec|min|minute|h|hr|hour|d|day"
#define WALL_UNITS "s|sec|secs|second|seconds|ms|msec|min|minutes|h|hr|hrs|hour|hours"

#define TIME_WORDS \
    "time|times|timing|timings|timers|elapsed|duration|wall|walltime|wallclock|wtime|runtime|real|tempo|" \
    "tiempo|temps|zeit|laufzeit|dauer|latency"
#define AVERAGE_WORDS "mean|avg|average"

/* Words that leave a time the time of the whole run. */
#define TIME_FILLERS \
    "total|tot|whole|e2e|clock|execution|exec|run|running|taken|raw|in|overall|the|of|hh|mm|ss"

/* Words that make a time something else: a spread, a limit, a moment, a rate, a cost or another run's. */
#define NOT_RUN_TIME \
    "stddev|std|stdev|sd|dev|deviation|var|variance|err|error|ci|limit|timelimit|stamp|" \
    "timestamp|date|start|end|begin|finish|completion|submit|step|steps|timestep|timesteps|per|bytes|" \
    "speedup|" \
    "efficiency|cost|ideal|queue|queued|serial|sequential|seq|unit|units|percent|" DATA_WORDS

/* Names without a fraction in them. The first row that has one of a name's words, and none of `unless`,
 * holds. */
static const struct {
    const char *words, *unless;
    PmMeasure measure;
} MEASURES[] = {
    {"gflops", "", {PM_QUANTITY_RATE, "GFLOP/s", PM_HIGHER_IS_BETTER, PM_OF_PIECE}},
    {"mflops", "", {PM_QUANTITY_RATE, "MFLOP/s", PM_HIGHER_IS_BETTER, PM_OF_PIECE}},
    {"tflops", "", {PM_QUANTITY_RATE, "TFLOP/s", PM_HIGHER_IS_BETTER, PM_OF_PIECE}},
    {"fps|sypd|sdpd", "", {PM_QUANTITY_RATE, "", PM_HIGHER_IS_BETTER, PM_OF_PROBLEM}},
    {"throughput|goodput|bandwidth|bw|fom|merit|flops|pflops|mlups|glups|lups|gups|teps|gteps|qps|rps|"
     "iops|mips|mbps|gbps|mops|gops|durchsatz|tput|thrpt|thruput",
     TIME_WORDS,
     {PM_QUANTITY_RATE, "", PM_HIGHER_IS_BETTER, PM_OF_PIECE}},
    {"rate|speed|performance|perf|score|tps",
     TIME_WORDS "|hit|miss|error|learning|sample|sampling|failure|loss|drop|clock|cpu|mutation|arrival|event|"
                "up|" WALL_UNITS,
     {PM_QUANTITY_RATE, "", PM_HIGHER_IS_BETTER, PM_OF_PIECE}},
    {"grind", "", {PM_QUANTITY_UNIT_COST, "", PM_LOWER_IS_BETTER, PM_OF_PIECE}},
    {"ipc",
     TIME_WORDS "|bytes|calls|" WALL_UNITS,
     {PM_QUANTITY_RATIO, "", PM_HIGHER_IS_BETTER, PM_OF_WORKER}},
    {"energy|joules|kwh", "", {PM_QUANTITY_ENERGY, "", PM_LOWER_IS_BETTER, PM_OF_ALLOCATION}},
    {"memory|mem|rss|maxrss|hwm|heap|bytes|kb|mb|gb|kib|mib|gib",
     TIME_WORDS,
     {PM_QUANTITY_BYTES, "", PM_LOWER_IS_BETTER, PM_OF_PROBLEM}},
    {"cycles|ticks|clocks|instructions|misses|faults|allocs|allocations",
     "",
     {PM_QUANTITY_COUNT, "", PM_LOWER_IS_BETTER, PM_OF_PROBLEM}},
};

/* These say that a value was worked out from the measure, whatever else its name holds. */
#define DERIVED_WORDS \
    "speedup|efficiency|eff|scaling|ideal|expected|ref|reference|thres|threshold|peak|limit|percent|pct|" \
    "fraction|stddev|std|stdev|sd|deviation|variance|err|error|ci|price|usd"

/* As in "time (core-hours)". */
static bool has_unit_of_allocation(const char *name)
{
    return strpbrk(name, "([") &&
           pm_text_matches("(?i)[(\\[](core|cpu|node|gpu)[ _-]?(h|hrs?|hours?)[)\\]]", name);
}

static bool is_rate_or_cost(const char *name)
{
    const char *slash = strchr(name, '/');
    if (slash) /* but "time / s" is how physicists write a unit */
        return !pm_has_word(name, TIME_WORDS "|t") ||
               pm_seconds_in_unit(slash + 1 + strspn(slash + 1, " ")) == 0;
    return strchr(name, '%') || has_unit_of_allocation(name) ||
           (pm_has_word(name, "core|cpu|node|gpu") && pm_time_unit(name) == 3600 &&
            !pm_has_word(name, TIME_WORDS));
}

static PmTimeRank rank_as_time(const char *name)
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
    bool is_symbol = words[0] && !qualified && strcmp(words[0], "t") == 0; /* as in t_tot */
    if (!timed && !is_symbol &&
        !(words[0] && !words[1] && pm_word_index(words[0], AVERAGE_WORDS "|total") >= 0))
        return PM_NO_TIME;
    if (qualified)
        return PM_PART_OF_TIME;
    return g_ascii_strcasecmp(name, "walltime") == 0 ? PM_LIMIT_OR_TIME : PM_RUN_TIME;
}

PM_DEFINE_MEMO(PmTimeRank, pm_time_rank, rank_as_time);

/* What stands in a name's last brackets, or NULL. */
static char *bracketed_part(const char *name)
{
    const char *opening = name + strlen(name);
    while (opening > name && !strchr("([", opening[-1]))
        opening--;
    return opening > name ? g_strstrip(g_strndup(opening, strcspn(opening, ")]"))) : NULL;
}

/* The name with a slash for each way to write a fraction: "steps_per_sec", "GB_s" and "ns_day" all get one.
 */
static char *with_slashes(const char *name)
{
    const GRegex *fraction =
        pm_regex("(?i:[ _-]*/[ _-]*|[ _-](?:per|over|pro)[ _-])|(?<=[a-z])Per(?=[A-Z])|"
                 "(?i:(?:^|[ _-])(?:(?:" DATA_WORDS "|bytes|steps|[kmg](?:" PIECE_WORDS
                 ")s?|[kmg]?(?:updates|requests|queries|frames))\\K[ _](?=(?:s|sec)$)|ns\\K_(?=day$)))");
    return g_regex_replace_literal(fraction, name, -1, 0, "/", 0, NULL);
}

/* A "CPU second" is read off one rank's clock. */
static bool is_per_worker(const char *below)
{
    return pm_has_word(below, WORKER_WORDS) &&
           (strchr(below, '/') || !pm_has_word(below, "cpu") || !pm_has_word(below, PERIOD_WORDS));
}

/* LAMMPS counts in "katom-step/s". */
static bool names_a_piece(const char *name)
{
    g_auto(GStrv) words = pm_split_words(name);
    for (char **word = words; *word; word++)
        if (pm_word_index(*word, PIECE_WORDS) >= 0 ||
            (strchr("kmg", **word) && pm_word_index(*word + 1, PIECE_WORDS) >= 0))
            return true;
    return false;
}

/* "core hours", "node-s", "GPU hours". A "CPU second" or a "GPU second" is read off one clock. */
static bool is_time_of_all_workers(const char *name)
{
    double unit = pm_time_unit(name);
    return !pm_has_word(name, TIME_WORDS "|single") &&
           (unit == 3600 ? pm_has_word(name, "core|node|cpu|gpu")
                         : unit == 1 && pm_has_word(name, "core|node"));
}

/* `above` and `below` are the two sides of the first slash. */
static PmMeasure measure_of_fraction(const char *above, const char *below)
{
    bool of_time = pm_has_word(above, TIME_WORDS "|t|" WALL_UNITS) ||
                   (pm_has_word(above, "day|days") && pm_has_word(below, "fs|ps|ns|us"));
    bool per_time = pm_has_word(below, PERIOD_WORDS);
    if (per_time && !of_time)
        return (PmMeasure){PM_QUANTITY_RATE, "", PM_HIGHER_IS_BETTER,
                           pm_has_word(above, STEP_WORDS) && !names_a_piece(above) ? PM_OF_PROBLEM
                                                                                   : PM_OF_PIECE};
    if (of_time || pm_has_word(above, "us|usec|\xc2\xb5s|ns|cycles"))
        return (PmMeasure){PM_QUANTITY_UNIT_COST, "", PM_LOWER_IS_BETTER,
                           names_a_piece(below) ? PM_OF_PIECE : PM_OF_PROBLEM};
    return (PmMeasure){PM_QUANTITY_UNKNOWN, "", PM_NO_DIRECTION, PM_OF_PROBLEM};
}

static PmMeasure measure_of_words(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MEASURES); i++)
        if (pm_has_word(name, MEASURES[i].words) && !pm_has_word(name, MEASURES[i].unless))
            return MEASURES[i].measure;
    if (has_unit_of_allocation(name) || (is_rate_or_cost(name) && is_time_of_all_workers(name)))
        return (PmMeasure){PM_QUANTITY_COUNT, "", PM_LOWER_IS_BETTER, PM_OF_ALLOCATION};
    if (pm_time_rank(name) != PM_NO_TIME)
        return (PmMeasure){PM_QUANTITY_TIME, "", PM_LOWER_IS_BETTER, PM_OF_PROBLEM};
    return (PmMeasure){PM_QUANTITY_UNKNOWN, "", PM_NO_DIRECTION, PM_OF_PROBLEM};
}

static size_t start_of_last_word(const char *text)
{
    size_t start = strlen(text);
    while (start && !strchr(" _", text[start - 1]))
        start--;
    return start;
}

/* "avg time/step" with "ms" gives "ms/step", and "Performance ns/day" gives "ns/day". */
static const char *unit_of_fraction(const char *above, const char *below, const char *time_unit)
{
    const char *last = above + start_of_last_word(above);
    g_autofree char *work = g_strstrip(g_strndup(below, strcspn(below, "([")));
    if (pm_has_word(above, TIME_WORDS "|t") && pm_seconds_in_unit(last) == 0) {
        last = time_unit ? time_unit : "s";
        /* The unit may close the name, as in time_per_step_ms. */
        char *end = work + start_of_last_word(work);
        if (!time_unit && end > work && pm_seconds_in_unit(end) != 0 &&
            !pm_has_word(work, "simulated|sim|model")) {
            last = end;
            end[-1] = '\0';
        }
    }
    g_autofree char *unit = g_strdup_printf("%s/%s", last, work);
    return pm_intern(g_strstrip(unit));
}

/* "GFLOPS per core", "thread_throughput", "GFLOP/s per watt", "core-s/step", "us/cell/core". But "time per
 * rank" is a mean over the ranks. */
static bool is_divided_among_workers(const char *name, PmMeasure measure)
{
    g_autofree char *above = with_slashes(name);
    char *below = strchr(above, '/');
    if (below)
        *below++ = '\0';
    if (measure.quantity == PM_QUANTITY_RATE)
        return below ? is_per_worker(below) || pm_has_word(below, "w|kw|watt|watts")
                     : pm_has_word(name, "core|thread|single");
    return measure.quantity == PM_QUANTITY_UNIT_COST && below &&
           (is_time_of_all_workers(above) || (measure.basis == PM_OF_PIECE && is_per_worker(below)));
}

static const char *const BYTE_UNITS[] = {"kB", "MB", "GB", "KiB", "MiB", "GiB", "bytes"};

static PmMeasure measure_of_name(const char *name)
{
    if (pm_has_word(name, DERIVED_WORDS) || strpbrk(name, "%$"))
        return (PmMeasure){PM_QUANTITY_RATIO, "", PM_NO_DIRECTION, PM_OF_PROBLEM};
    g_autofree char *unit = bracketed_part(name);
    bool unit_is_fraction = unit && strchr(unit, '/');
    g_autofree char *above = with_slashes(unit_is_fraction ? unit : name);
    /* "time / s" is how physicists write a unit. */
    char *slash = strrchr(above, '/');
    const char *time_unit = unit && pm_seconds_in_unit(unit) != 0 ? unit : NULL;
    if (slash && pm_has_word(above, TIME_WORDS "|t") && pm_seconds_in_unit(slash + 1) != 0 &&
        !pm_has_word(slash, "ns|day|days")) {
        time_unit = slash + 1;
        *slash = '\0';
    }
    if ((slash = strchr(above, '/')))
        *slash = '\0';
    /* In "I/O (s)" the unit is that of the whole. */
    if (slash && time_unit == unit && unit)
        slash[1 + strcspn(slash + 1, "([")] = '\0';
    PmMeasure measure = slash ? measure_of_fraction(above, slash + 1) : measure_of_words(name);
    if (measure.quantity != PM_QUANTITY_UNKNOWN && slash)
        measure.unit = unit_of_fraction(above, slash + 1, time_unit);
    else if (slash)
        measure = measure_of_words(above);
    if (!*measure.unit && unit && measure.quantity != PM_QUANTITY_TIME)
        measure.unit = unit;
    for (size_t i = 0;
         !*measure.unit && measure.quantity == PM_QUANTITY_BYTES && i < G_N_ELEMENTS(BYTE_UNITS); i++)
        measure.unit = pm_has_word(name, BYTE_UNITS[i]) ? BYTE_UNITS[i] : "";
    measure.unit = pm_intern(measure.unit);
    if (is_divided_among_workers(name, measure))
        measure.basis = measure.basis == PM_OF_PROBLEM ? PM_OF_ALLOCATION : PM_OF_WORKER;
    return measure;
}

PM_DEFINE_MEMO(PmMeasure, pm_measure_of, measure_of_name);
