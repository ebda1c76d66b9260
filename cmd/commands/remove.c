#include "cmd/inputs/store_command.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "store/edit.h"
#include "store/reclaim.h"

static bool remove_run(PmInvocation *invocation, GError **error)
{
    g_autoptr(PmTargets) targets = pm_invocation_targets(invocation, error);
    if (!targets)
        return false;
    const GPtrArray *trials = targets->trials;
    bool only_lists = pm_option_given(invocation->arguments, "dry-run");
    if (!only_lists && trials->len > 1 && !pm_option_given(invocation->arguments, "yes")) {
        pm_warn("nothing was removed; add --yes to remove these %u trials", trials->len);
        invocation->status = PM_ERROR_USAGE;
        only_lists = true;
    }
    PmTable *changes = pm_invocation_add_changes(invocation);
    for (size_t i = 0; i < trials->len; i++)
        pm_changes_add(changes, ((PmCatalogEntry *)trials->pdata[i])->address,
                       only_lists ? "would be removed" : "removed");
    if (only_lists)
        return true;

    pm_progress_stage("removing");
    pm_store_begin_writing(targets->store);
    for (size_t i = 0; i < trials->len; i++) {
        g_autoptr(PmStoredTrial) trial = pm_store_confirm(targets->store, trials->pdata[i]);
        pm_store_retire(targets->store, trial->id);
    }
    if (!pm_store_end(targets->store, error))
        return false;
    pm_store_reclaim(targets->store);
    return true;
}

const PmCommand pm_command_remove = {
    .name = "remove",
    .summary = "delete trials from a store",
    .operands = PM_STORE_OPERANDS,
    .description =
        "Lists and deletes the stored trials that the addresses and --where choose, and shrinks the file. "
        "More than one trial is only listed, unless --yes is given.",
    .examples = "  perfmine import old.db data/history --app heat\n"
                "  perfmine remove old.db:heat/history/r1\n"
                "  perfmine remove old.db --where 'Version<1.1' --yes\n",
    .options =
        (const PmOption[]){
            PM_WHERE_OPTION,
            {"yes", 'y', .help = "delete more than one trial"},
            {"dry-run", .help = "only list what would be deleted"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_listing_options, &pm_general_options, NULL},
    .tables = pm_change_tables,
    .run = remove_run,
};
