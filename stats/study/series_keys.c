#include "stats/study/series_keys.h"

#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "stats/study/parting.h"

/* The part of the runs whose value must recur, for a key to look like a factor of the experiment. */
#define MOSTLY 0.6

/* Keys are tried in this order, and one that adds nothing to those before it makes no series. The resources
 * come last, as their series share a baseline. */
static const PmKeyKind ORDER[] = {
    PM_KEY_PROGRAM,    PM_KEY_VARIANT, PM_KEY_PHASE,           PM_KEY_RANK,   PM_KEY_MACHINE,
    PM_KEY_REVISION,   PM_KEY_SIZE,    PM_KEY_SIZE_PER_WORKER, PM_KEY_EXTENT, PM_KEY_STEPS,
    PM_KEY_ITERATIONS, PM_KEY_OTHER,   PM_KEY_RESULT,
};
static const PmKeyKind INCIDENTAL_ORDER[] = {PM_KEY_COMMAND, PM_KEY_LABEL, PM_KEY_HOST, PM_KEY_REPEAT};
static const PmKeyKind LAYOUT_ORDER[] = {
    PM_KEY_THREADS, PM_KEY_RANKS_PER_NODE, PM_KEY_CORES_PER_NODE, PM_KEY_GPUS_PER_NODE, PM_KEY_GPUS_PER_RANK,
    PM_KEY_GPUS,    PM_KEY_CORES,          PM_KEY_RANKS,          PM_KEY_NODES,         PM_KEY_LAYOUT,
};

static bool is_factor(PmKeyEvidence evidence)
{
    return evidence.recurring >= MOSTLY && (evidence.is_balanced || evidence.has_effect);
}

static bool counts_up(const PmParameter *parameter, size_t n_runs)
{
    double most = 0;
    for (size_t r = 0; parameter->numbers && r < n_runs; r++)
        most = fmax(most, parameter->numbers[r]);
    return !parameter->numbers || most <= (double)parameter->distinct;
}

static bool differs_in_words(const PmParting *parting, const PmParameter *parameter)
{
    g_autofree const char **words = pm_parting_labels(parting, parameter, pm_without_digits, false);
    return pm_parting_evidence(parting, words, true).collides;
}

#define AT_ONE_COUNT "runs at one count differ in it"
#define BEHAVES_SO "its values recur at several counts, as those of a setting do"
#define CHANGES_TIME "it changes the result at every count"

static const char *why_unknown_is_setting(const PmParameter *parameter, PmKeyEvidence evidence, bool is_round)
{
    bool recurs = evidence.recurring >= MOSTLY;
    if (is_factor(evidence) || (recurs && !parameter->numbers))
        return BEHAVES_SO;
    return evidence.has_gap && (is_round || !parameter->numbers)
               ? "runs at one count differ in it, and far in their results"
               : NULL;
}

static const char *why_label_is_setting(const PmParting *parting, const PmParameter *parameter,
                                        PmKeyEvidence evidence)
{
    bool recurs = evidence.recurring >= MOSTLY;
    if (pm_word_index(parameter->key, "section") == 0
            ? !pm_has_word(parameter->values[0] ? parameter->values[0] : "", "run|repeat|trial|try")
            : recurs && differs_in_words(parting, parameter))
        return "runs at one count differ in it, by more than a number";
    return recurs && evidence.has_effect ? CHANGES_TIME : NULL;
}

