#include "cmd/inputs/diagnosis_input.h"
#include "core/base/notes.h"

static bool add_trial(PmTrial **trial, void *diagnosis, GError **error)
{
    return pm_diagnosis_add(diagnosis, *trial, error);
}

static bool diagnose_run(PmInvocation *invocation, GError **error)
{
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    g_autoptr(PmDiagnosis) diagnosis = pm_invocation_new_diagnosis(invocation, &request, error);
    if (!diagnosis)
        return false;
    PmTable *findings = pm_invocation_visit(invocation, &request, add_trial, diagnosis, error)
                            ? pm_diagnosis_finish(diagnosis, error)
                            : NULL;
    if (!findings)
        return false;
    pm_invocation_add(invocation, findings);
    if (!pm_table_height(findings))
        pm_note("no rule found anything to fix; %s", pm_diagnosis_study(diagnosis)->has_events
                                                         ? "'perfmine profile' shows where the time goes"
                                                         : "profiles would tell more than run times");
    return true;
}

const PmCommand pm_command_diagnose = {
    .name = "diagnose",
    .summary = "say what to fix first, and how many seconds it could win",
    .description =
        "Runs the analyses that fit the input: one run, repeats, a scaling study or a history. Lists causes, "
        "ranked by the seconds that could be won, each with its evidence, advice and the command that shows "
        "it. No second is counted twice. A study is judged at its largest count, and a history at its latest "
        "run.",
    .examples = "  perfmine diagnose data/scaling --plot findings.svg\n"
                "  perfmine diagnose data/scaling/p64 --exclude MPI_Finalize\n"
                "  perfmine diagnose data/history\n",
    .options =
        (const PmOption[]){
            {"order", .value = "KEY", .help = "the runs are a history, in the order of this metadata key"},
            {0},
        },
    .groups =
        (const PmOptionGroup *const[]){&pm_study_options, &pm_input_options, &pm_study_selection_options,
                                       &pm_output_options, &pm_plot_options, &pm_general_options, NULL},
    .tables =
        (const PmTableKind[]){
            {"findings", "each cause with its severity, seconds, evidence, advice and command",
             pm_plot_findings},
            {0},
        },
    .formats =
        (const PmTableFormat[]){
            {"findings", {"table", "txt", pm_write_findings}},
            {0},
        },
    .run = diagnose_run,
};
