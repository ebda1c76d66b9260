/* Time in which the GPUs communicate or copy, and do not compute. */
#include <math.h>
#include <string.h>

#include "mining/diagnose/rules/rules.h"
#include "stats/gpu/usage.h"

#define ALIKE 1.25     /* the most collectives of a GPU against the fewest, if they take part in the same */
#define UNEVEN 1.1     /* the mean time in collectives against the least */
#define NEAR_LEAST 0.1 /* of the way from the least to the mean */
#define TELLING (1.0 / 3) /* of the wait, for a difference to explain it */
#define SMALL_COPY 64e3   /* bytes, below which a copy's latency decides */

enum {
    LIST_BYTES = 48
};

static PmGpuUsage *usage_in(const PmTrialContext *context)
{
    return pm_time_budget_in_seconds(context->budget) ? pm_gpu_usage_of(context->trial->gpus) : NULL;
}

/* A collective ends everywhere at about the same time, so the GPU that joins last spends least in it. */
typedef struct {
    double least, wait; /* the wait is that of the mean GPU, and 0 if the GPUs cannot be compared */
    GArray *late;       /* of PmGpu, borrowed */
} Lateness;

static Lateness find_late(const GArray *gpus, const PmGpuUsage *usage)
{
    Lateness lateness = {INFINITY, 0, g_array_new(false, false, sizeof(PmGpu))};
    g_autofree double *times = g_new0(double, gpus->len);
    double fewest = INFINITY, most = 0, mean = usage->time[PM_GPU_COMMUNICATION];
    for (size_t g = 0; mean > 0 && g < gpus->len; g++) {
        g_autoptr(PmGpuUsage) own = pm_gpu_usage_new(&g_array_index(gpus, PmGpu, g), 1);
        double calls = pm_gpu_usage_sum(own, PM_CATEGORY_GPU_COLLECTIVE).calls;
        lateness.least = fmin(lateness.least, times[g] = own->time[PM_GPU_COMMUNICATION]);
        fewest = fmin(fewest, calls);
        most = fmax(most, calls);
    }
    if (!(mean > UNEVEN * lateness.least) || most > ALIKE * fewest)
        return lateness;
    lateness.wait = mean - lateness.least;
    for (size_t g = 0; g < gpus->len; g++)
        if (times[g] - lateness.least <= NEAR_LEAST * lateness.wait)
            g_array_append_vals(lateness.late, &g_array_index(gpus, PmGpu, g), 1);
    return lateness;
}

static double exposed_communication(const PmGpuUsage *usage)
{
    return usage->time[PM_GPU_COMMUNICATION] - (usage->has_times ? usage->time[PM_GPU_OVERLAPPED] : 0);
}

/* A wait behind which the GPU computes costs nothing. 0 if it is not worth a finding. */
static double cost_of_waiting(const PmTimeBudget *budget, const PmGpuUsage *usage, Lateness lateness)
{
    double cost = fmin(lateness.wait, exposed_communication(usage));
    return cost >= PM_NOTE_SHARE * budget->time ? cost : 0;
}

static const char *name_gpus(const GArray *chosen, const GArray *all)
{
    const PmGpu *first = &g_array_index(chosen, PmGpu, 0);
    size_t of_rank = 0;
    for (size_t g = 0; g < all->len; g++)
        of_rank += g_array_index(all, PmGpu, g).rank == first->rank;
    if (chosen->len == 1)
        return of_rank > 1 ? pm_phrase("GPU %d of rank %d", first->device, first->rank)
                           : pm_phrase("rank %d", first->rank);
    bool is_one_rank = first[chosen->len - 1].rank == first->rank;
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(PmRange));
    for (size_t g = 0; g < chosen->len; g++)
        pm_ranges_append(ranges, is_one_rank ? first[g].device : first[g].rank);
    g_autofree char *list = pm_ranges_format(ranges, LIST_BYTES);
    return is_one_rank ? pm_phrase("GPUs %s of rank %d", list, first->rank)
                       : pm_phrase("%sranks %s", of_rank > 1 ? "GPUs of " : "", list);
}