/* Why a key that differs between the runs of a point is a setting, or NULL if these are repeats. */
static const char *why_setting(const PmParting *parting, const PmParameter *parameter, PmKeyEvidence evidence)
{
    bool recurs = evidence.recurring >= MOSTLY, is_round = pm_parameter_is_round(parameter, parting->n_runs);
    if (parameter->is_given)
        return parameter->role == PM_ROLE_WORK || parameter->role == PM_ROLE_REPEAT ? NULL
                                                                                    : parameter->reason;
    switch (parameter->kind) {
    case PM_KEY_STEPS:
        return recurs && evidence.is_balanced && evidence.recurring > 0.99 ? BEHAVES_SO : NULL;
    case PM_KEY_ITERATIONS:
        return recurs && (is_round || evidence.has_effect) ? BEHAVES_SO : NULL;
    case PM_KEY_RESULT:
        return evidence.recurring > 0.99 && evidence.has_effect ? CHANGES_TIME : NULL;
    case PM_KEY_OTHER:
    case PM_KEY_COMMAND:
        return why_unknown_is_setting(parameter, evidence, is_round);
    case PM_KEY_LABEL:
        return why_label_is_setting(parting, parameter, evidence);
    case PM_KEY_HOST:
        return recurs && evidence.has_effect ? CHANGES_TIME : NULL;
    case PM_KEY_REPEAT:
        return recurs && evidence.has_effect && is_round && !counts_up(parameter, parting->n_runs) &&
                       !pm_has_word(parameter->key, "seed")
                   ? CHANGES_TIME
                   : NULL;
    default:
        return AT_ONE_COUNT;
    }
}

/* True if most revisions were run with several of the values. */
static bool shares_revisions(const PmParting *parting, const char **labels)
{
    if (!parting->revisions)
        return false;
    g_autoptr(PmGrouping) values = pm_grouping_of_texts(labels, parting->n_runs);
    g_autoptr(PmGrouping) observations = pm_grouping_cross(parting->design.points, parting->revisions);
    g_autoptr(PmGrouping) finer = pm_grouping_cross(observations, values);
    return 2 * finer->distinct > 3 * observations->distinct;
}

/* A setting that changes once is part of a history. Two that take turns, or that both have most revisions,
 * are two histories. */
static bool runs_alongside(const PmParting *parting, const PmParameter *parameter, const char **labels)
{
    g_autoptr(PmGrouping) values = pm_grouping_of_texts(labels, parting->n_runs);
    g_autoptr(PmGrouping) cells = pm_grouping_cross(parting->design.points, values);
    /* With nothing to order them by, sizes that were run at several counts are a sweep. */
    bool is_sweep = pm_key_is_size(parameter->kind) && !parting->revisions &&
                    parting->design.points->distinct > parting->design.series->distinct;
    if (is_sweep || shares_revisions(parting, labels))
        return true;
    g_autofree uint32_t *latest = g_new0(uint32_t, parting->design.points->distinct);
    size_t stretches = 0;
    for (size_t r = 0; r < parting->n_runs; r++) {
        stretches += latest[parting->design.points->of[r]] != cells->of[r] + 1;
        latest[parting->design.points->of[r]] = cells->of[r] + 1;
    }
    return parameter->kind < PM_KEY_LABEL && stretches >= 2 * cells->distinct;
}

/* `labels` are taken over. */
static void part_by(PmParting *parting, PmParameter *parameter, const char **labels, const char *reason)
{
    PmKeyRole role = parameter->role;
    pm_parameter_decide(
        parameter,
        role == PM_ROLE_REPEAT || role == PM_ROLE_WORK || role == PM_ROLE_RESULT ? PM_ROLE_VARIANT : role,
        reason);
    parameter->makes_series = true;
    pm_parting_add_key(parting, parameter->key, labels);
}

