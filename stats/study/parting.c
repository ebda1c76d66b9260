#include "stats/study/parting.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

void pm_parting_init(PmParting *parting, PmStudy *study)
{
    size_t n_runs = study->runs->len;
    *parting = (PmParting){.study = study,
                           .n_runs = n_runs,
                           .of_rows = pm_run_is_row(study->runs->pdata[0]),
                           .labels = g_ptr_array_new_with_free_func(g_free),
                           .second_labels = g_ptr_array_new_with_free_func(g_free),
                           .size_check = pm_size_check(study)};
    parting->design.logs = g_new(double, n_runs + 1);
    parting->design.counts = g_new(double, n_runs + 1);
    for (size_t r = 0; r < n_runs; r++) {
        parting->design.counts[r] = pm_parting_run(parting, r)->count;
        parting->design.logs[r] = log(pm_parting_run(parting, r)->value);
    }
    parting->design.series = pm_grouping_new(n_runs);
    parting->design.points = pm_grouping_of_numbers(parting->design.counts, n_runs);
    parting->settings = pm_grouping_of_numbers(parting->design.counts, n_runs);
}

void pm_parting_clear(PmParting *parting)
{
    pm_grouping_free(parting->design.series);
    pm_grouping_free(parting->design.points);
    pm_grouping_free(parting->settings);
    g_clear_pointer(&parting->revisions, pm_grouping_free);
    g_free(parting->design.logs);
    g_free(parting->design.counts);
    g_free(parting->in_history);
    g_ptr_array_unref(parting->second_labels);
    g_ptr_array_unref(parting->labels);
}

void pm_parting_refine(PmGrouping **grouping, const PmGrouping *by)
{
    g_autoptr(PmGrouping) coarse = *grouping;
    *grouping = pm_grouping_cross(coarse, by);
}

void pm_parting_add_key(PmParting *parting, const char *key, const char **labels)
{
    g_autoptr(PmGrouping) grouping = pm_grouping_of_texts(labels, parting->n_runs);
    pm_parting_refine(&parting->design.series, grouping);
    pm_parting_refine(&parting->design.points, grouping);
    pm_parting_refine(&parting->settings, grouping);
    g_ptr_array_add(parting->labels, labels);
    g_ptr_array_add(parting->second_labels, g_steal_pointer(&parting->also));
    g_ptr_array_add(parting->study->series_keys, (void *)pm_intern(key));
}

static bool add_given_key(PmParting *parting, const char *key, const char *option, GError **error)
{
    g_autofree const char **labels = pm_parting_new_labels(parting);
    for (size_t r = 0; r < parting->n_runs; r++)
        if (!(labels[r] = pm_intern(pm_run_lookup(pm_parting_run(parting, r), key, option, error))))
            return false;
    pm_parting_add_key(parting, key, g_steal_pointer(&labels));
    PmParameter *parameter = pm_parameters_find(parting->study->parameters, key);
    if (parameter) {
        pm_parameter_decide(parameter,
                            parameter->role <= PM_ROLE_REVISION ? parameter->role : PM_ROLE_VARIANT,
                            pm_phrase("you named it with %s", option));
        parameter->makes_series = true;
    }
    return true;
}

bool pm_parting_add_given_keys(PmParting *parting, GError **error)
{
    const PmStudy *study = parting->study;
    const GPtrArray *keys = study->options.series_keys;
    for (size_t k = 0; k < study->options.n_further_by; k++)
        if (!add_given_key(parting, study->options.further_by[k], "--by", error))
            return false;
    for (size_t k = 0; keys && k < keys->len; k++)
        if (!add_given_key(parting, keys->pdata[k], "--series", error))
            return false;
    PmParameter *experiment = pm_parameters_find(study->parameters, "experiment");
    if (keys || study->options.pool_all || (experiment && experiment->is_given))
        return true;
    g_autofree const char **names = pm_runs_experiments(study->runs);
    if (!*names[0])
        return true;
    pm_parting_add_key(parting, "experiment", g_steal_pointer(&names));
    if (experiment) {
        pm_parameter_decide(experiment, PM_ROLE_VARIANT, "each experiment of a store is a series");
        experiment->makes_series = true;
    }
    return true;
}

const char **pm_parting_labels(const PmParting *parting, const PmParameter *parameter, PmSimplifier simplify,
                               bool ignores_serial)
{
    const char **labels = pm_parting_new_labels(parting), *first = NULL;
    for (size_t r = 0; r < parting->n_runs; r++) {
        const char *value = parameter->values[r];
        bool goes_with_revision = parting->in_history && parting->in_history[r] &&
                                  (parameter->kind == PM_KEY_REVISION || parameter->kind == PM_KEY_COMMAND);
        if (goes_with_revision || (!value && parting->of_rows))
            labels[r] = pm_intern("");
        else if (value && !(ignores_serial && pm_names_serial_version(value)))
            labels[r] = simplify ? simplify(value, pm_parting_run(parting, r))
                        : parameter->numbers || pm_word_index(value, "true|false|yes|no|on|off") >= 0
                            ? pm_parameter_label(parameter, r)
                            : value;
        first = first || goes_with_revision ? first : labels[r];
    }
    for (size_t r = 0; r < parting->n_runs; r++)
        labels[r] = labels[r] ? labels[r] : first ? first : pm_intern("");
    return labels;
}

PmKeyEvidence pm_parting_evidence(const PmParting *parting, const char **labels, bool against_settings)
{
    g_autoptr(PmGrouping) grouping = pm_grouping_of_texts(labels, parting->n_runs);
    PmKeyEvidence evidence = pm_key_evidence(&parting->design, grouping);
    if (against_settings) {
        g_autoptr(PmGrouping) cells = pm_grouping_cross(parting->settings, grouping);
        evidence.collides = cells->distinct > parting->settings->distinct;
    }
    return evidence;
}

const char **pm_parting_labels_by_ratio(PmParting *parting, PmParameter *parameter)
{
    const char **labels = pm_parting_new_labels(parting);
    g_free(parting->also);
    parting->also = pm_parting_new_labels(parting);
    /* Runs without a size, as from another table, must not keep the others from a curve. */
    g_autofree double *lacks = g_new0(double, parting->n_runs + 1);
    for (size_t r = 0; pm_key_is_size(parameter->kind) && r < parting->n_runs; r++)
        lacks[r] = isnan(parameter->numbers[r]) != 0;
    g_autoptr(PmGrouping) by_lack = pm_grouping_of_numbers(lacks, parting->n_runs);
    const PmGrouping *series = parting->design.series;
    g_autoptr(PmGrouping) halves = pm_grouping_cross(series, by_lack);
    g_autoptr(GPtrArray) members = pm_grouping_lists(halves, NULL);
    for (size_t s = 0; s < members->len; s++)
        pm_label_by_ratio(parting->study, parameter, parting->size_check, members->pdata[s], labels,
                          parting->also);
    g_autofree bool *has_unlabelled = g_new0(bool, series->distinct + 1);
    for (size_t r = 0; r < parting->n_runs; r++)
        has_unlabelled[series->of[r]] |= lacks[r] == 0 && g_strcmp0(labels[r], "") == 0;
    for (size_t r = 0; r < parting->n_runs; r++)
        if (lacks[r] != 0 && has_unlabelled[series->of[r]])
            labels[r] = pm_phrase("without %s", parameter->key);
    return labels;
}
