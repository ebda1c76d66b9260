#include "cmd/inputs/diagnosis_input.h"

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/log/catalog.h"

const PmOptionGroup pm_study_selection_options = {
    "Selection",
    (const PmOption[]){
        {"metric", 'm', "NAME",
         .help = "a metric, or a timing table's time column (default: wall-clock time)"},
        {"exclude", .value = "RE", .repeats = true, .help = "drop these events, from a thread's time too"},
        PM_RENAME_OPTION,
        PM_CATEGORY_OPTION,
        PM_THREAD_OPTIONS,
        {0},
    },
};

static void add_options(const void *invocation, const char *command, const char *withheld, GString *line)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    bool compares = pm_word_index(command, "speedup|efficiency|breakdown|diagnose|regress|diff|info") >= 0;
    pm_invocation_pass_on(invocation, pm_command_named(command, NULL),
                          pm_phrase("decimal-comma|%s|%s", withheld, compares ? "" : PM_STUDY_OPTION_NAMES),
                          words);
    for (size_t i = 0; i < words->len; i++)
        g_string_append_printf(line, " %s", pm_quoted(words->pdata[i]));
}

PmDiagnosis *pm_invocation_new_diagnosis(PmInvocation *invocation, PmRequest *request, GError **error)
{
    PmDiagnosisOptions options = {.selection = invocation->selection,
                                  .order = pm_option_text(invocation->arguments, "order"),
                                  .inputs = invocation->arguments->inputs,
                                  .add_options = add_options,
                                  .data = invocation,
                                  .advise = pm_log_advice};
    if (!pm_invocation_study_options(invocation, PM_ACROSS_EITHER, &options.study, error))
        return NULL;
    pm_diagnosis_widen(request);
    request->time.slices = PM_DEFAULT_SLICES;
    return pm_diagnosis_new(&options);
}
