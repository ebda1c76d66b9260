#include "cmd/cli/command.h"

#include <string.h>

#include "cmd/cli/invocation.h"
#include "core/base/text.h"

#define COMMANDS(X) \
    X(pm_command_diagnose) \
    X(pm_command_info) \
    X(pm_command_profile) \
    X(pm_command_matrix) \
    X(pm_command_tree) \
    X(pm_command_timeline) \
    X(pm_command_speedup) \
    X(pm_command_efficiency) \
    X(pm_command_cost) \
    X(pm_command_breakdown) \
    X(pm_command_model) \
    X(pm_command_diff) \
    X(pm_command_regress) \
    X(pm_command_cluster) \
    X(pm_command_pca) \
    X(pm_command_correlate) \
    X(pm_command_counters) \
    X(pm_command_overhead) \
    X(pm_command_imbalance) \
    X(pm_command_gpu) \
    X(pm_command_histogram) \
    X(pm_command_scatter) \
    X(pm_command_report) \
    X(pm_command_import) \
    X(pm_command_tag) \
    X(pm_command_remove) \
    X(pm_command_export)

#define DECLARE(command) extern const PmCommand command;
#define LIST(command) &(command),
COMMANDS(DECLARE)
const PmCommand *const pm_commands[] = {COMMANDS(LIST) NULL};

const PmCommand *pm_command_named(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const PmCommand *const *command = pm_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        g_ptr_array_add(names, (void *)(*command)->name);
    }
    g_autofree char *hint = pm_suggest(name, names);
    pm_fail_usage(error, "no command '%s'; %s", name, hint);
    return NULL;
}

const PmTableKind *pm_command_table(const PmCommand *command, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const PmTableKind *table = command->tables; table->name; table++) {
        if (g_ascii_strcasecmp(table->name, name) == 0)
            return table;
        g_ptr_array_add(names, (void *)table->name);
    }
    g_autofree char *hint = pm_suggest(name, names);
    pm_fail_usage(error, "%s has no table '%s'; %s", command->name, name, hint);
    return NULL;
}

void pm_command_options(const PmCommand *command, PmOptionGroup *own, const PmOptionGroup **groups)
{
    static const PmOption none = {0};
    static const PmOptionGroup *const usual[] = {PM_ANALYSIS_OPTIONS, NULL};
    *own = (PmOptionGroup){"Options", command->options ? command->options : &none};
    size_t count = 0;
    groups[count++] = own;
    for (const PmOptionGroup *const *shared = command->groups ? command->groups : usual; *shared; shared++) {
        g_assert(count < PM_MOST_OPTION_GROUPS);
        groups[count++] = *shared;
    }
    groups[count] = NULL;
}