/* The key differs only between counts. A size then makes a curve of its own unless it goes with the count. */
static void try_across_counts(PmParting *parting, PmParameter *parameter)
{
    PmKeyKind kind = parameter->kind;
    bool is_size = kind == PM_KEY_SIZE || kind == PM_KEY_SIZE_PER_WORKER,
         is_program = kind == PM_KEY_PROGRAM || kind == PM_KEY_COMMAND;
    /* People number their jobs as they go. */
    PmSimplifier simplify = pm_has_word(parameter->key, "job|jobname") ? pm_without_digits
                            : is_program                               ? pm_program_in
                                                                       : NULL;
    g_autofree const char **labels = is_size ? pm_parting_labels_by_ratio(parting, parameter)
                                             : pm_parting_labels(parting, parameter, simplify, true);
    PmKeyEvidence evidence = pm_parting_evidence(parting, labels, false);
    /* A number such as a block size may have been tuned for each count. */
    bool names_a_kind = (kind == PM_KEY_VARIANT && !parameter->numbers) || kind == PM_KEY_REVISION;
    if (evidence.varies && (is_size || is_program || kind == PM_KEY_MACHINE || parameter->is_given ||
                            (names_a_kind && evidence.recurring > 0)))
        part_by(parting, parameter, g_steal_pointer(&labels),
                "runs at different counts differ in it, and it does not follow from the count");
    else if (kind == PM_KEY_OTHER && parting->of_rows && evidence.recurring >= MOSTLY &&
             pm_key_breaks_curves(&parting->design, labels))
        part_by(parting, parameter, g_steal_pointer(&labels), "the curve starts anew wherever it changes");
    else if (parameter->role == PM_ROLE_VARIANT)
        pm_parameter_decide(parameter, PM_ROLE_RESULT, "it follows from the count and the series");
}

static bool names_jobs(const PmParting *parting, const PmParameter *parameter)
{
    return !parting->of_rows && !parting->study->options.scaling &&
           (parameter->kind == PM_KEY_LABEL || g_str_equal(parameter->key, "trial"));
}

/* Files of unrelated jobs may lie in one folder, each with another count. */
static void part_unrelated_jobs(PmParting *parting, PmParameter *parameter)
{
    g_autofree const char **words = pm_parting_labels(parting, parameter, pm_without_digits, true);
    if (!pm_key_tears_curves(&parting->design, words))
        return;
    /* A series keeps its digits if its runs agree in them. */
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < parting->n_runs; r++) {
        const char *known = g_hash_table_lookup(names, words[r]), *name = parameter->values[r];
        g_hash_table_insert(names, (void *)words[r],
                            (void *)(name && (!known || known == name) ? name : words[r]));
    }
    for (size_t r = 0; r < parting->n_runs; r++)
        words[r] = g_hash_table_lookup(names, words[r]);
    part_by(parting, parameter, g_steal_pointer(&words),
            "where its words change, the result changes far more than the count explains");
}

static const char **plainest_labels(PmParting *parting, PmParameter *parameter)
{
    if (pm_key_is_size(parameter->kind) && parting->study->options.comparison == PM_ACROSS_COUNTS)
        return pm_parting_labels_by_ratio(parting, parameter);
    g_autofree const char **labels = pm_parting_labels(parting, parameter, NULL, false);
    bool may_hold_count = parameter->kind == PM_KEY_PROGRAM || parameter->kind == PM_KEY_COMMAND ||
                          parameter->kind == PM_KEY_LABEL;
    if (!may_hold_count || pm_parting_evidence(parting, labels, false).recurring >= MOSTLY)
        return g_steal_pointer(&labels);
    g_free(labels);
    labels = pm_parting_labels(parting, parameter, pm_without_counts, false);
    /* Each job may have run its own copy of the program. */
    if (parameter->kind == PM_KEY_PROGRAM && pm_parting_evidence(parting, labels, false).recurring == 0)
        return pm_parting_labels(parting, parameter, pm_program_in, false);
    return g_steal_pointer(&labels);
}

/* Names that differ only in a number, and never recur, are those of runs. */
static bool names_benchmarks(const PmParting *parting, const PmParameter *parameter, PmKeyEvidence evidence)
{
    if (!parting->of_rows || parameter->is_given || !pm_column_names_benchmark(parameter->key))
        return false;
    if (parting->study->options.comparison == PM_ACROSS_REVISIONS)
        return evidence.recurring >= MOSTLY && parameter->kind != PM_KEY_COMMAND;
    return parameter->kind == PM_KEY_COMMAND || differs_in_words(parting, parameter);
}

static bool names_unlike_runners(const PmParting *parting, const PmParameter *parameter, const char **labels)
{
    g_autoptr(PmGrouping) values = pm_grouping_of_texts(labels, parting->n_runs);
    return parameter->kind == PM_KEY_HOST && pm_key_shifts_history(&parting->design, values);
}

