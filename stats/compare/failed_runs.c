#include "stats/compare/failed_runs.h"

#include "core/base/phrases.h"
#include "core/base/text.h"

static bool is_among(const char *key, const GPtrArray *keys)
{
    for (size_t k = 0; k < keys->len; k++)
        if (g_ascii_strcasecmp(key, keys->pdata[k]) == 0)
            return true;
    return false;
}

const char *pm_run_series_name(const PmRunSummary *run, const GPtrArray *series_keys)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < run->metadata->len; i++) {
        PmPair pair = pm_metadata_at(run->metadata, i);
        /* A benchmark that has never given a result makes no series. */
        if (is_among(pair.key, series_keys) || (run->from_table && pm_column_names_benchmark(pair.key)))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", pair.value);
    }
    return pm_intern(text->str);
}

const char *pm_run_signature(const PmRunSummary *run, const GPtrArray *series_keys)
{
    return pm_phrase("%.17g %s", run->cores, pm_run_series_name(run, series_keys));
}

GPtrArray *pm_study_last_failures(const PmStudy *study)
{
    GPtrArray *failures = g_ptr_array_new();
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    size_t good = study->runs->len;
    for (size_t r = study->given->len; study->runs->len < study->given->len && r-- > 0;) {
        PmRunSummary *run = study->given->pdata[r];
        bool has_failed = !good || run != study->runs->pdata[good - 1];
        /* A log that ends before it tells its cores could be of any series, so any later run makes up for it.
         */
        if (has_failed && run->cores == 0 && pm_run_is_report(run) && good < study->runs->len)
            continue;
        good -= !has_failed;
        if (g_hash_table_add(met, (void *)pm_run_signature(run, study->series_keys)) && has_failed)
            g_ptr_array_add(failures, run);
    }
    return failures;
}
