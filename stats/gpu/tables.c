#include "stats/gpu/tables.h"

#include <math.h>

#include "stats/gpu/usage.h"

static PmTable *new_table(const char *name, const char *event, const char *text, const char *numbers)
{
    PmTable *table = pm_table_new(name);
    pm_table_columns(table, PM_TEXT, "trial");
    if (event)
        pm_table_columns(table, PM_EVENT, event);
    if (text)
        pm_table_columns(table, PM_TEXT, text);
    pm_table_columns(table, PM_NUMBER, numbers);
    pm_table_set_unit(table, "span,idle,compute,communication,memory,overlap,time,time_per_call,min,max",
                      "s");
    return table;
}

PmGpuTables pm_gpu_tables_new(void)
{
    PmGpuTables tables = {
        new_table("ranks", NULL, NULL, "rank,span,idle,compute,communication,memory,overlap,device"),
        new_table("kernels", "kernel", "kind", "calls,time,percent,time_per_call,min,max"),
        new_table("copies", NULL, "copy", "calls,time,bytes,bytes_per_call,gb_s"),
        new_table("idle", NULL, "cause", "time,percent,gaps"),
        new_table("host", "routine", "cause", "time,percent"),
    };
    pm_table_columns(tables.idle, PM_EVENT, "routine");
    tables.kernels->pivot = (PmPivot){"trial", "kernel", "time"};
    tables.copies->pivot = (PmPivot){"trial", "copy", "time"};
    tables.idle->pivot = (PmPivot){"trial", "cause", "time"};
    return tables;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static void add_ranks(PmTable *table, const PmTrial *trial)
{
    for (size_t g = 0; g < trial->gpus->len; g++) {
        const PmGpu *gpu = &g_array_index(trial->gpus, PmGpu, g);
        g_autoptr(PmGpuUsage) usage = pm_gpu_usage_new(gpu, 1);
        const double *time = usage->time;
        pm_table_text(table, trial->name);
        pm_table_put(table, gpu->rank, time[PM_GPU_SPAN], time[PM_GPU_IDLE], time[PM_GPU_COMPUTE],
                     time[PM_GPU_COMMUNICATION], time[PM_GPU_MEMORY],
                     ratio(time[PM_GPU_OVERLAPPED], time[PM_GPU_COMMUNICATION]), gpu->device);
    }
}

static void add_work(const PmGpuTables *tables, const char *trial, const PmGpuUsage *usage, size_t top)
{
    double whole = pm_gpu_usage_sum(usage, PM_CATEGORY_COMPUTE).time +
                   pm_gpu_usage_sum(usage, PM_CATEGORY_GPU_COLLECTIVE).time;
    for (size_t i = 0, kernels = 0, copies = 0; i < usage->work->len; i++) {
        const PmGpuWork *work = &g_array_index(usage->work, PmGpuWork, i);
        bool is_copy = work->category == PM_CATEGORY_GPU_COPY;
        if ((is_copy ? copies++ : kernels++) >= top)
            continue;
        PmTable *table = is_copy ? tables->copies : tables->kernels;
        pm_table_text(table, trial);
        pm_table_text(table, work->name);
        if (is_copy) {
            pm_table_put(table, work->calls, work->time, work->bytes, ratio(work->bytes, work->calls),
                         work->bandwidth / 1e9);
            continue;
        }
        pm_table_text(table, work->category == PM_CATEGORY_COMPUTE ? "compute" : "communication");
        pm_table_put(table, work->calls, work->time, 100 * ratio(work->time, whole),
                     ratio(work->time, work->calls), work->min, work->max);
    }
}

static void add_idle(const PmGpuTables *tables, const char *trial, const PmGpuUsage *usage, size_t top)
{
    const char *largest[PM_GPU_MEASURES] = {0};
    for (size_t i = 0, shown = 0; i < usage->blame->len; i++) {
        const PmGpuBlame *blame = &g_array_index(usage->blame, PmGpuBlame, i);
        largest[blame->measure] = largest[blame->measure] ? largest[blame->measure] : blame->name;
        if (blame->measure < PM_GPU_FIRST_CAUSE || shown++ >= top)
            continue;
        pm_table_text(tables->host, trial);
        pm_table_text(tables->host, blame->name);
        pm_table_text(tables->host, pm_gpu_measure_name(blame->measure));
        pm_table_put(tables->host, blame->time, 100 * ratio(blame->time, usage->time[PM_GPU_IDLE]));
    }
    for (PmGpuMeasure cause = PM_GPU_FIRST_CAUSE; cause < PM_GPU_MEASURES; cause++) {
        if (cause == PM_GPU_UNKNOWN && usage->time[cause] == 0)
            continue;
        pm_table_text(tables->idle, trial);
        pm_table_text(tables->idle, pm_gpu_measure_name(cause));
        pm_table_put(tables->idle, usage->time[cause],
                     100 * ratio(usage->time[cause], usage->time[PM_GPU_IDLE]), usage->gaps[cause]);
        pm_table_text(tables->idle, largest[cause == PM_GPU_SYNCHRONISATION ? PM_GPU_AFTER_WAITS : cause]);
    }
}

void pm_gpu_tables_add(const PmGpuTables *tables, const PmTrial *trial, size_t top)
{
    g_autoptr(PmGpuUsage) usage = pm_gpu_usage_of(trial->gpus);
    add_ranks(tables->ranks, trial);
    add_work(tables, trial->name, usage, top ? top : SIZE_MAX);
    if (usage->has_times)
        add_idle(tables, trial->name, usage, top ? top : SIZE_MAX);
}