static void try_key(PmParting *parting, PmParameter *parameter)
{
    PmComparison comparison = parting->study->options.comparison;
    g_autofree const char **labels = plainest_labels(parting, parameter);
    if (parameter->kind == PM_KEY_REVISION && comparison != PM_ACROSS_COUNTS) {
        /* Such as the versions of a compiler. */
        if (comparison == PM_ACROSS_REVISIONS && !parameter->is_given &&
            !pm_key_names_commit(parameter->key) && shares_revisions(parting, labels))
            part_by(parting, parameter, g_steal_pointer(&labels),
                    "each revision is run with several of these");
        return;
    }
    PmKeyEvidence evidence = pm_parting_evidence(parting, labels, !pm_key_is_size(parameter->kind));
    if (!evidence.collides) {
        if (comparison == PM_ACROSS_COUNTS && evidence.varies && parameter->role <= PM_ROLE_REVISION &&
            parameter->role != PM_ROLE_WORK)
            try_across_counts(parting, parameter);
        else if (comparison == PM_ACROSS_COUNTS && names_jobs(parting, parameter))
            part_unrelated_jobs(parting, parameter);
        else if (parameter->kind == PM_KEY_OTHER)
            pm_parameter_decide(parameter, PM_ROLE_RESULT, "it follows from the count and the series");
        return;
    }
    const char *reason = why_setting(parting, parameter, evidence);
    bool in_history = comparison == PM_ACROSS_REVISIONS && !parameter->is_given;
    if (comparison != PM_ACROSS_COUNTS && names_benchmarks(parting, parameter, evidence))
        part_by(parting, parameter, g_steal_pointer(&labels), "it names the benchmarks");
    else if (in_history && names_unlike_runners(parting, parameter, labels))
        part_by(parting, parameter, g_steal_pointer(&labels), "hosts of different speed take turns");
    else if (reason && in_history && !runs_alongside(parting, parameter, labels))
        pm_parameter_decide(parameter, parameter->role == PM_ROLE_WORK ? PM_ROLE_WORK : PM_ROLE_REVISION,
                            "it changes in the course of the history");
    else if (reason)
        part_by(parting, parameter, g_steal_pointer(&labels), reason);
    else if (parameter->role == PM_ROLE_VARIANT)
        pm_parameter_decide(parameter, parameter->numbers ? PM_ROLE_RESULT : PM_ROLE_REPEAT,
                            "it differs between repeats in no pattern");
}

static bool is_gpu_or_none(const PmParameter *parameter, size_t n_runs)
{
    bool of_gpus = parameter->kind == PM_KEY_GPUS || parameter->kind == PM_KEY_GPUS_PER_NODE ||
                   parameter->kind == PM_KEY_GPUS_PER_RANK;
    for (size_t r = 0; of_gpus && parameter->numbers && r < n_runs; r++)
        if (!(parameter->numbers[r] > 0))
            return true;
    return false;
}

/* Each number of ranks was run with each number of threads, even if no two of these make the same count. */
static bool crosses_ranks(const PmParting *parting, const PmParameter *parameter, const char **labels)
{
    if (parameter->kind != PM_KEY_THREADS || !parameter->numbers)
        return false;
    g_autofree double *quotients = g_new(double, parting->n_runs + 1);
    for (size_t r = 0; r < parting->n_runs; r++)
        quotients[r] = pm_parting_run(parting, r)->count / parameter->numbers[r];
    g_autoptr(PmGrouping) ranks = pm_grouping_of_numbers(quotients, parting->n_runs);
    g_autoptr(PmGrouping) threads = pm_grouping_of_texts(labels, parting->n_runs);
    g_autoptr(PmGrouping) layouts = pm_grouping_cross(ranks, threads);
    return ranks->distinct > 1 && layouts->distinct == ranks->distinct * threads->distinct;
}

/* A scheduler may spread repeats over more or fewer nodes, so in profiles only the threads always make a
 * layout. */
