#include "loaders/formats/output/label_sense.h"

#include <string.h>

#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "core/vocabulary/time_unit.h"

#define PREFIXES "info|debug|log|note|notice|root|main|__main__|result|results|summary|timing|timings|stdout"
#define LINKS "is|was|are|of|for|with|using|on|in|at|to|about|approx|approximately|equals|and|after"
#define SPENDING "took|takes|take|lasted|needed|spent|required|ran|finished|completed|done|ended"
#define WHOLE_RUN \
    SPENDING "|program|it|this|the|simulation|run|job|all|everything|computation|calculation|successfully|" \
             "test|benchmark|total"
#define STEPS "step|iter|iteration|it|itr|cycle|epoch|timestep|frame|generation|sweep|istep|loop|batch"
#define REPEATS "run|trial|rep|repeat|repetition|try|attempt|round"
#define WORKERS "rank|process|task|pe|worker|tid|myid|myrank"
#define WORKERS_OR_COUNTS "thread|proc|processor|node|core|cpu|gpu|device"

/* Before a count, these make it that of the machine or of a part of the program. */
#define NOT_USED \
    "available|avail|physical|logical|hardware|online|detected|found|idle|io|block|socket|system|machine|" \
    "host"

/* These make a time a moment, a limit, a setting or the simulated time. */
#define NOT_SPENT \
    "current|local|now|date|remaining|eta|left|estimated|expected|physical|simulated|final|stop|start|" \
    "started|" \
    "end|resolution|precision|granularity|tick|timeout|interval|dt|delta|sleep|sleeping|limit|requested|" \
    "turnaround|every|queue|queued|stddev|std|deviation|error|user|sys|system|compile|build|step|steps|" \
    "timestep"

enum {
    MOST_WORDS = 12
};

static const char *const COUNT_KEYS[PM_WORKER_KINDS] = {"cores",          "ranks",         "threads",
                                                        "nodes",          "gpus",          "ranks per node",
                                                        "cores per node", "gpus per node", "gpus per rank"};

void pm_label_sense_free(PmLabelSense *sense)
{
    g_free(sense->key);
    g_free(sense->key_of_time);
    g_free(sense);
}

static char *join(char **words, size_t first, size_t end)
{
    GString *text = g_string_new(NULL);
    for (size_t i = first; i < end; i++)
        g_string_append_printf(text, "%s%s", i > first ? " " : "", words[i]);
    return g_string_free(text, false);
}

/* Without the marks that draw a frame or a leader, a log's level, and the words that lead up to the value. */
static char *plain_label(const char *label, bool *spends)
{
    g_autofree char *text = g_strdelimit(g_strdup(label), "\t\"'*:=>#", ' ');
    g_auto(GStrv) words = g_strsplit(pm_squeeze_spaces(text), " ", -1);
    size_t first = 0, end = g_strv_length(words);
    while (first < end && (!strpbrk(words[first], G_CSET_a_2_z G_CSET_A_2_Z) ||
                           (first + 1 < end && pm_word_index(words[first], PREFIXES "|" LINKS) >= 0)))
        first++;
    for (; end > first && (!strpbrk(words[end - 1], G_CSET_a_2_z G_CSET_A_2_Z) ||
                           pm_word_index(words[end - 1], LINKS "|" SPENDING) >= 0);
         end--)
        *spends |= pm_word_index(words[end - 1], SPENDING) >= 0;
    char *plain = join(words, first, end);
    size_t length = strlen(plain);
    while (length && strchr(".-_([ ", plain[length - 1]))
        plain[--length] = '\0';
    /* A box is drawn with characters that start with this byte. */
    const char *start = plain;
    while ((*start == '\xe2' && start[1] && start[2]) || (*start && strchr("-+.)] ", *start)))
        start += *start == '\xe2' ? 3 : 1;
    memmove(plain, start, strlen(start) + 1);
    return plain;
}

/* The longest ending of the label that names a count, as in "Running with OpenMP threads". */
static PmKeyKind count_in_ending(const char *label, char **words, size_t count)
{
    PmKeyKind kind = pm_key_kind(label);
    for (size_t first = 0; !pm_key_counts_workers(kind) && first < count; first++) {
        g_autofree char *ending = join(words, first, count);
        if (first && pm_word_index(words[first - 1], "per|by|each") >= 0)
            break;
        kind = strchr(label, '/') || (first && strlen(ending) == 1) ? PM_KEY_OTHER : pm_key_kind(ending);
    }
    return pm_has_word(label, NOT_USED) ? PM_KEY_OTHER : kind;
}

static void read_as_time(PmLabelSense *sense, char **words, bool spends)
{
    bool is_whole = true;
    for (char **word = words; *word; word++)
        is_whole &= pm_word_index(*word, WHOLE_RUN) >= 0;
    /* "Total" and "t" are times only with a unit. */
    bool is_named = pm_time_rank(sense->key) != PM_NO_TIME &&
                    pm_word_index(sense->key, "total|t|mean|avg|average|real") < 0;
    sense->speaks_of_time = spends || is_named || pm_has_word(sense->key, "time");
    if (pm_has_word(sense->key, NOT_SPENT))
        return;
    sense->key_of_time = pm_time_rank(sense->key) != PM_NO_TIME || pm_has_word(sense->key, "time")
                             ? g_strdup(sense->key)
                         : is_whole ? g_strdup("time")
                                    : g_strconcat(sense->key, " time", NULL);
    if (is_named || (pm_has_word(sense->key, "time") && pm_names_serial_version(sense->key)))
        sense->kind = PM_STATES_TIME;
}

