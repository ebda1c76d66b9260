#include "stats/compare/observations.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/base/text.h"
#include "stats/compare/spread.h"
#include "stats/numeric/change_points.h"

/* In seconds. The same commit is measured anew the next night. */
#define LONGEST_SESSION (12 * 3600)

/* How much less sure the median of normal values is than their mean. */
#define MEDIAN_ERROR 1.2533

enum {
    FEWEST_VERSIONS = 6 /* fewer are rather the eras of a history than its steps */
};

static int most_telling_first(const void *a, const void *b)
{
    const PmParameter *left = *(PmParameter *const *)a, *right = *(PmParameter *const *)b;
    int order = pm_key_names_commit(right->key) - pm_key_names_commit(left->key);
    return order ? order : (left->distinct < right->distinct) - (left->distinct > right->distinct);
}

GPtrArray *pm_revision_keys(const PmStudy *study, const char *order)
{
    GPtrArray *keys = g_ptr_array_new();
    for (size_t i = 0; i < study->parameters->len; i++) {
        PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->kind == PM_KEY_REVISION && parameter->distinct > 1 && !parameter->makes_series)
            g_ptr_array_add(keys, parameter);
    }
    g_ptr_array_sort(keys, most_telling_first);
    for (size_t k = 0; k < keys->len; k++)
        keys->pdata[k] = (void *)((PmParameter *)keys->pdata[k])->key;
    if (order && g_ascii_strcasecmp(order, "trial") != 0 && pm_key_kind(order) != PM_KEY_MOMENT)
        g_ptr_array_insert(keys, 0, (void *)order);
    return keys;
}

static GPtrArray *add_observation(GPtrArray *observations)
{
    g_ptr_array_add(observations, g_ptr_array_new());
    return observations->pdata[observations->len - 1];
}

static char *revision_of(const PmRunSummary *run, const GPtrArray *keys)
{
    GString *revision = g_string_new(NULL);
    for (size_t k = 0; k < keys->len; k++) {
        const char *value = pm_metadata_get(run->metadata, keys->pdata[k]);
        if (value)
            g_string_append_printf(revision, "%zu=%s\n", k, value);
    }
    if (!revision->len && run->from_table && run->moment != 0)
        g_string_printf(revision, "%.17g", run->moment);
    return g_string_free(revision, !revision->len);
}

GPtrArray *pm_observations_new(const GPtrArray *runs, const GPtrArray *revision_keys, const char *order)
{
    GPtrArray *observations = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) latest_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t r = 0; r < runs->len; r++) {
        PmRunSummary *run = runs->pdata[r];
        char *revision = revision_of(run, revision_keys);
        GPtrArray *observation = revision ? g_hash_table_lookup(latest_of, revision) : NULL;
        if (!observation ||
            fabs(run->moment - ((PmRunSummary *)observation->pdata[0])->moment) >= LONGEST_SESSION)
            observation = add_observation(observations);
        g_ptr_array_add(observation, run);
        if (revision)
            g_hash_table_insert(latest_of, revision, observation);
    }
    const char *key = revision_keys->len ? revision_keys->pdata[0] : NULL;
    bool by_version = key && key != order && pm_has_word(key, "version|compilerversion|tag|release");
    if (observations->len < (by_version ? FEWEST_VERSIONS : PM_FEWEST_FOR_CHANGE_POINTS)) {
        g_ptr_array_set_size(observations, 0);
        for (size_t r = 0; r < runs->len; r++)
            g_ptr_array_add(add_observation(observations), runs->pdata[r]);
    }
    return observations;
}

void pm_observations_take_medians(const GPtrArray *observations, double *values)
{
    double *own = values;
    for (size_t i = 0; i < observations->len; i++) {
        size_t count = ((GPtrArray *)observations->pdata[i])->len;
        values[i] = isfinite(gsl_stats_mean(own, 1, count)) ? gsl_stats_median(own, 1, count) : NAN;
        own += count;
    }
}

double pm_observation_error(const GPtrArray *runs)
{
    size_t count = runs->len;
    g_autofree double *values = g_new(double, count), *work = g_new(double, count);
    for (size_t r = 0; r < count; r++)
        values[r] = ((PmRunSummary *)runs->pdata[r])->value;
    PmSample sample = pm_run_own_sample(runs->pdata[0]);
    if (count > 1) {
        double deviation = MEDIAN_ERROR * gsl_stats_mad(values, 1, count, work);
        sample = (PmSample){count, gsl_stats_median(values, 1, count), deviation};
    }
    double error = sample.deviation / sample.mean / sqrt((double)sample.size);
    return isfinite(error) ? error : 0;
}
