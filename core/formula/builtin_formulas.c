#include "core/formula/builtin_formulas.h"

#include "core/base/text.h"

/* Processors offer different counters, so a name has several definitions, the best first. */
static const struct {
    const char *name, *definition;
} builtin[] = {
    {"mflops", "PAPI_FP_OPS/time/1e6"},
    {"mflops", "(PAPI_DP_OPS+PAPI_SP_OPS)/time/1e6"},
    {"mflops", "PAPI_DP_OPS/time/1e6"},
    {"mflops", "PAPI_SP_OPS/time/1e6"},
    {"mflops", "PAPI_FP_INS/time/1e6"},
    {"ipc", "PAPI_TOT_INS/PAPI_TOT_CYC"},
    {"l1_miss_ratio", "PAPI_L1_DCM/PAPI_L1_DCA"},
    {"l1_miss_ratio", "PAPI_L1_TCM/PAPI_L1_TCA"},
    {"l1_miss_ratio", "PAPI_L1_DCM/PAPI_LST_INS"},
    {"l1_miss_ratio", "PAPI_L1_DCM/(PAPI_LD_INS+PAPI_SR_INS)"},
    {"l2_miss_ratio", "PAPI_L2_DCM/PAPI_L2_DCA"},
    {"l2_miss_ratio", "PAPI_L2_TCM/PAPI_L2_TCA"},
    {"l2_miss_ratio", "PAPI_L2_DCM/PAPI_L1_DCM"},
    {"l2_miss_ratio", "PAPI_L2_TCM/PAPI_L1_TCM"},
    {"l3_miss_ratio", "PAPI_L3_TCM/PAPI_L3_TCA"},
    {"l3_miss_ratio", "PAPI_L3_DCM/PAPI_L3_DCA"},
    {"l3_miss_ratio", "PAPI_L3_TCM/PAPI_L2_TCM"},
    {"l1_mpki", "1000*PAPI_L1_DCM/PAPI_TOT_INS"},
};

void pm_builtin_formula_names(GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builtin); i++)
        if (!i || !g_str_equal(builtin[i].name, builtin[i - 1].name))
            g_ptr_array_add(names, (void *)builtin[i].name);
}

bool pm_is_builtin_formula(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builtin); i++)
        if (g_ascii_strcasecmp(builtin[i].name, name) == 0)
            return true;
    return false;
}

/* Lists the operands that the trial lacks, and the value of TAU_METRICS that records all. */
static GPtrArray *find_missing(const PmTrial *trial, const char *definition, GString *setting)
{
    GPtrArray *missing = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = g_strsplit_set(definition, "()+*/", -1);
    g_string_assign(setting, "TIME");
    for (char **word = words; *word; word++) {
        if (g_ascii_isalpha(**word) && !pm_trial_find_metric(trial, *word, NULL))
            g_ptr_array_add(missing, g_strdup(*word));
        if (g_str_has_prefix(*word, "PAPI_"))
            g_string_append_printf(setting, ":%s", *word);
    }
    return missing;
}

const char *pm_builtin_formula(const PmTrial *trial, const char *name, GError **error)
{
    g_autoptr(GString) setting = g_string_new(NULL);
    size_t nearest = 0, fewest = SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(builtin); i++) {
        if (g_ascii_strcasecmp(builtin[i].name, name) != 0)
            continue;
        g_autoptr(GPtrArray) missing = find_missing(trial, builtin[i].definition, setting);
        if (missing->len < fewest) {
            fewest = missing->len;
            nearest = i;
        }
    }
    if (!fewest)
        return builtin[nearest].definition;
    g_autoptr(GPtrArray) missing = find_missing(trial, builtin[nearest].definition, setting);
    g_autofree char *list = pm_join_some(missing, missing->len);
    pm_fail(error,
            "%s: has no %s for %s, which is %s; record with TAU_METRICS=%s, or Score-P's SCOREP_METRIC_PAPI",
            trial->origin, list, builtin[nearest].name, builtin[nearest].definition, setting->str);
    return NULL;
}
