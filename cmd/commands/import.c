#include <string.h>

#include "cmd/inputs/store_command.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/trial/masking.h"
#include "loaders/io/naming.h"
#include "store/address.h"
#include "store/edit.h"
#include "store/reclaim.h"
#include "store/save.h"

typedef struct {
    const char *file;
    PmStore *store; /* made for the first trial, so that bad input leaves no empty store */
    const PmLabels *labels;
    PmAddress defaults;
    bool replace;
    PmTable *changes;
    GHashTable *taken;  /* the addresses that this command has filled */
    GHashTable *tables; /* by a timing table's path, the PmAddress of a row */
    GArray *waiting;    /* of PmSaving, which own their trials */
    size_t waiting_bytes, written;
    gint64 waiting_since;
    PmTrial *named; /* with --name, held back until it is known to be the only one */
} Import;

/* An input's own app or experiment is the default for it, as long as it can be part of an address. */
static const char *own_part(const PmTrial *trial, const char *key)
{
    const char *value = pm_metadata_get(trial->metadata, key);
    return value && *value && !strchr(value, '/') ? value : NULL;
}

static PmMetadata *metadata_to_keep(const PmTrial *trial, const char *own_name, PmAddress address)
{
    PmMetadata *kept = pm_metadata_new();
    for (size_t i = 0; i < trial->metadata->len; i++) {
        PmPair pair = pm_metadata_at(trial->metadata, i);
        int part = pm_word_index(pair.key, "app|experiment");
        if (part >= 0 && (trial->address.name || pair.value == (part ? address.experiment : address.app)))
            continue;
        if (part >= 0) {
            const char *key = pm_intern(part ? "input experiment" : "input app");
            pm_note("the input's own '%s' is kept as '%s'", pair.key, key);
            pair.key = key;
        }
        g_array_append_val(kept, pair);
    }
    pm_rename_in_metadata(kept, own_name, address.name);
    return kept;
}

/* A stored trial's tags are not part of its data, so they are passed on as tags. */
static PmMetadata *tags_of(const PmLabels *labels, const PmTrial *trial, PmAddress address)
{
    PmMetadata *tags = pm_metadata_new();
    for (size_t i = 0; trial->address.name && i < trial->metadata->len; i++)
        if (!pm_is_derived_key(pm_metadata_at(trial->metadata, i).key))
            g_array_append_val(tags, g_array_index(trial->metadata, PmPair, i));
    g_autoptr(PmMetadata) given = pm_labels_for(labels, address);
    pm_metadata_overlay(tags, given);
    return tags;
}

static bool open_store(Import *import, GError **error)
{
    if (!import->store && (import->store = pm_store_open(import->file, PM_ACCESS_CREATE, error)))
        pm_store_reclaim(import->store);
    return import->store != NULL;
}

/* A store gets shared, so it holds secrets only if the user asks for them. Either way it is the same data,
 * which the fingerprint of the other form lets a later import see. */
static PmPacked *pack_trial(PmTrial *trial, const char **other_fingerprint)
{
    PmPacked *packed = pm_pack(trial);
    g_autoptr(PmMetadata) recorded = pm_metadata_copy(trial->metadata);
    if (!pm_trial_mask_secrets(trial))
        return packed;
    *other_fingerprint = pm_pack_metadata_again(packed, pm_secrets_are_shown());
    if (pm_secrets_are_shown())
        g_array_append_vals(g_array_set_size(trial->metadata, 0), recorded->data, recorded->len);
    return packed;
}

static void clear_saving(void *data)
{
    PmSaving *saving = data;
    pm_trial_free((PmTrial *)saving->packed->trial);
    pm_packed_free(saving->packed);
    g_array_unref(saving->metadata);
    g_array_unref(saving->tags);
}

static void record_change(Import *import, const PmSaving *saving)
{
    static const char *const statuses[] = {[PM_SAVED_NEW] = "imported",
                                           [PM_SAVED_INSTEAD] = "replaced",
                                           [PM_SAVED_BEFORE] = "skipped",
                                           [PM_SAVED_RESTORED] = "restored",
                                           [PM_SAVED_MENDED] = "mended"};
    const PmTrial *trial = saving->packed->trial;
    pm_changes_add(import->changes, saving->saved.address, statuses[saving->saved.result]);
    g_hash_table_add(import->taken, pm_address_format(NULL, saving->saved.address));
    const char *line = strrchr(saving->source, ':');
    if (trial->detail == PM_DETAIL_RUN_TIME && !trial->address.name && line) {
        PmAddress *row = g_new(PmAddress, 1);
        *row = saving->saved.address;
        g_hash_table_replace(import->tables, g_strndup(saving->source, (size_t)(line - saving->source)), row);
    }
    import->written += saving->saved.result != PM_SAVED_BEFORE;
}

