#include "mining/rules/diagnosis.h"

struct PmDiagnosis {
    PmDiagnosisOptions options;
    PmDiagnosedStudy study;
    GPtrArray *all_series;
};

void pm_diagnosis_widen(PmRequest *request)
{
    request->by_thread |= PM_FIELD(PM_EXCLUSIVE);
    request->summed |= PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS);
    request->statistics_suffice = request->count_optional = true;
    request->totals_suffice = false;
}

PmDiagnosis *pm_diagnosis_new(const PmDiagnosisOptions *options)
{
    PmDiagnosis *diagnosis = g_new(PmDiagnosis, 1);
    *diagnosis = (PmDiagnosis){.options = *options, .study = {.runs = pm_runs_new(), .has_events = true}};
    return diagnosis;
}

void pm_diagnosis_free(PmDiagnosis *diagnosis)
{
    g_clear_pointer(&diagnosis->all_series, g_ptr_array_unref);
    g_ptr_array_unref(diagnosis->study.runs);
    g_free(diagnosis);
}

bool pm_diagnosis_add(PmDiagnosis *diagnosis, PmTrial *trial, GError **error)
{
    diagnosis->study.has_events &= trial->detail != PM_DETAIL_RUN_TIME;
    return pm_runs_add(diagnosis->study.runs, trial, diagnosis->options.selection, true, error);
}

PmTable *pm_diagnosis_finish(PmDiagnosis *diagnosis, GError **error)
{
    const PmDiagnosisOptions *options = &diagnosis->options;
    PmDiagnosedStudy *study = &diagnosis->study;
    if (!pm_runs_count(study->runs, options->by, error) ||
        !(diagnosis->all_series = options->series_keys
                                      ? pm_series_group(study->runs, options->series_keys, error)
                                      : pm_series_by_experiment(study->runs)))
        return NULL;
    study->scaling = (PmScaling){.all_series = diagnosis->all_series,
                                 .selection = options->selection,
                                 .weak = options->weak,
                                 .count_label = "cores"};
    study->kind = study->runs->len == 1 ? PM_STUDY_ONE_RUN : PM_STUDY_REPEATS;
    for (size_t i = 0; i < diagnosis->all_series->len; i++)
        if (((PmSeries *)diagnosis->all_series->pdata[i])->points->len > 1)
            study->kind = PM_STUDY_SCALING;

    PmTable *table = pm_table_new("findings");
    pm_table_columns(table, PM_TEXT, "trial,rule,severity");
    pm_table_columns(table, PM_EVENT, "event");
    pm_table_columns(table, PM_NUMBER, "seconds");
    pm_table_columns(table, PM_PROSE, "evidence,advice");
    pm_table_columns(table, PM_TEXT, "command");
    return table;
}

const PmDiagnosedStudy *pm_diagnosis_study(const PmDiagnosis *diagnosis)
{
    return &diagnosis->study;
}
