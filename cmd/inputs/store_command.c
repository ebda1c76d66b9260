#include "cmd/inputs/store_command.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "store/address.h"
#include "store/edit.h"

const PmOptionGroup pm_tag_options = {
    "Metadata",
    (const PmOption[]){
        {"set", .value = "KEY=VALUE", .repeats = true, .help = "give the trials this pair"},
        {"metadata", .value = "FILE",
         .help =
             "give them the pairs of a file: KEY=VALUE lines, JSON, or a table with a row for each trial"},
        {0},
    },
};

const PmTableKind pm_change_tables[] = {
    {.name = "trials", .summary = "each trial's address, and what was done to it"},
    {0},
};

bool pm_check_lone_writer(const PmInvocation *invocation, GError **error)
{
    return pm_process_count() == 1 ||
           pm_fail_usage(error, "%s runs on one process; use perfmine, without mpirun",
                         invocation->command->name);
}

bool pm_check_target(const char *input, const char *file, GError **error)
{
    const char *colon = input + strlen(file);
    bool has_gap =
        *colon && (!colon[1] || colon[1] == '/' || strstr(colon, "//") || g_str_has_suffix(colon, "/"));
    return !has_gap ||
           pm_fail_usage(error, "%s: a part of the address is empty; is a variable not set? Write * for all",
                         input);
}

bool pm_is_derived_key(const char *key)
{
    return pm_word_index(key, "app|experiment|trial|cores|ranks") >= 0;
}

static bool read_pair(const char *text, PmMetadata *pairs, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) < 2 || !*g_strstrip(parts[0]))
        return pm_fail_usage(error, "--set '%s': write KEY=VALUE, such as compiler=gcc", text);
    const char *key = parts[0], *value = g_strstrip(parts[1]), *earlier = pm_metadata_get(pairs, key);
    if (pm_is_recorded_key(key))
        return pm_fail_usage(error, "--set '%s': that keeps what a tag replaced; set the key without it",
                             key);
    if (pm_is_derived_key(key))
        return pm_fail_usage(error, "--set '%s': %s", text,
                             pm_word_index(key, "cores|ranks") >= 0
                                 ? "that is counted from the threads; set another key, and use it with --by"
                                 : "that is part of the address; use --app, --experiment or --name");
    if (earlier && strcmp(earlier, value) != 0)
        return pm_fail_usage(error, "--set gives '%s' two values; keep one", key);
    pm_metadata_set(pairs, key, value);
    return true;
}

PmLabels *pm_invocation_labels(const PmInvocation *invocation, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    g_autoptr(PmLabels) labels = g_new(PmLabels, 1);
    *labels = (PmLabels){{pm_intern(pm_option_text(arguments, "app")),
                          pm_intern(pm_option_text(arguments, "experiment")),
                          pm_intern(pm_option_text(arguments, "name"))},
                         .pairs = pm_metadata_new()};
    const GPtrArray *pairs = pm_option_all(arguments, "set");
    for (size_t i = 0; pairs && i < pairs->len; i++)
        if (!read_pair(pairs->pdata[i], labels->pairs, error))
            return NULL;
    const char *file = pm_option_text(arguments, "metadata");
    if (!pm_address_check(labels->address, error) ||
        (file && !(labels->file = pm_metadata_file_read(file, error))))
        return NULL;
    return g_steal_pointer(&labels);
}

void pm_labels_free(PmLabels *labels)
{
    g_array_unref(labels->pairs);
    g_clear_pointer(&labels->file, pm_metadata_file_free);
    g_free(labels);
}

/* A table may name a trial in any of the ways that info does; the longest counts. */
static void apply_file(PmMetadataFile *file, PmAddress address, PmMetadata *pairs)
{
    g_autofree char *whole = pm_address_format(NULL, address);
    const char *name = whole;
    for (int dropped = 0; dropped < 2 && !pm_metadata_file_has_row(file, name); dropped++)
        name = strchr(name, '/') + 1;
    pm_metadata_file_apply(file, name, pairs);
}

PmMetadata *pm_labels_for(const PmLabels *labels, PmAddress address)
{
    g_autoptr(PmMetadata) from_file = pm_metadata_new();
    if (labels->file)
        apply_file(labels->file, address, from_file);
    PmMetadata *pairs = pm_metadata_new();
    for (size_t i = 0; i < from_file->len; i++) {
        PmPair pair = pm_metadata_at(from_file, i);
        if (pm_is_derived_key(pair.key))
            pm_warn("--metadata: '%s' is left out, as it comes from a trial's address or threads; call it "
                    "something else to keep it",
                    pair.key);
        else if (!pm_metadata_get(labels->pairs, pair.key))
            g_array_append_val(pairs, pair);
    }
    return g_array_append_vals(pairs, labels->pairs->data, labels->pairs->len);
}

/* One transaction makes the change, and cannot span two files. */
static char *find_common_store(const PmInvocation *invocation, GError **error)
{
    const GPtrArray *inputs = invocation->arguments->inputs;
    g_autofree char *first = pm_address_split(inputs->pdata[0], &(PmAddress){0});
    for (size_t i = 0; i < inputs->len; i++) {
        g_autofree char *file = pm_address_split(inputs->pdata[i], &(PmAddress){0});
        if (!pm_check_target(inputs->pdata[i], file, error))
            return NULL;
        if (g_file_test(file, G_FILE_TEST_EXISTS) && !pm_is_store_file(file)) {
            pm_fail(error, "%s: is no store%s, and %s changes only those; make one with 'perfmine import'",
                    file, pm_is_sqlite_file(file) ? " but the file of another program" : "",
                    invocation->command->name);
            return NULL;
        }
        if (strcmp(file, first) != 0) {
            pm_fail_usage(error, "%s changes one store at a time, but got %s and %s",
                          invocation->command->name, first, file);
            return NULL;
        }
    }
    return g_steal_pointer(&first);
}

PmTargets *pm_invocation_targets(PmInvocation *invocation, GError **error)
{
    g_autoptr(PmTargets) targets = g_new0(PmTargets, 1);
    g_autofree char *file =
        pm_check_lone_writer(invocation, error) ? find_common_store(invocation, error) : NULL;
    bool ok =
        file &&
        (targets->locations = pm_invocation_discover(invocation, invocation->arguments->inputs, error)) &&
        (targets->trials = pm_trial_reader_entries(
             &(PmTrialReader){.locations = targets->locations, .conditions = invocation->conditions},
             error)) &&
        (targets->store = pm_store_open(file, PM_ACCESS_WRITE, error));
    return ok ? g_steal_pointer(&targets) : NULL;
}

void pm_targets_free(PmTargets *targets)
{
    g_clear_pointer(&targets->store, pm_store_unref);
    g_clear_pointer(&targets->trials, g_ptr_array_unref);
    g_clear_pointer(&targets->locations, g_ptr_array_unref);
    g_free(targets);
}

PmTable *pm_invocation_add_changes(PmInvocation *invocation)
{
    PmTable *changes = pm_invocation_add(invocation, pm_table_new(pm_change_tables->name));
    pm_table_columns(changes, PM_TEXT, "app,experiment,trial,status");
    return changes;
}

void pm_changes_add(PmTable *changes, PmAddress address, const char *status)
{
    const char *cells[] = {address.app, address.experiment, address.name, status};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        pm_table_text(changes, pm_shown_message(cells[i]));
}
