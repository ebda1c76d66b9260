#include "core/base/progress.h"

#include <stdatomic.h>

static GMutex lock;
static char stage[200];
static atomic_size_t expected, done;

void pm_progress_stage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_mutex_lock(&lock);
    g_vsnprintf(stage, sizeof stage, format, arguments);
    g_mutex_unlock(&lock);
    va_end(arguments);
    pm_progress_expect(0);
}

void pm_progress_expect(size_t steps)
{
    done = 0;
    expected = steps;
}

void pm_progress_advance(size_t steps)
{
    done += steps;
}

char *pm_progress_describe(void)
{
    size_t total = expected, finished = done;
    g_mutex_lock(&lock);
    char *text =
        total ? g_strdup_printf("%s: %zu%%", stage, 100 * MIN(finished, total) / total) : g_strdup(stage);
    g_mutex_unlock(&lock);
    return text;
}
