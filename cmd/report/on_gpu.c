/* The sentences on the tables of gpu. */
#include <math.h>

#include "cmd/report/sentences.h"
#include "stats/gpu/usage.h"

static const char *say_seconds(double seconds)
{
    return pm_phrase("%s s", pm_figure(seconds));
}

static const char *say_percent_at(const PmTable *table, size_t row)
{
    return pm_percent(pm_table_number_at(table, row, "percent") / 100);
}

bool pm_tell_gpu_ranks(PmReportPart *part, const PmReport *report)
{
    g_autoptr(PmGpuUsage) usage = pm_gpu_usage_of(report->focus->gpus);
    const double *time = usage->time;
    pm_html(part->sentence, "The %sGPU computes for <b>%s</b>", usage->count > 1 ? "mean " : "",
            say_seconds(time[PM_GPU_COMPUTE]));
    if (time[PM_GPU_SPAN] > 0)
        pm_html(part->sentence, ", and is idle for <b>%s</b> of the %s from its first work to its last",
                pm_percent(time[PM_GPU_IDLE] / time[PM_GPU_SPAN]), say_seconds(time[PM_GPU_SPAN]));
    pm_html(part->sentence, ".");
    if (usage->has_times && time[PM_GPU_COMMUNICATION] > 0)
        pm_html(part->sentence, " It communicates for %s, and %s of that is overlapped with computing.",
                say_seconds(time[PM_GPU_COMMUNICATION]),
                pm_percent(time[PM_GPU_OVERLAPPED] / time[PM_GPU_COMMUNICATION]));
    return true;
}

bool pm_tell_gpu_kernels(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    if (!pm_table_height(table) || !(pm_table_number_at(table, 0, "time") > 0))
        return false;
    pm_html(part->sentence, "The largest is <code>%s</code>, with %s or <b>%s</b> of the time in kernels.",
            pm_say_event(table, 0, "kernel"), say_seconds(pm_table_number_at(table, 0, "time")),
            say_percent_at(table, 0));
    return true;
}

bool pm_tell_gpu_copies(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    if (!pm_table_height(table))
        return false;
    double rate = 1e9 * pm_table_number_at(table, 0, "gb_s");
    pm_html(part->sentence, "<code>%s</code> takes longest, with <b>%s</b>", pm_say_event(table, 0, "copy"),
            say_seconds(pm_table_number_at(table, 0, "time")));
    if (isfinite(rate))
        pm_html(part->sentence, " at %s/s", pm_bytes(rate));
    pm_html(part->sentence, ".");
    return true;
}

bool pm_tell_gpu_idle(PmReportPart *part, G_GNUC_UNUSED const PmReport *report)
{
    const PmTable *table = part->table;
    size_t largest = 0;
    for (size_t row = 1; row < pm_table_height(table); row++)
        if (pm_table_number_at(table, row, "time") > pm_table_number_at(table, largest, "time"))
            largest = row;
    if (!pm_table_height(table) || !(pm_table_number_at(table, largest, "time") > 0))
        return false;
    pm_html(part->sentence, "The largest cause is <b>%s</b>, with %s of the idle time",
            pm_table_text_at(table, largest, "cause"), say_percent_at(table, largest));
    if (*pm_table_text_at(table, largest, "routine"))
        pm_html(part->sentence, ", above all in <code>%s</code>", pm_say_event(table, largest, "routine"));
    pm_html(part->sentence, ".");
    return true;
}
