#include "loaders/build/builder_pool.h"

#include "core/parallel/processes.h"
#include "core/trial/trial_gather.h"

/* The fields, the metadata, the metrics with their kinds and divisors, and the branch. */
#define PART_FORMAT "(ua(ayay)a(ayud)@" PM_BRANCH_TYPE ")"
#define PART_TYPE "(ua(ayay)a(ayud)" PM_BRANCH_TYPE ")"

typedef struct {
    size_t threads;
    int lowest, highest; /* of their ranks */
} Span;

static bool find_share(const PmTrialBuilder *part, PmRowRange *share)
{
    Span *own = g_new(Span, 1);
    *own = (Span){part ? part->threads->len : 0, G_MAXINT, G_MININT};
    for (size_t i = 0; i < own->threads; i++) {
        int rank = ((PmBuilderThread *)part->threads->pdata[i])->id.rank;
        *own = (Span){own->threads, MIN(own->lowest, rank), MAX(own->highest, rank)};
    }
    *share = (PmRowRange){.count = own->threads, .spread = true};
    g_autofree Span *all = pm_processes_join(own, 1, sizeof *own, NULL);
    for (size_t p = 0; p < pm_process_count(); p++) {
        if (!all[p].threads || (p && all[p].lowest <= all[p - 1].highest))
            return false;
        share->first += p < pm_process_index() ? all[p].threads : 0;
        share->total += all[p].threads;
    }
    return true;
}

static GVariant *pack(const PmTrialBuilder *part)
{
    const PmTrial *trial = part->trial;
    GVariantBuilder pairs, metrics;
    g_variant_builder_init(&pairs, G_VARIANT_TYPE("a(ayay)"));
    g_variant_builder_init(&metrics, G_VARIANT_TYPE("a(ayud)"));
    for (size_t i = 0; i < trial->metadata->len; i++)
        g_variant_builder_add(&pairs, "(^ay^ay)", pm_metadata_at(trial->metadata, i).key,
                              pm_metadata_at(trial->metadata, i).value);
    for (size_t m = 0; m < trial->metrics->len; m++)
        g_variant_builder_add(&metrics, "(^ayud)", pm_trial_metric(trial, m)->name,
                              pm_trial_metric(trial, m)->kind, g_array_index(part->divisors, double, m));
    return g_variant_ref_sink(
        g_variant_new(PART_FORMAT, trial->fields, &pairs, &metrics, pm_call_tree_pack(part->tree)));
}

static void merge_packed(PmTrialBuilder *whole, GVariant *packed)
{
    g_autoptr(GVariantIter) pairs = NULL, metrics = NULL;
    g_autoptr(GVariant) branch = NULL;
    unsigned fields, kind;
    const char *name, *value;
    g_variant_get(packed, PART_FORMAT, &fields, &pairs, &metrics, &branch);
    whole->trial->fields &= fields;
    while (g_variant_iter_next(pairs, "(^&ay^&ay)", &name, &value))
        pm_builder_describe(whole, name, value);
    for (double divisor; g_variant_iter_next(metrics, "(^&ayud)", &name, &kind, &divisor);)
        pm_builder_metric(whole, name, (PmMetricKind)kind, divisor);
    pm_call_tree_merge_packed(whole->tree, branch);
}

bool pm_builder_pool(PmTrialBuilder *whole, PmTrialBuilder *part)
{
    PmRowRange share;
    if (!find_share(part, &share) || !part)
        return false;
    whole->trial->share = share;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    g_ptr_array_add(parts, pack(part));
    pm_gather_variants(parts, PART_TYPE);
    for (size_t p = 0; p < parts->len; p++)
        merge_packed(whole, parts->pdata[p]);
    pm_builder_merge(whole, part);
    return true;
}
