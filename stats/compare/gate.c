#include "stats/compare/gate.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

#define HEX "0123456789abcdef"

enum {
    LASTING = 2,       /* observations; one alone may have been luck */
    SHORTEST_HASH = 7, /* as git abbreviates it */
};

/* How much of the start of `text` names this value: all of it, a short or a long form of a hash, or the day
 * of a time. 0 if it names another. */
static size_t length_naming(const char *text, const char *value)
{
    size_t length = strlen(value), word = strcspn(text, " \t");
    if (strncmp(text, value, length) == 0 && (!text[length] || g_ascii_isspace(text[length])))
        return length;
    bool are_hashes =
        strspn(text, HEX) == word && !value[strspn(value, HEX)] && MIN(word, length) >= SHORTEST_HASH;
    bool is_day =
        word == strlen("2000-01-01") && text[4] == '-' && length > word && strchr("T ", value[word]);
    return (are_hashes || is_day) && strncmp(text, value, MIN(word, length)) == 0 ? word : 0;
}

/* `text` is RUN or "RUN SERIES". Returns SERIES or "" if RUN is this run, and otherwise NULL. */
static const char *after_name(const PmHistory *history, const char *text, const PmRunSummary *run)
{
    size_t length = length_naming(text, run->name);
    for (size_t k = 0; k < history->naming_keys->len; k++) {
        const char *value = pm_metadata_get(run->metadata, history->naming_keys->pdata[k]);
        length = value ? MAX(length, length_naming(text, value)) : length;
    }
    return length ? text + length + strspn(text + length, " \t") : NULL;
}

/* By all of its name, or by some of the parts between its commas. */
static bool names_sequence(const char *text, const PmRunSequence *sequence)
{
    for (const char *part = sequence->name; *text && part; part = strstr(part, ", ")) {
        part += part == sequence->name ? 0 : strlen(", ");
        if (g_str_has_prefix(part, text) &&
            (!part[strlen(text)] || g_str_has_prefix(part + strlen(text), ", ")))
            return true;
        part += *part != '\0';
    }
    return !*text;
}

/* The first observation with a run that `text` names, or SIZE_MAX. */
static size_t find_named(const PmHistory *history, const PmRunSequence *sequence, const char *text)
{
    for (size_t i = 0; i < sequence->observations->len; i++) {
        const GPtrArray *runs = sequence->observations->pdata[i];
        for (size_t r = 0; r < runs->len; r++) {
            const char *series = after_name(history, text, runs->pdata[r]);
            if (series && names_sequence(series, sequence))
                return i;
        }
    }
    return SIZE_MAX;
}

/* The first run of any series that `text` names, or NULL. */
static const PmRunSummary *find_run(const PmHistory *history, const char *text)
{
    const GPtrArray *runs = history->study->runs;
    for (size_t r = 0; r < runs->len; r++)
        if (after_name(history, text, runs->pdata[r]))
            return runs->pdata[r];
    return NULL;
}

/* A sequence that lacks that run goes on with the first of its own that came later. SIZE_MAX if none did, or
 * if `text` names other series. */
static size_t find_since(const PmHistory *history, const PmRunSequence *sequence, const char *text,
                         const PmRunSummary *run)
{
    if (!names_sequence(after_name(history, text, run), sequence))
        return SIZE_MAX;
    size_t first = find_named(history, sequence, text);
    for (size_t i = 0; first == SIZE_MAX && i < sequence->runs->len; i++)
        first = ((PmRunSummary *)sequence->runs->pdata[i])->index > run->index ? i : first;
    return first;
}

/* A number other than 1 is rather a result, such as the accepted moves of a Monte Carlo run. */
static bool is_accepted(const PmRunSummary *run)
{
    const char *value = pm_metadata_get(run->metadata, PM_ACCEPTED);
    double number;
    if (!value || pm_word_index(value, "|-|no|n|false|na|n/a|nan|null|none") >= 0)
        return false;
    return !pm_text_to_number(value, &number) || strcmp(value, "1") == 0;
}

static void accept(PmRunSequence *sequence, size_t observation)
{
    if (observation == SIZE_MAX || observation < sequence->baseline)
        return;
    sequence->baseline = observation;
    sequence->is_accepted = true;
}

static bool apply_baseline(const PmHistory *history, const char *text, GError **error)
{
    const char *example = pm_history_run_name(history, history->study->runs->pdata[0]);
    const PmRunSummary *run = find_run(history, text);
    if (!run || *after_name(history, text, run))
        return pm_fail(error,
                       "--baseline '%s' names no run; give a trial's name, a commit or a date, such as %s",
                       text, pm_quoted(example));
    for (size_t s = 0; s < history->sequences->len; s++) {
        PmRunSequence *sequence = history->sequences->pdata[s];
        size_t first = find_since(history, sequence, text, run);
        sequence->baseline = MIN(first, sequence->runs->len - 1);
    }
    return true;
}

