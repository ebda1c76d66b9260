/* Time in which the GPUs have nothing to do. */
#include <math.h>

#include "core/base/names.h"
#include "mining/diagnose/rules/rules.h"
#include "stats/gpu/usage.h"

#define SHORT_KERNEL 10e-6 /* seconds; a launch takes about as long */
#define MANY_KERNELS 1000
#define MOSTLY 0.5 /* of the run */
#define WHOLE_RUN 0.95

#define FEWER_LAUNCHES \
    "Give each launch more work: use larger batches, fuse kernels, or replay them as a CUDA or HIP graph. " \
    "In PyTorch, try torch.compile and fused optimisers."

static PmGpuUsage *usage_in(const PmTrialContext *context)
{
    return pm_time_budget_in_seconds(context->budget) ? pm_gpu_usage_of(context->trial->gpus) : NULL;
}

/* On the device's side a run's time is the time in which the GPUs work. Idling is no part of that, so it is
 * set against the span, and wins no seconds. */
static double whole_time(const PmTimeBudget *budget, const PmGpuUsage *usage)
{
    return budget->run->is_of_gpus ? usage->time[PM_GPU_SPAN] : budget->time;
}

static bool reaches(const PmTimeBudget *budget, const PmGpuUsage *usage, double time, double share)
{
    return time > 0 && !pm_gpu_usage_is_of_collectives(usage) && time >= share * whole_time(budget, usage);
}

static const char *largest_routine(const PmGpuUsage *usage, PmGpuMeasure measure)
{
    for (size_t i = 0; i < usage->blame->len; i++)
        if (g_array_index(usage->blame, PmGpuBlame, i).measure == measure)
            return g_array_index(usage->blame, PmGpuBlame, i).name;
    return NULL;
}

/* Adds `lead` and the routines behind a measure, if the trace has the host's calls. */
static void explain_routines(const PmTimeBudget *budget, PmFinding *finding, const PmGpuUsage *usage,
                             PmGpuMeasure measure, const char *lead)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    double rest = usage->time[measure];
    for (size_t i = 0; i < usage->blame->len && parts->len < PM_MOST_LISTED; i++) {
        const PmGpuBlame *blame = &g_array_index(usage->blame, PmGpuBlame, i);
        if (blame->measure != measure || (parts->len && blame->time < 0.05 * usage->time[measure]))
            continue;
        const char *name =
            g_strcmp0(blame->name, PM_TRACE_ROOT) == 0 ? "code that was not traced" : pm_short(blame->name);
        g_ptr_array_add(parts, (void *)pm_phrase("%s (%s)", name, pm_amount(budget->metric, blame->time)));
        rest -= blame->time;
    }
    if (parts->len)
        pm_finding_explain(finding, " %s %s%s.", lead,
                           rest > 0.25 * usage->time[measure] ? "routines such as " : "", pm_listed(parts));
}

/* Starts the evidence: "The GPU idles for 2 s". */
static PmFinding *find_idling(PmTimeBudget *budget, const PmGpuUsage *usage, double time, const char *event,
                              const char *advice, const char *table)
{
    PmFinding *finding = pm_finding_new(budget, event, advice, "gpu --show %s", table);
    pm_finding_explain(finding, "The %sGPU is idle for %s", usage->count > 1 ? "mean " : "",
                       pm_amount(budget->metric, time));
    finding->severity = reaches(budget, usage, time, PM_WARNING_SHARE) ? PM_WARNING : PM_NOTE;
    pm_finding_charge(budget, finding, NULL, budget->run->is_of_gpus ? 0 : time);
    return finding;
}

void pm_rule_gpu_synchronisation(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autoptr(PmGpuUsage) usage = usage_in(context);
    if (!usage || !reaches(budget, usage, usage->time[PM_GPU_SYNCHRONISATION], PM_NOTE_SHARE))
        return;
    const char *path = largest_routine(usage, PM_GPU_AFTER_WAITS);
    PmFinding *finding = find_idling(
        budget, usage, usage->time[PM_GPU_SYNCHRONISATION], path ? pm_name_leaf(path) : NULL,
        "Let the host run ahead of the GPU: read results back less often, copy asynchronously from pinned "
        "memory, and reuse allocations. In PyTorch, look for .item(), .cpu() and printed tensors.",
        "idle");
    pm_finding_explain(finding, " because the host had waited for it, and so had nothing more queued.");
    explain_routines(budget, finding, usage, PM_GPU_AFTER_WAITS, "The host waits in");
    explain_routines(budget, finding, usage, PM_GPU_SYNCHRONISATION,
                     "The GPU then waits while the host is in");
}

void pm_rule_gpu_launches(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autoptr(PmGpuUsage) usage = usage_in(context);
    if (!usage)
        return;
    PmGpuWork kernels = pm_gpu_usage_sum(usage, PM_CATEGORY_COMPUTE);
    double lost = usage->time[PM_GPU_SLOW_LAUNCHES] + usage->time[PM_GPU_SHORT_GAPS],
           each = kernels.time / kernels.calls;
    PmFinding *finding = NULL;
    if (reaches(budget, usage, lost, PM_WARNING_SHARE)) {
        finding = find_idling(budget, usage, lost, NULL, FEWER_LAUNCHES, "idle");
        pm_finding_explain(
            finding, " in %s short gaps, as its work ends faster than more is launched.",
            pm_figure(round(usage->gaps[PM_GPU_SLOW_LAUNCHES] + usage->gaps[PM_GPU_SHORT_GAPS])));
    } else if (!usage->has_times && kernels.calls >= MANY_KERNELS && each < SHORT_KERNEL &&
               kernels.calls * SHORT_KERNEL >= PM_NOTE_SHARE * budget->time) {
        finding = pm_finding_new(budget, NULL, FEWER_LAUNCHES, "gpu --show kernels --top 10");
        pm_finding_explain(finding, "Launching a kernel probably takes longer than running it.");
    }
    if (finding && kernels.calls >= 1)
        pm_finding_explain(finding, " Its %s kernels take %s microseconds on average.",
                           pm_figure(round(kernels.calls)), pm_figure(1e6 * each));
}