static bool save_waiting(Import *import, GError **error)
{
    size_t count = import->waiting->len;
    if (!count)
        return true;
    PmSaving *savings = &g_array_index(import->waiting, PmSaving, 0);
    pm_progress_stage("storing %s", savings->address.name);
    size_t saved = open_store(import, error) ? pm_store_save(import->store, savings, count, error) : 0;
    for (size_t i = 0; i < saved; i++)
        record_change(import, &savings[i]);
    g_array_set_size(import->waiting, 0);
    import->waiting_bytes = 0;
    return saved == count;
}

/* Takes the trial over. It waits for others to share a transaction with, but not for long. */
static bool store_trial(Import *import, PmTrial **given, GError **error)
{
    PmTrial *trial = *given;
    PmAddress own = {own_part(trial, "app"), own_part(trial, "experiment"),
                     trial->address.name ? trial->address.name : pm_intern(trial->name)};
    PmAddress address =
        pm_address_complete(import->labels->address, pm_address_complete(own, import->defaults));
    if (!g_hash_table_add(import->taken, pm_address_format(NULL, address)))
        return pm_fail(
            error, "%s: an earlier input is also called %s in %s/%s; import them into separate experiments",
            trial->origin, address.name, address.app, address.experiment);
    pm_progress_stage("packing %s", address.name);
    const char *other_fingerprint = NULL;
    PmPacked *packed = pack_trial(g_steal_pointer(given), &other_fingerprint);
    /* A store lists the default side. Only now, so that the fingerprint does not depend on what is a core. */
    PmResources used = trial->counts.used;
    if (trial->detail == PM_DETAIL_THREADS && (used.cores != trial->cores || used.ranks != trial->ranks))
        pm_trial_set_resources(trial, used);
    g_autofree char *path = pm_absolute_path(trial->origin);
    PmSaving saving = {packed,
                       address,
                       import->labels->address,
                       pm_shown_message(path),
                       metadata_to_keep(trial, own.name, address),
                       tags_of(import->labels, trial, address),
                       import->replace,
                       .other_fingerprint = other_fingerprint};
    saving.source = pm_intern(saving.source);
    if (!import->waiting->len)
        import->waiting_since = g_get_monotonic_time();
    g_array_append_val(import->waiting, saving);
    import->waiting_bytes += pm_saving_weight(&saving);
    return (import->waiting_bytes < PM_BYTES_A_TRANSACTION * 7 / 8 &&
            g_get_monotonic_time() - import->waiting_since < G_USEC_PER_SEC) ||
           save_waiting(import, error);
}

static bool visit_trial(PmTrial **trial, void *data, GError **error)
{
    Import *import = data;
    if (!import->labels->address.name)
        return store_trial(import, trial, error);
    if (import->named)
        return pm_fail_usage(error,
                             "--name names one trial, but the input holds %s, %s and maybe more; use "
                             "--experiment, or import one at a time",
                             import->named->name, (*trial)->name);
    import->named = g_steal_pointer(trial);
    return true;
}

/* The study that was named, or else the folder that all the trials lie in. */
static const char *default_experiment(const GPtrArray *inputs, const GPtrArray *locations)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (size_t i = 0; i < locations->len; i++) {
        const PmTrialLocation *location = locations->pdata[i];
        if (!location->listed && strcmp(location->path, "-") != 0)
            g_ptr_array_add(paths, location->path);
    }
    /* As if a trial lay directly in it. */
    g_autofree char *inside = g_build_filename(inputs->pdata[0], "trial", NULL);
    if (inputs->len == 1 && g_file_test(inputs->pdata[0], G_FILE_TEST_IS_DIR))
        g_ptr_array_add(paths, inside);
    g_autofree char *folder = pm_common_folder(paths);
    return pm_intern(folder ? folder : "default");
}

