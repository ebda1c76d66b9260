#include "cmd/inputs/diagnosis_input.h"

#include "core/base/text.h"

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

const PmOptionGroup pm_study_options = {
    "Study",
    (const PmOption[]){
        {"weak", .help = "the problem grows with the count"},
        {"strong", .help = "the problem is the same at every count, whatever the runs suggest"},
        {"by", .value = "COUNT",
         .help = "what to count: cores (default), ranks, nodes, name (the number in the trials' names), a "
                 "metadata key, or a timing table's column"},
        {"series", .value = "KEY", .repeats = true, .help = "judge each value of this key or column apart"},
        {0},
    },
};

/* The input options, as they were typed. */
static GPtrArray *input_words(const PmArguments *arguments)
{
    GPtrArray *words = g_ptr_array_new();
    for (const PmOption *option = pm_input_options.options; option->name; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        const GPtrArray *values = pm_option_all(arguments, option->name);
        if (!option->value && pm_option_given(arguments, option->name))
            g_ptr_array_add(words, (void *)pm_intern(name));
        for (size_t i = 0; option->value && values && i < values->len; i++) {
            g_ptr_array_add(words, (void *)pm_intern(name));
            g_ptr_array_add(words, values->pdata[i]);
        }
    }
    return words;
}

PmDiagnosis *pm_invocation_new_diagnosis(const PmInvocation *invocation, PmRequest *request, GError **error)
{
    if (pm_option_given(invocation->arguments, "weak") && pm_option_given(invocation->arguments, "strong")) {
        pm_fail_usage(error, "--weak and --strong contradict each other; give one");
        return NULL;
    }
    g_autoptr(GPtrArray) words = input_words(invocation->arguments);
    PmDiagnosisOptions options = {.options = words,
                                  .selection = invocation->selection,
                                  .weak = pm_option_given(invocation->arguments, "weak"),
                                  .strong = pm_option_given(invocation->arguments, "strong"),
                                  .by = pm_option_text(invocation->arguments, "by"),
                                  .series_keys = pm_option_all(invocation->arguments, "series"),
                                  .inputs = invocation->arguments->inputs};
    request->count_column = options.by;
    pm_diagnosis_widen(request);
    return pm_diagnosis_new(&options);
}