static bool times_whole_run(const PmView *view)
{
    for (const PmEventSummary *event = view->events; event < view->events + view->n_events; event++)
        if (event->mean[PM_INCLUSIVE] >= WHOLE_RUN * view->mean_time &&
            event->mean[PM_INCLUSIVE] > event->mean[PM_EXCLUSIVE])
            return true;
    return false;
}

/* Without the times of its work, a GPU is known to idle only for what their sum leaves. The host's rules say
 * where that time goes. */
static void find_little_use(const PmTrialContext *context, const PmGpuUsage *usage)
{
    PmTimeBudget *budget = context->budget;
    double busy =
        usage->time[PM_GPU_COMPUTE] + usage->time[PM_GPU_COMMUNICATION] + usage->time[PM_GPU_MEMORY];
    if (busy > MOSTLY * budget->time || budget->metric->kind != PM_METRIC_WALL_TIME ||
        !times_whole_run(context->view))
        return;
    PmFinding *finding = pm_finding_new(budget, NULL,
                                        "Faster kernels will gain little. Move more of the host's work to "
                                        "the GPU, or overlap the two. A trace "
                                        "shows why the GPU waits.",
                                        "profile --top 10");
    finding->severity = PM_WARNING;
    pm_finding_explain(finding, "The %sGPU works for at most %s of the run's %s, and is idle for %s or more.",
                       usage->count > 1 ? "mean " : "", pm_amount(budget->metric, busy),
                       pm_amount(budget->metric, budget->time), pm_percent(1 - busy / budget->time));
}

/* MPI's start and end are part of that time, and the rule `startup` must not count them again. */
static void take_startup(const PmTimeBudget *budget, const PmGpuUsage *usage)
{
    for (PmEventBudget *event = budget->events; event < budget->events + budget->n_events; event++) {
        for (size_t i = 0; event->activity >= PM_ACTIVITY_STARTUP && i < usage->blame->len; i++) {
            const PmGpuBlame *blame = &g_array_index(usage->blame, PmGpuBlame, i);
            if (blame->name == event->name && blame->measure == PM_GPU_UNUSED)
                event->left = fmax(event->left - blame->time, 0);
        }
    }
}

void pm_rule_gpu_idle(PmTrialContext *context)
{
    PmTimeBudget *budget = context->budget;
    g_autoptr(PmGpuUsage) usage = usage_in(context);
    if (usage && !usage->has_times && !budget->run->is_of_gpus)
        find_little_use(context, usage);
    if (!usage || !usage->has_times)
        return;
    const double *time = usage->time;
    if (reaches(budget, usage, time[PM_GPU_BUSY_HOST], PM_WARNING_SHARE)) {
        const char *routine = largest_routine(usage, PM_GPU_BUSY_HOST);
        const PmEventBudget *event = routine ? pm_time_budget_event(budget, routine) : NULL;
        PmFinding *finding = find_idling(budget, usage, time[PM_GPU_BUSY_HOST], routine,
                                         event && event->category == PM_CATEGORY_DEVICE
                                             ? "Calls to the GPU's runtime are slow at their first use, and "
                                               "when they allocate or stage memory. Warm up "
                                               "before tracing, reuse buffers, and copy from pinned memory."
                                             : "Shorten this work on the host, move it to the GPU, or do it "
                                               "while the GPU is busy, as by loading "
                                               "the next batch in other processes.",
                                         "host --top 10");
        pm_finding_explain(finding, " in long gaps, until the host launches more work.");
        explain_routines(budget, finding, usage, PM_GPU_BUSY_HOST, "Meanwhile the host is in");
    }
    if (reaches(budget, usage, time[PM_GPU_OTHER_STREAM], PM_WARNING_SHARE))
        pm_finding_explain(
            find_idling(budget, usage, time[PM_GPU_OTHER_STREAM], NULL,
                        "Look for streams that wait for events of another GPU or for the host, "
                        "and for other processes that share this GPU.",
                        "idle"),
            " although its next work is launched already.");
    if (reaches(budget, usage, time[PM_GPU_UNKNOWN], PM_WARNING_SHARE))
        pm_finding_explain(find_idling(budget, usage, time[PM_GPU_UNKNOWN], NULL,
                                       "To see whether the host is late, trace with PyTorch, Nsight Systems "
                                       "or rocprof, and record the calls to CUDA or HIP too.",
                                       "ranks"),
                           " between its kernels. The trace does not tell when those were launched.");
    if (!budget->run->is_of_gpus && reaches(budget, usage, time[PM_GPU_UNUSED], PM_CRITICAL_SHARE)) {
        PmFinding *finding = pm_finding_new(budget, largest_routine(usage, PM_GPU_UNUSED),
                                            "Start-up is paid once, so this matters only if real runs are as "
                                            "short. To judge the rest, choose a "
                                            "part of the trace with --between.",
                                            "profile --top 10");
        finding->ceiling = PM_WARNING;
        pm_finding_explain(finding,
                           "For %s of the run, the %sGPU has not yet had any work, or has done its last.",
                           pm_amount(budget->metric, time[PM_GPU_UNUSED]), usage->count > 1 ? "mean " : "");
        pm_finding_charge(budget, finding, NULL, time[PM_GPU_UNUSED]);
        take_startup(budget, usage);
        explain_routines(budget, finding, usage, PM_GPU_UNUSED, "Meanwhile the host is in");
    }
}
