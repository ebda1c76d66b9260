#include "loaders/formats/csv/timing_context.h"

#include "core/trial/trial.h"

static PmRunContext context_of(const GArray *contexts, size_t trial)
{
    return g_array_index(contexts, PmRunContext, trial);
}

static void set_unless_column(PmTrial *trial, const char *key, const char *value)
{
    if (!pm_metadata_get(trial->metadata, key))
        pm_metadata_set(trial->metadata, key, value);
}

void pm_drop_lone_summaries(GPtrArray *trials, GArray *contexts, PmSkips *skips)
{
    g_autoptr(GHashTable) rows_with = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < trials->len; t++) {
        void *label = (void *)context_of(contexts, t).summary_label;
        size_t rows = GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, label));
        g_hash_table_insert(rows_with, label, GSIZE_TO_POINTER(rows + 1));
    }
    for (unsigned t = trials->len; g_hash_table_contains(rows_with, NULL) && t-- > 0;) {
        PmRunContext context = context_of(contexts, t);
        if (!context.summary_label ||
            GPOINTER_TO_SIZE(g_hash_table_lookup(rows_with, context.summary_label)) > 1)
            continue;
        pm_skips_add(skips, PM_SKIP_SUMMARY, context.line);
        g_ptr_array_remove_index(trials, t);
        g_array_remove_index(contexts, t);
    }
}

void pm_name_sections_and_serial_runs(const GPtrArray *trials, const GArray *contexts)
{
    bool any_section = false, any_serial = false;
    for (size_t t = 0; t < trials->len; t++) {
        any_section |= context_of(contexts, t).section != context_of(contexts, 0).section;
        any_serial |= context_of(contexts, t).serial;
    }
    for (size_t t = 0; t < trials->len; t++) {
        PmRunContext context = context_of(contexts, t);
        if (any_section)
            set_unless_column(trials->pdata[t], "section", context.section ? context.section : "untitled");
        if (any_serial)
            set_unless_column(trials->pdata[t], "variant", context.serial ? "serial" : "parallel");
    }
}

void pm_name_hyperfine_variants(const GPtrArray *trials, const GPtrArray *column_names)
{
    g_autoptr(GHashTable) runs_of_setting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    for (size_t t = 0; t < trials->len; t++) {
        PmMetadata *metadata = ((PmTrial *)trials->pdata[t])->metadata;
        GString *setting = g_string_new(NULL);
        for (size_t i = 0; i < column_names->len; i++)
            if (g_str_has_prefix(column_names->pdata[i], "parameter"))
                g_string_append_printf(setting, "%p,",
                                       (void *)pm_metadata_get(metadata, column_names->pdata[i]));
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(runs_of_setting, setting->str));
        g_hash_table_insert(runs_of_setting, g_string_free(setting, false), GSIZE_TO_POINTER(earlier + 1));
        if (earlier == variants->len)
            g_ptr_array_add(variants, (void *)pm_metadata_get(metadata, "command"));
        if (variants->pdata[earlier])
            pm_metadata_set(metadata, "variant", variants->pdata[earlier]);
    }
}
