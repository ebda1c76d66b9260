#include "cmd/inputs/study_input.h"
#include "cmd/inputs/trial_listing.h"
#include "stats/study/study_text.h"

static bool list_table(PmTrial **trial, void *tables, GError **error)
{
    const PmMetadata *metadata = (*trial)->metadata;
    if (!pm_metadata_get(metadata, "columns") || (*trial)->detail != PM_DETAIL_RUN_TIME)
        return pm_fail(error, "%s: is a profile and no table; leave out --show tables", (*trial)->origin);
    pm_table_text(tables, (*trial)->origin);
    for (size_t i = 1; i < pm_table_width(tables); i++) {
        const PmColumn *column = pm_table_column(tables, i);
        const char *value = pm_metadata_get(metadata, column->name);
        if (column->type == PM_NUMBER)
            pm_table_put(tables, g_ascii_strtod(value, NULL));
        else
            pm_table_text(tables, value);
    }
    return true;
}

static bool list_tables(PmInvocation *invocation, GError **error)
{
    PmTable *tables = pm_invocation_add(invocation, pm_table_new("tables"));
    pm_table_columns(tables, PM_TEXT, "file");
    pm_table_columns(tables, PM_NUMBER, "table");
    pm_table_columns(tables, PM_TEXT, "title");
    pm_table_columns(tables, PM_NUMBER, "line,rows");
    pm_table_columns(tables, PM_TEXT, "count,measure");
    pm_table_columns(tables, PM_PROSE, "columns");
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.lists_tables = request.statistics_suffice = true;
    return pm_invocation_visit(invocation, &request, list_table, tables, error);
}

static bool info_run(PmInvocation *invocation, GError **error)
{
    if (pm_invocation_shows(invocation, "tables"))
        return list_tables(invocation, error);
    if (pm_invocation_shows(invocation, "parameters")) {
        g_autoptr(PmStudy) study =
            pm_invocation_open_study(invocation, PM_ACROSS_EITHER, PM_EVENTS_UNUSED, error);
        return study && pm_invocation_add(invocation, pm_parameters_table(study));
    }
    PmTrialListing listing =
        pm_invocation_start_listing(invocation, pm_invocation_wants(invocation, "metadata"));
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.totals_suffice = pm_selection_keeps_totals(invocation->selection);
    request.statistics_suffice = request.count_optional = request.lists_failed = true;
    request.event_use = PM_EVENTS_IF_ANY;
    invocation->may_find_nothing = true;
    return pm_invocation_visit(invocation, &request, pm_list_trial, &listing, error);
}

const PmCommand pm_command_info = {
    .name = "info",
    .summary = "list trials, with their size, metrics and metadata",
    .description =
        "Lists the trials that the inputs hold. Use it to see what was found, and which keys --where, "
        "--by and --series can name.",
    .examples = "  perfmine info data/scaling\n"
                "  perfmine info data/history --where 'Version=1.1' --show metadata\n"
                "  perfmine info data/scaling --show parameters\n",
    .groups = (const PmOptionGroup *const[]){&pm_study_options, PM_ANALYSIS_OPTIONS, NULL},
    .tables =
        (const PmTableKind[]){
            {.name = "trials", .summary = "each trial's format, size, metrics, run time and rate"},
            {.name = "metadata", .summary = "each trial's keys and values"},
            {.name = "parameters", .summary = "each key's role in the study, and the reason for it"},
            {.name = "tables", .summary = "the tables in a document or a workbook, and what each measures"},
            {0},
        },
    .run = info_run,
};
