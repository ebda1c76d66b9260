#include "stats/gpu/usage.h"

#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"

#define TAU_COPY "Memory copy "
#define TAU_BYTES "Bytes copied from "

static void add_work(PmGpuUsage *usage, GHashTable *places, const PmGpuEvent *event)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, event->name));
    if (!place) {
        PmGpuWork first = {event->name, pm_gpu_category(event->category), .min = INFINITY};
        place = g_array_append_val(usage->work, first)->len;
        g_hash_table_insert(places, (void *)event->name, GUINT_TO_POINTER(place));
    }
    PmGpuWork *work = &g_array_index(usage->work, PmGpuWork, place - 1);
    work->time += event->time;
    work->calls += event->calls;
    work->min = fmin(work->min, event->time);
    work->max = fmax(work->max, event->time);
    work->present++;
}

static double total_of(const PmCounter *counter)
{
    return counter && counter->count > 0 ? counter->count * counter->mean : 0;
}

/* The sizes must be those of the very copies that were timed. */
static double bytes_of(const PmGpuWork *copy, GHashTable *counters)
{
    const PmCounter *sizes =
        g_hash_table_lookup(counters, pm_counter_name(pm_phrase(PM_BYTES_OF "%s", copy->name)));
    if (!sizes && g_str_has_prefix(copy->name, TAU_COPY))
        sizes = g_hash_table_lookup(counters, pm_phrase(TAU_BYTES "%s", copy->name + strlen(TAU_COPY)));
    bool fits =
        sizes && (sizes->count == copy->calls || (sizes->count > copy->calls && sizes->min == sizes->max));
    return fits ? copy->calls * sizes->mean : NAN;
}

static int by_time(const void *a, const void *b)
{
    const PmGpuWork *left = a, *right = b;
    return left->time != right->time ? (left->time < right->time) - (left->time > right->time)
                                     : pm_compare_natural(left->name, right->name);
}

static void list_work(PmGpuUsage *usage, const PmGpu *gpus, GHashTable *counters)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (const PmGpu *gpu = gpus; gpu < gpus + usage->count; gpu++) {
        for (size_t i = 0; i < gpu->events->len; i++) {
            const PmGpuEvent *event = &g_array_index(gpu->events, PmGpuEvent, i);
            if (event->time > 0 || event->calls > 0) /* the callers of a launch have neither */
                add_work(usage, places, event);
        }
    }
    for (size_t i = 0; i < usage->work->len; i++) {
        PmGpuWork *work = &g_array_index(usage->work, PmGpuWork, i);
        work->bytes =
            work->category == PM_CATEGORY_GPU_COPY ? bytes_of(work, counters) / (double)usage->count : NAN;
        const PmCounter *whole =
            g_hash_table_lookup(counters, pm_counter_name(pm_phrase(PM_WHOLE_TIME_OF "%s", work->name)));
        double seconds = whole ? total_of(whole) : work->time;
        work->bandwidth = seconds > 0 && work->calls > 0 ? work->bytes * (double)usage->count / seconds : NAN;
        work->time /= (double)usage->count;
        work->calls /= (double)usage->count;
        work->min = work->present < usage->count ? 0 : work->min;
    }
    g_array_sort(usage->work, by_time);
}

static int by_blame(const void *a, const void *b)
{
    const PmGpuBlame *left = a, *right = b;
    return left->time != right->time ? (left->time < right->time) - (left->time > right->time)
                                     : pm_compare_natural(left->name, right->name);
}

static void list_blame(PmGpuUsage *usage, const GArray *counters)
{
    for (PmGpuMeasure m = PM_GPU_UNUSED; m <= PM_GPU_SYNCHRONISATION; m++) {
        const char *stem = pm_gpu_counter_name(m, "");
        for (size_t i = 0; i < counters->len; i++) {
            const PmCounter *counter = &g_array_index(counters, PmCounter, i);
            if (!g_str_has_prefix(counter->name, stem) || !(total_of(counter) > 0))
                continue;
            PmGpuBlame blame = {pm_intern(counter->name + strlen(stem)), m,
                                total_of(counter) / (double)usage->count};
            g_array_append_val(usage->blame, blame);
        }
    }
    g_array_sort(usage->blame, by_blame);
}

static bool has_counter(const PmGpu *gpu, const char *name)
{
    for (size_t i = 0; i < gpu->counters->len; i++)
        if (g_array_index(gpu->counters, PmCounter, i).name == name)
            return true;
    return false;
}

PmGpuUsage *pm_gpu_usage_new(const PmGpu *gpus, size_t count)
{
    PmGpuUsage *usage = g_new(PmGpuUsage, 1);
    *usage = (PmGpuUsage){count, true, .work = g_array_new(false, false, sizeof(PmGpuWork)),
                          .blame = g_array_new(false, false, sizeof(PmGpuBlame))};
    g_autoptr(GArray) counters = g_array_new(false, false, sizeof(PmCounter));
    for (const PmGpu *gpu = gpus; gpu < gpus + count; gpu++) {
        g_array_append_vals(counters, gpu->counters->data, gpu->counters->len);
        usage->has_times &= has_counter(gpu, pm_gpu_counter_name(PM_GPU_SPAN, NULL));
    }
    pm_counters_merge(counters);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < counters->len; i++)
        g_hash_table_insert(by_name, (void *)g_array_index(counters, PmCounter, i).name,
                            &g_array_index(counters, PmCounter, i));
    list_work(usage, gpus, by_name);
    for (PmGpuMeasure m = 0; m < PM_GPU_MEASURES; m++) {
        const PmCounter *counter = g_hash_table_lookup(by_name, pm_gpu_counter_name(m, NULL));
        usage->time[m] = usage->has_times ? total_of(counter) / (double)count : NAN;
        usage->gaps[m] = counter ? counter->count / (double)count : 0;
    }
    if (usage->has_times) {
        list_blame(usage, counters);
        return usage;
    }
    usage->time[PM_GPU_COMPUTE] = pm_gpu_usage_sum(usage, PM_CATEGORY_COMPUTE).time;
    usage->time[PM_GPU_COMMUNICATION] = pm_gpu_usage_sum(usage, PM_CATEGORY_GPU_COLLECTIVE).time;
    usage->time[PM_GPU_MEMORY] = pm_gpu_usage_sum(usage, PM_CATEGORY_GPU_COPY).time;
    return usage;
}

void pm_gpu_usage_free(PmGpuUsage *usage)
{
    g_array_unref(usage->work);
    g_array_unref(usage->blame);
    g_free(usage);
}

PmGpuWork pm_gpu_usage_sum(const PmGpuUsage *usage, PmCategory category)
{
    PmGpuWork sum = {.category = category};
    for (size_t i = 0; i < usage->work->len; i++) {
        const PmGpuWork *work = &g_array_index(usage->work, PmGpuWork, i);
        if (work->category != category)
            continue;
        sum.name = sum.name ? sum.name : work->name;
        sum.time += work->time;
        sum.calls += work->calls;
    }
    return sum;
}