static void try_layout(PmParting *parting, PmParameter *parameter)
{
    bool is_total = parameter->kind <= PM_KEY_GPUS && parameter->kind != PM_KEY_THREADS && parameter->numbers;
    g_autofree const char **labels = is_total ? pm_parting_labels_by_ratio(parting, parameter)
                                              : pm_parting_labels(parting, parameter, NULL, false);
    PmKeyEvidence evidence = pm_parting_evidence(parting, labels, false);
    bool is_chosen = parting->of_rows || parameter->is_given ||
                     (parameter->kind != PM_KEY_NODES && parameter->kind != PM_KEY_LAYOUT);
    if (evidence.collides && (is_chosen || is_factor(evidence) || evidence.has_gap))
        part_by(parting, parameter, g_steal_pointer(&labels), "runs at one count are laid out differently");
    else if (evidence.varies && crosses_ranks(parting, parameter, labels))
        part_by(parting, parameter, g_steal_pointer(&labels),
                "each of its values was run with each number of ranks");
}

static bool is_pooled(const PmParameter *parameter)
{
    return parameter->is_given && parameter->role == PM_ROLE_REPEAT;
}

/* "read ratio" and "temperature" sound like results. Only several counts can show that they are
 * not. */
static bool may_be_setting(const PmParting *parting, const PmParameter *result)
{
    PmQuantity quantity = pm_measure_of(result->key).quantity;
    return result->kind == PM_KEY_RESULT && !result->is_given && quantity != PM_QUANTITY_TIME &&
           !pm_measures_speed(quantity) &&
           parting->design.points->distinct > parting->design.series->distinct;
}

static bool is_candidate(const PmParting *parting, const PmParameter *parameter)
{
    bool has_gaps = false;
    for (size_t r = 0; r < parting->n_runs; r++)
        has_gaps |= !parameter->values[r];
    return parameter->distinct + has_gaps > 1 && !parameter->makes_series && !is_pooled(parameter) &&
           parameter->role != PM_ROLE_PART &&
           (parameter->role != PM_ROLE_RESULT || may_be_setting(parting, parameter));
}

static void try_kinds(PmParting *parting, const PmKeyKind *kinds, size_t count,
                      void (*try)(PmParting *, PmParameter *))
{
    const GPtrArray *parameters = parting->study->parameters;
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < parameters->len; i++) {
            PmParameter *parameter = parameters->pdata[i];
            if (parameter->kind == kinds[k] && is_candidate(parting, parameter))
                try(parting, parameter);
            g_clear_pointer(&parting->also, g_free);
        }
}

static PmGrouping *grouping_of(const PmParting *parting, const PmParameter *parameter)
{
    return pm_grouping_of_texts(parameter->values, parting->n_runs);
}

/* What only follows a pooled key must not part the runs again: the ranks follow the threads, and the command
 * line follows the solver. */
static void allow_for_pooled(PmParting *parting, bool of_layouts, PmGrouping **points)
{
    for (size_t i = 0; i < parting->study->parameters->len; i++) {
        const PmParameter *parameter = parting->study->parameters->pdata[i];
        if (!is_pooled(parameter))
            continue;
        PmKeyKind kind = pm_key_kind(parameter->key);
        g_autoptr(PmGrouping) values = grouping_of(parting, parameter);
        if (of_layouts ? kind <= PM_KEY_LAYOUT
                       : !pm_key_is_incidental(kind) &&
                             pm_key_evidence(&parting->design, values).recurring >= MOSTLY)
            pm_parting_refine(points, values);
    }
}

