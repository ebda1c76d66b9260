#include "cmd/diagnosis_input.h"

const PmOptionGroup pm_study_options = {
    "Study",
    (const PmOption[]){
        {"weak", .help = "the problem grows with the count"},
        {"by", .value = "COUNT",
         .help = "what to count: cores (default), ranks, nodes, name (the number in the trials' names), a "
                 "metadata key, or a timing table's column"},
        {"series", .value = "KEY", .repeats = true, .help = "judge each value of this key or column apart"},
        {0},
    },
};

PmDiagnosis *pm_call_new_diagnosis(const PmCall *call, PmRequest *request)
{
    PmDiagnosisOptions options = {.selection = call->selection,
                                  .weak = pm_option_given(call->arguments, "weak"),
                                  .by = pm_option_text(call->arguments, "by"),
                                  .series_keys = pm_option_all(call->arguments, "series"),
                                  .inputs = call->arguments->inputs};
    request->count_column = options.by;
    pm_diagnosis_widen(request);
    return pm_diagnosis_new(&options);
}