bool pm_history_find_baselines(const PmHistory *history, GError **error)
{
    if (history->options.baseline && !apply_baseline(history, history->options.baseline, error))
        return false;
    for (size_t s = 0; s < history->sequences->len; s++) {
        PmRunSequence *sequence = history->sequences->pdata[s];
        for (size_t i = 0; i < sequence->observations->len; i++) {
            const GPtrArray *runs = sequence->observations->pdata[i];
            for (size_t r = 0; r < runs->len; r++)
                accept(sequence, is_accepted(runs->pdata[r]) ? i : SIZE_MAX);
        }
    }
    const GPtrArray *accepted = history->options.accepted;
    for (size_t a = 0; accepted && a < accepted->len; a++) {
        bool is_used = false;
        const PmRunSummary *run = find_run(history, accepted->pdata[a]);
        for (size_t s = 0; run && s < history->sequences->len; s++) {
            size_t named = find_since(history, history->sequences->pdata[s], accepted->pdata[a], run);
            accept(history->sequences->pdata[s], named);
            is_used |= named != SIZE_MAX;
        }
        /* The commit may not have been measured yet. */
        if (!is_used)
            pm_warn(
                "--accept '%s' names no run of this history; give a commit, a date or a trial's name, and "
                "after it any series",
                (const char *)accepted->pdata[a]);
    }
    return true;
}

static void find_best(PmSegmentation *segmentation)
{
    const PmRunSequence *sequence = segmentation->sequence;
    PmVerdict *verdict = &segmentation->verdict;
    size_t last = segmentation->segments->len - 1, level = last;
    while (pm_segmentation_segment(segmentation, level)->first > sequence->baseline)
        level--;
    const PmSegment *first = pm_segmentation_segment(segmentation, level);
    *verdict = (PmVerdict){.best_level = level, .best = first->mean};
    /* Noise may have put the accepted run before the step that it made. */
    double own = segmentation->event_history->values[sequence->baseline];
    if (sequence->is_accepted && level < last && first->first < sequence->baseline &&
        pm_slowdown(segmentation->metric, first->mean, own) > 0)
        verdict->best = own;
    while (++level <= last) {
        const PmSegment *segment = pm_segmentation_segment(segmentation, level);
        if ((segment->count >= LASTING || level == last) &&
            pm_slowdown(segmentation->metric, verdict->best, segment->mean) <= 0)
            *verdict = (PmVerdict){.best_level = level, .best = segment->mean};
    }
    verdict->slowdown =
        pm_slowdown(segmentation->metric, verdict->best, pm_segmentation_latest(segmentation)->mean);
}

/* A slowdown is to blame unless a later level took most of it back, and came within the threshold. */
static void find_culprits(PmSegmentation *segmentation, double threshold)
{
    PmVerdict *verdict = &segmentation->verdict;
    size_t last = segmentation->segments->len - 1;
    double best_later = pm_segmentation_latest(segmentation)->mean;
    for (size_t level = last; level > verdict->best_level; level--) {
        double before = pm_segmentation_segment(segmentation, level - 1)->mean,
               after = pm_segmentation_segment(segmentation, level)->mean;
        double step = pm_slowdown(segmentation->metric, before, after);
        best_later = pm_slowdown(segmentation->metric, best_later, after) < 0 ? after : best_later;
        segmentation->blamed[level] =
            step > 0 && pm_slowdown(segmentation->metric, before, best_later) > fmin(threshold, step / 2);
        if (!segmentation->blamed[level])
            continue;
        verdict->first_culprit = level;
        verdict->last_culprit = MAX(verdict->last_culprit, level);
    }
    if (!verdict->last_culprit)
        segmentation->blamed[verdict->first_culprit = verdict->last_culprit = last] = true;
}

static bool is_beyond_limit(const PmSegmentation *total, const PmHistoryOptions *options)
{
    size_t count = total->sequence->runs->len;
    bool is_beyond = options->limit > 0 && count >= options->confirm;
    for (size_t i = count - options->confirm; is_beyond && i < count; i++)
        is_beyond = pm_is_over_threshold(
            pm_slowdown(total->metric, options->limit, total->event_history->values[i]), 0);
    return is_beyond;
}

void pm_segmentation_judge(PmSegmentation *segmentation, const PmHistoryOptions *options)
{
    PmVerdict *verdict = &segmentation->verdict;
    find_best(segmentation);
    verdict->regressed = (segmentation->is_total || options->gate_events) &&
                         pm_is_over_threshold(verdict->slowdown, options->threshold);
    verdict->beyond_limit = segmentation->is_total && is_beyond_limit(segmentation, options);
    if (verdict->regressed)
        find_culprits(segmentation, options->threshold);
}

const char *pm_segmentation_acceptance(const PmHistory *history, const PmSegmentation *segmentation)
{
    size_t first = pm_segmentation_segment(segmentation, segmentation->verdict.last_culprit)->first;
    const PmRunSummary *run = pm_segmentation_run(segmentation, first);
    const char *series = segmentation->sequence->name, *name = pm_history_run_name(history, run);
    /* The same commit may have run well the night before. */
    const GPtrArray *keys = history->naming_keys;
    for (size_t k = 0; k <= keys->len && find_named(history, segmentation->sequence, name) != first; k++) {
        const char *value = k < keys->len ? pm_metadata_get(run->metadata, keys->pdata[k]) : NULL;
        name = value ? value : run->name;
    }
    return *series ? pm_phrase("%s %s", name, series) : pm_intern(name);
}