static void note_layouts_and_revisions(PmParting *parting)
{
    size_t n_runs = parting->n_runs;
    for (size_t i = 0; i < parting->study->parameters->len; i++) {
        PmParameter *parameter = parting->study->parameters->pdata[i];
        if (!is_candidate(parting, parameter))
            continue;
        if (is_gpu_or_none(parameter, n_runs) && !parameter->is_given) {
            g_autofree const char **labels = pm_parting_new_labels(parting);
            for (size_t r = 0; r < n_runs; r++)
                labels[r] = pm_phrase(parameter->numbers[r] > 0 ? "with %s" : "without %s", parameter->key);
            if (!parting->study->options.pool_all)
                pm_parting_add_key(parting, parameter->key, g_steal_pointer(&labels));
        }
        bool is_layout =
            parameter->kind <= PM_KEY_LAYOUT && (parting->of_rows || parameter->kind <= PM_KEY_THREADS);
        bool dates_rows = parameter->kind == PM_KEY_MOMENT && pm_has_word(parameter->key, "date|day");
        g_autoptr(PmGrouping) grouping = is_layout || parameter->kind == PM_KEY_REVISION || dates_rows
                                             ? grouping_of(parting, parameter)
                                             : NULL;
        if (grouping && is_layout)
            pm_parting_refine(&parting->settings, grouping);
        else if (grouping && (!parting->revisions || grouping->distinct > parting->revisions->distinct)) {
            g_clear_pointer(&parting->revisions, pm_grouping_free);
            parting->revisions = g_steal_pointer(&grouping);
        }
    }
}

/* For each series, how many groups of `by` its runs fall into. */
static size_t *groups_by_series(const PmParting *parting, const PmGrouping *by)
{
    const PmGrouping *series = parting->design.series;
    g_autoptr(PmGrouping) finer = pm_grouping_cross(series, by);
    size_t *counts = g_new0(size_t, series->distinct), met = 0;
    for (size_t r = 0; r < parting->n_runs; r++) {
        counts[series->of[r]] += finer->of[r] == met;
        met += finer->of[r] == met;
    }
    return counts;
}

/* Runs at one count whose revisions differ are a history. A store may hold one beside a scaling study. */
static PmComparison choose_comparison(PmParting *parting)
{
    if (!parting->revisions)
        return PM_ACROSS_COUNTS;
    if (parting->design.points->distinct == parting->design.series->distinct)
        return PM_ACROSS_REVISIONS;
    g_autofree size_t *counts = groups_by_series(parting, parting->design.points);
    parting->in_history = g_new(bool, parting->n_runs);
    for (size_t r = 0; r < parting->n_runs; r++)
        parting->in_history[r] = counts[parting->design.series->of[r]] == 1;
    return PM_ACROSS_COUNTS;
}

static void mark_revised_series(const PmParting *parting)
{
    g_autofree size_t *revisions = groups_by_series(parting, parting->revisions);
    g_autoptr(GHashTable) revised = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < parting->n_runs; r++)
        if (revisions[parting->design.series->of[r]] > 1)
            g_hash_table_add(revised, pm_parting_run(parting, r));
    for (size_t s = 0; s < parting->study->all_series->len; s++) {
        PmSeries *series = pm_study_series(parting->study, s);
        series->revised = g_hash_table_contains(revised, series->runs->pdata[0]);
    }
}

bool pm_study_part_series(PmStudy *study, GError **error)
{
    g_auto(PmParting) parting;
    pm_parting_init(&parting, study);
    note_layouts_and_revisions(&parting);
    if (!pm_parting_add_given_keys(&parting, error))
        return false;
    if (study->options.comparison == PM_ACROSS_EITHER)
        study->options.comparison = choose_comparison(&parting);
    if (study->options.comparison == PM_ACROSS_REPEATS && parting.revisions)
        pm_parting_refine(&parting.settings, parting.revisions);
    if (!study->options.pool_all) {
        try_kinds(&parting, ORDER, G_N_ELEMENTS(ORDER), try_key);
        allow_for_pooled(&parting, false, &parting.settings);
        try_kinds(&parting, INCIDENTAL_ORDER, G_N_ELEMENTS(INCIDENTAL_ORDER), try_key);
        allow_for_pooled(&parting, true, &parting.design.points);
    }
    study->first_layout = parting.labels->len;
    if (!study->options.pool_all)
        try_kinds(&parting, LAYOUT_ORDER, G_N_ELEMENTS(LAYOUT_ORDER), try_layout);
    study->all_series = pm_series_group_crossing(study->runs, parting.labels, parting.second_labels);
    if (parting.revisions)
        mark_revised_series(&parting);
    return true;
}