/* Adds each kernel's and copy's time, or else that of each routine which keeps the GPU idle. */
static void add_by_name(GHashTable *sums, const PmGpuUsage *usage, bool of_host, double sign)
{
    for (size_t i = 0; i < (of_host ? usage->blame : usage->work)->len; i++) {
        const PmGpuBlame *blame = of_host ? &g_array_index(usage->blame, PmGpuBlame, i) : NULL;
        const PmGpuWork *work = of_host ? NULL : &g_array_index(usage->work, PmGpuWork, i);
        if (of_host ? blame->measure == PM_GPU_AFTER_WAITS : work->category == PM_CATEGORY_GPU_COLLECTIVE)
            continue;
        const char *name = of_host ? blame->name : work->name;
        double *sum = g_hash_table_lookup(sums, name);
        if (!sum)
            g_hash_table_insert(sums, (void *)name, sum = g_new0(double, 1));
        *sum += sign * (of_host ? blame->time : work->time);
    }
}

/* What the late GPUs have most in excess of the mean one; NULL if nothing stands out. */
static const char *most_ahead(const PmGpuUsage *late, const PmGpuUsage *usage, bool of_host, double excess)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    add_by_name(sums, late, of_host, 1);
    add_by_name(sums, usage, of_host, -1);
    const char *best = NULL;
    double most = TELLING * excess;
    GHashTableIter next;
    g_hash_table_iter_init(&next, sums);
    for (void *name, *sum; g_hash_table_iter_next(&next, &name, &sum);) {
        if (*(double *)sum > most || (best && *(double *)sum == most && strcmp(name, best) < 0)) {
            best = name;
            most = *(double *)sum;
        }
    }
    return best;
}

static double working_time(const PmGpuUsage *usage)
{
    return usage->time[PM_GPU_COMPUTE] + usage->time[PM_GPU_MEMORY];
}

static void explain_lateness(PmTimeBudget *budget, const GArray *gpus, const PmGpuUsage *usage,
                             Lateness lateness)
{
    g_autoptr(PmGpuUsage) late = pm_gpu_usage_of(lateness.late);
    double work = working_time(late) - working_time(usage);
    double idle = late->time[PM_GPU_IDLE] + late->time[PM_GPU_UNUSED] - usage->time[PM_GPU_IDLE] -
                  usage->time[PM_GPU_UNUSED];
    bool of_host = idle > work,
         is_explained = !pm_gpu_usage_is_of_collectives(usage) && fmax(work, idle) >= TELLING * lateness.wait;
    const char *cause = is_explained ? most_ahead(late, usage, of_host, fmax(work, idle)) : NULL;
    const char *collective = pm_gpu_usage_sum(usage, PM_CATEGORY_GPU_COLLECTIVE).name;
    PmFinding *finding = pm_finding_new(
        budget, cause ? cause : collective,
        !is_explained
            ? "Find out what delays that rank: compare its host with the others. In a trace of one or two "
              "steps, it may only have started later."
        : of_host
            ? "The host of that rank is late. Look at its data loading, at extra duties such as logging, "
              "and at the cores that it is bound to."
            : "Divide the work more evenly among the GPUs. If it is even, check that GPU's clock and "
              "temperature.",
        is_explained && !of_host ? "imbalance --side device --top 10" : "gpu");
    pm_finding_explain(
        finding,
        "The other GPUs wait for %s in collectives such as %s. Those take %s there, against a mean of %s.",
        name_gpus(lateness.late, gpus), pm_short(collective),
        pm_amount(budget->metric, late->time[PM_GPU_COMMUNICATION]),
        pm_amount(budget->metric, usage->time[PM_GPU_COMMUNICATION]));
    if (is_explained)
        pm_finding_explain(finding, " The GPU there %s for %s longer than the mean one%s%s.",
                           of_host ? "is idle" : "works", pm_amount(budget->metric, fmax(work, idle)),
                           !cause    ? ""
                           : of_host ? ", above all while its host is in "
                                     : ", above all in ",
                           cause ? pm_short(cause) : "");
    pm_finding_charge(budget, finding, NULL, cost_of_waiting(budget, usage, lateness));
}

