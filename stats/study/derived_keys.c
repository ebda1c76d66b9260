#include "stats/study/derived_keys.h"

#include <math.h>
#include <string.h>

#include "core/base/phrases.h"

static bool equals_count(const PmStudy *study, const PmParameter *parameter)
{
    for (size_t r = 0; parameter->numbers && r < study->runs->len; r++) {
        const PmRunSummary *run = study->runs->pdata[r];
        if (parameter->numbers[r] != run->count && parameter->numbers[r] != run->ranks)
            return false;
    }
    return parameter->numbers && parameter->distinct > 1;
}

/* As zones_per_gpu is beside the rate zones. */
static bool is_share_of_measure(const PmStudy *study, const PmParameter *parameter)
{
    for (size_t r = 0; parameter->numbers && r < study->runs->len; r++) {
        const PmRunSummary *run = study->runs->pdata[r];
        if (!pm_run_is_row(run) || !(fabs(parameter->numbers[r] * run->count / run->time - 1) < 0.01))
            return false;
    }
    return parameter->numbers && parameter->distinct > 1;
}

static void mark_count(const PmStudy *study, PmParameter *parameter)
{
    const PmRunSummary *first = study->runs->pdata[0];
    g_auto(GStrv) factors = g_strsplit(
        pm_run_is_row(first) && first->count_name ? first->count_name : study->count_label, "*", -1);
    for (char **factor = factors; *factor; factor++)
        parameter->is_count |= g_ascii_strcasecmp(*factor, parameter->key) == 0;
    if (parameter->is_count && !(parameter->is_given && parameter->role == PM_ROLE_REPEAT)) {
        parameter->reason = factors[1] ? "it is a factor of the count" : "it is the count";
        parameter->role = pm_key_is_size(parameter->kind) ? PM_ROLE_SIZE : PM_ROLE_RESOURCE;
        parameter->kind = factors[1] ? parameter->kind : PM_KEY_CIRCUMSTANCE;
    } else if (parameter->role != PM_ROLE_RESOURCE && parameter->role <= PM_ROLE_VARIANT &&
               !parameter->is_given && equals_count(study, parameter)) {
        pm_parameter_decide(parameter, PM_ROLE_RESOURCE, "it is equal to the count or the ranks");
        parameter->kind = PM_KEY_RANKS;
    } else if (parameter->role != PM_ROLE_RESULT && !parameter->is_given &&
               is_share_of_measure(study, parameter)) {
        pm_parameter_decide(parameter, PM_ROLE_RESULT, "it is the measure divided by the count");
        parameter->kind = PM_KEY_RESULT;
    }
}

static void add_worked_out(PmStudy *study, const char *key, PmKeyKind kind, const double *numbers,
                           const char *reason)
{
    pm_parameters_add_numbers(study->parameters, key, kind, numbers, study->runs->len)->reason = reason;
}

/* The size that nx, ny and nz make together. */
static void add_product_of_extents(PmStudy *study)
{
    g_autofree double *product = g_new(double, study->runs->len + 1);
    const char *key = NULL;
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *extent = study->parameters->pdata[i];
        if (extent->kind != PM_KEY_EXTENT)
            continue;
        for (size_t r = 0; r < study->runs->len; r++)
            product[r] = extent->numbers[r] * (key ? product[r] : 1);
        key = key ? pm_phrase("%s*%s", key, extent->key) : extent->key;
    }
    if (key && strchr(key, '*'))
        add_worked_out(study, key, PM_KEY_SIZE, product, "it is the product of the extents");
    else if (key)
        pm_parameters_find(study->parameters, key)->kind = PM_KEY_SIZE;
}

/* The extents would part the runs again. */
static void pool_extents_of_product(const PmStudy *study, const PmParameter *product)
{
    g_auto(GStrv) factors = g_strsplit(product->key, "*", -1);
    for (char **factor = factors; product->is_given && product->role == PM_ROLE_REPEAT && *factor; factor++) {
        PmParameter *extent = pm_parameters_find(study->parameters, *factor);
        if (extent && extent->kind == PM_KEY_EXTENT) {
            pm_parameter_decide(extent, PM_ROLE_REPEAT, product->reason);
            extent->is_given = true;
        }
    }
}

static const PmParameter *find_workers(const PmStudy *study, PmKeyKind kind)
{
    for (size_t i = 0; i < study->parameters->len; i++) {
        const PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->kind == kind && parameter->numbers)
            return parameter;
    }
    return NULL;
}

/* A size per rank stays level in a strong study too, if it is the threads that grow. So where its workers are
 * not what is counted, the total decides. */
static void add_total_of_share(PmStudy *study, PmParameter *share)
{
    const PmParameter *workers = find_workers(study, pm_worker_of_size(share->key));
    g_autofree double *total = g_new(double, study->runs->len + 1);
    bool are_counted = true;
    for (size_t r = 0; workers && r < study->runs->len; r++) {
        const PmRunSummary *run = study->runs->pdata[r], *first = study->runs->pdata[0];
        are_counted &= workers->numbers[r] * first->count == workers->numbers[0] * run->count;
        total[r] = share->numbers[r] * workers->numbers[r];
    }
    if (are_counted)
        return;
    const char *key = pm_phrase("%s*%s", share->key, workers->key);
    add_worked_out(study, key, PM_KEY_SIZE, total, "it is the size of all workers together");
    pm_parameter_decide(share, PM_ROLE_RESULT, pm_phrase("%s is the size that counts", key));
}

static void add_threads_per_rank(PmStudy *study)
{
    for (size_t i = 0; i < study->parameters->len; i++)
        if (((PmParameter *)study->parameters->pdata[i])->kind == PM_KEY_THREADS)
            return;
    g_autofree double *threads = g_new(double, study->runs->len + 1);
    bool is_hybrid = false, of_cores = pm_key_kind(study->count_label) == PM_KEY_CORES;
    for (size_t r = 0; r < study->runs->len; r++) {
        const PmRunSummary *run = study->runs->pdata[r];
        threads[r] = of_cores || !pm_run_is_row(run) ? run->cores / run->ranks : NAN;
        is_hybrid |= threads[r] > 1 && isfinite(threads[r]);
    }
    bool of_gpus = ((const PmRunSummary *)study->runs->pdata[0])->workers != NULL;
    const char *key = of_gpus ? "gpus_per_rank" : "threads";
    if (is_hybrid && !pm_parameters_find(study->parameters, key))
        add_worked_out(study, key, of_gpus ? PM_KEY_GPUS_PER_RANK : PM_KEY_THREADS, threads,
                       of_gpus ? "it is the GPUs per rank" : "it is the cores per rank");
}

bool pm_study_work_out_keys(PmStudy *study, GError **error)
{
    for (size_t i = 0; i < study->parameters->len; i++)
        mark_count(study, study->parameters->pdata[i]);
    size_t recorded = study->parameters->len;
    add_product_of_extents(study);
    for (size_t i = recorded; i < study->parameters->len; i++)
        mark_count(study, study->parameters->pdata[i]);
    for (size_t i = 0; i < recorded; i++) {
        PmParameter *parameter = study->parameters->pdata[i];
        if (parameter->kind == PM_KEY_SIZE_PER_WORKER && parameter->numbers)
            add_total_of_share(study, parameter);
    }
    add_threads_per_rank(study);
    if (!pm_parameters_finish_roles(study->parameters, study->options.roles, study->runs->len, error))
        return false;
    for (size_t i = recorded; i < study->parameters->len; i++)
        pool_extents_of_product(study, study->parameters->pdata[i]);
    return true;
}