static bool import_inputs(PmInvocation *invocation, Import *import, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (size_t i = 1; i < invocation->arguments->inputs->len; i++)
        g_ptr_array_add(inputs, invocation->arguments->inputs->pdata[i]);
    g_autoptr(GPtrArray) locations = pm_invocation_discover(invocation, inputs, error);
    if (!locations)
        return false;
    import->defaults = (PmAddress){pm_intern("default"), default_experiment(inputs, locations), NULL};
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    pm_request_everything(&request);
    request.statistics_suffice = request.unmasked = request.may_spill = true;
    /* Or else a history that ends in a crash would pass the gate. */
    request.keeps_failed = true;
    g_autoptr(GError) fault = NULL;
    bool ok = pm_trial_reader_visit(&(PmTrialReader){locations, &request, invocation->conditions},
                                    visit_trial, import, &fault) &&
              (!import->named || store_trial(import, &import->named, &fault));
    if (!save_waiting(import, error))
        return false;
    if (!ok) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    GHashTableIter tables;
    g_hash_table_iter_init(&tables, import->tables);
    for (void *path, *row; !invocation->conditions->len && g_hash_table_iter_next(&tables, &path, &row);)
        pm_store_warn_of_stale_rows(import->store, path, *(PmAddress *)row, import->taken);
    return true;
}

/* STORE:APP/EXPERIMENT/TRIAL says the same as the three options. */
static char *read_target(const PmInvocation *invocation, PmLabels *labels, GError **error)
{
    const char *target = invocation->arguments->inputs->pdata[0];
    PmAddress typed;
    g_autofree char *file = pm_address_split(target, &typed);
    labels->address = pm_address_complete(labels->address, typed);
    if (invocation->arguments->inputs->len < 2 || strcmp(file, "-") == 0)
        pm_fail_usage(error,
                      "import needs a store and then its inputs, as in 'perfmine import runs.db INPUT'");
    else if (!pm_address_matches(typed, labels->address, true))
        pm_fail_usage(error, "%s disagrees with --app, --experiment or --name; give each part once", target);
    else if (pm_check_target(target, file, error))
        return g_steal_pointer(&file);
    return NULL;
}

static bool import_run(PmInvocation *invocation, GError **error)
{
    g_autoptr(PmLabels) labels =
        pm_check_lone_writer(invocation, error) ? pm_invocation_labels(invocation, error) : NULL;
    g_autofree char *file = labels ? read_target(invocation, labels, error) : NULL;
    if (!file)
        return false;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(PmSaving));
    g_array_set_clear_func(waiting, clear_saving);
    Import import = {.file = file,
                     .waiting = waiting,
                     .labels = labels,
                     .replace = pm_option_given(invocation->arguments, "replace"),
                     .changes = pm_invocation_add_changes(invocation),
                     .taken = taken,
                     .tables = tables};
    /* A file that is no store is refused before a long reading. */
    bool ok = (!g_file_test(file, G_FILE_TEST_EXISTS) || open_store(&import, error)) &&
              import_inputs(invocation, &import, error);
    pm_trial_free(import.named);
    g_clear_pointer(&import.store, pm_store_unref);
    if (ok && labels->file)
        pm_metadata_file_warn_of_unused(labels->file);
    if (!ok && import.written) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strdup_printf("%s (the %zu trial%s before it went in whole)", cause,
                                            import.written, pm_plural(import.written));
    }
    return ok;
}

const PmCommand pm_command_import = {
    .name = "import",
    .summary = "keep trials in a store: one SQLite file",
    .operands = "STORE INPUT...",
    .description =
        "Adds trials to a store, which is made if need be, with all their metrics, call paths, samples, "
        "counters and metadata. Data that is there already is skipped. Every command then takes STORE or "
        "STORE:APP/EXPERIMENT/TRIAL as an input, with shell patterns and with later parts left out.",
    .examples = "  perfmine import runs.db data/scaling --app heat --set compiler=gcc\n"
                "  perfmine import runs.db data/history --app heat --experiment nightly\n"
                "  perfmine speedup runs.db:heat/scaling\n",
    .options =
        (const PmOption[]){
            {"app", .value = "NAME", .help = "the application (default: default)"},
            {"experiment", .value = "NAME",
             .help = "the experiment (default: the folder that holds the trials)"},
            {"name", .value = "NAME", .help = "the name of the one trial (default: as info lists it)"},
            {"replace", .help = "restore what tags changed; replace other data of that name, and its tags"},
            {"by", .value = "COLUMN", .help = "a timing table's count column"},
            {"metric", 'm', "COLUMN",
             .help = "a timing table's time column; of a profile, all metrics are kept"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_tag_options, &pm_input_options, &pm_listing_options,
                                             &pm_general_options, NULL},
    .tables = pm_change_tables,
    .run = import_run,
};
