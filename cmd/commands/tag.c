#include "cmd/inputs/store_command.h"
#include "core/base/text.h"
#include "store/address.h"
#include "store/edit.h"
#include "store/reclaim.h"

static bool check_unset(const char *key, const PmLabels *labels, const GPtrArray *trials, GError **error)
{
    if (pm_is_derived_key(key))
        return pm_fail_usage(error, "--unset '%s': every trial has that key; leave it", key);
    if (pm_metadata_get(labels->pairs, key))
        return pm_fail_usage(error, "'%s' is both set and unset; keep one", key);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < trials->len; i++) {
        const PmMetadata *metadata = ((PmCatalogEntry *)trials->pdata[i])->metadata;
        if (pm_metadata_get(metadata, key))
            return true;
        pm_metadata_collect_keys(metadata, keys);
    }
    g_autofree char *hint = pm_suggest(key, keys);
    return pm_fail(error, "--unset: none of these trials has the key '%s'; %s", key, hint);
}

static void tag_trial(PmStore *store, const PmStoredTrial *listed, const PmLabels *labels,
                      const GPtrArray *unset, PmTable *changes)
{
    g_autoptr(PmStoredTrial) trial = pm_store_confirm(store, listed);
    g_autoptr(PmMetadata) pairs = pm_labels_for(labels, trial->listed.address);
    bool tagged = pairs->len;
    for (size_t i = 0; unset && i < unset->len; i++)
        tagged |= pm_tag_unset(trial->listed.metadata, unset->pdata[i]);
    pm_tags_set(trial->listed.metadata, pairs);
    PmAddress address = pm_address_complete(labels->address, trial->listed.address);
    bool renamed = !pm_address_matches(address, trial->listed.address, true);
    if (tagged || renamed)
        pm_store_relabel(store, trial, address);
    const char *unrenamed = tagged ? "tagged" : "unchanged";
    pm_changes_add(changes, address, renamed ? "renamed" : unrenamed);
}

static bool tag_run(PmInvocation *invocation, GError **error)
{
    const GPtrArray *unset = pm_option_all(invocation->arguments, "unset");
    g_autoptr(PmLabels) labels = pm_invocation_labels(invocation, error);
    if (!labels)
        return false;
    PmAddress address = labels->address;
    if (!unset && !labels->pairs->len && !labels->file && !address.app && !address.experiment &&
        !address.name)
        return pm_fail_usage(error, "tag needs a change: --set KEY=VALUE, --metadata FILE, --unset KEY, "
                                    "--app, --experiment or --name");
    g_autoptr(PmTargets) targets = pm_invocation_targets(invocation, error);
    if (!targets)
        return false;
    for (size_t i = 0; unset && i < unset->len; i++)
        if (!check_unset(unset->pdata[i], labels, targets->trials, error))
            return false;
    if (address.name && targets->trials->len > 1)
        return pm_fail_usage(
            error, "--name renames one trial, but %u are chosen; give a whole address, such as '%s'",
            targets->trials->len, ((PmCatalogEntry *)targets->trials->pdata[0])->origin);

    PmTable *changes = pm_invocation_add_changes(invocation);
    pm_store_begin_writing(targets->store);
    for (size_t i = 0; i < targets->trials->len; i++)
        tag_trial(targets->store, targets->trials->pdata[i], labels, unset, changes);
    if (!pm_store_end(targets->store, error))
        return false;
    if (labels->file)
        pm_metadata_file_warn_of_unused(labels->file);
    pm_store_reclaim(targets->store);
    return true;
}

const PmCommand pm_command_tag = {
    .name = "tag",
    .summary = "set or remove the metadata of stored trials, or rename them",
    .operands = PM_STORE_OPERANDS,
    .description =
        "Changes the stored trials that the addresses and --where choose: all of them, or on a failure none. "
        "The value that a changed or removed key had first is kept as 'KEY (recorded)'.",
    .examples = "  perfmine import tagged.db data/history --app heat\n"
                "  perfmine tag 'tagged.db:heat/history/r[6-8]' --set compiler=gcc-13\n"
                "  perfmine tag tagged.db:heat/history --experiment nightly --unset CWD\n",
    .options =
        (const PmOption[]){
            PM_WHERE_OPTION,
            {"unset", .value = "KEY", .repeats = true, .help = "take this key from the trials"},
            {"app", .value = "NAME", .help = "move them to this application"},
            {"experiment", .value = "NAME", .help = "move them to this experiment"},
            {"name", .value = "NAME", .help = "give the one trial this name"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_tag_options, &pm_listing_options, &pm_general_options, NULL},
    .tables = pm_change_tables,
    .run = tag_run,
};