static void rename_as(PmLabelSense *sense, PmStatementKind kind, const char *key)
{
    sense->kind = kind;
    g_free(sense->key);
    sense->key = g_strdup(key);
}

/* The most threads are often those that were used, which only their times can show. */
static const char *key_of_count(const char *label, PmKeyKind kind)
{
    if (!pm_has_word(label, "max|maximum"))
        return COUNT_KEYS[kind];
    return kind == PM_KEY_THREADS ? "max threads" : "max count";
}

static void read_as_key(PmLabelSense *sense, char **words, size_t count, bool spends)
{
    const char *last = words[count - 1];
    PmKeyKind kind = pm_key_kind(sense->key), counted = count_in_ending(sense->key, words, count);
    bool is_single = pm_word_index(last, WORKERS "|" WORKERS_OR_COUNTS) >= 0 &&
                     !pm_has_word(sense->key, "per|n|num|number|no|nb|total") && !strchr(sense->key, '/');
    sense->is_size = pm_key_is_size(kind);
    sense->takes_text = (kind >= PM_KEY_PROGRAM && kind <= PM_KEY_REVISION) || kind == PM_KEY_HOST ||
                        pm_word_index(sense->key, "verification|validation") >= 0;
    if (sense->kind == PM_STATES_TIME && !is_single)
        return;
    if (is_single) {
        sense->may_count = pm_word_index(last, WORKERS_OR_COUNTS) >= 0 && pm_key_counts_workers(counted) &&
                           sense->kind != PM_STATES_TIME;
        rename_as(sense, PM_STATES_WORKER,
                  sense->may_count                         ? COUNT_KEYS[counted]
                  : pm_word_index(last, "thread|tid") >= 0 ? "threads"
                                                           : "ranks");
    } else if (pm_key_counts_workers(counted) && !pm_has_word(sense->key, "time")) {
        rename_as(sense, PM_STATES_COUNT, key_of_count(sense->key, counted));
    } else if (pm_word_index(last, REPEATS) >= 0 && count <= 2) {
        rename_as(sense, PM_STATES_SETTING, "run");
    } else if (pm_word_index(last, STEPS) >= 0 && !spends &&
               !pm_has_word(sense->key, "max|per|n|num|number|total")) {
        sense->kind = PM_STATES_STEP;
    } else if (kind != PM_KEY_STATUS && kind != PM_KEY_PHASE &&
               (!pm_key_is_incidental(kind) || kind == PM_KEY_REPEAT) && !sense->speaks_of_time &&
               !pm_key_counts_workers(kind) && count <= MOST_WORDS / 2) {
        sense->kind = sense->is_size || (sense->takes_text && kind != PM_KEY_HOST) ? PM_STATES_SETTING
                                                                                   : PM_STATES_VALUE;
    } else if (kind == PM_KEY_STEPS) {
        sense->kind = PM_STATES_VALUE;
    }
}

PmLabelSense *pm_label_sense_new(const char *label)
{
    PmLabelSense *sense = g_new(PmLabelSense, 1);
    bool spends = false;
    *sense = (PmLabelSense){PM_STATES_NOTHING, plain_label(label, &spends), NULL, .is_size = false};
    g_auto(GStrv) words = pm_split_words(sense->key);
    size_t count = g_strv_length(words);
    if (count > MOST_WORDS)
        return sense;
    sense->is_prefix = !count || pm_word_index(sense->key, PREFIXES) >= 0;
    if (count && pm_measures_speed(pm_measure_of(sense->key).quantity) &&
        !pm_has_word(sense->key, "rank|process|thread")) {
        sense->kind = PM_STATES_RATE;
        return sense;
    }
    read_as_time(sense, words, spends);
    if (count)
        read_as_key(sense, words, count, spends);
    return sense;
}

PmLabelSense *pm_noun_sense_new(const char *words)
{
    static const char *const singulars[][2] = {{"rank|process|task|worker|pe", "ranks"},
                                               {"processor", "cores"},
                                               {"time steps|timesteps|steps", "steps"}};
    PmLabelSense *sense = g_new0(PmLabelSense, 1);
    sense->kind = PM_STATES_NOTHING;
    const char *noun = words;
    for (size_t i = 0; i < G_N_ELEMENTS(singulars); i++)
        noun = pm_word_index(words, singulars[i][0]) >= 0 ? singulars[i][1] : noun;
    PmKeyKind kind = strlen(noun) > 2 ? pm_key_kind(noun) : PM_KEY_OTHER;
    if (pm_key_counts_workers(kind))
        rename_as(sense, PM_STATES_COUNT, COUNT_KEYS[kind]);
    else if (pm_word_index(noun, "step|iteration|timestep") >= 0)
        rename_as(sense, PM_STATES_STEP, noun);
    else if (pm_measures_speed(pm_measure_of(noun).quantity))
        rename_as(sense, PM_STATES_RATE, noun);
    else if (kind == PM_KEY_STEPS || kind == PM_KEY_ITERATIONS ||
             (pm_key_is_size(kind) && !pm_has_word(noun, "size|grid|mesh")))
        rename_as(sense, pm_key_is_size(kind) ? PM_STATES_SETTING : PM_STATES_VALUE, noun);
    return sense;
}