void pm_rule_gpu_straggler(PmTrialContext *context)
{
    g_autoptr(PmGpuUsage) usage = usage_in(context);
    if (!usage)
        return;
    Lateness lateness = find_late(context->trial->gpus, usage);
    if (cost_of_waiting(context->budget, usage, lateness) > 0)
        explain_lateness(context->budget, context->trial->gpus, usage, lateness);
    g_array_unref(lateness.late);
}

void pm_rule_gpu_communication(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autoptr(PmGpuUsage) usage = usage_in(context);
    if (!usage)
        return;
    Lateness lateness = find_late(context->trial->gpus, usage);
    g_array_unref(lateness.late);
    const double *time = usage->time;
    double waited = cost_of_waiting(budget, usage, lateness), cost = exposed_communication(usage) - waited;
    if (!(cost >= PM_WARNING_SHARE * budget->time) || pm_gpu_usage_is_of_collectives(usage))
        return;
    const char *largest = pm_gpu_usage_sum(usage, PM_CATEGORY_GPU_COLLECTIVE).name;
    PmFinding *finding = pm_finding_new(budget, largest,
                                        time[PM_GPU_COMPUTE] - time[PM_GPU_OVERLAPPED] < cost
                                            ? "There is too little computing to hide all of this. Send less "
                                              "or less often, as with lower precision or "
                                              "larger batches, and check that the fastest links are used."
                                            : "Start each collective as soon as its data are ready, on a "
                                              "stream of its own, and compute meanwhile. In "
                                              "PyTorch, use async_op=True, or tune the size of the buckets.",
                                        "gpu");
    pm_finding_explain(finding, "Collectives such as %s take %s on the %sGPU", pm_short(largest),
                       pm_amount(budget->metric, time[PM_GPU_COMMUNICATION]),
                       usage->count > 1 ? "mean " : "");
    if (usage->has_times)
        pm_finding_explain(finding, ", and %s of that is overlapped with computing.",
                           pm_percent(time[PM_GPU_OVERLAPPED] / time[PM_GPU_COMMUNICATION]));
    else
        pm_finding_explain(finding, ". Only a trace tells how much of that is overlapped with computing.");
    if (waited > 0)
        pm_finding_explain(finding, " The wait for the last GPU explains %s.",
                           pm_amount(budget->metric, waited));
    finding->ceiling = usage->has_times ? PM_CRITICAL : PM_WARNING;
    pm_finding_charge(budget, finding, NULL, cost);
}

void pm_rule_gpu_copies(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autoptr(PmGpuUsage) usage = usage_in(context);
    if (!usage)
        return;
    double cost = usage->time[usage->has_times ? PM_GPU_MEMORY_ONLY : PM_GPU_MEMORY];
    const PmGpuWork *copy = NULL;
    for (size_t i = 0; cost >= PM_NOTE_SHARE * budget->time && !copy && i < usage->work->len; i++)
        if (g_array_index(usage->work, PmGpuWork, i).category == PM_CATEGORY_GPU_COPY)
            copy = &g_array_index(usage->work, PmGpuWork, i);
    if (!copy)
        return;
    PmFinding *finding =
        pm_finding_new(budget, copy->name,
                       copy->bytes / copy->calls < SMALL_COPY
                           ? "Join these small copies into fewer, or keep the data on the GPU."
                       : strstr(copy->name, "Pageable")
                           ? "Copy from pinned memory, which is faster and lets a copy on its own stream run "
                             "beside the kernels. In "
                             "PyTorch, use pin_memory=True and non_blocking=True."
                           : "Keep the data on the GPU, or copy it on a stream of its own while kernels run.",
                       "gpu --show copies");
    pm_finding_explain(finding, "Copies take %s on the %sGPU%s. %s takes %s in all",
                       pm_amount(budget->metric, cost), usage->count > 1 ? "mean " : "",
                       usage->has_times ? " while no kernel runs" : "", pm_short(copy->name),
                       pm_amount(budget->metric, copy->time));
    if (copy->bandwidth > 0)
        pm_finding_explain(finding, ", and moves %s at a time at %s/s", pm_bytes(copy->bytes / copy->calls),
                           pm_bytes(copy->bandwidth));
    pm_finding_explain(finding, ".");
    finding->ceiling = usage->has_times ? PM_CRITICAL : PM_WARNING;
    pm_finding_charge(budget, finding, NULL, cost);
}
